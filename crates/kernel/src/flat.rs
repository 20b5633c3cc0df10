//! The baseline: a state kernel on whole paths, taken as long vectors.

use crate::{Differentiable, Error, Gradient, Objective, Pairs, PathKernel, SignatureKernel};
use nalgebra::DMatrix;
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::{Argument, VectorKernel};

/// κ(x, y) for the vectors that list all of each path's values. The paths must be equally long.
#[derive(Clone, Copy, Debug)]
pub struct FlatKernel<K>(pub K);

impl<T: Real, K: VectorKernel> PathKernel<Batch<T>> for FlatKernel<K> {
    fn evaluate(&self, pairs: Pairs<'_, Batch<T>>, run: Run<'_>) -> Result<DMatrix<T>, Error> {
        self.0.check()?;
        require_alike(&pairs.samples())?;
        pairs.map(run, |x, i, y, j| self.0.between(x.path(i).values(), y.path(j).values()))
    }

    fn range(&self) -> Option<[f64; 2]> {
        // In every dimension at once, a positive definite kernel of distance is never negative.
        (self.0.argument() == Argument::SquaredDistance).then(|| [0.0, self.0.formula(0.0)])
    }
}

impl<T: Real, K: VectorKernel + Clone> Differentiable<T> for FlatKernel<K> {
    /// From the basepoint, the depth-1 signature kernel of two single points is 1 + κ.
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        require_alike(&objective.samples)?;
        let points = objective.samples.iter().map(|sample| sample.flattened());
        let points = points.collect::<Result<Vec<_>, _>>()?;
        let lifted =
            SignatureKernel::new(self.0.clone(), 1)?.with_normalization(None).with_basepoint(true);
        let gradient = lifted.differentiate(&objective.among(&points), run)?;
        Ok(Gradient { value: gradient.value - objective.total_weight(), ..gradient })
    }
}

fn require_alike<T: Real>(samples: &[&Batch<T>]) -> Result<(), sigmoments_path::Error> {
    let first = samples[0].path(0);
    for path in samples.iter().flat_map(|sample| sample.iter()) {
        if path.channels() != first.channels() {
            return Err(sigmoments_path::Error::Channels(first.channels(), path.channels()));
        }
        if path.len() != first.len() {
            return Err(sigmoments_path::Error::Ragged(first.len(), path.len()));
        }
    }
    Ok(())
}
