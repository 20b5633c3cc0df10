//! Every gradient against central differences of the forward pass, at each level of vectors.

use crate::walks;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use serde_json::{Value, json};
use sigmoments_kernel::{
    DMatrix, Differentiable, Error, FittedKernel, KernelSettings, Objective, Pairs, PathKernel,
    SignatureKernel, Wanted,
};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Level;
use sigmoments_state::{Argument, Number, VectorKernel};

const STEP: f64 = 1e-5;

fn fitted(settings: &Value, sample: &Batch) -> FittedKernel {
    serde_json::from_value::<KernelSettings>(settings.clone()).unwrap().fit(sample).unwrap()
}

fn noise(count: usize, index: u64) -> Vec<f64> {
    let mut stream = sigmoments_run::stream(2, "noise", index);
    (0..count).map(|_| stream.random_range(-1.0..1.0)).collect()
}

fn moved(batch: &Batch, direction: &[f64], by: f64) -> Batch {
    let values: Vec<f64> = batch.values().iter().zip(direction).map(|(x, d)| x + by * d).collect();
    Batch::new(values, batch.channels(), batch.lengths()).unwrap()
}

/// Two samples of walks that share no point.
fn samples(channels: usize, lengths: [&[usize]; 2], size: f64) -> [Batch; 2] {
    let [x, y] = lengths.map(|lengths| walks(channels, lengths, size));
    [x, moved(&y, &noise(y.values().len(), 9), size / 10.0)]
}

#[track_caller]
fn assert_slope(found: f64, function: impl Fn(f64) -> f64, tolerance: f64, what: &str) {
    let expected = (function(STEP) - function(-STEP)) / (2.0 * STEP);
    let allowed = tolerance * expected.abs().max(function(0.0).abs()).max(1.0);
    assert!((found - expected).abs() <= allowed, "{what}: {found} is not {expected}");
}

/// Checks a randomly weighted sum over `pairs`, along a random direction in each sample.
fn check_pairs(
    kernel: &dyn Differentiable,
    [x, y]: [&Batch; 2],
    pairs: impl for<'a> Fn(&'a Batch, &'a Batch) -> Pairs<'a, Batch>,
    tolerance: f64,
    what: &str,
) {
    let matrix = |x: &Batch, y: &Batch| kernel.evaluate(pairs(x, y), Run::default()).unwrap();
    let (rows, columns) = matrix(x, y).shape();
    let weights = DMatrix::from_vec(rows, columns, noise(rows * columns, 0));
    let sum = |x: &Batch, y: &Batch| matrix(x, y).dot(&weights);
    let objective = Objective::weighted(pairs(x, y), &weights).unwrap();
    let gradient = kernel.differentiate(&objective, Run::default()).unwrap();
    assert!((gradient.value - sum(x, y)).abs() <= tolerance * sum(x, y).abs().max(1.0), "{what}");

    let along = |gradient: &[f64], direction: &[f64]| {
        gradient.iter().zip(direction).map(|(a, b)| a * b).sum()
    };
    let [of_x, of_y] = [noise(x.values().len(), 1), noise(y.values().len(), 2)];
    assert_slope(along(&gradient.x, &of_x), |by| sum(&moved(x, &of_x, by), y), tolerance, what);
    assert_slope(along(&gradient.y, &of_y), |by| sum(x, &moved(y, &of_y, by)), tolerance, what);
}

fn check(settings: &Value, [x, y]: &[Batch; 2], tolerance: f64) {
    let kernel = fitted(settings, x);
    // Off the landmarks, where the Laplace kernel has a corner.
    let x = &moved(x, &noise(x.values().len(), 3), 0.01);
    for level in Level::available() {
        let what = format!("{settings} on {}", level.name());
        level.scope(|| {
            check_pairs(&kernel, [x, y], |x, y| Pairs::Between(x, y), tolerance, &what);
            check_pairs(&kernel, [x, y], |x, _| Pairs::Within(x), tolerance, &what);
        });
    }
    if let Some(gamma) = kernel.settings().gamma {
        let mmd = |by: f64| kernel.with_gamma(gamma * by.exp()).unwrap().mmd(x, y, Run::default());
        let gradient =
            kernel.differentiate(&Objective::mmd(x, y).unwrap(), Run::default()).unwrap();
        assert_slope(
            gradient.log_gamma,
            |by| mmd(by).unwrap(),
            tolerance,
            &format!("γ of {settings}"),
        );
    }
}

const STATES: [&str; 7] =
    ["linear", "polynomial", "gauss", "laplace", "matern32", "matern52", "rational-quadratic"];

/// Settings for each family, which differ in the state kernel, the basepoint and the normalization.
fn settings(family: Value, state: usize, basepoint: bool, normalize: bool) -> Value {
    let mut all = json!({"state": STATES[state], "basepoint": basepoint, "normalize": normalize});
    if state > 0 {
        all["gamma"] = json!(0.4);
    }
    all.as_object_mut().unwrap().extend(family.as_object().unwrap().clone());
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn truncated(
        depth in 1..8usize,
        order in 1..8usize,
        (state, basepoint, normalize) in (0..7usize, any::<bool>(), any::<bool>()),
        channels in 1..7usize,
        lengths in prop::collection::vec(1..15usize, 4..12),
    ) {
        let family = json!({"depth": depth, "order": order.min(depth)});
        let samples = samples(channels, [&lengths[..2], &lengths[2..]], 1.5);
        check(&settings(family, state, basepoint, normalize), &samples, 1e-6);
    }

    #[test]
    fn untruncated(
        (state, basepoint, normalize) in (0..7usize, any::<bool>(), any::<bool>()),
        channels in 1..4usize,
        lengths in prop::collection::vec(1..12usize, 4..7),
        size in 0.2..2.0,
    ) {
        let family = json!({"kernel": "untruncated", "tolerance": 1e-11});
        let samples = samples(channels, [&lengths[..2], &lengths[2..]], size);
        check(&settings(family, state, basepoint, normalize), &samples, 1e-5);
    }

    #[test]
    fn branched(
        depth in 1..4usize,
        refinement in 1..4usize,
        (state, basepoint) in (0..7usize, any::<bool>()),
        lengths in prop::collection::vec(1..12usize, 4..7),
    ) {
        let family = json!({"kernel": "branched", "depth": depth, "refinement": refinement});
        let samples = samples(2, [&lengths[..2], &lengths[2..]], 0.3);
        check(&settings(family, state, basepoint && state != 1, false), &samples, 1e-6);
    }

    #[test]
    fn low_rank(
        depth in 1..5usize,
        order in 1..5usize,
        (state, basepoint, normalize) in (0..7usize, any::<bool>(), any::<bool>()),
        is_fourier: bool,
        lengths in prop::collection::vec(4..15usize, 4..7),
    ) {
        let mut family = json!({"kernel": "low-rank", "depth": depth, "order": order.min(depth), "rank": 7});
        if is_fourier && state > 1 {
            family["approximation"] = json!("fourier");
        }
        let samples = samples(3, [&lengths[..2], &lengths[2..]], 1.5);
        check(&settings(family, state, basepoint, normalize), &samples, 1e-5);
    }
}

#[test]
fn extrapolated_and_normalized_branched_kernels() {
    for state in [0, 2] {
        let family = json!({"kernel": "branched", "depth": 2, "tolerance": 1e-10});
        check(&settings(family, state, false, true), &samples(2, [&[5, 3], &[4, 6]], 2.0), 1e-4);
    }
}

#[test]
fn flat_kernels_and_transforms() {
    let samples = samples(2, [&[6; 3], &[6; 4]], 1.0);
    for state in 0..STATES.len() {
        check(&settings(json!({"kernel": "flat"}), state, false, true), &samples, 1e-6);
    }
    check(&json!({"lead_lag": true, "lags": 1, "time": true}), &samples, 1e-6);
}

#[test]
fn long_paths_are_gone_over_block_by_block() {
    let families = [
        json!({"depth": 3}),
        json!({"kernel": "untruncated", "tolerance": 1e-10}),
        json!({"kernel": "branched", "depth": 3, "refinement": 2}),
        json!({"kernel": "low-rank", "rank": 5}),
    ];
    // The first grid is recorded whole, and the second is too large for that.
    for lengths in [[&[70, 140][..], &[131, 64]], [&[650, 9], &[700, 20]]] {
        for (family, state) in families.iter().flat_map(|family| [(family, 0), (family, 2)]) {
            let samples = samples(if state == 0 { 30 } else { 2 }, lengths, 0.15);
            let kernel = fitted(&settings(family.clone(), state, true, false), &samples[0]);
            let what = format!("{family} {state} {lengths:?}");
            check_pairs(&kernel, samples.each_ref(), |x, y| Pairs::Between(x, y), 1e-5, &what);
        }
    }
}

#[test]
fn matched_pairs_are_the_diagonal_of_the_matrix_between() {
    let [x, y] = samples(2, [&[4, 9, 2], &[7, 3, 5]], 1.0);
    for family in [
        json!({}),
        json!({"state": "linear", "depth": 2}),
        json!({"kernel": "low-rank", "rank": 4}),
    ] {
        let kernel = fitted(&family, &x);
        let values = |pairs| kernel.evaluate(pairs, Run::default()).unwrap();
        let gap = values(Pairs::Matched(&x, &y)) - values(Pairs::Between(&x, &y)).diagonal();
        assert!(gap.amax() < 1e-12);
        check_pairs(&kernel, [&x, &y], |x, y| Pairs::Matched(x, y), 1e-6, "matched");
        check_pairs(&kernel, [&x, &y], |x, _| Pairs::Diagonal(x), 1e-6, "diagonal");
    }
    let fewer = y.select(&[0]).unwrap();
    let outcome = fitted(&json!({}), &x).evaluate(Pairs::Matched(&x, &fewer), Run::default());
    assert_eq!(outcome, Err(Error::Unmatched(3, 1)));
}

#[test]
fn the_losses_are_the_means_of_their_gram_matrices() {
    let [x, y] = samples(2, [&[8; 11], &[8; 19]], 2.0);
    let families = [
        json!({}),
        json!({"state": "linear"}),
        json!({"kernel": "untruncated"}),
        json!({"kernel": "low-rank"}),
        json!({"kernel": "flat"}),
    ];
    for family in families {
        let kernel = fitted(&family, &x);
        let within = |sample: &Batch| {
            let gram = kernel.gram(sample, Run::default()).unwrap();
            (gram.sum() - gram.trace()) / (sample.len() * (sample.len() - 1)) as f64
        };
        let between =
            |y: &Batch| kernel.evaluate(Pairs::Between(&x, y), Run::default()).unwrap().mean();
        let score = |y: &Batch| within(y) - 2.0 * between(y);
        assert!(
            (kernel.mmd(&x, &y, Run::default()).unwrap() - within(&x) - score(&y)).abs() < 1e-7
        );

        let objective = Objective::score(&x, &y).unwrap().by(Wanted::Y);
        let gradient = kernel.differentiate(&objective, Run::default()).unwrap();
        assert!((gradient.value - score(&y)).abs() < 1e-7 && gradient.x.is_empty());
        let direction = noise(y.values().len(), 4);
        let slope = gradient.y.iter().zip(&direction).map(|(a, b)| a * b).sum();
        assert_slope(slope, |by| score(&moved(&y, &direction, by)), 1e-3, &family.to_string());
    }
}

#[test]
fn a_kernel_of_ones_own_needs_only_its_formula() {
    struct InverseMultiquadric;
    impl VectorKernel for InverseMultiquadric {
        fn argument(&self) -> Argument {
            Argument::SquaredDistance
        }
        fn formula<N: Number>(&self, squared_distance: N) -> N {
            (squared_distance + 1.0).sqrt().recip()
        }
    }
    let kernel = SignatureKernel::new(InverseMultiquadric, 3).unwrap();
    let samples = samples(2, [&[5, 8], &[7, 3]], 3.0);
    check_pairs(&kernel, samples.each_ref(), |x, y| Pairs::Between(x, y), 1e-6, "own");
}

#[test]
fn coinciding_points_have_finite_gradients_and_single_precision_agrees() {
    let x =
        Batch::from_paths(1, [[100.0, 100.0, 101.0, 100.0], [100.0, 101.0, 101.0, 102.5]]).unwrap();
    let y = x.concat(&Batch::from_paths(1, [[100.5, 100.0, 99.0]]).unwrap()).unwrap();
    for state in 2..STATES.len() {
        for family in ["signature", "untruncated", "branched", "low-rank"] {
            let kernel = fitted(&settings(json!({"kernel": family}), state, false, true), &x);
            let double =
                kernel.differentiate(&Objective::mmd(&x, &y).unwrap(), Run::default()).unwrap();
            let [x, y] = [&x, &y].map(|sample| sample.cast::<f32>().unwrap());
            let single =
                kernel.differentiate(&Objective::mmd(&x, &y).unwrap(), Run::default()).unwrap();
            for (&a, b) in single.y.iter().zip(double.y) {
                assert!((f64::from(a) - b).abs() < 1e-3, "{family} {state}: {a} is not {b}");
            }
        }
    }
}

#[test]
fn the_thread_count_changes_no_digit() {
    let [x, y] = samples(3, [&[30; 20], &[25; 27]], 2.0);
    for family in [json!({}), json!({"kernel": "untruncated"}), json!({"kernel": "low-rank"})] {
        let kernel = fitted(&family, &x);
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| kernel.differentiate(&Objective::mmd(&x, &y).unwrap(), Run::default()))
        };
        assert_eq!(on(1).unwrap(), on(5).unwrap());
    }
}
