//! Paths that are overlapping windows of longer series, in any order and at any stride.
//!
//! A path is spelt in *letters*, each the ratio of a step to the one before. Those survive when
//! windows are shifted or scaled one by one. A path follows another that holds its first letters.

use foldhash::HashMap;
use sigmoments_path::{Batch, Path};

/// The letters on each side of zero. More would be blurred by values that were stored as `f32`.
const LETTERS: f64 = 1024.0;
/// The share of the paths that must be told apart by their first letters.
const TOLD_APART: f64 = 0.9;
/// A beginning that more paths than this have says nothing about any of them.
const MOST_ALIKE: usize = 8;
/// Two runs of steps are the same if, each as shares of its length, they differ by less in all.
const TOLERANCE: f64 = 1e-3;
/// Paths overlap if they share at least one step in this many. Long ones that were glued from pieces of
/// one history share fewer by chance.
const LEAST_OVERLAP: usize = 20;
/// A sample is made of windows if at least one path in this many is followed by another.
const FOLLOWED: usize = 10;
/// Its paths must follow each other this many times as often as they follow another sample's.
/// Otherwise that is chance, or all samples are draws from one history, which are exchangeable.
const MOSTLY_OWN: usize = 2;

/// A path of one of the samples.
struct Spelt<'a> {
    sample: usize,
    index: usize,
    path: Path<'a>,
    letters: Vec<i16>,
}

/// The path that begins next within another, and how many steps after it.
#[derive(Clone, Copy)]
struct Link {
    next: usize,
    steps: usize,
}

/// For each sample whose `paths` overlap, its series. Each lists paths in order of time, and leaves
/// out those that share a step with the one before.
pub(super) fn chains(samples: &[Batch], paths: &[Vec<usize>]) -> Vec<Option<Vec<Vec<usize>>>> {
    let mut all = Vec::new();
    for (sample, own) in paths.iter().enumerate() {
        all.extend(own.iter().map(|&index| {
            let path = samples[sample].path(index);
            Spelt { sample, index, path, letters: letters(path) }
        }));
    }
    let (links, is_elsewhere) = links(&all);
    let of_sample = |sample: usize| {
        let own = || (0..all.len()).filter(|&place| all[place].sample == sample);
        let followed = own().filter(|&place| links[place].is_some()).count();
        let elsewhere = own().filter(|&place| is_elsewhere[place]).count();
        let is_common = followed >= 2 && followed * FOLLOWED >= paths[sample].len();
        (is_common && followed > MOSTLY_OWN * elsewhere).then(|| in_series(&all, &links, own()))
    };
    (0..samples.len()).map(of_sample).collect()
}

fn letters(path: Path<'_>) -> Vec<i16> {
    let channels = path.channels();
    let letter = |points: &[f64]| {
        let ratio = |channel: usize| {
            let [a, b, c] = [0, 1, 2].map(|point| points[point * channels + channel]);
            (c - b) / ((b - a).abs() + (c - b).abs()).max(f64::MIN_POSITIVE)
        };
        (LETTERS * (0..channels).map(ratio).sum::<f64>() / (channels as f64).sqrt()) as i16
    };
    path.values().windows(3 * channels).step_by(channels).map(letter).collect()
}

/// How many letters must agree to rule out chance: twice as many as tell most paths apart, and one.
fn telling_length(all: &[Spelt<'_>]) -> usize {
    let mut words: Vec<&[i16]> = all.iter().map(|own| own.letters.as_slice()).collect();
    words.sort_unstable();
    words.dedup();
    let in_common =
        |pair: &[&[i16]]| pair[0].iter().zip(pair[1]).take_while(|(a, b)| a == b).count();
    let mut shared: Vec<usize> = words.windows(2).map(in_common).collect();
    shared.sort_unstable();
    let most = shared.get((TOLD_APART * shared.len() as f64) as usize);
    most.map_or(usize::MAX, |&most| 2 * (most + 1) + 1)
}

/// Each path's link within its own sample, and whether it begins within a path of another.
fn links(all: &[Spelt<'_>]) -> (Vec<Option<Link>>, Vec<bool>) {
    let length = telling_length(all);
    let mut beginning_with: HashMap<&[i16], Vec<usize>> = HashMap::default();
    for (place, own) in all.iter().enumerate().filter(|(_, own)| own.letters.len() >= length) {
        let beginning = &own.letters[..length];
        // A path that stands still or goes round in circles would begin within any other that does.
        if !own.letters[1..].windows(length).any(|word| word == beginning) {
            beginning_with.entry(beginning).or_default().push(place);
        }
    }
    beginning_with.retain(|_, places| places.len() <= MOST_ALIKE);

    let mut links = vec![None; all.len()];
    let mut is_elsewhere = vec![false; all.len()];
    for (own, link) in all.iter().zip(&mut links) {
        let latest = own.path.steps() - own.path.steps() / LEAST_OVERLAP;
        for (steps, word) in own.letters.windows(length).enumerate().take(latest + 1) {
            for &next in beginning_with.get(word).into_iter().flatten() {
                let follows =
                    || begins_alike(own.path.slice(steps..own.path.len()), all[next].path);
                if all[next].sample != own.sample {
                    is_elsewhere[next] = is_elsewhere[next] || follows();
                } else if link.is_none() && steps > 0 && all[next].index != own.index && follows() {
                    *link = Some(Link { next, steps });
                }
            }
        }
    }
    (links, is_elsewhere)
}

/// Whether, for as long as both last, each channel makes the same steps but for its scale.
fn begins_alike(a: Path<'_>, b: Path<'_>) -> bool {
    let count = a.steps().min(b.steps());
    (0..a.channels()).all(|channel| {
        let [a, b] = [a, b].map(|own| {
            let steps = (0..count).map(move |i| own.point(i + 1)[channel] - own.point(i)[channel]);
            let length = steps.clone().map(f64::abs).sum::<f64>().max(f64::MIN_POSITIVE);
            steps.map(move |step| step / length)
        });
        a.zip(b).map(|(a, b)| (a - b).abs()).sum::<f64>() < TOLERANCE
    })
}

/// The paths at `places`, in their series and thinned.
fn in_series(
    all: &[Spelt<'_>],
    links: &[Option<Link>],
    places: impl Iterator<Item = usize>,
) -> Vec<Vec<usize>> {
    // Each path's series, as its last path, and its start in steps from that one's.
    let mut positions: Vec<Option<(usize, i64)>> = vec![None; all.len()];
    let mut placed = Vec::new();
    for place in places {
        let mut trail = Vec::new();
        let mut last = place;
        while positions[last].is_none() {
            // Until more is known it ends its own series, which also stops links that run in a circle.
            positions[last] = Some((last, 0));
            let Some(link) = links[last] else { break };
            trail.push((last, link));
            last = link.next;
        }
        for (own, Link { next, steps }) in trail.into_iter().rev() {
            positions[own] = positions[next].map(|(series, start)| (series, start - steps as i64));
        }
        placed.extend(positions[place].map(|(series, start)| (series, start, place)));
    }
    placed.sort_unstable();
    let thinned = |series: &[(usize, i64, usize)]| {
        let mut end = i64::MIN;
        let is_clear = |&&(_, start, place): &&(usize, i64, usize)| {
            let is_clear = start >= end;
            end = if is_clear { start + all[place].path.steps() as i64 } else { end };
            is_clear
        };
        series.iter().filter(is_clear).map(|&(.., place)| all[place].index).collect()
    };
    placed.chunk_by(|a, b| a.0 == b.0).map(thinned).collect()
}
