//! What a file held.

use crate::date::{self, Form};
use crate::options::{listed, same_name};
use crate::words::canonical;
use crate::{DateOrder, Error};
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::{Remedy, Spelling};

/// What a dataset's times are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Clock {
    /// Each point's place in the file. They have gaps where points were missing.
    Steps,
    /// Numbers from the file.
    Numbers,
    /// Dates, in days since 1970, or durations in days. [`Batch::instants`] has the dates exactly.
    Dates,
}

/// Paths, with what the file said about them.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// Where the paths came from.
    pub name: String,
    /// The paths, with their ids, subjects, attributes, dates and missing values.
    pub paths: Batch,
    /// The channels' names, if the file gave any.
    pub channel_names: Option<Vec<String>>,
    /// Each path's class, if the file gave any.
    pub labels: Option<Vec<String>>,
    /// What the paths' times are.
    pub clock: Clock,
    /// How the file was read, in short phrases.
    pub notes: Vec<String>,
    /// Other ways in which it might be meant.
    pub hints: Vec<Remedy>,
}

impl From<Batch> for Dataset {
    fn from(paths: Batch) -> Self {
        let clock = if paths.times().is_some() { Clock::Numbers } else { Clock::Steps };
        Self {
            name: "the sample".into(),
            paths,
            channel_names: None,
            labels: None,
            clock,
            notes: Vec::new(),
            hints: Vec::new(),
        }
    }
}

impl Dataset {
    pub(crate) fn fail(&self, problem: impl Into<Error>) -> Error {
        problem.into().in_file(&self.name)
    }

    /// The notes, and then the hints with their options as `spelling` writes them.
    pub fn reading(&self, spelling: Spelling) -> Vec<String> {
        let hints = self.hints.iter().map(|hint| hint.worded(spelling));
        self.notes.iter().cloned().chain(hints).collect()
    }

    /// Each class with its number of paths, in order of appearance.
    pub fn classes(&self) -> Vec<(&str, usize)> {
        let mut places = std::collections::HashMap::new();
        let mut classes = Vec::new();
        for label in self.labels.iter().flatten() {
            let place = *places.entry(label).or_insert(classes.len());
            if place == classes.len() {
                classes.push((label.as_str(), 0));
            }
            classes[place].1 += 1;
        }
        classes
    }

    /// The paths of one class. Letter case matters only where two classes differ by it.
    pub fn class(&self, label: &str) -> Result<Self, Error> {
        let Some(labels) = &self.labels else {
            return Err(self.fail(
                Error::new("there are no class labels")
                    .remedy("name their column, or an npz file's array, with {label_column}"),
            ));
        };
        let wanted = canonical(label);
        let classes = self.classes();
        let mut alike: Vec<&str> =
            classes.iter().map(|class| class.0).filter(|class| same_name(class, &wanted)).collect();
        if alike.len() > 1 {
            alike.retain(|&class| class == wanted);
        }
        let [class] = alike[..] else {
            return Err(self.fail(Error::new(format!(
                "there is no class {label}; choose from {}",
                listed(classes.iter().map(|class| class.0))
            ))));
        };
        let members: Vec<usize> = (0..labels.len()).filter(|&path| labels[path] == class).collect();
        let paths = self.paths.select(&members).and_then(|part| part.taken_from(&self.paths, 0));
        let paths = paths.map_err(|error| self.fail(error))?;
        Ok(Self {
            name: format!("class {class} of {}", self.name),
            paths,
            labels: None,
            ..self.clone()
        })
    }

    /// What comes before `at`, and the rest: points if there is one series, and otherwise paths.
    ///
    /// `at` is a date, or the number of the first row of the second part, counted from 1. A series
    /// whose times are numbers is split at that time instead. A date without an offset is local.
    pub fn split(&self, at: &str, dates: Option<DateOrder>) -> Result<[Self; 2], Error> {
        let series = self.paths.len() == 1;
        let path = self.paths.path(0);
        let count = self.count_before(at, dates).map_err(|error| self.fail(error))?;
        let total = if series { path.len() } else { self.paths.len() };
        if !(1..total).contains(&count) {
            return Err(self.fail(Error::new(format!(
                "splitting at {at} leaves one side empty; choose a place inside the data"
            ))));
        }
        let part = |side: &str, range: std::ops::Range<usize>| {
            let points_before = if series { range.start } else { 0 };
            let paths = if series {
                self.paths.gather([(0, range)].into_iter())
            } else {
                self.paths.select(&range.collect::<Vec<_>>())
            };
            let paths = paths.and_then(|part| part.taken_from(&self.paths, points_before));
            Ok::<_, Error>(Self {
                name: format!("{} {side} {at}", self.name),
                paths: paths.map_err(|error| self.fail(error))?,
                labels: None,
                ..self.clone()
            })
        };
        Ok([part("before", 0..count)?, part("from", count..total)?])
    }

    /// How many points of the one series, or how many paths, come before `at`.
    fn count_before(&self, at: &str, dates: Option<DateOrder>) -> Result<usize, Error> {
        let is_series = self.paths.len() == 1;
        let path = self.paths.path(0);
        let before =
            |time: f64| (0..path.len()).take_while(|&point| path.time(point) < time).count();
        let has_dates =
            is_series && (self.clock == Clock::Dates || self.paths.instants().is_some());
        let compact = at
            .parse()
            .ok()
            .and_then(date::compact)
            .filter(|_| has_dates && self.paths.points() < at.parse().unwrap_or(0));
        match (at.parse::<f64>(), compact) {
            (Ok(time), _) if is_series && self.clock == Clock::Numbers => return Ok(before(time)),
            (Ok(row), None) if row.fract() == 0.0 => return Ok((row - 1.0) as usize),
            _ if !has_dates => {
                return Err(Error::new(format!(
                    "only one dated series can be split at {at}; give a row number"
                )));
            }
            _ => {}
        }
        let moment = date::parse(at);
        let Some(instant) = compact.or_else(|| moment?.resolve(dates)) else {
            return Err(Error::new(format!("{at} is not a clear date; write it like 2024-01-31")));
        };
        let Some(instants) = self.paths.instants() else { return Ok(before(instant.days())) };
        let is_zoned = moment.is_some_and(|moment| moment.form == Form::Zoned);
        let on_its_clock = instants.iter().map(|&own| if is_zoned { own } else { own.local() });
        Ok(on_its_clock.take_while(|own| own.since(instant) < 0).count())
    }
}
