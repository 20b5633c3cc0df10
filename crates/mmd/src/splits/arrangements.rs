//! Listing and drawing arrangements of the labels, each as a row of bits for each contrast.

use super::WORD;
use crate::Design;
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

/// Writes the arrangement in which each stratum's units have these `classes`.
fn write(design: &Design, classes: &[Vec<usize>], row: &mut [u32]) {
    let contrasts = &design.labels().contrasts;
    let words = row.len() / contrasts.len();
    for (inside, row) in contrasts.iter().zip(row.chunks_exact_mut(words)) {
        for (&unit, &class) in design.strata().iter().flatten().zip(classes.iter().flatten()) {
            row[unit / WORD] |= u32::from(inside[class]) << (unit % WORD);
        }
    }
}

/// Writes every arrangement once, the observed one first.
pub(super) fn write_all<'a>(design: &Design, rows: impl Iterator<Item = &'a mut [u32]>) {
    let start = observed(design);
    let mut classes = start.clone();
    for row in rows {
        write(design, &classes, row);
        // Like an odometer: a stratum that has come full circle moves the next one on.
        for (own, start) in classes.iter_mut().zip(&start) {
            advance(own);
            if own != start {
                break;
            }
        }
    }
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

/// Writes the observed arrangement for split 0, and a random one for any other.
pub(super) fn write_random(design: &Design, seed: u64, split: usize, row: &mut [u32]) {
    let mut stream = stream(seed, "splits", split as u64);
    let has_two_classes = design.labels().contrasts[0].len() == 2;
    if split > 0 && has_two_classes && design.strata().len() == 1 {
        return write_subset(design.counts(), &mut stream, row);
    }
    let mut classes = observed(design);
    if split > 0 {
        classes.iter_mut().for_each(|own| own.shuffle(&mut stream));
    }
    write(design, &classes, row);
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
