//! The branched kernel Kₘ = exp(∬ Kₘ₋₁ Δ), by the trapezoid rule.

mod adjoint;

use super::{Edges, Recursion};
use sigmoments_simd::{Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

/// Gives ln K at `depth`.
///
/// For each level, a row's carry is its share of the integral so far, and the sum of K − 1 at the
/// two ends of its current edge. The columns' carries are planes: for each level below the top, the
/// integral, and K − 1 along the bottom; and last, as scratch, that sum for each right edge.
#[derive(Clone, Copy)]
pub(crate) struct Trapezoid {
    pub depth: usize,
}

impl<T: Real> Recursion<T> for Trapezoid {
    fn carry_sizes(&self) -> [usize; 2] {
        [2 * self.depth, 2 * self.depth - 1]
    }

    fn outputs(&self) -> usize {
        1
    }

    fn cell_cost(&self) -> f64 {
        25.0 * self.depth as f64
    }

    fn advance(&self, level: Level, strip: Strip<'_, T>, rows: &mut [T], columns: &mut [T]) {
        level.run(Advance { depth: self.depth, strip, rows, columns });
    }

    fn finish(&self, edges: Edges<'_, T>, out: &mut [f64]) {
        out[0] = edges.row_sum(2 * (self.depth - 1));
    }
}

struct Advance<'a, T> {
    depth: usize,
    strip: Strip<'a, T>,
    rows: &'a mut [T],
    columns: &'a mut [T],
}

impl<T: Real> Task<T> for Advance<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let plane = self.strip.row_len;
        let (planes, edges) = self.columns.split_at_mut(2 * (self.depth - 1) * plane);
        for (index, row) in self.rows.chunks_exact_mut(2 * self.depth * width).enumerate() {
            // K₀ = 1.
            edges.fill(T::zero());
            let mut planes = planes.chunks_exact_mut(2 * plane);
            // A level at a time along the row, so that the exponentials do not wait for each other.
            for carry in row.chunks_exact_mut(2 * width) {
                let mut share = lanes.load(carry);
                let mut left = lanes.load(&carry[width..]);
                for (delta, edge) in
                    self.strip.row(index).chunks_exact(width).zip(edges.chunks_exact_mut(width))
                {
                    let right = lanes.load(edge);
                    share = share
                        + lanes.load(delta)
                            * (left + right).mul_add(lanes.constant(0.25), lanes.constant(1.0));
                    share.store(edge);
                    left = right;
                }
                share.store(carry);
                left.store(&mut carry[width..]);
                let Some(planes) = planes.next() else { break };
                let (integrals, bottom) = planes.split_at_mut(plane);
                let whole = plane / (4 * width) * (4 * width);
                exponentiate::<S, T, 4>(lanes, &mut integrals[..whole], bottom, edges);
                exponentiate::<S, T, 1>(
                    lanes,
                    &mut integrals[whole..],
                    &mut bottom[whole..],
                    &mut edges[whole..],
                );
            }
        }
    }
}

/// Adds the row's shares, found in `edges`, to the integrals, and leaves the new edge sums there.
#[inline(always)]
fn exponentiate<S: Isa, T: Real, const N: usize>(
    lanes: Lanes<S, T>,
    integrals: &mut [T],
    bottom: &mut [T],
    edges: &mut [T],
) {
    let size = N * lanes.width();
    let cells = bottom.chunks_exact_mut(size).zip(edges.chunks_exact_mut(size));
    for (integral, (bottom, edge)) in integrals.chunks_exact_mut(size).zip(cells) {
        let sum: Vector<S, T, N> = lanes.load_many(integral) + lanes.load_many(edge);
        sum.store(integral);
        let excess = (sum * std::f64::consts::LOG2_E).exp2() - 1.0;
        (excess + lanes.load_many(bottom)).store(edge);
        excess.store(bottom);
    }
}
