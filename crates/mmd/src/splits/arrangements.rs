//! Listing and drawing arrangements of the labels. An arrangement gives each unit a class.

use super::WORD;
use crate::{Design, Units};
use rand::RngExt;
use rand::seq::SliceRandom;
use sigmoments_run::{Stream, stream};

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

/// How a split is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Draw {
    Observed,
    Rotated,
    Shuffled,
}

/// The arrangement of one `split`.
pub(super) fn drawn(design: &Design, draw: Draw, seed: u64, split: usize) -> Vec<usize> {
    let mut stream = stream(seed, "splits", split as u64);
    let mut classes = observed(design);
    for own in &mut classes {
        match draw {
            Draw::Observed => {}
            Draw::Rotated => {
                let places = stream.random_range(0..own.len() as u32);
                own.rotate_right(places as usize);
            }
            Draw::Shuffled => own.shuffle(&mut stream),
        }
    }
    by_unit(design, &classes)
}

/// Draws one `split` and writes it.
pub(super) fn write_drawn(design: &Design, draw: Draw, seed: u64, split: usize, row: &mut [u32]) {
    if draw == Draw::Shuffled && design.labels().has_two_classes() && design.strata().len() == 1 {
        return write_subset(design.counts(), &mut stream(seed, "splits", split as u64), row);
    }
    write(design, &drawn(design, draw, seed, split), row);
}

/// The fast path for two samples. Floyd's algorithm draws only the smaller one.
fn write_subset([first, second]: [usize; 2], stream: &mut Stream, row: &mut [u32]) {
    let units = first + second;
    for top in first.max(second)..units {
        let drawn = stream.random_range(0..=top as u32) as usize;
        let is_taken = row[drawn / WORD] >> (drawn % WORD) & 1 == 1;
        flip(row, if is_taken { top } else { drawn });
    }
    if first > second {
        row.iter_mut().for_each(|word| *word = !*word);
        (units..row.len() * WORD).for_each(|unit| flip(row, unit));
    }
}
