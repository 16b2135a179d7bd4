//! `slurp`: a file's content, in Base64.

use base64::Engine;

use super::support::args::{Args, Parameter};
use super::support::call::{failure, result_of};
use super::support::disk::Disk;
use super::support::inspect::from_bytes;
use super::support::module::Module;
use crate::hostfs::tree::Shape;
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("slurp", &[PARAMETERS], run).read_only();

const PARAMETERS: &[Parameter] = &[&["src", "path"]];

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.path("src")?;
    let path = disk.tree.resolve(&src, true)?;
    let content = match disk.shape(&path)? {
        Shape::Absent => return Err(failure(format!("File not found: {src}"))),
        Shape::Directory => return Err(failure(format!("Source is a directory and must be a file: {src}"))),
        _ => from_bytes(disk, &path, |bytes| base64::engine::general_purpose::STANDARD.encode(bytes).into())?,
    };
    Ok(result_of([("content", content), ("source", src.into()), ("encoding", "base64".into())]))
}
