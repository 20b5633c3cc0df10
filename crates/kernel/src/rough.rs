//! The signature kernel of rough paths.

use crate::layout::Layout;
use crate::path_kernel::normalized_range;
use crate::product::inner_products;
use crate::{Error, Pairs, PathKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::Normalization;
use sigmoments_run::Run;
use sigmoments_signature::RoughPath;

/// The signature kernel of [`RoughPath`]s, through their Euler schemes (Proposition G.3).
#[derive(Clone, Debug)]
pub struct RoughKernel {
    /// The depth of the signatures.
    pub depth: usize,
    /// Their normalization, if any.
    pub normalization: Option<Normalization>,
}

impl PathKernel<Vec<RoughPath>> for RoughKernel {
    fn evaluate(
        &self,
        pairs: Pairs<'_, Vec<RoughPath>>,
        run: Run<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let layout = Layout::of(pairs, 1)?;
        let samples = pairs.samples();
        let [first, last] =
            [0, samples.len() - 1].map(|sample| samples[sample][0].shape().channels());
        if first != last {
            return Err(sigmoments_path::Error::Channels(first, last).into());
        }
        let signatures = samples.iter().map(|paths| {
            RoughPath::signatures(paths, self.depth, self.normalization.as_ref(), run)
        });
        let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
        let (tables, width): (Vec<_>, _) =
            (signatures.iter().map(|rows| rows.as_slice()).collect(), signatures[0].shape()[1]);
        inner_products(layout, &tables, width, 0..width, run)
    }

    fn range(&self) -> Option<[f64; 2]> {
        normalized_range(self.normalization.as_ref())
    }
}
