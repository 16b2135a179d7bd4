//! libyaml's events with our spans and errors, steering round the inputs that make the crate panic.

use std::io::{Chain, Read};
use std::sync::Arc;

use libyaml_safer::{Encoding, EventData, Parser, Scanner, TokenData};

use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::{Error, Result};

/// The parser needs a final line break. This one stays distinct from `\n` in a block scalar,
/// so it can be taken off again.
const ADDED_BREAK: &str = "\u{2028}";

type Input<'a> = Chain<&'a [u8], &'static [u8]>;

pub struct Events<'a> {
    file: &'a Arc<SourceFile>,
    parser: Parser<Input<'a>>,
    /// The length of a byte order mark, which the parser does not see.
    skipped: usize,
}

impl<'a> Events<'a> {
    pub fn new(file: &'a Arc<SourceFile>) -> Result<Self> {
        let text = file.text().strip_prefix('\u{feff}').unwrap_or(file.text());
        let skipped = file.text().len() - text.len();
        if let Some(at) = tag_before_comma(text) {
            let span = file.span(skipped + at, skipped + at + 1);
            return Err(Error::unsupported("a YAML tag directly before a comma").at(&span));
        }
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(terminated(text));
        Ok(Self { file, parser, skipped })
    }

    pub fn next(&mut self) -> Result<(EventData, Span)> {
        let mut event = self.parser.parse().map_err(|error| self.explain(&error))?;
        let [start, end] = [event.start_mark, event.end_mark].map(|mark| mark.index as usize + self.skipped);
        if end > self.file.text().len()
            && let EventData::Scalar { value, .. } = &mut event.data
            && value.ends_with(ADDED_BREAK)
        {
            value.pop();
        }
        Ok((event.data, self.file.span(start, end)))
    }

    fn explain(&self, error: &libyaml_safer::Error) -> Error {
        let text = self.file.text();
        let at = match error.problem_mark() {
            Some(mark) => mark.index as usize + self.skipped,
            None => text.find(is_forbidden).unwrap_or(0),
        };
        let span = self.file.span(at, at + 1);
        let mut diagnostic = syntax_error(error.problem(), &span);
        if let (Some(context), Some(mark)) = (error.context(), error.context_mark()) {
            let start = mark.index as usize + self.skipped;
            if start != at && !context.is_empty() {
                diagnostic = diagnostic.related(&self.file.span(start, start + 1), context);
            }
        }
        diagnostic.help.extend(likely_cause(&span).map(String::from));
        diagnostic.into()
    }
}

pub fn syntax_error(problem: impl std::fmt::Display, span: &Span) -> Diagnostic {
    Diagnostic::error(Code::YamlSyntax, format!("invalid YAML: {problem}")).at(span)
}

pub const QUOTE_TEMPLATES: &str = "quote a value that starts with a template: \"{{ name }}\"";

fn likely_cause(span: &Span) -> Option<&'static str> {
    let lines = || span.file().text().lines().take(span.line());
    let line = lines().last()?;
    let content = line.trim_start_matches([' ', '\t', '-']);
    if line[..line.len() - content.len()].contains('\t') || span.text() == "\t" {
        Some("this line is indented with a tab; YAML takes only spaces there")
    } else if content.starts_with("{{") || content.contains(": {{") {
        Some(QUOTE_TEMPLATES)
    } else if lines().skip(span.line().saturating_sub(2)).any(|line| line.contains('\u{a0}')) {
        Some(
            "this line or the one before holds a no-break space (U+00A0), which YAML does not take for a space",
        )
    } else {
        None
    }
}

fn is_forbidden(character: char) -> bool {
    matches!(character, '\u{fffe}' | '\u{ffff}')
        || (character.is_control() && !matches!(character, '\t' | '\n' | '\r' | '\u{85}'))
}

fn terminated(text: &str) -> Input<'_> {
    let ending = if text.ends_with('\n') { "" } else { ADDED_BREAK };
    text.as_bytes().chain(ending.as_bytes())
}

/// Finds the tag in `[!!str, a]`. Only a scanner can tell a tag from a `!` in text, so each suspect
/// becomes `@`, which means the same in text and is an error where a token starts.
fn tag_before_comma(text: &str) -> Option<usize> {
    let word_from = |at: usize| text.as_bytes()[at..].iter().take_while(|it| !it.is_ascii_whitespace());
    // Most files have no word with a comma after a `!`.
    let mut suspects = memchr::memchr_iter(b'!', text.as_bytes());
    suspects.find(|&at| word_from(at + 1).find(|it| matches!(it, b',' | b'!')) == Some(&b','))?;
    let mut masked = text.as_bytes().to_vec();
    for word in masked.split_mut(u8::is_ascii_whitespace) {
        let last_comma = memchr::memrchr(b',', word).unwrap_or(0);
        let last_closed = memchr::memmem::rfind(word, b">,").unwrap_or(0);
        for at in 0..last_comma {
            // A verbatim tag, `!<...>`, may hold commas.
            if word[at] == b'!' && (word[at + 1] != b'<' || at < last_closed) {
                word[at] = b'@';
            }
        }
    }
    let masked = String::from_utf8(masked).ok().filter(|masked| masked != text)?;
    let mut scanner = Scanner::new();
    scanner.set_encoding(Encoding::Utf8);
    scanner.set_input(terminated(&masked));
    let mut depth = 0_usize;
    // The parser stops at the nesting limit, having looked at most 1,024 bytes further.
    while depth < limits::VALUE_DEPTH + 2048 {
        match Scanner::scan(&mut scanner).map(|token| token.data) {
            Ok(TokenData::StreamEnd) => break,
            Ok(TokenData::FlowSequenceStart | TokenData::FlowMappingStart) => depth += 1,
            Ok(TokenData::FlowSequenceEnd | TokenData::FlowMappingEnd) => depth = depth.saturating_sub(1),
            Ok(_) => {}
            Err(error) => {
                let at = error.problem_mark()?.index as usize;
                return (text.as_bytes().get(at) != masked.as_bytes().get(at)).then_some(at);
            }
        }
    }
    None
}
