//! The lookups that give a file's text: `file`, `unvault` and `template`.

use std::path::Path;

use super::search;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::options::Options;
use crate::jinja::library::strings::is_space;
use crate::jinja::library::{Args, Context};
use crate::python::codecs::Encoding;
use crate::value::{Error, Map, Result, Value};

const SYNTAX_OPTIONS: [&str; 4] =
    ["variable_start_string", "variable_end_string", "comment_start_string", "comment_end_string"];

/// Decrypted, if the file is a vault.
pub fn text(context: &dyn Context, path: &Path, encoding: &str) -> Result<String> {
    let bytes = context.loader().bytes(path)?;
    let undecodable =
        |_| Error::unsupported(format_args!("reading {}, which is not {encoding},", path.display()));
    Encoding::named(encoding)?.decode(&bytes, "strict").map_err(undecodable)
}

fn text_of(context: &dyn Context, term: &Value) -> Result<String> {
    text(context, &search::require(context, "files", term.expect_str()?)?, "utf-8")
}

pub fn file(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    let stripped = |term| {
        let text = text_of(context, term)?;
        let text = if options.flag("lstrip", false) { text.trim_start_matches(is_space) } else { &text };
        Ok(if options.flag("rstrip", true) { text.trim_end_matches(is_space) } else { text }.into())
    };
    terms.iter().map(stripped).collect()
}

pub fn unvault(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    Options::read(args)?.0.iter().map(|term| text_of(context, term).map(Value::from)).collect()
}

pub fn template(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (terms, options) = Options::read(args)?;
    let given =
        options.get("template_vars").map(|it| it.expect_dict()?.entries()).transpose()?.unwrap_or_default();
    let mut syntax = Map::from_iter(
        ["trim_blocks", "convert_data"].map(|name| (name.into(), options.flag(name, true).into())),
    );
    syntax
        .extend(SYNTAX_OPTIONS.iter().filter_map(|name| Some(((*name).into(), options.get(name)?.clone()))));
    if !context.has(Behaviour::LookupTrimBlocks) {
        syntax.shift_remove("trim_blocks");
    }
    let render = |term: &Value| {
        let path = search::require(context, "templates", term.expect_str()?)?;
        let mut variables = Map::from_iter([("template_path".into(), term.clone())]);
        variables.extend(Map::clone(&given));
        context.render_file(&path, &variables, &syntax)
    };
    terms.iter().map(render).collect()
}
