//! The arguments of `lineinfile`, `blockinfile`, `replace` and `ini_file`, as edits.

use super::args::{Args, Parameter, text_of};
use super::disk::Disk;
use super::editing::run;
use super::failure;
use crate::hostfs::edit::{Block, Change, Edit, Ini, Line, Replace, Requirement, State, Text};
use crate::value::{Error, Map, Result, Value};

const PATH: Parameter = &["path", "dest", "destfile", "name"];

pub const LINE: &[Parameter] = &[
    PATH,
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
pub const BLOCK: &[Parameter] = &[
    PATH,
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
pub const REPLACE: &[Parameter] = &[PATH, &["regexp"], &["replace"], &["after"], &["before"], &["encoding"]];
pub const INI: &[Parameter] = &[
    &["path", "dest"],
    &["state"],
    &["section"],
    &["section_has_values"],
    &["option"],
    &["value"],
    &["values"],
    &["exclusive"],
    &["no_extra_spaces"],
    &["ignore_spaces"],
    &["allow_no_value"],
    &["modify_inactive_option"],
    &["create"],
    &["follow"],
    &["backup"],
];

pub fn line(args: &Args, disk: &mut Disk) -> Result<Map> {
    run(args, disk, || {
        args.exclusive("insertbefore", "insertafter")?;
        args.exclusive("regexp", "search_string")?;
        args.exclusive("backrefs", "search_string")?;
        let line = Line {
            state: state(args)?,
            regexp: text(args, "regexp")?,
            search_string: text(args, "search_string")?,
            line: text(args, "line")?,
            insertafter: text(args, "insertafter")?,
            insertbefore: text(args, "insertbefore")?,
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

pub fn block(args: &Args, disk: &mut Disk) -> Result<Map> {
    run(args, disk, || {
        args.exclusive("insertbefore", "insertafter")?;
        let block = Block {
            state: state(args)?,
            marker: args.text_or("marker", "# {mark} ANSIBLE MANAGED BLOCK")?.into(),
            marker_begin: args.text_or("marker_begin", "BEGIN")?.into(),
            marker_end: args.text_or("marker_end", "END")?.into(),
            block: args.text_or("block", "")?.into(),
            insertafter: text(args, "insertafter")?,
            insertbefore: text(args, "insertbefore")?,
            prepend_newline: args.flag("prepend_newline", false)?,
            append_newline: args.flag("append_newline", false)?,
        };
        Ok(Edit { change: Change::Block(block), create: args.flag("create", false)? })
    })
}

pub fn replace(args: &Args, disk: &mut Disk) -> Result<Map> {
    run(args, disk, || {
        let replace = Replace {
            regexp: args.required("regexp")?.into(),
            replace: args.text_or("replace", "")?.into(),
            after: text(args, "after")?,
            before: text(args, "before")?,
            encoding: text(args, "encoding")?,
        };
        Ok(Edit { change: Change::Replace(replace), create: false })
    })
}

pub fn ini(args: &Args, disk: &mut Disk) -> Result<Map> {
    run(args, disk, || {
        let requirements = args.list("section_has_values")?.unwrap_or_default();
        let ini = Ini {
            state: state(args)?,
            section: args.text_or("section", "")?.into(),
            section_has_values: requirements.iter().map(requirement).collect::<Result<_>>()?,
            option: args.text_or("option", "")?.into(),
            values: ini_values(args)?,
            exclusive: args.flag("exclusive", true)?,
            no_extra_spaces: args.flag("no_extra_spaces", false)?,
            ignore_spaces: args.flag("ignore_spaces", false)?,
            allow_no_value: args.flag("allow_no_value", false)?,
            modify_inactive_option: args.flag("modify_inactive_option", true)?,
        };
        if ini.state == State::Present && !ini.allow_no_value && ini.values.is_empty() {
            return Err(failure(
                "Parameter 'value(s)' must be defined if state=present and allow_no_value=False.",
            ));
        }
        let is_blank_option = ini.option.is_empty() && args.value("option")?.is_some();
        let is_whole_top = ini.option.is_empty() && ini.state == State::Absent;
        if is_blank_option && ini.state == State::Present {
            return Err(Error::unsupported("`ini_file` with an empty `option`"));
        }
        if ini.section.is_empty() && (is_whole_top || !ini.section_has_values.is_empty()) {
            return Err(Error::unsupported("removing or choosing a section without naming it"));
        }
        let mut distinct = foldhash::HashSet::default();
        let values = ini.values.iter().filter(|value| distinct.insert(&***value)).cloned().collect();
        Ok(Edit { change: Change::Ini(Ini { values, ..ini.clone() }), create: args.flag("create", true)? })
    })
}

fn text(args: &Args, name: &str) -> Result<Option<Text>> {
    Ok(args.text(name)?.map(Text::from))
}

fn state(args: &Args) -> Result<State> {
    let is_absent = args.choice("state", &["absent", "present"])? == Some("absent");
    Ok(if is_absent { State::Absent } else { State::Present })
}

fn ini_values(args: &Args) -> Result<Vec<Text>> {
    args.exclusive("value", "values")?;
    match text(args, "value")? {
        Some(value) => Ok(vec![value]),
        None => {
            args.list("values")?.unwrap_or_default().iter().map(|it| text_of(it).map(Text::from)).collect()
        }
    }
}

fn requirement(value: &Value) -> Result<Requirement> {
    let map = value.as_dict().ok_or_else(|| value.mismatch("a dict in section_has_values"))?.entries()?;
    let args = Args::bind("ini_file", &map, &[&[&["option"], &["value"], &["values"]]])?;
    Ok(Requirement { option: args.required("option")?.into(), values: ini_values(&args)? })
}
