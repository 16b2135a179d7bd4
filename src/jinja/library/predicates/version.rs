//! The `version` test and its four ways of reading a version.

use std::cmp::Ordering;

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{Category, runs};
use crate::jinja::library::{Args, Context, Slot, numbers};
use crate::value::{Error, Result, Value, check_items};

pub const TABLE: Table = &[("version", version), ("version_compare", version)];

fn version(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [other, operator, strict, kind] = args.bind(["version", "operator", "strict", "version_type"])?;
    let other = other.required("version")?;
    if strict.given().is_some() && kind.given().is_some() {
        return Err(Error::new("cannot take both 'strict' and 'version_type'"));
    }
    if !value.truthy()? || !other.truthy()? {
        return Err(Error::new("a version cannot be empty"));
    }
    let wanted = match operator.str_or("eq")? {
        "==" | "=" | "eq" => Ordering::is_eq,
        "!=" | "<>" | "ne" => Ordering::is_ne,
        "<" | "lt" => Ordering::is_lt,
        "<=" | "le" => Ordering::is_le,
        ">" | "gt" => Ordering::is_gt,
        ">=" | "ge" => Ordering::is_ge,
        unknown => return Err(Error::new(format!("invalid operator '{unknown}'"))),
    };
    let kind =
        if strict.flag_or(false)? { "strict" } else { kind.given().map_or(Ok(""), Value::expect_str)? };
    let texts = [&*value.expose_text()?, &*other.expose_text()?];
    check_items(texts[0].len().max(texts[1].len()))?;
    let order = match kind {
        "" | "loose" => loose(texts[0]).compare(&loose(texts[1])).ok().flatten(),
        "strict" => compare(texts, read_strict, Ord::cmp),
        "semver" | "semantic" => compare(texts, |text| text.parse().ok(), semver::Version::cmp_precedence),
        "pep440" => compare(texts, |text| text.parse::<pep440_rs::Version>().ok(), Ord::cmp),
        _ => return Err(Error::new(format!("invalid version type '{kind}'"))),
    };
    let failure = || Error::new(format!("version comparison of '{}' and '{}' failed", texts[0], texts[1]));
    Ok(wanted(order.ok_or_else(failure)?).into())
}

fn compare<V>(
    texts: [&str; 2],
    read: fn(&str) -> Option<V>,
    order: fn(&V, &V) -> Ordering,
) -> Option<Ordering> {
    let [left, right] = texts.map(|text| read(text.strip_suffix('\n').unwrap_or(text)));
    Some(order(&left?, &right?))
}

/// Runs of digits, of small letters and of anything else but dots. A number and a word have no order.
fn loose(text: &str) -> Value {
    let kind = |each: char| (Category::Decimal.holds(each), each.is_ascii_lowercase());
    let parts = text.split('.').flat_map(|piece| runs(piece, kind));
    Value::list(parts.map(|part| numbers::parse_integer(part, 10).map_or_else(|| part.into(), Value::from)))
}

/// Two or three numbers, then perhaps `a1` or `b2`. A release sorts after both, as `c`.
fn read_strict(text: &str) -> Option<([u128; 3], u8, u128)> {
    let number = |digits: &str| digits.parse().ok().filter(|_| !digits.starts_with('+'));
    let (release, stage) = text.split_at(text.find(['a', 'b']).unwrap_or(text.len()));
    let release = match release.split('.').map(number).collect::<Option<Vec<_>>>()?[..] {
        [major, minor] => [major, minor, 0],
        [major, minor, patch] => [major, minor, patch],
        _ => return None,
    };
    match stage.bytes().next() {
        Some(letter) => Some((release, letter, number(&stage[1..])?)),
        None => Some((release, b'c', 0)),
    }
}
