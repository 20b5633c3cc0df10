//! Which channels, lags and stretches are looked at. With many channels, each gets fewer.

use super::Variant;
use super::descriptor::Scope;
use crate::Standard;
use sigmoments_path::Batch;
use std::ops::RangeInclusive;

/// Up to this many channels, every pair is looked at.
const ALL_PAIRS: usize = 24;
/// Beyond it, each channel is paired with this many that follow it.
const NEIGHBOURS: usize = 2;
/// Up to this many channels, each is looked at in detail.
const FEW_CHANNELS: usize = 8;
/// A lag, horizon or part must fit into a path this many times.
const REPEATS: usize = 3;
/// In few channels, the most leads in all: lags times ordered pairs.
const MOST_LEADS: usize = 280;
/// The fewest steps in which a cycle is looked for.
const SHORTEST_SPAN: usize = 8;
/// Each horizon of a variance ratio is this many times the last.
const HORIZON_FACTOR: usize = 4;

/// How closely each channel is looked at.
struct Detail {
    longest_lag: usize,
    longest_lead: usize,
    /// The steps over which a periodogram is taken.
    longest_span: usize,
    /// How often a path is halved for its shortest stretches.
    halvings: u32,
}

const FINE: Detail = Detail { longest_lag: 24, longest_lead: 24, longest_span: 128, halvings: 4 };
const COARSE: Detail = Detail { longest_lag: 4, longest_lead: 1, longest_span: 16, halvings: 2 };

/// The size of a sample, as far as it decides the summaries.
pub(super) struct Extent {
    /// Those of a median path.
    pub steps: usize,
    channels: usize,
    grid: usize,
    has_times: bool,
    has_gaps: bool,
    detail: Detail,
}

type Variants = Vec<(Variant, f64)>;

impl Extent {
    pub fn new(standard: &Standard, paths: &Batch) -> Self {
        Self {
            steps: standard.length - 1,
            channels: standard.channels(),
            grid: standard.axis.count(),
            has_gaps: paths.missing().is_some(),
            has_times: paths.times().is_some(),
            detail: if standard.channels() <= FEW_CHANNELS { FINE } else { COARSE },
        }
    }

    pub fn channels(&self, scope: Scope) -> Vec<[usize; 2]> {
        let reach = if self.channels <= ALL_PAIRS { self.channels } else { NEIGHBOURS };
        let partners = |a: usize| (a + 1..self.channels.min(a + 1 + reach)).map(move |b| [a, b]);
        let pairs = (0..self.channels).flat_map(partners);
        match scope {
            Scope::Times if !self.has_times => Vec::new(),
            Scope::Gaps if !self.has_gaps => Vec::new(),
            Scope::Path | Scope::Times => vec![[0, 0]],
            Scope::Channel | Scope::Gaps => {
                (0..self.channels).map(|channel| [channel; 2]).collect()
            }
            Scope::Pair => pairs.collect(),
            Scope::OrderedPair => pairs.flat_map(|[a, b]| [[a, b], [b, a]]).collect(),
        }
    }
}

pub(super) fn single(_: &Extent) -> Variants {
    vec![(Variant::Single, 1.0)]
}

/// Short lags are the likelier ones.
fn falling(lags: RangeInclusive<usize>) -> Variants {
    lags.map(|lag| (Variant::Lag(lag), 1.0 / lag as f64)).collect()
}

pub(super) fn later_lags(extent: &Extent) -> Variants {
    falling(2..=(extent.steps / REPEATS).min(extent.detail.longest_lag))
}

pub(super) fn leads(extent: &Extent) -> Variants {
    let affordable = (MOST_LEADS / extent.channels(Scope::OrderedPair).len().max(1)).max(1);
    falling(1..=(extent.steps / REPEATS).min(extent.detail.longest_lead).min(affordable))
}

pub(super) fn horizons(extent: &Extent) -> Variants {
    let horizons = std::iter::successors(Some(HORIZON_FACTOR), |last| Some(HORIZON_FACTOR * last));
    let fitting = horizons.take_while(|horizon| REPEATS * horizon <= extent.steps);
    fitting.map(|horizon| (Variant::Lag(horizon), 1.0)).collect()
}

pub(super) fn cycles(extent: &Extent) -> Variants {
    let span = extent.steps.min(extent.detail.longest_span);
    let counts = (1..=span / 2).filter(|_| span >= SHORTEST_SPAN);
    counts.map(|cycles| (Variant::Cycle { cycles, span }, 1.0)).collect()
}

/// Half-overlapping stretches, with the same weight for each width.
pub(super) fn stretches(extent: &Extent) -> Variants {
    let grid = extent.grid;
    let mut widths: Vec<usize> =
        (1..=extent.detail.halvings).map(|halvings| grid.div_ceil(1 << halvings)).collect();
    widths.dedup();
    let of_width = |width: usize| {
        let last = (grid - width).div_ceil(width.div_ceil(2));
        let stretch =
            move |index| Variant::Stretch { first: index * (grid - width) / last.max(1), width };
        (0..=last).map(move |index| (stretch(index), 1.0 / (last + 1) as f64))
    };
    widths.into_iter().flat_map(of_width).collect()
}

/// Halves, quarters and eighths, with the same weight for each size.
pub(super) fn parts(extent: &Extent) -> Variants {
    let of_size = |parts: usize| {
        (0..parts).map(move |part| (Variant::Part { part, parts }, 1.0 / parts as f64))
    };
    [2, 4, 8]
        .into_iter()
        .filter(|parts| REPEATS * parts <= extent.steps)
        .flat_map(of_size)
        .collect()
}
