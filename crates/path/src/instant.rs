//! Exact moments in time.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use std::fmt;

const SECONDS_IN_A_DAY: i64 = 86_400;
const NANOSECONDS_IN_A_SECOND: i64 = 1_000_000_000;
const EPOCH: Date = jiff::civil::date(1970, 1, 1);

/// A moment to the nanosecond, with the offset of its local clock. Instants are ordered as they
/// happened.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Instant {
    /// Since 1970 began in UTC.
    seconds: i64,
    nanoseconds: u32,
    /// How many seconds the local clock is ahead of UTC.
    offset: i32,
}

impl Instant {
    /// The nanoseconds in a day.
    pub const DAY: i64 = SECONDS_IN_A_DAY * NANOSECONDS_IN_A_SECOND;

    /// This many `ticks` after 1970 began, where a second has `per_second` of them, up to 10⁹.
    #[inline]
    pub fn from_ticks(ticks: i64, per_second: u32) -> Self {
        let per_second = i64::from(per_second).clamp(1, NANOSECONDS_IN_A_SECOND);
        let nanoseconds = ticks.rem_euclid(per_second) * (NANOSECONDS_IN_A_SECOND / per_second);
        Self { seconds: ticks.div_euclid(per_second), nanoseconds: nanoseconds as u32, offset: 0 }
    }

    /// The midnight that begins a date, if there is such a date.
    pub fn from_date(year: i64, month: i64, day: i64) -> Option<Self> {
        let date =
            Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        Some(Self::from_ticks(date.duration_since(EPOCH).as_secs(), 1))
    }

    /// The same moment, on a clock that is `offset` seconds ahead of UTC.
    pub fn with_offset(self, offset: i32) -> Self {
        Self { offset, ..self }
    }

    /// This many nanoseconds later.
    pub fn later_by(self, nanoseconds: i128) -> Self {
        let total = i128::from(self.nanoseconds) + nanoseconds;
        let second = i128::from(NANOSECONDS_IN_A_SECOND);
        let seconds = self.seconds.saturating_add(total.div_euclid(second) as i64);
        Self { seconds, nanoseconds: total.rem_euclid(second) as u32, ..self }
    }

    /// The whole seconds since 1970 began in UTC.
    pub fn seconds(self) -> i64 {
        self.seconds
    }

    /// How many seconds the local clock is ahead of UTC.
    pub fn offset(self) -> i32 {
        self.offset
    }

    /// What the local clock shows, as if that were UTC.
    pub fn local(self) -> Self {
        Self { seconds: self.seconds.saturating_add(self.offset.into()), offset: 0, ..self }
    }

    /// The nanoseconds from `earlier` to this.
    #[inline]
    pub fn since(self, earlier: Self) -> i128 {
        let seconds = i128::from(self.seconds) - i128::from(earlier.seconds);
        seconds * i128::from(NANOSECONDS_IN_A_SECOND) + i128::from(self.nanoseconds)
            - i128::from(earlier.nanoseconds)
    }

    /// The days from `earlier` to this. The subtraction comes first, so no digit is lost to it.
    #[inline]
    pub fn days_since(self, earlier: Self) -> f64 {
        let seconds = self.seconds.saturating_sub(earlier.seconds) as f64;
        let nanoseconds = f64::from(self.nanoseconds) - f64::from(earlier.nanoseconds);
        (seconds * NANOSECONDS_IN_A_SECOND as f64 + nanoseconds) / Self::DAY as f64
    }

    /// The days since 1970 in UTC, which are rounded to about a microsecond.
    #[inline]
    pub fn days(self) -> f64 {
        let fraction = f64::from(self.nanoseconds) / NANOSECONDS_IN_A_SECOND as f64;
        (self.seconds as f64 + fraction) / SECONDS_IN_A_DAY as f64
    }

    /// The number of the local day, counted from 1 January 1970.
    pub fn day(self) -> i64 {
        self.local().seconds.div_euclid(SECONDS_IN_A_DAY)
    }

    /// The nanoseconds since local midnight.
    pub fn time_of_day(self) -> i64 {
        self.local().seconds.rem_euclid(SECONDS_IN_A_DAY) * NANOSECONDS_IN_A_SECOND
            + i64::from(self.nanoseconds)
    }

    /// The local time of day, as `09:30:00`.
    pub fn clock_time(self) -> String {
        jiff::civil::Time::MIN
            .wrapping_add(jiff::SignedDuration::from_nanos(self.time_of_day()))
            .to_string()
    }

    /// The local month, from 1 to 12.
    pub fn month(self) -> i64 {
        self.date().month().into()
    }

    /// The local date, held to the years −9999 to 9999.
    pub(crate) fn date(self) -> Date {
        EPOCH.saturating_add(jiff::SignedDuration::from_secs(
            self.local().seconds - self.time_of_day() / NANOSECONDS_IN_A_SECOND,
        ))
    }
}

/// The local date, and the time of day unless it is midnight.
impl fmt::Display for Instant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.time_of_day() {
            0 => write!(out, "{}", self.date()),
            _ => write!(out, "{} {}", self.date(), self.clock_time()),
        }
    }
}
