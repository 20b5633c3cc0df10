//! The log-signature of a triangle, in exact rationals.

use num_rational::BigRational;
use sigmoments_tensor::{Coordinates, Error, LyndonBasis, Scalar, Shape, Tensor};

fn main() -> Result<(), Error> {
    let shape = Shape::new(2, 3)?;
    let mut signature = Tensor::one(shape);
    for side in [[1, 0], [-1, 1], [0, -1]] {
        let step = side.map(|thirds| BigRational::ratio(thirds, 3));
        signature = signature.product(&Tensor::from_vector(shape, &step)?.exp())?;
    }
    let basis = LyndonBasis::new(shape, Coordinates::Brackets)?;
    for (bracket, value) in basis.labels().iter().zip(basis.log(&signature)?) {
        println!("{bracket:>10}  {value}");
    }
    Ok(())
}
