//! Summaries of when a path was observed.

use crate::robust::moments;
use crate::summary::channel::mean;
use crate::summary::descriptor::Scope;
use crate::summary::{Cause, Descriptor, Kind, Unit};
use sigmoments_path::Path;

/// The longest duration, in median durations. Its square is still finite.
const LONGEST: f64 = 1e100;
/// Gaps that vary by less than this share are even, and were only rounded.
const EVEN: f64 = 1e-4;

pub(super) const TABLE: &[Descriptor] = &[
    Descriptor {
        key: "length",
        kind: Kind::Length,
        words: |_, _, _| "length in points".into(),
        measure: |of| of.path.len() as f64,
        scope: Scope::Path,
        varies: true,
        cause: Cause::Length,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "duration",
        kind: Kind::Duration,
        words: |_, _, _| "duration".into(),
        measure: |of| (of.path.duration() / of.unit_of_time).min(LONGEST),
        unit: Unit::Time,
        scope: Scope::Times,
        varies: true,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "lateness",
        kind: Kind::Timing,
        words: |_, _, _| "timing of the points (mean share of the duration passed)".into(),
        measure: |of| mean((0..of.path.len()).map(|point| of.path.elapsed(point))),
        weight: 0.5,
        scope: Scope::Times,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "irregularity",
        kind: Kind::Timing,
        words: |_, _, _| "timing of the points (relative spread of the gaps)".into(),
        measure: |of| irregularity(of.path),
        weight: 0.5,
        scope: Scope::Times,
        ..Descriptor::USUAL
    },
    Descriptor {
        key: "missing",
        kind: Kind::Missing,
        words: |a, _, _| format!("share of the values of {a} that are missing"),
        measure: |of| of.own.missing_share(),
        scope: Scope::Gaps,
        ..Descriptor::USUAL
    },
];

/// The coefficient of variation of the gaps between points.
fn irregularity(path: Path<'_>) -> f64 {
    let gaps: Vec<f64> =
        (1..path.len()).map(|point| path.elapsed(point) - path.elapsed(point - 1)).collect();
    let spread = moments(&gaps).1 * gaps.len() as f64;
    if spread > EVEN { spread } else { 0.0 }
}
