//! From points with gaps to a batch.

use crate::options::counted;
use crate::timeline::Timeline;
use crate::{Clock, Dataset, Error};
use sigmoments_path::{Batch, Missing};
use sigmoments_run::Remedy;

/// The most channels whose early end or late start the notes describe.
const MOST_DESCRIBED: usize = 5;

/// Collects paths in which NaN marks a missing value.
///
/// Missing points at the end are padding. Others are skipped, and the rest keep their times. A point
/// that lacks only some channels is filled in those.
pub(crate) struct Assembler {
    channels: usize,
    names: Option<Vec<String>>,
    values: Vec<f64>,
    times: Timeline,
    lengths: Vec<usize>,
    /// For each point that follows skipped ones, its number and how many those are.
    skips: Vec<(usize, u32)>,
    padding: usize,
    /// Whether the times only put the points in order.
    pub times_are_an_order: bool,
}

impl Assembler {
    /// For paths with the kind of times that `times` has, and about this many `points` in all.
    pub fn new(
        channels: usize,
        names: Option<Vec<String>>,
        times: &Timeline,
        points: usize,
    ) -> Self {
        Self {
            channels,
            names,
            values: Vec::with_capacity(points * channels),
            times: times.emptied(points),
            lengths: Vec::new(),
            skips: Vec::new(),
            padding: 0,
            times_are_an_order: false,
        }
    }

    fn name(&self, channel: usize) -> String {
        self.names
            .as_ref()
            .map_or_else(|| format!("channel {}", channel + 1), |names| names[channel].clone())
    }

    /// Adds a path, laid out (point, channel). Its points stand at `places` of `times`. `name` tells
    /// which path it is, if the file has a better way than its number.
    pub fn push(
        &mut self,
        points: &[f64],
        times: &Timeline,
        places: &[usize],
        name: impl Fn() -> Option<String>,
    ) -> Result<(), Error> {
        if !points.is_empty() && points.iter().fold(true, |all, value| all & value.is_finite()) {
            self.values.extend_from_slice(points);
            self.lengths.push(points.len() / self.channels);
            return self
                .times
                .extend(times, &places[..places.len().min(points.len() / self.channels)]);
        }
        self.check(points, &name().unwrap_or_else(|| format!("path {}", self.lengths.len() + 1)))?;
        let first = self.values.len() / self.channels;
        let mut kept = Vec::new();
        let mut skipped = 0;
        for (index, point) in points.chunks_exact(self.channels).enumerate() {
            if point.iter().all(|value| value.is_nan()) {
                skipped += 1;
                continue;
            }
            if skipped > 0 {
                self.skips.push((first + kept.len(), std::mem::take(&mut skipped)));
            }
            self.values.extend_from_slice(point);
            kept.push(places.get(index).copied().unwrap_or(index));
        }
        self.padding += skipped as usize;
        self.lengths.push(kept.len());
        self.times.extend(times, &kept)
    }

    fn check(&self, points: &[f64], path: &str) -> Result<(), Error> {
        if points.iter().any(|value| value.is_infinite()) {
            return Err(Error::new(format!(
                "{path} holds an infinite value; remove it, or mark it as missing"
            )));
        }
        let has_values = |&channel: &usize| {
            points.iter().skip(channel).step_by(self.channels).any(|value| !value.is_nan())
        };
        let (present, absent): (Vec<usize>, Vec<usize>) = (0..self.channels).partition(has_values);
        match (&present[..], &absent[..]) {
            ([], _) => Err(Error::new(format!("{path} has no values; remove it"))),
            (_, [channel, ..]) => {
                let choice = |&own: &usize| {
                    self.names.as_ref().map_or((own + 1).to_string(), |names| names[own].clone())
                };
                let others = present.iter().map(choice).collect::<Vec<_>>().join(",");
                let remedy =
                    Remedy::new("remove that path, or leave the channel out with {columns=?}");
                Err(Error::new(format!("{path} has no values of {}", self.name(*channel)))
                    .remedy(remedy.with(others)))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(mut self, mut notes: Vec<String>) -> Result<Dataset, Error> {
        let skipped: usize = self.skips.iter().map(|&(_, count)| count as usize).sum();
        let has_holes = self.values.iter().fold(false, |any, value| any | value.is_nan());
        let missing = (has_holes || skipped > 0).then(|| {
            let mut skipped = vec![0; self.values.len() / self.channels];
            self.skips.iter().for_each(|&(point, count)| skipped[point] = count);
            Missing { filled: self.values.iter().map(|value| value.is_nan()).collect(), skipped }
        });
        if has_holes {
            self.values.iter_mut().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        }
        let mut paths = Batch::new(
            std::mem::take(&mut self.values),
            self.channels,
            self.lengths.iter().copied(),
        )?;
        if let Some(missing) = missing {
            paths = paths.with_missing(missing)?;
        }
        let clock = if self.times_are_an_order { Clock::Steps } else { self.times.clock() };
        paths = std::mem::replace(&mut self.times, Timeline::Steps)
            .apply(paths, self.times_are_an_order)?;

        notes.extend(
            (skipped > 0).then(|| format!("{} skipped", counted(skipped, "missing point"))),
        );
        notes.extend((self.padding > 0).then(|| {
            format!("{} at the end taken as padding", counted(self.padding, "missing point"))
        }));
        if has_holes {
            paths = filled_in(&paths)?;
            notes.extend(self.account_of_holes(&paths));
        }
        Ok(Dataset { clock, notes, channel_names: self.names, ..paths.into() })
    }

    fn account_of_holes(&self, paths: &Batch) -> Vec<String> {
        let mut beyond_ends = 0;
        let mut notes = Vec::new();
        for channel in 0..self.channels {
            let spans = || {
                (0..paths.len()).map(|path| (paths.observed(path, channel), paths.path(path).len()))
            };
            beyond_ends += spans().map(|(observed, length)| length - observed.len()).sum::<usize>();
            let late = spans().filter(|(observed, _)| observed.start > 0).count();
            let early = spans().filter(|(observed, length)| observed.end < *length).count();
            let name = self.name(channel);
            let observed = paths.observed(0, channel);
            let row = |point: usize| {
                let skips = self.skips.iter().take_while(|&&(after, _)| after <= point);
                point + 1 + skips.map(|&(_, count)| count as usize).sum::<usize>()
            };
            notes.extend((late > 0).then(|| match paths.len() {
                1 => format!("{name} begins at row {}", row(observed.start)),
                _ => format!("{name} begins late in {}", counted(late, "path")),
            }));
            notes.extend((early > 0).then(|| match paths.len() {
                1 => format!("{name} ends at row {}", row(observed.end - 1)),
                _ => format!("{name} ends early in {}", counted(early, "path")),
            }));
        }
        notes.truncate(MOST_DESCRIBED);
        let filled =
            paths.missing().map_or(0, |missing| missing.filled.iter().filter(|&&own| own).count());
        let inside = filled - beyond_ends;
        notes.extend((beyond_ends > 0).then(|| {
            format!(
                "{} beyond a channel's ends left out of every summary",
                counted(beyond_ends, "missing value")
            )
        }));
        notes.extend(
            (inside > 0).then(|| format!("{} interpolated", counted(inside, "missing value"))),
        );
        notes
    }
}

/// Fills each gap linearly in time, and level beyond a channel's ends.
fn filled_in(paths: &Batch) -> Result<Batch, Error> {
    let Some(Missing { filled, .. }) = paths.missing() else { return Ok(paths.clone()) };
    let channels = paths.channels();
    let mut values = paths.values().to_vec();
    for (index, path) in paths.iter().enumerate() {
        for channel in 0..channels {
            let at = |point: usize| (paths.points_of(index).start + point) * channels + channel;
            let known: Vec<usize> = (0..path.len()).filter(|&point| !filled[at(point)]).collect();
            for point in (0..path.len()).filter(|&point| filled[at(point)]) {
                let next = known.partition_point(|&known| known < point);
                let before = known[next.saturating_sub(1)];
                let after = known[next.min(known.len() - 1)];
                let since_before =
                    |point: usize| path.since_start(point) - path.since_start(before);
                let share =
                    if before == after { 0.0 } else { since_before(point) / since_before(after) };
                values[at(point)] = values[at(before)] * (1.0 - share) + values[at(after)] * share;
            }
        }
    }
    let mut points = values.chunks_exact(channels);
    Ok(paths.map_points(channels, |_, _, out| out.extend(points.next().unwrap_or_default()))?)
}
