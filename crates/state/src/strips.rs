//! From values of κ to inner products of increments.

use crate::lift::Grid;
use crate::{Lift, Span};
use sigmoments_path::Coordinate;
use sigmoments_simd::{Buffer, Isa, Lanes, Level, Real, Task};
use std::ops::Range;

/// How many columns a grid evaluates together.
pub(crate) const COLUMN_GROUP: usize = 4;
/// How many rows of κ are held at a time. With the columns, they stay in the first-level cache.
pub(crate) const ROWS: usize = 6;

/// A few rows of ⟨Δφ(xᵢ), Δφ(yⱼ)⟩, a pair of paths to a lane.
#[derive(Clone, Copy, Debug)]
pub struct Strip<'a, T> {
    /// Laid out (row, column, lane), with rows `stride` values apart.
    pub values: &'a [T],
    /// The distance between rows in `values`.
    pub stride: usize,
    /// The number of rows.
    pub rows: usize,
    /// The number of values in a row: columns times lanes.
    pub row_len: usize,
}

impl<T> Strip<'_, T> {
    /// One row, laid out (column, lane).
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.stride..][..self.row_len]
    }
}

/// A block of columns as [`Strips`] computed it, kept for a [`Pullback`](crate::Pullback).
#[derive(Default)]
pub struct Record<T> {
    pub(crate) row_steps: usize,
    pub(crate) column_steps: Range<usize>,
    /// The distance between rows in both planes.
    pub(crate) stride: usize,
    /// A row for each point, with the inner products of the step that ends there. Under the linear
    /// kernel, a row for each step.
    pub(crate) products: Buffer<T>,
    /// The derivative of each κ by its argument. The linear kernel has none.
    pub(crate) slopes: Buffer<T>,
}

/// One thread's source of [`Strip`]s.
pub struct Strips<'a, T> {
    lift: &'a Lift<'a, T>,
    grid: Box<dyn Grid<T> + 'a>,
    level: Level,

    values: Buffer<T>,
    /// The last row's κ(x, yⱼ₊₁) − κ(x, yⱼ).
    across: Buffer<T>,
    scales: Vec<T>,
}

impl<'a, T: Real> Strips<'a, T> {
    /// Prepares to read `lift` on vectors of `level`.
    pub fn new(lift: &'a Lift<'a, T>, level: Level) -> Self {
        let values = Buffer::default();
        let across = Buffer::default();
        Self { lift, grid: lift.source.grid(level), level, values, across, scales: Vec::new() }
    }

    /// Hands `visit` the inner products of the first `row_steps` steps of `rows` with the
    /// `column_steps` of `columns`, from the top down. Both sides have a span for every lane.
    /// A `record` keeps them all.
    pub fn for_each(
        &mut self,
        rows: &[Span],
        row_steps: usize,
        columns: &[Span],
        column_steps: Range<usize>,
        mut record: Option<&mut Record<T>>,
        visit: &mut dyn FnMut(Strip<'_, T>),
    ) {
        // The linear kernel's grid holds increments: differencing first is what keeps it accurate.
        let extra = usize::from(self.lift.linear.is_none());
        let width = self.level.width::<T>();
        let points = (column_steps.len() + extra).next_multiple_of(COLUMN_GROUP);
        let points = column_steps.start..column_steps.start + points;
        self.grid.set_columns(columns, points.clone());
        let stride = points.len() * width;
        let row_len = column_steps.len() * width;
        self.across.resize(row_len);
        self.scales.clear();
        self.scales
            .extend(rows.iter().zip(columns).map(|(row, column)| T::of(row.scale * column.scale)));

        if let Some(record) = &mut record {
            let size = (row_steps + extra).next_multiple_of(ROWS) * stride;
            record.products.resize(size);
            record.slopes.resize(extra * size);
            (record.row_steps, record.column_steps) = (row_steps, column_steps);
            record.stride = stride;
        }

        for first in (0..row_steps + extra).step_by(ROWS) {
            let count = ROWS.min(row_steps + extra - first);
            let (values, slopes) = match &mut record {
                Some(Record { products, slopes, .. }) => (
                    &mut products[first * stride..][..ROWS * stride],
                    &mut slopes[extra * first * stride..][..extra * ROWS * stride],
                ),
                None => (self.values.resize(ROWS * stride), Default::default()),
            };
            let even = count.next_multiple_of(2);
            self.grid.fill(rows, first..first + even, &mut values[..even * stride], slopes);
            if extra == 1 {
                slopes.get_mut(count * stride..).unwrap_or_default().fill(T::zero());
                for plane in [&mut *values, slopes] {
                    if self.lift.basepoint && first == 0 {
                        zero_at_origin(rows, plane.iter_mut().take(stride), width);
                    }
                    if self.lift.basepoint && points.start == 0 {
                        let column = plane.chunks_mut(stride).flat_map(|row| &mut row[..width]);
                        zero_at_origin(columns, column, width);
                    }
                }
                let across = &mut *self.across;
                let scales = &self.scales[..];
                self.level.run(Differences {
                    values,
                    stride,
                    across,
                    scales,
                    floor: self.lift.peak,
                });
            }
            let skipped = if first == 0 { extra } else { 0 };
            visit(Strip {
                values: &values[skipped * stride..],
                stride,
                rows: count - skipped,
                row_len,
            });
        }
    }
}

/// Clears the lanes of `values` whose span begins at the basepoint.
pub(crate) fn zero_at_origin<'a, T: Real>(
    spans: &[Span],
    values: impl Iterator<Item = &'a mut T>,
    width: usize,
) {
    let at_origin = spans[..width].iter().cycle().map(|span| span.first == 0);
    values
        .zip(at_origin)
        .filter(|(_, at_origin)| *at_origin)
        .for_each(|(value, _)| *value = T::zero());
}

/// Replaces κ by its double differences, in place.
struct Differences<'a, T> {
    values: &'a mut [T],
    stride: usize,
    across: &'a mut [T],
    scales: &'a [T],
    /// Added to every κ. It cancels, but first rounds away the far tail of a kernel of distance,
    /// whose products would be subnormal and, on many processors, very slow.
    floor: f64,
}

impl<T: Real> Task<T> for Differences<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let scale = lanes.load(self.scales);
        let floor = lanes.constant(self.floor);
        // Down each column, so that only the last row's difference goes back to memory. In a short
        // strip, the spare rows hold leftovers that nobody reads.
        let length = self.across.len() + width;
        let mut rest = self.values;
        let rows: [&mut [T]; ROWS] = std::array::from_fn(|_| {
            &mut rest.split_off_mut(..self.stride).unwrap_or_default()[..length]
        });
        let mut left = [floor; ROWS];
        for i in 0..ROWS {
            left[i] = lanes.load(rows[i]) + floor;
        }
        for (column, last) in self.across.chunks_exact_mut(width).enumerate() {
            let mut above = lanes.load(last);
            for i in 0..ROWS {
                let cells = &mut rows[i][column * width..][..2 * width];
                let right = lanes.load(&cells[width..]) + floor;
                let across = right - left[i];
                ((across - above) * scale).store(cells);
                (above, left[i]) = (across, right);
            }
            above.store(last);
        }
    }
}
