//! The summaries of one path.

use super::{Measure, Summary};
use crate::pooled::{NEGLIGIBLE, moments};
use sigmoments_path::Path;
use std::cell::OnceCell;
use std::f64::consts::TAU;

/// How much of a moving average carries over to the next step.
const MEMORY: f64 = 0.8;

/// One channel of one path, with what several summaries share.
struct Channel {
    values: Vec<f64>,
    profile: Vec<f64>,
    volatility: f64,
    /// The steps less their mean, over their standard deviation.
    shocks: Vec<f64>,
    /// The shocks or, with fewer than 8, the steps over their root mean square. Their correlation is
    /// then not lost to a mean that is poorly known.
    steps: Vec<f64>,
    /// The shocks' sizes, standardized in turn.
    sizes: Vec<f64>,
    /// The shocks' periodogram, for the one span that all cycles share.
    powers: OnceCell<Vec<f64>>,
}

/// `(values − mean)/spread`, or zeros if the spread is rounding.
fn standardized(values: &[f64], (mean, spread): (f64, f64)) -> Vec<f64> {
    values
        .iter()
        .map(|value| if spread > NEGLIGIBLE { (value - mean) / spread } else { 0.0 })
        .collect()
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1) as f64;
    values.sum::<f64>() / count
}

/// The mean product of `leader` with `follower`, `lag` steps later.
fn lagged(leader: &[f64], follower: &[f64], lag: usize) -> f64 {
    mean(leader.iter().zip(follower.get(lag..).unwrap_or_default()).map(|(a, b)| a * b))
}

/// The correlation about zero, or 0 if either side is only rounding.
fn cosine(pairs: impl ExactSizeIterator<Item = (f64, f64)> + Clone) -> f64 {
    let moment = |product: fn((f64, f64)) -> f64| mean(pairs.clone().map(product));
    let (left, right) = (moment(|(a, _)| a * a).sqrt(), moment(|(_, b)| b * b).sqrt());
    if left.min(right) > NEGLIGIBLE { moment(|(a, b)| a * b) / (left * right) } else { 0.0 }
}

/// Like [`lagged`], with a moving average of `leader`'s past, scaled to a variance of about 1.
fn after_recent(leader: &[f64], follower: &[f64]) -> f64 {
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
        let (mut last, mut before) = (vec![0.0; gains.len()], vec![0.0; gains.len()]);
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
    fn new(path: Path<'_>, profile: Path<'_>, channel: usize) -> Self {
        let values: Vec<f64> = path.channel(channel).collect();
        let steps: Vec<f64> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let (drift, volatility) = moments(&steps);
        let shocks = standardized(&steps, (drift, volatility));
        let sizes: Vec<f64> = shocks.iter().map(|shock| shock.abs()).collect();
        Self {
            profile: profile.channel(channel).collect(),
            steps: if steps.len() < 8 {
                standardized(&steps, (0.0, drift.hypot(volatility)))
            } else {
                shocks.clone()
            },
            sizes: standardized(&sizes, moments(&sizes)),
            powers: OnceCell::new(),
            values,
            volatility,
            shocks,
        }
    }

    fn variance_ratio(&self, horizon: usize) -> f64 {
        let (Some(last), true) = (self.values.last(), self.volatility > NEGLIGIBLE) else {
            return 0.0;
        };
        let drift = (last - self.values[0]) / self.shocks.len() as f64 * horizon as f64;
        let moves = self
            .values
            .iter()
            .zip(self.values.get(horizon..).unwrap_or_default())
            .map(|(from, to)| (to - from - drift).powi(2));
        mean(moves) / (horizon as f64 * self.volatility.powi(2))
    }

    /// The correlation of the steps with the `values` that they start from, both about zero.
    fn pull(&self, values: &[f64]) -> f64 {
        cosine(values.iter().copied().zip(self.values.windows(2).map(|pair| pair[1] - pair[0])))
    }

    fn activity(&self, [part, parts]: [usize; 2]) -> f64 {
        let size = |shocks: &[f64]| mean(shocks.iter().map(|shock| shock.abs()));
        let own =
            &self.shocks[part * self.shocks.len() / parts..(part + 1) * self.shocks.len() / parts];
        if self.volatility > NEGLIGIBLE && !own.is_empty() {
            size(own) / size(&self.shocks)
        } else {
            1.0
        }
    }
}

/// Writes each summary of `list` for one standardized path. `duration` is the unit of time.
pub(super) fn all(
    list: &[Summary],
    path: Path<'_>,
    profile: Path<'_>,
    duration: f64,
    out: &mut [f64],
) {
    let channels: Vec<Channel> =
        (0..path.channels()).map(|channel| Channel::new(path, profile, channel)).collect();
    let levels: Vec<f64> = channels.iter().map(|channel| moments(&channel.profile).0).collect();
    for (summary, out) in list.iter().zip(out) {
        let [own, other] = summary.channels.map(|channel| &channels[channel]);
        let stretch =
            |[first, width]: [usize; 2]| mean(own.profile[first..first + width].iter().copied());
        *out = match summary.measure {
            Measure::Length => path.len() as f64,
            Measure::Duration => (path.duration() / duration).min(1e100),
            Measure::Lateness => mean((0..path.len()).map(|point| path.elapsed(point))),
            Measure::Irregularity => {
                let gaps: Vec<f64> = (1..path.len())
                    .map(|point| path.elapsed(point) - path.elapsed(point - 1))
                    .collect();
                // Dates are stored as days, which rounds a second by a few millionths.
                Some(moments(&gaps).1 * gaps.len() as f64)
                    .filter(|&spread| spread > 1e-4)
                    .unwrap_or(0.0)
            }
            Measure::Start => own.values[0],
            Measure::Trend => own.values[path.steps()] - own.values[0],
            Measure::Level => moments(&own.values).0,
            Measure::Highest => own.values.iter().copied().fold(f64::MIN, f64::max),
            Measure::Lowest => own.values.iter().copied().fold(f64::MAX, f64::min),
            Measure::Dispersion => {
                Some(moments(&own.values).1).filter(|&spread| spread > NEGLIGIBLE).unwrap_or(0.0)
            }
            Measure::Volatility => {
                if own.volatility > NEGLIGIBLE {
                    own.volatility
                } else {
                    0.0
                }
            }
            Measure::Kurtosis => mean(own.shocks.iter().map(|shock| shock.powi(4))),
            Measure::Skewness => mean(own.shocks.iter().map(|shock| shock.powi(3))),
            Measure::NextStep => lagged(&own.steps, &own.steps, 1),
            Measure::Autocorrelation(lag) => lagged(&own.steps, &own.steps, lag),
            Measure::VarianceRatio(horizon) => own.variance_ratio(horizon),
            Measure::Reversion => -own.pull(&own.values),
            Measure::Pull => other.pull(&own.values),
            Measure::JointLevel => {
                cosine(own.values.iter().copied().zip(other.values.iter().copied()))
            }
            Measure::Clustering => after_recent(&own.sizes, &own.sizes),
            Measure::Leverage => after_recent(&own.shocks, &own.sizes),
            Measure::LevelEffect => {
                lagged(&standardized(&own.values, moments(&own.values)), &own.sizes, 0)
            }
            Measure::Cycle([cycles, span]) => {
                own.powers.get_or_init(|| periodogram(&own.shocks, span))[cycles - 1]
            }
            Measure::JointSize => lagged(&own.sizes, &other.sizes, 0),
            Measure::Correlation => lagged(&own.steps, &other.steps, 0),
            Measure::Lead(lag) => lagged(&own.steps, &other.steps, lag),
            Measure::SlowLead => after_recent(&own.steps, &other.steps),
            Measure::StretchLevel(part) => stretch(part),
            Measure::StretchHeight(part) => stretch(part) - levels[summary.channels[0]],
            Measure::StretchActivity(part) => own.activity(part),
        };
    }
}
