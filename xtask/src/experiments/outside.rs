//! A table of Alden, Horvath and Issa (arXiv:2506.01718): scaling a path changes a test's power.

use crate::results::{Seeds, Setup, Table, repeat, share};
use anyhow::Result;
use serde_json::json;
use sigmoments::Run;
use sigmoments::kernel::{PathKernel, UntruncatedKernel};
use sigmoments::mmd::{Design, Embedding, PermutationTest, Verdict};
use sigmoments::process::{Brownian, Simulator};
use sigmoments::state::State;

const PATHS: usize = 120;
const STEPS: usize = 32;
const REPEATS: u64 = 1000;
/// Each scale, with the type II error of their stored runs.
const THEIRS: [(f64, f64); 3] = [(1.05, 0.85), (2.11, 0.40), (2.89, 0.10)];

fn trial(volatilities: [f64; 2], permutations: usize, seeds: Seeds) -> Result<Verdict> {
    let draw = |volatility, seed| {
        Brownian { volatility, ..Brownian::default() }.simulate(PATHS, STEPS, seed, Run::default())
    };
    let pooled = draw(volatilities[0], seeds.x)?
        .concat(&draw(volatilities[1], seeds.y)?)?
        .with_time_channel()?;
    let gram = UntruncatedKernel::new(State::Linear, 1e-4)?
        .with_normalization(None)
        .gram(&pooled, Run::default())?;
    let test = PermutationTest { permutations, seed: seeds.test, ..PermutationTest::default() };
    Ok(test.run(
        Embedding::Gram(gram.as_view()),
        &Design::independent(PATHS, PATHS)?,
        Run::default(),
    )?)
}

pub fn scaling(setup: &Setup) -> Result<Table> {
    let repeats = setup.repeats(REPEATS);
    let mut rows = Vec::new();
    for (scale, theirs) in THEIRS {
        // Under the null every split of a pooled sample is a draw of the statistic.
        let pools = repeat(repeats.div_ceil(10), |seeds| trial([0.2 * scale; 2], 999, seeds))?;
        let mut null: Vec<f64> = pools.into_iter().flat_map(|verdict| verdict.null).collect();
        null.sort_by(f64::total_cmp);
        let critical = null[null.len() * 95 / 100];
        let trials = repeat(repeats, |seeds| trial([0.2 * scale, 0.3 * scale], 1, seeds))?;
        rows.push(json!([scale, share(&trials, |verdict| verdict.statistic <= critical), theirs]));
    }
    Ok(Table {
        title: "0.2 W against 0.3 W, with the value channel scaled".into(),
        method: format!(
            "{repeats} repeats with {PATHS} paths a side of {STEPS} steps, a time channel, and the unnormalized untruncated linear kernel. The 5% critical value of the unbiased statistic comes from 1,000 splits of each of {} samples of 0.2 W.",
            repeats.div_ceil(10)
        ),
        columns: &["Scale", "Our type II error", "Alden, Horvath and Issa"],
        rows,
    })
}
