//! The transforms of standardized paths that members look at.

use crate::{Error, NEGLIGIBLE, Standardized};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use sigmoments_path::{Batch, Scales};
use sigmoments_run::limits;

/// The span of the time channel for a path of median duration, which gives it a spread near 1.
const TIME_SPAN: f64 = 3.0;
/// The latest time, in median durations. It keeps a freak path's signature finite.
const LATEST: f64 = 1e6;
/// A time's spread is held above this share of the mean spread, so that a time at which little
/// varies is not blown up.
const SPREAD_FLOOR: f64 = 0.2;
/// About how many values are transformed at a time.
const PART_VALUES: usize = 1 << 20;
/// The fewest paths in a part, which keep the threads busy, and the most, whose features then stay
/// in cache while they are transposed.
const PART_PATHS: [usize; 2] = [16, 1000];

/// A fitted transform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum View {
    /// The points times `scale`, with a channel for the time in units of `duration`.
    Timed { scale: f64, duration: f64 },
    /// Runs of this many consecutive points.
    Points(usize),
    /// Runs of `count` consecutive steps, standardized by `scales`.
    Steps { count: usize, scales: Scales },
    /// Runs of `count` steps end to end, each between the means of `span` points. A run begins every
    /// half span.
    Strides { span: usize, count: usize, scales: Scales },
    /// Runs of `count` steps of the profile, once that is averaged over cells of `span` points.
    Coarse { span: usize, count: usize, scales: Scales },
    /// A curve of each path's profile as one long point, with each time standardized by `scales`.
    Whole { curve: Curve, scales: Scales },
}

/// What is taken of a profile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Curve {
    Values,
    /// The values less the path's own mean.
    Centred,
    Steps,
}

impl Curve {
    fn flattened(self, profiles: &Batch) -> Result<Batch, Error> {
        let curves = match self {
            Self::Values => profiles.clone(),
            Self::Centred => centred(profiles)?,
            Self::Steps => profiles.increments()?,
        };
        Ok(curves.flattened()?)
    }
}

fn centred(profiles: &Batch) -> Result<Batch, Error> {
    let mut means = Vec::new();
    Ok(profiles.map_points(profiles.channels(), |path, point, out| {
        if point == 0 {
            let mean = |channel| path.channel(channel).sum::<f64>() / path.len() as f64;
            means = (0..path.channels()).map(mean).collect();
        }
        out.extend(path.point(point).iter().zip(&means).map(|(value, mean)| value - mean));
    })?)
}

/// The scales of the steps of `paths`.
pub(super) fn step_scales(paths: &Batch) -> Result<Scales, Error> {
    Ok(scales_of(&paths.increments()?))
}

fn scales_of(steps: &Batch) -> Scales {
    let mut scales = Scales::fit(steps);
    // Steps that are all alike, such as a clock's, must not have their rounding blown up.
    for spread in scales.spreads.iter_mut().filter(|spread| **spread < NEGLIGIBLE) {
        *spread = 0.0;
    }
    scales
}

/// The steps between the means of `span` points and of the next `span`, from every `stride`-th point.
/// A path too short for any has one of 0.
fn wide_steps(paths: &Batch, span: usize, stride: usize) -> Result<Batch, Error> {
    let channels = paths.channels();
    let count = |length: usize| (length + 1).saturating_sub(2 * span).div_ceil(stride);
    let mut steps = Vec::new();
    for path in paths.iter() {
        for first in (0..count(path.len())).map(|index| index * stride) {
            let (earlier, later) = path.values()[first * channels..].split_at(span * channels);
            let rise = |channel: usize| {
                let pairs = earlier[channel..].iter().zip(&later[channel..]).step_by(channels);
                pairs.map(|(from, to)| to - from).sum::<f64>() / span as f64
            };
            steps.extend((0..channels).map(rise));
        }
        steps.extend(std::iter::repeat_n(0.0, if count(path.len()) == 0 { channels } else { 0 }));
    }
    Ok(Batch::new(steps, channels, paths.lengths().map(|length| count(length).max(1)))?)
}

/// The runs of `count` of the `steps`, `apart` places from each other, that lie within a path. A path
/// too short for any has one, in which its last step repeats.
fn runs(steps: &Batch, count: usize, apart: usize) -> Result<Batch, Error> {
    let starts = |length: usize| length.saturating_sub((count - 1) * apart).max(1);
    let mut values = Vec::with_capacity(steps.values().len() * count);
    for path in steps.iter() {
        for first in 0..starts(path.len()) {
            (0..count)
                .for_each(|lag| values.extend(path.point((first + lag * apart).min(path.steps()))));
        }
    }
    Ok(Batch::new(values, steps.channels() * count, steps.lengths().map(starts))?)
}

impl View {
    pub fn strides(span: usize, count: usize, sample: &Standardized) -> Result<Self, Error> {
        let scales = scales_of(&wide_steps(&sample.paths, span, span)?);
        Ok(Self::Strides { span, count, scales })
    }

    pub fn coarse(span: usize, count: usize, sample: &Standardized) -> Result<Self, Error> {
        let scales = scales_of(&wide_steps(&sample.profiles, span, span)?);
        Ok(Self::Coarse { span, count, scales })
    }

    /// Fits the view of `curve`, and also returns `sample` as it sees it.
    pub fn whole(curve: Curve, sample: &Standardized) -> Result<(Self, Batch), Error> {
        let points = curve.flattened(&sample.profiles)?;
        let mut scales = Scales::fit(&points);
        let floor = SPREAD_FLOOR * scales.spreads.iter().sum::<f64>() / scales.spreads.len() as f64;
        for spread in &mut scales.spreads {
            *spread = if *spread > NEGLIGIBLE { spread.hypot(floor) } else { 0.0 };
        }
        let points = scales.apply(&points)?;
        Ok((Self::Whole { curve, scales }, points))
    }

    fn source<'a>(&self, sample: &'a Standardized) -> &'a Batch {
        if matches!(self, Self::Whole { .. } | Self::Coarse { .. }) {
            &sample.profiles
        } else {
            &sample.paths
        }
    }

    /// All of `sample`, as this view sees it.
    pub fn of(&self, sample: &Standardized) -> Result<Batch, Error> {
        self.transform(self.source(sample))
    }

    /// The number of channels that this view gives `sample`.
    pub fn channels(&self, sample: &Standardized) -> Result<usize, Error> {
        Ok(self.transform(&self.source(sample).select(&[0])?)?.channels())
    }

    fn transform(&self, paths: &Batch) -> Result<Batch, Error> {
        let in_runs = |paths: Batch, count: usize| match count {
            0 | 1 => Ok(paths),
            _ => paths.with_lags(count - 1),
        };
        Ok(match self {
            &Self::Timed { scale, duration } => {
                paths.map_points(paths.channels() + 1, |path, point, out| {
                    out.extend(path.point(point).iter().map(|value| value * scale));
                    out.push(TIME_SPAN * (path.since_start(point) / duration).min(LATEST));
                })?
            }
            &Self::Points(count) => in_runs(paths.clone(), count)?,
            Self::Steps { count, scales } => in_runs(scales.apply(&paths.increments()?)?, *count)?,
            &Self::Strides { span, count, ref scales } => {
                let stride = span.div_ceil(2);
                runs(&scales.apply(&wide_steps(paths, span, stride)?)?, count, span / stride)?
            }
            &Self::Coarse { span, count, ref scales } => {
                in_runs(scales.apply(&wide_steps(paths, span, span)?)?, count)?
            }
            Self::Whole { curve, scales } => scales.apply(&curve.flattened(paths)?)?,
        })
    }

    /// A matrix with a row per path, from `rows(some of the paths in this view)`. Taking a part at
    /// a time keeps transformed copies of a large sample out of memory.
    pub fn by_parts(
        &self,
        sample: &Standardized,
        rows: impl Fn(&Batch) -> Result<DMatrix<f64>, Error>,
    ) -> Result<DMatrix<f64>, Error> {
        let paths = self.source(sample);
        let part =
            (PART_VALUES * paths.len() / paths.values().len()).clamp(PART_PATHS[0], PART_PATHS[1]);
        let mut matrix = DMatrix::zeros(0, 0);
        for first in (0..paths.len()).step_by(part) {
            let own = (first..paths.len().min(first + part)).map(|index| paths.path(index));
            let rows = rows(&self.transform(&Batch::collect(own)?)?)?;
            if first == 0 {
                let what = || format!("{} features of {} paths", rows.ncols(), paths.len());
                let size = (rows.ncols() * paths.len()) as f64;
                limits::fit::<f64>(size, what, "take a random part of the paths")?;
                matrix = DMatrix::zeros(paths.len(), rows.ncols());
            }
            matrix.rows_mut(first, rows.nrows()).copy_from(&rows);
        }
        Ok(matrix)
    }
}
