//! The batch and its checks.

use crate::facts::Facts;
use crate::{Error, Path};
use serde::{Deserialize, Serialize};
use sigmoments_run::{Run, limits, require, require_count};
use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

/// The type of a path's values: `f32` or `f64`.
pub trait Coordinate: num_traits::Float + Debug + Send + Sync + 'static {
    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn widen(self) -> f64;
}

impl<T: num_traits::Float + Into<f64> + Debug + Send + Sync + 'static> Coordinate for T {
    #[inline(always)]
    fn of(value: f64) -> Self {
        <T as num_traits::NumCast>::from(value).unwrap_or_else(T::nan)
    }

    #[inline(always)]
    fn widen(self) -> f64 {
        self.into()
    }
}

/// One or more paths with the same channels. Cloning shares the values.
#[derive(Clone)]
pub struct Batch<T = f64> {
    values: Arc<dyn AsRef<[T]> + Send + Sync>,
    /// Path `i` has the points `bounds[i]..bounds[i + 1]`.
    bounds: Arc<[usize]>,
    channels: usize,
    pub(crate) times: Option<Arc<Vec<f64>>>,
    pub(crate) facts: Facts,
}

/// The size of a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dimensions {
    /// The number of paths.
    pub paths: usize,
    /// The number of channels.
    pub channels: usize,
    /// The points of the shortest path.
    pub min_length: usize,
    /// The points of the longest path.
    pub max_length: usize,
}

impl std::fmt::Display for Dimensions {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { paths, channels, min_length, max_length } = *self;
        let plural = |count| if count == 1 { "" } else { "s" };
        write!(formatter, "{paths} path{} of ", plural(paths))?;
        if min_length < max_length {
            write!(formatter, "{min_length} to ")?;
        }
        write!(formatter, "{max_length} point{}", plural(max_length))?;
        write!(formatter, " in {channels} channel{}", plural(channels))
    }
}

fn all_finite<T: Coordinate>(values: &[T]) -> bool {
    // x · 0 is 0 or NaN. Sums of it vectorize, which a search does not.
    let (chunks, rest) = values.as_chunks::<16>();
    let mut sums = [T::zero(); 16];
    for chunk in chunks {
        sums = std::array::from_fn(|i| sums[i] + chunk[i] * T::zero());
    }
    sums.iter().chain(rest).all(|value| value.is_finite())
}

impl<T: Coordinate> Batch<T> {
    /// Takes `values`, laid out (path, point, channel), as paths of the given `lengths`.
    ///
    /// Any owner of a slice will do, and it is not copied.
    pub fn new(
        values: impl AsRef<[T]> + Send + Sync + 'static,
        channels: usize,
        lengths: impl IntoIterator<Item = usize>,
    ) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        let mut points = 0usize;
        let ends = lengths.into_iter().map(|length| {
            points = points.saturating_add(length);
            points
        });
        let bounds: Arc<[usize]> = std::iter::once(0).chain(ends).collect();
        if bounds.len() == 1 {
            return Err(Error::NoPaths);
        }
        if let Some(path) = bounds.windows(2).position(|pair| pair[0] == pair[1]) {
            return Err(Error::EmptyPath { path });
        }
        if points.checked_mul(channels) != Some(values.as_ref().len()) {
            return Err(Error::Shape { values: values.as_ref().len(), points, channels });
        }
        let batch = Self {
            values: Arc::new(values),
            bounds,
            channels,
            times: None,
            facts: Facts::default(),
        };
        batch.check_finite()?;
        Ok(batch)
    }

    /// Takes `values` as an array shaped `[paths, points, channels]`.
    pub fn from_array(
        values: impl AsRef<[T]> + Send + Sync + 'static,
        [paths, points, channels]: [usize; 3],
    ) -> Result<Self, Error> {
        // One path too many is enough to fail the checks, however many the shape claims.
        let paths = paths.min(values.as_ref().len() + 1);
        Self::new(values, channels, std::iter::repeat_n(points, paths))
    }

    /// Copies paths, each laid out (point, channel).
    pub fn from_paths<P: AsRef<[T]>>(
        channels: usize,
        paths: impl IntoIterator<Item = P>,
    ) -> Result<Self, Error> {
        let mut values = Vec::new();
        let mut lengths = Vec::new();
        for path in paths {
            values.extend_from_slice(path.as_ref());
            lengths.push(path.as_ref().len().div_ceil(channels.max(1)));
        }
        Self::new(values, channels, lengths)
    }

    /// Gives every point a time, path after path. Without times, point `i` is at time `i`.
    pub fn with_times(mut self, times: Vec<f64>) -> Result<Self, Error> {
        if times.len() != self.points() {
            return Err(Error::TimeCount { times: times.len(), points: self.points() });
        }
        for (path, bounds) in self.bounds.windows(2).enumerate() {
            let own = &times[bounds[0]..bounds[1]];
            let in_order =
                |i: usize| (own[i] - own[0]).is_finite() && (i == 0 || own[i - 1] < own[i]);
            if let Some(point) = (0..own.len()).find(|&i| !in_order(i)) {
                return Err(Error::TimeOrder { path, point, time: own[point] });
            }
        }
        self.times = Some(Arc::new(times));
        self.facts.is_dated = false;
        Ok(self)
    }

    /// Forgets the sampling times.
    pub fn without_times(self) -> Self {
        Self { times: None, facts: Facts { is_dated: false, ..self.facts }, ..self }
    }

    fn check_finite(&self) -> Result<(), Error> {
        const PIECE: usize = 1 << 16;
        let run = Run::default();
        let values = self.values();
        let check = |(): &mut (), piece| if all_finite(piece) { Ok(()) } else { Err(()) };
        let stage = run.stage("checking", 0);
        if stage
            .share(2.0 * values.len() as f64, values.chunks(PIECE), <()>::default, check)
            .is_ok()
        {
            return Ok(());
        }
        let index = self.values().iter().take_while(|value| value.is_finite()).count();
        let point = index / self.channels;
        let channel = index % self.channels;
        let path = self.bounds.partition_point(|&start| start <= point) - 1;
        let value = self.values()[index].widen();
        Err(Error::NotFinite { path, point: point - self.bounds[path], channel, value })
    }

    /// The number of paths, at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a batch is never empty")]
    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of points in all paths together.
    pub fn points(&self) -> usize {
        self.bounds[self.len()]
    }

    /// All values, laid out (path, point, channel).
    pub fn values(&self) -> &[T] {
        (*self.values).as_ref()
    }

    /// The time of every point, if times were given.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_ref().map(|times| times.as_slice())
    }

    /// Each path's number of points.
    pub fn lengths(&self) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.bounds.windows(2).map(|pair| pair[1] - pair[0])
    }

    /// The counts of paths, channels and points.
    pub fn shape(&self) -> Dimensions {
        Dimensions {
            paths: self.len(),
            channels: self.channels,
            min_length: self.lengths().min().unwrap_or(0),
            max_length: self.lengths().max().unwrap_or(0),
        }
    }

    /// The path at `index`.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    #[inline]
    pub fn path(&self, index: usize) -> Path<'_, T> {
        self.part(self.values(), &self.bounds[index..index + 2])
    }

    #[inline]
    fn part<'a>(&'a self, values: &'a [T], bounds: &[usize]) -> Path<'a, T> {
        Path {
            values: &values[bounds[0] * self.channels..bounds[1] * self.channels],
            channels: self.channels,
            times: self.times().map(|times| &times[bounds[0]..bounds[1]]),
            instants: self
                .instants()
                .filter(|_| self.is_dated())
                .map(|own| &own[bounds[0]..bounds[1]]),
        }
    }

    /// The places of a path's points among those of all paths.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    #[inline]
    pub fn points_of(&self, index: usize) -> Range<usize> {
        self.bounds[index]..self.bounds[index + 1]
    }

    /// The paths in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Path<'_, T>> + Clone {
        let values = self.values();
        self.bounds.windows(2).map(move |bounds| self.part(values, bounds))
    }

    /// Copies paths into a new batch. If any has times, all get them. Records are not copied.
    pub fn collect<'a>(paths: impl Iterator<Item = Path<'a, T>> + Clone) -> Result<Self, Error> {
        let channels = paths.clone().next().ok_or(Error::NoPaths)?.channels;
        if let Some(other) = paths.clone().find(|path| path.channels != channels) {
            return Err(Error::Channels(channels, other.channels));
        }
        let mut values = Vec::with_capacity(paths.clone().map(|path| path.values.len()).sum());
        paths.clone().for_each(|path| values.extend_from_slice(path.values));
        let batch = Self::new(values, channels, paths.clone().map(|path| path.len()))?;
        if paths.clone().all(|path| path.times.is_none()) {
            return Ok(batch);
        }
        if paths.clone().all(|path| path.instants.is_some()) {
            let mut instants = Vec::with_capacity(batch.points());
            paths.for_each(|path| instants.extend_from_slice(path.instants.unwrap_or_default()));
            return batch.with_instants(instants);
        }
        let mut times = Vec::with_capacity(batch.points());
        paths.for_each(|path| times.extend((0..path.len()).map(|point| path.distinct_time(point))));
        batch.with_times(times)
    }

    /// The paths at `indices`, in that order.
    pub fn select(&self, indices: &[usize]) -> Result<Self, Error> {
        for &index in indices {
            require(
                index < self.len(),
                "a path's index",
                index,
                format_args!("below {}", self.len()),
            )?;
        }
        self.gather(indices.iter().map(|&index| (index, 0..self.points_of(index).len())))
    }

    /// These paths, followed by those of `other`.
    pub fn concat(&self, other: &Self) -> Result<Self, Error> {
        Self::join(&[self, other])
    }

    /// Each path as one point that lists all its values. The paths must be equally long.
    pub fn flattened(&self) -> Result<Self, Error> {
        let Dimensions { paths, channels, min_length, max_length } = self.shape();
        if min_length != max_length {
            return Err(Error::Ragged(min_length, max_length));
        }
        Ok(Self {
            values: self.values.clone(),
            bounds: (0..=paths).collect(),
            channels: channels * max_length,
            times: None,
            facts: Facts::default(),
        })
    }

    /// The same paths in another float type.
    pub fn cast<U: Coordinate>(&self) -> Result<Batch<U>, Error> {
        if let Some(same) = (self as &dyn std::any::Any).downcast_ref::<Batch<U>>() {
            return Ok(same.clone());
        }
        self.map_points(self.channels, |path, point, out| {
            out.extend(path.point(point).iter().map(|value| U::of(value.widen())));
        })
    }

    /// Replaces each point by the `channels` values that `write(path, point, out)` pushes.
    /// Lengths, times and records are kept, and so are the marks of missing values if they still fit.
    pub fn map_points<U: Coordinate>(
        &self,
        channels: usize,
        mut write: impl FnMut(Path<'_, T>, usize, &mut Vec<U>),
    ) -> Result<Batch<U>, Error> {
        let mut values = allocate(self.points() as f64, channels)?;
        for path in self.iter() {
            (0..path.len()).for_each(|point| write(path, point, &mut values));
        }
        let missing = self.facts.missing.clone().filter(|_| channels == self.channels);
        let facts = Facts { missing, ..self.facts.clone() };
        Ok(Batch {
            times: self.times.clone(),
            facts,
            ..Batch::new(values, channels, self.lengths())?
        })
    }
}

/// Room for a transformed batch, if it is within the limit.
pub(crate) fn allocate<T>(points: f64, channels: usize) -> Result<Vec<T>, Error> {
    let what = || format!("{points} points of {channels} channels");
    let count =
        limits::fit::<T>(points * channels as f64, what, "use fewer lags, points or paths")?;
    require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
    Ok(Vec::with_capacity(count))
}

impl<T: Coordinate> PartialEq for Batch<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: Coordinate> Debug for Batch<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_list().entries(self.iter()).finish()
    }
}
