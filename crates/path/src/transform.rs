//! The transforms that come before a signature or a kernel.

use crate::batch::allocate;
use crate::{Batch, Coordinate, Error, Scales};
use serde::{Deserialize, Serialize};

/// How to restart each path at a common value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rebase {
    /// Subtract the first point, so that paths start at 0.
    Subtract,
    /// Divide by the first point, so that paths start at 1. This suits prices.
    Divide,
}

/// A choice of transforms, which are always applied in the order of these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Transforms {
    /// See [`Batch::rebased`].
    pub rebase: Option<Rebase>,
    /// See [`Scales`]. They are fitted to the batch, so pool the samples first.
    pub standardize: bool,
    /// See [`Batch::lead_lag`].
    pub lead_lag: bool,
    /// See [`Batch::with_lags`].
    pub lags: usize,
    /// See [`Batch::with_time_channel`].
    pub time: bool,
    /// See [`Batch::with_basepoint`].
    pub basepoint: bool,
}

impl Transforms {
    /// The number of channels that paths with this many have once they are transformed.
    pub fn channels(&self, channels: usize) -> usize {
        let copies = self.lags.saturating_add(1).saturating_mul(if self.lead_lag { 2 } else { 1 });
        channels.saturating_mul(copies).saturating_add(usize::from(self.time))
    }

    /// The transformed batch.
    pub fn apply<T: Coordinate>(&self, batch: &Batch<T>) -> Result<Batch<T>, Error> {
        let mut batch = self.rebase.map_or_else(|| Ok(batch.clone()), |how| batch.rebased(how))?;
        if self.standardize {
            batch = Scales::fit(&batch).apply(&batch)?;
        }
        if self.lead_lag {
            batch = batch.lead_lag()?;
        }
        if self.lags > 0 {
            batch = batch.with_lags(self.lags)?;
        }
        if self.time {
            batch = batch.with_time_channel()?;
        }
        if self.basepoint { batch.with_basepoint() } else { Ok(batch) }
    }
}

impl<T: Coordinate> Batch<T> {
    /// Restarts each path at 0 or at 1.
    pub fn rebased(&self, how: Rebase) -> Result<Self, Error> {
        if how == Rebase::Divide {
            for (path, start) in self.iter().map(|path| path.point(0)).enumerate() {
                if let Some(channel) = start.iter().position(|value| value.is_zero()) {
                    return Err(Error::ZeroStart { path, channel });
                }
            }
        }
        self.map_points(self.channels(), |path, point, out| {
            out.extend(path.point(point).iter().zip(path.point(0)).map(
                |(&value, &start)| match how {
                    Rebase::Subtract => value - start,
                    Rebase::Divide => value / start,
                },
            ));
        })
    }

    /// Appends a channel that runs from 0 to exactly 1 in step with each path's times.
    pub fn with_time_channel(&self) -> Result<Self, Error> {
        self.map_points(self.channels() + 1, |path, point, out| {
            out.extend_from_slice(path.point(point));
            out.push(T::of(path.elapsed(point)));
        })
    }

    /// Point `i` becomes the points `i` to `i + lags` side by side, held at the last point.
    pub fn with_lags(&self, lags: usize) -> Result<Self, Error> {
        let channels = self.channels().saturating_mul(lags.saturating_add(1));
        self.map_points(channels, |path, point, out| {
            let last = path.steps();
            (point..=point + lags).for_each(|i| out.extend_from_slice(path.point(i.min(last))));
        })
    }

    /// Doubles the channels into (lead, lag): the lead takes each step first, and the lag follows.
    ///
    /// The area between the two is the quadratic variation. Inserted points take midpoint times.
    pub fn lead_lag(&self) -> Result<Self, Error> {
        let mut values = allocate(2.0 * self.points() as f64, 2 * self.channels())?;
        let mut times = Vec::new();
        for path in self.iter() {
            for point in 0..=2 * path.steps() {
                let lead = point.div_ceil(2);
                let lag = point / 2;
                values.extend_from_slice(path.point(lead));
                values.extend_from_slice(path.point(lag));
                times.push(path.distinct_time(lead).midpoint(path.distinct_time(lag)));
            }
        }
        let lengths = self.lengths().map(|length| 2 * length - 1);
        Self::new(values, 2 * self.channels(), lengths)?.with_times(times)
    }

    /// Puts the origin in front of each path, so that a signature sees where the path starts.
    /// Times are dropped, since the origin has none.
    pub fn with_basepoint(&self) -> Result<Self, Error> {
        let mut values = allocate((self.points() + self.len()) as f64, self.channels())?;
        for path in self.iter() {
            values.extend(std::iter::repeat_n(T::zero(), self.channels()));
            values.extend_from_slice(path.values());
        }
        Self::new(values, self.channels(), self.lengths().map(|length| length + 1))
    }

    /// Each path's steps as a path, without times. A one-point path gives one zero step.
    pub fn increments(&self) -> Result<Self, Error> {
        let mut values = Vec::with_capacity(self.values().len());
        for path in self.iter() {
            let later = &path.values()[path.steps().min(1) * self.channels()..];
            values.extend(later.iter().zip(path.values()).map(|(&to, &from)| to - from));
        }
        Self::new(values, self.channels(), self.lengths().map(|length| (length - 1).max(1)))
    }
}
