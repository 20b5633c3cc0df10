//! Do two samples come from the same process, and if not, how do they differ?

mod result;
mod wording;

pub use result::{Comparison, Method};

use crate::findings::Explainer;
use crate::{Error, Evidence, Settings};
use sigmoments_bank::{Bank, Measured, Route, median_length};
use sigmoments_kernel::{FittedKernel, PathKernel};
use sigmoments_mmd::{DMatrix, Design, Embedding, Units, threshold};
use sigmoments_path::{Batch, Windows};
use sigmoments_run::{Choice, Remedy, Run, Spelling, require};

/// How many typical paths are listed for each sample.
const TYPICAL: usize = 3;

/// The default test: do `x` and `y` come from the same process, and if not, how do they differ?
///
/// It sees differences in start, timing, duration, length and every channel. Its answer depends on
/// no channel's unit or offset.
pub fn compare(x: &Batch, y: &Batch) -> Result<Comparison, Error> {
    Test::default().run(x, y, Run::default())
}

/// A test with its settings.
#[derive(Default)]
pub struct Test<'a> {
    settings: Settings,
    channel_names: Option<Vec<String>>,
    own_kernels: Vec<(f64, Box<dyn PathKernel + 'a>)>,
    fitted_kernel: Option<FittedKernel>,
    route: Option<Route>,
    spelling: Option<Spelling>,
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

    /// Uses this kernel alone, as it was fitted. For an exact level, fit it to both samples pooled,
    /// or to other data.
    pub fn with_fitted_kernel(mut self, kernel: FittedKernel) -> Self {
        self.settings.kernel = Some(kernel.settings().clone());
        Self { fitted_kernel: Some(kernel), ..self }
    }

    /// Sets how the result's notes write a setting that they suggest.
    pub fn with_spelling(self, spelling: Spelling) -> Self {
        Self { spelling: Some(spelling), ..self }
    }

    /// Takes the linear-time route at any size, so that its level and power can be measured.
    #[doc(hidden)]
    pub fn in_linear_time(self) -> Self {
        Self { route: Some(Route::LinearTime), ..self }
    }

    /// Compares the two samples.
    pub fn run(&self, x: &Batch, y: &Batch, run: Run<'_>) -> Result<Comparison, Error> {
        self.check()?;
        let [x, y] = self.prepare(x, y)?;
        let channel_names = self.names(x.paths.channels())?;
        let pooled = || self.pool(&x.paths, &y.paths);

        // The costly single kernel comes first, so that a refusal does not wait for the rest.
        let single = self.single_kernel(pooled, run)?;
        let (method, bank, measured) = self.represent(&pooled()?, run)?;

        let design = self.design([&x, &y], &bank, &measured, run)?;
        let test = self.settings.permutation_test();
        let splits = test.splits(&design, run)?;
        let mut evidence = Evidence::new(&splits, run);
        let tested = evidence.add_summaries(&bank, &measured)?;
        evidence.add_members(&bank, &measured)?;
        for (weight, kernel) in &self.own_kernels {
            evidence.add(*weight, Embedded::new(kernel.as_ref(), &pooled()?, run)?.view())?;
        }
        let in_first = design.items_in_first();
        let (null, witness) = match &single {
            Some((_, embedded)) => {
                (splits.null(embedded.view(), run)?, embedded.view().witness(&in_first)?)
            }
            None => (evidence.null()?, evidence.witness().to_vec()),
        };
        let verdict = test.verdict(&splits, &null);

        let kernel = single.map(|(kernel, _)| kernel);
        let range = kernel.as_ref().and_then(PathKernel::<Batch>::range);
        let range = range.filter(|_| design.units() == Units::Paths);
        let mut comparison = Comparison {
            findings: Vec::new(),
            typical_x: Vec::new(),
            typical_y: Vec::new(),
            typical_x_names: None,
            typical_y_names: None,
            method,
            statistic_kind: kernel.as_ref().map(|_| design.statistic()),
            threshold: threshold(test.alpha, design.counts(), range).ok(),
            notes: Vec::new(),
            x: x.paths.shape(),
            y: y.paths.shape(),
            seed: test.seed,
            settings: Settings {
                kernel: kernel.map(|kernel| kernel.settings().clone()),
                ..self.settings.clone()
            },
            samples: [x.paths, y.paths],
            verdict,
            channel_names,
        };
        if comparison.verdict.reject {
            let explainer = Explainer::new(&bank, &measured, &comparison.channel_names, in_first);
            comparison.findings = explainer.findings(&tested, test.alpha, run)?;
            let (of_x, of_y) = witness.split_at(comparison.x.paths);
            comparison.typical_x = most_typical(of_x, 1.0);
            comparison.typical_y = most_typical(of_y, -1.0);
            let names = |side: usize, paths: &[usize]| {
                paths
                    .iter()
                    .map(|&path| self.settings.name_of(&comparison.samples[side], path))
                    .collect()
            };
            comparison.typical_x_names = names(0, &comparison.typical_x);
            comparison.typical_y_names = names(1, &comparison.typical_y);
        }
        comparison.notes = comparison.remarks(self.spelling.unwrap_or(Choice::to_string));
        Ok(comparison)
    }

    fn check(&self) -> Result<(), Error> {
        self.settings.check()?;
        let added = self.own_kernels.len();
        let is_clear = added == 0 || self.settings.kernel.is_none();
        Ok(require(
            is_clear,
            "the number of added kernels",
            added,
            "0 when the settings name a kernel",
        )?)
    }

    fn prepare(&self, x: &Batch, y: &Batch) -> Result<[Windows; 2], Error> {
        let prepare = |sample, paths| {
            self.settings.prepare(paths).map_err(|error| Error::Sample { sample, error })
        };
        let samples = [prepare("X", x)?, prepare("Y", y)?];
        let counts = samples.each_ref().map(|sample| sample.paths.len());
        if counts[0].min(counts[1]) < 2 {
            let remedy = Remedy::new("cut a long series into paths with {window}");
            return Err(Error::TooFew { counts, remedy });
        }
        Ok(samples)
    }

    fn names(&self, channels: usize) -> Result<Vec<String>, Error> {
        let numbered = || (1..=channels).map(|number| format!("channel {number}")).collect();
        let names: Vec<String> = self.channel_names.clone().unwrap_or_else(numbered);
        require(names.len() == channels, "the number of channel names", names.len(), channels)?;
        Ok(names)
    }

    /// Both samples in their own units. It is made afresh for each use, as it can be large.
    fn pool(&self, x: &Batch, y: &Batch) -> Result<Batch, Error> {
        let paths = x.concat(y)?;
        if self.settings.ignore_speed {
            return Ok(paths.resampled_by_arc_length(median_length(&paths).max(2))?);
        }
        Ok(paths)
    }

    /// The one kernel that the settings name, if they do, and the pooled paths under it.
    fn single_kernel(
        &self,
        pooled: impl Fn() -> Result<Batch, Error>,
        run: Run<'_>,
    ) -> Result<Option<(FittedKernel, Embedded)>, Error> {
        let Some(settings) = &self.settings.kernel else { return Ok(None) };
        let paths = pooled()?;
        let kernel = self.fitted_kernel.clone().map_or_else(|| settings.fit(&paths), Ok)?;
        let embedded = Embedded::new(&kernel, &paths, run)?;
        Ok(Some((kernel, embedded)))
    }

    /// The bank. Beside a single kernel it has only its summaries, for the findings.
    fn represent(&self, pooled: &Batch, run: Run<'_>) -> Result<(Method, Bank, Measured), Error> {
        if self.settings.kernel.is_some() {
            let (bank, measured) = Bank::fit_summaries(pooled, run)?;
            return Ok((Method::SingleKernel, bank, measured));
        }
        let route = self.route.unwrap_or_else(|| Route::affordable(pooled));
        let (bank, measured) = Bank::fit(pooled, route, self.settings.seed, run)?;
        Ok((if route == Route::Gram { Method::Exact } else { Method::LinearTime }, bank, measured))
    }

    fn design(
        &self,
        [x, y]: [&Windows; 2],
        bank: &Bank,
        measured: &Measured,
        run: Run<'_>,
    ) -> Result<Design, Error> {
        Ok(match (self.settings.block, self.settings.window) {
            (Some(length), _) => Design::blocks(x.paths.len(), y.paths.len(), length)?,
            (None, Some(_)) => {
                let slow = bank.aspects().iter().filter(|aspect| {
                    !aspect.spread && bank.summaries()[aspect.summary].descriptor.moves_slowly
                });
                let scores = measured.scores(&slow.cloned().collect::<Vec<_>>(), run)?;
                Design::dependent([&x.per_series, &y.per_series], scores.as_view())?
            }
            (None, None) => Design::independent(x.paths.len(), y.paths.len())?,
        })
    }
}

/// A kernel's features where it has any, and otherwise its Gram matrix.
enum Embedded {
    Features(DMatrix<f64>),
    Gram(DMatrix<f64>),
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
