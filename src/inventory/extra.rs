//! The variables of `-e` arguments.

use std::sync::Arc;

use crate::data::keyvalue;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Config;
use crate::input::loader::{Loader, variables};
use crate::value::Result;

/// Each argument is `key=value` words, JSON or YAML in braces, or `@file`.
pub fn extra_vars(arguments: &[String], loader: &Loader, config: &Config) -> Result<Vars> {
    let mut vars = Vars::default();
    for argument in arguments {
        let mut given = one_argument(argument, loader)?;
        if !argument.starts_with('@') {
            given.values_mut().for_each(|node| from_outside(node, loader));
        }
        config.hash_behaviour.combine(&mut vars, &given);
    }
    Ok(vars)
}

/// What is typed on a command line is in no repository.
fn from_outside(node: &mut Arc<Node>, loader: &Loader) {
    node.each_text(&mut |text| loader.secrets().note_outside(text));
    if let Some(value) = node.constant().filter(|value| value.secrecy().is_some()) {
        *node = Node::computed(loader.secrets().traced_value(value.clone()), &node.span);
    }
}

fn one_argument(argument: &str, loader: &Loader) -> Result<Vars> {
    if let Some(path) = argument.strip_prefix('@') {
        let sealed = |error| loader.sealed.variables(path.as_ref(), error);
        return loader.data(path.as_ref()).map_or_else(sealed, |data| mapping(&data));
    }
    let source = SourceFile::new("<extra vars>", argument);
    let span = source.whole();
    if argument.starts_with(['{', '[']) {
        return mapping(&*loader.parse(&source)?);
    }
    if argument.starts_with(['/', '.']) {
        let error =
            Diagnostic::error(Code::ExtraVars, "this looks like a file name, not like variables").at(&span);
        return Err(error.help(format!("write -e @{argument}")).into());
    }
    let mut parsed = keyvalue::parse(argument, &span, false)?;
    if let Some(raw) = parsed.raw {
        if raw.as_str().is_some_and(|words| !words.trim().is_empty()) {
            let warning =
                Diagnostic::warning(Code::ExtraVars, "a word without `=` sets no variable").at(&span);
            loader.warn(warning.help("quote a value that holds spaces, and put `@` before a file's name"));
        }
        parsed.named.insert("_raw_params".into(), raw);
    }
    Ok(parsed.named)
}

/// Here, unlike in `group_vars`, an empty file is an error.
fn mapping(node: &Node) -> Result<Vars> {
    match node.as_map() {
        Some(_) => variables(node),
        None => {
            Err(Diagnostic::error(Code::ExtraVars, "extra variables must be a mapping").at(&node.span).into())
        }
    }
}
