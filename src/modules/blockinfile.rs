//! `blockinfile`: a marked block of lines in a file.

use super::support::args::Args;
use super::support::disk::Disk;
use super::support::editing::{edit_file, edit_state, edit_text};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use crate::hostfs::edit::{Block, Change, Edit};
use crate::input::ansible_version::Behaviour;
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("blockinfile", Family::Edit, run)
    .takes(&[
        "path|dest|destfile|name, state=present, block|content=, marker=# {mark} ANSIBLE MANAGED BLOCK, \
        marker_begin=BEGIN, marker_end=END, insertafter:regex, insertbefore:regex, prepend_newline:bool=no, \
        append_newline:bool=no, create:bool=no, encoding=utf-8",
        VALIDATE_AND_BACKUP,
        FILE_ATTRIBUTES,
    ])
    .dated(&[
        ("append_newline", Behaviour::BlockNewlineOptions),
        ("prepend_newline", Behaviour::BlockNewlineOptions),
        ("encoding", Behaviour::EditsReadText),
    ])
    .gives(&["backup_file"]);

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
