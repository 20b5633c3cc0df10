//! Signatures of all the windows of a path at once.

use crate::gradient::{Bundle, from_steps};
use crate::{Error, Rows, Scheme, SignatureStream, expect_channels, expect_length};
use sigmoments_path::Batch;
use sigmoments_run::{Run, require};
use sigmoments_simd::Real;

/// How many steps of the vectorized signature cost as much as one level of a scalar product.
const STEPS_PER_PRODUCT_LEVEL: usize = 8;

impl Scheme {
    /// How many windows of `window` steps, starting `stride` steps apart, fit in each path.
    pub fn window_counts<T: Real>(
        batch: &Batch<T>,
        window: usize,
        stride: usize,
    ) -> Result<Vec<usize>, Error> {
        require(window >= 1, "the window", window, "at least 1 step")?;
        require(stride >= 1, "the stride", stride, "at least 1 step")?;
        let count = |(path, points): (usize, usize)| match (points - 1).checked_sub(window) {
            Some(spare) => Ok(spare / stride + 1),
            None => Err(sigmoments_path::Error::ShortSeries { path, points, steps: window }.into()),
        };
        batch.lengths().enumerate().map(count).collect()
    }

    /// The signature of every window of `window` steps, starting `stride` steps apart: a row per
    /// window, path after path. The cost per window does not grow with its length.
    pub fn sliding<T: Real>(
        self,
        batch: &Batch<T>,
        window: usize,
        stride: usize,
        run: Run<'_>,
    ) -> Result<Rows<T>, Error> {
        let count = Self::window_counts(batch, window, stride)?.iter().sum();
        Rows::filled(count, self.shape.size(), |out| {
            self.sliding_into(batch, window, stride, out, run)
        })
    }

    /// How many steps cost as much as getting one window from the last by products.
    fn streamed_steps(self, stride: usize) -> usize {
        stride.saturating_mul(3 * STEPS_PER_PRODUCT_LEVEL * self.shape.depth())
    }

    /// Like [`gradient`](Self::gradient), for the rows of [`sliding`](Self::sliding).
    pub fn sliding_gradient<T: Real>(
        self,
        batch: &Batch<T>,
        window: usize,
        stride: usize,
        mut cotangents: &[T],
        run: Run<'_>,
    ) -> Result<Vec<T>, Error> {
        expect_channels(self.shape.channels(), batch.channels())?;
        let counts = Self::window_counts(batch, window, stride)?;
        let size = self.shape.size();
        expect_length(counts.iter().sum::<usize>() * size, cotangents.len())?;
        // The windows that begin before the first one ends can share their products.
        let together =
            if window <= self.streamed_steps(stride) { 1 } else { window.div_ceil(stride) };
        let groups = counts.iter().enumerate().flat_map(|(path, &count)| {
            (0..count)
                .step_by(together)
                .map(move |first| (path, first..count.min(first + together)))
        });
        let bundles = groups.map(|(path, members)| {
            let cotangents = cotangents.split_off(..members.len() * size).unwrap_or_default();
            let ends = members.map(|index| [index * stride, index * stride + window]);
            let mut cuts: Vec<usize> = ends.clone().flatten().collect();
            cuts.sort_unstable();
            let place = |point: usize| cuts.partition_point(|&cut| cut < point);
            let windows = ends.map(|ends| ends.map(place)).collect();
            let offset = batch.points_of(path).start * batch.channels();
            Bundle { points: batch.path(path).values(), offset, cuts, windows, cotangents }
        });
        from_steps(batch, |out| self.reverse_bundles(bundles, out, run))
    }

    /// Writes the rows of [`sliding`](Self::sliding) to the caller's memory.
    pub fn sliding_into<T: Real>(
        self,
        batch: &Batch<T>,
        window: usize,
        stride: usize,
        mut out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        expect_channels(self.shape.channels(), batch.channels())?;
        let counts = Self::window_counts(batch, window, stride)?;
        let size = self.shape.size();
        let total: usize = counts.iter().sum();
        expect_length(total * size, out.len())?;
        let streamed_steps = self.streamed_steps(stride);
        if window <= streamed_steps || total * stride < window * batch.len() {
            let windows = batch.iter().zip(&counts).flat_map(|(path, &count)| {
                (0..count).map(move |i| path.slice(i * stride..i * stride + window + 1).values())
            });
            return self.of_slices(&windows.collect::<Vec<_>>(), out, run);
        }

        // Each task fills its own stream's window first, so give it many windows to emit.
        let per_task = 8 * window / stride;
        let mut tasks = Vec::new();
        for (path, count) in counts.into_iter().enumerate() {
            let rows = out.split_off_mut(..count * size).unwrap_or_default();
            tasks.extend(
                rows.chunks_mut(per_task * size)
                    .enumerate()
                    .map(|(i, rows)| (path, i * per_task * stride, rows)),
            );
        }
        let stage = run.stage("sliding windows", total);
        stage.share(
            (total * size * streamed_steps) as f64,
            tasks.into_iter(),
            <()>::default,
            |(), (path, start, rows)| {
                let mut stream = SignatureStream::sliding(self, window)?;
                let mut points = batch.path(path).points().skip(start);
                for (index, row) in rows.chunks_mut(size).enumerate() {
                    let fresh = if index == 0 { window + 1 } else { stride };
                    points.by_ref().take(fresh).try_for_each(|point| stream.push(point))?;
                    row.copy_from_slice(stream.signature().as_slice());
                    if !row.iter().all(|value| value.is_finite()) {
                        return Err(Error::Overflow { path });
                    }
                    stage.advance(1)?;
                }
                Ok(())
            },
        )
    }
}
