//! A systemd unit file or drop-in.

use super::{Assignment, Cursor, is_variable_name};

/// systemd 219 cuts a longer line, and reads the rest as a new one.
pub const OLD_LINE_BYTES: usize = 2_047;
/// Current systemd drops a longer line, and the rest of the file.
pub const LINE_BYTES: usize = 1_048_575;

/// One `Key=value`, with its continuation lines joined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directive {
    /// `None` before the first header, where systemd ignores it.
    pub section: Option<String>,
    pub key: String,
    pub value: String,
    /// Where it starts, counted from 1.
    pub line: usize,
}

pub fn parse(text: &str) -> Vec<Directive> {
    let mut section = None;
    let mut directives = Vec::new();
    for (line, text) in logical_lines(text.strip_prefix('\u{feff}').unwrap_or(text)) {
        let text = text.trim();
        if let Some(name) = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = Some(name.to_owned());
        } else if let Some((key, value)) = text.split_once('=') {
            let (key, value) = (key.trim_end().into(), value.trim_start().into());
            directives.push(Directive { section: section.clone(), key, value, line });
        }
    }
    directives
}

/// The lines that are no comment, header or `Key=value`.
pub fn stray_lines(text: &str) -> impl Iterator<Item = usize> {
    let is_stray = |line: &str| {
        !line.is_empty() && !line.starts_with('[') && !line.contains('=') && !line.starts_with(".include ")
    };
    logical_lines(text.strip_prefix('\u{feff}').unwrap_or(text))
        .into_iter()
        .filter(move |(_, it)| is_stray(it.trim()))
        .map(|(number, _)| number)
}

/// Comments are dropped, even between continued lines.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let mut lines: Vec<(usize, String)> = Vec::new();
    let mut continues = false;
    for (number, line) in (1..).zip(text.lines()).filter(|(_, it)| !it.trim_start().starts_with(['#', ';'])) {
        let final_backslashes = line.len() - line.trim_end_matches('\\').len();
        let joins = std::mem::replace(&mut continues, final_backslashes % 2 == 1);
        let line = if continues { format!("{} ", &line[..line.len() - 1]) } else { line.to_owned() };
        match lines.last_mut().filter(|_| joins) {
            Some((_, start)) => start.push_str(&line),
            None => lines.push((number, line)),
        }
    }
    lines
}

impl Directive {
    /// What an `Environment=` sets. A word with an unknown specifier, such as `%40`, is dropped, and
    /// so is everything from a bad escape on. Known specifiers are left as written.
    pub fn assignments(&self) -> Vec<Assignment> {
        let assignment = |word: String| {
            let (name, value) = word.split_once('=').filter(|(name, _)| is_variable_name(name))?;
            let is_kept = specifiers(value).all(is_known_specifier);
            is_kept.then(|| Assignment {
                name: name.into(),
                value: value.replace("%%", "%"),
                line: self.line,
            })
        };
        self.words().filter_map(assignment).collect()
    }

    /// The value's words, without their quotes and escapes.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let mut cursor = Cursor::new(&self.value);
        std::iter::from_fn(move || word(&mut cursor))
    }
}

/// The letter or digit after each `%` that is not doubled. systemd leaves any other `%` alone.
pub fn specifiers(text: &str) -> impl Iterator<Item = char> {
    let mut characters = text.chars();
    let after_percent = move || characters.find(|&each| each == '%').and_then(|_| characters.next());
    std::iter::from_fn(after_percent).filter(char::is_ascii_alphanumeric)
}

/// Whether systemd replaces `%<letter>` in a unit, rather than refusing it.
pub fn is_known_specifier(letter: char) -> bool {
    "aAbBCdDEfgGhHiIjJlLmMnNopPqsStTuUvVwWyY".contains(letter)
}

/// `None` at the end, and for a word that cannot be read.
fn word(cursor: &mut Cursor) -> Option<String> {
    cursor.take_while(|each| each.is_ascii_whitespace());
    cursor.peek()?;
    let (mut word, mut quote) = (Vec::new(), None);
    while let Some(next) = cursor.next() {
        match next {
            '\\' => escape(cursor, &mut word)?,
            _ if quote == Some(next) => quote = None,
            '"' | '\'' if quote.is_none() => quote = Some(next),
            _ if quote.is_none() && next.is_ascii_whitespace() => break,
            _ => word.extend(next.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    quote.is_none().then(|| String::from_utf8_lossy(&word).into_owned())
}

/// Reads a C escape. `cursor` is just past its backslash.
fn escape(cursor: &mut Cursor, word: &mut Vec<u8>) -> Option<()> {
    let kind = cursor.peek()?;
    if !kind.is_digit(8) {
        cursor.next();
    }
    let mut number = |digits, radix| {
        let number = (0..digits).try_fold(0u32, |sum, _| Some(sum * radix + cursor.next()?.to_digit(radix)?));
        number.filter(|&number| number != 0)
    };
    match kind {
        'x' => word.push(u8::try_from(number(2, 16)?).ok()?),
        '0'..='7' => word.push(u8::try_from(number(3, 8)?).ok()?),
        'u' | 'U' => {
            let character = char::from_u32(number(if kind == 'u' { 4 } else { 8 }, 16)?)?;
            word.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
        _ => word.push(b"\x07\x08\x0c\n\r\t\x0b \\\"'"["abfnrtvs\\\"'".find(kind)?]),
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    #[test]
    fn a_continuation_adds_a_space_and_skips_comments() {
        let directives = parse("Early=1\n[Service]\nExecStart = a\\\n# note\nb # c\n");
        let found: Vec<_> =
            directives.iter().map(|it| (it.section.as_deref(), &*it.value, it.line)).collect();
        assert_eq!(found, [(None, "1", 1), (Some("Service"), "a b # c", 3)]);
    }

    #[test]
    fn environment_is_split_as_systemd_252_splits_it() {
        for (value, expected) in [
            (r#""A=a b" B='c' "C=\"\\%%40$x""#, &["A=a b", "B=c", r#"C="\%40$x"#][..]),
            ("V=a, b", &["V=a,"]),
            (r"A=\t\x41\101\u00e9", &["A=\tAAé"]),
            (r"A=1 B=\user C=3", &["A=1"]),
            ("A=p%40w B=100%", &["B=100%"]),
        ] {
            let assignments = parse(&format!("Environment={value}"))[0].assignments();
            let found: Vec<_> = assignments.iter().map(|it| format!("{}={}", it.name, it.value)).collect();
            assert_eq!(found, expected, "{value}");
        }
    }
}
