//! Plain statistics of one number per path, between the two sides of a test.

use super::finding::LARGEST_EFFECT;
use sigmoments_bank::NEGLIGIBLE;
use sigmoments_bank::robust::moments;
use sigmoments_mmd::Design;

/// A difference within this many standard errors may well be chance.
const NOISE_DEVIATIONS: f64 = 2.5;
/// One beyond this many is hardly chance, even as the largest of a few dozen.
const CLEAR_DEVIATIONS: f64 = 3.2;
/// Two summaries are clearly related if their correlation within the samples is above this.
const RELATED: f64 = 0.3;

/// Which paths are on the first side.
#[derive(Clone)]
pub(super) struct Sides {
    in_first: Vec<bool>,
    /// Each path's stratum, numbered from 0.
    strata: Vec<usize>,
    /// Each path's unit, numbered from 0. Only units are independent.
    units: Vec<usize>,
    /// The standard error of an effect.
    pub error: f64,
}

/// How the second side stands to the first.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    /// The second's mean less the first's.
    pub difference: f64,
    /// The standard deviation within the sides.
    pub within: f64,
}

/// The two sides' means, or standard deviations, and a 95% interval for the second less the first.
#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub values: [f64; 2],
    pub interval: [f64; 2],
}

/// The 97.5% quantile of Student's t, by Fisher's expansion. From 3 degrees on it is within 4%.
pub(crate) fn student(degrees: f64) -> f64 {
    1.96 + 2.372 / degrees + 2.823 / degrees.powi(2) + 2.556 / degrees.powi(3)
}

impl Sides {
    pub fn new(in_first: Vec<bool>, design: &Design) -> Self {
        let first = in_first.iter().filter(|&&inside| inside).count();
        let error = (1.0 / first as f64 + 1.0 / (in_first.len() - first) as f64).sqrt();
        let units = design.for_items((0..design.labels().units()).collect());
        Self { in_first, strata: design.strata_of_items(), units, error }
    }

    /// The side of a path: 0 or 1.
    pub fn of(&self, path: usize) -> usize {
        usize::from(!self.in_first[path])
    }

    /// One item for each path, dealt out to the two sides.
    pub fn split<T>(&self, items: impl IntoIterator<Item = T>) -> [Vec<T>; 2] {
        let mut sides = [Vec::new(), Vec::new()];
        items.into_iter().enumerate().for_each(|(path, item)| sides[self.of(path)].push(item));
        sides
    }

    /// `values` less what their strata add to them, by least squares. The gap that is left is the one
    /// within strata, which may even point the other way.
    pub fn adjusted(&self, values: Vec<f64>) -> Vec<f64> {
        let count = self.strata.iter().max().map_or(0, |last| last + 1);
        if count < 2 {
            return values;
        }
        let less_strata = |values: &[f64]| -> Vec<f64> {
            let mut sums = vec![(0.0, 0.0); count];
            for (&stratum, value) in self.strata.iter().zip(values) {
                sums[stratum] = (sums[stratum].0 + value, sums[stratum].1 + 1.0);
            }
            let mean = |stratum: usize| sums[stratum].0 / sums[stratum].1;
            values.iter().zip(&self.strata).map(|(value, &own)| value - mean(own)).collect()
        };
        let sides: Vec<f64> = (0..values.len()).map(|path| self.of(path) as f64).collect();
        let within = less_strata(&sides);
        let along = |values: &[f64]| within.iter().zip(values).map(|(a, b)| a * b).sum::<f64>();
        let gap = along(&values) / along(&within).max(NEGLIGIBLE);
        let rest: Vec<f64> =
            values.iter().zip(&sides).map(|(value, side)| value - gap * side).collect();
        let mean = moments(&rest).0;
        less_strata(&rest).iter().zip(&sides).map(|(rest, side)| mean + rest + gap * side).collect()
    }

    /// Each side's mean and standard deviation.
    pub fn moments(&self, values: &[f64]) -> [(f64, f64); 2] {
        self.split(values.iter().copied()).map(|side| moments(&side))
    }

    pub fn gap(&self, values: &[f64]) -> Gap {
        let [(x_mean, x_spread), (y_mean, y_spread)] = self.moments(values);
        Gap {
            difference: y_mean - x_mean,
            within: x_spread.hypot(y_spread) / std::f64::consts::SQRT_2,
        }
    }

    /// The gap in standard deviations.
    pub fn effect(&self, values: &[f64]) -> f64 {
        let Gap { difference, within } = self.gap(values);
        difference / within.max(difference.abs() / LARGEST_EFFECT).max(f64::MIN_POSITIVE)
    }

    /// The largest effect that may well be chance.
    pub fn noise(&self) -> f64 {
        NOISE_DEVIATIONS * self.error
    }

    /// Whether `effect` is too large to be the chance result of a search.
    pub fn is_clear(&self, effect: f64) -> bool {
        effect.abs() > CLEAR_DEVIATIONS * self.error
    }

    /// The means of `values` or, with `spread`, their standard deviations. NaN is a path without one.
    pub fn estimate(&self, values: &[f64], spread: bool) -> Estimate {
        let present = |values: &[f64], all: &[f64]| {
            self.split(all.iter().zip(values)).map(|side| {
                side.into_iter()
                    .filter(|(_, given)| !given.is_nan())
                    .map(|(&own, _)| own)
                    .collect::<Vec<_>>()
            })
        };
        let means = present(values, values).map(|side| moments(&side).0);
        let or_mean = |(path, &value): (usize, &f64)| {
            if value.is_nan() { means[self.of(path)] } else { value }
        };
        let complete: Vec<f64> = values.iter().enumerate().map(or_mean).collect();
        let adjusted = if spread { complete } else { self.adjusted(complete) };
        let sides = present(values, &adjusted);
        let moments = sides.each_ref().map(|side| moments(side));

        // Each path moves the difference a little, and the paths of one unit do so together.
        let units = self.units.iter().max().map_or(0, |last| last + 1);
        let mut influences = vec![0.0; units];
        for (path, value) in adjusted.iter().enumerate().filter(|&(path, _)| !values[path].is_nan())
        {
            let side = self.of(path);
            let (mean, deviation) = moments[side];
            let influence = match spread {
                true => {
                    ((value - mean).powi(2) - deviation.powi(2))
                        / (2.0 * deviation).max(f64::MIN_POSITIVE)
                }
                false => value - mean,
            };
            influences[self.units[path]] +=
                [-1.0, 1.0][side] * influence / sides[side].len() as f64;
        }
        let strata = if spread { 1 } else { self.strata.iter().max().map_or(1, |last| last + 1) };
        let degrees = units.saturating_sub(strata + 1).max(1) as f64;
        let norm = influences.iter().fold(0.0, |norm: f64, &own| norm.hypot(own));
        let margin = student(degrees) * norm * (units as f64 / degrees).sqrt();
        let [x, y] = moments.map(|(mean, deviation)| if spread { deviation } else { mean });
        Estimate { values: [x, y], interval: [y - x - margin, y - x + margin] }
    }

    /// For each side, what makes up for the variation that its own mean takes out of it.
    pub fn unbiasing(&self) -> [f64; 2] {
        let counts = self.split(&self.in_first).map(|side| side.len() as f64);
        counts.map(|count| (count / (count - 1.0).max(1.0)).sqrt())
    }

    /// The slope of `b` on `a` within the sides, if they are clearly related there.
    pub fn slope(&self, a: &[f64], b: &[f64]) -> Option<f64> {
        let variance_of_sum = |sign: f64| {
            let sums: Vec<f64> = a.iter().zip(b).map(|(a, b)| a + sign * b).collect();
            self.gap(&sums).within.powi(2)
        };
        let covariance = (variance_of_sum(1.0) - variance_of_sum(-1.0)) / 4.0;
        let [a_spread, b_spread] = [a, b].map(|values| self.gap(values).within);
        let is_related = a_spread > NEGLIGIBLE && covariance.abs() > RELATED * a_spread * b_spread;
        is_related.then(|| covariance / a_spread.powi(2))
    }
}
