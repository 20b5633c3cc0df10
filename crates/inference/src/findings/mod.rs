//! How the samples differ: the summaries that stay significant after the search through all of
//! them, with those that another one explains folded into it.

mod candidate;
mod contrasts;
mod controls;
mod finding;
mod folding;
mod sampling;
mod sides;
mod stretches;

pub(crate) use candidate::Subject;
pub(crate) use contrasts::Contrast;
pub use finding::{Direction, Finding};
pub(crate) use sides::student;

use crate::evidence::Tested;
use crate::{Error, Kind};
use candidate::Candidate;
use sides::Sides;
use sigmoments_bank::robust::moments;
use sigmoments_bank::summary::{Summary, Values, Variant};
use sigmoments_bank::{NEGLIGIBLE, Standard};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// The most findings that are weighed against each other.
const MOST_CANDIDATES: usize = 100;
/// With fewer cycles in a path than this, a peak cannot be told from a trend.
const FEWEST_CYCLES: usize = 3;
/// How many frequencies away a peak's surroundings lie. The very next ones share in the peak.
const SURROUNDINGS: RangeInclusive<usize> = 2..=4;
/// A peak must rise above its surroundings by this share of its own height, and by this many
/// standard errors.
const PEAK_SHARE: f64 = 0.5;
const PEAK_DEVIATIONS: f64 = 3.0;

/// What findings are drawn from.
#[derive(Clone, Copy)]
struct Explainer<'a> {
    standard: &'a Standard,
    /// In standardized units.
    paths: &'a Batch,
    /// Summaries that are already measured on them.
    known: Option<(&'a [Summary], &'a Values)>,
    /// What was done to the paths, in words that can follow a summary's name.
    caveat: &'static str,
    /// What turns their times into the data's own, if they are on one clock.
    time_shift: Option<f64>,
    /// The channels' names.
    names: &'a [String],
    sides: &'a Sides,
    /// What the sides are called.
    between: &'a [String; 2],
    run: Run<'a>,
}

impl<'a> Explainer<'a> {
    /// The findings among the `significant`, which come clearest first. The largest effect is first.
    fn findings(&self, significant: &[Tested]) -> Result<Vec<Finding>, Error> {
        let (of_sampling, of_values): (Vec<Tested>, Vec<Tested>) =
            significant.iter().partition(|own| own.subject.kind().is_of_sampling());
        let mut candidates = self.candidates(&of_sampling)?;
        if candidates.is_empty() {
            candidates = self.fold_into_mean_paths(self.candidates(&of_values)?)?;
        } else {
            // How paths are sampled moves most summaries, so each must differ without that too.
            let paths = self.sampled_alike()?;
            let alike = self.on(&paths, ", where both are sampled alike");
            let mut lasting = alike.candidates(&of_values)?;
            lasting.retain(|own| self.sides.is_clear(own.finding.effect));
            candidates.extend(alike.fold_into_mean_paths(lasting)?);
        }
        Ok(self.fold(candidates).into_iter().map(|candidate| candidate.finding).collect())
    }

    /// The same, on other `paths` for the same items.
    fn on<'b>(&self, paths: &'b Batch, caveat: &'static str) -> Explainer<'b>
    where
        'a: 'b,
    {
        Explainer { paths, known: None, caveat, ..*self }
    }

    fn candidates(&self, significant: &[Tested]) -> Result<Vec<Candidate>, Error> {
        let (of_stretches, others): (Vec<Tested>, Vec<Tested>) =
            significant.iter().partition(|own| own.subject.kind() == Kind::Stretch);
        let mut topics = HashSet::new();
        let mut chosen = Vec::new();
        for tested in others {
            // Of a channel's many lags or quantiles, the clearest speaks for all.
            let Subject { summary, spread, beyond } = tested.subject;
            let topic = beyond.map_or(summary.descriptor.topic, |_| summary.descriptor.key);
            let topic = (tested.subject.kind(), topic, summary.channels, spread);
            if chosen.len() < MOST_CANDIDATES
                && !topics.contains(&topic)
                && self.stands_out(tested.subject)?
            {
                topics.insert(topic);
                chosen.push(tested);
            }
        }
        let values = self.measure(chosen.iter().map(|own| own.subject))?;
        let candidate =
            |(own, values): (&Tested, _)| self.candidate(own.subject, values, own.p_value);
        let mut candidates: Vec<Candidate> = chosen.iter().zip(values).map(candidate).collect();
        candidates.retain(|own| !own.finding.spread || own.size() > self.sides.noise());
        candidates.extend(self.stretches(&of_stretches)?);
        candidates.retain(Candidate::is_consistent);
        Ok(candidates)
    }

    /// Whether the difference at a cycle is a peak of its own. A broad one is autocorrelation.
    fn stands_out(&self, subject: Subject) -> Result<bool, Error> {
        let Variant::Cycle { cycles, span } = subject.summary.variant else { return Ok(true) };
        if cycles < FEWEST_CYCLES {
            return Ok(false);
        }
        let slower = SURROUNDINGS.map(|apart| cycles.saturating_sub(apart));
        let around = slower.chain(SURROUNDINGS.map(|apart| cycles + apart));
        let around: Vec<usize> = around.filter(|own| (1..=span / 2).contains(own)).collect();
        let at = |&cycles: &usize| subject.at(Variant::Cycle { cycles, span });
        let log_ratio = |powers: &Vec<f64>| {
            let [(x, _), (y, _)] = self.sides.moments(powers);
            ((y + NEGLIGIBLE) / (x + NEGLIGIBLE)).ln()
        };
        let ratios: Vec<f64> =
            self.measure([cycles].iter().chain(&around).map(at))?.iter().map(log_ratio).collect();
        let peak = ratios[0];
        let least_rise = (PEAK_SHARE * peak.abs()).max(PEAK_DEVIATIONS * self.sides.error);
        let (slower, faster) = ratios[1..].split_at(around.partition_point(|&own| own < cycles));
        let clears =
            |side: &[f64]| side.is_empty() || (peak - moments(side).0) * peak.signum() > least_rise;
        Ok(clears(slower) && clears(faster))
    }
}
