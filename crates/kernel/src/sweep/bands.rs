//! One pair's grid, shared among the lanes and the threads.
//!
//! The rows are cut into *bands*, and a band into one *track* for each lane. The columns are cut
//! into tiles. Each lane runs along its track one tile behind the lane above, from which it takes
//! the columns' carries. The last lane sends them on to the next band, which another thread may run.

use super::{BLOCK, Job, Worker};
use crate::Error;
use crate::layout::Pair;
use sigmoments_simd::Real;
use std::sync::mpsc::{Receiver, Sender, channel};

/// The most rows in a track. Higher ones would leave too few bands for the threads.
const TRACK: usize = 192;
/// What starting a row or a column of a tile costs, in cells.
const MARGIN: usize = 12;
/// How many threads the choice of route reckons with. A constant keeps results the same on any number.
const THREADS: usize = 2;

/// How a grid is cut up.
#[derive(Clone, Copy)]
struct Cuts {
    bands: usize,
    tiles: usize,
    /// The steps down a track, and across a tile.
    size: [usize; 2],
}

impl Cuts {
    fn new([rows, columns]: [usize; 2], width: usize) -> Self {
        let bands = rows.div_ceil(width * TRACK).next_power_of_two();
        // Narrow tiles have more margins, and wide ones keep the lower lanes waiting longer.
        let breadth =
            ((columns * MARGIN / width).isqrt().max(1).next_multiple_of(4) - 1).min(BLOCK);
        let tiles = columns.div_ceil(breadth).max(1);
        Self { bands, tiles, size: [rows.div_ceil(bands * width).max(1), breadth] }
    }
}

/// One thread's task.
struct Band<'a, T> {
    pair: Pair,
    cuts: Cuts,
    first_row: usize,
    /// The columns' carries, a tile at a time. The top band is sent none.
    above: Receiver<Vec<T>>,
    below: Sender<Vec<T>>,
    /// The place for its rows' final carries.
    rows: &'a mut [T],
}

impl<T: Real> Job<'_, T> {
    /// Whether `pairs` are done sooner in bands than with a pair to a lane.
    pub(super) fn bands_pay(self, pairs: &[Pair]) -> bool {
        let sweep = self.sweep;
        let width = self.width();
        let work = |[rows, columns]: [usize; 2]| ((rows + MARGIN) * (columns + MARGIN)) as f64;
        let in_bands = pairs.chunks(1).flat_map(|pair| {
            let Cuts { bands, tiles, size } = Cuts::new(sweep.enclosing(pair), width);
            std::iter::repeat_n((tiles + width - 1) as f64 * work(size), bands)
        });
        let in_lanes = pairs.chunks(width).map(|pairs| work(sweep.enclosing(pairs)));
        pairs.len() < 4 * width && duration(in_bands) < duration(in_lanes)
    }

    pub(super) fn by_bands(self, pairs: &[Pair], out: &mut [f64]) -> Result<(), Error> {
        let sweep = self.sweep;
        let width = self.width();
        let mut right_edges = vec![Vec::new(); pairs.len()];
        let mut bands = Vec::new();
        let mut bottom_edges = Vec::new();
        for (&pair, edge) in pairs.iter().zip(&mut right_edges) {
            let cuts = Cuts::new(sweep.enclosing(&[pair]), width);
            let height = cuts.size[0] * width;
            let (_, mut above) = channel();
            edge.resize(cuts.bands * height * self.carry_sizes()[0], T::zero());
            for (index, rows) in edge.chunks_mut(height * self.carry_sizes()[0]).enumerate() {
                let (below, next) = channel();
                bands.push(Band { pair, cuts, first_row: index * height, above, below, rows });
                above = next;
            }
            bottom_edges.push(above);
        }

        // Tasks start in order, so a band only ever waits for one that is already running.
        let cost =
            pairs.iter().map(|pair| sweep.cells(pair) as f64).sum::<f64>() * self.cell_cost();
        sweep.stage.share(
            cost,
            bands.into_iter(),
            || self.worker(),
            |worker, band| self.run_band(worker, band),
        )?;
        let edges = right_edges.iter().zip(bottom_edges);
        for ((rows, columns), out) in edges.zip(out.chunks_exact_mut(self.recursion.outputs())) {
            self.finish([rows, &columns.iter().flatten().collect::<Vec<_>>()], 1, out);
        }
        Ok(())
    }

    fn run_band(self, worker: &mut Worker<'_, T>, band: Band<'_, T>) -> Result<(), Error> {
        let Band { pair, cuts: Cuts { bands, tiles, size }, first_row, above, below, rows } = band;
        let width = self.width();
        let mut tracks = rows.chunks_mut(size[0] * self.carry_sizes()[0]);
        self.begin(worker, size);
        for turn in 0..tiles + width - 1 {
            // In a (value, lane) layout, a shift by one hands every lane's carries to the next.
            let columns = &mut *worker.columns;
            columns.copy_within(..columns.len() - 1, 1);
            let arriving =
                above.recv().unwrap_or_default().into_iter().chain(std::iter::repeat(T::zero()));
            columns.iter_mut().step_by(width).zip(arriving).for_each(|(to, from)| *to = from);

            // A lane whose turn has not come waits past the path's end, where nothing changes.
            worker.aim(width, |lane| {
                let tile = turn.checked_sub(lane).unwrap_or(tiles);
                [self.span(pair.x, first_row + lane * size[0]), self.span(pair.y, tile * size[1])]
            });
            self.cross(worker, size)?;

            if turn >= width - 1 {
                let leaving = worker.columns[width - 1..].iter().step_by(width).copied();
                // Nobody listens only once the run has failed, which is reported there.
                below.send(leaving.collect()).ok();
            }
            if let Some(finished) = turn.checked_sub(tiles - 1) {
                let carries = worker.rows[finished..].iter().step_by(width);
                tracks.next().into_iter().flatten().zip(carries).for_each(|(to, &from)| *to = from);
            }
            self.sweep.stage.advance(if turn < tiles {
                self.sweep.cells(&pair) / (bands * tiles)
            } else {
                0
            })?;
        }
        Ok(())
    }
}

/// About how long the threads take over `tasks` of these costs.
fn duration(tasks: impl Iterator<Item = f64>) -> f64 {
    let (total, longest) =
        tasks.fold((0.0, 0.0f64), |(total, longest), task| (total + task, longest.max(task)));
    longest.max(total / THREADS as f64)
}
