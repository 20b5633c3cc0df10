//! Cutting and thinning two samples until they are sampled alike.
//!
//! Each path has a *template*: the path of the same rank on the other side. It gives up whatever
//! time, points and values it has beyond that one's. Nothing is ever added.

use super::Explainer;
use super::controls::height;
use crate::Error;
use sigmoments_bank::filled_in;
use sigmoments_path::{Batch, Missing};

/// A point this share past a template's end is at its end, but for rounding.
const SLACK: f64 = 1e-9;

/// The points of a path that are kept, and the times of all of them since its start.
#[derive(Clone)]
struct Schedule {
    times: Vec<f64>,
    kept: Vec<usize>,
}

impl Schedule {
    fn duration(&self) -> f64 {
        self.kept.last().map_or(0.0, |&last| self.times[last])
    }

    /// As many of the kept points as `template` has, each as near as can be to one of its own.
    fn thinned_to(&self, template: &Self) -> Self {
        let Some(mut spare) = self.kept.len().checked_sub(template.kept.len()) else {
            return self.clone();
        };
        let stretch = self.duration() / template.duration().max(f64::MIN_POSITIVE);
        let mut next = 0;
        let mut kept = Vec::new();
        for &point in &template.kept {
            let distance = |place: usize| {
                (self.times[self.kept[place]] - template.times[point] * stretch).abs()
            };
            while spare > 0 && distance(next + 1) < distance(next) {
                next += 1;
                spare -= 1;
            }
            kept.push(self.kept[next]);
            next += 1;
        }
        Self { times: self.times.clone(), kept }
    }
}

impl Explainer<'_> {
    /// The paths, with both sides' durations, visits and missing values made alike.
    pub(super) fn sampled_alike(&self) -> Result<Batch, Error> {
        let whole = self.paths.iter().map(|path| Schedule {
            times: (0..path.len()).map(|point| path.since_start(point)).collect(),
            kept: (0..path.len()).collect(),
        });
        let cut = self.matched(&whole.collect::<Vec<_>>(), Schedule::duration, |own, template| {
            let mut own = own.clone();
            own.kept.retain(|&point| own.times[point] <= template.duration() * (1.0 + SLACK));
            own
        });
        let count = |own: &Schedule| own.kept.len() as f64;
        let visits = self.matched(&cut, count, Schedule::thinned_to);

        let channels = self.paths.channels();
        let points: usize = visits.iter().map(|own| own.kept.len()).sum();
        let mut values = vec![0.0; points * channels];
        let mut filled = vec![false; points * channels];
        for channel in 0..channels {
            let mut observed = visits.clone();
            for (index, own) in observed.iter_mut().enumerate() {
                let marks = filled_in(self.paths, index);
                own.kept
                    .retain(|point| marks.is_none_or(|marks| !marks[point * channels + channel]));
            }
            let observed = self.matched(&observed, count, Schedule::thinned_to);
            let mut places =
                values[channel..].iter_mut().zip(&mut filled[channel..]).step_by(channels);
            for ((path, visits), observed) in self.paths.iter().zip(&visits).zip(&observed) {
                let at = |&point: &usize| (visits.times[point], path.point(point)[channel]);
                let curve: Vec<(f64, f64)> = observed.kept.iter().map(at).collect();
                for (&point, (value, is_filled)) in visits.kept.iter().zip(&mut places) {
                    *is_filled = observed.kept.binary_search(&point).is_err();
                    *value = height(&curve, visits.times[point]);
                }
            }
        }

        let mut alike = Batch::new(values, channels, visits.iter().map(|own| own.kept.len()))?;
        let kept = || {
            visits
                .iter()
                .enumerate()
                .flat_map(|(path, own)| own.kept.iter().map(move |&point| (path, point)))
        };
        alike = alike.with_times(
            kept()
                .map(|(path, point)| self.standard.axis.time(self.paths.path(path), point))
                .collect(),
        )?;
        if let Some(instants) = self.paths.instants() {
            alike = alike.named_by_instants(
                kept()
                    .map(|(path, point)| instants[self.paths.points_of(path).start + point])
                    .collect(),
            )?;
        }
        Ok(alike.with_missing(Missing { filled, skipped: vec![0; points] })?)
    }

    /// `reduce(each schedule, its template)`, where both sides are ranked by `size`.
    fn matched(
        &self,
        schedules: &[Schedule],
        size: impl Fn(&Schedule) -> f64,
        reduce: impl Fn(&Schedule, &Schedule) -> Schedule,
    ) -> Vec<Schedule> {
        let mut ranked = self.sides.split(0..schedules.len());
        for side in &mut ranked {
            side.sort_by(|&a, &b| size(&schedules[a]).total_cmp(&size(&schedules[b])));
        }
        let mut reduced = schedules.to_vec();
        for (own, other) in [(&ranked[0], &ranked[1]), (&ranked[1], &ranked[0])] {
            for (rank, &path) in own.iter().enumerate() {
                let template = other[(2 * rank + 1) * other.len() / (2 * own.len())];
                reduced[path] = reduce(&schedules[path], &schedules[template]);
            }
        }
        reduced
    }
}
