//! The attributes and methods of dates and durations.

use chrono::{Datelike, NaiveDate, TimeDelta, Timelike};

use super::arithmetic::micros;
use super::format::{moment, strftime};
use super::{from_epoch, in_range, out_of_range, parse, zone};
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Time, Value};

const FIELDS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "microsecond"];
const OF_DATE: &str = "ctime fromisocalendar fromisoformat fromordinal fromtimestamp isocalendar isoformat \
    isoweekday replace strftime timetuple today toordinal weekday";
const OF_DATETIME: &str = "astimezone combine date dst now strptime time timestamp timetz tzname \
    utcfromtimestamp utcnow utcoffset utctimetuple";

pub fn attribute(time: &Time, name: &str) -> Option<Value> {
    if let Time::Delta(delta) = time {
        let (days, seconds, micros) = Time::delta_parts(delta);
        let parts = [("days", days), ("seconds", seconds), ("microseconds", micros)];
        return parts.into_iter().find(|(each, _)| *each == name).map(|(_, amount)| amount.into());
    }
    match (time, name) {
        (Time::Moment(_, None), "tzinfo") => Some(Value::None),
        (Time::Moment(..), "tzinfo") => Some(Error::unsupported("a datetime's tzinfo").into()),
        _ => fields(time)
            .into_iter()
            .zip(FIELDS)
            .find(|(_, each)| *each == name)
            .map(|(field, _)| field.into()),
    }
}

/// The values of the leading `FIELDS` that this kind of time has.
fn fields(time: &Time) -> Vec<u32> {
    let at = moment(time).local;
    let all = [
        at.year().unsigned_abs(),
        at.month(),
        at.day(),
        at.hour(),
        at.minute(),
        at.second(),
        at.nanosecond() / 1000,
    ];
    all[..if matches!(time, Time::Date(_)) { 3 } else { all.len() }].to_vec()
}

pub fn has_method(time: &Time, name: &str) -> bool {
    let lists = |names: &str| names.split_whitespace().any(|each| each == name);
    match time {
        Time::Date(_) => lists(OF_DATE),
        Time::Moment(..) => lists(OF_DATE) || lists(OF_DATETIME),
        Time::Delta(_) => name == "total_seconds",
    }
}

pub fn call_method(context: &dyn Context, time: &Time, name: &str, args: Args) -> Result<Value> {
    let mut moment = moment(time);
    Ok(match (name, time) {
        ("strftime", _) => {
            let [pattern] = args.require(["format"])?;
            let pattern = pattern.expect_str()?;
            // The C library takes the fields for local time, whatever the offset.
            if pattern.contains("%s") {
                let epoch =
                    moment.local.and_utc().timestamp() - i64::from(zone::offset_of(context, moment.local)?);
                let parts: Vec<_> =
                    pattern.split("%%").map(|it| it.replace("%s", &epoch.to_string())).collect();
                return strftime(&moment, &parts.join("%%"), true).map(Value::from);
            }
            strftime(&moment, pattern, true)?.into()
        }
        ("isoformat", Time::Moment(..)) => isoformat(time, args)?.into(),
        ("replace", _) => replace(time, args)?.into(),
        ("strptime", _) => {
            let [text, pattern] = args.bind(["string", "format"])?;
            parse::strptime(
                text.required("string")?.expect_str()?,
                pattern.required("format")?.expect_str()?,
            )?
            .into()
        }
        ("fromtimestamp" | "utcfromtimestamp", Time::Moment(..)) => {
            let [seconds] = args.require(["timestamp"])?;
            let instant = from_epoch(seconds.as_float().ok_or_else(|| seconds.mismatch("a number"))?)?;
            let local =
                if name == "fromtimestamp" { zone::at(context, instant)?.local } else { instant.naive_utc() };
            Time::Moment(in_range(Some(local))?, None).into()
        }
        _ => {
            if name == "timestamp" && moment.offset.is_none() {
                moment.offset = Some(zone::offset_of(context, moment.local)?);
            }
            let found = without_arguments(time, &moment, name)?;
            args.none()?;
            found
        }
    })
}

fn without_arguments(time: &Time, moment: &zone::Moment, name: &str) -> Result<Value> {
    let seconds = |delta| binary(Operator::Div, &micros(delta).into(), &1_000_000.into());
    let (at, offset) = (moment.local, moment.offset.map(|it| TimeDelta::seconds(it.into())));
    Ok(match (name, time) {
        ("total_seconds", Time::Delta(delta)) => seconds(*delta)?,
        ("timestamp", _) => {
            seconds(at.and_utc() - chrono::DateTime::UNIX_EPOCH - offset.unwrap_or_default())?
        }
        ("isoformat", _) => time.iso('T').into(),
        ("ctime", _) => at.format("%a %b %e %T %Y").to_string().into(),
        ("date", _) => Time::Date(at.date()).into(),
        ("weekday", _) => at.weekday().num_days_from_monday().into(),
        ("isoweekday", _) => at.weekday().number_from_monday().into(),
        ("toordinal", _) => at.num_days_from_ce().into(),
        ("utcoffset", _) => offset.map(Time::Delta).into(),
        ("tzname", _) => offset.map(|_| moment.name.as_str()).into(),
        ("dst", _) => Value::None,
        _ => return Err(Error::unsupported(format_args!("the method {}.{name}", time.type_name()))),
    })
}

fn isoformat(time: &Time, args: Args) -> Result<String> {
    let [separator, precision] = args.bind(["sep", "timespec"])?;
    let separator = separator.str_or("T")?;
    let separator = separator.parse().map_err(|_| Error::new("the separator must be one character"))?;
    let (Time::Moment(at, offset), Some(precision)) = (time, precision) else {
        return Ok(time.iso(separator));
    };
    let clock = match precision.expect_str()? {
        "auto" => return Ok(time.iso(separator)),
        "hours" => "%H",
        "minutes" => "%R",
        "seconds" => "%T",
        "milliseconds" => "%T%.3f",
        "microseconds" => "%T%.6f",
        other => return Err(Error::new(format!("unknown timespec '{other}'"))),
    };
    let offset = offset.map(|it| it.to_string()).unwrap_or_default();
    Ok(format!("{}{separator}{}{offset}", at.date(), at.format(clock)))
}

fn replace(time: &Time, mut args: Args) -> Result<Time> {
    let zone = args.take_keyword("tzinfo");
    let mut fields = fields(time);
    for (index, given) in args.bind(FIELDS)?.into_iter().enumerate() {
        let Some(given) = given else { continue };
        let field =
            fields.get_mut(index).ok_or_else(|| Error::new(format!("a date has no {}", FIELDS[index])))?;
        let number = given.as_int().ok_or_else(|| given.mismatch("an integer"))?;
        *field = u32::try_from(number).ok().filter(|it| *it < 1_000_000).ok_or_else(out_of_range)?;
    }
    let date = in_range(NaiveDate::from_ymd_opt(fields[0].cast_signed(), fields[1], fields[2]))?;
    let Time::Moment(_, offset) = time else { return Ok(Time::Date(date)) };
    let local =
        date.and_hms_micro_opt(fields[3], fields[4], fields[5], fields[6]).ok_or_else(out_of_range)?;
    match zone {
        None => Ok(Time::Moment(local, *offset)),
        Some(Value::None) => Ok(Time::Moment(local, None)),
        Some(other) => Err(other.mismatch("a tzinfo")),
    }
}
