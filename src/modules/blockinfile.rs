//! `blockinfile`: a marked block of lines in a file.

use super::support::args::{Args, COMMON, Parameter, VALIDATE_AND_BACKUP};
use super::support::disk::Disk;
use super::support::editing::{EDITED_PATH, edit_file, edit_state, edit_text};
use super::support::module::Module;
use crate::hostfs::edit::{Block, Change, Edit};
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("blockinfile", &[PARAMETERS, VALIDATE_AND_BACKUP, COMMON], run);

const PARAMETERS: &[Parameter] = &[
    EDITED_PATH,
    &["state"],
    &["block", "content"],
    &["marker"],
    &["marker_begin"],
    &["marker_end"],
    &["insertafter"],
    &["insertbefore"],
    &["prepend_newline"],
    &["append_newline"],
    &["create"],
];

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let python = disk.python();
    edit_file(args, disk, || {
        args.exclusive("insertbefore", "insertafter")?;
        let block = Block {
            python,
            state: edit_state(args)?,
            marker: args.text_or("marker", "# {mark} ANSIBLE MANAGED BLOCK")?.into(),
            marker_begin: args.text_or("marker_begin", "BEGIN")?.into(),
            marker_end: args.text_or("marker_end", "END")?.into(),
            block: args.text_or("block", "")?.into(),
            insertafter: edit_text(args, "insertafter")?,
            insertbefore: edit_text(args, "insertbefore")?,
            prepend_newline: args.flag("prepend_newline", false)?,
            append_newline: args.flag("append_newline", false)?,
        };
        Ok(Edit { change: Change::Block(block), create: args.flag("create", false)? })
    })
}
