//! The branched signature kernel of Proposition D.7.

use crate::layout::{Layout, Pair};
use crate::recursion::Trapezoid;
use crate::solver::{self, Goal, MOST_REFINED_CELLS, Solver, check_tolerance};
use crate::sweep::{Sums, Sweep};
use crate::{Differentiable, Error, Gradient, Objective, Pairs, PathKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::Normalization;
use sigmoments_run::{Run, limits, require_count};
use sigmoments_simd::Real;
use sigmoments_state::{Liftable, Paths, VectorKernel};

/// The subdivisions of each step that are tried in turn.
const REFINEMENTS: [usize; 12] = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
/// A value that is still far above the ceiling at this refinement is taken to be above it.
const PATIENCE: usize = 16;
/// "Far" is by this factor in the logarithm, which is what an error loses on a grid twice as fine.
const FAR: f64 = 4.0;
/// How many of the finest grids an extrapolation uses. The coarsest can be far off.
const EXTRAPOLATED: usize = 5;
/// A value is huge, and not a coarse grid's error, if this share of it is left on the next grid.
/// Of an error, a little over half is left at most.
const PERSISTING: f64 = 0.9;
/// One more grid is not believed to shrink the error by more than this factor. Two extrapolations
/// that agree better than that may do so by chance.
const MOST_GAIN: f64 = 8.0;
/// The loosest relative error that is allowed in a norm near the ceiling.
const LOOSEST: f64 = 0.5;

/// K₀ = 1 and Kₘ = exp ∬ Kₘ₋₁ ⟨dx, dy⟩, in a state kernel's feature space. The depth is the
/// height of the trees that it sums over.
///
/// It is integrated by the trapezoid rule on ever finer grids, and extrapolated until the estimated
/// error is below the tolerance times max(1, K).
#[derive(Clone, Debug)]
pub struct BranchedKernel<K> {
    state: K,
    quadrature: Quadrature,
    tolerance: f64,
    normalization: Option<Normalization>,
    basepoint: bool,
}

#[derive(Clone, Copy, Debug)]
struct Quadrature {
    depth: usize,
    fixed_refinement: Option<usize>,
}

impl<K> BranchedKernel<K> {
    /// The lift of `state`, normalized with the paper's ψ, without which it soon overflows.
    pub fn new(state: K, depth: usize, tolerance: f64) -> Result<Self, Error> {
        require_count("the depth", depth, limits::MAX_DEPTH)?;
        check_tolerance(tolerance)?;
        let quadrature = Quadrature { depth, fixed_refinement: None };
        Ok(Self {
            state,
            quadrature,
            tolerance,
            normalization: Some(Normalization::default()),
            basepoint: false,
        })
    }

    /// Uses one grid, with each step cut into `refinement`, and does not estimate the error.
    pub fn with_fixed_grid(mut self, refinement: usize) -> Result<Self, Error> {
        require_count("the refinement", refinement, REFINEMENTS[REFINEMENTS.len() - 1])?;
        self.quadrature.fixed_refinement = Some(refinement);
        Ok(self)
    }

    /// Uses another normalization, or none.
    pub fn with_normalization(self, normalization: Option<Normalization>) -> Self {
        Self { normalization, ..self }
    }

    /// Starts each path from the origin of the feature space, so that the kernel sees its start.
    pub fn with_basepoint(self, basepoint: bool) -> Self {
        Self { basepoint, ..self }
    }
}

impl<P: Paths, K: Liftable<P>> PathKernel<P> for BranchedKernel<K> {
    fn evaluate(&self, pairs: Pairs<'_, P>, run: Run<'_>) -> Result<DMatrix<P::Real>, Error> {
        let layout = Layout::of(pairs, 1)?;
        let lift = self.state.lift(&pairs.samples(), self.basepoint)?;
        solver::evaluate(
            &self.quadrature,
            &lift,
            layout,
            self.normalization.as_ref(),
            self.tolerance,
            run,
        )
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.normalization.as_ref().map(|normalization| [0.0, normalization.bound()])
    }
}

impl<T: Real, K: VectorKernel> Differentiable<T> for BranchedKernel<K> {
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        let lift = self.state.lift(&objective.samples, self.basepoint)?;
        let normalization = self.normalization.as_ref();
        let (value, sums) = solver::differentiate(
            &self.quadrature,
            &lift,
            objective,
            normalization,
            self.tolerance,
            run,
        )?;
        objective.finish_lifted(value, sums, self.state.argument())
    }
}

impl Solver for Quadrature {
    fn is_adaptive(&self) -> bool {
        self.fixed_refinement.is_none()
    }

    fn solve<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        goal: Goal,
    ) -> Result<Vec<f64>, Error> {
        Ok(self.integrate(sweep, pairs, goal)?.iter().map(|integral| integral.value).collect())
    }

    fn reverse<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        weights: &[f64],
        goal: Goal,
        sums: &mut Sums,
    ) -> Result<Vec<f64>, Error> {
        let rule = Trapezoid { depth: self.depth };
        if let Some(refinement) = self.single_grid() {
            let seed = |index: usize, log: &[f64], cotangent: &mut [f64]| {
                let value = exp(log[0]);
                cotangent[0] = if value.is_finite() { weights[index] * value } else { 0.0 };
            };
            return Ok(sweep
                .reverse(&rule, refinement, pairs, &seed, sums)?
                .into_iter()
                .map(exp)
                .collect());
        }
        let integrals = self.integrate(sweep, pairs, goal)?;
        for (round, &refinement) in REFINEMENTS.iter().enumerate() {
            let of_logs = integrals.iter().zip(weights).map(|(integral, weight)| {
                let Integral { value, last_round } = *integral;
                if value.is_finite() { weight * value * share(round, last_round) } else { 0.0 }
            });
            let (batch, of_logs): (Vec<Pair>, Vec<f64>) =
                pairs.iter().copied().zip(of_logs).filter(|&(_, of_log)| of_log != 0.0).unzip();
            let seed =
                |index: usize, _: &[f64], cotangent: &mut [f64]| cotangent[0] = of_logs[index];
            sweep.reverse(&rule, refinement, &batch, &seed, sums)?;
        }
        Ok(integrals.iter().map(|integral| integral.value).collect())
    }
}

/// A pair's kernel, and the place in [`REFINEMENTS`] of the finest grid that it took.
#[derive(Clone, Copy, Default)]
struct Integral {
    value: f64,
    last_round: usize,
}

fn exp(log: f64) -> f64 {
    if log.is_finite() { log.exp() } else { f64::INFINITY }
}

/// The weight of one round's ln K in the extrapolation that ends at `last_round`. That evaluates, at
/// a step of 0, the polynomial in the squared step through the last few grids.
fn share(round: usize, last_round: usize) -> f64 {
    let used = (last_round + 1).saturating_sub(EXTRAPOLATED)..=last_round;
    if !used.contains(&round) {
        return 0.0;
    }
    let ratio = |other: usize| REFINEMENTS[other] as f64 / REFINEMENTS[round] as f64;
    used.filter(|&other| other != round).map(|other| (1.0 - ratio(other).powi(2)).recip()).product()
}

impl Quadrature {
    /// The one refinement that is used, if it is fixed or, as at depth 1, exact.
    fn single_grid(&self) -> Option<usize> {
        self.fixed_refinement.or((self.depth == 1).then_some(1))
    }

    fn integrate<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        Goal { tolerance, ceiling }: Goal,
    ) -> Result<Vec<Integral>, Error> {
        let rule = Trapezoid { depth: self.depth };
        if let Some(refinement) = self.single_grid() {
            // A norm is at least 1. Less is the grid failing on a path that is still too large.
            let is_lost =
                |pair: &Pair, log: f64| ceiling.is_finite() && pair.x == pair.y && log < -tolerance;
            let logs = pairs.iter().zip(sweep.solve(&rule, refinement, pairs)?);
            return Ok(logs
                .map(|(pair, log)| if is_lost(pair, log) { f64::INFINITY } else { exp(log) })
                .map(|value| Integral { value, last_round: 0 })
                .collect());
        }
        let mut values = vec![Integral::default(); pairs.len()];
        // Each open pair, with the last row of its Richardson table for ln K, and its last change.
        let mut open: Vec<_> =
            (0..pairs.len()).map(|index| (index, [f64::NAN; EXTRAPOLATED], f64::NAN)).collect();
        for (round, &refinement) in REFINEMENTS.iter().enumerate() {
            let batch: Vec<Pair> = open.iter().map(|(index, ..)| pairs[*index]).collect();
            if round > 1
                && batch.iter().any(|pair| {
                    (sweep.cells(pair) * refinement * refinement) as f64 > MOST_REFINED_CELLS
                })
            {
                break;
            }
            let last = round.min(EXTRAPOLATED - 1);
            for ((index, above, last_change), log) in
                std::mem::take(&mut open).into_iter().zip(sweep.solve(&rule, refinement, &batch)?)
            {
                let mut row = [log; EXTRAPOLATED];
                for k in 1..=last {
                    let gain = (refinement as f64 / REFINEMENTS[round - k] as f64).powi(2) - 1.0;
                    row[k] = row[k - 1] + (row[k - 1] - above[k - 1]) / gain;
                }
                let change = (row[last] - above[round.saturating_sub(1).min(last)]).abs();
                // A coarse grid's error can be huge and of either sign, but it shrinks on the next.
                let size = |log: f64| if log.is_nan() { f64::INFINITY } else { log.abs() };
                let persists =
                    round > 0 && (PERSISTING..=PERSISTING.recip()).contains(&(log / above[0]));
                let is_far = refinement >= PATIENCE && (size(log) / FAR).exp() >= ceiling;
                let is_huge = is_far || (persists && log.exp() >= ceiling);
                let is_norm = pairs[index].x == pairs[index].y;
                let estimate = exp(row[last]);
                // A norm near the ceiling hardly moves ψ, and a tiny value is held to an absolute error.
                let allowed = if is_norm {
                    (estimate / ceiling).max(tolerance).min(LOOSEST)
                } else {
                    tolerance / exp(row[last] + change).min(1.0)
                };
                if is_huge && (is_norm || exp(log) >= ceiling) {
                    values[index] = Integral { value: f64::INFINITY, last_round: round };
                } else if change <= allowed && last_change <= MOST_GAIN * allowed {
                    values[index] = Integral { value: estimate, last_round: round };
                } else {
                    open.push((index, row, change));
                }
            }
        }
        open.first()
            .map_or(Ok(values), |&(index, ..)| Err(Error::Accuracy(pairs[index].x, pairs[index].y)))
    }
}
