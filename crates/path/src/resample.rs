//! Linear interpolation of paths at evenly spaced points.

use crate::batch::allocate;
use crate::{Batch, Coordinate, Error, Path};
use sigmoments_run::require;

impl<T: Coordinate> Batch<T> {
    /// Each path at `points` evenly spaced times, from its first to its last.
    pub fn resampled_by_time(&self, points: usize) -> Result<Self, Error> {
        self.resampled(points, |path, step| path.distinct_time(step + 1) - path.distinct_time(step))
    }

    /// Each path at `points` places evenly spaced along it, which forgets how fast it was run.
    ///
    /// Each channel is measured in units of the distance that it covers in the whole batch. That
    /// depends neither on the channel's unit nor on any speed.
    pub fn resampled_by_arc_length(&self, points: usize) -> Result<Self, Error> {
        let distance = |path: Path<'_, T>, step: usize, channel: usize| {
            (path.point(step + 1)[channel].widen() - path.point(step)[channel].widen()).abs()
        };
        let mut units = vec![f64::MIN_POSITIVE; self.channels()];
        for (path, step) in self.iter().flat_map(|path| (0..path.steps()).map(move |i| (path, i))) {
            units.iter_mut().enumerate().for_each(|(c, unit)| *unit += distance(path, step, c));
        }
        self.resampled(points, |path, step| {
            let squares =
                units.iter().enumerate().map(|(c, unit)| (distance(path, step, c) / unit).powi(2));
            squares.sum::<f64>().sqrt()
        })
    }

    fn resampled(
        &self,
        points: usize,
        step_size: impl Fn(Path<'_, T>, usize) -> f64,
    ) -> Result<Self, Error> {
        require(points >= 2, "the number of points", points, "at least 2")?;
        let mut values = allocate(self.len() as f64 * points as f64, self.channels())?;
        for path in self.iter() {
            let mut clock = vec![0.0];
            (0..path.steps()).for_each(|step| clock.push(clock[step] + step_size(path, step)));
            let last = path.steps();
            let mut before = 0;
            for point in 0..points {
                let target = clock[last] * point as f64 / (points - 1) as f64;
                before += clock[before + 1..].iter().take_while(|&&time| time <= target).count();
                let after = (before + 1).min(last);
                let gap = clock[after] - clock[before];
                let share = T::of(if gap > 0.0 { (target - clock[before]) / gap } else { 0.0 });
                let ends = path.point(before).iter().zip(path.point(after));
                values.extend(ends.map(|(&from, &to)| from + (to - from) * share));
            }
        }
        Self::from_array(values, [self.len(), points, self.channels()])
    }
}
