use num_dual::Dual64;
use num_rational::BigRational;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sigmoments_signature::{Integral, RoughPath, Scheme, SignatureStream, Trees};
use sigmoments_tensor::{Scalar, Shape, Tensor, shuffle};

type Exact = BigRational;

/// Three to six points in two channels.
fn points() -> impl Strategy<Value = Vec<Exact>> {
    prop::collection::vec([-6i64..=6, -6i64..=6], 3..=6)
        .prop_map(|points| points.as_flattened().iter().map(|&n| Exact::ratio(n, 5)).collect())
}

fn scheme(order: usize) -> Scheme {
    Scheme::new(2, 4).unwrap().with_order(order).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn chens_identity_holds_at_every_order(points in points(), order in 1usize..=4) {
        let of = |points| scheme(order).signature(points).unwrap();
        prop_assert_eq!(of(&points), of(&points[..4]).product(&of(&points[2..])).unwrap());
    }

    #[test]
    fn the_scheme_is_the_product_of_cut_exponentials(points in points(), order in 1usize..=4) {
        let rough = RoughPath::from_points(Shape::new(2, order).unwrap(), &points).unwrap();
        let step = [&points[2] - &points[0], &points[3] - &points[1]];
        prop_assert_eq!(&rough.increments()[0], &Tensor::from_vector(rough.shape(), &step).unwrap().exp());
        prop_assert_eq!(rough.signature(4).unwrap(), scheme(order).signature(&points).unwrap());
    }

    #[test]
    fn the_shuffle_identity_holds(points in points(), word in prop::collection::vec(0usize..2, 4), split in 1usize..4) {
        let signature = scheme(4).signature(&points).unwrap();
        let (left, right) = word.split_at(split);
        let sum: Exact = shuffle(left, right).iter().map(|word| signature.get(word).unwrap()).sum();
        prop_assert_eq!(sum, signature.get(left).unwrap() * signature.get(right).unwrap());
    }

    #[test]
    fn reversal_inverts_and_refinement_changes_nothing(points in points()) {
        let signature = scheme(4).signature(&points).unwrap();
        let reversed: Vec<Exact> = points.chunks(2).rev().flatten().cloned().collect();
        prop_assert_eq!(scheme(4).signature(&reversed).unwrap(), signature.inverse());
        let between = [0, 1].map(|c| (&points[c] + &points[c] + &points[c + 2]) * Exact::ratio(1, 3));
        prop_assert_eq!(scheme(4).signature(&[&points[..2], &between, &points[2..]].concat()).unwrap(), signature);
    }

    #[test]
    fn streams_follow_the_path(points in points(), order in 1usize..=4, window in 1usize..=3) {
        let points = [points.clone(), points].concat();
        let mut running = SignatureStream::running(scheme(order));
        let mut sliding = SignatureStream::sliding(scheme(order), window).unwrap();
        for (index, point) in points.chunks(2).enumerate() {
            running.push(point).unwrap();
            sliding.push(point).unwrap();
            let since = |start: usize| scheme(order).signature(&points[2 * start..2 * index + 2]).unwrap();
            prop_assert_eq!(running.signature(), since(0));
            prop_assert_eq!(sliding.signature(), since(index.saturating_sub(window)));
        }
    }

    #[test]
    fn rough_paths_coarsen_and_take_time(points in points()) {
        let rough = RoughPath::from_points(Shape::new(2, 3).unwrap(), &points).unwrap();
        prop_assert_eq!(rough.increment(1..2).unwrap(), Scheme::new(2, 3).unwrap().signature(&points[2..6]).unwrap());
        prop_assert_eq!(rough.coarsened(2).unwrap().signature(3).unwrap(), rough.signature(3).unwrap());
        let timed: Vec<Exact> = points.chunks(2).zip(0..).flat_map(|(p, t)| [p[0].clone(), p[1].clone(), Exact::ratio(t, 2)]).collect();
        let durations = vec![Exact::ratio(1, 2); rough.increments().len()];
        prop_assert_eq!(rough.with_time(&durations).unwrap(), RoughPath::from_points(Shape::new(3, 3).unwrap(), &timed).unwrap());
    }

    #[test]
    fn branched_signatures_multiply_by_grossman_larson(points in points()) {
        let trees = Trees::new(2, 4).unwrap();
        for integral in [Integral::Geometric, Integral::Ito] {
            let of = |points| trees.signature(points, integral).unwrap();
            prop_assert_eq!(of(&points), trees.product(&of(&points[..4]), &of(&points[2..])).unwrap());
        }
    }

    #[test]
    fn ladders_are_the_signature_of_each_integral(points in points()) {
        let trees = Trees::new(2, 3).unwrap();
        let ladder = trees.labels().iter().position(|label| label == "[[[]2]1]1").unwrap();
        for (integral, order) in [(Integral::Geometric, 4), (Integral::Ito, 1)] {
            let signature = scheme(order).signature(&points).unwrap();
            prop_assert_eq!(&trees.signature(&points, integral).unwrap()[ladder], signature.get(&[1, 0, 0]).unwrap());
        }
    }
}

#[test]
fn dual_numbers_differentiate_the_signature() {
    // Right by 2, then up by h: the word 122 has 2h²/2.
    let mut points = [0., 0., 2., 0., 2., 3.].map(Dual64::from);
    points[5] = points[5].derivative();
    let coefficient = *scheme(4).signature(&points).unwrap().get(&[0, 1, 1]).unwrap();
    assert_eq!((coefficient.re, coefficient.eps), (9.0, 6.0));
}

#[test]
fn trees_are_counted_rightly() {
    assert_eq!(Trees::new(1, 7).unwrap().size(), 1 + 1 + 1 + 2 + 4 + 9 + 20 + 48);
    assert!(Trees::new(20, 12).unwrap_err().to_string().contains("would take"));
}
