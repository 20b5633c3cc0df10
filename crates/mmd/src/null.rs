//! A statistic's values under a set of splits.

use crate::{Error, Splits, Units};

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
/// Two quantiles that a real difference leaves alone, since it raises at most half the rotations.
const BULK: [f64; 2] = [0.1, 0.5];

/// One statistic under every split, the observed one first.
#[derive(Clone, Debug, PartialEq)]
pub struct Null {
    values: Vec<f64>,
    /// Its values under shuffles that only set the scale of its scores, if there are any.
    reference: Vec<f64>,
    is_rotated: bool,
    noise: f64,
}

impl Null {
    /// Takes a statistic of your own. Values that differ by at most `noise` count as ties.
    pub fn new(values: Vec<f64>, noise: f64) -> Result<Self, Error> {
        sigmoments_run::require(!values.is_empty(), "the number of splits", 0, "at least 1")?;
        if noise >= 0.0 && noise.is_finite() && values.iter().all(|value| value.is_finite()) {
            Ok(Self { values, reference: Vec::new(), is_rotated: false, noise })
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
    /// fitted without regard to which split was observed, which keeps the test exact.
    pub fn scores(&self) -> Option<Scores> {
        let basis = if self.reference.is_empty() { &self.values } else { &self.reference };
        let deviation = deviation(basis);
        if deviation <= ABOVE_ROUNDING * self.noise {
            return None;
        }
        let [mut start, excess] = tail(basis);
        let mut scale = excess.max(LEAST_SCALE * deviation);
        if self.is_rotated {
            // Dependence widens the rotations' values beyond the shuffles', and the tail with them.
            let [own_low, own_middle] = bulk(&self.values);
            let [low, middle] = bulk(&self.reference);
            let widening = ((own_middle - own_low) / (middle - low).max(BULK[0] * scale)).max(1.0);
            start = own_low + widening * (start - low);
            scale *= widening;
        }
        let values = self.values.iter().map(|value| (value - start) / scale - TAIL.ln()).collect();
        Some(Scores { values, noise: self.noise / scale })
    }

    /// Keeps the values under `splits`, and takes the rest as the reference.
    pub(crate) fn under(mut self, splits: &Splits) -> Self {
        self.reference = self.values.split_off(splits.count());
        self.is_rotated = splits.design().units() == Units::Stretches;
        self
    }

    /// The sum of two statistics over the same splits.
    pub fn plus(mut self, other: &Self) -> Result<Self, Error> {
        if self.values.len() != other.values.len() {
            return Err(Error::Splits(self.values.len(), other.values.len()));
        }
        let sums = self.values.iter_mut().chain(&mut self.reference);
        sums.zip(other.values.iter().chain(&other.reference)).for_each(|(sum, own)| *sum += own);
        let checked = Self::new(self.values, self.noise + other.noise)?;
        Ok(Self { reference: self.reference, is_rotated: self.is_rotated, ..checked })
    }
}

/// Where the upper tail of `values` starts, and its mean excess if it is exponential.
fn tail(values: &[f64]) -> [f64; 2] {
    let count = values.len();
    let tail = ((count as f64 * TAIL).ceil() as usize).max(SHORTEST_TAIL).min(count - 1);
    let mut sorted = values.to_vec();
    let (top, &mut start, _) = sorted.select_nth_unstable_by(tail, |a, b| b.total_cmp(a));
    let censored = (CENSORED + tail / CENSORED_AMONG).min(tail - 1);
    let cap = *top.select_nth_unstable_by(censored, |a, b| b.total_cmp(a)).1;
    let excess: f64 = top.iter().map(|value| value.min(cap) - start).sum();
    [start, excess / (tail - censored) as f64]
}

fn bulk(values: &[f64]) -> [f64; 2] {
    let mut sorted = values.to_vec();
    let place = |share: f64| (share * values.len() as f64) as usize;
    BULK.map(|share| *sorted.select_nth_unstable_by(place(share), f64::total_cmp).1)
}

/// The standard deviation, taken in units of the largest so that no square overflows.
fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let largest = values.iter().fold(0.0, |most, value| (value - mean).abs().max(most));
    if largest == 0.0 {
        return 0.0;
    }
    let squares = values.iter().map(|value| ((value - mean) / largest).powi(2));
    largest * (squares.sum::<f64>() / count).sqrt()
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
