//! Standardization of channels.

use crate::{Batch, Coordinate, Error};
use serde::{Deserialize, Serialize};

/// Each channel's mean and standard deviation over all points of a batch.
///
/// Fit them to the pooled sample: scales that depend on the labels would spoil a permutation test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scales {
    /// Each channel's mean.
    pub centres: Vec<f64>,
    /// Each channel's standard deviation, or 0 where it is constant up to rounding.
    pub spreads: Vec<f64>,
}

impl Scales {
    /// Measures every channel, without overflow or underflow for any finite values.
    pub fn fit<T: Coordinate>(batch: &Batch<T>) -> Self {
        let channels = batch.channels();
        let count = batch.points() as f64;
        let fold = |step: &dyn Fn(f64, usize, f64) -> f64| {
            let mut totals = vec![0.0; channels];
            for point in batch.values().chunks_exact(channels) {
                for (channel, (total, value)) in totals.iter_mut().zip(point).enumerate() {
                    *total = step(*total, channel, value.widen());
                }
            }
            totals
        };
        // Work in units of the largest value, and from the first point, to keep a large offset
        // out of the sums.
        let unit = fold(&|most, _, value| most.max(value.abs()).max(f64::MIN_POSITIVE));
        let first = batch.path(0).point(0);
        let offset = |c: usize, value: f64| (value / 2.0 - first[c].widen() / 2.0) / unit[c];
        let means = fold(&|sum, c, value| sum + offset(c, value) / count);
        let variances = fold(&|sum, c, value| sum + (offset(c, value) - means[c]).powi(2) / count);
        let centre = |c: usize| 2.0 * (first[c].widen() / 2.0 + means[c] * unit[c]);
        let spread = |c: usize| match 2.0 * variances[c].sqrt() {
            relative if relative > 2.0 * T::epsilon().widen() => relative * unit[c],
            _ => 0.0,
        };
        Self {
            centres: (0..channels).map(centre).collect(),
            spreads: (0..channels).map(spread).collect(),
        }
    }

    /// Subtracts the centres and divides by the spreads. A channel whose spread is 0 becomes 0.
    pub fn apply<T: Coordinate>(&self, batch: &Batch<T>) -> Result<Batch<T>, Error> {
        if batch.channels() != self.centres.len() {
            return Err(Error::Channels(self.centres.len(), batch.channels()));
        }
        batch.map_points(batch.channels(), |path, point, out| {
            let scales = self.centres.iter().zip(&self.spreads);
            out.extend(path.point(point).iter().zip(scales).map(|(value, (centre, spread))| {
                T::of(if *spread > 0.0 {
                    (value.widen() / 2.0 - centre / 2.0) / spread * 2.0
                } else {
                    0.0
                })
            }));
        })
    }
}
