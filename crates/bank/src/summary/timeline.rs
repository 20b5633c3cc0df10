//! One channel of one path on the bank's axis, as running totals from which any stretch is read.

use crate::Standard;
use std::ops::Range;

/// The sums over all cells before some cell.
#[derive(Clone, Copy, Default)]
struct Totals {
    /// Of the mean path.
    expected: f64,
    /// Of the observed values less the mean path, and their number.
    deviations: f64,
    values: f64,
    /// Of the sizes of the shocks that end at those values, and their number.
    sizes: f64,
    shocks: f64,
}

pub(super) struct Timeline(Vec<Totals>);

impl Timeline {
    /// `points` gives the cell and the value of each observed point, and the shock that led to it.
    pub fn new(
        standard: &Standard,
        channel: usize,
        points: impl Iterator<Item = (usize, f64, Option<f64>)>,
    ) -> Self {
        let mut points = points.peekable();
        let mut sum = Totals::default();
        let mut totals = Vec::with_capacity(standard.axis.count() + 1);
        totals.push(sum);
        for (cell, expected) in
            standard.mean_path[channel..].iter().step_by(standard.channels()).enumerate()
        {
            sum.expected += expected;
            while let Some((_, value, shock)) = points.next_if(|point| point.0 == cell) {
                sum.deviations += value - expected;
                sum.values += 1.0;
                sum.sizes += shock.map_or(0.0, f64::abs);
                sum.shocks += f64::from(shock.is_some());
            }
            totals.push(sum);
        }
        Self(totals)
    }

    /// All the cells.
    pub fn whole(&self) -> Range<usize> {
        0..self.0.len() - 1
    }

    /// The mean path's level in `cells`, and this path's deviation from it, if it was observed there.
    /// Where in the stretch it was observed then does not matter.
    pub fn level(&self, cells: Range<usize>) -> (f64, Option<f64>) {
        let [from, to] = [self.0[cells.start], self.0[cells.end]];
        let count = to.values - from.values;
        let deviation = (count > 0.0).then(|| (to.deviations - from.deviations) / count);
        ((to.expected - from.expected) / cells.len() as f64, deviation)
    }

    /// The mean size of the shocks in `cells`, if there are any.
    pub fn activity(&self, cells: Range<usize>) -> Option<f64> {
        let [from, to] = [self.0[cells.start], self.0[cells.end]];
        let count = to.shocks - from.shocks;
        (count > 0.0).then(|| (to.sizes - from.sizes) / count)
    }
}
