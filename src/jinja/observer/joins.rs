//! Finds two lines that became one, because `trim_blocks` took the newline after a block tag.

use std::ops::Range;
use std::path::PathBuf;

use crate::jinja::tree::Template;

#[derive(Debug)]
pub struct Join {
    /// The template that a task or a lookup named, which may have included the one with the fault.
    pub template: PathBuf,
    /// The end of the first line together with the start of the second, as they were printed.
    pub printed: String,
    /// The first word of the second line, if the template spells it out.
    pub word: Option<String>,
}

/// Follows what one render prints.
#[derive(Default)]
pub struct JoinFinder {
    /// Since the last newline.
    line: String,
    /// The address of the template that printed last, and where that piece ends in it.
    last: Option<(usize, usize)>,
}

impl JoinFinder {
    /// If `text`, printed at `range`, goes on a line that it should not: the offset of the lost newline,
    /// and what was printed around it.
    pub fn printed(
        &mut self,
        template: &Template,
        range: &Range<usize>,
        text: &str,
    ) -> Option<(usize, String)> {
        if text.is_empty() {
            return None;
        }
        let address = std::ptr::from_ref(template).addr();
        let last = self.last.replace((address, range.end));
        let next = text.lines().next().unwrap_or_default();
        let end = last.filter(|(last, end)| *last == address && *end <= range.start).map(|(_, end)| end);
        let lost = end
            .filter(|_| is_own_line(&self.line, next))
            .and_then(|end| lost_newline(template, end..range.start));
        let found = lost.map(|at| (at, [&self.line, next].concat()));
        match text.rsplit_once('\n') {
            Some((_, rest)) => self.line = rest.into(),
            None => self.line += text,
        }
        found
    }
}

/// The newline of a line that ends in a tag, unless a `-` asks for it to go.
fn lost_newline(template: &Template, gap: Range<usize>) -> Option<usize> {
    let (syntax, between) = (&template.syntax, template.text.get(gap.clone())?);
    let at = between.find('\n')?;
    let first = between[..at].trim_end_matches('\r');
    let tag = first
        .strip_suffix(&*syntax.block_end_string)
        .or_else(|| first.strip_suffix(&*syntax.comment_end_string))?;
    let last = between.rsplit('\n').next()?.trim_start();
    let strips = [&syntax.block_start_string, &syntax.variable_start_string]
        .iter()
        .any(|it| last.starts_with(&format!("{it}-")));
    (!tag.ends_with('-') && !strips).then_some(gap.start + at)
}

/// People also spread one long line over several on purpose. Then the parts end in a separator, or start with one.
fn is_own_line(line: &str, next: &str) -> bool {
    let is_comment = line.trim_start().starts_with('#');
    let is_open = line.ends_with(|last: char| last.is_whitespace() || ",\\=:([{<>;}/.-_|".contains(last));
    let starts_a_line = match next.starts_with([' ', '\t']) {
        true => is_setting(next) && is_setting(line),
        false => next.starts_with(|first: char| first.is_alphabetic() || "#[".contains(first)),
    };
    !line.trim().is_empty() && (is_comment && !next.starts_with('#') || !is_open) && starts_a_line
}

/// `name=value`, `name = value` or `name: value`, perhaps as an item of a list.
fn is_setting(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("- ");
    let rest = line.trim_start_matches(|each: char| each.is_alphanumeric() || "_.-".contains(each));
    line.starts_with(char::is_alphabetic)
        && (rest.trim_start().starts_with('=') || rest.starts_with(": ") || rest == ":")
}
