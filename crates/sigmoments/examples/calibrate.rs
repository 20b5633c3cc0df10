//! Calibrates an Ornstein–Uhlenbeck model to a sample, by gradient descent on the MMD.
//!
//! The kernel gives the loss's gradient by the simulated points. The simulator carries each point's
//! derivatives by the parameters, and the chain rule joins the two.

use rand::RngExt;
use rand_distr::StandardNormal;
use sigmoments::kernel::{Differentiable, KernelSettings, Objective, Wanted};
use sigmoments::state::Bandwidth;
use sigmoments::{Batch, Run};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const STEPS: usize = 16;
/// The level that paths are drawn to, and their volatility.
const TRUTH: [f64; 2] = [1.0, 0.5];
/// How fast they are drawn to it, which is taken as known.
const SPEED: f64 = 3.0;
const ROUNDS: u64 = 60;
/// The length of the first step. Later ones shrink, so that the simulation's noise averages out.
const FIRST_STEP: f64 = 0.1;

/// Paths from 0, and each point's derivatives by the two parameters.
fn simulate(
    [level, volatility]: [f64; 2],
    paths: usize,
    seed: u64,
) -> Outcome<(Batch, Vec<[f64; 2]>)> {
    let mut stream = sigmoments::run::stream(seed, "calibration", 0);
    let duration = 1.0 / STEPS as f64;
    let mut slopes = Vec::new();
    for _ in 0..paths {
        let [mut by_level, mut by_volatility] = [0.0; 2];
        for _ in 0..=STEPS {
            slopes.push([by_level, by_volatility]);
            let shock = duration.sqrt() * stream.sample::<f64, _>(StandardNormal);
            by_level += SPEED * duration * (1.0 - by_level);
            by_volatility += shock - SPEED * duration * by_volatility;
        }
    }
    // This model is linear in its parameters.
    let values: Vec<f64> = slopes.iter().map(|[a, b]| level * a + volatility * b).collect();
    Ok((Batch::from_array(values, [paths, STEPS + 1, 1])?, slopes))
}

fn calibrate(real: &Batch) -> Outcome<[f64; 2]> {
    let settings = KernelSettings {
        order: Some(1),
        bandwidth: Some(Bandwidth::Pooled),
        time: true,
        ..Default::default()
    };
    let kernel = settings.fit(real)?;
    let mut parameters = [0.0, 1.0];
    for round in 1..=ROUNDS {
        let (generated, slopes) = simulate(parameters, 64, round)?;
        let loss = Objective::score(real, &generated)?.by(Wanted::Y);
        let by_points = kernel.differentiate(&loss, Run::default())?.y;
        let gradient: [f64; 2] =
            [0, 1].map(|i| by_points.iter().zip(&slopes).map(|(by, slope)| by * slope[i]).sum());
        let step =
            FIRST_STEP * (1.0 - round as f64 / ROUNDS as f64) / gradient[0].hypot(gradient[1]);
        parameters = [0, 1].map(|i| parameters[i] - step * gradient[i]);
    }
    Ok(parameters)
}

fn main() -> Outcome<()> {
    let [level, volatility] = calibrate(&simulate(TRUTH, 200, 0)?.0)?;
    println!("level {level:.2} and volatility {volatility:.2}; the truth is {TRUTH:?}");
    Ok(())
}

#[test]
fn it_finds_the_parameters() -> Outcome<()> {
    let found = calibrate(&simulate(TRUTH, 200, 0)?.0)?;
    assert!(
        found.iter().zip(TRUTH).all(|(found, truth)| (found - truth).abs() < 0.07),
        "{found:?}"
    );
    Ok(())
}
