//! Λ is bounded and injective, and both ways of finding λ agree.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sigmoments_normalization::{Error, Normalization, PaperPsi};
use sigmoments_tensor::{Shape, Tensor};

fn tensor(exponents: std::ops::Range<f64>) -> impl Strategy<Value = Tensor<f64>> {
    (prop::collection::vec(-1.0..1.0, 15), exponents).prop_map(|(mut values, exponent)| {
        values[0] = 1.0;
        Tensor::new(Shape::new(2, 3).unwrap(), values).unwrap().dilated(&10f64.powf(exponent))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_norm_becomes_psi_at_any_scale(t in tensor(-100.0..100.0)) {
        let before = t.inner_product(&t).unwrap();
        let normalized = Normalization::default().apply(t).unwrap();
        let after = normalized.inner_product(&normalized).unwrap();
        let psi = if before <= 4.0 { before } else { 8.0 - 16.0 / before };
        prop_assert!((after - psi).abs() < 1e-12 && after <= 8.0, "{after} against {psi}");
    }

    #[test]
    fn a_tensor_can_be_recovered_from_its_normalization(t in tensor(-1.0..1.0)) {
        let normalized = Normalization::default().apply(t.clone()).unwrap();
        let norm = |lambda: f64| {
            let dilated = normalized.clone().dilated(&lambda);
            dilated.inner_product(&dilated).unwrap()
        };
        let original_norm = if norm(1.0) <= 4.0 { norm(1.0) } else { 16.0 / (8.0 - norm(1.0)) };
        let mut low = 0.5f64;
        let mut high = 1e3;
        for _ in 0..80 {
            let middle = low.midpoint(high);
            if norm(middle) < original_norm { low = middle } else { high = middle }
        }
        for (a, b) in normalized.dilated(&low).as_slice().iter().zip(t.as_slice()) {
            prop_assert!((a - b).abs() <= 1e-7 * b.abs());
        }
    }

    #[test]
    fn the_search_agrees_with_the_polynomial(t in tensor(-2.0..80.0)) {
        let normalization = Normalization::default();
        let searched = normalization.dilation_with(1e-12, |lambda| {
            let dilated = t.clone().dilated(&lambda);
            dilated.inner_product(&dilated).unwrap()
        });
        let norm = |t: Tensor<f64>| t.inner_product(&t).unwrap();
        let expected = norm(normalization.apply(t.clone()).unwrap());
        prop_assert!((norm(t.dilated(&searched.unwrap())) - expected).abs() < 1e-10);
    }
}

#[test]
fn a_users_psi_is_followed_and_checked() {
    let lambda = Normalization::new(|s: f64| 2.0 - 1.0 / s).dilation(&[1.0, 3.0]).unwrap();
    assert!((lambda - 0.5).abs() < 1e-14);
    let broken = Normalization::new(|_: f64| f64::NAN).dilation(&[1.0, 3.0]);
    assert!(matches!(broken, Err(Error::Psi { .. })));
}

#[test]
fn bad_norms_and_settings_are_errors() {
    for norms in [[1.0, -1.0], [1.0, f64::NAN], [2.0, 1.0]] {
        assert!(matches!(Normalization::default().dilation(&norms), Err(Error::LevelNorm { .. })));
    }
    assert!(PaperPsi::new(f64::NAN, 1.0).is_err());
    assert!(serde_json::from_str::<PaperPsi>(r#"{"c": 0.5, "a": 1}"#).is_err());
}
