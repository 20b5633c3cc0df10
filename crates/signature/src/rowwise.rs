//! Applies one function of ring values to many rows, a row to a lane.

use crate::Error;
use sigmoments_run::Run;
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Real, Task};
use sigmoments_tensor::Scalars;

/// The most memory that a thread spends on lanes. Larger rows are done one at a time.
const LANE_BYTES: usize = 64 << 20;

pub(crate) trait RowFunction: Sync {
    /// The number of values in a result.
    fn width(&self) -> usize;
    /// The number of values of scratch space.
    fn scratch(&self) -> usize;
    /// A short row may be lengthened by repeating this many of its last values.
    fn padding(&self) -> usize;
    /// Arithmetic operations per input value, roughly.
    fn cost(&self) -> f64;
    /// Must be `#[inline(always)]`.
    fn apply<A: Arithmetic>(
        &self,
        ring: A,
        row: &[A::Value],
        scratch: &mut [A::Value],
        out: &mut [A::Value],
    );
}

/// Writes the function of each of `rows` to `out`, row after row.
pub(crate) fn map_rows<T: Real, F: RowFunction>(
    name: &'static str,
    function: &F,
    rows: &[&[T]],
    out: &mut [T],
    run: Run<'_>,
) -> Result<(), Error> {
    let level = Level::current();
    let longest = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    let bytes =
        (longest + function.scratch() + function.width()) * level.width::<T>() * size_of::<T>();
    let lanes = if rows.len() > 1 && bytes <= LANE_BYTES { level.width::<T>() } else { 1 };
    let mut order: Vec<_> = out.chunks_mut(function.width()).enumerate().collect();
    order.sort_by_key(|(index, _)| std::cmp::Reverse(rows[*index].len()));
    let (indices, mut places): (Vec<_>, Vec<_>) = order.into_iter().unzip();

    let row_cost = longest as f64 * function.cost();
    let per_task = ((1e5 / row_cost) as usize).max(1).next_multiple_of(lanes);
    let stage = run.stage(name, rows.len());
    let tasks = indices.chunks(per_task).zip(places.chunks_mut(per_task));
    stage.share(row_cost * rows.len() as f64, tasks, <()>::default, |(), (indices, places)| {
        if lanes > 1 {
            level.run(InLanes { function, rows, indices, places });
        } else {
            let mut scratch = vec![T::zero(); function.scratch()];
            for (&index, place) in indices.iter().zip(&mut *places) {
                function.apply(Scalars::default(), rows[index], &mut scratch, place);
            }
        }
        match places
            .iter()
            .position(|place| !place.iter().fold(true, |all, value| all & value.is_finite()))
        {
            Some(position) => Err(Error::Overflow { path: indices[position] }),
            None => Ok(stage.advance(indices.len())?),
        }
    })
}

struct InLanes<'a, 'out, T, F> {
    function: &'a F,
    rows: &'a [&'a [T]],
    /// Longest first.
    indices: &'a [usize],
    places: &'a mut [&'out mut [T]],
}

impl<T: Real, F: RowFunction> Task<T> for InLanes<'_, '_, T, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let mut input = vec![lanes.zero(); self.rows[self.indices[0]].len()];
        let mut scratch = vec![lanes.zero(); self.function.scratch()];
        let mut rows = Vec::new();
        let mut out = vec![lanes.zero(); self.function.width()];
        for (indices, places) in
            self.indices.chunks(lanes.width()).zip(self.places.chunks_mut(lanes.width()))
        {
            input.truncate(self.rows[indices[0]].len());
            rows.clear();
            rows.extend(indices.iter().map(|&index| self.rows[index]));
            lanes.gather(
                &rows,
                self.function.padding(),
                input.iter_mut().map(|vector| vector.as_mut_slice()),
            );
            self.function.apply(lanes, &input, &mut scratch, &mut out);
            lanes.scatter(&out, places, 1);
        }
    }
}
