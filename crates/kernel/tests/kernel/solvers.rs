use crate::{assert_close, gram, walks};
use sigmoments_kernel::{
    BranchedKernel, DMatrix, Error, Pairs, PathKernel, SignatureKernel, UntruncatedKernel,
};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_state::State;
use std::f64::consts::PI;

fn untruncated(state: State, tolerance: f64) -> UntruncatedKernel<State> {
    UntruncatedKernel::new(state, tolerance).unwrap().with_normalization(None)
}

#[test]
fn two_straight_lines_give_bessel_functions_at_any_size() {
    for size in [0.1, 3.0, 20.0, 100.0] {
        // The trapezoid rule is exact to rounding on these periodic integrands.
        let mean = |f: fn(f64) -> f64| {
            (0..4000).map(|i| f(2.0 * size * (f64::from(i) * PI / 2000.0).sin())).sum::<f64>()
                / 4000.0
        };
        let (i0, j0) = (mean(f64::exp), mean(f64::cos));
        let lines = Batch::from_paths(1, [[0.0, size], [0.0, -size]]).unwrap();
        assert_close(
            &gram(&untruncated(State::Linear, 1e-9), &lines),
            &DMatrix::from_vec(2, 2, vec![i0, j0, j0, i0]),
            1e-9,
        );
    }
}

#[test]
fn the_untruncated_kernel_meets_its_tolerance() {
    let lengths: Vec<usize> = (0..14).map(|i| 2 + i * i / 3).collect();
    for (state, channels, size) in [
        (State::Linear, 1, 3.0),
        (State::Linear, 5, 0.5),
        (State::Linear, 3, 2.5),
        (State::Gauss { gamma: 2.0 }, 2, 1.0),
    ] {
        let batch = walks(channels, &lengths, size);
        let deep = gram(&SignatureKernel::new(state, 24).unwrap().with_normalization(None), &batch);
        for tolerance in [1e-2, 1e-4, 1e-6, 1e-9] {
            assert_close(&gram(&untruncated(state, tolerance), &batch), &deep, tolerance);
        }
    }
}

#[test]
fn one_long_pair_agrees_with_the_same_pair_among_many() {
    let pair = walks(2, &[300, 200], 0.5);
    let many = pair.select(&[0, 1].repeat(6)).unwrap();
    let kernels: [&dyn PathKernel; 2] = [
        &untruncated(State::Linear, 1e-9),
        &BranchedKernel::new(State::Linear, 3, 1e-7).unwrap().with_fixed_grid(2).unwrap(),
    ];
    for kernel in kernels {
        assert_close(&gram(kernel, &pair), &gram(kernel, &many).view((0, 0), (2, 2)).into(), 1e-7);
    }
}

#[test]
fn normalized_solvers_stay_bounded_at_any_scale() {
    let kernels: [&dyn PathKernel; 2] = [
        &UntruncatedKernel::new(State::Linear, 1e-7).unwrap(),
        &BranchedKernel::new(State::Linear, 3, 1e-7).unwrap(),
    ];
    for kernel in kernels {
        for (size, norm) in [(1e-150, 1.0), (1e3, 8.0), (1e150, 8.0)] {
            let diagonal = kernel
                .evaluate(Pairs::Diagonal(&walks(3, &[5, 12], size)), Run::default())
                .unwrap();
            assert_close(&diagonal, &DMatrix::from_element(2, 1, norm), 1e-6);
        }
    }
}

#[test]
fn rough_paths_and_offsets_do_not_defeat_the_normalization() {
    let batch = walks(2, &[7; 12], 3.0);
    let branched = BranchedKernel::new(State::Gauss { gamma: 0.5 }, 3, 1e-4).unwrap();
    for kernel in [branched.clone(), branched.with_fixed_grid(1).unwrap()] {
        assert!(gram(&kernel, &batch).diagonal().iter().all(|norm| (1.0..8.01).contains(norm)));
    }
    let shifted = batch
        .map_points(2, |path, i, out| out.extend(path.point(i).iter().map(|x| x + 1e9)))
        .unwrap();
    let kernel = UntruncatedKernel::new(State::Linear, 1e-8).unwrap();
    assert_close(&gram(&kernel, &shifted), &gram(&kernel, &batch), 1e-5);
}

#[test]
fn what_cannot_be_computed_is_an_error() {
    let outcome = |values: &[f64]| {
        untruncated(State::Linear, 1e-8)
            .gram(&Batch::from_paths(2, [values]).unwrap(), Run::default())
    };
    assert_eq!(outcome(&[0.0, 0.0, 1e100, 0.0]), Err(Error::NotFinite(0, 0)));
    assert_eq!(outcome(&[0.0, 0.0, 15.0, 0.0, 0.0, 0.0]), Err(Error::Rounding(0)));
}
