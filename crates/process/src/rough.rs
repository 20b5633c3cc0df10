//! Brownian motion with its Lévy area.

use crate::{Error, normal};
use sigmoments_run::{Run, Stream, limits, require, stream};
use sigmoments_signature::{Integral, RoughPath};
use sigmoments_tensor::{Shape, Tensor};
use std::f64::consts::{PI, SQRT_2, TAU};

/// How many terms of the Brownian bridge's Fourier series are drawn for each area.
const TERMS: usize = 8;

/// Standard Brownian motions on [0, 1] as level-2 rough paths of `steps` steps.
///
/// [`Integral::Geometric`] gives the Stratonovich lift. The areas come from a Fourier series whose
/// tail is replaced by a normal term, so their variance given the step is exact.
pub fn brownian_rough_paths(
    paths: usize,
    steps: usize,
    channels: usize,
    integral: Integral,
    seed: u64,
    run: Run<'_>,
) -> Result<Vec<RoughPath>, Error> {
    require(steps >= 1, "the number of steps", steps, "at least 1")?;
    let shape = Shape::new(channels, 2).map_err(sigmoments_signature::Error::from)?;
    let size = steps as f64 * (shape.size() + 6) as f64;
    limits::fit::<f64>(
        paths as f64 * size,
        || format!("{paths} rough paths of {steps} steps"),
        "simulate fewer at a time",
    )?;
    run.map("simulating", paths, size * 100.0, |path| {
        let mut stream = stream(seed, "rough paths", path as u64);
        let increments = (0..steps).map(|_| {
            unit_step(shape, integral, &mut stream).dilated(&(steps as f64).sqrt().recip())
        });
        Ok(RoughPath::new(shape, increments.collect())?)
    })
}

/// The increment over a unit of time.
fn unit_step(shape: Shape, integral: Integral, stream: &mut Stream) -> Tensor<f64> {
    let channels = shape.channels();
    let mut draw = || (0..channels).map(|_| normal(stream)).collect::<Vec<f64>>();
    let step = draw();
    let tail_slope = draw();
    let terms: Vec<[Vec<f64>; 2]> = (0..TERMS).map(|_| [draw(), draw()]).collect();
    let tail = (PI * PI / 6.0 - (1..=TERMS).map(|k| (k as f64).powi(-2)).sum::<f64>()).sqrt();
    // Half of the area between channels i and j; the other half has them swapped.
    let half = |i: usize, j: usize| {
        let series =
            (1..).zip(&terms).map(|(k, [a, b])| a[i] * (SQRT_2 * step[j] + b[j]) / f64::from(k));
        series.sum::<f64>() + tail * tail_slope[i] * SQRT_2 * step[j]
    };
    let mut increment = Tensor::one(shape);
    increment.level_mut(1).copy_from_slice(&step);
    let square = increment.level_mut(2);
    for i in 0..channels {
        square[i * channels + i] = (step[i] * step[i] - f64::from(integral == Integral::Ito)) / 2.0;
        for j in 0..i {
            let area = (half(i, j) - half(j, i) + SQRT_2 * tail * normal(stream)) / TAU;
            square[i * channels + j] = step[i] * step[j] / 2.0 + area;
            square[j * channels + i] = step[i] * step[j] / 2.0 - area;
        }
    }
    increment
}
