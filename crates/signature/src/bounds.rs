//! The explicit error bounds of Proposition G.6.

use crate::Error;
use sigmoments_normalization::{PaperPsi, Psi};
use sigmoments_path::Path;
use sigmoments_run::require;

pub(crate) fn step_lengths(path: Path<'_>) -> impl Iterator<Item = f64> {
    let steps = path.points().zip(path.points().skip(1));
    steps.map(|(from, to)| from.iter().zip(to).fold(0.0, |length, (a, b)| (b - a).hypot(length)))
}

/// How far the scheme, at any depth and order, can be from the true signature of `path` when it
/// sees only every `stride`-th point and the last: ‖x‖₁ · exp(‖x‖₁) · (the longest stretch between
/// points seen), where ‖x‖₁ is the path's length.
pub fn euler_error_bound(path: Path<'_>, stride: usize) -> Result<f64, Error> {
    require(stride >= 1, "the stride", stride, "at least 1")?;
    let steps: Vec<f64> = step_lengths(path).collect();
    let length: f64 = steps.iter().sum();
    let longest = steps.chunks(stride).map(|stretch| stretch.iter().sum()).fold(0.0, f64::max);
    Ok(length * length.exp() * longest)
}

/// How far the normalized kernel of two paths can move when their signatures are off by
/// `errors` in norm, such as two [`euler_error_bound`]s.
pub fn kernel_error_bound(psi: &PaperPsi, errors: [f64; 2]) -> f64 {
    let radius = psi.at(f64::INFINITY).sqrt();
    let constant = radius * (1.0 + psi.lipschitz().sqrt() + 2.0 * radius);
    constant * errors.iter().map(|&error| error.sqrt().max(error)).sum::<f64>()
}
