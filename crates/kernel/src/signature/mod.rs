//! The truncated signature kernel.

mod gradient;

use crate::layout::{Layout, Pair};
use crate::path_kernel::normalized_range;
use crate::product::inner_products;
use crate::recursion::Levels;
use crate::sweep::Sweep;
use crate::{Error, Pairs, PathKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::{Normalization, shrink_for};
use sigmoments_path::Batch;
use sigmoments_run::{Run, limits, require_count};
use sigmoments_signature::{Rows, Scheme};
use sigmoments_simd::Real;
use sigmoments_state::{Lift, Liftable, Paths};
use sigmoments_tensor::Shape;

/// The most signature coefficients that are held only to save time.
const EXPLICIT_VALUES: f64 = 2e8;

/// Σ (λₓ λᵧ)^m kₘ(x, y) over the levels m = 0 to the depth, where kₘ is the inner product of the
/// level-m signatures of the two paths in a state kernel's feature space.
///
/// By default the order equals the depth, and the kernel is normalized with the paper's ψ.
#[derive(Clone, Debug)]
pub struct SignatureKernel<K> {
    pub(crate) state: K,
    truncation: Truncation,
    basepoint: bool,
}

/// All of the kernel that does not depend on the state kernel's type.
#[derive(Clone, Debug)]
struct Truncation {
    depth: usize,
    order: usize,
    normalization: Option<Normalization>,
}

impl<K> SignatureKernel<K> {
    /// The lift of `state`, cut at `depth`.
    pub fn new(state: K, depth: usize) -> Result<Self, Error> {
        require_count("the depth", depth, limits::MAX_DEPTH)?;
        let truncation =
            Truncation { depth, order: depth, normalization: Some(Normalization::default()) };
        Ok(Self { state, truncation, basepoint: false })
    }

    /// Uses the Euler scheme of a lower `order`. Order 1 is the paper's kernel, and the fastest.
    pub fn with_order(mut self, order: usize) -> Result<Self, Error> {
        require_count("the order", order, self.truncation.depth)?;
        self.truncation.order = order;
        Ok(self)
    }

    /// Uses another normalization, or none.
    pub fn with_normalization(mut self, normalization: Option<Normalization>) -> Self {
        self.truncation.normalization = normalization;
        self
    }

    /// Starts each path from the origin of the feature space, so that the kernel sees its start.
    pub fn with_basepoint(self, basepoint: bool) -> Self {
        Self { basepoint, ..self }
    }

    /// The kernel's terms for the levels 1 to the depth. With 1 added, their sum is the kernel.
    pub fn levels<P: Paths>(
        &self,
        pairs: Pairs<'_, P>,
        run: Run<'_>,
    ) -> Result<Vec<DMatrix<P::Real>>, Error>
    where
        K: Liftable<P>,
    {
        let layout = Layout::of(pairs, self.truncation.depth)?;
        self.truncation.evaluate(
            &self.state.lift(&pairs.samples(), self.basepoint)?,
            layout,
            true,
            run,
        )
    }
}

impl<P: Paths, K: Liftable<P>> PathKernel<P> for SignatureKernel<K> {
    fn evaluate(&self, pairs: Pairs<'_, P>, run: Run<'_>) -> Result<DMatrix<P::Real>, Error> {
        let layout = Layout::of(pairs, 1)?;
        let lift = self.state.lift(&pairs.samples(), self.basepoint)?;
        Ok(self.truncation.evaluate(&lift, layout, false, run)?.remove(0))
    }

    fn range(&self) -> Option<[f64; 2]> {
        normalized_range(self.truncation.normalization.as_ref())
    }
}

impl Truncation {
    fn recursion(&self) -> Levels {
        Levels { depth: self.depth, order: self.order }
    }

    fn evaluate<T: Real>(
        &self,
        lift: &Lift<'_, T>,
        layout: Layout,
        by_level: bool,
        run: Run<'_>,
    ) -> Result<Vec<DMatrix<T>>, Error> {
        self.by_best_route(
            lift,
            |weight| layout.total(weight),
            |samples| self.explicitly(samples, layout, by_level, run),
            || self.by_recursion(lift, layout, by_level, run),
        )
    }

    /// Under the linear kernel, chooses between signatures and the recursion. `total` sums the
    /// product of two paths' weights over the pairs to be evaluated.
    fn by_best_route<T: Real, R>(
        &self,
        lift: &Lift<'_, T>,
        total: impl Fn(&dyn Fn(usize) -> f64) -> f64,
        explicitly: impl FnOnce(&[Batch<T>]) -> Result<R, Error>,
        by_recursion: impl FnOnce() -> Result<R, Error>,
    ) -> Result<R, Error> {
        let Some(samples) = lift.linear() else { return by_recursion() };
        let size = Shape::count(samples[0].channels(), self.depth);
        let steps = lift.steps();
        let explicit_cost =
            size * (steps.iter().map(|steps| steps + 8).sum::<usize>() as f64 + total(&|_| 1.0));
        let recursion_cost = total(&|path| steps[path] as f64 + 1.0)
            * 2.0
            * (lift.cell_cost() + self.recursion().cost());
        if explicit_cost <= recursion_cost && size * steps.len() as f64 <= EXPLICIT_VALUES {
            return explicitly(samples);
        }
        match by_recursion() {
            // Signatures cancel before they are squared, which keeps twice the digits.
            Err(Error::Rounding(_))
                if size * (steps.len() * size_of::<T>()) as f64 <= limits::MAX_BYTES =>
            {
                explicitly(samples)
            }
            outcome => outcome,
        }
    }

    fn signatures<T: Real>(
        &self,
        samples: &[Batch<T>],
        run: Run<'_>,
    ) -> Result<(Scheme, Vec<Rows<T>>), Error> {
        let scheme = Scheme::new(samples[0].channels(), self.depth)?.with_order(self.order)?;
        let signatures = samples.iter().map(|sample| match &self.normalization {
            Some(normalization) => scheme.normalized_signatures(sample, normalization, run),
            None => scheme.signatures(sample, run),
        });
        Ok((scheme, signatures.collect::<Result<_, _>>()?))
    }

    fn explicitly<T: Real>(
        &self,
        samples: &[Batch<T>],
        layout: Layout,
        by_level: bool,
        run: Run<'_>,
    ) -> Result<Vec<DMatrix<T>>, Error> {
        let (scheme, signatures) = self.signatures(samples, run)?;
        let shape = scheme.shape();
        let tables: Vec<_> = signatures.iter().map(Rows::as_slice).collect();
        let product = |columns| inner_products(layout, &tables, shape.size(), columns, run);
        if by_level {
            (1..=self.depth).map(|level| product(shape.level(level))).collect()
        } else {
            Ok(vec![product(0..shape.size())?])
        }
    }

    fn by_recursion<T: Real>(
        &self,
        lift: &Lift<'_, T>,
        layout: Layout,
        by_level: bool,
        run: Run<'_>,
    ) -> Result<Vec<DMatrix<T>>, Error> {
        let sweep = self.shrunken(lift, layout.cells(lift.steps()), run);
        let dilations = self.dilations(&sweep)?;
        layout.assemble(lift.steps(), if by_level { self.depth } else { 1 }, |pairs| {
            let mut levels = sweep.solve(&self.recursion(), 1, pairs)?;
            if !by_level {
                return Ok(self.kernels(pairs, levels, &dilations));
            }
            for (pair, levels) in pairs.iter().zip(levels.chunks_exact_mut(self.depth)) {
                dilate(levels, *pair, &dilations);
            }
            Ok(levels)
        })
    }

    /// A sweep whose paths are scaled so that no level overflows.
    fn shrunken<'a, T: Real>(
        &self,
        lift: &'a Lift<'a, T>,
        cells: f64,
        run: Run<'a>,
    ) -> Sweep<'a, T> {
        let mut sweep = Sweep::new(lift, cells, run);
        sweep.scales =
            lift.radii().iter().map(|&radius| shrink_for::<T>(radius, self.depth)).collect();
        sweep
    }

    /// Each pair's kernel, from the `levels` of the shrunken paths.
    fn kernels(&self, pairs: &[Pair], mut levels: Vec<f64>, dilations: &[f64]) -> Vec<f64> {
        let kernel = |(pair, levels): (&Pair, &mut [f64])| {
            dilate(levels, *pair, dilations);
            1.0 + levels.iter().sum::<f64>()
        };
        pairs.iter().zip(levels.chunks_exact_mut(self.depth)).map(kernel).collect()
    }

    /// What each shrunken path is still to be dilated by, once rounding is known to be harmless.
    ///
    /// The error between two paths is at most the geometric mean of their errors with themselves,
    /// so checking each path with itself is enough.
    fn dilations<T: Real>(&self, sweep: &Sweep<'_, T>) -> Result<Vec<f64>, Error> {
        let (epsilon, radii): (f64, _) = (T::epsilon().into(), sweep.lift.radii());
        let tolerance = epsilon.powf(0.45);
        // On the way, level m reaches about (radius^m / m!)², whatever it ends at.
        let rounding = |radius: f64| {
            epsilon
                * (1..=self.depth)
                    .rev()
                    .fold(0.0, |sum, m| (sum + 1.0) * (radius / m as f64).powi(2))
        };
        let mut dilations: Vec<f64> = sweep.scales.iter().map(|shrink| shrink.recip()).collect();
        let needed = (0..radii.len())
            .filter(|&path| self.normalization.is_some() || rounding(radii[path]) > tolerance);
        let mut pairs: Vec<Pair> = needed.map(Pair::twice).collect();
        pairs.sort_by_key(|pair| std::cmp::Reverse(sweep.cells(pair)));

        let levels = sweep.solve(&self.recursion(), 1, &pairs)?;
        for (&Pair { x: path, .. }, levels) in pairs.iter().zip(levels.chunks_exact(self.depth)) {
            if !levels.iter().all(|level| level.is_finite()) {
                return Err(Error::NotFinite(path, path));
            }
            if let Some(normalization) = &self.normalization {
                // What is dropped from a negative norm is counted against the tolerance below.
                dilations[path] =
                    normalization.dilation_after(sweep.scales[path], &norms(levels))?;
            }
            let dilated = |part: fn(f64) -> f64| {
                levels
                    .iter()
                    .rev()
                    .fold(0.0, |sum, &norm| (sum + part(norm)) * dilations[path] * dilations[path])
            };
            let error = rounding(radii[path] * sweep.scales[path] * dilations[path])
                + dilated(|norm| (-norm).max(0.0));
            if error > tolerance * (1.0 + dilated(|norm| norm.max(0.0))) {
                return Err(Error::Rounding(path));
            }
        }
        Ok(dilations)
    }
}

/// The squared norms from level 0, given a path's `levels` with itself. A negative one is rounding.
fn norms(levels: &[f64]) -> Vec<f64> {
    [1.0].iter().chain(levels).map(|norm| norm.max(0.0)).collect()
}

/// Multiplies level m, from 1, by the m-th power of the pair's dilations.
fn dilate(levels: &mut [f64], pair: Pair, dilations: &[f64]) {
    // Factor by factor, since a power of the dilations alone may overflow.
    for first in 0..levels.len() {
        for level in &mut levels[first..] {
            *level = *level * dilations[pair.x] * dilations[pair.y];
        }
    }
}
