//! Each split's totals, from the Gram matrix of the units.

use super::{Tally, Totals};
use crate::Error;
use crate::splits::{Subsets, Sums, WORD};
use nalgebra::DMatrixView;
use sigmoments_run::Run;
use std::ops::Range;

/// How many sums run side by side, so that their loop vectorizes.
const STRANDS: usize = 8;
/// The relative asymmetry that is let pass. A matrix that was computed in `f32` stays below it.
const ASYMMETRY: f64 = 1e-4;

pub(super) fn tally(
    subsets: &Subsets,
    gram: DMatrixView<'_, f64>,
    run: Run<'_>,
) -> Result<Tally, Error> {
    let units = gram.nrows();
    let rows = run.map("centring", units, 2.0 * units as f64, |unit| {
        let column = gram.column(unit);
        let [before, largest_before] = sum_and_largest(&column.as_slice()[..unit]);
        let [after, largest_after] = sum_and_largest(&column.as_slice()[unit + 1..]);
        Ok::<_, Error>([before + after, largest_before.max(largest_after)])
    })?;
    let total: f64 = rows.iter().map(|[sum, _]| sum).sum();
    let size = rows.iter().fold(0.0, |size, [_, largest]| largest.max(size));
    check_symmetry(gram, size)?;

    // No statistic changes when u(x) + u(y) is taken from the kernel. This choice of u makes each
    // row sum to zero off the diagonal, so one sum over pairs gives all three totals.
    let shift = |[sum, _]: &[f64; 2]| (sum - total / (2 * units - 2) as f64) / (units - 2) as f64;
    let shifts: Vec<f64> = rows.iter().map(shift).collect();
    let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
        let values = gram.column(column);
        for ((out, value), row) in out.iter_mut().zip(&values.as_slice()[rows.clone()]).zip(rows) {
            *out = if row > column { value - shifts[row] - shifts[column] } else { 0.0 };
        }
    };
    // Of the columns' sums, a split counts those of the units that it puts inside.
    let finish = |columns: Range<usize>, sums: &Sums| -> Vec<f64> {
        let words = &subsets.words[columns.start / WORD * subsets.count..];
        let inside = |(sums, word): (&[f64; _], &u32)| {
            let bits = word >> (columns.start % WORD);
            sums.iter()
                .enumerate()
                .map(|(place, sum)| sum * f64::from(bits >> place & 1))
                .sum::<f64>()
        };
        sums.iter().zip(words).map(inside).collect()
    };
    let halves = subsets.totals(units, true, write, finish, run)?;

    let diagonal: Vec<f64> = (0..units).map(|i| gram[(i, i)] - 2.0 * shifts[i]).collect();
    let own_total: f64 = diagonal.iter().sum();
    let totals = halves.iter().zip(subsets.sum_of(&diagonal, run)?).map(|(half, own)| Totals {
        distinct: [2.0 * half; 2],
        own: [own, own_total - own],
        across: -2.0 * half,
    });
    let variance = own_total.abs() * (units - 1) as f64 / (units * units) as f64;
    Ok(Tally { totals: totals.collect(), variance, size })
}

/// The sum and the largest magnitude.
fn sum_and_largest(values: &[f64]) -> [f64; 2] {
    let mut sums = [0.0; STRANDS];
    let mut largest = [0.0; STRANDS];
    let (chunks, rest) = values.as_chunks::<STRANDS>();
    for chunk in chunks {
        for i in 0..STRANDS {
            sums[i] += chunk[i];
            largest[i] = if chunk[i].abs() > largest[i] { chunk[i].abs() } else { largest[i] };
        }
    }
    [
        sums.iter().chain(rest).sum(),
        largest.iter().chain(rest).fold(0.0, |most, value| value.abs().max(most)),
    ]
}

/// Compares one row with its column, which is enough to catch K(X, Y) given for K(Z, Z).
fn check_symmetry(gram: DMatrixView<'_, f64>, size: f64) -> Result<(), Error> {
    match (1..gram.nrows()).find(|&row| (gram[(row, 0)] - gram[(0, row)]).abs() > ASYMMETRY * size)
    {
        Some(row) => Err(Error::Asymmetric { row, column: 0 }),
        None => Ok(()),
    }
}
