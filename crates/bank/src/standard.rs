//! Paths in units of their own, so that nothing above depends on the user's.

use crate::robust::median;
use crate::{Axis, Error};
use serde::{Deserialize, Serialize};
use sigmoments_path::{Batch, Scales};

/// In standardized units, a spread below this is rounding.
pub const NEGLIGIBLE: f64 = 1e-9;
/// The most points of a profile, and cells of the axis. More would slow the members that compare paths time by time.
const PROFILE_POINTS: usize = 128;

/// The units that a bank measures in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Standard {
    /// Each channel's centre and spread.
    pub scales: Scales,
    /// The median duration of a path, or 1 if that is 0.
    pub duration: f64,
    /// The median number of points of a path.
    pub length: usize,
    /// The times at which paths are compared.
    #[serde(default)]
    pub axis: Axis,
    /// The standardized mean path on that axis, laid out (cell, channel).
    #[serde(default)]
    pub(crate) mean_path: Vec<f64>,
}

/// Paths in a bank's units.
#[derive(Clone, Debug)]
pub struct Standardized {
    /// The paths, with each channel less its centre and over its spread.
    pub paths: Batch,
    /// The same on one grid of shares of the duration. Long paths are averaged over each cell.
    pub profiles: Batch,
}

/// The median number of points of a path.
pub fn median_length(paths: &Batch) -> usize {
    median(paths.lengths().map(|length| length as f64)) as usize
}

impl Standard {
    pub(crate) fn fit(paths: &Batch) -> Self {
        let duration = median(paths.iter().map(|path| path.duration()));
        let scales = Scales::fit(paths);
        let axis = Axis::fit(paths, PROFILE_POINTS);
        let units = scales.centres.iter().zip(&scales.spreads).cycle();
        let standardized = |(mean, (centre, spread)): (f64, (&f64, &f64))| {
            Some((mean - centre) / spread).filter(|own| own.is_finite()).unwrap_or(0.0)
        };
        Self {
            mean_path: axis
                .means(paths, |_| true)
                .into_iter()
                .zip(units)
                .map(standardized)
                .collect(),
            axis,
            scales,
            duration: if duration > 0.0 { duration } else { 1.0 },
            length: median_length(paths),
        }
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.scales.centres.len()
    }

    /// The time between two points of a typical path.
    pub fn gap(&self) -> f64 {
        self.duration / (self.length.max(2) - 1) as f64
    }

    /// The number of points of a profile.
    pub fn grid(&self) -> usize {
        self.length.max(2).div_ceil(self.points_per_cell())
    }

    fn points_per_cell(&self) -> usize {
        self.length.max(2).div_ceil(PROFILE_POINTS)
    }

    pub(crate) fn apply(&self, paths: &Batch) -> Result<Standardized, Error> {
        let paths = self.scales.apply(paths)?;
        Ok(Standardized { profiles: self.profiles(&paths)?, paths })
    }

    fn profiles(&self, paths: &Batch) -> Result<Batch, Error> {
        let channels = paths.channels();
        let per_cell = self.points_per_cell();
        if paths.times().is_none() && per_cell == 1 && paths.lengths().all(|own| own == self.grid())
        {
            return Ok(paths.clone());
        }
        let fine = paths.resampled_by_time(self.grid() * per_cell)?;
        let means = fine.values().chunks_exact(per_cell * channels).flat_map(|cell| {
            (0..channels)
                .map(move |c| cell[c..].iter().step_by(channels).sum::<f64>() / per_cell as f64)
        });
        Ok(Batch::from_array(means.collect::<Vec<f64>>(), [paths.len(), self.grid(), channels])?)
    }
}
