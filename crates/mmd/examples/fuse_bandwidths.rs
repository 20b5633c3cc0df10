//! Fuses five bandwidths on plain numbers, so that none has to be chosen.

use sigmoments_mmd::{DMatrix, Design, Embedding, Error, Fusion, PermutationTest};
use sigmoments_run::Run;

fn main() -> Result<(), Error> {
    // Both samples spread over 0 to 10, but the second keeps to whole numbers.
    let values: Vec<f64> = (0..120).map(|i| (f64::from(i) * 6.18) % 10.0).collect();
    let value = |i: usize| if i < 60 { values[i] } else { values[i].round() };

    let test = PermutationTest::default();
    let splits = test.splits(&Design::independent(60, 60)?, Run::default())?;
    let mut fusion = Fusion::new(&splits);
    for gamma in [0.01, 0.1, 1.0, 10.0, 100.0] {
        let gram =
            DMatrix::from_fn(120, 120, |i, j| (-gamma * (value(i) - value(j)).powi(2)).exp());
        let null = splits.null(Embedding::Gram(gram.as_view()), Run::default())?;
        println!("γ = {gamma}: p = {}", null.p_value());
        fusion.add(1.0, &null)?;
    }
    println!("fused: p = {}", test.verdict(&splits, &fusion.null()?).p_value);
    Ok(())
}
