//! Do two samples come from the same process, and if not, how do they differ?

mod result;
mod wording;

pub use result::Comparison;

use crate::findings::Contrast;
use crate::study::{Labelling, Study};
use crate::{Error, Settings, Test};
use sigmoments_kernel::PathKernel;
use sigmoments_mmd::{Units, threshold};
use sigmoments_path::Batch;
use sigmoments_run::Run;

/// How many typical paths are listed for each sample.
const TYPICAL: usize = 3;

/// The default test: do `x` and `y` come from the same process, and if not, how do they differ?
///
/// It sees differences in start, timing, duration, length and every channel. Its answer depends on
/// no channel's unit or offset.
pub fn compare(x: &Batch, y: &Batch) -> Result<Comparison, Error> {
    Test::default().run(x, y, Run::default())
}

impl Test<'_> {
    /// Compares the two samples.
    pub fn run(&self, x: &Batch, y: &Batch, run: Run<'_>) -> Result<Comparison, Error> {
        self.check()?;
        self.compare_under(&self.settings, [x, y], run)
    }

    pub(crate) fn compare_under(
        &self,
        settings: &Settings,
        [x, y]: [&Batch; 2],
        run: Run<'_>,
    ) -> Result<Comparison, Error> {
        let channel_names = self.names(x)?;
        let given = [("X", x), ("Y", y)];
        let study = self.prepare(&given, settings, &channel_names)?;
        let outcome = self.examine(&study, Labelling::Samples, run)?;

        let design = &outcome.plan.design;
        let contrast = Contrast {
            in_first: design.items_in_first(),
            names: ["in X", "in Y"].map(String::from),
        };
        let findings = outcome.findings(vec![contrast], &channel_names, run)?;
        let witness = if outcome.verdict.reject { &outcome.witness[..] } else { &[] };
        let typical = [0, 1].map(|sample| most_typical(&study, witness, sample));
        let [typical_x, typical_y] =
            [0, 1].map(|sample| as_given(&study, sample, &typical[sample]));
        let [typical_x_names, typical_y_names] = [0, 1].map(|sample| {
            let names =
                typical[sample].iter().map(|&path| settings.name_of(&study.samples[sample], path));
            names.collect::<Option<Vec<String>>>().filter(|names| !names.is_empty())
        });
        let are_independent = design.units() == Units::Paths && design.strata().len() == 1;
        let range = outcome.kernel.as_ref().and_then(PathKernel::<Batch>::range);
        let mut comparison = Comparison {
            findings,
            typical_x,
            typical_y,
            typical_x_names,
            typical_y_names,
            typical_samples: typical,
            method: outcome.paths.method,
            statistic_kind: outcome.kernel.as_ref().map(|_| design.statistic()),
            threshold: threshold(
                settings.alpha,
                design.counts(),
                range.filter(|_| are_independent),
            )
            .ok(),
            notes: study.notes.clone(),
            x: study.samples[0].shape(),
            y: study.samples[1].shape(),
            seed: settings.seed,
            settings: outcome.settings(settings),
            samples: [0, 1].map(|sample| study.samples[sample].clone()),
            independence: outcome.plan.independence,
            exact_level: outcome.plan.is_exact,
            verdict: outcome.verdict,
            channel_names: channel_names.clone(),
        };
        comparison.notes.extend(comparison.remarks(self.spelling()));
        Ok(comparison)
    }
}

/// The tested paths of `sample` that are least like the other sample.
fn most_typical(study: &Study<'_>, witness: &[f64], sample: usize) -> Vec<usize> {
    let Some((of_x, of_y)) = witness.split_at_checked(study.samples[0].len()) else {
        return Vec::new();
    };
    let (witness, sign) = [(of_x, 1.0), (of_y, -1.0)][sample];
    let mut paths: Vec<usize> = (0..witness.len()).collect();
    paths.sort_by(|&a, &b| (sign * witness[b]).total_cmp(&(sign * witness[a])));
    paths.truncate(TYPICAL);
    paths
}

/// The places that `tested` paths had before any were set aside. Windows have only their own.
fn as_given(study: &Study<'_>, sample: usize, tested: &[usize]) -> Vec<usize> {
    let items = &study.items[sample * study.samples[0].len()..];
    let place = |&own: &usize| if study.settings.window.is_some() { own } else { items[own].path };
    tested.iter().map(place).collect()
}
