//! The tails that risk is about: which paths lie beyond a pooled quantile of a summary.

use crate::NEGLIGIBLE;
use crate::summary::{Summary, Values};
use serde::{Deserialize, Serialize};

/// The numbers of paths in the outermost tails. Fewer could not be significant, and among the
/// first few each further path matters much.
const COUNTS: [usize; 8] = [4, 6, 9, 13, 20, 32, 64, 128];
/// The shares of the paths in the further tails of a large sample.
const SHARES: [f64; 2] = [0.01, 0.05];
/// A tail has at most one path in this many. Nearer the middle, a summary's mean tells more.
const RARE: usize = 6;
/// The weight of one end of a descriptor, which its channels and quantiles share.
const WEIGHT: f64 = 1.0;

/// The paths whose summary lies beyond a threshold.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tail {
    /// The summary's place in [`Bank::summaries`](crate::Bank::summaries).
    pub summary: usize,
    /// Where the tail begins.
    pub beyond: Beyond,
    /// Its weight in a fusion.
    pub weight: f64,
}

/// A threshold in standardized units, and the side of it that is extreme.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the names say it")]
pub enum Beyond {
    Above(f64),
    Below(f64),
}

impl Beyond {
    /// Whether `value` is in the tail.
    pub fn holds(self, value: f64) -> bool {
        match self {
            Self::Above(threshold) => value > threshold,
            Self::Below(threshold) => value < threshold,
        }
    }
}

impl Tail {
    pub(crate) fn fit_all(summaries: &[Summary], values: &Values, channels: usize) -> Vec<Self> {
        let mut tails = Vec::new();
        for (summary, own) in summaries.iter().enumerate() {
            for &sign in own.descriptor.tails {
                let thresholds =
                    thresholds(values.of(summary).iter().map(|value| sign * value).collect());
                let weight = WEIGHT / (channels * thresholds.len()) as f64;
                tails.extend(thresholds.into_iter().map(|threshold| {
                    let beyond = if sign > 0.0 {
                        Beyond::Above(threshold)
                    } else {
                        Beyond::Below(-threshold)
                    };
                    Self { summary, beyond, weight }
                }));
            }
        }
        tails
    }
}

/// The thresholds of the upper tails of `values`. Each lies in a gap that rounding cannot close.
fn thresholds(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    let most = values.len() / RARE;
    let of_shares = SHARES.map(|share| (share * values.len() as f64) as usize);
    let counts = COUNTS
        .into_iter()
        .chain(of_shares.into_iter().filter(|&count| count > COUNTS[COUNTS.len() - 1]));
    let is_a_gap = |&count: &usize| values[count - 1] - values[count] > NEGLIGIBLE;
    let mut counts: Vec<usize> = counts.filter_map(|count| (count..=most).find(is_a_gap)).collect();
    counts.dedup();
    counts.iter().map(|&count| values[count - 1].midpoint(values[count])).collect()
}
