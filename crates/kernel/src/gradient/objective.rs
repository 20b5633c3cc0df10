//! Which weighted sum is differentiated, and by what.

use crate::layout::{Layout, Pair};
use crate::{Error, Pairs};
use nalgebra::DMatrix;
use sigmoments_path::Batch;
use sigmoments_run::require;
use sigmoments_simd::Real;

/// Which derivatives to compute. Pairs that have none of them cost only their value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// By the first sample.
    pub x: bool,
    /// By the second sample.
    pub y: bool,
    /// By ln γ.
    pub gamma: bool,
}

impl Wanted {
    /// The value alone.
    pub const NOTHING: Self = Self { x: false, y: false, gamma: false };
    /// By the second sample, which is what training a generator needs.
    pub const Y: Self = Self { y: true, ..Self::NOTHING };
    /// By both samples and by ln γ.
    pub const ALL: Self = Self { x: true, y: true, gamma: true };
}

/// A weighted sum of a kernel's values. By default it asks for every derivative.
#[derive(Clone, Debug)]
pub struct Objective<'a, T: Real = f64> {
    pub(crate) samples: Vec<&'a Batch<T>>,
    pub(crate) terms: Vec<Term<'a>>,
    pub(crate) wanted: Wanted,
}

/// The part of the sum that one matrix of pairs gives.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term<'a> {
    pub layout: Layout,
    /// The samples of its rows and of its columns.
    pub sides: [usize; 2],
    pub weights: Weights<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Weights<'a> {
    /// One for each entry of the matrix.
    Entries(&'a DMatrix<f64>),
    /// The same for each two different paths, in either order.
    Even(f64),
}

impl Term<'_> {
    fn weight(&self, pair: Pair) -> f64 {
        match (self.weights, self.layout) {
            (Weights::Even(_), _) if pair.x == pair.y => 0.0,
            (Weights::Even(weight), _) => weight,
            (Weights::Entries(entries), Layout::Within(_)) if pair.x != pair.y => {
                entries[(pair.x, pair.y)] + entries[(pair.y, pair.x)]
            }
            (Weights::Entries(entries), layout) => entries[layout.place(pair)],
        }
    }
}

impl<'a, T: Real> Objective<'a, T> {
    /// Σ `weights` · K, entry by entry, where K is the kernel's matrix on `pairs`. With a loss's
    /// derivatives by K as the weights, the gradient is that of the loss.
    pub fn weighted(pairs: Pairs<'a, Batch<T>>, weights: &'a DMatrix<f64>) -> Result<Self, Error> {
        let layout = Layout::of(pairs, 1)?;
        let shape = |(rows, columns)| format!("{rows} by {columns}");
        let fits = weights.shape() == layout.shape();
        require(fits, "the shape of the weights", shape(weights.shape()), shape(layout.shape()))?;
        let samples = pairs.samples();
        let sides = [0, samples.len() - 1];
        let terms = vec![Term { layout, sides, weights: Weights::Entries(weights) }];
        Ok(Self { samples, terms, wanted: Wanted::ALL })
    }

    /// The unbiased squared MMD: E k(X, X′) − 2 E k(X, Y) + E k(Y, Y′). It can be below 0.
    pub fn mmd(x: &'a Batch<T>, y: &'a Batch<T>) -> Result<Self, Error> {
        let mut objective = Self::score(x, y)?;
        objective.terms.push(mean_within(0, x.len(), "the number of paths in x")?);
        Ok(objective)
    }

    /// The kernel score of the generated paths `y` on the real paths `x`: E k(Y, Y′) − 2 E k(X, Y).
    /// It differs from the MMD by a term in `x` alone, and one real path is enough for it.
    pub fn score(x: &'a Batch<T>, y: &'a Batch<T>) -> Result<Self, Error> {
        let between = Term {
            layout: Layout::Between(x.len(), y.len()),
            sides: [0, 1],
            weights: Weights::Even(-2.0 / (x.len() as f64 * y.len() as f64)),
        };
        let terms = vec![between, mean_within(1, y.len(), "the number of paths in y")?];
        Ok(Self { samples: vec![x, y], terms, wanted: Wanted::ALL })
    }

    /// Asks for only these derivatives.
    pub fn by(self, wanted: Wanted) -> Self {
        Self { wanted, ..self }
    }

    /// The same sum over other `samples`, one for each of ours.
    pub(crate) fn among<'b, U: Real>(&'b self, samples: &'b [Batch<U>]) -> Objective<'b, U> {
        Objective {
            samples: samples.iter().collect(),
            terms: self.terms.clone(),
            wanted: self.wanted,
        }
    }

    /// The derivative by γ is read from those by all the points.
    pub(crate) fn needs_sample(&self, sample: usize) -> bool {
        self.wanted.gamma || [self.wanted.x, self.wanted.y][sample]
    }

    pub(crate) fn needs_path(&self, path: usize) -> bool {
        self.needs_sample(usize::from(path >= self.samples[0].len()))
    }

    /// The number of a term's first path.
    fn first(&self, term: &Term<'_>) -> usize {
        term.sides[0] * self.samples[0].len()
    }

    /// The sum of `weight(x) · weight(y)` over the pairs that are evaluated.
    pub(crate) fn total(&self, weight: impl Fn(usize) -> f64) -> f64 {
        let of_term = |term: &Term<'_>| term.layout.total(|path| weight(self.first(term) + path));
        self.terms.iter().map(of_term).sum()
    }

    /// The value of the sum for a kernel that is 1 everywhere.
    pub(crate) fn total_weight(&self) -> f64 {
        let of_term = |term: &Term<'_>| match (term.weights, term.layout) {
            (Weights::Entries(entries), _) => entries.sum(),
            (Weights::Even(weight), Layout::Within(count)) => weight * distinct_pairs(count),
            (Weights::Even(weight), layout) => weight * layout.total(|_| 1.0),
        };
        self.terms.iter().map(of_term).sum()
    }

    /// The sum, from `evaluate`'s values on lists of pairs. Where a derivative is needed, it is
    /// also given each pair's weight.
    pub(crate) fn sum(
        &self,
        steps: &[usize],
        mut evaluate: impl FnMut(&[Pair], Option<&[f64]>) -> Result<Vec<f64>, Error>,
    ) -> Result<f64, Error> {
        let mut total = 0.0;
        for term in &self.terms {
            let first = self.first(term);
            let is_needed = term.sides.iter().any(|&sample| self.needs_sample(sample));
            term.layout.panels::<T>(&steps[first..], |panel| {
                let weighted = panel.iter().map(|&pair| {
                    (Pair { x: first + pair.x, y: first + pair.y }, term.weight(pair))
                });
                let (pairs, weights): (Vec<_>, Vec<_>) =
                    weighted.filter(|&(_, weight)| weight != 0.0).unzip();
                let values = evaluate(&pairs, is_needed.then_some(&weights))?;
                if let Some(index) = values.iter().position(|value| !value.is_finite()) {
                    return Err(Error::NotFinite(pairs[index].x, pairs[index].y));
                }
                total +=
                    values.iter().zip(&weights).map(|(value, weight)| value * weight).sum::<f64>();
                Ok(())
            })?;
        }
        Ok(total)
    }
}

fn distinct_pairs(count: usize) -> f64 {
    count as f64 * (count as f64 - 1.0) / 2.0
}

/// The mean over all pairs of different paths of one sample.
fn mean_within(sample: usize, count: usize, name: &'static str) -> Result<Term<'static>, Error> {
    require(count >= 2, name, count, "at least 2 for an unbiased estimate")?;
    let weights = Weights::Even(distinct_pairs(count).recip());
    Ok(Term { layout: Layout::Within(count), sides: [sample; 2], weights })
}
