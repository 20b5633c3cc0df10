//! Runs a recursion over the grid of each pair of paths.
//!
//! A lane carries a pair. With too few pairs for that, the lanes and the threads share each pair's
//! grid, in [`bands`].

mod bands;
mod reverse;

pub(crate) use reverse::Sums;

use crate::Error;
use crate::layout::Pair;
use crate::recursion::{Edges, Recursion};
use sigmoments_run::{Run, Stage};
use sigmoments_simd::{Buffer, Level, Real};
use sigmoments_state::{Lift, Record, Span, Strip, Strips};
use std::ops::Range;

/// The most columns in a block, which with its carries then stays in the first-level cache.
const BLOCK: usize = 63;
/// About how many arithmetic operations a thread takes at a time.
const TASK_COST: f64 = 1e6;

pub(crate) struct Sweep<'a, T> {
    pub lift: &'a Lift<'a, T>,
    /// The factor on each path's increments.
    pub scales: Vec<f64>,
    level: Level,
    stage: Stage<'a>,
}

/// One run of one recursion.
#[derive(Clone, Copy)]
struct Job<'a, T> {
    sweep: &'a Sweep<'a, T>,
    recursion: &'a dyn Recursion<T>,
    /// Each step is cut into this many equal ones.
    refinement: usize,
}

/// One thread's scratch space.
struct Worker<'a, T> {
    strips: Strips<'a, T>,
    rows: Buffer<T>,
    columns: Buffer<T>,
    refined: Buffer<T>,
    spans: [Vec<Span>; 2],
}

impl<T> Worker<'_, T> {
    /// Gives each of `width` lanes the spans of its rows and its columns.
    fn aim(&mut self, width: usize, spans: impl Fn(usize) -> [Span; 2]) {
        for (side, own) in self.spans.iter_mut().enumerate() {
            own.clear();
            own.extend((0..width).map(|lane| spans(lane)[side]));
        }
    }
}

impl<'a, T: Real> Sweep<'a, T> {
    /// Prepares for about this many `cells` in all.
    pub fn new(lift: &'a Lift<'a, T>, cells: f64, run: Run<'a>) -> Self {
        let stage = run.stage("Gram matrix", cells as usize);
        Self { lift, scales: vec![1.0; lift.steps().len()], level: Level::current(), stage }
    }

    pub fn cells(&self, pair: &Pair) -> usize {
        self.lift.steps()[pair.x] * self.lift.steps()[pair.y]
    }

    fn all_cells(&self, pairs: &[Pair]) -> usize {
        pairs.iter().map(|pair| self.cells(pair)).sum()
    }

    /// The steps of the smallest grid that holds each of `pairs`.
    fn enclosing(&self, pairs: &[Pair]) -> [usize; 2] {
        let steps = self.lift.steps();
        pairs.iter().fold([0, 0], |[rows, columns], pair| {
            [steps[pair.x].max(rows), steps[pair.y].max(columns)]
        })
    }

    /// The recursion's outputs for each pair, pair after pair.
    pub fn solve(
        &self,
        recursion: &dyn Recursion<T>,
        refinement: usize,
        pairs: &[Pair],
    ) -> Result<Vec<f64>, Error> {
        let job = Job { sweep: self, recursion, refinement };
        let mut out = vec![0.0; pairs.len() * recursion.outputs()];
        if job.bands_pay(pairs) {
            job.by_bands(pairs, &mut out)?;
        } else {
            job.by_pairs(pairs, &mut out)?;
        }
        Ok(out)
    }
}

impl<'a, T: Real> Job<'a, T> {
    fn width(self) -> usize {
        self.sweep.level.width::<T>()
    }

    fn cell_cost(self) -> f64 {
        self.sweep.lift.cell_cost() + self.recursion.cell_cost() * self.refinement.pow(2) as f64
    }

    /// The carry values of one step of the rows, and of the columns.
    fn carry_sizes(self) -> [usize; 2] {
        self.recursion.carry_sizes().map(|size| size * self.refinement)
    }

    fn span(self, path: usize, first: usize) -> Span {
        Span { path, first, scale: self.sweep.scales[path] / self.refinement as f64 }
    }

    fn worker(self) -> Worker<'a, T> {
        let strips = Strips::new(self.sweep.lift, self.sweep.level);
        Worker {
            strips,
            rows: Buffer::default(),
            columns: Buffer::default(),
            refined: Buffer::default(),
            spans: Default::default(),
        }
    }

    /// Gives the worker zero carries for a grid of `size` steps.
    fn begin(self, worker: &mut Worker<'_, T>, size: [usize; 2]) {
        worker.rows.zeroed(size[0] * self.carry_sizes()[0] * self.width());
        worker.columns.zeroed(size[1] * self.carry_sizes()[1] * self.width());
    }

    /// Even blocks of the `columns`, each with a multiple of four points.
    fn blocks(
        self,
        columns: usize,
    ) -> impl DoubleEndedIterator<Item = Range<usize>> + ExactSizeIterator {
        let blocks = columns.div_ceil((BLOCK / self.refinement).max(3)).max(1);
        let block = (columns.div_ceil(blocks) + 1).next_multiple_of(4) - 1;
        (0..columns).step_by(block).map(move |first| first..columns.min(first + block))
    }

    /// Takes the worker's carries across a grid of `size` steps, one block of columns after another.
    fn cross(self, worker: &mut Worker<'_, T>, size: [usize; 2]) -> Result<(), Error> {
        self.blocks(size[1])
            .try_for_each(|steps| self.cross_block(worker, size[0], steps, None, None))
    }

    /// Takes the carries across one block. For going back, `record` keeps the block, and
    /// `checkpoints` the columns' carries before each advance.
    fn cross_block(
        self,
        worker: &mut Worker<'_, T>,
        row_steps: usize,
        steps: Range<usize>,
        record: Option<&mut Record<T>>,
        mut checkpoints: Option<&mut Vec<T>>,
    ) -> Result<(), Error> {
        if steps.start > 0 {
            self.sweep.stage.advance(0)?;
        }
        let [row_carry, column_carry] = self.carry_sizes().map(|size| size * self.width());
        let columns = &mut worker.columns[steps.start * column_carry..steps.end * column_carry];
        let mut rows = &mut *worker.rows;
        let mut visit = |strip: Strip<'_, T>| {
            for part in self.parts(strip.rows) {
                let rows = rows.split_off_mut(..part.len() * row_carry).unwrap_or_default();
                if let Some(checkpoints) = &mut checkpoints {
                    checkpoints.extend_from_slice(columns);
                }
                let strip = self.refined(strip, part, &mut worker.refined);
                self.recursion.advance(self.sweep.level, strip, rows, columns);
            }
        };
        let [of_rows, of_columns] = &worker.spans;
        worker.strips.for_each(of_rows, row_steps, of_columns, steps, record, &mut visit);
        Ok(())
    }

    /// The rows of a strip that the recursion takes at a time: all, or one if they are refined.
    fn parts(self, rows: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let together = if self.refinement == 1 { rows.max(1) } else { 1 };
        (0..rows).step_by(together).map(move |first| first..first + together)
    }

    /// One of the [`parts`](Self::parts) of a strip, with each cell cut into equal ones.
    fn refined<'s>(
        self,
        strip: Strip<'s, T>,
        part: Range<usize>,
        room: &'s mut Buffer<T>,
    ) -> Strip<'s, T> {
        if self.refinement == 1 {
            return strip;
        }
        let width = self.width();
        let values = room.resize(strip.row_len * self.refinement);
        let cells = strip.row(part.start).chunks_exact(width);
        let cells = cells.flat_map(|cell| std::iter::repeat_n(cell, self.refinement));
        values
            .chunks_exact_mut(width)
            .zip(cells)
            .for_each(|(copy, cell)| copy.copy_from_slice(cell));
        Strip { values, stride: 0, rows: self.refinement, row_len: values.len() }
    }

    /// Reads the results of each of `width` lanes from the final carries of the rows and columns.
    fn finish(self, [rows, columns]: [&[T]; 2], width: usize, out: &mut [f64]) {
        let total = &mut vec![0.0; self.recursion.carry_sizes()[0] * width];
        for carry in rows.chunks_exact(total.len()) {
            total.iter_mut().zip(carry).for_each(|(sum, &value)| *sum += value.into());
        }
        for (lane, out) in out.chunks_exact_mut(self.recursion.outputs()).enumerate() {
            self.recursion.finish(Edges { rows, columns, total, lane, width }, out);
        }
    }

    /// The cost of crossing all of `pairs`, and how many of them make a task.
    fn share_out(self, pairs: &[Pair]) -> (f64, usize) {
        let cost = (self.sweep.all_cells(pairs) + 10 * pairs.len()) as f64 * self.cell_cost();
        let per_task = (TASK_COST / cost * pairs.len() as f64) as usize;
        (cost, per_task.max(1).next_multiple_of(self.width()))
    }

    /// Puts one of `pairs` in each lane, with zero carries, and returns the size of their grid.
    fn load(self, worker: &mut Worker<'_, T>, pairs: &[Pair]) -> [usize; 2] {
        let size = self.sweep.enclosing(pairs);
        self.begin(worker, size);
        // Spare lanes repeat the last pair.
        worker.aim(self.width(), |lane| {
            let pair = pairs[lane.min(pairs.len() - 1)];
            [self.span(pair.x, 0), self.span(pair.y, 0)]
        });
        size
    }

    fn by_pairs(self, pairs: &[Pair], out: &mut [f64]) -> Result<(), Error> {
        let sweep = self.sweep;
        let width = self.width();
        let outputs = self.recursion.outputs();
        let (cost, per_task) = self.share_out(pairs);
        let tasks = pairs.chunks(per_task).zip(out.chunks_mut(per_task * outputs));
        sweep.stage.share(
            cost,
            tasks,
            || self.worker(),
            |worker, (pairs, out)| {
                for (pairs, out) in pairs.chunks(width).zip(out.chunks_mut(width * outputs)) {
                    let size = self.load(worker, pairs);
                    self.cross(worker, size)?;
                    self.finish([&worker.rows, &worker.columns], width, out);
                }
                Ok(sweep.stage.advance(sweep.all_cells(pairs))?)
            },
        )
    }
}
