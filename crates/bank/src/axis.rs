//! The times at which paths are compared with each other.

use crate::robust::{median, quantile};
use serde::{Deserialize, Serialize};
use sigmoments_path::{Batch, Path};
use std::ops::Range;

/// If this share of the paths start at the earliest time, the times are on one clock, and the others
/// only missed their first visits. Otherwise each path's time counts from its own start.
const SHARED_START: f64 = 0.75;
/// A start this share of a gap late is still on time. A whole gap is rather another way of counting.
const JITTER: f64 = 0.75;
/// The axis ends where all but the longest tenth of the paths have ended.
const REACHED: f64 = 0.9;
/// Times that differ by less than this share of the axis are one.
const SAME_TIME: f64 = 1e-7;
/// Paths follow one schedule if they have at most this many times as many distinct times in all as
/// a long one has points.
const ONE_SCHEDULE: f64 = 2.0;

/// Time, cut into *cells*. Where paths follow one schedule, a cell has one or a few of its times.
/// Otherwise each holds about one point of a typical path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Axis {
    /// Whether time counts from each path's start.
    pub is_from_start: bool,
    /// The first and the last time in each cell.
    cells: Vec<[f64; 2]>,
    /// The latest time that belongs to each cell.
    limits: Vec<f64>,
}

impl Axis {
    /// The axis of `paths`, with at most this many cells.
    pub fn fit(paths: &Batch, most_cells: usize) -> Self {
        let origin = Self::shared_start(std::slice::from_ref(paths));
        let is_from_start = origin.is_none();
        let clock = Self { is_from_start, ..Self::default() };
        let end = quantile(paths.iter().map(|path| clock.time(path, path.steps())), REACHED);
        let slack = SAME_TIME * (end - origin.unwrap_or(0.0));
        let times = clock.distinct_times(paths, end + slack, slack);

        let lengths = || paths.lengths().map(|length| length as f64);
        let ends = |cell: &[(f64, usize)]| [cell[0].0, cell[cell.len() - 1].0];
        let cells = if times.len() as f64 <= ONE_SCHEDULE * quantile(lengths(), REACHED) {
            times.chunks(times.len().div_ceil(most_cells)).map(ends).collect()
        } else {
            let count = (median(lengths()) as usize).min(most_cells);
            evenly_filled(&times, count).map(ends).collect()
        };
        Self::of_cells(is_from_start, cells, slack)
    }

    /// The earliest time in all `samples`, if nearly all the paths of each begin at about that time.
    pub fn shared_start(samples: &[Batch]) -> Option<f64> {
        let paths = || samples.iter().flat_map(Batch::iter);
        let earliest = paths().map(|path| path.time(0)).min_by(f64::total_cmp)?;
        let gap = median(paths().map(|path| path.duration() / path.steps().max(1) as f64));
        let begins_there = |sample: &Batch| {
            let on_time = sample.iter().filter(|path| path.time(0) - earliest <= JITTER * gap);
            on_time.count() as f64 >= SHARED_START * sample.len() as f64
        };
        samples.iter().all(begins_there).then_some(earliest)
    }

    /// `count` even times from the start to `duration`.
    pub(crate) fn even(duration: f64, count: usize) -> Self {
        let gap = duration / (count - 1).max(1) as f64;
        Self::of_cells(true, (0..count).map(|cell| [cell as f64 * gap; 2]).collect(), gap / 2.0)
    }

    fn of_cells(is_from_start: bool, cells: Vec<[f64; 2]>, slack: f64) -> Self {
        let between = cells.windows(2).map(|pair| pair[0][1].midpoint(pair[1][0]));
        let limits = between.chain(cells.last().map(|last| last[1] + slack)).collect();
        Self { is_from_start, cells, limits }
    }

    /// The times up to `end` in order, each with its number of points.
    fn distinct_times(&self, paths: &Batch, end: f64, slack: f64) -> Vec<(f64, usize)> {
        let mut times: Vec<(f64, usize)> = Vec::new();
        let mut schedule = 0;
        for path in paths.iter() {
            // Most paths repeat the times of the one before, and then add nothing to sort.
            let own = (0..path.len()).map(|point| self.time(path, point));
            if !own.clone().zip(&times[schedule..]).all(|(time, known)| time == known.0) {
                schedule = times.len();
            }
            times.extend(own.skip(times.len() - schedule).map(|time| (time, 0)));
            times[schedule..][..path.len()].iter_mut().for_each(|(_, count)| *count += 1);
        }
        times.retain(|&(time, _)| time <= end);
        times.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        times.dedup_by(|later, kept| {
            let is_same = later.0 - kept.0 <= slack;
            kept.1 += usize::from(is_same) * later.1;
            is_same
        });
        times
    }

    /// The number of cells.
    pub fn count(&self) -> usize {
        self.cells.len()
    }

    /// The time of a point on this axis.
    pub fn time(&self, path: Path<'_>, point: usize) -> f64 {
        if self.is_from_start { path.since_start(point) } else { path.time(point) }
    }

    /// The cell of each point of `path`, up to the last that is on the axis.
    pub fn cells_of(&self, path: Path<'_>) -> impl Iterator<Item = usize> + Clone {
        let mut cell = 0;
        (0..path.len()).map_while(move |point| {
            let time = self.time(path, point);
            cell += self.limits[cell..].iter().take_while(|&&limit| limit < time).count();
            (cell < self.count()).then_some(cell)
        })
    }

    /// The first and the last time in some `cells`.
    ///
    /// # Panics
    /// If there are no such cells.
    pub fn span(&self, cells: Range<usize>) -> [f64; 2] {
        [self.cells[cells.start][0], self.cells[cells.end - 1][1]]
    }

    /// Laid out (cell, channel), the mean of the observed values of the `chosen` paths. It is NaN
    /// where they have none.
    pub fn means(&self, paths: &Batch, chosen: impl Fn(usize) -> bool) -> Vec<f64> {
        let channels = paths.channels();
        let mut sums = vec![(0.0, 0.0); self.count() * channels];
        for (index, path) in paths.iter().enumerate().filter(|&(index, _)| chosen(index)) {
            let filled = filled_in(paths, index);
            for (point, cell) in self.cells_of(path).enumerate() {
                for (channel, value) in path.point(point).iter().enumerate() {
                    if filled.is_none_or(|filled| !filled[point * channels + channel]) {
                        let (sum, count) = &mut sums[cell * channels + channel];
                        *sum += value;
                        *count += 1.0;
                    }
                }
            }
        }
        sums.iter().map(|(sum, count)| sum / count).collect()
    }

    pub(crate) fn is_whole(&self) -> bool {
        !self.cells.is_empty() && self.cells.len() == self.limits.len()
    }
}

/// Whether each value of one path was filled in, if any of the batch's were.
pub fn filled_in(paths: &Batch, path: usize) -> Option<&[bool]> {
    let points = paths.points_of(path);
    Some(&paths.missing()?.filled[points.start * paths.channels()..points.end * paths.channels()])
}

/// `times` in about `count` runs with equally many points.
fn evenly_filled(times: &[(f64, usize)], count: usize) -> impl Iterator<Item = &[(f64, usize)]> {
    let total: usize = times.iter().map(|(_, points)| points).sum();
    let mut before = 0;
    let runs: Vec<usize> = times
        .iter()
        .map(|(_, points)| {
            before += points;
            (2 * before - points) * count / (2 * total)
        })
        .collect();
    let mut rest = times;
    let sizes: Vec<usize> = runs.chunk_by(|a, b| a == b).map(<[usize]>::len).collect();
    sizes.into_iter().filter_map(move |size| rest.split_off(..size))
}
