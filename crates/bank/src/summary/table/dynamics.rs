//! Summaries of how one channel moves.

use super::{EXTREMES, MOVEMENT};
use crate::robust::moments;
use crate::summary::channel::{after_recent, beyond_correlation, lagged, mean, pull, standardized};
use crate::summary::{Descriptor, Kind, Unit, Variant, variants};
use sigmoments_run::figures::figure;

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "volatility",
        kind: Kind::Volatility,
        words: |a, _, _| format!("volatility of {a}"),
        plainly: Some(|a, _, _| format!("volatility of {a} (typical size of a step)")),
        measure: |of| of.own.volatility,
        unit: Unit::Difference,
        weight: 2.0,
        fewest_steps: 2,
        is_a_size: true,
        varies: true,
        moves_slowly: true,
        explains: MOVEMENT,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "kurtosis",
        kind: Kind::Tails,
        words: |a, _, _| format!("tails of {a} (kurtosis of steps)"),
        plainly: Some(|a, _, _| format!("tails of {a} (rare large steps, as kurtosis)")),
        measure: |of| mean(of.own.shocks.iter().map(|shock| shock.powi(4))),
        fewest_steps: 4,
        is_a_size: true,
        explains: EXTREMES,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "skewness",
        kind: Kind::Skewness,
        words: |a, _, _| format!("skewness of the steps of {a}"),
        plainly: Some(|a, _, _| format!("skewness of {a} (sudden rises against sudden falls)")),
        measure: |of| mean(of.own.shocks.iter().map(|shock| shock.powi(3))),
        weight: 0.5,
        fewest_steps: 3,
        explains: EXTREMES,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "next step",
        kind: Kind::Autocorrelation,
        words: |a, _, _| format!("autocorrelation of the steps of {a} at lag 1"),
        plainly: Some(|a, _, _| {
            format!("autocorrelation of {a} (how far a step repeats the one before)")
        }),
        measure: |of| lagged(&of.own.steps, &of.own.steps, 1),
        weight: 1.5,
        fewest_steps: 3,
        varies: true,
        explains: MOVEMENT,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "reversion",
        kind: Kind::Autocorrelation,
        words: |a, _, _| {
            format!("mean reversion of {a} (correlation of a step with the way back to the mean)")
        },
        plainly: Some(|a, _, _| format!("return of {a} towards its usual value (mean reversion)")),
        measure: |of| -pull(&of.own.values, &of.own.values),
        weight: 0.7,
        fewest_steps: 2,
        explains: MOVEMENT,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "clustering",
        kind: Kind::VolatilityClustering,
        words: |a, _, _| {
            format!("volatility clustering of {a} (correlation of a step's size with recent sizes)")
        },
        plainly: Some(|a, _, _| format!("calm and restless spells in {a} (volatility clustering)")),
        measure: |of| after_recent(&of.own.sizes, &of.own.sizes),
        fewest_steps: 4,
        explains: EXTREMES,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "leverage",
        kind: Kind::Leverage,
        words: |a, _, _| {
            format!("leverage of {a} (correlation of a step's size with recent steps)")
        },
        plainly: Some(|a, _, _| {
            format!("larger steps of {a} after rises than after falls (leverage)")
        }),
        measure: |of| after_recent(&of.own.shocks, &of.own.sizes),
        weight: 0.5,
        fewest_steps: 4,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "level effect",
        kind: Kind::Leverage,
        words: |a, _, _| format!("dependence of the step size of {a} on its level (correlation)"),
        measure: |of| {
            lagged(&standardized(&of.own.values, moments(&of.own.values)), &of.own.sizes, 0)
        },
        weight: 0.4,
        fewest_steps: 4,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "autocorrelation",
        kind: Kind::Autocorrelation,
        words: |a, _, variant| {
            format!("autocorrelation of the steps of {a} at lag {}", variant.lag())
        },
        plainly: Some(|a, _, variant| {
            format!(
                "autocorrelation of {a} (how far a step repeats the one {} steps before)",
                variant.lag()
            )
        }),
        measure: |of| lagged(&of.own.steps, &of.own.steps, of.variant.lag()),
        variants: variants::later_lags,
        explains: MOVEMENT,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "variance ratio",
        kind: Kind::Autocorrelation,
        words: |a, _, variant| {
            format!("persistence of {a} (variance ratio over {} steps)", variant.lag())
        },
        plainly: Some(|a, _, variant| {
            format!(
                "persistence of {a} over {} steps (variance ratio, 1 in a random walk)",
                variant.lag()
            )
        }),
        measure: |of| of.own.variance_ratio(of.variant.lag()),
        weight: 0.7,
        variants: variants::horizons,
        is_a_size: true,
        explains: MOVEMENT,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "cycle",
        kind: Kind::Cycle,
        words: |a, _, variant| {
            format!(
                "cycle of about {} steps in {a} (its power, 1 in a random walk)",
                period(variant)
            )
        },
        measure: |of| of.own.power(of.variant),
        weight: 1.2,
        variants: variants::cycles,
        explains: &[Kind::Autocorrelation, Kind::Range],
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "bend",
        kind: Kind::Autocorrelation,
        words: |a, _, _| {
            format!("dependence of {a} on how far out its last value lay (correlation)")
        },
        measure: |of| bend(&of.own.values),
        weight: 0.5,
        fewest_steps: 8,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "repeats",
        kind: Kind::Repeats,
        words: |a, _, _| format!("share of the values of {a} that repeat the one before"),
        measure: |of| mean(of.own.values.windows(2).map(|pair| f64::from(pair[0] == pair[1]))),
        weight: 0.5,
        fewest_steps: 2,
        ..Descriptor::USUAL
    },
];

/// The simplest dependence that is not linear: the correlation of a value's distance from the pooled
/// mean with the part of the next value that a straight line does not predict.
fn bend(values: &[f64]) -> f64 {
    let [before, after] =
        [&values[..values.len() - 1], &values[1..]].map(|own| standardized(own, moments(own)));
    let distances: Vec<f64> = values[..before.len()].iter().map(|value| value.abs()).collect();
    let distances = standardized(&distances, moments(&distances));
    beyond_correlation([&before, &after], |next| lagged(&distances, next, 0))
}

fn period(variant: Variant) -> String {
    let Variant::Cycle { cycles, span } = variant else { return String::new() };
    figure(span as f64 / cycles as f64)
}
