//! Both samples together, in units of their own. Nothing here knows the labels.

use crate::Error;
use sigmoments_mmd::DMatrix;
use sigmoments_path::{Batch, Scales};

/// In standardized units, a spread below this is rounding.
pub(crate) const NEGLIGIBLE: f64 = 1e-9;
/// The most points of a profile.
const PROFILE_POINTS: usize = 128;

#[derive(Clone)]
pub(crate) struct Pooled {
    /// Each channel has mean 0 and standard deviation 1.
    pub paths: Batch,
    pub scales: Scales,
    /// The paths on one grid of relative times. Long paths are averaged over each cell.
    pub profiles: Batch,
    /// The median duration, or 1 if that is 0.
    pub duration: f64,
}

impl Pooled {
    pub fn new(paths: &Batch) -> Result<Self, Error> {
        let scales = Scales::fit(paths);
        let paths = scales.apply(paths)?;
        let duration = Some(median(paths.iter().map(|path| path.duration())))
            .filter(|&duration| duration > 0.0);
        Ok(Self { profiles: profiles(&paths)?, duration: duration.unwrap_or(1.0), paths, scales })
    }
}

pub(crate) fn median_length(paths: &Batch) -> usize {
    median(paths.lengths().map(|length| length as f64)) as usize
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

fn profiles(paths: &Batch) -> Result<Batch, Error> {
    let (length, channels) = (median_length(paths).max(2), paths.channels());
    if paths.times().is_none()
        && length <= PROFILE_POINTS
        && paths.lengths().all(|other| other == length)
    {
        return Ok(paths.clone());
    }
    let per_cell = length.div_ceil(PROFILE_POINTS);
    let points = length.div_ceil(per_cell);
    let fine = paths.resampled_by_time(points * per_cell)?;
    let cells = fine.values().chunks_exact(per_cell * channels);
    let means = cells.flat_map(|cell| {
        (0..channels)
            .map(move |c| cell[c..].iter().step_by(channels).sum::<f64>() / per_cell as f64)
    });
    Ok(Batch::from_array(means.collect::<Vec<f64>>(), [paths.len(), points, channels])?)
}

/// The mean and the standard deviation.
pub(crate) fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// Standardizes `values` and pulls in their outliers, or zeroes them if they differ only by rounding.
///
/// Ranks would be as robust, but they jump when rounding reorders near ties, and then the p-value
/// would depend on the data's units.
pub(crate) fn robust_scores(values: &mut [f64]) {
    const LIMIT: f64 = 2.7;
    for round in 0..12 {
        let (mean, spread) = moments(values);
        if round == 0 && spread <= NEGLIGIBLE * mean.abs().max(1.0) {
            return values.fill(0.0);
        }
        let largest = values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
        // A trace of the excess stays, so that the most extreme paths can still be named.
        let pulled_in = |score: f64| score.clamp(-LIMIT, LIMIT) * (1.0 - 1e-3) + score * 1e-3;
        values.iter_mut().for_each(|value| *value = pulled_in((*value - mean) / spread));
        if largest <= LIMIT * spread {
            return;
        }
    }
}

/// A matrix with a row per path, from `rows(some of the paths)`. Taking a part at a time keeps
/// transformed copies of a large sample out of memory.
pub(crate) fn by_parts(
    paths: &Batch,
    rows: impl Fn(&Batch) -> Result<DMatrix<f64>, Error>,
) -> Result<DMatrix<f64>, Error> {
    const VALUES: usize = 1 << 20;
    // A part's features then stay in cache while they are transposed.
    let part = (VALUES * paths.len() / paths.values().len()).clamp(16, 1000);
    let mut matrix = DMatrix::zeros(0, 0);
    for first in (0..paths.len()).step_by(part) {
        let rows = rows(&Batch::collect(
            (first..paths.len().min(first + part)).map(|index| paths.path(index)),
        )?)?;
        if first == 0 {
            let what = || format!("{} features of {} paths", rows.ncols(), paths.len());
            sigmoments_run::limits::fit::<f64>(
                (rows.ncols() * paths.len()) as f64,
                what,
                "test a random part of the paths",
            )?;
            matrix = DMatrix::zeros(paths.len(), rows.ncols());
        }
        matrix.rows_mut(first, rows.nrows()).copy_from(&rows);
    }
    Ok(matrix)
}
