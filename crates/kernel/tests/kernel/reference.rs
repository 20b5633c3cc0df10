use crate::{assert_close, gram};
use serde_json::Value;
use sigmoments_kernel::{BranchedKernel, DMatrix, SignatureKernel, UntruncatedKernel};
use sigmoments_mmd::{Embedding, Statistic};
use sigmoments_normalization::Normalization;
use sigmoments_path::Batch;
use sigmoments_simd::Level;
use sigmoments_state::State;

fn numbers(value: &Value) -> Vec<f64> {
    value.as_array().map_or_else(
        || vec![value.as_f64().unwrap()],
        |items| items.iter().flat_map(numbers).collect(),
    )
}

fn matrix(value: &Value) -> DMatrix<f64> {
    let side = value.as_array().unwrap().len();
    DMatrix::from_vec(side, side, numbers(value))
}

fn state(case: &Value) -> State {
    case["gamma"].as_f64().map_or(State::Linear, |gamma| State::Gauss { gamma })
}

fn count(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

fn at_each_level(check: impl Fn(&Batch, &Value)) {
    let file: Value = serde_json::from_str(include_str!("reference.json")).unwrap();
    let batch =
        Batch::from_paths(2, file["paths"].as_array().unwrap().iter().map(numbers)).unwrap();
    Level::available().into_iter().for_each(|level| level.scope(|| check(&batch, &file)));
}

#[test]
fn truncated_kernels_and_their_mmd() {
    at_each_level(|batch, file| {
        for case in file["kernels"].as_array().unwrap() {
            let kernel = SignatureKernel::new(state(case), count(&case["depth"]))
                .unwrap()
                .with_order(count(&case["order"]))
                .unwrap();
            let kernel =
                kernel.with_normalization((case["normalize"] == true).then(Normalization::default));
            let found = gram(&kernel, &batch.with_lags(count(&case["lags"])).unwrap());
            assert_close(&found, &matrix(&case["gram"]), 1e-10);
            let mmd = Statistic::Unbiased.of(Embedding::Gram(found.as_view()), 3).unwrap();
            assert!((mmd / numbers(&case["mmd2_first_3_against_last_3"])[0] - 1.0).abs() < 1e-10);
        }
    });
}

#[test]
fn untruncated_kernels() {
    at_each_level(|batch, file| {
        let kernel = UntruncatedKernel::new(State::Linear, 1e-8).unwrap();
        let case = &file["untruncated_linear"];
        assert_close(&gram(&kernel, batch), &matrix(&case["normalized_gram"]), 1e-7);
        assert_close(&gram(&kernel.with_normalization(None), batch), &matrix(&case["gram"]), 1e-7);
    });
}

#[test]
fn branched_kernels() {
    at_each_level(|batch, file| {
        let halved = batch
            .select(&[0, 1, 3, 4])
            .unwrap()
            .map_points(2, |path, i, out| out.extend(path.point(i).iter().map(|x| x / 2.0)))
            .unwrap();
        for case in file["branched"].as_array().unwrap() {
            let kernel = BranchedKernel::new(state(case), count(&case["depth"]), 1e-10)
                .unwrap()
                .with_normalization(None);
            assert_close(&gram(&kernel, &halved), &matrix(&case["gram"]), 1e-9);
            assert_close(
                &gram(&kernel.with_fixed_grid(1).unwrap(), &halved),
                &matrix(&case["coarse_gram"]),
                1e-10,
            );
        }
    });
}
