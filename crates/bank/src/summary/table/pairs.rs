//! Summaries of how two channels move together.

use super::LINKS;
use crate::summary::channel::{after_recent, cosine, lagged};
use crate::summary::descriptor::Scope;
use crate::summary::{Basis, Descriptor, Kind, variants};

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "correlation",
        kind: Kind::Correlation,
        words: |a, b, _| format!("correlation of {a} and {b}"),
        measure: |of| lagged(&of.own.steps, &of.other.steps, 0),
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
        measure: |of| lagged(&of.own.sizes, &of.other.sizes, 0),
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
        measure: |of| lagged(&of.own.steps, &of.other.steps, of.variant.lag()),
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
        measure: |of| after_recent(&of.own.steps, &of.other.steps),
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
        measure: |of| of.other.pull(&of.own.values),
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
        measure: |of| cosine(of.own.values.iter().copied().zip(of.other.values.iter().copied())),
        weight: 0.5,
        scope: Scope::Pair,
        explains: LINKS,
        basis: Basis::Levels,
        ..Descriptor::USUAL
    },
];
