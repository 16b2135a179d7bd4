//! A task's module and arguments, in each of the ways they can be written.

use std::sync::Arc;

use super::{invalid, key};
use crate::data::keyvalue;
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::Span;
use crate::modules::{RAW, module_named, short_name};
use crate::value::Result;

#[derive(Debug)]
pub struct Action {
    /// As written, which may be a template.
    pub module: Arc<Node>,
    /// A mapping, in which those written beside the module win over those of `args`.
    pub named: Arc<Node>,
    /// What is left of `key=value` text without its pairs.
    pub raw: Option<Arc<Node>>,
    /// `args`, when it is a template that yields a mapping.
    pub computed: Option<Arc<Node>>,
}

impl Action {
    /// `module: arguments`.
    pub(super) fn from_entry(entry: &Entry, args: Option<&Arc<Node>>) -> Result<Self> {
        let module = Node::computed(entry.key.to_text()?, &entry.key_span);
        let mut action = Builder::new(module, args)?;
        match (&entry.value.kind, entry.value.as_str()) {
            (Kind::Map(entries), _) => action.extend(entries),
            (Kind::Vault(_), _) => action.raw = Some(entry.value.clone()),
            (_, Some(text)) => action.add_text(text, &entry.value)?,
            _ if entry.value.is_null() => {}
            _ => {
                return Err(invalid("a module's arguments must be a mapping or a string", &entry.value.span));
            }
        }
        Ok(action.finish(&entry.value.span))
    }

    /// The value of `action` or `local_action`.
    pub(super) fn from_statement(statement: &Arc<Node>, args: Option<&Arc<Node>>) -> Result<Self> {
        let line = statement.get("module").unwrap_or(statement);
        let text =
            line.as_str().ok_or_else(|| invalid("`action` does not name a module", &statement.span))?;
        let (module, rest) = split_module(text.trim_start());
        let mut action = Builder::new(Node::text(module, line.span.clone()), args)?;
        for entry in statement.as_map().unwrap_or_default() {
            match (key(entry), entry.value.as_map(), entry.value.as_str()) {
                ("module", ..) => {}
                ("args", Some(entries), _) => action.extend(entries),
                ("args", _, Some(text)) => action.add_text(text, &entry.value)?,
                _ => action.extend(std::slice::from_ref(entry)),
            }
        }
        action.add_text(rest, line)?;
        Ok(action.finish(&statement.span))
    }

    /// The module as written, without the prefix of Ansible's own collections.
    pub fn name(&self) -> &str {
        short_name(self.module.as_str().unwrap_or_default())
    }

    pub fn entries(&self) -> &[Entry] {
        self.named.as_map().unwrap_or_default()
    }
}

/// The first word, which may be a `{{ template }}` with spaces inside.
fn split_module(text: &str) -> (&str, &str) {
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match character {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && character.is_whitespace() => return (&text[..at], text[at..].trim_start()),
            _ => {}
        }
    }
    (text, "")
}

struct Builder {
    module: Arc<Node>,
    entries: indexmap::IndexMap<crate::value::Value, Entry>,
    raw: Option<Arc<Node>>,
    computed: Option<Arc<Node>>,
}

impl Builder {
    fn new(module: Arc<Node>, args: Option<&Arc<Node>>) -> Result<Self> {
        let mut action = Self { module, entries: indexmap::IndexMap::new(), raw: None, computed: None };
        match args.filter(|args| !args.is_null()).map(|args| (args, &args.kind)) {
            None => {}
            Some((_, Kind::Map(entries))) => action.extend(entries),
            Some((args, Kind::Template(_))) => action.computed = Some(args.clone()),
            Some((args, _)) => return Err(invalid("`args` must be a mapping or a template", &args.span)),
        }
        Ok(action)
    }

    fn extend(&mut self, entries: &[Entry]) {
        for entry in entries {
            if key(entry) == RAW {
                self.raw = Some(entry.value.clone());
            } else {
                self.entries.insert(entry.key.clone(), entry.clone());
            }
        }
    }

    fn add_text(&mut self, text: &str, written: &Node) -> Result<()> {
        let free_form = module_named(self.module.as_str().unwrap_or_default()).is_free_form;
        let parsed = keyvalue::parse(text, &written.span, free_form)?;
        // `!unsafe` text stays text when it is split.
        let keep = |node: Arc<Node>| match written.constant() {
            Some(_) => Node::computed(node.unexpanded(), &node.span),
            None => node,
        };
        for (name, value) in parsed.named {
            self.extend(&[Entry { key: name.into(), key_span: value.span.clone(), value: keep(value) }]);
        }
        self.raw = parsed.raw.map(keep).or(self.raw.take());
        Ok(())
    }

    fn finish(self, span: &Span) -> Action {
        let named = Node::new(Kind::Map(self.entries.into_values().collect()), span.clone());
        Action { module: self.module, named, raw: self.raw, computed: self.computed }
    }
}
