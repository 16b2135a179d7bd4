//! `lineinfile`: one line of a file.

use super::support::args::{Args, COMMON, Parameter, VALIDATE_AND_BACKUP};
use super::support::call::failure;
use super::support::disk::Disk;
use super::support::editing::{EDITED_PATH, edit_file, edit_state, edit_text};
use super::support::module::Module;
use crate::hostfs::edit::{Change, Edit, Line, State};
use crate::value::{Map, Result};

pub const MODULE: Module = Module::file("lineinfile", &[PARAMETERS, VALIDATE_AND_BACKUP, COMMON], run);

const PARAMETERS: &[Parameter] = &[
    EDITED_PATH,
    &["state"],
    &["regexp", "regex"],
    &["search_string"],
    &["line", "value"],
    &["insertafter"],
    &["insertbefore"],
    &["backrefs"],
    &["firstmatch"],
    &["create"],
];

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
