//! The signature step, written once for scalars and lane vectors.
//!
//! A step Δ changes the coefficient of a word through the word's prefixes alone. So the words are
//! walked as a tree, and each is taken through a whole block of steps while it sits in a register.
//! With wᵣ = 1/r! up to the order and 0 above, a word u hands its children, for each step,
//!
//! ```text
//! Gᵣ(empty) = wᵣ        Gᵣ(uc) = wᵣ S(uc) + Gᵣ₊₁(u) Δ_c        and then   S(uc) += G₁(u) Δ_c
//! ```
//!
//! which is Horner's rule. The top two levels hold nearly all words. Over a block they are a small
//! matrix product, done in register tiles.

mod adjoint;

pub(crate) use adjoint::Reverser;

use crate::Scheme;
use sigmoments_tensor::{Arithmetic, Shape};

use std::slice::ChunksExactMut;

/// The widest tile whose sums all stay in the 16 registers of AVX2.
const WIDEST_TILE: usize = 12;
/// The most steps in a block. More would leave the first-level cache.
const BLOCK: usize = 64;

/// Takes the words below one prefix, the *stem*, through blocks of steps.
///
/// The coefficients are laid out as the stem's proper prefixes, shortest first, and then the stem
/// followed by each word of `subtree`. With an empty stem that is the whole signature.
pub(crate) struct Stepper<A: Arithmetic> {
    ring: A,
    stem: usize,
    subtree: Shape,
    /// Whether only the words that begin with their lowest letter are taken.
    lowest_first: bool,
    capacity: usize,
    /// A block of steps. Each holds Δ for every channel, and then Δ for each letter of the stem.
    steps: Vec<A::Value>,
    stride: usize,
    /// w₁, w₂, ….
    weights: Vec<A::Value>,
    /// For the word being visited at each level, its G₁, G₂, … at each step of the block.
    handed: Vec<Vec<A::Value>>,
}

impl<A: Arithmetic> Stepper<A> {
    /// For a stem of `stem` letters, below the depth, and paths of at most `longest` steps.
    #[inline(always)]
    pub fn new(ring: A, scheme: Scheme, stem: usize, longest: usize) -> Self {
        let channels = scheme.shape.channels();
        let depth = scheme.shape.depth();
        let capacity = longest.div_ceil(longest.div_ceil(BLOCK).max(1)).max(1);
        // An odd stride spreads a block over the cache's sets.
        let stride = (channels + stem) | usize::from(channels > WIDEST_TILE);
        let weights = weights(ring, depth, scheme.order);
        let mut handed = vec![weights.iter().cycle().take(capacity * depth).cloned().collect()];
        for level in 1..=stem.max(depth.saturating_sub(2)) {
            handed.push(vec![ring.zero(); capacity * (depth - level)]);
        }
        let subtree = scheme.shape.truncated(depth - stem);
        Self {
            ring,
            stem,
            subtree,
            lowest_first: false,
            capacity,
            steps: vec![ring.zero(); capacity * stride],
            stride,
            weights,
            handed,
        }
    }

    /// Leaves out the words that [`Shuffles`](crate::shuffles::Shuffles) complete. The stem must be empty.
    pub fn take_only_lowest_first(&mut self, only: bool) {
        self.lowest_first = only;
    }

    /// The number of letters in the stem.
    pub fn stem(&self) -> usize {
        self.stem
    }

    /// The most steps in a block.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The block's steps, for the caller to fill.
    #[inline(always)]
    pub fn steps_mut(&mut self) -> ChunksExactMut<'_, A::Value> {
        self.steps.chunks_exact_mut(self.stride)
    }

    /// Fills the block with the first steps between `points`, and returns their number.
    #[inline(always)]
    pub fn load(&mut self, points: &[A::Value]) -> usize {
        write_steps(self.ring, points, self.subtree.channels(), &mut self.steps, self.stride)
    }

    /// Takes `coefficients` through the first `count` steps of the block.
    #[inline(always)]
    pub fn advance(&mut self, count: usize, coefficients: &mut [A::Value]) {
        let channels = self.subtree.channels();
        let depth = self.subtree.depth();
        for (level, coefficient) in coefficients[..=self.stem].iter_mut().enumerate().skip(1) {
            self.inner_word(count, level, channels + level - 1, coefficient);
        }
        let tree = &mut coefficients[self.stem..];
        if depth == 1 {
            return self.last_level(count, &mut tree[1..]);
        }
        // Depth first, down to the words two levels below the top.
        let mut word = 0;
        let mut level = 0;
        let mut lowest = 0;
        loop {
            if level < depth - 2 {
                (word, level) = (self.subtree.child(word, lowest), level + 1);
            } else {
                self.last_two_levels(count, word, lowest, tree);
                while level > 0 && word % channels == 0 {
                    (word, level) = ((word - 1) / channels, level - 1);
                }
                if level == 0 {
                    return;
                }
                word += 1;
                if level == 1 && self.lowest_first {
                    lowest += 1;
                    if word == channels {
                        return self.last_letter(count, &mut tree[word]);
                    }
                }
            }
            self.inner_word(count, self.stem + level, (word - 1) % channels, &mut tree[word]);
        }
    }

    #[inline(always)]
    fn block(&self, count: usize) -> Block<'_, A> {
        let handed = &self.handed[self.handed.len() - 1];
        Block {
            ring: self.ring,
            steps: &self.steps[..count * self.stride],
            stride: self.stride,
            handed,
        }
    }

    #[inline(always)]
    fn inner_word(
        &mut self,
        count: usize,
        level: usize,
        letter: usize,
        coefficient: &mut A::Value,
    ) {
        let (above, own) = self.handed.split_at_mut(level);
        let steps = &self.steps[..count * self.stride];
        let block =
            Block { ring: self.ring, steps, stride: self.stride, handed: &above[level - 1] };
        let weights = &self.weights[..self.weights.len() - level];
        let own = &mut own[0];
        // The same call, but with a constant length the compiler unrolls the common cases.
        match weights.len() {
            2 => block.word(letter, &weights[..2], coefficient, own),
            3 => block.word(letter, &weights[..3], coefficient, own),
            4 => block.word(letter, &weights[..4], coefficient, own),
            _ => block.word(letter, weights, coefficient, own),
        }
    }

    /// All that is needed of the last letter when it is the lowest: its total increment.
    #[inline(always)]
    fn last_letter(&self, count: usize, total: &mut A::Value) {
        let Block { ring, steps, stride, .. } = self.block(count);
        let mut sum = total.clone();
        for step in steps.chunks_exact(stride) {
            sum = ring.add(&sum, &step[self.subtree.channels() - 1]);
        }
        *total = sum;
    }

    #[inline(always)]
    fn last_level(&self, count: usize, children: &mut [A::Value]) {
        let Block { ring, steps, stride, handed } = self.block(count);
        for (step, g) in steps.chunks_exact(stride).zip(handed) {
            for (child, delta) in children.iter_mut().zip(step) {
                *child = ring.mul_add(g, delta, child);
            }
        }
    }

    #[inline(always)]
    fn last_two_levels(&self, count: usize, word: usize, lowest: usize, tree: &mut [A::Value]) {
        let block = self.block(count);
        let channels = self.subtree.channels();
        let first_child = self.subtree.child(word, 0);
        let (lower, upper) = tree.split_at_mut(self.subtree.child(first_child, 0));
        let children = &mut lower[first_child..][..channels];
        let top = &mut upper[..channels * channels];
        let mut column = lowest;
        for tiles_left in (1..=(channels - lowest).div_ceil(WIDEST_TILE)).rev() {
            let corner = [lowest, column];
            let width = (channels - column) / tiles_left;
            match width {
                1 => block.tiles::<1, 1>(corner, children, top),
                2 => block.tiles::<2, 2>(corner, children, top),
                3 => block.tiles::<2, 3>(corner, children, top),
                4 => block.tiles::<2, 4>(corner, children, top),
                5 => block.tiles::<2, 5>(corner, children, top),
                6 => block.tiles::<1, 6>(corner, children, top),
                7 => block.tiles::<1, 7>(corner, children, top),
                8 => block.tiles::<1, 8>(corner, children, top),
                9 => block.tiles::<1, 9>(corner, children, top),
                10 => block.tiles::<1, 10>(corner, children, top),
                11 => block.tiles::<1, 11>(corner, children, top),
                _ => block.tiles::<1, WIDEST_TILE>(corner, children, top),
            }
            column += width;
        }
    }
}

/// w₁ to w_`count`.
#[inline(always)]
pub(crate) fn weights<A: Arithmetic>(ring: A, count: usize, order: usize) -> Vec<A::Value> {
    let mut weights = vec![ring.zero(); count];
    weights[0] = ring.one();
    for r in 1..order {
        weights[r] = ring.mul(&weights[r - 1], &ring.ratio(1, r + 1));
    }
    weights
}

/// Writes the steps between `points` to `steps`, `stride` apart, and returns how many fitted.
#[inline(always)]
pub(crate) fn write_steps<A: Arithmetic>(
    ring: A,
    points: &[A::Value],
    channels: usize,
    steps: &mut [A::Value],
    stride: usize,
) -> usize {
    let minus_one = ring.ratio(-1, 1);
    let count = (steps.len() / stride).min(points.len() / channels - 1);
    for (index, step) in steps.chunks_exact_mut(stride).take(count).enumerate() {
        let (from, to) = points[index * channels..][..2 * channels].split_at(channels);
        for (delta, (from, to)) in step.iter_mut().zip(from.iter().zip(to)) {
            *delta = ring.mul_add(from, &minus_one, to);
        }
    }
    count
}

/// A block of steps, and what one word hands its children at each of them.
pub(crate) struct Block<'a, A: Arithmetic> {
    pub ring: A,
    pub steps: &'a [A::Value],
    pub stride: usize,
    pub handed: &'a [A::Value],
}

impl<A: Arithmetic> Block<'_, A> {
    /// Advances the child `letter`, and writes to `own` what it hands on in turn.
    #[inline(always)]
    pub fn word(
        &self,
        letter: usize,
        weights: &[A::Value],
        coefficient: &mut A::Value,
        own: &mut [A::Value],
    ) {
        let ring = self.ring;
        let mut value = coefficient.clone();
        let handed =
            self.handed.chunks_exact(weights.len() + 1).zip(own.chunks_exact_mut(weights.len()));
        for (step, (g, own)) in self.steps.chunks_exact(self.stride).zip(handed) {
            let delta = step[letter].clone();
            own[0] = ring.mul_add(&g[1], &delta, &value);
            for r in 1..weights.len() {
                own[r] = ring.mul_add(&g[r + 1], &delta, &ring.mul(&weights[r], &value));
            }
            value = ring.mul_add(&g[0], &delta, &value);
        }
        *coefficient = value;
    }

    /// Advances `C` columns of the `top` level, which has a row for each of `children`, from the
    /// given row and column on.
    #[inline(always)]
    fn tiles<const R: usize, const C: usize>(
        &self,
        [first_row, column]: [usize; 2],
        children: &mut [A::Value],
        top: &mut [A::Value],
    ) {
        self.ring.apart(
            #[inline(always)]
            |_| {
                let whole = children.len() - (children.len() - first_row) % R;
                for row in (first_row..whole).step_by(R) {
                    self.tile::<R, C>(row, column, children, top);
                }
                for row in whole..children.len() {
                    self.tile::<1, C>(row, column, children, top);
                }
            },
        );
    }

    #[inline(always)]
    fn tile<const R: usize, const C: usize>(
        &self,
        row: usize,
        column: usize,
        children: &mut [A::Value],
        top: &mut [A::Value],
    ) {
        let ring = self.ring;
        let channels = children.len();
        let mut values = ring.zeros::<R>();
        let mut sums = ring.zeros::<WIDEST_TILE>();
        values.clone_from_slice(&children[row..][..R]);
        for r in 0..R {
            sums[r * C..][..C].clone_from_slice(&top[(row + r) * channels + column..][..C]);
        }
        for (step, [g1, g2]) in self.steps.chunks_exact(self.stride).zip(self.handed.as_chunks().0)
        {
            let own = &step[row..][..R];
            let across = &step[column..][..C];
            for r in 0..R {
                let handed = ring.mul_add(g2, &own[r], &values[r]);
                values[r] = ring.mul_add(g1, &own[r], &values[r]);
                for c in 0..C {
                    sums[r * C + c] = ring.mul_add(&handed, &across[c], &sums[r * C + c]);
                }
            }
        }
        for r in 0..R {
            top[(row + r) * channels + column..][..C].clone_from_slice(&sums[r * C..][..C]);
        }
        // Every tile of a row starts from the children's old values, so only the last stores them.
        if column + C == channels {
            children[row..][..R].clone_from_slice(&values);
        }
    }
}
