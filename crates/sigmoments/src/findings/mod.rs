//! How the samples differ: the summaries that stay significant after the search through all of
//! them, with those that another one explains folded into it.

use crate::pooled::{NEGLIGIBLE, Pooled, moments};
use crate::summary::{Measure, Question, Summaries, Summary};
use crate::wording::{figure, side_by_side};
use crate::{Error, Kind};
use serde::{Deserialize, Serialize};
use sigmoments_mmd::{Null, adjusted_p_values};

/// The most findings that are weighed against each other.
const MOST_CANDIDATES: usize = 100;
/// The largest effect that is reported. Two constant samples have an infinite one.
const LARGEST_EFFECT: f64 = 1000.0;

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
    /// Y less X, in standard deviations between paths.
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

/// Whether the first kind of difference is known to bring about the second. In a small sample,
/// unrelated summaries would often seem to explain each other.
fn can_explain(cause: &Finding, effect: &Finding) -> bool {
    use Kind::*;
    let families: [&[Kind]; 5] = [
        &[Start, Trend, Level, Stretch, Range],
        &[Volatility, Range, Stretch],
        &[Autocorrelation, Volatility, Range, Stretch],
        &[Tails, VolatilityClustering, Skewness],
        &[Correlation, LeadLag],
    ];
    let related =
        families.iter().any(|family| family.contains(&cause.kind) && family.contains(&effect.kind));
    let of_sampling = matches!(cause.kind, Length | Duration | Timing);
    of_sampling || effect.spread || (related && !cause.spread)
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
    pub fn findings(&self, tested: &[(Question, Null)], alpha: f64) -> Result<Vec<Finding>, Error> {
        let p_values =
            adjusted_p_values(tested.iter().map(|(question, null)| (question.weight, null)))?;
        let mut significant: Vec<_> =
            tested.iter().zip(p_values).filter(|(_, p_value)| *p_value <= alpha).collect();
        significant.sort_by(|((_, a), _), ((_, b), _)| b.observed().total_cmp(&a.observed()));
        // Of a channel's many lags or stretches, the clearest speaks for all.
        let mut seen = std::collections::HashSet::new();
        significant.retain(|((question, _), _)| {
            let Summary { measure, channels, .. } = self.summaries.list[question.summary];
            seen.insert((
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
            .collect();
        candidates.sort_by_key(|candidate| (candidate.finding.spread, candidate.finding.kind));

        // Causes first: a finding is folded into an earlier one that is nearly as large. What is
        // left may still be folded into any that is larger.
        let mut kept = self.fold(candidates, 0.7);
        kept.sort_by(|a, b| b.finding.effect.abs().total_cmp(&a.finding.effect.abs()));
        Ok(self.fold(kept, 1.0).into_iter().map(|candidate| candidate.finding).collect())
    }

    fn fold(&self, candidates: Vec<Candidate>, least_share: f64) -> Vec<Candidate> {
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            let large_enough = |cause: &Candidate| {
                cause.finding.effect.abs() >= least_share * candidate.finding.effect.abs()
            };
            match kept
                .iter_mut()
                .find(|cause| large_enough(cause) && self.explains(cause, &candidate))
            {
                Some(cause) => cause
                    .finding
                    .explains
                    .extend([candidate.finding.name].into_iter().chain(candidate.finding.explains)),
                None => kept.push(candidate),
            }
        }
        kept
    }

    /// The mean of Y less that of X, and the standard deviation within the samples.
    fn gap(&self, values: &[f64]) -> (f64, f64) {
        let (x, y) = values.split_at(self.first);
        let [(x_mean, x_spread), (y_mean, y_spread)] = [x, y].map(moments);
        (y_mean - x_mean, x_spread.hypot(y_spread) / std::f64::consts::SQRT_2)
    }

    /// Whether most of the difference in `effect` goes once `cause` is allowed for.
    fn explains(&self, cause: &Candidate, effect: &Candidate) -> bool {
        let (from, to) = (&cause.finding, &effect.finding);
        let shares_channel =
            from.channel.is_none() || effect.summary.channels.contains(&cause.summary.channels[0]);
        let same_measure = cause.summary.measure == effect.summary.measure
            && cause.summary.channels == effect.summary.channels;
        // Outliers are pulled in before a spread is tested, so a large shift can pass for one.
        if !shares_channel || (same_measure && to.spread) {
            return shares_channel && from.effect.abs() > 2.0 * to.effect.abs();
        }
        if !can_explain(from, to) {
            return false;
        }
        let widens = |finding: &Finding, measure| {
            (finding.direction == Direction::Higher) != (measure == Measure::Lowest)
        };
        if from.kind == Kind::Volatility
            && !from.spread
            && (to.kind == Kind::Range || to.spread && matches!(to.kind, Kind::Trend | Kind::Level))
        {
            return widens(from, cause.summary.measure) == widens(to, effect.summary.measure);
        }
        // Heavy tails and clustering both make a path's own volatility more of a lottery.
        if matches!(from.kind, Kind::Tails | Kind::VolatilityClustering)
            && !from.spread
            && to.spread
            && to.kind == Kind::Volatility
        {
            return from.direction == to.direction;
        }
        // A start or a trend moves later values by a known amount, even if it is the same on every path.
        let middle = effect
            .summary
            .measure
            .stretch(self.pooled.profiles.path(0).len())
            .map_or(0.5, |[a, b]| a.midpoint(b));
        let known_slope = match (cause.summary.measure, effect.summary.measure) {
            _ if from.spread || to.spread => None,
            (Measure::Start | Measure::Level, later) if later.is_a_value() => Some(1.0),
            (
                Measure::Trend,
                Measure::Level | Measure::StretchLevel(_) | Measure::Highest | Measure::Lowest,
            ) => Some(middle),
            (Measure::Trend, Measure::StretchHeight(_)) => Some(middle - 0.5),
            _ => None,
        };
        let (a, b) = if known_slope.is_some() {
            (&cause.values, &effect.values)
        } else {
            (&cause.scores, &effect.scores)
        };
        let Some(slope) = known_slope.or_else(|| self.slope(a, b)) else { return false };
        let (left, spread) =
            self.gap(&a.iter().zip(b).map(|(a, b)| b - slope * a).collect::<Vec<_>>());
        let error = spread * (1.0 / self.first as f64 + 1.0 / (a.len() - self.first) as f64).sqrt();
        left.abs() < 0.4 * self.gap(b).0.abs()
            || (left.abs() < 2.5 * error && left.abs() < self.gap(b).0.abs())
    }

    /// The slope of `b` on `a` within the samples, if they are clearly related there.
    fn slope(&self, a: &[f64], b: &[f64]) -> Option<f64> {
        let variance = |sign: f64| {
            self.gap(&a.iter().zip(b).map(|(a, b)| a + sign * b).collect::<Vec<_>>()).1.powi(2)
        };
        let (covariance, a_spread, b_spread) =
            ((variance(1.0) - variance(-1.0)) / 4.0, self.gap(a).1, self.gap(b).1);
        (a_spread > NEGLIGIBLE && covariance.abs() > 0.3 * a_spread * b_spread)
            .then(|| covariance / a_spread.powi(2))
    }

    fn candidate(&self, question: &Question, p_value: f64) -> Candidate {
        let (summary, spread) = (self.summaries.list[question.summary], question.spread);
        let (values, scores) = (
            self.summaries.values(question.summary),
            self.summaries.scores(question.summary, spread),
        );
        let (gap, within) = self.gap(&scores);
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
            direction: if gap > 0.0 { Direction::Higher } else { Direction::Lower },
            x,
            y,
            effect: gap / within.max(gap.abs() / LARGEST_EFFECT).max(f64::MIN_POSITIVE),
            p_value,
            description: format!("{name}: {x_text} in X, {y_text} in Y"),
            name,
            explains: Vec::new(),
            values: sides.map(|side| side.iter().map(|&value| own(value)).collect()),
        };
        Candidate { summary, values, scores, finding }
    }
}
