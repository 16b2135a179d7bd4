//! Python's `date`, `datetime` and `timedelta`.

use std::cmp::Ordering;
use std::fmt::Write;

use chrono::{Datelike, FixedOffset, NaiveDate, NaiveDateTime, TimeDelta, Timelike};

#[derive(Clone, Copy, Debug)]
pub enum Time {
    Date(NaiveDate),
    /// Local time, and its offset if it has one.
    Moment(NaiveDateTime, Option<FixedOffset>),
    Delta(TimeDelta),
}

impl Time {
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Date(_) => "date",
            Self::Moment(..) => "datetime",
            Self::Delta(_) => "timedelta",
        }
    }

    /// As Python's `isoformat(separator)`. With a space it is `str(x)`.
    pub fn iso(&self, separator: char) -> String {
        let (mut text, micros) = match self {
            Self::Date(date) => return date.to_string(),
            Self::Moment(at, _) => (
                format!("{}{separator}{}", at.date(), at.format("%H:%M:%S")),
                i64::from(at.nanosecond() / 1000),
            ),
            Self::Delta(delta) => {
                let (days, seconds, micros) = Self::delta_parts(delta);
                let days = match days {
                    0 => String::new(),
                    1 | -1 => format!("{days} day, "),
                    _ => format!("{days} days, "),
                };
                (format!("{days}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60), micros)
            }
        };
        if micros != 0 {
            let _ = write!(text, ".{micros:06}");
        }
        if let Self::Moment(_, Some(offset)) = self {
            let _ = write!(text, "{offset}");
        }
        text
    }

    pub fn repr(&self) -> String {
        match self {
            Self::Date(date) => format!("datetime.date({}, {}, {})", date.year(), date.month(), date.day()),
            Self::Moment(at, offset) => {
                let mut fields =
                    vec![at.month(), at.day(), at.hour(), at.minute(), at.second(), at.nanosecond() / 1000];
                while fields.len() > 4 && fields.last() == Some(&0) {
                    fields.pop();
                }
                let fields: Vec<_> = fields.iter().map(u32::to_string).collect();
                let zone = match offset.map(|offset| offset.local_minus_utc()) {
                    None => String::new(),
                    Some(0) => ", tzinfo=datetime.timezone.utc".into(),
                    Some(seconds) => {
                        format!(
                            ", tzinfo=datetime.timezone({})",
                            Self::Delta(TimeDelta::seconds(seconds.into())).repr()
                        )
                    }
                };
                format!("datetime.datetime({}, {}{zone})", at.year(), fields.join(", "))
            }
            Self::Delta(delta) => {
                let (days, seconds, micros) = Self::delta_parts(delta);
                let fields: Vec<_> = [("days", days), ("seconds", seconds), ("microseconds", micros)]
                    .iter()
                    .filter(|(_, amount)| *amount != 0)
                    .map(|(name, amount)| format!("{name}={amount}"))
                    .collect();
                format!(
                    "datetime.timedelta({})",
                    if fields.is_empty() { "0".into() } else { fields.join(", ") }
                )
            }
        }
    }

    /// Python's `days`, `seconds` and `microseconds`, of which only the first may be negative.
    pub fn delta_parts(delta: &TimeDelta) -> (i64, i64, i64) {
        let micros = i64::from(delta.subsec_nanos() / 1000);
        let seconds = delta.num_seconds() - i64::from(micros < 0);
        (seconds.div_euclid(86_400), seconds.rem_euclid(86_400), micros.rem_euclid(1_000_000))
    }

    /// `None` for kinds that Python will not order.
    pub fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Date(a), Self::Date(b)) => Some(a.cmp(b)),
            (Self::Delta(a), Self::Delta(b)) => Some(a.cmp(b)),
            (Self::Moment(a, None), Self::Moment(b, None)) => Some(a.cmp(b)),
            (Self::Moment(a, Some(here)), Self::Moment(b, Some(there))) => {
                Some(a.checked_sub_offset(*here)?.cmp(&b.checked_sub_offset(*there)?))
            }
            _ => None,
        }
    }
}
