//! What Python does to text, for the methods and filters that share it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::value::{Result, check_items, check_text};

/// Unicode's general categories, as far as the standard library cannot tell them.
#[derive(Clone, Copy)]
pub enum Category {
    Letter,
    TitleLetter,
    Decimal,
    Han,
    IdentifierStart,
    IdentifierPart,
}

impl Category {
    pub fn holds(self, character: char) -> bool {
        static PATTERNS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
            [r"\p{L}", r"\p{Lt}", r"\p{Nd}", r"\p{Han}", r"\p{XID_Start}", r"\p{XID_Continue}"]
                .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        match self {
            _ if !character.is_ascii() => {
                PATTERNS[self as usize].is_match(character.encode_utf8(&mut [0; 4]))
            }
            Self::Letter => character.is_ascii_alphabetic(),
            Self::Decimal => character.is_ascii_digit(),
            Self::IdentifierStart => character.is_ascii_alphabetic() || character == '_',
            Self::IdentifierPart => character.is_ascii_alphanumeric() || character == '_',
            Self::TitleLetter | Self::Han => false,
        }
    }
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\x1c'..='\x1f')
}

pub fn is_alphanumeric(character: char) -> bool {
    character.is_numeric() || Category::Letter.holds(character)
}

pub fn is_cased(character: char) -> bool {
    character.is_lowercase() || character.is_uppercase() || Category::TitleLetter.holds(character)
}

/// As `str.islower` and `str.isupper`: there are letters, and all are of that case.
pub fn is_in_case(text: &str, case: fn(char) -> bool) -> bool {
    let mut letters = text.chars().filter(|each| is_cased(*each)).peekable();
    letters.peek().is_some() && letters.all(case)
}

/// Whether `strip(characters)` removes a character.
pub fn stripped_by(characters: Option<&str>) -> impl Fn(char) -> bool {
    let set = characters.map(|set| set.chars().collect::<BTreeSet<_>>());
    move |each| set.as_ref().map_or_else(|| is_space(each), |set| set.contains(&each))
}

/// As `str.splitlines`.
pub fn lines(mut text: &str, keep_ends: bool) -> Result<Vec<&str>> {
    let is_break = |each| matches!(each, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (end, sign) = text.match_indices(is_break).next().unwrap_or((text.len(), ""));
        let next = end + if text[end..].starts_with("\r\n") { 2 } else { sign.len() };
        lines.push(&text[..if keep_ends { next } else { end }]);
        check_items(lines.len())?;
        text = &text[next..];
    }
    Ok(lines)
}

/// As `str.replace`. A negative `count` replaces all.
pub fn replace(text: &str, old: &str, new: &str, count: i64) -> Result<String> {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices(old).take(usize::try_from(count).unwrap_or(usize::MAX)) {
        out.extend([&text[copied..at], new]);
        check_text(out.len())?;
        copied = at + old.len();
    }
    Ok(out + &text[copied..])
}

/// As `text * times`.
pub fn repeat(text: &str, times: i64) -> Result<String> {
    let times = usize::try_from(times).unwrap_or(0);
    check_text(text.len().saturating_mul(times))?;
    Ok(text.repeat(times))
}

pub fn join<T: AsRef<str>>(parts: impl IntoIterator<Item = T>, separator: &str) -> Result<String> {
    let mut out = String::new();
    for (index, part) in parts.into_iter().enumerate() {
        out.extend([if index > 0 { separator } else { "" }, part.as_ref()]);
        check_text(out.len())?;
    }
    Ok(out)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    /// As in a format: an odd character of padding goes on the right.
    Middle,
    /// As `str.center`, where the side depends on the width.
    Center,
}

pub fn pad(text: &str, width: i64, fill: char, align: Align) -> Result<String> {
    let missing = width.saturating_sub(text.chars().count() as i64).max(0);
    let before = match align {
        Align::Left => 0,
        Align::Right => missing,
        Align::Middle => missing / 2,
        Align::Center => missing / 2 + (missing & width & 1),
    };
    let fill = fill.to_string();
    Ok(repeat(&fill, before)? + text + &repeat(&fill, missing - before)?)
}

/// As `str.capitalize`.
pub fn capitalize(text: &str) -> String {
    let Some(first) = text.chars().next() else { return String::new() };
    let mut out = match first {
        'Ǆ'..='ǆ' => "ǅ".into(),
        'Ǉ'..='ǉ' => "ǈ".into(),
        'Ǌ'..='ǌ' => "ǋ".into(),
        'Ǳ'..='ǳ' => "ǲ".into(),
        // Georgian has capitals, but does not begin words with them.
        '\u{10d0}'..='\u{10ff}' => first.to_string(),
        _ => {
            let mut upper = first.to_uppercase();
            upper.next().into_iter().chain(upper.flat_map(char::to_lowercase)).collect()
        }
    };
    // The whole text is lowered because a sigma's form depends on what precedes it.
    out.extend(text.to_lowercase().chars().skip(first.to_lowercase().count()));
    out
}

/// Splits where `kind` changes from one character to the next.
pub fn runs<K: PartialEq>(mut text: &str, kind: impl Fn(char) -> K) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = kind(text.chars().next()?);
        let run;
        (run, text) = text.split_at(text.find(|each| kind(each) != first).unwrap_or(text.len()));
        Some(run)
    })
}
