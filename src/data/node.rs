//! Data as the user wrote it: templates unexpanded, and every value with its place.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::map::RawEntryApiV1;

use crate::diagnostic::source::Span;
use crate::value::{Map, Text, Value};

/// Variables by name, in the order they were defined.
pub type Vars = indexmap::IndexMap<Arc<str>, Arc<Node>, FixedState>;

/// A variable's name, hashed once for all the levels of precedence that it is looked up in.
#[derive(Clone, Copy)]
pub struct VarName<'a> {
    pub text: &'a str,
    hash: u64,
}

impl<'a> VarName<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, hash: FixedState::default().hash_one(text) }
    }

    #[inline]
    pub fn find_in(self, vars: &Vars) -> Option<&Arc<Node>> {
        vars.raw_entry_v1().from_key_hashed_nocheck(self.hash, self.text).map(|(_, node)| node)
    }
}

#[derive(Debug)]
pub struct Node {
    pub span: Span,
    pub kind: Kind,
    /// The value of a container that holds no template and no vault value, built once.
    constant: Option<Value>,
}

#[derive(Debug)]
pub enum Kind {
    /// Never templated: a number, plain or `!unsafe` text, or a computed value of any shape.
    Final(Value),
    /// Text holding `{{`, `{%` or `{#`.
    Template(Text),
    /// The ciphertext of a `!vault` value.
    Vault(Arc<str>),
    List(Vec<Arc<Node>>),
    /// Keys are distinct, and never templated.
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Value,
    pub key_span: Span,
    pub value: Arc<Node>,
}

impl Node {
    /// For what is written at `span`. Its secrets get their marks here.
    pub fn new(kind: Kind, span: Span) -> Arc<Self> {
        let kind = super::marks::written(kind, &span);
        let constant = match &kind {
            Kind::List(items) => {
                items.iter().map(|item| item.constant().cloned()).collect::<Option<Vec<_>>>().map(Value::from)
            }
            Kind::Map(entries) => entries
                .iter()
                .map(|entry| Some((entry.key.clone(), entry.value.constant()?.clone())))
                .collect::<Option<Map>>()
                .map(Value::from),
            _ => None,
        };
        Arc::new(Self { span, kind, constant })
    }

    /// A computed value, such as a fact. `span` is what computed it.
    pub fn computed(value: impl Into<Value>, span: &Span) -> Arc<Self> {
        Arc::new(Self { span: span.clone(), kind: Kind::Final(value.into()), constant: None })
    }

    /// A variable of `host`, as any other host sees it.
    pub fn naming(self: Arc<Self>, host: &Arc<str>) -> Arc<Self> {
        match &self.kind {
            Kind::Final(value) => Self::computed(value.naming(host), &self.span),
            _ => self,
        }
    }

    /// Text from a trusted input, which is a template if it looks like one.
    pub fn text(text: &str, span: Span) -> Arc<Self> {
        Self::new(
            if is_template(text) { Kind::Template(text.into()) } else { Kind::Final(text.into()) },
            span,
        )
    }

    /// The value, if it is the same on every host.
    pub fn constant(&self) -> Option<&Value> {
        match &self.kind {
            Kind::Final(value) => Some(value),
            _ => self.constant.as_ref(),
        }
    }

    /// The text as written, template or not.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Template(text) => Some(text.expose()),
            _ => self.constant()?.as_str(),
        }
    }

    pub fn is_null(&self) -> bool {
        self.constant().is_some_and(Value::is_none)
    }

    pub fn as_list(&self) -> Option<&[Arc<Node>]> {
        match &self.kind {
            Kind::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        match &self.kind {
            Kind::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Arc<Node>> {
        self.as_map()?.iter().find(|entry| entry.key.as_str() == Some(key)).map(|entry| &entry.value)
    }

    /// The value of a key of any type.
    pub fn entry(&self, key: &Value) -> Option<&Arc<Node>> {
        self.as_map()?.iter().find(|entry| entry.key == *key).map(|entry| &entry.value)
    }

    /// Gives `visit` each text and number in it, templates too.
    pub fn each_text(&self, visit: &mut dyn FnMut(&str)) {
        match &self.kind {
            Kind::List(items) => items.iter().for_each(|item| item.each_text(visit)),
            Kind::Map(entries) => entries.iter().for_each(|entry| entry.value.each_text(visit)),
            Kind::Final(Value::None | Value::Bool(_)) | Kind::Vault(_) => {}
            Kind::Final(value) => visit(&value.expose_text().unwrap_or_default()),
            Kind::Template(text) => visit(text.expose()),
        }
    }

    /// The data with templates and ciphertext left as text.
    pub fn unexpanded(&self) -> Value {
        match &self.kind {
            Kind::Final(value) => value.clone(),
            Kind::Template(text) => text.clone().into(),
            Kind::Vault(ciphertext) => ciphertext.clone().into(),
            Kind::List(items) => {
                self.constant.clone().unwrap_or_else(|| Value::list(items.iter().map(|it| it.unexpanded())))
            }
            Kind::Map(entries) => self.constant.clone().unwrap_or_else(|| {
                Value::dict(entries.iter().map(|it| (it.key.clone(), it.value.unexpanded())))
            }),
        }
    }
}

/// Ansible's test for text that needs templating.
pub fn is_template(text: &str) -> bool {
    let bytes = text.as_bytes();
    text.starts_with("#jinja2:")
        || memchr::memchr_iter(b'{', bytes).any(|at| matches!(bytes.get(at + 1), Some(b'{' | b'%' | b'#')))
}
