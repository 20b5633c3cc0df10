//! The default test's power, level and findings.

mod designs;
mod problems;
mod real;
mod windows;

use crate::results::{Part, Seeds, Setup, Table, repeat, share};
use anyhow::Result;
use problems::Problem;
use serde_json::{Value, json};
use sigmoments::kernel::{Family, KernelSettings, StateName};
use sigmoments::state::Bandwidth;
use sigmoments::{Comparison, Kind, Run, Settings, Test};

pub const PARTS: &[Part] = &[
    ("suite", suite),
    ("others", others),
    ("level", level),
    ("findings", findings),
    ("windows", windows::study),
    ("designs", designs::study),
    ("real", real::study),
];

const REPEATS: u64 = 400;
const PATHS: usize = 50;

#[derive(Clone, Copy)]
enum Contender {
    Default,
    LinearTime,
    Paper,
    Flat,
}

impl Contender {
    fn test(self, seed: u64) -> Test<'static> {
        let with = |kernel| Test::new(Settings { seed, kernel, ..Settings::default() });
        match self {
            Self::Default => with(None),
            Self::LinearTime => with(None).in_linear_time(),
            Self::Paper => with(Some(crate::experiments::signature_kernel(
                StateName::Gauss,
                Some(Bandwidth::Pooled),
            ))),
            Self::Flat => {
                with(Some(KernelSettings { kernel: Family::Flat, ..KernelSettings::default() }))
            }
        }
    }

    fn compare(self, problem: &Problem, sizes: [usize; 2], seeds: Seeds) -> Result<Comparison> {
        Ok(self.test(seeds.test).run(
            &(problem.x)(sizes[0], seeds.x)?,
            &(problem.y)(sizes[1], seeds.y)?,
            Run::default(),
        )?)
    }

    fn rejections(self, setup: &Setup, problem: &Problem, sizes: [usize; 2]) -> Result<f64> {
        let rejected = repeat(setup.repeats(REPEATS), |seeds| {
            Ok(self.compare(problem, sizes, seeds)?.verdict.reject)
        })?;
        Ok(share(&rejected, |&rejected| rejected))
    }
}

/// A row of rejection rates for each problem, and one of their means.
fn power_rows(setup: &Setup, problems: &[Problem], contenders: &[Contender]) -> Result<Vec<Value>> {
    let rates = |problem| {
        contenders
            .iter()
            .map(|contender| contender.rejections(setup, problem, [PATHS; 2]))
            .collect()
    };
    let rates: Vec<Vec<f64>> = problems.iter().map(rates).collect::<Result<_>>()?;
    let means = (0..contenders.len())
        .map(|column| rates.iter().map(|row| row[column]).sum::<f64>() / rates.len() as f64)
        .collect();
    let names = problems.iter().map(|problem| problem.name).chain(["**mean**"]);
    Ok(names
        .zip(rates.into_iter().chain([means]))
        .map(|(name, row)| {
            [json!(name)].into_iter().chain(row.into_iter().map(Value::from)).collect()
        })
        .collect())
}

fn suite(setup: &Setup) -> Result<Table> {
    // The authors' package on flattened paths, with 300 permutations and 300 repeats.
    const MMD_FUSE: [f64; 13] =
        [0.17, 0.04, 0.07, 0.33, 0.17, 0.03, 0.75, 0.06, 0.07, 0.59, 0.66, 0.94, 0.32];
    let mut rows = power_rows(
        setup,
        &problems::suite(),
        &[Contender::Default, Contender::LinearTime, Contender::Paper, Contender::Flat],
    )?;
    rows.iter_mut()
        .filter_map(Value::as_array_mut)
        .zip(MMD_FUSE)
        .for_each(|(row, power)| row.push(json!(power)));
    Ok(Table {
        title: "Power on the suite".into(),
        method: format!(
            "Rejections at the 5% level in {} repeats, with {PATHS} paths a side. The paper's kernel is Gaussian, with depth 4, order 1, 4 lags and γ from pooled points. MMD-FUSE (Biggs, Schrab and Gretton, 2023) is not rerun by this command: its figures are from its authors' package on flattened paths, in 300 repeats.",
            setup.repeats(REPEATS)
        ),
        columns: &[
            "Problem",
            "Default",
            "Default, linear time",
            "Paper's kernel",
            "Flat Gaussian",
            "MMD-FUSE",
        ],
        rows,
    })
}

fn others(setup: &Setup) -> Result<Table> {
    Ok(Table {
        title: "Power on other problems".into(),
        method: format!(
            "Rejections at the 5% level in {} repeats, with {PATHS} paths a side.",
            setup.repeats(REPEATS)
        ),
        columns: &["Problem", "Default", "Paper's kernel", "Flat Gaussian"],
        rows: power_rows(
            setup,
            &problems::others(),
            &[Contender::Default, Contender::Paper, Contender::Flat],
        )?,
    })
}

fn level(setup: &Setup) -> Result<Table> {
    let row = |(problem, sizes): (Problem, [usize; 2])| {
        let rate = |contender: Contender| contender.rejections(setup, &problem, sizes);
        Ok(json!([
            problem.name,
            format!("{} and {}", sizes[0], sizes[1]),
            rate(Contender::Default)?,
            rate(Contender::LinearTime)?
        ]))
    };
    Ok(Table {
        title: "False rejections".into(),
        method: format!(
            "Rejections at the 5% level in {} repeats, with one law on both sides. At 400 repeats, the 99.9% binomial interval is 0.018 to 0.088.",
            setup.repeats(REPEATS)
        ),
        columns: &["Law", "Paths", "Default", "Default, linear time"],
        rows: problems::nulls().into_iter().map(row).collect::<Result<_>>()?,
    })
}

fn findings(setup: &Setup) -> Result<Table> {
    let causes = [
        ("tails", Kind::Tails),
        ("correlation", Kind::Correlation),
        ("lead-lag", Kind::LeadLag),
        ("drift", Kind::Trend),
        ("start", Kind::Start),
    ];
    let mut rows = Vec::new();
    for problem in problems::suite() {
        let Some(&(name, cause)) = causes.iter().find(|cause| cause.0 == problem.name) else {
            continue;
        };
        let kinds = repeat(setup.repeats(REPEATS), |seeds| {
            let findings = Contender::Default.compare(&problem, [200; 2], seeds)?.findings;
            Ok(findings.iter().map(|finding| (finding.kind, finding.spread)).collect::<Vec<_>>())
        })?;
        rows.push(json!([
            name,
            share(&kinds, |kinds| kinds.first() == Some(&(cause, false))),
            share(&kinds, |kinds| kinds.len() > 1)
        ]));
    }
    Ok(Table {
        title: "Findings".into(),
        method: format!("Shares of {} repeats, with 200 paths a side.", setup.repeats(REPEATS)),
        columns: &["Problem", "The top finding is the true cause", "There is a second finding"],
        rows,
    })
}
