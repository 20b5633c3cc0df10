//! Checks and transforms against values worked out by hand.

use sigmoments_path::{Batch, Error, Rebase, Scales, Transforms};

fn one(channels: usize, values: &[f64]) -> Batch {
    Batch::from_paths(channels, [values]).unwrap()
}

#[test]
fn bad_batches_name_the_place() {
    let with_nan = Batch::from_paths(2, [vec![0.0; 40], vec![0.0, 0.0, 1.0, f64::NAN]]);
    assert!(matches!(with_nan, Err(Error::NotFinite { path: 1, point: 1, channel: 1, .. })));
    assert_eq!(Batch::from_paths(1, [vec![1.0], vec![]]), Err(Error::EmptyPath { path: 1 }));
    assert!(Batch::from_array(vec![0.0; 6], [usize::MAX, 3, 2]).is_err());
    assert!(matches!(
        one(1, &[1.0, 2.0]).with_times(vec![1.0, 1.0]),
        Err(Error::TimeOrder { point: 1, .. })
    ));
    assert_eq!(
        one(1, &[0.0, 1.0]).rebased(Rebase::Divide),
        Err(Error::ZeroStart { path: 0, channel: 0 })
    );
    assert!(
        one(1, &[0.0, 1.0]).with_lags(usize::MAX).unwrap_err().to_string().contains("would take")
    );
}

#[test]
fn the_time_channel_ends_at_exactly_one() {
    let batch = Batch::from_paths(1, (2..=1000).map(|length| vec![0.0; length])).unwrap();
    assert!(
        batch.with_time_channel().unwrap().iter().all(|path| path.point(path.steps())[1] == 1.0)
    );
}

#[test]
fn transforms_come_in_their_order() {
    let path = one(1, &[2.0, 6.0]).with_times(vec![10.0, 14.0]).unwrap();
    let all = Transforms {
        rebase: Some(Rebase::Divide),
        lead_lag: true,
        lags: 1,
        time: true,
        basepoint: true,
        standardize: false,
    };
    let expected =
        [[0., 0., 0., 0., 0.], [1., 1., 3., 1., 0.], [3., 1., 3., 3., 0.5], [3., 3., 3., 3., 1.]];
    assert_eq!(all.apply(&path).unwrap().values(), expected.as_flattened());
    assert_eq!(one(2, &[1., 2., 4., 8., 5., 5.]).increments().unwrap().values(), [3., 6., 1., -3.]);
}

#[test]
fn standardizing_survives_any_scale_and_a_constant_channel() {
    for (unit, offset) in [(1.0, 0.0), (1e-300, 0.0), (1.7e308, 0.0), (1.0, 1e9)] {
        let batch = one(2, &[offset - unit, 0.1 + 0.2, offset + unit, 0.3]);
        let standardized = Scales::fit(&batch).apply(&batch).unwrap();
        assert!(
            standardized.values().iter().zip([-1., 0., 1., 0.]).all(|(a, b)| (a - b).abs() < 1e-12),
            "{standardized:?}"
        );
    }
}

#[test]
fn resampling_follows_time_or_forgets_it() {
    let uneven = one(1, &[0.0, 3.0, 4.0]).with_times(vec![0.0, 1.0, 2.0]).unwrap();
    assert_eq!(uneven.resampled_by_time(5).unwrap().values(), [0.0, 1.5, 3.0, 3.5, 4.0]);
    let corner = Batch::from_paths(
        2,
        [vec![0., 0., 2., 0., 2., 2.], vec![0., 0., 0., 0., 0.5, 0., 2., 0., 2., 2., 2., 2.]],
    )
    .unwrap();
    assert_eq!(
        corner.resampled_by_arc_length(5).unwrap().values(),
        [0., 0., 1., 0., 2., 0., 2., 1., 2., 2.].repeat(2)
    );
}
