//! Kernels against reference values, explicit tensors, naive loops and closed forms.

mod awkward;
mod gradients;
mod low_rank;
mod naive;
mod reference;
mod solvers;
mod zigzags;

use rand::RngExt;
use sigmoments_kernel::{DMatrix, PathKernel};
use sigmoments_path::Batch;

/// Random walks that stray about `size` from a random start.
fn walks(channels: usize, lengths: &[usize], size: f64) -> Batch {
    let mut stream = sigmoments_run::stream(1, "walks", 0);
    let paths = lengths.iter().map(|&length| {
        let mut values: Vec<f64> =
            (0..length * channels).map(|_| size * stream.random_range(-1.0..1.0)).collect();
        (channels..values.len())
            .for_each(|i| values[i] = values[i - channels] + values[i] / (length as f64).sqrt());
        values
    });
    Batch::from_paths(channels, paths).unwrap()
}

#[track_caller]
fn gram(kernel: &dyn PathKernel, batch: &Batch) -> DMatrix<f64> {
    kernel.gram(batch, Default::default()).unwrap()
}

#[track_caller]
fn assert_close(found: &DMatrix<f64>, expected: &DMatrix<f64>, tolerance: f64) {
    assert_eq!(found.shape(), expected.shape());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{a} is not {b} at {index}");
    }
}
