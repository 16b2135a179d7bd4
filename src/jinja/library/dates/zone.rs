//! Local time, by `TZ` or else the machine's zone, as on Ansible's controller.

use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};

use super::out_of_range;
use crate::jinja::library::Context;
use crate::value::{Error, Result};

/// What a clock shows, with its zone if it has one.
pub struct Moment {
    pub local: NaiveDateTime,
    /// Seconds east of UTC.
    pub offset: Option<i32>,
    pub name: String,
}

pub fn at(context: &dyn Context, instant: DateTime<Utc>) -> Result<Moment> {
    let zone = match context.environment_variable("TZ").as_deref() {
        Some("" | "UTC") => None,
        Some(name) => Some(
            tz::TimeZone::from_posix_tz(name)
                .map_err(|_| Error::unsupported(format_args!("the time zone '{name}'")))?,
        ),
        None => tz::TimeZone::local().ok(),
    };
    let (offset, name) = match &zone {
        Some(zone) => {
            let found = zone.find_local_time_type(instant.timestamp()).map_err(|_| out_of_range())?;
            (found.ut_offset(), found.time_zone_designation())
        }
        None => (0, "UTC"),
    };
    let local = instant.naive_utc().checked_add_signed(TimeDelta::seconds(offset.into()));
    Ok(Moment { local: local.ok_or_else(out_of_range)?, offset: Some(offset), name: name.into() })
}

/// The offset of a local time. Where the clocks change, the earlier offset holds for as long as it can.
pub fn offset_of(context: &dyn Context, local: NaiveDateTime) -> Result<i32> {
    let offset_before = |seconds: i32| {
        Ok::<_, Error>(at(context, local.and_utc() - TimeDelta::seconds(seconds.into()))?.offset.unwrap_or(0))
    };
    let (earlier, later) = (offset_before(86_400)?, offset_before(-86_400)?);
    Ok(if offset_before(earlier)? != earlier && offset_before(later)? == later { later } else { earlier })
}
