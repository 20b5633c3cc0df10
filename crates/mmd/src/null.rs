//! A statistic's values under a set of splits.

use crate::Error;

/// The share of the splits that count as a statistic's upper tail.
const TAIL: f64 = 0.1;

/// One statistic under every split, the observed one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Null {
    values: Vec<f64>,
    noise: f64,
}

impl Null {
    /// Takes a statistic of your own. Values that differ by at most `noise` count as ties.
    pub fn new(values: Vec<f64>, noise: f64) -> Result<Self, Error> {
        sigmoments_run::require(!values.is_empty(), "the number of splits", 0, "at least 1")?;
        if noise >= 0.0 && noise.is_finite() && values.iter().all(|value| value.is_finite()) {
            Ok(Self { values, noise })
        } else {
            Err(Error::Overflow)
        }
    }

    /// The statistic of the samples as they were given.
    pub fn observed(&self) -> f64 {
        self.values[0]
    }

    /// The statistic under each split, the observed one first.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The share of all splits, the observed one included, whose statistic is at least the observed.
    pub fn p_value(&self) -> f64 {
        let at_least = self.values.iter().filter(|&&value| value >= self.observed() - self.noise);
        at_least.count() as f64 / self.values.len() as f64
    }

    /// The statistic on a scale that all statistics share, or `None` if it varies only by rounding.
    ///
    /// In the upper tail a score is about −ln p, and it keeps growing past the largest permuted
    /// value, where ranks would tie. A z-score would favour statistics with long tails. The scale is
    /// fitted to the observed and permuted values alike, which keeps the test exact.
    pub(crate) fn scores(&self) -> Option<Self> {
        let count = self.values.len();
        let mean = self.values.iter().sum::<f64>() / count as f64;
        let largest = self.values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
        let deviation = largest
            * (self.values.iter().map(|value| ((value - mean) / largest).powi(2)).sum::<f64>()
                / count as f64)
                .sqrt();
        if largest == 0.0 || deviation <= 100.0 * self.noise {
            return None;
        }
        let (mut sorted, tail) =
            (self.values.clone(), ((count as f64 * TAIL).ceil() as usize).max(4).min(count - 1));
        let (top, &mut start, _) = sorted.select_nth_unstable_by(tail, |a, b| b.total_cmp(a));
        // The mean excess of an exponential tail. The very largest are censored, so that a real
        // difference does not widen the scale that it is measured on.
        let censored = (2 + tail / 50).min(tail - 1);
        let cap = *top.select_nth_unstable_by(censored, |a, b| b.total_cmp(a)).1;
        let excess =
            top.iter().map(|value| value.min(cap) - start).sum::<f64>() / (tail - censored) as f64;
        let scale = excess.max(0.3 * deviation);
        let values = self.values.iter().map(|value| (value - start) / scale - TAIL.ln()).collect();
        Some(Self { values, noise: self.noise / scale })
    }

    pub(crate) fn noise(&self) -> f64 {
        self.noise
    }
}
