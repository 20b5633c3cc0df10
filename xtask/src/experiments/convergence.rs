//! The error bounds of Propositions G.6 and G.3.

use crate::results::{Setup, Table};
use anyhow::{Result, ensure};
use serde_json::json;
use sigmoments::normalization::{Normalization, PaperPsi};
use sigmoments::process::brownian_rough_paths;
use sigmoments::signature::{Integral, Scheme, euler_error_bound, kernel_error_bound};
use sigmoments::tensor::Tensor;
use sigmoments::{Batch, Run};
use sigmoments_report::{Chart, Colour};

const DEPTH: usize = 4;
/// The steps of the path that stands for the continuous one.
const FINEST: usize = 4096;
const COARSE: [usize; 6] = [4, 8, 16, 32, 64, 128];

fn distance(a: &Tensor<f64>, b: &Tensor<f64>) -> f64 {
    a.as_slice().iter().zip(b.as_slice()).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn on_log_axes(errors: impl Iterator<Item = f64>) -> Vec<(f64, f64)> {
    COARSE
        .iter()
        .zip(errors)
        .map(|(&steps, error)| ((steps as f64).log2(), error.log10()))
        .collect()
}

/// The power of the number of steps by which the errors fall, from the coarsest to the finest.
fn rate(errors: &[f64]) -> f64 {
    (errors[0] / errors[COARSE.len() - 1]).ln()
        / ((COARSE[COARSE.len() - 1] / COARSE[0]) as f64).ln()
}

pub fn bounds(setup: &Setup) -> Result<Table> {
    let times = || (0..=FINEST).map(|i| i as f64 / FINEST as f64);
    let arc: Vec<f64> = times().flat_map(|t| [(2.5 * t).cos(), (2.5 * t).sin()]).collect();
    let wave: Vec<f64> = times().flat_map(|t| [1.5 * t, 0.4 * (6.0 * t).sin()]).collect();
    let curves = Batch::from_paths(2, [arc, wave])?;
    let scheme = Scheme::new(2, DEPTH)?;
    let signatures = |order: usize, stride: usize| -> Result<Vec<Tensor<f64>>> {
        let coarse = curves
            .iter()
            .map(|path| path.points().step_by(stride).flatten().copied().collect::<Vec<_>>());
        coarse.map(|points| Ok(scheme.with_order(order)?.signature(&points)?)).collect()
    };
    let kernel = |pair: &[Tensor<f64>]| -> Result<f64> {
        let normalized = |index: usize| Normalization::default().apply(pair[index].clone());
        Ok(normalized(0)?.inner_product(&normalized(1)?)?)
    };

    let truth = signatures(DEPTH, 1)?;
    let mut rows = Vec::new();
    let mut chart =
        Chart::new("log₁₀ of the signature's error on an arc", "log₂ of the number of steps");
    for (order, colour) in [(1, Colour::Orange), (DEPTH, Colour::Blue)] {
        let mut errors = Vec::new();
        let mut limits = Vec::new();
        for steps in COARSE {
            let found = signatures(order, FINEST / steps)?;
            let bounds = [
                euler_error_bound(curves.path(0), FINEST / steps)?,
                euler_error_bound(curves.path(1), FINEST / steps)?,
            ];
            let error = distance(&found[0], &truth[0]);
            let kernel_error = (kernel(&found)? - kernel(&truth)?).abs();
            let kernel_bound = kernel_error_bound(&PaperPsi::default(), bounds);
            ensure!(
                error <= bounds[0] && kernel_error <= kernel_bound,
                "the bound fails at order {order} with {steps} steps"
            );
            rows.push(json!([order, steps, error, bounds[0], kernel_error, kernel_bound]));
            errors.push(error);
            limits.push(bounds[0]);
        }
        chart = chart.line(on_log_axes(errors.into_iter()), colour, &format!("order {order}"));
        if order == DEPTH {
            chart = chart.line(on_log_axes(limits.into_iter()), Colour::Black, "bound");
        }
    }
    setup.save("bounds.svg", &chart.svg())?;
    Ok(Table {
        title: "Errors and the bounds of Proposition G.6".into(),
        method: format!(
            "The signature of an arc at depth {DEPTH}, and its normalized kernel with a sine wave, against the same on {FINEST} steps."
        ),
        columns: &[
            "Order",
            "Steps",
            "Signature's error",
            "Its bound",
            "Kernel's error",
            "Kernel's bound",
        ],
        rows,
    })
}

pub fn rough(setup: &Setup) -> Result<Table> {
    let paths = brownian_rough_paths(
        setup.repeats(200) as usize,
        FINEST,
        2,
        Integral::Geometric,
        0,
        Run::default(),
    )?;
    let truths = paths.iter().map(|path| path.signature(DEPTH)).collect::<Result<Vec<_>, _>>()?;
    let mut chart =
        Chart::new("log₁₀ of the error on Brownian motion", "log₂ of the number of steps");
    let mut rows = Vec::new();
    for (level, colour) in [(1, Colour::Orange), (2, Colour::Blue)] {
        let error = |steps: usize| -> Result<f64> {
            let squares = paths.iter().zip(&truths).map(|(path, truth)| {
                Ok(distance(
                    &path.coarsened(FINEST / steps)?.truncated(level)?.signature(DEPTH)?,
                    truth,
                )
                .powi(2))
            });
            Ok((squares.sum::<Result<f64>>()? / paths.len() as f64).sqrt())
        };
        let errors = COARSE.into_iter().map(error).collect::<Result<Vec<f64>>>()?;
        // Proposition G.3 gives the mesh's p-variation, about n^(−1/2), to the power N + 1 − p < 1.
        ensure!(
            level == 1 || rate(&errors) >= 0.5,
            "level 2 converges more slowly than Proposition G.3 says"
        );
        rows.push(json!([level, errors[0], errors[2], errors[5], rate(&errors)]));
        chart = chart.line(on_log_axes(errors.into_iter()), colour, &format!("N = {level}"));
    }
    setup.save("rough.svg", &chart.svg())?;
    Ok(Table {
        title: "Euler schemes on Brownian rough paths".into(),
        method: format!(
            "The root mean square error at depth {DEPTH} over {} planar Stratonovich lifts, against the level-2 scheme on {FINEST} steps. It falls like n to the power −rate.",
            paths.len()
        ),
        columns: &["Level N", "4 steps", "16 steps", "128 steps", "Rate"],
        rows,
    })
}
