//! Lays out one value by a format specification.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use super::{take, take_number};
use crate::jinja::library::dates;
use crate::jinja::library::strings::{Align, pad};
use crate::limits::PRECISION;
use crate::value::{Error, Result, Value, check_text, float_repr};

#[derive(Default)]
pub struct Spec {
    pub fill: Option<char>,
    /// One of `<`, `>`, `^` and `=`.
    pub align: Option<char>,
    pub sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    pub zero: bool,
    pub width: i64,
    pub grouping: Option<char>,
    pub precision: Option<i64>,
    pub kind: Option<char>,
}

/// As Python's `format(value, pattern)`.
pub fn format(value: &Value, pattern: &str) -> Result<String> {
    if pattern.is_empty() {
        return Ok(value.expose_text()?.to_string());
    }
    if let Value::Time(time) = value.defined()? {
        return dates::format(time, pattern);
    }
    let invalid =
        || Error::new(format!("invalid format '{pattern}' for a value of type '{}'", value.type_name()));
    let spec = Spec::parse(pattern).ok_or_else(invalid)?;
    let is_one_of = |kinds: &str| spec.kind.is_none_or(|kind| kinds.contains(kind));
    let is_bare = spec.sign.is_none() && !spec.alternate && spec.grouping.is_none();
    let may_group = match spec.grouping {
        Some(',') => is_one_of("deEfFgG%"),
        Some(_) => is_one_of("deEfFgG%boxX"),
        None => true,
    };
    match (value.as_str(), value.as_bigint()) {
        (Some(text), _) if is_one_of("s") && is_bare && !spec.no_negative_zero && spec.align != Some('=') => {
            spec.text(text)
        }
        _ if !value.is_number() || !may_group => Err(invalid()),
        (_, Some(integer)) if is_one_of("bcdnoxX") => match spec.kind {
            _ if spec.precision.is_some() || spec.no_negative_zero => Err(invalid()),
            Some('c') if !is_bare => Err(invalid()),
            Some('c') => spec.number(false, "", "", &character(&integer)?.to_string()),
            _ => spec.integer(&integer),
        },
        _ if is_one_of("eEfFgGn%") => spec.float(value.expect_float()?),
        _ => Err(invalid()),
    }
}

pub fn character(code: &BigInt) -> Result<char> {
    code.to_u32().and_then(char::from_u32).ok_or_else(|| Error::new(format!("{code} is not a character")))
}

impl Spec {
    fn parse(mut pattern: &str) -> Option<Self> {
        let rest = &mut pattern;
        let mut characters = rest.chars();
        let fill = characters.next().filter(|_| characters.as_str().starts_with(['<', '>', '^', '=']));
        if fill.is_some() {
            *rest = characters.as_str();
        }
        let spec = Self {
            fill,
            align: take(rest, "<>^="),
            sign: take(rest, "+- "),
            no_negative_zero: take(rest, "z").is_some(),
            alternate: take(rest, "#").is_some(),
            zero: fill.is_none() && take(rest, "0").is_some(),
            width: take_number(rest).unwrap_or(0),
            grouping: take(rest, ",_"),
            precision: if take(rest, ".").is_some() { Some(take_number(rest)?) } else { None },
            kind: take(rest, "sbcdnoxXeEfFgG%"),
        };
        rest.is_empty().then_some(spec)
    }

    pub fn text(&self, text: &str) -> Result<String> {
        let end = self.precision.and_then(|length| text.char_indices().nth(length as usize));
        self.padded(&text[..end.map_or(text.len(), |(at, _)| at)], Align::Left)
    }

    pub fn integer(&self, integer: &BigInt) -> Result<String> {
        let (radix, prefix) = match self.kind {
            Some('b') => (2, "0b"),
            Some('o') => (8, "0o"),
            Some('x') => (16, "0x"),
            Some('X') => (16, "0X"),
            _ => (10, ""),
        };
        let digits = self.cased(integer.magnitude().to_str_radix(radix));
        let digits = pad(&digits, self.precision.unwrap_or(0), '0', Align::Right)?;
        self.number(integer.is_negative(), if self.alternate { prefix } else { "" }, &digits, "")
    }

    pub fn float(&self, number: f64) -> Result<String> {
        let precision = self.precision.unwrap_or(6);
        if precision > PRECISION {
            return Err(Error::limit("a format's precision", format_args!("{PRECISION} digits")));
        }
        let (size, places) =
            (number.abs() * if self.kind == Some('%') { 100.0 } else { 1.0 }, precision as usize);
        let mut text = match self.kind.map(|kind| kind.to_ascii_lowercase()) {
            _ if !size.is_finite() => float_repr(size),
            None if self.precision.is_none() => float_repr(size),
            Some('f' | '%') => format!("{size:.places$}"),
            Some('e') => with_exponent(scientific(size, places)),
            _ => self.general(size, places.max(1)),
        };
        if self.alternate && size.is_finite() && !text.contains('.') {
            text.insert(text.find('e').unwrap_or(text.len()), '.');
        }
        let is_zero = text.parse() == Ok(0.0);
        let negative = number.is_sign_negative() && !number.is_nan() && !(self.no_negative_zero && is_zero);
        let text = self.cased(text) + if self.kind == Some('%') { "%" } else { "" };
        let (whole, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
        self.number(negative, "", whole, rest)
    }

    /// Type `g`; or no type, which keeps a digit after the point.
    fn general(&self, size: f64, significant: usize) -> String {
        let trimmed = |digits: String| match digits.contains('.') && !self.alternate {
            true => digits.trim_end_matches('0').trim_end_matches('.').to_owned(),
            false => digits,
        };
        let (digits, exponent) = scientific(size, significant - 1);
        let places = significant as i64 - 1 - exponent;
        if exponent < -4 || places < i64::from(self.kind.is_none()) {
            return with_exponent((trimmed(digits), exponent));
        }
        let fixed = trimmed(format!("{size:.*}", places as usize));
        if self.kind.is_none() && !fixed.contains('.') { fixed + ".0" } else { fixed }
    }

    fn cased(&self, text: String) -> String {
        if self.kind.is_some_and(|kind| kind.is_ascii_uppercase()) { text.to_uppercase() } else { text }
    }

    fn number(&self, negative: bool, prefix: &str, whole: &str, rest: &str) -> Result<String> {
        let sign = if negative { Some('-') } else { self.sign.filter(|sign| *sign != '-') };
        let head: String = sign.into_iter().chain(prefix.chars()).collect();
        let is_inside = self.align.map_or(self.zero, |align| align == '=');
        let room = self.width - head.len() as i64;
        let least = if is_inside && self.fill() == '0' { room - rest.len() as i64 } else { 0 };
        let body = self.grouped(whole, least)? + rest;
        if is_inside {
            return Ok(head + &pad(&body, room, self.fill(), Align::Right)?);
        }
        self.padded(&(head + &body), Align::Right)
    }

    /// Leading zeros, up to a width of `least`, are grouped like the digits.
    fn grouped(&self, digits: &str, least: i64) -> Result<String> {
        let Some(separator) = self.grouping.filter(|_| !digits.is_empty()) else { return Ok(digits.into()) };
        let size = if matches!(self.kind, Some('b' | 'o' | 'x' | 'X')) { 4 } else { 3 };
        let least = least.max(0);
        check_text(least as usize)?;
        let digits = pad(digits, least - (least - 1) / (size + 1), '0', Align::Right)?;
        let mut out = String::new();
        for (at, digit) in digits.char_indices() {
            out.extend((at > 0 && (digits.len() - at) as i64 % size == 0).then_some(separator));
            out.push(digit);
        }
        Ok(out)
    }

    fn fill(&self) -> char {
        self.fill.unwrap_or(if self.zero { '0' } else { ' ' })
    }

    fn padded(&self, text: &str, default: Align) -> Result<String> {
        let align = match self.align {
            Some('<') => Align::Left,
            Some('>') => Align::Right,
            Some('^') => Align::Middle,
            _ => default,
        };
        pad(text, self.width, self.fill(), align)
    }
}

fn scientific(size: f64, places: usize) -> (String, i64) {
    let text = format!("{size:.places$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    (digits.into(), exponent.parse().unwrap_or(0))
}

fn with_exponent((digits, exponent): (String, i64)) -> String {
    format!("{digits}e{exponent:+03}")
}
