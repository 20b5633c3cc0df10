//! How λ moves with the tensor, from differentiating Σ λ^(2m) ‖tₘ‖² = ψ(Σ ‖tₘ‖²).

use crate::dilation::norm_before;
use crate::{Error, Normalization};
use num_traits::Float;
use std::ops::Range;

impl Normalization {
    /// ψ′(`squared_norm`), which is 0 at infinity.
    pub fn slope(&self, squared_norm: f64) -> f64 {
        if squared_norm.is_finite() { self.0.slope(squared_norm) } else { 0.0 }
    }

    /// The derivative of ln λ by each of the `squared_norms` of
    /// [`dilation_after`](Self::dilation_after), which gave `lambda`. Level 0 is a constant.
    pub fn sensitivities(&self, shrink: f64, squared_norms: &[f64], lambda: f64) -> Vec<f64> {
        let mut sensitivities = vec![0.0; squared_norms.len()];
        let levels = squared_norms.get(1..).unwrap_or_default();
        let original = norm_before(shrink, levels);
        if self.0.at(original) >= original || lambda == 0.0 {
            return sensitivities;
        }
        // Both sides of the equation, by each level's norm; and the left side by ln λ.
        let mut by_target = self.slope(original);
        let mut by_dilated = 1.0;
        let mut by_log_lambda = 0.0;
        for (level, norm) in (1..).zip(levels) {
            by_target = by_target / shrink / shrink;
            by_dilated *= lambda * lambda;
            by_log_lambda += 2.0 * level as f64 * by_dilated * norm;
            sensitivities[level] = by_target - by_dilated;
        }
        sensitivities.iter().map(|sensitivity| sensitivity / by_log_lambda).collect()
    }

    /// Turns the `cotangent` of what [`apply_to_levels`](Self::apply_to_levels) makes of `features`
    /// into the cotangent of `features` themselves.
    pub fn pull_back<T: Float>(
        &self,
        shrink: f64,
        levels: &[Range<usize>],
        features: &[T],
        cotangent: &mut [T],
    ) -> Result<(), Error> {
        let wide = |value: T| value.to_f64().unwrap_or(f64::NAN);
        let dot = |other: &[T], level: &Range<usize>| -> f64 {
            let pairs = features[level.clone()].iter().zip(&other[level.clone()]);
            pairs.map(|(&a, &b)| wide(a) * wide(b)).sum()
        };
        let norms: Vec<f64> = levels.iter().map(|level| dot(features, level)).collect();
        let lambda = self.dilation_after(shrink, &norms)?;
        let sensitivities = self.sensitivities(shrink, &norms, lambda);
        let power = |m: usize| lambda.powi(m as i32);
        let by_log_lambda: f64 =
            (1..levels.len()).map(|m| m as f64 * power(m) * dot(cotangent, &levels[m])).sum();
        for (m, level) in levels.iter().enumerate() {
            let direct = power(m);
            let through_norm = 2.0 * by_log_lambda * sensitivities[m];
            for (own, &feature) in cotangent[level.clone()].iter_mut().zip(&features[level.clone()])
            {
                let sum = direct * wide(*own) + through_norm * wide(feature);
                *own = T::from(sum).unwrap_or_else(T::nan);
            }
        }
        Ok(())
    }
}
