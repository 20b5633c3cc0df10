//! Any built-in kernel as plain data, which the command line, Python and the experiments share.

mod checked;
mod fitted;

pub use fitted::FittedKernel;

use serde::{Deserialize, Serialize};
use sigmoments_run::DEFAULT_SEED;
use sigmoments_state::Bandwidth;

/// A kind of kernel on paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// [`SignatureKernel`](crate::SignatureKernel).
    #[default]
    Signature,
    /// [`UntruncatedKernel`](crate::UntruncatedKernel).
    Untruncated,
    /// [`BranchedKernel`](crate::BranchedKernel).
    Branched,
    /// [`LowRankKernel`](crate::LowRankKernel).
    LowRank,
    /// [`FlatKernel`](crate::FlatKernel).
    Flat,
}

/// A [`State`](sigmoments_state::State) without its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the state kernel of the same name")]
pub enum StateName {
    Linear,
    Polynomial,
    #[default]
    Gauss,
    Laplace,
    Matern32,
    Matern52,
    RationalQuadratic,
}

/// How the low-rank kernel approximates its state kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approximation {
    /// By landmarks drawn from the data. This is the default.
    Nystrom,
    /// By random Fourier features.
    Fourier,
}

/// A kernel and the transforms before it. `None` takes the default that the field names, and a
/// setting that the chosen kernel would ignore is an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelSettings {
    /// The kind of kernel on paths: the truncated signature kernel.
    pub kernel: Family,
    /// The kernel on states: Gaussian.
    pub state: StateName,
    /// The state kernel's γ: by the bandwidth rule.
    pub gamma: Option<f64>,
    /// The rule for γ, if that is not given: consecutive points, or whole paths for the flat kernel.
    pub bandwidth: Option<Bandwidth>,
    /// The polynomial kernel's degree: 2.
    pub degree: Option<u32>,
    /// The polynomial kernel's offset: 1.
    pub offset: Option<f64>,
    /// The rational quadratic kernel's shape: 1.
    pub shape: Option<f64>,
    /// The depth: 4, or 3 for the branched kernel.
    pub depth: Option<usize>,
    /// The order of the Euler scheme: the depth.
    pub order: Option<usize>,
    /// The relative accuracy: 1e-8 for the untruncated kernel, 1e-4 for the branched one.
    pub tolerance: Option<f64>,
    /// A fixed subdivision of each step for the branched kernel, in place of a tolerance.
    pub refinement: Option<usize>,
    /// The low-rank kernel's features per level, and up to 256 its state features: 128.
    pub rank: Option<usize>,
    /// The low-rank kernel's state features: Nyström's.
    pub approximation: Option<Approximation>,
    /// The seed of the low-rank kernel's random choices.
    pub seed: u64,
    /// Whether to take the lead-lag transform.
    pub lead_lag: bool,
    /// How many lags to add.
    pub lags: usize,
    /// Whether to add a time channel.
    pub time: bool,
    /// Whether paths start from the origin of the feature space.
    pub basepoint: bool,
    /// Whether to normalize with the paper's ψ: yes.
    pub normalize: bool,
}

impl Default for KernelSettings {
    fn default() -> Self {
        Self {
            kernel: Family::default(),
            state: StateName::default(),
            gamma: None,
            bandwidth: None,
            degree: None,
            offset: None,
            shape: None,
            depth: None,
            order: None,
            tolerance: None,
            refinement: None,
            rank: None,
            approximation: None,
            seed: DEFAULT_SEED,
            lead_lag: false,
            lags: 0,
            time: false,
            basepoint: false,
            normalize: true,
        }
    }
}
