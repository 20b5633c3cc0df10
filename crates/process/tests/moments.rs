//! Each simulator against its known moments.

use sigmoments_path::Batch;
use sigmoments_process::*;
use sigmoments_run::Run;
use sigmoments_signature::{Integral, Scheme, brownian_expected_signature};

const PATHS: usize = 40_000;

fn sample(process: impl Simulator, steps: usize) -> Batch {
    process.simulate(PATHS, steps, 1, Run::default()).unwrap()
}

/// The mean is within four and a half standard errors of `expected`.
#[track_caller]
fn assert_mean(values: impl Iterator<Item = f64> + Clone, expected: f64) {
    let count = values.clone().count() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let error = values.map(|value| (value - mean).powi(2)).sum::<f64>().sqrt() / count;
    assert!((mean - expected).abs() <= 4.5 * error + 1e-12, "{mean} ± {error} is not {expected}");
}

#[track_caller]
fn assert_moment(batch: &Batch, of: impl Fn(&[f64]) -> f64, expected: f64) {
    assert_mean(batch.iter().map(|path| of(path.values())), expected);
}

#[test]
fn the_walks_share_covariances_but_not_third_moments() {
    for (batch, third) in [(sample(Walk {}, 7), 0.0), (sample(DependentWalk::default(), 7), 1.0)] {
        assert_moment(&batch, |x| x[7], 0.0);
        assert_moment(&batch, |x| x[5] * x[7], 5.0);
        assert_moment(&batch, |x| (x[4] - x[3]) * (x[5] - x[4]) * (x[6] - x[5]), third);
    }
}

#[test]
fn the_signal_circles_its_origin() {
    let batch = sample(Signal::default(), 40);
    assert_moment(&batch, |x| x[0] - x[4], 1.6);
    assert_moment(&batch, |x| (x[0] - x[8]).powi(2), 0.5);
    assert_moment(&batch, |x| x[1] * x[5], 25.0);
}

#[test]
fn deleted_ticks_are_uniform_and_keep_their_times() {
    let line = Batch::from_paths(1, vec![[0., 1., 2., 3., 4., 5., 6.]; PATHS]).unwrap();
    let thinned = delete_ticks(&line, 4, 1).unwrap();
    assert_eq!(thinned.times(), Some(thinned.values()));
    assert_moment(&thinned, |x| x.len() as f64, 5.0);
    assert_moment(&thinned, |x| x.iter().sum::<f64>() / x.len() as f64, 3.0);
}

#[test]
fn brownian_motion() {
    let batch = sample(
        Brownian { channels: 3, correlation: -0.4, drift: 0.5, volatility: 2.0, horizon: 2.0 },
        4,
    );
    assert_moment(&batch, |x| x[12], 1.0);
    assert_moment(&batch, |x| x[13] * x[13], 9.0);
    assert_moment(&batch, |x| x[12] * x[14], 1.0 - 3.2);
}

#[test]
fn fractional_brownian_motion() {
    for (hurst, steps) in [(0.1, 10), (0.8, 8), (0.4, 1)] {
        let batch = sample(FractionalBrownian { hurst, volatility: 1.5, horizon: 2.0 }, steps);
        let variance =
            |points: usize| 2.25 * (2.0 * points as f64 / steps as f64).powf(2.0 * hurst);
        for early in [1, steps.div_ceil(2), steps] {
            assert_moment(
                &batch,
                |x| x[early] * x[steps],
                (variance(early) + variance(steps) - variance(steps - early)) / 2.0,
            );
        }
    }
}

#[test]
fn ornstein_uhlenbeck_exactly_and_as_a_users_equation() {
    let equation = Sde {
        start: vec![3.0],
        noises: 2,
        drift: |_, x: &[f64], out: &mut [f64]| out[0] = 2.0 * (1.0 - x[0]),
        diffusion: |_, _: &[f64], out: &mut [f64]| out.copy_from_slice(&[0.6, 0.8]),
        horizon: 1.0,
        substeps: 200,
    };
    for batch in [
        sample(OrnsteinUhlenbeck { start: 3.0, mean: 1.0, rate: 2.0, ..Default::default() }, 2),
        sample(equation, 2),
    ] {
        let mean = 1.0 + 2.0 * (-2f64).exp();
        assert_moment(&batch, |x| x[2], mean);
        assert_moment(&batch, |x| (x[2] - mean).powi(2), (1.0 - (-4f64).exp()) / 4.0);
    }
}

#[test]
fn arma_starts_stationary() {
    let phi = 0.9;
    let theta = 0.4;
    let batch = sample(
        Arma { ar: vec![phi], ma: vec![theta], freedom: Some(8.0), ..Default::default() },
        1,
    );
    assert_moment(
        &batch,
        |x| x[0] * x[0],
        (1.0 + 2.0 * phi * theta + theta * theta) / (1.0 - phi * phi),
    );
    assert_moment(&batch, |x| x[0] * x[1], (1.0 + phi * theta) * (phi + theta) / (1.0 - phi * phi));
}

#[test]
fn garch_starts_stationary() {
    let alpha = 0.15;
    let beta = 0.6f64;
    let batch = sample(Garch { alpha, beta, volatility: 1.0, ..Default::default() }, 2);
    let rest = 1.0 - (alpha + beta).powi(2);
    let kurtosis = 3.0 * rest / (rest - 2.0 * alpha * alpha);
    let correlation =
        alpha * (1.0 - alpha * beta - beta * beta) / (1.0 - 2.0 * alpha * beta - beta * beta);
    assert_moment(&batch, |x| x[2] * x[2], 2.0);
    assert_moment(&batch, |x| x[1].powi(4), kurtosis);
    assert_moment(&batch, |x| (x[1] * (x[2] - x[1])).powi(2), 1.0 + correlation * (kurtosis - 1.0));
}

#[test]
fn prices() {
    let gbm =
        sample(GeometricBrownian { start: 2.0, drift: 0.1, volatility: 0.3, horizon: 1.0 }, 3);
    assert_moment(&gbm, |x| x[3], 2.0 * 0.1f64.exp());
    assert_moment(&gbm, |x| x[3] * x[3], 4.0 * 0.29f64.exp());

    let jumps = sample(JumpDiffusion { intensity: 5.0, drift: 0.1, ..Default::default() }, 3);
    let log_mean = 0.1 - 0.02 - 5.0 * (-0.045f64).exp_m1() - 0.25;
    assert_moment(&jumps, |x| x[3], 0.1f64.exp());
    assert_moment(&jumps, |x| (x[3].ln() - log_mean).powi(2), 0.04 + 5.0 * 0.0125);

    let heston = sample(Heston { variance: 0.5, drift: 0.1, ..Default::default() }, 4);
    let total_variance = 0.04 + 0.46 * (1.0 - (-2f64).exp()) / 2.0;
    assert_moment(&heston, |x| x[4], 0.1f64.exp());
    assert_moment(&heston, |x| x[4].ln(), 0.1 - total_variance / 2.0);
}

#[test]
fn the_mean_brownian_signature_is_the_closed_form() {
    let scheme = Scheme::new(2, 4).unwrap();
    let expected = brownian_expected_signature(scheme.shape(), &[1.0, 0.5, 0.5, 1.0]).unwrap();
    let paths = sample(Brownian { channels: 2, correlation: 0.5, ..Default::default() }, 200);
    let signatures = scheme.signatures(&paths, Run::default()).unwrap();
    for (word, &value) in expected.as_slice().iter().enumerate() {
        assert_mean(signatures.iter().map(|row| row[word]), value);
    }
    assert!((signatures.mean()[3] - 0.5).abs() < 0.02);
}

#[test]
fn rough_lifts_have_levys_area_and_their_own_diagonal() {
    for (integral, diagonal) in [(Integral::Geometric, 0.5), (Integral::Ito, 0.0)] {
        for steps in [1, 3] {
            let paths = brownian_rough_paths(PATHS, steps, 2, integral, 1, Run::default()).unwrap();
            let levels: Vec<Vec<f64>> =
                paths.iter().map(|path| path.signature(2).unwrap().level(2).to_vec()).collect();
            assert_mean(levels.iter().map(|level| level[0]), diagonal);
            // Lévy: the area has the characteristic function 1/cosh(u/2).
            for u in [1.0f64, 4.0] {
                assert_mean(
                    levels.iter().map(|level| (u * (level[1] - level[2]) / 2.0).cos()),
                    1.0 / (u / 2.0).cosh(),
                );
            }
        }
    }
}

#[test]
fn a_path_depends_on_the_seed_and_its_number_alone() {
    for process in Process::all() {
        let draw = |paths, seed| process.simulate(paths, 20, seed, Run::default()).unwrap();
        assert_eq!(draw(3, 5).path(2), draw(2000, 5).path(2));
        assert_ne!(draw(3, 5), draw(3, 6));
    }
}

#[test]
fn bad_parameters_are_errors() {
    let message = |process: &dyn Simulator, paths| {
        process.simulate(paths, 10, 1, Run::default()).unwrap_err().to_string()
    };
    assert!(
        message(&FractionalBrownian { hurst: f64::NAN, ..Default::default() }, 1).contains("Hurst")
    );
    assert!(message(&Arma { ar: vec![1.0], ..Default::default() }, 1).contains("stationary"));
    assert!(
        message(&GeometricBrownian { drift: 1e9, ..Default::default() }, 1).contains("not finite")
    );
    assert!(message(&Walk {}, usize::MAX).contains("would take"));
}
