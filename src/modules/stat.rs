//! `stat`: what is at a path.

use super::support::args::Args;
use super::support::call::result_of;
use super::support::disk::Disk;
use super::support::inspect::{checksum, from_bytes, known_only_to_host, ownership, size};
use super::support::module::{Family, Module};
use crate::hostfs::tree::{Shape, join, parent};
use crate::input::ansible_version::Behaviour;
use crate::value::{Map, Result, Value};

pub const MODULE: Module = Module::file("stat", Family::Stat, run)
    .takes(&["path|dest|name, follow:bool=no, get_checksum:bool=yes, get_md5:bool=no, \
        checksum_algorithm|checksum|checksum_algo=sha1, get_mime|mime|mime_type|mime-type:bool=yes, \
        get_attributes|attr|attributes:bool=yes, get_selinux_context:bool=no"])
    .dated(&[("get_md5", Behaviour::StatGetsMd5), ("get_selinux_context", Behaviour::StatGetsSelinuxContext)])
    .gives(&["stat"])
    .nested_result(
        "stat",
        "exists path mode isdir ischr isblk isreg isfifo islnk issock uid gid size inode dev nlink atime mtime \
        ctime rusr wusr xusr rgrp wgrp xgrp roth woth xoth isuid isgid blocks block_size device_type readable \
        writeable executable lnk_source lnk_target pw_name gr_name checksum md5 mimetype charset version \
        attributes attr_flags selinux_context disk_usage_bytes flags generation birthtime file_type attrs \
        object_type real_size creator",
    )
    .read_only();

const PERMISSIONS: [(&str, u32); 11] = [
    ("rusr", 0o400),
    ("wusr", 0o200),
    ("xusr", 0o100),
    ("rgrp", 0o040),
    ("wgrp", 0o020),
    ("xgrp", 0o010),
    ("roth", 0o004),
    ("woth", 0o002),
    ("xoth", 0o001),
    ("isuid", 0o4000),
    ("isgid", 0o2000),
];

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let given = args.path("path")?;
    let algorithms = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];
    let algorithm = args.choice("checksum_algorithm", &algorithms)?.unwrap_or("sha1");
    let path = disk.tree.resolve(&given, args.flag("follow", false)? || given.ends_with('/'))?;
    let mut found = disk.tree.find(&path)?;
    let is_followed = args.flag("follow", false)? || given.ends_with('/');
    let assumed_link = disk.tree.assumed_link(&path).filter(|_| !is_followed);
    if let Some(target) = &assumed_link {
        found.shape = Shape::Link(target.clone().unwrap_or_default().into());
    }
    let mut stat = result_of([("exists", (found.shape != Shape::Absent).into())]);
    match found.shape {
        Shape::Unknown => return Ok(result_of([("stat", disk.tree.unknown(&path).into())])),
        Shape::Absent => return Ok(result_of([("stat", stat.into())])),
        _ => {}
    }
    let mut add = |name: &str, value: Value| drop(stat.insert(name.into(), value));
    let is_link = matches!(found.shape, Shape::Link(_));
    let mode = if is_link { Some(0o777) } else { found.mode };
    let from_mode =
        |value: &dyn Fn(u32) -> Value| mode.map_or_else(|| disk.tree.unknown(&path).into(), value);
    add("path", given.clone().into());
    add("mode", from_mode(&|mode| format!("{mode:04o}").into()));
    add("isdir", (found.shape == Shape::Directory).into());
    add("isreg", (found.shape == Shape::File).into());
    add("islnk", is_link.into());
    ["ischr", "isblk", "isfifo", "issock"].into_iter().for_each(|name| add(name, false.into()));
    PERMISSIONS.into_iter().for_each(|(name, bit)| add(name, from_mode(&|mode| (mode & bit != 0).into())));
    add("size", size(disk, &path, &found.shape)?);
    let real = match disk.tree.resolve(&path, true) {
        // A circle of links.
        Err(error) if is_link && !error.is_unknown() => path.clone(),
        real => real?,
    };
    let target = disk.tree.find(&real)?;
    let access = |test: fn(&Shape, u32) -> bool| match (&target.shape, target.mode) {
        (Shape::Absent | Shape::Link(_), _) => false.into(),
        (shape, Some(mode)) => test(shape, mode).into(),
        _ => Value::from(disk.tree.unknown(&real)),
    };
    // As root sees them.
    add("readable", access(|_, _| true));
    add("writeable", access(|_, _| true));
    add("executable", access(|shape, mode| *shape == Shape::Directory || mode & 0o111 != 0));
    if let Shape::Link(text) = &found.shape {
        add("lnk_target", text.clone().into());
        add("lnk_source", real.clone().into());
    }
    if found.shape == Shape::File && args.flag("get_checksum", true)? {
        add("checksum", from_bytes(disk, &path, |bytes| checksum(algorithm, bytes).into())?);
    }
    if let Some(target) = assumed_link {
        let source = target.as_ref().and_then(|it| disk.tree.resolve(&join(parent(&path)?, it), true).ok());
        add("lnk_source", source.map_or_else(|| disk.tree.unknown(&path).into(), Value::from));
        if target.is_none() {
            ["lnk_target", "size"].into_iter().for_each(|name| add(name, disk.tree.unknown(&path).into()));
        }
    }
    if found.shape == Shape::File && args.flag("get_md5", false)? {
        add("md5", from_bytes(disk, &path, |bytes| checksum("md5", bytes).into())?);
    }
    let [owner, group, uid, gid] = ownership(disk, &path);
    [("pw_name", owner), ("gr_name", group), ("uid", uid), ("gid", gid)]
        .into_iter()
        .for_each(|(it, id)| add(it, id));
    let mut live =
        vec!["inode", "dev", "nlink", "atime", "mtime", "ctime", "blocks", "block_size", "device_type"];
    if args.flag("get_mime", true)? {
        live.extend(["mimetype", "charset"]);
    }
    if args.flag("get_attributes", true)? {
        live.extend(["version", "attributes", "attr_flags"]);
    }
    if args.flag("get_selinux_context", false)? {
        live.push("selinux_context");
    }
    if disk.call.scope.has(Behaviour::StatGivesDiskUsage) {
        live.push("disk_usage_bytes");
    }
    live.into_iter().for_each(|name| add(name, known_only_to_host(name, &path)));
    Ok(result_of([("stat", stat.into())]))
}
