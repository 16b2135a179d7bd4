//! `lineinfile`: one line of a file.

use super::support::args::Args;
use super::support::call::failure;
use super::support::disk::Disk;
use super::support::editing::{edit_file, edit_state, edit_text};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, VALIDATE_AND_BACKUP};
use crate::hostfs::edit::{Change, Edit, Line, State};
use crate::input::ansible_version::Behaviour;
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("lineinfile", Family::LineEdit, run)
    .takes(&[
        "path|dest|destfile|name, state=present, regexp|regex:regex, search_string, line|value, \
        insertafter:regex, insertbefore:regex, backrefs:bool=no, firstmatch:bool=no, create:bool=no, \
        encoding=utf-8",
        VALIDATE_AND_BACKUP,
        FILE_ATTRIBUTES,
    ])
    .dated(&[("encoding", Behaviour::EditsReadText)])
    .gives(&["backup found"]);

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let python = disk.python();
    edit_file(args, disk, || {
        args.exclusive("insertbefore", "insertafter")?;
        args.exclusive("regexp", "search_string")?;
        args.exclusive("backrefs", "search_string")?;
        let line = Line {
            python,
            state: edit_state(args)?,
            regexp: edit_text(args, "regexp")?,
            search_string: edit_text(args, "search_string")?,
            line: edit_text(args, "line")?,
            insertafter: edit_text(args, "insertafter")?,
            insertbefore: edit_text(args, "insertbefore")?,
            backrefs: args.flag("backrefs", false)?,
            firstmatch: args.flag("firstmatch", false)?,
        };
        let fault = match (line.state, &line.line, line.regexp.as_ref().or(line.search_string.as_ref())) {
            (State::Present, _, None) if line.backrefs => "regexp is required with backrefs=true",
            (State::Present, None, _) => "line is required with state=present",
            (State::Absent, None, None) => {
                "one of line, search_string, or regexp is required with state=absent"
            }
            _ => {
                let create = args.flag("create", false)? && line.state == State::Present;
                return Ok(Edit { change: Change::Line(line), create });
            }
        };
        Err(failure(fault))
    })
}
