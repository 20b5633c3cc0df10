//! The statistics, over all splits at once.

mod covariance;
mod extremes;
mod features;
mod gram;

use crate::splits::Subsets;
use crate::{Design, Embedding, Error, Null, Scores, Splits};
use nalgebra::DMatrixView;
use serde::{Deserialize, Serialize};
use sigmoments_run::{Run, limits};

/// The relative rounding error that a kernel's values are taken to have.
const ROUNDING: f64 = 1e-13;
/// The share of the pooled variance that is added to a studentizing variance. Without it, two
/// samples that are each constant would give 0/0 or ∞.
const VARIANCE_FLOOR: f64 = 0.02;
/// About how many permuted statistics of single columns are held at a time: 16 MiB.
const HELD: usize = 1 << 21;
/// The fewest columns that are taken at a time, so that two threads have work.
const FEWEST_COLUMNS: usize = 16;
/// About how many operations it takes to turn a statistic into a score.
const SCORE_COST: f64 = 20.0;

/// A measure of the distance between two samples' means in feature space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statistic {
    /// The squared MMD without each item's pairing with itself. Its mean is 0 for equal laws, so it
    /// can be negative.
    #[default]
    Unbiased,
    /// The squared MMD between the samples themselves.
    Biased,
    /// The biased statistic over the sum of the two means' own estimated variances, to which 2% of
    /// the pooled variance of their difference is added. It has no unit.
    Studentized,
}

/// What one split's statistics are made of: sums of the centred kernel.
#[derive(Clone, Copy)]
struct Totals {
    /// Over the pairs of distinct units within a sample.
    distinct: [f64; 2],
    /// Over each unit of a sample with itself.
    own: [f64; 2],
    /// Over the pairs with a unit from each sample.
    across: f64,
}

/// One contrast's totals under every split.
struct Tally {
    totals: Vec<Totals>,
    /// The units' mean squared distance from their pooled mean.
    variance: f64,
    /// The size of the kernel's values, which sets how large their rounding is.
    size: f64,
}

impl Statistic {
    /// The statistic of the `first` items of the pooled sample against the rest.
    pub fn of(self, embedding: Embedding<'_>, first: usize) -> Result<f64, Error> {
        let design = Design::independent(first, embedding.matrix().nrows().saturating_sub(first))?;
        let splits = Splits::new(&design, 1, 0, Run::default())?;
        Ok(self.over(&splits, embedding, Run::default())?.observed())
    }

    /// The statistic under every one of `splits`. With several contrasts it is their sum, each
    /// weighted so that all vary about equally by chance.
    pub fn over(
        self,
        splits: &Splits,
        embedding: Embedding<'_>,
        run: Run<'_>,
    ) -> Result<Null, Error> {
        embedding.check(splits.design().items())?;
        let reduced = embedding.of_units(splits.design());
        let matrix = reduced.as_ref().map_or(embedding.matrix(), |matrix| matrix.as_view());
        let mut sum: Option<Null> = None;
        for subsets in &splits.contrasts {
            let tally = match embedding {
                Embedding::Gram(_) => gram::tally(subsets, matrix, run)?,
                Embedding::Features(_) => features::tally(subsets, matrix, run)?,
            };
            let [m, n] = subsets.sizes.map(|size| size as f64);
            let is_scaled = splits.contrasts.len() == 1 || self == Self::Studentized;
            let null = self.null(&tally, subsets, if is_scaled { 1.0 } else { m * n / (m + n) })?;
            sum = Some(match sum {
                Some(sum) => sum.plus(&null)?,
                None => null,
            });
        }
        Ok(sum.ok_or(Error::Groups)?.under(splits))
    }

    fn null(self, tally: &Tally, subsets: &Subsets, weight: f64) -> Result<Null, Error> {
        let [m, n] = subsets.sizes.map(|size| size as f64);
        let floor = (VARIANCE_FLOOR * tally.variance * (m + n) / (m * n)).max(f64::MIN_POSITIVE);
        let size_with_diagonal = tally.size + tally.variance;
        let size = match self {
            Self::Unbiased => tally.size,
            Self::Biased => size_with_diagonal,
            Self::Studentized => (size_with_diagonal / floor).min(f64::MAX),
        };
        let value = |totals: &Totals| match self {
            Self::Unbiased => totals.unbiased(m, n),
            Self::Biased => totals.biased(m, n),
            Self::Studentized => {
                let variances = totals.biased(m, n) - totals.unbiased(m, n);
                totals.biased(m, n) / (variances.max(0.0) + floor)
            }
        };
        let values = tally.totals.iter().map(|totals| weight * value(totals));
        Null::new(values.collect(), weight * ROUNDING * size)
    }
}

impl Totals {
    fn biased(&self, m: f64, n: f64) -> f64 {
        let within =
            |side: usize, size: f64| (self.distinct[side] + self.own[side]) / (size * size);
        within(0, m) + within(1, n) - 2.0 * self.across / (m * n)
    }

    fn unbiased(&self, m: f64, n: f64) -> f64 {
        // A single unit has no distinct pairs, and so no variance of its own.
        let within = |side: usize, size: f64| {
            if size > 1.0 { self.distinct[side] / (size * (size - 1.0)) } else { self.own[side] }
        };
        within(0, m) + within(1, n) - 2.0 * self.across / (m * n)
    }
}

impl Splits {
    /// The design's own statistic under every split.
    pub fn null(&self, embedding: Embedding<'_>, run: Run<'_>) -> Result<Null, Error> {
        self.design().statistic().over(self, embedding, run)
    }

    /// For each column of `features` on its own, the studentized statistic under every split. That
    /// is the square of Welch's t.
    pub fn column_nulls(
        &self,
        features: DMatrixView<'_, f64>,
        run: Run<'_>,
    ) -> Result<Vec<Null>, Error> {
        Embedding::Features(features).check(self.design().items())?;
        let size = features.ncols() as f64 * self.count() as f64;
        limits::fit::<f64>(
            size,
            || format!("{size} permuted statistics"),
            "use fewer permutations",
        )?;
        let reduced = Embedding::Features(features).of_units(self.design());
        let features = reduced.as_ref().map_or(features, |matrix| matrix.as_view());
        let mut sums: Vec<Null> = Vec::new();
        for subsets in &self.contrasts {
            let finish = |tally: Tally| Statistic::Studentized.null(&tally, subsets, 1.0);
            let nulls = features::by_column(subsets, features, finish, run)?;
            sums = match sums.is_empty() {
                true => nulls,
                false => sums
                    .into_iter()
                    .zip(&nulls)
                    .map(|(sum, null)| sum.plus(null))
                    .collect::<Result<_, _>>()?,
            };
        }
        Ok(sums.into_iter().map(|sum| sum.under(self)).collect())
    }

    /// Hands `visit` each column's number, its observed statistic and its [scores](Null::scores),
    /// in order. Unlike [`column_nulls`](Self::column_nulls), it holds only a few at a time.
    pub fn for_each_column(
        &self,
        features: DMatrixView<'_, f64>,
        run: Run<'_>,
        mut visit: impl FnMut(usize, f64, Option<Scores>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let at_a_time = (HELD / self.contrasts[0].count).max(FEWEST_COLUMNS);
        for first in (0..features.ncols()).step_by(at_a_time) {
            let count = at_a_time.min(features.ncols() - first);
            let nulls = self.column_nulls(features.columns(first, count), run)?;
            let cost = SCORE_COST * self.count() as f64;
            let scores =
                run.map("scores", count, cost, |index| Ok::<_, Error>(nulls[index].scores()))?;
            for (column, (null, scores)) in (first..).zip(nulls.iter().zip(scores)) {
                visit(column, null.observed(), scores)?;
            }
        }
        Ok(())
    }
}
