//! The adjoint of [`Trapezoid`]. It needs K − 1 along the top and the bottom of each row, so a strip
//! is done again and those are taped.

use super::Trapezoid;
use crate::recursion::{Recursion, Retreat, Reversible};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Number, Real, Task};
use sigmoments_state::Strip;

impl<T: Real> Reversible<T> for Trapezoid {
    fn undoes(&self) -> bool {
        false
    }

    fn seed(&self, cotangents: &[f64], row: &mut [f64]) {
        row[2 * (self.depth - 1)] = cotangents[0];
    }

    fn retreat(&self, level: Level, retreat: Retreat<'_, T>) {
        let Retreat { strip, carries: [rows, columns], adjoints, out, scratch } = retreat;
        let plane = strip.row_len;
        let line = (self.depth - 1) * plane;
        let row_size = 2 * self.depth * level.width::<T>();
        let (carry, tape) =
            scratch.resize(row_size + (strip.rows + 1) * line).split_at_mut(row_size);
        for index in 0..=strip.rows {
            let bottoms = columns.chunks_exact(2 * plane).map(|planes| &planes[plane..]);
            for (taped, bottom) in tape[index * line..].chunks_exact_mut(plane).zip(bottoms) {
                taped.copy_from_slice(bottom);
            }
            if index < strip.rows {
                carry.copy_from_slice(&rows[index * row_size..][..row_size]);
                self.advance(
                    level,
                    Strip { values: strip.row(index), rows: 1, ..strip },
                    carry,
                    columns,
                );
            }
        }
        level.run(Rewind { depth: self.depth, strip, rows, tape, adjoints, out });
    }
}

struct Rewind<'a, T> {
    depth: usize,
    strip: Strip<'a, T>,
    /// The carries with which the rows began.
    rows: &'a [T],
    /// K − 1, laid out (line between rows, level, column, lane).
    tape: &'a [T],
    adjoints: [&'a mut [T]; 2],
    out: &'a mut [T],
}

impl<T: Real> Task<T> for Rewind<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let Self { depth, strip, rows, tape, adjoints: [of_rows, of_columns], out } = self;
        let width = lanes.width();
        let plane = strip.row_len;
        let (of_planes, of_edges) = of_columns.split_at_mut(2 * (depth - 1) * plane);
        let excess =
            |line: usize, level: usize| &tape[(line * (depth - 1) + level) * plane..][..plane];
        for (index, out) in out.chunks_exact_mut(plane).enumerate().rev() {
            out.fill(T::zero());
            of_edges.fill(T::zero());
            for level in (0..depth).rev() {
                if level + 1 < depth {
                    let planes = &mut of_planes[2 * level * plane..][..2 * plane];
                    through_exponential(lanes, excess(index + 1, level), planes, of_edges);
                }
                let carry = (index * depth + level) * 2 * width;
                let mut of_share = lanes.load(&of_rows[carry..]);
                let mut of_left = lanes.load(&of_rows[carry + width..]);
                // The sum of K − 1 at the ends of the edge before the column that begins at `at`.
                let [top, bottom] = match level {
                    0 => [&[][..]; 2],
                    _ => [excess(index, level - 1), excess(index + 1, level - 1)],
                };
                let edge = |at: usize| match (level, at) {
                    (0, _) => lanes.zero(),
                    (_, 0) => lanes.load(&rows[carry + width..]),
                    _ => lanes.load(&top[at - width..]) + lanes.load(&bottom[at - width..]),
                };
                let mut right = edge(plane);
                let cells = out.chunks_exact_mut(width).zip(of_edges.chunks_exact_mut(width));
                let cells = cells.zip(strip.row(index).chunks_exact(width));
                for (column, ((out, of_edge), delta)) in cells.enumerate().rev() {
                    let left = edge(column * width);
                    of_share = of_share + lanes.load(of_edge);
                    let mean = (left + right).mul_add(lanes.constant(0.25), lanes.one());
                    of_share.mul_add(mean, lanes.load(out)).store(out);
                    let of_either = of_share * lanes.load(delta) * 0.25;
                    (of_either + of_left).store(of_edge);
                    (of_left, right) = (of_either, left);
                }
                of_share.store(&mut of_rows[carry..]);
                of_left.store(&mut of_rows[carry + width..]);
            }
        }
    }
}

/// The adjoint of `exponentiate`: from the adjoints of the edge sums to those of the row's shares.
#[inline(always)]
fn through_exponential<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    excess: &[T],
    of_planes: &mut [T],
    of_edges: &mut [T],
) {
    let width = lanes.width();
    let (of_integrals, of_bottom) = of_planes.split_at_mut(excess.len());
    let planes = of_integrals.chunks_exact_mut(width).zip(of_bottom.chunks_exact_mut(width));
    let cells = excess.chunks_exact(width).zip(of_edges.chunks_exact_mut(width));
    for ((of_integral, of_bottom), (excess, of_edge)) in planes.zip(cells) {
        let of_sum = lanes.load(of_edge);
        let of_excess = of_sum + lanes.load(of_bottom);
        let total = of_excess.mul_add(lanes.load(excess) + 1.0, lanes.load(of_integral));
        of_sum.store(of_bottom);
        total.store(of_integral);
        total.store(of_edge);
    }
}
