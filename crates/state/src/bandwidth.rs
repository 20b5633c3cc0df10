//! Median rules for γ, and sampling that ignores the order of the paths.
//!
//! A permutation test is exact only if what is fitted depends neither on the labels nor on the
//! order of the pooled paths. So paths are put in an order of their own before any is drawn.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use sigmoments_path::{Batch, Coordinate, Path};
use sigmoments_run::stream;
use std::f64::consts::PI;

/// How many distances a median is taken over.
const DISTANCES: usize = 4096;
/// How many of the last bits of a sum may be rounding.
const NOISY_BITS: u32 = 16;

/// Values that differ by less than this share are equal. On a lattice, rounding would otherwise
/// decide how many distances are 0.
const ROUNDING: f64 = 3e-14;

/// Which squared distances γ is the reciprocal median of. The choice can decide a test.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Bandwidth {
    /// Between a path's consecutive points. It sees the fine structure of the steps.
    #[default]
    Consecutive,
    /// Between any two points of the pooled sample. It sees where the paths go.
    Pooled,
}

impl Bandwidth {
    /// One over the median of a few thousand nonzero squared distances in `pooled`.
    ///
    /// Where no path moves, consecutive points give way to pooled ones. If all points are equal,
    /// any γ gives the same kernel, and it is 1.
    pub fn gamma<T: Coordinate>(self, pooled: &Batch<T>) -> f64 {
        let squared = |a: &[T], b: &[T]| {
            let pairs = a.iter().zip(b).map(|(a, b)| (a.widen(), b.widen()));
            let distinct = pairs.filter(|(a, b)| (a - b).abs() > ROUNDING * a.abs());
            distinct.map(|(a, b)| (a - b).powi(2)).sum::<f64>()
        };
        let mut distances: Vec<f64> = match self {
            Self::Consecutive => {
                let steps = canonical_order(pooled)
                    .into_iter()
                    .flat_map(|path| path.points().zip(path.points().skip(1)));
                let moves = steps.filter(|(from, to)| from != to);
                let every = moves.clone().count().div_ceil(DISTANCES);
                // One step from each run of `every`, at a varying place, so no period is favoured.
                let mut stream = stream(0, "bandwidth", 0);
                let mut moves = moves;
                let pick = || {
                    let place = stream.random_range(0..every.max(1) as u64) as usize;
                    let chosen = moves.nth(place);
                    moves.by_ref().take(every.saturating_sub(place + 1)).for_each(drop);
                    chosen
                };
                std::iter::from_fn(pick).map(|(from, to)| squared(from, to)).collect()
            }
            Self::Pooled => {
                let points = sample_points(pooled, DISTANCES, 0);
                let gaps = 1..=(DISTANCES / points.len()).min(points.len() / 2);
                let pairs = gaps.flat_map(|gap| points.iter().zip(points.iter().cycle().skip(gap)));
                pairs.map(|(a, b)| squared(a, b)).collect()
            }
        };
        distances.retain(|&distance| distance > 0.0);
        if distances.is_empty() {
            return if self == Self::Consecutive { Self::Pooled.gamma(pooled) } else { 1.0 };
        }
        let middle = distances.len() / 2;
        distances.select_nth_unstable_by(middle, f64::total_cmp).1.recip().clamp(1e-305, 1e305)
    }
}

/// Up to `count` points of `pooled`, drawn without replacement and in random order. The draw does
/// not depend on the order of the paths.
pub fn sample_points<T: Coordinate>(pooled: &Batch<T>, count: usize, seed: u64) -> Vec<&[T]> {
    if count == 0 {
        return Vec::new();
    }
    let paths = canonical_order(pooled);
    let mut starts = vec![0];
    paths.iter().enumerate().for_each(|(i, path)| starts.push(starts[i] + path.len()));
    let drawn = rand::seq::index::sample(
        &mut stream(seed, "points", 0),
        pooled.points(),
        count.min(pooled.points()),
    );
    let locate = |index| {
        let path = starts.partition_point(|&start| start <= index) - 1;
        paths[path].point(index - starts[path])
    };
    drawn.into_iter().map(locate).collect()
}

/// The paths sorted by a weighted sum of their magnitudes. Unlike a hash, that survives rounding,
/// so the same data in other units is sampled at the same places.
fn canonical_order<T: Coordinate>(pooled: &Batch<T>) -> Vec<Path<'_, T>> {
    let key = |path: &Path<'_, T>| {
        let weights =
            (1u32..).map(|i| f64::from(i.wrapping_mul(i).wrapping_mul(0x9E37_79B9)) / 1e20);
        path.values()
            .iter()
            .zip(weights)
            .map(|(value, weight)| value.widen().abs() * weight)
            .sum::<f64>()
    };
    // Paths on a lattice can tie, and rounding would then decide. Roots do not tie on a lattice.
    let rounded = |path: &Path<'_, T>| key(path).to_bits() >> NOISY_BITS;
    let tie_break = |path: &Path<'_, T>| {
        let weighted = path
            .values()
            .iter()
            .zip(2u32..)
            .map(|(value, i)| value.widen() * (f64::from(i) + PI).sqrt());
        weighted.sum::<f64>()
    };
    let mut keyed: Vec<_> = pooled.iter().map(|path| (rounded(&path), path)).collect();
    keyed.sort_by(|(a, x), (b, y)| {
        a.cmp(b).then_with(|| tie_break(x).total_cmp(&tie_break(y))).then(x.len().cmp(&y.len()))
    });
    keyed.into_iter().map(|(_, path)| path).collect()
}
