//! Findings on data whose one cause is known, and differences that only some members see.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;
use sigmoments::path::Missing;
use sigmoments::run::{Stream, stream};
use sigmoments::{Batch, Comparison, Finding, Kind, Run, Settings, Test, compare};

fn normal(stream: &mut Stream) -> f64 {
    stream.sample(StandardNormal)
}

/// `count` paths of one channel, each made by `path`.
fn sample(count: usize, seed: u64, path: impl Fn(&mut Stream) -> Vec<f64>) -> Batch {
    let mut stream = stream(seed, "findings", 0);
    Batch::from_paths(1, (0..count).map(|_| path(&mut stream))).unwrap()
}

fn noise_around(stream: &mut Stream, points: usize, mean: impl Fn(usize) -> f64) -> Vec<f64> {
    (0..points).map(|point| mean(point) + normal(stream)).collect()
}

fn summed(mut steps: Vec<f64>) -> Vec<f64> {
    (1..steps.len()).for_each(|i| steps[i] += steps[i - 1]);
    steps
}

fn holds(finding: &Finding, time: f64, widest: f64) -> bool {
    finding.stretch.is_some_and(|[from, to]| (from..=to).contains(&time) && to - from <= widest)
}

fn of_values(comparison: &Comparison) -> usize {
    comparison.findings.iter().filter(|finding| !finding.kind.is_of_sampling()).count()
}

#[test]
fn both_of_two_bumps_are_told_in_the_datas_own_times() {
    let bumps =
        |point| 1.5 * f64::from((10..16).contains(&point)) - f64::from((60..70).contains(&point));
    let timed = |paths: Batch| {
        let times = (0..paths.points()).map(|point| (point % 80) as f64 * 10.0 - 200.0).collect();
        paths.with_times(times).unwrap()
    };
    let x = timed(sample(60, 1, |stream| noise_around(stream, 80, |_| 0.0)));
    let y = timed(sample(60, 2, |stream| noise_around(stream, 80, bumps)));
    let comparison = compare(&x, &y).unwrap();
    let [first, second] = [&comparison.findings[0], &comparison.findings[1]];
    assert!(holds(first, -70.0, 70.0) && holds(second, 450.0, 120.0), "{comparison}");
    assert!(comparison.findings.iter().all(|own| own.kind == Kind::Stretch), "{comparison}");
    assert!(first.interval[0] < 1.5 && 1.5 < first.interval[1], "{comparison}");
}

#[test]
fn unequal_follow_up_is_compared_at_equal_times() {
    let patient = |rise: f64| {
        move |stream: &mut Stream| {
            let points = stream.random_range(7..40);
            noise_around(stream, points, |point| rise * f64::from(point == 4))
        }
    };
    let comparison = compare(&sample(100, 1, patient(0.0)), &sample(100, 2, patient(2.0))).unwrap();
    assert_eq!(comparison.findings[0].stretch, Some([4.0, 4.0]), "{comparison}");
}

#[test]
fn visits_near_their_schedule_are_on_one_clock() {
    let visits = |rise: f64, seed| {
        let paths = sample(40, seed, |stream| {
            noise_around(stream, 12, |point| rise * f64::from(point == 5))
        });
        let mut jitter = stream(seed, "jitter", 0);
        let times = (0..paths.points())
            .map(|point| 100.0 + (point % 12) as f64 + jitter.random_range(-0.2..0.2));
        let times = times.collect();
        paths.with_times(times).unwrap()
    };
    let comparison = compare(&visits(0.0, 1), &visits(2.0, 2)).unwrap();
    assert!(holds(&comparison.findings[0], 105.0, 1.0), "{comparison}");
}

#[test]
fn lengths_and_missing_values_are_no_difference_in_the_values() {
    let drifting =
        |points| move |stream: &mut Stream| summed(noise_around(stream, points, |_| 0.5));
    let longer = compare(&sample(60, 1, drifting(20)), &sample(60, 2, drifting(50))).unwrap();
    assert_eq!((longer.findings[0].kind, of_values(&longer)), (Kind::Length, 0), "{longer}");

    let gapped = sample(60, 2, |stream| {
        let mut values = drifting(21)(stream);
        (1..20).step_by(2).for_each(|i| values[i] = values[i - 1].midpoint(values[i + 1]));
        values
    });
    let filled = (0..gapped.points()).map(|point| point % 21 % 2 == 1).collect();
    let missing = Missing { filled, skipped: vec![0; gapped.points()] };
    let complete = sample(60, 1, drifting(21));
    let result = compare(&complete, &gapped.with_missing(missing).unwrap()).unwrap();
    assert_eq!((result.findings[0].kind, of_values(&result)), (Kind::Missing, 0), "{result}");
}

#[test]
fn correlation_alone_is_no_lead() {
    let pairs = |correlation: f64, seed| {
        let [a, b] = [seed, seed + 1]
            .map(|seed| sample(1000, seed, |own| summed(noise_around(own, 12, |_| 0.0))));
        let rest = (1.0 - correlation * correlation).sqrt();
        let values =
            a.values().iter().zip(b.values()).flat_map(|(a, b)| [*a, correlation * a + rest * b]);
        Batch::from_array(values.collect::<Vec<_>>(), [1000, 12, 2]).unwrap()
    };
    let comparison = compare(&pairs(0.9, 1), &pairs(0.0, 3)).unwrap();
    assert_eq!(comparison.findings[0].kind, Kind::Correlation);
    assert!(comparison.findings.iter().all(|own| own.kind != Kind::LeadLag), "{comparison}");
}

#[test]
fn what_varies_around_a_shared_curve_is_described() {
    let around = |size: f64| {
        move |stream: &mut Stream| {
            let steps = noise_around(stream, 150, |_| 0.0).into_iter().enumerate();
            summed(steps.map(|(i, step)| size * step + f64::from((70..80).contains(&i))).collect())
        }
    };
    let comparison = compare(&sample(30, 1, around(0.02)), &sample(30, 2, around(0.1))).unwrap();
    let top = &comparison.findings[0];
    assert_eq!(top.kind, Kind::Volatility, "{comparison}");
    assert!((top.x / 0.02 - 1.0).abs() < 0.1 && (top.y / 0.1 - 1.0).abs() < 0.1, "{comparison}");
}

#[test]
fn a_generator_without_crashes_is_caught() {
    let month =
        |stream: &mut Stream| summed([vec![0.0], noise_around(stream, 20, |_| 0.0)].concat());
    let mild = |stream: &mut Stream| loop {
        let path = month(stream);
        if path[20] > -8.0 {
            return path;
        }
    };
    let comparison = compare(&sample(250, 1, month), &sample(2000, 2, mild)).unwrap();
    assert!(comparison.findings.iter().any(|own| own.kind == Kind::Tails), "{comparison}");
}

#[test]
fn a_faint_difference_beside_strong_common_variation_is_seen() {
    let spectrum = |peak: f64| {
        move |stream: &mut Stream| {
            let sizes = [0, 1, 2].map(|_| normal(stream));
            let value = |point: usize| {
                let time = point as f64 / 8.0;
                let common: f64 =
                    (1..).zip(sizes).map(|(k, size)| size * (f64::from(k) * time).sin()).sum();
                common + peak * (0.7 * time).cos() + 1e-3 * normal(stream)
            };
            (0..60).map(value).collect()
        }
    };
    assert!(
        compare(&sample(20, 1, spectrum(0.0)), &sample(20, 2, spectrum(0.2)))
            .unwrap()
            .verdict
            .reject
    );
}

#[test]
fn orders_and_seeds_move_the_p_value_only_by_its_binomial_error() {
    let [x, y] = [1, 2].map(|seed| {
        let values = noise_around(&mut stream(seed, "wide", 0), 20 * 12 * 30, |_| 0.0);
        Batch::from_array(values, [20, 12, 30]).unwrap()
    });
    let p_value = |seed: u64| {
        let mut order: Vec<usize> = (0..20).collect();
        order.shuffle(&mut stream(seed, "order", 0));
        let [x, y] = [&x, &y].map(|own| own.select(&order).unwrap());
        let test = Test::new(Settings { seed, ..Settings::default() });
        test.run(&x, &y, Run::default()).unwrap().verdict.p_value
    };
    let (mean, spread) =
        sigmoments::bank::robust::moments(&(0..12).map(p_value).collect::<Vec<_>>());
    assert!(spread <= 2.0 * (mean * (1.0 - mean) / 999.0).sqrt(), "{mean} ± {spread}");
}
