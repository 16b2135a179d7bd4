//! How the values of options are parsed, and which of them name a file beside `noderender.yml`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser, ValueParser, ValueParserFactory};

use crate::diagnostic::allowance::Allowance;
use crate::diagnostic::{RULES, Rule};
use crate::input::collections::split_name;
use crate::input::files;
use crate::profiles::assumed;

pub fn as_written<T>(value: T, _root: &Path) -> T {
    value
}

pub fn path(path: PathBuf, root: &Path) -> PathBuf {
    root.join(path)
}

pub fn path_or_hosts(word: PathBuf, root: &Path) -> PathBuf {
    if word.to_string_lossy().contains(',') && !files::exists(&root.join(&word)) {
        word
    } else {
        root.join(word)
    }
}

pub fn path_or_collection(word: PathBuf, root: &Path) -> PathBuf {
    let is_name = word.to_str().and_then(split_name).is_some() && !files::exists(&root.join(&word));
    if is_name { word } else { root.join(word) }
}

pub fn path_or_preset(word: PathBuf, root: &Path) -> PathBuf {
    if assumed::is_preset(&word) { word } else { root.join(word) }
}

pub fn presets(by_hosts: BTreeMap<String, PathBuf>, root: &Path) -> BTreeMap<String, PathBuf> {
    by_hosts.into_iter().map(|(hosts, word)| (hosts, path_or_preset(word, root))).collect()
}

pub fn at_file(text: String, root: &Path) -> String {
    text.strip_prefix('@').map(|path| format!("@{}", root.join(path).display())).unwrap_or(text)
}

pub fn vault_id(id: String, root: &Path) -> String {
    match split_vault_id(&id) {
        (label, Some(file)) if !file.starts_with("~/") => format!("{label}@{}", root.join(file).display()),
        _ => id,
    }
}

/// The label and the file of `[LABEL@]SOURCE`. A prompt has no file.
pub fn split_vault_id(id: &str) -> (&str, Option<&str>) {
    let (label, source) = id.split_once('@').unwrap_or(("", id));
    (label, Some(source).filter(|it| !["prompt", "prompt_ask_vault_pass"].contains(it)))
}

pub fn percentage(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (0.0..=100.0).contains(it)).ok_or("expected a number from 0 to 100")
}

impl ValueParserFactory for Allowance {
    type Parser = ValueParser;

    fn value_parser() -> ValueParser {
        let names = RULES.map(|(_, name, help)| PossibleValue::new(name).help(help));
        PossibleValuesParser::new(names).try_map(|name| Rule::named(&name).map(Self::from)).into()
    }
}
