//! The draft of an undecided path: what it held when it was last known, then what each later task would do.

use std::sync::Arc;

use super::{Condition, Entry, Kind};
use crate::hostfs::store::Content;
use crate::value::Result;
use crate::value::draft::NOT_DRAFTED;
use crate::value::secret::{self, Mark, REDACTED};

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
        let moved = more.mark().and_then(|mark| {
            Mark::new(
                &text,
                mark.parts().iter().map(|part| start + part.start..start + part.end),
                mark.secrecy(),
            )
        });
        let mark = Mark::union(&text, self.draft.as_ref().and_then(Content::mark).cloned(), moved);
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
            .then(|| ("force", Arc::from("False")))
            .into_iter()
            .chain(stated)
            .chain(self.target.clone().map(|target| ("src", target)))
            .map(|(name, value)| format!("{name}: {}", secret::shown(&value)))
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
