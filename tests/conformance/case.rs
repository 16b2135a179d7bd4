//! The input of one conformance case.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub kind: Kind,
    template: Option<String>,
    vars: Option<String>,
    pub files: BTreeMap<String, String>,
    /// Symbolic links among them, each with its target.
    links: BTreeMap<String, String>,
    sources: Option<Vec<String>>,
    /// Only the recorder needs them, to make each host's directory.
    #[serde(rename = "hosts")]
    _hosts: Vec<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub modes: bool,
    pub error_names: Vec<String>,
    #[serde(skip)]
    pub digest: String,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Playbook,
    Inventory,
}

impl Case {
    pub fn read_all(topic: &Path) -> Result<Vec<Self>, Box<dyn Error>> {
        let mut document: serde_yaml::Value = serde_yaml::from_slice(&fs::read(topic)?)?;
        document.apply_merge()?;
        let cases: Vec<serde_json::Map<String, Value>> = serde_yaml::from_value(document)?;
        let typed = |mut fields: serde_json::Map<String, Value>| {
            let case = Self::deserialize(&fields)?;
            fields.remove("error_names");
            let digest = hex::encode(Sha256::digest(python_json(&fields.into())))[..12].to_owned();
            Ok(Self { digest, ..case })
        };
        cases.into_iter().map(typed).collect()
    }

    pub fn sources(&self) -> Vec<String> {
        self.sources.clone().unwrap_or_else(|| vec!["inventory.yml".into()])
    }

    pub fn lay_out(&self, dir: &Path) {
        let defaults = [
            (
                "inventory.yml",
                Some(include_str!("defaults/inventory.yml")).filter(|_| self.kind == Kind::Playbook),
            ),
            ("site.yml", self.template.as_ref().map(|_| include_str!("defaults/site.yml"))),
            ("templates/case.j2", self.template.as_deref()),
            ("group_vars/all.yml", self.vars.as_deref()),
        ];
        let defaults = defaults.into_iter().filter_map(|(name, text)| Some((name, text?)));
        for (name, text) in defaults.chain(self.files.iter().map(|(name, text)| (&**name, &**text))) {
            let path = dir.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        for (name, target) in &self.links {
            std::os::unix::fs::symlink(target, dir.join(name)).unwrap();
        }
    }
}

/// As Python's `json.dumps(value, sort_keys=True)`, which the recorder hashes.
fn python_json(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let sorted: BTreeMap<_, _> = entries.iter().collect();
            let pairs = sorted
                .into_iter()
                .map(|(key, item)| format!("{}: {}", python_json(&key.as_str().into()), python_json(item)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        scalar => {
            let escaped = |unit: u16| {
                if unit < 0x7f { char::from(unit as u8).to_string() } else { format!("\\u{unit:04x}") }
            };
            scalar.to_string().encode_utf16().map(escaped).collect()
        }
    }
}
