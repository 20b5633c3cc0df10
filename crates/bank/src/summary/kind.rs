//! What summaries are about.

use serde::{Deserialize, Serialize};

/// What a summary, and so a finding, is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The number of points.
    Length,
    /// The time from the first point to the last.
    Duration,
    /// How the points are spread over that time.
    Timing,
    /// The share of the values that are missing.
    Missing,
    /// The first value.
    Start,
    /// The last value less the first.
    Trend,
    /// The mean value.
    Level,
    /// The strength of an oscillation of one period, at any phase.
    Cycle,
    /// The standard deviation of the steps.
    Volatility,
    /// The correlation between two channels' steps, step sizes or levels.
    Correlation,
    /// The correlation between one channel's steps or level and another's later steps.
    LeadLag,
    /// The dependence of steps on earlier ones, mean reversion included.
    Autocorrelation,
    /// How often a value only repeats the one before it.
    Repeats,
    /// The kurtosis of the steps, or how many paths have an extreme step, move or drawdown.
    Tails,
    /// The skewness of the steps.
    Skewness,
    /// The dependence of a step's size on the sizes of recent ones.
    VolatilityClustering,
    /// The dependence of a step's size on the direction of recent ones, or on the level.
    Leverage,
    /// The level, its spread between paths, or the volatility, in one stretch of time.
    Stretch,
    /// How far a path ranges: its standard deviation, highest and lowest value.
    Range,
}

impl Kind {
    /// Whether it describes how paths were sampled, and not their values.
    pub fn is_of_sampling(self) -> bool {
        matches!(self, Self::Length | Self::Duration | Self::Timing | Self::Missing)
    }
}
