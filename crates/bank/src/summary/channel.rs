//! One path, made ready for its summaries.

use super::Variant;
use crate::NEGLIGIBLE;
use crate::robust::moments;
use sigmoments_path::Path;
use std::cell::OnceCell;
use std::f64::consts::TAU;
use std::ops::Range;

/// How much of a moving average carries over to the next step.
const MEMORY: f64 = 0.8;
/// With fewer steps than this, their mean is too poorly known to be taken from them.
const STEPS_FOR_A_MEAN: usize = 8;

/// What one summary is measured from.
pub(super) struct Reading<'a> {
    pub path: Path<'a>,
    pub own: &'a Channel,
    /// The second channel of a pair, and otherwise the same again.
    pub other: &'a Channel,
    pub variant: Variant,
    pub unit_of_time: f64,
}

impl Reading<'_> {
    /// The same list of both channels, from the first point at which both were observed.
    pub fn both(&self, list: fn(&Channel) -> &[f64]) -> [&[f64]; 2] {
        let first = self.own.first.max(self.other.first);
        [self.own, self.other]
            .map(|channel| list(channel).get(first - channel.first..).unwrap_or_default())
    }
}

/// One channel of one path, from its first observed value to its last, with what several summaries
/// share.
pub(super) struct Channel {
    /// The point at which it begins.
    first: usize,
    /// The points of the profile that lie within it.
    in_profile: Range<usize>,
    pub values: Vec<f64>,
    profile: Vec<f64>,
    pub profile_mean: f64,
    /// The standard deviation of the steps, or 0 if that is rounding.
    pub volatility: f64,
    /// The steps less their mean, over their standard deviation.
    pub shocks: Vec<f64>,
    /// The shocks or, if they are few, the steps over their root mean square.
    pub steps: Vec<f64>,
    /// The shocks' sizes, standardized in turn.
    pub sizes: Vec<f64>,
    /// The shocks' periodogram, for the one span that all cycles share.
    powers: OnceCell<Vec<f64>>,
}

/// A spread, or 0 if it is rounding.
pub(super) fn above_rounding(spread: f64) -> f64 {
    if spread > NEGLIGIBLE { spread } else { 0.0 }
}

/// `(values − mean)/spread`, or zeros if the spread is rounding.
pub(super) fn standardized(values: &[f64], (mean, spread): (f64, f64)) -> Vec<f64> {
    values
        .iter()
        .map(|value| if spread > NEGLIGIBLE { (value - mean) / spread } else { 0.0 })
        .collect()
}

pub(super) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}

/// The mean product of `leader` with `follower`, `lag` steps later.
pub(super) fn lagged(leader: &[f64], follower: &[f64], lag: usize) -> f64 {
    mean(leader.iter().zip(follower.get(lag..).unwrap_or_default()).map(|(a, b)| a * b))
}

/// The correlation about zero, or 0 if either side is only rounding.
pub(super) fn cosine(pairs: impl ExactSizeIterator<Item = (f64, f64)> + Clone) -> f64 {
    let moment = |product: fn((f64, f64)) -> f64| mean(pairs.clone().map(product));
    let left = moment(|(a, _)| a * a).sqrt();
    let right = moment(|(_, b)| b * b).sqrt();
    if left.min(right) > NEGLIGIBLE { moment(|(a, b)| a * b) / (left * right) } else { 0.0 }
}

/// The correlation of `follower`'s steps with the values of `leader` that they start from, both
/// about zero.
pub(super) fn pull(leader: &[f64], follower: &[f64]) -> f64 {
    cosine(leader.iter().copied().zip(follower.windows(2).map(|pair| pair[1] - pair[0])))
}

/// Like [`lagged`], with a moving average of `leader`'s past, scaled to a variance of about 1.
pub(super) fn after_recent(leader: &[f64], follower: &[f64]) -> f64 {
    let mut recent = 0.0;
    let products = leader.iter().zip(follower).map(|(a, b)| {
        let product = recent * b;
        recent = MEMORY * recent + a;
        product
    });
    mean(products) * (1.0 - MEMORY * MEMORY).sqrt()
}

/// The power of `values` at 1, 2, … cycles in `span` of them, averaged over all such spans.
/// Goertzel's recurrence runs for every frequency side by side.
fn periodogram(values: &[f64], span: usize) -> Vec<f64> {
    let gains: Vec<f64> =
        (1..=span / 2).map(|k| 2.0 * (TAU * k as f64 / span as f64).cos()).collect();
    let mut powers = vec![0.0; gains.len()];
    for part in values.chunks(span) {
        let mut last = vec![0.0; gains.len()];
        let mut before = vec![0.0; gains.len()];
        for value in part {
            for ((before, last), gain) in before.iter_mut().zip(&last).zip(&gains) {
                *before = value + gain * last - *before;
            }
            std::mem::swap(&mut last, &mut before);
        }
        for (k, power) in powers.iter_mut().enumerate() {
            let (a, b) = (last[k], before[k]);
            *power += (a * a + b * b - gains[k] * a * b) / values.len() as f64;
        }
    }
    powers
}

impl Channel {
    pub fn new(path: Path<'_>, profile: Path<'_>, channel: usize, observed: Range<usize>) -> Self {
        let place = |point: usize| path.elapsed(point) * profile.steps() as f64;
        let in_profile = match observed.len() == path.len() {
            true => 0..profile.len(),
            false => place(observed.start) as usize..place(observed.end - 1).ceil() as usize + 1,
        };
        let values: Vec<f64> = path.slice(observed.clone()).channel(channel).collect();
        let profile: Vec<f64> = profile.channel(channel).collect();
        let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (drift, volatility) = moments(&steps);
        let shocks = standardized(&steps, (drift, volatility));
        let sizes: Vec<f64> = shocks.iter().map(|shock| shock.abs()).collect();
        Self {
            first: observed.start,
            profile_mean: moments(&profile[in_profile.clone()]).0,
            in_profile,
            profile,
            steps: if steps.len() < STEPS_FOR_A_MEAN {
                standardized(&steps, (0.0, drift.hypot(volatility)))
            } else {
                shocks.clone()
            },
            sizes: standardized(&sizes, moments(&sizes)),
            powers: OnceCell::new(),
            values,
            volatility: above_rounding(volatility),
            shocks,
        }
    }

    pub fn trend(&self) -> f64 {
        self.values[self.values.len() - 1] - self.values[0]
    }

    /// The variance of moves over `horizon` steps, over what independent steps would give.
    pub fn variance_ratio(&self, horizon: usize) -> f64 {
        if self.volatility == 0.0 {
            return 0.0;
        }
        let drift = self.trend() / self.shocks.len() as f64 * horizon as f64;
        let ends = self.values.iter().zip(self.values.get(horizon..).unwrap_or_default());
        mean(ends.map(|(from, to)| (to - from - drift).powi(2)))
            / (horizon as f64 * self.volatility.powi(2))
    }

    /// The shocks' power at a cycle.
    pub fn power(&self, variant: Variant) -> f64 {
        let Variant::Cycle { cycles, span } = variant else { return 0.0 };
        let powers = self.powers.get_or_init(|| periodogram(&self.shocks, span));
        powers.get(cycles - 1).copied().unwrap_or(0.0)
    }

    /// The mean of the profile over a stretch.
    pub fn level_in(&self, variant: Variant) -> f64 {
        let Variant::Stretch { first, width } = variant else { return self.profile_mean };
        let within = first.max(self.in_profile.start)..(first + width).min(self.in_profile.end);
        if within.is_empty() {
            self.profile_mean
        } else {
            mean(self.profile[within].iter().copied())
        }
    }

    /// The mean size of the shocks in a part, over that in the whole path.
    pub fn activity_in(&self, variant: Variant) -> f64 {
        let Variant::Part { part, parts } = variant else { return 1.0 };
        let size = |shocks: &[f64]| mean(shocks.iter().map(|shock| shock.abs()));
        let own =
            &self.shocks[part * self.shocks.len() / parts..(part + 1) * self.shocks.len() / parts];
        if self.volatility > 0.0 && !own.is_empty() { size(own) / size(&self.shocks) } else { 1.0 }
    }
}
