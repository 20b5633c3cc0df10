//! Figures 1 to 5.

use crate::results::{Seeds, Setup, Table, repeat, share};
use anyhow::Result;
use serde_json::{Value, json};
use sigmoments::kernel::{Family, KernelSettings, PathKernel, StateName};
use sigmoments::mmd::{Design, Embedding, PermutationTest, Verdict, threshold};
use sigmoments::process::{DependentWalk, Signal, Simulator, Walk, delete_ticks};
use sigmoments::state::Bandwidth;
use sigmoments::{Batch, Run};
use sigmoments_report::{Chart, Colour, panels};

const PATHS: usize = 50;
const STEPS: usize = 100;
const REPEATS: u64 = 1000;
const PERMUTATIONS: usize = 250;
const MOST_DELETED: usize = 21;

/// Draws a sample from a seed.
type Law<'a> = &'a (dyn Fn(u64) -> Result<Batch> + Sync);

fn sample(process: impl Simulator + Sync) -> impl Fn(u64) -> Result<Batch> + Sync {
    move |seed| Ok(process.simulate(PATHS, STEPS, seed, Run::default())?)
}

/// The paper's signature kernel: depth 4, order 1, 4 lags.
pub fn signature_kernel(state: StateName, bandwidth: Option<Bandwidth>) -> KernelSettings {
    KernelSettings { state, bandwidth, order: Some(1), lags: 4, ..KernelSettings::default() }
}

fn kernels(rule: Bandwidth) -> [(&'static str, KernelSettings); 3] {
    [
        ("flat Gaussian", KernelSettings { kernel: Family::Flat, ..KernelSettings::default() }),
        ("Euclidean signature", signature_kernel(StateName::Linear, None)),
        ("Gaussian signature", signature_kernel(StateName::Gauss, Some(rule))),
    ]
}

/// One test, and the valid threshold for its kernel.
fn trial(settings: &KernelSettings, [x, y]: [Law<'_>; 2], seeds: Seeds) -> Result<(Verdict, f64)> {
    let pooled = x(seeds.x)?.concat(&y(seeds.y)?)?;
    let kernel = settings.fit(&pooled)?;
    let test = PermutationTest {
        permutations: PERMUTATIONS,
        seed: seeds.test,
        ..PermutationTest::default()
    };
    let verdict = test.run(
        Embedding::Gram(kernel.gram(&pooled, Run::default())?.as_view()),
        &Design::independent(PATHS, PATHS)?,
        Run::default(),
    )?;
    Ok((verdict, threshold(test.alpha, [PATHS; 2], PathKernel::<Batch>::range(&kernel))?))
}

/// Tests `x` against itself and against each alternative, whose name is that of its figure's file.
fn compare(
    setup: &Setup,
    kernels: &[(&str, KernelSettings)],
    x: Law<'_>,
    alternatives: &[(&str, &str, Law<'_>)],
) -> Result<Vec<Value>> {
    let papers_threshold = threshold(0.05, [PATHS; 2], Some([0.0, 1.0]))?;
    let mut rows = Vec::new();
    let mut figures = vec![Vec::new(); alternatives.len()];
    let statistics = |trials: &[(Verdict, f64)]| {
        trials.iter().map(|trial| trial.0.statistic).collect::<Vec<_>>()
    };
    for (name, settings) in kernels {
        let same = repeat(setup.repeats(REPEATS), |seeds| trial(settings, [x, x], seeds))?;
        for (&(_, description, y), charts) in alternatives.iter().zip(&mut figures) {
            let other = repeat(setup.repeats(REPEATS), |seeds| trial(settings, [x, y], seeds))?;
            let [level, power] =
                [&same, &other].map(|trials| share(trials, |trial| trial.0.reject));
            let valid = share(&other, |(verdict, valid)| verdict.statistic > *valid);
            let papers = share(&other, |trial| trial.0.statistic > papers_threshold);
            rows.push(json!([description, name, level, power, valid, papers]));
            let first = &other[0].0;
            charts.extend([
                Chart::new(format!("{name}: all repeats"), "unbiased statistic")
                    .histogram(&statistics(&same), Colour::Blue, "same law")
                    .histogram(&statistics(&other), Colour::Orange, "different laws"),
                Chart::new(format!("{name}: the first repeat"), "unbiased statistic")
                    .histogram(&first.null[1..], Colour::Grey, "permuted")
                    .rule(first.statistic, Colour::Black, "observed"),
            ]);
        }
    }
    alternatives.iter().zip(figures).try_for_each(|((file, ..), charts)| {
        setup.save(&format!("{file}.svg"), &panels(&charts, 2))
    })?;
    Ok(rows)
}

fn table(setup: &Setup, title: &str, rule: &str, rows: Vec<Value>) -> Table {
    Table {
        title: title.into(),
        method: format!(
            "Shares of {} repeats at the 5% level, with {PATHS} paths a side and {PERMUTATIONS} permutations. The Gaussian signature kernel's γ comes from {rule} points. The last two columns are the threshold test's rejections under the alternative.",
            setup.repeats(REPEATS)
        ),
        columns: &[
            "Alternative",
            "Kernel",
            "Level",
            "Power",
            "Valid threshold",
            "Paper's threshold",
        ],
        rows,
    }
}

pub fn walk(setup: &Setup) -> Result<Table> {
    let simple = sample(Walk {});
    let dependent = sample(DependentWalk::default());
    let plot = |title: &str, paths: Batch, colour| {
        let lines =
            paths.iter().take(30).map(|path| (0..).map(f64::from).zip(path.channel(0)).collect());
        lines.fold(Chart::new(title, "step"), |chart, line| chart.thread(line, colour))
    };
    setup.save(
        "figure-1.svg",
        &panels(
            &[
                plot("simple walk", simple(0)?, Colour::Blue),
                plot("dependent walk, w = 3", dependent(1)?, Colour::Orange),
            ],
            2,
        ),
    )?;
    let rows = compare(
        setup,
        &kernels(Bandwidth::Consecutive),
        &simple,
        &[("figure-3", "dependent walk", &dependent)],
    )?;
    Ok(table(setup, "The simple walk against the dependent walk", "consecutive", rows))
}

pub fn signal(setup: &Setup) -> Result<Table> {
    let plot = |noise: f64| -> Result<Chart> {
        let paths = sample(Signal { radius: 1.0, noise, ..Signal::default() })(0)?;
        let line = paths.path(0).points().map(|point| (point[0], point[1])).collect();
        Ok(Chart::new(format!("signal of radius 1, noise {noise}"), "first channel")
            .thread(line, Colour::Blue))
    };
    setup.save("figure-2.svg", &panels(&[plot(0.3)?, plot(1.0)?], 2))?;
    let noise = Signal { radius: 0.0, ..Signal::default() };
    let shared = sample(noise);
    let at_zero = sample(Signal { origin_spread: 0.0, ..noise });
    let alternatives: [(_, _, Law<'_>); 2] = [
        ("figure-4", "noise around a random origin", &shared),
        ("figure-4-at-zero", "noise around 0", &at_zero),
    ];
    let rows =
        compare(setup, &kernels(Bandwidth::Pooled), &sample(Signal::default()), &alternatives)?;
    Ok(table(setup, "Signal against noise", "pooled", rows))
}

pub fn ticks(setup: &Setup) -> Result<Table> {
    let simple = |seed| Ok(delete_ticks(&sample(Walk {})(seed)?, MOST_DELETED, seed)?);
    let dependent =
        |seed| Ok(delete_ticks(&sample(DependentWalk::default())(seed)?, MOST_DELETED, seed)?);
    let rows = compare(
        setup,
        &kernels(Bandwidth::Consecutive)[1..],
        &simple,
        &[("figure-5", "dependent walk", &dependent)],
    )?;
    Ok(table(setup, "The two walks, thinned to between 80 and 101 ticks", "consecutive", rows))
}
