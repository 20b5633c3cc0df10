//! State kernels against their formulas, and what is built on them against the kernels.

use sigmoments_path::Batch;
use sigmoments_simd::Level;
use sigmoments_state::{
    Bandwidth, FeatureMap, Fourier, Liftable, Nystrom, Span, State, Strips, VectorKernel,
};

const GAMMA: f64 = 0.16;
/// These are 5 apart, so √γ r is 2. Their inner product is 10.
const POINTS: [[f64; 2]; 2] = [[2.0, 0.0], [5.0, 4.0]];

fn kernels() -> [(State, f64); 7] {
    let (u3, u5) = (2.0 * 3f64.sqrt(), 2.0 * 5f64.sqrt());
    [
        (State::Gauss { gamma: GAMMA }, (-4f64).exp()),
        (State::Laplace { gamma: GAMMA }, (-2f64).exp()),
        (State::Matern32 { gamma: GAMMA }, (1.0 + u3) * (-u3).exp()),
        (State::Matern52 { gamma: GAMMA }, (1.0 + u5 + u5 * u5 / 3.0) * (-u5).exp()),
        (State::RationalQuadratic { gamma: GAMMA, shape: 0.5 }, 1.0 / 3.0),
        (State::Polynomial { gamma: GAMMA, offset: 0.4, degree: 3 }, 8.0),
        (State::Linear, 10.0),
    ]
}

fn product_of_features(map: &impl FeatureMap) -> f64 {
    let mut features = vec![0.0; 2 * map.dimension()];
    map.apply(POINTS.as_flattened(), &mut features);
    let (a, b) = features.split_at(map.dimension());
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn each_kernel_and_its_feature_maps_give_the_formula() {
    for (index, (state, expected)) in kernels().into_iter().enumerate() {
        assert!((state.between(&POINTS[0], &POINTS[1]) - expected).abs() < 1e-14, "{state:?}");
        let nystrom = Nystrom::new(state, &POINTS).unwrap();
        assert!((product_of_features(&nystrom) - expected).abs() < 1e-10, "{state:?}");
        // 8,192 frequencies have a standard error below 0.008.
        match Fourier::new(state, 2, 1 << 14, 1) {
            Ok(map) => assert!((product_of_features(&map) - expected).abs() < 0.03, "{state:?}"),
            Err(_) => assert!(index >= 5, "{state:?} has a spectrum"),
        }
    }
}

#[test]
fn a_lift_gives_the_double_differences_of_its_kernel() {
    let values: Vec<f64> = (0..32).map(|i| (f64::from(i * i)).sin()).collect();
    let paths = Batch::new(values, 2, [9, 7]).unwrap();
    for (level, (state, _)) in
        Level::available().into_iter().flat_map(|level| kernels().map(|own| (level, own)))
    {
        let width = level.width::<f64>();
        let spans = |path| vec![Span { path, first: 0, scale: 1.0 }; width];
        let lift = state.lift(&[&paths], false).unwrap();
        let mut found: Vec<f64> = Vec::new();
        Strips::new(&lift, level).for_each(&spans(0), 8, &spans(1), 0..6, None, &mut |strip| {
            (0..strip.rows).for_each(|row| found.extend(strip.row(row).iter().step_by(width)));
        });
        assert_eq!(found.len(), 8 * 6);
        let kernel =
            |i: usize, j: usize| state.between(paths.path(0).point(i), paths.path(1).point(j));
        for (cell, found) in found.iter().enumerate() {
            let (i, j) = (cell / 6, cell % 6);
            let expected =
                kernel(i + 1, j + 1) - kernel(i, j + 1) - kernel(i + 1, j) + kernel(i, j);
            assert!((found - expected).abs() < 1e-13, "{state:?}");
        }
    }
}

#[test]
fn a_bandwidth_is_one_over_the_median_nonzero_squared_distance() {
    let gamma =
        |rule: Bandwidth, paths: &[&[f64]]| rule.gamma(&Batch::from_paths(1, paths).unwrap());
    assert_eq!(gamma(Bandwidth::Consecutive, &[&[0., 0., 0., 1., 3.], &[9., 13.]]), 1.0 / 4.0);
    assert_eq!(gamma(Bandwidth::Pooled, &[&[0., 1.], &[3.]]), 1.0 / 4.0);
    assert_eq!(gamma(Bandwidth::Consecutive, &[&[0., 0.], &[2., 2.]]), 1.0 / 4.0);
    assert_eq!(gamma(Bandwidth::Pooled, &[&[7., 7.], &[7.]]), 1.0);
}
