//! The adjoint of [`Goursat`]. A strip is done again onto a tape, which is then read backwards.

use super::{Advance, DEGREES, Goursat, RECIPROCALS, by_degree};
use crate::recursion::{INVERSE_FACTORIALS, Retreat, Reversible, unrolled};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

impl<T: Real> Reversible<T> for Goursat {
    fn undoes(&self) -> bool {
        false
    }

    /// Of the outputs, only the value has a cotangent.
    fn seed(&self, cotangents: &[f64], row: &mut [f64]) {
        for r in 0..self.degree {
            row[r] = cotangents[0] * INVERSE_FACTORIALS[r + 1];
        }
    }

    fn retreat(&self, level: Level, retreat: Retreat<'_, T>) {
        let Retreat { strip, carries: [rows, columns], adjoints, out, scratch } = retreat;
        let tape = scratch.resize(out.len() * (2 * self.degree + 1));
        by_degree!(self.degree, DEGREE => {
            level.run(Advance::<T, DEGREE, true> { strip, rows, columns, tape });
            level.run(Rewind::<T, DEGREE> { strip, tape, adjoints, out })
        });
    }
}

struct Rewind<'a, T, const DEGREE: usize> {
    strip: Strip<'a, T>,
    tape: &'a [T],
    adjoints: [&'a mut [T]; 2],
    out: &'a mut [T],
}

impl<T: Real, const DEGREE: usize> Task<T> for Rewind<'_, T, DEGREE> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let [of_rows, of_columns] = self.adjoints;
        let row_len = self.strip.row_len;
        for (index, out) in self.out.chunks_exact_mut(row_len).enumerate().rev() {
            let of_row = &mut of_rows[index * (DEGREE + 2) * width..];
            let mut of_right = load::<S, T, DEGREE>(lanes, of_row);
            let tape =
                &self.tape[index * row_len * (2 * DEGREE + 1)..][..row_len * (2 * DEGREE + 1)];
            let cells = self.strip.row(index).chunks_exact(width).zip(out.chunks_exact_mut(width));
            let carries = tape
                .chunks_exact((2 * DEGREE + 1) * width)
                .zip(of_columns.chunks_exact_mut((DEGREE + 3) * width));
            for ((delta, out), (entry, of_column)) in cells.zip(carries).rev() {
                let (of_bottom, of_excess) = of_column.split_at_mut((DEGREE + 2) * width);
                let mut cell =
                    Cell::<S, T, DEGREE>::new(lanes, lanes.load(delta), entry, of_excess);
                cell.cross(LEFT, &of_right);
                cell.cross(TOP, &load(lanes, of_bottom));
                of_right = cell.of_edges[LEFT];
                store(&cell.of_edges[TOP], of_bottom);
                cell.of_corner.store(of_excess);
                cell.of_delta.store(out);
            }
            store(&of_right, of_row);
        }
    }
}

const LEFT: usize = 0;
const TOP: usize = 1;

/// What came into a cell, and the adjoints of it so far.
struct Cell<S: Isa, T: Real, const DEGREE: usize> {
    /// Δˢ, and Δˢ/s!, from s = 0.
    powers: [Vector<S, T>; DEGREE],
    series: [Vector<S, T>; DEGREE],
    delta: Vector<S, T>,
    corner: Vector<S, T>,
    edges: [[Vector<S, T>; DEGREE]; 2],
    of_delta: Vector<S, T>,
    of_corner: Vector<S, T>,
    of_edges: [[Vector<S, T>; DEGREE]; 2],
}

impl<S: Isa, T: Real, const DEGREE: usize> Cell<S, T, DEGREE> {
    /// Begins with the adjoint of the next corner down, which is this one plus the left edge's series.
    #[inline(always)]
    fn new(lanes: Lanes<S, T>, delta: Vector<S, T>, entry: &[T], of_below: &[T]) -> Self {
        let width = lanes.width();
        let of_corner = lanes.load(of_below);
        let [mut powers, mut series] = [[lanes.one(); DEGREE]; 2];
        let mut of_left = [of_corner; DEGREE];
        for s in 1..DEGREE {
            powers[s] = powers[s - 1] * delta;
            series[s] = powers[s] * INVERSE_FACTORIALS[s];
            of_left[s] = of_left[s - 1] * RECIPROCALS[s + 1];
        }
        Self {
            powers,
            series,
            delta,
            corner: lanes.load(entry),
            edges: [load(lanes, &entry[width..]), load(lanes, &entry[(1 + DEGREE) * width..])],
            of_delta: lanes.zero(),
            of_corner,
            of_edges: [of_left, [lanes.zero(); DEGREE]],
        }
    }

    /// The adjoint of `Edge::opposite` from the edge `own`. With the corner as other₀, derivative r
    /// of the result is Σ Δˢ/s! ownᵣ₋ₛ over s < r, plus Δʳ Σ otherᵢ/(r + i)! up to r + i = degree.
    #[inline(always)]
    fn cross(&mut self, own: usize, of_opposite: &[Vector<S, T>; DEGREE]) {
        let other = 1 - own;
        unrolled::<DEGREE>(
            DEGREE,
            #[inline(always)]
            |index| {
                let r = index + 1;
                let mut of_own = of_opposite[index];
                for s in 1..DEGREE - index {
                    of_own = of_opposite[index + s].mul_add(self.series[s], of_own);
                }
                self.of_edges[own][index] = self.of_edges[own][index] + of_own;
                // The series of exp is its own derivative, one place on.
                if index > 0 {
                    self.of_delta = of_own.mul_add(self.edges[own][index - 1], self.of_delta);
                }

                let weight = |i: usize| of_own.constant(INVERSE_FACTORIALS[r + i]);
                let lowered = of_opposite[index] * self.powers[index];
                let of_tail = lowered * self.delta;
                let mut tail = self.corner * weight(0);
                self.of_corner = of_tail.mul_add(weight(0), self.of_corner);
                for i in 0..DEGREE - r {
                    tail = self.edges[other][i].mul_add(weight(i + 1), tail);
                    self.of_edges[other][i] =
                        of_tail.mul_add(weight(i + 1), self.of_edges[other][i]);
                }
                self.of_delta = (lowered * r as f64).mul_add(tail, self.of_delta);
            },
        );
    }
}

#[inline(always)]
fn load<S: Isa, T: Real, const DEGREE: usize>(
    lanes: Lanes<S, T>,
    from: &[T],
) -> [Vector<S, T>; DEGREE] {
    let mut vectors = [lanes.zero(); DEGREE];
    for r in 0..DEGREE {
        vectors[r] = lanes.load(&from[r * lanes.width()..]);
    }
    vectors
}

#[inline(always)]
fn store<S: Isa, T: Real, const DEGREE: usize>(vectors: &[Vector<S, T>; DEGREE], to: &mut [T]) {
    for r in 0..DEGREE {
        vectors[r].store(&mut to[r * vectors[r].as_slice().len()..]);
    }
}
