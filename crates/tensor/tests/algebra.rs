//! The algebra's laws, exactly, and on each kind of scalar.

use num_dual::Dual64;
use num_rational::BigRational;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sigmoments_tensor::{Coordinates, LyndonBasis, Scalar, Shape, Tensor, lyndon_words};

fn shape() -> Shape {
    Shape::new(2, 4).unwrap()
}

fn tensor(level_zero: i64) -> impl Strategy<Value = Tensor<BigRational>> {
    prop::collection::vec(-5i64..=5, shape().size()).prop_map(move |mut numerators| {
        numerators[0] = 3 * level_zero;
        Tensor::new(shape(), numerators.iter().map(|&n| Scalar::ratio(n, 3)).collect()).unwrap()
    })
}

fn steps<T: Scalar>(shape: Shape, steps: &[&[T]]) -> Tensor<T> {
    let exponentials = steps.iter().map(|step| Tensor::from_vector(shape, step).unwrap().exp());
    exponentials.fold(Tensor::one(shape), |product, factor| product.product(&factor).unwrap())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn product_is_concatenation_of_words(a in tensor(2), b in tensor(-3)) {
        let product = a.product(&b).unwrap();
        for (index, coefficient) in product.as_slice().iter().enumerate() {
            let word = shape().word(index);
            let splits = (0..=word.len()).map(|i| a.get(&word[..i]).unwrap() * b.get(&word[i..]).unwrap());
            prop_assert_eq!(coefficient, &splits.sum::<BigRational>());
        }
    }

    #[test]
    fn log_and_inverse_undo_exp_and_product(a in tensor(0), b in tensor(1)) {
        prop_assert_eq!(a.exp().log(), a);
        prop_assert_eq!(b.product(&b.inverse()).unwrap(), Tensor::one(shape()));
    }

    #[test]
    fn dilation_respects_the_product(a in tensor(1), b in tensor(1)) {
        let lambda = Scalar::ratio(-2, 7);
        let dilated = a.product(&b).unwrap().dilated(&lambda);
        prop_assert_eq!(dilated, a.dilated(&lambda).product(&b.dilated(&lambda)).unwrap());
    }

    #[test]
    fn signatures_turn_shuffles_into_products(mut a in tensor(1), mut b in tensor(2), path in tensor(1)) {
        for level in 3..=4 {
            a.level_mut(level).fill(Scalar::ratio(0, 1));
            b.level_mut(level).fill(Scalar::ratio(0, 1));
        }
        let signature = steps(shape(), &path.level(3).chunks(2).collect::<Vec<_>>());
        let pair = |functional: &Tensor<_>| functional.inner_product(&signature).unwrap();
        prop_assert_eq!(pair(&a.shuffle(&b).unwrap()), pair(&a) * pair(&b));
    }

    #[test]
    fn lyndon_coordinates_lose_nothing(path in tensor(1)) {
        let shape = Shape::new(3, 5).unwrap();
        let signature = steps(shape, &path.level(4).chunks_exact(3).collect::<Vec<_>>());
        for coordinates in [Coordinates::Brackets, Coordinates::Words] {
            let basis = LyndonBasis::new(shape, coordinates).unwrap();
            prop_assert_eq!(&basis.exp(&basis.log(&signature).unwrap()).unwrap()[0], &signature);
        }
    }
}

#[test]
fn a_word_and_its_bracket_can_differ_in_sign() {
    let shape = Shape::new(3, 3).unwrap();
    let signature = steps::<f32>(shape, &[&[1., 0., 0.], &[0., 1., 0.], &[0., 0., 1.]]);
    for (coordinates, label, sixths) in
        [(Coordinates::Words, "1,3,2", -1.0), (Coordinates::Brackets, "[[1,3],2]", 1.0)]
    {
        let basis = LyndonBasis::new(shape, coordinates).unwrap();
        let position = basis.labels().iter().position(|other| other == label).unwrap();
        assert!((basis.log(&signature).unwrap()[position] - sixths / 6.0).abs() < 1e-6);
    }
}

#[test]
fn a_derivative_survives_where_the_value_is_zero() {
    let step = [Dual64::from(0.0).derivative(), Dual64::from(3.0)];
    let coefficient = *steps(shape(), &[&step]).get(&[0, 1]).unwrap();
    assert_eq!((coefficient.re, coefficient.eps), (0.0, 1.5));
}

#[test]
fn lyndon_words_are_counted_by_witts_formula() {
    let count = |channels, depth| lyndon_words(Shape::new(channels, depth).unwrap()).len();
    assert_eq!([count(1, 5), count(2, 6), count(3, 4)], [1, 2 + 1 + 2 + 3 + 6 + 9, 3 + 3 + 8 + 18]);
}

#[test]
fn a_huge_shape_is_refused_with_its_size() {
    let message = Shape::new(20, 12).unwrap_err().to_string();
    assert!(message.contains("30.6 PiB") && message.contains("lower the depth"), "{message}");
}
