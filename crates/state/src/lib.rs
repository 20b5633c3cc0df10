//! Kernels on the states that a path visits, and their lifts to the path's increments.
//!
//! A kernel of your own is one small `impl`:
//!
//! - a [`VectorKernel`] is a formula in the distance or inner product of two vectors, and runs on
//!   lane vectors like the built-in [`State`]s;
//! - a [`StateKernel`] is any function of two states of any type, such as letters or graphs.
//!
//! Either becomes a [`Lift`], which hands out [`Strips`] of increment inner products. That boundary
//! is object-safe, so the recursions above it are compiled once and not once per state kernel.
//!
//! ```
//! use sigmoments_state::{Argument, Number, VectorKernel};
//!
//! struct InverseMultiquadric;
//!
//! impl VectorKernel for InverseMultiquadric {
//!     fn argument(&self) -> Argument {
//!         Argument::SquaredDistance
//!     }
//!
//!     #[inline(always)]
//!     fn formula<N: Number>(&self, squared_distance: N) -> N {
//!         (squared_distance + 1.0).sqrt().recip()
//!     }
//! }
//!
//! assert_eq!(InverseMultiquadric.between(&[0.0, 0.0, 0.0], &[1.0, 1.0, 1.0]), 0.5);
//! ```

mod bandwidth;
mod builtin;
mod features;
mod general;
mod lift;
mod pack;
mod pullback;
mod strips;
mod vector;
mod vector_grid;

pub use bandwidth::{Bandwidth, sample_points};
pub use builtin::State;
pub use features::{FeatureMap, Fourier, Nystrom, nystrom_paths};
pub use general::StateKernel;
pub use lift::{Lift, Liftable, Paths, Span};
pub use pullback::Pullback;
pub use sigmoments_simd::Number;
pub use strips::{Record, Strip, Strips};
pub use vector::{Argument, VectorKernel};

/// Why a state kernel could not be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("random Fourier features need a kernel of distance; use Nyström features for {0}")]
    NoSpectrum(&'static str),
    #[error("the state kernel is not finite on the landmarks; rescale the data")]
    NotFinite,
    #[error("this {0} has no gradient; use a vector kernel, or a map that implements `pull_back`")]
    NoGradient(&'static str),
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
