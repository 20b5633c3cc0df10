//! Plain and robust statistics of a list of numbers.

use crate::NEGLIGIBLE;
use serde::{Deserialize, Serialize};

/// A score is held to this many standard deviations, which a normal value passes once in 140.
const LIMIT: f64 = 2.7;
/// This trace of an outlier's excess stays, so that the most extreme paths can still be named.
const TRACE: f64 = 1e-3;
/// The most rounds of pulling in. Each shrinks the spread, which may expose further outliers.
const ROUNDS: usize = 12;

/// The mean and the standard deviation.
pub fn moments(values: &[f64]) -> (f64, f64) {
    let count = values.len().max(1) as f64;
    let mean = values.iter().sum::<f64>() / count;
    (mean, (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}

/// The middle value, or the upper of two. It is NaN if there are none.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value with this `share` of the others below it. It is NaN if there are none.
pub fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    let place = ((share * values.len() as f64) as usize).min(last);
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

/// Standardizes values and pulls in their outliers, or zeroes them if they differ only by rounding.
///
/// Ranks would be as robust, but they jump when rounding reorders near ties, and then a p-value
/// would depend on the data's units.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scorer {
    /// Each round's mean and standard deviation.
    rounds: Vec<[f64; 2]>,
}

impl Scorer {
    /// Fits a scorer to `values`, and replaces them by their scores.
    pub fn fit(values: &mut [f64]) -> Self {
        let mut rounds = Vec::with_capacity(1);
        for round in 0..ROUNDS {
            let (mean, spread) = moments(values);
            if round == 0 && spread <= NEGLIGIBLE * mean.abs().max(1.0) {
                values.fill(0.0);
                break;
            }
            let largest = values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
            pull_in(values, [mean, spread]);
            rounds.push([mean, spread]);
            if largest <= LIMIT * spread {
                break;
            }
        }
        Self { rounds }
    }

    /// Replaces `values` by their scores.
    pub fn apply(&self, values: &mut [f64]) {
        if self.rounds.is_empty() {
            values.fill(0.0);
        }
        self.rounds.iter().for_each(|&round| pull_in(values, round));
    }
}

fn pull_in(values: &mut [f64], [mean, spread]: [f64; 2]) {
    for value in values {
        let score = (*value - mean) / spread;
        *value = score.clamp(-LIMIT, LIMIT) * (1.0 - TRACE) + score * TRACE;
    }
}
