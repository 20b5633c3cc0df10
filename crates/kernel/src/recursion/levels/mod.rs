//! The inner products of two level-N schemes, level by level.
//!
//! A term of level m picks m steps of each path, in order, with no step more than N times. Let
//! Bₘ[r][s] be the sum of the terms that end on r copies of the current row's step and s copies of
//! the current column's, times r! s!. Then Bₘ₊₁[r + 1][s + 1] = Δ · Bₘ[r][s]. The entries with
//! s = 0 are the row's carry, and those with r = 0 the column's.

mod adjoint;

use super::{Edges, INVERSE_FACTORIALS, Recursion, unrolled};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

/// Calls a task's method with the depth and order as constants, if those are among the usual ones.
/// The code is the same each time, but with sizes known to the compiler it runs from registers.
macro_rules! by_size {
    ($levels:expr, $task:ident.$sized:ident($lanes:ident), |$depth:ident, $order:ident| $otherwise:block) => {
        by_size!(@among [(1 1) (2 1) (3 1) (4 1) (5 1) (6 1) (7 1) (8 1) (9 1) (10 1)
            (2 2) (3 3) (4 2) (4 4) (5 5)] $levels, $task.$sized($lanes), |$depth, $order| $otherwise)
    };
    (@among [$(($d:literal $o:literal))*] $levels:expr, $task:ident.$sized:ident($lanes:ident),
        |$depth:ident, $order:ident| $otherwise:block) => {
        match ($levels.depth, $levels.order) {
            $(($d, $o) => $task.$sized::<_, $d, $o>($lanes),)*
            ($depth, $order) => $otherwise,
        }
    };
}
use by_size;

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
    fn carry_sizes(&self) -> [usize; 2] {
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
        let order = self.order;
        for (level, out) in out.iter_mut().enumerate() {
            let term = |r| edges.row_sum(level * order + r) * INVERSE_FACTORIALS[r + 1];
            *out = (0..order).map(term).sum();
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
    fn run<S: Isa>(mut self, lanes: Lanes<S, T>) {
        by_size!(self.levels, self.sized(lanes), |depth, order| {
            let mut scratch = vec![lanes.zero(); order + depth * (order + depth)];
            let (column, row) = scratch.split_at_mut(order);
            self.sweep::<S, 0, 1>(lanes, Levels { depth, order }, 0, [row], column);
        });
    }
}

impl<T: Real> Advance<'_, T> {
    #[inline(always)]
    fn sized<S: Isa, const DEPTH: usize, const ORDER: usize>(mut self, lanes: Lanes<S, T>) {
        lanes.apart(
            #[inline(always)]
            |lanes| {
                let [mut upper, mut lower] = [[[[lanes.zero(); DEPTH]; DEPTH]; 2]; 2];
                let upper = upper.as_flattened_mut().as_flattened_mut();
                let column = &mut [lanes.zero(); ORDER];
                // Order 1 is bound by stores, and has registers to spare: two rows halve the stores.
                let levels = Levels { depth: DEPTH, order: ORDER };
                let mut done = 0;
                if ORDER == 1 {
                    done = self.sweep::<S, DEPTH, 2>(
                        lanes,
                        levels,
                        0,
                        [upper, lower.as_flattened_mut().as_flattened_mut()],
                        column,
                    );
                }
                self.sweep::<S, DEPTH, 1>(lanes, levels, done, [upper], column);
            },
        );
    }

    /// Does `ROWS` rows at a time from row `first`, and returns the first that is left. Each of
    /// `rows` has room for a row's carry, followed by its terms.
    #[inline(always)]
    fn sweep<S: Isa, const DEPTH: usize, const ROWS: usize>(
        &mut self,
        lanes: Lanes<S, T>,
        levels: Levels,
        mut first: usize,
        rows: [&mut [Vector<S, T>]; ROWS],
        column: &mut [Vector<S, T>],
    ) -> usize {
        let Levels { depth, order } = levels;
        let width = lanes.width();
        let [row_size, column_size] = Recursion::<T>::carry_sizes(&levels);
        for carries in
            self.rows[first * row_size * width..].chunks_exact_mut(ROWS * row_size * width)
        {
            for i in 0..ROWS * row_size {
                rows[i / row_size][i % row_size] = lanes.load(&carries[i * width..]);
            }
            let deltas = self
                .strip
                .row(first)
                .chunks_exact(width)
                .zip(self.strip.row(first + ROWS - 1).chunks_exact(width));
            for ((upper, lower), carry) in
                deltas.zip(self.columns.chunks_exact_mut(column_size * width))
            {
                let deltas = [lanes.load(upper), lanes.load(lower)];
                unrolled::<DEPTH>(
                    depth,
                    #[inline(always)]
                    |below| {
                        // The top level has no column carry, and a low level uses only part of its own.
                        let start = below * order * width;
                        let used = if below + 1 < depth { order.min(below + 2) } else { 0 };
                        for i in 0..used {
                            column[i] = lanes.load(&carry[start + i * width..]);
                        }
                        unrolled::<ROWS>(
                            ROWS,
                            #[inline(always)]
                            |r| {
                                let (row, terms) = rows[r].split_at_mut(row_size);
                                levels.climb(lanes, below, deltas[r], row, column, terms);
                            },
                        );
                        for i in 0..used {
                            column[i].store(&mut carry[start + i * width..]);
                        }
                    },
                );
            }
            for i in 0..ROWS * row_size {
                rows[i / row_size][i % row_size].store(&mut carries[i * width..]);
            }
            first += ROWS;
        }
        first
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
        column: &mut [Vector<S, T>],
        terms: &mut [Vector<S, T>],
    ) {
        let Self { depth, order } = self;
        let corner = (depth - 1 - below) * (depth + 1);
        let size = order.min(below + 1);
        let row = &mut row[below * order..][..order];
        let is_top = below + 1 == depth;
        let kept = if is_top { 0 } else { size.min(order - 1) };
        if below == 0 {
            terms[corner] = lanes.one();
        }
        if !is_top {
            terms[corner - depth - 1] = column[0];
            column[0] = column[0] + weighted_sum(lanes, row, 1, size);
            for i in 0..kept {
                (terms[corner + i * depth - 1], terms[corner - depth + i]) =
                    (row[i], column[i + 1]);
                column[i + 1] = delta
                    .mul_add(weighted_sum(lanes, &terms[corner + i..], depth, size), column[i + 1]);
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
