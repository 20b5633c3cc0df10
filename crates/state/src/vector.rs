//! Kernels of the distance or inner product of two vectors, on lane vectors.

use crate::lift::{Grid, Source, point_at};
use crate::strips::COLUMN_GROUP;
use crate::{Error, Lift, Liftable, Number, Span};
use sigmoments_path::{Batch, Coordinate, Path};
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Level, Real, Task, Vector};
use std::ops::Range;

/// What a [`VectorKernel`]'s formula is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument {
    /// ‖x − y‖², from subtracted coordinates, so it is never negative.
    SquaredDistance,
    /// ⟨x, y⟩.
    InnerProduct,
    /// ⟨x, y⟩, with the promise that the formula returns it unchanged.
    Linear,
}

impl Argument {
    /// Adds one channel's share to `sum`.
    #[inline(always)]
    pub(crate) fn accumulate<N: Number>(self, a: N, b: N, sum: N) -> N {
        if self == Self::SquaredDistance { (a - b).mul_add(a - b, sum) } else { a.mul_add(b, sum) }
    }
}

/// A positive definite kernel on vectors that is one formula of their distance or inner product.
pub trait VectorKernel: Sync {
    /// What [`formula`](Self::formula) is given.
    fn argument(&self) -> Argument;

    /// The kernel's value. Mark it `#[inline(always)]`, or it runs without vector instructions.
    fn formula<N: Number>(&self, argument: N) -> N;

    /// Checks the parameters, before any work.
    fn check(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Replaces arguments by values. An enum of kernels can choose its formula outside the loop.
    #[doc(hidden)]
    #[inline(always)]
    fn in_place<S: Isa, T: Real>(&self, lanes: Lanes<S, T>, cells: &mut [T]) {
        map_cells(
            lanes,
            cells,
            #[inline(always)]
            |x| self.formula(x),
        );
    }

    /// κ(a, b).
    fn between<T: Coordinate>(&self, a: &[T], b: &[T]) -> f64 {
        let argument = self.argument();
        self.formula(
            a.iter().zip(b).fold(0.0, |sum, (a, b)| argument.accumulate(a.widen(), b.widen(), sum)),
        )
    }
}

impl<T: Real, K: VectorKernel> Liftable<Batch<T>> for K {
    fn lift<'a>(&'a self, samples: &[&'a Batch<T>], basepoint: bool) -> Result<Lift<'a, T>, Error> {
        self.check()?;
        let channels = samples.first().ok_or(sigmoments_path::Error::NoPaths)?.channels();
        if let Some(other) = samples.iter().find(|sample| sample.channels() != channels) {
            return Err(sigmoments_path::Error::Channels(channels, other.channels()).into());
        }
        let argument = self.argument();
        let explicit = |sample: &&Batch<T>| {
            if basepoint { sample.with_basepoint() } else { Ok((*sample).clone()) }
        };
        let linear = (argument == Argument::Linear).then(|| samples.iter().map(explicit).collect());
        let peak = if argument == Argument::SquaredDistance { self.formula(0.0) } else { 0.0 };
        let paths: Vec<Path<'a, T>> = samples.iter().flat_map(|sample| sample.iter()).collect();
        Ok(Lift {
            steps: paths.iter().map(|path| path.steps() + usize::from(basepoint)).collect(),
            radii: paths.iter().map(|&path| radius(self, path, basepoint)).collect(),
            basepoint,
            cell_cost: channels as f64
                + if argument == Argument::SquaredDistance { 20.0 } else { 2.0 },
            peak,
            linear: linear.transpose()?,
            source: Box::new(Points { kernel: self, paths, channels, basepoint }),
        })
    }
}

fn radius<T: Real>(kernel: &impl VectorKernel, path: Path<'_, T>, basepoint: bool) -> f64 {
    match kernel.argument() {
        Argument::SquaredDistance => (2.0 * kernel.formula(0.0)).sqrt(),
        Argument::InnerProduct => {
            path.points().map(|x| kernel.between(x, x).sqrt()).fold(0.0, f64::max)
        }
        Argument::Linear => {
            let start =
                |channel: usize| if basepoint { 0.0 } else { path.point(0)[channel].widen() };
            // Squares overflow only where the largest coordinate says as much as the norm.
            let (mut squared, mut largest) = (0.0f64, 0.0f64);
            for point in path.points() {
                let offsets = point.iter().enumerate().map(|(c, x)| (x.widen() - start(c)).abs());
                squared = squared.max(offsets.clone().map(|offset| offset * offset).sum());
                largest =
                    if squared.is_finite() { largest } else { offsets.fold(largest, f64::max) };
            }
            if squared.is_finite() { squared.sqrt() } else { largest }
        }
    }
}

/// Where a grid's points come from.
struct Points<'a, T, K> {
    kernel: &'a K,
    paths: Vec<Path<'a, T>>,
    channels: usize,
    basepoint: bool,
}

impl<T: Real, K: VectorKernel> Source<T> for Points<'_, T, K> {
    fn grid(&self, level: Level) -> Box<dyn Grid<T> + '_> {
        Box::new(VectorGrid {
            points: self,
            level,
            rows: Buffer::default(),
            columns: Vec::new(),
            packed: Vec::new(),
            spans: Vec::new(),
            current: 0,
        })
    }
}

impl<T: Real, K: VectorKernel> Points<'_, T, K> {
    /// Passes `put` the channels of the point at `offset` in `span` or, for the linear kernel, of
    /// the scaled step from it.
    #[inline(always)]
    fn read<Place>(
        &self,
        span: &Span,
        offset: usize,
        places: impl Iterator<Item = Place>,
        put: impl Fn(Place, T),
        points: usize,
    ) {
        let at =
            |offset| self.paths[span.path].point(point_at(span, offset, self.basepoint, points));
        if self.kernel.argument() == Argument::Linear {
            // Halves, so that the difference comes first and still cannot overflow.
            let (half, scale) = (T::of(0.5), T::of(2.0 * span.scale));
            let from_half =
                if self.basepoint && span.first + offset == 0 { T::zero() } else { half };
            places.zip(at(offset).iter().zip(at(offset + 1))).for_each(|(place, (&from, &to))| {
                put(place, (to * half - from * from_half) * scale)
            });
        } else {
            places.zip(at(offset)).for_each(|(place, &value)| put(place, value));
        }
    }

    /// Writes `offsets` of every span to `out`, laid out (group, channel, point in group, lane).
    #[inline(always)]
    fn pack<const GROUP: usize>(
        &self,
        spans: &[Span],
        offsets: Range<usize>,
        width: usize,
        out: &mut [T],
    ) {
        // In a Gram matrix, all lanes share their row.
        let shared = spans.iter().all(|span| span == &spans[0]);
        for (lane, span) in spans.iter().enumerate().take(if shared { 1 } else { width }) {
            let points = self.paths[span.path].len();
            for (index, offset) in offsets.clone().enumerate() {
                let group = &mut out[index / GROUP * GROUP * self.channels * width..];
                let vectors = group
                    .chunks_exact_mut(GROUP * width)
                    .map(|vectors| &mut vectors[index % GROUP * width..][..width]);
                if shared {
                    self.read(span, offset, vectors, |vector, value| vector.fill(value), points);
                } else {
                    self.read(span, offset, vectors, |vector, value| vector[lane] = value, points);
                }
            }
        }
    }
}

struct VectorGrid<'a, T, K> {
    points: &'a Points<'a, T, K>,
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
            let width = self.level.width::<T>();
            self.columns.resize_with(self.columns.len().max(kept + 1), Buffer::default);
            let out = self.columns[kept].resize(points.len() * self.points.channels * width);
            self.points.pack::<COLUMN_GROUP>(spans, points.clone(), width, out);
            self.packed.truncate(kept);
            self.packed.push(points);
        }
    }

    fn fill(&mut self, spans: &[Span], points: Range<usize>, out: &mut [T]) {
        self.level.run(Fill { grid: self, spans, points, out });
    }
}

struct Fill<'a, 'grid, T, K> {
    grid: &'a mut VectorGrid<'grid, T, K>,
    spans: &'a [Span],
    points: Range<usize>,
    out: &'a mut [T],
}

impl<T: Real, K: VectorKernel> Task<T> for Fill<'_, '_, T, K> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let VectorGrid { points, rows, columns, current, .. } = self.grid;
        let columns = &*columns[*current];
        let (kernel, width, channels) = (points.kernel, lanes.width(), points.channels);
        let rows = rows.resize(self.points.len() * channels * width);
        points.pack::<2>(self.spans, self.points, width, rows);

        let (argument, stride) = (kernel.argument(), columns.len() / channels);
        for (two_rows, out) in
            rows.chunks_exact(2 * channels * width).zip(self.out.chunks_exact_mut(2 * stride))
        {
            let (upper, lower) = out.split_at_mut(stride);
            let cells = upper
                .chunks_exact_mut(COLUMN_GROUP * width)
                .zip(lower.chunks_exact_mut(COLUMN_GROUP * width));
            for (group, (upper, lower)) in
                columns.chunks_exact(COLUMN_GROUP * channels * width).zip(cells)
            {
                let [above, below] = match argument {
                    Argument::SquaredDistance => {
                        sums(lanes, Argument::SquaredDistance, two_rows, group)
                    }
                    _ => sums(lanes, Argument::InnerProduct, two_rows, group),
                };
                above.store(upper);
                below.store(lower);
            }
        }
        // In a pass of its own, the formula has all the registers.
        if argument != Argument::Linear {
            kernel.in_place(lanes, self.out);
        }
    }
}

/// Applies `formula` to all of `cells`, which are a whole number of two-row groups.
#[inline(always)]
pub(crate) fn map_cells<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    cells: &mut [T],
    formula: impl Fn(Cells<S, T>) -> Cells<S, T>,
) {
    lanes.apart(
        #[inline(always)]
        |lanes| {
            for group in cells.chunks_exact_mut(2 * COLUMN_GROUP * lanes.width()) {
                formula(lanes.load_many(group)).store(group);
            }
        },
    );
}

type Cells<S, T> = Vector<S, T, { 2 * COLUMN_GROUP }>;

/// The arguments of two rows against a group of columns: enough sums to keep every unit busy.
#[inline(always)]
fn sums<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    argument: Argument,
    two_rows: &[T],
    group: &[T],
) -> [Vector<S, T, COLUMN_GROUP>; 2] {
    let (width, mut sums) = (lanes.width(), [lanes.zero().repeat(); 2]);
    for (x, y) in two_rows.chunks_exact(2 * width).zip(group.chunks_exact(COLUMN_GROUP * width)) {
        let y = lanes.load_many(y);
        sums[0] = argument.accumulate(lanes.load(x).repeat(), y, sums[0]);
        sums[1] = argument.accumulate(lanes.load(&x[width..]).repeat(), y, sums[1]);
    }
    sums
}
