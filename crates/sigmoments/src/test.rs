//! From two samples to a comparison.

use crate::bank::{Bank, method_for};
use crate::findings::Evidence;
use crate::pooled::{Pooled, median_length};
use crate::summary::Summaries;
use crate::{Comparison, Error, Method, Settings};
use sigmoments_kernel::PathKernel;
use sigmoments_mmd::{Design, Embedding, Units, threshold};
use sigmoments_path::{Batch, Windows};
use sigmoments_run::{Run, require};

/// How many typical paths are listed for each sample.
const TYPICAL: usize = 3;

/// The default test: do `x` and `y` come from the same process, and if not, how do they differ?
///
/// It sees differences in start, timing, duration, length and every channel. Its answer depends on
/// no channel's unit or offset.
pub fn compare(x: &Batch, y: &Batch) -> Result<Comparison, Error> {
    Test::default().run(x, y, Run::default())
}

/// A two-sample test with its settings.
#[derive(Default)]
pub struct Test<'a> {
    settings: Settings,
    channel_names: Option<Vec<String>>,
    own_kernels: Vec<(f64, Box<dyn PathKernel + 'a>)>,
    method: Option<Method>,
}

impl<'a> Test<'a> {
    /// A test with these settings, which are checked when it runs.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Names the channels in findings. Without names they are `channel 1`, `channel 2`, ….
    pub fn with_channel_names(self, channel_names: Option<Vec<String>>) -> Self {
        Self { channel_names, ..self }
    }

    /// Adds a kernel to the bank. It is given the pooled paths in their own units.
    ///
    /// The built-in members' weights add up to about 55, and one classical summary has about 1.
    pub fn with_kernel(mut self, weight: f64, kernel: impl PathKernel + 'a) -> Self {
        self.own_kernels.push((weight, Box::new(kernel)));
        self
    }

    /// Takes the linear-time route at any size, so that its level and power can be measured.
    #[doc(hidden)]
    pub fn in_linear_time(self) -> Self {
        Self { method: Some(Method::LinearTime), ..self }
    }

    /// Compares the two samples.
    pub fn run(&self, x: &Batch, y: &Batch, run: Run<'_>) -> Result<Comparison, Error> {
        let mut settings = self.settings.clone();
        let prepare = |sample, paths| {
            settings.prepare(paths).map_err(|error| Error::Sample { sample, error })
        };
        let (x, y) = (prepare("X", x)?, prepare("Y", y)?);
        let first = x.paths.len();
        let independent = Design::independent(first, y.paths.len())?;
        let channel_names = self.names(x.paths.channels())?;
        let as_given = || -> Result<Batch, Error> {
            let paths = x.paths.concat(&y.paths)?;
            Ok(if self.settings.ignore_speed {
                paths.resampled_by_arc_length(median_length(&paths).max(2))?
            } else {
                paths
            })
        };
        let pooled = Pooled::new(&as_given()?)?;
        // The costly single kernel comes first, so that a refusal does not wait for the rest.
        let single = self.settings.kernel.as_ref().map(|kernel| -> Result<_, Error> {
            let paths = as_given()?;
            let kernel = kernel.fit(&paths)?;
            settings.kernel = Some(kernel.settings().clone());
            Ok((Embedded::new(&kernel, &paths, run)?, PathKernel::<Batch>::range(&kernel)))
        });
        let single = single.transpose()?;

        let summaries = Summaries::measure(&pooled, run)?;
        let design = self.dependent_design([&x, &y], &summaries, run)?.unwrap_or(independent);
        let test = settings.permutation_test();
        let splits = test.splits(&design, run)?;
        let mut bank = Bank::new(&splits, first, run);
        let tested = summaries.add_to(&mut bank)?;
        let (method, null, witness) = match &single {
            Some((embedded, _)) => {
                require(
                    self.own_kernels.is_empty(),
                    "the number of added kernels",
                    self.own_kernels.len(),
                    "0 when the settings name a kernel",
                )?;
                (
                    Method::SingleKernel,
                    splits.null(embedded.view(), run)?,
                    embedded.view().witness(first)?,
                )
            }
            None => {
                let method = self.method.unwrap_or_else(|| method_for(&pooled));
                bank.add_default_kernels(&pooled, method, settings.seed)?;
                for (weight, kernel) in &self.own_kernels {
                    bank.add(*weight, Embedded::new(kernel.as_ref(), &as_given()?, run)?.view())?;
                }
                let (null, witness) = bank.finish()?;
                (method, null, witness)
            }
        };

        let verdict = test.verdict(&splits, &null);
        let evidence =
            Evidence { pooled: &pooled, summaries: &summaries, names: &channel_names, first };
        let witness = if verdict.reject { witness.split_at(first) } else { Default::default() };
        let range = single.and_then(|(_, range)| range).filter(|_| design.units() == Units::Paths);
        let mut comparison = Comparison {
            findings: if verdict.reject {
                evidence.findings(&tested, settings.alpha, run)?
            } else {
                Vec::new()
            },
            typical_x: most_typical(witness.0, 1.0),
            typical_y: most_typical(witness.1, -1.0),
            threshold: threshold(settings.alpha, design.counts(), range).ok(),
            notes: Vec::new(),
            x: x.paths.shape(),
            y: y.paths.shape(),
            seed: settings.seed,
            samples: [x.paths, y.paths],
            verdict,
            method,
            channel_names,
            settings,
        };
        comparison.notes = comparison.remarks();
        Ok(comparison)
    }

    fn names(&self, channels: usize) -> Result<Vec<String>, Error> {
        let numbered = || (1..=channels).map(|number| format!("channel {number}")).collect();
        let names: Vec<String> = self.channel_names.clone().unwrap_or_else(numbered);
        require(names.len() == channels, "the number of channel names", names.len(), channels)?;
        Ok(names)
    }

    /// The design for paths that may depend on their neighbours, if they may.
    fn dependent_design(
        &self,
        [x, y]: [&Windows; 2],
        summaries: &Summaries,
        run: Run<'_>,
    ) -> Result<Option<Design>, Error> {
        Ok(match (self.settings.block, self.settings.window) {
            (Some(length), _) => Some(Design::blocks(x.paths.len(), y.paths.len(), length)?),
            (None, Some(_)) => Some(Design::dependent(
                [&x.per_series, &y.per_series],
                summaries.slow_movers(run)?.as_view(),
            )?),
            (None, None) => None,
        })
    }
}

/// A kernel's features where it has any, and otherwise its Gram matrix.
enum Embedded {
    Features(sigmoments_mmd::DMatrix<f64>),
    Gram(sigmoments_mmd::DMatrix<f64>),
}

impl Embedded {
    fn new(kernel: &dyn PathKernel, paths: &Batch, run: Run<'_>) -> Result<Self, Error> {
        Ok(match kernel.features(paths, run)? {
            Some(features) => Self::Features(features),
            None => Self::Gram(kernel.gram(paths, run)?),
        })
    }

    fn view(&self) -> Embedding<'_> {
        match self {
            Self::Features(features) => Embedding::Features(features.as_view()),
            Self::Gram(gram) => Embedding::Gram(gram.as_view()),
        }
    }
}

fn most_typical(witness: &[f64], sign: f64) -> Vec<usize> {
    let mut paths: Vec<usize> = (0..witness.len()).collect();
    paths.sort_by(|&a, &b| (sign * witness[b]).total_cmp(&(sign * witness[a])));
    paths.truncate(TYPICAL);
    paths
}
