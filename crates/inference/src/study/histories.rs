//! Histories that are paired point by point.

use crate::Error;
use crate::wording::counted;
use foldhash::HashSet;
use sigmoments_path::{Batch, Instant};

/// If each sample is one history, keeps only the dates or times that all have. Returns a note of
/// what that left out.
pub(crate) fn on_common_dates(samples: &mut [Batch]) -> Result<Option<String>, Error> {
    if samples.iter().any(|own| own.len() > 1) {
        return Ok(None);
    }
    let Some(keys) = keys(samples) else {
        let other = samples.iter().find(|own| own.points() != samples[0].points());
        let unequal = |own: &Batch| Error::unpaired("points", [samples[0].points(), own.points()]);
        return other.map_or(Ok(None), |own| Err(unequal(own)));
    };
    let sets: Vec<HashSet<i128>> = keys.iter().map(|own| own.iter().copied().collect()).collect();
    let is_common = |key: &i128| sets.iter().all(|set| set.contains(key));
    let mut left_out = 0;
    for (sample, keys) in samples.iter_mut().zip(&keys) {
        let kept: Vec<usize> = (0..keys.len()).filter(|&point| is_common(&keys[point])).collect();
        if kept.is_empty() {
            return Err(Error::NoCommonDates(
                "leave out {paired}, or give series of one period".into(),
            ));
        }
        if kept.len() < keys.len() {
            left_out += keys.len() - kept.len();
            *sample = only(sample, &kept)?;
        }
    }
    let count = counted(left_out, "point");
    Ok((left_out > 0).then(|| {
        format!(
            "The histories were matched by date, which left out {count} that only one of them has."
        )
    }))
}

/// What matches each point. Markets close at different hours, so daily data goes by the local day.
fn keys(samples: &[Batch]) -> Option<Vec<Vec<i128>>> {
    if let Some(all) = samples.iter().map(Batch::instants).collect::<Option<Vec<_>>>() {
        let is_daily = all.iter().all(|own| own.is_sorted_by(|a, b| a.day() < b.day()));
        let key =
            |own: &Instant| if is_daily { own.day().into() } else { own.since(Instant::default()) };
        return Some(all.iter().map(|own| own.iter().map(key).collect()).collect());
    }
    let key = |time: &f64| (time + 0.0).to_bits().into();
    samples.iter().map(|own| Some(own.times()?.iter().map(key).collect())).collect()
}

/// Only the `kept` points of one series.
fn only(series: &Batch, kept: &[usize]) -> Result<Batch, sigmoments_path::Error> {
    let path = series.path(0);
    let values: Vec<f64> = kept.iter().flat_map(|&point| path.point(point)).copied().collect();
    let part =
        Batch::from_paths(series.channels(), [values])?.with_records(series.records().clone())?;
    let instants = series.instants().map(|all| kept.iter().map(|&point| all[point]).collect());
    match instants {
        Some(instants) if series.is_dated() => part.with_instants(instants),
        Some(instants) => part.named_by_instants(instants),
        None => part.with_times(kept.iter().map(|&point| path.time(point)).collect()),
    }
}
