//! The `manifest.json` of a golden tree, format 3. Later versions must go on reading it.
//!
//! It is a list of sections. Each names some hosts, and then says once what holds for exactly those: their settings,
//! and one line for each path or draft. A line with `copy` names the host whose directory holds the text, as `HOST`,
//! or as `TREE/HOST` for a tree beside this one.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::output::item::Item;
use crate::output::manifest::{GOLDEN_FORMAT, opening};

#[derive(Deserialize)]
pub struct Manifest<'a> {
    pub redacted: bool,
    #[serde(borrow)]
    pub sections: Vec<Section<'a>>,
}

#[derive(Deserialize)]
pub struct Section<'a> {
    pub hosts: Vec<Arc<str>>,
    /// A host of the ordinary manifest, without its paths.
    #[serde(borrow)]
    pub host: Option<&'a RawValue>,
    #[serde(borrow, default)]
    pub paths: BTreeMap<Cow<'a, str>, &'a RawValue>,
    #[serde(borrow, default)]
    pub drafts: BTreeMap<Cow<'a, str>, &'a RawValue>,
}

#[derive(Serialize)]
pub struct Record<'a> {
    #[serde(flatten)]
    pub item: &'a Item,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
}

/// What a [`Record`] has beyond its item.
#[derive(Deserialize)]
pub struct Whereabouts {
    pub copy: Option<String>,
}

/// Something that is said of a host. Each record is JSON on one line.
#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Line {
    Host(String),
    Path { path: String, record: String },
    Draft { path: String, record: String },
}

/// The hosts must come in order.
pub fn write(lines: impl Iterator<Item = (Arc<str>, Line)>, redacted: bool) -> String {
    let mut hosts_of = foldhash::HashMap::<Line, Vec<Arc<str>>>::default();
    lines.for_each(|(host, line)| hosts_of.entry(line).or_default().push(host));
    let mut sections = BTreeMap::<_, Vec<_>>::new();
    for (line, hosts) in hosts_of {
        sections.entry((Reverse(hosts.len()), hosts)).or_default().push(line);
    }
    let section = |((_, hosts), mut lines): ((_, Vec<Arc<str>>), Vec<Line>)| {
        lines.sort_unstable();
        let (mut text, mut paths, mut drafts) =
            (format!("{{\"hosts\":{}", serde_json::json!(hosts)), Vec::new(), Vec::new());
        for line in lines {
            let member = |path, record| format!("\n  {}: {record}", serde_json::Value::from(path));
            match line {
                Line::Host(host) => _ = write!(text, ",\n\"host\":{host}"),
                Line::Path { path, record } => paths.push(member(path, record)),
                Line::Draft { path, record } => drafts.push(member(path, record)),
            }
        }
        for (key, members) in [("paths", paths), ("drafts", drafts)].iter().filter(|it| !it.1.is_empty()) {
            _ = write!(text, ",\n\"{key}\":{{{}\n}}", members.join(","));
        }
        text + "}"
    };
    let sections: Vec<_> = sections.into_iter().map(section).collect();
    opening(GOLDEN_FORMAT)
        + &format!("\"redacted\": {redacted},\n\"sections\": [\n{}\n]\n}}\n", sections.join(",\n"))
}
