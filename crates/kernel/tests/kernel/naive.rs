use crate::{assert_close, gram, walks};
use proptest::collection::vec;
use proptest::proptest;
use proptest::test_runner::{Config, RngSeed};
use sigmoments_kernel::{DMatrix, LowRankKernel, MomentKernel, Pairs, PathKernel, SignatureKernel};
use sigmoments_normalization::Normalization;
use sigmoments_path::{Batch, Path};
use sigmoments_run::Run;
use sigmoments_signature::Scheme;
use sigmoments_simd::Level;
use sigmoments_state::{State, StateKernel};

/// The linear kernel in a form that always takes the recursion.
const LINEAR_BY_RECURSION: State = State::Polynomial { gamma: 1.0, offset: 0.0, degree: 1 };

fn textbook(state: State, a: &[f64], b: &[f64]) -> f64 {
    let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
    let r = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
        * state.gamma().unwrap_or(1.0).sqrt();
    match state {
        State::Linear => dot,
        State::Polynomial { gamma, offset, degree } => (gamma * dot + offset).powi(degree as i32),
        State::Gauss { .. } => (-r * r).exp(),
        State::Laplace { .. } => (-r).exp(),
        State::Matern32 { .. } => (1.0 + 3f64.sqrt() * r) * (-(3f64.sqrt()) * r).exp(),
        State::Matern52 { .. } => {
            (1.0 + 5f64.sqrt() * r + 5.0 * r * r / 3.0) * (-(5f64.sqrt()) * r).exp()
        }
        State::RationalQuadratic { shape, .. } => (1.0 + r * r / shape).powf(-shape),
    }
}

/// The order-1 kernel from whole grids of prefix sums.
fn naive(state: State, depth: usize, basepoint: bool, x: Path<'_>, y: Path<'_>) -> f64 {
    let origin = usize::from(basepoint);
    let kappa = DMatrix::from_fn(x.len() + origin, y.len() + origin, |i, j| {
        if i < origin || j < origin {
            0.0
        } else {
            textbook(state, x.point(i - origin), y.point(j - origin))
        }
    });
    let mut below = kappa.map(|_| 1.0);
    for _ in 0..depth {
        let mut sums = kappa.map(|_| 1.0);
        for (i, j) in (1..kappa.nrows()).flat_map(|i| (1..kappa.ncols()).map(move |j| (i, j))) {
            let delta =
                kappa[(i, j)] - kappa[(i - 1, j)] - kappa[(i, j - 1)] + kappa[(i - 1, j - 1)];
            sums[(i, j)] = sums[(i - 1, j)] + sums[(i, j - 1)] - sums[(i - 1, j - 1)]
                + delta * below[(i - 1, j - 1)];
        }
        below = sums;
    }
    below[below.len() - 1]
}

#[test]
fn every_state_kernel_level_and_float_matches_a_naive_loop() {
    let gamma = 0.7;
    let states = [
        State::Linear,
        State::Polynomial { gamma, offset: 0.5, degree: 3 },
        State::Gauss { gamma },
        State::Laplace { gamma },
        State::Matern32 { gamma },
        State::Matern52 { gamma },
        State::RationalQuadratic { gamma, shape: 2.0 },
        State::RationalQuadratic { gamma, shape: 0.6 },
    ];
    let ragged = walks(9, &[1, 2, 70, 3, 4, 5, 65, 9, 8, 2, 17, 30, 1, 12, 6, 7, 11, 10], 0.3);
    let few_and_long = walks(9, &[260, 195], 0.3);
    for (index, state) in states.into_iter().enumerate() {
        for (batch, basepoint) in
            [(&ragged, false), (&ragged, true), (&few_and_long, index % 2 == 0)]
        {
            let depth = 8 - index;
            let expected = DMatrix::from_fn(batch.len(), batch.len(), |i, j| {
                naive(state, depth, basepoint, batch.path(i), batch.path(j))
            });
            let kernel = SignatureKernel::new(state, depth)
                .unwrap()
                .with_order(1)
                .unwrap()
                .with_normalization(None)
                .with_basepoint(basepoint);
            for level in Level::available() {
                assert_close(&level.scope(|| gram(&kernel, batch)), &expected, 1e-10);
                let singles = level
                    .scope(|| kernel.gram(&batch.cast::<f32>().unwrap(), Run::default()))
                    .unwrap();
                assert_close(&singles.map(f64::from), &expected, 1e-3);
            }
        }
    }
}

#[test]
fn a_long_path_shared_among_lanes_and_threads_matches_a_naive_loop() {
    let long = walks(3, &[3300], 0.5);
    let short = walks(3, &[150], 0.5);
    for (x, y) in [(&long, &short), (&short, &long)] {
        for (state, basepoint) in
            [(State::Gauss { gamma: 0.7 }, true), (LINEAR_BY_RECURSION, false)]
        {
            let expected =
                DMatrix::from_element(1, 1, naive(state, 3, basepoint, x.path(0), y.path(0)));
            let kernel = SignatureKernel::new(state, 3).unwrap().with_order(1).unwrap();
            let kernel = kernel.with_normalization(None).with_basepoint(basepoint);
            for level in Level::available() {
                let found = level.scope(|| kernel.evaluate(Pairs::Between(x, y), Run::default()));
                assert_close(&found.unwrap(), &expected, 1e-9);
            }
        }
    }
}

#[test]
fn the_recursion_matches_explicit_tensors_at_every_order() {
    let batch = walks(2, &[6, 1, 9, 2, 70, 5], 1.5);
    for (depth, order) in (1..=6).flat_map(|depth| (1..=depth).map(move |order| (depth, order))) {
        let scheme = Scheme::new(2, depth).unwrap().with_order(order).unwrap();
        let tensor = |i| {
            Normalization::default()
                .apply(scheme.signature(batch.path(i).values()).unwrap())
                .unwrap()
        };
        for (state, level) in [State::Linear, LINEAR_BY_RECURSION]
            .into_iter()
            .flat_map(|state| Level::available().into_iter().map(move |level| (state, level)))
        {
            let kernel = SignatureKernel::new(state, depth).unwrap().with_order(order).unwrap();
            let levels =
                level.scope(|| kernel.levels(Pairs::Within(&batch), Run::default())).unwrap();
            for (below, found) in levels.iter().enumerate() {
                let expected = DMatrix::from_fn(6, 6, |i, j| {
                    tensor(i).level_inner_products(&tensor(j)).unwrap()[below + 1]
                });
                assert_close(found, &expected, 1e-11);
            }
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_shape_and_depth_matches_a_naive_loop(
        channels in 1..12usize,
        lengths in vec(1..80usize, 1..12),
        depth in 1..13usize,
        basepoint: bool,
    ) {
        let batch = walks(channels, &lengths, 0.5);
        let state = State::Gauss { gamma: 0.7 };
        let expected = DMatrix::from_fn(batch.len(), batch.len(), |i, j| naive(state, depth, basepoint, batch.path(i), batch.path(j)));
        let kernel = SignatureKernel::new(state, depth).unwrap().with_order(1).unwrap();
        let kernel = kernel.with_normalization(None).with_basepoint(basepoint);
        for level in Level::available() {
            assert_close(&level.scope(|| gram(&kernel, &batch)), &expected, 1e-10);
        }
    }

    #[test]
    fn features_multiply_to_their_inner_products(rows in 1..450usize, columns in 1..60usize, rank in 1..20usize) {
        let (x, y) = (walks(2, &vec![3; rows], 1.0), walks(2, &vec![4; columns], 1.0));
        let kernel = LowRankKernel::linear(2, 2, rank, 1).unwrap();
        let [left, right] = [&x, &y].map(|sample| kernel.feature_matrix(sample, Run::default()).unwrap());
        for level in Level::available() {
            let product = |pairs| level.scope(|| kernel.evaluate(pairs, Run::default())).unwrap();
            assert_close(&product(Pairs::Within(&x)), &(&left * left.transpose()), 1e-12);
            assert_close(&product(Pairs::Between(&x, &y)), &(&left * right.transpose()), 1e-12);
        }
    }
}

#[test]
fn blocks_and_the_diagonal_are_parts_of_a_symmetric_positive_matrix() {
    let batch = walks(3, &(0..61).map(|i| 1 + i % 13).collect::<Vec<_>>(), 2.0);
    let (x, y) = (
        batch.select(&(0..7).collect::<Vec<_>>()).unwrap(),
        batch.select(&(7..61).collect::<Vec<_>>()).unwrap(),
    );
    for state in [State::Linear, State::Gauss { gamma: 1.0 }] {
        let kernel = SignatureKernel::new(state, 3).unwrap();
        let whole = gram(&kernel, &batch);
        assert_eq!(whole, whole.transpose());
        assert!(whole.symmetric_eigenvalues().min() > -1e-10);
        let part = |pairs| kernel.evaluate(pairs, Run::default()).unwrap();
        assert_close(&part(Pairs::Between(&x, &y)), &whole.view((0, 7), (7, 54)).into(), 1e-12);
        assert_close(
            &part(Pairs::Diagonal(&batch)),
            &DMatrix::from_fn(61, 1, |i, _| whole[(i, i)]),
            1e-12,
        );
    }
}

#[test]
fn a_kernel_on_letters_is_the_linear_kernel_on_indicators() {
    struct SameLetter;
    impl StateKernel for SameLetter {
        type State = u8;
        fn between(&self, a: &u8, b: &u8) -> f64 {
            f64::from(a == b)
        }
    }
    let words: Vec<Vec<u8>> =
        ["abcab", "c", "bbacca", "ab", "cabba"].map(|word| word.into()).into();
    let indicators = words.iter().map(|word| {
        word.iter()
            .flat_map(|letter| b"abc".map(|other| f64::from(other == *letter)))
            .collect::<Vec<_>>()
    });
    let expected = gram(
        &SignatureKernel::new(State::Linear, 3).unwrap().with_basepoint(true),
        &Batch::from_paths(3, indicators).unwrap(),
    );
    let found = SignatureKernel::new(SameLetter, 3)
        .unwrap()
        .with_basepoint(true)
        .gram(&words, Run::default());
    assert_close(&found.unwrap(), &expected, 1e-12);
}

#[test]
fn the_moment_kernel_is_a_power_series() {
    let states = Batch::from_paths(2, [[0.3, -1.0], [2.0, 0.5]]).unwrap();
    let state = State::Gauss { gamma: 0.2 };
    let kappa = textbook(state, states.path(0).values(), states.path(1).values());
    let kernel = MomentKernel::new(state, 3).unwrap();
    assert!(
        (gram(&kernel, &states)[(0, 1)]
            - (1.0 + kappa + kappa.powi(2) / 4.0 + kappa.powi(3) / 36.0))
            .abs()
            < 1e-14
    );
    assert!(kernel.gram(&walks(2, &[2], 1.0), Run::default()).is_err());
}
