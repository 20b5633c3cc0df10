//! Runs a recursion over the grid of each pair of paths.
//!
//! A lane carries a pair. With too few pairs for that, it carries one tile of a pair's grid, and
//! the tiles of each anti-diagonal run side by side.

use crate::Error;
use crate::layout::{Layout, Pair};
use crate::recursion::{Edges, Recursion};
use sigmoments_run::{Run, Stage};
use sigmoments_simd::{Buffer, Isa, Lanes, Level, Real, Task};
use sigmoments_state::{Lift, Span, Strip, Strips};

/// The most columns in a block, which with its states then stays in the first-level cache.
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

impl<'a, T: Real> Sweep<'a, T> {
    pub fn new(lift: &'a Lift<'a, T>, layout: Layout, run: Run<'a>) -> Self {
        let cells = layout.total(|path| lift.steps()[path] as f64);
        let stage = run.stage("Gram matrix", cells as usize);
        Self { lift, scales: vec![1.0; layout.paths()], level: Level::current(), stage }
    }

    pub fn cells(&self, pair: &Pair) -> usize {
        self.lift.steps()[pair.x] * self.lift.steps()[pair.y]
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
        let long =
            |pair: &Pair| self.lift.steps()[pair.x].min(self.lift.steps()[pair.y]) >= 3 * BLOCK;
        if pairs.len() < 4 * self.level.width::<T>() && pairs.iter().any(long) {
            job.by_tiles(pairs, &mut out)?;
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

    /// The state values of one step of the rows, and of the columns.
    fn state_sizes(self) -> [usize; 2] {
        self.recursion.state_sizes().map(|size| size * self.refinement)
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

    /// Gives each lane its spans and zero states for a grid of `size` steps. Spare lanes repeat the first.
    fn begin(
        self,
        worker: &mut Worker<'_, T>,
        lanes: impl Iterator<Item = [Span; 2]>,
        size: [usize; 2],
    ) {
        let [rows, columns] = &mut worker.spans;
        rows.clear();
        columns.clear();
        for [row, column] in lanes {
            rows.push(row);
            columns.push(column);
        }
        rows.resize(self.width(), rows[0]);
        columns.resize(self.width(), columns[0]);
        worker.rows.zeroed(size[0] * self.state_sizes()[0] * self.width());
        worker.columns.zeroed(size[1] * self.state_sizes()[1] * self.width());
    }

    /// Takes the worker's states across a grid of `size` steps, one block of columns after another.
    fn cross(self, worker: &mut Worker<'_, T>, size: [usize; 2]) -> Result<(), Error> {
        let (level, width, refinement) = (self.sweep.level, self.width(), self.refinement);
        let [row_state, column_state] = self.state_sizes().map(|size| size * width);
        // Even blocks, each with a multiple of four points.
        let blocks = size[1].div_ceil((BLOCK / refinement).max(3)).max(1);
        let block = (size[1].div_ceil(blocks) + 1).next_multiple_of(4) - 1;
        for first in (0..size[1]).step_by(block) {
            let steps = first..size[1].min(first + block);
            let columns = &mut worker.columns[steps.start * column_state..steps.end * column_state];
            let (mut rows, refined) = (&mut *worker.rows, &mut worker.refined);
            worker.strips.for_each(
                &worker.spans[0],
                size[0],
                &worker.spans[1],
                steps,
                &mut |strip| {
                    let rows = rows.split_off_mut(..strip.rows * row_state).unwrap_or_default();
                    if refinement == 1 {
                        return self.recursion.advance(level, strip, rows, columns);
                    }
                    for (index, rows) in rows.chunks_exact_mut(row_state).enumerate() {
                        let values = refined.resize(strip.row_len * refinement);
                        let cells = strip
                            .row(index)
                            .chunks_exact(width)
                            .flat_map(|cell| std::iter::repeat_n(cell, refinement));
                        values
                            .chunks_exact_mut(width)
                            .zip(cells)
                            .for_each(|(copy, cell)| copy.copy_from_slice(cell));
                        let strip =
                            Strip { values, stride: 0, rows: refinement, row_len: values.len() };
                        self.recursion.advance(level, strip, rows, columns);
                    }
                },
            );
            if first > 0 {
                self.sweep.stage.advance(0)?;
            }
        }
        Ok(())
    }

    /// Reads the results of each of `width` lanes from the final states of the rows and columns.
    fn finish(self, [rows, columns]: [&[T]; 2], width: usize, out: &mut [f64]) {
        let total = &mut vec![0.0; self.recursion.state_sizes()[0] * width];
        for state in rows.chunks_exact(total.len()) {
            total.iter_mut().zip(state).for_each(|(sum, &value)| *sum += value.into());
        }
        for (lane, out) in out.chunks_exact_mut(self.recursion.outputs()).enumerate() {
            self.recursion.finish(Edges { rows, columns, total, lane, width }, out);
        }
    }

    fn by_pairs(self, pairs: &[Pair], out: &mut [f64]) -> Result<(), Error> {
        let (sweep, width, outputs) = (self.sweep, self.width(), self.recursion.outputs());
        let cells = |pairs: &[Pair]| pairs.iter().map(|pair| sweep.cells(pair)).sum::<usize>();
        let cost = (cells(pairs) + 10 * pairs.len()) as f64 * self.cell_cost();
        let per_task =
            ((TASK_COST / cost * pairs.len() as f64) as usize).max(1).next_multiple_of(width);
        let tasks = pairs.chunks(per_task).zip(out.chunks_mut(per_task * outputs));
        sweep.stage.share(
            cost,
            tasks,
            || self.worker(),
            |worker, (pairs, out)| {
                for (pairs, out) in pairs.chunks(width).zip(out.chunks_mut(width * outputs)) {
                    let steps = sweep.lift.steps();
                    let size = pairs.iter().fold([0, 0], |[rows, columns], pair| {
                        [steps[pair.x].max(rows), steps[pair.y].max(columns)]
                    });
                    self.begin(
                        worker,
                        pairs.iter().map(|pair| [self.span(pair.x, 0), self.span(pair.y, 0)]),
                        size,
                    );
                    self.cross(worker, size)?;
                    self.finish([&worker.rows, &worker.columns], width, out);
                }
                Ok(sweep.stage.advance(cells(pairs))?)
            },
        )
    }

    fn by_tiles(self, pairs: &[Pair], out: &mut [f64]) -> Result<(), Error> {
        let (steps, width) = (self.sweep.lift.steps(), self.width());
        let shorter = pairs.iter().map(|pair| steps[pair.x].min(steps[pair.y])).max().unwrap_or(0);
        let side = BLOCK * (shorter / (12 * width * BLOCK)).clamp(1, 8);
        let [row_tile, column_tile] = self.state_sizes().map(|size| size * side);
        let edge = |path: usize, tile: usize| vec![T::zero(); steps[path].div_ceil(side) * tile];
        let mut edges: Vec<_> =
            pairs.iter().map(|pair| [edge(pair.x, row_tile), edge(pair.y, column_tile)]).collect();

        for diagonal in 0.. {
            let mut tiles = Vec::new();
            for (pair, [rows, columns]) in pairs.iter().zip(&mut edges) {
                let columns = columns.chunks_mut(column_tile).enumerate().take(diagonal + 1).rev();
                let rows = rows.chunks_mut(row_tile).enumerate().skip(diagonal + 1 - columns.len());
                tiles.extend(rows.zip(columns).map(|((i, row), (j, column))| {
                    ([self.span(pair.x, i * side), self.span(pair.y, j * side)], row, column)
                }));
            }
            if tiles.is_empty() {
                break;
            }
            let cost = (tiles.len() * side * side) as f64 * self.cell_cost();
            self.sweep.stage.share(
                cost,
                tiles.chunks_mut(width),
                || self.worker(),
                |worker, tiles| {
                    self.begin(worker, tiles.iter().map(|tile| tile.0), [side; 2]);
                    self.sweep.level.run(Exchange { worker, tiles });
                    self.cross(worker, [side; 2])?;
                    self.sweep.level.run(Exchange { worker, tiles });
                    Ok::<_, Error>(self.sweep.stage.advance(tiles.len() * side * side)?)
                },
            )?;
        }
        for ([rows, columns], out) in
            edges.iter().zip(out.chunks_exact_mut(self.recursion.outputs()))
        {
            self.finish([rows, columns], 1, out);
        }
        Ok(())
    }
}

/// Exchanges each tile's row and column states with its lane of the worker's.
struct Exchange<'a, 'worker, 'edges, T> {
    worker: &'a mut Worker<'worker, T>,
    tiles: &'a mut [([Span; 2], &'edges mut [T], &'edges mut [T])],
}

impl<T: Real> Task<T> for Exchange<'_, '_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let (rows, columns) =
            self.tiles.iter_mut().map(|(_, rows, columns)| (&mut **rows, &mut **columns)).unzip();
        let sides: [(Vec<_>, _); 2] =
            [(rows, &mut self.worker.rows), (columns, &mut self.worker.columns)];
        for (mut own, shared) in sides {
            lanes.exchange(&mut own, shared);
        }
    }
}
