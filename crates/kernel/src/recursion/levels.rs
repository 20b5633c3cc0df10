//! The inner products of two level-N schemes, level by level.
//!
//! A term of level m picks m steps of each path, in order, with no step more than N times. Let
//! Bₘ[r][s] be the sum of the terms that end on r copies of the current row's step and s copies of
//! the current column's, times r! s!. Then Bₘ₊₁[r + 1][s + 1] = Δ · Bₘ[r][s]. The entries with
//! s = 0 are the row's state, and those with r = 0 the column's.

use super::{Edges, INVERSE_FACTORIALS, Recursion, unrolled};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

/// Gives kₘ for m = 1 to `depth`.
#[derive(Clone, Copy)]
pub(crate) struct Levels {
    pub depth: usize,
    pub order: usize,
}

impl Levels {
    pub fn cost(self) -> f64 {
        (1..=self.depth).map(|level| 3 * level.min(self.order).pow(2)).sum::<usize>() as f64
    }
}

impl<T: Real> Recursion<T> for Levels {
    fn state_sizes(&self) -> [usize; 2] {
        [self.depth * self.order, (self.depth - 1).max(1) * self.order]
    }

    fn outputs(&self) -> usize {
        self.depth
    }

    fn cell_cost(&self) -> f64 {
        self.cost()
    }

    fn advance(&self, level: Level, strip: Strip<'_, T>, rows: &mut [T], columns: &mut [T]) {
        level.run(Advance { levels: *self, strip, rows, columns });
    }

    fn finish(&self, edges: Edges<'_, T>, out: &mut [f64]) {
        for (level, value) in out.iter_mut().enumerate() {
            let copies = 0..self.order.min(level + 1);
            *value = copies
                .map(|r| {
                    edges.row_sum(self.depth * self.order, level * self.order + r)
                        * INVERSE_FACTORIALS[r + 1]
                })
                .sum();
        }
    }
}

struct Advance<'a, T> {
    levels: Levels,
    strip: Strip<'a, T>,
    rows: &'a mut [T],
    columns: &'a mut [T],
}

impl<T: Real> Task<T> for Advance<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        // The same code each time. With sizes known to the compiler, it runs from registers.
        match (self.levels.depth, self.levels.order) {
            (2, 1) => self.sized::<S, 2, 1>(lanes),
            (3, 1) => self.sized::<S, 3, 1>(lanes),
            (4, 1) => self.sized::<S, 4, 1>(lanes),
            (5, 1) => self.sized::<S, 5, 1>(lanes),
            (6, 1) => self.sized::<S, 6, 1>(lanes),
            (2, 2) => self.sized::<S, 2, 2>(lanes),
            (3, 3) => self.sized::<S, 3, 3>(lanes),
            (4, 2) => self.sized::<S, 4, 2>(lanes),
            (4, 4) => self.sized::<S, 4, 4>(lanes),
            (5, 5) => self.sized::<S, 5, 5>(lanes),
            (depth, order) => {
                let mut scratch = vec![lanes.zero(); depth * (order + depth)];
                let (row, terms) = scratch.split_at_mut(depth * order);
                if order == 1 {
                    self.sweep::<S, 0>(lanes, Levels { depth, order: 1 }, row, terms);
                } else {
                    self.sweep::<S, 0>(lanes, Levels { depth, order }, row, terms);
                }
            }
        }
    }
}

impl<T: Real> Advance<'_, T> {
    #[inline(always)]
    fn sized<S: Isa, const DEPTH: usize, const ORDER: usize>(self, lanes: Lanes<S, T>) {
        lanes.apart(
            #[inline(always)]
            |lanes| {
                let (mut row, mut terms) =
                    ([[lanes.zero(); ORDER]; DEPTH], [[lanes.zero(); DEPTH]; DEPTH]);
                let levels = Levels { depth: DEPTH, order: ORDER };
                self.sweep::<S, DEPTH>(
                    lanes,
                    levels,
                    row.as_flattened_mut(),
                    terms.as_flattened_mut(),
                );
            },
        );
    }

    #[inline(always)]
    fn sweep<S: Isa, const DEPTH: usize>(
        self,
        lanes: Lanes<S, T>,
        levels: Levels,
        row: &mut [Vector<S, T>],
        terms: &mut [Vector<S, T>],
    ) {
        let (width, [row_size, column_size]) =
            (lanes.width(), Recursion::<T>::state_sizes(&levels));
        for (index, state) in self.rows.chunks_exact_mut(row_size * width).enumerate() {
            for i in 0..row_size {
                row[i] = lanes.load(&state[i * width..]);
            }
            let columns = self.columns.chunks_exact_mut(column_size * width);
            for (delta, column) in self.strip.row(index).chunks_exact(width).zip(columns) {
                let delta = lanes.load(delta);
                terms[levels.depth * levels.depth - 1] = lanes.one();
                unrolled::<DEPTH>(
                    levels.depth,
                    #[inline(always)]
                    |below| levels.climb(lanes, below, delta, row, column, terms),
                );
            }
            for i in 0..row_size {
                row[i].store(&mut state[i * width..]);
            }
        }
    }
}

impl Levels {
    /// Within one cell, goes from level `below` to the next.
    ///
    /// B of level m lies in `terms` with its corner on the diagonal at depth − 1 − m. The shift to
    /// the next level is then no move at all: only a new first row and column are written.
    #[inline(always)]
    fn climb<S: Isa, T: Real>(
        self,
        lanes: Lanes<S, T>,
        below: usize,
        delta: Vector<S, T>,
        row: &mut [Vector<S, T>],
        column: &mut [T],
        terms: &mut [Vector<S, T>],
    ) {
        let (Self { depth, order }, width) = (self, lanes.width());
        let corner = (depth - 1 - below) * (depth + 1);
        let (size, row) = (order.min(below + 1), &mut row[below * order..][..order]);
        let is_top = below + 1 == depth;
        let kept = if is_top { 0 } else { size.min(order - 1) };
        if !is_top {
            let column = &mut column[below * order * width..][..order * width];
            let before = lanes.load(column);
            terms[corner - depth - 1] = before;
            (before + weighted_sum(lanes, row, 1, size)).store(column);
            for i in 0..kept {
                let state = &mut column[(i + 1) * width..];
                let before = lanes.load(state);
                (terms[corner + i * depth - 1], terms[corner - depth + i]) = (row[i], before);
                delta
                    .mul_add(weighted_sum(lanes, &terms[corner + i..], depth, size), before)
                    .store(state);
            }
        }
        for r in 0..size {
            row[r] =
                delta.mul_add(weighted_sum(lanes, &terms[corner + r * depth..], 1, size), row[r]);
        }
        for r in 0..kept {
            for s in 0..kept {
                terms[corner + r * depth + s] = terms[corner + r * depth + s] * delta;
            }
        }
    }
}

/// Σ `values[i · stride]` / (i + 1)! over the first `count`.
#[inline(always)]
fn weighted_sum<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    values: &[Vector<S, T>],
    stride: usize,
    count: usize,
) -> Vector<S, T> {
    let mut sum = values[0];
    for i in 1..count {
        sum = values[i * stride].mul_add(lanes.constant(INVERSE_FACTORIALS[i + 1]), sum);
    }
    sum
}
