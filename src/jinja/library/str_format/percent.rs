//! The `%` operator on a string.

use super::spec::{Spec, character};
use super::{convert, take, take_number};
use crate::jinja::library::{markup, numbers};
use crate::value::{Error, Result, Value, check_text};

pub fn percent(template: &Value, arguments: &Value) -> Result<Value> {
    let mut unused = match arguments.plain() {
        Value::Tuple(items) => items.to_vec(),
        _ => vec![arguments.clone()],
    };
    unused.reverse();
    let (mut out, mut rest) = (String::new(), template.expect_str()?);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        if take(&mut rest, "%").is_some() {
            out.push('%');
            continue;
        }
        if take(&mut rest, "(").is_some() {
            let key = key(&mut rest)?;
            let value = arguments.expect_dict()?.get_str(key);
            unused = vec![value.ok_or_else(|| Error::new(format!("the format's key '{key}' is missing")))?];
        }
        let mut next = || unused.pop().ok_or_else(|| Error::new("not enough arguments for format string"));
        let spec = spec(&mut rest, &mut next)?;
        out.push_str(&field(spec, &next()?, markup::is_markup(template))?);
        check_text(out.len())?;
    }
    // Whatever can be indexed might have been meant for named fields, and so may go unused.
    if !unused.is_empty() && !matches!(arguments, Value::Dict(_) | Value::List(_)) {
        return Err(Error::new("not all arguments converted during string formatting"));
    }
    Ok(markup::like(template, out + rest))
}

/// Up to the parenthesis that balances the one just read.
fn key<'a>(rest: &mut &'a str) -> Result<&'a str> {
    let mut open = 1;
    let end = rest.find(|each| {
        open += i64::from(each == '(') - i64::from(each == ')');
        open == 0
    });
    let (key, after) = rest.split_at(end.ok_or_else(|| Error::new("incomplete format key"))?);
    *rest = &after[1..];
    Ok(key)
}

fn spec(rest: &mut &str, next: &mut impl FnMut() -> Result<Value>) -> Result<Spec> {
    let flags: String = std::iter::from_fn(|| take(rest, "-+ #0")).collect();
    let mut number = |rest: &mut &str| match take(rest, "*") {
        Some(_) => next()?.expect_int(),
        None => Ok(take_number(rest).unwrap_or(0)),
    };
    let width = number(rest)?;
    let precision = take(rest, ".").map(|_| number(rest)).transpose()?.map(|digits| digits.max(0));
    take(rest, "hlL");
    let kind = take(rest, "sracdiuoxXeEfFgG");
    let is_left = flags.contains('-') || width < 0;
    Ok(Spec {
        align: is_left.then_some('<'),
        sign: ['+', ' '].into_iter().find(|sign| flags.contains(*sign)),
        alternate: flags.contains('#'),
        zero: flags.contains('0') && !is_left,
        width: width.saturating_abs(),
        precision,
        kind,
        ..Spec::default()
    })
}

fn field(spec: Spec, value: &Value, is_markup: bool) -> Result<String> {
    let text =
        |spec: Spec, text: &str| Spec { align: spec.align.or(Some('>')), zero: false, ..spec }.text(text);
    let integer = || value.as_bigint().ok_or_else(|| value.mismatch("an integer for the format"));
    match spec.kind.ok_or_else(|| Error::new("incomplete format, or an unsupported format character"))? {
        's' if is_markup => text(spec, &markup::escaped(value)?),
        kind @ ('r' | 'a') if is_markup => text(spec, &markup::escape(&convert(value, kind)?)?),
        kind @ ('s' | 'r' | 'a') => text(spec, &convert(value, kind)?),
        'c' => match value.as_str().filter(|single| single.chars().count() == 1) {
            Some(single) => text(Spec { precision: None, ..spec }, single),
            None => text(Spec { precision: None, ..spec }, &character(&integer()?)?.to_string()),
        },
        'd' | 'i' | 'u' if value.is_number() => spec.integer(&numbers::to_integer(value)?),
        'd' | 'i' | 'u' | 'o' | 'x' | 'X' => spec.integer(&integer()?),
        _ => spec.float(value.expect_float()?),
    }
}
