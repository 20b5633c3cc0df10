//! The kinds of kernel in the bank, each with Gram matrices and in linear time.

use super::{Part, Route, View};
use crate::{Error, Standardized};
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};
use sigmoments_kernel::{FlatKernel, LowRankKernel, Pairs, PathKernel, SignatureKernel};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_state::{FeatureMap, Fourier, State};

/// A signature's random features: those of a state, and those of a level.
const STATE_FEATURES: usize = 32;
const RANK: usize = 48;
/// The random features of a time average.
const AVERAGED_FEATURES: usize = 96;
/// The random features whose peaks are taken, and their γ times the number of coordinates. So wide a
/// kernel has features that are nearly linear or quadratic.
const PEAK_FEATURES: usize = 32;
const PEAK_SHARPNESS: f64 = 0.02;
/// How many points are mapped to those at a time.
const BLOCK: usize = 32;
/// About how many operations one random feature takes.
const FEATURE_COST: usize = 20;
/// A flat kernel's random features, for each bandwidth.
const FLAT_FEATURES: usize = 128;
/// The ratio between its successive γs.
const NARROWING: i32 = 4;
/// A linear feature is held to this many standard deviations, as a Gaussian kernel would hold it.
const LINEAR_LIMIT: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Form {
    /// A normalized signature kernel of order 1, with a part for each level.
    Signature { state: State, basepoint: bool },
    /// The time average of Gaussian features: level 1 of the signature of the integrated, lifted
    /// path. `sharpness` is γ times the number of coordinates. It is linear in time on both routes.
    TimeAverage { sharpness: f64 },
    /// The highest and lowest that smooth features of a point become along a path. It sees what
    /// happens once, which an average dilutes.
    Peaks,
    /// A Gaussian kernel on whole paths, with a part for each γ from the `widest` on.
    Flat { widest: f64 },
}

impl Form {
    pub fn signature(state: State, basepoint: bool) -> Self {
        Self::Signature { state, basepoint }
    }

    /// A signature's level 1 sees only a path's ends, and whitening itself narrows a flat kernel.
    pub fn is_seen_through_lenses(self, part: usize) -> bool {
        match self {
            Self::Signature { .. } => part > 0,
            _ => part == 0,
        }
    }
}

/// A member at one of its scales.
pub(super) struct Reading<'a> {
    pub view: &'a View,
    pub form: Form,
    pub route: Route,
    pub weights: &'a [f64],
    pub seed: u64,
}

impl Reading<'_> {
    /// Hands `visit` each part of this member on `sample`. Only one member's matrices are in memory.
    pub fn for_each_part<E: From<Error>>(
        &self,
        sample: &Standardized,
        run: Run<'_>,
        mut visit: impl FnMut(Part<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut weights = self.weights.iter();
        let mut hand_on = |is_gram: bool, matrix: DMatrixView<'_, f64>| match weights.next() {
            Some(&weight) => visit(Part { weight, is_gram, matrix }),
            None => Ok(()),
        };
        let parts = self.weights.len();
        match (self.form, self.route) {
            (Form::Signature { state, basepoint }, Route::Gram) => {
                let levels = self.levels(state, basepoint, sample, run)?;
                levels.iter().try_for_each(|level| hand_on(true, level.as_view()))
            }
            (Form::Signature { state, basepoint }, _) => {
                let features = self.level_features(state, basepoint, sample, run)?;
                (0..parts)
                    .try_for_each(|level| hand_on(false, features.columns(1 + level * RANK, RANK)))
            }
            (Form::TimeAverage { sharpness }, _) => {
                hand_on(false, self.time_averages(sharpness, sample, run)?.as_view())
            }
            (Form::Peaks, _) => hand_on(false, self.peaks(sample, run)?.as_view()),
            (Form::Flat { widest }, Route::Gram) => {
                let kernel = FlatKernel(State::Gauss { gamma: widest });
                let mut gram = kernel.gram(&self.view.of(sample)?, run).map_err(Error::from)?;
                (0..parts).try_for_each(|_| {
                    hand_on(true, gram.as_view())?;
                    gram.apply(|value| *value = value.powi(NARROWING));
                    Ok(())
                })
            }
            (Form::Flat { widest }, _) => (0..parts as i32).try_for_each(|part| {
                hand_on(false, self.flat_features(widest, part, sample)?.as_view())
            }),
        }
    }

    fn levels(
        &self,
        state: State,
        basepoint: bool,
        sample: &Standardized,
        run: Run<'_>,
    ) -> Result<Vec<DMatrix<f64>>, Error> {
        let kernel = SignatureKernel::new(state, self.weights.len())?.with_order(1)?;
        Ok(kernel.with_basepoint(basepoint).levels(Pairs::Within(&self.view.of(sample)?), run)?)
    }

    fn level_features(
        &self,
        state: State,
        basepoint: bool,
        sample: &Standardized,
        run: Run<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let channels = self.view.channels(sample)?;
        let depth = self.weights.len();
        let kernel = if state == State::Linear {
            LowRankKernel::linear(channels, depth, RANK, self.seed)?
        } else {
            let map = Fourier::new(state, channels, STATE_FEATURES, self.seed)?;
            LowRankKernel::new(map, depth, RANK, self.seed)?
        };
        let kernel = kernel.with_order(1)?.with_basepoint(basepoint);
        self.view.by_parts(sample, |part| Ok(kernel.feature_matrix(part, run)?))
    }

    fn time_averages(
        &self,
        sharpness: f64,
        sample: &Standardized,
        run: Run<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let map = self.features(sharpness, AVERAGED_FEATURES, sample)?;
        let add = |mean: &mut [f64], features: &[f64], share: f64| {
            mean.iter_mut().zip(features).for_each(|(sum, feature)| *sum += share * feature);
        };
        self.view
            .by_parts(sample, |part| along_paths(&map, part, &[0.0; AVERAGED_FEATURES], add, run))
    }

    fn peaks(&self, sample: &Standardized, run: Run<'_>) -> Result<DMatrix<f64>, Error> {
        let map = self.features(PEAK_SHARPNESS, PEAK_FEATURES, sample)?;
        let widen = |ends: &mut [f64], features: &[f64], _| {
            let (highest, lowest) = ends.split_at_mut(PEAK_FEATURES);
            highest.iter_mut().zip(features).for_each(|(high, &own)| *high = high.max(own));
            lowest.iter_mut().zip(features).for_each(|(low, &own)| *low = low.min(own));
        };
        let start = [[f64::MIN; PEAK_FEATURES], [f64::MAX; PEAK_FEATURES]];
        self.view.by_parts(sample, |part| along_paths(&map, part, start.as_flattened(), widen, run))
    }

    fn features(
        &self,
        sharpness: f64,
        count: usize,
        sample: &Standardized,
    ) -> Result<Fourier, Error> {
        let coordinates = self.view.channels(sample)?;
        let state = State::Gauss { gamma: sharpness / coordinates as f64 };
        Ok(Fourier::new(state, coordinates, count, self.seed)?)
    }

    fn flat_features(
        &self,
        widest: f64,
        part: i32,
        sample: &Standardized,
    ) -> Result<DMatrix<f64>, Error> {
        // A wide Gaussian kernel is nearly linear, and the linear kernel has features of its own.
        if part == 0 {
            return self.view.by_parts(sample, |points| {
                let limited =
                    points.values().iter().map(|value| value.clamp(-LINEAR_LIMIT, LINEAR_LIMIT));
                Ok(DMatrix::from_row_iterator(points.len(), points.channels(), limited))
            });
        }
        // Random features resolve less than a Gram matrix does, so their kernels are twice as wide.
        let state = State::Gauss { gamma: widest * f64::from(NARROWING).powi(part) / 2.0 };
        let map = Fourier::new(state, self.view.channels(sample)?, FLAT_FEATURES, self.seed)?;
        self.view.by_parts(sample, |points| {
            let mut columns = DMatrix::zeros(FLAT_FEATURES, points.len());
            map.apply(points.values(), columns.as_mut_slice());
            Ok(columns.transpose())
        })
    }
}

/// A row for each path, which begins as `start`. `fold` takes in each point's features, and is also
/// given a point's share of the path.
fn along_paths(
    map: &Fourier,
    paths: &Batch,
    start: &[f64],
    fold: impl Fn(&mut [f64], &[f64], f64) + Sync,
    run: Run<'_>,
) -> Result<DMatrix<f64>, Error> {
    let mut rows = start.repeat(paths.len());
    let dimension = map.dimension();
    let cost = (paths.points() / paths.len() * dimension * FEATURE_COST) as f64;
    run.fill_rows("features along paths", &mut rows, start.len(), cost, |index, row| {
        let path = paths.path(index);
        let mut block = vec![0.0; BLOCK * dimension];
        for points in path.values().chunks(BLOCK * paths.channels()) {
            let block = &mut block[..points.len() / paths.channels() * dimension];
            map.apply(points, block);
            block
                .chunks_exact(dimension)
                .for_each(|own| fold(row, own, (path.len() as f64).recip()));
        }
        Ok::<_, Error>(())
    })?;
    Ok(DMatrix::from_row_slice(paths.len(), start.len(), &rows))
}
