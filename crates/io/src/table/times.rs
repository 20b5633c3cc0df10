//! A time for each row, from the columns that tell it.

use super::{Kind, Table, names};
use crate::{Clock, DateOrder, Decimal, Error, ReadOptions, date, number};

impl Table {
    /// Each row's time, or nothing if there are no time columns. A date and a time of day, or a
    /// year, a month and a day, may stand in columns of their own.
    pub(super) fn times(
        &self,
        columns: &[usize],
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Clock, Vec<f64>), Error> {
        let mut parts = Vec::new();
        for &column in columns {
            self.check(column, "a date or a number")?;
            let values = if self.columns[column].kind == Kind::Date {
                self.dates(column, options.dates, notes)?
            } else {
                self.values(column).collect()
            };
            if let Some(row) = values.iter().position(|time| time.is_nan()) {
                return Err(self.error(
                    self.lines[row],
                    column,
                    "the time is missing; fill it in or remove the row",
                ));
            }
            parts.push(values);
        }
        let is_date = |part: usize| self.columns[columns[part]].kind == Kind::Date;
        let named = |name: &str| {
            columns.iter().position(|&column| self.columns[column].name.eq_ignore_ascii_case(name))
        };
        let calendar = [named("year"), named("month"), named("day")];
        let dated: Vec<usize> = (0..columns.len()).filter(|&part| is_date(part)).collect();
        let combined =
            |time: &dyn Fn(usize) -> f64| (0..self.rows()).map(time).collect::<Vec<f64>>();
        let times = match (&dated[..], calendar) {
            _ if columns.is_empty() => return Ok((Clock::Steps, Vec::new())),
            (&[only], _) => {
                let units =
                    [("hour", 24.0), ("minute", 1440.0), ("second", date::SECONDS_IN_A_DAY)];
                let of_day = units.map(|(name, per_day)| {
                    named(name).filter(|&part| part != only).map(|part| (part, per_day))
                });
                let is_midnight = parts[only].iter().all(|time| time.fract() == 0.0);
                combined(&|row| {
                    parts[only][row]
                        + of_day
                            .iter()
                            .flatten()
                            .filter(|_| is_midnight)
                            .map(|&(part, per_day)| parts[part][row] / per_day)
                            .sum::<f64>()
                })
            }
            ([], [Some(year), None, None])
                if let (2, Some(quarter)) = (columns.len(), named("quarter")) =>
            {
                combined(&|row| {
                    date::days(parts[year][row] as i64, (3.0 * parts[quarter][row] - 2.0) as i64, 1)
                })
            }
            (&[a, b], _)
                if [a, b]
                    .iter()
                    .any(|&part| parts[part].iter().all(|time| (0.0..=1.0).contains(time))) =>
            {
                combined(&|row| parts[a][row] + parts[b][row])
            }
            ([], _)
                if columns.len() == 1
                    && parts[0].iter().all(|&time| !date::compact(time).is_nan()) =>
            {
                combined(&|row| date::compact(parts[0][row]))
            }
            ([], _) if columns.len() == 1 => return Ok((Clock::Numbers, parts.remove(0))),
            ([], [Some(year), Some(month), day])
                if calendar.iter().flatten().count() == columns.len() =>
            {
                combined(&|row| {
                    date::days(
                        parts[year][row] as i64,
                        parts[month][row] as i64,
                        day.map_or(1, |day| parts[day][row] as i64),
                    )
                })
            }
            _ => {
                return Err(Error::new(format!("{} could each be the time", self.titles(columns)))
                    .remedy("choose one with {time_column}"));
            }
        };
        match times.iter().position(|time| time.is_nan()) {
            Some(row) => {
                Err(self.error(self.lines[row], columns[0], "there is no such date; correct it"))
            }
            None => Ok((Clock::Dates, times)),
        }
    }

    /// A date column under the one order of day and month that fits all its cells.
    fn dates(
        &self,
        column: usize,
        order: Option<DateOrder>,
        notes: &mut Vec<String>,
    ) -> Result<Vec<f64>, Error> {
        let month_first: Vec<f64> = self.values(column).collect();
        let mut day_first = self.columns[column].day_first.clone();
        day_first.resize(self.rows(), f64::NAN);
        let Some(differing) = month_first
            .iter()
            .zip(&day_first)
            .position(|(a, b)| a != b && !(a.is_nan() && b.is_nan()))
        else {
            return Ok(month_first);
        };
        let misfit = |own: &[f64], other: &[f64]| {
            own.iter().zip(other).position(|(own, other)| own.is_nan() && !other.is_nan())
        };
        let (dates, name) =
            match (order, misfit(&month_first, &day_first), misfit(&day_first, &month_first)) {
                (None, None, None) => {
                    return Err(self
                        .error(
                            self.lines[differing],
                            column,
                            "these dates can be read day first or month first",
                        )
                        .remedy("pass {dates=day-first} or {dates=month-first}"));
                }
                (None | Some(DateOrder::MonthFirst), None, _) => (month_first, "month"),
                (None | Some(DateOrder::DayFirst), _, None) => (day_first, "day"),
                (_, first, second) => {
                    let row = first.max(second).unwrap_or(differing);
                    return Err(self
                        .error(
                            self.lines[row],
                            column,
                            "this date has day and month in another order than was expected",
                        )
                        .remedy("write all dates alike, and check {dates}"));
                }
            };
        notes.push(format!("dates {name} first"));
        Ok(dates)
    }

    /// The times that the names of `columns` spell. Under [`Clock::Steps`] they give only the order,
    /// and there are none if the columns are in order as they stand.
    pub(super) fn header_times(
        &self,
        columns: &[usize],
        options: &ReadOptions,
    ) -> Result<(Clock, Vec<f64>), Error> {
        let names = || columns.iter().map(|&column| self.columns[column].name.as_str());
        let number = |name: &str| {
            number::parse(name.replace(',', ".").as_bytes(), Decimal::Point)
                .filter(|time| time.is_finite())
        };
        if let Some(times) = names().map(number).collect::<Option<Vec<f64>>>() {
            let mut sorted = times.clone();
            sorted.sort_by(f64::total_cmp);
            let counts = sorted.windows(2).all(|pair| pair[1] - pair[0] == 1.0);
            return Ok((if counts { Clock::Steps } else { Clock::Numbers }, times));
        }
        if self.has_header
            && names::sequence(names()).is_some()
            && !names().any(|name| date::parse(name).is_some())
        {
            let numbered = |name: &str| {
                name.trim_matches(|c: char| !c.is_ascii_digit())
                    .parse::<u32>()
                    .ok()
                    .filter(|_| !name.contains('-'))
            };
            return Ok((
                Clock::Steps,
                names()
                    .map(|name| numbered(name).map(f64::from))
                    .collect::<Option<_>>()
                    .unwrap_or_default(),
            ));
        }
        let Some(moments) = names()
            .map(|name| date::parse(name).filter(|_| !date::is_month(name)))
            .collect::<Option<Vec<_>>>()
        else {
            return Ok((Clock::Steps, Vec::new()));
        };
        let under = |order| {
            moments.iter().map(|moment| moment.resolve(Some(order))).collect::<Option<Vec<f64>>>()
        };
        match (
            options.dates.and_then(under),
            under(DateOrder::MonthFirst),
            under(DateOrder::DayFirst),
        ) {
            (Some(times), ..) | (_, Some(times), None) | (_, None, Some(times)) => {
                Ok((Clock::Dates, times))
            }
            (_, Some(times), Some(same)) if times == same => Ok((Clock::Dates, times)),
            _ => Err(Error::new("the header's dates can be read day first or month first")
                .remedy("pass {dates=day-first} or {dates=month-first}")),
        }
    }
}
