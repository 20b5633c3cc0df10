//! Which summaries there are, how much weight each gets, and what each is called.

use super::Kind;
use crate::pooled::{Pooled, median_length};
use crate::wording::figure;

/// Up to this many channels, every pair is looked at; beyond it, only near neighbours.
const ALL_PAIRS: usize = 24;
/// With more channels than this, fewer lags and stretches are looked at in each.
const FEW_CHANNELS: usize = 8;
/// In few channels, the most leads in all: lags times ordered pairs.
const MOST_LEADS: usize = 280;

/// Part of a profile: its first point and its number of points.
pub(crate) type Stretch = [usize; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    Length,
    Duration,
    /// The mean share of the duration that has passed at a point.
    Lateness,
    /// The coefficient of variation of the gaps between points.
    Irregularity,
    Start,
    Trend,
    Level,
    Highest,
    Lowest,
    Dispersion,
    Volatility,
    Kurtosis,
    Skewness,
    NextStep,
    Autocorrelation(usize),
    VarianceRatio(usize),
    Reversion,
    /// The periodogram of the steps, at a number of cycles in a number of steps.
    Cycle([usize; 2]),
    Clustering,
    Leverage,
    /// The dependence of a step's size on the value that it starts from.
    LevelEffect,
    Correlation,
    /// The correlation between the sizes of two channels' steps.
    JointSize,
    Lead(usize),
    /// A lead at any lag, through a moving average of the leader's steps.
    SlowLead,
    /// The dependence of the follower's step on the leader's value.
    Pull,
    /// The correlation between two channels' values, about their means in the pooled sample.
    JointLevel,
    StretchLevel(Stretch),
    /// The level in a stretch, less the whole path's.
    StretchHeight(Stretch),
    /// The mean step size in one of a few equal parts, over the whole path's: (part, parts).
    StretchActivity([usize; 2]),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub measure: Measure,
    /// One channel twice, or the two of a pair with the leader first.
    pub channels: [usize; 2],
    pub weight: f64,
}

/// The summaries that suit `pooled`, with those of one measure side by side.
pub(super) fn list(pooled: &Pooled) -> Vec<Summary> {
    use Measure::*;
    let (channels, steps) = (pooled.paths.channels(), median_length(&pooled.paths) - 1);
    let (grid, detailed) = (pooled.profiles.path(0).len(), channels <= FEW_CHANNELS);
    let reach = if channels <= ALL_PAIRS { channels } else { 2 };
    let each: Vec<[usize; 2]> = (0..channels).map(|c| [c, c]).collect();
    let pairs: Vec<[usize; 2]> = (0..channels)
        .flat_map(|a| (a + 1..channels.min(a + 1 + reach)).map(move |b| [a, b]))
        .collect();
    let ordered: Vec<[usize; 2]> = pairs.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).collect();

    // A family's weight is shared among its channels, and among its variants as they say.
    let mut list = Vec::new();
    let mut family = |weight: f64, channels: &[[usize; 2]], variants: &[(Measure, f64)]| {
        let total = variants.iter().map(|variant| variant.1).sum::<f64>() * channels.len() as f64;
        for &(measure, share) in variants {
            list.extend(channels.iter().map(|&channels| Summary {
                measure,
                channels,
                weight: weight * share / total,
            }));
        }
    };
    for (measure, weight) in [(Length, 1.0), (Duration, 1.0), (Lateness, 0.5), (Irregularity, 0.5)]
    {
        if measure == Length || pooled.paths.times().is_some() {
            family(weight, &each[..1], &[(measure, 1.0)]);
        }
    }
    // (measure, weight, the fewest steps at which it means something).
    let singles = [
        (Start, 1.0, 0),
        (Trend, 1.5, 0),
        (Level, 1.0, 0),
        (Highest, 0.25, 2),
        (Lowest, 0.25, 2),
        (Dispersion, 0.5, 2),
        (Volatility, 2.0, 2),
        (Kurtosis, 1.0, 4),
        (Skewness, 0.5, 3),
        (NextStep, 1.5, 3),
        (Reversion, 0.7, 2),
        (Clustering, 1.0, 4),
        (Leverage, 0.5, 4),
        (LevelEffect, 0.4, 4),
    ];
    singles
        .into_iter()
        .filter(|single| single.2 <= steps)
        .for_each(|(measure, weight, _)| family(weight, &each, &[(measure, 1.0)]));

    let falling = |measure: fn(usize) -> Measure,
                   lags: std::ops::RangeInclusive<usize>|
     -> Vec<_> { lags.map(|lag| (measure(lag), 1.0 / lag as f64)).collect() };
    family(
        1.0,
        &each,
        &falling(Autocorrelation, 2..=(steps / 3).min(if detailed { 24 } else { 4 })),
    );
    let horizons = (1..16).map(|power| 1 << (2 * power)).take_while(|horizon| 3 * horizon <= steps);
    family(0.7, &each, &horizons.map(|horizon| (VarianceRatio(horizon), 1.0)).collect::<Vec<_>>());
    let span = steps.min(if detailed { 128 } else { 16 });
    let cycles = (1..=span / 2).filter(|_| span >= 8).map(|cycles| (Cycle([cycles, span]), 1.0));
    family(1.2, &each, &cycles.collect::<Vec<_>>());
    family(1.5, &pairs, &[(Correlation, 1.0)]);
    family(0.5, if steps >= 4 { &pairs } else { &[] }, &[(JointSize, 1.0)]);
    let longest_lead = if detailed { (MOST_LEADS / ordered.len().max(1)).min(24) } else { 1 };
    family(2.0, &ordered, &falling(Lead, 1..=(steps / 3).min(longest_lead)));
    family(0.4, &ordered, &[(SlowLead, 1.0)]);
    family(0.8, &ordered, &[(Pull, 1.0)]);
    family(0.5, &pairs, &[(JointLevel, 1.0)]);

    // Half-overlapping stretches, with the same weight for each width.
    let mut widths: Vec<usize> =
        (1..=if detailed { 4 } else { 2 }).map(|halvings| grid.div_ceil(1 << halvings)).collect();
    widths.dedup();
    let stretches = |measure: fn(Stretch) -> Measure| -> Vec<_> {
        let of_width = |&width: &usize| {
            let last = (grid - width).div_ceil(width.div_ceil(2));
            (0..=last).map(move |i| {
                (measure([i * (grid - width) / last, width]), 1.0 / (last + 1) as f64)
            })
        };
        widths.iter().filter(|_| steps >= 2).flat_map(of_width).collect()
    };
    family(1.5, &each, &stretches(StretchLevel));
    family(1.0, &each, &stretches(StretchHeight));
    let parts = [2, 4, 8].into_iter().filter(|&parts| 3 * parts <= steps);
    family(
        0.7,
        &each,
        &parts
            .flat_map(|parts| {
                (0..parts).map(move |part| (StretchActivity([part, parts]), 1.0 / parts as f64))
            })
            .collect::<Vec<_>>(),
    );
    list
}

impl Measure {
    pub fn kind(self) -> Kind {
        match self {
            Self::Length => Kind::Length,
            Self::Duration => Kind::Duration,
            Self::Lateness | Self::Irregularity => Kind::Timing,
            Self::Start => Kind::Start,
            Self::Trend => Kind::Trend,
            Self::Level => Kind::Level,
            Self::Highest | Self::Lowest | Self::Dispersion => Kind::Range,
            Self::Volatility => Kind::Volatility,
            Self::Kurtosis => Kind::Tails,
            Self::Skewness => Kind::Skewness,
            Self::NextStep
            | Self::Autocorrelation(_)
            | Self::VarianceRatio(_)
            | Self::Reversion => Kind::Autocorrelation,
            Self::Cycle(_) => Kind::Cycle,
            Self::Clustering => Kind::VolatilityClustering,
            Self::Leverage | Self::LevelEffect => Kind::Leverage,
            Self::Correlation | Self::JointSize | Self::JointLevel => Kind::Correlation,
            Self::Lead(_) | Self::SlowLead | Self::Pull => Kind::LeadLag,
            Self::StretchLevel(_) | Self::StretchHeight(_) | Self::StretchActivity(_) => {
                Kind::Stretch
            }
        }
    }

    /// Whether it is positive and skewed, so that its logarithm is tested.
    pub fn is_a_size(self) -> bool {
        matches!(
            self,
            Self::Dispersion | Self::Volatility | Self::Kurtosis | Self::VarianceRatio(_)
        )
    }

    /// Whether its variation between paths is worth a test of its own.
    pub fn varies_meaningfully(self) -> bool {
        matches!(
            self,
            Self::Length
                | Self::Duration
                | Self::Start
                | Self::Trend
                | Self::Level
                | Self::Volatility
                | Self::NextStep
                | Self::Correlation
        )
    }

    /// Whether it is a value of its channel, and so has the channel's offset as well as its unit.
    pub fn is_a_value(self) -> bool {
        matches!(
            self,
            Self::Start | Self::Level | Self::Highest | Self::Lowest | Self::StretchLevel(_)
        )
    }

    /// For a measure of part of a path, the shares of the duration at which that begins and ends.
    pub fn stretch(self, grid: usize) -> Option<[f64; 2]> {
        match self {
            Self::StretchLevel([first, width]) | Self::StretchHeight([first, width]) => {
                Some([first, first + width - 1].map(|point| point as f64 / (grid - 1) as f64))
            }
            Self::StretchActivity([part, parts]) => {
                Some([part, part + 1].map(|edge| edge as f64 / parts as f64))
            }
            _ => None,
        }
    }

    /// What it is called, for channels named `a` and `b`.
    pub fn name(self, a: &str, b: &str) -> String {
        match self {
            Self::Length => "length in points".into(),
            Self::Duration => "duration".into(),
            Self::Lateness => "timing of the points (mean share of the duration passed)".into(),
            Self::Irregularity => "timing of the points (relative spread of the gaps)".into(),
            Self::Start => format!("start of {a}"),
            Self::Trend => format!("trend of {a} (end minus start)"),
            Self::Level | Self::StretchLevel(_) => format!("level of {a}"),
            Self::Highest => format!("highest value of {a}"),
            Self::Lowest => format!("lowest value of {a}"),
            Self::Dispersion => format!("standard deviation of {a} within a path"),
            Self::Volatility => format!("volatility of {a}"),
            Self::Kurtosis => format!("tails of {a} (kurtosis of steps)"),
            Self::Skewness => format!("skewness of the steps of {a}"),
            Self::NextStep => Self::Autocorrelation(1).name(a, b),
            Self::Autocorrelation(lag) => {
                format!("autocorrelation of the steps of {a} at lag {lag}")
            }
            Self::VarianceRatio(horizon) => {
                format!("autocorrelation of {a} (variance ratio over {horizon} steps)")
            }
            Self::Reversion => format!(
                "mean reversion of {a} (correlation of a step with the way back to the mean)"
            ),
            Self::Clustering => format!(
                "volatility clustering of {a} (correlation of a step's size with recent sizes)"
            ),
            Self::Leverage => {
                format!("leverage of {a} (correlation of a step's size with recent steps)")
            }
            Self::LevelEffect => {
                format!("dependence of the step size of {a} on its level (correlation)")
            }
            Self::Cycle([cycles, span]) => format!(
                "cycle of about {} steps in {a} (its power, 1 in a random walk)",
                figure(span as f64 / cycles as f64)
            ),
            Self::JointSize => format!("correlation of the step sizes of {a} and {b}"),
            Self::Correlation => format!("correlation of {a} and {b}"),
            Self::Lead(lag) => format!("lead-lag of {a} ahead of {b} (correlation at lag {lag})"),
            Self::SlowLead => {
                format!("lead-lag of {a} ahead of {b} (correlation with recent steps)")
            }
            Self::Pull => format!(
                "lead-lag of {a} ahead of {b} (correlation of a step with the leader's level)"
            ),
            Self::JointLevel => format!(
                "correlation of the levels of {a} and {b} (about the means of both samples)"
            ),
            Self::StretchHeight(_) => format!("height of {a} above its path's mean"),
            Self::StretchActivity(_) => format!("step size of {a} relative to its whole path"),
        }
    }
}

impl Summary {
    /// Turns a value in standardized units into the user's own.
    pub fn in_own_units(&self, pooled: &Pooled, value: f64) -> f64 {
        let (centre, spread) =
            (pooled.scales.centres[self.channels[0]], pooled.scales.spreads[self.channels[0]]);
        match self.measure {
            measure if measure.is_a_value() => centre + spread * value,
            Measure::Trend
            | Measure::Dispersion
            | Measure::Volatility
            | Measure::StretchHeight(_) => spread * value,
            Measure::Duration => pooled.duration * value,
            _ => value,
        }
    }
}
