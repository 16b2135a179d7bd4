//! What must be the same for a recorded result to be used again.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::question::{Question, Role};
use crate::secrets::signs;
use crate::value::{Result, Value, check_depth};

/// Enough of a digest to notice that a secret has changed, and too little to confirm a guess at it.
const SECRET_CHECK_BYTES: usize = 2;
const DIGEST_BYTES: usize = 8;

#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Asked {
    pub module: String,
    /// The task's identity.
    pub id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    delegate: Option<Json>,
    /// A digest, if it is a list or a mapping.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    item: Option<String>,
    arguments: Json,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    secret_checks: Vec<String>,
    /// A digest of the file that the task leaves, without its secrets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

impl Asked {
    /// It fails if an argument is unknown.
    pub fn of(question: &Question) -> Result<Self> {
        let mut hider =
            Hider { playbook_dir: question.playbook_dir, checks: Vec::new(), allows_unknown: false };
        let arguments = hider.json(&question.args.clone().into(), 0)?;
        let delegate = question.delegate.map(|name| hider.json(name, 0)).transpose()?;
        // An item reaches the module only through the arguments, so it may hold what a recording leaves out.
        hider.allows_unknown = true;
        let item = question.item.map(|(_, item)| hider.json(item, 0)).transpose()?.map(|item| match item {
            Json::String(text) => text,
            other => format!("sha256:{}", digest(other.to_string(), DIGEST_BYTES)),
        });
        let mut content = None;
        if let Role::Writes(Some((_, written))) = &question.role {
            let bytes = written.bytes()?;
            let parts = written.mark().into_iter().flat_map(|mark| mark.parts());
            hider.checks.extend(parts.map(|part| digest(&bytes[part.clone()], SECRET_CHECK_BYTES)));
            let shown = written.mark().map(|mark| mark.hide(&bytes));
            content = Some(digest(shown.as_deref().unwrap_or(&bytes), DIGEST_BYTES));
        }
        let module = if matches!(question.role, Role::FindsHome) { "~" } else { question.module };
        let (module, id) = (module.into(), question.task.task.to_string());
        Ok(Self { module, id, delegate, item, arguments, secret_checks: hider.checks, content })
    }

    /// Equal for equal questions, and in the order that a recording lists them.
    pub fn key(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

/// Plain data with sorted keys and each scalar as text, since releases of Ansible differ in which of them are text.
pub fn comparable(value: &Value) -> Result<Json> {
    convert(value, 0, &mut |_, value, _| comparable(value), |leaf| Ok(leaf.expose_text()?.to_string()))
}

fn convert(
    value: &Value,
    depth: usize,
    inner: &mut dyn FnMut(&str, &Value, usize) -> Result<Json>,
    leaf: impl FnOnce(&Value) -> Result<String>,
) -> Result<Json> {
    check_depth(depth)?;
    if let Some(items) = value.as_sequence() {
        return items.iter().map(|item| inner("", item, depth + 1)).collect();
    }
    let Some(dict) = value.as_dict() else { return leaf(value).map(Json::from) };
    let mut entries = dict
        .entries()?
        .iter()
        .map(|(key, item)| Ok((key.shown()?.expose_text()?, item.clone())))
        .collect::<Result<Vec<_>>>()?;
    entries.sort_by(|left, right| left.0.cmp(&right.0));
    entries.iter().map(|(key, item)| Ok((key.to_string(), inner(key, item, depth + 1)?))).collect()
}

/// As [`comparable`], without secrets or the place of the checkout.
struct Hider<'a> {
    playbook_dir: &'a str,
    checks: Vec<String>,
    allows_unknown: bool,
}

impl Hider<'_> {
    fn json(&mut self, value: &Value, depth: usize) -> Result<Json> {
        let (dir, mut checks) = (self.playbook_dir, Vec::new());
        let leaf = |leaf: &Value| {
            let leaf = signs::with_url_passwords(leaf.defined()?.clone());
            leaf.each_secret(&mut |part, _| checks.push(digest(part, SECRET_CHECK_BYTES)));
            Ok(relocatable(&leaf.shown()?.expose_text()?, dir))
        };
        let json = convert(
            value,
            depth,
            &mut |key, item, depth| self.json(&signs::named(key, item.clone()), depth),
            leaf,
        );
        self.checks.append(&mut checks);
        match json {
            Err(error) if error.is_unknown() && self.allows_unknown => Ok(Json::Null),
            json => json,
        }
    }
}

fn relocatable(text: &str, playbook_dir: &str) -> String {
    match playbook_dir.rsplit_once('/') {
        Some((above, name)) if !name.is_empty() => {
            let text = text.replace(playbook_dir, "<playbook_dir>");
            if above.is_empty() {
                text
            } else {
                text.replace(&format!("{above}/roles/"), "<playbook_dir>/../roles/")
            }
        }
        _ => text.into(),
    }
}

fn digest(bytes: impl AsRef<[u8]>, length: usize) -> String {
    hex::encode(&Sha256::digest(bytes)[..length])
}
