//! The branched signature in reverse.
//!
//! Only the trees that others are built from need checkpoints. From those, a block's polynomials
//! are made again, and then the forests are taken from the largest down.

use super::{Block, BranchedLift, Polynomials, STEPS, area};
use crate::Trees;
use crate::gradient::RowAdjoint;
use crate::rowwise::RowFunction;
use sigmoments_tensor::Arithmetic;

impl RowAdjoint for BranchedLift<'_> {
    /// The polynomials, their cotangents, and the checkpoints.
    type Room<A: Arithmetic> = Vec<A::Value>;

    fn padding(&self) -> usize {
        self.trees.channels
    }

    fn cost(&self) -> f64 {
        3.0 * RowFunction::cost(self)
    }

    fn room_size(&self, longest: usize) -> usize {
        2 * self.scratch() + (longest / STEPS + self.trees.channels) * self.reused()
    }

    #[inline(always)]
    fn room<A: Arithmetic>(&self, ring: A, longest: usize) -> Vec<A::Value> {
        vec![ring.zero(); self.room_size(longest)]
    }

    #[inline(always)]
    fn reverse<A: Arithmetic>(
        &self,
        ring: A,
        room: &mut Vec<A::Value>,
        points: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let channels = self.trees.channels;
        let size = self.reused() * channels;
        let block_length = STEPS * channels;
        let (scratch, room) = room.split_at_mut(self.scratch());
        let (of_scratch, checkpoints) = room.split_at_mut(self.scratch());
        let mut polynomials = self.polynomials(ring, scratch);
        let mut cotangents = self.polynomials(ring, of_scratch);
        checkpoints[..size].fill(ring.zero());
        for block in 1..out.len().div_ceil(block_length) {
            let (start, end) = checkpoints[(block - 1) * size..][..2 * size].split_at_mut(size);
            end.clone_from_slice(start);
            self.advance(ring, &points[(block - 1) * block_length..], &mut polynomials, end);
        }
        for (block, out) in out.chunks_mut(block_length).enumerate().rev() {
            let start = &mut checkpoints[block * size..][..size];
            self.advance(ring, &points[block * block_length..], &mut polynomials, start);
            self.retreat(ring, &mut polynomials, &mut cotangents, &mut cotangent[1..]);
            for (t, step) in out.chunks_exact_mut(channels).enumerate() {
                step.iter_mut()
                    .zip(&*cotangents.deltas)
                    .for_each(|(out, own)| *out = own[t].clone());
            }
        }
    }
}

impl BranchedLift<'_> {
    /// Takes the cotangents `of_values` back through the block whose `polynomials` are given.
    #[inline(always)]
    fn retreat<A: Arithmetic>(
        &self,
        ring: A,
        polynomials: &mut Polynomials<'_, A>,
        cotangents: &mut Polynomials<'_, A>,
        of_values: &mut [A::Value],
    ) {
        let &Trees { channels, nodes, ref forests } = self.trees;
        let reused = self.reused();
        let Polynomials { deltas: of_deltas, forests: of_forests, trees: of_trees, .. } =
            cotangents;
        for table in [&mut **of_deltas, of_forests, of_trees] {
            table.as_flattened_mut().fill(ring.zero());
        }
        for (index, of_values) in of_values.chunks_exact_mut(channels).enumerate().rev() {
            let forest = forests[index];
            let place = index.min(reused);
            if index >= reused {
                self.grow(ring, index, place, polynomials);
            }
            let reciprocals = polynomials.reciprocals;
            let own = &polynomials.forests[place * nodes..][..=self.degree(forest.nodes)];
            let (of_earlier, of_own) = of_forests.split_at_mut(place * nodes);
            let area = area(ring, own, reciprocals);
            let mut of_area = ring.zeros::<STEPS>();
            for (channel, of_value) in of_values.iter_mut().enumerate() {
                let delta = &polynomials.deltas[channel];
                let of_delta = &mut of_deltas[channel];
                // The cotangent of the tree's value after each step.
                let mut after: Block<A> = std::array::repeat(of_value.clone());
                if index < reused {
                    let of_tree = &of_trees[(index * channels + channel) * nodes..];
                    for t in (0..STEPS).rev() {
                        after[t] = of_value.clone();
                        *of_value = ring.add(of_value, &of_tree[0][t]);
                    }
                    for power in 0..self.degree(forest.nodes + 1) {
                        let of_mean = scaled(ring, &of_tree[power + 1], &reciprocals[power]);
                        add_product(ring, &of_mean, delta, &mut of_own[power]);
                        add_product(ring, &of_mean, &own[power], of_delta);
                    }
                }
                add_product(ring, &after, delta, &mut of_area);
                add_product(ring, &after, &area, of_delta);
            }
            if index == 0 {
                return;
            }

            let rest_degree = self.degree(forests[forest.rest].nodes);
            let first_degree = own.len() - 1 - rest_degree;
            for power in 0..own.len() {
                let mut of_power = scaled(ring, &of_area, &reciprocals[power]);
                if index < reused {
                    for t in 0..STEPS {
                        of_power[t] = ring.add(&of_power[t], &of_own[power][t]);
                    }
                }
                for i in power.saturating_sub(rest_degree)..=power.min(first_degree) {
                    let first = forest.first * nodes + i;
                    let rest = forest.rest * nodes + power - i;
                    add_product(ring, &of_power, &polynomials.forests[rest], &mut of_trees[first]);
                    add_product(ring, &of_power, &polynomials.trees[first], &mut of_earlier[rest]);
                }
            }
        }
    }
}

#[inline(always)]
fn scaled<A: Arithmetic>(ring: A, block: &Block<A>, factor: &A::Value) -> Block<A> {
    let mut product = block.clone();
    for value in &mut product {
        *value = ring.mul(value, factor);
    }
    product
}

#[inline(always)]
fn add_product<A: Arithmetic>(ring: A, a: &Block<A>, b: &Block<A>, sum: &mut Block<A>) {
    for t in 0..STEPS {
        sum[t] = ring.mul_add(&a[t], &b[t], &sum[t]);
    }
}
