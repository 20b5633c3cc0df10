//! Tells Itô from Stratonovich. The two lifts have the same paths, and differ only at level 2.

use sigmoments::Run;
use sigmoments::kernel::{PathKernel, RoughKernel};
use sigmoments::mmd::{Design, Embedding, PermutationTest};
use sigmoments::process::brownian_rough_paths;
use sigmoments::signature::Integral;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let run = Run::default();
    let ito = brownian_rough_paths(50, 32, 2, Integral::Ito, 1, run)?;
    let stratonovich = brownian_rough_paths(50, 32, 2, Integral::Geometric, 2, run)?;

    let gram = RoughKernel { depth: 4, normalization: Some(Default::default()) }
        .gram(&[ito, stratonovich].concat(), run)?;
    let verdict = PermutationTest::default().run(
        Embedding::Gram(gram.as_view()),
        &Design::independent(50, 50)?,
        run,
    )?;
    println!("Itô against Stratonovich: p = {}", verdict.p_value);
    Ok(())
}
