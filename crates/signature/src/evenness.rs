//! Whether [`Shuffles`](crate::shuffles::Shuffles) are accurate on a path.
//!
//! They give a word as a difference of words with the same letters in other orders, so it inherits
//! the rounding of the largest. That is harmless on a path like a random walk, where all orders are
//! about equally large. It is ruinous where one channel moves before another, as after a basepoint
//! far from the start, and it grows with the depth where a channel oscillates.

use sigmoments_simd::{Arithmetic, Isa, Lanes, Number, Real, Vector};
use sigmoments_tensor::Shape;

/// The number of equal periods in which the channels' movements are compared.
const PERIODS: usize = 4;
/// In each period, a channel's share of its own squared steps must be at least this times the mean
/// share of all channels. A random walk of 100 steps falls short about once in 10,000 times.
const LEAST_SHARE: f64 = 0.25;
/// The most of all movement that one period may hold. Within it, the order is not seen.
const MOST_SHARE: f64 = 0.6;
/// From this depth on, one large step is enough to cost digits.
const JUMP_DEPTH: usize = 5;
/// The most of one channel's squared steps that one period may then hold.
const MOST_OWN_SHARE: f64 = 0.5;
/// From this depth on, the words of an oscillating path differ too much in size.
const OSCILLATION_DEPTH: usize = 4;
/// A channel oscillates if its squared steps add up to this many times its squared range. For a
/// random walk that is about 0.4.
const OSCILLATION: f64 = 3.0;
/// Two channels circle if their level-2 coefficient is this many times the product of their ranges.
const CIRCLING: f64 = 2.0;

/// How one channel has moved, in each lane.
#[derive(Clone, Copy)]
struct Movement<S: Isa, T: Real> {
    squared_steps: [Vector<S, T>; PERIODS],
    lowest: Vector<S, T>,
    highest: Vector<S, T>,
}

/// Watches the paths in the lanes as they take their steps.
pub(crate) struct Evenness<S: Isa, T: Real> {
    lanes: Lanes<S, T>,
    channels: Vec<Movement<S, T>>,
    /// The steps of the longest path.
    steps: usize,
}

impl<S: Isa, T: Real> Evenness<S, T> {
    #[inline(always)]
    pub fn new(lanes: Lanes<S, T>, channels: usize, steps: usize) -> Self {
        let unmoved = Movement {
            squared_steps: [lanes.zero(); PERIODS],
            lowest: lanes.splat(T::infinity()),
            highest: lanes.splat(T::neg_infinity()),
        };
        Self { lanes, channels: vec![unmoved; channels], steps }
    }

    /// Takes in `points`, laid out (point, channel), which begin at step `first`.
    #[inline(always)]
    pub fn watch(&mut self, points: &[Vector<S, T>], first: usize) {
        let channels = self.channels.len();
        let end = first + points.len() / channels - 1;
        for period in 0..PERIODS {
            let edge = |period: usize| (period * self.steps / PERIODS).clamp(first, end) - first;
            let points = &points[edge(period) * channels..(edge(period + 1) + 1) * channels];
            for (channel, movement) in self.channels.iter_mut().enumerate() {
                let Movement { mut lowest, mut highest, .. } = *movement;
                let mut squares = movement.squared_steps[period];
                let mut previous = points[channel];
                for point in points.chunks_exact(channels) {
                    let step = point[channel] - previous;
                    previous = point[channel];
                    squares = step.mul_add(step, squares);
                    lowest = lowest.min(previous);
                    highest = highest.max(previous);
                }
                movement.squared_steps[period] = squares;
                (movement.lowest, movement.highest) = (lowest, highest);
            }
        }
    }

    /// Whether shuffles are accurate in every lane. Of `signature`, only level 2 is read.
    #[inline(always)]
    pub fn allows_shuffles(&self, shape: Shape, signature: &[Vector<S, T>]) -> bool {
        // Each rule is a quantity that must not be negative. A channel that stands still has only
        // zeros in its words, and passes them all.
        let mut margin = self.sharing_margin();
        for (a, own) in self.channels.iter().enumerate() {
            let range = own.highest - own.lowest;
            if shape.depth() >= JUMP_DEPTH {
                for squares in own.squared_steps {
                    margin = margin.min(own.total() * MOST_OWN_SHARE - squares);
                }
            }
            if shape.depth() >= OSCILLATION_DEPTH {
                margin = margin.min(range * range * OSCILLATION - own.total());
                for (b, other) in self.channels.iter().enumerate().skip(a + 1) {
                    let area = signature[shape.child(shape.child(0, a), b)].abs();
                    margin = margin.min(range * (other.highest - other.lowest) * CIRCLING - area);
                }
            }
        }
        margin.as_slice().iter().all(|&margin| margin >= T::zero())
    }

    /// Not negative where the channels move in the same periods, and in more than one.
    #[inline(always)]
    fn sharing_margin(&self) -> Vector<S, T> {
        let tiny = self.lanes.splat(T::min_positive_value());
        let mut moving = self.lanes.zero();
        let mut shares = [self.lanes.zero(); PERIODS];
        for movement in &self.channels {
            let reciprocal = (movement.total() + tiny).recip();
            moving = moving + movement.total() * reciprocal;
            for (share, squares) in shares.iter_mut().zip(movement.squared_steps) {
                *share = *share + squares * reciprocal;
            }
        }
        let mut margin = self.lanes.one();
        for (period, &share) in shares.iter().enumerate() {
            let mean_share = share / (moving + tiny);
            margin = margin.min(-mean_share + MOST_SHARE);
            for movement in &self.channels {
                let least = movement.total() * mean_share * LEAST_SHARE;
                margin = margin.min(movement.squared_steps[period] - least);
            }
        }
        margin
    }
}

impl<S: Isa, T: Real> Movement<S, T> {
    #[inline(always)]
    fn total(&self) -> Vector<S, T> {
        let [first, second, third, fourth] = self.squared_steps;
        first + second + third + fourth
    }
}
