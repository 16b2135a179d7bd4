//! The methods of `str` that say what kind of characters it holds.

use crate::jinja::library::strings::{Category, is_alphanumeric, is_cased, is_in_case, is_space, runs};
use crate::value::{Error, Result, is_printable};

pub const NAMES: &[&str] = &[
    "isalnum",
    "isalpha",
    "isascii",
    "isdecimal",
    "isdigit",
    "isidentifier",
    "islower",
    "isnumeric",
    "isprintable",
    "isspace",
    "istitle",
    "isupper",
];

pub fn holds(text: &str, name: &str) -> Result<bool> {
    let all = |kind: &dyn Fn(char) -> bool| !text.is_empty() && text.chars().all(kind);
    let is_decimal = |each| Category::Decimal.holds(each);
    // Some fractions, circled numbers and Han characters count, by a table that we lack.
    let doubtful = || Err(Error::unsupported(format_args!("str.{name} on '{text}'")));
    Ok(match name {
        "isalnum" => all(&is_alphanumeric),
        "isalpha" => all(&|each| Category::Letter.holds(each)),
        "isascii" => text.is_ascii(),
        "isdecimal" => all(&is_decimal),
        "isdigit" if all(&|each| is_decimal(each) || "¹²³".contains(each)) => true,
        "isnumeric" if all(&char::is_numeric) => true,
        "isdigit" if all(&char::is_numeric) => return doubtful(),
        "isnumeric" if all(&|each| each.is_numeric() || Category::Han.holds(each)) => return doubtful(),
        "isdigit" | "isnumeric" => false,
        "isidentifier" => {
            text.starts_with(|first| Category::IdentifierStart.holds(first))
                && all(&|each| Category::IdentifierPart.holds(each))
        }
        "islower" => is_in_case(text, char::is_lowercase),
        "isupper" => is_in_case(text, char::is_uppercase),
        "isprintable" => text.chars().all(is_printable),
        "isspace" => all(&is_space),
        _ => {
            let mut words = runs(text, is_cased).filter(|run| run.starts_with(is_cased)).peekable();
            words.peek().is_some()
                && words.all(|word| word.char_indices().all(|(at, each)| each.is_lowercase() == (at > 0)))
        }
    })
}
