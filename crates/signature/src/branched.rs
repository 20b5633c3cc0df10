//! Branched signatures of sampled paths.
//!
//! Within one straight step, the value of each tree is a polynomial in the time through the step.
//! A forest's polynomial is the product of its trees', and a tree's is the integral of its
//! children's forest. So a step needs no sum over cuts.

use crate::rowwise::{RowFunction, map_rows};
use crate::scheme::slices;
use crate::{Error, Rows, Trees, expect_channels, expect_length, expect_points};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_tensor::{Arithmetic, Scalar, Scalars};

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
        let (mut scratch, mut out) =
            (vec![T::zero(); lift.scratch()], vec![T::zero(); self.size()]);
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
        self.trees.channels + self.trees.nodes * (2 + self.reused() * (1 + self.trees.channels))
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
        let (&Trees { channels, nodes, ref forests }, reused) = (self.trees, self.reused());
        // Each polynomial has room for `nodes` coefficients. The last forest's is a spare.
        let (delta, scratch) = scratch.split_at_mut(channels);
        let (reciprocals, scratch) = scratch.split_at_mut(nodes);
        let (of_forests, of_trees) = scratch.split_at_mut(nodes * (reused + 1));
        for (power, reciprocal) in reciprocals.iter_mut().enumerate() {
            *reciprocal = ring.ratio(1, power + 1);
        }
        out.fill(ring.zero());
        out[0] = ring.one();
        of_forests[0] = ring.one();

        for (from, to) in points.chunks_exact(channels).zip(points.chunks_exact(channels).skip(1)) {
            for (delta, (from, to)) in delta.iter_mut().zip(from.iter().zip(to)) {
                *delta = ring.mul_add(from, &ring.ratio(-1, 1), to);
            }
            for (index, (forest, values)) in
                forests.iter().zip(out[1..].chunks_exact_mut(channels)).enumerate()
            {
                let (earlier, own) = of_forests.split_at_mut(index.min(reused) * nodes);
                let own = &mut own[..=self.degree(forest.nodes)];
                if index > 0 {
                    let rest_degree = self.degree(forests[forest.rest].nodes);
                    let first = &of_trees[forest.first * nodes..][..own.len() - rest_degree];
                    multiply(ring, first, &earlier[forest.rest * nodes..][..=rest_degree], own);
                }
                let mut area = own[0].clone();
                for (coefficient, reciprocal) in own.iter().zip(&*reciprocals).skip(1) {
                    area = ring.mul_add(coefficient, reciprocal, &area);
                }
                if index < reused {
                    let polynomials = of_trees[index * channels * nodes..].chunks_exact_mut(nodes);
                    for ((tree, value), delta) in polynomials.zip(&*values).zip(&*delta) {
                        tree[0] = value.clone();
                        for power in 0..self.degree(forest.nodes + 1) {
                            tree[power + 1] =
                                ring.mul(&ring.mul(&own[power], &reciprocals[power]), delta);
                        }
                    }
                }
                for (value, delta) in values.iter_mut().zip(&*delta) {
                    *value = ring.mul_add(&area, delta, value);
                }
            }
        }
    }
}

/// The product of two polynomials.
#[inline(always)]
fn multiply<A: Arithmetic>(ring: A, a: &[A::Value], b: &[A::Value], product: &mut [A::Value]) {
    for (power, coefficient) in product.iter_mut().enumerate() {
        let mut sum = ring.zero();
        for i in (power + 1).saturating_sub(b.len())..a.len().min(power + 1) {
            sum = ring.mul_add(&a[i], &b[power - i], &sum);
        }
        *coefficient = sum;
    }
}
