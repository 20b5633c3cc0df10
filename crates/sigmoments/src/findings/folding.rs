//! Folding a finding into another that explains it, as far as their values on each path can tell.

use super::{Candidate, Direction, Evidence, Finding};
use crate::Kind;
use crate::pooled::NEGLIGIBLE;
use crate::summary::Measure;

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

impl Evidence<'_> {
    /// Keeps the candidates in order, but for those that an earlier one explains, whose effect must
    /// be at least `least_share` of theirs.
    pub(super) fn fold(&self, candidates: Vec<Candidate>, least_share: f64) -> Vec<Candidate> {
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in candidates {
            // A strong cycle hides in the scatter of its own power, so its effect is no guide.
            let large_enough = |cause: &Candidate| {
                cause.finding.kind == Kind::Cycle || cause.size() >= least_share * candidate.size()
            };
            match kept
                .iter_mut()
                .find(|cause| large_enough(cause) && self.explains(cause, &candidate))
            {
                Some(cause) => cause.absorb(candidate),
                None => kept.push(candidate),
            }
        }
        kept
    }

    /// Whether most of the difference in `effect` goes once `cause` is allowed for.
    fn explains(&self, cause: &Candidate, effect: &Candidate) -> bool {
        let (from, to) = (&cause.finding, &effect.finding);
        let shares_channel =
            from.channel.is_none() || effect.summary.channels.contains(&cause.summary.channels[0]);
        let same_measure = cause.summary.measure == effect.summary.measure
            && cause.summary.channels == effect.summary.channels;
        // What is larger on the whole tends to vary more as well.
        if !shares_channel || (same_measure && to.spread) {
            return shares_channel && from.effect.abs() > 2.0 * to.effect.abs();
        }
        if from.kind == Kind::Cycle {
            return matches!(to.kind, Kind::Autocorrelation | Kind::Range);
        }
        // On paths of finite length, channels whose steps are related have related levels too.
        let of_levels = |candidate: &Candidate| {
            matches!(candidate.summary.measure, Measure::Pull | Measure::JointLevel)
        };
        if of_levels(effect)
            && matches!(from.kind, Kind::Correlation | Kind::LeadLag)
            && !from.spread
        {
            let same_pair = effect.summary.channels.contains(&cause.summary.channels[1]);
            let is_prior = !of_levels(cause) || effect.summary.measure == Measure::JointLevel;
            return same_pair && is_prior;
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
        left.abs() < 0.4 * self.gap(b).0.abs()
            || (left.abs() < 2.5 * spread * self.error() && left.abs() < self.gap(b).0.abs())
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
}
