//! Statistics against their definitions, and tests against their level.

use rand::RngExt;
use rand_distr::StandardNormal;
use sigmoments_mmd::{
    DMatrix, Design, Embedding, Error, Fusion, PermutationTest, Search, Splits, Statistic, Units,
    threshold,
};
use sigmoments_run::Run;
use sigmoments_simd::Level;

fn normals(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut stream = sigmoments_run::stream(seed, "normals", 0);
    DMatrix::from_fn(rows, columns, |_, _| stream.sample(StandardNormal))
}

fn definition(gram: &DMatrix<f64>, in_first: impl Fn(usize) -> bool, with_diagonal: bool) -> f64 {
    let mean = |a: bool, b: bool| {
        let pairs = (0..gram.nrows()).flat_map(|i| (0..gram.nrows()).map(move |j| (i, j)));
        let values: Vec<f64> = pairs
            .filter(|&(i, j)| in_first(i) == a && in_first(j) == b && (with_diagonal || i != j))
            .map(|at| gram[at])
            .collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    mean(true, true) + mean(false, false) - 2.0 * mean(true, false)
}

fn p_value(gram: &DMatrix<f64>, first: usize, permutations: usize) -> Result<f64, Error> {
    let test = PermutationTest { permutations, ..Default::default() };
    let design = Design::independent(first, gram.nrows() - first)?;
    Ok(test.run(Embedding::Gram(gram.as_view()), &design, Run::default())?.p_value)
}

#[test]
fn statistics_follow_their_definitions_from_either_embedding() {
    let features = normals(75, 37, 1).add_scalar(3.0);
    let gram = &features * features.transpose();
    for level in Level::available() {
        for embedding in [Embedding::Gram(gram.as_view()), Embedding::Features(features.as_view())]
        {
            for (statistic, with_diagonal) in
                [(Statistic::Unbiased, false), (Statistic::Biased, true)]
            {
                let found = level.scope(|| statistic.of(embedding, 41)).unwrap();
                assert!((found - definition(&gram, |i| i < 41, with_diagonal)).abs() < 1e-10);
            }
        }
    }
}

#[test]
fn few_splits_are_enumerated_as_brute_force_would() {
    let features = normals(9, 3, 2);
    let gram = &features * features.transpose();
    let all: Vec<f64> = (0u32..512)
        .filter(|mask| mask.count_ones() == 4)
        .map(|mask| definition(&gram, |i| mask >> i & 1 == 1, false))
        .collect();
    let at_least = all.iter().filter(|&&value| value >= all[0]).count();
    assert_eq!(p_value(&gram, 4, 999), Ok(at_least as f64 / 126.0));
}

#[test]
fn the_diagonal_does_not_move_the_unbiased_statistic() {
    let features = normals(20, 4, 3);
    let gram = &features * features.transpose();
    let inflated = &gram + DMatrix::identity(20, 20) * 1e6;
    let statistic =
        |gram: &DMatrix<f64>| Statistic::Unbiased.of(Embedding::Gram(gram.as_view()), 8);
    assert_eq!(
        (statistic(&gram), p_value(&gram, 8, 999)),
        (statistic(&inflated), p_value(&inflated, 8, 999))
    );
}

#[test]
fn extreme_samples_give_extreme_p_values() {
    assert_eq!(
        p_value(&DMatrix::from_fn(40, 40, |i, j| f64::from(i / 20 == j / 20)), 20, 99),
        Ok(0.01)
    );
    assert_eq!(p_value(&DMatrix::from_element(40, 40, 0.1), 15, 99), Ok(1.0));
}

#[test]
fn bad_matrices_never_become_p_values() {
    let mut gram = DMatrix::identity(6, 6);
    assert_eq!(p_value(&gram, 1, 99), Err(Error::TooFew(1, 5)));
    gram[(4, 2)] = f64::NAN;
    assert!(matches!(p_value(&gram, 3, 99), Err(Error::NotFinite { row: 4, column: 2, .. })));
    assert_eq!(p_value(&DMatrix::from_element(6, 6, 1e308), 3, 99), Err(Error::Overflow));
    assert!(matches!(p_value(&normals(6, 6, 1), 3, 99), Err(Error::Asymmetric { .. })));
}

#[test]
fn a_fusion_keeps_its_level_and_finds_one_shifted_column() {
    let outcomes = |shift: f64| {
        let rejects = (0..1000).map(|seed| {
            let mut features = normals(45, 12, seed);
            features.view_mut((0, 5), (30, 1)).add_scalar_mut(shift);
            let splits =
                Splits::new(&Design::independent(30, 15).unwrap(), 199, seed, Run::default())
                    .unwrap();
            let mut fusion = Fusion::new(&splits);
            let nulls = splits.column_nulls(features.as_view(), Run::default()).unwrap();
            nulls.iter().for_each(|null| drop(fusion.add(1.0, null)));
            let mut search = Search::new(&splits);
            let height =
                |null: &sigmoments_mmd::Null| search.add(1.0, &null.scores().unwrap()).unwrap();
            let heights: Vec<f64> = nulls.iter().map(height).collect();
            let adjusted = search.p_values(heights);
            [fusion.null().unwrap().p_value() <= 0.05, adjusted.iter().any(|&p| p <= 0.05)]
        });
        rejects.fold([0, 0], |[a, b], [fused, any]| [a + u32::from(fused), b + u32::from(any)])
    };
    // The 99.9% binomial interval around 5% of 1,000.
    assert!(outcomes(0.0).iter().all(|count| (29..=74).contains(count)), "{:?}", outcomes(0.0));
    assert!(outcomes(1.6).iter().all(|&count| count > 900), "{:?}", outcomes(1.6));
}

#[test]
fn dependence_chooses_series_or_blocks() {
    let mut summaries = normals(2000, 1, 4);
    let design = |series: [&[usize]; 2], summaries: &DMatrix<f64>| {
        Design::dependent(series, summaries.as_view()).unwrap()
    };
    assert_eq!(design([&[20], &[20; 99]], &summaries).units(), Units::Series);
    assert!(design([&[1000], &[1000]], &summaries).counts()[0] > 200);
    (1..2000).for_each(|i| summaries[i] += 0.8 * summaries[i - 1]);
    let blocks = design([&[1000], &[1; 1000]], &summaries);
    assert!(blocks.units() == Units::Blocks && blocks.counts()[0] < 30, "{:?}", blocks.counts());
    let [dependent, independent] = blocks.counts();
    assert!((2 * dependent..3 * dependent).contains(&independent), "{independent}");
}

#[test]
fn the_threshold_scales_with_the_range() {
    assert!(
        (threshold(0.05, [80, 50], Some([-6.0, 8.0])).unwrap() - 14.0 * 0.9790987).abs() < 1e-5
    );
    assert_eq!(threshold(0.05, [50, 50], None), Err(Error::Unbounded));
}
