//! Completing a signature from the words that begin with their lowest letter.
//!
//! Those are about one word in `depth`, and their prefixes are among them, so they can be taken
//! through the steps alone. Any other word is uv, where v begins at the first place of the lowest
//! letter. In a signature, S(u) S(v) is the sum of S over all the shuffles of u and v. One of those
//! is uv, and in the others the lowest letter comes sooner. So each word follows from earlier ones.
//! The last letter is the lowest only in its own repeats, and those are powers of its increment.

use sigmoments_tensor::{Arithmetic, Shape};
use std::ops::Range;

/// From this depth on, a path's halves are completed apart and then multiplied. A word's terms are
/// then of a half's size, which makes up for their number.
const HALVING_DEPTH: usize = 5;

/// The equations for every word that does not begin with its lowest letter, in the order of solving.
pub(crate) struct Shuffles {
    shape: Shape,
    families: Vec<Family>,
}

/// The words uv with one lowest letter and one length of each part.
///
/// A word's position is a sum over its letters. So a table for u and one for v, each with a row for
/// the part and a column for the way to shuffle, give every position by one addition. The first way
/// is uv and the last is vu, so they also hold the positions of v and of u themselves.
struct Family {
    ways: usize,
    heads: Vec<u32>,
    tails: Vec<u32>,
}

impl Shuffles {
    pub fn new(shape: Shape) -> Self {
        let channels = shape.channels();
        let mut families = Vec::new();
        for length in 2..=shape.depth() {
            for head in 1..length {
                // A set bit is a place that u takes, counted from the end of the word.
                let masks = (0..1u32 << length).rev();
                let ways: Vec<u32> = masks.filter(|way| way.count_ones() == head as u32).collect();
                let others: Vec<u32> = ways.iter().map(|way| way ^ ((1 << length) - 1)).collect();
                let places = [&ways, &others].map(|ways| place_values(ways, channels));
                families.extend((1..channels).map(|above| Family {
                    ways: ways.len(),
                    heads: positions(&places[0], |_| above..channels),
                    tails: positions(&places[1], |i| {
                        above - 1..if i == 0 { above } else { channels }
                    }),
                }));
            }
        }
        Self { shape, families }
    }

    /// The number of equal pieces of a path that are completed apart.
    pub fn pieces(shape: Shape) -> usize {
        if shape.depth() >= HALVING_DEPTH { 2 } else { 1 }
    }

    /// About how many terms the equations have for each word, in all pieces.
    pub fn terms_per_word(shape: Shape) -> f64 {
        (Self::pieces(shape) << shape.depth()) as f64 / shape.depth() as f64
    }

    /// Fills in the other words of `signature`.
    #[inline(always)]
    pub fn complete<A: Arithmetic>(&self, ring: A, signature: &mut [A::Value]) {
        let repeat = |count: usize| self.shape.level(count).end - 1;
        for count in 2..=self.shape.depth() {
            let power = ring.mul(&signature[repeat(count - 1)], &signature[repeat(1)]);
            signature[repeat(count)] = ring.mul(&power, &ring.ratio(1, count));
        }
        let minus_one = ring.ratio(-1, 1);
        for &Family { ways, ref heads, ref tails } in &self.families {
            for head in heads.chunks_exact(ways) {
                let u = signature[head[ways - 1] as usize].clone();
                for tail in tails.chunks_exact(ways) {
                    let mut sum = ring.mul(&u, &signature[tail[0] as usize]);
                    for (a, b) in head[1..].iter().zip(&tail[1..]) {
                        sum = ring.mul_add(&signature[(a + b) as usize], &minus_one, &sum);
                    }
                    signature[(head[0] + tail[0]) as usize] = sum;
                }
            }
        }
    }
}

/// For each letter of a part, first to last, the value of the place that it takes in each way.
fn place_values(ways: &[u32], channels: usize) -> Vec<Vec<u32>> {
    let mut left = ways.to_vec();
    let take_first = |way: &mut u32| {
        let place = way.ilog2();
        *way ^= 1 << place;
        (channels as u32).pow(place)
    };
    (0..ways[0].count_ones()).map(|_| left.iter_mut().map(take_first).collect()).collect()
}

/// What each part whose letter `i` is in `alphabet(i)` adds to the position, in each way.
fn positions(place_values: &[Vec<u32>], alphabet: impl Fn(usize) -> Range<usize>) -> Vec<u32> {
    let mut table = vec![0; place_values[0].len()];
    for (i, values) in place_values.iter().enumerate() {
        let mut longer = Vec::with_capacity(table.len() * alphabet(i).len());
        for row in table.chunks_exact(values.len()) {
            for digit in alphabet(i).map(|letter| letter as u32 + 1) {
                longer.extend(row.iter().zip(values).map(|(sum, value)| sum + digit * value));
            }
        }
        table = longer;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scheme;
    use num_rational::BigRational;
    use sigmoments_tensor::{Scalar, Scalars};

    #[test]
    fn the_other_words_come_back_exactly() {
        for (channels, depth) in [(2, 7), (3, 5), (5, 3)] {
            let point = |i: usize| BigRational::ratio((i * i * 7 % 11) as i64 - 5, 1 + i % 3);
            let points: Vec<_> = (0..4 * channels).map(point).collect();
            let scheme = Scheme::new(channels, depth).unwrap();
            let whole = scheme.signature(&points).unwrap().into_vec();
            let mut kept = whole.clone();
            for (index, value) in kept.iter_mut().enumerate() {
                let word = scheme.shape().word(index);
                if word.first() != word.iter().min() || (word.len() > 1 && word[0] + 1 == channels)
                {
                    *value = BigRational::ratio(99, 1);
                }
            }
            Shuffles::new(scheme.shape()).complete(Scalars::default(), &mut kept);
            assert_eq!(kept, whole);
        }
    }
}
