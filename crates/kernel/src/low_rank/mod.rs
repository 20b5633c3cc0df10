//! Signature features in time linear in the length and the number of paths (Remark 7.11).
//!
//! Each point is mapped to finitely many state features. Feature k of level m is the level-m
//! signature of that path, paired with a random tensor p₁ ⊗ … ⊗ pₘ whose factors have independent
//! signs. The products of such pairings average to the inner product, and each obeys the signature's
//! own recursion with numbers in place of tensors.

mod gradient;

use crate::layout::Layout;
use crate::path_kernel::normalized_range;
use crate::product::inner_products;
use crate::{Error, Pairs, PathKernel};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use rand::RngExt;
use sigmoments_normalization::{Normalization, shrink_for};
use sigmoments_path::{Batch, Path};
use sigmoments_run::{Run, limits, require_count, stream};
use sigmoments_simd::{Isa, Lanes, Level, Real, Task};
use sigmoments_state::FeatureMap;
use std::ops::Range;
use std::sync::Arc;

/// How many points are mapped at a time.
const BLOCK: usize = 128;

/// A random approximation of the [`SignatureKernel`](crate::SignatureKernel), with explicit features.
///
/// A path's features are a leading 1, and then `rank` numbers for each level. The error falls like
/// one over the root of the rank, once the feature map is fine enough.
#[derive(Clone)]
pub struct LowRankKernel {
    /// None is the identity, for the linear state kernel.
    map: Option<Arc<dyn FeatureMap>>,
    channels: usize,
    depth: usize,
    order: usize,
    rank: usize,
    /// A row for each level and feature, and a column for each state feature.
    signs: DMatrix<f64>,
    normalization: Option<Normalization>,
    basepoint: bool,
}

impl LowRankKernel {
    /// Approximates the normalized lift of the state kernel behind `map`, at order = `depth`.
    pub fn new(
        map: impl FeatureMap + 'static,
        depth: usize,
        rank: usize,
        seed: u64,
    ) -> Result<Self, Error> {
        let projections = Self::linear(map.dimension(), depth, rank, seed)?;
        Ok(Self { channels: map.channels(), map: Some(Arc::new(map)), ..projections })
    }

    /// Approximates the normalized lift of the linear kernel, at order = `depth`.
    pub fn linear(channels: usize, depth: usize, rank: usize, seed: u64) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        require_count("the depth", depth, limits::MAX_DEPTH)?;
        require_count("the rank", rank, 1 << 20)?;
        let size = (depth * rank) as f64 * (channels + BLOCK) as f64;
        limits::fit::<f64>(size, || format!("projections of rank {rank}"), "lower the rank")?;
        let mut stream = stream(seed, "projections", 0);
        let signs =
            DMatrix::from_fn(
                depth * rank,
                channels,
                |_, _| if stream.random() { 1.0 } else { -1.0 },
            );
        let normalization = Some(Normalization::default());
        Ok(Self {
            map: None,
            channels,
            depth,
            order: depth,
            rank,
            signs,
            normalization,
            basepoint: false,
        })
    }

    /// Uses the Euler scheme of a lower `order`.
    pub fn with_order(self, order: usize) -> Result<Self, Error> {
        require_count("the order", order, self.depth)?;
        Ok(Self { order, ..self })
    }

    /// Uses another normalization, or none. It acts on the features' own level norms.
    pub fn with_normalization(self, normalization: Option<Normalization>) -> Self {
        Self { normalization, ..self }
    }

    /// Starts each path from the origin of the feature space, so that the kernel sees its start.
    pub fn with_basepoint(self, basepoint: bool) -> Self {
        Self { basepoint, ..self }
    }

    /// The number of features of a path.
    pub fn dimension(&self) -> usize {
        1 + self.depth * self.rank
    }

    /// A row of [`dimension`](Self::dimension) features for each path.
    pub fn feature_matrix<T: Real>(
        &self,
        paths: &Batch<T>,
        run: Run<'_>,
    ) -> Result<DMatrix<T>, Error> {
        let rows: Vec<T> = narrowed(self.rows(&paths.cast()?, run)?);
        match rows.iter().position(|value| !value.is_finite()).map(|index| index / self.dimension())
        {
            Some(path) => Err(Error::NotFinite(path, path)),
            None => Ok(DMatrix::from_row_slice(paths.len(), self.dimension(), &rows)),
        }
    }

    /// Every path's features, row after row.
    fn rows(&self, batch: &Batch, run: Run<'_>) -> Result<Vec<f64>, Error> {
        let mut rows = self.shrunken_rows(batch, run)?;
        self.normalize(&mut rows, run)?;
        Ok(rows)
    }

    /// Where each level lies in a row.
    fn levels(&self) -> Vec<Range<usize>> {
        let level = |m: usize| (m * self.rank + 1).saturating_sub(self.rank)..m * self.rank + 1;
        (0..=self.depth).map(level).collect()
    }

    /// Turns [`shrunken_rows`](Self::shrunken_rows) into features.
    fn normalize(&self, rows: &mut [f64], run: Run<'_>) -> Result<(), Error> {
        let Some(normalization) = &self.normalization else { return Ok(()) };
        let levels = self.levels();
        run.fill_rows(
            "normalizing",
            rows,
            self.dimension(),
            4.0 * self.dimension() as f64,
            |_, row| {
                let shrink = std::mem::replace(&mut row[0], 1.0);
                Ok(normalization.apply_to_levels(shrink, &levels, row)?)
            },
        )
    }

    /// The unnormalized features of each path, scaled so that they do not overflow. The factor on
    /// the path stands in place of the leading 1. It is 1 if there is no normalization.
    fn shrunken_rows(&self, batch: &Batch, run: Run<'_>) -> Result<Vec<f64>, Error> {
        if batch.channels() != self.channels {
            return Err(sigmoments_path::Error::Channels(self.channels, batch.channels()).into());
        }
        let what = || format!("{} features of {} paths", self.dimension(), batch.len());
        let mut rows = vec![
            0.0;
            limits::fit::<f64>(
                batch.len() as f64 * self.dimension() as f64,
                what,
                "lower the rank"
            )?
        ];
        run.fill_rows(
            "low-rank features",
            &mut rows,
            self.dimension(),
            self.path_cost(batch),
            |index, row| {
                self.write_features(batch.path(index), row);
                let is_finite = row.iter().all(|value| value.is_finite());
                if is_finite { Ok(()) } else { Err(Error::NotFinite(index, index)) }
            },
        )?;
        Ok(rows)
    }

    fn path_cost(&self, batch: &Batch) -> f64 {
        (batch.points() / batch.len() * self.signs.len()) as f64
    }

    /// Writes the state features of `points`.
    fn map_points(&self, points: &[f64], out: &mut [f64]) {
        match &self.map {
            Some(map) => map.apply(points, out),
            None => out.copy_from_slice(points),
        }
    }

    /// Writes one of the [`shrunken_rows`](Self::shrunken_rows).
    fn write_features(&self, path: Path<'_>, row: &mut [f64]) {
        let dimension = self.signs.ncols();
        let block = BLOCK.min(path.len());
        let mut steps = vec![0.0; block * dimension];
        let mut projected = vec![0.0; block * self.signs.nrows()];
        let mut previous = self.basepoint.then(|| vec![0.0; dimension]);
        let mut shrink = 1.0;
        let mut partial = vec![0.0; self.rank];
        for points in path.values().chunks(block * self.channels) {
            let count = points.len() / self.channels;
            let steps = &mut steps[..count * dimension];
            self.map_points(points, steps);
            let previous = previous.get_or_insert_with(|| steps[..dimension].to_vec());
            for point in steps.chunks_exact_mut(dimension) {
                point
                    .iter_mut()
                    .zip(&mut *previous)
                    .for_each(|(now, before)| (*now, *before) = (*now - *before, *now));
            }
            let largest = steps
                .iter()
                .fold(0.0, |most: f64, step| if step.abs() > most { step.abs() } else { most });
            let needed =
                self.normalization.as_ref().map_or(1.0, |_| shrink_for::<f64>(largest, self.depth));
            if needed < shrink {
                for level in 0..self.depth {
                    row[1 + level * self.rank..]
                        .iter_mut()
                        .for_each(|value| *value *= needed / shrink);
                }
                shrink = needed;
            }
            let projected = &mut projected[..count * self.signs.nrows()];
            let steps = DMatrixView::from_slice(steps, dimension, count);
            DMatrixViewMut::from_slice(projected, self.signs.nrows(), count).gemm(
                shrink,
                &self.signs,
                &steps,
                0.0,
            );
            Level::current().run(Advance {
                kernel: self,
                projected,
                levels: &mut row[1..],
                partial: &mut partial,
            });
        }
        row.iter_mut().for_each(|value| *value /= (self.rank as f64).sqrt());
        row[0] = shrink;
    }
}

/// Takes every feature through a block of steps by Horner's rule. The compiler vectorizes it.
struct Advance<'a> {
    kernel: &'a LowRankKernel,
    projected: &'a [f64],
    levels: &'a mut [f64],
    partial: &'a mut [f64],
}

impl Task<f64> for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, _: Lanes<S, f64>) {
        let &LowRankKernel { depth, order, rank, .. } = self.kernel;
        for step in self.projected.chunks_exact(depth * rank) {
            for level in (1..=depth).rev() {
                let (lower, own) = self.levels.split_at_mut((level - 1) * rank);
                let lowest = level.saturating_sub(order);
                match lowest {
                    0 => self.partial.fill(1.0),
                    _ => self.partial.copy_from_slice(&lower[(lowest - 1) * rank..][..rank]),
                }
                for below in lowest..level - 1 {
                    let weight = 1.0 / (level - below) as f64;
                    for ((partial, delta), value) in self
                        .partial
                        .iter_mut()
                        .zip(&step[below * rank..])
                        .zip(&lower[below * rank..])
                    {
                        *partial = *partial * delta * weight + value;
                    }
                }
                for ((value, partial), delta) in
                    own.iter_mut().zip(&*self.partial).zip(&step[(level - 1) * rank..])
                {
                    *value += partial * delta;
                }
            }
        }
    }
}

/// The features are always computed in `f64`.
impl<T: Real> PathKernel<Batch<T>> for LowRankKernel {
    fn evaluate(&self, pairs: Pairs<'_, Batch<T>>, run: Run<'_>) -> Result<DMatrix<T>, Error> {
        let layout = Layout::of(pairs, 1)?;
        let rows = |sample: &&Batch<T>| Ok(narrowed(self.rows(&sample.cast()?, run)?));
        let tables: Vec<Vec<T>> = pairs.samples().iter().map(rows).collect::<Result<_, Error>>()?;
        inner_products(
            layout,
            &tables.iter().map(Vec::as_slice).collect::<Vec<_>>(),
            self.dimension(),
            0..self.dimension(),
            run,
        )
    }

    fn features(&self, paths: &Batch<T>, run: Run<'_>) -> Result<Option<DMatrix<T>>, Error> {
        self.feature_matrix(paths, run).map(Some)
    }

    fn range(&self) -> Option<[f64; 2]> {
        normalized_range(self.normalization.as_ref())
    }
}

fn narrowed<T: Real>(values: Vec<f64>) -> Vec<T> {
    values.into_iter().map(sigmoments_path::Coordinate::of).collect()
}
