//! A kernel with nothing left to choose.

use super::checked::{Lifting, StateChoice};
use super::{Approximation, KernelSettings};
use crate::{
    BranchedKernel, Differentiable, Error, FlatKernel, Gradient, LowRankKernel, Objective, Pairs,
    PathKernel, SignatureKernel, UntruncatedKernel,
};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use sigmoments_normalization::Normalization;
use sigmoments_path::{Batch, Coordinate};
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::{Fourier, Nystrom, State, VectorKernel, sample_points};

/// The most state features that the low-rank kernel takes, however high its rank.
const STATE_FEATURES: usize = 256;

/// [`KernelSettings`] with nothing left to choose. It gives the same values on any part of the
/// data, so blocks of a Gram matrix can be computed apart.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
pub struct FittedKernel {
    settings: KernelSettings,
    /// After the transforms.
    channels: usize,
    landmarks: Vec<Vec<f64>>,
    #[serde(skip)]
    state: State,
    #[serde(skip)]
    lifting: Lifting,
}

/// The stored form, which is checked again when it is opened.
#[derive(Deserialize)]
struct Stored {
    settings: KernelSettings,
    channels: usize,
    landmarks: Vec<Vec<f64>>,
}

impl TryFrom<Stored> for FittedKernel {
    type Error = Error;

    fn try_from(Stored { mut settings, channels, landmarks }: Stored) -> Result<Self, Error> {
        // Version 0.1 stored the rule beside its γ, and a tolerance beside a refinement.
        settings.bandwidth = None;
        settings.tolerance = settings.tolerance.filter(|_| settings.refinement.is_none());
        let (choice, lifting) = settings.checked()?;
        let state = match choice {
            StateChoice::Known(state) => state,
            StateChoice::ByRule(curve, _) => curve.with_gamma(f64::NAN),
        };
        state.check()?;
        Ok(Self {
            settings: settings.in_force(state, lifting),
            channels,
            landmarks,
            state,
            lifting,
        })
    }
}

impl KernelSettings {
    /// Checks the settings, fills in the defaults, and fits γ and any landmarks to `pooled`.
    ///
    /// For a test, `pooled` must hold both samples.
    pub fn fit<T: Real>(&self, pooled: &Batch<T>) -> Result<FittedKernel, Error> {
        let (choice, lifting) = self.checked()?;
        let landmarks = match lifting {
            Lifting::LowRank { rank, approximation: Some(Approximation::Nystrom), .. } => {
                rank.min(STATE_FEATURES)
            }
            _ => 0,
        };
        // Otherwise one path is enough to learn the channels, and to check the transforms.
        let needs_all = landmarks > 0 || matches!(choice, StateChoice::ByRule(..));
        let data = self.transforms().apply(&if needs_all {
            pooled.clone()
        } else {
            pooled.select(&[0])?
        })?;
        let state = match choice {
            StateChoice::Known(state) => state,
            StateChoice::ByRule(curve, rule) if lifting == Lifting::Flat => {
                curve.with_gamma(rule.gamma(&data.flattened()?))
            }
            StateChoice::ByRule(curve, rule) => curve.with_gamma(rule.gamma(&data)),
        };
        let widened = |point: &[T]| point.iter().map(|value| value.widen()).collect();
        Ok(FittedKernel {
            settings: self.in_force(state, lifting),
            channels: data.channels(),
            landmarks: sample_points(&data, landmarks, self.seed)
                .into_iter()
                .map(widened)
                .collect(),
            state,
            lifting,
        })
    }
}

impl FittedKernel {
    /// The settings in force, with the fitted γ in place of its rule.
    pub fn settings(&self) -> &KernelSettings {
        &self.settings
    }

    /// The same kernel, with the same landmarks if it has any, at another γ.
    pub fn with_gamma(&self, gamma: f64) -> Result<Self, Error> {
        let settings = KernelSettings { gamma: Some(gamma), ..self.settings.clone() };
        Stored { settings, channels: self.channels, landmarks: self.landmarks.clone() }.try_into()
    }

    fn build(&self) -> Result<Built, Error> {
        let KernelSettings { basepoint, seed, .. } = self.settings;
        let state = self.state;
        let normalization = self.settings.normalize.then(Normalization::default);
        Ok(match self.lifting {
            Lifting::Flat => Built::Flat(FlatKernel(state)),
            Lifting::Signature { depth, order } => {
                let kernel = SignatureKernel::new(state, depth)?.with_order(order)?;
                Built::Signature(kernel.with_normalization(normalization).with_basepoint(basepoint))
            }
            Lifting::Untruncated { tolerance } => {
                let kernel = UntruncatedKernel::new(state, tolerance)?;
                Built::Untruncated(
                    kernel.with_normalization(normalization).with_basepoint(basepoint),
                )
            }
            Lifting::Branched { depth, grid } => {
                let kernel = grid.kernel(state, depth)?;
                Built::Branched(kernel.with_normalization(normalization).with_basepoint(basepoint))
            }
            Lifting::LowRank { depth, order, rank, approximation } => {
                let kernel = match approximation {
                    None => LowRankKernel::linear(self.channels, depth, rank, seed)?,
                    Some(Approximation::Nystrom) => LowRankKernel::new(
                        Nystrom::new(state, &self.landmarks)?,
                        depth,
                        rank,
                        seed,
                    )?,
                    Some(Approximation::Fourier) => {
                        let map =
                            Fourier::new(state, self.channels, rank.min(STATE_FEATURES), seed)?;
                        LowRankKernel::new(map, depth, rank, seed)?
                    }
                };
                let kernel = kernel.with_order(order)?;
                Built::LowRank(kernel.with_normalization(normalization).with_basepoint(basepoint))
            }
        })
    }

    fn transformed<T: Real>(&self, samples: &[&Batch<T>]) -> Result<Vec<Batch<T>>, Error> {
        samples.iter().map(|sample| Ok(self.settings.transforms().apply(sample)?)).collect()
    }
}

/// The kernel behind the transforms. Behind one trait object, every program would compile the gradients.
enum Built {
    Flat(FlatKernel<State>),
    Signature(SignatureKernel<State>),
    Untruncated(UntruncatedKernel<State>),
    Branched(BranchedKernel<State>),
    LowRank(LowRankKernel),
}

impl Built {
    fn forward<T: Real>(&self) -> &dyn PathKernel<Batch<T>> {
        match self {
            Self::Flat(kernel) => kernel,
            Self::Signature(kernel) => kernel,
            Self::Untruncated(kernel) => kernel,
            Self::Branched(kernel) => kernel,
            Self::LowRank(kernel) => kernel,
        }
    }

    fn differentiable<T: Real>(&self) -> &dyn Differentiable<T> {
        match self {
            Self::Flat(kernel) => kernel,
            Self::Signature(kernel) => kernel,
            Self::Untruncated(kernel) => kernel,
            Self::Branched(kernel) => kernel,
            Self::LowRank(kernel) => kernel,
        }
    }
}

/// Whether `f64` may succeed where `T` failed. What cancels too much for `f32` mostly has digits
/// enough in `f64`.
fn needs_more_digits<T>(error: &Error) -> bool {
    matches!(error, Error::Rounding(_) | Error::Accuracy(..)) && size_of::<T>() < size_of::<f64>()
}

fn widened<T: Real>(samples: &[Batch<T>]) -> Result<Vec<Batch>, Error> {
    samples.iter().map(|sample| Ok(sample.cast()?)).collect()
}

impl<T: Real> Differentiable<T> for FittedKernel {
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        let samples = self.transformed(&objective.samples)?;
        let kernel = self.build()?;
        let inner = objective.among(&samples);
        let mut gradient = match kernel.differentiable().differentiate(&inner, run) {
            Err(error) if needs_more_digits::<T>(&error) => {
                let samples = widened(&samples)?;
                let wide =
                    kernel.differentiable().differentiate(&objective.among(&samples), run)?;
                inner.finish(wide.value, vec![wide.x, wide.y], wide.log_gamma)?
            }
            outcome => outcome?,
        };
        for (own, sample) in [&mut gradient.x, &mut gradient.y].into_iter().zip(&objective.samples)
        {
            if !own.is_empty() {
                *own = self.settings.transforms().pull_back(sample, std::mem::take(own))?;
            }
        }
        Ok(gradient)
    }
}

impl<T: Real> PathKernel<Batch<T>> for FittedKernel {
    fn evaluate(&self, pairs: Pairs<'_, Batch<T>>, run: Run<'_>) -> Result<DMatrix<T>, Error> {
        let samples = self.transformed(&pairs.samples())?;
        let kernel = self.build()?;
        match kernel.forward().evaluate(pairs.among(&samples), run) {
            Err(error) if needs_more_digits::<T>(&error) => {
                let gram =
                    kernel.forward().evaluate(pairs.among(&widened(&samples)?), run)?.map(T::of);
                match gram.iter().position(|value| !value.is_finite()) {
                    Some(place) => {
                        Err(Error::NotFinite(place % gram.nrows(), place / gram.nrows()))
                    }
                    None => Ok(gram),
                }
            }
            outcome => outcome,
        }
    }

    fn features(&self, paths: &Batch<T>, run: Run<'_>) -> Result<Option<DMatrix<T>>, Error> {
        if !matches!(self.lifting, Lifting::LowRank { .. }) {
            return Ok(None);
        }
        self.build()?.forward().features(&self.settings.transforms().apply(paths)?, run)
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.build().ok()?.forward::<T>().range()
    }
}
