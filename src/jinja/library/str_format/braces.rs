//! `str.format` and `str.format_map`.

use super::{convert, spec, take};
use crate::jinja::library::{Context, elements, markup};
use crate::value::{Error, Result, Value, check_text};

struct Formatter<'a> {
    context: &'a dyn Context,
    positional: &'a [Value],
    named: &'a dyn Fn(&str) -> Option<Value>,
    escapes: bool,
    next_automatic: usize,
    has_numbered: bool,
}

pub fn braces(
    context: &dyn Context,
    template: &Value,
    positional: &[Value],
    named: &dyn Fn(&str) -> Option<Value>,
) -> Result<Value> {
    let escapes = markup::is_markup(template);
    let mut formatter =
        Formatter { context, positional, named, escapes, next_automatic: 0, has_numbered: false };
    Ok(markup::like(template, formatter.fill(template.expect_str()?, 0)?))
}

impl Formatter<'_> {
    fn fill(&mut self, mut rest: &str, depth: usize) -> Result<String> {
        if depth > 1 {
            return Err(Error::new("fields in a format string nest too deeply"));
        }
        let mut out = String::new();
        while let Some(at) = rest.find(['{', '}']) {
            let brace = &rest[at..=at];
            out.push_str(&rest[..at]);
            rest = &rest[at + 1..];
            if take(&mut rest, brace).is_some() {
                out.push_str(brace);
            } else if brace == "{" {
                out.push_str(&self.field(&mut rest, depth)?);
                check_text(out.len())?;
            } else {
                return Err(Error::new("single '}' encountered in format string"));
            }
        }
        Ok(out + rest)
    }

    fn field(&mut self, rest: &mut &str, depth: usize) -> Result<String> {
        let malformed = || Error::new("a field in the format string is malformed or not closed");
        let mut in_brackets = false;
        let end = rest.find(|each| {
            in_brackets = each == '[' || (in_brackets && each != ']');
            !in_brackets && "{}:!".contains(each)
        });
        let name;
        (name, *rest) = rest.split_at(end.ok_or_else(malformed)?);
        let mut value = self.resolve(name)?;
        if take(rest, "!").is_some() {
            value = convert(&value, take(rest, "sra").ok_or_else(malformed)?)?.into();
        }
        if take(rest, ":").is_none() && !rest.starts_with('}') {
            return Err(malformed());
        }
        let mut open = 1;
        let end = rest.find(|each| {
            open += i64::from(each == '{') - i64::from(each == '}');
            open == 0
        });
        let (pattern, after) = rest.split_at(end.ok_or_else(malformed)?);
        *rest = &after[1..];
        let pattern = if pattern.contains('{') { &self.fill(pattern, depth + 1)? } else { pattern };
        let text = spec::format(&value, pattern)?;
        if self.escapes && !markup::is_markup(&value) { markup::escape(&text) } else { Ok(text) }
    }

    /// A field's name: an argument, then any `.attribute` and `[key]`.
    fn resolve(&mut self, name: &str) -> Result<Value> {
        let until_step = |text: &str| text.find(['.', '[']).unwrap_or(text.len());
        let index = |text: &str| text.parse::<usize>().ok().filter(|_| !text.starts_with('+'));
        let (first, mut rest) = name.split_at(until_step(name));
        let automatic = first.is_empty().then_some(self.next_automatic);
        self.next_automatic += usize::from(automatic.is_some());
        self.has_numbered |= index(first).is_some();
        if self.has_numbered && self.next_automatic > 0 {
            return Err(Error::new("cannot mix automatic and manual field numbering"));
        }
        let argument = match automatic.or(index(first)) {
            Some(at) => self.positional.get(at).cloned(),
            None => (self.named)(first),
        };
        let missing = || Error::new(format!("there is no value for the field '{{{name}}}'"));
        let mut value = argument.ok_or_else(missing)?;
        while !rest.is_empty() {
            let key;
            if take(&mut rest, ".").is_some() {
                (key, rest) = rest.split_at(until_step(rest));
                value = match self.context.attribute(value.defined()?, key)? {
                    Value::Marker(_) => return Err(missing()),
                    attribute => attribute,
                };
            } else {
                let inside = rest.strip_prefix('[').and_then(|inside| inside.split_once(']'));
                (key, rest) =
                    inside.ok_or_else(|| Error::new(format!("the field '{{{name}}}' is malformed")))?;
                let key = index(key).map_or_else(|| key.into(), Value::from);
                value = elements::subscript(&value, &key)?.ok_or_else(missing)?;
            }
            if key.is_empty() {
                return Err(Error::new("empty attribute in format string"));
            }
        }
        Ok(value)
    }
}
