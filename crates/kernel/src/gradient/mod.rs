//! Gradients of weighted sums of a kernel's values.
//!
//! A Gram matrix's adjoint, the MMD and the kernel score are all such sums, so one coarse call
//! serves them. It never holds a value or a grid for every pair.

mod features;
mod objective;

pub(crate) use features::through_features;
pub use objective::{Objective, Wanted};

use crate::sweep::Sums;
use crate::{Error, PathKernel};
use sigmoments_path::{Batch, Coordinate};
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::Argument;

/// A kernel on paths whose values can be differentiated.
///
/// ```
/// use sigmoments_kernel::{Differentiable, Objective, SignatureKernel, Wanted};
/// use sigmoments_path::Batch;
/// use sigmoments_state::State;
///
/// let real = Batch::from_paths(1, [[0.0, 1.0], [0.0, 1.1]])?;
/// let generated = Batch::from_paths(1, [[0.0, 0.5], [0.0, 0.6]])?;
/// let kernel = SignatureKernel::new(State::Gauss { gamma: 1.0 }, 3)?;
/// let loss = Objective::mmd(&real, &generated)?.by(Wanted::Y);
/// let gradient = kernel.differentiate(&loss, Default::default())?;
/// // The loss falls if the generated paths rise further.
/// assert!(gradient.y[1] < 0.0 && gradient.y[3] < 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Differentiable<T: Real = f64>: PathKernel<Batch<T>> {
    /// The value of `objective`, and the derivatives that it asks for.
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error>;

    /// The unbiased squared MMD between two samples, without a Gram matrix.
    fn mmd(&self, x: &Batch<T>, y: &Batch<T>, run: Run<'_>) -> Result<f64, Error> {
        Ok(self.differentiate(&Objective::mmd(x, y)?.by(Wanted::NOTHING), run)?.value)
    }
}

/// The value of an [`Objective`], with its derivatives. Those not [`Wanted`] are empty, or 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient<T = f64> {
    /// The objective's value.
    pub value: f64,
    /// By the values of the first sample, laid out as [`Batch::values`].
    pub x: Vec<T>,
    /// By the values of the second sample, if there is one.
    pub y: Vec<T>,
    /// By ln γ. For a kernel of your own, γ is a factor on the formula's argument, now at 1.
    pub log_gamma: f64,
}

/// The derivatives by the values of each sample that the objective needs. The others are empty.
pub(crate) type BySample = Vec<Vec<f64>>;

impl<T: Real> Objective<'_, T> {
    /// Lays `sums` out as the samples are, without any basepoint.
    pub(crate) fn by_sample(&self, sums: Sums) -> BySample {
        let mut sums = sums.0;
        let mut numbers = 0..;
        let mut gradients = Vec::new();
        for (index, sample) in self.samples.iter().enumerate() {
            let mut gradient = Vec::new();
            for (path, number) in
                sample.iter().zip(&mut numbers).filter(|_| self.needs_sample(index))
            {
                let size = path.values().len();
                let sum = sums.remove(&number).map_or_else(|| vec![0.0; size], |sum| sum.by_points);
                gradient.extend(&sum[sum.len() - size..]);
            }
            gradients.push(gradient);
        }
        gradients
    }

    /// The derivative by ln γ of a kernel that depends on the points only through √γ times them.
    pub(crate) fn by_log_gamma(&self, argument: Argument, gradients: &BySample) -> f64 {
        if !self.wanted.gamma || argument == Argument::Linear {
            return 0.0;
        }
        // A kernel of distance may be centred anywhere, and a nearby centre saves digits.
        let is_distance = argument == Argument::SquaredDistance;
        let centre = self.samples[0].path(0).point(0).iter();
        let centre = centre.map(|value| if is_distance { value.widen() } else { 0.0 });
        let values = self.samples.iter().flat_map(|sample| sample.values());
        let terms = values.zip(centre.cycle()).zip(gradients.iter().flatten());
        terms.map(|((value, centre), slope)| (value.widen() - centre) * slope / 2.0).sum()
    }

    /// The result, with only what was wanted, once that is known to be finite.
    pub(crate) fn finish(
        &self,
        value: f64,
        gradients: BySample,
        log_gamma: f64,
    ) -> Result<Gradient<T>, Error> {
        let mut narrowed = [Vec::new(), Vec::new()];
        let mut first = 0;
        for (index, (sample, gradient)) in self.samples.iter().zip(gradients).enumerate() {
            let gradient: Vec<T> = gradient.into_iter().map(T::of).collect();
            if let Some(place) = gradient.iter().position(|value| !value.is_finite()) {
                let is_before =
                    |&path: &usize| sample.points_of(path).end * sample.channels() <= place;
                return Err(Error::Gradient(
                    first + (0..sample.len()).take_while(is_before).count(),
                ));
            }
            if [self.wanted.x, self.wanted.y][index] {
                narrowed[index] = gradient;
            }
            first += sample.len();
        }
        let [x, y] = narrowed;
        Ok(Gradient { value, x, y, log_gamma })
    }

    /// [`finish`](Self::finish) for the lift of a vector kernel that takes this `argument`.
    pub(crate) fn finish_lifted(
        &self,
        value: f64,
        sums: Sums,
        argument: Argument,
    ) -> Result<Gradient<T>, Error> {
        let gradients = self.by_sample(sums);
        let log_gamma = self.by_log_gamma(argument, &gradients);
        self.finish(value, gradients, log_gamma)
    }
}
