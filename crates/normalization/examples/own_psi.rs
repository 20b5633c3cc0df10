//! The dilations that the paper's ψ and another give a straight line.

use sigmoments_normalization::{Error, Normalization};

fn main() -> Result<(), Error> {
    let own = Normalization::new(|squared_norm: f64| 2.0 - 1.0 / squared_norm);
    for length in [0.5f64, 5.0, 500.0] {
        let norms = [1.0, length.powi(2), length.powi(4) / 4.0];
        println!(
            "length {length}: λ = {:.5} or {:.5}",
            Normalization::default().dilation(&norms)?,
            own.dilation(&norms)?
        );
    }
    Ok(())
}
