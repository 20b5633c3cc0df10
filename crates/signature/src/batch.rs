//! Many signatures at once: carrying out a [`Route`] on the lanes and the threads.

use crate::group::{Group, Item};
use crate::route::Route;
use crate::shuffles::Shuffles;
use crate::{Error, Scheme};
use sigmoments_run::Run;
use sigmoments_simd::{Level, Real};
use sigmoments_tensor::{Scalars, Shape};
use std::ops::Range;

/// About how many multiply-adds a thread takes at a time.
const TASK_COST: f64 = 5e5;

impl Scheme {
    /// Writes the signature of each slice of points to its row of `out`.
    pub(crate) fn of_slices<T: Real>(
        self,
        paths: &[&[T]],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let level = Level::current();
        match self.route(level, paths) {
            Route::Lanes { stem } => return self.in_lanes(level, stem, paths, out, run),
            Route::Stretches { steps } => self.in_stretches(level, steps, paths, out, run)?,
            Route::Increment => self.of_increments(paths, out),
            Route::Scalars => self.write_signature(paths[0], out),
        }
        if out.iter().fold(true, |all, value| all & value.is_finite()) {
            return Ok(());
        }
        let finite = out.iter().take_while(|value| value.is_finite()).count();
        Err(Error::Overflow { path: finite / self.shape.size() })
    }

    /// The exponential of each total increment, at depth 1 or in one channel.
    fn of_increments<T: Real>(self, paths: &[&[T]], out: &mut [T]) {
        let channels = self.shape.channels();
        let size = self.shape.size();
        let reciprocals: Vec<T> = (2..=self.shape.depth()).map(|n| T::ratio(1, n)).collect();
        for (path, row) in paths.iter().zip(out.chunks_exact_mut(size)) {
            row[0] = T::one();
            let ends = path.iter().zip(&path[path.len() - channels..]);
            row[1..].iter_mut().zip(ends).for_each(|(total, (&from, &to))| *total = to - from);
            let increment = row[1];
            let mut power = row[1];
            for (value, &reciprocal) in row[2..].iter_mut().zip(&reciprocals) {
                power *= increment * reciprocal;
                *value = power;
            }
        }
    }

    fn in_stretches<T: Real>(
        self,
        level: Level,
        steps: usize,
        paths: &[&[T]],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let channels = self.shape.channels();
        let size = self.shape.size();
        let count = |path: &[T]| (path.len() / channels - 1).div_ceil(steps).max(1);
        let stretches = paths.iter().flat_map(|path| {
            (0..count(path)).map(move |i| {
                &path[i * steps * channels..path.len().min(((i + 1) * steps + 1) * channels)]
            })
        });
        let stretches: Vec<_> = stretches.collect();
        let mut parts = vec![T::zero(); stretches.len() * size];
        match self.in_lanes(level, 0, &stretches, &mut parts, run) {
            // Found again, where the path's own number is known.
            Err(Error::Overflow { .. }) => return self.in_lanes(level, 0, paths, out, run),
            outcome => outcome?,
        }
        let mut parts = parts.chunks(size);
        for (points, row) in paths.iter().zip(out.chunks_mut(size)) {
            row.copy_from_slice(parts.next().unwrap_or_default());
            for part in parts.by_ref().take(count(points) - 1) {
                self.shape.append(Scalars::default(), row, part);
            }
        }
        Ok(())
    }

    fn in_lanes<T: Real>(
        self,
        level: Level,
        stem: usize,
        paths: &[&[T]],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let width = level.width::<T>();
        let stems = self.shape.level(stem).len();
        let mut rows: Vec<_> = out.chunks_mut(self.shape.size()).enumerate().collect();
        // Longest first: neighbouring lanes then end together, and the threads finish together.
        rows.sort_by_key(|(path, _)| std::cmp::Reverse(paths[*path].len()));
        let parts = self.parts(stem);
        let mut items = Vec::with_capacity(paths.len() * stems);
        let mut places = Vec::with_capacity(items.capacity() * parts.len());
        for (path, row) in rows {
            items.extend((0..stems).map(|stem| Item { path, points: paths[path], stem }));
            self.deal_out(stem, row, &mut places);
        }

        let points =
            items.iter().map(|item| item.points.len()).sum::<usize>() / self.shape.channels();
        let cost = points as f64
            * (Shape::count(self.shape.channels(), self.shape.depth() - stem)
                + 8.0 * self.shape.channels() as f64);
        let per_task =
            ((TASK_COST / cost * items.len() as f64) as usize).max(1).next_multiple_of(width);
        let shuffles = (stem == 0 && self.shuffles_pay(paths.len(), points))
            .then(|| Shuffles::new(self.shape));
        let stage = run.stage("signatures", items.len());
        let tasks = items.chunks(per_task).zip(places.chunks_mut(per_task * parts.len()));
        stage.share(cost, tasks, <()>::default, |(), (items, places)| {
            level.run(Group {
                scheme: self,
                stem,
                shuffles: shuffles.as_ref(),
                parts: &parts,
                items,
                places,
                keep_going: &|| stage.advance(0),
            })?;
            Ok(stage.advance(items.len())?)
        })
    }

    /// The ranges of a lane's coefficients that are contiguous in the finished signature.
    fn parts(self, stem: usize) -> Vec<Range<usize>> {
        if stem == 0 {
            return std::iter::once(0..self.shape.size()).collect();
        }
        let subtree = (0..=self.shape.depth() - stem).map(|level| self.shape.level(level));
        (0..stem)
            .map(|i| i..i + 1)
            .chain(subtree.map(|words| stem + words.start..stem + words.end))
            .collect()
    }

    /// Cuts `row` into the place of each of the [`parts`](Self::parts), stem after stem. Of the
    /// stems that share a prefix, the first stores its coefficient and the others get no place.
    fn deal_out<'a, T>(self, stem: usize, mut row: &'a mut [T], places: &mut Vec<&'a mut [T]>) {
        if stem == 0 {
            return places.push(row);
        }
        let stems = self.shape.level(stem).len();
        let sizes = (0..=self.shape.depth()).map(|level| self.shape.level(level).len());
        let mut levels: Vec<_> =
            sizes.map(|size| (size, row.split_off_mut(..size).unwrap_or_default())).collect();
        for index in 0..stems {
            for (size, rest) in &mut levels {
                let share = if *size >= stems {
                    *size / stems
                } else {
                    usize::from(index % (stems / *size) == 0)
                };
                places.push(rest.split_off_mut(..share).unwrap_or_default());
            }
        }
    }
}
