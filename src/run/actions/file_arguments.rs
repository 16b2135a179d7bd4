//! Adapts a file module's arguments to the release of Ansible, and to where the module would run.

use std::path::Path;

use crate::input::ansible_version::Behaviour;
use crate::jinja::refuse_omit_in;
use crate::value::secret::MarkedText;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

/// The options that only some releases have.
const LATER_OPTIONS: [(&str, &str, Behaviour); 2] = [
    ("blockinfile", "append_newline", Behaviour::BlockNewlineOptions),
    ("blockinfile", "prepend_newline", Behaviour::BlockNewlineOptions),
];

pub fn adapt_arguments(module: &str, scope: &Scope, args: &mut Map) -> Result<()> {
    if scope.has(Behaviour::OmitIsText) {
        args.values()
            .filter_map(|value| value.expose_text().ok())
            .try_for_each(|text| refuse_omit_in(&text))?;
    }
    for (owner, option, behaviour) in LATER_OPTIONS {
        if owner == module && args.contains_key(option) && !scope.has(behaviour) {
            let version = scope.var_store().settings().config.behaviours.version;
            return Err(Error::new(format!("`{module}` has no option `{option}` in ansible-core {version}")));
        }
    }
    if matches!(module, "lineinfile" | "blockinfile")
        && scope.has(Behaviour::EditsReadText)
        && let Some(encoding) = args.shift_remove("encoding")
        && !["utf-8", "utf8"].contains(&&*encoding.expose_text()?.to_lowercase())
    {
        return Err(Error::unsupported(format_args!("`{module}` with an `encoding` other than UTF-8")));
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
pub fn anchor_relative_paths(scope: &Scope, args: &mut Map) -> Result<bool> {
    let mut is_anchored = false;
    for name in ["dest", "path", "destfile", "name"] {
        let is_relative = |path: &str| !path.is_empty() && !path.starts_with(['/', '~', '$']);
        let Some(path) = args.get(name).filter(|it| it.as_str().is_some_and(is_relative)) else { continue };
        if scope.variable("ansible_connection")?.is_some_and(|it| it.as_str() == Some("local"))
            && let Some(dir) = scope.variable("playbook_dir")?
        {
            let dir = Path::new(dir.expect_str()?).join("");
            let anchored = MarkedText::concat([&dir.to_string_lossy().into_owned().into(), path])?;
            args.insert(name.into(), anchored.into());
            is_anchored = true;
        }
    }
    Ok(is_anchored)
}
