//! From cotangents of the inner products of increments to gradients by the points.

use crate::pack::{Pack, Points};
use crate::strips::ROWS;
use crate::{Argument, Error, Lift, Record, Span, Strip};
use sigmoments_path::Coordinate;
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Level, Number, Real, Task};

/// The adjoint of [`Strips`](crate::Strips), for one thread. A lane holds a pair of whole paths.
pub struct Pullback<'a, T> {
    points: &'a Points<'a, T>,
    argument: Argument,
    level: Level,
    /// The rows, and the columns.
    sides: [Side<T>; 2],
    /// The cotangents of one strip, and then the weight of each pair of points in it.
    weights: Buffer<T>,
    /// The differences along the top row of the strip below.
    below: Buffer<T>,
    /// Each lane's Σ cotangent · inner product.
    by_log_scale: Buffer<T>,
}

/// One path for each lane, laid out (point, channel, lane).
#[derive(Default)]
struct Side<T> {
    spans: Vec<Span>,
    steps: usize,
    points: Buffer<T>,
    gradient: Buffer<T>,
}

impl<'a, T: Real> Pullback<'a, T> {
    /// Prepares to differentiate `lift` on vectors of `level`.
    pub fn new(lift: &'a Lift<'a, T>, level: Level) -> Result<Self, Error> {
        let (points, argument) = lift.source.vectors().ok_or(Error::NoGradient("state kernel"))?;
        Ok(Self {
            points,
            argument,
            level,
            sides: Default::default(),
            weights: Buffer::default(),
            below: Buffer::default(),
            by_log_scale: Buffer::default(),
        })
    }

    /// Starts from zero on the grid of these rows and columns, of `size` steps.
    pub fn begin(&mut self, spans: [&[Span]; 2], size: [usize; 2]) {
        for ((side, spans), steps) in self.sides.iter_mut().zip(spans).zip(size) {
            if (&side.spans[..], side.steps) != (spans, steps) {
                let offsets = 0..(steps + 1).next_multiple_of(ROWS);
                self.level.run(Pack { points: self.points, spans, offsets, out: &mut side.points });
                (side.spans, side.steps) = (spans.to_vec(), steps);
            }
            side.gradient.zeroed(side.points.len());
        }
        self.by_log_scale.zeroed(self.level.width::<T>());
    }

    /// Hands `retreat` the strips of a block from the bottom up. It writes their cotangents, laid
    /// out as a strip whose stride is its row's length.
    pub fn reverse(&mut self, record: &Record<T>, retreat: &mut dyn FnMut(Strip<'_, T>, &mut [T])) {
        let width = self.level.width::<T>();
        let extra = usize::from(!self.points.as_steps);
        let stride = record.stride;
        let row_len = record.column_steps.len() * width;
        let point_size = self.points.channels * width;
        let columns =
            record.column_steps.start * point_size..(record.column_steps.end + extra) * point_size;
        self.below.zeroed(row_len + width);
        let (cotangents, weights) =
            self.weights.resize(ROWS * (2 * row_len + width)).split_at_mut(ROWS * row_len);

        for first in (0..record.row_steps + extra).step_by(ROWS).rev() {
            let count = ROWS.min(record.row_steps + extra - first);
            let skipped = if first == 0 { extra } else { 0 };
            let values = &record.products[(first + skipped) * stride..];
            let strip = Strip { values, stride, rows: count - skipped, row_len };
            cotangents[..skipped * row_len].fill(T::zero());
            cotangents[count * row_len..].fill(T::zero());
            let own = &mut cotangents[skipped * row_len..count * row_len];
            retreat(strip, own);
            self.level.run(Dot { strip, cotangents: own, sum: &mut self.by_log_scale });
            if extra == 1 {
                let slopes = &record.slopes[first * stride..];
                let below = &mut *self.below;
                self.level.run(Weigh { cotangents, slopes, stride, below, weights });
            }
            let [of_rows, of_columns] = &mut self.sides;
            let rows = first * point_size..(first + ROWS) * point_size;
            self.level.run(Spread {
                argument: self.argument,
                channels: self.points.channels,
                weights: if extra == 1 { weights } else { cotangents },
                rows: (&of_rows.points[rows.clone()], &mut of_rows.gradient[rows]),
                columns: (
                    &of_columns.points[columns.clone()],
                    &mut of_columns.gradient[columns.clone()],
                ),
            });
        }
    }

    /// A lane's derivative by the logarithm of either path's scale.
    pub fn by_log_scale(&self, lane: usize) -> f64 {
        self.by_log_scale[lane].widen()
    }

    /// The number of values of a path's gradient. A basepoint counts as the first point.
    pub fn gradient_len(&self, path: usize) -> usize {
        (self.points.paths[path].len() + usize::from(self.points.basepoint)) * self.points.channels
    }

    /// Adds `factor` times a lane's gradient by its rows (`side` 0) or its columns (1) to `sum`.
    pub fn add_to(&self, side: usize, lane: usize, factor: f64, sum: &mut [f64]) {
        let channels = self.points.channels;
        let width = self.level.width::<T>();
        let Side { spans, steps, gradient, .. } = &self.sides[side];
        let by_point = gradient.chunks_exact(channels * width).take(steps + 1);
        let values = |point| lane_of(point, lane, width);
        if self.points.as_steps {
            let factor = factor * spans[lane].scale;
            for (start, step) in (0..sum.len() - channels).step_by(channels).zip(by_point) {
                for (place, value) in (start..).zip(values(step)) {
                    sum[place] -= factor * value;
                    sum[place + channels] += factor * value;
                }
            }
            return;
        }
        let by_argument = if self.argument == Argument::SquaredDistance { 2.0 } else { 1.0 };
        let scales = self.sides[0].spans[lane].scale * self.sides[1].spans[lane].scale;
        let factor = factor * by_argument * scales;
        for (index, point) in by_point.enumerate() {
            // Points past a path's end are copies of its last.
            let start = (index * channels).min(sum.len() - channels);
            sum[start..].iter_mut().zip(values(point)).for_each(|(sum, own)| *sum += factor * own);
        }
    }
}

fn lane_of<T: Real>(vectors: &[T], lane: usize, width: usize) -> impl Iterator<Item = f64> {
    vectors.chunks_exact(width).map(move |vector| vector[lane].widen())
}

/// Adds the products of a strip with its cotangents to `sum`.
struct Dot<'a, T> {
    strip: Strip<'a, T>,
    cotangents: &'a [T],
    sum: &'a mut [T],
}

impl<T: Real> Task<T> for Dot<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        // Sums that take turns do not wait for each other.
        let mut sums = [lanes.zero(); 3];
        for (index, row) in self.cotangents.chunks_exact(self.strip.row_len).enumerate() {
            for (a, b) in self.strip.row(index).chunks_exact(width).zip(row.chunks_exact(width)) {
                sums = [sums[1], sums[2], lanes.load(a).mul_add(lanes.load(b), sums[0])];
            }
        }
        (lanes.load(self.sum) + sums[0] + sums[1] + sums[2]).store(self.sum);
    }
}

/// The adjoint of the double differences and of the formula: each argument's cotangent.
struct Weigh<'a, T> {
    cotangents: &'a [T],
    slopes: &'a [T],
    stride: usize,
    below: &'a mut [T],
    weights: &'a mut [T],
}

impl<T: Real> Task<T> for Weigh<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let length = self.below.len();
        let rows =
            self.cotangents.chunks_exact(length - width).zip(self.slopes.chunks(self.stride));
        for ((row, slopes), weights) in rows.zip(self.weights.chunks_exact_mut(length)).rev() {
            let mut left = lanes.zero();
            let mut rights = row.chunks_exact(width);
            let cells = slopes.chunks_exact(width).zip(weights.chunks_exact_mut(width));
            for ((slope, weight), below) in cells.zip(self.below.chunks_exact_mut(width)) {
                let right = match rights.next() {
                    Some(right) => lanes.load(right),
                    None => lanes.zero(),
                };
                let across = left - right;
                ((across - lanes.load(below)) * lanes.load(slope)).store(weight);
                across.store(below);
                left = right;
            }
        }
    }
}

/// The adjoint of the arguments. Each side is its points, and their gradient.
struct Spread<'a, T> {
    argument: Argument,
    channels: usize,
    weights: &'a [T],
    rows: (&'a [T], &'a mut [T]),
    columns: (&'a [T], &'a mut [T]),
}

impl<T: Real> Task<T> for Spread<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        match self.argument {
            Argument::SquaredDistance => self.spread::<S, true>(lanes),
            _ => self.spread::<S, false>(lanes),
        }
    }
}

impl<T: Real> Spread<'_, T> {
    #[inline(always)]
    fn spread<S: Isa, const IS_DISTANCE: bool>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let size = self.channels * width;
        let count = self.columns.0.len() / size;
        let weights: [&[T]; ROWS] =
            std::array::from_fn(|i| &self.weights[i * count * width..][..count * width]);
        for channel in (0..size).step_by(width) {
            let [mut x, mut of_x] = [[lanes.zero(); ROWS]; 2];
            for i in 0..ROWS {
                x[i] = lanes.load(&self.rows.0[i * size + channel..]);
                of_x[i] = lanes.load(&self.rows.1[i * size + channel..]);
            }
            for column in 0..count {
                let y = lanes.load(&self.columns.0[column * size + channel..]);
                let place = &mut self.columns.1[column * size + channel..];
                let mut of_y = lanes.load(place);
                for i in 0..ROWS {
                    let weight = lanes.load(&weights[i][column * width..][..width]);
                    // Differences keep their digits, however far the paths are from the origin.
                    let [by_x, by_y] =
                        if IS_DISTANCE { [x[i] - y, -(x[i] - y)] } else { [y, x[i]] };
                    of_x[i] = weight.mul_add(by_x, of_x[i]);
                    of_y = weight.mul_add(by_y, of_y);
                }
                of_y.store(place);
            }
            for (i, own) in of_x.into_iter().enumerate() {
                own.store(&mut self.rows.1[i * size + channel..]);
            }
        }
    }
}
