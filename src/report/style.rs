//! Colours, and small pieces of wording that every report shares.

use std::borrow::Cow;
use std::fmt::Display;

use anstyle::{AnsiColor, Style};

pub const ADDED: Style = AnsiColor::Green.on_default();
pub const REMOVED: Style = AnsiColor::Red.on_default();
pub const NOTICE: Style = AnsiColor::Yellow.on_default();
pub const PLACE: Style = AnsiColor::Cyan.on_default();
pub const STRONG: Style = Style::new().bold();

/// Lines of a report, coloured or not.
pub struct Page {
    text: String,
    color: bool,
}

impl Page {
    pub fn new(color: bool) -> Self {
        Self { text: String::new(), color }
    }

    pub fn has_color(&self) -> bool {
        self.color
    }

    /// Adds to the current line.
    pub fn part(&mut self, style: Style, text: impl Display) -> &mut Self {
        let style = if self.color { style } else { Style::new() };
        self.text += &format!("{style}{}{style:#}", printable(&text.to_string()));
        self
    }

    /// Ends the current line with `text`.
    pub fn line(&mut self, text: impl Display) {
        self.styled(Style::new(), text);
    }

    pub fn styled(&mut self, style: Style, text: impl Display) {
        self.part(style, text).text.push('\n');
    }

    /// Adds lines that are already printable and coloured.
    pub fn append(&mut self, lines: &str) {
        self.text += lines;
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

/// Makes control characters visible, so that a file's text cannot move the cursor or hide a change.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |each: char| each.is_control() && each != '\t' && each != '\n';
    if !text.contains(is_hidden) {
        return text.into();
    }
    let shown = |each: char| if is_hidden(each) { each.escape_default().to_string() } else { each.into() };
    text.chars().map(shown).collect::<String>().into()
}

pub fn cut(text: &str, bytes: usize) -> String {
    if text.len() > bytes {
        format!("{}...", &text[..text.floor_char_boundary(bytes)])
    } else {
        text.to_owned()
    }
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Names joined by commas. Of a long list, the first few and how many more.
pub fn abbreviate<S: AsRef<str>>(names: &[S]) -> String {
    const WHOLE: usize = 10;
    const FIRST: usize = 5;
    let shown = if names.len() > WHOLE { &names[..FIRST] } else { names };
    let list = shown.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len() - shown.len() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// "node1", or "3 hosts: node1, node2, node3".
pub fn hosts<S: AsRef<str>>(names: &[S]) -> String {
    match names {
        [only] => only.as_ref().to_owned(),
        _ => format!("{}: {}", count(names.len(), "host"), abbreviate(names)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hundreds_of_hosts_fit_on_a_line() {
        let names: Vec<_> = (1..=500).map(|number| format!("n{number}")).collect();
        assert_eq!(hosts(&names), "500 hosts: n1, n2, n3, n4, n5 and 495 more");
        assert_eq!(hosts(&names[..2]), "2 hosts: n1, n2");
        assert_eq!(hosts(&names[..1]), "n1");
    }

    #[test]
    fn control_characters_are_shown_not_obeyed() {
        assert_eq!(printable("a\u{1b}[2K\r\tb"), "a\\u{1b}[2K\\r\tb");
    }
}
