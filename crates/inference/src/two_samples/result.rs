//! The result of a test.

use crate::{Finding, Method, Settings};
use serde::Serialize;
use sigmoments_mmd::{Statistic, Verdict};
use sigmoments_path::{Batch, Dimensions};

/// Whether two samples differ, and how. Its `Display` says so in plain words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The p-value and the decision. For the default test, the statistic is the fused score.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// If the test rejects, how the samples differ, largest effect first.
    pub findings: Vec<Finding>,
    /// If the test rejects, the paths of X that are least like Y, counted from 0.
    pub typical_x: Vec<usize>,
    /// The same for Y.
    pub typical_y: Vec<usize>,
    /// Those paths of X by their ids or dates, if they have any.
    pub typical_x_names: Option<Vec<String>>,
    /// The same for Y.
    pub typical_y_names: Option<Vec<String>>,
    /// What was treated as independent, and whether the level is exact, in a sentence.
    pub independence: String,
    /// Whether the level is exact, however the paths within a unit depend on each other.
    pub exact_level: bool,
    /// Which kernels were used.
    pub method: Method,
    /// For a single kernel, which statistic the design called for.
    pub statistic_kind: Option<Statistic>,
    /// For a single bounded kernel on independent paths, the statistic above which the
    /// distribution-free test would reject.
    pub threshold: Option<f64>,
    /// What else a reader should know, in sentences.
    pub notes: Vec<String>,
    /// The size of the first sample as it was tested.
    pub x: Dimensions,
    /// The size of the second.
    pub y: Dimensions,
    /// The channels' names.
    pub channel_names: Vec<String>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The settings, with a single kernel's fitted γ filled in.
    pub settings: Settings,
    /// The two samples as they were tested, in their own units.
    #[serde(skip)]
    pub samples: [Batch; 2],
    /// The places of the typical paths in those.
    #[serde(skip)]
    pub typical_samples: [Vec<usize>; 2],
}
