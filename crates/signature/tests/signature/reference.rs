use crate::assert_close;
use serde_json::Value;
use sigmoments_normalization::Normalization;
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_signature::{Integral, Scheme, Trees, log_signatures};
use sigmoments_simd::Level;
use sigmoments_tensor::{Coordinates, LyndonBasis, Shape, Tensor};

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || vec![value.as_f64().unwrap()],
        |items| items.iter().flat_map(numbers).collect(),
    )
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

/// Calls `check(all paths, the case's path number, case)` at each SIMD level.
fn each_case(kind: &str, check: impl Fn(&Batch, usize, &Value)) {
    let file: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let batch =
        Batch::from_paths(2, file["paths"].as_array().unwrap().iter().map(numbers)).unwrap();
    for level in Level::available() {
        for case in file[kind].as_array().unwrap() {
            level.scope(|| check(&batch, count(&case["path"]), case));
        }
    }
}

#[test]
fn signatures_and_dilations() {
    each_case("signatures", |batch, path, case| {
        let scheme = Scheme::new(2, count(&case["depth"]))
            .unwrap()
            .with_order(count(&case["order"]))
            .unwrap();
        let expected = Tensor::new(scheme.shape(), numbers(&case["signature"])).unwrap();
        assert_close(
            scheme.signatures(batch, Run::default()).unwrap().row(path),
            expected.as_slice(),
            1e-10,
        );
        let normalized =
            scheme.normalized_signatures(batch, &Normalization::default(), Run::default()).unwrap();
        assert_close(
            normalized.row(path),
            expected.dilated(&numbers(&case["dilation"])[0]).as_slice(),
            1e-10,
        );
    });
}

#[test]
fn log_signatures_in_brackets() {
    each_case("log_signatures", |batch, path, case| {
        let basis =
            LyndonBasis::new(Shape::new(2, count(&case["depth"])).unwrap(), Coordinates::Brackets)
                .unwrap();
        assert_eq!(Value::from(basis.labels()), case["basis"]);
        assert_close(
            log_signatures(&basis, batch, Run::default()).unwrap().row(path),
            &numbers(&case["value"]),
            1e-10,
        );
    });
}

#[test]
fn branched_signatures() {
    each_case("branched", |batch, path, case| {
        let trees = Trees::new(2, count(&case["nodes"])).unwrap();
        let found = trees.signatures(batch, Integral::Geometric, Run::default()).unwrap();
        assert_close(found.row(path), &numbers(&case["value"]), 1e-10);
    });
}
