//! What must be the same for a recorded result to be used again.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use sha2::{Digest, Sha256};

use super::question::{Question, Role};
use crate::secrets::{Secrets, signs};
use crate::value::secret::{self, Mark};
use crate::value::{Result, Value, check_depth};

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
    /// Of all its secrets, as a golden tree keeps it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    secret_digest: Option<String>,
    /// What release 0.2.0 wrote in its place. They have no key, so they are only read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    secret_checks: Vec<String>,
    /// A digest of the file that the task leaves, without its secrets.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

impl Asked {
    /// It fails if an argument is unknown.
    pub fn of(question: &Question) -> Result<Self> {
        Self::with_checks(question).map(|it| Self { secret_checks: Vec::new(), ..it })
    }

    /// The key under which release 0.2.0 stored it.
    pub fn former_key(question: &Question) -> Result<String> {
        Self::with_checks(question).map(|it| Self { secret_digest: None, ..it }.key())
    }

    fn with_checks(question: &Question) -> Result<Self> {
        let (playbook_dir, secrets) = (question.playbook_dir, question.secrets);
        let mut hider = Hider { playbook_dir, secrets, met: Met::default(), allows_unknown: false };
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
            written.mark().into_iter().for_each(|mark| hider.met.add(&bytes, mark, secrets));
            let shown = written.mark().map(|mark| mark.hide(&bytes));
            content = Some(digest(shown.as_deref().unwrap_or(&bytes), DIGEST_BYTES));
        }
        let module = if matches!(question.role, Role::FindsHome) { "~" } else { question.module };
        let (module, id) = (module.into(), question.task.task.to_string());
        let (secret_digest, secret_checks) = (hider.met.digest.finish(), hider.met.checks);
        Ok(Self { module, id, delegate, item, arguments, secret_digest, secret_checks, content })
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
    secrets: &'a Secrets,
    met: Met,
    allows_unknown: bool,
}

/// The secrets of a question.
#[derive(Default)]
struct Met {
    digest: secret::Digest,
    checks: Vec<String>,
}

impl Met {
    fn add(&mut self, text: &[u8], mark: &Mark, secrets: &Secrets) {
        self.digest.add(text, &secrets.traced(text, mark));
        self.checks.extend(mark.parts().iter().map(|part| digest(&text[part.clone()], SECRET_CHECK_BYTES)));
    }
}

impl Hider<'_> {
    fn json(&mut self, value: &Value, depth: usize) -> Result<Json> {
        let (dir, mut secret) = (self.playbook_dir, None);
        let leaf = |leaf: &Value| {
            let leaf = signs::with_url_passwords(leaf.defined()?.clone());
            secret = leaf.own_secrecy().map(|_| leaf.to_text()).transpose()?;
            Ok(relocatable(&leaf.shown()?.expose_text()?, dir))
        };
        let json = convert(
            value,
            depth,
            &mut |key, item, depth| self.json(&signs::named(key, item.clone()), depth),
            leaf,
        );
        if let Some((text, mark)) = secret.as_ref().and_then(|text| Some((text.expose(), text.mark()?))) {
            self.met.add(text.as_bytes(), mark, self.secrets);
        }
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
