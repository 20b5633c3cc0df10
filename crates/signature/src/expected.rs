//! The expected signature of Brownian motion.

use crate::{Error, expect_length};
use sigmoments_tensor::{Scalar, Shape, Tensor};

/// exp(½ Σ Cᵢⱼ eᵢ ⊗ eⱼ): the expected Stratonovich signature of a Brownian motion whose total
/// increment has the `covariance` C, given row after row. The identity gives the paper's equation 2.
///
/// A sample's expected signature is [`Rows::mean`](crate::Rows::mean) of its signatures.
pub fn brownian_expected_signature<T: Scalar>(
    shape: Shape,
    covariance: &[T],
) -> Result<Tensor<T>, Error> {
    expect_length(shape.channels().pow(2), covariance.len())?;
    let mut generator = Tensor::zero(shape);
    for (half, value) in generator.level_mut(2).iter_mut().zip(covariance) {
        *half = value.clone() * T::ratio(1, 2);
    }
    Ok(generator.exp())
}
