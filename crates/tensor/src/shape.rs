//! Where each word's coefficient lies.

use crate::Error;
use sigmoments_run::{limits, require_count};
use std::ops::Range;

/// A number of channels and a depth, checked against the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    channels: usize,
    depth: usize,
    size: usize,
}

impl Shape {
    /// Refuses a shape whose tensors would be too large, before anything is allocated.
    pub fn new(channels: usize, depth: usize) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        require_count("the depth", depth, limits::MAX_DEPTH)?;
        let size = limits::fit::<f64>(
            Self::count(channels, depth),
            || format!("a signature of depth {depth} in {channels} channels"),
            "lower the depth, or use a signature kernel, which builds no tensor",
        )?;
        Ok(Self { channels, depth, size })
    }

    /// How many coefficients a tensor would have, however many that is.
    pub fn count(channels: usize, depth: usize) -> f64 {
        (0..depth).fold(1.0, |count, _| count * channels as f64 + 1.0)
    }

    /// The number of letters.
    #[inline(always)]
    pub fn channels(self) -> usize {
        self.channels
    }

    /// The highest level.
    #[inline(always)]
    pub fn depth(self) -> usize {
        self.depth
    }

    /// The number of coefficients, level 0 included.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.size
    }

    /// The positions of the words of length `level`.
    #[inline(always)]
    pub fn level(self, level: usize) -> Range<usize> {
        let start = (0..level).fold(0, |start, _| start * self.channels + 1);
        start..start * self.channels + 1
    }

    /// The position of `word`, whose letters count from 0, if this shape has it.
    pub fn index(self, word: &[usize]) -> Option<usize> {
        let fits = word.len() <= self.depth && word.iter().all(|&letter| letter < self.channels);
        fits.then(|| word.iter().fold(0, |index, letter| self.child(index, *letter)))
    }

    /// The position of the word at `index` with `letter` appended. The words form a tree, stored
    /// like a binary heap.
    #[inline(always)]
    pub fn child(self, index: usize, letter: usize) -> usize {
        index * self.channels + letter + 1
    }

    /// The word at position `index`.
    pub fn word(self, mut index: usize) -> Vec<usize> {
        let mut word = Vec::new();
        while index > 0 {
            word.insert(0, (index - 1) % self.channels);
            index = (index - 1) / self.channels;
        }
        word
    }

    /// The same channels, cut at `depth` if that is lower. Its tensors are prefixes of ours.
    #[inline(always)]
    pub fn truncated(self, depth: usize) -> Self {
        let depth = depth.min(self.depth);
        Self { depth, size: self.level(depth).end, ..self }
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "depth {} in {} channels", self.depth, self.channels)
    }
}
