//! Runs a recursion and then its adjoint over the grid of each pair of paths, a pair to a lane.
//!
//! A small grid is recorded on the way out. A large one is computed again on the way back, a block
//! of columns at a time.

use super::{BLOCK, Job, Sweep, Worker};
use crate::Error;
use crate::layout::Pair;
use crate::recursion::{Retreat, Reversible};
use sigmoments_path::Coordinate;
use sigmoments_run::limits;
use sigmoments_simd::{Buffer, Real};
use sigmoments_state::{Pullback, Record};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The most bytes of a grid that a thread records whole. Past the caches, reading them back is no
/// faster than computing them again.
const RECORDED_BYTES: usize = 12 << 20;
/// Going out and back costs about this many times the way out.
const ROUND_TRIP: f64 = 3.0;

/// Given a pair's place in the list and its outputs, writes their cotangents. They start at zero.
pub(crate) type Seed<'a> = &'a (dyn Fn(usize, &[f64], &mut [f64]) + Sync);

/// The derivatives of some sum over pairs, for each path that has any.
#[derive(Default)]
pub(crate) struct Sums(pub BTreeMap<usize, PathSum>);

#[derive(Default)]
pub(crate) struct PathSum {
    /// By the path's values, with any basepoint as the first point.
    pub by_points: Vec<f64>,
    /// By the logarithm of the path's scale.
    pub by_log_scale: f64,
}

impl Sums {
    /// Adds `factor(path)` times each path's sum in `other`.
    pub fn add(&mut self, other: Self, factor: impl Fn(usize) -> f64) {
        for (path, term) in other.0 {
            let factor = factor(path);
            let sum = self.0.entry(path).or_default();
            sum.by_points.resize(term.by_points.len(), 0.0);
            sum.by_points
                .iter_mut()
                .zip(term.by_points)
                .for_each(|(sum, own)| *sum += factor * own);
            sum.by_log_scale += factor * term.by_log_scale;
        }
    }

    pub fn by_log_scale(&self, path: usize) -> f64 {
        self.0.get(&path).map_or(0.0, |sum| sum.by_log_scale)
    }
}

/// Adds up the tasks' sums in the order of the tasks, so that the threads change no digit.
struct InOrder<'a> {
    total: &'a mut Sums,
    next: usize,
    waiting: BTreeMap<usize, Sums>,
}

impl InOrder<'_> {
    fn take(&mut self, task: usize, sums: Sums) {
        self.waiting.insert(task, sums);
        while let Some(sums) = self.waiting.remove(&self.next) {
            self.total.add(sums, |_| 1.0);
            self.next += 1;
        }
    }
}

/// One thread's scratch space.
struct Reverser<'a, T> {
    worker: Worker<'a, T>,
    pullback: Pullback<'a, T>,
    /// One for each block, or one for all in turn.
    tapes: Vec<Tape<T>>,
    /// The rows' carries before each block.
    row_checkpoints: Vec<T>,
    adjoints: [Buffer<T>; 2],
    /// The cotangents of a refined strip.
    refined: Buffer<T>,
    scratch: Buffer<T>,
}

#[derive(Default)]
struct Tape<T> {
    record: Record<T>,
    column_checkpoints: Vec<T>,
}

#[derive(Clone, Copy)]
struct RoundTrip<'a, T> {
    job: Job<'a, T>,
    recursion: &'a dyn Reversible<T>,
}

impl<T: Real> Sweep<'_, T> {
    /// Like [`solve`](Self::solve), and adds the derivatives that `seed` asks for to `sums`.
    pub fn reverse(
        &self,
        recursion: &dyn Reversible<T>,
        refinement: usize,
        pairs: &[Pair],
        seed: Seed<'_>,
        sums: &mut Sums,
    ) -> Result<Vec<f64>, Error> {
        let job = Job { sweep: self, recursion, refinement };
        let trip = RoundTrip { job, recursion };
        trip.check_size(self.enclosing(pairs))?;
        let width = job.width();
        let outputs = recursion.outputs();
        let mut out = vec![0.0; pairs.len() * outputs];
        let (cost, per_task) = job.share_out(pairs);
        let tasks = pairs.chunks(per_task).zip(out.chunks_mut(per_task * outputs)).enumerate();
        let in_order = Mutex::new(InOrder { total: sums, next: 0, waiting: BTreeMap::new() });
        self.stage.share(
            ROUND_TRIP * cost,
            tasks,
            || trip.reverser(),
            |reverser, (task, (pairs, out))| {
                let reverser = reverser.as_mut().map_err(|error| error.clone())?;
                let mut sums = Sums::default();
                let vectors = pairs.chunks(width).zip(out.chunks_mut(width * outputs));
                for (index, (pairs, out)) in vectors.enumerate() {
                    let first = task * per_task + index * width;
                    let seed = |lane, outputs: &_, cotangents: &mut _| {
                        seed(first + lane, outputs, cotangents)
                    };
                    trip.run(reverser, pairs, &seed, out, &mut sums)?;
                }
                in_order.lock().unwrap_or_else(PoisonError::into_inner).take(task, sums);
                Ok::<_, Error>(self.stage.advance(self.all_cells(pairs))?)
            },
        )?;
        Ok(out)
    }
}

impl<'a, T: Real> RoundTrip<'a, T> {
    fn reverser(self) -> Result<Reverser<'a, T>, Error> {
        Ok(Reverser {
            worker: self.job.worker(),
            pullback: Pullback::new(self.job.sweep.lift, self.job.sweep.level)?,
            tapes: Vec::new(),
            row_checkpoints: Vec::new(),
            adjoints: Default::default(),
            refined: Buffer::default(),
            scratch: Buffer::default(),
        })
    }

    /// About how many values a lane's tape holds for each cell.
    fn taped_per_cell(self) -> usize {
        let checkpoints = if self.recursion.undoes() { 0 } else { self.job.carry_sizes()[1] };
        2 + if self.job.refinement == 1 { checkpoints / 4 } else { checkpoints }
    }

    fn check_size(self, [rows, columns]: [usize; 2]) -> Result<(), Error> {
        let job = self.job;
        let breadth = job.blocks(columns).next().map_or(0, |block| block.len()) as f64;
        let mut values = rows as f64 * breadth * self.taped_per_cell() as f64;
        if !self.recursion.undoes() {
            let row_checkpoints = job.blocks(columns).len() as f64 * rows as f64;
            let scratch = 2.0 * breadth * job.refinement as f64;
            values += (row_checkpoints + scratch) * job.carry_sizes()[0] as f64;
        }
        let what = || format!("the gradient of two paths of {rows} and {columns} steps");
        limits::fit::<T>(
            values * job.width() as f64,
            what,
            "use shorter paths or the truncated kernel",
        )?;
        Ok(())
    }

    /// Goes out and back with one vector of `pairs`.
    fn run(
        self,
        reverser: &mut Reverser<'_, T>,
        pairs: &[Pair],
        seed: Seed<'_>,
        out: &mut [f64],
        sums: &mut Sums,
    ) -> Result<(), Error> {
        let job = self.job;
        let size = job.load(&mut reverser.worker, pairs);
        let bytes = size[0] * size[1] * self.taped_per_cell() * job.width() * size_of::<T>();
        let is_kept = bytes <= RECORDED_BYTES || size[1] <= BLOCK / job.refinement;
        let blocks: Vec<Range<usize>> = job.blocks(size[1]).collect();
        let tapes = if is_kept { blocks.len() } else { 1 };
        reverser.tapes.resize_with(tapes.max(reverser.tapes.len()), Tape::default);

        reverser.row_checkpoints.clear();
        for (index, steps) in blocks.iter().cloned().enumerate() {
            if !self.recursion.undoes() {
                reverser.row_checkpoints.extend_from_slice(&reverser.worker.rows);
            }
            if is_kept {
                self.record(&mut reverser.worker, size[0], steps, &mut reverser.tapes[index])?;
            } else {
                job.cross_block(&mut reverser.worker, size[0], steps, None, None)?;
            }
        }
        job.finish([&reverser.worker.rows, &reverser.worker.columns], job.width(), out);

        let factors = self.sow(&mut reverser.adjoints[0], size[0], out, seed);
        if size.contains(&0) || factors.iter().all(|&factor| factor == 0.0) {
            return Ok(());
        }
        let [rows, columns] = &reverser.worker.spans;
        reverser.pullback.begin([rows, columns], size);
        for (index, steps) in blocks.into_iter().enumerate().rev() {
            if !is_kept {
                self.record_again(reverser, size[0], index, steps.clone())?;
            }
            self.go_back(reverser, index, if is_kept { index } else { 0 }, steps);
        }
        harvest(&reverser.pullback, pairs, &factors, sums);
        Ok(())
    }

    fn record(
        self,
        worker: &mut Worker<'_, T>,
        rows: usize,
        steps: Range<usize>,
        tape: &mut Tape<T>,
    ) -> Result<(), Error> {
        tape.column_checkpoints.clear();
        let checkpoints = (!self.recursion.undoes()).then_some(&mut tape.column_checkpoints);
        self.job.cross_block(worker, rows, steps, Some(&mut tape.record), checkpoints)
    }

    /// Fills the first tape with the block at `index`, which was not kept.
    fn record_again(
        self,
        reverser: &mut Reverser<'_, T>,
        rows: usize,
        index: usize,
        steps: Range<usize>,
    ) -> Result<(), Error> {
        let Reverser { worker, tapes, row_checkpoints, .. } = reverser;
        if self.recursion.undoes() {
            let [of_rows, of_columns] = &worker.spans;
            let record = Some(&mut tapes[0].record);
            worker.strips.for_each(of_rows, rows, of_columns, steps, record, &mut |_| {});
            return Ok(self.job.sweep.stage.advance(0)?);
        }
        restore(&mut worker.rows, row_checkpoints, index);
        let column_carry = self.job.carry_sizes()[1] * self.job.width();
        worker.columns[steps.start * column_carry..steps.end * column_carry].fill(T::zero());
        self.record(worker, rows, steps, &mut tapes[0])
    }

    /// Sets the adjoints of the rows' final carries. Each lane's are divided by the factor that is
    /// returned for it, which keeps them in the range of `T`. It is 0 if nothing is asked for.
    fn sow(self, of_rows: &mut Buffer<T>, rows: usize, out: &[f64], seed: Seed<'_>) -> Vec<f64> {
        let width = self.job.width();
        let carry = self.recursion.carry_sizes()[0];
        let mut one_row = vec![T::zero(); carry * width];
        let mut factors = Vec::new();
        for (lane, outputs) in out.chunks_exact(self.recursion.outputs()).enumerate() {
            let mut cotangents = vec![0.0; outputs.len()];
            let mut adjoints = vec![0.0; carry];
            seed(lane, outputs, &mut cotangents);
            self.recursion.seed(&cotangents, &mut adjoints);
            let largest =
                adjoints.iter().map(|own| own.abs()).max_by(f64::total_cmp).unwrap_or(0.0);
            if largest != 0.0 {
                let places = one_row[lane..].iter_mut().step_by(width);
                places.zip(adjoints).for_each(|(place, own)| *place = T::of(own / largest));
            }
            factors.push(largest);
        }
        let of_rows = of_rows.resize(rows * self.job.refinement * one_row.len());
        of_rows.chunks_exact_mut(one_row.len()).for_each(|row| row.copy_from_slice(&one_row));
        factors
    }

    /// Takes the adjoints back across the block at `index`, which is on the tape at `tape`.
    fn go_back(
        self,
        reverser: &mut Reverser<'_, T>,
        index: usize,
        tape: usize,
        steps: Range<usize>,
    ) {
        let Self { job, recursion } = self;
        let Reverser { worker, adjoints: [of_rows, of_columns], refined, scratch, .. } = reverser;
        let tape = &reverser.tapes[tape];
        if !recursion.undoes() {
            restore(&mut worker.rows, &reverser.row_checkpoints, index);
        }
        let width = job.width();
        let [row_carry, column_carry] = job.carry_sizes().map(|size| size * width);
        let columns = &mut worker.columns[steps.start * column_carry..steps.end * column_carry];
        let of_columns = of_columns.zeroed(columns.len());
        let mut checkpoints = tape.column_checkpoints.chunks_exact(columns.len());
        let mut end = worker.rows.len();
        reverser.pullback.reverse(&tape.record, &mut |strip, cotangents| {
            for part in job.parts(strip.rows).rev() {
                let rows = end - part.len() * row_carry..end;
                end = rows.start;
                if let Some(checkpoint) = checkpoints.next_back() {
                    columns.copy_from_slice(checkpoint);
                }
                let own = &mut cotangents[part.start * strip.row_len..part.end * strip.row_len];
                let strip = job.refined(strip, part, &mut worker.refined);
                let is_refined = job.refinement > 1;
                let retreat = Retreat {
                    strip,
                    carries: [&mut worker.rows[rows.clone()], columns],
                    adjoints: [&mut of_rows[rows], of_columns],
                    out: if is_refined { refined.resize(strip.rows * strip.row_len) } else { own },
                    scratch,
                };
                recursion.retreat(job.sweep.level, retreat);
                if is_refined {
                    coarsen(refined, job.refinement, width, own);
                }
            }
        });
    }
}

fn restore<T: Real>(carries: &mut [T], checkpoints: &[T], index: usize) {
    carries.copy_from_slice(&checkpoints[index * carries.len()..][..carries.len()]);
}

/// Sums the cotangents of the cells that each cell of a row was cut into. It spoils `fine`.
fn coarsen<T: Real>(fine: &mut [T], refinement: usize, width: usize, out: &mut [T]) {
    let add = |sum: &mut [T], parts: &[T]| {
        for part in parts.chunks_exact(sum.len()) {
            sum.iter_mut().zip(part).for_each(|(sum, &term)| *sum += term);
        }
    };
    let (top, lower) = fine.split_at_mut(out.len() * refinement);
    add(top, lower);
    out.fill(T::zero());
    let cells = out.chunks_exact_mut(width).zip(top.chunks_exact(refinement * width));
    cells.for_each(|(sum, parts)| add(sum, parts));
}

/// Adds each lane's derivatives, times its factor, to those of its two paths.
fn harvest<T: Real>(pullback: &Pullback<'_, T>, pairs: &[Pair], factors: &[f64], sums: &mut Sums) {
    for (lane, (pair, &factor)) in pairs.iter().zip(factors).enumerate() {
        if factor == 0.0 {
            continue;
        }
        for (side, path) in [pair.x, pair.y].into_iter().enumerate() {
            let sum = sums.0.entry(path).or_default();
            sum.by_points.resize(pullback.gradient_len(path), 0.0);
            pullback.add_to(side, lane, factor, &mut sum.by_points);
            sum.by_log_scale += factor * pullback.by_log_scale(lane);
        }
    }
}
