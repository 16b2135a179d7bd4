//! Filters that take paths apart and put them together, without looking at any disk.

use std::sync::Arc;

use super::nesting::is_sequence;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, markup};
use crate::value::{Error, Result, Value, budget, check_text};

pub const TABLE: Table = &[
    ("basename", |_, value, args| Ok(split(path(value, args)?, &['/']).1.into())),
    ("commonpath", commonpath),
    ("dirname", |_, value, args| Ok(split(path(value, args)?, &['/']).0.into())),
    ("normpath", |_, value, args| Ok(normalise(path(value, args)?).into())),
    ("path_join", path_join),
    ("splitext", |_, value, args| Ok(pair(split_extension(path(value, args)?)))),
    ("win_basename", |_, value, args| Ok(split(split_drive(path(value, args)?).1, WINDOWS).1.into())),
    ("win_dirname", win_dirname),
    ("win_splitdrive", |_, value, args| Ok(pair(split_drive(path(value, args)?)))),
];

const WINDOWS: &[char] = &['\\', '/'];

fn path(value: &Value, args: Args) -> Result<&str> {
    args.none()?;
    if markup::is_markup(value) {
        return Err(Error::unsupported("a path that is marked as HTML"));
    }
    value.expect_str()
}

fn pair((front, back): (&str, &str)) -> Value {
    Value::tuple([front.into(), back.into()])
}

/// The directory and the name. A root keeps its separators.
fn split<'a>(path: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    let (directory, name) = path.split_at(path.rfind(separators).map_or(0, |at| at + 1));
    let trimmed = directory.trim_end_matches(separators);
    (if trimmed.is_empty() { directory } else { trimmed }, name)
}

fn split_extension(path: &str) -> (&str, &str) {
    let name = split(path, &['/']).1.trim_start_matches('.');
    path.split_at(path.len() - name.rfind('.').map_or(0, |dot| name.len() - dot))
}

/// The drive is `C:` or `\\server\share`.
fn split_drive(path: &str) -> (&str, &str) {
    let uniform = path.replace('/', "\\").to_ascii_uppercase();
    let end = if uniform.starts_with(r"\\") {
        let separators_inside = if uniform.starts_with(r"\\?\UNC\") { 5 } else { 3 };
        uniform.match_indices('\\').nth(separators_inside).map_or(path.len(), |(at, _)| at)
    } else {
        path.char_indices().nth(1).filter(|(_, second)| *second == ':').map_or(0, |(at, _)| at + 1)
    };
    path.split_at(end)
}

fn win_dirname(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (drive, rest) = split_drive(path(value, args)?);
    Ok([drive, split(rest, WINDOWS).0].concat().into())
}

fn components(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|part| !matches!(*part, "" | "."))
}

/// As Python's `os.path.normpath`.
pub fn normalise(path: &str) -> String {
    let root = match path.bytes().take_while(|byte| *byte == b'/').count() {
        0 => "",
        2 => "//",
        _ => "/",
    };
    let mut kept = Vec::new();
    for part in components(path) {
        if part != ".." || (kept.pop_if(|last| *last != "..").is_none() && root.is_empty()) {
            kept.push(part);
        }
    }
    if root.is_empty() && kept.is_empty() { ".".into() } else { root.to_owned() + &kept.join("/") }
}

fn several(value: &Value, args: Args) -> Result<Arc<Vec<Value>>> {
    args.none()?;
    if !is_sequence(value) || !value.truthy()? {
        return Err(value.mismatch("a list of one or more paths"));
    }
    value.iterate()
}

pub fn path_join(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    if value.as_str().is_some() {
        return path(value, args).map(Value::from);
    }
    let mut joined = String::new();
    for part in several(value, args)?.iter() {
        let part = part.expect_str()?;
        budget::spend(part.len() / 64)?;
        if part.starts_with('/') {
            joined.clear();
        }
        joined.extend([if joined.is_empty() || joined.ends_with('/') { "" } else { "/" }, part]);
        check_text(joined.len())?;
    }
    Ok(joined.into())
}

fn commonpath(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let paths = several(value, args)?;
    let first = paths[0].expect_str()?;
    let mut common: Vec<_> = components(first).collect();
    for path in paths.iter() {
        let path = path.expect_str()?;
        budget::spend(path.len() / 8)?;
        if path.starts_with('/') != first.starts_with('/') {
            return Err(Error::new("cannot mix absolute and relative paths"));
        }
        common.truncate(components(path).zip(&common).take_while(|(part, shared)| part == *shared).count());
    }
    Ok([if first.starts_with('/') { "/" } else { "" }, &common.join("/")].concat().into())
}
