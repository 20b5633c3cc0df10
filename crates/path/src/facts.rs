//! What is known of a batch beside its values and times.

use crate::{Batch, Coordinate, Error, Instant};
use serde::{Deserialize, Serialize};
use sigmoments_run::require;
use std::ops::Range;
use std::sync::Arc;

/// What is known of each path as a whole. Every list has an entry for each path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Records {
    /// The paths' names.
    pub ids: Option<Vec<String>>,
    /// Whom each path was recorded from. One subject's paths are not independent.
    pub subjects: Option<Vec<String>>,
    /// Anything else, such as a site or an age, that can serve as strata or as a covariate.
    pub attributes: Vec<Attribute>,
    /// The larger batch that these paths were taken from, such as a table of several classes.
    pub part_of: Option<Whole>,
}

/// A batch that another was taken from. Parts of one whole share their subjects and their clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Whole {
    /// A digest of its values, which tells it from other batches.
    pub digest: u64,
    /// If it is one series, how many of its points come before the part.
    pub points_before: usize,
}

/// One named value for each path, as text. A missing one is empty.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// Its value on each path.
    pub values: Vec<String>,
}

/// Which values were missing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    /// For each value, whether it was filled in.
    pub filled: Vec<bool>,
    /// For each point, how many points just before it were wholly missing, and are left out.
    pub skipped: Vec<u32>,
}

/// Shared, so that a batch stays cheap to clone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub records: Option<Arc<Records>>,
    pub missing: Option<Arc<Missing>>,
    /// Each point's date.
    pub instants: Option<Arc<Vec<Instant>>>,
    /// Whether the times are those dates. If not, the dates only name the points.
    pub is_dated: bool,
}

impl Records {
    fn lists(&self) -> impl Iterator<Item = &Vec<String>> {
        self.ids.iter().chain(&self.subjects).chain(self.attributes.iter().map(|own| &own.values))
    }

    /// The values of the attribute with this name, in any letter case.
    pub fn attribute(&self, name: &str) -> Option<&[String]> {
        let exactly = self.attributes.iter().find(|own| own.name == name);
        let loosely = || {
            self.attributes.iter().find(|own| own.name.to_lowercase() == name.trim().to_lowercase())
        };
        exactly.or_else(loosely).map(|own| own.values.as_slice())
    }

    fn select(&self, paths: impl Iterator<Item = usize> + Clone) -> Self {
        let select = |list: &Vec<String>| paths.clone().map(|path| list[path].clone()).collect();
        let attribute =
            |own: &Attribute| Attribute { name: own.name.clone(), values: select(&own.values) };
        Self {
            ids: self.ids.as_ref().map(select),
            subjects: self.subjects.as_ref().map(select),
            attributes: self.attributes.iter().map(attribute).collect(),
            part_of: self.part_of,
        }
    }

    /// What all of `parts` know, one after another.
    fn join(parts: &[&Self]) -> Self {
        let join = |list: &dyn Fn(&Self) -> Option<&[String]>| {
            parts
                .iter()
                .map(|part| list(part))
                .collect::<Option<Vec<_>>>()
                .map(|lists| lists.concat())
        };
        let attribute = |own: &Attribute| {
            Some(Attribute {
                name: own.name.clone(),
                values: join(&|part| part.attribute(&own.name))?,
            })
        };
        Self {
            ids: join(&|part| part.ids.as_deref()),
            subjects: join(&|part| part.subjects.as_deref()),
            attributes: parts
                .iter()
                .take(1)
                .flat_map(|first| &first.attributes)
                .filter_map(attribute)
                .collect(),
            part_of: None,
        }
    }
}

impl<T: Coordinate> Batch<T> {
    /// Gives the paths their ids, subjects and attributes.
    pub fn with_records(mut self, records: Records) -> Result<Self, Error> {
        for list in records.lists() {
            let name = "the number of ids, subjects or values of an attribute";
            require(
                list.len() == self.len(),
                name,
                list.len(),
                format_args!("{}, one per path", self.len()),
            )?;
        }
        self.facts.records = Some(Arc::new(records));
        Ok(self)
    }

    /// The paths' ids, subjects and attributes, as far as they are known.
    pub fn records(&self) -> &Records {
        static NONE: Records =
            Records { ids: None, subjects: None, attributes: Vec::new(), part_of: None };
        self.facts.records.as_deref().unwrap_or(&NONE)
    }

    /// Records that these paths were taken from `whole`, after this many of its points.
    pub fn taken_from(self, whole: &Self, points_before: usize) -> Result<Self, Error> {
        let part_of = match whole.records().part_of {
            Some(own) => Whole { points_before: own.points_before + points_before, ..own },
            None => Whole { digest: whole.digest(), points_before },
        };
        let records = Records { part_of: Some(part_of), ..self.records().clone() };
        self.with_records(records)
    }

    /// It is stored with a dataset, so it cannot be the standard hasher's, which may change.
    fn digest(&self) -> u64 {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        let mix = |digest: u64, value: &T| {
            (digest.rotate_left(23) ^ value.widen().to_bits()).wrapping_mul(ODD)
        };
        self.values().iter().fold(ODD, mix)
    }

    /// Says which values were missing.
    pub fn with_missing(mut self, missing: Missing) -> Result<Self, Error> {
        let fits =
            missing.filled.len() == self.values().len() && missing.skipped.len() == self.points();
        require(
            fits,
            "the number of marks for missing values",
            missing.filled.len(),
            "one per value and point",
        )?;
        self.facts.missing = Some(Arc::new(missing));
        Ok(self)
    }

    /// Which values were missing, if any were.
    pub fn missing(&self) -> Option<&Missing> {
        self.facts.missing.as_deref()
    }

    /// The points of `path` from the first at which `channel` was observed to the last. Beyond
    /// them, its values only repeat the nearest. If it was never observed, it is the first point.
    pub fn observed(&self, path: usize, channel: usize) -> Range<usize> {
        let points = self.points_of(path);
        let Some(missing) = self.missing() else { return 0..points.len() };
        let is_observed =
            |point: &usize| !missing.filled[(points.start + point) * self.channels() + channel];
        let first = (0..points.len()).find(is_observed).unwrap_or(0);
        first..(0..points.len()).rfind(is_observed).unwrap_or(0) + 1
    }

    /// Gives every point an exact date, path after path. Its time is then in days since 1970, and
    /// durations are exact however far from 1970 they lie.
    pub fn with_instants(self, instants: Vec<Instant>) -> Result<Self, Error> {
        let mut batch = self.named_by_instants(instants)?;
        let instants = batch.instants().unwrap_or_default();
        for path in 0..batch.len() {
            let own = &instants[batch.points_of(path)];
            if let Some(step) = own.windows(2).position(|pair| pair[1].since(pair[0]) <= 0) {
                return Err(Error::TimeOrder { path, point: step + 1, time: own[step + 1].days() });
            }
        }
        batch.times = Some(Arc::new(instants.iter().map(|instant| instant.days()).collect()));
        batch.facts.is_dated = true;
        Ok(batch)
    }

    /// Gives every point a date that only names it. The times stay as they are.
    pub fn named_by_instants(mut self, instants: Vec<Instant>) -> Result<Self, Error> {
        if instants.len() != self.points() {
            return Err(Error::TimeCount { times: instants.len(), points: self.points() });
        }
        self.facts.instants = Some(Arc::new(instants));
        self.facts.is_dated = false;
        Ok(self)
    }

    /// Every point's date, if dates were given. They are kept when the times are replaced.
    pub fn instants(&self) -> Option<&[Instant]> {
        self.facts.instants.as_deref().map(Vec::as_slice)
    }

    /// Whether the times are the [`instants`](Self::instants).
    pub fn is_dated(&self) -> bool {
        self.facts.is_dated
    }

    /// Replaces the times by each point's place in its path, where missing points count too.
    pub fn in_steps(self) -> Result<Self, Error> {
        let Some(Missing { skipped, .. }) =
            self.missing().filter(|own| own.skipped.iter().any(|&count| count > 0))
        else {
            return Ok(self.without_times());
        };
        let places = (0..self.len()).flat_map(|path| {
            skipped[self.points_of(path)].iter().scan(-1.0, |place, &skipped| {
                *place += 1.0 + f64::from(skipped);
                Some(*place)
            })
        });
        let places = places.collect();
        self.with_times(places)
    }

    /// A new batch of `parts`, each some points of one path, with all that is known of them.
    ///
    /// # Panics
    /// If a part is empty, or is not within the batch.
    pub fn gather(
        &self,
        parts: impl Iterator<Item = (usize, Range<usize>)> + Clone,
    ) -> Result<Self, Error> {
        let mut batch =
            Self::collect(parts.clone().map(|(path, points)| self.path(path).slice(points)))?;
        let points = parts.clone().flat_map(|(path, points)| {
            let first = self.points_of(path).start;
            first + points.start..first + points.end
        });
        if let Some(records) = &self.facts.records {
            batch = batch.with_records(records.select(parts.map(|(path, _)| path)))?;
        }
        if let Some(missing) = self.missing() {
            let of_point =
                |point: usize| &missing.filled[point * self.channels()..][..self.channels()];
            let filled = points.clone().flat_map(of_point).copied().collect();
            batch = batch.with_missing(Missing {
                filled,
                skipped: points.clone().map(|point| missing.skipped[point]).collect(),
            })?;
        }
        match self.instants() {
            Some(instants) if !self.is_dated() => {
                batch.named_by_instants(points.map(|point| instants[point]).collect())
            }
            _ => Ok(batch),
        }
    }

    /// The paths of `batches`, one after another, with what is known of all of them.
    pub fn join(batches: &[&Self]) -> Result<Self, Error> {
        let mut joined = Self::collect(batches.iter().flat_map(|batch| batch.iter()))?;
        if batches.iter().all(|batch| batch.facts.records.is_some()) {
            let records: Vec<&Records> = batches.iter().map(|batch| batch.records()).collect();
            joined = joined.with_records(Records::join(&records))?;
        }
        if batches.iter().any(|batch| batch.missing().is_some()) {
            let mut all = Missing { filled: Vec::new(), skipped: Vec::new() };
            for batch in batches {
                let values = all.filled.len() + batch.values().len();
                let points = all.skipped.len() + batch.points();
                all.filled.extend(batch.missing().iter().flat_map(|own| &own.filled));
                all.skipped.extend(batch.missing().iter().flat_map(|own| &own.skipped));
                all.filled.resize(values, false);
                all.skipped.resize(points, 0);
            }
            joined = joined.with_missing(all)?;
        }
        match batches.iter().map(|batch| batch.instants()).collect::<Option<Vec<_>>>() {
            Some(instants) if !joined.is_dated() => joined.named_by_instants(instants.concat()),
            _ => Ok(joined),
        }
    }

    /// Only these `channels`, in this order.
    ///
    /// # Panics
    /// If one is not below the number of channels.
    pub fn with_channels(&self, channels: &[usize]) -> Result<Self, Error> {
        let batch = self.map_points(channels.len(), |path, point, out| {
            out.extend(channels.iter().map(|&channel| path.point(point)[channel]));
        })?;
        let Some(missing) = self.missing() else { return Ok(batch) };
        let points = missing.filled.chunks_exact(self.channels());
        let filled =
            points.flat_map(|point| channels.iter().map(|&channel| point[channel])).collect();
        batch.with_missing(Missing { filled, skipped: missing.skipped.clone() })
    }
}
