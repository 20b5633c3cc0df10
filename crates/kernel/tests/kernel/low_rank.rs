use crate::{assert_close, gram, walks};
use sigmoments_kernel::{
    Approximation, DMatrix, Family, KernelSettings, LowRankKernel, PathKernel, SignatureKernel,
    StateName,
};
use sigmoments_run::Run;
use sigmoments_state::{FeatureMap, Fourier, State, VectorKernel};

#[test]
fn low_rank_kernels_converge_to_the_exact_one() {
    let batch = walks(2, &[12, 30, 140, 7, 20, 9], 1.5);
    let cases = [
        (StateName::Linear, None),
        (StateName::Gauss, Some(Approximation::Nystrom)),
        (StateName::Gauss, Some(Approximation::Fourier)),
    ];
    for ((state, approximation), order) in cases.into_iter().zip([3, 1, 2]) {
        let gamma = approximation.map(|_| 0.5);
        let exact = KernelSettings {
            state,
            gamma,
            depth: Some(3),
            order: Some(order),
            basepoint: order > 1,
            ..KernelSettings::default()
        };
        let truth = gram(&exact.fit(&batch).unwrap(), &batch);
        let error = |rank| {
            let settings = |seed| KernelSettings {
                kernel: Family::LowRank,
                rank: Some(rank),
                approximation,
                seed,
                ..exact.clone()
            };
            (0..4)
                .map(|seed| {
                    (gram(&settings(seed).fit(&batch).unwrap(), &batch) - &truth).norm()
                        / truth.norm()
                })
                .sum::<f64>()
                / 4.0
        };
        let errors = [8, 128, 2048].map(error);
        assert!(
            errors[2] < errors[1] / 2.0 && errors[1] < errors[0] / 2.0 && errors[2] < 0.06,
            "{state:?}: {errors:?}"
        );
    }
}

#[test]
fn fourier_features_follow_each_spectrum() {
    let gamma = 0.8;
    let points = [0.1, -0.4, 0.9, 0.3];
    let states = [
        State::Gauss { gamma },
        State::Laplace { gamma },
        State::Matern32 { gamma },
        State::Matern52 { gamma },
        State::RationalQuadratic { gamma, shape: 1.5 },
    ];
    for state in states {
        let map = Fourier::new(state, 2, 16_002, 1).unwrap();
        let mut features = DMatrix::zeros(map.dimension(), 2);
        map.apply(&points, features.as_mut_slice());
        assert!(
            (features.column(0).dot(&features.column(1))
                - state.between(&points[..2], &points[2..]))
            .abs()
                < 0.025
        );
    }
}

#[test]
fn features_give_the_gram_matrix_at_any_scale() {
    for size in [1.0, 1e150] {
        let batch = walks(1, &[300, 4, 9], size);
        let kernel = LowRankKernel::linear(1, 4, 16, 1).unwrap();
        let features = kernel.features(&batch, Run::default()).unwrap().unwrap();
        assert_close(&(&features * features.transpose()), &gram(&kernel, &batch), 1e-12);
        // In one channel, projecting on signs loses nothing.
        assert_close(
            &gram(&kernel, &batch),
            &gram(&SignatureKernel::new(State::Linear, 4).unwrap(), &batch),
            1e-9,
        );
    }
}
