//! One host's file of facts. A fleet's facts are many times larger as values than as text, and few are ever
//! read, so a JSON file is only split into its facts, and each is parsed when it is first needed.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use serde_json::value::RawValue;

use crate::data::json;
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::loader::Loader;
use crate::secrets::signs;
use crate::value::{Error, Map, Result, Value, check_depth};

#[derive(Clone)]
pub struct Fact {
    node: OnceLock<Arc<Node>>,
    /// The JSON, for a fact that is yet to be parsed.
    unparsed: Option<(Span, Arc<SourceFile>, Range<usize>)>,
}

impl Fact {
    pub fn new(value: Value, span: &Span) -> Self {
        Self { node: Node::computed(value, span).into(), unparsed: None }
    }

    pub fn node(&self, name: &str) -> &Arc<Node> {
        self.node.get_or_init(|| {
            let (span, text, range) = self.unparsed.as_ref().expect("a fact is parsed or has its text");
            let value = json::from_str(&text.text()[range.clone()]);
            let is_cached = !Arc::ptr_eq(text, span.file());
            let value = if is_cached { value.and_then(|it| untagged(&it, 0)) } else { value };
            Node::computed(signs::named(name, value.unwrap_or_else(|error| error.at(span).into())), span)
        })
    }
}

type NamedFacts = Vec<(Arc<str>, Fact)>;

/// `None` if the file says that the host was not reached.
pub fn read(path: &Path, loader: &Loader) -> Result<Option<NamedFacts>> {
    let file = loader.text(path)?;
    if let Some(facts) = split(&file) {
        return Ok(Some(facts));
    }
    let root = loader.parse(&file)?;
    let mut facts = root.unexpanded();
    let field = |facts: &Value, key| facts.as_dict().and_then(|dict| dict.get_str(key));
    if let Some(Value::Str(payload)) = field(&facts, PAYLOAD) {
        facts = json::from_str(payload.expose())
            .and_then(|it| untagged(&it, 0))
            .map_err(|it| it.at(&root.span))?;
    }
    if let Some(gathered) = field(&facts, GATHERED) {
        facts = gathered;
    } else if FAILURES.iter().any(|key| matches!(field(&facts, key), Some(Value::Bool(true)))) {
        return Ok(None);
    }
    let not_facts =
        || Error::from(Diagnostic::error(Code::Facts, "a facts file must hold a mapping").at(&root.span));
    let entries = facts.as_dict().ok_or_else(not_facts)?.entries()?;
    let fact =
        |(name, value): (&Value, &Value)| Some((name.as_str()?.into(), Fact::new(value.clone(), &root.span)));
    Ok(Some(entries.iter().filter_map(fact).collect()))
}

/// Since 2.19 the cache keeps the facts as JSON inside a string of this name.
const PAYLOAD: &str = "__payload__";
/// `setup --tree` keeps the module's whole result.
const GATHERED: &str = "ansible_facts";
const FAILURES: [&str; 2] = ["unreachable", "failed"];

/// `None` for anything but plain JSON with facts in it.
fn split(file: &Arc<SourceFile>) -> Option<NamedFacts> {
    fn members(text: &str) -> Option<BTreeMap<String, &RawValue>> {
        serde_json::from_str(text).ok()
    }
    if file.is_secret()
        || ["\"__ansible_unsafe\"", "\"__ansible_vault\""].iter().any(|it| file.text().contains(it))
    {
        return None;
    }
    let outer = members(file.text())?;
    let payload = outer.get(PAYLOAD).map(|it| serde_json::from_str::<String>(it.get())).transpose().ok()?;
    let payload = payload.map(|text| SourceFile::new(file.path(), text));
    let (text, outer) = match &payload {
        Some(payload) => (payload, members(payload.text())?),
        None => (file, outer),
    };
    let facts = match outer.get(GATHERED) {
        Some(gathered) => members(gathered.get())?,
        None if FAILURES.iter().any(|key| outer.contains_key(*key)) => return None,
        None => outer,
    };
    // Only the place is wanted of a file whose facts have been copied out of it.
    let span = if payload.is_some() { SourceFile::new(file.path(), "").whole() } else { file.whole() };
    let fact = |(name, json): (&String, &&RawValue)| {
        let start = json.get().as_ptr().addr() - text.text().as_ptr().addr();
        let unparsed = Some((span.clone(), text.clone(), start..start + json.get().len()));
        (name.as_str().into(), Fact { node: OnceLock::new(), unparsed })
    };
    let mut as_written: Vec<_> = facts.iter().collect();
    as_written.sort_by_key(|(_, json)| json.get().as_ptr());
    (!facts.contains_key("__ansible_type")).then(|| as_written.into_iter().map(fact).collect())
}

/// The cache wraps a value that Ansible has tagged, such as one from `set_fact`.
fn untagged(value: &Value, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    if let Some(dict) = value.as_dict() {
        if let (Some(_), Some(inner)) = (dict.get_str("__ansible_type"), dict.get_str("value")) {
            return untagged(&inner, depth + 1);
        }
        let entry = |(key, value): (&Value, &Value)| Ok((key.clone(), untagged(value, depth + 1)?));
        return dict.entries()?.iter().map(entry).collect::<Result<Map>>().map(Value::from);
    }
    match value.as_sequence() {
        Some(items) => {
            items.iter().map(|item| untagged(item, depth + 1)).collect::<Result<Vec<_>>>().map(Value::from)
        }
        None => Ok(value.clone()),
    }
}
