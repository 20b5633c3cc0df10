//! Products and power series on bare coefficients, for scalars and lane vectors alike.

use crate::{Arithmetic, Shape};

impl Shape {
    /// Replaces `left` by `left ⊗ right`, where level 0 of `right` is taken to be 1.
    ///
    /// `left` has this shape. `right` may stop at a lower level, and is zero above it.
    #[inline(always)]
    pub fn append<A: Arithmetic>(self, ring: A, left: &mut [A::Value], right: &[A::Value]) {
        // From the top down, so that each level is read before it is changed.
        for level in (1..=self.depth()).rev() {
            let (lower, upper) = left.split_at_mut(self.level(level).start);
            self.add_products(ring, level, lower, right, upper);
        }
    }

    /// Adds `left_(level − j) ⊗ right_j`, for every j ≥ 1, to the start of `sum`.
    #[inline(always)]
    fn add_products<A: Arithmetic>(
        self,
        ring: A,
        level: usize,
        left: &[A::Value],
        right: &[A::Value],
        sum: &mut [A::Value],
    ) {
        for right_level in 1..=level {
            let Some(factors) = right.get(self.level(right_level)) else { return };
            let rows = sum.chunks_exact_mut(factors.len());
            for (a, row) in left[self.level(level - right_level)].iter().zip(rows) {
                for (total, b) in row.iter_mut().zip(factors) {
                    *total = ring.mul_add(a, b, total);
                }
            }
        }
    }

    /// The adjoint of [`append`](Self::append): adds the product's `cotangent` to those of its two
    /// factors. The factors may stop one level short, if the cotangents' level 0 is not needed.
    #[inline(always)]
    pub fn append_adjoint<A: Arithmetic>(
        self,
        ring: A,
        factors: [&[A::Value]; 2],
        cotangent: &[A::Value],
        [of_left, of_right]: [&mut [A::Value]; 2],
    ) {
        for (own, term) in of_left.iter_mut().zip(cotangent) {
            *own = ring.add(own, term);
        }
        self.products_adjoint(ring, factors, cotangent, [of_left, of_right]);
    }

    /// The adjoint of [`add_products`](Self::add_products), at every level.
    #[inline(always)]
    fn products_adjoint<A: Arithmetic>(
        self,
        ring: A,
        [left, right]: [&[A::Value]; 2],
        cotangent: &[A::Value],
        [of_left, of_right]: [&mut [A::Value]; 2],
    ) {
        for level in 1..=self.depth() {
            for right_level in 1..=level {
                let suffixes = self.level(right_level);
                let factors = right.get(suffixes.clone()).unwrap_or_default();
                let rows = cotangent[self.level(level)].chunks_exact(suffixes.len());
                for (prefix, row) in self.level(level - right_level).zip(rows) {
                    for (own, term) in of_right[suffixes.clone()].iter_mut().zip(row) {
                        *own = ring.mul_add(&left[prefix], term, own);
                    }
                    let mut sum = of_left[prefix].clone();
                    for (factor, term) in factors.iter().zip(row) {
                        sum = ring.mul_add(factor, term, &sum);
                    }
                    of_left[prefix] = sum;
                }
            }
        }
    }

    /// The adjoint of [`series`](Self::series): adds the `cotangent` of the sum, which it uses up,
    /// to that of `x`. `scratch` holds two tensors.
    #[inline(always)]
    pub(crate) fn series_adjoint<'a, A: Arithmetic>(
        self,
        ring: A,
        x: &[A::Value],
        coefficient: impl Fn(usize) -> A::Value,
        mut cotangent: &'a mut [A::Value],
        scratch: &'a mut [A::Value],
        of_x: &mut [A::Value],
    ) {
        let (inner, mut of_inner) = scratch.split_at_mut(self.size());
        for power in 1..=self.depth() {
            // Each bracket of Horner's rule is a level shallower, so making it again costs little.
            let shape = self.truncated(self.depth() - power);
            shape.series(
                ring,
                x,
                #[inline(always)]
                |n| coefficient(n + power),
                inner,
            );
            of_inner[..shape.size()].fill(ring.zero());
            let outer = self.truncated(shape.depth() + 1);
            outer.products_adjoint(ring, [inner, x], cotangent, [of_inner, of_x]);
            std::mem::swap(&mut cotangent, &mut of_inner);
        }
    }

    /// Writes Σ `coefficient(n)` x^⊗n to `out` by Horner's rule. Level 0 of `x` is taken to be 0.
    #[inline(always)]
    pub(crate) fn series<A: Arithmetic>(
        self,
        ring: A,
        x: &[A::Value],
        coefficient: impl Fn(usize) -> A::Value,
        out: &mut [A::Value],
    ) {
        for power in (0..=self.depth()).rev() {
            // What is still to be multiplied by x^⊗power only matters up to this level.
            for level in (1..=self.depth() - power).rev() {
                let words = self.level(level);
                let (lower, upper) = out[..words.end].split_at_mut(words.start);
                upper.fill(ring.zero());
                self.add_products(ring, level, lower, x, upper);
            }
            out[0] = coefficient(power);
        }
    }
}

/// The coefficient of x^n in ln(1 + x).
#[inline(always)]
pub(crate) fn log_coefficient<A: Arithmetic>(ring: A, n: usize) -> A::Value {
    if n == 0 { ring.zero() } else { ring.ratio(if n % 2 == 1 { 1 } else { -1 }, n) }
}
