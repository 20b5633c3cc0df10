//! Summaries of how two channels move together.

use super::LINKS;
use crate::summary::channel::{after_recent, beyond_correlation, cosine, lagged};
use crate::summary::descriptor::Scope;
use crate::summary::{Basis, Descriptor, Kind, variants};

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "correlation",
        kind: Kind::Correlation,
        words: |a, b, _| format!("correlation of {a} and {b}"),
        measure: |of| {
            let [own, other] = of.both(|channel| &channel.steps);
            lagged(own, other, 0)
        },
        weight: 1.5,
        scope: Scope::Pair,
        varies: true,
        moves_slowly: true,
        explains: LINKS,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "joint size",
        kind: Kind::Correlation,
        words: |a, b, _| format!("correlation of the step sizes of {a} and {b}"),
        measure: |of| {
            let [own, other] = of.both(|channel| &channel.sizes);
            lagged(own, other, 0)
        },
        weight: 0.5,
        scope: Scope::Pair,
        fewest_steps: 4,
        explains: LINKS,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "lead",
        kind: Kind::LeadLag,
        words: |a, b, variant| {
            format!("lead-lag of {a} ahead of {b} (correlation at lag {})", variant.lag())
        },
        plainly: Some(|a, b, variant| {
            format!(
                "lead of {a} over {b} (correlation of a step with the other's at lag {})",
                variant.lag()
            )
        }),
        measure: |of| {
            let [own, other] = of.both(|channel| &channel.steps);
            beyond_correlation([own, other], |later| lagged(own, later, of.variant.lag()))
        },
        weight: 2.0,
        scope: Scope::OrderedPair,
        variants: variants::leads,
        explains: LINKS,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "slow lead",
        kind: Kind::LeadLag,
        words: |a, b, _| format!("lead-lag of {a} ahead of {b} (correlation with recent steps)"),
        plainly: Some(|a, b, _| {
            format!("lead of {a} over {b} (correlation of a step with the leader's recent ones)")
        }),
        measure: |of| {
            let [own, other] = of.both(|channel| &channel.steps);
            beyond_correlation([own, other], |later| after_recent(own, later))
        },
        weight: 0.4,
        scope: Scope::OrderedPair,
        explains: LINKS,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "pull",
        kind: Kind::LeadLag,
        words: |a, b, _| {
            format!("lead-lag of {a} ahead of {b} (correlation of a step with the leader's level)")
        },
        plainly: Some(|a, b, _| {
            format!("lead of {a} over {b} (correlation of a step with the leader's level)")
        }),
        measure: |of| {
            let [levels, _] = of.both(|channel| &channel.values);
            beyond_correlation(of.both(|channel| &channel.steps), |steps| {
                cosine(levels.iter().copied().zip(steps.iter().copied()))
            })
        },
        weight: 0.8,
        scope: Scope::OrderedPair,
        explains: LINKS,
        basis: Basis::LevelAndSteps,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "joint level",
        kind: Kind::Correlation,
        words: |a, b, _| {
            format!("correlation of the levels of {a} and {b} (about the means of both samples)")
        },
        measure: |of| {
            let [own, other] = of.both(|channel| &channel.values);
            cosine(own.iter().copied().zip(other.iter().copied()))
        },
        weight: 0.5,
        scope: Scope::Pair,
        explains: LINKS,
        basis: Basis::Levels,
        ..Descriptor::USUAL
    },
];
