//! Filters that read or write text: INI, CSV, versions, durations and checksums.

use num_bigint::BigInt;

use crate::jinja::library::numbers::{parse_integer, round};
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::options::volatile;
use crate::jinja::library::random::Generator;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements, strings};
use crate::python::configparser::{DEFAULTS, Dialect, Ini};
use crate::value::{Error, Map, Result, Value, check_items, check_text};

pub const FILTERS: Table = &[
    ("crc32", |_, input, args| {
        args.none().and(Ok(format!("{:x}", crc32fast::hash(input.expect_str()?.as_bytes())).into()))
    }),
    ("from_csv", from_csv),
    ("from_ini", from_ini),
    ("random_mac", random_mac),
    ("to_ini", to_ini),
    ("to_time_unit", |_, input, args| duration(input, args, None)),
    ("to_milliseconds", |_, input, args| duration(input, args, Some("ms"))),
    ("to_seconds", |_, input, args| duration(input, args, Some("s"))),
    ("to_minutes", |_, input, args| duration(input, args, Some("m"))),
    ("to_hours", |_, input, args| duration(input, args, Some("h"))),
    ("to_days", |_, input, args| duration(input, args, Some("d"))),
    ("to_weeks", |_, input, args| duration(input, args, Some("w"))),
    ("to_months", |_, input, args| duration(input, args, Some("mo"))),
    ("to_years", |_, input, args| duration(input, args, Some("y"))),
    ("version_sort", version_sort),
];

/// The rows that are not empty, in the dialect of Excel.
pub fn csv_rows(text: &str, delimiter: &str) -> Result<Vec<csv::StringRecord>> {
    let delimiter = match delimiter.as_bytes() {
        [byte] => *byte,
        _ if delimiter.chars().count() == 1 => return Err(Error::unsupported("a delimiter outside ASCII")),
        _ => return Err(Error::new("the delimiter must be one character")),
    };
    check_items(text.bytes().filter(|byte| [delimiter, b'\n', b'\r'].contains(byte)).count())?;
    // The blank line keeps a byte order mark in the first cell, where Python leaves it.
    let text = format!("\n{text}");
    let mut builder = csv::ReaderBuilder::new();
    let rows = builder.has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    rows.into_records().collect::<Result<_, _>>().map_err(|error| Error::new(error.to_string()))
}

fn from_csv(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [dialect, names, delimiter, skips_spaces, strict] =
        args.bind(["dialect", "fieldnames", "delimiter", "skipinitialspace", "strict"])?;
    let usual = match dialect.str_or("excel")? {
        "excel" | "unix" => ",",
        "excel-tab" => "\t",
        other => return Err(Error::new(format!("unknown dialect '{other}'"))),
    };
    let (text, skips_spaces) = (input.expect_str()?, skips_spaces.flag_or(false)?);
    let delimiter = delimiter.given().map_or(Ok(usual), Value::expect_str)?;
    if (text.contains('"') && (skips_spaces || strict.flag_or(false)?)) || (skips_spaces && delimiter == " ")
    {
        return Err(Error::unsupported("from_csv of quoted cells with skipinitialspace or strict"));
    }
    let cell = |cell: &str| Value::from(if skips_spaces { cell.trim_start_matches(' ') } else { cell });
    let rows = csv_rows(text.strip_prefix('\u{feff}').unwrap_or(text), delimiter)?;
    let mut rows = rows.iter().map(|row| row.iter().map(cell).collect::<Vec<_>>());
    let names = match names.given() {
        Some(names) => names.iterate()?.iter().map(|name| name.as_key().cloned()).collect::<Result<_>>()?,
        None => rows.next().unwrap_or_default(),
    };
    check_items(names.len().saturating_mul(rows.len()))?;
    Ok(Value::list(rows.map(|row| {
        let mut entries: Map =
            names.iter().enumerate().map(|(at, name)| (name.clone(), row.get(at).cloned().into())).collect();
        entries.extend(
            row.get(names.len()..).filter(|it| !it.is_empty()).map(|it| (Value::None, it.to_vec().into())),
        );
        entries
    })))
}

fn from_ini(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let mut ini = Ini::new(Dialect { keeps_case: true, ..Dialect::default() });
    ini.read(input.expect_str()?)?;
    let sections = ini.names().chain([DEFAULTS]).filter_map(|name| Some((name, ini.section(name)?)));
    let sections = sections.filter(|(name, entries)| *name != DEFAULTS || !entries.is_empty());
    Ok(Value::dict(sections.map(|(name, entries)| (name, Value::dict(entries)))))
}

fn to_ini(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let mut sections = Vec::new();
    for (name, entries) in input.expect_dict()?.entries()?.iter() {
        let mut text = format!("[{}]\n", name.expose_text()?);
        for (key, value) in entries.expect_dict()?.entries()?.iter() {
            if value.is_none() {
                return Err(Error::new(format!("the option {key:?} has no value")));
            }
            text += &format!("{} = {}\n", key.expose_text()?, value.expose_text()?.replace('\n', "\n\t"));
            check_text(text.len())?;
        }
        match name.as_str() {
            Some(DEFAULTS) if entries.truthy()? => sections.insert(0, text),
            Some(DEFAULTS) => {}
            _ => sections.push(text),
        }
    }
    if sections.is_empty() {
        return Err(Error::new("there is no section to write"));
    }
    strings::join(sections, "\n").map(Value::from)
}

fn version_sort(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [reverse] = args.bind(["reverse"])?;
    let parts = |version: &Value| {
        let kind = |it: char| (it.is_ascii_digit(), it.is_ascii_lowercase(), it == '.');
        let runs = strings::runs(version.expect_str()?, kind).filter(|run| !run.starts_with('.'));
        Ok(Value::list(runs.map(|run| parse_integer(run, 10).map_or_else(|| run.into(), Value::from))))
    };
    elements::sorted_by(&input.iterate()?, reverse.flag_or(false)?, parts).map(Value::from)
}

fn random_mac(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [seed] = args.bind(["seed"])?;
    let mut address = input.expect_str()?.to_lowercase();
    let given = address.split(':').count();
    if given > 5 || !address.split(':').all(|part| part.get(..2).is_some_and(|it| hex::decode(it).is_ok())) {
        return Err(Error::new(format!("'{address}' is not one to five hexadecimal bytes between colons")));
    }
    let mut generator = Generator::new(seed.given().ok_or_else(|| volatile("random_mac without a seed"))?)?;
    // Any number of exactly ten hexadecimal digits.
    let drawn = generator.below(&(15_u64 << 36).into()) + (1_u64 << 36);
    address.extend(drawn.to_bytes_be().iter().take(6 - given).map(|byte| format!(":{byte:02x}")));
    Ok(address.into())
}

/// Converts text such as `1h 30m`.
fn duration(input: &Value, mut args: Args, unit: Option<&str>) -> Result<Value> {
    let (year, month) = (args.take_keyword("year").int_or(365)?, args.take_keyword("month").int_or(30)?);
    let [wanted] = if unit.is_some() { args.none().map(|()| [None])? } else { args.bind(["unit"])? };
    let milliseconds = |name: &str| {
        let (count, size) = match (name, name.trim_end_matches('s')) {
            ("ms", _) | (_, "millisecond" | "msec" | "msecond") => (1, 1),
            ("s", _) | (_, "sec" | "second") => (1, 1000),
            ("m", _) | (_, "min" | "minute") => (60, 1000),
            ("h", _) | (_, "hour") => (3600, 1000),
            ("d", _) | (_, "day") => (1, 86_400_000),
            ("w", _) | (_, "week") => (7, 86_400_000),
            ("mo", _) | (_, "month") => (month, 86_400_000),
            ("y", _) | (_, "year") => (year, 86_400_000),
            _ => return Err(Error::new(format!("unknown unit of time '{name}'"))),
        };
        Ok(BigInt::from(count) * size)
    };
    if input.expect_str()? == "0" {
        return Ok(0.into());
    }
    let mut total = BigInt::ZERO;
    for word in input.expect_str()?.split_whitespace() {
        let name = word.strip_prefix('-').unwrap_or(word).trim_start_matches(|it: char| it.is_ascii_digit());
        let count = parse_integer(&word[..word.len() - name.len()], 10);
        let name = name.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or(name);
        total += count.ok_or_else(|| Error::new(format!("cannot read '{word}' as a duration")))?
            * milliseconds(name)?;
    }
    let size: BigInt = milliseconds(wanted.str_or(unit.unwrap_or("ms"))?)?;
    round(&binary(Operator::Div, &total.into(), &size.into())?, 12)
}
