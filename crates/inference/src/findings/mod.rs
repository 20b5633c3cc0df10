//! How the samples differ: the summaries that stay significant after the search through all of
//! them, with those that another one explains folded into it.

mod candidate;
mod contrasts;
mod controls;
mod finding;
mod folding;
mod sides;

pub(crate) use contrasts::Contrast;
pub use finding::{Direction, Finding};

use crate::Error;
use crate::evidence::Tested;
use candidate::Candidate;
use controls::Control;
use sides::Sides;
use sigmoments_bank::robust::moments;
use sigmoments_bank::summary::Variant;
use sigmoments_bank::{Bank, Measured, NEGLIGIBLE};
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
struct Explainer<'a> {
    bank: &'a Bank,
    measured: &'a Measured,
    /// The channels' names.
    names: &'a [String],
    sides: Sides,
    /// What the sides are called.
    between: [String; 2],
}

impl Explainer<'_> {
    /// The findings at level `alpha`, largest effect first.
    pub fn findings(
        &self,
        tested: &[Tested],
        alpha: f64,
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let mut candidates = self.candidates(tested, alpha);
        for control in [Control::Length, Control::MeanPath] {
            candidates = self.fold_under(control, candidates, run)?;
        }
        Ok(self.fold(candidates).into_iter().map(|candidate| candidate.finding).collect())
    }

    fn candidates(&self, tested: &[Tested], alpha: f64) -> Vec<Candidate> {
        let mut significant: Vec<&Tested> =
            tested.iter().filter(|own| own.p_value <= alpha).collect();
        significant.sort_by(|a, b| b.statistic.total_cmp(&a.statistic));
        let mut topics = HashSet::new();
        significant
            .into_iter()
            .map(|tested| (&self.bank.aspects()[tested.aspect], tested.p_value))
            .filter(|(aspect, _)| {
                // Of a channel's many lags or stretches, the clearest speaks for all.
                let summary = &self.bank.summaries()[aspect.summary];
                let topic = (
                    summary.descriptor.kind,
                    summary.descriptor.topic,
                    summary.channels,
                    aspect.spread,
                );
                self.stands_out(aspect.summary) && topics.insert(topic)
            })
            .take(MOST_CANDIDATES)
            .map(|(aspect, p_value)| self.candidate(aspect, p_value))
            .filter(|candidate| {
                !candidate.finding.spread || self.spreads_differ(&candidate.finding)
            })
            .collect()
    }

    fn spreads_differ(&self, &Finding { x, y, effect, .. }: &Finding) -> bool {
        effect.abs() > self.sides.noise() && (y > x) == (effect > 0.0)
    }

    /// Whether the difference at a cycle is a peak of its own. A broad one is autocorrelation.
    fn stands_out(&self, summary: usize) -> bool {
        let list = self.bank.summaries();
        let Variant::Cycle { cycles, .. } = list[summary].variant else { return true };
        let log_ratio = |summary: usize| {
            let [(x, _), (y, _)] = self.sides.moments(&self.measured.values.of(summary));
            ((y + NEGLIGIBLE) / (x + NEGLIGIBLE)).ln()
        };
        let peak = log_ratio(summary);
        let least_rise = (PEAK_SHARE * peak.abs()).max(PEAK_DEVIATIONS * self.sides.error);
        let clears = |faster: bool| {
            let surrounds = |&other: &usize| {
                let Variant::Cycle { cycles: own, .. } = list[other].variant else { return false };
                list[other].channels == list[summary].channels
                    && (own > cycles) == faster
                    && SURROUNDINGS.contains(&own.abs_diff(cycles))
            };
            let around: Vec<f64> = (0..list.len()).filter(surrounds).map(log_ratio).collect();
            around.is_empty() || (peak - moments(&around).0) * peak.signum() > least_rise
        };
        cycles >= FEWEST_CYCLES && clears(false) && clears(true)
    }
}
