//! Rounding that is tiny beside the data's own variation is not a difference.
//!
//! Where samples were stored with different precision, all are rounded as the coarsest was. One law
//! then gives one law again, so the level stays exact.

use crate::Error;
use sigmoments_bank::robust::median;
use sigmoments_path::{Batch, Precision};

/// About how many values show a precision or a typical size.
const LOOKED_AT: usize = 500;
/// Rounding is tiny if it is at most this share of a typical step, or this share of a typical
/// distance from the middle.
const OF_A_STEP: f64 = 0.05;
const OF_THE_SPREAD: f64 = 0.002;
/// A channel that never moves has no variation to compare with. There it is this share of its value.
const OF_A_CONSTANT: f64 = 1e-5;
/// Values that were also computed in a coarse precision are off by up to this many of its steps.
const STEPS_LOST: f64 = 16.0;
/// The most variation, in standard deviations, that is ever put down to that.
const MOST_LEFT: f64 = 1e-4;
/// The digits that an `f32` is printed with, if it is to be read back.
const DIGITS_OF_AN_F32: std::ops::RangeInclusive<u8> = 8..=9;

/// What was done to the values.
pub(super) struct Rounded {
    /// The coarsest precision that any channel was given.
    pub to: Precision,
    /// How much rounding may be left, in standard deviations.
    pub left: f64,
}

/// A few hundred of about `count` values. The stride is odd, so that it favours no place in a path.
pub(super) fn some_of<T>(values: impl Iterator<Item = T>, count: usize) -> impl Iterator<Item = T> {
    values.step_by((count / LOOKED_AT) | 1)
}

/// The precisions to round to, coarsest last, of those that are not all the same and `is_tiny`.
fn tiny_ones(stored: &[Precision], at: f64, is_tiny: impl Fn(Precision) -> bool) -> Vec<Precision> {
    if stored.iter().all(|&own| own == stored[0]) {
        return Vec::new();
    }
    let mut precisions = stored.to_vec();
    let may_be_single = |own: &Precision| matches!(own, Precision::Digits(digits) if DIGITS_OF_AN_F32.contains(digits));
    precisions.extend(stored.iter().any(may_be_single).then_some(Precision::Single));
    precisions.retain(|&own| own != Precision::Double && is_tiny(own));
    precisions.sort_by(|a, b| a.step_at(at).total_cmp(&b.step_at(at)));
    precisions
}

fn rounded(value: f64, precisions: &[Precision]) -> f64 {
    let own = precisions.iter().fold(value, |value, precision| precision.round(value));
    if own.is_finite() { own } else { value }
}

/// Typical sizes in one channel of all samples.
struct Sizes {
    value: f64,
    step: f64,
    spread: f64,
}

impl Sizes {
    fn of(samples: &[Batch], channel: usize) -> Self {
        let points = samples.iter().map(Batch::points).sum();
        let paths = samples.iter().flat_map(Batch::iter);
        let values: Vec<f64> =
            some_of(paths.clone().flat_map(|path| path.channel(channel)), points).collect();
        let steps = paths.flat_map(|path| path.channel(channel).zip(path.channel(channel).skip(1)));
        let steps = some_of(steps, points).map(|(from, to)| (to - from).abs());
        let middle = median(values.iter().copied());
        Self {
            value: median(values.iter().map(|value| value.abs()).filter(|&size| size > 0.0)),
            step: median(steps.filter(|&step| step > 0.0)),
            spread: median(values.iter().map(|value| (value - middle).abs())),
        }
    }

    fn dwarf(&self, precision: Precision) -> bool {
        let rounding = precision.step_at(self.value);
        // Whole numbers may be counts, whose steps tell them from measurements however far they wander.
        let beside_the_spread = precision != Precision::Decimals(0) || self.step.is_nan();
        rounding <= OF_A_STEP * self.step
            || (beside_the_spread && rounding <= OF_THE_SPREAD * self.spread)
            || (self.step.is_nan()
                && self.spread <= rounding
                && rounding <= OF_A_CONSTANT * self.value)
    }
}

/// Rounds the values of all `samples` alike, if they were stored differently.
pub(super) fn round_alike(samples: &mut [Batch]) -> Result<Option<Rounded>, Error> {
    if samples.len() < 2 {
        return Ok(None);
    }
    let stored: Vec<Vec<Precision>> = samples.iter().map(Batch::precision).collect();
    let mut done: Option<Rounded> = None;
    let mut of_channels = Vec::new();
    for channel in 0..samples[0].channels() {
        let own: Vec<Precision> = stored.iter().map(|all| all[channel]).collect();
        if own.iter().all(|&precision| precision == own[0]) {
            of_channels.push(Vec::new());
            continue;
        }
        let sizes = Sizes::of(samples, channel);
        let precisions = tiny_ones(&own, sizes.value, |precision| sizes.dwarf(precision));
        if let Some(&to) = precisions.last() {
            let left = (STEPS_LOST * to.step_at(sizes.value) / sizes.spread).min(MOST_LEFT);
            done = done.filter(|done| done.left >= left).or(Some(Rounded { to, left }));
        }
        of_channels.push(precisions);
    }
    for sample in samples.iter_mut().filter(|_| done.is_some()) {
        *sample = sample.map_points(sample.channels(), |path, point, out| {
            let values = path.point(point).iter().zip(&of_channels);
            out.extend(values.map(|(&value, precisions)| rounded(value, precisions)));
        })?;
    }
    Ok(done)
}

/// How precisely each sample's times were stored, if all have times that are not dates.
pub(super) fn time_precisions(samples: &[Batch]) -> Option<Vec<Precision>> {
    let of_sample = |sample: &Batch| {
        let times = sample.times().filter(|_| !sample.is_dated())?;
        Some(Precision::of(&some_of(times.iter().copied(), times.len()).collect::<Vec<_>>()))
    };
    samples.iter().map(of_sample).collect()
}

/// Rounds the times of all `samples` alike, if they were stored differently.
pub(super) fn round_times_alike(samples: &mut [Batch]) {
    let Some(stored) = time_precisions(samples) else { return };
    let paths = samples.iter().flat_map(Batch::iter);
    let latest = median(paths.clone().map(|path| path.time(path.steps()).abs()));
    let gap = median(paths.map(|path| path.duration() / path.steps().max(1) as f64));
    let precisions = tiny_ones(&stored, latest, |own| own.step_at(latest) <= OF_A_STEP * gap);
    for sample in samples.iter_mut().filter(|_| !precisions.is_empty()) {
        let times = sample.times().unwrap_or_default().iter();
        // Two points that are closer than the rounding cannot be given one time.
        if let Ok(own) =
            sample.clone().with_times(times.map(|&own| rounded(own, &precisions)).collect())
        {
            *sample = own;
        }
    }
}
