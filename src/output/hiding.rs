//! What of a file or an edit is secret, and what a redacted tree holds in its place.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::hostfs::store::Content;
use crate::hostfs::tree::Entry;
use crate::secrets::{REDACTED, Secrets, mask, signs};
use crate::value::secret::{Digest, Mark, Secrecy};
use crate::value::{Error, Result, Text};

/// A file as it goes into an output.
#[derive(Clone)]
pub struct Hidden {
    /// Without its secrets if the tree is redacted, and otherwise with all of them marked.
    pub content: Content,
    /// The lines that make the file private, counted from 1.
    pub secret_lines: Vec<u32>,
    /// How each line with a secret in it may be shown. A redacted file needs none.
    pub shown_lines: BTreeMap<u32, Arc<str>>,
    /// Of what was redacted.
    pub digest: Digest,
    /// Passwords that only their look gave away.
    found: Option<Arc<Secrets>>,
}

/// It works out each content once, however many hosts hold it.
pub struct Hiding<'a> {
    redact: bool,
    secrets: &'a Secrets,
    /// A draft has no manifest to keep digests in, so each follows its `<redacted>`.
    is_for_drafts: bool,
    /// The key's content is kept, so that its identity is not used again.
    known: RwLock<HashMap<MarkedContent, (Content, Hidden)>>,
}

/// The identity of a content, and its mark.
type MarkedContent = (usize, Option<Mark>);

impl<'a> Hiding<'a> {
    pub fn new(redact: bool, secrets: &'a Secrets) -> Self {
        Self { redact, secrets, is_for_drafts: false, known: RwLock::default() }
    }

    pub fn for_drafts(redact: bool, secrets: &'a Secrets) -> Self {
        Self { is_for_drafts: true, ..Self::new(redact, secrets) }
    }

    pub fn file(&self, content: &Content) -> Result<Hidden> {
        let in_urls = content.url_passwords()?;
        if !self.redact && in_urls.is_none() && content.mark().is_none() {
            return Ok(Hidden::plain(content));
        }
        let key = (content.identity(), content.mark().cloned());
        if let Some((_, known)) = self.known.read().get(&key) {
            return Ok(known.clone());
        }
        let hidden = self.hide(content, in_urls.cloned())?;
        Ok(self.known.write().entry(key).or_insert((content.clone(), hidden)).1.clone())
    }

    fn hide(&self, content: &Content, in_urls: Option<Mark>) -> Result<Hidden> {
        let bytes = content.bytes()?;
        let by_look = self
            .redact
            .then(|| Mark::new(&bytes, mask::credentials(&bytes, self.secrets), Secrecy::SUSPECTED))
            .flatten();
        let found = by_look.as_ref().map(|mark| {
            let found = Secrets::default();
            mark.parts().iter().for_each(|part| found.add(&String::from_utf8_lossy(&bytes[part.clone()])));
            Arc::new(found)
        });
        // A password that one line names may be on another without its name.
        let again = found.as_ref().and_then(|found| found.find(&bytes, Secrecy::SUSPECTED));
        let marks = [content.mark().cloned(), in_urls, again].into_iter();
        let Some(mark) = marks.fold(None, |all, mark| Mark::union(&bytes, all, mark)) else {
            return Ok(Hidden::plain(content));
        };
        let (lines, is_text) = (mark.lines(&bytes), str::from_utf8(&bytes).is_ok());
        if self.redact {
            let (mark, mut digest) = (self.secrets.traced(&bytes, &mark), Digest::default());
            digest.add(&bytes, &mark);
            let shown = match is_text {
                true if self.is_for_drafts => mark.comparable(&bytes),
                true => mark.hide(&bytes),
                false => REDACTED.into(),
            };
            return Ok(Hidden { secret_lines: lines, digest, found, ..Hidden::plain(&Content::new(shown)) });
        }
        let shown = mark.hide(&bytes);
        let shown = String::from_utf8_lossy(&shown);
        let numbered =
            (1..).zip(shown.split('\n')).filter(|(number, _)| is_text && lines.binary_search(number).is_ok());
        Ok(Hidden {
            shown_lines: numbered.map(|(number, line)| (number, line.into())).collect(),
            secret_lines: if mark.secrecy().is_certain { lines } else { Vec::new() },
            content: content.clone().with_mark(Some(mark)),
            digest: Digest::default(),
            found,
        })
    }

    /// Of all that a redacted tree hides of a path. `file` is its content.
    pub fn digest(&self, path: &Text, entry: &Entry, file: Option<&Hidden>) -> Result<Digest> {
        let mut digest = file.map(|file| file.digest.clone()).unwrap_or_default();
        for text in entry.texts().chain([path]).filter(|text| text.mark().is_some()) {
            digest.add_text(&self.secrets.traced_text(text.clone()));
        }
        for edit in entry.edits.iter().filter(|edit| edit.mark().is_some()) {
            digest.append(&self.file(edit)?.digest);
        }
        Ok(digest)
    }

    /// The JSON of an edit of `file`: redacted, or else with a mark if it holds any secret.
    pub fn edit(&self, json: &Content, file: Option<&Hidden>) -> Result<Content> {
        let found = file.and_then(|file| file.found.as_deref());
        if json.mark().is_none() && json.url_passwords()?.is_none() && found.is_none() {
            return Ok(json.clone());
        }
        let bytes = json.bytes()?;
        if !self.redact {
            let mark = Mark::union(&bytes, json.mark().cloned(), signs::url_passwords(&bytes));
            return Ok(json.clone().with_mark(mark));
        }
        let shown = json.mark().map_or_else(|| bytes.to_vec(), |mark| mark.hide(&bytes));
        let mut edit = serde_json::from_slice(&shown)
            .map_err(|error| Error::new(format!("cannot redact an edit: {error}")))?;
        hide_in_json(&mut edit, found.unwrap_or(&Secrets::default()));
        Ok(Content::new(edit.to_string().into_bytes()))
    }
}

impl Hidden {
    fn plain(content: &Content) -> Self {
        Self {
            content: content.clone(),
            secret_lines: Vec::new(),
            shown_lines: BTreeMap::new(),
            digest: Digest::default(),
            found: None,
        }
    }
}

/// JSON's escapes could hide a secret from the search, so each string is searched as it is meant.
fn hide_in_json(value: &mut serde_json::Value, secrets: &Secrets) {
    match value {
        serde_json::Value::String(text) => *text = secrets.hide(text).into(),
        serde_json::Value::Array(items) => items.iter_mut().for_each(|item| hide_in_json(item, secrets)),
        serde_json::Value::Object(members) => {
            let texts = members.iter_mut().filter(|(name, _)| !matches!(name.as_str(), "module" | "state"));
            texts.for_each(|(_, member)| hide_in_json(member, secrets));
        }
        _ => {}
    }
}
