//! Values for variables that have none, or too few items: the project's own example, or else one of the right shape.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::snippet::Usage;
use crate::commands::lint::reading::test::Test;
use crate::data::node::{Kind, Node, is_template};
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::secrets::signs;
use crate::value::{Value, boolean_word};

/// Every text that is made up holds this word.
pub const MADE_UP_WORD: &str = "example";

pub struct Values<'a> {
    examples: BTreeMap<&'a str, Vec<String>>,
    usages: BTreeMap<&'a str, Vec<Usage>>,
    /// The keys that are read from each variable without a guard.
    keys: BTreeMap<&'a str, Vec<&'a Arc<str>>>,
    key_usages: BTreeMap<&'a str, Vec<&'a Usage>>,
    guards: BTreeMap<&'a str, usize>,
}

impl<'a> Values<'a> {
    pub fn new(source: &'a Source) -> Self {
        let (mut usages, mut keys) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for read in source.snippets().flat_map(|it| &it.reads).filter(|it| it.usage != Usage::Guarded) {
            match read.keys.first() {
                Some(key) => keys.entry(&*read.name).or_default().push(key),
                None => usages.entry(&*read.name).or_default().push(read.usage.clone()),
            }
        }
        for (each, snippets) in source.written.tasks.iter().zip(&source.of_tasks) {
            let Some(spec) = &each.task.loop_spec else { continue };
            let item = spec.variable.as_ref().and_then(|it| it.as_str()).unwrap_or("item");
            let of_item = snippets
                .iter()
                .flat_map(|it| &it.reads)
                .filter(|it| &*it.name == item && it.usage != Usage::Guarded);
            let usage = match spec.lookup.as_deref() {
                Some("dict") => Usage::Mapping,
                _ => Usage::List(of_item.filter_map(|it| it.keys.first().cloned()).collect()),
            };
            if let Some(Test::Holds(subject)) =
                snippets.iter().find(|it| it.origin == spec.items.span).map(|it| &it.items)
            {
                usages.entry(&subject.name).or_default().push(usage);
            }
        }
        let mut guards = BTreeMap::new();
        let guarded = source.snippets().flat_map(|it| &it.reads).filter(|it| it.usage == Usage::Guarded);
        guarded.for_each(|read| *guards.entry(&*read.name).or_default() += 1);
        let mut key_usages = BTreeMap::<_, Vec<_>>::new();
        for (key, usage) in source.snippets().flat_map(|it| &it.key_usages) {
            key_usages.entry(&**key).or_default().push(usage);
        }
        Self { examples: source.texts.examples(), usages, keys, key_usages, guards }
    }

    /// One that is read far more often than it is asked for is needed, whatever a stray guard suggests.
    pub fn is_optional(&self, name: &str) -> bool {
        let reads = self.usages.get(name).map_or(0, Vec::len) + self.keys.get(name).map_or(0, Vec::len);
        reads <= 2 * self.guards.get(name).unwrap_or(&0)
    }

    /// Some roles write `false` for a list or a mapping that is not given.
    pub fn is_used_as_container(&self, name: &str) -> bool {
        let mut usages = self.usages.get(name).into_iter().flatten();
        self.keys.contains_key(name) || usages.any(|it| matches!(it, Usage::List(_) | Usage::Mapping))
    }

    pub fn is_used_as_flag(&self, name: &str) -> bool {
        self.usages.get(name).is_some_and(|it| it.contains(&Usage::Flag))
    }

    /// `empty` is its default, which tells its type.
    pub fn example(&self, name: &str, empty: Option<&Json>) -> Json {
        let parse = |text: &String| {
            let document = yaml::parse_document(&SourceFile::new("", &**text), false).ok()?;
            data(document.root.get(name)?, true).filter(is_true)
        };
        let is_alike = |it: &Json| {
            empty.is_none_or(|empty| {
                empty.is_null() || std::mem::discriminant(it) == std::mem::discriminant(empty)
            })
        };
        let shown = self.examples.get(name).into_iter().flatten().filter_map(parse).find(is_alike);
        let value = shown.unwrap_or_else(|| self.made_up(name, empty));
        with_second_item(&value).unwrap_or(value)
    }

    fn made_up(&self, name: &str, empty: Option<&Json>) -> Json {
        let usages = self.usages.get(name).map_or(&[][..], Vec::as_slice);
        let record = |keys: Vec<&Arc<str>>| match keys.is_empty() {
            true => json!(MADE_UP_WORD),
            false => Json::Object(keys.into_iter().map(|key| (key.to_string(), self.of_key(key))).collect()),
        };
        let lists =
            || usages.iter().filter_map(|it| if let Usage::List(keys) = it { Some(keys) } else { None });
        match (empty, self.keys.get(name)) {
            (Some(Json::Number(_)), _) => json!(1),
            (Some(Json::String(_)), _) => scalar(name),
            (_, Some(keys)) => record(keys.clone()),
            (Some(Json::Object(_)), _) => json!({MADE_UP_WORD: MADE_UP_WORD}),
            _ if usages.contains(&Usage::Mapping) => json!({MADE_UP_WORD: MADE_UP_WORD}),
            _ if empty.is_some_and(Json::is_array) || lists().next().is_some() => {
                json!([record(lists().flatten().collect())])
            }
            _ if usages.contains(&Usage::Number) => json!(1),
            _ if usages.contains(&Usage::Flag) || !usages.contains(&Usage::Printed) => json!(true),
            _ => scalar(name),
        }
    }

    /// A loop over a text would take its letters.
    fn of_key(&self, key: &str) -> Json {
        let container = |usage: &&Usage| match usage {
            Usage::List(keys) if keys.is_empty() => Some(json!([MADE_UP_WORD])),
            Usage::List(keys) => {
                Some(json!([Json::from_iter(keys.iter().map(|it| (it.to_string(), scalar(it))))]))
            }
            Usage::Mapping => Some(json!({MADE_UP_WORD: MADE_UP_WORD})),
            _ => None,
        };
        self.key_usages.get(key).into_iter().flatten().find_map(container).unwrap_or_else(|| scalar(key))
    }
}

fn scalar(name: &str) -> Json {
    match name.rsplit('_').next().unwrap_or(name) {
        "port" | "count" | "timeout" | "size" | "uid" | "gid" => json!(1024),
        "url" | "uri" | "proxy" | "endpoint" if !name.ends_with("no_proxy") => {
            json!(format!("http://{MADE_UP_WORD}.com"))
        }
        "path" | "dir" | "file" | "dest" => json!(format!("/{MADE_UP_WORD}")),
        _ => json!(MADE_UP_WORD),
    }
}

/// For a list of one item. The second differs from it in each text and number.
pub fn with_second_item(list: &Json) -> Option<Json> {
    fn other(value: &Json) -> Json {
        match value {
            Json::String(text) if is_template(text) || boolean_word(text).is_some() => value.clone(),
            Json::String(text) if let Some((key, value)) = text.split_once('=') => {
                json!(format!("{key}2={value}"))
            }
            Json::String(text) => match text.rfind(|it: char| it.is_ascii_digit()) {
                Some(at) => json!(
                    [&text[..at], if text[at..].starts_with('1') { "2" } else { "1" }, &text[at + 1..]]
                        .concat()
                ),
                None => json!(format!("{text}2")),
            },
            Json::Number(number) => number.as_i64().map_or(value.clone(), |it| json!(it.saturating_add(1))),
            Json::Array(items) => items.iter().map(other).collect(),
            Json::Object(entries) => {
                Json::Object(entries.iter().map(|(key, it)| (key.clone(), other(it))).collect())
            }
            _ => value.clone(),
        }
    }
    let [only] = &list.as_array()?[..] else { return None };
    Some(json!([only, other(only)]))
}

/// As it is written, templates and all. A finding prints it, so it is `None` if any of it may be a secret.
pub fn data(node: &Node, is_public: bool) -> Option<Json> {
    match &node.kind {
        _ if node.span.file().is_secret() => None,
        Kind::Vault(_) => None,
        Kind::List(items) => items.iter().map(|it| data(it, is_public)).collect(),
        Kind::Map(entries) => {
            let entry = |it: &crate::data::node::Entry| {
                let key = it.key.as_str().filter(|key| is_public || !signs::is_credential(key))?;
                Some((key.to_owned(), data(&it.value, is_public)?))
            };
            entries.iter().map(entry).collect::<Option<_>>().map(Json::Object)
        }
        _ => literal(&node.unexpanded()),
    }
}

pub fn literal(value: &Value) -> Option<Json> {
    match value {
        Value::None => Some(Json::Null),
        Value::Bool(flag) => Some(json!(flag)),
        Value::Int(number) => Some(json!(number)),
        Value::Float(number) => Some(json!(number)),
        Value::Str(_) => {
            value.as_str().filter(|it| signs::url_passwords(it.as_bytes()).is_none()).map(Json::from)
        }
        _ => value.as_sequence()?.iter().map(literal).collect(),
    }
}

pub fn is_true(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(flag) => *flag,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(entries) => !entries.is_empty(),
    }
}

/// Whether a switch is on, and its other position in the same spelling.
pub fn switch(value: &Json) -> Option<(bool, Json)> {
    match value {
        Json::Bool(flag) => Some((*flag, json!(!flag))),
        Json::String(text) => {
            let pairs = [("yes", "no"), ("true", "false"), ("True", "False"), ("on", "off")];
            let (on, off) = pairs.into_iter().find(|(on, off)| text == on || text == off)?;
            Some((text == on, json!(if text == on { off } else { on })))
        }
        _ => None,
    }
}
