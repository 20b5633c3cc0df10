//! The gradient of the low-rank kernel. From a path's final features, its steps are undone in turn.

use super::{BLOCK, LowRankKernel};
use crate::gradient::through_features;
use crate::{Differentiable, Error, Gradient, Objective};
use nalgebra::{DMatrix, DMatrixView};
use sigmoments_path::{Batch, Path};
use sigmoments_run::Run;
use sigmoments_simd::{Isa, Lanes, Level, Real, Task};

impl<T: Real> Differentiable<T> for LowRankKernel {
    fn differentiate(
        &self,
        objective: &Objective<'_, T>,
        run: Run<'_>,
    ) -> Result<Gradient<T>, Error> {
        let width = self.dimension();
        let samples = objective.samples.iter().map(|sample| sample.cast());
        let samples = samples.collect::<Result<Vec<Batch>, _>>()?;
        let shrunken = samples.iter().map(|sample| self.shrunken_rows(sample, run));
        let shrunken = shrunken.collect::<Result<Vec<_>, _>>()?;
        let mut features = shrunken.clone();
        features.iter_mut().try_for_each(|rows| self.normalize(rows, run))?;
        let tables: Vec<_> = features.iter().map(Vec::as_slice).collect();
        let (value, cotangents) = through_features(objective, &tables, width, run)?;

        let reversal = Reversal {
            kernel: self,
            signs: self.signs.transpose(),
            wants_gamma: objective.wanted.gamma,
        };
        let mut gradients = vec![Vec::new(); samples.len()];
        let mut log_gamma = 0.0;
        for (index, sample) in
            samples.iter().enumerate().filter(|(index, _)| objective.needs_sample(*index))
        {
            let by_path =
                run.map("low-rank gradient", sample.len(), self.path_cost(sample), |path| {
                    let row = path * width..(path + 1) * width;
                    let features = shrunken[index][row.clone()].to_vec();
                    reversal.of_path(sample.path(path), features, cotangents[index][row].to_vec())
                })?;
            for (by_points, by_log_gamma) in by_path {
                gradients[index].extend(by_points);
                log_gamma += by_log_gamma;
            }
        }
        objective.finish(value, gradients, log_gamma)
    }
}

struct Reversal<'a> {
    kernel: &'a LowRankKernel,
    /// The kernel's signs, transposed.
    signs: DMatrix<f64>,
    wants_gamma: bool,
}

impl Reversal<'_> {
    /// The derivatives by a path's values and by ln γ, from its shrunken `row` and the cotangents of
    /// its features.
    fn of_path(
        &self,
        path: Path<'_>,
        mut row: Vec<f64>,
        mut of_row: Vec<f64>,
    ) -> Result<(Vec<f64>, f64), Error> {
        let kernel = self.kernel;
        let shrink = std::mem::replace(&mut row[0], 1.0);
        if let Some(normalization) = &kernel.normalization {
            normalization.pull_back(shrink, &kernel.levels(), &row, &mut of_row)?;
        }
        let root = (kernel.rank as f64).sqrt();
        row.iter_mut().for_each(|value| *value *= root);
        of_row.iter_mut().for_each(|value| *value /= root);

        let channels = path.channels();
        let dimension = self.signs.nrows();
        let mut gradient = vec![0.0; path.values().len()];
        let mut log_gamma = 0.0;
        let mut of_next_step = vec![0.0; dimension];
        for (index, out) in gradient.chunks_mut(BLOCK * channels).enumerate().rev() {
            let first = index * BLOCK;
            let mut projected =
                &kernel.signs * self.steps(path, first, out.len() / channels, shrink);
            Level::current().run(Undo {
                kernel,
                projected: projected.as_mut_slice(),
                levels: &mut row[1..],
                of_levels: &mut of_row[1..],
            });
            let mut of_features = &self.signs * projected * shrink;
            if first == 0 && !kernel.basepoint {
                of_features.column_mut(0).fill(0.0);
            }
            // A point ends one step and begins the next.
            for of_step in of_features.as_mut_slice().chunks_exact_mut(dimension).rev() {
                for (own, next) in of_step.iter_mut().zip(&mut of_next_step) {
                    (*own, *next) = (*own - *next, *own);
                }
            }
            let points = &path.values()[first * channels..][..out.len()];
            match &kernel.map {
                Some(map) => {
                    map.pull_back(points, of_features.as_slice(), out)?;
                    if self.wants_gamma {
                        log_gamma += map.by_log_gamma(points, of_features.as_slice())?;
                    }
                }
                None => out.copy_from_slice(of_features.as_slice()),
            }
        }
        Ok((gradient, log_gamma))
    }

    /// The shrunken steps in state features that end at `count` points from `first`, a column each.
    fn steps(&self, path: Path<'_>, first: usize, count: usize, shrink: f64) -> DMatrix<f64> {
        let dimension = self.signs.nrows();
        let mut features = vec![0.0; (count + 1) * dimension];
        let is_start = first == 0;
        let points = path.slice(first.saturating_sub(1)..first + count);
        self.kernel.map_points(points.values(), &mut features[usize::from(is_start) * dimension..]);
        if is_start && !self.kernel.basepoint {
            features.copy_within(dimension..2 * dimension, 0);
        }
        let features = DMatrixView::from_slice(&features, dimension, count + 1);
        (features.columns(1, count) - features.columns(0, count)) * shrink
    }
}

/// The adjoint of `Advance`. It takes each step out of the levels, from the lowest up, and replaces
/// the step's projections by their cotangents.
struct Undo<'a> {
    kernel: &'a LowRankKernel,
    projected: &'a mut [f64],
    levels: &'a mut [f64],
    of_levels: &'a mut [f64],
}

impl Task<f64> for Undo<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, _: Lanes<S, f64>) {
        let &LowRankKernel { depth, order, rank, .. } = self.kernel;
        let part = |index: usize| index * rank..(index + 1) * rank;
        // Horner's partial sum before each factor, and the adjoint of the current one.
        let mut partials = vec![0.0; depth * rank];
        let mut of_partial = vec![0.0; rank];
        let mut of_step = vec![0.0; depth * rank];
        for step in self.projected.chunks_exact_mut(depth * rank).rev() {
            of_step.fill(0.0);
            for level in 1..=depth {
                let lowest = level.saturating_sub(order);
                match lowest {
                    0 => partials[part(0)].fill(1.0),
                    _ => partials[part(lowest)].copy_from_slice(&self.levels[part(lowest - 1)]),
                }
                for below in lowest..level - 1 {
                    let weight = 1.0 / (level - below) as f64;
                    let (partial, next) = partials[below * rank..].split_at_mut(rank);
                    let inputs = step[part(below)].iter().zip(&self.levels[part(below)]);
                    for ((next, partial), (delta, value)) in
                        next.iter_mut().zip(&*partial).zip(inputs)
                    {
                        *next = partial * delta * weight + value;
                    }
                }
                let own = part(level - 1);
                let factors = partials[own.clone()].iter().zip(&step[own.clone()]);
                for (value, (partial, delta)) in self.levels[own.clone()].iter_mut().zip(factors) {
                    *value -= partial * delta;
                }

                of_partial.copy_from_slice(&self.of_levels[own]);
                for below in (lowest..level).rev() {
                    let weight = 1.0 / (level - below) as f64;
                    let factors = partials[part(below)].iter().zip(&step[part(below)]);
                    let adjoints = of_partial.iter_mut().zip(&mut of_step[part(below)]);
                    for ((of_partial, of_delta), (partial, delta)) in adjoints.zip(factors) {
                        *of_delta += *of_partial * weight * partial;
                        *of_partial *= weight * delta;
                    }
                    if below > 0 {
                        let of_level = self.of_levels[part(below - 1)].iter_mut();
                        of_level.zip(&of_partial).for_each(|(sum, term)| *sum += term);
                    }
                }
            }
            step.copy_from_slice(&of_step);
        }
    }
}
