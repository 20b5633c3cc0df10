//! How the samples differ: the summaries that stay significant after the search through all of
//! them, with those that another one explains folded into it.

mod controls;
mod folding;

use crate::pooled::{NEGLIGIBLE, Pooled, moments, robust_scores};
use crate::summary::{Measure, Question, Summaries, Summary};
use crate::wording::{figure, side_by_side};
use crate::{Error, Kind};
use controls::Control;
use serde::{Deserialize, Serialize};
use sigmoments_mmd::{Null, adjusted_p_values};
use sigmoments_run::Run;
use std::ops::Range;

/// The most findings that are weighed against each other.
const MOST_CANDIDATES: usize = 100;
/// The largest effect that is reported. Two constant samples have an infinite one.
pub(crate) const LARGEST_EFFECT: f64 = 1000.0;

/// How the second sample stands to the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// Higher in Y than in X.
    Higher,
    /// Lower in Y than in X.
    Lower,
}

/// One way in which the samples differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What it is about.
    pub kind: Kind,
    /// Whether it concerns how much that varies between paths, and not its mean.
    pub spread: bool,
    /// The channel, if it concerns one.
    pub channel: Option<String>,
    /// The second channel of a correlation, or the follower of a lead.
    pub other_channel: Option<String>,
    /// For [`Kind::Stretch`], its two ends, in time since the start of a path of median duration.
    pub stretch: Option<[f64; 2]>,
    /// Which way Y differs from X.
    pub direction: Direction,
    /// The mean over the paths of X, or with `spread` the standard deviation, in the data's units.
    pub x: f64,
    /// The same for Y.
    pub y: f64,
    /// Y less X, in standard deviations between paths. It is held to ±1000.
    pub effect: f64,
    /// The p-value, adjusted for the search through all summaries.
    pub p_value: f64,
    /// What was measured, such as `volatility of Close`.
    pub name: String,
    /// The finding in a line, such as `volatility of Close: 14.1 in X, 18.3 in Y`.
    pub description: String,
    /// The names of other differences that follow from this one.
    pub explains: Vec<String>,
    /// What was measured on each path of X, and of Y.
    #[serde(skip)]
    pub values: [Vec<f64>; 2],
}

struct Candidate {
    summary: Summary,
    /// In standardized units.
    values: Vec<f64>,
    scores: Vec<f64>,
    finding: Finding,
}

impl Candidate {
    fn size(&self) -> f64 {
        self.finding.effect.abs()
    }

    fn absorb(&mut self, effect: Self) {
        self.finding.explains.push(effect.finding.name);
        self.finding.explains.extend(effect.finding.explains);
    }
}

/// What findings are drawn from.
pub(crate) struct Evidence<'a> {
    pub pooled: &'a Pooled,
    pub summaries: &'a Summaries,
    pub names: &'a [String],
    /// The number of paths in the first sample.
    pub first: usize,
}

impl Evidence<'_> {
    /// The findings at level `alpha`, largest effect first.
    pub fn findings(
        &self,
        tested: &[(Question, Null)],
        alpha: f64,
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let p_values =
            adjusted_p_values(tested.iter().map(|(question, null)| (question.weight, null)))?;
        let mut significant: Vec<_> =
            tested.iter().zip(p_values).filter(|(_, p_value)| *p_value <= alpha).collect();
        significant.sort_by(|((_, a), _), ((_, b), _)| b.observed().total_cmp(&a.observed()));
        // Of a channel's many lags or stretches, the clearest speaks for all.
        let mut seen = std::collections::HashSet::new();
        significant.retain(|((question, _), _)| {
            let Summary { measure, channels, .. } = self.summaries.list[question.summary];
            self.stands_out(question.summary)
                && seen.insert((
                    measure.kind(),
                    matches!(measure, Measure::StretchActivity(_)),
                    channels,
                    question.spread,
                ))
        });
        let mut candidates: Vec<_> = significant
            .iter()
            .take(MOST_CANDIDATES)
            .map(|((question, _), p_value)| self.candidate(question, *p_value))
            .filter(|candidate| !candidate.finding.spread || self.spreads_differ(candidate))
            .collect();
        for control in [Control::Length, Control::MeanPath] {
            candidates = self.fold_under(control, candidates, run)?;
        }
        candidates.sort_by_key(|candidate| (candidate.finding.spread, candidate.finding.kind));

        // Causes first: a finding is folded into an earlier one that is nearly as large. What is
        // left may still be folded into any that is larger.
        let mut kept = self.fold(candidates, 0.7);
        kept.sort_by(|a, b| b.size().total_cmp(&a.size()));
        Ok(self.fold(kept, 1.0).into_iter().map(|candidate| candidate.finding).collect())
    }

    /// The mean of Y less that of X, and the standard deviation within the samples.
    fn gap(&self, values: &[f64]) -> (f64, f64) {
        let (x, y) = values.split_at(self.first);
        let [(x_mean, x_spread), (y_mean, y_spread)] = [x, y].map(moments);
        (y_mean - x_mean, x_spread.hypot(y_spread) / std::f64::consts::SQRT_2)
    }

    /// The gap in standard deviations.
    fn effect(&self, scores: &[f64]) -> f64 {
        let (gap, within) = self.gap(scores);
        gap / within.max(gap.abs() / LARGEST_EFFECT).max(f64::MIN_POSITIVE)
    }

    /// The standard error of an effect.
    fn error(&self) -> f64 {
        (1.0 / self.first as f64 + 1.0 / (self.pooled.paths.len() - self.first) as f64).sqrt()
    }

    /// What an effect is measured on. A spread is tested about the pooled mean, where a mere shift
    /// makes the smaller sample look dispersed. Here it is taken about each sample's own mean.
    fn scores(&self, summaries: &Summaries, summary: usize, spread: bool) -> Vec<f64> {
        if !spread {
            return summaries.scores(summary, false);
        }
        let mut values = summaries.symmetric_values(summary);
        let (x, y) = values.split_at_mut(self.first);
        for side in [x, y] {
            let (mean, count) = (moments(side).0, side.len() as f64);
            let unbiased = (count / (count - 1.0).max(1.0)).sqrt();
            side.iter_mut().for_each(|value| *value = (*value - mean).abs() * unbiased);
        }
        robust_scores(&mut values);
        values
    }

    fn spreads_differ(&self, candidate: &Candidate) -> bool {
        let Finding { x, y, effect, .. } = candidate.finding;
        effect.abs() > 2.5 * self.error() && (y > x) == (effect > 0.0)
    }

    /// Whether the difference at a cycle is a peak of its own. A broad one is autocorrelation.
    fn stands_out(&self, summary: usize) -> bool {
        let list = &self.summaries.list;
        let Measure::Cycle([cycles, _]) = list[summary].measure else { return true };
        let log_ratio = |summary: usize| {
            let values = self.summaries.values(summary);
            let (x, y) = values.split_at(self.first);
            ((moments(y).0 + NEGLIGIBLE) / (moments(x).0 + NEGLIGIBLE)).ln()
        };
        let peak = log_ratio(summary);
        let clears = |side: Range<usize>| {
            let is_near = |other: &usize| {
                list[*other].channels == list[summary].channels
                    && matches!(list[*other].measure, Measure::Cycle([near, _]) if side.contains(&near))
            };
            let around: Vec<f64> = (0..list.len()).filter(is_near).map(log_ratio).collect();
            let rise = (peak - moments(&around).0) * peak.signum();
            around.is_empty() || rise > (0.5 * peak.abs()).max(3.0 * self.error())
        };
        // The next frequency on each side shares in a peak that lies between the two.
        cycles > 2 && clears(cycles.saturating_sub(4)..cycles - 1) && clears(cycles + 2..cycles + 5)
    }

    fn candidate(&self, question: &Question, p_value: f64) -> Candidate {
        let (summary, spread) = (self.summaries.list[question.summary], question.spread);
        let (values, scores) = (
            self.summaries.values(question.summary),
            self.scores(self.summaries, question.summary, spread),
        );
        let effect = self.effect(&scores);
        let own = |value: f64| summary.in_own_units(self.pooled, value);
        let sides = [&values[..self.first], &values[self.first..]];
        let [x, y] = sides.map(moments).map(|(mean, deviation)| {
            if spread { own(mean + deviation) - own(mean) } else { own(mean) }
        });

        let (kind, [a, b]) =
            (summary.measure.kind(), summary.channels.map(|channel| self.names[channel].clone()));
        let stretch = summary
            .measure
            .stretch(self.pooled.profiles.path(0).len())
            .map(|ends| ends.map(|share| share * self.pooled.duration));
        let mut name = summary.measure.name(&a, &b);
        if let Some([from, to]) = stretch.map(|ends| ends.map(figure)) {
            name += &if from == to {
                format!(" at time {from}")
            } else {
                format!(" in the stretch from time {from} to {to}")
            };
        }
        if spread {
            name = format!("spread between paths of the {name}");
        }
        let [x_text, y_text] = side_by_side([x, y]);
        let finding = Finding {
            kind,
            spread,
            other_channel: (summary.channels[0] != summary.channels[1]).then_some(b),
            channel: (kind >= Kind::Start).then_some(a),
            stretch,
            direction: if effect > 0.0 { Direction::Higher } else { Direction::Lower },
            x,
            y,
            effect,
            p_value,
            description: format!("{name}: {x_text} in X, {y_text} in Y"),
            name,
            explains: Vec::new(),
            values: sides.map(|side| side.iter().map(|&value| own(value)).collect()),
        };
        Candidate { summary, values, scores, finding }
    }
}
