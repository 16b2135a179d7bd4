//! `ini_file`: an option or a section of an INI file.

use super::support::args::{Args, text_of};
use super::support::call::failure;
use super::support::disk::Disk;
use super::support::editing::{edit_file, edit_state, edit_text};
use super::support::module::{Family, Module};
use super::support::parameters::{FILE_ATTRIBUTES, Parameters};
use super::support::results::PATH_INFO;
use crate::hostfs::edit::{Change, Edit, Ini, Requirement, State, Text};
use crate::value::{Error, Map, Result, Value};

pub const MODULE: Module = Module::file("community.general.ini_file", Family::Edit, run)
    .takes(&[
        "path|dest, state=present, section, section_has_values:any, option, value, values:list, \
        exclusive:bool=yes, no_extra_spaces:bool=no, ignore_spaces:bool=no, allow_no_value:bool=no, \
        modify_inactive_option:bool=yes, create:bool=yes, follow:bool=no, backup:bool=no",
        FILE_ATTRIBUTES,
    ])
    .gives(&["path backup_file", PATH_INFO]);

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    edit_file(args, disk, || {
        let requirements = args.list("section_has_values")?.unwrap_or_default();
        let ini = Ini {
            state: edit_state(args)?,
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

fn ini_values(args: &Args) -> Result<Vec<Text>> {
    args.exclusive("value", "values")?;
    match edit_text(args, "value")? {
        Some(value) => Ok(vec![value]),
        None => {
            args.list("values")?.unwrap_or_default().iter().map(|it| text_of(it).map(Text::from)).collect()
        }
    }
}

fn requirement(value: &Value) -> Result<Requirement> {
    let map = value.as_dict().ok_or_else(|| value.mismatch("a dict in section_has_values"))?.entries()?;
    let args = Args::bind("ini_file", &map, &Parameters::parse(&["option, value, values"]))?;
    Ok(Requirement { option: args.required("option")?.into(), values: ini_values(&args)? })
}
