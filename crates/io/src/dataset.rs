//! What a file held.

use crate::options::{listed, same_name};
use crate::{DateOrder, Error, date, number};
use sigmoments_path::Batch;
use sigmoments_run::{Remedy, Spelling};

/// What a dataset's times are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// Each point's place in the file. They have gaps where points were missing.
    Steps,
    /// Numbers from the file.
    Numbers,
    /// Dates, in days since 1970.
    Dates,
}

/// Paths, with what the file said about them.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// Where the paths came from.
    pub name: String,
    /// The paths.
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
    fn fail(&self, problem: impl Into<Error>) -> Error {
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
            return Err(self.fail(Error::new("there are no class labels").remedy(
                "name their column, or an npz file's numeric array, with {label_column}",
            )));
        };
        let wanted = number::canonical_label(label.trim());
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
        let paths = self.paths.select(&members).map_err(|error| self.fail(error))?;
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
    /// whose times are numbers is split at that time instead.
    pub fn split(&self, at: &str, dates: Option<DateOrder>) -> Result<[Self; 2], Error> {
        let series = self.paths.len() == 1;
        let path = self.paths.path(0);
        let before =
            |time: f64| (0..path.len()).take_while(|&point| path.time(point) < time).count();
        let count = match (at.parse::<f64>(), self.clock) {
            (Ok(time), Clock::Numbers) if series => before(time),
            (Ok(row), _) if row.fract() == 0.0 && date::compact(row).is_nan() => {
                (row - 1.0) as usize
            }
            (_, Clock::Dates) if series => {
                match date::parse(at).and_then(|moment| moment.resolve(dates)) {
                    Some(time) => before(time),
                    None => {
                        return Err(self.fail(Error::new(format!(
                            "{at} is not a clear date; write it like 2024-01-31"
                        ))));
                    }
                }
            }
            _ => {
                return Err(self.fail(Error::new(format!(
                    "only one dated series can be split at {at}; give a row number"
                ))));
            }
        };
        let total = if series { path.len() } else { self.paths.len() };
        if !(1..total).contains(&count) {
            return Err(self.fail(Error::new(format!(
                "splitting at {at} leaves one side empty; choose a place inside the data"
            ))));
        }
        let part = |side: &str, range: std::ops::Range<usize>| {
            let paths = if series {
                Batch::collect([path.slice(range)].into_iter())
            } else {
                self.paths.select(&range.collect::<Vec<_>>())
            };
            Ok::<_, Error>(Self {
                name: format!("{} {side} {at}", self.name),
                paths: paths.map_err(|error| self.fail(error))?,
                labels: None,
                ..self.clone()
            })
        };
        Ok([part("before", 0..count)?, part("from", count..total)?])
    }

    /// Makes two datasets comparable. Channels are matched by name, and times are dropped if they
    /// are of different kinds, since days cannot be compared with step numbers.
    pub fn align(&mut self, other: &mut Self) -> Result<(), Error> {
        other.match_channels(self)?;
        self.channel_names = self
            .channel_names
            .take()
            .filter(|names| names != &["value"])
            .or(other.channel_names.clone());
        if self.clock != other.clock {
            for dataset in [self, other].into_iter().filter(|dataset| dataset.clock != Clock::Steps)
            {
                (dataset.paths, dataset.clock) =
                    (dataset.paths.clone().without_times(), Clock::Steps);
                dataset.notes.push(
                    "its times were set aside, as the other sample has none of that kind".into(),
                );
            }
        }
        Ok(())
    }

    /// Puts our channels in the order of `model`'s.
    pub(crate) fn match_channels(&mut self, model: &Self) -> Result<(), Error> {
        let count = self.paths.channels();
        let wanted_count = model.paths.channels();
        if count != wanted_count {
            let problem = format!("it has {count} channels, and {} has {wanted_count}", model.name);
            return Err(self.fail(
                Error::new(problem)
                    .remedy("pick the same ones with {columns}, or give an array's {axes}"),
            ));
        }
        let (Some(names), Some(wanted)) = (&self.channel_names, &model.channel_names) else {
            return Ok(());
        };
        if names.iter().zip(wanted).all(|(a, b)| same_name(a, b)) {
            return Ok(());
        }
        let mut order: Vec<usize> = Vec::new();
        for name in wanted {
            order.extend(
                (0..count)
                    .find(|channel| same_name(&names[*channel], name) && !order.contains(channel)),
            );
        }
        if order.is_empty() {
            self.notes
                .push(format!("its channels were matched by position with {}", listed(wanted)));
            return Ok(());
        }
        if order.len() < count {
            let problem = format!(
                "its channels are {}, and those of {} are {}",
                listed(names),
                model.name,
                listed(wanted)
            );
            return Err(self.fail(
                Error::new(problem).remedy("rename them, or pick the shared ones with {columns}"),
            ));
        }
        self.notes.push("its channels were put in the other's order, by name".into());
        self.keep_channels(&order)
    }

    fn keep_channels(&mut self, channels: &[usize]) -> Result<(), Error> {
        self.paths = self.paths.map_points(channels.len(), |path, point, out| {
            out.extend(channels.iter().map(|&c| path.point(point)[c]))
        })?;
        self.channel_names = self
            .channel_names
            .take()
            .map(|names| channels.iter().map(|&c| names[c].clone()).collect());
        Ok(())
    }

    /// Applies a choice of columns to channels that have no names. They are picked by number or, if there
    /// are just as many as names were given, take those names.
    pub(crate) fn with_columns(mut self, wanted: &[String]) -> Result<Self, Error> {
        let count = self.paths.channels();
        let number = |name: &String| {
            name.trim()
                .parse::<usize>()
                .ok()
                .filter(|number| (1..=count).contains(number))
                .map(|number| number - 1)
        };
        match wanted.iter().map(number).collect::<Option<Vec<usize>>>() {
            _ if wanted.is_empty() => {}
            Some(channels) => self.keep_channels(&channels)?,
            None if wanted.len() == count => self.channel_names = Some(wanted.to_vec()),
            None => {
                return Err(Error::new(format!("its {count} channels have no names"))
                    .remedy("give {columns} as numbers from 1"));
            }
        }
        Ok(self)
    }
}
