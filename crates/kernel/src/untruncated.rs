//! The untruncated signature kernel of Theorem 7.7.

use crate::layout::{Layout, Pair};
use crate::path_kernel::normalized_range;
use crate::recursion::{DEGREES, Goursat, Solution};
use crate::solver::{self, Goal, MOST_REFINED_CELLS, Solver, check_tolerance};
use crate::sweep::{Sums, Sweep};
use crate::{Differentiable, Error, Gradient, Objective, Pairs, PathKernel};
use nalgebra::DMatrix;
use sigmoments_normalization::Normalization;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::{Liftable, Paths, VectorKernel};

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

impl<T: Real, K: VectorKernel> Differentiable<T> for UntruncatedKernel<K> {
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        let lift = self.state.lift(&objective.samples, self.basepoint)?;
        let normalization = self.normalization.as_ref();
        let (value, sums) = solver::differentiate(
            &PowerSeries,
            &lift,
            objective,
            normalization,
            self.tolerance,
            run,
        )?;
        objective.finish_lifted(value, sums, self.state.argument())
    }
}

struct PowerSeries;

impl Solver for PowerSeries {
    fn solve<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        goal: Goal,
    ) -> Result<Vec<f64>, Error> {
        let solved = solve_from(sweep, pairs, first_rung(sweep, pairs, goal)?, goal)?;
        Ok(solved.iter().map(|solved| solved.value).collect())
    }

    fn reverse<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        weights: &[f64],
        goal: Goal,
        sums: &mut Sums,
    ) -> Result<Vec<f64>, Error> {
        let first_rung = first_rung(sweep, pairs, goal)?;
        let solved = climb(sweep, pairs, first_rung, goal, |attempt| {
            // Only the rung that settles a pair is gone back over.
            let seed = |index: usize, outputs: &[f64], cotangents: &mut [f64]| {
                let is_settled = |solution| {
                    matches!((attempt.judge)(index, solution), Ok(Outcome::Settled { .. }))
                };
                if Solution::all(outputs).all(is_settled) {
                    cotangents[0] = weights[attempt.places[index]];
                }
            };
            sweep.reverse(&attempt.recursion, attempt.refinement, attempt.pairs, &seed, sums)
        })?;
        Ok(solved.iter().map(|solved| solved.value).collect())
    }
}

/// The rung at which most of `pairs` will be accurate, from a few of them.
fn first_rung<T: Real>(sweep: &Sweep<'_, T>, pairs: &[Pair], goal: Goal) -> Result<usize, Error> {
    if pairs.len() < 4 * PILOT {
        return Ok(1);
    }
    let pilot: Vec<Pair> =
        (0..PILOT).map(|i| pairs[(2 * i + 1) * pairs.len() / (2 * PILOT)]).collect();
    let mut rungs: Vec<usize> =
        solve_from(sweep, &pilot, 0, goal)?.iter().map(|solved| solved.rung).collect();
    rungs.sort_unstable();
    Ok(rungs[PILOT * 3 / 4])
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

/// What one rung makes of a pair.
enum Outcome {
    Infinite,
    Open,
    /// A suspect's rounding is harmless only if the norms of both its paths are sound.
    Settled {
        is_suspect: bool,
    },
}

/// Judges a pair's `solution`, given that of the rung `below` if there was one.
fn judge(
    Pair { x, y }: Pair,
    solution: Solution,
    below: Option<Solution>,
    epsilon: f64,
    Goal { tolerance, ceiling }: Goal,
) -> Result<Outcome, Error> {
    let Solution { value, truncation, .. } = solution;
    let error = truncation * solution.growth();
    // Each swing of a path that goes to and fro rounds alike.
    let rounding = epsilon * solution.growth() * (1.0 + solution.swings).powi(2);
    // Where the estimates cannot be trusted, two rungs must agree.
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
        Ok(Outcome::Infinite)
    } else if can_improve {
        Ok(Outcome::Open)
    } else if !is_confirmed && x != y {
        Err(Error::Accuracy(x, y))
    } else if !is_confirmed || (rounding > tolerance && x == y) {
        Err(Error::Rounding(x))
    } else {
        Ok(Outcome::Settled { is_suspect: rounding > tolerance })
    }
}

/// One rung, for the pairs that are still open.
struct Attempt<'a> {
    recursion: Goursat,
    refinement: usize,
    pairs: &'a [Pair],
    /// Where they stand among all the pairs.
    places: &'a [usize],
    /// Judges the solution of the pair at an index.
    judge: &'a (dyn Fn(usize, Solution) -> Result<Outcome, Error> + Sync),
}

fn solve_from<T: Real>(
    sweep: &Sweep<'_, T>,
    pairs: &[Pair],
    first_rung: usize,
    goal: Goal,
) -> Result<Vec<Solved>, Error> {
    climb(sweep, pairs, first_rung, goal, |attempt| {
        sweep.solve(&attempt.recursion, attempt.refinement, attempt.pairs)
    })
}

/// Solves each pair at ever higher rungs, from `first_rung`, until it is accurate.
fn climb<T: Real>(
    sweep: &Sweep<'_, T>,
    pairs: &[Pair],
    first_rung: usize,
    goal: Goal,
    mut solve: impl FnMut(Attempt<'_>) -> Result<Vec<f64>, Error>,
) -> Result<Vec<Solved>, Error> {
    let epsilon: f64 = T::epsilon().into();
    let mut solved = vec![Solved::default(); pairs.len()];
    let mut open: Vec<usize> = (0..pairs.len()).collect();
    // The last solution of each open pair.
    let mut below: Vec<Solution> = Vec::new();
    let mut suspects = Vec::new();
    let mut rung = first_rung;
    while !open.is_empty() {
        let recursion = Goursat { degree: DEGREES[rung.min(DEGREES.len() - 1)] };
        let refinement = 1 << rung.saturating_sub(DEGREES.len() - 1);
        let places = std::mem::take(&mut open);
        let batch: Vec<Pair> = places.iter().map(|&place| pairs[place]).collect();
        let too_fine = |pair: &&Pair| {
            let cells = (sweep.cells(pair) * refinement * refinement) as f64;
            refinement > FINEST || (refinement > 1 && cells > MOST_REFINED_CELLS)
        };
        if let Some(pair) = batch.iter().find(too_fine) {
            return Err(Error::Accuracy(pair.x, pair.y));
        }
        let earlier = std::mem::take(&mut below);
        let judge = &|index: usize, solution| {
            judge(batch[index], solution, earlier.get(index).copied(), epsilon, goal)
        };
        let outputs =
            solve(Attempt { recursion, refinement, pairs: &batch, places: &places, judge })?;
        for (index, (&place, solution)) in places.iter().zip(Solution::all(&outputs)).enumerate() {
            match judge(index, solution)? {
                Outcome::Infinite => solved[place] = Solved { value: f64::INFINITY, rung },
                Outcome::Open => {
                    open.push(place);
                    below.push(solution);
                }
                Outcome::Settled { is_suspect } => {
                    solved[place] = Solved { value: solution.value, rung };
                    if is_suspect {
                        suspects.extend([batch[index].x, batch[index].y]);
                    }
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
        solve_from(sweep, &norms, first_rung, goal)?;
    }
    Ok(solved)
}
