//! Dates, times of day and durations as people write them.

use crate::DateOrder;
use sigmoments_path::Instant;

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
pub(crate) const SECOND: i128 = 1_000_000_000;
pub(crate) const MINUTE: i128 = 60 * SECOND;
pub(crate) const HOUR: i128 = 60 * MINUTE;
/// The years in which a bare number such as 199001 is believed to be a date.
const YEARS: std::ops::Range<i64> = 1000..3000;
/// Two-digit years follow POSIX: 69 is 1969, and 68 is 2068.
const FIRST_SHORT_YEAR: i64 = 69;

/// A date under both orders of day and month. One that is impossible in an order is `None` there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub month_first: Option<Instant>,
    pub day_first: Option<Instant>,
    pub form: Form,
}

/// What a moment's text says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A date on a local clock.
    Local,
    /// A date with its offset from UTC.
    Zoned,
    /// A month's name alone, which is put in 1970.
    Month,
    /// A duration or a time of day, which is counted from the start of 1970.
    Span,
    /// The same as `20:00`, which may also be minutes and seconds.
    ShortSpan,
}

impl Moment {
    fn certain(instant: Option<Instant>, form: Form) -> Self {
        Self { month_first: instant, day_first: instant, form }
    }

    /// The date, if `order` or the date itself settles it.
    pub fn resolve(self, order: Option<DateOrder>) -> Option<Instant> {
        match (order, self.month_first, self.day_first) {
            (Some(DateOrder::MonthFirst), own, _) | (Some(DateOrder::DayFirst), _, own) => own,
            (None, Some(a), Some(b)) if a != b => None,
            (None, a, b) => a.or(b),
        }
    }

    pub fn is_span(self) -> bool {
        matches!(self.form, Form::Span | Form::ShortSpan)
    }
}

/// The date that a number such as 20240131 or 202401 spells.
pub(crate) fn compact(number: f64) -> Option<Instant> {
    let digits = Some(number as i64).filter(|&digits| digits as f64 == number)?;
    let digits = if YEARS.contains(&(digits / 100)) { digits * 100 + 1 } else { digits };
    let year = Some(digits / 10_000).filter(|year| YEARS.contains(year))?;
    Instant::from_date(year, digits / 100 % 100, digits % 100)
}

fn position(names: &[&str], word: &str) -> Option<usize> {
    names.iter().position(|name| {
        word.len() >= 3
            && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    })
}

/// Parses a date, a time of day, both, or a duration such as `2 days 03:00:00`.
pub(crate) fn parse(text: &str) -> Option<Moment> {
    if let Some(extended) = with_colons(text) {
        return parse(&extended);
    }
    let (date, clock) = match text.find(':') {
        Some(colon) => {
            let date = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (
                date.trim_end_matches(['T', ' ', ',', '_', '+']),
                Some(time_of_day(&text[date.len()..])?),
            )
        }
        None => (text, None),
    };
    let day = match (date, clock) {
        ("", Some(clock)) if clock.is_short => {
            Moment::certain(Some(Instant::default()), Form::ShortSpan)
        }
        ("", Some(_)) => Moment::certain(Some(Instant::default()), Form::Span),
        _ => whole_days(date).or_else(|| calendar(date))?,
    };
    let TimeOfDay { nanoseconds, offset, .. } = clock.unwrap_or_default();
    let at = |midnight: Instant| {
        let offset = offset.unwrap_or(0);
        midnight.later_by(nanoseconds - i128::from(offset) * SECOND).with_offset(offset)
    };
    let form = if offset.is_some() && day.form == Form::Local { Form::Zoned } else { day.form };
    day.month_first.or(day.day_first)?;
    Some(Moment { month_first: day.month_first.map(at), day_first: day.day_first.map(at), form })
}

/// ISO's basic form `20240301T143000Z`, with colons in its time.
fn with_colons(text: &str) -> Option<String> {
    let (date, time) = text.split_once('T').filter(|(date, _)| date.len() == 8)?;
    let digits = time.bytes().take_while(u8::is_ascii_digit).count();
    match digits {
        4 => Some(format!("{date} {}:{}", &time[..2], &time[2..])),
        6 => Some(format!("{date} {}:{}:{}", &time[..2], &time[2..4], &time[4..])),
        _ => None,
    }
}

/// `3 days`, as pandas and Python begin a duration.
fn whole_days(text: &str) -> Option<Moment> {
    let days: i32 = text.strip_suffix(" days").or(text.strip_suffix(" day"))?.parse().ok()?;
    let span = Instant::default().later_by(i128::from(days) * i128::from(Instant::DAY));
    Some(Moment::certain(Some(span), Form::Span))
}

#[derive(Clone, Copy, Default)]
struct TimeOfDay {
    nanoseconds: i128,
    /// In seconds ahead of UTC.
    offset: Option<i32>,
    /// Whether it is two bare numbers.
    is_short: bool,
}

/// `14:30:05.25`, in nanoseconds.
fn clock(text: &str) -> Option<i128> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let parts = whole.split(':').count();
    // Only seconds have a fraction, so 01:30.5 has no hours.
    let units = &[HOUR, MINUTE, SECOND][usize::from(parts == 2 && !fraction.is_empty())..];
    if parts > units.len() || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let whole = whole
        .split(':')
        .zip(units)
        .map(|(part, unit)| Some(i128::from(part.parse::<u32>().ok()?) * unit));
    let digits = fraction.bytes().chain(std::iter::repeat(b'0')).take(9);
    Some(
        whole.sum::<Option<i128>>()?
            + digits.fold(0, |sum, digit| 10 * sum + i128::from(digit - b'0')),
    )
}

/// `14:30`, `2:30:05.25 PM` or `14:30:05+01:00`.
fn time_of_day(text: &str) -> Option<TimeOfDay> {
    let end = text.bytes().take_while(|byte| byte.is_ascii_digit() || b":.".contains(byte)).count();
    let plain = TimeOfDay { nanoseconds: clock(&text[..end])?, offset: None, is_short: false };
    let suffix = text[end..].trim();
    Some(match suffix.as_bytes() {
        [] => {
            TimeOfDay { is_short: text.matches(':').count() == 1 && !text.contains('.'), ..plain }
        }
        b"Z" | b"UTC" | b"GMT" => TimeOfDay { offset: Some(0), ..plain },
        [half @ (b'a' | b'A' | b'p' | b'P'), b'm' | b'M'] => {
            let noon = 12 * HOUR;
            let afternoon = i128::from(half.eq_ignore_ascii_case(&b'p')) * noon;
            TimeOfDay { nanoseconds: plain.nanoseconds % noon + afternoon, ..plain }
        }
        _ => TimeOfDay { offset: Some(offset(suffix)?), ..plain },
    })
}

/// `+01:00`, `-0500` or `+01`, in seconds.
pub(crate) fn offset(text: &str) -> Option<i32> {
    let digits = text.strip_prefix(['+', '-']).filter(|digits| digits.is_ascii())?;
    let size = match digits.len() {
        4 if !digits.contains(':') => clock(&format!("{}:{}", &digits[..2], &digits[2..]))?,
        _ => clock(digits)?,
    };
    i32::try_from(if text.starts_with('-') { -size } else { size } / SECOND).ok()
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
    let full = |(year, digits): (i64, usize)| {
        if digits > 2 { year } else { year + if year < FIRST_SHORT_YEAR { 2000 } else { 1900 } }
    };
    let certain = match (&numbers[..count], month) {
        (&[(year, 4), (quarter, 1)] | &[(quarter, 1), (year, 4)], None) if quarterly => {
            Instant::from_date(year, 3 * quarter - 2, 1)
        }
        (&[(year, 4), (month, _), (day, _)], None) => Instant::from_date(year, month, day),
        (&[(day, 1 | 2), (month, 1 | 2), year @ (_, 2 | 4)], None) if text.contains('.') => {
            Instant::from_date(full(year), month, day)
        }
        (&[(a, 1 | 2), (b, 1 | 2), year @ (_, 2 | 4)], None) => {
            return Some(Moment {
                month_first: Instant::from_date(full(year), a, b),
                day_first: Instant::from_date(full(year), b, a),
                form: Form::Local,
            });
        }
        (&[(year, 4), (month, 1 | 2)] | &[(month, 1 | 2), (year, 4)], None)
            if text.contains(['-', '/']) && !text.contains(['.', ',']) =>
        {
            Instant::from_date(year, month, 1)
        }
        (&[(digits, 8)], None) => compact(digits as f64),
        (&[(year, 4), (day, _)], Some(month)) => Instant::from_date(year, month, day),
        (&[(day, _), year], Some(month)) => Instant::from_date(full(year), month, day),
        (&[year], Some(month))
            if year.1 == 4 || text.starts_with(char::is_alphabetic) && text.contains('-') =>
        {
            Instant::from_date(full(year), month, 1)
        }
        (&[], Some(month)) => {
            return Some(Moment::certain(Instant::from_date(1970, month, 1), Form::Month));
        }
        _ => return None,
    };
    Some(Moment::certain(certain, Form::Local))
}
