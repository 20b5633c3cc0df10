use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand::seq::SliceRandom;
use sigmoments_bank::{Bank, DMatrix, Error, Route};
use sigmoments_path::Batch;
use sigmoments_run::{Run, stream};

/// Ragged random walks. Coin tosses give ties, which an order-dependent rule would break unevenly.
fn walks(paths: usize, channels: usize, tossed: bool, seed: u64) -> Batch {
    let mut stream = stream(seed, "walks", 0);
    let paths = (0..paths).map(|_| {
        let mut values = vec![0.0; stream.random_range(1..30) * channels];
        for i in channels..values.len() {
            let step: f64 = stream.random_range(-1.0..1.0);
            values[i] = values[i - channels] + if tossed { step.signum() } else { step };
        }
        values
    });
    Batch::from_paths(channels, paths).unwrap()
}

/// The Gram matrix of every part of every member, and of the summaries' scores.
fn grams(bank: &Bank, paths: &Batch) -> Vec<DMatrix<f64>> {
    let measured = bank.measure(paths, Run::default()).unwrap();
    let scores = measured.scores(bank.aspects(), Run::default()).unwrap();
    let mut grams = vec![&scores * scores.transpose()];
    for member in bank.members() {
        let outcome = member.embed(&measured, Run::default(), |part| {
            grams.push(if part.is_gram {
                part.matrix.into()
            } else {
                part.matrix * part.matrix.transpose()
            });
            Ok::<_, Error>(())
        });
        outcome.unwrap();
    }
    grams
}

/// The largest difference between `found` and the rows and columns `order` of `expected`.
fn distance(found: &[DMatrix<f64>], expected: &[DMatrix<f64>], order: &[usize]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let distances = found.iter().zip(expected).map(|(found, expected)| {
        (found - expected.select_rows(order).select_columns(order)).amax() / (1.0 + expected.amax())
    });
    distances.fold(0.0, f64::max)
}

fn fit(paths: &Batch, linear: bool) -> Bank {
    let route = if linear { Route::LinearTime } else { Route::Gram };
    Bank::fit(paths, route, 3, Run::default()).unwrap().0
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_the_paths_changes_nothing(count in 4usize..20, channels in 1usize..4, tossed: bool, linear: bool, seed: u64) {
        let paths = walks(count, channels, tossed, seed);
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut stream(seed, "order", 0));
        let shuffled = paths.select(&order).unwrap();
        let found = grams(&fit(&shuffled, linear), &shuffled);
        prop_assert!(distance(&found, &grams(&fit(&paths, linear), &paths), &order) < 1e-6);
    }

    #[test]
    fn a_stored_bank_embeds_each_new_path_on_its_own(channels in 1usize..4, linear: bool, seed: u64) {
        let bank = fit(&walks(10, channels, false, seed), linear);
        let stored = Bank::from_json(&bank.to_json()).unwrap();
        prop_assert_eq!(&stored, &bank);
        let new = walks(7, channels, false, seed ^ 1);
        let found = grams(&stored, &new.select(&[5, 2]).unwrap());
        prop_assert!(distance(&found, &grams(&bank, &new), &[5, 2]) < 1e-9);
    }
}

#[test]
fn what_cannot_be_opened_or_applied_is_an_error() {
    let bank = fit(&walks(5, 2, false, 1), true);
    let text = bank.to_json();
    let opened = |from: &str, to: &str| Bank::from_json(&text.replacen(from, to, 1));
    assert_eq!(opened(r#""format":2"#, r#""format":3"#), Err(Error::LaterFormat(3)));
    assert!(matches!(opened(r#""channels":[0,0]"#, r#""channels":[0,7]"#), Err(Error::Damaged(_))));
    assert!(bank.measure(&walks(5, 3, false, 1), Run::default()).is_err());
}

#[test]
fn a_bank_in_format_1_opens_with_its_stretches() {
    let stored = r#"{"format":1,"bank":{
        "standard":{"scales":{"centres":[0.0],"spreads":[1.0]},"duration":3.0,"length":4},
        "summaries":[{"descriptor":"stretch level","variant":{"stretch":{"first":1,"width":2}},"channels":[0,0],"weight":1.0}],
        "aspects":[],
        "members":[{"name":"values","sees":"","weights":[0.4],"view":{"points":1},
            "form":{"time-average":{"sharpness":2.0}},"route":"linear-time","seed":0}]}}"#;
    let bank = Bank::from_json(stored).unwrap();
    let path = Batch::from_paths(1, [[0.0, 1.0, 4.0, 9.0]]).unwrap();
    assert_eq!(bank.measure(&path, Run::default()).unwrap().values.of(0), [2.5]);
    assert_eq!(grams(&bank, &path).len(), 2);
}
