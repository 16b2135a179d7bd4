//! Filters that reshape text. Most first turn their input into a string.

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, Align, is_alphanumeric, is_space};
use crate::jinja::library::{Args, Context, Slot, markup, methods, str_format};
use crate::value::{Error, Result, Value, check_text};

pub const TABLE: Table = &[
    ("capitalize", |_, value, args| change(value, args, strings::capitalize)),
    ("center", center),
    ("format", format),
    ("indent", indent),
    ("lower", |_, value, args| change(value, args, str::to_lowercase)),
    ("quote", quote),
    ("replace", replace),
    ("split", |_, value, args| methods::split(value.expect_str()?, args, false).map(Value::list)),
    ("string", |_, value, args| args.none().and_then(|()| string(value))),
    ("title", |_, value, args| change(value.plain(), args, title)),
    ("trim", trim),
    ("truncate", truncate),
    ("upper", |_, value, args| change(value, args, str::to_uppercase)),
    ("wordcount", wordcount),
];

fn string(value: &Value) -> Result<Value> {
    Ok(markup::like(value, value.to_text()?))
}

fn change(value: &Value, args: Args, how: fn(&str) -> String) -> Result<Value> {
    args.none()?;
    Ok(markup::like(value, how(&value.expose_text()?)))
}

/// Unlike `str.title`, it starts a word only after a space, a hyphen or an opening bracket.
fn title(text: &str) -> String {
    let word = |run: &str| {
        let (first, rest) = run.split_at(run.chars().next().map_or(0, char::len_utf8));
        first.to_uppercase() + &rest.to_lowercase()
    };
    strings::runs(text, |each| is_space(each) || "-({[<".contains(each)).map(word).collect()
}

fn center(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let width = args.bind(["width"])?[0].int_or(80)?;
    Ok(markup::like(value, strings::pad(&value.expose_text()?, width, ' ', Align::Center)?))
}

fn trim(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [characters] = args.bind(["chars"])?;
    let goes = strings::stripped_by(characters.given().map(Value::expect_str).transpose()?);
    Ok(markup::like(value, value.expose_text()?.trim_end_matches(&goes).trim_start_matches(&goes)))
}

fn format(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let arguments = match (args.positional.is_empty(), args.keywords.is_empty()) {
        (_, true) => Value::tuple(args.positional),
        (true, false) => Value::dict(args.keywords),
        (false, false) => return Err(Error::new("cannot take positional and keyword arguments at once")),
    };
    str_format::percent(&string(value)?, &arguments)
}

fn replace(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [old, new, count] = args.bind(["old", "new", "count"])?;
    let (old, new) = (old.required("old")?.expose_text()?, new.required("new")?.expose_text()?);
    Ok(strings::replace(&value.expose_text()?, &old, &new, count.given().map_or(Ok(-1), Value::expect_int)?)?
        .into())
}

fn indent(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [width, first, blank] = args.bind(["width", "first", "blank"])?;
    let margin = match width.as_ref().and_then(Value::as_str) {
        Some(margin) => margin.into(),
        None => strings::repeat(" ", width.int_or(4)?)?,
    };
    let (text, first, blank) =
        (value.expect_str()?.to_owned() + "\n", first.flag_or(false)?, blank.flag_or(false)?);
    let mut out = String::with_capacity(text.len());
    for (index, line) in strings::lines(&text, false)?.into_iter().enumerate() {
        let is_indented = if index == 0 { first } else { blank || !line.is_empty() };
        out.extend([if index > 0 { "\n" } else { "" }, if is_indented { &margin } else { "" }, line]);
        check_text(out.len())?;
    }
    Ok(markup::like(value, out))
}

fn truncate(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [length, killwords, end, leeway] = args.bind(["length", "killwords", "end", "leeway"])?;
    let (length, end, leeway) = (length.int_or(255)?, end.str_or("...")?, leeway.given().cloned().int_or(5)?);
    let room = length.saturating_sub(end.chars().count() as i64);
    if room < 0 || leeway < 0 {
        return Err(Error::new("the length must leave room for 'end', and 'leeway' cannot be negative"));
    }
    if value.length()? as i64 <= length.saturating_add(leeway) {
        return Ok(value.clone());
    }
    let mut kept: String = value.expect_str()?.chars().take(room as usize).collect();
    if !killwords.flag_or(false)? {
        kept.truncate(kept.rfind(' ').unwrap_or(kept.len()));
    }
    kept.push_str(&if markup::is_markup(value) { markup::escape(end)? } else { end.into() });
    Ok(markup::like(value, kept))
}

fn wordcount(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let is_gap = |each| each != '_' && !is_alphanumeric(each);
    Ok(value.expose_text()?.split(is_gap).filter(|word| !word.is_empty()).count().into())
}

/// As Python's `shlex.quote`.
fn quote(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let text = if value.is_none() { "".into() } else { value.expose_text()? };
    if !text.is_empty()
        && text.chars().all(|each| each.is_ascii_alphanumeric() || "_@%+=:,./-".contains(each))
    {
        return Ok(markup::like(value, text));
    }
    if markup::is_markup(value) {
        // The quotes that Python adds to markup get escaped.
        return Ok(markup::mark(format!(
            "&#39;{}&#39;",
            strings::replace(&text, "'", "&#39;&#34;&#39;&#34;&#39;", -1)?
        )));
    }
    Ok(format!("'{}'", strings::replace(&text, "'", r#"'"'"'"#, -1)?).into())
}
