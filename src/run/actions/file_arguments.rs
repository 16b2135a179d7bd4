//! Adapts a file module's arguments to the release of Ansible, and to where the module would run.

use std::path::Path;

use crate::input::ansible_version::Behaviour;
use crate::jinja::refuse_omit_in;
use crate::modules::{Family, Module};
use crate::value::secret::MarkedText;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

pub fn adapt_arguments(module: &Module, scope: &Scope, args: &mut Map) -> Result<()> {
    if scope.has(Behaviour::OmitIsText) {
        args.values()
            .filter_map(|value| value.expose_text().ok())
            .try_for_each(|text| refuse_omit_in(&text))?;
    }
    let name = module.name;
    for &(option, behaviour) in module.dated_arguments {
        if args.contains_key(option) && !scope.has(behaviour) {
            let version = scope.var_store().settings().config.behaviours.version;
            return Err(Error::new(format!("`{name}` has no option `{option}` in ansible-core {version}")));
        }
    }
    if module.family != Family::Replace
        && module.parameter("encoding").is_some()
        && let Some(encoding) = args.shift_remove("encoding")
        && !["utf-8", "utf8"].contains(&&*encoding.expose_text()?.to_lowercase())
    {
        return Err(Error::unsupported(format_args!("`{name}` with an `encoding` other than UTF-8")));
    }
    if !scope.has(Behaviour::ModeClausesBuildOnEachOther)
        && args.get("mode").and_then(Value::as_str).is_some_and(builds_on_itself)
    {
        return Err(Error::unsupported(
            "before ansible-core 2.16, a `mode` in which one clause depends on another",
        ));
    }
    Ok(())
}

fn builds_on_itself(mode: &str) -> bool {
    let mut permissions = mode.split(',').flat_map(|clause| clause.split(['+', '-', '=']).skip(1));
    let mut changes_execute = permissions.next().is_some_and(|first| first.contains('x'));
    permissions.any(|letters| {
        let depends = letters.contains(['u', 'g', 'o']) || changes_execute && letters.contains('X');
        changes_execute |= letters.contains('x');
        depends
    })
}

/// Over a local connection, a module runs in the playbook's directory. The result says if a path started there.
pub fn anchor_relative_paths(module: &Module, scope: &Scope, args: &mut Map) -> Result<bool> {
    let name = module.path_argument();
    let is_relative = |path: &str| !path.is_empty() && !path.starts_with(['/', '~', '$']);
    if let Some(path) = args.get(name).filter(|it| it.as_str().is_some_and(is_relative))
        && scope.variable("ansible_connection")?.is_some_and(|it| it.as_str() == Some("local"))
        && let Some(dir) = scope.variable("playbook_dir")?
    {
        let dir = Path::new(dir.expect_str()?).join("");
        let anchored = MarkedText::concat([&dir.to_string_lossy().into_owned().into(), path])?;
        args.insert(name.into(), anchored.into());
        return Ok(true);
    }
    Ok(false)
}
