//! Where a series is cut, so that all windows begin at one phase of any cycle.

use std::ops::Range;

/// A series gives up points to share the others' phase only if it keeps this many windows.
const WINDOWS_TO_SPARE: usize = 4;
/// If at most one beat in this many is missing, windows go by the clock. With more, as when a
/// market is closed overnight, they would often be nearly empty.
const FEW_MISSING: usize = 10;

/// The points of each window of a series of more than `steps` steps, counted off from `first`.
pub(super) fn by_count(points: usize, first: usize, steps: usize) -> Vec<Range<usize>> {
    (first..points - steps).step_by(steps).map(|first| first..first + steps + 1).collect()
}

/// The same for a series with these `beats`. Each window begins a multiple of `steps` from `origin`.
pub(super) fn in_phase(beats: &[i64], origin: i64, steps: usize) -> Vec<Range<usize>> {
    let points = beats.len();
    let lag = origin.wrapping_sub(beats[0]).rem_euclid(steps as i64) as usize;
    if (points - 1 - lag) / steps < WINDOWS_TO_SPARE {
        return by_count(points, 0, steps);
    }
    let span = beats[points - 1].abs_diff(beats[0]) as usize;
    if span > points + points / FEW_MISSING {
        return by_count(points, lag, steps);
    }
    let mut last = 0;
    let window = |nominal: Range<usize>| {
        let before =
            |offset: usize| beats.partition_point(|&beat| beat.abs_diff(beats[0]) < offset as u64);
        let own = before(nominal.start).max(last)..before(nominal.end);
        last = own.end - 1;
        (own.len() > 1).then_some(own)
    };
    by_count(span.max(steps) + 1, lag, steps).into_iter().filter_map(window).collect()
}
