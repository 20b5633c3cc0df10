//! Folding a finding into another that explains it, as far as their values on each path can tell.

use super::{Candidate, Direction, Explainer};
use crate::Kind;
use sigmoments_bank::robust::median;
use sigmoments_bank::summary::{Basis, Cause, UnderDrift, Unit};
use sigmoments_path::Path;

/// Of two findings that explain each other and are about as large, the earlier here is the cause.
const CAUSES_FIRST: [Kind; 19] = [
    Kind::Length,
    Kind::Duration,
    Kind::Timing,
    Kind::Missing,
    Kind::Start,
    Kind::Trend,
    Kind::Level,
    Kind::Cycle,
    Kind::Repeats,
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
/// The median walk ends 0.67 of its steps' root sum of squares from its start. Above this, paths wander.
const WANDERING: f64 = 0.45;
/// A difference is mostly gone if less than this share of it is left.
const EXPLAINED_SHARE: f64 = 0.4;

/// Each rule says whether the first finding explains the second, or has no opinion. The first rule
/// that has one decides. If none has, the values on each path do.
const RULES: [fn(&Candidate, &Candidate) -> Option<bool>; 11] = [
    sampling_explains_only_sampling,
    other_channels_explain_nothing,
    each_stretch_is_told,
    tails_follow_the_body,
    a_restless_stretch_looks_like_extremes,
    what_is_larger_varies_more,
    a_cycle_explains_its_own_kinds,
    related_steps_give_related_levels,
    unrelated_kinds_explain_nothing,
    volatility_widens_paths,
    extremes_scatter_volatility,
];

/// What is left of the values has already differed with the sampling made alike.
fn sampling_explains_only_sampling(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    (cause.finding.kind.is_of_sampling() != effect.finding.kind.is_of_sampling()).then_some(false)
}

fn each_stretch_is_told(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let topic = |own: &Candidate| (own.finding.kind, own.descriptor().topic, own.finding.spread);
    (cause.finding.kind == Kind::Stretch && topic(cause) == topic(effect)).then_some(false)
}

/// More extremes come with larger or more uneven steps. A count of extremes explains only another.
fn tails_follow_the_body(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_a_tail = |own: &Candidate| own.subject.beyond.is_some();
    let widens = matches!(cause.finding.kind, Kind::Volatility | Kind::Tails);
    let same_way = cause.finding.direction == effect.finding.direction;
    (is_a_tail(cause) || is_a_tail(effect)).then(|| is_a_tail(effect) && widens && same_way)
}

/// Steps that are large in one stretch only are heavy-tailed over the whole path, and cluster.
fn a_restless_stretch_looks_like_extremes(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_of_extremes = matches!(effect.finding.kind, Kind::Tails | Kind::VolatilityClustering);
    (cause.descriptor().topic == "activity" && is_of_extremes).then_some(true)
}

fn other_channels_explain_nothing(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let shares_channel = effect.channels().contains(&cause.channels()[0]);
    (cause.finding.channel.is_some() && !shares_channel).then_some(false)
}

fn what_is_larger_varies_more(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_its_spread = cause.subject.summary == effect.subject.summary && effect.finding.spread;
    is_its_spread.then(|| cause.size() > MEAN_OVER_SPREAD * effect.size())
}

fn a_cycle_explains_its_own_kinds(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    (cause.finding.kind == Kind::Cycle)
        .then(|| cause.descriptor().explains.contains(&effect.finding.kind))
}

fn related_steps_give_related_levels(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let [from, to] = [cause, effect].map(|candidate| candidate.descriptor().basis);
    let links_channels = cause.finding.other_channel.is_some() && !cause.finding.spread;
    let same_pair = effect.channels().contains(&cause.channels()[1]);
    let comes_first = from == Basis::Steps || to == Basis::Levels;
    (links_channels && to != Basis::Steps).then_some(same_pair && comes_first)
}

fn unrelated_kinds_explain_nothing(cause: &Candidate, effect: &Candidate) -> Option<bool> {
    let is_known =
        cause.descriptor().explains.contains(&effect.finding.kind) && !cause.finding.spread;
    // One side of the sampling can move any other, and anything can move a spread.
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
        Kind::Trend | Kind::Level | Kind::Stretch => effect.finding.spread,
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
        // Where paths do not wander, the start is only one noisy reading of the level.
        let is_a_reading =
            |own: &Candidate| own.finding.kind == Kind::Start && !self.wanders(own.channels()[0]);
        candidates.sort_by_cached_key(|own| match is_a_reading(own) {
            true => (own.finding.spread, precedence(Kind::Level), 1),
            false => (own.finding.spread, precedence(own.finding.kind), 0),
        });
        let mut kept = self.fold_into_earlier(candidates, ABOUT_AS_LARGE);
        // What is left may still be folded into any that is larger.
        kept.sort_by(|a, b| b.size().total_cmp(&a.size()));
        self.fold_into_earlier(kept, 1.0)
    }

    /// Whether a channel ends about as far from its start as a random walk would.
    fn wanders(&self, channel: usize) -> bool {
        let reach = |path: Path<'_>| {
            let steps = path.channel(channel).zip(path.channel(channel).skip(1));
            let expected = steps.map(|(from, to)| (to - from).powi(2)).sum::<f64>().sqrt();
            let moved = (path.point(path.steps())[channel] - path.point(0)[channel]).abs();
            if expected > 0.0 { moved / expected } else { 1.0 }
        };
        median(self.paths.iter().map(reach)) > WANDERING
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

    /// An offset or a drift moves later values, and a bump the mean, by a known amount,
    /// even if it is the same on every path.
    fn known_slope(&self, cause: &Candidate, effect: &Candidate) -> Option<f64> {
        if cause.finding.spread || effect.finding.spread {
            return None;
        }
        let axis = &self.standard.axis;
        let [from, to] = axis.span(self.cells(effect.subject));
        let middle = (from.midpoint(to) - axis.span(0..1)[0]) / self.standard.duration;
        match (cause.descriptor().cause, effect.descriptor().under_drift) {
            (Cause::Offset, _) if effect.descriptor().unit == Unit::Value => Some(1.0),
            (Cause::Bump, _) if effect.finding.kind == Kind::Level => {
                let share = self.cells(cause.subject).len() as f64 / axis.count() as f64;
                let is_a_level = cause.descriptor().unit == Unit::Value;
                (share < 1.0).then(|| if is_a_level { share } else { share / (1.0 - share) })
            }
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
