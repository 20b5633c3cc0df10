//! Each gradient, along a random direction, against dual numbers or central differences.

use num_dual::Dual64;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use sigmoments_normalization::Normalization;
use sigmoments_path::{Batch, Rebase, Transforms};
use sigmoments_run::Run;
use sigmoments_signature::{Error, Integral, Scheme, Trees, Words, log_signature_gradient};
use sigmoments_simd::Level;
use sigmoments_tensor::{Coordinates, LyndonBasis};

fn noise(purpose: &str, count: usize) -> Vec<f64> {
    let mut stream = sigmoments_run::stream(count as u64, purpose, 0);
    (0..count).map(|_| stream.random_range(-1.0..1.0)).collect()
}

fn walks(channels: usize, lengths: &[usize], size: f64) -> Batch {
    let mut values = noise("steps", lengths.iter().sum::<usize>() * channels);
    let step = size / (*lengths.iter().max().unwrap() as f64).sqrt();
    (channels..values.len()).for_each(|i| values[i] = values[i - channels] + step * values[i]);
    Batch::new(values, channels, lengths.iter().copied()).unwrap()
}

/// Checks `gradient` at every SIMD level, given the derivative of each result along `direction`.
#[track_caller]
fn assert_adjoint(
    direction: &[f64],
    slopes: &[f64],
    tolerance: f64,
    gradient: impl Fn(&[f64]) -> Vec<f64>,
) {
    let cotangents = noise("cotangents", slopes.len());
    let terms = || slopes.iter().zip(&cotangents).map(|(a, b)| a * b);
    let expected: f64 = terms().sum();
    let size = terms().fold(0.0, f64::hypot);
    for level in Level::available() {
        let gradient = level.scope(|| gradient(&cotangents));
        assert_eq!(gradient.len(), direction.len());
        let found: f64 = gradient.iter().zip(direction).map(|(a, b)| a * b).sum();
        let allowed = tolerance * size + 1e-12;
        assert!((found - expected).abs() <= allowed, "{found} is not {expected} at {level:?}");
    }
}

#[track_caller]
fn against_duals(
    batch: &Batch,
    tolerance: f64,
    function: impl Fn(&[Dual64]) -> Vec<Dual64>,
    gradient: impl Fn(&[f64]) -> Result<Vec<f64>, Error>,
) {
    let direction = noise("direction", batch.values().len());
    let mut duals = batch.values().iter().zip(&direction).map(|(&x, &dx)| Dual64::new(x, dx));
    let results = batch
        .iter()
        .flat_map(|path| function(&duals.by_ref().take(path.values().len()).collect::<Vec<_>>()));
    let slopes: Vec<f64> = results.map(|result| result.eps).collect();
    assert_adjoint(&direction, &slopes, tolerance, |cotangents| gradient(cotangents).unwrap());
}

#[track_caller]
fn against_differences(
    batch: &Batch,
    step: f64,
    function: impl Fn(&Batch) -> Vec<f64>,
    gradient: impl Fn(&[f64]) -> Vec<f64>,
) {
    let direction: Vec<f64> =
        noise("direction", batch.values().len()).iter().map(|x| x * step).collect();
    let [above, below] = [0.5, -0.5].map(|share| {
        let moved = batch.values().iter().zip(&direction).map(|(x, dx)| x + share * dx);
        function(&Batch::new(moved.collect::<Vec<_>>(), batch.channels(), batch.lengths()).unwrap())
    });
    let slopes: Vec<f64> = above.iter().zip(below).map(|(above, below)| above - below).collect();
    assert_adjoint(&direction, &slopes, 1e-6, gradient);
}

fn lengths() -> impl Strategy<Value = Vec<usize>> {
    prop_oneof![prop::collection::vec(1..90usize, 1..20), prop::collection::vec(1..600usize, 1..3)]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn signatures_at_every_order(channels in 1..5usize, depth in 1..6usize, order in 1..6usize, lengths in lengths()) {
        let scheme = Scheme::new(channels, depth).unwrap().with_order(order.min(depth)).unwrap();
        let batch = walks(channels, &lengths, 1.0);
        let function = |path: &[Dual64]| scheme.signature(path).unwrap().into_vec();
        against_duals(&batch, 1e-11, function, |cotangents| scheme.gradient(&batch, None, cotangents, Run::default()));
        against_duals(&batch, 1e-3, function, |cotangents| {
            let cotangents: Vec<f32> = cotangents.iter().map(|&value| value as f32).collect();
            let gradient = scheme.gradient(&batch.cast()?, None, &cotangents, Run::default())?;
            Ok(gradient.into_iter().map(f64::from).collect())
        });
    }

    #[test]
    fn log_signatures(channels in 1..4usize, depth in 1..6usize, words: bool, lengths in lengths()) {
        let scheme = Scheme::new(channels, depth).unwrap();
        let coordinates = if words { Coordinates::Words } else { Coordinates::Brackets };
        let basis = LyndonBasis::new(scheme.shape(), coordinates).unwrap();
        let batch = walks(channels, &lengths, 1.0);
        let function = |path: &[Dual64]| basis.log(&scheme.signature(path).unwrap()).unwrap();
        against_duals(&batch, 1e-10, function, |cotangents| log_signature_gradient(&basis, &batch, cotangents, Run::default()));
    }

    #[test]
    fn branched_signatures(channels in 1..4usize, nodes in 1..6usize, ito: bool, lengths in lengths()) {
        let trees = Trees::new(channels, nodes).unwrap();
        let integral = if ito { Integral::Ito } else { Integral::Geometric };
        let batch = walks(channels, &lengths, 1.0);
        let function = |path: &[Dual64]| trees.signature(path, integral).unwrap();
        against_duals(&batch, 1e-11, function, |cotangents| trees.gradient(&batch, integral, cotangents, Run::default()));
    }

    #[test]
    fn chosen_words(words in prop::collection::vec(prop::collection::vec(0..3usize, 0..5), 1..9), lengths in lengths()) {
        let scheme = Scheme::new(3, 4).unwrap();
        let chosen = Words::new(3, &words).unwrap();
        let batch = walks(3, &lengths, 1.0);
        let places: Vec<usize> = words.iter().map(|word| scheme.shape().index(word).unwrap()).collect();
        let whole = scheme.signatures(&batch, Run::default()).unwrap();
        let expected: Vec<f64> = whole.iter().flat_map(|row| places.iter().map(|&place| row[place])).collect();
        crate::assert_close(chosen.coefficients(&batch, Run::default()).unwrap().as_slice(), &expected, 1e-12);
        let function = |path: &[Dual64]| {
            let signature = scheme.signature(path).unwrap();
            places.iter().map(|&place| signature.as_slice()[place]).collect()
        };
        against_duals(&batch, 1e-11, function, |cotangents| chosen.gradient(&batch, cotangents, Run::default()));
    }

    #[test]
    fn sliding_windows(depth in 1..4usize, window in 1..250usize, stride in 1..4usize, spare in 1..400usize) {
        let scheme = Scheme::new(2, depth).unwrap();
        let batch = walks(2, &[window + spare, window + 1], 1.0);
        let function = |path: &[Dual64]| {
            let windows = path.windows(2 * window + 2).step_by(2 * stride);
            windows.flat_map(|points| scheme.signature(points).unwrap().into_vec()).collect()
        };
        against_duals(&batch, 1e-10, function, |cotangents| scheme.sliding_gradient(&batch, window, stride, cotangents, Run::default()));
    }

    #[test]
    fn normalized_signatures(depth in 1..5usize, size in prop::sample::select(vec![0.3, 3.0, 50.0, 1e90]), lengths in prop::collection::vec(2..30usize, 1..12)) {
        let scheme = Scheme::new(2, depth).unwrap();
        let batch = walks(2, &lengths, size);
        for normalization in [Normalization::default(), Normalization::new(|s: f64| 2.0 - s.recip())] {
            let function = |batch: &Batch| scheme.normalized_signatures(batch, &normalization, Run::default()).unwrap().into_vec();
            against_differences(&batch, 1e-6 * size, function, |cotangents| {
                scheme.gradient(&batch, Some(&normalization), cotangents, Run::default()).unwrap()
            });
        }
    }

    #[test]
    fn transforms(rebase in 0..3usize, [standardize, lead_lag, time, basepoint]: [bool; 4], lags in 0..3usize) {
        let rebase = [None, Some(Rebase::Subtract), Some(Rebase::Divide)][rebase];
        let transforms = Transforms { rebase, standardize, lead_lag, lags, time, basepoint };
        let batch = walks(2, &[5, 1, 2, 9], 0.1);
        let function = |batch: &Batch| transforms.apply(batch).unwrap().values().to_vec();
        against_differences(&batch, 1e-6, function, |cotangents| transforms.pull_back(&batch, cotangents.to_vec()).unwrap());
    }
}

#[test]
fn signatures_of_every_tile_width() {
    for channels in (5..14).chain([27]) {
        let scheme = Scheme::new(channels, 3).unwrap();
        let batch = walks(channels, &[30, 7, 12], 1.0);
        let function = |path: &[Dual64]| scheme.signature(path).unwrap().into_vec();
        against_duals(&batch, 1e-11, function, |cotangents| {
            scheme.gradient(&batch, None, cotangents, Run::default())
        });
    }
}

#[test]
fn joined_signatures() {
    let scheme = Scheme::new(2, 3).unwrap();
    let factors = Batch::from_paths(1, noise("factors", 60).chunks(30)).unwrap();
    let function = |factors: &Batch| {
        let mut out = vec![0.0; 30];
        let factors = [0, 1].map(|index| factors.path(index).values());
        scheme.join_into(factors, &mut out, Run::default()).unwrap();
        out
    };
    against_differences(&factors, 1e-3, function, |cotangents| {
        let factors = [0, 1].map(|index| factors.path(index).values());
        scheme.join_gradient(factors, cotangents, Run::default()).unwrap().concat()
    });
}

#[test]
fn a_cotangent_that_is_no_number_is_refused() {
    let batch = walks(1, &[4], 1.0);
    let gradient =
        Scheme::new(1, 1).unwrap().gradient(&batch, None, &[0.0, f64::NAN], Run::default());
    assert_eq!(gradient, Err(Error::Gradient));
}
