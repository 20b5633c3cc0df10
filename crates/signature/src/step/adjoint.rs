//! The signature step in reverse.
//!
//! A first pass keeps the signature, without its top level, at the start of every block of steps.
//! The blocks are then taken last to first. In each, the tree of words is walked as it is going
//! forward, and on leaving a word the cotangents of what it handed on go back to its parent.

use super::{Block, Stepper, WIDEST_TILE};
use crate::Scheme;
use sigmoments_tensor::Arithmetic;

/// How many vectors stay in the first-level cache, and how many of them a step takes beside its
/// increments and their cotangents.
const CACHED_VECTORS: usize = 500;
const HANDED_VECTORS: usize = 10;
/// With fewer steps in a block, loading the tiles would outweigh their work.
const FEWEST_STEPS: usize = 8;

/// Takes the cotangent of a signature back through the steps.
pub(crate) struct Reverser<A: Arithmetic> {
    stepper: Stepper<A>,
    /// The same, one level shallower, for the first pass.
    scout: Stepper<A>,
    checkpoints: Vec<A::Value>,
    /// The cotangents of the stepper's `steps`, and of its `handed`.
    of_steps: Vec<A::Value>,
    of_handed: Vec<Vec<A::Value>>,
}

impl Scheme {
    /// The most steps between two of a [`Reverser`]'s checkpoints.
    pub(crate) fn checkpoint_spacing(self) -> usize {
        (CACHED_VECTORS / (2 * self.shape.channels() + HANDED_VECTORS)).max(FEWEST_STEPS)
    }
}

impl<A: Arithmetic> Reverser<A> {
    /// For paths of at most `longest` steps.
    #[inline(always)]
    pub fn new(ring: A, scheme: Scheme, longest: usize) -> Self {
        let block = longest.div_ceil(longest.div_ceil(scheme.checkpoint_spacing()).max(1));
        let stepper = Stepper::new(ring, scheme, 0, block);
        let scout = Stepper::new(ring, scheme.shallower(), 0, block);
        let checkpoints = longest.div_ceil(stepper.capacity) + 1;
        let mut of_handed = Vec::new();
        for handed in &stepper.handed {
            of_handed.push(vec![ring.zero(); handed.len()]);
        }
        Self {
            checkpoints: vec![ring.zero(); checkpoints * scout.subtree.size()],
            of_steps: stepper.steps.clone(),
            of_handed,
            stepper,
            scout,
        }
    }

    /// Writes the cotangent of each step between `points` to `out`, and uses up the signature's.
    #[inline(always)]
    pub fn reverse(
        &mut self,
        points: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let Stepper { ring, subtree: shape, capacity, stride, .. } = self.stepper;
        let channels = shape.channels();
        if shape.depth() == 1 {
            return out
                .chunks_mut(channels)
                .for_each(|step| step.clone_from_slice(&cotangent[1..]));
        }
        let size = self.scout.subtree.size();
        let blocks = out.chunks_mut(capacity * channels);
        self.checkpoints[0] = ring.one();
        for block in 0..blocks.len() {
            let (start, end) = self.checkpoints[block * size..][..2 * size].split_at_mut(size);
            end.clone_from_slice(start);
            let count = self.scout.load(&points[block * capacity * channels..]);
            self.scout.advance(count, end);
        }
        for (block, out) in blocks.enumerate().rev() {
            let count = self.stepper.load(&points[block * capacity * channels..]);
            self.of_steps.fill(ring.zero());
            self.retreat(count, block * size, cotangent);
            for (out, own) in out.chunks_exact_mut(channels).zip(self.of_steps.chunks(stride)) {
                out.clone_from_slice(&own[..channels]);
            }
        }
    }

    /// Takes `cotangent` back through the block, whose checkpoint lies at `start`.
    #[inline(always)]
    fn retreat(&mut self, count: usize, start: usize, cotangent: &mut [A::Value]) {
        let shape = self.stepper.subtree;
        let channels = shape.channels();
        let end = start + self.scout.subtree.size();
        let mut word = 0;
        let mut level = 0;
        loop {
            if level < shape.depth() - 2 {
                (word, level) = (shape.child(word, 0), level + 1);
            } else {
                self.last_two_levels(count, word, end, cotangent);
                loop {
                    if level == 0 {
                        return;
                    }
                    self.leave(count, level, (word - 1) % channels, &mut cotangent[word]);
                    if word % channels != 0 {
                        break;
                    }
                    (word, level) = ((word - 1) / channels, level - 1);
                }
                word += 1;
            }
            let mut coefficient = self.checkpoints[start + word].clone();
            self.stepper.inner_word(count, level, (word - 1) % channels, &mut coefficient);
        }
    }

    #[inline(always)]
    fn leave(&mut self, count: usize, level: usize, letter: usize, cotangent: &mut A::Value) {
        let Stepper { ring, stride, ref steps, ref handed, ref weights, .. } = self.stepper;
        let (above, own) = self.of_handed.split_at_mut(level);
        let block =
            Block { ring, steps: &steps[..count * stride], stride, handed: &handed[level - 1] };
        let sums = [&mut self.of_steps[..], &mut above[level - 1][..]];
        let weights = &weights[..weights.len() - level];
        let own = &mut own[0];
        match weights.len() {
            2 => block.word_adjoint(letter, &weights[..2], cotangent, own, sums),
            3 => block.word_adjoint(letter, &weights[..3], cotangent, own, sums),
            4 => block.word_adjoint(letter, &weights[..4], cotangent, own, sums),
            _ => block.word_adjoint(letter, weights, cotangent, own, sums),
        }
    }

    #[inline(always)]
    fn last_two_levels(
        &mut self,
        count: usize,
        word: usize,
        end: usize,
        cotangent: &mut [A::Value],
    ) {
        let shape = self.stepper.subtree;
        let channels = shape.channels();
        let first_child = shape.child(word, 0);
        let (lower, upper) = cotangent.split_at_mut(shape.child(first_child, 0));
        let mut tiles = Tiles {
            block: self.stepper.block(count),
            children: &self.checkpoints[end + first_child..][..channels],
            of_children: &mut lower[first_child..][..channels],
            of_top: &upper[..channels * channels],
            of_steps: &mut self.of_steps,
            of_handed: &mut self.of_handed[shape.depth() - 2],
        };
        let mut column = 0;
        for tiles_left in (1..=channels.div_ceil(WIDEST_TILE)).rev() {
            let width = (channels - column) / tiles_left;
            match width {
                1 => tiles.reverse::<1, 1>(column),
                2 => tiles.reverse::<2, 2>(column),
                3 => tiles.reverse::<3, 3>(column),
                4 => tiles.reverse::<4, 4>(column),
                5 => tiles.reverse::<5, 5>(column),
                6 => tiles.reverse::<3, 6>(column),
                7 => tiles.reverse::<3, 7>(column),
                8 => tiles.reverse::<4, 8>(column),
                9 => tiles.reverse::<3, 9>(column),
                10 => tiles.reverse::<2, 10>(column),
                11 => tiles.reverse::<2, 11>(column),
                _ => tiles.reverse::<2, WIDEST_TILE>(column),
            }
            column += width;
        }
    }
}

impl<A: Arithmetic> Block<'_, A> {
    /// The adjoint of [`word`](Self::word). It clears `of_own`, for the next word of that level.
    #[inline(always)]
    pub fn word_adjoint(
        &self,
        letter: usize,
        weights: &[A::Value],
        cotangent: &mut A::Value,
        of_own: &mut [A::Value],
        [of_steps, of_handed]: [&mut [A::Value]; 2],
    ) {
        let ring = self.ring;
        let size = weights.len();
        let mut of_value = cotangent.clone();
        for t in (0..self.steps.len() / self.stride).rev() {
            let delta = self.steps[t * self.stride + letter].clone();
            let g = &self.handed[t * (size + 1)..][..=size];
            let of_g = &mut of_handed[t * (size + 1)..][..=size];
            let of_own = &mut of_own[t * size..][..size];
            let of_delta = &mut of_steps[t * self.stride + letter];
            let mut sum = ring.mul_add(&of_value, &g[0], of_delta);
            of_g[0] = ring.mul_add(&of_value, &delta, &of_g[0]);
            let mut gain = of_own[0].clone();
            for r in 0..size {
                let own = std::mem::replace(&mut of_own[r], ring.zero());
                sum = ring.mul_add(&own, &g[r + 1], &sum);
                of_g[r + 1] = ring.mul_add(&own, &delta, &of_g[r + 1]);
                if r > 0 {
                    gain = ring.mul_add(&weights[r], &own, &gain);
                }
            }
            *of_delta = sum;
            of_value = ring.add(&of_value, &gain);
        }
        *cotangent = of_value;
    }
}

/// The top two levels below one word.
struct Tiles<'a, A: Arithmetic> {
    block: Block<'a, A>,
    /// Their values at the block's end. Earlier ones follow by taking the steps off again.
    children: &'a [A::Value],
    of_children: &'a mut [A::Value],
    of_top: &'a [A::Value],
    of_steps: &'a mut [A::Value],
    of_handed: &'a mut [A::Value],
}

impl<A: Arithmetic> Tiles<'_, A> {
    /// Reverses `C` columns of the top level, `R` rows at a time.
    #[inline(always)]
    fn reverse<const R: usize, const C: usize>(&mut self, column: usize) {
        self.block.ring.apart(
            #[inline(always)]
            |_| {
                let whole = self.children.len() / R * R;
                for row in (0..whole).step_by(R) {
                    self.tile::<R, C>(row, column);
                }
                for row in whole..self.children.len() {
                    self.tile::<1, C>(row, column);
                }
            },
        );
    }

    #[inline(always)]
    fn tile<const R: usize, const C: usize>(&mut self, row: usize, column: usize) {
        let Block { ring, steps, stride, handed } = self.block;
        let mut values = ring.zeros::<R>();
        values.clone_from_slice(&self.children[row..][..R]);
        // The first tile of a row carries the children's cotangents, and later ones add to them.
        let mut of_values = ring.zeros::<R>();
        if column == 0 {
            of_values.swap_with_slice(&mut self.of_children[row..][..R]);
        }
        let of_top: [&[A::Value]; R] =
            std::array::from_fn(|r| &self.of_top[(row + r) * self.children.len() + column..][..C]);
        let (handed, of_handed) = (handed.as_chunks().0, self.of_handed.as_chunks_mut().0);
        for t in (0..steps.len() / stride).rev() {
            let [g1, g2] = &handed[t];
            let [mut of_g1, mut of_g2] = of_handed[t].clone();
            let own = &steps[t * stride + row..][..R];
            let across = &steps[t * stride + column..][..C];
            let minus_g1 = ring.mul(g1, &ring.ratio(-1, 1));
            let mut of_across = ring.zeros::<C>();
            of_across.clone_from_slice(&self.of_steps[t * stride + column..][..C]);
            let mut of_own = ring.zeros::<R>();
            for r in 0..R {
                values[r] = ring.mul_add(&minus_g1, &own[r], &values[r]);
                let passed = ring.mul_add(g2, &own[r], &values[r]);
                let mut of_passed = ring.mul(&of_top[r][0], &across[0]);
                for c in 0..C {
                    of_across[c] = ring.mul_add(&of_top[r][c], &passed, &of_across[c]);
                    if c > 0 {
                        of_passed = ring.mul_add(&of_top[r][c], &across[c], &of_passed);
                    }
                }
                of_g1 = ring.mul_add(&of_values[r], &own[r], &of_g1);
                of_g2 = ring.mul_add(&of_passed, &own[r], &of_g2);
                of_own[r] = ring.mul_add(&of_passed, g2, &ring.mul(&of_values[r], g1));
                of_values[r] = ring.add(&of_values[r], &of_passed);
            }
            of_handed[t] = [of_g1, of_g2];
            self.of_steps[t * stride + column..][..C].clone_from_slice(&of_across);
            for (sum, term) in self.of_steps[t * stride + row..][..R].iter_mut().zip(&of_own) {
                *sum = ring.add(sum, term);
            }
        }
        for (sum, term) in self.of_children[row..][..R].iter_mut().zip(&of_values) {
            *sum = ring.add(sum, term);
        }
    }
}
