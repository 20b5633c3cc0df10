//! Each design's splits and statistics, against brute force.

use rand::RngExt;
use rand_distr::StandardNormal;
use sigmoments_mmd::{
    DMatrix, Design, Embedding, Labels, PermutationTest, Splits, Statistic, Units,
};
use sigmoments_run::Run;
use std::collections::BTreeSet;

fn normals(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut stream = sigmoments_run::stream(seed, "normals", 0);
    DMatrix::from_fn(rows, columns, |_, _| stream.sample(StandardNormal))
}

/// A two-sample statistic from its definition, on a row of features per unit.
fn definition(statistic: Statistic, features: &DMatrix<f64>, inside: &[bool]) -> f64 {
    let [x, y] = [true, false].map(|side| {
        let rows: Vec<usize> = (0..inside.len()).filter(|&row| inside[row] == side).collect();
        features.select_rows(&rows)
    });
    let biased = (x.row_mean() - y.row_mean()).norm_squared();
    let variance_of_mean =
        |side: &DMatrix<f64>| side.row_variance().sum() / (side.nrows().max(2) - 1) as f64;
    let variances = variance_of_mean(&x) + variance_of_mean(&y);
    let pooled = features.row_variance().sum() * (1.0 / x.nrows() as f64 + 1.0 / y.nrows() as f64);
    match statistic {
        Statistic::Biased => biased,
        Statistic::Unbiased => biased - variances,
        Statistic::Studentized => biased / (variances + 0.02 * pooled),
    }
}

/// The same for all of a split's contrasts.
fn of_contrasts(statistic: Statistic, features: &DMatrix<f64>, sides: &[Vec<bool>]) -> f64 {
    let weighted = |inside: &Vec<bool>| {
        let [m, n] =
            [true, false].map(|side| inside.iter().filter(|&&own| own == side).count() as f64);
        let is_plain = sides.len() == 1 || statistic == Statistic::Studentized;
        definition(statistic, features, inside) * if is_plain { 1.0 } else { m * n / (m + n) }
    };
    sides.iter().map(weighted).sum()
}

/// Every order of `0..count`.
fn orders(count: usize) -> Vec<Vec<usize>> {
    let Some(last) = count.checked_sub(1) else { return vec![Vec::new()] };
    let with_last = |order: Vec<usize>| {
        (0..count).map(move |place| [&order[..place], &[last], &order[place..]].concat())
    };
    orders(last).into_iter().flat_map(with_last).collect()
}

/// Labels, each unit's stratum, and each item's unit.
fn cases() -> Vec<(Labels, Vec<usize>, Vec<usize>)> {
    let singly = |count: usize| (0..count).collect::<Vec<_>>();
    let groups = |groups: &[usize]| Labels::groups(groups.to_vec()).unwrap();
    vec![
        (groups(&[0, 0, 0, 1, 1, 1, 1]), vec![0; 7], singly(7)),
        (groups(&[1, 0, 1, 0, 0, 1]), vec![0; 6], vec![3, 0, 0, 5, 1, 2, 4, 3, 3, 1]),
        (groups(&[0, 0, 0, 0, 1, 1, 1, 1]), vec![0, 1, 2, 3, 0, 1, 2, 3], singly(8)),
        (
            groups(&[0, 1, 1, 0, 0, 1, 0]),
            vec![4, 4, 4, 9, 9, 9, 9],
            vec![0, 1, 2, 3, 4, 5, 6, 6, 0],
        ),
        (groups(&[2, 0, 1, 1, 0, 2, 2]), vec![0; 7], singly(7)),
        (groups(&[0, 1, 2, 0, 1, 2]), vec![0, 0, 0, 1, 1, 1], singly(6)),
        (Labels::covariate(&[0.3, 9.0, -1.0, 2.0, 4.0, 0.0]).unwrap(), vec![0; 6], singly(6)),
        (
            Labels::covariate(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]).unwrap(),
            vec![0, 1, 0, 1, 0, 1],
            singly(6),
        ),
    ]
}

fn design((labels, strata, unit_of): &(Labels, Vec<usize>, Vec<usize>)) -> Design {
    Design::new(labels.clone())
        .unwrap()
        .within(strata)
        .unwrap()
        .of_items(Units::Series, unit_of)
        .unwrap()
}

#[test]
fn the_splits_are_the_labels_in_every_order_that_keeps_to_the_strata() {
    for case in cases() {
        let (labels, strata, _) = &case;
        let allowed = orders(labels.units()).into_iter().filter(|order| {
            order.iter().zip(strata).all(|(&from, &stratum)| strata[from] == stratum)
        });
        let relabelled = |order: Vec<usize>| -> Vec<Vec<bool>> {
            labels
                .contrasts()
                .map(|inside| order.iter().map(|&from| inside[from]).collect())
                .collect()
        };
        let expected: BTreeSet<_> = allowed.map(relabelled).collect();

        let all = Splits::new(&design(&case), 999, 0, Run::default()).unwrap();
        assert_eq!((all.enumerated(), all.count()), (true, expected.len()));
        assert_eq!(
            (0..all.count()).map(|split| all.sides(split)).collect::<BTreeSet<_>>(),
            expected
        );
        assert_eq!(all.sides(0), labels.contrasts().collect::<Vec<_>>());

        // Random draws stay among them, and reach them all.
        let drawn = |seed| Splits::new(&design(&case), 1, seed, Run::default()).unwrap().sides(1);
        assert_eq!((0..20 * expected.len() as u64).map(drawn).collect::<BTreeSet<_>>(), expected);
    }
}

#[test]
fn every_statistic_follows_its_definition_under_every_split() {
    for case in cases() {
        let (_, strata, unit_of) = &case;
        let items = normals(unit_of.len(), 3, 1).add_scalar(2.0);
        let mean_where = |matrix: &DMatrix<f64>, keys: &[usize], key: usize| {
            let rows: Vec<usize> = (0..keys.len()).filter(|&row| keys[row] == key).collect();
            matrix.select_rows(&rows).row_mean()
        };
        let means: Vec<_> =
            (0..strata.len()).map(|unit| mean_where(&items, unit_of, unit)).collect();
        let means = DMatrix::from_rows(&means);
        let units = DMatrix::from_fn(strata.len(), 3, |unit, column| {
            means[(unit, column)] - mean_where(&means, strata, strata[unit])[column]
        });

        let splits = Splits::new(&design(&case), 999, 0, Run::default()).unwrap();
        let assert_follows = |found: &[f64], statistic, units: &DMatrix<f64>| {
            for (split, found) in found.iter().enumerate() {
                let expected = of_contrasts(statistic, units, &splits.sides(split));
                assert!((found - expected).abs() < 1e-10, "{statistic:?}: {found}, {expected}");
            }
        };
        let gram = &items * items.transpose();
        for statistic in [Statistic::Unbiased, Statistic::Biased, Statistic::Studentized] {
            for embedding in [Embedding::Gram(gram.as_view()), Embedding::Features(items.as_view())]
            {
                let null = statistic.over(&splits, embedding, Run::default()).unwrap();
                assert_follows(null.values(), statistic, &units);
            }
        }
        for (column, null) in
            splits.column_nulls(items.as_view(), Run::default()).unwrap().iter().enumerate()
        {
            assert_follows(null.values(), Statistic::Studentized, &units.columns(column, 1).into());
        }
    }
}

#[test]
fn the_smallest_p_value_counts_the_splits_that_only_rename_groups() {
    let smallest = |groups: &[usize]| {
        let design = Design::new(Labels::groups(groups.to_vec()).unwrap()).unwrap();
        Splits::new(&design, 999, 0, Run::default()).unwrap().smallest_p_value()
    };
    assert_eq!(smallest(&[0, 0, 0, 1, 1, 1]), 2.0 / 20.0);
    assert_eq!(smallest(&[0, 0, 1, 1, 1]), 1.0 / 10.0);
    assert_eq!(smallest(&[0, 0, 1, 1, 2, 2]), 6.0 / 90.0);
}

#[test]
fn series_and_blocks_keep_their_level_where_single_items_do_not() {
    let rejections = |series: [&[usize]; 2], units: Units| {
        let sizes = series.map(|sizes| sizes.iter().sum::<usize>());
        let rejects = |seed: &u64| {
            let mut values = normals(sizes[0] + sizes[1], 1, *seed);
            let mut first = 0;
            for &length in series.concat().iter() {
                (first + 1..first + length)
                    .for_each(|i| values[i] = 0.7 * values[i - 1] + 0.51f64.sqrt() * values[i]);
                first += length;
            }
            let design = match units {
                Units::Paths => Design::independent(sizes[0], sizes[1]),
                _ => Design::dependent(series, values.as_view()),
            };
            assert_eq!(design.as_ref().unwrap().units(), units);
            let test = PermutationTest { permutations: 199, seed: *seed, ..Default::default() };
            test.run(Embedding::Features(values.as_view()), &design.unwrap(), Run::default())
                .unwrap()
                .reject
        };
        (0..1000).filter(rejects).count()
    };
    // The 99.9% binomial interval around 5% of 1,000, and 10% for an approximate level.
    assert!((29..=74).contains(&rejections([&[20; 9], &[20; 12]], Units::Series)));
    assert!((29..=74).contains(&rejections([&[30], &[30; 59]], Units::Series)));
    assert!((20..=100).contains(&rejections([&[400], &[300]], Units::Blocks)));
    assert!((20..=100).contains(&rejections([&[400], &[1; 500]], Units::Blocks)));
    assert!(rejections([&[400], &[300]], Units::Paths) > 300);
}
