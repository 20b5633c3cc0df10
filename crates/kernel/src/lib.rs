//! Kernels and feature maps on paths, and their Gram matrices.
//!
//! The main type is [`SignatureKernel`]: the normalized, truncated signature kernel of any state
//! kernel. It and its relatives implement [`PathKernel`], which you can implement too.
//! [`KernelSettings`] names any of them in plain data, as the command line and Python do.
//! They are all [`Differentiable`].
//!
//! Vector lanes run across pairs of paths, never along a recursion, and no pair's grid of inner
//! products is held whole. The algorithm is chosen by cost and conditioning, not by the caller.
//!
//! ```
//! use sigmoments_kernel::{PathKernel, SignatureKernel};
//! use sigmoments_path::Batch;
//! use sigmoments_run::Run;
//! use sigmoments_state::State;
//!
//! let paths = Batch::from_paths(1, [vec![0.0, 1.0, 0.5], vec![0.0, -1.0]])?;
//! let kernel = SignatureKernel::new(State::Gauss { gamma: 0.5 }, 4)?.with_order(1)?;
//! let gram = kernel.gram(&paths, Run::default())?;
//! assert_eq!(gram, gram.transpose());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod branched;
mod flat;
mod gradient;
mod layout;
mod low_rank;
mod moment;
mod path_kernel;
mod product;
mod recursion;
mod rough;
mod settings;
mod signature;
mod solver;
mod sweep;
mod untruncated;

pub use branched::BranchedKernel;
pub use flat::FlatKernel;
pub use gradient::{Differentiable, Gradient, Objective, Wanted};
pub use low_rank::LowRankKernel;
pub use moment::MomentKernel;
pub use nalgebra::DMatrix;
pub use path_kernel::{OwnError, Pairs, PathKernel};
pub use rough::RoughKernel;
pub use settings::{Approximation, Family, FittedKernel, KernelSettings, StateName};
pub use signature::SignatureKernel;
pub use untruncated::UntruncatedKernel;

/// Why a kernel could not be evaluated. With two samples, paths are numbered straight through both.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "the kernel of paths {0} and {1} overflows or is not a number; rescale the data, or normalize the kernel"
    )]
    NotFinite(usize, usize),
    #[error(
        "rounding swamps the kernel of path {0}, which retraces large steps; rescale the data or lower the depth"
    )]
    Rounding(usize),
    #[error(
        "the kernel of paths {0} and {1} did not reach the tolerance; rescale the data or raise the tolerance"
    )]
    Accuracy(usize, usize),
    #[error(
        "the gradient by path {0} overflows or is not a number; rescale the data, or normalize the kernel"
    )]
    Gradient(usize),
    #[error("matched pairs need samples of one size, but these have {0} and {1} paths")]
    Unmatched(usize, usize),
    #[error("{setting} does not apply to {target}; {remedy}")]
    Unused {
        setting: &'static str,
        target: &'static str,
        #[source]
        remedy: sigmoments_run::Remedy,
    },
    #[error(transparent)]
    Own(#[from] OwnError),
    #[error(transparent)]
    Normalization(#[from] sigmoments_normalization::Error),
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    Signature(#[from] sigmoments_signature::Error),
    #[error(transparent)]
    State(#[from] sigmoments_state::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
