//! Random Fourier features approach a Matérn kernel whose γ comes from the median rule.

use sigmoments_path::Batch;
use sigmoments_state::{Bandwidth, Error, FeatureMap, Fourier, State, VectorKernel};

fn main() -> Result<(), Error> {
    let points = [0.0, 0.0, 1.0, 0.5];
    let state =
        State::Matern32 { gamma: Bandwidth::Consecutive.gamma(&Batch::from_paths(2, [points])?) };
    println!("exact: {:.4}", state.between(&points[..2], &points[2..]));
    for dimension in [16, 256, 4096] {
        let mut features = vec![0.0; 2 * dimension];
        Fourier::new(state, 2, dimension, 0)?.apply(&points, &mut features);
        let (a, b) = features.split_at(dimension);
        println!("{dimension:5}: {:.4}", a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>());
    }
    Ok(())
}
