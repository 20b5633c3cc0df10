//! Applies the adjoint of one function to many rows, a row to a lane.

use crate::Error;
use sigmoments_path::Batch;
use sigmoments_run::{Run, limits};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Real, Task, Vector};
use sigmoments_tensor::Scalars;

/// The most memory that a thread spends on lanes. Larger rows are done one at a time.
const LANE_BYTES: usize = 512 << 20;
/// About how many arithmetic operations a thread takes at a time.
const TASK_COST: f64 = 5e5;

pub(crate) trait RowAdjoint: Sync {
    /// What a thread keeps from row to row.
    type Room<A: Arithmetic>;
    /// A short row may be lengthened by repeating this many of its last values.
    fn padding(&self) -> usize;
    /// Arithmetic operations per value of a row, roughly.
    fn cost(&self) -> f64;
    /// About how many values the room holds, for rows of up to `longest` values.
    fn room_size(&self, longest: usize) -> usize;
    /// Must be `#[inline(always)]`.
    fn room<A: Arithmetic>(&self, ring: A, longest: usize) -> Self::Room<A>;
    /// Writes all of `out`, and may use up the `cotangent`. Must be `#[inline(always)]`.
    fn reverse<A: Arithmetic>(
        &self,
        ring: A,
        room: &mut Self::Room<A>,
        row: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    );
}

/// A function's argument, the cotangent of its result, and the place for the adjoint's result.
pub(crate) struct Reversal<'a, T> {
    pub row: &'a [T],
    pub cotangent: &'a [T],
    pub out: &'a mut [T],
}

pub(crate) fn reverse_rows<T: Real, F: RowAdjoint>(
    function: &F,
    mut reversals: Vec<Reversal<'_, T>>,
    run: Run<'_>,
) -> Result<(), Error> {
    reversals.sort_by_key(|reversal| std::cmp::Reverse(reversal.row.len()));
    let Some(Reversal { row, cotangent, out }) = reversals.first() else { return Ok(()) };
    let size = row.len() + cotangent.len() + out.len() + function.room_size(row.len());
    let what = || "the gradient of one path".to_owned();
    limits::fit::<T>(size as f64, what, "lower the depth, or shorten the paths")?;
    let level = Level::current();
    let fits = size * level.width::<T>() * size_of::<T>() <= LANE_BYTES;
    let lanes = if reversals.len() > 1 && fits { level.width::<T>() } else { 1 };

    let row_cost = row.len() as f64 * function.cost();
    let per_task = ((TASK_COST / row_cost) as usize).max(1).next_multiple_of(lanes);
    let cost = row_cost * reversals.len() as f64;
    let stage = run.stage("gradients", reversals.len());
    stage.share(cost, reversals.chunks_mut(per_task), <()>::default, |(), reversals| {
        if lanes > 1 {
            level.run(InLanes { function, reversals });
        } else {
            let ring = Scalars::default();
            let mut room = function.room(ring, reversals[0].row.len());
            for Reversal { row, cotangent, out } in &mut *reversals {
                function.reverse(ring, &mut room, row, &mut cotangent.to_vec(), out);
            }
        }
        Ok(stage.advance(reversals.len())?)
    })
}

/// Writes the cotangents of each path's steps, each in the place of the point at which it ends.
pub(crate) fn reverse_paths<T: Real>(
    function: &impl RowAdjoint,
    paths: &[&[T]],
    cotangents: &[T],
    mut out: &mut [T],
    run: Run<'_>,
) -> Result<(), Error> {
    let cotangents = cotangents.chunks_exact(cotangents.len() / paths.len());
    let reversals = paths.iter().zip(cotangents).map(|(&row, cotangent)| {
        let own = out.split_off_mut(..row.len()).unwrap_or_default();
        Reversal { row, cotangent, out: &mut own[function.padding()..] }
    });
    reverse_rows(function, reversals.collect(), run)
}

/// The gradient by the values of `batch`. `fill` writes the cotangent of each step in the place of
/// the point at which it ends, and leaves 0 at each path's first point.
pub(crate) fn from_steps<T: Real>(
    batch: &Batch<T>,
    fill: impl FnOnce(&mut [T]) -> Result<(), Error>,
) -> Result<Vec<T>, Error> {
    let mut gradient = vec![T::zero(); batch.values().len()];
    fill(&mut gradient)?;
    let cells = std::cell::Cell::from_mut(&mut gradient[..]).as_slice_of_cells();
    for (arriving, leaving) in cells.iter().zip(&cells[batch.channels()..]) {
        arriving.set(arriving.get() - leaving.get());
    }
    finite(gradient)
}

pub(crate) fn finite<T: Real>(gradient: Vec<T>) -> Result<Vec<T>, Error> {
    let is_finite = gradient.iter().fold(true, |all, value| all & value.is_finite());
    if is_finite { Ok(gradient) } else { Err(Error::Gradient) }
}

struct InLanes<'a, 'rows, T, F> {
    function: &'a F,
    /// Longest first.
    reversals: &'a mut [Reversal<'rows, T>],
}

impl<T: Real, F: RowAdjoint> Task<T> for InLanes<'_, '_, T, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let first = &self.reversals[0];
        let mut room = self.function.room(lanes, first.row.len());
        let mut input = vec![lanes.zero(); first.row.len()];
        let mut cotangent = vec![lanes.zero(); first.cotangent.len()];
        let mut out = vec![lanes.zero(); first.out.len()];
        for group in self.reversals.chunks_mut(lanes.width()) {
            input.truncate(group[0].row.len());
            out.truncate(group[0].out.len());
            let rows: Vec<_> = group.iter().map(|reversal| reversal.row).collect();
            lanes.gather(
                &rows,
                self.function.padding(),
                input.iter_mut().map(Vector::as_mut_slice),
            );
            let rows: Vec<_> = group.iter().map(|reversal| reversal.cotangent).collect();
            lanes.gather(&rows, 0, cotangent.iter_mut().map(Vector::as_mut_slice));
            self.function.reverse(lanes, &mut room, &input, &mut cotangent, &mut out);
            let mut places: Vec<_> = group.iter_mut().map(|reversal| &mut *reversal.out).collect();
            lanes.scatter(&out, &mut places, 1);
        }
    }
}
