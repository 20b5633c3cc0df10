//! Values so far from all others that they would set every scale, such as a fill value.

use crate::Error;
use sigmoments_path::Batch;

/// What makes a value wild.
struct Rule {
    /// The usual range is that of the paths' extremes, but for one path in this many at each end. So
    /// a spike that many paths have is part of it.
    trimmed: usize,
    /// A wild value lies this many such ranges beyond it.
    ranges: f64,
    /// If more than one value in this many does, they are the data.
    rare: usize,
}

/// A stray cell, and fill values in up to half the paths.
const RULES: [Rule; 2] =
    [Rule { trimmed: 20, ranges: 10.0, rare: 50 }, Rule { trimmed: 2, ranges: 1e9, rare: 10 }];
/// Neighbouring windows share a point, so one wild cell can be in this many paths.
const PATHS_OF_A_CELL: usize = 2;

/// The wildest value, and how many were pulled in.
pub(super) struct Wild {
    pub sample: usize,
    pub path: usize,
    pub point: usize,
    pub channel: usize,
    pub value: f64,
    pub count: usize,
}

/// The usual range of a channel, and how many such ranges beyond it a wild value lies.
#[derive(Clone, Copy)]
struct Fence {
    low: f64,
    high: f64,
    ranges: f64,
}

impl Fence {
    /// From each path's lowest and highest value.
    fn new(rule: &Rule, lows: &mut [f64], highs: &mut [f64]) -> Option<Self> {
        let trimmed = (lows.len() / rule.trimmed).max(PATHS_OF_A_CELL).min((lows.len() - 1) / 2);
        let low = *lows.select_nth_unstable_by(trimmed, f64::total_cmp).1;
        let high = *highs.select_nth_unstable_by(trimmed, |a, b| b.total_cmp(a)).1;
        (low < high).then_some(Self { low, high, ranges: rule.ranges })
    }

    /// Where `value` is pulled in to, if it is wild: one range beyond the usual.
    fn edge(self, value: f64) -> Option<f64> {
        let range = self.high - self.low;
        let is_wild = (value - self.high).max(self.low - value) > self.ranges * range;
        is_wild.then(|| value.clamp(self.low - range, self.high + range))
    }
}

/// The fence that some of `channel`'s values lie beyond, if there is one.
fn fence(samples: &[Batch], channel: usize) -> Option<Fence> {
    let paths = samples.iter().flat_map(Batch::iter);
    let values = paths.clone().flat_map(|path| path.channel(channel));
    let points: usize = samples.iter().map(Batch::points).sum();
    let extremes = paths.map(|path| {
        path.channel(channel).fold((f64::MAX, f64::MIN), |own, v| (own.0.min(v), own.1.max(v)))
    });
    let (mut lows, mut highs): (Vec<f64>, Vec<f64>) = extremes.unzip();
    RULES.iter().find_map(|rule| {
        let fence = Fence::new(rule, &mut lows, &mut highs)?;
        lows.iter().chain(&highs).find_map(|&extreme| fence.edge(extreme))?;
        let wild = values.clone().filter_map(|value| fence.edge(value)).count();
        (wild <= (points / rule.rare).max(PATHS_OF_A_CELL)).then_some(fence)
    })
}

/// Pulls each wild value in to the edge of the others, where it still counts as an extreme.
pub(super) fn pull_in(samples: &mut [Batch]) -> Result<Option<Wild>, Error> {
    let channels = samples[0].channels();
    let fences: Vec<Option<Fence>> = (0..channels).map(|own| fence(samples, own)).collect();
    if fences.iter().all(Option::is_none) {
        return Ok(None);
    }
    let mut wildest = Wild { sample: 0, path: 0, point: 0, channel: 0, value: 0.0, count: 0 };
    for (sample, paths) in samples.iter_mut().enumerate() {
        let mut begun = 0;
        *paths = paths.map_points(channels, |own, point, out| {
            begun += usize::from(point == 0);
            for (channel, (&value, fence)) in own.point(point).iter().zip(&fences).enumerate() {
                let edge = fence.and_then(|fence| fence.edge(value));
                if edge.is_some() && (wildest.count == 0 || value.abs() > wildest.value.abs()) {
                    wildest = Wild { sample, path: begun - 1, point, channel, value, ..wildest };
                }
                wildest.count += usize::from(edge.is_some());
                out.push(edge.unwrap_or(value));
            }
        })?;
    }
    Ok(Some(wildest))
}
