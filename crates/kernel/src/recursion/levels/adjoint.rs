//! The adjoint of [`Levels`].
//!
//! A cell only adds to each level what the levels below it give. From the lowest level up, those
//! sums can be taken away again, so going back needs no tape.

use super::{Levels, by_size, weighted_sum};
use crate::recursion::{INVERSE_FACTORIALS, Recursion, Retreat, Reversible, unrolled};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Number, Real, Task, Vector};

impl<T: Real> Reversible<T> for Levels {
    fn undoes(&self) -> bool {
        true
    }

    fn seed(&self, cotangents: &[f64], row: &mut [f64]) {
        for (index, adjoint) in row.iter_mut().enumerate() {
            *adjoint = cotangents[index / self.order] * INVERSE_FACTORIALS[index % self.order + 1];
        }
    }

    fn retreat(&self, level: Level, retreat: Retreat<'_, T>) {
        level.run(Undo { levels: *self, retreat });
    }
}

struct Undo<'a, T> {
    levels: Levels,
    retreat: Retreat<'a, T>,
}

/// One row's state. Each pair holds values, and then their adjoints.
struct Row<'a, S: Isa, T: Real> {
    carry: [&'a mut [Vector<S, T>]; 2],
    /// B of every level, laid out (level, r, s).
    terms: [&'a mut [Vector<S, T>]; 2],
}

impl<T: Real> Task<T> for Undo<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        by_size!(self.levels, self.sized(lanes), |depth, order| {
            let zeros = |count| [0, 1].map(|_| vec![lanes.zero(); count]);
            let [carry, of_carry] = &mut zeros(depth * order);
            let [terms, of_terms] = &mut zeros(depth * order * order);
            let row = Row { carry: [carry, of_carry], terms: [terms, of_terms] };
            self.sweep::<S, 0, 0>(lanes, Levels { depth, order }, row);
        });
    }
}

impl<T: Real> Undo<'_, T> {
    #[inline(always)]
    fn sized<S: Isa, const DEPTH: usize, const ORDER: usize>(self, lanes: Lanes<S, T>) {
        lanes.apart(
            #[inline(always)]
            |lanes| {
                let [mut carry, mut of_carry] = [[[lanes.zero(); ORDER]; DEPTH]; 2];
                let [mut terms, mut of_terms] = [[[[lanes.zero(); ORDER]; ORDER]; DEPTH]; 2];
                let row = Row {
                    carry: [carry.as_flattened_mut(), of_carry.as_flattened_mut()],
                    terms: [
                        terms.as_flattened_mut().as_flattened_mut(),
                        of_terms.as_flattened_mut().as_flattened_mut(),
                    ],
                };
                self.sweep::<S, DEPTH, ORDER>(lanes, Levels { depth: DEPTH, order: ORDER }, row);
            },
        );
    }

    #[inline(always)]
    fn sweep<S: Isa, const DEPTH: usize, const ORDER: usize>(
        self,
        lanes: Lanes<S, T>,
        levels: Levels,
        mut row: Row<'_, S, T>,
    ) {
        let Retreat {
            strip, carries: [rows, columns], adjoints: [of_rows, of_columns], out, ..
        } = self.retreat;
        let width = lanes.width();
        let [row_size, column_size] = Recursion::<T>::carry_sizes(&levels);
        for (index, out) in out.chunks_exact_mut(strip.row_len).enumerate().rev() {
            let stored = &mut rows[index * row_size * width..][..row_size * width];
            let of_stored = &mut of_rows[index * row_size * width..][..row_size * width];
            for i in 0..row_size {
                row.carry[0][i] = lanes.load(&stored[i * width..]);
                row.carry[1][i] = lanes.load(&of_stored[i * width..]);
            }
            let cells = strip.row(index).chunks_exact(width).zip(out.chunks_exact_mut(width));
            let carries = columns
                .chunks_exact_mut(column_size * width)
                .zip(of_columns.chunks_exact_mut(column_size * width));
            for ((delta, out), (column, of_column)) in cells.zip(carries).rev() {
                let delta = lanes.load(delta);
                let mut cell =
                    Cell { levels, lanes, delta, of_delta: lanes.zero(), column, of_column };
                unrolled::<DEPTH>(
                    levels.depth,
                    #[inline(always)]
                    |below| cell.undo::<ORDER>(below, &mut row),
                );
                unrolled::<DEPTH>(
                    levels.depth,
                    #[inline(always)]
                    |above| cell.descend::<ORDER>(levels.depth - 1 - above, &mut row),
                );
                cell.of_delta.store(out);
            }
            for i in 0..row_size {
                row.carry[0][i].store(&mut stored[i * width..]);
                row.carry[1][i].store(&mut of_stored[i * width..]);
            }
        }
    }
}

struct Cell<'a, S: Isa, T: Real> {
    levels: Levels,
    lanes: Lanes<S, T>,
    delta: Vector<S, T>,
    of_delta: Vector<S, T>,
    column: &'a mut [T],
    of_column: &'a mut [T],
}

impl<S: Isa, T: Real> Cell<'_, S, T> {
    /// The side of B at level `below`, and of the part of it that the next level takes.
    #[inline(always)]
    fn sizes(&self, below: usize) -> [usize; 2] {
        let Levels { depth, order } = self.levels;
        let size = order.min(below + 1);
        [size, if below + 1 == depth { 0 } else { size.min(order - 1) }]
    }

    /// Takes from one level's carries what the cell added, and builds the next level's B.
    #[inline(always)]
    fn undo<const ORDER: usize>(&mut self, below: usize, row: &mut Row<'_, S, T>) {
        let (lanes, delta) = (self.lanes, self.delta);
        let Levels { depth, order } = self.levels;
        let [size, kept] = self.sizes(below);
        let is_top = below + 1 == depth;
        let first = below * order;
        let (own, next) = row.terms[0][first * order..].split_at_mut(order * order);
        if below == 0 {
            own[0] = lanes.one();
        }
        let [carry, of_carry] = &mut row.carry;
        unrolled::<ORDER>(
            order,
            #[inline(always)]
            |r| {
                if r < size {
                    let sum = weighted_sum(lanes, &own[r * order..], 1, size);
                    self.of_delta = sum.mul_add(of_carry[first + r], self.of_delta);
                    if !is_top {
                        carry[first + r] = sum.mul_add(-delta, carry[first + r]);
                    }
                }
                if r < kept {
                    let place = (first + r + 1) * lanes.width();
                    let sum = weighted_sum(lanes, &own[r..], order, size);
                    self.of_delta =
                        sum.mul_add(lanes.load(&self.of_column[place..]), self.of_delta);
                    next[r + 1] = sum.mul_add(-delta, lanes.load(&self.column[place..]));
                    next[r + 1].store(&mut self.column[place..]);
                    next[(r + 1) * order] = carry[first + r];
                    for s in 0..kept {
                        next[(r + 1) * order + s + 1] = own[r * order + s] * delta;
                    }
                }
            },
        );
        if !is_top {
            let corner = &mut self.column[first * lanes.width()..];
            next[0] = lanes.load(corner) - weighted_sum(lanes, &carry[first..], 1, size);
            next[0].store(corner);
        }
    }

    /// Finds the adjoint of one level's B, and of the carries that it received.
    #[inline(always)]
    fn descend<const ORDER: usize>(&mut self, below: usize, row: &mut Row<'_, S, T>) {
        let (lanes, delta) = (self.lanes, self.delta);
        let Levels { depth, order } = self.levels;
        let [size, kept] = self.sizes(below);
        let first = below * order;
        let place = |i: usize| (first + i) * lanes.width();
        let [terms, of_terms] = &mut row.terms;
        let (of_own, of_next) = of_terms[first * order..].split_at_mut(order * order);
        let of_carry = &mut row.carry[1][first..];
        unrolled::<ORDER>(
            order,
            #[inline(always)]
            |r| {
                let mut through_next = lanes.zero();
                for s in 0..if r < size { size } else { 0 } {
                    let mut sum = of_carry[r] * INVERSE_FACTORIALS[s + 1];
                    if r < kept && s < kept {
                        let later = of_next[(r + 1) * order + s + 1];
                        through_next = later.mul_add(terms[(first + r) * order + s], through_next);
                        sum = sum + later;
                    }
                    if s < kept {
                        let weight = lanes.constant(INVERSE_FACTORIALS[r + 1]);
                        sum = lanes.load(&self.of_column[place(s + 1)..]).mul_add(weight, sum);
                    }
                    of_own[r * order + s] = sum * delta;
                }
                if r < kept {
                    self.of_delta = self.of_delta + through_next;
                }
            },
        );
        if below + 1 == depth {
            return;
        }
        let of_corner = lanes.load(&self.of_column[place(0)..]);
        for r in 0..size {
            let of_sum = of_corner * INVERSE_FACTORIALS[r + 1];
            of_carry[r] =
                of_carry[r] + if r < kept { of_sum + of_next[(r + 1) * order] } else { of_sum };
        }
        for (s, &later) in of_next[..kept + 1].iter().enumerate() {
            let adjoint = &mut self.of_column[place(s)..];
            (lanes.load(adjoint) + later).store(adjoint);
        }
    }
}
