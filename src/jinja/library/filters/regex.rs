//! Filters that use regular expressions.

use std::sync::Arc;

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::python::re::{self, Flags, Match, Regex};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[
    ("regex_escape", regex_escape),
    ("regex_findall", regex_findall),
    ("regex_replace", regex_replace),
    ("regex_search", regex_search),
];

pub fn compile(pattern: &str, ignorecase: &Option<Value>, multiline: &Option<Value>) -> Result<Arc<Regex>> {
    let (ignore_case, multiline) = (ignorecase.flag_or(false)?, multiline.flag_or(false)?);
    Regex::compile(pattern, Flags { ignore_case, multiline, ..Flags::default() })
}

fn regex_replace(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [pattern, replacement, ignorecase, multiline, count, mandatory] =
        args.bind(["pattern", "replacement", "ignorecase", "multiline", "count", "mandatory_count"])?;
    let (regex, text) = (compile(pattern.str_or("")?, &ignorecase, &multiline)?, value.expose_text()?);
    let (replaced, made) = match usize::try_from(count.int_or(0)?) {
        Ok(count) => regex.sub(replacement.str_or("")?, &text, count)?,
        Err(_) => (text.to_string(), 0),
    };
    match mandatory {
        Some(wanted) if wanted.truthy()? && wanted != made.into() => Err(Error::new(format!(
            "'{}' should match {wanted:?} times, but matches {made}",
            pattern.str_or("")?
        ))),
        _ => Ok(replaced.into()),
    }
}

fn regex_findall(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [pattern, multiline, ignorecase] = args.bind(["regex", "multiline", "ignorecase"])?;
    let regex = compile(pattern.required("regex")?.expect_str()?, &ignorecase, &multiline)?;
    let mut size = 0;
    let mut group = |found: &Match, index| {
        let text = found.group(index).unwrap_or_default();
        size += text.len() + size_of::<Value>();
        check_text(size).map(|()| Value::from(text))
    };
    let result = |found: Result<Match>| match (found?, regex.group_count()) {
        (found, only @ (0 | 1)) => group(&found, only),
        (found, count) => {
            (1..=count).map(|index| group(&found, index)).collect::<Result<Vec<_>>>().map(Value::tuple)
        }
    };
    regex.find_iter(&value.expose_text()?).map(result).collect::<Result<Vec<_>>>().map(Value::from)
}

fn regex_search(_: &dyn Context, value: &Value, mut args: Args) -> Result<Value> {
    let pattern =
        if args.positional.is_empty() { args.take_keyword("regex") } else { Some(args.positional.remove(0)) };
    let pattern = pattern.required("regex")?.expect_str()?;
    let regex = compile(pattern, &args.take_keyword("ignorecase"), &args.take_keyword("multiline"))?;
    let groups = args.positional.iter().map(|reference| group_index(&regex, reference.expect_str()?));
    let (groups, text) = (groups.collect::<Result<Vec<_>>>()?, value.expose_text()?);
    let Some(found) = regex.search(&text)? else { return Ok(Value::None) };
    if groups.is_empty() {
        return Ok(found.group(0).into());
    }
    let group =
        |index: Option<usize>| Ok(found.group(index.ok_or_else(|| Error::new("no such group"))?).into());
    groups.into_iter().map(group).collect::<Result<Vec<Value>>>().map(Value::from)
}

/// Reads `\1` or `\g<name>`. `None` if there is no such group, which matters only after a match.
fn group_index(regex: &Regex, reference: &str) -> Result<Option<usize>> {
    if let Some((name, _)) = reference.strip_prefix(r"\g<").and_then(|name| name.rsplit_once('>')) {
        return Ok(regex.group_index(name));
    }
    let digits =
        reference.strip_prefix('\\').and_then(|rest| rest.split(|each: char| !each.is_ascii_digit()).next());
    match digits.map(str::parse) {
        Some(Ok(index)) => Ok((index <= regex.group_count()).then_some(index)),
        _ => Err(Error::new(format!("the argument '{reference}' is neither \\1 nor \\g<name>"))),
    }
}

fn regex_escape(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let text = value.expose_text()?;
    let escape = |special: &str| {
        text.chars()
            .flat_map(|each| special.contains(each).then_some('\\').into_iter().chain([each]))
            .collect()
    };
    let escaped = match args.bind(["re_type"])?[0].str_or("python")? {
        "python" => re::escape(&text),
        "posix_basic" => escape(r"[].^$*\"),
        "posix_extended" if context.has(Behaviour::PosixExtendedEscapes) => escape(r"[].^$*\+?|(){}"),
        other => {
            return Err(Error::new(format!("'re_type' must be 'python' or 'posix_basic', not '{other}'")));
        }
    };
    check_text(escaped.len())?;
    Ok(escaped.into())
}
