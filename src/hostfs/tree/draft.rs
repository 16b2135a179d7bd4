//! The draft of an undecided path: what it held when it was last known, then what each later task would do.

use super::{Condition, Entry, Kind};
use crate::hostfs::store::Content;
use crate::value::Result;
use crate::value::draft::NOT_DRAFTED;
use crate::value::secret::{MarkBuilder, REDACTED};

impl Content {
    /// As text without its secrets. Bytes that are not text are one line that describes them.
    pub fn as_draft(&self) -> Result<String> {
        let bytes = self.bytes()?;
        let is_text = str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0'));
        Ok(match self.mark() {
            Some(mark) if is_text => String::from_utf8_lossy(&mark.hide(&bytes)).into(),
            None if is_text => String::from_utf8_lossy(&bytes).into(),
            Some(_) => format!("{REDACTED}\n"),
            None => format!("«{} bytes with SHA-256 {}»\n", self.len(), hex::encode(self.sha256()?)),
        })
    }
}

impl Entry {
    /// Adds to the draft, on a new line.
    pub(super) fn extend_draft(&mut self, more: &Content) -> Result<()> {
        let earlier = self.draft.as_ref().map(Content::bytes).transpose()?.unwrap_or_default();
        let between: &[u8] = if earlier.is_empty() || earlier.ends_with(b"\n") { b"" } else { b"\n" };
        let (start, text) = (earlier.len() + between.len(), [&*earlier, between, &more.bytes()?].concat());
        let mut mark = MarkBuilder::default();
        mark.add_at(self.draft.as_ref().and_then(Content::mark), 0);
        mark.add_at(more.mark(), start);
        let mark = mark.finish(&text);
        self.draft = Some(Content::new(text).with_mark(mark));
        Ok(())
    }

    /// How the draft begins once this path becomes undecided.
    pub(super) fn opening_of_draft(&self) -> Option<Content> {
        if self.kind == Kind::Undecided {
            return self.draft.clone();
        }
        let text = self.described().unwrap_or_else(|_| format!("{NOT_DRAFTED}: what it held before»\n"));
        Some(Content::new(text.into_bytes()))
    }

    fn described(&self) -> Result<String> {
        let stated = self.attributes.iter().map(|(name, value)| (&**name, value.clone()));
        let stated: Vec<_> = (self.when == Condition::Missing)
            .then(|| ("force", "False".into()))
            .into_iter()
            .chain(stated)
            .chain(self.target.clone().map(|target| ("src", target)))
            .map(|(name, value)| format!("{name}: {}", value.shown()))
            .collect();
        let what = match self.kind {
            Kind::File => "written",
            Kind::Link => "a link",
            Kind::Directory => "a directory",
            Kind::Removal => "removed",
            Kind::Edit | Kind::Attributes | Kind::Undecided => "what the host has",
        };
        let mut text = match &stated[..] {
            [] if self.kind == Kind::File => String::new(),
            [] => format!("«{what}»\n"),
            _ => format!("«{what} with {}»\n", stated.join(", ")),
        };
        if let Some(content) = self.content.as_ref().filter(|_| self.kind == Kind::File) {
            text += &content.as_draft()?;
        }
        for edit in &self.edits {
            text += &format!("«edited: {}»\n", edit.as_draft()?);
        }
        Ok(text)
    }
}
