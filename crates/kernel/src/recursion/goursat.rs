//! The Goursat equation ∂²k/∂s∂t = Δ k, by power series.
//!
//! Within a cell Δ is constant, so the mixed derivatives at its corner obey c[r + 1][s + 1] =
//! Δ c[r][s]. A row's state is the derivatives of k along its step, at the current column, and a
//! column's likewise. The last derivative kept tells how large the first one dropped is.

use super::{Edges, INVERSE_FACTORIALS, Recursion, unrolled};
use sigmoments_simd::{Isa, Lanes, Level, Number, Real, Task, Vector};
use sigmoments_state::Strip;

/// The degrees that are compiled.
pub(crate) const DEGREES: [usize; 9] = [2, 3, 4, 5, 6, 7, 8, 11, 16];

/// Gives k, its estimated relative error, and the largest |k| on the grid.
///
/// A state is the derivatives, then the largest last derivative and the largest |k| so far. A
/// column's ends with k − 1 at its left corner.
#[derive(Clone, Copy)]
pub(crate) struct Goursat {
    pub degree: usize,
}

impl<T: Real> Recursion<T> for Goursat {
    fn state_sizes(&self) -> [usize; 2] {
        [self.degree + 2, self.degree + 3]
    }

    fn outputs(&self) -> usize {
        3
    }

    fn cell_cost(&self) -> f64 {
        (2 * self.degree * (self.degree + 3)) as f64
    }

    fn advance(&self, level: Level, strip: Strip<'_, T>, rows: &mut [T], columns: &mut [T]) {
        macro_rules! by_degree {
            ($($index:literal)*) => {$(
                if self.degree == DEGREES[$index] {
                    return level.run(Advance::<T, { DEGREES[$index] }> { strip, rows, columns });
                }
            )*};
        }
        by_degree!(0 1 2 3 4 5 6 7 8);
    }

    fn finish(&self, edges: Edges<'_, T>, out: &mut [f64]) {
        let (degree, [row_size, column_size]) = (self.degree, Recursion::<T>::state_sizes(self));
        let value = 1.0
            + (0..degree)
                .map(|r| edges.row_sum(row_size, r) * INVERSE_FACTORIALS[r + 1])
                .sum::<f64>();
        let (mut last_terms, mut steepest, mut peak) = (0.0, 0.0f64, value.abs());
        for (states, size) in [(edges.rows, row_size), (edges.columns, column_size)] {
            for (last, local_peak) in
                edges.read(states, size, degree).zip(edges.read(states, size, degree + 1))
            {
                // An error grows with k afterwards, so it counts relative to k where it was made.
                let relative = last / local_peak.max(1.0);
                (last_terms, steepest, peak) =
                    (last_terms + relative, steepest.max(relative), peak.max(local_peak));
            }
        }
        // Derivatives grow about geometrically, which gives the ratio of successive terms.
        let ratio = steepest.powf(1.0 / degree as f64) / (degree + 1) as f64;
        out.copy_from_slice(&[value, last_terms * INVERSE_FACTORIALS[degree] * ratio, peak]);
    }
}

struct Advance<'a, T, const DEGREE: usize> {
    strip: Strip<'a, T>,
    rows: &'a mut [T],
    columns: &'a mut [T],
}

impl<T: Real, const DEGREE: usize> Task<T> for Advance<'_, T, DEGREE> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        for (index, row) in self.rows.chunks_exact_mut((DEGREE + 2) * width).enumerate() {
            let columns = self.columns.chunks_exact_mut((DEGREE + 3) * width);
            for (delta, column) in self.strip.row(index).chunks_exact(width).zip(columns) {
                let delta = lanes.load(delta);
                let (mut down, mut across, mut powers) =
                    ([delta; DEGREE], [delta; DEGREE], [delta; DEGREE]);
                let mut excess = lanes.load(&column[(DEGREE + 2) * width..]);
                let corner = excess + 1.0;
                for r in 0..DEGREE {
                    (down[r], across[r]) =
                        (lanes.load(&row[r * width..]), lanes.load(&column[r * width..]));
                    excess = down[r].mul_add(lanes.constant(INVERSE_FACTORIALS[r + 1]), excess);
                }
                excess.store(&mut column[(DEGREE + 2) * width..]);
                for r in 1..DEGREE {
                    powers[r] = powers[r / 2] * powers[(r - 1) / 2];
                }
                let cell = Cell { lanes, corner, powers };
                cell.far_edge(&down, &across, row);
                cell.far_edge(&across, &down, column);
            }
        }
    }
}

struct Cell<S: Isa, T: Real, const DEGREE: usize> {
    lanes: Lanes<S, T>,
    corner: Vector<S, T>,
    /// Δ, Δ², ….
    powers: [Vector<S, T>; DEGREE],
}

impl<S: Isa, T: Real, const DEGREE: usize> Cell<S, T, DEGREE> {
    /// Writes the state on the edge opposite the one with the derivatives `own`. The r-th
    /// derivative there is Σ c[r][s] / s!.
    #[inline(always)]
    fn far_edge(
        &self,
        own: &[Vector<S, T>; DEGREE],
        other: &[Vector<S, T>; DEGREE],
        state: &mut [T],
    ) {
        let (lanes, width) = (self.lanes, self.lanes.width());
        unrolled::<DEGREE>(
            DEGREE,
            #[inline(always)]
            |index| {
                let r = index + 1;
                let mut beyond = self.corner * INVERSE_FACTORIALS[r];
                for s in r + 1..DEGREE + 1 {
                    beyond =
                        other[s - r - 1].mul_add(lanes.constant(INVERSE_FACTORIALS[s]), beyond);
                }
                let mut sum = beyond * self.powers[index];
                for s in (1..r).rev() {
                    sum = (self.powers[s - 1] * INVERSE_FACTORIALS[s]).mul_add(own[index - s], sum);
                }
                (sum + own[index]).store(&mut state[index * width..]);
            },
        );
        let last = lanes.load(&state[(DEGREE - 1) * width..]);
        for (place, value) in [(DEGREE, last), (DEGREE + 1, self.corner)] {
            let largest = &mut state[place * width..];
            lanes.load(largest).max(value.abs()).store(largest);
        }
    }
}
