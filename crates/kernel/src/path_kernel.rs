//! The trait that every kernel on paths implements.

use crate::Error;
use crate::layout::Layout;
use nalgebra::DMatrix;
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_state::Paths;
use std::sync::Arc;

/// An error of any type from a kernel of your own. Return it as `OwnError::new(error).into()`. It
/// reaches the caller unchanged, as the `source` of whatever wraps it.
#[derive(Clone, Debug)]
pub struct OwnError(Arc<dyn std::error::Error + Send + Sync>);

impl OwnError {
    /// Wraps an error, or a message.
    pub fn new(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(error.into().into())
    }
}

impl std::fmt::Display for OwnError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(out)
    }
}

impl std::error::Error for OwnError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&*self.0)
    }
}

impl PartialEq for OwnError {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Which pairs of paths to evaluate.
#[derive(Debug)]
pub enum Pairs<'a, P> {
    /// K(X, X), which comes out exactly symmetric.
    Within(&'a P),
    /// K(X, Y), with a row for each path of X.
    Between(&'a P, &'a P),
    /// k(x, x) for each path, as one column.
    Diagonal(&'a P),
    /// k(xᵢ, yᵢ) for two samples of one size, as one column.
    Matched(&'a P, &'a P),
}

impl<P> Copy for Pairs<'_, P> {}

impl<P> Clone for Pairs<'_, P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<'a, P: Paths> Pairs<'a, P> {
    pub(crate) fn samples(self) -> Vec<&'a P> {
        match self {
            Self::Within(x) | Self::Diagonal(x) => vec![x],
            Self::Between(x, y) | Self::Matched(x, y) => vec![x, y],
        }
    }

    /// The same pairs among other `samples`, one for each of ours.
    pub(crate) fn among<Q>(self, samples: &[Q]) -> Pairs<'_, Q> {
        match self {
            Self::Within(_) => Pairs::Within(&samples[0]),
            Self::Between(..) => Pairs::Between(&samples[0], &samples[1]),
            Self::Diagonal(_) => Pairs::Diagonal(&samples[0]),
            Self::Matched(..) => Pairs::Matched(&samples[0], &samples[1]),
        }
    }

    /// Builds the result from `kernel(x, i, y, j)`, the value for path `i` of sample `x` and path
    /// `j` of sample `y`. It checks the size, uses symmetry and threads, and refuses NaN.
    pub fn map(
        self,
        run: Run<'_>,
        kernel: impl Fn(&P, usize, &P, usize) -> f64 + Sync,
    ) -> Result<DMatrix<P::Real>, Error> {
        let layout = Layout::of(self, 1)?;
        let samples = self.samples();
        let (x, y) = (samples[0], samples[samples.len() - 1]);
        let mut matrices = layout.assemble(&vec![0; layout.paths()], 1, |pairs| {
            run.map("kernel", pairs.len(), 1e3, |index| {
                Ok(kernel(x, pairs[index].x, y, pairs[index].y - layout.columns().start))
            })
        })?;
        Ok(matrices.remove(0))
    }
}

/// A positive definite kernel on paths.
///
/// ```
/// use sigmoments_kernel::{DMatrix, Error, Pairs, PathKernel};
/// use sigmoments_path::Batch;
/// use sigmoments_run::Run;
///
/// /// Compares the highest values that two paths reach.
/// struct Summit;
///
/// impl PathKernel for Summit {
///     fn evaluate(&self, pairs: Pairs<'_, Batch>, run: Run<'_>) -> Result<DMatrix<f64>, Error> {
///         let summit = |batch: &Batch, i| batch.path(i).channel(0).fold(f64::MIN, f64::max);
///         pairs.map(run, |x, i, y, j| (-(summit(x, i) - summit(y, j)).powi(2)).exp())
///     }
/// }
///
/// let paths = Batch::from_paths(1, [[0.0, 1.0], [1.0, 0.0]])?;
/// assert_eq!(Summit.gram(&paths, Run::default())?[(0, 1)], 1.0);
/// # Ok::<(), Error>(())
/// ```
pub trait PathKernel<P: Paths = Batch>: Sync {
    /// The kernel's values on `pairs`. They are finite, or else this is an error.
    fn evaluate(&self, pairs: Pairs<'_, P>, run: Run<'_>) -> Result<DMatrix<P::Real>, Error>;

    /// K(X, X).
    fn gram(&self, paths: &P, run: Run<'_>) -> Result<DMatrix<P::Real>, Error> {
        self.evaluate(Pairs::Within(paths), run)
    }

    /// A row of features per path whose inner products are the kernel, if it has such features.
    /// A test then needs no Gram matrix.
    fn features(&self, _paths: &P, _run: Run<'_>) -> Result<Option<DMatrix<P::Real>>, Error> {
        Ok(None)
    }

    /// The least and the greatest value that the kernel can take, if it is bounded.
    fn range(&self) -> Option<[f64; 2]> {
        None
    }
}

/// Normalized features are 1 at level 0, and the rest have a squared norm below the bound less 1.
pub(crate) fn normalized_range(
    normalization: Option<&sigmoments_normalization::Normalization>,
) -> Option<[f64; 2]> {
    normalization.map(|normalization| [2.0 - normalization.bound(), normalization.bound()])
}
