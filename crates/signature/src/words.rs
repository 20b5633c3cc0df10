//! Chosen coefficients of a signature, without the whole tensor.
//!
//! A word's coefficient depends on its prefixes alone, so the signature's own step runs on the
//! small tree of the chosen words' prefixes.

use crate::gradient::{RowAdjoint, from_steps, reverse_paths};
use crate::rowwise::{RowFunction, map_rows};
use crate::scheme::slices;
use crate::step::{Block, weights, write_steps};
use crate::{Error, Rows, expect_channels, expect_length};
use sigmoments_path::Batch;
use sigmoments_run::{Run, limits, require, require_count};
use sigmoments_simd::Real;
use sigmoments_tensor::Arithmetic;
use std::collections::BTreeSet;

/// The number of steps in a block.
const STEPS: usize = 32;

/// A list of words, whose letters count from 0. The cost grows with their total length, and not
/// with the size of a whole signature.
///
/// ```
/// use sigmoments_path::Batch;
/// use sigmoments_signature::Words;
///
/// let right_then_up = Batch::from_paths(2, [[0., 0., 1., 0., 1., 1.]])?;
/// let words = Words::new(2, &[vec![0, 1], vec![1, 0], vec![0, 0, 1]])?;
/// assert_eq!(words.coefficients(&right_then_up, Default::default())?.row(0), [1.0, 0.0, 0.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Words {
    channels: usize,
    /// The length of the longest word.
    depth: usize,
    /// The words' prefixes in lexicographic order, which walks their tree. The first is empty.
    prefixes: Vec<Prefix>,
    /// The place of each word among the prefixes.
    chosen: Vec<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Prefix {
    level: usize,
    last_letter: usize,
}

impl Words {
    /// Checks the words against the number of `channels`. They may repeat, and be empty.
    pub fn new(channels: usize, words: &[impl AsRef<[usize]>]) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        require(!words.is_empty(), "the number of words", 0, "at least 1")?;
        let mut prefixes = BTreeSet::new();
        for (word, letters) in words.iter().map(AsRef::as_ref).enumerate() {
            require_count("the length of a word", letters.len().max(1), limits::MAX_DEPTH)?;
            if let Some(&letter) = letters.iter().find(|&&letter| letter >= channels) {
                return Err(Error::Letter { word, letter, channels });
            }
            prefixes.extend((0..=letters.len()).map(|length| &letters[..length]));
        }
        let sorted: Vec<&[usize]> = prefixes.into_iter().collect();
        let place = |word: &[usize]| sorted.partition_point(|&prefix| prefix < word);
        let describe = |prefix: &&[usize]| Prefix {
            level: prefix.len(),
            last_letter: prefix.last().copied().unwrap_or(0),
        };
        Ok(Self {
            channels,
            depth: sorted.iter().map(|prefix| prefix.len()).max().unwrap_or(0),
            prefixes: sorted.iter().map(describe).collect(),
            chosen: words.iter().map(|word| place(word.as_ref())).collect(),
        })
    }

    /// The number of words.
    pub fn count(&self) -> usize {
        self.chosen.len()
    }

    /// The words' coefficients in the signature of every piecewise-linear path: a row each.
    pub fn coefficients<T: Real>(&self, batch: &Batch<T>, run: Run<'_>) -> Result<Rows<T>, Error> {
        Rows::filled(batch.len(), self.count(), |out| self.coefficients_into(batch, out, run))
    }

    /// Writes the rows of [`coefficients`](Self::coefficients) to the caller's memory.
    pub fn coefficients_into<T: Real>(
        &self,
        batch: &Batch<T>,
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        expect_channels(self.channels, batch.channels())?;
        expect_length(batch.len() * self.count(), out.len())?;
        map_rows("signature coefficients", self, &slices(batch), out, run)
    }

    /// Like [`Scheme::gradient`](crate::Scheme::gradient), for the rows of
    /// [`coefficients`](Self::coefficients).
    pub fn gradient<T: Real>(
        &self,
        batch: &Batch<T>,
        cotangents: &[T],
        run: Run<'_>,
    ) -> Result<Vec<T>, Error> {
        expect_channels(self.channels, batch.channels())?;
        expect_length(batch.len() * self.count(), cotangents.len())?;
        from_steps(batch, |out| reverse_paths(self, &slices(batch), cotangents, out, run))
    }
}

/// A block of steps, and what the prefix that is being visited at each level hands on.
struct Walk<A: Arithmetic> {
    ring: A,
    channels: usize,
    steps: Vec<A::Value>,
    count: usize,
    weights: Vec<A::Value>,
    handed: Vec<Vec<A::Value>>,
}

impl<A: Arithmetic> Walk<A> {
    #[inline(always)]
    fn new(ring: A, &Words { channels, depth, .. }: &Words) -> Self {
        // One weight more than is used lets the longest words be stepped like all others.
        let weights = weights(ring, depth + 1, depth + 1);
        let mut handed =
            vec![weights.iter().cycle().take(STEPS * weights.len()).cloned().collect()];
        for level in 1..=depth {
            handed.push(vec![ring.zero(); STEPS * (weights.len() - level)]);
        }
        Self {
            ring,
            channels,
            steps: vec![ring.zero(); STEPS * channels],
            count: 0,
            weights,
            handed,
        }
    }

    #[inline(always)]
    fn load(&mut self, points: &[A::Value]) {
        self.count = write_steps(self.ring, points, self.channels, &mut self.steps, self.channels);
    }

    #[inline(always)]
    fn enter(&mut self, Prefix { level, last_letter }: Prefix, value: &mut A::Value) {
        let (above, own) = self.handed.split_at_mut(level);
        let steps = &self.steps[..self.count * self.channels];
        let block =
            Block { ring: self.ring, steps, stride: self.channels, handed: &above[level - 1] };
        block.word(last_letter, &self.weights[..self.weights.len() - level], value, &mut own[0]);
    }

    #[inline(always)]
    fn leave(
        &self,
        Prefix { level, last_letter }: Prefix,
        cotangent: &mut A::Value,
        of_handed: &mut [Vec<A::Value>],
        of_steps: &mut [A::Value],
    ) {
        let (above, own) = of_handed.split_at_mut(level);
        let steps = &self.steps[..self.count * self.channels];
        let handed = &self.handed[level - 1];
        let block = Block { ring: self.ring, steps, stride: self.channels, handed };
        let weights = &self.weights[..self.weights.len() - level];
        let sums = [of_steps, &mut above[level - 1]];
        block.word_adjoint(last_letter, weights, cotangent, &mut own[0], sums);
    }

    /// Takes every prefix through the first block of steps between `points`.
    #[inline(always)]
    fn advance(&mut self, points: &[A::Value], prefixes: &[Prefix], values: &mut [A::Value]) {
        self.load(points);
        for (&prefix, value) in prefixes.iter().zip(values).skip(1) {
            self.enter(prefix, value);
        }
    }
}

impl RowFunction for Words {
    fn width(&self) -> usize {
        self.count()
    }

    fn scratch(&self) -> usize {
        self.prefixes.len()
    }

    fn padding(&self) -> usize {
        self.channels
    }

    fn cost(&self) -> f64 {
        1.0 + (self.prefixes.len() * self.depth) as f64 / self.channels as f64
    }

    #[inline(always)]
    fn apply<A: Arithmetic>(
        &self,
        ring: A,
        points: &[A::Value],
        values: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let mut walk = Walk::new(ring, self);
        values.fill(ring.zero());
        values[0] = ring.one();
        for first in (0..points.len() - self.channels).step_by(STEPS * self.channels) {
            walk.advance(&points[first..], &self.prefixes, values);
        }
        out.iter_mut().zip(&self.chosen).for_each(|(out, &place)| *out = values[place].clone());
    }
}

impl RowAdjoint for Words {
    /// The prefixes' values at the start of each block.
    type Room<A: Arithmetic> = Vec<A::Value>;

    fn padding(&self) -> usize {
        self.channels
    }

    fn cost(&self) -> f64 {
        4.0 * RowFunction::cost(self)
    }

    fn room_size(&self, longest: usize) -> usize {
        (longest / (STEPS * self.channels) + 1) * self.prefixes.len()
    }

    #[inline(always)]
    fn room<A: Arithmetic>(&self, ring: A, longest: usize) -> Vec<A::Value> {
        vec![ring.zero(); self.room_size(longest)]
    }

    #[inline(always)]
    fn reverse<A: Arithmetic>(
        &self,
        ring: A,
        checkpoints: &mut Vec<A::Value>,
        points: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let size = self.prefixes.len();
        let block_length = STEPS * self.channels;
        let mut walk = Walk::new(ring, self);
        let mut of_handed = walk.handed.clone();
        let mut of_values = vec![ring.zero(); size];
        for (&place, term) in self.chosen.iter().zip(&*cotangent) {
            of_values[place] = ring.add(&of_values[place], term);
        }
        out.fill(ring.zero());
        checkpoints[..size].fill(ring.zero());
        for block in 1..out.len().div_ceil(block_length) {
            let (start, end) = checkpoints[(block - 1) * size..][..2 * size].split_at_mut(size);
            end.clone_from_slice(start);
            walk.advance(&points[(block - 1) * block_length..], &self.prefixes, end);
        }
        // The places of the prefix that is being visited, and of its own prefixes.
        let mut open = Vec::new();
        for (block, of_steps) in out.chunks_mut(block_length).enumerate().rev() {
            walk.load(&points[block * block_length..]);
            for place in 1..size {
                walk.enter(self.prefixes[place], &mut checkpoints[block * size + place]);
                open.push(place);
                let next_level = self.prefixes.get(place + 1).map_or(1, |next| next.level);
                for done in open.drain(next_level - 1..).rev() {
                    walk.leave(self.prefixes[done], &mut of_values[done], &mut of_handed, of_steps);
                }
            }
        }
    }
}
