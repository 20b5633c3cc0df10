//! What the untruncated and the branched kernel share: both solve an equation to a tolerance, and
//! both are dilated by scaling the increments.

mod gradient;

pub(crate) use gradient::differentiate;

use crate::Error;
use crate::layout::{Layout, Pair};
use crate::sweep::{Sums, Sweep};
use nalgebra::DMatrix;
use sigmoments_normalization::{Normalization, Search};
use sigmoments_path::Batch;
use sigmoments_run::{Run, require};
use sigmoments_simd::Real;
use sigmoments_state::{Lift, Liftable, State};

/// The most cells of a refined grid. Past it, a pair would take minutes.
pub(crate) const MOST_REFINED_CELLS: f64 = 1e9;

pub(crate) trait Solver {
    /// Whether the result depends on the paths alone, and not on where they are sampled.
    fn is_adaptive(&self) -> bool {
        true
    }
    /// The kernel of each pair under the sweep's scales.
    fn solve<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        goal: Goal,
    ) -> Result<Vec<f64>, Error>;
    /// Like [`solve`](Self::solve), and adds the derivatives of Σ weight · kernel to `sums`. They
    /// are those of the very grids that gave the values. An infinite value has none.
    fn reverse<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        weights: &[f64],
        goal: Goal,
        sums: &mut Sums,
    ) -> Result<Vec<f64>, Error>;
}

/// How well a pair is to be solved.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The relative error allowed.
    pub tolerance: f64,
    /// Values that overflow, or surely exceed this, are infinite.
    pub ceiling: f64,
}

impl Goal {
    /// For a kernel's own values, as near to `tolerance` as `T` allows.
    fn for_values<T: Real>(tolerance: f64) -> Self {
        Self { tolerance: tolerance.max(256.0 * T::epsilon().into()), ceiling: f64::INFINITY }
    }

    /// The tolerance of the search for λ, whose error passes into the values.
    fn for_search(self) -> f64 {
        self.tolerance / 4.0
    }

    /// For the norms that the search asks for.
    fn for_norms(self, normalization: &Normalization) -> Self {
        // Above this norm ψ is at its limit, and the norm's digits no longer matter.
        let limit = normalization.bound() * (1.0 - self.for_search());
        let at_limit = |&norm: &f64| normalization.target(norm).is_ok_and(|psi| psi >= limit);
        let ceiling = (3..300).map(|power| 10f64.powi(power)).find(at_limit);
        Self { tolerance: self.for_search() / 2.0, ceiling: ceiling.unwrap_or(f64::INFINITY) }
    }
}

pub(crate) fn check_tolerance(tolerance: f64) -> Result<(), Error> {
    Ok(require(
        (1e-13..=0.1).contains(&tolerance),
        "the tolerance",
        tolerance,
        "between 1e-13 and 0.1",
    )?)
}

pub(crate) fn evaluate<T: Real>(
    solver: &impl Solver,
    lift: &Lift<'_, T>,
    layout: Layout,
    normalization: Option<&Normalization>,
    tolerance: f64,
    run: Run<'_>,
) -> Result<DMatrix<T>, Error> {
    if let Some(lines) = straightened(solver, lift)? {
        let lift = State::Linear.lift(&[&lines], false)?;
        return evaluate(solver, &lift, layout, normalization, tolerance, run);
    }
    let goal = Goal::for_values::<T>(tolerance);
    let mut sweep = Sweep::new(lift, layout.cells(lift.steps()), run);
    if let Some(normalization) = normalization {
        dilate(solver, &mut sweep, normalization, goal)?;
    }
    Ok(layout.assemble(lift.steps(), 1, |pairs| solver.solve(&sweep, pairs, goal))?.remove(0))
}

/// Each path's two ends, if only they count. That is so in one channel under the linear kernel,
/// where all else would cancel, at a cost in digits.
fn straightened<T: Real>(
    solver: &impl Solver,
    lift: &Lift<'_, T>,
) -> Result<Option<Batch<T>>, Error> {
    let has_turns = lift.steps().iter().any(|&steps| steps > 1);
    match lift.linear() {
        Some(samples) if samples[0].channels() == 1 && solver.is_adaptive() && has_turns => {
            let paths = samples.iter().flat_map(Batch::iter);
            let ends = paths.map(|path| [path.point(0)[0], path.point(path.steps())[0]]);
            Ok(Some(Batch::from_paths(1, ends)?))
        }
        _ => Ok(None),
    }
}

/// Sets each path's scale to its λ, and returns the finished searches. They all share each round
/// of the solver.
fn dilate<'n, T: Real>(
    solver: &impl Solver,
    sweep: &mut Sweep<'_, T>,
    normalization: &'n Normalization,
    goal: Goal,
) -> Result<Vec<Search<'n>>, Error> {
    let start = |radius: &f64| {
        Search::new(normalization, (2.0 / radius).max(f64::MIN_POSITIVE), goal.for_search())
    };
    let mut searches: Vec<Search<'_>> = sweep.lift.radii().iter().map(start).collect();
    let mut open: Vec<Pair> = (0..searches.len()).map(Pair::twice).collect();
    open.sort_by_key(|pair| std::cmp::Reverse(sweep.cells(pair)));
    let goal = goal.for_norms(normalization);
    loop {
        sweep.scales = searches.iter().map(Search::lambda).collect();
        open.retain(|pair| !searches[pair.x].is_done());
        if open.is_empty() {
            return Ok(searches);
        }
        for (pair, norm) in open.iter().zip(solver.solve(sweep, &open, goal)?) {
            searches[pair.x].observe(norm).map_err(|error| match error {
                sigmoments_normalization::Error::NoRoot => Error::Accuracy(pair.x, pair.x),
                other => other.into(),
            })?;
        }
    }
}
