//! Covariances and rotations against their definitions.

use sigmoments_mmd::{DMatrix, Design, Embedding, Labels, Splits, Statistic, block_length};
use sigmoments_run::Run;

fn features(rows: usize, columns: usize, salt: f64) -> DMatrix<f64> {
    DMatrix::from_fn(rows, columns, |row, column| {
        (salt * ((row * row + 3 * column + 1) as f64)).sin()
    })
}

#[track_caller]
fn assert_same(found: &[f64], mut expected: Vec<f64>) {
    assert!((found[0] - expected[0]).abs() < 1e-12);
    let mut found = found.to_vec();
    found.sort_by(f64::total_cmp);
    expected.sort_by(f64::total_cmp);
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12));
}

#[test]
fn covariances_cover_every_pairing() {
    let [first, second] = [features(4, 2, 1.3), features(4, 2, 2.9)];
    let design = Design::new(Labels::covariate(&[0., 1., 2., 3.]).unwrap()).unwrap();
    let splits = Splits::new(&design, 99, 0, Run::default()).unwrap();
    let orders = (0..256).map(|code| [3, 2, 1, 0].map(|digit| code >> (2 * digit) & 3));
    let orders: Vec<[usize; 4]> =
        orders.filter(|own| (0..4).all(|row| own.contains(&row))).collect();
    let covariance = |order: &[usize; 4], a: usize, b: usize| {
        let products = (0..4).map(|row| first[(row, a)] * second[(order[row], b)]);
        products.sum::<f64>() - first.column(a).sum() * second.column(b).mean()
    };
    let both = [first.as_view(), second.as_view()];
    for (pair, null) in splits.covariances(both, Run::default()).unwrap().iter().enumerate() {
        let squares = orders.iter().map(|order| covariance(order, pair % 2, pair / 2).powi(2));
        assert_same(null.values(), squares.collect());
    }
    let traces =
        orders.iter().map(|order| (covariance(order, 0, 0) + covariance(order, 1, 1)).powi(2));
    assert_same(
        splits.matched_covariance(both, Run::default()).unwrap().values(),
        traces.collect(),
    );
}

#[test]
fn a_short_sample_is_set_against_every_stretch() {
    let items = features(25, 2, 0.7);
    let design = Design::dependent([&[22], &[3]], items.as_view()).unwrap();
    let splits = Splits::new(&design, 99, 0, Run::default()).unwrap();
    let rotated = |places: usize| {
        let rows: Vec<usize> = (0..25).map(|row| (row + places) % 25).collect();
        Statistic::Unbiased.of(Embedding::Features(items.select_rows(&rows).as_view()), 22).unwrap()
    };
    let null = splits.null(Embedding::Features(items.as_view()), Run::default()).unwrap();
    assert_same(null.values(), (0..25).map(rotated).collect());
}

#[test]
fn a_shift_does_not_lengthen_blocks_but_a_slow_wave_does() {
    let length = |signal: fn(f64) -> f64| {
        let column = DMatrix::from_fn(120, 1, |row, _| signal(row as f64) + [0.5, -0.5][row % 2]);
        block_length(&[120], column.as_view())
    };
    assert_eq!(length(|time| if (20.0..90.0).contains(&time) { 5.0 } else { 0.0 }), 1);
    assert!(length(|time| 3.0 * (time / 4.0).sin()) > 20);
}
