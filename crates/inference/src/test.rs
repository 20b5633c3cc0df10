//! The steps that all questions share: prepare, represent, test.

use crate::evidence::Tested;
use crate::study::{Given, Labelling, Plan, Study};
use crate::{Error, Evidence, Settings};
use serde::Serialize;
use sigmoments_bank::{Aspect, Bank, Measured, Route};
use sigmoments_kernel::{FittedKernel, PathKernel};
use sigmoments_mmd::{DMatrix, Embedding, Splits, Verdict};
use sigmoments_path::Batch;
use sigmoments_run::{Choice, Remedy, Run, Spelling, require};

/// The bank's random features are the same under every seed, so that a seed changes only which
/// permutations are drawn.
const FEATURE_SEED: u64 = 0;

/// Which kernels a test used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The default bank, with Gram matrices.
    Exact,
    /// The default bank, with random features in place of Gram matrices, because the paths are many
    /// or long. That does not change the level.
    LinearTime,
    /// The one kernel that the settings name.
    SingleKernel,
}

/// A study's paths under the bank that was fitted to them.
pub(crate) struct Represented {
    pub method: Method,
    pub bank: Bank,
    pub measured: Measured,
    /// What turns a time of the paths into the data's own, if they are on one clock.
    pub time_shift: Option<f64>,
}

/// A study, once it is tested.
pub(crate) struct Outcome {
    pub verdict: Verdict,
    pub plan: Plan,
    pub paths: Represented,
    /// The summaries that differ, the clearest first.
    pub significant: Vec<Tested>,
    /// For each item, how much more it is like the first sample than the rest.
    pub witness: Vec<f64>,
    /// The one kernel that the settings name, if they do.
    pub kernel: Option<FittedKernel>,
}

/// A test with its settings.
#[derive(Default)]
pub struct Test<'a> {
    pub(crate) settings: Settings,
    channel_names: Option<Vec<String>>,
    pub(crate) own_kernels: Vec<(f64, Box<dyn PathKernel + 'a>)>,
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
    /// The built-in members' weights add up to about 95, and one classical summary has about 1.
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

    pub(crate) fn spelling(&self) -> Spelling {
        self.spelling.unwrap_or(Choice::to_string)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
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

    /// The names of the channels of `paths`.
    pub(crate) fn names(&self, paths: &Batch) -> Result<Vec<String>, Error> {
        channel_names(self.channel_names.as_deref(), paths)
    }

    /// Makes a study of several samples, each of which must keep at least two paths.
    pub(crate) fn prepare<'s>(
        &self,
        samples: &'s [(&'s str, &'s Batch)],
        settings: &'s Settings,
        channel_names: &'s [String],
    ) -> Result<Study<'s>, Error> {
        let spelling = self.spelling();
        let study =
            Study::new(Given { samples, settings, channel_names, spelling, agree: &|_, _| true })?;
        let Some(few) = study.samples.iter().position(|own| own.len() < 2) else {
            return Ok(study);
        };
        let counts = [few.saturating_sub(1), few.max(1)].map(|own| study.samples[own].len());
        let remedy = match samples[few].1.len() {
            1 => Remedy::new("cut a long series into paths with {window}"),
            _ => Remedy::new(
                "its paths overlap so much that they make only one; bring a longer history",
            ),
        };
        Err(Error::TooFew { counts, remedy })
    }

    /// Fits the bank. Beside a single kernel it has only its summaries, for the findings.
    pub(crate) fn represent(&self, study: &Study<'_>, run: Run<'_>) -> Result<Represented, Error> {
        let pooled = study.pooled()?;
        let route = self.route.unwrap_or_else(|| Route::affordable(&pooled));
        let (method, fitted) = match (&study.settings.kernel, route) {
            (Some(_), _) => (Method::SingleKernel, Bank::fit_summaries(&pooled, run)),
            (None, Route::Gram) => (Method::Exact, Bank::fit(&pooled, route, FEATURE_SEED, run)),
            (None, _) => (Method::LinearTime, Bank::fit(&pooled, route, FEATURE_SEED, run)),
        };
        let (mut bank, measured) = fitted?;
        if let Some(rounding) = study.rounding {
            bank.ignore_rounding(&measured, rounding);
        }
        Ok(Represented { method, bank, measured, time_shift: study.time_shift })
    }

    /// Tests whether the paths of `study` depend on their labels.
    pub(crate) fn examine(
        &self,
        study: &Study<'_>,
        labelling: Labelling<'_>,
        run: Run<'_>,
    ) -> Result<Outcome, Error> {
        // The costly single kernel comes first, so that a refusal does not wait for the rest.
        let single = self.single_kernel(study, run)?;
        let paths = self.represent(study, run)?;
        let plan = study.plan(labelling, || paths.slow_summaries(run))?;

        let test = study.settings.permutation_test();
        let splits = match single {
            Some(_) => test.splits(&plan.design, run)?,
            None => Splits::with_fixed_scales(
                &plan.design,
                test.permutations,
                test.seed,
                &paths.measured.keys(),
                run,
            )?,
        };
        let mut evidence = Evidence::new(&splits, run);
        let significant =
            evidence.add_summaries(&paths.bank, &paths.measured, study.settings.alpha)?;
        evidence.add_members(&paths.bank, &paths.measured)?;
        for (weight, kernel) in &self.own_kernels {
            evidence.add(*weight, Embedded::new(kernel.as_ref(), &study.pooled()?, run)?.view())?;
        }
        let (null, witness) = match &single {
            Some((_, embedded)) => {
                let witness = embedded.view().witness(&plan.design.items_in_first())?;
                (splits.null(embedded.view(), run)?, witness)
            }
            None => (evidence.null()?, evidence.witness().to_vec()),
        };
        let verdict = test.verdict(&splits, &null);
        Ok(Outcome { verdict, plan, paths, significant, witness, kernel: single.map(|own| own.0) })
    }

    /// The one kernel that the settings name, if they do, and the pooled paths under it.
    fn single_kernel(
        &self,
        study: &Study<'_>,
        run: Run<'_>,
    ) -> Result<Option<(FittedKernel, Embedded)>, Error> {
        let Some(settings) = &study.settings.kernel else { return Ok(None) };
        let paths = study.pooled()?;
        let kernel = self.fitted_kernel.clone().map_or_else(|| settings.fit(&paths), Ok)?;
        let embedded = Embedded::new(&kernel, &paths, run)?;
        Ok(Some((kernel, embedded)))
    }
}

/// The names that were `given` for the channels of `paths`, or else their numbers.
pub(crate) fn channel_names(given: Option<&[String]>, paths: &Batch) -> Result<Vec<String>, Error> {
    let channels = paths.channels();
    let numbered = || (1..=channels).map(|number| format!("channel {number}")).collect();
    let names: Vec<String> = given.map_or_else(numbered, <[String]>::to_vec);
    require(names.len() == channels, "the number of channel names", names.len(), channels)?;
    Ok(names)
}

impl Represented {
    /// A row for each path, of the summaries that neighbouring windows tend to share.
    pub fn slow_summaries(&self, run: Run<'_>) -> Result<DMatrix<f64>, Error> {
        let is_slow = |aspect: &&Aspect| {
            !aspect.spread && self.bank.summaries()[aspect.summary].descriptor.moves_slowly
        };
        let slow: Vec<Aspect> = self.bank.aspects().iter().filter(is_slow).cloned().collect();
        Ok(self.measured.scores(&slow, run)?)
    }
}

impl Outcome {
    /// `settings`, with a single kernel's fitted γ filled in.
    pub fn settings(&self, settings: &Settings) -> Settings {
        let kernel = self.kernel.as_ref().map(|kernel| kernel.settings().clone());
        Settings { kernel, ..settings.clone() }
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
