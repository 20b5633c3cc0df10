//! The result of a test.

use crate::{Finding, Settings};
use serde::Serialize;
use sigmoments_mmd::Verdict;
use sigmoments_path::{Batch, Shape};

/// Which kernels a test used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The default bank, with exact Gram matrices.
    Exact,
    /// The default bank, with random features in place of Gram matrices, because the paths are many
    /// or long. The level is as exact as ever.
    LinearTime,
    /// The one kernel that the settings name.
    SingleKernel,
}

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
    /// Which kernels were used.
    pub method: Method,
    /// For a single bounded kernel on independent paths, the statistic above which the
    /// distribution-free test would reject.
    pub threshold: Option<f64>,
    /// What else a reader should know, in sentences.
    pub notes: Vec<String>,
    /// The size of the first sample as it was tested.
    pub x: Shape,
    /// The size of the second.
    pub y: Shape,
    /// The channels' names.
    pub channel_names: Vec<String>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The settings, with a single kernel's fitted γ filled in.
    pub settings: Settings,
    /// The two samples as they were tested, in their own units.
    #[serde(skip)]
    pub samples: [Batch; 2],
}
