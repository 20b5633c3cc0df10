//! Two-sample tests by maximum mean discrepancy, for any kernel on anything.
//!
//! The input is an [`Embedding`] of the pooled sample, first sample first: its Gram matrix, or its
//! features. The main type is [`Splits`], one set of relabellings of that sample. Sharing it among
//! kernels is what lets a [`Fusion`] of their statistics stay exact in level.
//!
//! ```
//! use sigmoments_mmd::{DMatrix, Design, Embedding, PermutationTest};
//!
//! let values = [0.1, 0.3, 0.2, 0.0, 0.4, 5.0, 5.2, 5.1, 5.4, 5.3f64];
//! let gram = DMatrix::from_fn(10, 10, |i, j| (-(values[i] - values[j]).powi(2)).exp());
//! let design = Design::independent(5, 5)?;
//! let verdict = PermutationTest::default().run(Embedding::Gram(gram.as_view()), &design, Default::default())?;
//! assert_eq!(verdict.p_value, 2.0 / 252.0);
//! # Ok::<(), sigmoments_mmd::Error>(())
//! ```

mod dependence;
mod design;
mod embedding;
mod fusion;
mod null;
mod splits;
mod statistic;
mod subset_sums;
mod test;

pub use design::{Design, Units};
pub use embedding::Embedding;
pub use fusion::{Fusion, adjusted_p_values};
pub use nalgebra::{DMatrix, DMatrixView};
pub use null::Null;
pub use splits::Splits;
pub use statistic::Statistic;
pub use test::{PermutationTest, Verdict, threshold};

/// Why a test could not be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "the samples have {0} and {1} paths, and a test needs at least 2 on each side; cut a long series into paths with --window"
    )]
    TooFew(usize, usize),
    #[error(
        "the matrix is {rows} by {columns}, and the two samples together have {items} items; give the pooled sample's"
    )]
    Shape { rows: usize, columns: usize, items: usize },
    #[error("the matrix has {value} at row {row}, column {column}; a test needs finite values")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error(
        "the Gram matrix differs from its transpose at row {row}, column {column}; give K(Z, Z) of the pooled sample Z"
    )]
    Asymmetric { row: usize, column: usize },
    #[error("the statistic overflows; rescale the kernel or normalize it")]
    Overflow,
    #[error("the distribution-free threshold needs a bounded kernel; normalize it")]
    Unbounded,
    #[error("statistics over {0} and {1} splits cannot be fused; use one set of splits")]
    Splits(usize, usize),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
