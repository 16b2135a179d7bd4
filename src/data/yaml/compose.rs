//! Builds nodes from parser events: types, tags, aliases and merge keys.

use std::sync::Arc;

use foldhash::HashMap;
use libyaml_safer::{EventData, ScalarStyle};

use super::Document;
use super::events::{Events, QUOTE_TEMPLATES, syntax_error};
use super::scalar::Type;
use crate::data::merge::Entries;
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::{Bytes, Error, Result, Value, check_depth, check_items};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    /// An input file, whose text may hold templates.
    Templates,
    /// Inside `!unsafe`.
    Unsafe,
    /// Text given to `from_yaml`, which knows none of Ansible's tags.
    Data,
}

struct Anchored {
    node: Arc<Node>,
    values: usize,
    height: usize,
}

pub struct Composer<'a> {
    file: &'a Arc<SourceFile>,
    events: Events<'a>,
    trust: Trust,
    /// Before 2.19, `!unsafe` made text of a scalar, and emptied the containers inside a container.
    pub has_shallow_unsafe: bool,
    /// `None` while the anchored node is still being read.
    anchors: HashMap<String, Option<Anchored>>,
    /// The values so far, with aliases counted as what they stand for.
    values: usize,
    aliased_values: usize,
    deepest: usize,
    duplicate_keys: Vec<Diagnostic>,
}

impl<'a> Composer<'a> {
    pub fn new(file: &'a Arc<SourceFile>, trust: Trust) -> Result<Self> {
        Ok(Self {
            file,
            events: Events::new(file)?,
            trust,
            has_shallow_unsafe: false,
            anchors: HashMap::default(),
            values: 0,
            aliased_values: 0,
            deepest: 0,
            duplicate_keys: Vec::new(),
        })
    }

    pub fn only_document(mut self) -> Result<Document> {
        let root = match self.next_document()? {
            Some(root) => match self.document_start()? {
                Some(second) => return Err(syntax_error("a second document starts here", &second).into()),
                None => root,
            },
            None => Node::computed(Value::None, &self.file.span(0, 0)),
        };
        Ok(Document { root, duplicate_keys: self.duplicate_keys })
    }

    pub fn next_document(&mut self) -> Result<Option<Arc<Node>>> {
        if self.document_start()?.is_none() {
            return Ok(None);
        }
        self.anchors.clear();
        let (event, span) = self.events.next()?;
        self.node(event, span, 0).map(Some)
    }

    fn document_start(&mut self) -> Result<Option<Span>> {
        loop {
            match self.events.next()? {
                (EventData::DocumentStart { .. }, span) => return Ok(Some(span)),
                (EventData::StreamEnd, _) => return Ok(None),
                _ => {}
            }
        }
    }

    fn node(&mut self, mut event: EventData, span: Span, depth: usize) -> Result<Arc<Node>> {
        let anchor = match &mut event {
            EventData::Alias { anchor } => return self.alias(anchor, &span, depth),
            EventData::Scalar { anchor, .. }
            | EventData::SequenceStart { anchor, .. }
            | EventData::MappingStart { anchor, .. } => anchor.take(),
            _ => None,
        };
        let Some(anchor) = anchor else { return self.content(event, span, depth) };
        if self.anchors.insert(anchor.clone(), None).is_some() {
            return Err(syntax_error(format_args!("found a duplicate anchor &{anchor}"), &span).into());
        }
        let (values_before, deepest_before) = (self.values, std::mem::take(&mut self.deepest));
        let node = self.content(event, span, depth)?;
        let anchored = Anchored {
            node: node.clone(),
            values: self.values - values_before,
            height: self.deepest - depth,
        };
        self.anchors.insert(anchor, Some(anchored));
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn alias(&mut self, name: &str, span: &Span, depth: usize) -> Result<Arc<Node>> {
        let anchored = match self.anchors.get(name) {
            Some(Some(anchored)) => anchored,
            Some(None) => {
                return Err(
                    syntax_error(format_args!("the alias *{name} is inside its own anchor"), span).into()
                );
            }
            None => {
                let error = syntax_error("found an undefined alias", span);
                return Err(error.help("quote text that starts with `*`").into());
            }
        };
        self.values += anchored.values;
        self.aliased_values += anchored.values;
        if self.aliased_values > limits::ALIASED_VALUES {
            let limit = format_args!("{} values", limits::ALIASED_VALUES);
            return Err(Error::limit("the expansion of YAML aliases", limit).at(span));
        }
        self.deepest = self.deepest.max(depth + anchored.height);
        check_depth(self.deepest).map_err(|error| error.at(span))?;
        Ok(anchored.node.clone())
    }

    fn content(&mut self, event: EventData, span: Span, depth: usize) -> Result<Arc<Node>> {
        check_depth(depth).map_err(|error| error.at(&span))?;
        self.values += 1;
        self.deepest = self.deepest.max(depth);
        check_items(self.values - self.aliased_values).map_err(|error| error.at(&span))?;
        let (tag, is_list) = match event {
            EventData::Scalar { tag, value, style, .. } => {
                return self.scalar(tag.as_deref(), &value, style == ScalarStyle::Plain, span);
            }
            EventData::SequenceStart { tag, .. } => (tag, true),
            EventData::MappingStart { tag, .. } => (tag, false),
            _ => return Err(syntax_error("expected a value", &span).into()),
        };
        let outer_trust = self.trust;
        let tag = tag.as_deref().unwrap_or("!");
        let standard = tag.strip_prefix(STANDARD_TAG);
        match (standard, is_list) {
            (Some("seq" | "omap" | "pairs"), true) | (Some("map" | "python/dict"), false) => {}
            _ if tag == "!" => {}
            _ if tag == "!unsafe" && self.trust != Trust::Data => self.trust = Trust::Unsafe,
            _ => return Err(unknown_tag(tag, &span)),
        }
        let (mut kind, end) = if is_list { self.list(depth + 1)? } else { self.map(depth + 1)? };
        self.trust = outer_trust;
        if self.has_shallow_unsafe && outer_trust == Trust::Unsafe && tag != "!unsafe" {
            kind = if is_list { Kind::List(Vec::new()) } else { Kind::Map(Vec::new()) };
        }
        if let (Some("omap" | "pairs"), Kind::List(items)) = (standard, &kind) {
            kind = Kind::List(items.iter().map(|item| pair(item)).collect::<Result<_>>()?);
        }
        Ok(Node::new(kind, self.file.span(span.range().start, end)))
    }

    fn scalar(&self, tag: Option<&str>, text: &str, plain: bool, span: Span) -> Result<Arc<Node>> {
        let mut trusted = self.trust == Trust::Templates;
        let kind = match tag {
            None if !plain => Type::Str,
            Some("!") if plain && text.is_empty() => Type::Str,
            None | Some("!") => Type::of(text),
            Some("!unsafe") if self.trust != Trust::Data => {
                trusted = false;
                if self.has_shallow_unsafe { Type::Str } else { Type::of(text) }
            }
            Some("!vault" | "!vault-encrypted")
                if self.trust != Trust::Data && Type::of(text) == Type::Str =>
            {
                return Ok(Node::new(Kind::Vault(text.into()), span));
            }
            Some(tag) => match tag.strip_prefix(STANDARD_TAG) {
                Some("binary") => {
                    let digits: String = text.split_whitespace().collect();
                    let bytes = base64::Engine::decode(&base64::prelude::BASE64_STANDARD, digits);
                    let bytes = bytes.map_err(|_| syntax_error("this !!binary is not base64", &span))?;
                    return Ok(Node::new(Kind::Final(Value::Object(Arc::new(Bytes(bytes)))), span));
                }
                Some("python/unicode") => Type::Str,
                name => name.and_then(Type::named).ok_or_else(|| unknown_tag(tag, &span))?,
            },
        };
        if kind == Type::Str && trusted {
            return Ok(Node::text(text, span));
        }
        match kind.read(text) {
            Some(value) => Ok(Node::new(Kind::Final(value), span)),
            None => {
                let problem = format_args!("this reads as a YAML {}, but is not a valid one", kind.name());
                Err(syntax_error(problem, &span).help("quote it if it is text").into())
            }
        }
    }

    /// The list, and where it ends.
    fn list(&mut self, depth: usize) -> Result<(Kind, usize)> {
        let mut items: Vec<Arc<Node>> = Vec::new();
        loop {
            match self.events.next()? {
                (EventData::SequenceEnd, span) => {
                    let end = end_of(&span, items.last());
                    return Ok((Kind::List(items), end));
                }
                (event, span) => items.push(self.node(event, span, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<(Kind, usize)> {
        let mut own = Entries::default();
        let mut inherited = Entries::default();
        let end = loop {
            let (event, key_span) = self.events.next()?;
            let key = match event {
                EventData::MappingEnd => break key_span,
                EventData::Scalar {
                    ref value, style: ScalarStyle::Plain, tag: None, anchor: None, ..
                } => match Type::of(value) {
                    Type::Merge => None,
                    Type::Str | Type::Value => Some(value.as_str().into()),
                    _ => Some(self.key(event, &key_span, depth)?),
                },
                event => Some(self.key(event, &key_span, depth)?),
            };
            let (event, span) = self.events.next()?;
            let value = self.node(event, span, depth)?;
            match key {
                None => inherit(&mut inherited, &value, &key_span)?,
                Some(key) => {
                    if let Some((earlier, later)) = own.insert(Entry { key, key_span, value }) {
                        self.duplicate_keys.push(duplicate_key(&earlier, later));
                    }
                }
            }
        };
        let own = own.into_vec();
        let end = end_of(&end, own.last().map(|entry| &entry.value));
        let entries = inherited.into_vec();
        if entries.is_empty() {
            return Ok((Kind::Map(own), end));
        }
        let mut merged = Entries::default();
        merged.extend(entries.into_iter().chain(own));
        Ok((Kind::Map(merged.into_vec()), end))
    }

    fn key(&mut self, event: EventData, span: &Span, depth: usize) -> Result<Value> {
        let node = self.node(event, span.clone(), depth)?;
        match node.kind {
            Kind::Final(_) | Kind::Template(_) => Ok(node.unexpanded()),
            Kind::Vault(_) => Err(Error::unsupported("a vault value as a key").at(span)),
            Kind::List(_) | Kind::Map(_) => {
                Err(syntax_error("a list or mapping cannot be a key", span).help(QUOTE_TEMPLATES).into())
            }
        }
    }
}

/// Of the mappings after one `<<` the first wins, and a later `<<` wins over an earlier one.
fn inherit(inherited: &mut Entries, sources: &Arc<Node>, key: &Span) -> Result<()> {
    for source in sources.as_list().unwrap_or(std::slice::from_ref(sources)).iter().rev() {
        let entries =
            source.as_map().ok_or_else(|| syntax_error("`<<` takes a mapping or a list of mappings", key))?;
        inherited.extend(entries.iter().cloned());
    }
    Ok(())
}

const STANDARD_TAG: &str = "tag:yaml.org,2002:";

/// A block collection has no closing bracket, and ends with its last value.
fn end_of(closing: &Span, last: Option<&Arc<Node>>) -> usize {
    last.filter(|_| closing.range().is_empty()).map_or(closing, |node| &node.span).range().end
}

/// An item of `!!omap` or `!!pairs`.
fn pair(item: &Node) -> Result<Arc<Node>> {
    match item.as_map() {
        Some([only]) => {
            let halves = vec![Node::computed(only.key.clone(), &only.key_span), only.value.clone()];
            Ok(Node::new(Kind::List(halves), item.span.clone()))
        }
        _ => Err(syntax_error("expected a mapping of one key", &item.span).into()),
    }
}

fn duplicate_key(earlier: &Entry, later: &Entry) -> Diagnostic {
    Diagnostic::warning(
        Code::DuplicateKey,
        format!("the key {:?} is given twice; the last value is used", later.key),
    )
    .at(&later.key_span)
    .related(&earlier.key_span, "first given here")
}

fn unknown_tag(tag: &str, span: &Span) -> Error {
    match tag.strip_prefix(STANDARD_TAG) {
        Some(name @ "set") => Error::unsupported(format_args!("the YAML tag !!{name}")).at(span),
        // Unquoted text that starts with `!` may be a password.
        _ if span.file().is_secret() => syntax_error("this tag cannot be used here", span).into(),
        _ => syntax_error(format_args!("the tag {tag} cannot be used here"), span)
            .help("quote text that starts with `!`")
            .into(),
    }
}
