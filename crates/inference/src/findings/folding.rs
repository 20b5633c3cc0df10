//! Folding a finding into another that explains it, as far as their values on each path can tell.

use super::{Candidate, Direction, Explainer};
use crate::Kind;
use sigmoments_bank::summary::{Basis, Cause, UnderDrift, Unit};

/// Of two findings that explain each other and are about as large, the earlier here is the cause.
const CAUSES_FIRST: [Kind; 17] = [
    Kind::Length,
    Kind::Duration,
    Kind::Timing,
    Kind::Start,
    Kind::Trend,
    Kind::Level,
    Kind::Cycle,
    Kind::Volatility,
    Kind::Correlation,
    Kind::LeadLag,
    Kind::Autocorrelation,
    Kind::Tails,
    Kind::Skewness,
    Kind::VolatilityClustering,
    Kind::Leverage,
    Kind::Stretch,
    Kind::Range,
];
/// "About as large" is at least this share of the other's effect.
const ABOUT_AS_LARGE: f64 = 0.7;
/// A summary's mean explains its spread if its effect is this many times as large.
const MEAN_OVER_SPREAD: f64 = 2.0;
/// A difference is mostly gone if less than this share of it is left.
const EXPLAINED_SHARE: f64 = 0.4;

/// Each rule says whether the first finding explains the second, or has no opinion. The first rule
/// that has one decides. If none has, the values on each path do.
const RULES: [fn(&Candidate, &Candidate) -> Option<bool>; 7] = [
    other_channels_explain_nothing,
    what_is_larger_varies_more,
    a_cycle_explains_its_own_kinds,
    related_steps_give_related_levels,
    unrelated_kinds_explain_nothing,
    volatility_widens_paths,
    extremes_scatter_volatility,
];

fn other_channels_explain_nothing(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let shares_channel = effect.summary.channels.contains(&cause.summary.channels[0]);
    (cause.finding.channel.is_some() && !shares_channel).then_some(false)
}

fn what_is_larger_varies_more(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_its_spread = cause.summary == effect.summary && effect.finding.spread;
    is_its_spread.then(|| cause.size() > MEAN_OVER_SPREAD * effect.size())
}

fn a_cycle_explains_its_own_kinds(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    (cause.finding.kind == Kind::Cycle)
        .then(|| cause.descriptor().explains.contains(&effect.finding.kind))
}

fn related_steps_give_related_levels(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let [from, to] = [cause, effect].map(|candidate| candidate.descriptor().basis);
    let links_channels = cause.finding.other_channel.is_some() && !cause.finding.spread;
    let same_pair = effect.summary.channels.contains(&cause.summary.channels[1]);
    let comes_first = from == Basis::Steps || to == Basis::Levels;
    (links_channels && to != Basis::Steps).then_some(same_pair && comes_first)
}

fn unrelated_kinds_explain_nothing(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_known =
        cause.descriptor().explains.contains(&effect.finding.kind) && !cause.finding.spread;
    // How paths are sampled can move anything, and anything can move a spread.
    let is_possible = is_known || cause.finding.kind.is_of_sampling() || effect.finding.spread;
    (!is_possible).then_some(false)
}

fn volatility_widens_paths(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let widens = |candidate: &Candidate| {
        (candidate.finding.direction == Direction::Higher)
            != candidate.descriptor().falls_as_paths_widen
    };
    let is_volatility = cause.finding.kind == Kind::Volatility && !cause.finding.spread;
    let is_a_width = match effect.finding.kind {
        Kind::Range => true,
        Kind::Trend | Kind::Level => effect.finding.spread,
        _ => false,
    };
    (is_volatility && is_a_width).then(|| widens(cause) == widens(effect))
}

/// Heavy tails and clustering both make a path's own volatility more of a lottery.
fn extremes_scatter_volatility(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let from = &cause.finding;
    let to = &effect.finding;
    let is_of_extremes =
        matches!(from.kind, Kind::Tails | Kind::VolatilityClustering) && !from.spread;
    let is_scatter = to.kind == Kind::Volatility && to.spread;
    (is_of_extremes && is_scatter).then_some(from.direction == to.direction)
}

impl Explainer<'_> {
    /// The candidates that no other explains, largest first.
    pub(super) fn fold(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        let precedence = |kind| CAUSES_FIRST.iter().take_while(|&&earlier| earlier != kind).count();
        candidates.sort_by_key(|own| (own.finding.spread, precedence(own.finding.kind)));
        let mut kept = self.fold_into_earlier(candidates, ABOUT_AS_LARGE);
        // What is left may still be folded into any that is larger.
        kept.sort_by(|a, b| b.size().total_cmp(&a.size()));
        self.fold_into_earlier(kept, 1.0)
    }

    /// Keeps the candidates in order, but for those that an earlier one explains, whose effect must
    /// be at least `least_share` of theirs.
    fn fold_into_earlier(&self, candidates: Vec<Candidate>, least_share: f64) -> Vec<Candidate> {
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

    fn explains(&self, cause: &Candidate, effect: &Candidate) -> bool {
        if let Some(verdict) = RULES.iter().find_map(|rule| rule(cause, effect)) {
            return verdict;
        }
        if let Some(slope) = self.known_slope(cause, effect) {
            return self.is_gone(&cause.values, slope, &effect.values);
        }
        let slope = self.sides.slope(&cause.scores, &effect.scores);
        slope.is_some_and(|slope| self.is_gone(&cause.scores, slope, &effect.scores))
    }

    /// An offset or a drift moves later values by a known amount, even if it is the same on every path.
    fn known_slope(&self, cause: &Candidate, effect: &Candidate) -> Option<f64> {
        if cause.finding.spread || effect.finding.spread {
            return None;
        }
        let [from, to] =
            effect.summary.variant.stretch(self.bank.standard().grid()).unwrap_or([0.0, 1.0]);
        let middle = from.midpoint(to);
        match (cause.descriptor().cause, effect.descriptor().under_drift) {
            (Cause::Offset, _) if effect.descriptor().unit == Unit::Value => Some(1.0),
            (Cause::Drift, UnderDrift::AsAValue) => Some(middle),
            (Cause::Drift, UnderDrift::AboutTheMean) => Some(middle - 0.5),
            _ => None,
        }
    }

    /// Whether the difference in `effect` goes once `slope` times `cause` is taken from it.
    fn is_gone(&self, cause: &[f64], slope: f64, effect: &[f64]) -> bool {
        let residuals: Vec<f64> = cause.iter().zip(effect).map(|(a, b)| b - slope * a).collect();
        let left = self.sides.gap(&residuals);
        let remaining = left.difference.abs();
        let original = self.sides.gap(effect).difference.abs();
        let mostly_gone = remaining < EXPLAINED_SHARE * original;
        let within_noise = remaining < self.sides.noise() * left.within;
        mostly_gone || (within_noise && remaining < original)
    }
}
