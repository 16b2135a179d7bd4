//! A recording's directory, format 1. Later versions must go on reading it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::asked::Asked;
use crate::data::json;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::edit::is_default;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::{decode, files};
use crate::value::{Error, Input, Map, Result, Value};

pub const HEADER_FILE: &str = "recording.json";
pub const HOSTS_DIR: &str = "hosts";
/// The only key of an object that stands for a value which was left out. It says why.
pub const WITHHELD: &str = "noderender-withheld";

const FORMAT: u32 = 1;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct Header {
    format: u32,
    /// That of the latest run.
    #[serde(default)]
    pub ansible_core: String,
}

/// `V` is JSON: parsed for writing, and left as text for a render, which reads little of it.
#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct HostFile<V> {
    pub host: Arc<str>,
    /// A full `setup` gave them, so the host has no others.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_all_facts: bool,
    /// They came from Ansible's fact cache, so a play sees them without gathering.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_cached_facts: bool,
    pub facts: BTreeMap<Arc<str>, V>,
    /// By the file name of the playbook that was run. Those of one question are in the order of the run.
    pub results: BTreeMap<String, Vec<Entry<V>>>,
}

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Entry<V> {
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub register: Option<String>,
    pub task: Asked,
    /// Its run left tasks out, so only its name tells it from a task that is otherwise the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_partial_run: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_check_mode: bool,
    pub result: V,
}

impl Header {
    pub fn new(ansible_core: &str) -> Self {
        Self { format: FORMAT, ansible_core: ansible_core.into() }
    }

    pub fn read(dir: &Path) -> Result<Self> {
        let path = dir.join(HEADER_FILE);
        if !files::is_file(&path) {
            let error = fault(format!("{} holds no recording", dir.display()));
            return Err(error.help(format!(
                "make one with `noderender record {} -- ansible-playbook ...`",
                dir.display()
            )));
        }
        match read_json::<Self>(&path)? {
            Self { format, .. } if format != FORMAT => {
                let message =
                    format!("{} has format {format}, and this version reads {FORMAT}", path.display());
                Err(fault(message).help("upgrade noderender"))
            }
            header => Ok(header),
        }
    }
}

impl<V> HostFile<V> {
    pub fn new(host: &Arc<str>) -> Self {
        let (facts, results) = Default::default();
        Self { host: host.clone(), has_all_facts: false, has_cached_facts: false, facts, results }
    }
}

/// From what Ansible calls itself, such as `2.19.3` or `2.20.0rc1`. `None` if we cannot imitate it.
pub fn release(version: &str) -> Option<AnsibleVersion> {
    let number = version.split(char::is_alphabetic).next()?;
    number.trim_end_matches('.').parse().ok()
}

/// Inside the recording. A host may have any name.
pub fn host_path(host: &str) -> PathBuf {
    use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
    const ESCAPED: &AsciiSet = &CONTROLS.add(b'/').add(b'%');
    Path::new(HOSTS_DIR).join(format!("{}.json", utf8_percent_encode(host, ESCAPED)))
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = decode::text(path, &files::read(path)?)?;
    serde_json::from_str(&text).map_err(|error| {
        let at = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let damaged = fault(format!("the recording is damaged: {error}"))
            .help("restore it, or delete it and record again");
        damaged.at(&SourceFile::new(path, text.clone()).span(at, at))
    })
}

/// Stored JSON as a value. What was left out is unknown, and `input` names it by the keys that lead to it.
pub fn restore(stored: &str, input: &dyn Fn(&str) -> Input) -> Result<Value> {
    fn with_unknowns(value: &Value, keys: &str, input: &dyn Fn(&str) -> Input) -> Result<Value> {
        if let Some(items) = value.as_sequence() {
            return items
                .iter()
                .map(|item| with_unknowns(item, keys, input))
                .collect::<Result<Vec<_>>>()
                .map(Value::from);
        }
        let Some(dict) = value.as_dict() else { return Ok(value.clone()) };
        if dict.get_str(WITHHELD).is_some() {
            return Ok(Error::unknown(vec![input(keys)]).into());
        }
        let entry = |(key, item): (&Value, &Value)| {
            Ok((key.clone(), with_unknowns(item, &format!("{keys}.{}", key.expose_text()?), input)?))
        };
        dict.entries()?.iter().map(entry).collect::<Result<Map>>().map(Value::from)
    }
    let value = json::from_str(stored)?;
    if stored.contains(WITHHELD) { with_unknowns(&value, "", input) } else { Ok(value) }
}

pub fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::Recording, message).into()
}
