//! From points with gaps to a batch.

use crate::{Clock, Dataset, Error};
use sigmoments_path::Batch;

/// Collects paths in which NaN marks a missing value.
///
/// Missing points at the end are padding. Others are skipped, and the rest keep their times. A point
/// that lacks only some channels is interpolated in those.
pub(crate) struct Assembler {
    channels: usize,
    clock: Clock,
    values: Vec<f64>,
    /// Under [`Clock::Steps`], empty until a point is skipped.
    times: Vec<f64>,
    lengths: Vec<usize>,
    skipped: usize,
    interpolated: usize,
}

impl Assembler {
    pub fn new(channels: usize, clock: Clock) -> Self {
        Self {
            channels,
            clock,
            values: Vec::new(),
            times: Vec::new(),
            lengths: Vec::new(),
            skipped: 0,
            interpolated: 0,
        }
    }

    /// Adds a path, laid out (point, channel). `times` is empty under [`Clock::Steps`].
    pub fn push(&mut self, points: &[f64], times: &[f64]) -> Result<(), Error> {
        let channels = self.channels;
        let start = self.values.len();
        if points.iter().any(|value| value.is_infinite()) {
            return Err(Error::new(format!(
                "path {} holds an infinite value; remove it, or mark it as missing",
                self.lengths.len() + 1
            )));
        }
        let present = points
            .chunks_exact(channels)
            .enumerate()
            .filter(|(_, point)| !point.iter().all(|value| value.is_nan()));
        let Some((last, _)) = present.clone().next_back() else {
            return Err(Error::new(format!(
                "path {} has no values; remove it",
                self.lengths.len() + 1
            )));
        };
        present.clone().for_each(|(_, point)| self.values.extend_from_slice(point));
        let length = (self.values.len() - start) / channels;
        self.skipped += last + 1 - length;
        let own_times = present.map(|(index, _)| times.get(index).copied().unwrap_or(index as f64));
        if self.values[start..].iter().any(|value| value.is_nan()) {
            self.interpolate(start, &own_times.clone().collect::<Vec<_>>())?;
        }
        if self.clock != Clock::Steps || self.skipped > 0 {
            if self.times.is_empty() {
                self.times.extend(
                    self.lengths.iter().flat_map(|&length| (0..length).map(|index| index as f64)),
                );
            }
            self.times.extend(own_times);
        }
        self.lengths.push(length);
        Ok(())
    }

    /// Fills the gaps of the path at `start`: linearly in time, and level beyond a channel's ends.
    fn interpolate(&mut self, start: usize, times: &[f64]) -> Result<(), Error> {
        for channel in 0..self.channels {
            let at = |point: usize| start + point * self.channels + channel;
            let known: Vec<usize> =
                (0..times.len()).filter(|&point| !self.values[at(point)].is_nan()).collect();
            if known.is_empty() {
                let path = self.lengths.len() + 1;
                return Err(Error::new(format!(
                    "path {path} has no values in channel {}",
                    channel + 1
                ))
                .remedy("remove the path, or leave the channel out with {columns}"));
            }
            self.interpolated += times.len() - known.len();
            let mut next = 0;
            for point in 0..times.len() {
                next += usize::from(known.get(next).is_some_and(|&known| known < point));
                let before = known[next.saturating_sub(1)];
                let after = known[next.min(known.len() - 1)];
                if self.values[at(point)].is_nan() {
                    let share = if before == after {
                        0.0
                    } else {
                        (times[point] - times[before]) / (times[after] - times[before])
                    };
                    self.values[at(point)] =
                        self.values[at(before)] * (1.0 - share) + self.values[at(after)] * share;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, mut notes: Vec<String>) -> Result<Dataset, Error> {
        let counted = |count: usize, thing: &str, fate: &str| {
            (count > 0).then(|| {
                format!("{count} missing {thing}{} {fate}", if count == 1 { "" } else { "s" })
            })
        };
        notes.extend(counted(self.skipped, "point", "skipped"));
        notes.extend(counted(self.interpolated, "value", "interpolated"));
        let paths = Batch::new(self.values, self.channels, self.lengths)?;
        let paths = if self.times.is_empty() { paths } else { paths.with_times(self.times)? };
        Ok(Dataset { clock: self.clock, notes, ..paths.into() })
    }
}
