//! Fits a bank, stores it, and uses the stored one to find what is odd about a new path.

use sigmoments_bank::{Bank, Error, Route};
use sigmoments_path::Batch;
use sigmoments_run::Run;

fn wave(size: f64, phase: f64) -> Vec<f64> {
    (0..30).map(|point| size * (f64::from(point) / 3.0 + phase).sin()).collect()
}

fn main() -> Result<(), Error> {
    let usual = Batch::from_paths(1, (0..50).map(|path| wave(1.0, f64::from(path))))?;
    let (bank, _) = Bank::fit(&usual, Route::LinearTime, 0, Run::default())?;
    let text = bank.to_json();

    let bank = Bank::from_json(&text)?;
    let new = bank.measure(&Batch::from_paths(1, [wave(3.0, 0.5)])?, Run::default())?;
    let scores = new.scores(bank.aspects(), Run::default())?;
    let oddest = &bank.aspects()[scores.abs().transpose().column(0).imax()];
    println!("oddest: {}", bank.summaries()[oddest.summary].name(&["the wave".into()]));
    Ok(())
}
