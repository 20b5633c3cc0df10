use crate::{assert_close, gram, walks};
use sigmoments_kernel::{Error, KernelSettings, PathKernel, SignatureKernel, StateName};
use sigmoments_path::Batch;
use sigmoments_run::{Progress, Run};
use sigmoments_state::{Bandwidth, State};

fn linear(depth: usize) -> SignatureKernel<State> {
    SignatureKernel::new(State::Linear, depth).unwrap()
}

#[test]
fn normalized_kernels_are_bounded_at_any_scale() {
    for size in [1e-150, 1e-20, 1e20, 1e75, 1e150] {
        for (channels, state) in [
            (2, State::Linear),
            (40, State::Linear),
            (2, State::Gauss { gamma: 1.0 }),
            (2, State::Matern52 { gamma: 1e20 }),
        ] {
            let matrix =
                gram(&SignatureKernel::new(state, 4).unwrap(), &walks(channels, &[5, 9, 2], size));
            assert!(
                matrix.iter().all(|value| (-6.0..=8.0).contains(value)),
                "{size} {state:?} {matrix}"
            );
        }
    }
}

#[test]
fn overflow_is_an_error() {
    let huge = walks(40, &[5], 1e150);
    assert_eq!(
        linear(4).with_normalization(None).gram(&huge, Run::default()),
        Err(Error::NotFinite(0, 0))
    );
    let cubic =
        SignatureKernel::new(State::Polynomial { gamma: 1.0, offset: 1.0, degree: 3 }, 2).unwrap();
    assert_eq!(cubic.gram(&huge, Run::default()), Err(Error::NotFinite(0, 0)));
}

#[test]
fn a_retraced_path_is_trivial_or_an_error() {
    let retraced = |channels| {
        let out = walks(channels, &[6], 250.0);
        let points = out.path(0).points();
        Batch::from_paths(
            channels,
            [points.clone().chain(points.rev()).flatten().copied().collect::<Vec<_>>()],
        )
        .unwrap()
    };
    for kernel in [linear(4), linear(4).with_normalization(None)] {
        for channels in [3, 20] {
            assert!((gram(&kernel, &retraced(channels))[0] - 1.0).abs() < 1e-6);
        }
        assert_eq!(kernel.gram(&retraced(500), Run::default()), Err(Error::Rounding(0)));
    }
}

#[test]
fn one_step_in_many_channels_builds_no_tensor() {
    let mut values = vec![0.0; 2 * 1345];
    values[2000] = 1.0;
    let step = Batch::from_paths(1345, [values]).unwrap();
    assert_eq!(gram(&linear(2).with_normalization(None), &step)[0], 2.25);
    assert!(
        (gram(&linear(12).with_normalization(None), &step)[0] - 2.279585302336067).abs() < 1e-14
    );
}

#[test]
fn a_large_offset_changes_nothing() {
    let on_grid = |offset: f64| {
        walks(30, &[4, 6], 1.0)
            .map_points(30, |path, i, out| {
                out.extend(path.point(i).iter().map(|x| (x * 64.0).round() / 64.0 + offset))
            })
            .unwrap()
    };
    for state in [State::Linear, State::Laplace { gamma: 1.0 }] {
        let kernel = SignatureKernel::new(state, 4).unwrap();
        assert_close(&gram(&kernel, &on_grid(1e8)), &gram(&kernel, &on_grid(0.0)), 1e-13);
    }
}

#[test]
fn a_million_paths_are_refused_at_once() {
    let many = Batch::from_array(vec![0.0; 1_000_000], [1_000_000, 1, 1]).unwrap();
    let message = linear(2).gram(&many, Run::default()).unwrap_err().to_string();
    assert!(message.contains("7.3 TiB") && message.contains("low-rank"), "{message}");
}

#[test]
fn work_can_be_cancelled() {
    let stop = |_: Progress| std::ops::ControlFlow::Break(());
    let outcome = linear(4).gram(&walks(50, &[50; 20], 1.0), Run::watched(&stop));
    assert_eq!(outcome.unwrap_err().to_string(), "cancelled");
}

#[test]
fn median_rules_ignore_order_and_zeros() {
    let batch = walks(2, &[200; 60], 1.0);
    let reversed = batch.select(&(0..60).rev().collect::<Vec<_>>()).unwrap();
    let one_moves = Batch::from_paths(1, [[0.0, 0.0]; 9].into_iter().chain([[0.0, 2.0]])).unwrap();
    for rule in [Bandwidth::Consecutive, Bandwidth::Pooled] {
        assert_eq!(rule.gamma(&batch), rule.gamma(&reversed));
        assert_eq!(rule.gamma(&one_moves), 0.25);
    }
    let line = Batch::from_paths(1, [[0.0, 1.0, 2.0, 3.0, 4.0]]).unwrap();
    assert_eq!([Bandwidth::Consecutive.gamma(&line), Bandwidth::Pooled.gamma(&line)], [1.0, 0.25]);
}

#[test]
fn bad_settings_are_errors() {
    let batch = walks(1, &[3], 1.0);
    let default = KernelSettings::default();
    let outcome = |settings: KernelSettings| {
        settings
            .fit(&batch)
            .and_then(|kernel| kernel.gram(&batch, Run::default()))
            .unwrap_err()
            .to_string()
    };
    assert!(
        outcome(KernelSettings { gamma: Some(f64::NAN), ..default.clone() })
            .contains("gamma is NaN")
    );
    assert!(
        outcome(KernelSettings { order: Some(5), ..default.clone() }).contains("between 1 and 4")
    );
    assert!(
        outcome(KernelSettings { state: StateName::Linear, gamma: Some(1.0), ..default })
            .contains("does not apply")
    );
}
