//! `slurp`: a file's content, in Base64.

use base64::Engine;

use super::support::args::Args;
use super::support::call::{failure, result_of};
use super::support::disk::Disk;
use super::support::inspect::from_bytes;
use super::support::module::{Family, Module};
use crate::hostfs::tree::Shape;
use crate::input::ansible_version::Behaviour;
use crate::value::{Error, Map, Result};

pub const MODULE: Module = Module::file("slurp", Family::Slurp, run)
    .takes(&["src|path, armor:bool=yes"])
    .dated(&[("armor", Behaviour::SlurpArmor)])
    .gives(&["content source encoding"])
    .read_only();

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.path("src")?;
    let path = disk.tree.resolve(&src, true)?;
    let is_armored = args.flag("armor", true)?;
    let encoded = |bytes: &[u8]| match str::from_utf8(bytes) {
        _ if is_armored => base64::engine::general_purpose::STANDARD.encode(bytes).into(),
        Ok(text) => text.into(),
        Err(_) => Error::unsupported("`armor: false` for a file that is not UTF-8").into(),
    };
    let content = match disk.shape(&path)? {
        Shape::Absent => return Err(failure(format!("File not found: {src}"))),
        Shape::Directory => return Err(failure(format!("Source is a directory and must be a file: {src}"))),
        _ => from_bytes(disk, &path, encoded)?,
    };
    let encoding = if is_armored { "base64" } else { "utf-8" };
    Ok(result_of([("content", content), ("source", src.into()), ("encoding", encoding.into())]))
}
