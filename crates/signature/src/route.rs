//! Choosing, by cost, how a batch of signatures is computed.

use crate::Scheme;
use crate::shuffles::Shuffles;
use sigmoments_simd::{Level, Real};
use sigmoments_tensor::Shape;
use std::ops::RangeInclusive;

/// The most coefficients in a lane, unless a stem would leave too little for a tile.
const CACHED: f64 = 65_536.0;
/// The most coefficients in a lane in any case.
const LARGEST: f64 = 4e6;
/// With fewer coefficients in a lane, copying the steps for each stem would outweigh the work.
const SMALLEST: f64 = 250.0;
/// How many vectors' worth of lanes keep a few threads busy.
const ENOUGH_VECTORS: usize = 4;
/// One path with fewer steps than this does not repay cutting up.
pub(crate) const FEWEST_CUT_STEPS: usize = 48;
/// The most coefficients of a signature that is completed by shuffles, which needs it in one lane.
const LARGEST_SHUFFLED: usize = 1 << 20;
/// Below these depths shuffles save little. Above them a word is a difference of so many terms that
/// it loses digits on any path.
const SHUFFLED_DEPTHS: RangeInclusive<usize> = 3..=6;
/// How many steps repay the completion: this many, and two for each term of a word's equation.
const STEPS_PER_COMPLETION: f64 = 16.0;
/// How many steps in all repay the making of the shuffles' tables.
const STEPS_PER_TABLE: usize = 2000;

pub(crate) enum Route {
    /// The signature sees only each path's total increment.
    Increment,
    /// One short path, which would leave the lanes idle.
    Scalars,
    /// A lane carries a path's words that begin with one *stem* of this length, which is normally
    /// 0. Longer stems fill the lanes from few paths, and keep a huge signature in cache.
    Lanes { stem: usize },
    /// A lane carries this many steps of a path, and the results are multiplied together.
    Stretches { steps: usize },
}

impl Scheme {
    pub(crate) fn route<T: Real>(self, level: Level, paths: &[&[T]]) -> Route {
        let channels = self.shape.channels();
        let depth = self.shape.depth();
        let width = level.width::<T>();
        if (channels == 1 && self.order == depth) || depth == 1 {
            return Route::Increment;
        }
        let points = paths.iter().map(|path| path.len()).sum::<usize>() / channels;
        let enough = ENOUGH_VECTORS * width;
        let steps = self.stretch_length(points, width);
        let pieces = paths.len().max(points / steps);
        let shuffled = 2 * pieces >= enough && self.shuffles_pay(pieces, points);
        let stem = if shuffled { 0 } else { self.stem_length(paths.len(), enough) };
        let longest_uncut = (2 * steps).max(FEWEST_CUT_STEPS);
        if stem == 0 && paths.iter().any(|path| path.len() > (longest_uncut + 1) * channels) {
            Route::Stretches { steps }
        } else if stem == 0 && paths.len() == 1 {
            Route::Scalars
        } else {
            Route::Lanes { stem }
        }
    }

    /// The steps in a stretch, if `points` points in all are cut up for vectors of `width` lanes.
    pub(crate) fn stretch_length(self, points: usize, width: usize) -> usize {
        // A join costs about `depth + 2` steps. That is soon repaid while lanes are idle, and only by
        // long stretches once more of them just feed more threads.
        let depth = self.shape.depth();
        let for_one_vector = points.div_ceil(width).max((points * (depth + 2)).isqrt());
        points.div_ceil(ENOUGH_VECTORS * width).max(for_one_vector.min(8 * depth * width))
    }

    /// Whether to step only some words and get the rest by [`Shuffles`], for `points` points in all.
    pub(crate) fn shuffles_pay(self, paths: usize, points: usize) -> bool {
        SHUFFLED_DEPTHS.contains(&self.order)
            && self.order == self.shape.depth()
            && self.shape.size() <= LARGEST_SHUFFLED
            && points >= STEPS_PER_TABLE
            && (points / paths) as f64
                >= STEPS_PER_COMPLETION + 2.0 * Shuffles::terms_per_word(self.shape)
    }

    fn stem_length(self, paths: usize, enough: usize) -> usize {
        let channels = self.shape.channels();
        let depth = self.shape.depth();
        let below = |stem: usize| Shape::count(channels, depth - stem);
        let worth_longer = |&stem: &usize| {
            let too_few = paths * channels.pow(stem as u32) < enough && below(stem + 1) >= SMALLEST;
            below(stem) > LARGEST || (stem + 2 < depth && (below(stem) > CACHED || too_few))
        };
        (0..depth - 1).take_while(worth_longer).count()
    }
}
