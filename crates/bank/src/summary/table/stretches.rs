//! Summaries of one channel in part of a path.

use super::POSITION_OR_MOVEMENT;
use crate::summary::{Cause, Descriptor, Kind, UnderDrift, Unit, variants};

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "stretch level",
        kind: Kind::Stretch,
        words: |a, _, _| format!("level of {a}"),
        measure: |of| of.own.level_in(of.variant),
        unit: Unit::Value,
        weight: 1.5,
        varies: true,
        variants: variants::stretches,
        fewest_steps: 2,
        explains: POSITION_OR_MOVEMENT,
        cause: Cause::Bump,
        under_drift: UnderDrift::AsAValue,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "stretch height",
        kind: Kind::Stretch,
        words: |a, _, _| format!("height of {a} above its path's mean"),
        measure: |of| of.own.height_in(of.variant),
        unit: Unit::Difference,
        variants: variants::stretches,
        fewest_steps: 2,
        explains: POSITION_OR_MOVEMENT,
        cause: Cause::Bump,
        under_drift: UnderDrift::AboutTheMean,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "stretch activity",
        kind: Kind::Stretch,
        words: |a, _, _| format!("step size of {a} relative to its whole path"),
        measure: |of| of.own.activity_in(of.variant),
        weight: 0.7,
        variants: variants::parts,
        explains: POSITION_OR_MOVEMENT,
        topic: "activity",
        ..Descriptor::USUAL
    },
];
