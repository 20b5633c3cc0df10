//! One way in which samples differ.

use crate::Kind;
use serde::{Deserialize, Serialize};
use sigmoments_run::figures::{figure, side_by_side};

/// The largest effect that is reported. Two constant samples have an infinite one.
pub(super) const LARGEST_EFFECT: f64 = 1000.0;

/// How the second sample stands to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// Higher in Y than in X.
    Higher,
    /// Lower in Y than in X.
    Lower,
}

/// One way in which the samples differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What it is about.
    pub kind: Kind,
    /// Whether it concerns how much that varies between paths, and not its mean.
    pub spread: bool,
    /// The channel, if it concerns one.
    pub channel: Option<String>,
    /// The second channel of a correlation, or the follower of a lead.
    pub other_channel: Option<String>,
    /// For [`Kind::Stretch`], its two ends in the data's own times, where dates are days since 1970.
    /// If the paths begin at different times, they count from each path's start.
    pub stretch: Option<[f64; 2]>,
    /// The same as dates, or as times of day, if the paths share those.
    #[serde(default)]
    pub dates: Option<[String; 2]>,
    /// What X and Y stand for here, such as `in the other groups` and `in treated`.
    pub between: [String; 2],
    /// Which way Y differs from X.
    pub direction: Direction,
    /// The mean over the paths of X, or with `spread` the standard deviation, in the data's units.
    pub x: f64,
    /// The same for Y.
    pub y: f64,
    /// A 95% interval for `y − x`. It allows for the design, but not for the search.
    #[serde(default)]
    pub interval: [f64; 2],
    /// Y less X, in standard deviations between paths. It is held to ±1000.
    pub effect: f64,
    /// The p-value, adjusted for the search through all summaries.
    pub p_value: f64,
    /// What was measured, such as `volatility of Close`.
    pub name: String,
    /// The finding in a line, in plain words, with both values.
    pub description: String,
    /// The names of other differences that follow from this one.
    pub explains: Vec<String>,
    /// The kinds of those that concern a mean.
    #[serde(skip)]
    pub(crate) explained_kinds: Vec<Kind>,
    /// If it is about how many paths lie beyond a threshold, that threshold among the `values`.
    #[serde(skip)]
    pub threshold: Option<f64>,
    /// What was measured on each path of X, and of Y.
    #[serde(skip)]
    pub values: [Vec<f64>; 2],
}

impl Finding {
    /// Whether this finding, or one that it explains, is of that `kind`.
    pub fn covers(&self, kind: Kind) -> bool {
        self.kind == kind || self.explained_kinds.contains(&kind)
    }

    /// The interval, the effect and the p-value, in a line.
    pub fn evidence_in_words(&self) -> String {
        let [low, high] = side_by_side(self.interval);
        let p = figure(self.p_value);
        format!(
            "difference {low} to {high} (95% interval); effect {}; adjusted p = {p}",
            self.effect_in_words()
        )
    }

    /// The effect with its sign, such as `+1.25` or `beyond -1000`.
    pub fn effect_in_words(&self) -> String {
        if self.effect.abs().round() < LARGEST_EFFECT {
            format!("{:+.2}", self.effect)
        } else {
            format!("beyond {:+.0}", self.effect)
        }
    }
}
