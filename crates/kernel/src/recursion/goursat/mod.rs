//! The Goursat equation ∂²k/∂s∂t = Δ k, by power series.
//!
//! Within a cell Δ is constant, so the mixed derivatives at its corner obey c[r + 1][s + 1] =
//! Δ c[r][s]. A row's carry is the derivatives of k along its step, at the current column, and a
//! column's likewise. The last derivative kept tells how large the first one dropped is.

mod adjoint;

use super::{Edges, INVERSE_FACTORIALS, Recursion, unrolled};
use sigmoments_simd::{Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

/// The degrees that are compiled.
pub(crate) const DEGREES: [usize; 9] = [2, 3, 4, 5, 6, 7, 8, 11, 16];

/// Evaluates `$body` with the degree as the constant `$name`.
macro_rules! by_degree {
    ($degree:expr, $name:ident => $body:block) => {
        by_degree!(@among [0 1 2 3 4 5 6 7 8] $degree, $name => $body)
    };
    (@among [$($index:literal)*] $degree:expr, $name:ident => $body:block) => {$(
        if $degree == DEGREES[$index] {
            const $name: usize = DEGREES[$index];
            return $body;
        }
    )*};
}
use by_degree;

/// 1/n, for n from 1.
const RECIPROCALS: [f64; DEGREES[DEGREES.len() - 1] + 1] = {
    let mut table = [0.0; DEGREES[DEGREES.len() - 1] + 1];
    let mut n = 1;
    while n < table.len() {
        table[n] = 1.0 / n as f64;
        n += 1;
    }
    table
};

/// Gives the numbers of a [`Solution`].
///
/// A carry is the derivatives, then the largest last derivative and the largest |k| so far. A
/// column's ends with k − 1 at its left corner.
#[derive(Clone, Copy)]
pub(crate) struct Goursat {
    pub degree: usize,
}

/// One pair's kernel, and what tells how far to trust it.
#[derive(Clone, Copy)]
pub(crate) struct Solution {
    pub value: f64,
    /// The size of the terms that were dropped, relative to k where they were dropped.
    pub truncation: f64,
    /// The largest |k| on the grid.
    pub peak: f64,
    /// The largest factor by which |k| falls from one row or column to a later one.
    pub fall: f64,
    /// About how many rows jump the whole way to the peak, or back. Small moves count for little.
    pub swings: f64,
    /// About the largest factor by which a derivative exceeds the one before it.
    pub steepness: f64,
}

impl Solution {
    const NUMBERS: usize = 6;

    /// Reads the outputs of a sweep.
    pub fn all(outputs: &[f64]) -> impl Iterator<Item = Self> {
        let solution = |&[value, truncation, peak, fall, swings, steepness]: &[f64;
                             Self::NUMBERS]| Self {
            value,
            truncation,
            peak,
            fall,
            swings,
            steepness,
        };
        outputs.as_chunks().0.iter().map(solution)
    }
}

impl<T: Real> Recursion<T> for Goursat {
    fn carry_sizes(&self) -> [usize; 2] {
        [self.degree + 2, self.degree + 3]
    }

    fn outputs(&self) -> usize {
        Solution::NUMBERS
    }

    fn cell_cost(&self) -> f64 {
        (2 * self.degree * (self.degree + 3)) as f64
    }

    fn advance(&self, level: Level, strip: Strip<'_, T>, rows: &mut [T], columns: &mut [T]) {
        by_degree!(self.degree, DEGREE => {
            level.run(Advance::<T, DEGREE, false> { strip, rows, columns, tape: &mut [] })
        });
    }

    fn finish(&self, edges: Edges<'_, T>, out: &mut [f64]) {
        let degree = self.degree;
        let [row_size, column_size] = Recursion::<T>::carry_sizes(self);
        let value =
            1.0 + (0..degree).map(|r| edges.row_sum(r) * INVERSE_FACTORIALS[r + 1]).sum::<f64>();
        let mut last_terms = 0.0;
        let mut steepest = 0.0f64;
        let mut peak = value.abs().max(1.0);
        let mut fall = 1.0f64;
        let mut squared_moves = 0.0;
        for (carries, size) in [(edges.rows, row_size), (edges.columns, column_size)] {
            let last_derivatives = edges.read(carries, size, degree);
            let local_peaks = edges.read(carries, size, degree + 1).map(|peak| peak.max(1.0));
            let mut peak_so_far = 1.0f64;
            let mut previous = 1.0;
            for (last, local_peak) in last_derivatives.zip(local_peaks) {
                // An error grows with k afterwards, so it counts relative to k where it was made.
                let reciprocal = local_peak.recip();
                last_terms += last * reciprocal;
                steepest = steepest.max(last * reciprocal);
                peak_so_far = peak_so_far.max(local_peak);
                fall = fall.max(peak_so_far * reciprocal);
                squared_moves += (local_peak - previous).powi(2);
                previous = local_peak;
            }
            peak = peak.max(peak_so_far);
        }
        // Derivatives grow about geometrically, which gives the ratio of successive terms.
        let steepness = steepest.powf(1.0 / degree as f64);
        let first_dropped = last_terms * INVERSE_FACTORIALS[degree + 1] * steepness;
        // A row's largest term stands for the row. If the path goes to and fro, every cell drops
        // the same term, and those add up.
        let rows = edges.rows.len() / (row_size * edges.width);
        let columns = edges.columns.len() / (column_size * edges.width);
        let repeats = 3.0 + rows.max(columns) as f64 / (degree + 1) as f64;
        let swings = squared_moves / (2.0 * peak * peak);
        out.copy_from_slice(&[value, first_dropped * repeats, peak, fall, swings, steepness]);
    }
}

struct Advance<'a, T, const DEGREE: usize, const IS_TAPED: bool> {
    strip: Strip<'a, T>,
    rows: &'a mut [T],
    columns: &'a mut [T],
    /// Receives each cell's corner, and the derivatives on its left and its top.
    tape: &'a mut [T],
}

impl<T: Real, const DEGREE: usize, const IS_TAPED: bool> Task<T>
    for Advance<'_, T, DEGREE, IS_TAPED>
{
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let mut tape = self.tape.chunks_exact_mut((2 * DEGREE + 1) * width);
        for (index, row) in self.rows.chunks_exact_mut((DEGREE + 2) * width).enumerate() {
            let mut left = Edge::<S, T, DEGREE>::load(lanes, row);
            let columns = self.columns.chunks_exact_mut((DEGREE + 3) * width);
            for (delta, column) in self.strip.row(index).chunks_exact(width).zip(columns) {
                let (carry, excess) = column.split_at_mut((DEGREE + 2) * width);
                let corner = lanes.load(excess) + 1.0;
                let mut below = lanes.load(excess);
                for r in 0..DEGREE {
                    below = left.derivatives[r]
                        .mul_add(lanes.constant(INVERSE_FACTORIALS[r + 1]), below);
                }
                below.store(excess);
                let mut shares = [lanes.load(delta); DEGREE];
                for s in 1..DEGREE {
                    shares[s] = shares[0] * RECIPROCALS[s + 1];
                }
                let top = Edge::<S, T, DEGREE>::load(lanes, carry);
                if IS_TAPED && let Some(entry) = tape.next() {
                    corner.store(entry);
                    for r in 0..DEGREE {
                        left.derivatives[r].store(&mut entry[(1 + r) * width..]);
                        top.derivatives[r].store(&mut entry[(1 + DEGREE + r) * width..]);
                    }
                }
                top.opposite(&left, corner, &shares).store(lanes, carry);
                left = left.opposite(&top, corner, &shares);
            }
            left.store(lanes, row);
        }
    }
}

/// The carry on one side of a cell.
struct Edge<S: Isa, T: Real, const DEGREE: usize> {
    derivatives: [Vector<S, T>; DEGREE],
    /// The largest last derivative so far, and the largest |k|.
    largest: [Vector<S, T>; 2],
}

impl<S: Isa, T: Real, const DEGREE: usize> Edge<S, T, DEGREE> {
    #[inline(always)]
    fn load(lanes: Lanes<S, T>, carry: &[T]) -> Self {
        let width = lanes.width();
        let mut derivatives = [lanes.load(carry); DEGREE];
        for r in 1..DEGREE {
            derivatives[r] = lanes.load(&carry[r * width..]);
        }
        let largest = &carry[DEGREE * width..];
        Self { derivatives, largest: [lanes.load(largest), lanes.load(&largest[width..])] }
    }

    #[inline(always)]
    fn store(&self, lanes: Lanes<S, T>, carry: &mut [T]) {
        for r in 0..DEGREE {
            self.derivatives[r].store(&mut carry[r * lanes.width()..]);
        }
        for i in 0..2 {
            self.largest[i].store(&mut carry[(DEGREE + i) * lanes.width()..]);
        }
    }

    /// The carry across the cell, from the `other` edge that meets this one at `corner`, and the
    /// `shares` Δ, Δ/2, Δ/3, …. The r-th derivative there is Σ c[r][s] / s!, by Horner's rule.
    #[inline(always)]
    fn opposite(
        &self,
        other: &Self,
        corner: Vector<S, T>,
        shares: &[Vector<S, T>; DEGREE],
    ) -> Self {
        let own = &self.derivatives;
        let other = &other.derivatives;
        let mut derivatives = self.derivatives;
        unrolled::<DEGREE>(
            DEGREE,
            #[inline(always)]
            |index| {
                // Each c[r][s] is a power of Δ times one of `own`, the corner, or one of `other`.
                let r = index + 1;
                let beyond = |i: usize| if i == 0 { corner } else { other[i - 1] };
                let mut sum = beyond(DEGREE - r);
                for s in (r..DEGREE).rev() {
                    sum = sum.mul_add(corner.constant(RECIPROCALS[s + 1]), beyond(s - r));
                }
                for s in (0..r).rev() {
                    sum = sum.mul_add(shares[s], own[index - s]);
                }
                derivatives[index] = sum;
            },
        );
        let [last, peak] = self.largest;
        Self {
            derivatives,
            largest: [last.max(derivatives[DEGREE - 1].abs()), peak.max(corner.abs())],
        }
    }
}
