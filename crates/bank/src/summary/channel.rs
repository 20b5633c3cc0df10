//! One path, made ready for its summaries.

use super::Variant;
use super::timeline::Timeline;
use crate::robust::moments;
use crate::{NEGLIGIBLE, Standard, filled_in};
use sigmoments_path::{Batch, Path};
use std::cell::OnceCell;
use std::f64::consts::TAU;
use std::ops::Range;

/// How much of a moving average carries over to the next step.
const MEMORY: f64 = 0.8;
/// With fewer steps than this, their mean is too poorly known to be taken from them.
const STEPS_FOR_A_MEAN: usize = 8;
/// A gap counts as at least this share of the usual one. Over less, a step is mostly measurement error.
const SHORTEST_GAP: f64 = 0.1;
/// Gaps within this share of the usual one are equal to it, but for rounding.
const EVEN_GAP: f64 = 1e-4;
/// How many sums run side by side, so that their loop vectorizes.
const STRANDS: usize = 8;

/// What one summary is measured from.
pub(super) struct Reading<'a> {
    pub path: Path<'a>,
    pub own: &'a Channel<'a>,
    /// The second channel of a pair, and otherwise the same again.
    pub other: &'a Channel<'a>,
    pub variant: Variant,
    pub unit_of_time: f64,
}

impl Reading<'_> {
    /// The same list of both channels, from the first point at which both were observed.
    pub fn both(&self, list: for<'c> fn(&'c Channel<'_>) -> &'c [f64]) -> [&[f64]; 2] {
        let first = self.own.first.max(self.other.first);
        [self.own, self.other]
            .map(|channel| list(channel).get(first - channel.first..).unwrap_or_default())
    }
}

/// One channel of one path, from its first observed value to its last, with what several summaries
/// share.
pub(super) struct Channel<'a> {
    standard: &'a Standard,
    path: Path<'a>,
    channel: usize,
    /// Whether each of the path's values was filled in.
    filled: Option<&'a [bool]>,
    /// The point at which it begins.
    first: usize,
    pub values: Vec<f64>,
    /// The standard deviation of a step of the usual duration, or 0 if that is rounding.
    pub volatility: f64,
    /// The mean of such a step.
    drift: f64,
    /// The steps' mean duration, over the usual one.
    pace: f64,
    /// The steps less their mean, over their standard deviation. Both allow for a step's duration.
    pub shocks: Vec<f64>,
    /// The shocks or, if they are few, the steps over their root mean square.
    pub steps: Vec<f64>,
    /// The shocks' sizes, standardized in turn.
    pub sizes: Vec<f64>,
    /// The shocks' periodogram, for the one span that all cycles share.
    powers: OnceCell<Vec<f64>>,
    timeline: OnceCell<Timeline>,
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

/// The correlation of `leader` with `follower`, `lag` steps later. Both must be standardized.
pub(super) fn lagged(leader: &[f64], follower: &[f64], lag: usize) -> f64 {
    let follower = follower.get(lag..).unwrap_or_default();
    let count = leader.len().min(follower.len());
    let (leading, leading_rest) = leader[..count].as_chunks::<STRANDS>();
    let (following, following_rest) = follower[..count].as_chunks::<STRANDS>();
    let mut sums = [0.0; STRANDS];
    for (a, b) in leading.iter().zip(following) {
        (0..STRANDS).for_each(|i| sums[i] += a[i] * b[i]);
    }
    let rest = leading_rest.iter().zip(following_rest).map(|(a, b)| a * b);
    // The values that the lag leaves out can push it a little past 1.
    (sums.into_iter().chain(rest).sum::<f64>() / count.max(1) as f64).clamp(-1.0, 1.0)
}

/// `link(the follower's steps)`, less what their correlation with the leader's steps of the same
/// time accounts for. On short or persistent paths, that alone would look like a lead.
pub(super) fn beyond_correlation(
    [leader, follower]: [&[f64]; 2],
    link: impl Fn(&[f64]) -> f64,
) -> f64 {
    let correlation = lagged(leader, follower, 0);
    let unexplained = 1.0 - correlation * correlation;
    if unexplained <= NEGLIGIBLE.sqrt() {
        return 0.0;
    }
    ((link(follower) - correlation * link(leader)) / unexplained.sqrt()).clamp(-1.0, 1.0)
}

/// The correlation about zero, or 0 if either side is only rounding.
pub(super) fn cosine(pairs: impl ExactSizeIterator<Item = (f64, f64)>) -> f64 {
    let least = NEGLIGIBLE * NEGLIGIBLE * pairs.len() as f64;
    let [left, right, product] = pairs.fold([0.0; 3], |[left, right, product], (a, b)| {
        [left + a * a, right + b * b, product + a * b]
    });
    if left.min(right) > least { product / (left.sqrt() * right.sqrt()) } else { 0.0 }
}

/// The correlation of `follower`'s steps with the values of `leader` that they start from, both
/// about zero.
pub(super) fn pull(leader: &[f64], follower: &[f64]) -> f64 {
    cosine(leader.iter().copied().zip(follower.windows(2).map(|pair| pair[1] - pair[0])))
}

/// The correlation of `follower` with a moving average of `leader`'s past.
pub(super) fn after_recent(leader: &[f64], follower: &[f64]) -> f64 {
    let mut recent = 0.0;
    cosine(leader.iter().zip(follower).map(|(a, &b)| {
        let before = recent;
        recent = MEMORY * recent + a;
        (before, b)
    }))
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

/// Each step's duration over the usual one, unless all are 1.
fn uneven_gaps(path: Path<'_>, standard: &Standard, points: Range<usize>) -> Option<Vec<f64>> {
    let gap = |end: usize| (path.since_start(end) - path.since_start(end - 1)) / standard.gap();
    let gaps = points.skip(1).map(gap);
    let are_even = gaps.clone().all(|gap| (gap - 1.0).abs() < EVEN_GAP);
    (!are_even).then(|| gaps.map(|gap| gap.clamp(SHORTEST_GAP, NEGLIGIBLE.recip())).collect())
}

impl<'a> Channel<'a> {
    pub fn new(standard: &'a Standard, paths: &'a Batch, index: usize, channel: usize) -> Self {
        let path = paths.path(index);
        let observed = paths.observed(index, channel);
        let values: Vec<f64> = path.slice(observed.clone()).channel(channel).collect();
        let mut steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let gaps = paths.times().and_then(|_| uneven_gaps(path, standard, observed.clone()));
        let pace = gaps.as_ref().map_or(1.0, |gaps| mean(gaps.iter().copied()));
        if let Some(gaps) = gaps {
            // A drift grows with the time, and noise with its root.
            let drift = mean(steps.iter().copied()) / pace;
            for (step, gap) in steps.iter_mut().zip(gaps) {
                *step = drift + (*step - drift * gap) / gap.sqrt();
            }
        }
        let (drift, volatility) = moments(&steps);
        let shocks = standardized(&steps, (drift, volatility));
        let sizes: Vec<f64> = shocks.iter().map(|shock| shock.abs()).collect();
        Self {
            standard,
            path,
            channel,
            filled: filled_in(paths, index),
            first: observed.start,
            steps: if steps.len() < STEPS_FOR_A_MEAN {
                standardized(&steps, (0.0, drift.hypot(volatility)))
            } else {
                shocks.clone()
            },
            sizes: standardized(&sizes, moments(&sizes)),
            powers: OnceCell::new(),
            timeline: OnceCell::new(),
            values,
            volatility: above_rounding(volatility),
            drift,
            pace,
            shocks,
        }
    }

    fn is_filled(&self, point: usize) -> bool {
        self.filled.is_some_and(|filled| filled[point * self.path.channels() + self.channel])
    }

    pub fn missing_share(&self) -> f64 {
        mean((0..self.path.len()).map(|point| f64::from(self.is_filled(point))))
    }

    /// The largest step upwards if `sign` is 1, and downwards if it is −1.
    pub fn largest_step(&self, sign: f64) -> f64 {
        let largest = self.shocks.iter().fold(0.0, |most, shock| (sign * shock).max(most));
        sign * self.drift + largest * self.volatility
    }

    /// The largest fall from an earlier high.
    pub fn drawdown(&self) -> f64 {
        let mut high = f64::MIN;
        let fall = |&value: &f64| {
            high = high.max(value);
            high - value
        };
        self.values.iter().map(fall).fold(0.0, f64::max)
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
            / (horizon as f64 * self.pace * self.volatility.powi(2))
    }

    /// The shocks' power at a cycle.
    pub fn power(&self, variant: Variant) -> f64 {
        let Variant::Cycle { cycles, span } = variant else { return 0.0 };
        let powers = self.powers.get_or_init(|| periodogram(&self.shocks, span));
        powers.get(cycles - 1).copied().unwrap_or(0.0)
    }

    /// The timeline, and the cells of `variant` on it.
    fn stretch(&self, variant: Variant) -> (&Timeline, Range<usize>) {
        let timeline = self.timeline.get_or_init(|| {
            let cells = self.standard.axis.cells_of(self.path).skip(self.first);
            let shocks = [None].into_iter().chain(self.shocks.iter().copied().map(Some));
            let points = cells
                .zip(&self.values)
                .zip(shocks)
                .map(|((cell, &value), shock)| (cell, value, shock));
            let observed = points.zip(self.first..).filter(|&(_, point)| !self.is_filled(point));
            Timeline::new(self.standard, self.channel, observed.map(|(own, _)| own))
        });
        (timeline, variant.cells(timeline.whole().len()).unwrap_or(timeline.whole()))
    }

    /// The mean in a stretch. A path that was not observed there has that of the mean path.
    pub fn level_in(&self, variant: Variant) -> f64 {
        let (timeline, cells) = self.stretch(variant);
        let (expected, deviation) = timeline.level(cells);
        expected + deviation.unwrap_or(0.0)
    }

    /// The same, less the path's own mean.
    pub fn height_in(&self, variant: Variant) -> f64 {
        let (timeline, cells) = self.stretch(variant);
        let (expected, deviation) = timeline.level(cells);
        let (expected_overall, overall) = timeline.level(timeline.whole());
        expected - expected_overall
            + deviation.zip(overall).map_or(0.0, |(own, overall)| own - overall)
    }

    /// The mean size of the shocks in a stretch, over that in the whole path.
    pub fn activity_in(&self, variant: Variant) -> f64 {
        let (timeline, cells) = self.stretch(variant);
        match (timeline.activity(cells), timeline.activity(timeline.whole())) {
            (Some(own), Some(overall)) if overall > 0.0 => own / overall,
            _ => 1.0,
        }
    }
}
