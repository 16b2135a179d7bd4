//! Whether a text of format 1 says the same as a later one, which spells its holes and conditions more simply.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::quality::FixedState;
use regex::Regex;

use crate::modules::module_named;
use crate::run::is_told_by_place;
use crate::value::secret::{REDACTED, without_digests};
use crate::value::{Condition, Value};

/// Format 1 cut a long expression down to its words.
const ABRIDGED: &str = "(abridged to its words:";
/// It had a choice around each variable that a task may have set, where there is now one remark.
const MAY_BE_SET: &str = "a task has set ";
/// Conditions deep inside a longer one are simplified in ways that cannot be undone, so only its words are compared.
const LONG_MARK: usize = 3000;
/// They hold the rest together, in either spelling.
const GLUE: &str = "a abridged and as else end False for give has have if in is it item its may not or set task then to True undefined \
                    unknown was where which words would";

pub fn is_alike(old: &Value, new: &Value) -> bool {
    let entries = |value: &Value| value.as_dict()?.entries().ok();
    if let (Some(old), Some(new)) = (entries(old), entries(new)) {
        let has = |(key, item)| {
            new.iter().any(|(other_key, other)| is_alike(key, other_key) && is_alike(item, other))
        };
        return old.len() == new.len() && old.iter().all(has);
    }
    if let (Some(old), Some(new)) = (old.as_sequence(), new.as_sequence()) {
        return old.len() == new.len() && old.iter().zip(new.iter()).all(|(one, other)| is_alike(one, other));
    }
    match (old.to_text(), new.to_text()) {
        (Ok(old), Ok(new)) => is_same_text(old.expose(), new.expose()),
        _ => false,
    }
}

pub fn is_same_text(old: &str, new: &str) -> bool {
    let new = without_digests(new);
    let [one, other] = [old, &new].map(|text| canonical(&with_plain_arguments(text)));
    one == other || hides(&one, &other) || hides(&other, &one) || has_same_words(old, &new)
}

pub fn is_same_condition(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| {
        let parts = condition(text, &|it| it.into()).parts().into_iter().filter(|it| !is_told_by_place(it));
        format!("«if {}»", parts.fold(Condition::always(), |all, part| all.and(&part)))
    });
    is_same_text(&old, &new)
}

/// Whether `text` is `other` with more of its words taken for secrets.
fn hides(text: &str, other: &str) -> bool {
    let pattern = || text.split(REDACTED).map(regex::escape).collect::<Vec<_>>().join(r"\S+");
    text.matches(REDACTED).count() > other.matches(REDACTED).count()
        && Regex::new(&format!("^{}$", pattern())).is_ok_and(|it| it.is_match(other))
}

fn words(text: &str) -> BTreeSet<&str> {
    let all = text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '#');
    all.filter(|word| !word.is_empty() && !word.starts_with('#') && !GLUE.split(' ').any(|it| it == *word))
        .collect()
}

/// Where format 1 has lost the structure, any new value still shows as a new word.
fn has_same_words(old: &str, new: &str) -> bool {
    if !old.contains(ABRIDGED) && !old.contains(MAY_BE_SET) {
        return false;
    }
    let known: String =
        pieces(old).into_iter().filter(|(_, is_mark)| !is_mark).flat_map(|it| [it.0, " "]).collect();
    let (kept, new) = (words(if old.contains(MAY_BE_SET) { &known } else { old }), words(new));
    // A word that it took for a secret may be in clear now.
    new.difference(&words(old)).count() <= old.matches(REDACTED).count() && kept.is_subset(&new)
}

/// A draft lists the arguments of an edit below its module's name, and format 1 kept their aliases.
fn with_plain_arguments(text: &str) -> String {
    let (mut plain, mut lines) = (String::new(), text.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        plain += line;
        let Some(module) =
            line.strip_suffix("»\n").and_then(|it| it.rsplit_once('«')).map(|it| module_named(it.1))
        else {
            continue;
        };
        let mut arguments = Vec::<String>::new();
        while let Some(line) = lines.next_if(|it| module.file.is_some() && it.starts_with("  ")) {
            match (
                line[2..].split_once(':').and_then(|(name, rest)| Some((module.parameter(name)?, rest))),
                arguments.last_mut(),
            ) {
                (Some((parameter, rest)), _) => arguments.push(format!("  {}:{rest}", parameter.names[0])),
                (None, Some(last)) if line.starts_with("    ") => *last += line,
                _ => arguments.push(line.into()),
            }
        }
        arguments.sort();
        plain.extend(arguments);
    }
    plain
}

/// With each mark replaced by a digest of its meaning.
fn canonical(text: &str) -> String {
    let piece = |(piece, is_mark): (&str, bool)| {
        if !is_mark {
            return piece.to_owned();
        }
        if piece.len() > LONG_MARK {
            return format!("«{:x}»", FixedState::default().hash_one(words(piece)));
        }
        let (word, rest) = piece.split_once(' ').unwrap_or((piece, ""));
        if rest == REDACTED {
            return format!("«{word}-{REDACTED}»");
        }
        format!("«{word}-{:x}»", FixedState::default().hash_one(condition(rest, &plain_test)))
    };
    pieces(text).into_iter().map(piece).collect()
}

/// The text between marks, and that of each outermost mark.
fn pieces(text: &str) -> Vec<(&str, bool)> {
    let (mut found, mut depth, mut start) = (Vec::new(), 0usize, 0);
    for (at, sign) in text.match_indices(['«', '»']) {
        let was_inside = depth > 0;
        depth = if sign == "«" { depth + 1 } else { depth.saturating_sub(1) };
        if was_inside != (depth > 0) {
            found.push((&text[start..at], was_inside));
            start = at + sign.len();
        }
    }
    found.push((&text[start..], depth > 0));
    found
}

fn plain_test(text: &str) -> String {
    static KEY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"\[['"](\w+)['"]\]"#).expect("it is valid"));
    let text =
        KEY.replace_all(text, ".$1").replace(" is changed", ".changed").replace(" is failed", ".failed");
    // Format 1 wrote such a test whole, and then negated it.
    let text = text.replace(" is not changed", ".changed").replace(" is not failed", ".failed");
    text.replace(|it: char| it.is_whitespace() || "()".contains(it), "").replace("notnot", "")
}

/// The formula that `text` spells. `test` gives the text of each of its tests.
pub fn condition(text: &str, test: &dyn Fn(&str) -> String) -> Condition {
    let text = text.trim();
    let parts = |operator| {
        Some(split(text, operator))
            .filter(|it| it.len() > 1)
            .map(|it| it.into_iter().map(|it| condition(it, test)))
    };
    let inner =
        text.strip_prefix('(').and_then(|it| it.strip_suffix(')')).filter(|_| split(text, " ").len() == 1);
    if let Some(inner) = text.strip_prefix("True if ").and_then(|it| it.strip_suffix(" else False")) {
        condition(inner, test)
    } else if let Some(inner) = text.strip_prefix("False if ").and_then(|it| it.strip_suffix(" else True")) {
        condition(inner, test).not()
    } else if split(text, " if ").len() > 1 {
        Condition::test(test(text), true)
    } else if let Some(parts) = parts(" or ") {
        parts.fold(Condition::never(), |any, part| any.or(&part))
    } else if let Some(parts) = parts(" and ") {
        parts.fold(Condition::always(), |all, part| all.and(&part))
    } else if let Some(negated) = text.strip_prefix("not ") {
        condition(negated, test).not()
    } else if let Some(inner) = inner.filter(|it| is_balanced(it)) {
        condition(inner, test)
    } else if text == "True" {
        Condition::always()
    } else {
        Condition::test(test(text), text.contains(' '))
    }
}

fn depths(text: &str) -> impl Iterator<Item = (usize, isize)> {
    let mut is_quoted = false;
    text.char_indices().scan(0, move |depth, (at, each)| {
        is_quoted ^= each == '\'';
        if !is_quoted {
            *depth += isize::from("([{«".contains(each)) - isize::from(")]}»".contains(each));
        }
        Some((at, *depth + isize::from(is_quoted)))
    })
}

fn is_balanced(text: &str) -> bool {
    depths(text).all(|(_, depth)| depth >= 0)
}

/// At each `operator` that is outside brackets and quotes.
fn split<'a>(text: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for (at, depth) in depths(text) {
        if depth == 0 && at >= start && text[at..].starts_with(operator) {
            parts.push(&text[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&text[start..]);
    parts
}
