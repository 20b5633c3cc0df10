//! One test from many statistics.

use crate::{Error, Null, Scores, Splits};
use sigmoments_run::require_positive;

/// With this many possible splits, scores count in full.
const TRUSTED_SPLITS: f64 = 1e5;
/// The rounding that adding a weight's logarithm, or summing exponentials, leaves in a score.
const ROUNDING: f64 = 1e-12;

/// Combines any statistics over one set of splits into ln Σ weight · exp(score), where a score is
/// about −ln p.
///
/// One clear signal is enough, and several faint ones add up. The result is a statistic like any
/// other, so its permutation test is exact.
///
/// A very small sample has few splits to fit a score's scale on, and some member's is then always
/// too high by chance. So with fewer than 100,000 possible splits, scores are shrunk towards 0.
#[derive(Clone, Debug)]
pub struct Fusion {
    /// For each split, the largest term's logarithm, and the sum in units of that term.
    sums: Vec<(f64, f64)>,
    /// The factor on every score, at most 1.
    trust: f64,
    weight: f64,
    noise: f64,
}

impl Fusion {
    /// A fusion of nothing yet, whose p-value is 1.
    pub fn new(splits: &Splits) -> Self {
        let trust = splits.design().shuffles().log(TRUSTED_SPLITS).min(1.0);
        Self { sums: vec![(f64::MIN, 0.0); splits.count()], trust, weight: 0.0, noise: 0.0 }
    }

    /// Adds a statistic, and returns its observed score. One that varies only by rounding is
    /// dropped. Weights are relative, and must not depend on the labels.
    pub fn add(&mut self, weight: f64, null: &Null) -> Result<Option<f64>, Error> {
        require_positive("a weight", weight)?;
        let Some(scores) = null.scores() else { return Ok(None) };
        self.add_scores(weight, &scores)?;
        Ok(Some(scores.observed()))
    }

    /// Adds a statistic whose scores are already known.
    pub fn add_scores(&mut self, weight: f64, scores: &Scores) -> Result<(), Error> {
        let log_weight = checked_log(weight, scores, self.sums.len())?;
        for ((largest, sum), score) in self.sums.iter_mut().zip(&scores.values) {
            let term = self.trust * score + log_weight;
            if term > *largest {
                (*largest, *sum) = (term, *sum * (*largest - term).exp() + 1.0);
            } else {
                *sum += (term - *largest).exp();
            }
        }
        self.weight += weight;
        self.noise = self.noise.max(scores.noise);
        Ok(())
    }

    /// The fused statistic under every split.
    pub fn null(&self) -> Result<Null, Error> {
        let fused = |&(largest, sum): &(f64, f64)| {
            if sum > 0.0 { largest + (sum / self.weight).ln() } else { 0.0 }
        };
        Null::new(self.sums.iter().map(fused).collect(), self.noise + ROUNDING)
    }
}

/// A search through many statistics, which adjusts each one's p-value for all the others (Westfall
/// and Young). It keeps one number for each split, however many statistics there are.
#[derive(Clone, Debug)]
pub struct Search {
    /// For each split, the best weighted score of any statistic.
    best: Vec<f64>,
}

impl Search {
    /// A search that has seen nothing yet.
    pub fn new(splits: &Splits) -> Self {
        Self { best: vec![f64::MIN; splits.count()] }
    }

    /// Adds a statistic, and returns its *height*: its observed weighted score, less rounding.
    pub fn add(&mut self, weight: f64, scores: &Scores) -> Result<f64, Error> {
        let log_weight = checked_log(weight, scores, self.best.len())?;
        for (best, score) in self.best.iter_mut().zip(&scores.values) {
            *best = best.max(score + log_weight);
        }
        Ok(scores.observed() + log_weight - scores.noise - ROUNDING)
    }

    /// The adjusted p-value of each of `heights`, once all statistics are added: the share of
    /// splits in which the best of them reaches that height.
    pub fn p_values(mut self, heights: impl IntoIterator<Item = f64>) -> Vec<f64> {
        self.best.sort_by(f64::total_cmp);
        let count = self.best.len();
        let reaching = |height: f64| count - self.best.partition_point(|&best| best < height);
        heights.into_iter().map(|height| reaching(height) as f64 / count as f64).collect()
    }
}

/// The logarithm of `weight`, if it is positive and `scores` are over this many `splits`.
fn checked_log(weight: f64, scores: &Scores, splits: usize) -> Result<f64, Error> {
    require_positive("a weight", weight)?;
    if scores.values.len() != splits {
        return Err(Error::Splits(splits, scores.values.len()));
    }
    Ok(weight.ln())
}
