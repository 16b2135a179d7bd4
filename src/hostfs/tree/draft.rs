//! The draft of an undecided path: what it held when it was last known, then what each later task would do.

use std::sync::{Arc, OnceLock};

use super::{Condition, Entry, Kind};
use crate::hostfs::store::Content;
use crate::value::draft::{self, Pieces};
use crate::value::secret::{Digest, Mark, Secrecy, without_digests};
use crate::value::{Result, Text, Value};

/// Hosts that share a draft print it once.
#[derive(Clone, Debug)]
pub struct FileDraft {
    pub pieces: Pieces,
    printed: Arc<OnceLock<Content>>,
}

impl FileDraft {
    fn new(pieces: Pieces) -> Self {
        Self { pieces, printed: Arc::default() }
    }

    pub fn printed(&self) -> &Content {
        self.printed.get_or_init(|| {
            let (text, secret) = self.pieces.printed();
            let mark = Mark::new(text.as_bytes(), secret, Secrecy::CERTAIN);
            Content::new(text.into_bytes()).with_mark(mark)
        })
    }
}

impl Content {
    /// For reading, where nothing is compared.
    pub fn shown(&self) -> Result<String> {
        Ok(without_digests(&self.as_draft()?.to_string()).into_owned())
    }

    /// As text without its secrets. Bytes that are not text are one line that describes them.
    pub fn as_draft(&self) -> Result<Pieces> {
        let bytes = self.bytes()?;
        Ok(match (str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')), self.mark()) {
            (Some(text), mark) => draft::pieces(&Value::Str(Text::new(text, mark.cloned()))),
            (None, Some(mark)) => {
                let mut digest = Digest::default();
                digest.add(&bytes, mark);
                Pieces::text(&digest.as_redacted()).then_text("\n")
            }
            (None, None) => {
                Pieces::line(format!("{} bytes with SHA-256 {}", self.len(), hex::encode(self.sha256()?)))
            }
        })
    }
}

impl Entry {
    /// Its draft if it has one, and else its content.
    pub fn text_for_review(&self) -> Option<&Content> {
        self.draft.as_ref().map(FileDraft::printed).or(self.content.as_ref())
    }

    /// Adds to the draft, on a new line.
    pub(super) fn extend_draft(&mut self, more: &Pieces) {
        let earlier = self.draft.take().map(|it| it.pieces).unwrap_or_default();
        self.draft = Some(FileDraft::new(earlier.on_new_line().then(more)));
    }

    /// How the draft begins once this path becomes undecided.
    pub(super) fn opening_of_draft(&self) -> Option<FileDraft> {
        if self.kind == Kind::Undecided {
            return self.draft.clone();
        }
        let unreadable = |_| Pieces::not_drafted(": what it held before").then_text("\n");
        Some(FileDraft::new(self.described().unwrap_or_else(unreadable)))
    }

    fn described(&self) -> Result<Pieces> {
        let stated = self.attributes.iter().map(|(name, value)| (&**name, value.clone()));
        let stated: Vec<_> = (self.when == Condition::Missing)
            .then(|| ("force", "False".into()))
            .into_iter()
            .chain(stated)
            .chain(self.target.clone().map(|target| ("src", target)))
            .map(|(name, value)| format!("{name}: {}", value.comparable()))
            .collect();
        let what = match self.kind {
            Kind::File => "written",
            Kind::Link => "a link",
            Kind::Directory => "a directory",
            Kind::Removal => "removed",
            Kind::Edit | Kind::Attributes | Kind::Undecided => "what the host has",
        };
        let mut text = match &stated[..] {
            [] if self.kind == Kind::File => Pieces::default(),
            [] => Pieces::line(what),
            _ => {
                let kind = if self.kind == Kind::File { draft::Kind::Heading } else { draft::Kind::Remark };
                Pieces::of(kind, format!("{what} with {}", stated.join(", "))).then_text("\n")
            }
        };
        if let Some(content) = self.content.as_ref().filter(|_| self.kind == Kind::File) {
            text = text.then(&content.as_draft()?);
        }
        for edit in &self.edits {
            text = text.then(&Pieces::line(format!("edited: {}", edit.as_draft()?)));
        }
        Ok(text)
    }
}
