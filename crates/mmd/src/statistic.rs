//! The statistics, over all splits at once.

use crate::splits::WORD;
use crate::subset_sums::Sums;
use crate::{Design, Embedding, Error, Null, Splits};
use nalgebra::DMatrixView;
use serde::{Deserialize, Serialize};
use sigmoments_run::{Run, limits};
use std::ops::Range;

/// The relative rounding error that a kernel's values are taken to have.
const ROUNDING: f64 = 1e-13;
/// The share of the pooled variance that is added to a studentizing variance. Without it, two
/// samples that are each constant would give 0/0 or ∞.
const VARIANCE_FLOOR: f64 = 0.02;

/// An estimate of the squared maximum mean discrepancy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    /// Leaves out each item's pairing with itself. Its mean is 0 for equal laws, so it can be negative.
    #[default]
    Unbiased,
    /// The squared distance between the two samples' means in feature space.
    Biased,
    /// The biased statistic, over the sum of the two means' own estimated variances.
    Studentized,
}

impl Statistic {
    /// The statistic of the `first` items of the pooled sample against the rest.
    pub fn of(self, embedding: Embedding<'_>, first: usize) -> Result<f64, Error> {
        let design = Design::independent(first, embedding.matrix().nrows().saturating_sub(first))?;
        let splits = Splits::new(&design.with_statistic(self), 1, 0, Run::default())?;
        Ok(splits.null(embedding, Run::default())?.observed())
    }
}

/// What one split's statistics are made of, for each sample: the sum of the centred kernel over
/// pairs of distinct units, and over each unit with itself.
#[derive(Clone, Copy)]
struct Totals {
    distinct: [f64; 2],
    own: [f64; 2],
    across: f64,
}

impl Totals {
    /// For centred features whose sum over the first sample has the squared norm `square`.
    fn of_features(square: f64, own_first: f64, own_total: f64) -> Self {
        let own = [own_first, own_total - own_first];
        Self { distinct: own.map(|own| square - own), own, across: -square }
    }

    fn statistic(self, kind: Statistic, counts: [usize; 2]) -> f64 {
        let [m, n] = counts.map(|count| count as f64);
        let mean_square =
            |side: usize, size: f64| (self.distinct[side] + self.own[side]) / (size * size);
        // A single unit has no distinct pairs, and so no variance of its own.
        let mean_distinct = |side: usize, size: f64| {
            if size > 1.0 { self.distinct[side] / (size * (size - 1.0)) } else { self.own[side] }
        };
        let across = 2.0 * self.across / (m * n);
        let unbiased = || mean_distinct(0, m) + mean_distinct(1, n) - across;
        let biased = || mean_square(0, m) + mean_square(1, n) - across;
        match kind {
            Statistic::Unbiased => unbiased(),
            Statistic::Biased => biased(),
            Statistic::Studentized => {
                biased()
                    / ((biased() - unbiased()).max(0.0)
                        + variance_floor(self.own[0] + self.own[1], counts))
            }
        }
    }
}

fn variance_floor(own_total: f64, [m, n]: [usize; 2]) -> f64 {
    (VARIANCE_FLOOR * own_total.abs() / (m * n) as f64).max(f64::MIN_POSITIVE)
}

impl Splits {
    /// The design's statistic under every split.
    pub fn null(&self, embedding: Embedding<'_>, run: Run<'_>) -> Result<Null, Error> {
        embedding.check(self.design.items())?;
        let means = embedding.unit_means(&self.design);
        let matrix = means.as_ref().map_or(embedding.matrix(), |means| means.as_view());
        let (totals, size) = match embedding {
            Embedding::Gram(_) => self.gram_totals(matrix, run)?,
            Embedding::Features(_) => self.feature_totals(matrix, run)?,
        };
        self.finish(&totals, size, self.design.statistic())
    }

    /// For each column of `features` on its own, the squared Welch t-statistic under every split.
    pub fn column_nulls(
        &self,
        features: DMatrixView<'_, f64>,
        run: Run<'_>,
    ) -> Result<Vec<Null>, Error> {
        Embedding::Features(features).check(self.design.items())?;
        let size = features.ncols() as f64 * self.count() as f64;
        limits::fit::<f64>(
            size,
            || format!("{size} permuted statistics"),
            "use fewer permutations",
        )?;
        let means = Embedding::Features(features).unit_means(&self.design);
        let features = means.as_ref().map_or(features, |means| means.as_view());
        let centres = features.row_mean();
        // Each feature is followed by its square.
        let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
            for (out, value) in out.iter_mut().zip(&features.column(column / 2).as_slice()[rows]) {
                let centred = value - centres[column / 2];
                *out = if column.is_multiple_of(2) { centred } else { centred * centred };
            }
        };
        let finish = |columns: Range<usize>, sums: &Sums| -> Result<Vec<Null>, Error> {
            let nulls = columns.enumerate().step_by(2).map(|(place, column)| {
                let (values, centre) = (features.column(column / 2), centres[column / 2]);
                let own_total: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
                let totals: Vec<_> = sums
                    .iter()
                    .map(|sums| {
                        Totals::of_features(sums[place].powi(2), sums[place + 1], own_total)
                    })
                    .collect();
                self.finish(
                    &totals,
                    feature_size(own_total / values.len() as f64, centre * centre),
                    Statistic::Studentized,
                )
            });
            nulls.collect()
        };
        let panels = self.subset_sums(2 * features.ncols(), false, write, finish, run)?;
        Ok(panels.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// `size` is that of the kernel's values, which sets how large their rounding is.
    fn finish(&self, totals: &[Totals], size: f64, kind: Statistic) -> Result<Null, Error> {
        let (counts, own_total) = (self.design.counts(), totals[0].own[0] + totals[0].own[1]);
        let mean_own = own_total.abs() / (counts[0] + counts[1]) as f64;
        let noise = ROUNDING
            * match kind {
                Statistic::Unbiased => size,
                Statistic::Biased => size + mean_own,
                Statistic::Studentized => {
                    ((size + mean_own) / variance_floor(own_total, counts)).min(f64::MAX)
                }
            };
        Null::new(totals.iter().map(|totals| totals.statistic(kind, counts)).collect(), noise)
    }

    /// Also returns the largest entry off the diagonal.
    fn gram_totals(
        &self,
        gram: DMatrixView<'_, f64>,
        run: Run<'_>,
    ) -> Result<(Vec<Totals>, f64), Error> {
        // No statistic changes when u(x) + u(y) is taken from the kernel. This choice of u makes
        // each row sum to zero off the diagonal, so one sum over pairs gives all three.
        let units = gram.nrows();
        let rows = run.map("centring", units, 2.0 * units as f64, |unit| {
            let column = gram.column(unit);
            let (before, after) = (&column.as_slice()[..unit], &column.as_slice()[unit + 1..]);
            let ([a, b], [c, d]) = (sum_and_largest(before), sum_and_largest(after));
            Ok::<_, Error>([a + c, b.max(d)])
        })?;
        let (total, size) = rows
            .iter()
            .fold((0.0, 0.0), |(total, size), [sum, largest]| (total + sum, largest.max(size)));
        check_symmetry(gram, size)?;
        let shifts: Vec<f64> = rows
            .iter()
            .map(|[sum, _]| (sum - total / (2 * units - 2) as f64) / (units - 2) as f64)
            .collect();

        let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
            let values = gram.column(column);
            for ((out, value), row) in
                out.iter_mut().zip(&values.as_slice()[rows.clone()]).zip(rows)
            {
                *out = if row > column { value - shifts[row] - shifts[column] } else { 0.0 };
            }
        };
        let finish = |columns: Range<usize>, sums: &Sums| -> Vec<f64> {
            let labels = &self.words[columns.start / WORD * self.count()..];
            let chosen = |(sums, labels): (&[f64; _], &u32)| {
                let labels = labels >> (columns.start % WORD);
                sums.iter()
                    .enumerate()
                    .map(|(place, sum)| sum * f64::from(labels >> place & 1))
                    .sum::<f64>()
            };
            sums.iter().zip(labels).map(chosen).collect()
        };
        let halves = add_up(self.subset_sums(units, true, write, finish, run)?);
        let (own_first, own_total) = self
            .first_sample_sums((0..units).map(|i| gram[(i, i)] - 2.0 * shifts[i]).collect(), run)?;
        let totals = halves.iter().zip(own_first).map(|(half, own)| Totals {
            distinct: [2.0 * half; 2],
            own: [own, own_total - own],
            across: -2.0 * half,
        });
        Ok((totals.collect(), size))
    }

    fn feature_totals(
        &self,
        features: DMatrixView<'_, f64>,
        run: Run<'_>,
    ) -> Result<(Vec<Totals>, f64), Error> {
        let (centres, mut own) = (features.row_mean(), vec![0.0; features.nrows()]);
        for (column, centre) in features.column_iter().zip(&centres) {
            own.iter_mut()
                .zip(column.as_slice())
                .for_each(|(own, value)| *own += (value - centre).powi(2));
        }
        let write = |column: usize, rows: Range<usize>, out: &mut [f64]| {
            out.iter_mut()
                .zip(&features.column(column).as_slice()[rows])
                .for_each(|(out, value)| *out = value - centres[column]);
        };
        let finish = |_, sums: &Sums| {
            sums.iter().map(|sums| sums.iter().map(|sum| sum * sum).sum()).collect()
        };
        let mut squares = add_up(self.subset_sums(features.ncols(), false, write, finish, run)?);
        squares.resize(self.count(), 0.0);
        let (own_first, own_total) = self.first_sample_sums(own, run)?;
        let totals = squares
            .into_iter()
            .zip(own_first)
            .map(|(square, own)| Totals::of_features(square, own, own_total));
        Ok((
            totals.collect(),
            feature_size(own_total / features.nrows() as f64, centres.norm_squared()),
        ))
    }

    /// Each split's sum of `values` over the first sample, and the sum over both.
    fn first_sample_sums(&self, values: Vec<f64>, run: Run<'_>) -> Result<(Vec<f64>, f64), Error> {
        let write = |_, rows, out: &mut [f64]| out.copy_from_slice(&values[rows]);
        let finish = |_, sums: &Sums| sums.iter().map(|sums| sums[0]).collect();
        Ok((add_up(self.subset_sums(1, false, write, finish, run)?), values.iter().sum()))
    }
}

/// The size of a product of two centred features, counting the rounding that centring leaves.
fn feature_size(variance: f64, squared_mean: f64) -> f64 {
    variance + (variance * squared_mean).sqrt()
}

fn add_up(parts: Vec<Vec<f64>>) -> Vec<f64> {
    let add =
        |sum: Vec<f64>, part: Vec<f64>| sum.into_iter().zip(part).map(|(a, b)| a + b).collect();
    parts.into_iter().reduce(add).unwrap_or_default()
}

/// The sum and the largest magnitude, in eight strands so that the loop vectorizes.
fn sum_and_largest(values: &[f64]) -> [f64; 2] {
    let (mut sums, mut largest) = ([0.0; 8], [0.0; 8]);
    let (chunks, rest) = values.as_chunks::<8>();
    for chunk in chunks {
        for i in 0..8 {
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
    match (1..gram.nrows()).find(|&row| (gram[(row, 0)] - gram[(0, row)]).abs() > 1e-4 * size) {
        Some(row) => Err(Error::Asymmetric { row, column: 0 }),
        None => Ok(()),
    }
}
