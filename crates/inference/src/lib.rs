//! Questions about samples of time series, each answered on one fitted bank of kernels.
//!
//! The main function is [`compare`]. A question reads as five steps: check the settings, prepare
//! the paths, represent them by a [`Bank`](sigmoments_bank::Bank), test that under a design's
//! permutations, and explain the result. [`Evidence`] is the fourth step, and serves a question of
//! your own too.
//!
//! ```
//! use sigmoments_process::{Brownian, Simulator};
//!
//! let calm = Brownian::default().simulate(40, 50, 1, Default::default())?;
//! let wild = Brownian { volatility: 1.3, ..Default::default() }.simulate(40, 50, 2, Default::default())?;
//! let comparison = sigmoments_inference::compare(&calm, &wild)?;
//! assert_eq!(comparison.findings[0].kind, sigmoments_inference::Kind::Volatility);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod evidence;
mod findings;
mod settings;
mod two_samples;

pub use evidence::Evidence;
pub use findings::{Direction, Finding};
pub use settings::Settings;
pub use sigmoments_bank::summary::Kind;
pub use two_samples::{Comparison, Method, Test, compare};

use sigmoments_run::Remedy;

/// Why a question could not be answered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("in sample {sample}: {error}")]
    Sample {
        sample: &'static str,
        #[source]
        error: sigmoments_path::Error,
    },
    #[error("the samples have {} and {} paths, and a test needs at least 2 on each side; {remedy}", .counts[0], .counts[1])]
    TooFew {
        counts: [usize; 2],
        #[source]
        remedy: Remedy,
    },
    #[error(transparent)]
    Bank(#[from] sigmoments_bank::Error),
    #[error(transparent)]
    Kernel(#[from] sigmoments_kernel::Error),
    #[error(transparent)]
    Mmd(#[from] sigmoments_mmd::Error),
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
