//! `replace`: every match of a regular expression in a file.

use super::support::args::{Args, COMMON, Parameter, VALIDATE_AND_BACKUP};
use super::support::disk::Disk;
use super::support::editing::{EDITED_PATH, edit_file, edit_text};
use super::support::module::Module;
use crate::hostfs::edit::{Change, Edit, Replace};
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("replace", &[PARAMETERS, VALIDATE_AND_BACKUP, COMMON], run);

const PARAMETERS: &[Parameter] =
    &[EDITED_PATH, &["regexp"], &["replace"], &["after"], &["before"], &["encoding"]];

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
