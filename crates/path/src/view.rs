//! One path of a batch.

use crate::{Coordinate, Instant};
use std::ops::Range;

/// A borrowed path with at least one point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Path<'a, T = f64> {
    pub(crate) values: &'a [T],
    pub(crate) channels: usize,
    pub(crate) times: Option<&'a [f64]>,
    /// The same times exactly, if they are dates.
    pub(crate) instants: Option<&'a [Instant]>,
}

impl<'a, T: Coordinate> Path<'a, T> {
    /// The number of points, at least 1.
    #[expect(clippy::len_without_is_empty, reason = "a path is never empty")]
    pub fn len(&self) -> usize {
        self.values.len() / self.channels
    }

    /// The number of steps, one less than the points.
    pub fn steps(&self) -> usize {
        self.len() - 1
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The values, laid out (point, channel).
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// The point at `index`, which must be below [`len`](Self::len).
    pub fn point(&self, index: usize) -> &'a [T] {
        &self.values[index * self.channels..][..self.channels]
    }

    /// The points in order.
    pub fn points(&self) -> std::slice::ChunksExact<'a, T> {
        self.values.chunks_exact(self.channels)
    }

    /// One channel's values in order.
    pub fn channel(&self, channel: usize) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        self.points().map(move |point| point[channel])
    }

    /// The time of the point at `index`: the given one, or else the index itself.
    pub fn time(&self, index: usize) -> f64 {
        self.times.map_or(index as f64, |times| times[index])
    }

    /// The time from the first point to the one at `index`. With dates, it is more precise than
    /// the difference of their [times](Self::time).
    pub fn since_start(&self, index: usize) -> f64 {
        match self.instants {
            Some(instants) => instants[index].days_since(instants[0]),
            None => self.time(index) - self.time(0),
        }
    }

    /// A time that always increases. Dates count from the path's start, as two may round to one day.
    pub(crate) fn distinct_time(&self, index: usize) -> f64 {
        if self.instants.is_some() { self.since_start(index) } else { self.time(index) }
    }

    /// The time from the first point to the last.
    pub fn duration(&self) -> f64 {
        self.since_start(self.steps())
    }

    /// The share of the duration that has passed at `index`: 0 at first, exactly 1 at the end.
    pub fn elapsed(&self, index: usize) -> f64 {
        if index == 0 { 0.0 } else { self.since_start(index) / self.duration() }
    }

    /// The part with the given points.
    ///
    /// # Panics
    /// If the range is empty or reaches past the end.
    pub fn slice(&self, points: Range<usize>) -> Self {
        assert!(!points.is_empty(), "a path needs a point");
        Self {
            values: &self.values[points.start * self.channels..points.end * self.channels],
            channels: self.channels,
            times: self.times.map(|times| &times[points.clone()]),
            instants: self.instants.map(|instants| &instants[points]),
        }
    }
}
