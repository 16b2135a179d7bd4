//! The `pprint` filter: Python's pretty printer.

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::{self, is_space};
use crate::jinja::library::{Args, Context, elements};
use crate::value::{Error, Result, Value, check_depth, check_text};

pub const TABLE: Table = &[("pprint", pprint)];

const WIDTH: usize = 80;

/// Wrapped lists and dicts hide their kind from the printer, which then neither sorts nor breaks them.
fn pprint(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    match value {
        _ if context.has(Behaviour::UnwrappedContainers) => layout(&with_sorted_keys(value, 0)?, 0, 0),
        Value::Str(_) => layout(value, 0, 0),
        Value::Tuple(_) if width(&value.repr()?) > WIDTH => Err(Error::unsupported("pprint of a long tuple")),
        _ => value.repr(),
    }
    .map(Value::from)
}

fn width(text: &str) -> usize {
    text.chars().count()
}

fn with_sorted_keys(value: &Value, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let within = |item: &Value| with_sorted_keys(item, depth + 1);
    Ok(match value {
        Value::List(list) => list.items().iter().map(within).collect::<Result<Vec<_>>>()?.into(),
        Value::Tuple(items) => Value::tuple(items.iter().map(within).collect::<Result<Vec<_>>>()?),
        Value::Dict(dict) if value.type_name() == "dict" => {
            let entry = |(key, item): (&Value, &Value)| Ok((key.clone(), within(item)?));
            let entries = dict.entries()?.iter().map(entry).collect::<Result<Vec<_>>>()?;
            Value::dict(elements::sort_keyed(&entries, false)?.into_iter().cloned())
        }
        _ => value.clone(),
    })
}

/// The value as it is printed from column `indent`, with `closers` characters to follow on its last line.
fn layout(value: &Value, indent: usize, closers: usize) -> Result<String> {
    let whole = value.repr()?;
    if indent + width(&whole) + closers <= WIDTH {
        return Ok(whole);
    }
    let (opening, closing, entries): (_, _, Vec<(String, Value)>) = match value {
        Value::Str(text) => return Ok(broken_text(text.expose(), indent, closers)?.unwrap_or(whole)),
        Value::List(list) => {
            ("[", "]", list.items().iter().map(|item| (String::new(), item.clone())).collect())
        }
        Value::Tuple(items) => {
            let closing = if items.len() == 1 { ",)" } else { ")" };
            ("(", closing, items.iter().map(|item| (String::new(), item.clone())).collect())
        }
        Value::Dict(dict) if value.type_name() == "dict" => {
            let entry = |(key, item): (&Value, &Value)| Ok((key.repr()? + ": ", item.clone()));
            ("{", "}", dict.entries()?.iter().map(entry).collect::<Result<_>>()?)
        }
        _ => return Ok(whole),
    };
    let mut text = opening.to_owned();
    for (index, (label, item)) in entries.iter().enumerate() {
        if index > 0 {
            text.extend([",\n", &" ".repeat(indent + 1)]);
        }
        let closers = if index + 1 == entries.len() { closers + closing.len() } else { 1 };
        text.extend([label.clone(), layout(item, indent + 1 + width(label), closers)?]);
        check_text(text.len())?;
    }
    Ok(text + closing)
}

/// Adjacent literals, broken after blanks. `None` if there is nowhere to break.
fn broken_text(text: &str, indent: usize, closers: usize) -> Result<Option<String>> {
    let is_alone = indent == 0;
    let (indent, closers) = if is_alone { (1, 1) } else { (indent, closers) };
    let mut pieces: Vec<String> = Vec::new();
    let lines = strings::lines(text, true)?;
    for (number, line) in lines.iter().enumerate() {
        let (mut start, mut end) = (0, 0);
        let ends = line.char_indices().skip(1).map(|(at, _)| at);
        let ends = ends.filter(|at| line[..*at].ends_with(is_space) && !line[*at..].starts_with(is_space));
        for next in ends.chain([line.len()]) {
            let around = indent + if number + 1 == lines.len() && next == line.len() { closers } else { 0 };
            if end > start && width(&Value::from(&line[start..next]).repr()?) + around > WIDTH {
                pieces.push(Value::from(&line[start..end]).repr()?);
                start = end;
            }
            end = next;
        }
        pieces.push(Value::from(&line[start..]).repr()?);
    }
    let joined = pieces.join(&format!("\n{}", " ".repeat(indent)));
    Ok((pieces.len() > 1).then(|| if is_alone { format!("({joined})") } else { joined }))
}
