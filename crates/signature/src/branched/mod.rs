//! Branched signatures of sampled paths.
//!
//! Within one straight step, the value of each tree is a polynomial in the time through the step.
//! A forest's polynomial is the product of its trees', and a tree's is the integral of its
//! children's forest. So a step needs no sum over cuts. Only a tree's value at the start of a step
//! depends on the step before, so each forest is taken through a block of steps at once.

mod adjoint;

use crate::gradient::{from_steps, reverse_paths};
use crate::rowwise::{RowFunction, map_rows};
use crate::scheme::slices;
use crate::{Error, Rows, Trees, expect_channels, expect_length, expect_points};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_tensor::{Arithmetic, Scalar, Scalars};

/// The number of steps in a block.
pub(crate) const STEPS: usize = 8;

/// A value for each step of a block.
type Block<A> = [<A as Arithmetic>::Value; STEPS];

/// How to integrate along a sampled path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Integral {
    /// Along the straight steps. It obeys the chain rule, and tends to Stratonovich's integral.
    #[default]
    Geometric,
    /// With the integrand held at each step's start. It tends to Itô's integral.
    Ito,
}

impl Trees {
    /// The branched signature of one path over any scalar. `points` is laid out (point, channel).
    pub fn signature<T: Scalar>(&self, points: &[T], integral: Integral) -> Result<Vec<T>, Error> {
        expect_points(points, self.channels)?;
        let lift = BranchedLift { trees: self, integral };
        let mut scratch = vec![T::zero(); lift.scratch()];
        let mut out = vec![T::zero(); self.size()];
        lift.apply(Scalars::default(), points, &mut scratch, &mut out);
        Ok(out)
    }

    /// The branched signature of every path: a row of [`size`](Self::size) numbers each.
    pub fn signatures<T: Real>(
        &self,
        batch: &Batch<T>,
        integral: Integral,
        run: Run<'_>,
    ) -> Result<Rows<T>, Error> {
        Rows::filled(batch.len(), self.size(), |out| {
            self.signatures_into(batch, integral, out, run)
        })
    }

    /// Writes the rows of [`signatures`](Self::signatures) to the caller's memory.
    pub fn signatures_into<T: Real>(
        &self,
        batch: &Batch<T>,
        integral: Integral,
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        expect_channels(self.channels, batch.channels())?;
        expect_length(batch.len() * self.size(), out.len())?;
        map_rows(
            "branched signatures",
            &BranchedLift { trees: self, integral },
            &slices(batch),
            out,
            run,
        )
    }

    /// Like [`Scheme::gradient`](crate::Scheme::gradient), for the rows of
    /// [`signatures`](Self::signatures).
    pub fn gradient<T: Real>(
        &self,
        batch: &Batch<T>,
        integral: Integral,
        cotangents: &[T],
        run: Run<'_>,
    ) -> Result<Vec<T>, Error> {
        expect_channels(self.channels, batch.channels())?;
        expect_length(batch.len() * self.size(), cotangents.len())?;
        let lift = BranchedLift { trees: self, integral };
        from_steps(batch, |out| reverse_paths(&lift, &slices(batch), cotangents, out, run))
    }
}

/// What a block of steps is worked out in. Each polynomial has room for `nodes` coefficients.
struct Polynomials<'a, A: Arithmetic> {
    reciprocals: &'a [A::Value],
    deltas: &'a mut [Block<A>],
    /// The last one is a spare, which the forests that are not reused take in turn.
    forests: &'a mut [Block<A>],
    trees: &'a mut [Block<A>],
}

struct BranchedLift<'a> {
    trees: &'a Trees,
    integral: Integral,
}

impl BranchedLift<'_> {
    /// How many forests have a polynomial that others use: those with a node to spare.
    fn reused(&self) -> usize {
        self.trees.forests.partition_point(|forest| forest.nodes + 1 < self.trees.nodes)
    }

    /// The degree of the polynomial of a tree or forest with this many nodes.
    #[inline(always)]
    fn degree(&self, nodes: usize) -> usize {
        if self.integral == Integral::Ito { 0 } else { nodes }
    }
}

impl RowFunction for BranchedLift<'_> {
    fn width(&self) -> usize {
        self.trees.size()
    }

    fn scratch(&self) -> usize {
        let Trees { channels, nodes, .. } = *self.trees;
        nodes + STEPS * (channels + nodes * (1 + self.reused() * (1 + channels)))
    }

    fn padding(&self) -> usize {
        self.trees.channels
    }

    fn cost(&self) -> f64 {
        (self.trees.forests.len() * self.trees.nodes) as f64 * 4.0
    }

    #[inline(always)]
    fn apply<A: Arithmetic>(
        &self,
        ring: A,
        points: &[A::Value],
        scratch: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let channels = self.trees.channels;
        let mut polynomials = self.polynomials(ring, scratch);
        out.fill(ring.zero());
        out[0] = ring.one();
        for first in (0..points.len() - channels).step_by(STEPS * channels) {
            self.advance(ring, &points[first..], &mut polynomials, &mut out[1..]);
        }
    }
}

impl BranchedLift<'_> {
    #[inline(always)]
    fn polynomials<'a, A: Arithmetic>(
        &self,
        ring: A,
        scratch: &'a mut [A::Value],
    ) -> Polynomials<'a, A> {
        let Trees { channels, nodes, .. } = *self.trees;
        let (reciprocals, scratch) = scratch.split_at_mut(nodes);
        let (deltas, scratch) = scratch.as_chunks_mut::<STEPS>().0.split_at_mut(channels);
        let (forests, trees) = scratch.split_at_mut(nodes * (self.reused() + 1));
        for (power, reciprocal) in reciprocals.iter_mut().enumerate() {
            *reciprocal = ring.ratio(1, power + 1);
        }
        forests[0].fill(ring.one());
        Polynomials { reciprocals, deltas, forests, trees }
    }

    /// Writes the polynomial of the forest at `index` to the given `place`.
    #[inline(always)]
    fn grow<A: Arithmetic>(
        &self,
        ring: A,
        index: usize,
        place: usize,
        polynomials: &mut Polynomials<'_, A>,
    ) {
        let &Trees { nodes, ref forests, .. } = self.trees;
        if index == 0 {
            return;
        }
        let forest = forests[index];
        let (earlier, own) = polynomials.forests.split_at_mut(place * nodes);
        let own = &mut own[..=self.degree(forest.nodes)];
        let rest_degree = self.degree(forests[forest.rest].nodes);
        let first = &polynomials.trees[forest.first * nodes..][..own.len() - rest_degree];
        multiply(ring, first, &earlier[forest.rest * nodes..][..=rest_degree], own);
    }

    /// Takes the `values` of the first trees, or of all, through the first block of `points`.
    #[inline(always)]
    fn advance<A: Arithmetic>(
        &self,
        ring: A,
        points: &[A::Value],
        polynomials: &mut Polynomials<'_, A>,
        values: &mut [A::Value],
    ) {
        let &Trees { channels, nodes, ref forests } = self.trees;
        let reused = self.reused();
        load_steps(ring, points, polynomials.deltas);
        for (index, (forest, values)) in
            forests.iter().zip(values.chunks_exact_mut(channels)).enumerate()
        {
            let place = index.min(reused);
            self.grow(ring, index, place, polynomials);
            let Polynomials { reciprocals, deltas, forests, trees } = polynomials;
            let own = &forests[place * nodes..][..=self.degree(forest.nodes)];
            let area = area(ring, own, reciprocals);
            if index >= reused {
                for (value, delta) in values.iter_mut().zip(&**deltas) {
                    for t in 0..STEPS {
                        *value = ring.mul_add(&area[t], &delta[t], value);
                    }
                }
                continue;
            }
            let trees = trees[index * channels * nodes..].chunks_exact_mut(nodes);
            for ((tree, value), delta) in trees.zip(values).zip(&**deltas) {
                for t in 0..STEPS {
                    tree[0][t] = value.clone();
                    *value = ring.mul_add(&area[t], &delta[t], value);
                }
                for power in 0..self.degree(forest.nodes + 1) {
                    let mut integral = own[power].clone();
                    for t in 0..STEPS {
                        let mean = ring.mul(&integral[t], &reciprocals[power]);
                        integral[t] = ring.mul(&mean, &delta[t]);
                    }
                    tree[power + 1] = integral;
                }
            }
        }
    }
}

/// The integral of a polynomial over each step.
#[inline(always)]
fn area<A: Arithmetic>(ring: A, polynomial: &[Block<A>], reciprocals: &[A::Value]) -> Block<A> {
    let mut area = polynomial[0].clone();
    for (coefficient, reciprocal) in polynomial.iter().zip(reciprocals).skip(1) {
        for t in 0..STEPS {
            area[t] = ring.mul_add(&coefficient[t], reciprocal, &area[t]);
        }
    }
    area
}

/// Writes the first block of steps of `points`, channel by channel. Past the end they are zero.
#[inline(always)]
fn load_steps<A: Arithmetic>(ring: A, points: &[A::Value], deltas: &mut [Block<A>]) {
    let channels = deltas.len();
    for (channel, delta) in deltas.iter_mut().enumerate() {
        for (t, delta) in delta.iter_mut().enumerate() {
            let from = t * channels + channel;
            *delta = match points.get(from + channels) {
                Some(to) => ring.mul_add(&points[from], &ring.ratio(-1, 1), to),
                None => ring.zero(),
            };
        }
    }
}

/// The product of two polynomials.
#[inline(always)]
fn multiply<A: Arithmetic>(ring: A, a: &[Block<A>], b: &[Block<A>], product: &mut [Block<A>]) {
    for (power, coefficient) in product.iter_mut().enumerate() {
        let lowest = (power + 1).saturating_sub(b.len());
        let mut sum = a[lowest].clone();
        for t in 0..STEPS {
            sum[t] = ring.mul(&sum[t], &b[power - lowest][t]);
        }
        for i in lowest + 1..a.len().min(power + 1) {
            for t in 0..STEPS {
                sum[t] = ring.mul_add(&a[i][t], &b[power - i][t], &sum[t]);
            }
        }
        *coefficient = sum;
    }
}
