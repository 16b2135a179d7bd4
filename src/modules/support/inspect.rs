//! What modules' results say about a path.

use sha2::Digest;

use super::args::Args;
use super::call::result_of;
use super::disk::Disk;
use crate::hostfs::tree::Shape;
use crate::value::{Error, Input, Map, Result, Value};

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
    // `assemble`, which takes no `content`, reports alike whether or not it changes anything.
    if disk.changed == Some(false) && !disk.call.module.rejects("content") {
        result.insert("path".into(), dest.into());
    } else {
        result.insert("md5sum".into(), from_bytes(disk, path, |bytes| checksum("md5", bytes).into())?);
        result.insert("src".into(), known_only_to_host("temporary copy", path));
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
        result.insert("mode".into(), mode.map_or_else(unknown, |mode| format!("0{mode:03o}").into()));
        result.insert("size".into(), size(disk, path, &found.shape)?);
        result.extend(result_of(["owner", "group", "uid", "gid"].into_iter().zip(ownership(disk, path))));
    }
    Ok(result)
}

/// A backup's name holds the time and a process id.
pub fn backup(args: &Args, disk: &Disk) -> Result<Option<Value>> {
    let is_made = args.loose_flag("backup", false)? && disk.changed != Some(false);
    Ok(disk.paths.last().filter(|_| is_made).map(|path| known_only_to_host("backup", path)))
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

pub fn from_bytes(disk: &Disk, path: &str, value: impl FnOnce(&[u8]) -> Value) -> Result<Value> {
    match disk.tree.read(path) {
        Err(error) if error.is_unknown() => Ok(error.into()),
        Err(error) => Err(error),
        Ok(content) => {
            let value = value(&content.bytes()?);
            // The Base64 of a secret is one, and a checksum would let a guess at it be checked.
            let mark = content.mark().or(content.url_passwords()?).filter(|_| !value.is_number());
            Ok(mark.map_or_else(|| value.clone(), |mark| value.concealed(mark.secrecy())))
        }
    }
}

pub fn size(disk: &Disk, path: &str, shape: &Shape) -> Result<Value> {
    match shape {
        Shape::Link(target) => Ok(target.len().into()),
        Shape::Directory => Ok(known_only_to_host("size", path)),
        _ => from_bytes(disk, path, |bytes| bytes.len().into()),
    }
}

/// Owner and group by name, then by number, as far as tasks have stated them.
pub fn ownership(disk: &Disk, path: &str) -> [Value; 4] {
    let stated = |what: &str| {
        let text = disk.tree.entries().get(path).and_then(|entry| entry.attributes.get(what));
        let live = || known_only_to_host(what, path);
        match text.map(|text| (text.expose(), text.expose().parse::<u32>())) {
            Some(("root" | "0", _)) => ("root".into(), 0.into()),
            Some((_, Ok(id))) => (live(), id.into()),
            Some(_) => (text.cloned().into(), live()),
            None => (live(), live()),
        }
    };
    let ((owner, uid), (group, gid)) = (stated("owner"), stated("group"));
    [owner, group, uid, gid]
}

pub fn known_only_to_host(what: &str, path: &str) -> Value {
    Error::unknown(vec![Input::Volatile { what: format!("the {what} of {path}").into() }]).into()
}
