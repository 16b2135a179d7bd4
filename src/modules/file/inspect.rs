//! `stat` and `slurp`, and what the other modules' results say about a path.

use base64::Engine;
use sha2::Digest;

use super::args::{Args, Parameter};
use super::disk::Disk;
use super::{failure, result_of};
use crate::hostfs::tree::Shape;
use crate::value::{Error, Input, Map, Result, Value};

pub const SLURP: &[Parameter] = &[&["src", "path"]];
pub const STAT: &[Parameter] = &[
    &["path", "dest", "name"],
    &["follow"],
    &["get_checksum"],
    &["checksum_algorithm", "checksum", "checksum_algo"],
    &["get_mime", "mime", "mime_type", "mime-type"],
    &["get_attributes", "attr", "attributes"],
];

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

pub fn slurp(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.path("src")?;
    let path = disk.tree.resolve(&src, true)?;
    let content = match disk.shape(&path)? {
        Shape::Absent => return Err(failure(format!("File not found: {src}"))),
        Shape::Directory => return Err(failure(format!("Source is a directory and must be a file: {src}"))),
        _ => from_bytes(disk, &path, |bytes| base64::engine::general_purpose::STANDARD.encode(bytes).into())?,
    };
    // A secret that is slurped and written as it is must still be known as one.
    let secrets = disk.call.loader.secrets();
    if let Value::Str(encoded) = &content
        && secrets.found_in(&disk.tree.read(&path)?.bytes()?)
    {
        secrets.add(encoded);
    }
    Ok(result_of([("content", content), ("source", src.into()), ("encoding", "base64".into())]))
}

pub fn stat(args: &Args, disk: &mut Disk) -> Result<Map> {
    let given = args.path("path")?;
    let algorithms = ["md5", "sha1", "sha224", "sha256", "sha384", "sha512"];
    let algorithm = args.choice("checksum_algorithm", &algorithms)?.unwrap_or("sha1");
    let path = disk.tree.resolve(&given, args.flag("follow", false)? || given.ends_with('/'))?;
    let found = disk.tree.find(&path)?;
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
    let real = disk.tree.resolve(&path, true)?;
    let target = disk.tree.find(&real)?;
    let access = |test: fn(&Shape, u32) -> bool| match (&target.shape, target.mode) {
        (Shape::Absent, _) => false.into(),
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
    live.into_iter().for_each(|name| add(name, only_live(name, &path)));
    Ok(result_of([("stat", stat.into())]))
}

/// The result of a module that wrote the whole of `path`, which its task calls `dest`.
pub fn written(args: &Args, disk: &Disk, dest: &str, path: &str) -> Result<Map> {
    if !disk.call.wants_result {
        return Ok(Map::default());
    }
    if disk.paths.is_empty() {
        return Ok(result_of([("dest", dest.into())]));
    }
    let mut result = described(disk, "dest", dest, path)?;
    result.insert("checksum".into(), from_bytes(disk, path, |bytes| checksum("sha1", bytes).into())?);
    if disk.changed == Some(false) && disk.module != "assemble" {
        result.insert("path".into(), dest.into());
    } else {
        result.insert("md5sum".into(), from_bytes(disk, path, |bytes| checksum("md5", bytes).into())?);
        result.insert("src".into(), only_live("temporary copy", path));
    }
    result.extend(backup(args, disk)?.map(|name| ("backup_file".into(), name)));
    Ok(result)
}

/// What Ansible adds to any result that names a path, here as `given` under `key`.
pub fn described(disk: &Disk, key: &'static str, given: &str, path: &str) -> Result<Map> {
    let found = disk.tree.find(path)?;
    let unknown = || Value::from(disk.tree.unknown(path));
    let is_linked = disk.tree.entries().get(path).is_some_and(|entry| entry.hard_link.is_some());
    let state = match &found.shape {
        Shape::Unknown => unknown(),
        _ if is_linked => "hard".into(),
        shape => state(shape).into(),
    };
    let mut result = result_of([(key, given.into()), ("state", state)]);
    if found.shape != Shape::Absent {
        let mode = if matches!(found.shape, Shape::Link(_)) { Some(0o777) } else { found.mode };
        result.insert("mode".into(), mode.map_or_else(unknown, |mode| format!("{mode:04o}").into()));
        result.insert("size".into(), size(disk, path, &found.shape)?);
        result.extend(result_of(["owner", "group", "uid", "gid"].into_iter().zip(ownership(disk, path))));
    }
    Ok(result)
}

/// A backup's name holds the time and a process id.
pub fn backup(args: &Args, disk: &Disk) -> Result<Option<Value>> {
    let is_made = args.loose_flag("backup", false)? && disk.changed != Some(false);
    Ok(disk.paths.last().filter(|_| is_made).map(|path| only_live("backup", path)))
}

pub fn state(shape: &Shape) -> &'static str {
    match shape {
        Shape::Absent => "absent",
        Shape::Directory => "directory",
        Shape::Link(_) => "link",
        Shape::File | Shape::Unknown => "file",
    }
}

pub fn checksum(algorithm: &str, bytes: &[u8]) -> String {
    match algorithm {
        "md5" => hex::encode(md5::Md5::digest(bytes)),
        "sha224" => hex::encode(sha2::Sha224::digest(bytes)),
        "sha256" => hex::encode(sha2::Sha256::digest(bytes)),
        "sha384" => hex::encode(sha2::Sha384::digest(bytes)),
        "sha512" => hex::encode(sha2::Sha512::digest(bytes)),
        _ => hex::encode(sha1::Sha1::digest(bytes)),
    }
}

fn from_bytes(disk: &Disk, path: &str, value: impl FnOnce(&[u8]) -> Value) -> Result<Value> {
    match disk.tree.read(path) {
        Err(error) if error.is_unknown() => Ok(error.into()),
        content => Ok(value(&content?.bytes()?)),
    }
}

fn size(disk: &Disk, path: &str, shape: &Shape) -> Result<Value> {
    match shape {
        Shape::Link(target) => Ok(target.len().into()),
        Shape::Directory => Ok(only_live("size", path)),
        _ => from_bytes(disk, path, |bytes| bytes.len().into()),
    }
}

/// Owner and group by name, then by number, as far as tasks have stated them.
fn ownership(disk: &Disk, path: &str) -> [Value; 4] {
    let stated = |what: &str| {
        let text = disk.tree.entries().get(path).and_then(|entry| entry.attributes.get(what));
        let live = || only_live(what, path);
        match text.map(|text| (&**text, text.parse::<u32>())) {
            Some(("root" | "0", _)) => ("root".into(), 0.into()),
            Some((_, Ok(id))) => (live(), id.into()),
            Some((name, _)) => (name.into(), live()),
            None => (live(), live()),
        }
    };
    let ((owner, uid), (group, gid)) = (stated("owner"), stated("group"));
    [owner, group, uid, gid]
}

fn only_live(what: &str, path: &str) -> Value {
    Error::unknown(vec![Input::Volatile { what: format!("the {what} of {path}").into() }]).into()
}
