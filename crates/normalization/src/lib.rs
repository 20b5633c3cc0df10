//! The normalization Λ, which dilates each tensor into a ball and loses no information.
//!
//! For a tensor t with squared norm s, Λ(t) = δ_λ t, where λ solves ‖δ_λ t‖² = ψ(s). Bounded
//! features are what make the expected signature characterize a law (Proposition A.2 of the paper).
//!
//! The main type is [`Normalization`]. It needs only the norms of a tensor's levels, and does not
//! know where they came from: a kernel recursion supplies them without ever building the tensor.
//! This is not the cosine normalization that other libraries call `normalize`.
//!
//! ```
//! use sigmoments_normalization::Normalization;
//!
//! // Levels (1; 0, 3) have squared norm 10, and ψ(10) = 8 − 16/10.
//! let lambda = Normalization::default().dilation(&[1.0, 9.0])?;
//! assert!((lambda - 0.774597).abs() < 1e-6);
//! # Ok::<(), sigmoments_normalization::Error>(())
//! ```

mod dilation;
mod gradient;
mod psi;
mod search;

pub use dilation::{Normalization, shrink_for};
pub use psi::{PaperPsi, Psi};
pub use search::Search;

/// Why a dilation could not be found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "level {level} has the squared norm {value}; it must be finite and not negative, and 1 at level 0"
    )]
    LevelNorm { level: usize, value: f64 },
    #[error("ψ({at}) is {value}; ψ(s) must be finite, at least 1 and at most s")]
    Psi { at: f64, value: f64 },
    #[error("no dilation was found; the norm must be 1 at λ = 0 and increase continuously")]
    NoRoot,
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
