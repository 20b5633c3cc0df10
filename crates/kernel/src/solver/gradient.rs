//! The gradient of a kernel that a [`Solver`] computes.

use super::{Goal, Solver, dilate, straightened};
use crate::layout::Pair;
use crate::sweep::{Sums, Sweep};
use crate::{Error, Objective};
use sigmoments_normalization::{Normalization, Search};
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::{Lift, Liftable, State};

pub(crate) fn differentiate<T: Real>(
    solver: &impl Solver,
    lift: &Lift<'_, T>,
    objective: &Objective<'_, T>,
    normalization: Option<&Normalization>,
    tolerance: f64,
    run: Run<'_>,
) -> Result<(f64, Sums), Error> {
    if let Some(lines) = straightened(solver, lift)? {
        let straight = State::Linear.lift(&[&lines], false)?;
        let (value, mut sums) =
            differentiate(solver, &straight, objective, normalization, tolerance, run)?;
        for (&path, sum) in &mut sums.0 {
            let by_ends = std::mem::replace(&mut sum.by_points, vec![0.0; lift.steps()[path] + 1]);
            sum.by_points[0] += by_ends[0];
            sum.by_points[lift.steps()[path]] += by_ends[1];
        }
        return Ok((value, sums));
    }
    let goal = Goal::for_values::<T>(tolerance);
    let mut sweep = Sweep::new(lift, objective.total(|path| lift.steps()[path] as f64), run);
    let searches = match normalization {
        Some(normalization) => dilate(solver, &mut sweep, normalization, goal)?,
        None => Vec::new(),
    };
    let mut sums = Sums::default();
    let value = objective.sum(lift.steps(), |pairs, weights| match weights {
        Some(weights) => solver.reverse(&sweep, pairs, weights, goal, &mut sums),
        None => solver.solve(&sweep, pairs, goal),
    })?;
    if let Some(normalization) = normalization {
        let is_dilated =
            |&path: &usize| objective.needs_path(path) && searches[path].lambda() < 1.0;
        let pairs = (0..searches.len()).filter(is_dilated).map(Pair::twice).collect();
        through_dilations(solver, sweep, pairs, &searches, normalization, goal, &mut sums)?;
    }
    Ok((value, sums))
}

/// With N(λ) the squared norm, λ solves N(λ) = ψ(N(1)). So ln λ moves by ψ′ dN(1) − dN(λ), over the
/// slope of N in ln λ. This adds that part for each path in `pairs`.
fn through_dilations<T: Real>(
    solver: &impl Solver,
    mut sweep: Sweep<'_, T>,
    mut pairs: Vec<Pair>,
    searches: &[Search<'_>],
    normalization: &Normalization,
    goal: Goal,
    sums: &mut Sums,
) -> Result<(), Error> {
    let goal = goal.for_norms(normalization);
    pairs.sort_by_key(|pair| std::cmp::Reverse(sweep.cells(pair)));
    let mut dilated = Sums::default();
    solver.reverse(&sweep, &pairs, &vec![1.0; pairs.len()], goal, &mut dilated)?;
    let by_norm: Vec<f64> = (0..searches.len())
        .map(|path| sums.by_log_scale(path) / dilated.by_log_scale(path))
        .collect();
    sums.add(dilated, |path| -by_norm[path]);

    let by_undilated = |pair: &Pair| {
        let slope = searches[pair.x].undilated_norm().map_or(0.0, |norm| normalization.slope(norm));
        by_norm[pair.x] * slope
    };
    pairs.retain(|pair| by_undilated(pair) != 0.0);
    let weights: Vec<f64> = pairs.iter().map(by_undilated).collect();
    sweep.scales.fill(1.0);
    solver.reverse(&sweep, &pairs, &weights, goal, sums).map(drop)
}
