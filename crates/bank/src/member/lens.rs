//! Other ways to read a member's kernel on a pooled sample. None looks at the labels.
//!
//! A kernel's plain statistic is ruled by the few directions in which paths vary most. Recordings
//! mostly differ in others, or in which paths lie near each other.

use super::Part;
use crate::robust::{Scorer, moments};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

/// The most paths that lenses are used on. Whitening takes cubic time, and larger samples have
/// power without them.
pub(super) const MOST_PATHS: usize = 400;
/// Whitening turns each eigenvalue w into w / (w + r), where r is this share of their mean.
const RIDGE: f64 = 0.3;
/// How many neighbours a path's isolation is measured by.
const NEAREST: usize = 3;
/// What varies by less than this share of its size is rounding.
const ROUNDING: f64 = 1e-7;

/// The weight of each lens. One that has none is not used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Lenses {
    /// The kernel with its strong directions levelled (Hagrass, Sriperumbudur and Li).
    pub whitened: f64,
    /// The graph in which a path's k-th nearest neighbour has the weight 1/k.
    pub neighbours: f64,
    /// How far each path lies from its nearest neighbours.
    pub isolation: f64,
}

impl Lenses {
    pub const NONE: Self = Self { whitened: 0.0, neighbours: 0.0, isolation: 0.0 };

    /// Hands `visit` what each lens makes of a sum of [`levelled`] kernels.
    pub fn for_each<E>(
        self,
        gram: &DMatrix<f64>,
        mut visit: impl FnMut(Part<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        if gram.trace() == 0.0 {
            return Ok(());
        }
        if self.whitened > 0.0
            && let Some(matrix) = whitened(gram)
        {
            visit(Part { weight: self.whitened, is_gram: true, matrix: matrix.as_view() })?;
        }
        if self.neighbours == 0.0 && self.isolation == 0.0 {
            return Ok(());
        }
        let nearest: Vec<_> = (0..gram.nrows()).map(|path| by_distance(gram, path)).collect();
        let resolution = ROUNDING * gram.trace() / gram.nrows() as f64;
        if self.neighbours > 0.0 {
            let matrix = graph(&nearest, resolution);
            visit(Part { weight: self.neighbours, is_gram: true, matrix: matrix.as_view() })?;
        }
        if self.isolation > 0.0 {
            let matrix = isolation(&nearest, resolution);
            visit(Part { weight: self.isolation, is_gram: false, matrix: matrix.as_view() })?;
        }
        Ok(())
    }
}

/// A part's centred Gram matrix with a trace of 1, or of 0 if nothing varies. Features are each
/// standardized first.
pub(super) fn levelled(part: Part<'_>) -> DMatrix<f64> {
    let mut gram = part.matrix.clone_owned();
    if !part.is_gram {
        let size = gram.amax();
        for mut column in gram.column_iter_mut() {
            let (mean, spread) = moments(column.as_slice());
            column.apply(|value| {
                *value = if spread > ROUNDING * size { (*value - mean) / spread } else { 0.0 }
            });
        }
        gram = &gram * gram.transpose();
    }
    let size = gram.trace();
    let means = gram.row_mean();
    let overall = means.mean();
    let centred = gram.map_with_location(|i, j, value| value - (means[i] + means[j]) + overall);
    let trace = centred.trace();
    centred * if trace > ROUNDING * size { trace.recip() } else { 0.0 }
}

fn whitened(gram: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let identity = DMatrix::identity(gram.nrows(), gram.nrows());
    let ridge = RIDGE * gram.trace() / gram.nrows() as f64;
    let inverse = (gram / ridge + &identity).cholesky()?.inverse();
    Some(identity - inverse)
}

/// The other paths with their squared distances from `path`, nearest first.
fn by_distance(gram: &DMatrix<f64>, path: usize) -> Vec<(usize, f64)> {
    let squared =
        |other: usize| gram[(path, path)] + gram[(other, other)] - 2.0 * gram[(other, path)];
    let others = (0..gram.nrows()).filter(|&other| other != path);
    let mut others: Vec<_> = others.map(|other| (other, squared(other).max(0.0))).collect();
    others.sort_unstable_by(|a, b| a.1.total_cmp(&b.1));
    others
}

fn graph(nearest: &[Vec<(usize, f64)>], resolution: f64) -> DMatrix<f64> {
    let mut weights = DMatrix::zeros(nearest.len(), nearest.len());
    for (path, others) in nearest.iter().enumerate() {
        let mut ranks = 1u32..;
        // Neighbours that are equally near share their weight, or their order would decide.
        for tied in others.chunk_by(|a, b| b.1 - a.1 <= resolution) {
            let total: f64 =
                ranks.by_ref().take(tied.len()).map(|rank| f64::from(rank).recip()).sum();
            tied.iter().for_each(|&(other, _)| weights[(other, path)] = total / tied.len() as f64);
        }
    }
    let mut graph = &weights + weights.transpose();
    // With each path's degree on the diagonal, a graph is a positive definite kernel.
    graph.set_diagonal(&graph.column_sum());
    graph
}

fn isolation(nearest: &[Vec<(usize, f64)>], resolution: f64) -> DMatrix<f64> {
    let of_path = |others: &Vec<(usize, f64)>| {
        let total: f64 = others.iter().take(NEAREST).map(|(_, squared)| squared).sum();
        total.max(resolution).ln()
    };
    let mut scores: Vec<f64> = nearest.iter().map(of_path).collect();
    Scorer::fit(&mut scores);
    DMatrix::from_vec(scores.len(), 1, scores)
}
