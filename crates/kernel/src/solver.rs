//! What the untruncated and the branched kernel share: both solve an equation to a tolerance, and
//! both are dilated by scaling the increments.

use crate::Error;
use crate::layout::{Layout, Pair};
use crate::sweep::Sweep;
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
    /// The kernel of each pair under the sweep's scales, to a relative `tolerance`. Values that
    /// overflow, or surely exceed `ceiling`, are infinite.
    fn solve<T: Real>(
        &self,
        sweep: &Sweep<'_, T>,
        pairs: &[Pair],
        tolerance: f64,
        ceiling: f64,
    ) -> Result<Vec<f64>, Error>;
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
    // In one channel only the total increment counts. All else would cancel, at a cost in digits.
    if let Some(samples) = lift.linear()
        && samples[0].channels() == 1
        && solver.is_adaptive()
        && lift.steps().iter().any(|&steps| steps > 1)
    {
        let ends = samples
            .iter()
            .flat_map(Batch::iter)
            .map(|path| [path.point(0)[0], path.point(path.steps())[0]]);
        let lines = Batch::from_paths(1, ends)?;
        return evaluate(
            solver,
            &State::Linear.lift(&[&lines], false)?,
            layout,
            normalization,
            tolerance,
            run,
        );
    }
    let tolerance = tolerance.max(256.0 * T::epsilon().into());
    let mut sweep = Sweep::new(lift, layout, run);
    if let Some(normalization) = normalization {
        dilate(solver, &mut sweep, normalization, tolerance / 4.0)?;
    }
    let solve = |pairs: &[Pair]| solver.solve(&sweep, pairs, tolerance, f64::INFINITY);
    Ok(layout.assemble(lift.steps(), 1, solve)?.remove(0))
}

/// Sets each path's scale to its λ. All the searches share each round of the solver.
fn dilate<T: Real>(
    solver: &impl Solver,
    sweep: &mut Sweep<'_, T>,
    normalization: &Normalization,
    tolerance: f64,
) -> Result<(), Error> {
    let start =
        |radius: &f64| Search::new(normalization, (2.0 / radius).max(f64::MIN_POSITIVE), tolerance);
    let mut searches: Vec<Search<'_>> = sweep.lift.radii().iter().map(start).collect();
    let mut open: Vec<Pair> = (0..searches.len()).map(Pair::twice).collect();
    open.sort_by_key(|pair| std::cmp::Reverse(sweep.cells(pair)));
    // Above this norm ψ is at its limit, and the norm's digits no longer matter.
    let at_limit = |&norm: &f64| {
        normalization.target(norm).is_ok_and(|psi| psi >= normalization.bound() * (1.0 - tolerance))
    };
    let ceiling = (3..300).map(|power| 10f64.powi(power)).find(at_limit).unwrap_or(f64::INFINITY);
    loop {
        sweep.scales = searches.iter().map(Search::lambda).collect();
        open.retain(|pair| !searches[pair.x].is_done());
        if open.is_empty() {
            return Ok(());
        }
        for (pair, norm) in open.iter().zip(solver.solve(sweep, &open, tolerance / 2.0, ceiling)?) {
            searches[pair.x].observe(norm).map_err(|error| match error {
                sigmoments_normalization::Error::NoRoot => Error::Accuracy(pair.x, pair.x),
                other => other.into(),
            })?;
        }
    }
}
