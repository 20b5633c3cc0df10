//! The default test on awkward samples, and what it says.

use sigmoments::kernel::{
    DMatrix, Error as KernelError, Family, KernelSettings, OwnError, Pairs, PathKernel,
};
use sigmoments::mmd::{Embedding, Statistic, Units};
use sigmoments::path::Rebase;
use sigmoments::process::{Brownian, DependentWalk, Garch, Simulator, Walk, delete_ticks};
use sigmoments::{Batch, Comparison, Direction, Kind, Method, Run, Settings, Test, compare};
use std::f64::consts::TAU;

fn draw(process: impl Simulator, paths: usize, steps: usize, seed: u64) -> Batch {
    process.simulate(paths, steps, seed, Run::default()).unwrap()
}

fn brownian(paths: usize, channels: usize, seed: u64) -> Batch {
    draw(Brownian { channels, ..Brownian::default() }, paths, 20, seed)
}

/// Each value through `change(channel, share of the duration, value)`.
fn changed(batch: &Batch, change: impl Fn(usize, f64, f64) -> f64) -> Batch {
    let points = batch.map_points(batch.channels(), |path, i, out| {
        out.extend(path.point(i).iter().enumerate().map(|(c, &x)| change(c, path.elapsed(i), x)))
    });
    points.unwrap()
}

fn with(settings: Settings, x: &Batch, y: &Batch) -> Comparison {
    Test::new(settings).run(x, y, Run::default()).unwrap()
}

fn kinds(comparison: &Comparison) -> Vec<Kind> {
    comparison.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn units_and_offsets_do_not_move_the_p_value() {
    let (x, y) = (brownian(20, 2, 1), brownian(20, 2, 2));
    for test in [Test::default(), Test::default().in_linear_time()] {
        let p_value = |change: fn(usize, f64, f64) -> f64| {
            test.run(&changed(&x, change), &changed(&y, change), Run::default())
                .unwrap()
                .verdict
                .p_value
        };
        let changes: [fn(usize, f64, f64) -> f64; 6] = [
            |_, _, x| 1e4 + 50.0 * x,
            |_, _, x| 1e-6 * x,
            |_, _, x| x + 1e9,
            |c, _, x| x * [1.0, 1e6][c],
            |_, _, x| 1e150 * x,
            |_, _, x| 1e-150 * x,
        ];
        assert_eq!(changes.map(p_value), [p_value(|_, _, x| x); 6]);
    }
}

#[test]
fn the_thread_count_changes_nothing() {
    let (x, y) = (brownian(60, 2, 1), brownian(70, 2, 2));
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| compare(&x, &y))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn well_separated_samples_get_the_smallest_p_value() {
    for seed in 0..20 {
        let y = changed(&brownian(20, 1, seed + 100), |_, _, x| x + 10.0);
        assert_eq!(
            with(
                Settings { permutations: 99, seed, ..Settings::default() },
                &brownian(20, 1, seed),
                &y
            )
            .verdict
            .p_value,
            0.01
        );
    }
}

#[test]
fn degenerate_samples_are_valid() {
    let same = brownian(1, 2, 1).select(&[0; 12]).unwrap();
    assert_eq!(compare(&same, &same).unwrap().verdict.p_value, 1.0);
    let flat = |paths| Batch::from_paths(1, vec![[3.0; 6]; paths]).unwrap();
    let one_moves =
        flat(4).concat(&Batch::from_paths(1, [[3., 4., 2., 3., 5., 1.]]).unwrap()).unwrap();
    assert_eq!(compare(&flat(5), &one_moves).unwrap().verdict.p_value, 1.0);
    let half_constant =
        |seed, scale: f64| changed(&brownian(30, 2, seed), |c, _, x| [7.0, scale * x][c]);
    assert_eq!(
        compare(&half_constant(1, 1.0), &half_constant(2, 2.0)).unwrap().findings[0]
            .channel
            .as_deref(),
        Some("channel 2")
    );
}

#[test]
fn a_clock_channel_that_differs_by_rounding_is_no_difference() {
    let x = brownian(30, 2, 1);
    let comparison =
        compare(&changed(&x, |c, t, x| [x, t][c]), &changed(&x, |c, t, x| [x, (t + 0.7) - 0.7][c]))
            .unwrap();
    assert!(comparison.verdict.p_value > 0.9, "{comparison}");
}

#[test]
fn a_start_is_found_and_can_be_ignored() {
    let (x, y) = (brownian(30, 1, 1), changed(&brownian(30, 1, 1), |_, _, x| x + 5.0));
    let comparison = compare(&x, &y).unwrap();
    assert_eq!(comparison.findings[0].description, "start of channel 1: 0 in X, 5 in Y");
    assert!(
        !kinds(&comparison).contains(&Kind::Level)
            && comparison.to_string().contains("rebase = subtract"),
        "{comparison}"
    );
    assert!(
        !with(Settings { rebase: Some(Rebase::Subtract), ..Settings::default() }, &x, &y)
            .verdict
            .reject
    );
    let points = |value| Batch::from_paths(1, [[value]; 10]).unwrap();
    assert_eq!(kinds(&compare(&points(0.0), &points(5.0)).unwrap()), [Kind::Start]);
}

#[test]
fn speed_length_and_duration_are_found_and_can_be_ignored() {
    let x = brownian(30, 2, 1);
    let dawdling = Batch::from_paths(
        2,
        x.iter().map(|path| [&path.point(0).repeat(9), path.values()].concat()),
    )
    .unwrap();
    assert_eq!(kinds(&compare(&x, &dawdling).unwrap())[0], Kind::Length);
    assert!(
        !with(Settings { ignore_speed: true, ..Settings::default() }, &x, &dawdling).verdict.reject
    );
    let slow =
        x.clone().with_times((0..x.points()).map(|i| 2.0 * (i % 21) as f64).collect()).unwrap();
    assert_eq!(compare(&x, &slow).unwrap().findings[0].description, "duration: 20 in X, 40 in Y");
    assert!(
        !with(Settings { ignore_times: true, ..Settings::default() }, &x, &slow).verdict.reject
    );
}

#[test]
fn findings_are_in_the_users_units() {
    let prices = |seed, volatility: f64| {
        changed(&brownian(200, 2, seed), |c, _, x| [x, 1e4 + volatility * 20f64.sqrt() * x][c])
    };
    let test = Test::default().with_channel_names(Some(vec!["Volume".into(), "Close".into()]));
    let comparison = test.run(&prices(1, 14.0), &prices(2, 18.0), Run::default()).unwrap();
    let top = &comparison.findings[0];
    assert_eq!((top.name.as_str(), top.direction), ("volatility of Close", Direction::Higher));
    assert!((top.x / 14.0 - 1.0).abs() < 0.07 && (top.y / 18.0 - 1.0).abs() < 0.07, "{comparison}");
}

#[test]
fn the_stretch_where_samples_part_is_found() {
    let bumped = changed(&brownian(60, 1, 2), |_, t, x| x + f64::from((0.58..0.72).contains(&t)));
    let comparison = compare(&brownian(60, 1, 1), &bumped).unwrap();
    let [from, to] = comparison.findings.iter().find_map(|finding| finding.stretch).unwrap();
    assert!(from >= 10.0 && to <= 16.0, "{comparison}");
}

#[test]
fn a_cycle_is_found_with_its_period_whatever_its_phase() {
    let walks = brownian(80, 1, 2);
    let mut path = 0.0;
    let wavy = walks.map_points(1, |walk, i, out| {
        path += f64::from(i == 0);
        let angle = TAU * i as f64 / 5.0 + path;
        out.push(walk.point(i)[0] + 0.15 * (angle.sin() - path.sin()));
    });
    let wavy = wavy.unwrap();
    let findings = compare(&brownian(80, 1, 1), &wavy).unwrap().findings;
    assert!(findings[0].name.contains("cycle of about 5 steps"), "{}", findings[0].name);
    // The first path's power, by a plain Fourier sum.
    let steps = wavy.increments().unwrap().path(0).values().to_vec();
    let sum = |term: &dyn Fn(f64, f64) -> f64| {
        (0..).zip(&steps).map(|(i, &step)| term(TAU * f64::from(i) / 5.0, step)).sum::<f64>()
    };
    let squares = sum(&|_, step| step * step) - sum(&|_, step| step).powi(2) / 20.0;
    let power = sum(&|angle, step| step * angle.cos()).powi(2)
        + sum(&|angle, step| step * angle.sin()).powi(2);
    assert!((findings[0].values[1][0] - power / squares).abs() < 1e-10);
}

#[test]
fn what_follows_from_a_drift_or_a_length_is_folded_into_it() {
    let drifting = changed(&brownian(40, 2, 2), |_, t, x| x + 4.0 * t);
    assert_eq!(kinds(&compare(&brownian(40, 2, 1), &drifting).unwrap()), [Kind::Trend; 2]);
    let walks = |steps, seed| draw(Walk {}, 60, steps, seed);
    assert_eq!(kinds(&compare(&walks(20, 1), &walks(100, 2)).unwrap()), [Kind::Length]);
}

#[test]
fn a_shift_in_a_small_sample_is_not_taken_for_a_spread() {
    let wild = changed(&brownian(100, 1, 2), |_, _, x| 3.0 * x);
    let findings = compare(&brownian(10, 1, 1), &wild).unwrap().findings;
    assert_eq!((findings[0].kind, findings[0].spread), (Kind::Volatility, false));
}

#[test]
fn with_four_paths_a_side_one_plain_difference_is_enough() {
    for seed in 0..10 {
        let y = changed(&brownian(4, 3, seed + 100), |c, _, x| x + [0.0, 0.0, 0.1][c]);
        assert!(compare(&brownian(4, 3, seed), &y).unwrap().verdict.reject);
    }
}

#[test]
fn the_odd_paths_are_the_typical_ones() {
    let y = brownian(30, 1, 2).concat(&changed(&brownian(20, 1, 3), |_, _, x| 5.0 * x)).unwrap();
    assert!(
        compare(&brownian(50, 1, 1), &y)
            .unwrap()
            .typical_y
            .iter()
            .filter(|&&path| path >= 30)
            .count()
            == 3
    );
}

#[test]
fn tiny_samples_say_what_is_possible() {
    let comparison =
        compare(&brownian(3, 1, 1), &changed(&brownian(3, 1, 2), |_, _, x| x + 50.0)).unwrap();
    assert_eq!((comparison.verdict.splits, comparison.verdict.p_value), (20, 0.1));
    assert!(comparison.to_string().contains("No rejection at 5% is possible"));
    assert!(
        compare(&brownian(1, 1, 1), &brownian(9, 1, 2))
            .unwrap_err()
            .to_string()
            .contains("`window`")
    );
}

#[test]
fn the_level_holds_for_unequal_and_ragged_samples() {
    let rejections = |samples: &dyn Fn(u64) -> [Batch; 2]| {
        let rejects = |seed| {
            let [x, y] = samples(2 * seed);
            with(Settings { permutations: 99, seed, ..Settings::default() }, &x, &y).verdict.reject
        };
        (0..200).filter(|&seed| rejects(seed)).count()
    };
    let unequal = rejections(&|seed| {
        [draw(Brownian::default(), 10, 4, seed), draw(Brownian::default(), 1000, 4, seed + 1)]
    });
    let ragged = rejections(&|seed| {
        [seed, seed + 1]
            .map(|seed| delete_ticks(&brownian(15, 1, seed), 18, seed).unwrap().without_times())
    });
    // The 99.9% binomial interval around 5% of 200.
    assert!((2..=21).contains(&unequal) && (2..=21).contains(&ragged), "{unequal} and {ragged}");
}

#[test]
fn many_paths_take_the_linear_route_and_keep_its_power() {
    let comparison =
        compare(&draw(Walk {}, 450, 6, 1), &draw(DependentWalk::default(), 450, 6, 2)).unwrap();
    assert!(
        comparison.verdict.reject
            && comparison.method == Method::LinearTime
            && comparison.to_string().contains("linear-time")
    );
}

#[test]
fn windows_are_permuted_in_blocks_or_as_series() {
    let settings =
        Settings { window: Some(20), rebase: Some(Rebase::Subtract), ..Settings::default() };
    let against = |paths, steps| {
        with(
            settings.clone(),
            &draw(Garch::default(), 1, 400, 1),
            &draw(Garch::default(), paths, steps, 2),
        )
        .verdict
    };
    assert_eq!(against(50, 20).units, Units::Blocks);
    assert_eq!((against(49, 400).units, against(49, 400).splits), (Units::Series, 50));
}

/// Compares a digit that no built-in kernel looks at.
struct SixthDecimal(f64);

impl PathKernel for SixthDecimal {
    fn evaluate(&self, pairs: Pairs<'_, Batch>, run: Run<'_>) -> Result<DMatrix<f64>, KernelError> {
        let digit =
            |batch: &Batch, path| (batch.path(path).point(5)[0] * 1e6).round().rem_euclid(10.0);
        pairs.map(run, |x, i, y, j| self.0 * f64::from(digit(x, i) == digit(y, j)))
    }
}

#[test]
fn a_users_kernel_joins_the_bank_but_its_nan_does_not() {
    let x = brownian(30, 1, 1);
    let rounded = changed(&x, |_, _, x| (x * 1e4).round() / 1e4 + x * 1e-9);
    let outcome = |scale| {
        Test::default().with_kernel(1.0, SixthDecimal(scale)).run(&x, &rounded, Run::default())
    };
    assert!(!compare(&x, &rounded).unwrap().verdict.reject && outcome(1.0).unwrap().verdict.reject);
    assert!(outcome(f64::NAN).is_err() && outcome(f64::INFINITY).is_err());
}

#[test]
fn a_negative_statistic_is_explained() {
    let x = brownian(10, 1, 1);
    let comparison =
        with(Settings { kernel: Some(KernelSettings::default()), ..Settings::default() }, &x, &x);
    assert!(
        comparison.verdict.statistic < 0.0
            && comparison.to_string().contains("because it is unbiased")
    );
    assert!(!comparison.to_string().contains("same"));
}

#[test]
fn a_studentized_statistic_is_not_called_a_squared_mmd() {
    let series = |steps, seed| draw(Walk {}, 9, steps, seed);
    let settings = Settings {
        window: Some(5),
        kernel: Some(KernelSettings::default()),
        ..Settings::default()
    };
    let text = with(settings, &series(20, 1), &series(40, 2)).to_string();
    assert!(text.contains("Whole series") && text.contains("studentized"), "{text}");
    assert!(!text.contains("squared MMD"), "{text}");
}

#[test]
fn a_fitted_kernel_is_used_as_it_was_fitted() {
    let settings =
        KernelSettings { kernel: Family::LowRank, rank: Some(8), ..KernelSettings::default() };
    let kernel = settings.fit(&brownian(10, 1, 3)).unwrap();
    let (x, y) = (brownian(10, 1, 1), brownian(12, 1, 2));
    let gram = kernel.gram(&x.concat(&y).unwrap(), Run::default()).unwrap();
    let expected = Statistic::Unbiased.of(Embedding::Gram(gram.as_view()), 10).unwrap();
    let comparison =
        Test::default().with_fitted_kernel(kernel).run(&x, &y, Run::default()).unwrap();
    assert!((comparison.verdict.statistic - expected).abs() < 1e-12);
}

#[test]
fn a_bad_setting_is_refused_before_any_work() {
    let no_work = |progress: sigmoments::run::Progress| panic!("{} began", progress.stage);
    let settings =
        Settings { alpha: 5.0, kernel: Some(KernelSettings::default()), ..Settings::default() };
    let outcome =
        Test::new(settings).run(&brownian(9, 1, 1), &brownian(9, 1, 2), Run::watched(&no_work));
    assert!(outcome.unwrap_err().to_string().contains("alpha"));
}

struct Failing;

impl PathKernel for Failing {
    fn evaluate(&self, _: Pairs<'_, Batch>, _: Run<'_>) -> Result<DMatrix<f64>, KernelError> {
        Err(OwnError::new(std::fmt::Error).into())
    }
}

#[test]
fn a_users_kernel_can_return_its_own_error() {
    let test = Test::default().with_kernel(1.0, Failing);
    let error = test.run(&brownian(9, 1, 1), &brownian(9, 1, 2), Run::default()).unwrap_err();
    assert!(sigmoments::run::cause::<std::fmt::Error>(&error).is_some());
}
