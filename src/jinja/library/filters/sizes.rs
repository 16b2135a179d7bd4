//! Filters that write and read sizes such as `1.5 GB`.

use crate::jinja::library::registry::Table;
use crate::jinja::library::strings::is_space;
use crate::jinja::library::{Args, Context, Slot, numbers};
use crate::value::{Error, Result, Value};

pub const TABLE: Table = &[
    ("filesizeformat", filesizeformat),
    ("human_readable", human_readable),
    ("human_to_bytes", human_to_bytes),
];

/// By the power of 1024, with Ansible's spelling of zetta.
const UNITS: [(&str, &str); 9] = [
    ("B", ""),
    ("K", "kilo"),
    ("M", "mega"),
    ("G", "giga"),
    ("T", "tera"),
    ("P", "peta"),
    ("E", "exa"),
    ("Z", "zeta"),
    ("Y", "yotta"),
];

fn scale(base: u128, power: usize) -> f64 {
    base.pow(power as u32) as f64
}

fn power_of(letter: &str) -> Option<usize> {
    UNITS.iter().position(|(unit, _)| unit.eq_ignore_ascii_case(letter))
}

fn filesizeformat(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (size, binary) = (numbers::to_float(value)?, args.bind(["binary"])?[0].flag_or(false)?);
    let base = if binary { 1024 } else { 1000 };
    let power = (0..8).find(|power| size < scale(base, power + 1)).unwrap_or(8);
    let amount = scale(base, 1) * size / scale(base, power + 1);
    Ok(match power {
        0 if size == 1.0 => "1 Byte".into(),
        0 => format!("{} Bytes", numbers::truncate(size)?),
        1 if !binary => format!("{amount:.1} kB"),
        _ => {
            format!("{amount:.1} {}{}B", UNITS[power].0, if binary { "i" } else { "" }).replace("NaN", "nan")
        }
    }
    .into())
}

fn human_readable(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let ([isbits, unit], size) = (args.bind(["isbits", "unit"])?, value.expect_float()?);
    let power = match unit.given() {
        Some(unit) => power_of(unit.expect_str()?),
        None => (0..UNITS.len()).rfind(|power| size >= scale(1024, *power)),
    };
    let (power, word) = (power.unwrap_or(0), if isbits.flag_or(false)? { "bits" } else { "Bytes" });
    let suffix = if power == 0 { word.into() } else { [UNITS[power].0, &word[..1]].concat() };
    Ok(format!("{:.2} {suffix}", size / scale(1024, power)).replace("NaN", "nan").into())
}

fn human_to_bytes(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let ([default_unit, isbits], text) = (args.bind(["default_unit", "isbits"])?, value.expose_text()?);
    let invalid = || Error::new(format!("cannot interpret '{text}' as a size"));
    let unit = text.trim_start_matches(|each: char| each.is_ascii_digit() || each == '.');
    let amount = Some(&text[..text.len() - unit.len()]).filter(|digits| !digits.ends_with('.'));
    let amount: f64 = amount.and_then(|digits| digits.parse().ok()).ok_or_else(invalid)?;
    let unit = match (unit.trim_matches(is_space), default_unit.given()) {
        ("", Some(unit)) => unit.expect_str()?,
        ("", None) => "B",
        (unit, _) => unit,
    };
    let power = unit.get(..1).and_then(power_of).ok_or_else(invalid)?;
    let (word, letter) = if isbits.flag_or(false)? { ("bit", "b") } else { ("byte", "B") };
    let (initial, prefix) = UNITS[power];
    let is_abbreviated = unit.len() == 1 || (power > 0 && unit == [initial, letter].concat());
    if !is_abbreviated && !unit.eq_ignore_ascii_case(&[prefix, word].concat()) {
        return Err(invalid());
    }
    numbers::truncate((amount * scale(1024, power)).round_ties_even()).map(Value::from)
}
