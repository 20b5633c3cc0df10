//! Signatures of paths: truncated, logarithmic, streaming, rough and branched.
//!
//! The main type is [`Scheme`]: a depth M and an order N. It multiplies, over a path's steps Δ, the
//! tensors 1 + Δ + … + Δ^⊗N/N!. With N = M that is the signature of the piecewise-linear path.
//!
//! The step is written once, over [`Arithmetic`](sigmoments_tensor::Arithmetic). A batch runs it on
//! lane vectors, a path to a lane; [`Scheme::signature`] runs the same code on any scalar, such as
//! exact rationals or dual numbers.
//!
//! Each function of a batch has a gradient, such as [`Scheme::gradient`]. It takes a *cotangent*,
//! the derivative of some loss by each number of the result, and gives the derivative of that loss
//! by each of the batch's values.
//!
//! ```
//! use sigmoments_path::Batch;
//! use sigmoments_run::Run;
//! use sigmoments_signature::Scheme;
//!
//! let right_then_up = Batch::from_paths(2, [[0., 0., 1., 0., 1., 1.]])?;
//! let signatures = Scheme::new(2, 2)?.signatures(&right_then_up, Run::default())?;
//! assert_eq!(signatures.row(0), [1.0, 1.0, 1.0, 0.5, 1.0, 0.0, 0.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod bounds;
mod branched;
mod evenness;
mod expected;
mod forest;
mod gradient;
mod group;
mod join;
mod logarithm;
mod rough;
mod route;
mod rows;
mod rowwise;
mod scheme;
mod shuffles;
mod sliding;
mod step;
mod stream;
mod words;

pub use bounds::{euler_error_bound, kernel_error_bound};
pub use branched::Integral;
pub use expected::brownian_expected_signature;
pub use forest::Trees;
pub use logarithm::{log_signature_gradient, log_signatures, log_signatures_into};
pub use rough::{RoughPath, p_variation};
pub use rows::Rows;
pub use scheme::Scheme;
pub use stream::{SignatureStream, StreamMemory};
pub use words::Words;

/// Why a signature could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "the signature of path {path} overflows; normalize it, rescale the data or lower the depth"
    )]
    Overflow { path: usize },
    #[error("the gradient is not finite; give a finite cotangent, or rescale the data")]
    Gradient,
    #[error("word {word} has the letter {letter}, but the {channels} channels are counted from 0")]
    Letter { word: usize, letter: usize, channels: usize },
    #[error("the paths have {found} channels, and {expected} were expected")]
    Channels { expected: usize, found: usize },
    #[error(transparent)]
    Normalization(#[from] sigmoments_normalization::Error),
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    Tensor(#[from] sigmoments_tensor::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}

fn expect_channels(expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Channels { expected, found }) }
}

fn expect_length(expected: usize, found: usize) -> Result<(), Error> {
    if expected == found {
        Ok(())
    } else {
        Err(sigmoments_tensor::Error::Length { expected, found }.into())
    }
}

/// Checks that `values` are one or more whole points.
fn expect_points<T>(values: &[T], channels: usize) -> Result<(), Error> {
    expect_length(values.len().max(1).next_multiple_of(channels), values.len())
}
