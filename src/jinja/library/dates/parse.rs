//! Python's `strptime`, in the C locale.

use chrono::{Days, FixedOffset, Month, NaiveDate};

use super::{in_range, out_of_range};
use crate::python::re::{self, Flags, Match, Regex};
use crate::value::{Error, Result, Time};

pub fn strptime(text: &str, pattern: &str) -> Result<Time> {
    let regex = Regex::compile(&format!("(?i){}", to_regex(pattern)?), Flags::default())?;
    let found = regex.match_start(text)?.filter(|found| found.range().end == text.len());
    assemble(&found.ok_or_else(|| Error::new(format!("'{text}' does not match the format '{pattern}'")))?)
}

/// Each conversion becomes a group named by its letter. Longer readings come first.
fn to_regex(pattern: &str) -> Result<String> {
    let (mut regex, mut letters) = (String::new(), pattern.chars().peekable());
    while let Some(character) = letters.next() {
        if character.is_whitespace() {
            while letters.next_if(|it| it.is_whitespace()).is_some() {}
            regex += r"\s+";
            continue;
        }
        if character != '%' || letters.next_if_eq(&'%').is_some() {
            regex += &re::escape(character.encode_utf8(&mut [0; 4]));
            continue;
        }
        let letter = letters.next().unwrap_or(' ');
        regex += &match letter {
            'c' => to_regex("%a %b %d %H:%M:%S %Y")?,
            'x' => to_regex("%m/%d/%y")?,
            'X' => to_regex("%H:%M:%S")?,
            _ => format!("(?P<{letter}>{})", accepted(letter)?),
        };
    }
    Ok(regex)
}

fn accepted(letter: char) -> Result<&'static str> {
    Ok(match letter {
        'Y' => "[0-9]{4}",
        'y' => "[0-9]{2}",
        'm' | 'I' => "1[0-2]|0?[1-9]",
        'd' => "3[01]|[12][0-9]|[0 ]?[1-9]",
        'j' => "36[0-6]|3[0-5][0-9]|[12][0-9]{2}|0?[1-9][0-9]|0{0,2}[1-9]",
        'H' => "2[0-3]|[01]?[0-9]",
        'M' => "[0-5]?[0-9]",
        'S' => "6[01]|[0-5]?[0-9]",
        'f' => "[0-9]{1,6}",
        'w' => "[0-6]",
        'u' => "[1-7]",
        'p' => "am|pm",
        'a' => "mon|tue|wed|thu|fri|sat|sun",
        'A' => "(?:mon|tues|wednes|thurs|fri|satur|sun)day",
        'b' => "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec",
        'B' => "january|february|march|april|may|june|july|august|september|october|november|december",
        'z' => "[+-][0-9]{2}(?::[0-5][0-9](?::[0-5][0-9])?|(?:[0-5][0-9]){1,2})|(?-i:Z)",
        'Z' => "utc|gmt",
        'G' | 'U' | 'V' | 'W' => {
            return Err(Error::unsupported(format_args!("reading a date with %{letter}")));
        }
        _ => return Err(Error::new(format!("'%{letter}' is not a conversion for reading dates"))),
    })
}

fn assemble(found: &Match) -> Result<Time> {
    let number = |letter| found.named(letter).and_then(|digits| digits.trim().parse::<u32>().ok());
    let short_year = number("y").map(|year| year + if year < 69 { 2000 } else { 1900 });
    let year = number("Y").or(short_year).unwrap_or(1900).cast_signed();
    let named_month = found.named("B").or(found.named("b")).and_then(|name| name.parse::<Month>().ok());
    let month = number("m").or(named_month.map(|month| month.number_from_month())).unwrap_or(1);
    let date = match number("j") {
        Some(day) => {
            NaiveDate::from_yo_opt(year, 1).and_then(|it| it.checked_add_days(Days::new(u64::from(day) - 1)))
        }
        None => NaiveDate::from_ymd_opt(year, month, number("d").unwrap_or(1)),
    };
    let afternoon = if found.named("p").is_some_and(|half| half.eq_ignore_ascii_case("pm")) { 12 } else { 0 };
    let hour = number("H").or(number("I").map(|hour| hour % 12 + afternoon)).unwrap_or(0);
    let micros = found.named("f").and_then(|digits| format!("{digits:0<6}").parse().ok()).unwrap_or(0);
    let local =
        in_range(date)?.and_hms_micro_opt(hour, number("M").unwrap_or(0), number("S").unwrap_or(0), micros);
    Ok(Time::Moment(local.ok_or_else(out_of_range)?, found.named("z").map(offset).transpose()?))
}

fn offset(text: &str) -> Result<FixedOffset> {
    let digits: Vec<_> =
        text.bytes().filter(u8::is_ascii_digit).map(|digit| i32::from(digit - b'0')).collect();
    let seconds: i32 =
        digits.iter().zip([36_000, 3600, 600, 60, 10, 1]).map(|(digit, unit)| digit * unit).sum();
    FixedOffset::east_opt(if text.starts_with('-') { -seconds } else { seconds }).ok_or_else(out_of_range)
}
