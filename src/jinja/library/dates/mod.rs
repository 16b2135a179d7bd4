//! Dates and durations: their filters, methods, attributes and arithmetic.

mod arithmetic;
mod format;
mod methods;
mod parse;
mod zone;

pub use arithmetic::arithmetic;
use chrono::{DateTime, SubsecRound, Utc};
pub use format::format;
pub use methods::{attribute, call_method, has_method};

use super::options::truthy;
use super::registry::Table;
use super::{Args, Context, Slot};
use crate::input::ansible_version::Behaviour;
use crate::value::{Error, Input, Result, Time, Value};

pub const FILTERS: Table = &[("strftime", strftime), ("to_datetime", to_datetime)];

/// The global `now(utc, fmt)`.
pub fn now(context: &dyn Context, args: Args) -> Result<Value> {
    let [utc, pattern] = args.bind(["utc", "fmt"])?;
    let instant = clock(context)?;
    let local = match truthy(&utc)? {
        Some(_) => instant.naive_utc(),
        None => zone::at(context, instant)?.local,
    };
    let time = Time::Moment(local, None);
    match truthy(&pattern)? {
        Some(pattern) => format(&time, pattern.expect_str()?).map(Value::from),
        None => Ok(time.into()),
    }
}

thread_local! {
    static WAS_CLOCK_READ: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Whether this thread has read the clock since it last asked.
pub fn take_clock_read() -> bool {
    WAS_CLOCK_READ.take()
}

/// Where it can be, the time is unknown: a golden tree that held it would never pass.
fn clock(context: &dyn Context) -> Result<DateTime<Utc>> {
    if context.is_observed() {
        // `lint` compares renders with one another, so the time stands still.
        static START: std::sync::LazyLock<DateTime<Utc>> =
            std::sync::LazyLock::new(|| Utc::now().trunc_subsecs(6));
        WAS_CLOCK_READ.set(true);
        return Ok(*START);
    }
    if context.allows_unknown() {
        return Err(Error::unknown(vec![Input::Volatile { what: "the time of the run".into() }]));
    }
    context.mark_volatile();
    Ok(Utc::now().trunc_subsecs(6))
}

fn strftime(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [second, utc] = args.bind(["second", "utc"])?;
    let instant = match second.given() {
        Some(second) => {
            let seconds = second.as_float().or_else(|| second.as_str()?.trim().parse().ok());
            from_epoch(
                seconds.ok_or_else(|| Error::new(format!("{second:?} is not an epoch value")))?.floor(),
            )?
        }
        None => clock(context)?,
    };
    if context.has(Behaviour::StrftimeOfDatetime)
        && let Some(field) =
            ["%z", "%Z", "%f", "%:z"].iter().find(|it| input.as_str().is_some_and(|text| text.contains(*it)))
    {
        return Err(Error::unsupported(format_args!(
            "`{field}` in `strftime` as ansible-core 2.21 and later read it"
        )));
    }
    let moment = match truthy(&utc)? {
        Some(_) => zone::Moment { local: instant.naive_utc(), offset: Some(0), name: "GMT".into() },
        None => zone::at(context, instant)?,
    };
    format::strftime(&moment, input.expect_str()?, false).map(Value::from)
}

fn from_epoch(seconds: f64) -> Result<DateTime<Utc>> {
    let micros = (seconds.trunc() as i64).checked_mul(1_000_000).filter(|_| seconds.is_finite());
    let micros = micros.and_then(|whole| whole.checked_add((seconds.fract() * 1e6).round_ties_even() as i64));
    micros.and_then(DateTime::from_timestamp_micros).ok_or_else(out_of_range)
}

fn to_datetime(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [pattern] = args.bind(["format"])?;
    parse::strptime(input.expect_str()?, pattern.str_or("%Y-%m-%d %H:%M:%S")?).map(Value::from)
}

fn out_of_range() -> Error {
    Error::new("the date or time is out of range")
}

/// Python's years run from 1 to 9999.
fn in_range<T: chrono::Datelike>(date: Option<T>) -> Result<T> {
    date.filter(|date| (1..=9999).contains(&date.year())).ok_or_else(out_of_range)
}
