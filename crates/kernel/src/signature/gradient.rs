//! The gradient of the truncated kernel, by either of its routes.

use super::{SignatureKernel, Truncation, dilate, norms};
use crate::gradient::through_features;
use crate::layout::Pair;
use crate::sweep::Sums;
use crate::{Differentiable, Error, Gradient, Objective};
use sigmoments_path::{Batch, Coordinate};
use sigmoments_run::Run;
use sigmoments_signature::Rows;
use sigmoments_simd::Real;
use sigmoments_state::{Lift, Liftable, VectorKernel};

impl<T: Real, K: VectorKernel> Differentiable<T> for SignatureKernel<K> {
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        let lift = self.state.lift(&objective.samples, self.basepoint)?;
        let (value, sums) = self.truncation.differentiate(&lift, objective, run)?;
        objective.finish_lifted(value, sums, self.state.argument())
    }
}

impl Truncation {
    fn differentiate<T: Real>(
        &self,
        lift: &Lift<'_, T>,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<(f64, Sums), Error> {
        self.by_best_route(
            lift,
            |weight| objective.total(weight),
            |samples| self.reverse_signatures(samples, objective, run),
            || self.reverse_recursion(lift, objective, run),
        )
    }

    fn reverse_signatures<T: Real>(
        &self,
        samples: &[Batch<T>],
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<(f64, Sums), Error> {
        let (scheme, signatures) = self.signatures(samples, run)?;
        let tables: Vec<_> = signatures.iter().map(Rows::as_slice).collect();
        let (value, cotangents) = through_features(objective, &tables, scheme.shape().size(), run)?;
        let mut sums = Sums::default();
        for (index, (sample, cotangents)) in samples.iter().zip(cotangents).enumerate() {
            if !objective.needs_sample(index) {
                continue;
            }
            let cotangents: Vec<T> = cotangents.into_iter().map(T::of).collect();
            let gradient =
                scheme.gradient(sample, self.normalization.as_ref(), &cotangents, run)?;
            let mut gradient = gradient.into_iter().map(Coordinate::widen);
            for (number, path) in (index * samples[0].len()..).zip(sample.iter()) {
                let sum = sums.0.entry(number).or_default();
                sum.by_points = gradient.by_ref().take(path.values().len()).collect();
            }
        }
        Ok((value, sums))
    }

    fn reverse_recursion<T: Real>(
        &self,
        lift: &Lift<'_, T>,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<(f64, Sums), Error> {
        let sweep = self.shrunken(lift, objective.total(|path| lift.steps()[path] as f64), run);
        let dilations = self.dilations(&sweep)?;
        let recursion = self.recursion();
        let mut sums = Sums::default();
        let value = objective.sum(lift.steps(), |pairs, weights| {
            let Some(weights) = weights else {
                return Ok(self.kernels(pairs, sweep.solve(&recursion, 1, pairs)?, &dilations));
            };
            let seed = |index: usize, _: &[f64], cotangents: &mut [f64]| {
                cotangents.fill(weights[index]);
                dilate(cotangents, pairs[index], &dilations);
            };
            let levels = sweep.reverse(&recursion, 1, pairs, &seed, &mut sums)?;
            Ok(self.kernels(pairs, levels, &dilations))
        })?;

        // A path's λ depends on the norms of its levels, which are its kernel with itself.
        if let Some(normalization) = &self.normalization {
            let is_dilated = |path: usize| dilations[path] * sweep.scales[path] < 1.0;
            let paths =
                (0..dilations.len()).filter(|&path| objective.needs_path(path) && is_dilated(path));
            let mut pairs: Vec<Pair> = paths.map(Pair::twice).collect();
            pairs.sort_by_key(|pair| std::cmp::Reverse(sweep.cells(pair)));
            let by_log_lambda: Vec<f64> =
                pairs.iter().map(|pair| sums.by_log_scale(pair.x)).collect();
            let seed = |index: usize, levels: &[f64], cotangents: &mut [f64]| {
                let path = pairs[index].x;
                let sensitivities = normalization.sensitivities(
                    sweep.scales[path],
                    &norms(levels),
                    dilations[path],
                );
                for (cotangent, sensitivity) in cotangents.iter_mut().zip(&sensitivities[1..]) {
                    *cotangent = by_log_lambda[index] * sensitivity;
                }
            };
            sweep.reverse(&recursion, 1, &pairs, &seed, &mut sums)?;
        }
        Ok((value, sums))
    }
}
