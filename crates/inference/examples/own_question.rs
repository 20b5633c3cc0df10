//! A question of your own: do paths recorded one after another drift, or are they exchangeable?
//!
//! It needs no kernel and no permutation logic. It only says what the labels are: here, each path's
//! place in the order of recording.

use sigmoments_bank::{Bank, Route};
use sigmoments_inference::{Error, Evidence};
use sigmoments_mmd::{Design, Labels, PermutationTest, Verdict};
use sigmoments_path::Batch;
use sigmoments_process::{Brownian, Simulator};
use sigmoments_run::Run;

fn drifts(paths: &Batch, run: Run<'_>) -> Result<Verdict, Error> {
    let test = PermutationTest::default();
    let (bank, measured) = Bank::fit(paths, Route::affordable(paths), test.seed, run)?;

    let order: Vec<f64> = (0..paths.len()).map(|place| place as f64).collect();
    let splits = test.splits(&Design::new(Labels::covariate(&order)?)?, run)?;

    let mut evidence = Evidence::new(&splits, run);
    evidence.add_bank(&bank, &measured)?;
    Ok(test.verdict(&splits, &evidence.null()?))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let steady = Brownian::default().simulate(60, 40, 1, Run::default())?;
    // A sensor whose gain creeps up by 0.5% from one recording to the next.
    let creeping = steady.iter().zip(0..).map(|(path, place)| {
        path.values().iter().map(|value| value * 1.005f64.powi(place)).collect::<Vec<_>>()
    });
    let creeping = Batch::from_paths(1, creeping)?;

    println!("steady: p = {}", drifts(&steady, Run::default())?.p_value);
    println!("creeping: p = {}", drifts(&creeping, Run::default())?.p_value);
    Ok(())
}
