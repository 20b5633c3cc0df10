//! Many signatures at once: filling the lanes and the threads.
//!
//! A lane normally carries one path. With too few paths for that, it carries a stretch of a path,
//! or the words of one path that begin with one stem. Stems also keep a huge signature in cache.

use crate::group::{Group, Item};
use crate::shuffles::Shuffles;
use crate::{Error, Scheme};
use sigmoments_run::Run;
use sigmoments_simd::{Level, Real};
use sigmoments_tensor::{Scalars, Shape};
use std::ops::Range;

/// The most coefficients in a lane, unless a stem would leave too little for a tile.
const CACHED: f64 = 65_536.0;
/// The most coefficients in a lane in any case.
const LARGEST: f64 = 4e6;
/// With fewer coefficients in a lane, copying the steps for each stem would outweigh the work.
const SMALLEST: f64 = 250.0;
/// How many vectors' worth of lanes keep a few threads busy.
const ENOUGH_VECTORS: usize = 4;
/// About how many multiply-adds a thread takes at a time.
const TASK_COST: f64 = 5e5;
/// The most coefficients of a signature that is completed by shuffles, which needs it in one lane.
const LARGEST_SHUFFLED: usize = 1 << 20;
/// How many steps repay the completion: this many, and two for each term of a word's equation.
const STEPS_PER_COMPLETION: f64 = 16.0;
/// How many steps in all repay the making of the shuffles' tables.
const STEPS_PER_TABLE: usize = 2000;

impl Scheme {
    /// Writes the signature of each slice of points to its row of `out`.
    pub(crate) fn of_slices<T: Real>(
        self,
        paths: &[&[T]],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let (level, channels, depth) =
            (Level::current(), self.shape.channels(), self.shape.depth());
        if (channels == 1 && self.order == depth) || depth == 1 {
            // Such a signature sees only the total increment. Taking it directly is exact as well.
            let ends: Vec<T> = paths
                .iter()
                .flat_map(|path| [&path[..channels], &path[path.len() - channels..]])
                .flatten()
                .copied()
                .collect();
            return self.in_lanes(
                level,
                0,
                &ends.chunks(2 * channels).collect::<Vec<_>>(),
                out,
                run,
            );
        }
        let enough = ENOUGH_VECTORS * level.width::<T>();
        let steps = |path: &[T]| path.len() / channels - 1;
        // Joining two stretches costs about as much as this many steps in a lane.
        let shortest_stretch = 8 * depth * level.width::<T>();
        let points = paths.iter().map(|path| path.len()).sum::<usize>() / channels;
        let stretch = points.div_ceil(enough).max(shortest_stretch);
        let lanes_without_stems = paths.len().max(points / stretch);
        let stem = if 2 * lanes_without_stems >= enough
            && self.shuffles_pay::<T>(lanes_without_stems, points)
        {
            0
        } else {
            self.stem_length(paths.len(), enough)
        };
        if stem > 0 || paths.iter().all(|path| path.len() <= (2 * stretch + 1) * channels) {
            return self.in_lanes(level, stem, paths, out, run);
        }

        let count = |path: &[T]| steps(path).div_ceil(stretch).max(1);
        let stretches = paths.iter().flat_map(|path| {
            (0..count(path)).map(move |i| {
                &path[i * stretch * channels..path.len().min(((i + 1) * stretch + 1) * channels)]
            })
        });
        let (stretches, size) = (stretches.collect::<Vec<_>>(), self.shape.size());
        let mut parts = vec![T::zero(); stretches.len() * size];
        match self.in_lanes(level, 0, &stretches, &mut parts, run) {
            // Found again below, where the path's own number is known.
            Err(Error::Overflow { .. }) => return self.in_lanes(level, 0, paths, out, run),
            outcome => outcome?,
        }
        let mut parts = parts.chunks(size);
        for (path, (points, row)) in paths.iter().zip(out.chunks_mut(size)).enumerate() {
            row.fill(T::zero());
            row[0] = T::one();
            for part in parts.by_ref().take(count(points)) {
                self.shape.append(Scalars::default(), row, part);
            }
            if !row.iter().all(|value| value.is_finite()) {
                return Err(Error::Overflow { path });
            }
        }
        Ok(())
    }

    /// Whether to step only some words and get the rest by [`Shuffles`], for `points` points in all.
    fn shuffles_pay<T: Real>(self, paths: usize, points: usize) -> bool {
        // A word is then a difference of up to 2^depth terms, which costs digits at great depths.
        let deepest = if size_of::<T>() == size_of::<f64>() { 8 } else { 6 };
        (3..=deepest).contains(&self.order)
            && self.order == self.shape.depth()
            && self.shape.channels() > 1
            && self.shape.size() <= LARGEST_SHUFFLED
            && points >= STEPS_PER_TABLE
            && (points / paths) as f64
                >= STEPS_PER_COMPLETION + 2.0 * Shuffles::terms_per_word(self.shape)
    }

    fn stem_length(self, paths: usize, enough: usize) -> usize {
        let (channels, depth) = (self.shape.channels(), self.shape.depth());
        let below = |stem: usize| Shape::count(channels, depth - stem);
        let worth_longer = |&stem: &usize| {
            let too_few = paths * channels.pow(stem as u32) < enough && below(stem + 1) >= SMALLEST;
            below(stem) > LARGEST || (stem + 2 < depth && (below(stem) > CACHED || too_few))
        };
        (0..depth - 1).take_while(worth_longer).count()
    }

    fn in_lanes<T: Real>(
        self,
        level: Level,
        stem: usize,
        paths: &[&[T]],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let (width, stems) = (level.width::<T>(), self.shape.level(stem).len());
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
        let shuffles = (stem == 0 && self.shuffles_pay::<T>(paths.len(), points))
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
