//! Listing and drawing arrangements of the labels. An arrangement gives each unit a class.

use super::WORD;
use crate::{Design, Units};
use rand::RngExt;
use rand::seq::SliceRandom;
use sigmoments_run::Stream;

fn flip(row: &mut [u32], unit: usize) {
    row[unit / WORD] ^= 1 << (unit % WORD);
}

/// Each stratum's classes, as they were observed.
fn observed(design: &Design) -> Vec<Vec<usize>> {
    let classes =
        |units: &Vec<usize>| units.iter().map(|&unit| design.labels().classes[unit]).collect();
    design.strata().iter().map(classes).collect()
}

/// The arrangement in which each stratum's units have these `classes`.
fn by_unit(design: &Design, classes: &[Vec<usize>]) -> Vec<usize> {
    let mut arrangement = vec![0; design.labels().units()];
    for (&unit, &class) in design.strata().iter().flatten().zip(classes.iter().flatten()) {
        arrangement[unit] = class;
    }
    arrangement
}

/// Writes an arrangement as a row of bits for each contrast.
pub(super) fn write(design: &Design, arrangement: &[usize], row: &mut [u32]) {
    let contrasts = &design.labels().contrasts;
    let words = row.len() / contrasts.len();
    for (inside, row) in contrasts.iter().zip(row.chunks_exact_mut(words)) {
        for (unit, &class) in arrangement.iter().enumerate() {
            row[unit / WORD] |= u32::from(inside[class]) << (unit % WORD);
        }
    }
}

/// Every arrangement once, the observed one first, and then all over again.
pub(super) fn all(design: &Design) -> impl Iterator<Item = Vec<usize>> {
    let start = observed(design);
    let mut classes = start.clone();
    std::iter::repeat_with(move || {
        let arrangement = by_unit(design, &classes);
        // Like an odometer: a stratum that has come full circle moves the next one on.
        for (own, start) in classes.iter_mut().zip(&start) {
            if design.units() == Units::Stretches {
                own.rotate_right(1)
            } else {
                advance(own)
            }
            if own != start {
                break;
            }
        }
        arrangement
    })
}

/// Steps to the next order in the dictionary, and from the last one back to the first.
fn advance(classes: &mut [usize]) {
    let tail = classes.windows(2).rposition(|pair| pair[0] < pair[1]).map_or(0, |pivot| pivot + 1);
    classes[tail..].reverse();
    if let Some(pivot) = tail.checked_sub(1) {
        let larger = tail + classes[tail..].partition_point(|&class| class <= classes[pivot]);
        classes.swap(pivot, larger);
    }
}

/// Each stratum's units, in an order that comes from their values and not from their places.
#[derive(Clone, Debug, Default)]
pub(super) struct Order(Vec<Vec<usize>>);

impl Order {
    /// Sorts by the sums of the items' `keys`, if there are any.
    pub fn new(design: &Design, keys: Option<&[f64]>) -> Self {
        let mut strata = design.strata().to_vec();
        if let Some(keys) = keys {
            let of_unit = |items: &Vec<usize>| items.iter().map(|&item| keys[item]).sum();
            let keys: Vec<f64> = design
                .members()
                .map_or_else(|| keys.to_vec(), |units| units.iter().map(of_unit).collect());
            strata.iter_mut().for_each(|units| units.sort_by(|&a, &b| keys[a].total_cmp(&keys[b])));
            strata.sort_by(|a, b| keys[a[0]].total_cmp(&keys[b[0]]));
        }
        Self(strata)
    }
}

/// How a split is drawn.
pub(super) enum Draw<'a> {
    Observed,
    Rotated(Stream),
    Shuffled(Stream),
    /// A shuffle in which the observed arrangement plays no part.
    Reference(&'a Order, Stream),
}

/// The arrangement of one split.
pub(super) fn drawn(design: &Design, mut draw: Draw<'_>) -> Vec<usize> {
    let mut arrangement = design.labels().classes.clone();
    let strata = if let Draw::Reference(order, _) = draw { &order.0 } else { design.strata() };
    let mut classes = Vec::new();
    for units in strata {
        classes.clear();
        classes.extend(units.iter().map(|&unit| arrangement[unit]));
        match &mut draw {
            Draw::Observed => {}
            Draw::Rotated(stream) => {
                classes.rotate_right(stream.random_range(0..units.len() as u32) as usize)
            }
            Draw::Shuffled(stream) => classes.shuffle(stream),
            Draw::Reference(_, stream) => {
                classes.sort_unstable();
                classes.shuffle(stream);
            }
        }
        units.iter().zip(&classes).for_each(|(&unit, &class)| arrangement[unit] = class);
    }
    arrangement
}

/// Draws one split and writes it.
pub(super) fn write_drawn(design: &Design, draw: Draw<'_>, row: &mut [u32]) {
    let is_a_subset = design.labels().has_two_classes() && design.strata().len() == 1;
    match draw {
        Draw::Shuffled(stream) if is_a_subset => {
            write_subset(design.counts(), stream, |unit| unit, row)
        }
        Draw::Reference(order, stream) if is_a_subset => {
            write_subset(design.counts(), stream, |place| order.0[0][place], row)
        }
        _ => write(design, &drawn(design, draw), row),
    }
}

/// The fast path for two samples. Floyd's algorithm draws only the smaller one.
fn write_subset(
    [first, second]: [usize; 2],
    mut stream: Stream,
    unit_at: impl Fn(usize) -> usize,
    row: &mut [u32],
) {
    let units = first + second;
    for top in first.max(second)..units {
        let drawn = unit_at(stream.random_range(0..=top as u32) as usize);
        let is_taken = row[drawn / WORD] >> (drawn % WORD) & 1 == 1;
        flip(row, if is_taken { unit_at(top) } else { drawn });
    }
    if first > second {
        row.iter_mut().for_each(|word| *word = !*word);
        (units..row.len() * WORD).for_each(|unit| flip(row, unit));
    }
}
