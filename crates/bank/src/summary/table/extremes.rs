//! Summaries of which only the tails are tested. Their means say no more than the volatility does.

use crate::summary::{Descriptor, Kind, Unit};

const EXTREME: Descriptor = Descriptor {
    kind: Kind::Tails,
    unit: Unit::Difference,
    weight: 0.0,
    tails: &[1.0],
    fewest_steps: 2,
    ..Descriptor::USUAL
};

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "largest fall",
        words: |a, _, _| format!("largest fall of {a} in one step"),
        measure: |of| of.own.largest_step(-1.0),
        ..EXTREME
    },
    Descriptor {
        key: "largest rise",
        words: |a, _, _| format!("largest rise of {a} in one step"),
        measure: |of| of.own.largest_step(1.0),
        ..EXTREME
    },
    Descriptor {
        key: "drawdown",
        words: |a, _, _| format!("deepest fall of {a} from an earlier high (drawdown)"),
        measure: |of| of.own.drawdown(),
        ..EXTREME
    },
];
