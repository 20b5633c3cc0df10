//! When the samples differ: every distinct stretch, with its ends as well as they can be told.

use super::{Candidate, Explainer, MOST_CANDIDATES, Subject};
use crate::Error;
use crate::evidence::Tested;
use sigmoments_bank::summary::{Unit, Variant};
use sigmoments_path::Instant;
use sigmoments_run::figures::side_by_side;
use std::ops::Range;

/// A refined stretch replaces the tested one unless it has less than this share of its effect.
const AS_CLEAR: f64 = 0.8;
/// What is measured against a path's own mean dips wherever a bump is not. A second stretch is real
/// if it differs by this many times that dip.
const BEYOND_THE_DIP: f64 = 3.0;

/// A stretch in the data's own times.
pub(super) struct When {
    pub times: [f64; 2],
    pub dates: Option<[String; 2]>,
    /// Words that can follow a summary's name.
    pub words: String,
}

impl Explainer<'_> {
    /// The distinct stretches among the `significant` ones, which come clearest first.
    pub(super) fn stretches(&self, significant: &[Tested]) -> Result<Vec<Candidate>, Error> {
        let mut found: Vec<Candidate> = Vec::new();
        let values = |subject| self.measure([subject].into_iter()).map(|mut own| own.remove(0));
        for &Tested { subject, p_value, .. } in significant {
            let is_rival = |own: &&Candidate| {
                let topic =
                    |own: Subject| (own.summary.channels, own.summary.descriptor.topic, own.spread);
                topic(own.subject) == topic(subject)
            };
            let rivals: Vec<&Candidate> = found.iter().filter(is_rival).collect();
            let taken: Vec<Range<usize>> =
                rivals.iter().map(|own| self.cells(own.subject)).collect();
            let is_free = |cells: &Range<usize>| {
                taken.iter().all(|own| cells.end < own.start || own.end < cells.start)
            };
            if !is_free(&self.cells(subject)) || found.len() == MOST_CANDIDATES {
                continue;
            }
            let tested = self.candidate(subject, values(subject)?, p_value);
            if self.is_a_dip(&tested, &rivals)
                || (subject.spread && !self.sides.is_clear(tested.size()))
            {
                continue;
            }
            let cells = self.sharpest(subject, tested.finding.effect.signum(), is_free)?;
            let subject = subject.at(Variant::Stretch { first: cells.start, width: cells.len() });
            let refined = self.candidate(subject, values(subject)?, p_value);
            found.push(if refined.finding.effect / tested.finding.effect >= AS_CLEAR {
                refined
            } else {
                tested
            });
        }
        Ok(found)
    }

    pub(super) fn cells(&self, subject: Subject) -> Range<usize> {
        let count = self.standard.axis.count();
        subject.summary.variant.cells(count).unwrap_or(0..count)
    }

    fn is_a_dip(&self, tested: &Candidate, earlier: &[&Candidate]) -> bool {
        let difference = |own: &Candidate| own.finding.y - own.finding.x;
        let area: f64 =
            earlier.iter().map(|own| difference(own) * self.cells(own.subject).len() as f64).sum();
        let dip = -area / self.standard.axis.count() as f64;
        let is_relative = tested.descriptor().unit != Unit::Value;
        is_relative && (0.0..BEYOND_THE_DIP).contains(&(difference(tested) / dip))
    }

    /// Of the free stretches that overlap the subject's, the one whose cells' effects have the
    /// largest sum towards `sign`, over the root of their number.
    fn sharpest(
        &self,
        subject: Subject,
        sign: f64,
        is_free: impl Fn(&Range<usize>) -> bool,
    ) -> Result<Range<usize>, Error> {
        let count = self.standard.axis.count();
        let by_cell =
            self.measure((0..count).map(|first| subject.at(Variant::Stretch { first, width: 1 })))?;
        let mut sums = vec![0.0];
        for (cell, values) in by_cell.into_iter().enumerate() {
            sums.push(sums[cell] + sign * self.sides.effect(&self.scores(subject, values)));
        }
        let tested = self.cells(subject);
        let overlapping = (0..tested.end)
            .flat_map(|start| (start.max(tested.start) + 1..=count).map(move |end| start..end));
        let clarity = |cells: &Range<usize>| {
            (sums[cells.end] - sums[cells.start]) / (cells.len() as f64).sqrt()
        };
        let best = overlapping.filter(is_free).max_by(|a, b| clarity(a).total_cmp(&clarity(b)));
        Ok(best.unwrap_or(tested))
    }

    pub(super) fn when(&self, cells: Range<usize>) -> When {
        let axis = &self.standard.axis;
        let span = axis.span(cells);
        let shift = self.time_shift.filter(|_| !axis.is_from_start);
        let mut times = span.map(|time| time + shift.unwrap_or(-axis.span(0..1)[0]));
        let mut dates = None;
        if let Some((instants, are_on_one_day)) = self.instants_at(span) {
            dates = Some(instants.map(|own| match are_on_one_day {
                true => own.to_string(),
                false => own.clock_time(),
            }));
            if are_on_one_day && shift.is_none() {
                times = instants.map(Instant::days);
            }
        }
        let [from, to] = dates.clone().unwrap_or_else(|| side_by_side(times));
        let unit = if dates.is_some() { "" } else { "time " };
        let after = if dates.is_some() || shift.is_some() { "" } else { " after the start" };
        let words = match from == to {
            true => format!(" at {unit}{from}{after}"),
            false => format!(" in the stretch from {unit}{from} to {to}{after}"),
        };
        When { times, dates, words }
    }

    /// The instants at two `times` of the axis, if all paths begin at one time of day and either on
    /// one day, which is also returned, or last no more than a day.
    fn instants_at(&self, times: [f64; 2]) -> Option<([Instant; 2], bool)> {
        let instants = self.paths.instants()?;
        let starts =
            || (0..self.paths.len()).map(|path| instants[self.paths.points_of(path).start]);
        let are_on_one_day = starts().all(|start| start == instants[0]);
        let longest = (0..self.paths.len()).max_by_key(|&path| self.paths.path(path).len())?;
        let own = &instants[self.paths.points_of(longest)];
        let are_days = starts().all(|start| start.time_of_day() == instants[0].time_of_day())
            && own[own.len() - 1].days_since(own[0]) <= 1.0
            && own[0].time_of_day() != own[own.len() / 2].time_of_day();
        let path = self.paths.path(longest);
        let nearest = |time: f64| {
            let distance = |point: usize| (self.standard.axis.time(path, point) - time).abs();
            own[(0..own.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)]
        };
        (are_on_one_day || are_days).then(|| (times.map(nearest), are_on_one_day))
    }
}
