//! Answers what a running plugin asks: a variable, an entry of `hostvars`, a filter, a template.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::actions;
use super::exchange::Exchange;
use super::wire::garbled;
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::files;
use crate::input::loader::Loader;
use crate::jinja::library::Args;
use crate::jinja::plugin::PluginText;
use crate::jinja::{Form, Syntax};
use crate::value::{Bytes, Error, Map, Result, Value, draft};

/// Something that may be absent is a list of at most one item.
pub fn answer(exchange: &mut Exchange, question: &Value) -> Result<Value> {
    let words = question.iterate()?;
    let (topic, details) = words.split_first().ok_or_else(garbled)?;
    let caller = exchange.caller.ok_or_else(|| Error::unsupported("templating in a vars plugin"));
    Ok(match (topic.expect_str()?, details) {
        ("variable", [name]) => Value::list(caller?.resolver.variable(&name.expose_text()?)),
        ("names", []) => Value::list(caller?.resolver.variable_names("")),
        ("item", [view, key]) => Value::list(view.expect_dict()?.get(key)),
        ("contains", [view, key]) => view.expect_dict()?.contains(key)?.into(),
        ("keys", [view]) => view.expect_dict()?.keys()?.into(),
        (kind @ ("filter" | "test"), [name, positional, keywords]) => {
            let [positional, keywords] = [positional, keywords].map(|it| exchange.marked(it.clone()));
            let (context, name, mut args) =
                (caller?.context, name.expect_str()?, arguments(&positional?, &keywords?)?);
            if args.positional.is_empty() {
                return Err(Error::new(format!("the {kind} `{name}` needs an input")));
            }
            let input = args.positional.remove(0);
            if kind == "test" {
                context.apply_test(name, &input, args)?
            } else {
                context.apply_filter(name, &input, args)?
            }
        }
        ("template", [request]) => {
            let mut request = text_to_template(&*request.expect_dict()?.entries()?, exchange.loader)?;
            for value in request.variables.values_mut() {
                *value = exchange.marked(value.clone())?;
            }
            let rendered = caller?.resolver.render_for_plugin(&request)?;
            if let Some(holes) = &mut exchange.wire.holes {
                holes.rendered = std::mem::take(&mut holes.rendered).then(&draft::pieces(&rendered));
            }
            let is_from_file = files::is_file(request.origin.file().path());
            let text = if is_from_file { Value::None } else { exchange.marked(request.text.into())? };
            text.secrecy().map_or_else(|| rendered.clone(), |secrecy| rendered.concealed(secrecy))
        }
        ("decrypt", _) if exchange.wire.decoy.is_some() => Error::new("a vault has no decoy").into(),
        ("decrypt", [ciphertext]) => {
            let plain = exchange.loader.decrypt(ciphertext.expect_str()?)?;
            exchange.wire.given.push(plain.clone().into());
            Value::Object(Arc::new(Bytes(plain.expose().as_bytes().into())))
        }
        ("module", details) => actions::hand_over(exchange, details)?,
        _ => return Err(garbled()),
    })
}

fn arguments(positional: &Value, keywords: &Value) -> Result<Args> {
    let named = keywords.expect_dict()?.entries()?;
    let keywords =
        named.iter().map(|(name, value)| Ok((name.expose_text()?, value.clone()))).collect::<Result<_>>()?;
    Ok(Args { positional: positional.iterate()?.to_vec(), keywords })
}

fn text_to_template(request: &Map, loader: &Loader) -> Result<PluginText> {
    let field = |name: &str| request.get(name).ok_or_else(garbled);
    let text = field("text")?.expose_text()?;
    let mut syntax = Syntax::default();
    for (name, value) in field("syntax")?.expect_dict()?.entries()?.iter() {
        syntax.set(name.expect_str()?, value)?;
    }
    let directories = field("searchpath")?.iterate()?;
    Ok(PluginText {
        origin: origin(&text, field("file")?.as_str(), loader),
        form: match field("form")?.expect_str()? {
            "expression" => Form::Expression,
            "file" => Form::File,
            _ => Form::Inline,
        },
        text,
        syntax,
        variables: Map::clone(&*field("variables")?.expect_dict()?.entries()?),
        sees_host: field("sees_host")?.truthy()?,
        include_path: directories.iter().filter_map(Value::as_str).map(PathBuf::from).collect(),
    })
}

/// The file that the plugin last read, if that holds the text.
fn origin(text: &str, last_read: Option<&str>, loader: &Loader) -> Span {
    let source = last_read.and_then(|path| loader.source(Path::new(path)).ok());
    let within =
        source.and_then(|source| source.text().find(text).map(|at| source.span(at, at + text.len())));
    within.unwrap_or_else(|| SourceFile::new("<text from a plugin>", text).whole())
}
