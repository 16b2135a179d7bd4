//! Tests of what a string holds or names.

use super::verdict;
use crate::jinja::library::filters::regex::compile;
use crate::jinja::library::registry::{self, Table};
use crate::jinja::library::strings::is_in_case;
use crate::jinja::library::{Args, Call, Context, Slot};
use crate::python::urllib::Url;
use crate::value::{Error, Result, Value};

const ABSOLUTE: Call = |_, value, args| verdict(args, value.expect_str()?.starts_with('/'));

pub const TABLE: Table = &[
    ("abs", ABSOLUTE),
    ("filter", |context, name, args| verdict(args, registry::is_filter(context, name.expect_str()?)?)),
    ("is_abs", ABSOLUTE),
    ("lower", |_, value, args| verdict(args, is_in_case(&value.expose_text()?, char::is_lowercase))),
    ("match", |_, value, args| is_matched(value, args.bind(PATTERN)?, "match")),
    ("regex", regex),
    ("search", |_, value, args| is_matched(value, args.bind(PATTERN)?, "search")),
    ("test", |context, name, args| verdict(args, registry::is_test(context, name.expect_str()?)?)),
    ("upper", |_, value, args| verdict(args, is_in_case(&value.expose_text()?, char::is_uppercase))),
    ("uri", |_, value, args| Ok(uri(value, args)?.is_some().into())),
    ("url", |_, value, args| Ok(uri(value, args)?.is_some_and(is_located).into())),
    ("urn", |_, value, args| {
        verdict(args, uri(value, Args::default())?.is_some_and(|it| it.scheme == "urn"))
    }),
    ("vault_encrypted", |context, value, args| {
        verdict(args, matches!(value, Value::Str(text) if context.loader().ciphertext_of(text).is_some()))
    }),
];

const PATTERN: [&str; 3] = ["pattern", "ignorecase", "multiline"];

fn regex(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [pattern, ignorecase, multiline, how] =
        args.bind(["pattern", "ignorecase", "multiline", "match_type"])?;
    is_matched(value, [pattern, ignorecase, multiline], how.str_or("search")?)
}

fn is_matched(
    value: &Value,
    [pattern, ignorecase, multiline]: [Option<Value>; 3],
    how: &str,
) -> Result<Value> {
    let (regex, text) = (compile(pattern.str_or("")?, &ignorecase, &multiline)?, value.expose_text()?);
    Ok(Value::Bool(match how {
        "search" | "findall" => regex.is_match(&text)?,
        "match" => regex.match_start(&text)?.is_some(),
        "fullmatch" => regex.full_match(&text)?.is_some(),
        _ => return Err(Error::new(format!("'match_type' must be search, match or fullmatch, not '{how}'"))),
    }))
}

/// The parts, if the value can be split and has one of the schemes given. Python reads any false value as "".
fn uri(value: &Value, args: Args) -> Result<Option<Url>> {
    let [schemes] = args.bind(["schemes"])?;
    let text = if value.truthy()? { value.as_str() } else { Some("") };
    match (text.and_then(|text| Url::split(text).ok()), schemes) {
        (Some(url), Some(schemes)) if schemes.truthy()? => {
            Ok(schemes.contains(&url.scheme.as_str().into())?.then_some(url))
        }
        (url, _) => Ok(url),
    }
}

fn is_located(url: Url) -> bool {
    !url.netloc.is_empty() || url.scheme == "file"
}
