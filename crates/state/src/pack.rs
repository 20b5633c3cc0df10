//! From paths to lane vectors, a path to a lane.

use crate::Span;
use crate::lift::point_at;
use crate::strips::{COLUMN_GROUP, zero_at_origin};
use sigmoments_path::{Coordinate, Path};
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Real, Task};
use std::ops::Range;

/// Where a grid's points come from.
pub(crate) struct Points<'a, T> {
    pub paths: Vec<Path<'a, T>>,
    pub channels: usize,
    pub basepoint: bool,
    /// Whether each point stands for the scaled step from it, as the linear kernel wants.
    pub as_steps: bool,
}

impl<T: Real> Points<'_, T> {
    /// The values of the span's path from its point at `offset` on.
    #[inline(always)]
    fn onward(&self, span: &Span, offset: usize) -> &[T] {
        let path = self.paths[span.path];
        &path.values()[point_at(span, offset, self.basepoint, path.len()) * self.channels..]
    }

    /// Writes each span's points from `offset` on to `out`, laid out (point, channel, lane).
    #[inline(always)]
    fn copy<S: Isa>(&self, lanes: Lanes<S, T>, spans: &[Span], offset: usize, out: &mut [T]) {
        let width = lanes.width();
        let first = self.onward(&spans[0], offset);
        // In a Gram matrix, all lanes share their row.
        let shared =
            spans.iter().all(|span| (span.path, span.first) == (spans[0].path, spans[0].first));
        let mut vectors = out.chunks_exact_mut(width);
        if shared {
            let padding = first[first.len() - self.channels..].iter().cycle();
            for (&value, out) in first.iter().zip(&mut vectors) {
                lanes.splat(value).store(out);
            }
            for (out, &value) in vectors.zip(padding) {
                lanes.splat(value).store(out);
            }
        } else {
            let rows: Vec<_> = spans.iter().map(|span| self.onward(span, offset)).collect();
            lanes.gather(&rows, self.channels, vectors);
        }
    }
}

/// Lays out the points at `offsets` of every span as (point, channel, lane).
pub(crate) struct Pack<'a, T> {
    pub points: &'a Points<'a, T>,
    pub spans: &'a [Span],
    pub offsets: Range<usize>,
    pub out: &'a mut Buffer<T>,
}

impl<T: Real> Task<T> for Pack<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let Self { points, spans, offsets, out } = self;
        let width = lanes.width();
        let size = points.channels * lanes.width();
        let values = out.resize((offsets.len() + usize::from(points.as_steps)) * size);
        // The basepoint is no part of the path's values, so it is copied apart.
        let leading = usize::from(points.basepoint && offsets.start == 0);
        let (origin, rest) = values.split_at_mut(leading * size);
        for (offset, part) in [(0, origin), (offsets.start + leading, rest)] {
            if !part.is_empty() {
                points.copy(lanes, spans, offset, part);
            }
        }
        if points.as_steps {
            zero_at_origin(spans, values[..leading * size].iter_mut(), width);
            let mut scales = lanes.zero();
            for (scale, span) in scales.as_mut_slice().iter_mut().zip(spans) {
                *scale = T::of(2.0 * span.scale);
            }
            for at in (0..offsets.len() * size).step_by(width) {
                // Halves, so that the difference comes first and still cannot overflow.
                let from = lanes.load(&values[at..]);
                let to = lanes.load(&values[at + size..]);
                ((to * 0.5 - from * 0.5) * scales).store(&mut values[at..]);
            }
            out.resize(offsets.len() * size);
        }
    }
}

/// Turns (point, channel, lane) into (group of points, channel, point in group, lane).
pub(crate) struct Regroup<'a, T> {
    pub channels: usize,
    pub from: &'a [T],
    pub to: &'a mut [T],
}

impl<T: Real> Task<T> for Regroup<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        let width = lanes.width();
        let size = self.channels * lanes.width();
        for (index, point) in self.from.chunks(size).enumerate() {
            let group = self.to[index / COLUMN_GROUP * COLUMN_GROUP * size..]
                .chunks_exact_mut(COLUMN_GROUP * width);
            for (vector, out) in point.chunks_exact(width).zip(group) {
                lanes.load(vector).store(&mut out[index % COLUMN_GROUP * width..]);
            }
        }
    }
}
