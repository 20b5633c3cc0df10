//! Follows the area that a point sweeps out in its last ten steps round a circle.

use sigmoments_signature::{Error, Scheme, SignatureStream};

fn main() -> Result<(), Error> {
    let mut stream = SignatureStream::sliding(Scheme::new(2, 2)?, 10)?;
    for step in 0..15 {
        let angle = f64::from(step) * std::f64::consts::TAU / 10.0;
        stream.push(&[angle.cos(), angle.sin()])?;
        let signature = stream.signature();
        println!("{step:2}: {:.3}", (signature.level(2)[1] - signature.level(2)[2]) / 2.0);
    }
    Ok(())
}
