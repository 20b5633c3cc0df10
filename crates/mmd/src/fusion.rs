//! One test from many statistics.

use crate::{Error, Null, Splits, splits};
use sigmoments_run::require_positive;

/// With this many possible splits, scores count in full.
const TRUSTED_SPLITS: f64 = 1e5;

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
        let trust = splits::count(splits.design().counts()).log(TRUSTED_SPLITS).min(1.0);
        Self { sums: vec![(f64::MIN, 0.0); splits.count()], trust, weight: 0.0, noise: 0.0 }
    }

    /// Adds a statistic, and returns its observed score. One that varies only by rounding is
    /// dropped. Weights are relative, and must not depend on the labels.
    pub fn add(&mut self, weight: f64, null: &Null) -> Result<Option<f64>, Error> {
        require_positive("a weight", weight)?;
        if null.values().len() != self.sums.len() {
            return Err(Error::Splits(self.sums.len(), null.values().len()));
        }
        let Some(scores) = null.scores() else { return Ok(None) };
        let log_weight = weight.ln();
        for ((largest, sum), score) in self.sums.iter_mut().zip(scores.values()) {
            let term = self.trust * score + log_weight;
            if term > *largest {
                (*largest, *sum) = (term, *sum * (*largest - term).exp() + 1.0);
            } else {
                *sum += (term - *largest).exp();
            }
        }
        self.weight += weight;
        self.noise = self.noise.max(scores.noise());
        Ok(Some(scores.observed()))
    }

    /// The fused statistic under every split.
    pub fn null(&self) -> Result<Null, Error> {
        let fused = |&(largest, sum): &(f64, f64)| {
            if sum > 0.0 { largest + (sum / self.weight).ln() } else { 0.0 }
        };
        Null::new(self.sums.iter().map(fused).collect(), self.noise + 1e-12)
    }
}

/// Each weighted statistic's p-value, adjusted for the search through all of them: the share of
/// splits in which the best weighted score of any is at least its observed one (Westfall and Young).
pub fn adjusted_p_values<'a>(
    statistics: impl IntoIterator<Item = (f64, &'a Null)>,
) -> Result<Vec<f64>, Error> {
    let (mut best, mut observed) = (Vec::new(), Vec::new());
    for (weight, null) in statistics {
        require_positive("a weight", weight)?;
        if observed.is_empty() {
            best = vec![f64::MIN; null.values().len()];
        } else if best.len() != null.values().len() {
            return Err(Error::Splits(best.len(), null.values().len()));
        }
        let (scores, log_weight) = (null.scores(), weight.ln());
        for (best, score) in best.iter_mut().zip(scores.iter().flat_map(Null::values)) {
            *best = best.max(score + log_weight);
        }
        observed
            .push(scores.map_or(f64::MIN, |scores| {
                scores.observed() + log_weight - scores.noise() - 1e-12
            }));
    }
    let share =
        |score: &f64| best.iter().filter(|&best| best >= score).count() as f64 / best.len() as f64;
    Ok(observed.iter().map(share).collect())
}
