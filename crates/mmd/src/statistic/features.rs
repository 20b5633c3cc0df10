//! Each split's totals, from a row of features per unit.

use super::{Tally, Totals};
use crate::Error;
use crate::splits::{Subsets, Sums};
use nalgebra::DMatrixView;
use sigmoments_run::Run;
use std::ops::Range;

impl Totals {
    /// For centred features whose sum over the first sample has the squared norm `square`. Their
    /// sum over the second is then its negative.
    fn of_features(square: f64, own_first: f64, own_total: f64) -> Self {
        let own = [own_first, own_total - own_first];
        Self { distinct: own.map(|own| square - own), own, across: -square }
    }
}

/// The size of a product of two centred features, counting the rounding that centring leaves.
fn product_size(variance: f64, squared_mean: f64) -> f64 {
    variance + (variance * squared_mean).sqrt()
}

/// The totals of all columns together.
pub(super) fn tally(
    subsets: &Subsets,
    features: DMatrixView<'_, f64>,
    run: Run<'_>,
) -> Result<Tally, Error> {
    let centres = features.row_mean();
    let mut squared_norms = vec![0.0; features.nrows()];
    for (column, centre) in features.column_iter().zip(&centres) {
        for (norm, value) in squared_norms.iter_mut().zip(column.as_slice()) {
            *norm += (value - centre).powi(2);
        }
    }
    let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
        for (out, value) in out.iter_mut().zip(&features.column(column).as_slice()[rows]) {
            *out = value - centres[column];
        }
    };
    let finish =
        |_, sums: &Sums| sums.iter().map(|sums| sums.iter().map(|sum| sum * sum).sum()).collect();
    let squares = subsets.totals(features.ncols(), false, write, finish, run)?;
    let own_first = subsets.sum_of(&squared_norms, run)?;
    let own_total: f64 = squared_norms.iter().sum();
    let totals = squares.into_iter().zip(own_first);
    let variance = own_total / features.nrows() as f64;
    Ok(Tally {
        variance,
        totals: totals.map(|(square, own)| Totals::of_features(square, own, own_total)).collect(),
        size: product_size(variance, centres.norm_squared()),
    })
}

/// `finish` of the totals of each column on its own.
pub(super) fn by_column<R: Send>(
    subsets: &Subsets,
    features: DMatrixView<'_, f64>,
    finish: impl Fn(Tally) -> Result<R, Error> + Sync,
    run: Run<'_>,
) -> Result<Vec<R>, Error> {
    let centres = features.row_mean();
    // Each feature is followed by its square.
    let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
        for (out, value) in out.iter_mut().zip(&features.column(column / 2).as_slice()[rows]) {
            let centred = value - centres[column / 2];
            *out = if column.is_multiple_of(2) { centred } else { centred * centred };
        }
    };
    let finish_panel = |columns: Range<usize>, sums: &Sums| -> Vec<Result<R, Error>> {
        let finish_feature = |(place, column): (usize, usize)| {
            let values = features.column(column / 2);
            let centre = centres[column / 2];
            let own_total: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
            let totals = sums
                .iter()
                .map(|sums| Totals::of_features(sums[place].powi(2), sums[place + 1], own_total));
            let variance = own_total / values.len() as f64;
            let size = product_size(variance, centre * centre);
            finish(Tally { totals: totals.collect(), variance, size })
        };
        columns.enumerate().step_by(2).map(finish_feature).collect()
    };
    let panels = subsets.sums(0..2 * features.ncols(), false, write, finish_panel, run)?;
    panels.into_iter().flatten().collect()
}
