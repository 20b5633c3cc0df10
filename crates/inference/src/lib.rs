//! Questions about samples of time series, each answered on one fitted bank of kernels.
//!
//! The main function is [`compare`]; [`compare_groups`] and [`dependence`] ask the same of several
//! samples and of a covariate. A question reads as five steps: check the settings, prepare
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

mod association;
mod evidence;
mod findings;
mod settings;
mod study;
mod test;
mod two_samples;
mod wording;

pub use association::{
    Association, Covariate, GroupPair, Question, Sample, compare_groups, dependence,
};
pub use evidence::Evidence;
pub use findings::{Direction, Finding};
pub use settings::Settings;
pub use sigmoments_bank::summary::Kind;
pub use test::{Method, Test};
pub use two_samples::{Comparison, compare};

use sigmoments_run::Remedy;

/// Why a question could not be answered.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("in sample {sample}: {error}")]
    Sample {
        sample: String,
        #[source]
        error: sigmoments_path::Error,
    },
    #[error("the samples have {} and {} paths, and a test needs at least 2 on each side; {remedy}", .counts[0], .counts[1])]
    TooFew {
        counts: [usize; 2],
        #[source]
        remedy: Remedy,
    },
    #[error("the samples have {} and {} {what}, so they cannot be paired by position; give both the same number, or ids or dates that match", .counts[0], .counts[1])]
    Unpaired { what: &'static str, counts: [usize; 2] },
    #[error("the histories have no date or time in common, so they cannot be paired; {0}")]
    NoCommonDates(#[source] Remedy),
    #[error("the paths of {sample} have no attribute called {name}; {remedy}")]
    NoAttribute { sample: String, name: String, remedy: String },
    #[error(
        "for path {path}, {name} is {value:?}, which is no number; correct it, or compare its values as groups"
    )]
    NotANumber { name: String, path: usize, value: String },
    #[error(
        "in {sample}, path {path} is in another stratum than the other paths of its subject or series; choose strata that hold those whole"
    )]
    SplitSubject { sample: String, path: usize },
    #[error(
        "no stratum holds two labels that may be exchanged, as a subject's are only with its own; choose wider strata"
    )]
    NothingToExchange,
    #[error(
        "there are only {0} independent paths, series or subjects, and a test needs at least 3; bring more"
    )]
    TooFewUnits(usize),
    #[error("{setting} does not apply to {question}; leave it out")]
    Inapplicable { setting: &'static str, question: &'static str },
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

impl Error {
    fn unpaired(what: &'static str, counts: [usize; 2]) -> Self {
        Self::Unpaired { what, counts }
    }
}
