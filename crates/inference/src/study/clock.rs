//! Sampling that is regular on a calendar, or but for rounding, counts as even.

use super::rounding::{round_times_alike, some_of, time_precisions};
use crate::Error;
use sigmoments_bank::Axis;
use sigmoments_bank::robust::median;
use sigmoments_path::{Batch, Cadence, Instant};

/// The mean month of the Gregorian calendar, in days.
const MONTH: f64 = 365.2425 / 12.0;
/// A number of days within this share of some months stands for them, as 28 days do for one.
const LIKE_MONTHS: f64 = 0.09;
/// Times may be off a grid by their rounding if that is at most this share of a beat. It takes in
/// months that are written as years with two decimals.
const ROUNDED_BEAT: f64 = 0.125;
/// What computing a time may cost as a share of it, and what each term of a sum may.
const ARITHMETIC: f64 = 4.0 * f64::EPSILON;

/// Gives regularly sampled paths times that are whole numbers of beats. Missing beats stay missing.
pub(super) fn even_out(samples: &mut [Batch]) -> Result<(), Error> {
    if samples.iter().all(Batch::is_dated) {
        return even_out_dates(samples);
    }
    for sample in samples.iter_mut().filter(|own| own.times().is_some()) {
        // Where dates gave way to step numbers, empty rows for holidays have left holes.
        if !sample.is_dated() && sample.cadence() == Some(Cadence::TradingDays) {
            *sample = sample.clone().without_times();
        }
    }
    let Some(beat) = beat_of_times(samples) else {
        round_times_alike(samples);
        return Ok(());
    };
    let origin = shared_origin(samples);
    for sample in samples {
        let times = sample.times().unwrap_or_default();
        let beats = |point: usize| ((times[point] - times[point - 1]) / beat).round();
        let late = |point: usize| {
            origin.map_or(0.0, |origin| {
                ((times.get(point).unwrap_or(&origin) - origin) / beat).round()
            })
        };
        *sample = in_beats(sample, beat, late, beats)?;
    }
    Ok(())
}

fn even_out_dates(samples: &mut [Batch]) -> Result<(), Error> {
    let Some(cadences) = cadences(samples) else { return Ok(()) };
    let months =
        cadences.iter().find(|own| matches!(own, Cadence::Months(_))).map(|own| days(*own));
    let are_alike = cadences.iter().all(|&own| own == cadences[0]);
    let mut evened = Vec::new();
    for (sample, cadence) in samples.iter().zip(cadences) {
        let instants = sample.instants().unwrap_or_default();
        let beats = |point: usize| match cadence {
            Cadence::TradingDays => 1.0,
            _ => cadence.beats(instants[point - 1], instants[point]) as f64,
        };
        // What is a hole in one rhythm may be none in another, as a weekend is.
        let mut later = (0..sample.len()).flat_map(|path| sample.points_of(path).skip(1));
        if !are_alike && later.any(|point| beats(point) != 1.0) {
            return Ok(());
        }
        let stands_for = |months: &f64| (days(cadence) / months - 1.0).abs() < LIKE_MONTHS;
        evened.push(in_beats(
            sample,
            months.filter(stands_for).unwrap_or(days(cadence)),
            |_| 0.0,
            beats,
        )?);
    }
    samples.clone_from_slice(&evened);
    Ok(())
}

/// Each sample's cadence, if all have one. Holidays in one make all weekdays trading days.
fn cadences(samples: &[Batch]) -> Option<Vec<Cadence>> {
    let mut cadences: Vec<Cadence> = samples.iter().map(Batch::cadence).collect::<Option<_>>()?;
    if cadences.contains(&Cadence::TradingDays) {
        let weekdays = cadences.iter_mut().filter(|own| **own == Cadence::Weekdays);
        weekdays.for_each(|own| *own = Cadence::TradingDays);
    }
    Some(cadences)
}

/// The length of a beat.
fn days(cadence: Cadence) -> f64 {
    match cadence {
        Cadence::Months(months) => months as f64 * MONTH,
        Cadence::Weekdays | Cadence::TradingDays => 1.0,
        Cadence::Days(days) => days as f64,
        Cadence::Fixed(nanoseconds) => nanoseconds as f64 / Instant::DAY as f64,
    }
}

/// The earliest time in `samples`.
pub(super) fn earliest(samples: &[Batch]) -> Option<f64> {
    samples.iter().flat_map(Batch::iter).map(|path| path.time(0)).min_by(f64::total_cmp)
}

/// The time at which nearly all paths of every sample begin, if there is one and it is no date.
pub(super) fn shared_origin(samples: &[Batch]) -> Option<f64> {
    Axis::shared_start(samples).filter(|_| !samples.iter().any(Batch::is_dated))
}

/// `sample` with each path starting `late(its first point)` beats after 0. `beats(point)` have passed
/// since the point before.
fn in_beats(
    sample: &Batch,
    beat: f64,
    late: impl Fn(usize) -> f64,
    beats: impl Fn(usize) -> f64,
) -> Result<Batch, Error> {
    let mut times = Vec::with_capacity(sample.points());
    for path in 0..sample.len() {
        let mut passed = late(sample.points_of(path).start);
        times.push(passed * beat);
        times.extend(sample.points_of(path).skip(1).map(|point| {
            passed += beats(point);
            passed * beat
        }));
    }
    Ok(sample.clone().with_times(times)?)
}

/// The interval of which, but for rounding, every gap between the samples' times is a multiple.
fn beat_of_times(samples: &[Batch]) -> Option<f64> {
    let precisions = time_precisions(samples)?;
    let paths = samples.iter().flat_map(|sample| {
        let times = sample.times().unwrap_or_default();
        (0..sample.len()).map(move |path| &times[sample.points_of(path)])
    });
    let gaps = paths.clone().flat_map(|times| times.windows(2)).map(|ends| ends[1] - ends[0]);
    let points = samples.iter().map(Batch::points).sum();
    let typical = median(some_of(gaps.clone(), points));
    let beats = |gap: f64| (gap / typical).round();
    let beat = gaps.clone().sum::<f64>() / gaps.map(beats).sum::<f64>();
    // Each time is measured from its path's start, so that a slightly different rate adds up and shows.
    let is_on_the_grid = |times: &[f64]| {
        let size = times[0].abs().max(times[times.len() - 1].abs());
        let roundings = precisions.iter().map(|own| own.step_at(size));
        let rounding = roundings.filter(|&step| step <= ROUNDED_BEAT * beat).fold(0.0, f64::max);
        let tolerance = 2.0 * rounding
            + ARITHMETIC * (size + points as f64 * (times[times.len() - 1] - times[0]));
        let mut passed = 0.0;
        times.windows(2).all(|ends| {
            let own = beats(ends[1] - ends[0]);
            passed += own;
            own >= 1.0 && (ends[1] - times[0] - passed * beat).abs() <= tolerance
        })
    };
    (beat.is_finite() && paths.into_iter().all(is_on_the_grid)).then_some(beat)
}

/// For each point of each sample, its beat on a clock that all share, if there is one.
pub(super) fn shared_beats(samples: &[Batch]) -> Option<Vec<Vec<i64>>> {
    let of_each = |beat: &dyn Fn(&Batch, usize, usize) -> i64| {
        let of_sample = |own: &Batch| {
            let points = (0..own.len()).flat_map(|path| {
                // A local clock goes back when summer time ends.
                own.points_of(path).scan(i64::MIN, move |latest, point| {
                    *latest = beat(own, own.points_of(path).start, point).max(*latest);
                    Some(*latest)
                })
            });
            points.collect()
        };
        samples.iter().map(of_sample).collect()
    };
    if let Some(cadences) = cadences(samples) {
        let local = |own: &Batch, point: usize| own.instants().unwrap_or_default()[point].local();
        let origin = local(&samples[0], 0);
        let beat = |own: &Batch, first: usize, point: usize| match cadences[0] {
            Cadence::TradingDays => {
                cadences[0].beats(origin, local(own, first)) + (point - first) as i64
            }
            cadence => cadence.beats(origin, local(own, point)),
        };
        return cadences.iter().all(|&own| own == cadences[0]).then(|| of_each(&beat));
    }
    if let Some(beat) = beat_of_times(samples) {
        let time = |own: &Batch, point: usize| own.times().unwrap_or_default()[point];
        let origin = time(&samples[0], 0);
        return Some(of_each(&|own, _, point| ((time(own, point) - origin) / beat).round() as i64));
    }
    let points_before = |own: &Batch| own.records().part_of.map_or(0, |whole| whole.points_before);
    let beat =
        |own: &Batch, first: usize, point: usize| (points_before(own) + point - first) as i64;
    super::kinship::are_of_one_whole(samples).then(|| of_each(&beat))
}
