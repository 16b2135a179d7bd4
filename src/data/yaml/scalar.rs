//! The types that YAML 1.1 gives to unquoted text.

use chrono::{FixedOffset, NaiveDate, NaiveTime};
use num_bigint::BigInt;

use crate::python::digits::parse_digits;
use crate::value::{Time, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Str,
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    /// `<<`
    Merge,
    /// `=`
    Value,
}

impl Type {
    /// The tag without `tag:yaml.org,2002:`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Str => "str",
            Self::Null => "null",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float => "float",
            Self::Timestamp => "timestamp",
            Self::Merge => "merge",
            Self::Value => "value",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Str, Self::Null, Self::Bool, Self::Int, Self::Float, Self::Timestamp, Self::Merge]
            .into_iter()
            .find(|each| each.name() == name)
    }

    pub fn of(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Self::Bool,
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Self::Bool,
            "<<" => Self::Merge,
            "=" => Self::Value,
            _ if !matches!(text.as_bytes()[0], b'0'..=b'9' | b'-' | b'+' | b'.') => Self::Str,
            // PyYAML's patterns end in `$`, which also matches before a final newline.
            _ => Self::of_numeric(text.strip_suffix('\n').unwrap_or(text)),
        }
    }

    fn of_numeric(text: &str) -> Self {
        if is_int(text) {
            Self::Int
        } else if is_float(text) {
            Self::Float
        } else if Timestamp::parse(text).is_some_and(|it| it.time.is_some() || text.len() == 10) {
            Self::Timestamp
        } else {
            Self::Str
        }
    }

    /// `None` if the text is not a value of this type, as `2020-13-01` is no date.
    pub fn read(self, text: &str) -> Option<Value> {
        match self {
            Self::Str => Some(text.into()),
            Self::Null => Some(Value::None),
            Self::Bool => match text.to_ascii_lowercase().as_str() {
                "yes" | "true" | "on" => Some(true.into()),
                "no" | "false" | "off" => Some(false.into()),
                _ => None,
            },
            Self::Int => text
                .parse()
                .ok()
                .filter(|_| !unsigned(text).starts_with('0'))
                .map(Value::Int)
                .or_else(|| read_int(text)),
            Self::Float => read_float(text).map(Value::Float),
            Self::Timestamp => Timestamp::parse(text.trim_end_matches('\n'))?.value().map(Value::from),
            Self::Merge | Self::Value => None,
        }
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn all_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|each| each == '_' || each.is_digit(radix))
}

/// Digits, then any number of base-60 places such as `:30`.
fn is_decimal(text: &str) -> bool {
    let mut places = text.split(':');
    let first = places.next().unwrap_or_default();
    first.starts_with(|each: char| each.is_ascii_digit())
        && all_digits(first, 10)
        && places.all(|place| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn is_int(text: &str) -> bool {
    let digits = unsigned(text);
    match digits.as_bytes() {
        [b'0', b'b', _, ..] => all_digits(&digits[2..], 2),
        [b'0', b'x', _, ..] => all_digits(&digits[2..], 16),
        [b'0', ..] => all_digits(digits, 8),
        _ => is_decimal(digits),
    }
}

fn is_float(text: &str) -> bool {
    if matches!(unsigned(text), ".inf" | ".Inf" | ".INF") || matches!(text, ".nan" | ".NaN" | ".NAN") {
        return true;
    }
    let Some((whole, rest)) = text.split_once('.') else { return false };
    let (fraction, exponent) = rest.split_once(['e', 'E']).map_or((rest, None), |(a, b)| (a, Some(b)));
    let is_exponent = |text: &str| {
        text.strip_prefix(['-', '+'])
            .is_some_and(|it| !it.is_empty() && it.bytes().all(|b| b.is_ascii_digit()))
    };
    let starts_well = if whole.is_empty() {
        fraction.starts_with(|each: char| each.is_ascii_digit())
    } else {
        is_decimal(unsigned(whole))
    };
    starts_well
        && all_digits(fraction, 10)
        && exponent.is_none_or(|it| is_exponent(it) && !whole.contains(':'))
}

fn read_int(text: &str) -> Option<Value> {
    let digits = unsigned(text.trim()).replace('_', "");
    let magnitude = match digits.as_bytes() {
        [b'0', b'b', ..] => parse_digits(&digits[2..], 2)?,
        [b'0', b'x', ..] => parse_digits(&digits[2..], 16)?,
        [b'0', b'o', ..] => parse_digits(&digits[2..], 8)?,
        [b'0', ..] => parse_digits(&digits, 8)?,
        _ => digits.split(':').try_fold(BigInt::ZERO, |sum, place| {
            Some(sum * 60 + parse_digits(place, 10)?)
                .filter(|sum: &BigInt| sum.bits() <= crate::limits::INTEGER_BITS)
        })?,
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude }.into())
}

fn read_float(text: &str) -> Option<f64> {
    let digits = unsigned(text.trim()).replace('_', "").to_ascii_lowercase();
    let magnitude = match digits.as_str() {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        _ => {
            let add = |(sum, weight): (f64, f64), place: &str| {
                Some((sum + place.parse::<f64>().ok()? * weight, weight * 60.0))
            };
            digits.rsplit(':').try_fold((0.0, 1.0), add)?.0
        }
    };
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// The fields as written, not yet checked against the calendar.
struct Timestamp {
    date: [u32; 3],
    /// Hours to microseconds.
    time: Option<[u32; 4]>,
    offset_minutes: Option<i32>,
}

impl Timestamp {
    fn parse(text: &str) -> Option<Self> {
        let rest = &mut { text };
        let date = [field(rest, "", 4, 4)?, field(rest, "-", 1, 2)?, field(rest, "-", 1, 2)?];
        if rest.is_empty() {
            return Some(Self { date, time: None, offset_minutes: None });
        }
        *rest = rest.strip_prefix(['T', 't']).unwrap_or(rest.trim_start_matches([' ', '\t']));
        if text[..text.len() - rest.len()].ends_with(|each: char| each.is_ascii_digit()) {
            return None;
        }
        let mut time = [field(rest, "", 1, 2)?, field(rest, ":", 2, 2)?, field(rest, ":", 2, 2)?, 0];
        if let Some(fraction) = rest.strip_prefix('.') {
            *rest = fraction.trim_start_matches(|each: char| each.is_ascii_digit());
            time[3] = format!("{:0<6.6}", &fraction[..fraction.len() - rest.len()]).parse().ok()?;
        }
        let offset_minutes =
            if rest.is_empty() { None } else { Some(zone(rest.trim_start_matches([' ', '\t']))?) };
        Some(Self { date, time: Some(time), offset_minutes })
    }

    fn value(&self) -> Option<Time> {
        let [year, month, day] = self.date;
        let date = NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| year > 0)?;
        let Some([hour, minute, second, micro]) = self.time else { return Some(Time::Date(date)) };
        let offset = match self.offset_minutes {
            Some(minutes) => Some(FixedOffset::east_opt(minutes * 60)?),
            None => None,
        };
        Some(Time::Moment(date.and_time(NaiveTime::from_hms_micro_opt(hour, minute, second, micro)?), offset))
    }
}

fn zone(text: &str) -> Option<i32> {
    if text == "Z" {
        return Some(0);
    }
    let rest = &mut text.strip_prefix(['-', '+'])?;
    let hours = field(rest, "", 1, 2)?;
    let minutes = (hours * 60 + if rest.is_empty() { 0 } else { field(rest, ":", 2, 2)? }) as i32;
    rest.is_empty().then_some(if text.starts_with('-') { -minutes } else { minutes })
}

/// Takes `separator` and a number of `fewest` to `most` digits off the front of `rest`.
fn field(rest: &mut &str, separator: &str, fewest: usize, most: usize) -> Option<u32> {
    let text = rest.strip_prefix(separator)?;
    let length = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    *rest = &text[length..];
    text[..length].parse().ok().filter(|_| length >= fewest)
}
