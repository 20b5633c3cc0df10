//! Dates and times of day as people write them, in days since 1970.

use crate::DateOrder;
use jiff::civil::Date;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] =
    ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
pub(crate) const SECONDS_IN_A_DAY: f64 = 86_400.0;

/// A date under both orders of day and month. One that is impossible in an order is NaN there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub month_first: f64,
    pub day_first: f64,
}

impl Moment {
    pub fn certain(days: f64) -> Self {
        Self { month_first: days, day_first: days }
    }

    /// The date, if `order` or the date itself settles it.
    pub fn resolve(self, order: Option<DateOrder>) -> Option<f64> {
        let days = match order {
            Some(DateOrder::MonthFirst) => self.month_first,
            Some(DateOrder::DayFirst) => self.day_first,
            None if (self.month_first - self.day_first).abs() > 0.0 => f64::NAN,
            None => self.month_first.max(self.day_first),
        };
        (!days.is_nan()).then_some(days)
    }
}

/// The days since 1970, or NaN if there is no such date.
pub(crate) fn days(year: i64, month: i64, day: i64) -> f64 {
    let date =
        || Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    date().map_or(f64::NAN, |date| {
        date.duration_since(jiff::civil::date(1970, 1, 1)).as_secs() as f64 / SECONDS_IN_A_DAY
    })
}

/// The date that a number such as 20240131 spells, or NaN.
pub(crate) fn compact(number: f64) -> f64 {
    let digits = number as i64;
    if number.fract() == 0.0 && (1e7..3e7).contains(&number) {
        days(digits / 10_000, digits / 100 % 100, digits % 100)
    } else {
        f64::NAN
    }
}

fn position(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| {
        word.len() >= 3
            && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    })
}

/// Whether `word` is a month's English name, or the start of it.
pub(crate) fn is_month(word: &str) -> bool {
    position(&MONTHS, word).is_some()
}

/// Parses a date, a time of day, or both. A time of day alone is a fraction of 1 January 1970.
pub(crate) fn parse(text: &str) -> Option<Moment> {
    let (date, fraction) = match text.find(':') {
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (date.trim_end_matches(['T', ' ', ',', '_']), time_of_day(&text[date.len()..])?)
        }
        None => (text, 0.0),
    };
    let Moment { month_first, day_first } =
        if date.is_empty() && !text.is_empty() { Moment::certain(0.0) } else { calendar(date)? };
    let moment = Moment { month_first: month_first + fraction, day_first: day_first + fraction };
    (!month_first.max(day_first).is_nan()).then_some(moment)
}

/// `14:30`, `2:30:05.25 PM` or `14:30:05+01:00`, in days from midnight UTC.
fn time_of_day(text: &str) -> Option<f64> {
    let end = text.bytes().take_while(|byte| byte.is_ascii_digit() || b":.".contains(byte)).count();
    let seconds_in = |clock: &str| -> Option<f64> {
        let parts = clock.split(':').zip([3600.0, 60.0, 1.0, f64::NAN]);
        parts.map(|(part, unit)| Some(fast_float2::parse::<f64, _>(part).ok()? * unit)).sum()
    };
    let seconds = seconds_in(&text[..end])?;
    let suffix = text[end..].trim();
    let shift = match suffix.as_bytes() {
        [] | b"Z" | b"UTC" | b"GMT" => 0.0,
        [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M'] => {
            (f64::from(half.eq_ignore_ascii_case(&b'p')) - f64::from(seconds >= 43_200.0))
                * 43_200.0
        }
        [sign @ (b'+' | b'-'), digits @ ..] if digits.is_ascii() => {
            let offset = if digits.len() == 4 {
                format!("{}:{}", &suffix[1..3], &suffix[3..])
            } else {
                suffix[1..].to_owned()
            };
            seconds_in(&offset)? * if *sign == b'+' { -1.0 } else { 1.0 }
        }
        _ => return None,
    };
    (seconds + shift).is_finite().then_some((seconds + shift) / SECONDS_IN_A_DAY)
}

fn calendar(text: &str) -> Option<Moment> {
    // Up to three numbers, each with its count of digits, and perhaps a month's name or a quarter.
    let mut numbers = [(0, 0); 3];
    let mut count = 0;
    let mut month = None;
    let mut quarterly = false;
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    for token in text.as_bytes().chunk_by(|a, b| class(a) == class(b)) {
        if token[0].is_ascii_digit() && token.len() <= 8 {
            *numbers.get_mut(count)? = (
                token.iter().fold(0, |value, digit| 10 * value + i64::from(digit - b'0')),
                token.len(),
            );
            count += 1;
        } else if !token.iter().all(|byte| b" ,-./".contains(byte)) {
            match std::str::from_utf8(token).ok()? {
                "Q" | "q" => quarterly = true,
                "st" | "nd" | "rd" | "th" => {}
                word if position(&WEEKDAYS, word).is_some() => {}
                word => month = Some(position(&MONTHS, word)? as i64 + 1),
            }
        }
    }
    // Two-digit years follow POSIX: 69 is 1969, and 68 is 2068.
    let full = |(year, digits): (i64, usize)| {
        if digits > 2 { year } else { year + if year < 69 { 2000 } else { 1900 } }
    };
    let certain = match (&numbers[..count], month) {
        (&[(year, 4), (quarter, 1)] | &[(quarter, 1), (year, 4)], None) if quarterly => {
            days(year, 3 * quarter - 2, 1)
        }
        (&[(year, 4), (month, _), (day, _)], None) => days(year, month, day),
        (&[(day, 1 | 2), (month, 1 | 2), year @ (_, 2 | 4)], None) if text.contains('.') => {
            days(full(year), month, day)
        }
        (&[(a, 1 | 2), (b, 1 | 2), year @ (_, 2 | 4)], None) => {
            return Some(Moment {
                month_first: days(full(year), a, b),
                day_first: days(full(year), b, a),
            });
        }
        (&[(year, 4), (month, 1 | 2)] | &[(month, 1 | 2), (year, 4)], None)
            if text.contains(['-', '/']) && !text.contains(['.', ',']) =>
        {
            days(year, month, 1)
        }
        (&[(digits, 8)], None) => compact(digits as f64),
        (&[(year, 4), (day, _)], Some(month)) => days(year, month, day),
        (&[(day, _), year], Some(month)) => days(full(year), month, day),
        (&[year], Some(month))
            if year.1 == 4 || text.starts_with(char::is_alphabetic) && text.contains('-') =>
        {
            days(full(year), month, 1)
        }
        (&[], Some(month)) => days(1970, month, 1),
        _ => return None,
    };
    Some(Moment::certain(certain))
}
