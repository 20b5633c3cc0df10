//! What there is to say about a summary.

use super::Kind;
use super::channel::Reading;
use super::variants::{Extent, single};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// All that is known of one sort of summary: how it is measured, its words, its unit, its weight and
/// what it can explain.
#[derive(Debug)]
pub struct Descriptor {
    /// Its name in a stored bank.
    pub key: &'static str,
    /// What it is about.
    pub kind: Kind,
    /// What it is called, from its two channels' names and its variant.
    pub(super) words: fn(&str, &str, Variant) -> String,
    /// The same without the terms of a trade, where those would need explaining.
    pub(super) plainly: Option<fn(&str, &str, Variant) -> String>,
    pub(super) measure: fn(&Reading<'_>) -> f64,
    /// How it turns into the user's units.
    pub unit: Unit,
    /// Its weight in a fusion, which its channels and variants share.
    pub weight: f64,
    pub(super) scope: Scope,
    /// Each variant, with its relative share of the weight.
    pub(super) variants: fn(&Extent) -> Vec<(Variant, f64)>,
    /// The fewest steps of a median path at which it means something.
    pub(super) fewest_steps: usize,
    /// Whether it is positive and skewed, so that its logarithm is tested.
    pub is_a_size: bool,
    /// Whether its variation between paths is worth a test of its own.
    pub varies: bool,
    /// The ends, 1 for the upper and −1 for the lower, at which its extremes are counted.
    pub(crate) tails: &'static [f64],
    /// Whether its autocorrelation tells how dependent the windows of a history are.
    pub moves_slowly: bool,
    /// The kinds of difference that a difference in it is known to bring about, or to stand for. In
    /// a small sample, unrelated summaries would often seem to explain each other.
    pub explains: &'static [Kind],
    /// What a difference in it does to the paths.
    pub cause: Cause,
    /// How a drift moves it.
    pub under_drift: UnderDrift,
    /// What of two channels it relates.
    pub basis: Basis,
    /// Whether it falls, and does not rise, when paths range more widely.
    pub falls_as_paths_widen: bool,
    /// Tells apart the findings of one kind and channel that are each worth a line.
    pub topic: &'static str,
}

impl Descriptor {
    /// What a row of the table need not repeat.
    pub(super) const USUAL: Self = Self {
        key: "",
        kind: Kind::Level,
        words: |_, _, _| String::new(),
        plainly: None,
        measure: |_| 0.0,
        unit: Unit::None,
        weight: 1.0,
        scope: Scope::Channel,
        variants: single,
        fewest_steps: 0,
        is_a_size: false,
        varies: false,
        tails: &[],
        moves_slowly: false,
        explains: &[],
        cause: Cause::Other,
        under_drift: UnderDrift::Unknown,
        basis: Basis::Steps,
        falls_as_paths_widen: false,
        topic: "",
    };
}

impl PartialEq for Descriptor {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// What a summary is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scope {
    Path,
    /// A path's times, if it has any.
    Times,
    Channel,
    /// A channel, if any values were missing.
    Gaps,
    Pair,
    /// A pair, once with each as the leader.
    OrderedPair,
}

/// The unit of a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A value of its channel, with the channel's offset.
    Value,
    /// A difference of such values.
    Difference,
    /// A duration.
    Time,
    /// A pure number.
    None,
}

/// What a difference in a summary does to the paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It makes them longer, and on short paths most summaries are biased.
    Length,
    /// It moves every value by the same amount.
    Offset,
    /// It moves every value in proportion to its time.
    Drift,
    /// It moves the mean path in one stretch.
    Bump,
    /// Nothing that can be undone.
    Other,
}

/// How a drift moves a summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnderDrift {
    /// As it moves the value in the middle of the summary's stretch.
    AsAValue,
    /// The same, less its move of the path's mean.
    AboutTheMean,
    /// In no simple way.
    Unknown,
}

/// What of two channels a summary relates. On paths of finite length, channels whose steps are
/// related have related levels too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// The steps of both.
    Steps,
    /// One's level and the other's steps.
    LevelAndSteps,
    /// The levels of both.
    Levels,
}

/// Which of a descriptor's summaries is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each variant's line explains its fields")]
pub enum Variant {
    /// The only one.
    Single,
    /// At a lag, or over a horizon, of this many steps.
    Lag(usize),
    /// At this many `cycles` in `span` steps.
    Cycle { cycles: usize, span: usize },
    /// Over `width` cells of the axis, from the `first`.
    Stretch { first: usize, width: usize },
    /// Over one of some equal `parts` of the axis, counted from 0.
    Part { part: usize, parts: usize },
}

impl Variant {
    pub(super) fn lag(self) -> usize {
        if let Self::Lag(steps) = self { steps } else { 1 }
    }

    /// Its cells among the `count` of an axis, if it is of part of a path.
    pub fn cells(self, count: usize) -> Option<Range<usize>> {
        match self {
            Self::Stretch { first, width } => Some(first..first + width),
            Self::Part { part, parts } => {
                Some(part * count / parts..((part + 1) * count).div_ceil(parts))
            }
            _ => None,
        }
    }

    pub(super) fn fits(self, grid: usize) -> bool {
        match self {
            Self::Single | Self::Lag(_) => true,
            Self::Cycle { cycles, span } => (1..=span / 2).contains(&cycles),
            Self::Stretch { first, width } => width > 0 && first.saturating_add(width) <= grid,
            Self::Part { part, parts } => part < parts,
        }
    }
}

/// A descriptor is stored as its key.
pub(super) mod by_key {
    use super::Descriptor;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(descriptor: &Descriptor, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_str(descriptor.key)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<&'static Descriptor, D::Error> {
        let key = String::deserialize(input)?;
        let found = crate::summary::table::all().find(|descriptor| descriptor.key == key);
        found.ok_or_else(|| D::Error::custom(format!("there is no summary called {key}")))
    }
}
