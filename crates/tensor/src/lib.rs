//! The truncated tensor algebra, over any [`Scalar`].
//!
//! The main type is [`Tensor`]. Its coefficients lie in one slice: level 0, then each level's
//! words in lexicographic order. Nothing here compares a value with zero or assumes a float, so
//! big rationals give exact answers and dual numbers give derivatives.
//!
//! The hot routines are written over [`Arithmetic`], which lane vectors implement too. The exact
//! tests therefore exercise the code that runs on vectors.
//!
//! ```
//! use sigmoments_tensor::{Shape, Tensor};
//!
//! // The signature of one step right and one step up.
//! let shape = Shape::new(2, 2)?;
//! let right = Tensor::from_vector(shape, &[1.0, 0.0])?.exp();
//! let up = Tensor::from_vector(shape, &[0.0, 1.0])?.exp();
//! assert_eq!(right.product(&up)?.as_slice(), [1.0, 1.0, 1.0, 0.5, 1.0, 0.0, 0.5]);
//! # Ok::<(), sigmoments_tensor::Error>(())
//! ```

mod lyndon;
mod product;
mod scalar;
mod shape;
mod tensor;
mod word;

pub use lyndon::{Coordinates, LyndonBasis};
pub use scalar::{Arithmetic, Scalar, Scalars};
pub use shape::Shape;
pub use tensor::Tensor;
pub use word::{lyndon_words, shuffle};

/// Why a tensor could not be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("{expected} coefficients are needed, and {found} were given")]
    Length { expected: usize, found: usize },
    #[error("one tensor has {0} and the other {1}; give both the same shape")]
    Shapes(Shape, Shape),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}

fn expect_length(expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Length { expected, found }) }
}
