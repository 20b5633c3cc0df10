//! The untruncated signature kernel of Theorem 7.7.

use crate::layout::{Layout, Pair};
use crate::path_kernel::normalized_range;
use crate::recursion::{DEGREES, Goursat};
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
    let (mut open, mut suspects): (Vec<usize>, Vec<usize>) =
        ((0..pairs.len()).collect(), Vec::new());
    let mut rung = first_rung;
    while !open.is_empty() {
        let degree = DEGREES[rung.min(DEGREES.len() - 1)];
        let refinement = 1 << rung.saturating_sub(DEGREES.len() - 1);
        let batch: Vec<Pair> = open.iter().map(|&index| pairs[index]).collect();
        let too_fine = |pair: &&Pair| {
            refinement > 1024
                || (refinement > 1
                    && (sweep.cells(pair) * refinement * refinement) as f64 > MOST_REFINED_CELLS)
        };
        if let Some(pair) = batch.iter().find(too_fine) {
            return Err(Error::Accuracy(pair.x, pair.y));
        }
        let results = sweep.solve(&Goursat { degree }, refinement, &batch)?;
        for (index, &[value, error, peak]) in
            std::mem::take(&mut open).into_iter().zip(results.as_chunks().0)
        {
            // Where k has fallen back from a peak, errors have grown on the way up and on the way down.
            let growth = (peak / value.abs().max(1.0)).max(1.0).powi(2);
            let Pair { x, y } = pairs[index];
            if !value.is_finite() || (value > ceiling && growth < 2.0) {
                solved[index] = Solved { value: f64::INFINITY, rung };
            } else if error * growth > tolerance && error > epsilon {
                open.push(index);
            } else if epsilon * growth > tolerance && x == y {
                return Err(Error::Rounding(x));
            } else {
                solved[index] = Solved { value, rung };
                suspects.extend([x, y].into_iter().filter(|_| epsilon * growth > tolerance));
            }
        }
        rung += 1;
    }
    // Two sound signatures may well be nearly orthogonal. It is a path that cancels itself that fails.
    if !suspects.is_empty() {
        suspects.sort_unstable();
        suspects.dedup();
        climb(
            sweep,
            &suspects.into_iter().map(Pair::twice).collect::<Vec<_>>(),
            first_rung,
            tolerance,
            ceiling,
        )?;
    }
    Ok(solved)
}
