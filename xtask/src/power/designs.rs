//! The level and the power on study designs, where paths are not simply independent.

use crate::results::{Setup, Table, repeat, share};
use anyhow::Result;
use rand::RngExt;
use rand::seq::SliceRandom;
use serde_json::json;
use sigmoments::path::{Attribute, Instant, Rebase, Records};
use sigmoments::process::{Garch, Simulator};
use sigmoments::run::{Stream, stream};
use sigmoments::{Batch, Covariate, Run, Settings, Test};

const REPEATS: u64 = 400;
const PERMUTATIONS: usize = 199;
const STEPS: usize = 24;

/// One repeat: its random numbers, and the settings that it starts from.
struct Trial {
    stream: Stream,
    settings: Settings,
    /// The factor on the volatility, which is 1 where there is no difference.
    factor: f64,
}

type Case = fn(&mut Trial) -> Result<bool>;

/// Each design, and the factor at which its power is measured.
const CASES: &[(&str, Case, f64)] = &[
    ("one monthly series with a season, cut in two", Trial::months, 1.4),
    ("f64 against f32", Trial::single_precision, 1.2),
    ("one fill value", Trial::fill_value, 1.2),
    ("a bootstrap resample", Trial::resample, 1.2),
    ("overlapping windows of a history", Trial::overlapping, 1.3),
    ("a GARCH history against its last 3 windows", Trial::short_part, 3.0),
    ("10 subjects a side, with 2 to 8 trials", |trial| trial.subjects([(2, 8); 2]), 1.5),
    ("the same, with 2 trials against 8", |trial| trial.subjects([(2, 2), (8, 8)]), 1.5),
    ("15 pairs", Trial::pairs, 1.3),
    ("two sites in unequal shares", Trial::sites, 1.2),
    ("one of three groups", Trial::groups, 1.2),
    ("a covariate", Trial::covariate, 1.4),
    ("two paths of each subject", Trial::partners, 2.0),
];

fn batch(paths: &[Vec<f64>]) -> Result<Batch> {
    Ok(Batch::from_paths(1, paths)?)
}

impl Trial {
    /// A walk from 100.1 with uniform steps.
    fn walk(&mut self, steps: usize, size: f64) -> Vec<f64> {
        let next = |value: &f64| Some(value + size * self.stream.random_range(-1.0..1.0));
        std::iter::successors(Some(100.1), next).take(steps + 1).collect()
    }

    fn walks(&mut self, sizes: &[f64]) -> Vec<Vec<f64>> {
        sizes.iter().map(|&size| self.walk(STEPS, size)).collect()
    }

    /// Sizes that differ by up to a factor of `spread` between subjects.
    fn sizes(&mut self, count: usize, spread: f64) -> Vec<f64> {
        (0..count).map(|_| spread.powf(self.stream.random())).collect()
    }

    fn scaled(&self, sizes: &[f64]) -> Vec<f64> {
        sizes.iter().map(|size| size * self.factor).collect()
    }

    fn test(&self) -> Test<'static> {
        Test::new(self.settings.clone())
    }

    fn differ(&self, x: &Batch, y: &Batch) -> Result<bool> {
        Ok(self.test().run(x, y, Run::default())?.verdict.reject)
    }

    fn against_walks(&mut self, x: &Batch) -> Result<bool> {
        let y = batch(&self.walks(&[self.factor; 40]))?;
        self.differ(x, &y)
    }

    fn months(&mut self) -> Result<bool> {
        self.settings.window = Some(12);
        let cut = self.stream.random_range(250..350);
        let factor = self.factor;
        let mut part = |months: std::ops::Range<i64>, size: f64| -> Result<Batch> {
            let value =
                |month| (month % 12) as f64 / 4.0 + size * self.stream.random_range(-1.0..1.0);
            let values = months.clone().map(value).collect();
            let dates =
                months.filter_map(|own| Instant::from_date(1970 + own / 12, own % 12 + 1, 1));
            Ok(batch(&[values])?.with_instants(dates.collect())?)
        };
        let parts = [part(0..cut, 1.0)?, part(cut..600, factor)?];
        self.differ(&parts[0], &parts[1])
    }

    fn single_precision(&mut self) -> Result<bool> {
        let x = batch(&self.walks(&[1.0; 40]))?.cast::<f32>()?.cast()?;
        self.against_walks(&x)
    }

    fn fill_value(&mut self) -> Result<bool> {
        let mut x = self.walks(&[1.0; 40]);
        x[0][self.stream.random_range(0..STEPS)] = 9.96921e36;
        self.against_walks(&batch(&x)?)
    }

    fn resample(&mut self) -> Result<bool> {
        let drawn: Vec<usize> = (0..40).map(|_| self.stream.random_range(0..40)).collect();
        let x = batch(&self.walks(&[1.0; 40]))?.select(&drawn)?;
        self.against_walks(&x)
    }

    fn overlapping(&mut self) -> Result<bool> {
        self.settings.rebase = Some(Rebase::Subtract);
        let history = self.walk(30 * STEPS, 1.0);
        let mut windows: Vec<Vec<f64>> = history.windows(STEPS + 1).map(<[f64]>::to_vec).collect();
        windows.shuffle(&mut self.stream);
        self.against_walks(&batch(&windows)?)
    }

    fn short_part(&mut self) -> Result<bool> {
        self.settings.window = Some(STEPS);
        self.settings.rebase = Some(Rebase::Subtract);
        let history =
            Garch::default().simulate(1, 83 * STEPS, self.stream.random(), Run::default())?;
        let (before, after) = history.values().split_at(80 * STEPS);
        self.differ(&batch(&[before.to_vec()])?, &batch(&[self.scaled(after)])?)
    }

    fn subjects(&mut self, trials: [(usize, usize); 2]) -> Result<bool> {
        let factor = self.factor;
        let mut side = |(fewest, most): (usize, usize), factor: f64| -> Result<Batch> {
            let mut sizes = Vec::new();
            let mut subjects = Vec::new();
            for (subject, size) in self.sizes(10, 2.0).into_iter().enumerate() {
                sizes.extend(vec![factor * size; self.stream.random_range(fewest..=most)]);
                subjects.resize(sizes.len(), subject.to_string());
            }
            let records = Records { subjects: Some(subjects), ..Records::default() };
            Ok(batch(&self.walks(&sizes))?.with_records(records)?)
        };
        let sides = [side(trials[0], 1.0)?, side(trials[1], factor)?];
        self.differ(&sides[0], &sides[1])
    }

    fn pairs(&mut self) -> Result<bool> {
        self.settings.paired = true;
        let sizes = self.sizes(15, 5.0);
        let [x, y] = [sizes.clone(), self.scaled(&sizes)].map(|sizes| batch(&self.walks(&sizes)));
        self.differ(&x?, &y?)
    }

    fn sites(&mut self) -> Result<bool> {
        self.settings.strata = vec!["site".into()];
        let [x, y] = [(28, 1.0), (12, self.factor)].map(|(noisy, factor)| -> Result<Batch> {
            let sites: Vec<f64> =
                (0..40).map(|path| if path < noisy { 2.0 } else { 1.0 }).collect();
            let values = sites.iter().map(f64::to_string).collect();
            let attributes = vec![Attribute { name: "site".into(), values }];
            let sizes: Vec<f64> = sites.iter().map(|site| site * factor).collect();
            Ok(batch(&self.walks(&sizes))?
                .with_records(Records { attributes, ..Records::default() })?)
        });
        self.differ(&x?, &y?)
    }

    fn groups(&mut self) -> Result<bool> {
        let [a, b, c] = [(30, 1.0), (12, 1.0), (20, self.factor)]
            .map(|(paths, size)| batch(&self.walks(&vec![size; paths])));
        Ok(self
            .test()
            .groups(&[("a", &a?), ("b", &b?), ("c", &c?)], Run::default())?
            .verdict
            .reject)
    }

    fn covariate(&mut self) -> Result<bool> {
        let values: Vec<f64> = (0..50).map(|_| self.stream.random()).collect();
        let sizes: Vec<f64> = values.iter().map(|&own| self.factor.powf(own)).collect();
        let paths = batch(&self.walks(&sizes))?;
        let dose = Covariate::Numbers { name: "dose", values: &values };
        Ok(self.test().dependence(&paths, dose, Run::default())?.verdict.reject)
    }

    fn partners(&mut self) -> Result<bool> {
        let sizes = self.sizes(30, self.factor);
        let [first, second] = [batch(&self.walks(&sizes))?, batch(&self.walks(&sizes))?];
        let partners = Covariate::Paths { paths: &second, channel_names: None };
        Ok(self.test().dependence(&first, partners, Run::default())?.verdict.reject)
    }
}

pub fn study(setup: &Setup) -> Result<Table> {
    let rejections = |case: Case, factor: f64| -> Result<f64> {
        let rejected = repeat(setup.repeats(REPEATS), |seeds| {
            let settings =
                Settings { seed: seeds.test, permutations: PERMUTATIONS, ..Settings::default() };
            case(&mut Trial { stream: stream(seeds.x, "designs", 0), settings, factor })
        })?;
        Ok(share(&rejected, |&rejected| rejected))
    };
    let row = |&(name, case, factor): &(&str, Case, f64)| {
        Ok(json!([name, rejections(case, 1.0)?, factor, rejections(case, factor)?]))
    };
    Ok(Table {
        title: "Study designs".into(),
        method: format!(
            "Rejections at the 5% level in {} repeats of {PERMUTATIONS} permutations, with no difference and with the volatility scaled by a factor. Unless a row says otherwise, paths are walks of {STEPS} uniform steps. For a covariate or a second path, the factor is the range over which the volatility goes with it. At 400 repeats, the 99.9% binomial interval around 5% is 0.018 to 0.088.",
            setup.repeats(REPEATS)
        ),
        columns: &["Design", "False rejections", "Factor", "Power"],
        rows: CASES.iter().map(row).collect::<Result<_>>()?,
    })
}
