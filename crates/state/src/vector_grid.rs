//! Evaluates a [`VectorKernel`] on a grid of points, a pair of paths to a lane.

use crate::lift::{Grid, Source};
use crate::pack::{Pack, Points, Regroup};
use crate::strips::COLUMN_GROUP;
use crate::{Argument, Span, VectorKernel};
use sigmoments_simd::{Arithmetic, Buffer, Dual, Isa, Lanes, Level, Real, Task, Vector};
use std::ops::Range;

/// A kernel with its paths.
pub(crate) struct Lifted<'a, T, K> {
    pub kernel: &'a K,
    pub points: Points<'a, T>,
}

impl<T: Real, K: VectorKernel> Source<T> for Lifted<'_, T, K> {
    fn grid(&self, level: Level) -> Box<dyn Grid<T> + '_> {
        Box::new(VectorGrid {
            kernel: self.kernel,
            points: &self.points,
            level,
            rows: Buffer::default(),
            columns: Vec::new(),
            packed: Vec::new(),
            spans: Vec::new(),
            current: 0,
        })
    }

    fn vectors(&self) -> Option<(&Points<'_, T>, Argument)> {
        Some((&self.points, self.kernel.argument()))
    }
}

struct VectorGrid<'a, T, K> {
    kernel: &'a K,
    points: &'a Points<'a, T>,
    level: Level,
    rows: Buffer<T>,
    /// Blocks of columns: `columns[i]` holds the points `packed[i]` of `spans`.
    columns: Vec<Buffer<T>>,
    packed: Vec<Range<usize>>,
    spans: Vec<Span>,
    current: usize,
}

/// How many blocks of columns are kept. For longer paths, packing costs next to nothing.
const KEPT_BLOCKS: usize = 8;

impl<T: Real, K: VectorKernel> Grid<T> for VectorGrid<'_, T, K> {
    fn set_columns(&mut self, spans: &[Span], points: Range<usize>) {
        if self.spans != spans {
            self.spans.clear();
            self.spans.extend(spans);
            self.packed.clear();
        }
        // Blocks come in order, and the first few are kept for the next row path.
        let kept =
            self.packed.partition_point(|earlier| earlier.start < points.start).min(KEPT_BLOCKS);
        self.current = kept;
        if self.packed.get(kept) != Some(&points) {
            self.columns.resize_with(self.columns.len().max(kept + 1), Buffer::default);
            let offsets = points.clone();
            let out = &mut self.rows;
            self.level.run(Pack { points: self.points, spans, offsets, out });
            let channels = self.points.channels;
            let from = &*self.rows;
            self.level.run(Regroup { channels, from, to: self.columns[kept].resize(from.len()) });
            self.packed.truncate(kept);
            self.packed.push(points);
        }
    }

    fn fill(&mut self, spans: &[Span], points: Range<usize>, out: &mut [T], slopes: &mut [T]) {
        self.level.run(Pack { points: self.points, spans, offsets: points, out: &mut self.rows });
        let rows = &*self.rows;
        let columns = &*self.columns[self.current];
        self.level.run(Fill {
            kernel: self.kernel,
            channels: self.points.channels,
            rows,
            columns,
            out,
            slopes,
        });
    }
}

/// Evaluates the kernel between packed rows and columns.
struct Fill<'a, T, K> {
    kernel: &'a K,
    channels: usize,
    rows: &'a [T],
    columns: &'a [T],
    out: &'a mut [T],
    slopes: &'a mut [T],
}

impl<T: Real, K: VectorKernel> Task<T> for Fill<'_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(mut self, lanes: Lanes<S, T>) {
        let kernel = self.kernel;
        let argument = self.kernel.argument();
        match argument {
            Argument::SquaredDistance => self.arguments(lanes, Argument::SquaredDistance),
            _ => self.arguments(lanes, Argument::InnerProduct),
        }
        // In a pass of its own, the formula has all the registers.
        if argument != Argument::Linear {
            kernel.in_place(lanes, self.out, self.slopes);
        }
    }
}

impl<T: Real, K> Fill<'_, T, K> {
    /// Takes two rows against a group of columns at a time: enough sums to keep every unit busy.
    #[inline(always)]
    fn arguments<S: Isa>(&mut self, lanes: Lanes<S, T>, argument: Argument) {
        let width = lanes.width();
        let size = self.channels * lanes.width();
        let stride = self.columns.len() / self.channels;
        for (two_rows, out) in self.rows.chunks(2 * size).zip(self.out.chunks_mut(2 * stride)) {
            let (first, second) = two_rows.split_at(size);
            let (upper, lower) = out.split_at_mut(stride);
            let cells = upper
                .chunks_exact_mut(COLUMN_GROUP * width)
                .zip(lower.chunks_exact_mut(COLUMN_GROUP * width));
            let mut columns = self.columns;
            for (upper, lower) in cells {
                let group = columns.split_off(..COLUMN_GROUP * size).unwrap_or_default();
                let [mut above, mut below] = [lanes.zero().repeat::<COLUMN_GROUP>(); 2];
                let rows = first.chunks_exact(width).zip(second.chunks_exact(width));
                for ((first, second), y) in rows.zip(group.chunks_exact(COLUMN_GROUP * width)) {
                    let y = lanes.load_many(y);
                    above = argument.accumulate(lanes.load(first).repeat(), y, above);
                    below = argument.accumulate(lanes.load(second).repeat(), y, below);
                }
                above.store(upper);
                below.store(lower);
            }
        }
    }
}

/// Applies the kernel's formula to all of `cells`, which are a whole number of two-row groups.
/// Unless `slopes` is empty, it receives the formula's derivatives.
#[inline(always)]
pub(crate) fn map_cells<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    kernel: &(impl VectorKernel + ?Sized),
    cells: &mut [T],
    slopes: &mut [T],
) {
    if slopes.is_empty() {
        return lanes.apart(
            #[inline(always)]
            |lanes| {
                for group in cells.chunks_exact_mut(2 * COLUMN_GROUP * lanes.width()) {
                    let arguments: Cells<S, T> = lanes.load_many(group);
                    kernel.formula(arguments).store(group);
                }
            },
        );
    }
    lanes.apart(
        #[inline(always)]
        |lanes| {
            let size = 2 * COLUMN_GROUP * lanes.width();
            for (group, slopes) in cells.chunks_exact_mut(size).zip(slopes.chunks_exact_mut(size)) {
                let arguments: Cells<S, T> = lanes.load_many(group);
                let result = kernel.formula(Dual::variable(arguments));
                result.value.store(group);
                result.slope.store(slopes);
            }
        },
    );
}

type Cells<S, T> = Vector<S, T, { 2 * COLUMN_GROUP }>;
