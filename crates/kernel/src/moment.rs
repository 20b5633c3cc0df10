//! The normalized moment kernel of section 4.

use crate::{Error, Pairs, PathKernel, SignatureKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::Normalization;
use sigmoments_run::{Run, require};
use sigmoments_state::{Liftable, Paths};

/// Σ (λₓ λᵧ)^m κ(x, y)^m / m!² on single states, given as paths of one point.
///
/// The moments of a state are the signature of the straight line from the origin to it, so this is
/// the signature kernel with a basepoint.
#[derive(Clone, Debug)]
pub struct MomentKernel<K>(SignatureKernel<K>);

impl<K> MomentKernel<K> {
    /// The moments of `state`'s features up to `depth`, normalized with the paper's ψ.
    pub fn new(state: K, depth: usize) -> Result<Self, Error> {
        Ok(Self(SignatureKernel::new(state, depth)?.with_basepoint(true)))
    }

    /// Uses another normalization, or none.
    pub fn with_normalization(self, normalization: Option<Normalization>) -> Self {
        Self(self.0.with_normalization(normalization))
    }
}

impl<P: Paths, K: Liftable<P>> PathKernel<P> for MomentKernel<K> {
    fn evaluate(&self, pairs: Pairs<'_, P>, run: Run<'_>) -> Result<DMatrix<P::Real>, Error> {
        let longest =
            self.0.state.lift(&pairs.samples(), true)?.steps().iter().copied().max().unwrap_or(1);
        require(
            longest == 1,
            "the number of points in a path",
            longest,
            "1 for the moment kernel",
        )?;
        self.0.evaluate(pairs, run)
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.0.range()
    }
}
