//! Any built-in kernel as plain data, which the command line, Python and the experiments share.

use crate::{
    BranchedKernel, Error, FlatKernel, LowRankKernel, Pairs, PathKernel, SignatureKernel,
    UntruncatedKernel,
};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use sigmoments_normalization::Normalization;
use sigmoments_path::{Batch, Coordinate, Transforms};
use sigmoments_run::{DEFAULT_SEED, Run};
use sigmoments_simd::Real;
use sigmoments_state::{Bandwidth, Fourier, Nystrom, State, VectorKernel, sample_points};

/// A kind of kernel on paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    /// [`SignatureKernel`].
    #[default]
    Signature,
    /// [`UntruncatedKernel`].
    Untruncated,
    /// [`BranchedKernel`].
    Branched,
    /// [`LowRankKernel`].
    LowRank,
    /// [`FlatKernel`].
    Flat,
}

/// A [`State`] without its parameters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each is the state kernel of the same name")]
pub enum StateName {
    Linear,
    Polynomial,
    #[default]
    Gauss,
    Laplace,
    Matern32,
    Matern52,
    RationalQuadratic,
}

/// How the low-rank kernel approximates its state kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approximation {
    /// By landmarks drawn from the data. This is the default.
    Nystrom,
    /// By random Fourier features.
    Fourier,
}

/// A kernel and the transforms before it. `None` takes the default that the field names, and a
/// setting that the chosen kernel would ignore is an error.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KernelSettings {
    /// The kind of kernel on paths: the truncated signature kernel.
    pub kernel: Family,
    /// The kernel on states: Gaussian.
    pub state: StateName,
    /// The state kernel's γ: by the bandwidth rule.
    pub gamma: Option<f64>,
    /// The rule for γ: consecutive points, or whole paths for the flat kernel.
    pub bandwidth: Option<Bandwidth>,
    /// The polynomial kernel's degree: 2.
    pub degree: Option<u32>,
    /// The polynomial kernel's offset: 1.
    pub offset: Option<f64>,
    /// The rational quadratic kernel's shape: 1.
    pub shape: Option<f64>,
    /// The depth: 4, or 3 for the branched kernel.
    pub depth: Option<usize>,
    /// The order of the Euler scheme: the depth.
    pub order: Option<usize>,
    /// The relative accuracy: 1e-8 for the untruncated kernel, 1e-4 for the branched one.
    pub tolerance: Option<f64>,
    /// A fixed subdivision of each step for the branched kernel, in place of a tolerance.
    pub refinement: Option<usize>,
    /// The low-rank kernel's features per level, and up to 256 its state features: 128.
    pub rank: Option<usize>,
    /// The low-rank kernel's state features: Nyström's.
    pub approximation: Option<Approximation>,
    /// The seed of the low-rank kernel's random choices.
    pub seed: u64,
    /// Whether to take the lead-lag transform.
    pub lead_lag: bool,
    /// How many lags to add.
    pub lags: usize,
    /// Whether to add a time channel.
    pub time: bool,
    /// Whether paths start from the origin of the feature space.
    pub basepoint: bool,
    /// Whether to normalize with the paper's ψ: yes.
    pub normalize: bool,
}

impl Default for KernelSettings {
    fn default() -> Self {
        Self {
            kernel: Family::default(),
            state: StateName::default(),
            gamma: None,
            bandwidth: None,
            degree: None,
            offset: None,
            shape: None,
            depth: None,
            order: None,
            tolerance: None,
            refinement: None,
            rank: None,
            approximation: None,
            seed: DEFAULT_SEED,
            lead_lag: false,
            lags: 0,
            time: false,
            basepoint: false,
            normalize: true,
        }
    }
}

/// The most state features that the low-rank kernel takes, however high its rank.
const STATE_FEATURES: usize = 256;

impl KernelSettings {
    /// Checks the settings, fills in the defaults, and fits γ and any landmarks to `pooled`.
    ///
    /// For a test, `pooled` must hold both samples.
    pub fn fit<T: Real>(&self, pooled: &Batch<T>) -> Result<FittedKernel, Error> {
        let mut settings = self.with_defaults()?;
        let needs_gamma = settings.gamma.is_none() && settings.state != StateName::Linear;
        let needs_landmarks = settings.approximation == Some(Approximation::Nystrom);
        // One path is enough to learn the channels, and to check the transforms.
        let data = self.transforms().apply(&if needs_gamma || needs_landmarks {
            pooled.clone()
        } else {
            pooled.select(&[0])?
        })?;
        if needs_gamma {
            let rule = settings.bandwidth.unwrap_or_default();
            settings.gamma = Some(if self.kernel == Family::Flat {
                rule.gamma(&data.flattened()?)
            } else {
                rule.gamma(&data)
            });
        }
        let count =
            if needs_landmarks { settings.rank.unwrap_or(0).min(STATE_FEATURES) } else { 0 };
        let landmarks = sample_points(&data, count, self.seed)
            .iter()
            .map(|point| point.iter().map(|x| x.widen()).collect())
            .collect();
        let fitted = FittedKernel { settings, channels: data.channels(), landmarks };
        fitted.state().check()?;
        Ok(fitted)
    }

    fn transforms(&self) -> Transforms {
        Transforms {
            lead_lag: self.lead_lag,
            lags: self.lags,
            time: self.time,
            ..Transforms::default()
        }
    }

    fn with_defaults(&self) -> Result<Self, Error> {
        fn settle<V>(
            setting: &'static str,
            given: Option<V>,
            applies: bool,
            default: Option<V>,
            target: &'static str,
        ) -> Result<Option<V>, Error> {
            match (applies, given) {
                (true, given) => Ok(given.or(default)),
                (false, None) => Ok(None),
                (false, Some(_)) => Err(Error::Unused { setting, target }),
            }
        }
        use Family::{Branched, Flat, LowRank, Signature, Untruncated};
        let (family, state, curved) = (self.kernel, self.state, self.state != StateName::Linear);
        let (by_state, by_family) = ("this state kernel", "this kind of kernel");
        let depth = self.depth.or(Some(if family == Branched { 3 } else { 4 }));
        // A fitted kernel's settings name both the rule and its gamma, and can be used again.
        let rule = if family == Flat { Bandwidth::Pooled } else { Bandwidth::Consecutive };
        let tolerance = if family == Branched { 1e-4 } else { 1e-8 };
        settle("the basepoint", self.basepoint.then_some(()), family != Flat, None, by_family)?;
        Ok(Self {
            gamma: settle("gamma", self.gamma, curved, None, by_state)?,
            bandwidth: settle(
                "the bandwidth rule",
                self.bandwidth,
                curved,
                self.gamma.is_none().then_some(rule),
                by_state,
            )?,
            degree: settle(
                "the degree",
                self.degree,
                state == StateName::Polynomial,
                Some(2),
                by_state,
            )?,
            offset: settle(
                "the offset",
                self.offset,
                state == StateName::Polynomial,
                Some(1.0),
                by_state,
            )?,
            shape: settle(
                "the shape",
                self.shape,
                state == StateName::RationalQuadratic,
                Some(1.0),
                by_state,
            )?,
            depth: settle(
                "the depth",
                self.depth,
                matches!(family, Signature | Branched | LowRank),
                depth,
                by_family,
            )?,
            order: settle(
                "the order",
                self.order,
                matches!(family, Signature | LowRank),
                depth,
                by_family,
            )?,
            tolerance: settle(
                "the tolerance",
                self.tolerance,
                matches!(family, Untruncated | Branched),
                Some(tolerance),
                by_family,
            )?,
            refinement: settle(
                "the refinement",
                self.refinement,
                family == Branched,
                None,
                by_family,
            )?,
            rank: settle("the rank", self.rank, family == LowRank, Some(128), by_family)?,
            approximation: settle(
                "the approximation",
                self.approximation,
                family == LowRank && curved,
                Some(Approximation::Nystrom),
                "this kernel",
            )?,
            normalize: self.normalize && family != Flat,
            ..self.clone()
        })
    }
}

/// [`KernelSettings`] with nothing left to choose. It gives the same values on any part of the
/// data, so blocks of a Gram matrix can be computed apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedKernel {
    settings: KernelSettings,
    /// After the transforms.
    channels: usize,
    landmarks: Vec<Vec<f64>>,
}

impl FittedKernel {
    /// The settings in force, the fitted γ included.
    pub fn settings(&self) -> &KernelSettings {
        &self.settings
    }

    /// The state kernel. A parameter that is missing, as only tampering can make it, fails its check.
    fn state(&self) -> State {
        let KernelSettings { gamma, offset, shape, degree, .. } = self.settings;
        let [gamma, offset, shape] = [gamma, offset, shape].map(|value| value.unwrap_or(f64::NAN));
        match self.settings.state {
            StateName::Linear => State::Linear,
            StateName::Polynomial => {
                State::Polynomial { gamma, offset, degree: degree.unwrap_or(0) }
            }
            StateName::Gauss => State::Gauss { gamma },
            StateName::Laplace => State::Laplace { gamma },
            StateName::Matern32 => State::Matern32 { gamma },
            StateName::Matern52 => State::Matern52 { gamma },
            StateName::RationalQuadratic => State::RationalQuadratic { gamma, shape },
        }
    }

    fn build<T: Real>(&self) -> Result<Box<dyn PathKernel<Batch<T>>>, Error> {
        let &KernelSettings { depth, order, rank, tolerance, basepoint, seed, .. } = &self.settings;
        let [depth, order, rank] = [depth, order, rank].map(|value| value.unwrap_or(0));
        let (state, tolerance) = (self.state(), tolerance.unwrap_or(f64::NAN));
        let normalization = self.settings.normalize.then(Normalization::default);
        Ok(match self.settings.kernel {
            Family::Flat => Box::new(FlatKernel(state)),
            Family::Signature => {
                let kernel = SignatureKernel::new(state, depth)?.with_order(order)?;
                Box::new(kernel.with_normalization(normalization).with_basepoint(basepoint))
            }
            Family::Untruncated => Box::new(
                UntruncatedKernel::new(state, tolerance)?
                    .with_normalization(normalization)
                    .with_basepoint(basepoint),
            ),
            Family::Branched => {
                let mut kernel = BranchedKernel::new(state, depth, tolerance)?;
                if let Some(refinement) = self.settings.refinement {
                    kernel = kernel.with_fixed_grid(refinement)?;
                }
                Box::new(kernel.with_normalization(normalization).with_basepoint(basepoint))
            }
            Family::LowRank => {
                let kernel = match self.settings.approximation {
                    None => LowRankKernel::linear(self.channels, depth, rank, seed),
                    Some(Approximation::Nystrom) => {
                        LowRankKernel::new(Nystrom::new(state, &self.landmarks)?, depth, rank, seed)
                    }
                    Some(Approximation::Fourier) => LowRankKernel::new(
                        Fourier::new(state, self.channels, rank.min(STATE_FEATURES), seed)?,
                        depth,
                        rank,
                        seed,
                    ),
                };
                Box::new(
                    kernel?
                        .with_order(order)?
                        .with_normalization(normalization)
                        .with_basepoint(basepoint),
                )
            }
        })
    }
}

impl<T: Real> PathKernel<Batch<T>> for FittedKernel {
    fn evaluate(&self, pairs: Pairs<'_, Batch<T>>, run: Run<'_>) -> Result<DMatrix<T>, Error> {
        let transformed =
            pairs.samples().into_iter().map(|sample| self.settings.transforms().apply(sample));
        self.build()?.evaluate(pairs.among(&transformed.collect::<Result<Vec<_>, _>>()?), run)
    }

    fn features(&self, paths: &Batch<T>, run: Run<'_>) -> Result<Option<DMatrix<T>>, Error> {
        if self.settings.kernel != Family::LowRank {
            return Ok(None);
        }
        self.build()?.features(&self.settings.transforms().apply(paths)?, run)
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.build::<T>().ok()?.range()
    }
}
