//! Windows of one history, which are dependent.

use crate::results::{Setup, Table, repeat, share};
use anyhow::Result;
use serde_json::json;
use sigmoments::path::Rebase;
use sigmoments::process::{Garch, Simulator};
use sigmoments::{Batch, Run, Settings, Test};

const REPEATS: u64 = 500;
const WINDOW: usize = 20;
const HISTORY: usize = 5000;

#[derive(Clone, Copy)]
enum Other {
    /// The history's second half, times a factor.
    SecondHalf(f64),
    /// Independent paths: how many, of how many steps, and a factor on the volatility.
    Simulated(usize, usize, f64),
}

fn samples(garch: Garch, history: Batch, other: Other, seed: u64) -> Result<[Batch; 2]> {
    Ok(match other {
        Other::SecondHalf(factor) => {
            let values = history.values();
            let middle = history.points() / 2;
            let later: Vec<f64> = values[middle..].iter().map(|value| factor * value).collect();
            [Batch::from_paths(1, [&values[..=middle]])?, Batch::from_paths(1, [later])?]
        }
        Other::Simulated(paths, steps, factor) => [
            history,
            Garch { volatility: factor * garch.volatility, ..garch }.simulate(
                paths,
                steps,
                seed,
                Run::default(),
            )?,
        ],
    })
}

pub fn study(setup: &Setup) -> Result<Table> {
    let cases = [
        ("half against half", 0.98, HISTORY, Other::SecondHalf(1.0)),
        ("against 250 independent windows", 0.98, HISTORY, Other::Simulated(250, WINDOW, 1.0)),
        ("against 2,000 independent windows", 0.98, HISTORY, Other::Simulated(2000, WINDOW, 1.0)),
        ("against 99 histories", 0.98, 200, Other::Simulated(99, 200, 1.0)),
        ("against 99 histories", 0.999, 200, Other::Simulated(99, 200, 1.0)),
        ("half against half, volatility doubled", 0.98, HISTORY, Other::SecondHalf(2.0)),
        (
            "against 250 windows, volatility doubled",
            0.98,
            HISTORY,
            Other::Simulated(250, WINDOW, 2.0),
        ),
    ];
    let row = |(name, persistence, steps, other): (&str, f64, usize, Other)| {
        let garch = Garch { alpha: 0.08, beta: persistence - 0.08, ..Garch::default() };
        let rejected = repeat(setup.repeats(REPEATS), |seeds| {
            let [x, y] =
                samples(garch, garch.simulate(1, steps, seeds.x, Run::default())?, other, seeds.y)?;
            let settings = Settings {
                window: Some(WINDOW),
                rebase: Some(Rebase::Subtract),
                seed: seeds.test,
                ..Settings::default()
            };
            Ok(Test::new(settings).run(&x, &y, Run::default())?.verdict.reject)
        })?;
        Ok(json!([name, persistence, steps, share(&rejected, |&rejected| rejected)]))
    };
    Ok(Table {
        title: "Windows of a GARCH history".into(),
        method: format!(
            "Rejections at the 5% level in {} repeats, with α = 0.08 and rebased windows of {WINDOW} steps. Unless the volatility is doubled, they are false.",
            setup.repeats(REPEATS)
        ),
        columns: &["Case", "α + β", "Steps of history", "Rejections"],
        rows: cases.into_iter().map(row).collect::<Result<_>>()?,
    })
}
