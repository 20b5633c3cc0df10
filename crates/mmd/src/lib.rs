//! Permutation tests by maximum mean discrepancy, for any kernel on anything.
//!
//! The input is an [`Embedding`] of the pooled sample: its Gram matrix, or its features. Three
//! separate things make a test of it:
//!
//! - a [`Design`] says which items carry which [`Labels`], and what may be exchanged with what;
//! - [`Splits`] are that design's permutations;
//! - a [`Statistic`] is evaluated under all of them at once, which gives a [`Null`].
//!
//! Sharing one set of splits among kernels is what lets a [`Fusion`] of them keep its level.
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

mod design;
mod embedding;
mod fusion;
mod null;
mod splits;
mod statistic;
mod test;

pub use design::{Design, Labels, Units, block_length};
pub use embedding::Embedding;
pub use fusion::{Fusion, Search};
pub use nalgebra::{DMatrix, DMatrixView};
pub use null::{Null, Scores};
pub use splits::Splits;
pub use statistic::Statistic;
pub use test::{PermutationTest, Verdict, threshold};

/// Why a test could not be run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("the samples have {0} and {1} items, and a test needs at least 2 on each side")]
    TooFew(usize, usize),
    #[error("a test needs at least two groups, numbered from 0 with none left empty")]
    Groups,
    #[error("the covariate has only one value, so nothing can depend on it")]
    ConstantCovariate,
    #[error(
        "the matrix is {rows} by {columns}, and the samples together have {items} items; give the pooled sample's"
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
