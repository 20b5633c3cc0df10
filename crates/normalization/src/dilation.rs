//! λ from level norms, and Λ on tensors.

use crate::{Error, PaperPsi, Psi, Search};
use num_traits::Float;
use sigmoments_tensor::{Scalar, Shape, Tensor};
use std::sync::Arc;

/// The factor by which to scale a path that strays up to `radius` from its start, so that its
/// levels up to `depth` and their squares stay far from overflow in `T`.
///
/// It is a power of two, so scaling is exact, and it is 1 for all but huge paths.
pub fn shrink_for<T: Float>(radius: f64, depth: usize) -> f64 {
    let safe_bits = T::max_value().log2().to_f64().unwrap_or(0.0) / 4.0;
    let bits = radius.log2().ceil().min(1022.0);
    if bits * depth as f64 > safe_bits { (-bits).exp2() } else { 1.0 }
}

/// The squared norm of a tensor before it was dilated by `shrink`, from its `levels` above 0 after.
pub(crate) fn norm_before(shrink: f64, levels: &[f64]) -> f64 {
    1.0 + levels.iter().rev().fold(0.0, |sum, norm| (sum + norm) / shrink / shrink)
}

/// The normalization that a [`Psi`] defines. The default is the paper's.
#[derive(Clone)]
pub struct Normalization(pub(crate) Arc<dyn Psi>);

impl Default for Normalization {
    fn default() -> Self {
        Self::new(PaperPsi::default())
    }
}

impl std::fmt::Debug for Normalization {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Normalization").field("bound", &self.bound()).finish()
    }
}

impl Normalization {
    /// The normalization of `psi`.
    pub fn new(psi: impl Psi + 'static) -> Self {
        Self(Arc::new(psi))
    }

    /// The limit of ψ, which bounds the squared norm of every normalized tensor.
    pub fn bound(&self) -> f64 {
        self.0.at(f64::INFINITY)
    }

    /// ψ(`squared_norm`), checked.
    pub fn target(&self, squared_norm: f64) -> Result<f64, Error> {
        let value = self.0.at(squared_norm);
        if value.is_finite() && value >= 1.0 && value <= squared_norm * (1.0 + 1e-12) {
            Ok(value)
        } else {
            Err(Error::Psi { at: squared_norm, value })
        }
    }

    /// The λ that solves Σ λ^(2m) ‖tₘ‖² = ψ(‖t‖²), given ‖tₘ‖² for m = 0, 1, ….
    pub fn dilation(&self, squared_norms: &[f64]) -> Result<f64, Error> {
        self.dilation_after(1.0, squared_norms)
    }

    /// Like [`dilation`](Self::dilation), for a tensor that was already dilated by `shrink` to keep
    /// it from overflowing. The result is what is still to be applied: λ / `shrink`.
    pub fn dilation_after(&self, shrink: f64, squared_norms: &[f64]) -> Result<f64, Error> {
        let valid = |level, value: f64| {
            if level == 0 { value == 1.0 } else { value >= 0.0 && value.is_finite() }
        };
        if let Some((level, &value)) =
            squared_norms.iter().enumerate().find(|&(m, &value)| !valid(m, value))
        {
            return Err(Error::LevelNorm { level, value });
        }
        let levels = squared_norms.get(1..).unwrap_or_default();
        let original = norm_before(shrink, levels);
        let target = self.target(original)?;
        if target >= original {
            return Ok(1.0 / shrink);
        }
        // Start where the first level to reach the target does so alone. That is above the root,
        // and Newton's method then descends the convex polynomial in μ = λ² without overshooting.
        let excess = target * (1.0 - 8.0 * f64::EPSILON) - 1.0;
        if excess <= 0.0 {
            return Ok(0.0);
        }
        let alone =
            (1..).zip(levels).map(|(m, norm)| ((excess.ln() - norm.ln()) / f64::from(m)).exp());
        let mut mu = alone.fold(f64::MAX, f64::min) * (1.0 + 1e-9);
        loop {
            let (value, slope) = levels.iter().rev().fold((0.0, 0.0), |(value, slope), norm| {
                ((value + norm) * mu, slope * mu + value + norm)
            });
            let next = mu - (value - excess) / slope;
            if next >= mu || next.is_nan() {
                return Ok(mu.sqrt());
            }
            mu = next;
        }
    }

    /// The λ that solves `squared_norm(λ)` = ψ(`squared_norm(1)`), to a relative `tolerance` in
    /// the norm. The function must be 1 at 0 and increasing, and may overflow to infinity.
    pub fn dilation_with(
        &self,
        tolerance: f64,
        mut squared_norm: impl FnMut(f64) -> f64,
    ) -> Result<f64, Error> {
        let mut search = Search::new(self, 1.0, tolerance);
        while !search.is_done() {
            search.observe(squared_norm(search.lambda()))?;
        }
        Ok(search.lambda())
    }

    /// Λ(`tensor`), whose level 0 must be 1.
    pub fn apply<T: Scalar + Float>(&self, mut tensor: Tensor<T>) -> Result<Tensor<T>, Error> {
        self.apply_after(1.0, tensor.shape(), tensor.as_mut_slice())?;
        Ok(tensor)
    }

    /// Λ in place, on the coefficients of a tensor that was already dilated by `shrink`.
    pub fn apply_after<T: Float>(
        &self,
        shrink: f64,
        shape: Shape,
        coefficients: &mut [T],
    ) -> Result<(), Error> {
        let levels: Vec<_> = (0..=shape.depth()).map(|level| shape.level(level)).collect();
        self.apply_to_levels(shrink, &levels, coefficients)
    }

    /// Λ in place, on any features whose level m lies at `levels[m]`.
    pub fn apply_to_levels<T: Float>(
        &self,
        shrink: f64,
        levels: &[std::ops::Range<usize>],
        features: &mut [T],
    ) -> Result<(), Error> {
        let wide = |value: T| value.to_f64().unwrap_or(f64::NAN);
        // A first dilation by 1/size keeps the squares finite. It is 1 for all but huge tensors.
        let root_of_largest = |m: usize| {
            let largest =
                features[levels[m].clone()].iter().fold(0.0, |most, &x| wide(x).abs().max(most));
            if largest > 1e100 { largest.powf(1.0 / m as f64) } else { 1.0 }
        };
        let size = (1..levels.len()).map(root_of_largest).fold(1.0, f64::max);
        let norm = |m: usize| {
            let factor = size.powi(-(m as i32));
            features[levels[m].clone()].iter().map(|&x| (wide(x) * factor).powi(2)).sum()
        };
        let norms: Vec<f64> = (0..levels.len()).map(norm).collect();
        let lambda = self.dilation_after(shrink / size, &norms)? / size;
        for (m, level) in levels.iter().enumerate() {
            // In two halves, since λ^m alone may overflow where the level is tiny or zero.
            let half = lambda.powf(m as f64 / 2.0).min(f64::MAX);
            for value in &mut features[level.clone()] {
                *value = T::from(wide(*value) * half * half).unwrap_or_else(T::nan);
            }
        }
        Ok(())
    }
}
