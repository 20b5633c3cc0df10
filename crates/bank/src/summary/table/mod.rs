//! The summaries of the default bank. To add one, add a row to one of these tables.

mod dynamics;
mod extremes;
mod pairs;
mod sampling;
mod stretches;
mod values;

use super::{Descriptor, Kind};
use Kind::*;

/// What a shift or a drift of the paths shows in.
const POSITION: &[Kind] = &[Start, Trend, Level, Stretch, Range];
/// What larger or more persistent steps show in.
const MOVEMENT: &[Kind] = &[Volatility, Autocorrelation, Stretch, Range];
/// A stretch or a range may stand for either.
const POSITION_OR_MOVEMENT: &[Kind] =
    &[Start, Trend, Level, Volatility, Autocorrelation, Stretch, Range];
/// What rare large steps show in.
const EXTREMES: &[Kind] = &[Tails, VolatilityClustering, Skewness];
/// What a link between two channels shows in.
const LINKS: &[Kind] = &[Correlation, LeadLag];

pub(super) fn all() -> impl Iterator<Item = &'static Descriptor> {
    [
        sampling::TABLE,
        values::TABLE,
        dynamics::TABLE,
        pairs::TABLE,
        stretches::TABLE,
        extremes::TABLE,
    ]
    .into_iter()
    .flatten()
}
