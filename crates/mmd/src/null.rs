//! A statistic's values under a set of splits.

use crate::Error;

/// The share of the splits that count as a statistic's upper tail.
const TAIL: f64 = 0.1;
/// The fewest splits in that tail.
const SHORTEST_TAIL: usize = 4;
/// The very largest values are censored, so that a real difference does not widen the scale that it
/// is measured on: this many, and one in every [`CENSORED_AMONG`] of the tail.
const CENSORED: usize = 2;
const CENSORED_AMONG: usize = 50;
/// The least scale, in standard deviations. A tail that ends abruptly would give huge scores.
const LEAST_SCALE: f64 = 0.3;
/// A statistic must vary by this many times its rounding to count.
const ABOVE_ROUNDING: f64 = 100.0;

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
    pub fn scores(&self) -> Option<Scores> {
        let deviation = self.deviation();
        if deviation <= ABOVE_ROUNDING * self.noise {
            return None;
        }
        let count = self.values.len();
        let tail = ((count as f64 * TAIL).ceil() as usize).max(SHORTEST_TAIL).min(count - 1);
        let mut sorted = self.values.clone();
        let (top, &mut start, _) = sorted.select_nth_unstable_by(tail, |a, b| b.total_cmp(a));
        // The scale is the mean excess of an exponential tail.
        let censored = (CENSORED + tail / CENSORED_AMONG).min(tail - 1);
        let cap = *top.select_nth_unstable_by(censored, |a, b| b.total_cmp(a)).1;
        let excess: f64 = top.iter().map(|value| value.min(cap) - start).sum();
        let scale = (excess / (tail - censored) as f64).max(LEAST_SCALE * deviation);
        let values = self.values.iter().map(|value| (value - start) / scale - TAIL.ln()).collect();
        Some(Scores { values, noise: self.noise / scale })
    }

    /// The standard deviation, taken in units of the largest so that no square overflows.
    fn deviation(&self) -> f64 {
        let count = self.values.len() as f64;
        let mean = self.values.iter().sum::<f64>() / count;
        let largest = self.values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
        if largest == 0.0 {
            return 0.0;
        }
        let squares = self.values.iter().map(|value| ((value - mean) / largest).powi(2));
        largest * (squares.sum::<f64>() / count).sqrt()
    }

    /// The sum of two statistics over the same splits.
    pub(crate) fn plus(mut self, other: &Self) -> Result<Self, Error> {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += value);
        Self::new(self.values, self.noise + other.noise)
    }
}

/// A statistic's [scores](Null::scores) under every split, the observed one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    pub(crate) values: Vec<f64>,
    pub(crate) noise: f64,
}

impl Scores {
    /// The score of the samples as they were given.
    pub fn observed(&self) -> f64 {
        self.values[0]
    }
}
