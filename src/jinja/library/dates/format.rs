//! `strftime` as the GNU C library does it in the C locale.

use chrono::{Datelike, FixedOffset, NaiveTime, Timelike};

use super::zone::Moment;
use crate::value::{Error, Result, Time, check_text};

/// As Python's `format(time, pattern)`.
pub fn format(time: &Time, pattern: &str) -> Result<String> {
    match time {
        _ if pattern.is_empty() => Ok(time.iso(' ')),
        Time::Delta(_) => Err(Error::new("a timedelta takes no format")),
        _ => strftime(&moment(time), pattern, true),
    }
}

pub fn moment(time: &Time) -> Moment {
    let (local, offset) = match time {
        Time::Moment(local, offset) => (*local, *offset),
        Time::Date(date) => (date.and_time(NaiveTime::MIN), None),
        Time::Delta(_) => Default::default(),
    };
    let name = |offset: FixedOffset| {
        if offset.local_minus_utc() == 0 { "UTC".into() } else { format!("UTC{offset}") }
    };
    Moment {
        local,
        offset: offset.map(|it| it.local_minus_utc()),
        name: offset.map(name).unwrap_or_default(),
    }
}

enum Field {
    /// With its usual width and padding.
    Number(i64, usize, char),
    Text(String),
}

/// Only a `datetime` has `%f`. What is no conversion is copied.
pub fn strftime(moment: &Moment, pattern: &str, has_micros: bool) -> Result<String> {
    let (mut out, mut rest) = (String::new(), pattern);
    while let Some((literal, spec)) = rest.split_once('%') {
        out.push_str(literal);
        let after_flags = spec.trim_start_matches(['-', '_', '0', '^', '#']);
        let after_width = after_flags.trim_start_matches(|it: char| it.is_ascii_digit());
        let flags = &spec[..spec.len() - after_flags.len()];
        let width = &after_flags[..after_flags.len() - after_width.len()];
        let width = if width.is_empty() { 0 } else { width.parse().unwrap_or(usize::MAX) };
        let mut letters = after_width.chars();
        let letter = letters.next().unwrap_or_default();
        rest = letters.as_str();
        let written = &spec[..spec.len() - rest.len()];
        let is_plain = written.len() == 1;
        if flags.contains('#')
            || "EO".contains(letter)
            || width > 255
            || (!is_plain && "zZsf".contains(letter))
        {
            return Err(Error::unsupported(format_args!("the date format %{written}")));
        }
        let padding = flags.chars().rfind(|flag| *flag != '^');
        out += &match field(moment, letter, has_micros)?.unwrap_or_else(|| Field::Text(format!("%{written}")))
        {
            Field::Number(number, usual, fill) => match padding.unwrap_or(fill) {
                '-' => format!("{number:width$}"),
                '0' => format!("{number:0width$}", width = width.max(usual)),
                _ => format!("{number:width$}", width = width.max(usual)),
            },
            Field::Text(text) => {
                let text = if flags.contains('^') && letter != 'P' { text.to_uppercase() } else { text };
                if padding == Some('0') { format!("{text:0>width$}") } else { format!("{text:>width$}") }
            }
        };
        check_text(out.len())?;
    }
    Ok(out + rest)
}

fn field(moment: &Moment, letter: char, has_micros: bool) -> Result<Option<Field>> {
    let at = moment.local;
    let zeros = |number: u32, width| Field::Number(number.into(), width, '0');
    let spaces = |number: u32| Field::Number(number.into(), 2, '_');
    let (from_sunday, from_monday) =
        (at.weekday().num_days_from_sunday(), at.weekday().num_days_from_monday());
    Ok(Some(match letter {
        'Y' => Field::Number(at.year().into(), 1, '0'),
        'G' => Field::Number(at.iso_week().year().into(), 1, '0'),
        'C' => Field::Number((at.year() / 100).into(), 1, '0'),
        'y' => zeros(at.year().unsigned_abs() % 100, 2),
        'g' => zeros(at.iso_week().year().unsigned_abs() % 100, 2),
        'm' => zeros(at.month(), 2),
        'd' => zeros(at.day(), 2),
        'e' => spaces(at.day()),
        'j' => zeros(at.ordinal(), 3),
        'U' => zeros((at.ordinal0() + 7 - from_sunday) / 7, 2),
        'W' => zeros((at.ordinal0() + 7 - from_monday) / 7, 2),
        'V' => zeros(at.iso_week().week(), 2),
        'u' => zeros(from_monday + 1, 1),
        'w' => zeros(from_sunday, 1),
        'H' => zeros(at.hour(), 2),
        'k' => spaces(at.hour()),
        'I' => zeros(at.hour12().1, 2),
        'l' => spaces(at.hour12().1),
        'M' => zeros(at.minute(), 2),
        'S' => zeros(at.second(), 2),
        'f' if has_micros => zeros(at.nanosecond() / 1000, 6),
        's' => Field::Number(at.and_utc().timestamp() - i64::from(moment.offset.unwrap_or(0)), 1, '0'),
        'z' => Field::Text(moment.offset.map_or_else(String::new, |offset| {
            let minutes = offset.unsigned_abs() / 60;
            format!("{}{:02}{:02}", if offset < 0 { '-' } else { '+' }, minutes / 60, minutes % 60)
        })),
        'Z' => Field::Text(moment.name.clone()),
        'c' => Field::Text(strftime(moment, "%a %b %e %T %Y", false)?),
        'F' => Field::Text(strftime(moment, "%Y-%m-%d", false)?),
        _ if "aAbBhpPrRTXDxnt%".contains(letter) => Field::Text(at.format(&format!("%{letter}")).to_string()),
        _ => return Ok(None),
    }))
}
