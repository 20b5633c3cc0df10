//! The untruncated signature kernel of Theorem 7.7.

use crate::layout::{Layout, Pair};
use crate::path_kernel::normalized_range;
use crate::recursion::{DEGREES, Goursat, Solution};
use crate::solver::{self, MOST_REFINED_CELLS, Solver, check_tolerance};
use crate::sweep::Sweep;
use crate::{Error, Pairs, PathKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::Normalization;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::{Liftable, Paths};

/// How many pairs are tried first, to learn the degree at which the rest should begin.
const PILOT: usize = 16;
/// The most parts that a step is cut into.
const FINEST: usize = 1024;
/// A norm past the ceiling needs no digits, but an unstable series also gives huge values. It is
/// believed once its estimated relative error is below this.
const ROUGHLY_RIGHT: f64 = 0.01;
/// Where derivatives grow by more than this factor, a cell's corners say little about its inside.
const STEEP: f64 = 1.0;

/// ⟨Λ S(x), Λ S(y)⟩ over all levels, in a state kernel's feature space.
///
/// Each pair's power series grows, and then its steps are subdivided, until the estimated error is
/// below the tolerance times max(1, |k|), or down to rounding. Large increments therefore cost
/// more, and are never silently wrong.
#[derive(Clone, Debug)]
pub struct UntruncatedKernel<K> {
    state: K,
    tolerance: f64,
    normalization: Option<Normalization>,
    basepoint: bool,
}

impl<K> UntruncatedKernel<K> {
    /// The lift of `state`, normalized with the paper's ψ. In `f32` the tolerance is at least 3e-5.
    pub fn new(state: K, tolerance: f64) -> Result<Self, Error> {
        check_tolerance(tolerance)?;
        Ok(Self {
            state,
            tolerance,
            normalization: Some(Normalization::default()),
            basepoint: false,
        })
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

impl<P: Paths, K: Liftable<P>> PathKernel<P> for UntruncatedKernel<K> {
    fn evaluate(&self, pairs: Pairs<'_, P>, run: Run<'_>) -> Result<DMatrix<P::Real>, Error> {
        let layout = Layout::of(pairs, 1)?;
        let lift = self.state.lift(&pairs.samples(), self.basepoint)?;
        solver::evaluate(
            &PowerSeries,
            &lift,
            layout,
            self.normalization.as_ref(),
            self.tolerance,
            run,
        )
    }

    fn range(&self) -> Option<[f64; 2]> {
        normalized_range(self.normalization.as_ref())
    }
}

struct PowerSeries;

impl Solver for PowerSeries {
    fn solve<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        tolerance: f64,
        ceiling: f64,
    ) -> Result<Vec<f64>, Error> {
        let mut first_rung = 1;
        if pairs.len() >= 4 * PILOT {
            let pilot: Vec<Pair> =
                (0..PILOT).map(|i| pairs[(2 * i + 1) * pairs.len() / (2 * PILOT)]).collect();
            let mut rungs: Vec<usize> = climb(sweep, &pilot, 0, tolerance, ceiling)?
                .iter()
                .map(|solved| solved.rung)
                .collect();
            rungs.sort_unstable();
            first_rung = rungs[PILOT * 3 / 4];
        }
        Ok(climb(sweep, pairs, first_rung, tolerance, ceiling)?
            .iter()
            .map(|solved| solved.value)
            .collect())
    }
}

#[derive(Clone, Copy, Default)]
struct Solved {
    value: f64,
    rung: usize,
}

impl Solution {
    /// The factor by which an error, relative to k where it was made, can have grown at the end.
    fn growth(&self) -> f64 {
        // When k falls, an error keeps its size. When k rises again, the error rises with it.
        let above_the_end = self.peak / self.value.abs().max(1.0);
        above_the_end * self.fall.max(above_the_end)
    }

    /// Whether k may have risen or fallen unseen: inside the cells, or below its own rounding.
    fn hides_its_course(&self, epsilon: f64) -> bool {
        self.steepness > STEEP || epsilon * self.peak > ROUGHLY_RIGHT
    }
}

/// Solves each pair at ever higher rungs, from `first_rung`, until it is accurate.
fn climb<T: Real>(
    sweep: &Sweep<'_, T>,
    pairs: &[Pair],
    first_rung: usize,
    tolerance: f64,
    ceiling: f64,
) -> Result<Vec<Solved>, Error> {
    let epsilon: f64 = T::epsilon().into();
    let mut solved = vec![Solved::default(); pairs.len()];
    let mut open: Vec<usize> = (0..pairs.len()).collect();
    let mut previous: Vec<Option<Solution>> = vec![None; pairs.len()];
    let mut suspects = Vec::new();
    let mut rung = first_rung;
    while !open.is_empty() {
        let degree = DEGREES[rung.min(DEGREES.len() - 1)];
        let refinement = 1 << rung.saturating_sub(DEGREES.len() - 1);
        let batch: Vec<Pair> = open.iter().map(|&index| pairs[index]).collect();
        let too_fine = |pair: &&Pair| {
            let cells = (sweep.cells(pair) * refinement * refinement) as f64;
            refinement > FINEST || (refinement > 1 && cells > MOST_REFINED_CELLS)
        };
        if let Some(pair) = batch.iter().find(too_fine) {
            return Err(Error::Accuracy(pair.x, pair.y));
        }
        let outputs = sweep.solve(&Goursat { degree }, refinement, &batch)?;
        for (index, solution) in std::mem::take(&mut open).into_iter().zip(Solution::all(&outputs))
        {
            let Pair { x, y } = pairs[index];
            let Solution { value, truncation, .. } = solution;
            let error = truncation * solution.growth();
            // Each swing of a path that goes to and fro rounds alike.
            let rounding = epsilon * solution.growth() * (1.0 + solution.swings).powi(2);
            // Where the estimates cannot be trusted, two rungs must agree.
            let below = previous[index].replace(solution);
            let change = match below {
                _ if !solution.hides_its_course(epsilon) => 0.0,
                Some(below) => (value - below.value).abs() / value.abs().max(1.0),
                None => f64::INFINITY,
            };
            let is_confirmed = change <= tolerance;
            let had_converged = below.is_some_and(|below| below.truncation <= epsilon);
            // Without a ceiling an overflow is reported. Below one, it is the series that has failed.
            let overflows = !value.is_finite() && ceiling.is_infinite();
            let is_huge =
                value > ceiling && [error, rounding, change].iter().all(|&own| own < ROUGHLY_RIGHT);
            let can_improve = !value.is_finite()
                || (error > tolerance && truncation > epsilon)
                || (!is_confirmed && !had_converged);
            if overflows || is_huge {
                solved[index] = Solved { value: f64::INFINITY, rung };
            } else if can_improve {
                open.push(index);
            } else if !is_confirmed && x != y {
                return Err(Error::Accuracy(x, y));
            } else if !is_confirmed || (rounding > tolerance && x == y) {
                return Err(Error::Rounding(x));
            } else {
                solved[index] = Solved { value, rung };
                if rounding > tolerance {
                    suspects.extend([x, y]);
                }
            }
        }
        rung += 1;
    }
    // Two sound signatures may well be nearly orthogonal. It is a path that cancels itself that fails.
    if !suspects.is_empty() {
        suspects.sort_unstable();
        suspects.dedup();
        let norms: Vec<Pair> = suspects.into_iter().map(Pair::twice).collect();
        climb(sweep, &norms, first_rung, tolerance, ceiling)?;
    }
    Ok(solved)
}
