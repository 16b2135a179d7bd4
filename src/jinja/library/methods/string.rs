//! The methods of `str`.

use std::sync::Arc;

use crate::jinja::library::bytes::Bytes;
use crate::jinja::library::strings::{self, Align, is_cased, is_space};
use crate::jinja::library::{Args, Context, Slot, markup, operators, str_format};
use crate::python::codecs::Encoding;
use crate::value::{Error, Map, Result, Value, check_items, check_text};

pub const NAMES: &[&str] = &[
    "capitalize",
    "casefold",
    "center",
    "count",
    "encode",
    "endswith",
    "expandtabs",
    "find",
    "format",
    "format_map",
    "index",
    "join",
    "ljust",
    "lower",
    "lstrip",
    "maketrans",
    "partition",
    "removeprefix",
    "removesuffix",
    "replace",
    "rfind",
    "rindex",
    "rjust",
    "rpartition",
    "rsplit",
    "rstrip",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "swapcase",
    "title",
    "translate",
    "upper",
    "zfill",
];

pub fn call(context: &dyn Context, value: &Value, name: &str, args: Args) -> Result<Value> {
    let text = value.expect_str()?;
    let piece = |part: &str| markup::like(value, part);
    match name {
        "count" | "find" | "rfind" | "index" | "rindex" | "startswith" | "endswith" => {
            search(text, name, args.unnamed()?)
        }
        "split" => Ok(Value::list(split(text, args, false)?.into_iter().map(piece))),
        "rsplit" => Ok(Value::list(split(text, args, true)?.into_iter().map(piece))),
        "splitlines" => {
            let [keep_ends] = args.bind(["keepends"])?;
            Ok(Value::list(strings::lines(text, keep_ends.flag_or(false)?)?.into_iter().map(piece)))
        }
        "partition" | "rpartition" => {
            let [separator] = args.unnamed()?.require(["sep"])?;
            let separator = non_empty(separator.expect_str()?)?;
            let (halves, whole) = match name {
                "partition" => (text.split_once(separator), [text, "", ""]),
                _ => (text.rsplit_once(separator), ["", "", text]),
            };
            Ok(Value::tuple(halves.map_or(whole, |(front, back)| [front, separator, back]).map(piece)))
        }
        "format" => {
            let named =
                |key: &str| args.keywords.iter().find(|(name, _)| &**name == key).map(|it| it.1.clone());
            str_format::braces(context, value, &args.positional, &named)
        }
        "format_map" => {
            let [mapping] = args.unnamed()?.require(["mapping"])?;
            str_format::braces(context, value, &[], &|key| mapping.as_dict()?.get_str(key))
        }
        "encode" => {
            let [encoding, errors] = args.bind(["encoding", "errors"])?;
            let bytes = Encoding::named(encoding.str_or("utf-8")?)?.encode(text, errors.str_or("strict")?)?;
            check_items(bytes.len())?;
            Ok(Value::Object(Arc::new(Bytes(bytes))))
        }
        "maketrans" => translation_table(args.unnamed()?),
        "expandtabs" => {
            let [size] = args.bind(["tabsize"])?;
            Ok(piece(&expand_tabs(text, size.int_or(8)?)?))
        }
        _ => Ok(piece(&transform(value, name, args.unnamed()?)?)),
    }
}

/// The methods that give one new string.
fn transform(value: &Value, name: &str, args: Args) -> Result<String> {
    let text = value.expect_str()?;
    let added = |part: &Value| match markup::is_markup(value) {
        true => markup::escaped(part),
        false => part.expect_str().and_then(|_| part.expose_text()),
    };
    Ok(match name {
        "strip" | "lstrip" | "rstrip" => {
            let [characters] = args.bind(["chars"])?;
            let goes = strings::stripped_by(characters.given().map(Value::expect_str).transpose()?);
            let text = if name == "rstrip" { text } else { text.trim_start_matches(&goes) };
            if name == "lstrip" { text } else { text.trim_end_matches(&goes) }.into()
        }
        "removeprefix" => {
            text.strip_prefix(args.require(["prefix"])?[0].expect_str()?).unwrap_or(text).into()
        }
        "removesuffix" => {
            text.strip_suffix(args.require(["suffix"])?[0].expect_str()?).unwrap_or(text).into()
        }
        "replace" => {
            let [old, new, count] = args.bind(["old", "new", "count"])?;
            let (old, new) = (old.required("old")?.expect_str()?, added(new.required("new")?)?);
            strings::replace(text, old, &new, count.int_or(-1)?)?
        }
        "join" => {
            let [parts] = args.require(["iterable"])?;
            strings::join(parts.iterate()?.iter().map(added).collect::<Result<Vec<_>>>()?, text)?
        }
        "center" | "ljust" | "rjust" => {
            let [width, fill] = args.bind(["width", "fillchar"])?;
            let fill = fill.str_or(" ")?.parse().map_err(|_| Error::new("the fill must be one character"))?;
            let align = match name {
                "ljust" => Align::Left,
                "rjust" => Align::Right,
                _ => Align::Center,
            };
            strings::pad(text, width.required("width")?.expect_int()?, fill, align)?
        }
        "zfill" => {
            let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
            let width = args.require(["width"])?[0].expect_int()?.saturating_sub(sign.len() as i64);
            sign.to_owned() + &strings::pad(digits, width, '0', Align::Right)?
        }
        "translate" => translate(text, &args.require(["table"])?[0])?,
        _ => args.none().map(|()| change_case(text, name))?,
    })
}

fn change_case(text: &str, name: &str) -> String {
    match name {
        "lower" => text.to_lowercase(),
        "upper" => text.to_uppercase(),
        "capitalize" => strings::capitalize(text),
        "title" => strings::runs(text, is_cased).map(strings::capitalize).collect(),
        "casefold" => {
            let upper = |run: &str| if run.starts_with('ı') { run.into() } else { run.to_uppercase() };
            let upper: String = strings::runs(&text.to_lowercase(), |each| each == 'ı').map(upper).collect();
            upper.chars().flat_map(char::to_lowercase).collect()
        }
        _ => swap_case(text),
    }
}

fn swap_case(text: &str) -> String {
    // A sigma's small form depends on its neighbours, so the text is lowered as a whole.
    let (lowered, mut out) = (text.to_lowercase(), String::new());
    let mut lowered = lowered.chars();
    for each in text.chars() {
        let small: String = lowered.by_ref().take(each.to_lowercase().count()).collect();
        match (each.is_uppercase(), each.is_lowercase()) {
            (true, _) => out.push_str(&small),
            (_, true) => out.extend(each.to_uppercase()),
            _ => out.push(each),
        }
    }
    out
}

fn non_empty(separator: &str) -> Result<&str> {
    if separator.is_empty() { Err(Error::new("empty separator")) } else { Ok(separator) }
}

/// As `str.split`, or `str.rsplit` when `from_end`.
pub fn split(text: &str, args: Args, from_end: bool) -> Result<Vec<&str>> {
    let [separator, most] = args.bind(["sep", "maxsplit"])?;
    let separator = separator.given().map(|given| non_empty(given.expect_str()?)).transpose()?;
    let most = usize::try_from(most.int_or(-1)?).unwrap_or(usize::MAX);
    let (mut parts, mut rest) = (Vec::new(), text);
    loop {
        let halves = match (separator, from_end) {
            (Some(separator), false) => rest.split_once(separator),
            (Some(separator), true) => rest.rsplit_once(separator),
            (None, false) => {
                rest = rest.trim_start_matches(is_space);
                rest.split_once(is_space)
            }
            (None, true) => {
                rest = rest.trim_end_matches(is_space);
                rest.rsplit_once(is_space)
            }
        };
        let Some((front, back)) = halves.filter(|_| parts.len() < most) else { break };
        parts.push(if from_end { back } else { front });
        rest = if from_end { front } else { back };
        check_items(parts.len())?;
    }
    parts.extend((separator.is_some() || !rest.is_empty()).then_some(rest));
    if from_end {
        parts.reverse();
    }
    Ok(parts)
}

fn search(text: &str, name: &str, args: Args) -> Result<Value> {
    let [wanted, start, end] = args.bind(["sub", "start", "end"])?;
    let wanted = wanted.required("sub")?;
    let window = window(text, &start.unwrap_or_default(), &end.unwrap_or_default())?;
    if name.ends_with("with") {
        let choices = if let Value::Tuple(choices) = wanted { choices } else { std::slice::from_ref(wanted) };
        for choice in choices {
            let choice = choice.expect_str()?;
            let fits = |part: &str| {
                if name == "startswith" { part.starts_with(choice) } else { part.ends_with(choice) }
            };
            if window.is_some_and(|(_, part)| fits(part)) {
                return Ok(true.into());
            }
        }
        return Ok(false.into());
    }
    let wanted = wanted.expect_str()?;
    if name == "count" {
        return Ok(window.map_or(0, |(_, part)| part.matches(wanted).count()).into());
    }
    let found = window.and_then(|(skipped, part)| {
        let at = if name.starts_with('r') { part.rfind(wanted) } else { part.find(wanted) };
        Some(skipped + part[..at?].chars().count())
    });
    match found {
        Some(at) => Ok(at.into()),
        None if name.ends_with("find") => Ok((-1).into()),
        None => Err(Error::new("substring not found")),
    }
}

/// The characters before `start`, and `text[start:end]`. `None` if the start is past the end.
fn window<'a>(text: &'a str, start: &Value, end: &Value) -> Result<Option<(usize, &'a str)>> {
    if start.is_none() && end.is_none() {
        return Ok(Some((0, text)));
    }
    let length = text.chars().count();
    let place = |at: i64| if at < 0 { (at + length as i64).max(0) } else { at } as usize;
    let (start, end) =
        (operators::bound(start)?.map_or(0, place), operators::bound(end)?.map_or(length, place));
    let offset = |at| text.char_indices().nth(at).map_or(text.len(), |(offset, _)| offset);
    Ok((start <= end.min(length)).then(|| (start, &text[offset(start)..offset(end)])))
}

fn expand_tabs(text: &str, size: i64) -> Result<String> {
    let (mut out, mut column) = (String::new(), 0);
    for each in text.chars() {
        if each == '\t' {
            out.push_str(&strings::repeat(" ", size - column % size.max(1))?);
            check_text(out.len())?;
        } else {
            out.push(each);
        }
        column = if matches!(each, '\t' | '\n' | '\r') { 0 } else { column + 1 };
    }
    Ok(out)
}

fn translation_table(args: Args) -> Result<Value> {
    let [from, to, dropped] = args.bind(["x", "y", "z"])?;
    let code = |each: char| Value::from(u32::from(each));
    let mut table = Map::default();
    if let Some(to) = to {
        let (from, to) = (from.str_or("")?, to.expect_str()?);
        if from.chars().count() != to.chars().count() {
            return Err(Error::new("the first two arguments must have equal length"));
        }
        table.extend(from.chars().map(code).zip(to.chars().map(code)));
        table.extend(dropped.str_or("")?.chars().map(|each| (code(each), Value::None)));
    } else {
        for (key, replacement) in from.required("x")?.expect_dict()?.entries()?.iter() {
            let single = key.as_str().and_then(|key| key.parse().ok()).map(code);
            table.insert(single.map_or_else(|| key.expect_int().map(Value::Int), Ok)?, replacement.clone());
        }
    }
    Ok(table.into())
}

fn translate(text: &str, table: &Value) -> Result<String> {
    let table =
        table.as_dict().ok_or_else(|| Error::unsupported("str.translate with a table that is no dict"))?;
    let mut out = String::new();
    for each in text.chars() {
        match table.get(&u32::from(each).into()) {
            None => out.push(each),
            Some(Value::None) => {}
            Some(code @ Value::Int(_)) => str_format::percent(&"%c".into(), &code)?.write_text(&mut out)?,
            Some(replacement) => out.push_str(replacement.expect_str()?),
        }
        check_text(out.len())?;
    }
    Ok(out)
}
