//! A time for each row, from the columns that tell it.

use super::{Kind, Table, names};
use crate::date::{self, Form, HOUR, MINUTE, Moment, SECOND};
use crate::timeline::Timeline;
use crate::{DateOrder, Decimal, Error, ReadOptions, number};
use sigmoments_path::Instant;
use sigmoments_run::Remedy;

const ASK_FOR_THE_ORDER: &str = "pass {dates=day-first} or {dates=month-first}";

impl Table {
    /// Each row's time. A date and a time of day, or a year, a month and a day, may stand in columns
    /// of their own.
    pub(super) fn times(
        &self,
        columns: &[usize],
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Timeline, Error> {
        let mut parts = Vec::new();
        for &column in columns {
            parts.push(self.timeline(column, options, notes)?);
        }
        if parts.len() <= 1 {
            return Ok(parts.pop().unwrap_or(Timeline::Steps));
        }
        let is_called =
            |part: usize, name: &str| self.columns[columns[part]].name.eq_ignore_ascii_case(name);
        let numbers = |name: &str| match (0..parts.len())
            .find(|&part| is_called(part, name))
            .map(|part| &parts[part])
        {
            Some(Timeline::Numbers(values)) => Some(values.as_slice()),
            _ => None,
        };
        let is_of_months = |part: usize| {
            self.columns[columns[part]].moments.iter().flatten().any(|own| own.form == Form::Month)
        };
        let (months, dates): (Vec<_>, Vec<_>) = (0..parts.len())
            .filter_map(|part| {
                if let Timeline::Dates(own) = &parts[part] { Some((part, own)) } else { None }
            })
            .partition(|&(part, _)| is_of_months(part));
        let spans: Vec<&Vec<Instant>> = parts
            .iter()
            .filter_map(|part| if let Timeline::Spans(own) = part { Some(own) } else { None })
            .collect();

        let month = |row: usize| match (numbers("month"), numbers("quarter"), months.first()) {
            (Some(months), ..) => months[row] as i64,
            (_, _, Some((_, named))) => named[row].month(),
            (_, Some(quarters), _) => 3 * quarters[row] as i64 - 2,
            _ => 1,
        };
        let has_months =
            numbers("month").is_some() || numbers("quarter").is_some() || !months.is_empty();
        let days: Vec<Option<Instant>> = match (&dates[..], numbers("year"), spans.len()) {
            ([(_, dates)], _, 0 | 1) => dates.iter().copied().map(Some).collect(),
            ([], Some(years), 0 | 1) if has_months => {
                let day = |row: usize| numbers("day").map_or(1, |days| days[row] as i64);
                (0..self.rows())
                    .map(|row| Instant::from_date(years[row] as i64, month(row), day(row)))
                    .collect()
            }
            _ => return Err(self.ask_which_is_the_time(columns)),
        };
        // A date that has its own time of day needs no other.
        let are_whole_days = days.iter().flatten().all(|day| day.time_of_day() == 0);
        let of_day = [("hour", HOUR), ("minute", MINUTE), ("second", SECOND)]
            .map(|(name, unit)| (numbers(name), unit));
        let time_of_day = |row: usize| match spans.first() {
            Some(spans) => spans[row].since(Instant::default()),
            None => of_day
                .iter()
                .filter_map(|&(values, unit)| Some((values?[row] * unit as f64).round() as i128))
                .sum(),
        };
        let instant = |(row, day): (usize, &Option<Instant>)| match day {
            Some(day) if are_whole_days => Ok(day.later_by(time_of_day(row))),
            Some(day) => Ok(*day),
            None => {
                Err(self.error(self.line(row), columns[0], "there is no such date; correct it"))
            }
        };
        Ok(Timeline::Dates(days.iter().enumerate().map(instant).collect::<Result<_, _>>()?))
    }

    fn ask_which_is_the_time(&self, columns: &[usize]) -> Error {
        let finest = columns.iter().copied().rev().max_by_key(|&column| self.distinct(column));
        let remedy =
            Remedy::new("choose one, as with {time_column=?}").with(self.choice(finest.as_slice()));
        Error::new(format!("{} could each be the time", self.titles(columns))).remedy(remedy)
    }

    /// The times that one column gives on its own.
    fn timeline(
        &self,
        column: usize,
        options: &ReadOptions,
        notes: &mut Vec<String>,
    ) -> Result<Timeline, Error> {
        self.check(column, "a date or a number")?;
        let own = &self.columns[column];
        let values = self.values(column);
        if let Some(row) = values.iter().position(|time| !time.is_finite()) {
            return Err(self.error(
                self.line(row),
                column,
                "the time is missing; fill it in or remove the row",
            ));
        }
        if own.kind == Kind::Number {
            let dates =
                values.iter().map(|&value| date::compact(value)).collect::<Option<Vec<_>>>();
            return Ok(
                dates.map_or_else(|| Timeline::Numbers(values.into_owned()), Timeline::Dates)
            );
        }
        if own.moments.is_empty() {
            return Ok(if own.is_span { Timeline::Spans } else { Timeline::Dates }(
                own.instants.clone(),
            ));
        }
        let moments: Vec<Moment> = own.moments.iter().flatten().copied().collect();
        let of_rows = |read: &dyn Fn(Moment) -> Option<Instant>| {
            let known: Vec<Option<Instant>> =
                own.moments.iter().map(|moment| moment.and_then(read)).collect();
            let instant = |(row, &place): (usize, &f64)| known[place as usize].ok_or(row);
            values.iter().enumerate().map(instant).collect::<Result<Vec<Instant>, usize>>()
        };
        if moments.iter().all(|moment| moment.is_span()) {
            let in_hours = of_rows(&|moment| moment.month_first).unwrap_or_default();
            let in_minutes = of_rows(&as_minutes).unwrap_or_default();
            // Beside 1:00:00, 20:00 may be minutes and seconds. The order of the rows tells.
            let falls =
                |spans: &[Instant]| spans.windows(2).filter(|pair| pair[1] < pair[0]).count();
            let are_minutes = falls(&in_minutes) < falls(&in_hours);
            notes.extend(
                are_minutes.then(|| "times such as 20:00 read as minutes and seconds".into()),
            );
            return Ok(Timeline::Spans(if are_minutes { in_minutes } else { in_hours }));
        }
        let month_first = of_rows(&|moment| moment.month_first);
        if moments.iter().all(|moment| moment.month_first == moment.day_first) {
            return Ok(Timeline::Dates(month_first.unwrap_or_default()));
        }
        let (dates, first) = match (options.dates, month_first, of_rows(&|moment| moment.day_first))
        {
            (None, Ok(by_month), Ok(by_day)) => {
                let row = by_month
                    .iter()
                    .zip(&by_day)
                    .take_while(|(a, b)| a == b)
                    .count()
                    .min(self.rows() - 1);
                let error = self.error(
                    self.line(row),
                    column,
                    "these dates can be read day first or month first",
                );
                return Err(error.remedy(ASK_FOR_THE_ORDER));
            }
            (None | Some(DateOrder::MonthFirst), Ok(dates), _) => (dates, "month"),
            (None | Some(DateOrder::DayFirst), _, Ok(dates)) => (dates, "day"),
            (_, by_month, by_day) => {
                let row = by_month.err().max(by_day.err()).unwrap_or(0);
                let problem = "this date has day and month in another order than was expected";
                return Err(self
                    .error(self.line(row), column, problem)
                    .remedy("write all dates alike, and check {dates}"));
            }
        };
        notes.push(format!("dates {first} first"));
        Ok(Timeline::Dates(dates))
    }

    /// The times that the names of `columns` spell, and the places of the columns in order of time.
    pub(super) fn header_times(
        &self,
        columns: &[usize],
        options: &ReadOptions,
    ) -> Result<(Timeline, Vec<usize>), Error> {
        let (times, give_only_the_order) = self.spelled_times(columns, options)?;
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by(|&a, &b| times.compare(a, b));
        if let Some(pair) = order.windows(2).find(|pair| times.compare(pair[0], pair[1]).is_eq()) {
            return Err(self.error(
                self.line(0).saturating_sub(1),
                columns[pair[1]],
                "this time heads two columns; keep one",
            ));
        }
        Ok((if give_only_the_order { Timeline::Steps } else { times }, order))
    }

    /// Also returns whether they only number the columns.
    fn spelled_times(
        &self,
        columns: &[usize],
        options: &ReadOptions,
    ) -> Result<(Timeline, bool), Error> {
        let names = || columns.iter().map(|&column| self.columns[column].name.as_str());
        let number = |name: &str| {
            number::parse(name.replace(',', ".").as_bytes(), Decimal::Point)
                .filter(|time| time.is_finite())
        };
        if let Some(times) = names().map(number).collect::<Option<Vec<f64>>>() {
            if let Some(dates) = times.iter().map(|&time| date::compact(time)).collect() {
                return Ok((Timeline::Dates(dates), false));
            }
            let mut sorted = times.clone();
            sorted.sort_by(f64::total_cmp);
            return Ok((
                Timeline::Numbers(times),
                sorted.windows(2).all(|pair| pair[1] - pair[0] == 1.0),
            ));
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
            let numbers = names().map(|name| numbered(name).map(f64::from)).collect::<Option<_>>();
            return Ok((numbers.map_or(Timeline::Steps, Timeline::Numbers), true));
        }
        let moments =
            names().map(|name| date::parse(name).filter(|moment| moment.form != Form::Month));
        let Some(moments) = moments.collect::<Option<Vec<_>>>() else {
            return Ok((Timeline::Steps, true));
        };
        let under = |order| {
            moments.iter().map(|moment| moment.resolve(Some(order))).collect::<Option<Vec<_>>>()
        };
        let instants = match (
            options.dates.and_then(under),
            under(DateOrder::MonthFirst),
            under(DateOrder::DayFirst),
        ) {
            (Some(instants), ..) | (_, Some(instants), None) | (_, None, Some(instants)) => {
                instants
            }
            (_, Some(instants), Some(same)) if instants == same => instants,
            _ => {
                return Err(Error::new("the header's dates can be read day first or month first")
                    .remedy(ASK_FOR_THE_ORDER));
            }
        };
        let are_spans = moments.iter().all(|moment| moment.is_span());
        Ok((if are_spans { Timeline::Spans(instants) } else { Timeline::Dates(instants) }, false))
    }
}

/// A span, where two bare numbers are minutes and seconds.
fn as_minutes(moment: Moment) -> Option<Instant> {
    let nanoseconds = moment.month_first?.since(Instant::default());
    let divisor = if moment.form == Form::ShortSpan { HOUR / MINUTE } else { 1 };
    Some(Instant::default().later_by(nanoseconds / divisor))
}
