//! Every sort of summary, on one path where its value can be worked out by hand.

use sigmoments_bank::Bank;
use sigmoments_bank::summary::Variant;
use sigmoments_path::{Batch, Missing};
use sigmoments_run::Run;

/// Channel 0 repeats the steps 3, −1, −1, −1 three times from 10. Channel 1 takes the same steps,
/// doubled and one step later, from 0.
fn path() -> Batch {
    let points = (0..13).flat_map(|i| [[10., 13., 12., 11.][i % 4], [0., -2., 4., 2.][i % 4]]);
    Batch::from_paths(2, [points.collect::<Vec<f64>>()]).unwrap()
}

/// The same with a last gap of 13 in place of 1, and one value that was filled in.
fn unevenly_sampled() -> Batch {
    let times = (0..13).map(|i| if i == 12 { 24.0 } else { f64::from(i) }).collect();
    let missing =
        Missing { filled: (0..26).map(|place| place == 4).collect(), skipped: vec![0; 13] };
    path().with_times(times).unwrap().with_missing(missing).unwrap()
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn cosine(a: &[f64], b: &[f64]) -> f64 {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt()
}

/// The correlation of follower(t) with Σ 0.8^(k − 1) leader(t − k).
fn after_recent(leader: &[f64], follower: &[f64]) -> f64 {
    let recent = |t: usize| (1..=t).map(|k| 0.8f64.powi(k as i32 - 1) * leader[t - k]).sum::<f64>();
    cosine(&(0..12).map(recent).collect::<Vec<_>>(), follower)
}

#[test]
fn every_summary_has_its_known_value() {
    let root_3 = 3f64.sqrt();
    // The steps have mean 0 and variance 3. Their sizes, standardized, are the same numbers.
    let shocks = [3., -1., -1., -1.].map(|step| step / root_3).repeat(3);
    let later = [-1., 3., -1., -1.].map(|step| step / root_3).repeat(3);
    let centred = |channel: usize| {
        let level = mean(path().path(0).channel(channel));
        path().path(0).channel(channel).map(|value| value - level).collect::<Vec<f64>>()
    };
    let own = centred(0);
    let other = centred(1);
    let dispersion = mean(own.iter().map(|value| value * value)).sqrt();
    // The channels' steps have a correlation of −1/3, which a lead is measured beyond.
    let beyond = |with_follower: f64, with_leader: f64| {
        (with_follower + with_leader / 3.0) / (8.0f64 / 9.0).sqrt()
    };
    let about_mean = |values: &[f64]| {
        let centre = mean(values.iter().copied());
        values.iter().map(|value| value - centre).collect::<Vec<f64>>()
    };
    let [before, after] = [&own[..12], &own[1..]].map(about_mean);
    let distances = about_mean(&own[..12].iter().map(|value| value.abs()).collect::<Vec<_>>());
    let memory = cosine(&before, &after);
    let bend = (cosine(&distances, &after) - memory * cosine(&distances, &before))
        / (1.0 - memory * memory).sqrt();
    // The usual gap is 2, so eleven steps take half of it and the last 6.5 times. There is no drift.
    let scaled: Vec<f64> =
        (0..12).map(|t| root_3 * shocks[t] / if t < 11 { 0.5f64 } else { 6.5 }.sqrt()).collect();
    let volatility_at_the_usual_gap =
        mean(about_mean(&scaled).iter().map(|step| step * step)).sqrt();

    let single = Variant::Single;
    let first_four = Variant::Stretch { first: 0, width: 4 };
    let uneven = [
        ("duration", single, 24.0),
        ("lateness", single, (66.0 + 24.0) / 24.0 / 13.0),
        ("irregularity", single, (11.0f64).sqrt() / 2.0),
        ("missing", single, 1.0 / 13.0),
        ("volatility", single, volatility_at_the_usual_gap),
    ];
    let even = [
        ("length", single, 13.0),
        ("start", single, 10.0),
        ("trend", single, 0.0),
        ("level", single, 148.0 / 13.0),
        ("highest", single, 13.0),
        ("lowest", single, 10.0),
        ("dispersion", single, dispersion),
        ("volatility", single, root_3),
        ("kurtosis", single, 7.0 / 3.0),
        ("skewness", single, 2.0 / root_3),
        ("next step", single, -9.0 / 33.0),
        ("reversion", single, -cosine(&own[..12], &shocks)),
        ("clustering", single, after_recent(&shocks, &shocks)),
        ("leverage", single, after_recent(&shocks, &shocks)),
        ("level effect", single, mean((0..12).map(|t| own[t] / dispersion * shocks[t]))),
        ("autocorrelation", Variant::Lag(4), 1.0),
        ("variance ratio", Variant::Lag(4), 0.0),
        ("cycle", Variant::Cycle { cycles: 3, span: 12 }, 4.0),
        ("correlation", single, -1.0 / 3.0),
        ("joint size", single, -1.0 / 3.0),
        ("bend", single, bend),
        ("repeats", single, 0.0),
        ("lead", Variant::Lag(1), beyond(1.0, -9.0 / 33.0)),
        (
            "slow lead",
            single,
            beyond(after_recent(&shocks, &later), after_recent(&shocks, &shocks)),
        ),
        ("pull", single, beyond(cosine(&own[..12], &later), cosine(&own[..12], &shocks))),
        ("joint level", single, cosine(&own, &other)),
        ("stretch level", first_four, 11.5),
        ("stretch height", first_four, 11.5 - 148.0 / 13.0),
        ("stretch activity", Variant::Part { part: 0, parts: 2 }, 10.0 / 9.0),
        ("largest fall", single, 1.0),
        ("largest rise", single, 3.0),
        ("drawdown", single, 3.0),
    ];

    for (path, known) in [(path(), &even[..]), (unevenly_sampled(), &uneven)] {
        let (bank, measured) = Bank::fit_summaries(&path, Run::default()).unwrap();
        for &(key, variant, expected) in known {
            let mut summaries = bank.summaries().iter().enumerate();
            let (index, summary) = summaries
                .find(|(_, own)| (own.descriptor.key, own.variant) == (key, variant))
                .unwrap();
            let found = summary.in_own_units(bank.standard(), measured.values.of(index)[0]);
            assert!((found - expected).abs() < 1e-12, "{key}: {found}, and not {expected}");
        }
        for summary in bank.summaries() {
            let key = summary.descriptor.key;
            assert!(even.iter().chain(&uneven).any(|own| own.0 == key), "{key} has no known value");
        }
    }
}
