//! Whether sampling is regular on a calendar, though its gaps differ in length.

use crate::{Batch, Coordinate, Instant};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Months are told from other long gaps by none being shorter than this many days. From one
/// month's last trading day to the next's it can be 26.
const SHORTEST_MONTH: i64 = 25;
/// Trading days are weekdays of which at least this share follow the one before. Markets close on
/// 3% to 8% of weekdays, often several in a row.
const CONSECUTIVE_SHARE: f64 = 0.9;
/// 1 January 1970 was this many days after a Monday.
const EPOCH_WEEKDAY: i64 = 3;
const WEEK: i64 = 7;
const WEEKDAYS: i64 = 5;

/// The rhythm in which dated points follow each other. Some may be missing from it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cadence {
    /// Every so many months: 3 for quarters and 12 for years.
    Months(i64),
    /// Monday to Friday.
    Weekdays,
    /// Weekdays, but for a few holidays.
    TradingDays,
    /// Every so many local days, whether or not summer time begins.
    Days(i64),
    /// Every so many nanoseconds.
    Fixed(i64),
}

impl fmt::Display for Cadence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Months(1) => write!(out, "monthly"),
            Self::Months(3) => write!(out, "quarterly"),
            Self::Months(12) => write!(out, "yearly"),
            Self::Months(months) => write!(out, "every {months} months"),
            Self::Weekdays => write!(out, "on weekdays"),
            Self::TradingDays => write!(out, "on trading days"),
            Self::Days(1) => write!(out, "daily"),
            Self::Days(days) => write!(out, "every {days} days"),
            Self::Fixed(nanoseconds) => write!(out, "every {} s", nanoseconds as f64 / 1e9),
        }
    }
}

fn month(instant: Instant) -> i64 {
    let date = instant.date();
    12 * i64::from(date.year()) + i64::from(date.month())
}

/// The number of weekdays before this day, or `None` at a weekend.
fn weekday(instant: Instant) -> Option<i64> {
    let since_monday = instant.day() + EPOCH_WEEKDAY;
    let within = since_monday.rem_euclid(WEEK);
    (within < WEEKDAYS).then(|| since_monday.div_euclid(WEEK) * WEEKDAYS + within)
}

impl Cadence {
    /// The number of beats from `from` to `to`. On trading days, holidays count too.
    pub fn beats(self, from: Instant, to: Instant) -> i64 {
        match self {
            Self::Months(months) => (month(to) - month(from)) / months,
            Self::Weekdays | Self::TradingDays => {
                weekday(to).unwrap_or(0) - weekday(from).unwrap_or(0)
            }
            Self::Days(days) => (to.day() - from.day()) / days,
            Self::Fixed(nanoseconds) => (to.since(from) / i128::from(nanoseconds)) as i64,
        }
    }
}

/// The smallest gap, if every gap is a multiple of it and at least half are just that.
fn beat(gaps: impl Iterator<Item = i64> + Clone) -> Option<i64> {
    let smallest = gaps.clone().min().filter(|&smallest| smallest > 0)?;
    let mut surplus = 0i64;
    for gap in gaps {
        if gap != smallest && gap % smallest != 0 {
            return None;
        }
        surplus += if gap == smallest { 1 } else { -1 };
    }
    (surplus >= 0).then_some(smallest)
}

impl<T: Coordinate> Batch<T> {
    /// The rhythm that the dates of all paths keep, if they have dates and keep one.
    pub fn cadence(&self) -> Option<Cadence> {
        let instants = self.instants()?;
        let paths = (0..self.len()).map(|path| &instants[self.points_of(path)]);
        let steps = paths.flat_map(|own| own.windows(2)).map(|pair| (pair[0], pair[1]));
        let days = steps.clone().map(|(from, to)| to.day() - from.day());
        // Daily data that is stamped in UTC moves by an hour when summer time begins.
        let keeps_its_hour = |(from, to): (Instant, Instant)| {
            [0, Instant::DAY / 24].contains(&(to.time_of_day() - from.time_of_day()).abs())
        };
        if days.clone().all(|gap| gap >= 1) && steps.clone().all(keeps_its_hour) {
            let in_days = beat(days.clone());
            let is_even_in_days = days.clone().all(|gap| Some(gap) == in_days);
            if days.clone().all(|gap| gap >= SHORTEST_MONTH)
                && let Some(months) = beat(steps.clone().map(|(from, to)| month(to) - month(from)))
                && (!is_even_in_days
                    || steps.clone().all(|(from, to)| month(to) - month(from) == months))
            {
                return Some(Cadence::Months(months));
            }
            if !is_even_in_days && instants.iter().all(|&instant| weekday(instant).is_some()) {
                let gaps = steps.clone().map(|(from, to)| Cadence::Weekdays.beats(from, to));
                let count = self.points() - self.len();
                let consecutive = gaps.clone().filter(|&gap| gap == 1).count();
                if consecutive < count && consecutive as f64 >= CONSECUTIVE_SHARE * count as f64 {
                    return Some(Cadence::TradingDays);
                }
                if beat(gaps) == Some(1) {
                    return Some(Cadence::Weekdays);
                }
            }
            if let Some(days) = in_days {
                return Some(Cadence::Days(days));
            }
        }
        beat(steps.map(|(from, to)| to.since(from).try_into().unwrap_or(0))).map(Cadence::Fixed)
    }
}
