//! A variable's value, and where it came from.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::style::{self, ADDED, PLACE, Page, STRONG};
use super::{Report, diagnostic, value};
use crate::commands::explain::{Explanation, Ingredient};
use crate::data::node::{Kind, Node};
use crate::diagnostic::source::Span;
use crate::profiles::Exemption;
use crate::secrets::{REDACTED, Secrets};
use crate::value::Value;
use crate::vars::Source;

/// Values other than the one that was asked for are cut to this length.
const VALUE_BYTES: usize = 90;

pub struct Explained<'a> {
    pub host: &'a str,
    pub explanation: &'a Explanation,
}

impl Report for Explained<'_> {
    fn write(&self, page: &mut Page, secrets: &Secrets) {
        let Explanation { path, value, definitions, built_from, entries } = self.explanation;
        let shown = |name: &str, value: &Value| value::hidden(name, value, secrets).and_then(|it| it.repr());
        let brief = |name: &str, value: &Value| {
            style::cut(&shown(name, value).unwrap_or_else(|_| "(unknown)".to_owned()), VALUE_BYTES)
        };
        page.part(STRONG, format_args!("{path} on {}", self.host));
        match value.as_ref().map(|value| shown(path, value)) {
            Ok(Ok(text)) => page.line(format_args!(" = {text}")),
            _ => page.line(" has no value"),
        }

        page.line(if definitions.is_empty() {
            "\nNo file sets it"
        } else {
            "\nSet at, highest precedence first:"
        });
        for (index, source) in definitions.iter().enumerate() {
            let (style, verdict) = if index == 0 { (ADDED, "wins  ") } else { (STRONG, "beaten") };
            page.part(style, format_args!("  {verdict} ")).part(PLACE, place(&source.node.span));
            page.line(format_args!(" ({})", source.described()));
            page.line(format_args!("         {}", brief(path, &as_written(&source.node, path))));
        }

        if !built_from.is_empty() {
            page.line("\nBuilt from:");
        }
        for Ingredient { depth, name, host, value, definition } in built_from {
            let owner = host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
            let value = value
                .as_ref()
                .map_or_else(|| "has no value".to_owned(), |it| format!("= {}", brief(name, it)));
            page.line(format_args!("  {}{name}{owner} {value}", "  ".repeat(*depth)));
            if let Some(source) = definition {
                page.part(PLACE, format_args!("    {}{}", "  ".repeat(*depth), place(&source.node.span)));
                page.line(format_args!(" ({})", source.described()));
            }
        }

        if !entries.is_empty() {
            page.line("\nWhy each entry is there:");
        }
        let width =
            entries.iter().map(|it| secrets.hide(&it.entry).chars().count()).max().unwrap_or(0).min(40);
        for Exemption { entry, reason, span } in entries {
            let place = span.as_ref().map(|span| format!(" ({})", place(span))).unwrap_or_default();
            page.line(format_args!("  {:width$}  {}{place}", secrets.hide(entry), secrets.hide(reason)));
        }
    }

    fn json(&self, secrets: &Secrets) -> Json {
        let Explanation { path, value, definitions, built_from, entries } = self.explanation;
        let shown = |name: &str, value: &Value| {
            value::hidden(name, value, secrets).and_then(|it| value::to_json(&it)).ok()
        };
        let definition = |name: &str, source: &Source| {
            json!({
                "level": source.level,
                "owner": source.owner.as_deref(),
                "location": diagnostic::location(&source.node.span),
                "written": shown(name, &as_written(&source.node, name)),
            })
        };
        let ingredient = |Ingredient { depth, name, host, value, definition: source }: &Ingredient| {
            json!({
                "variable": &**name,
                "host": host.as_deref().unwrap_or(self.host),
                "depth": depth,
                "value": value.as_ref().and_then(|value| shown(name, value)),
                "definition": source.as_ref().map(|source| definition(name, source)),
            })
        };
        let entry = |Exemption { entry, reason, span }: &Exemption| {
            let location = span.as_ref().map(diagnostic::location);
            json!({"entry": secrets.hide(entry), "reason": secrets.hide(reason), "location": location})
        };
        json!({
            "host": self.host,
            "variable": path,
            "value": value.as_ref().ok().and_then(|value| shown(path, value)),
            "definitions": definitions.iter().map(|source| definition(path, source)).collect::<Vec<_>>(),
            "built_from": built_from.iter().map(ingredient).collect::<Vec<_>>(),
            "no_proxy": entries.iter().map(entry).collect::<Vec<_>>(),
        })
    }
}

/// What a pseudo-file such as `<command line>` holds has no line worth naming.
pub(super) fn place(span: &Span) -> String {
    let path = span.file().path().display().to_string();
    if path.starts_with('<') && path.ends_with('>') { path } else { format!("{path}:{}", span.line()) }
}

/// The part of a definition that a dotted `path` names, with its templates unexpanded.
fn as_written(node: &Arc<Node>, path: &str) -> Value {
    let member = |value: Value, key| value.as_dict().and_then(|dict| dict.get_str(key)).ok_or(value);
    let (Ok(part) | Err(part)) = path.split('.').skip(1).try_fold(without_vaults(node), member);
    part
}

fn without_vaults(node: &Arc<Node>) -> Value {
    match &node.kind {
        _ if node.span.file().is_secret() => REDACTED.into(),
        Kind::Vault(_) => REDACTED.into(),
        Kind::List(items) => Value::list(items.iter().map(without_vaults)),
        Kind::Map(entries) => {
            Value::dict(entries.iter().map(|it| (it.key.clone(), without_vaults(&it.value))))
        }
        Kind::Final(_) | Kind::Template(_) => node.unexpanded(),
    }
}
