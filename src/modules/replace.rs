//! `replace`: every match of a regular expression in a file.

use super::support::args::Args;
use super::support::disk::Disk;
use super::support::editing::{edit_file, edit_text};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use crate::hostfs::edit::{Change, Edit, Replace};
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("replace", Family::Replace, run)
    .takes(&[
        "path|dest|destfile|name, regexp:regex, replace=, after:regex, before:regex, encoding=utf-8",
        VALIDATE_AND_BACKUP,
        FILE_ATTRIBUTES,
    ])
    .gives(&["backup_file"]);

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let python = disk.python();
    edit_file(args, disk, || {
        let replace = Replace {
            python,
            regexp: args.required("regexp")?.into(),
            replace: args.text_or("replace", "")?.into(),
            after: edit_text(args, "after")?,
            before: edit_text(args, "before")?,
            encoding: edit_text(args, "encoding")?,
        };
        Ok(Edit { change: Change::Replace(replace), create: false })
    })
}
