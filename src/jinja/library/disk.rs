//! The filters and tests that look at the controller's disk and environment.

use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::registry::Table;
use super::{Args, Context, Slot};
use crate::input::files;
use crate::limits;
use crate::python::re::{Flags, Regex};
use crate::secrets::vault;
use crate::value::{Error, Result, Value, check_items, check_text};

pub const FILTERS: Table = &[
    ("expanduser", |context, input, args| {
        args.none().and(Ok(expand_user(context, input.expect_str()?).into()))
    }),
    ("expandvars", |context, input, args| {
        args.none().and(Ok(expand_variables(context, input.expect_str()?)?.into()))
    }),
    ("fileglob", |_, input, args| args.none().and(glob(Path::new(""), input.expect_str()?).map(Value::from))),
    ("realpath", realpath),
    ("relpath", relpath),
];

pub const TESTS: Table = &[
    ("directory", |_, input, args| test(input, args, files::is_dir)),
    ("is_dir", |_, input, args| test(input, args, files::is_dir)),
    ("file", |_, input, args| test(input, args, files::is_file)),
    ("is_file", |_, input, args| test(input, args, files::is_file)),
    ("link", |_, input, args| test(input, args, files::is_link)),
    ("is_link", |_, input, args| test(input, args, files::is_link)),
    ("exists", |_, input, args| test(input, args, files::exists)),
    ("link_exists", |_, input, args| test(input, args, |path| files::is_link(path) || files::exists(path))),
    ("mount", |_, input, args| test(input, args, is_mount)),
    ("is_mount", |_, input, args| test(input, args, is_mount)),
    ("same_file", same_file),
    ("is_same_file", same_file),
    ("vaulted_file", |_, input, args| {
        args.none().and(Ok(vault::is_encrypted(&files::read(input.expect_str()?.as_ref())?).into()))
    }),
];

pub fn path_value(path: &Path) -> Value {
    path.to_string_lossy().as_ref().into()
}

fn test(input: &Value, args: Args, holds: fn(&Path) -> bool) -> Result<Value> {
    args.none()?;
    let path = input.expect_str()?;
    Ok((!path.is_empty() && holds(path.as_ref())).into())
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    files::metadata(path).ok().map(|it| (it.dev(), it.ino()))
}

fn is_mount(path: &Path) -> bool {
    let both = identity(path).zip(identity(&path.join(".."))).filter(|_| !files::is_link(path));
    both.is_some_and(|(own, parent)| own.0 != parent.0 || own.1 == parent.1)
}

fn same_file(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [other] = args.require(["f2"])?;
    let existing =
        |path: &str| identity(path.as_ref()).ok_or_else(|| Error::new(format!("{path} does not exist")));
    Ok((existing(input.expect_str()?)? == existing(other.expect_str()?)?).into())
}

fn realpath(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [strict] = args.bind(["strict"])?;
    let path = Path::new(input.expect_str()?);
    let resolved = follow(files::absolute(Path::new("")), path, &mut 0)?;
    if strict.flag_or(false)? && !files::exists(&resolved) {
        return Err(Error::new(format!("{} does not exist", path.display())));
    }
    Ok(path_value(&resolved))
}

/// Unlike `canonicalize`, it keeps the parts that do not exist.
fn follow(mut resolved: PathBuf, path: &Path, links: &mut usize) -> Result<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(component),
        }
        if let Some(target) = files::link_target(&resolved) {
            *links += 1;
            if *links > limits::DIRECTORY_DEPTH {
                return Err(Error::limit("a chain of links", limits::DIRECTORY_DEPTH));
            }
            resolved.pop();
            resolved = follow(resolved, &target, links)?;
        }
    }
    Ok(resolved)
}

fn relpath(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [start] = args.bind(["start"])?;
    if input.expect_str()?.is_empty() {
        return Err(Error::new("the path is empty"));
    }
    let path = files::absolute(input.expect_str()?.as_ref());
    let start = files::absolute(start.given().map_or(Ok("."), Value::expect_str)?.as_ref());
    let shared = path.components().zip(start.components()).take_while(|(a, b)| a == b).count();
    let upward = start.components().skip(shared).map(|_| Component::ParentDir);
    let relative: PathBuf = upward.chain(path.components().skip(shared)).collect();
    Ok(if relative.as_os_str().is_empty() { ".".into() } else { path_value(&relative) })
}

/// The field `wanted` of the first account in `/etc/passwd` or `/etc/group` whose field `key` is `value`.
pub fn account(table: &str, key: usize, value: &str, wanted: usize) -> Option<String> {
    let text = std::fs::read_to_string(table).ok()?;
    let line = text.lines().find(|line| line.split(':').nth(key) == Some(value))?;
    line.split(':').nth(wanted).map(Into::into)
}

pub fn expand_user(context: &dyn Context, path: &str) -> String {
    let Some(rest) = path.strip_prefix('~') else { return path.into() };
    let (user, rest) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let home = match user {
        "" => context
            .environment_variable("HOME")
            .or_else(|| account("/etc/passwd", 2, &rustix::process::getuid().as_raw().to_string(), 5)),
        _ => account("/etc/passwd", 0, user, 5),
    };
    match home.map(|home| format!("{}{rest}", home.trim_end_matches('/'))) {
        Some(expanded) if expanded.is_empty() => "/".into(),
        expanded => expanded.unwrap_or(path.into()),
    }
}

/// `$NAME` and `${NAME}`. One that is not set stays as it is.
pub fn expand_variables(context: &dyn Context, text: &str) -> Result<String> {
    let reference = Regex::compile(r"\$(?:([A-Za-z0-9_]+)|\{([^}]*)\})", Flags::default())?;
    let (mut expanded, mut done) = (String::new(), 0);
    for found in reference.find_iter(text) {
        let found = found?;
        if let Some(value) = found.group(1).or(found.group(2)).and_then(|it| context.environment_variable(it))
        {
            expanded += &text[done..found.range().start];
            expanded += &value;
            done = found.range().end;
            check_text(expanded.len())?;
        }
    }
    Ok(expanded + &text[done..])
}

/// The regular files that match, sorted; Ansible leaves them in the file system's order.
pub fn glob(base: &Path, pattern: &str) -> Result<Vec<Value>> {
    let mut paths = vec![base.join(if pattern.starts_with('/') { "/" } else { "" })];
    for part in pattern.trim_start_matches('/').split('/') {
        let Some(wildcard) = wildcard(part) else {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let matches = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            wildcard.matches(&name) && (part.starts_with('.') || !name.starts_with('.'))
        };
        for directory in std::mem::take(&mut paths) {
            paths.extend(files::list(&directory).unwrap_or_default().into_iter().filter(matches));
            check_items(paths.len())?;
        }
    }
    Ok(paths.iter().filter(|path| files::is_file(path)).map(|path| path_value(path)).collect())
}

/// To Python `**` is just `*`, and a bracket that is never closed is itself.
fn wildcard(part: &str) -> Option<glob::Pattern> {
    let mut characters: Vec<char> = part.contains(['*', '?', '[']).then(|| part.chars().collect())?;
    characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let pattern = String::from_iter(characters);
    glob::Pattern::new(&pattern).or_else(|_| glob::Pattern::new(&pattern.replace('[', "[[]"))).ok()
}
