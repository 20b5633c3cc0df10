//! Summaries of where one channel lies.

use super::{POSITION, POSITION_OR_MOVEMENT};
use crate::robust::moments;
use crate::summary::channel::above_rounding;
use crate::summary::{Cause, Descriptor, Kind, UnderDrift, Unit};

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "start",
        kind: Kind::Start,
        words: |a, _, _| format!("start of {a}"),
        measure: |of| of.own.values[0],
        unit: Unit::Value,
        varies: true,
        explains: POSITION,
        cause: Cause::Offset,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "trend",
        kind: Kind::Trend,
        words: |a, _, _| format!("trend of {a} (end minus start)"),
        plainly: Some(|a, _, _| format!("trend of {a} (change from start to end)")),
        measure: |of| of.own.trend(),
        tails: &[-1.0, 1.0],
        unit: Unit::Difference,
        weight: 1.5,
        varies: true,
        moves_slowly: true,
        explains: POSITION,
        cause: Cause::Drift,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "level",
        kind: Kind::Level,
        words: |a, _, _| format!("level of {a}"),
        measure: |of| moments(&of.own.values).0,
        unit: Unit::Value,
        varies: true,
        moves_slowly: true,
        explains: POSITION,
        cause: Cause::Offset,
        under_drift: UnderDrift::AsAValue,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "highest",
        kind: Kind::Range,
        words: |a, _, _| format!("highest value of {a}"),
        measure: |of| of.own.values.iter().copied().fold(f64::MIN, f64::max),
        unit: Unit::Value,
        weight: 0.25,
        fewest_steps: 2,
        explains: POSITION_OR_MOVEMENT,
        under_drift: UnderDrift::AsAValue,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "lowest",
        kind: Kind::Range,
        words: |a, _, _| format!("lowest value of {a}"),
        measure: |of| of.own.values.iter().copied().fold(f64::MAX, f64::min),
        unit: Unit::Value,
        weight: 0.25,
        fewest_steps: 2,
        explains: POSITION_OR_MOVEMENT,
        under_drift: UnderDrift::AsAValue,
        falls_as_paths_widen: true,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "dispersion",
        kind: Kind::Range,
        words: |a, _, _| format!("standard deviation of {a} within a path"),
        measure: |of| above_rounding(moments(&of.own.values).1),
        unit: Unit::Difference,
        weight: 0.5,
        fewest_steps: 2,
        is_a_size: true,
        explains: POSITION_OR_MOVEMENT,
        ..Descriptor::USUAL
    },
];
