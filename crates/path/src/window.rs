//! Cutting long series into short paths.

use crate::{Batch, Coordinate, Error};
use sigmoments_run::require;

/// Paths that were cut from longer series. Neighbours within a series may be dependent.
#[derive(Clone, Debug, PartialEq)]
pub struct Windows<T: Coordinate = f64> {
    /// The windows, series after series, each in order of time.
    pub paths: Batch<T>,
    /// How many windows each series gave.
    pub per_series: Vec<usize>,
}

impl<T: Coordinate> Batch<T> {
    /// Cuts each path into as many windows of `steps` steps as fit, from its start.
    ///
    /// A window begins at the point where the one before it ends, so no step is used twice. A path
    /// that is exactly one window long comes out as it is.
    ///
    /// ```
    /// let series = sigmoments_path::Batch::from_paths(1, [[0., 1., 2., 3., 4., 5.]])?;
    /// let windows = series.windows(2)?;
    /// assert_eq!(windows.paths.values(), [0., 1., 2., 2., 3., 4.]);
    /// assert_eq!(windows.per_series, [2]);
    /// # Ok::<(), sigmoments_path::Error>(())
    /// ```
    pub fn windows(&self, steps: usize) -> Result<Windows<T>, Error> {
        require(steps >= 1, "the window", steps, "at least 1 step")?;
        if let Some((path, points)) =
            self.lengths().enumerate().find(|&(_, points)| points <= steps)
        {
            return Err(Error::ShortSeries { path, points, steps });
        }
        let windows = self.lengths().enumerate().flat_map(|(path, points)| {
            (0..(points - 1) / steps).map(move |i| (path, i * steps..(i + 1) * steps + 1))
        });
        let per_series = self.iter().map(|path| path.steps() / steps).collect();
        Ok(Windows { paths: self.gather(windows)?, per_series })
    }
}

impl<T: Coordinate> From<Batch<T>> for Windows<T> {
    /// Independent paths: each is a series of its own.
    fn from(paths: Batch<T>) -> Self {
        Self { per_series: vec![1; paths.len()], paths }
    }
}
