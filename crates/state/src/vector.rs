//! Kernels of the distance or inner product of two vectors.

use crate::pack::Points;
use crate::vector_grid::{Lifted, map_cells};
use crate::{Error, Lift, Liftable, Number};
use sigmoments_path::{Batch, Coordinate, Path};
use sigmoments_simd::{Isa, Lanes, Real};

/// What a [`VectorKernel`]'s formula is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// ‖x − y‖², from subtracted coordinates, so it is never negative.
    SquaredDistance,
    /// ⟨x, y⟩.
    InnerProduct,
    /// ⟨x, y⟩, with the promise that the formula returns it unchanged.
    Linear,
}

impl Argument {
    /// Adds one channel's share to `sum`.
    #[inline(always)]
    pub(crate) fn accumulate<N: Number>(self, a: N, b: N, sum: N) -> N {
        if self == Self::SquaredDistance { (a - b).mul_add(a - b, sum) } else { a.mul_add(b, sum) }
    }
}

/// A positive definite kernel on vectors that is one formula of their distance or inner product.
pub trait VectorKernel: Sync {
    /// What [`formula`](Self::formula) is given.
    fn argument(&self) -> Argument;

    /// The kernel's value. Mark it `#[inline(always)]`, or it runs without vector instructions.
    /// Gradients come from this same formula, on dual numbers.
    fn formula<N: Number>(&self, argument: N) -> N;

    /// Checks the parameters, before any work.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Replaces arguments by values. An enum of kernels can choose its formula outside the loop.
    #[doc(hidden)]
    #[inline(always)]
    fn in_place<S: Isa, T: Real>(&self, lanes: Lanes<S, T>, cells: &mut [T], slopes: &mut [T]) {
        map_cells(lanes, self, cells, slopes);
    }

    /// κ(a, b).
    fn between<T: Coordinate>(&self, a: &[T], b: &[T]) -> f64 {
        let argument = self.argument();
        self.formula(
            a.iter().zip(b).fold(0.0, |sum, (a, b)| argument.accumulate(a.widen(), b.widen(), sum)),
        )
    }
}

impl<T: Real, K: VectorKernel> Liftable<Batch<T>> for K {
    fn lift<'a>(&'a self, samples: &[&'a Batch<T>], basepoint: bool) -> Result<Lift<'a, T>, Error> {
        self.check()?;
        let channels = samples.first().ok_or(sigmoments_path::Error::NoPaths)?.channels();
        if let Some(other) = samples.iter().find(|sample| sample.channels() != channels) {
            return Err(sigmoments_path::Error::Channels(channels, other.channels()).into());
        }
        let argument = self.argument();
        let explicit = |sample: &&Batch<T>| {
            if basepoint { sample.with_basepoint() } else { Ok((*sample).clone()) }
        };
        let linear = (argument == Argument::Linear).then(|| samples.iter().map(explicit).collect());
        let peak = if argument == Argument::SquaredDistance { self.formula(0.0) } else { 0.0 };
        let paths: Vec<Path<'a, T>> = samples.iter().flat_map(|sample| sample.iter()).collect();
        Ok(Lift {
            steps: paths.iter().map(|path| path.steps() + usize::from(basepoint)).collect(),
            radii: paths.iter().map(|&path| radius(self, path, basepoint)).collect(),
            basepoint,
            cell_cost: channels as f64
                + if argument == Argument::SquaredDistance { 20.0 } else { 2.0 },
            peak,
            linear: linear.transpose()?,
            source: Box::new(Lifted {
                kernel: self,
                points: Points {
                    paths,
                    channels,
                    basepoint,
                    as_steps: argument == Argument::Linear,
                },
            }),
        })
    }
}

fn radius<T: Real>(kernel: &impl VectorKernel, path: Path<'_, T>, basepoint: bool) -> f64 {
    match kernel.argument() {
        Argument::SquaredDistance => (2.0 * kernel.formula(0.0)).sqrt(),
        Argument::InnerProduct => {
            path.points().map(|x| kernel.between(x, x).sqrt()).fold(0.0, f64::max)
        }
        Argument::Linear => {
            let start =
                |channel: usize| if basepoint { 0.0 } else { path.point(0)[channel].widen() };
            // Squares overflow only where the largest coordinate says as much as the norm.
            let mut squared = 0.0f64;
            let mut largest = 0.0f64;
            for point in path.points() {
                let offsets = point.iter().enumerate().map(|(c, x)| (x.widen() - start(c)).abs());
                squared = squared.max(offsets.clone().map(|offset| offset * offset).sum());
                largest =
                    if squared.is_finite() { largest } else { offsets.fold(largest, f64::max) };
            }
            if squared.is_finite() { squared.sqrt() } else { largest }
        }
    }
}
