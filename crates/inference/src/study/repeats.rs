//! Paths that are copies of each other, as in a resample or a file that was appended twice.

use sigmoments_path::{Batch, Path};
use std::cmp::Ordering;

/// The most paths that show how common a move is.
const COMPARED: usize = 200;
/// Equal paths are copies if fewer than one study in this many would have them by chance.
const RARE: f64 = 100.0;
/// A path that occurs this often, and is over one in this many of its sample, is a trait of the
/// process. No resample gives that.
const FREQUENT: usize = 5;

/// For each sample, its paths without the copies. `agree(sample, a, b)` may tell equal paths apart.
///
/// A path counts each time if chance can repeat it. So it does if another sample has it too, as
/// when a generator draws from the history that it is compared with.
pub(super) fn distinct(
    samples: &[Batch],
    agree: impl Fn(usize, usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let path = |&(sample, path): &(usize, usize)| samples[sample].path(path);
    let places = samples
        .iter()
        .enumerate()
        .flat_map(|(sample, own)| (0..own.len()).map(move |path| (sample, path)));
    let mut places: Vec<(usize, usize)> = places.collect();
    places.sort_by(|a, b| order(path(a), path(b)));
    let classes: Vec<&[(usize, usize)]> =
        places.chunk_by(|a, b| order(path(a), path(b)).is_eq()).collect();
    let compared = classes.iter().step_by(classes.len().div_ceil(COMPARED));
    let compared: Vec<Path<'_>> = compared.map(|class| path(&class[0])).collect();
    let pairs = (places.len() as f64).powi(2);

    let mut is_copy: Vec<Vec<bool>> = samples.iter().map(|own| vec![false; own.len()]).collect();
    for class in classes.iter().filter(|class| class.len() > 1) {
        let (sample, first) = class[0];
        let size = samples[sample].len();
        let is_shared = class.iter().any(|place| place.0 != sample);
        let is_a_trait =
            class.len() == size || (class.len() >= FREQUENT && class.len() * FREQUENT > size);
        if !is_shared
            && !is_a_trait
            && is_rarer_than((RARE * pairs).recip(), path(&class[0]), &compared)
        {
            class[1..]
                .iter()
                .for_each(|&(_, own)| is_copy[sample][own] = agree(sample, first, own));
        }
    }
    is_copy.iter().map(|own| (0..own.len()).filter(|&path| !own[path]).collect()).collect()
}

fn order(a: Path<'_>, b: Path<'_>) -> Ordering {
    a.values().partial_cmp(b.values()).unwrap_or(Ordering::Equal)
}

/// Whether another draw is less likely than `limit` to be `path`, going by how many of `others`
/// make each of its moves, or reach its values. To go on as before, as a dead sensor does, is no surprise.
fn is_rarer_than(limit: f64, path: Path<'_>, others: &[Path<'_>]) -> bool {
    let mut chance = 1.0;
    for channel in 0..path.channels() {
        // In f32, the moves on a lattice are equal in spite of rounding.
        let move_to = |own: &Path<'_>, point: usize| {
            let from = point.checked_sub(1).map_or(0.0, |before| own.point(before)[channel]);
            (own.point(point)[channel] - from) as f32
        };
        for point in 0..path.len() {
            let own = move_to(&path, point);
            if point > 1 && own == move_to(&path, point - 1) {
                continue;
            }
            let long_enough = others.iter().filter(|other| other.len() > point);
            let moving_alike = long_enough.clone().filter(|other| move_to(other, point) == own);
            let is_there =
                |other: &&Path<'_>| other.point(point)[channel] == path.point(point)[channel];
            let alike = moving_alike.count().max(long_enough.clone().filter(is_there).count());
            chance *= alike.max(1) as f64 / long_enough.count().max(1) as f64;
            if chance < limit {
                return true;
            }
        }
    }
    false
}
