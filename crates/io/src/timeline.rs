//! The times of some points, of whichever kind a file gives.

use crate::{Clock, Error};
use sigmoments_path::{Batch, Instant};
use std::cmp::Ordering;

#[derive(Clone, Debug)]
pub(crate) enum Timeline {
    /// There are none, and each point stands at its place.
    Steps,
    Numbers(Vec<f64>),
    /// Durations or times of day, counted from the start of 1970.
    Spans(Vec<Instant>),
    Dates(Vec<Instant>),
}

impl Timeline {
    pub fn clock(&self) -> Clock {
        match self {
            Self::Steps => Clock::Steps,
            Self::Numbers(_) => Clock::Numbers,
            Self::Spans(_) | Self::Dates(_) => Clock::Dates,
        }
    }

    /// No times yet, of the same kind, with room for `points`.
    pub fn emptied(&self, points: usize) -> Self {
        match self {
            Self::Steps => Self::Steps,
            Self::Numbers(_) => Self::Numbers(Vec::with_capacity(points)),
            Self::Spans(_) => Self::Spans(Vec::with_capacity(points)),
            Self::Dates(_) => Self::Dates(Vec::with_capacity(points)),
        }
    }

    #[inline]
    pub fn compare(&self, a: usize, b: usize) -> Ordering {
        match self {
            Self::Steps => a.cmp(&b),
            Self::Numbers(times) => times[a].partial_cmp(&times[b]).unwrap_or(Ordering::Equal),
            Self::Spans(times) | Self::Dates(times) => times[a].since(times[b]).cmp(&0),
        }
    }

    /// Appends the times that `source` has at `places`.
    pub fn extend(&mut self, source: &Self, places: &[usize]) -> Result<(), Error> {
        match (self, source) {
            (Self::Steps, Self::Steps) => {}
            (Self::Numbers(own), Self::Numbers(times)) => {
                own.extend(places.iter().map(|&place| times[place]))
            }
            (Self::Spans(own), Self::Spans(times)) | (Self::Dates(own), Self::Dates(times)) => {
                own.extend(places.iter().map(|&place| times[place]));
            }
            _ => {
                return Err(Error::new(
                    "these times are of another kind than those above; write them alike",
                ));
            }
        }
        Ok(())
    }

    /// Gives `paths` these times. If they are only an `order`, dates just name the points.
    pub fn apply(self, paths: Batch, order: bool) -> Result<Batch, Error> {
        Ok(match self {
            Self::Dates(instants) if order => paths.named_by_instants(instants)?.in_steps()?,
            Self::Dates(instants) => paths.with_instants(instants)?,
            Self::Numbers(times) if !order => paths.with_times(times)?,
            Self::Spans(spans) if !order => {
                paths.with_times(spans.into_iter().map(Instant::days).collect())?
            }
            _ => paths.in_steps()?,
        })
    }
}
