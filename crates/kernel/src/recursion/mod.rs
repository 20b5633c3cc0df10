//! The recursions, each of which consumes strips of increment inner products.
//!
//! Every row of a grid keeps a *carry*, a few numbers that move right, and every
//! column one that moves down. All
//! carries start at zero, and a cell whose inner product is zero adds nothing to the result.

mod goursat;
mod levels;
mod trapezoid;

pub(crate) use goursat::{DEGREES, Goursat, Solution};
pub(crate) use levels::Levels;
pub(crate) use trapezoid::Trapezoid;

use sigmoments_run::limits::MAX_DEPTH;
use sigmoments_simd::{Buffer, Level, Real};
use sigmoments_state::Strip;

pub(crate) trait Recursion<T>: Sync {
    /// The number of values in a row's carry, and in a column's.
    fn carry_sizes(&self) -> [usize; 2];
    /// The number of results for a pair.
    fn outputs(&self) -> usize;
    /// About how many arithmetic operations a cell takes.
    fn cell_cost(&self) -> f64;
    /// Takes the carries of the strip's rows and columns across it. Each value is a vector.
    fn advance(&self, level: Level, strip: Strip<'_, T>, rows: &mut [T], columns: &mut [T]);
    /// Reads a pair's results from its final carries.
    fn finish(&self, edges: Edges<'_, T>, out: &mut [f64]);
}

/// A recursion with an adjoint. Its outputs are linear in the sum of the rows' final carries.
pub(crate) trait Reversible<T>: Recursion<T> {
    /// Whether [`retreat`](Self::retreat) undoes a strip, from the carries after it. Otherwise it
    /// does the strip again, from the carries before it.
    fn undoes(&self) -> bool;
    /// Writes the adjoint of each row's final carry, given the `cotangents` of the outputs.
    fn seed(&self, cotangents: &[f64], row: &mut [f64]);
    /// Takes the adjoints back across a strip.
    fn retreat(&self, level: Level, retreat: Retreat<'_, T>);
}

/// What is needed to go back across a strip. Pairs hold the rows' values, and then the columns'.
pub(crate) struct Retreat<'a, T> {
    pub strip: Strip<'a, T>,
    pub carries: [&'a mut [T]; 2],
    /// Laid out as the carries.
    pub adjoints: [&'a mut [T]; 2],
    /// The place for the strip's cotangents, row after row.
    pub out: &'a mut [T],
    pub scratch: &'a mut Buffer<T>,
}

/// One lane of the carries along the right and bottom edges of a grid.
#[derive(Clone, Copy)]
pub(crate) struct Edges<'a, T> {
    pub rows: &'a [T],
    pub columns: &'a [T],
    /// The sum of the rows' carries.
    pub total: &'a [f64],
    pub lane: usize,
    pub width: usize,
}

impl<T: Real> Edges<'_, T> {
    /// The value at `index` in each of `carries`, which hold `size` values apiece.
    fn read(self, carries: &[T], size: usize, index: usize) -> impl Iterator<Item = f64> {
        carries
            .chunks_exact(size * self.width)
            .map(move |carry| carry[index * self.width + self.lane].into())
    }

    /// The sum over the rows of the value at `index`.
    fn row_sum(self, index: usize) -> f64 {
        self.total[index * self.width + self.lane]
    }
}

/// 1/n!.
const INVERSE_FACTORIALS: [f64; MAX_DEPTH + 1] = {
    let mut table = [1.0; MAX_DEPTH + 1];
    let mut n = 1;
    while n <= MAX_DEPTH {
        table[n] = table[n - 1] / n as f64;
        n += 1;
    }
    table
};

/// `for i in 0..count`, written out if `COUNT` is a small, nonzero copy of `count`. The compiler
/// will not unroll a loop around other loops, and only then can carries stay in registers.
#[inline(always)]
fn unrolled<const COUNT: usize>(count: usize, mut body: impl FnMut(usize)) {
    if const { COUNT == 0 || COUNT > 10 } {
        for i in 0..count {
            body(i);
        }
        return;
    }
    macro_rules! written_out {
        ($($i:literal)*) => {$(if const { $i < COUNT } { body($i) })*};
    }
    written_out!(0 1 2 3 4 5 6 7 8 9);
}
