use crate::assert_close;
use rand::RngExt;
use sigmoments_normalization::Normalization;
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_signature::{
    Error, Integral, RoughPath, Scheme, SignatureStream, Trees, euler_error_bound, p_variation,
};
use sigmoments_simd::Level;
use sigmoments_tensor::Shape;

fn walks(channels: usize, lengths: &[usize]) -> Batch {
    let mut stream = sigmoments_run::stream(1, "walks", 0);
    let paths = lengths.iter().map(|&length| {
        let mut values = vec![0.0; length * channels];
        for i in channels..values.len() {
            values[i] =
                values[i - channels] + stream.random_range(-1.0..1.0) / (length as f64).sqrt();
        }
        values
    });
    Batch::from_paths(channels, paths).unwrap()
}

/// The stream multiplies whole tensors, and shares no code with the batch's step.
fn naive(scheme: Scheme, path: sigmoments_path::Path<'_>) -> Vec<f64> {
    let mut stream = SignatureStream::running(scheme);
    path.points().for_each(|point| stream.push(point).unwrap());
    stream.signature().into_vec()
}

#[test]
fn every_level_and_route_matches_a_naive_product() {
    let ragged = [1, 2, 140, 3, 17, 5, 9, 33, 2, 8, 64, 7, 1, 12, 30, 4, 6, 11, 20];
    let tiles = (1..=14).chain([27]).map(|channels| (channels, 3, &ragged[..]));
    let stems_and_stretches = [
        (2, 11, &[9][..]),
        (7, 6, &[4, 3]),
        (3, 4, &[5000, 2]),
        (2100, 2, &[3]),
        (30, 2, &[111]),
        (5, 3, &[40]),
        (4, 1, &ragged),
        (1, 6, &ragged),
    ];
    for (channels, depth, lengths) in tiles.chain(stems_and_stretches) {
        let batch = walks(channels, lengths);
        for order in [1, depth.min(2), depth] {
            let scheme = Scheme::new(channels, depth).unwrap().with_order(order).unwrap();
            let expected: Vec<f64> = batch.iter().flat_map(|path| naive(scheme, path)).collect();
            for level in Level::available() {
                let doubles = level.scope(|| scheme.signatures(&batch, Run::default())).unwrap();
                assert_close(doubles.as_slice(), &expected, 1e-12);
                let singles = level
                    .scope(|| scheme.signatures(&batch.cast::<f32>().unwrap(), Run::default()))
                    .unwrap();
                assert_close(
                    &singles.as_slice().iter().map(|&x| f64::from(x)).collect::<Vec<_>>(),
                    &expected,
                    1e-4,
                );
            }
        }
    }
}

#[test]
fn long_batches_that_are_completed_by_shuffles_match_too() {
    let lengths = [150, 1, 400, 90, 2, 333].repeat(6);
    for (channels, depth) in [(2, 3), (2, 8), (3, 6), (5, 4), (14, 3)] {
        // A trend is the worst case for rounding, since all the words of a shuffle are alike.
        let trending = |path: sigmoments_path::Path<'_>, point: usize, out: &mut Vec<f64>| {
            out.extend(path.point(point).iter().map(|value| value + point as f64 / 200.0));
        };
        let batch = walks(channels, &lengths).map_points(channels, trending).unwrap();
        let scheme = Scheme::new(channels, depth).unwrap();
        let expected: Vec<f64> = batch.iter().flat_map(|path| naive(scheme, path)).collect();
        for level in Level::available() {
            let found = level.scope(|| scheme.signatures(&batch, Run::default())).unwrap();
            assert_close(found.as_slice(), &expected, 1e-12);
            let singles = batch.cast::<f32>().unwrap();
            let found = level.scope(|| scheme.signatures(&singles, Run::default())).unwrap();
            let widened: Vec<f64> = found.as_slice().iter().map(|&x| x.into()).collect();
            assert_close(&widened, &expected, 1e-4);
        }
    }
}

#[test]
fn branched_signatures_match_the_product_of_their_steps() {
    let batch = walks(2, &[1, 8, 9, 10, 30, 2]);
    let trees = Trees::new(2, 4).unwrap();
    for integral in [Integral::Geometric, Integral::Ito] {
        let of = |points: &[f64]| trees.signature(points, integral).unwrap();
        let by_steps = batch.iter().flat_map(|path| {
            let steps = path.values().windows(4).step_by(2).map(of);
            steps.fold(of(path.point(0)), |sum, step| trees.product(&sum, &step).unwrap())
        });
        let expected: Vec<f64> = by_steps.collect();
        for level in Level::available() {
            let found = level.scope(|| trees.signatures(&batch, integral, Run::default())).unwrap();
            assert_close(found.as_slice(), &expected, 1e-12);
        }
    }
}

#[test]
fn sliding_windows_match_their_slices() {
    let batch = walks(2, &[2000, 400]);
    let scheme = Scheme::new(2, 2).unwrap();
    for (window, stride) in [(5, 1), (7, 9), (150, 1), (150, 2)] {
        let slices = batch.iter().flat_map(|path| {
            (0..path.len() - window).step_by(stride).map(move |i| path.slice(i..i + window + 1))
        });
        let expected: Vec<f64> = slices.flat_map(|slice| naive(scheme, slice)).collect();
        assert_close(
            scheme.sliding(&batch, window, stride, Run::default()).unwrap().as_slice(),
            &expected,
            1e-12,
        );
    }
}

#[test]
fn a_large_offset_costs_no_accuracy() {
    let batch = Batch::from_paths(1, [[1e8, 1e8 + 1.0]]).unwrap();
    assert_eq!(
        Scheme::new(1, 2).unwrap().signatures(&batch, Run::default()).unwrap().row(0),
        [1.0, 1.0, 0.5]
    );
}

#[test]
fn the_lead_lag_area_is_the_quadratic_variation() {
    let batch = Batch::from_paths(1, [[1.0, 2.0, 1.0]]).unwrap().lead_lag().unwrap();
    let signature = Scheme::new(2, 2).unwrap().signature(batch.values()).unwrap();
    assert_eq!(signature.get(&[0, 1]).unwrap() - signature.get(&[1, 0]).unwrap(), 2.0);
}

#[test]
fn huge_paths_overflow_unless_normalized() {
    let scheme = Scheme::new(2, 5).unwrap();
    for scale in [1e-150, 1e60, 1e150, 1e308] {
        let batch =
            Batch::from_paths(2, [[0., 0., 1., 0., 1., 1.], [-scale, 0., scale, 0., scale, scale]])
                .unwrap();
        let normalized = scheme
            .normalized_signatures(&batch, &Normalization::default(), Run::default())
            .unwrap();
        let norm: f64 = normalized.row(1).iter().map(|x| x * x).sum();
        assert!((norm - if scale < 1.0 { 1.0 } else { 8.0 }).abs() < 1e-12);
        if scale > 1e100 {
            assert_eq!(scheme.signatures(&batch, Run::default()), Err(Error::Overflow { path: 1 }));
        }
    }
}

#[test]
fn p_variation_is_the_best_of_all_partitions() {
    let batch = walks(2, &[9]);
    let path = batch.path(0);
    let p = 2.5;
    let rough = RoughPath::from_points(Shape::new(2, 2).unwrap(), path.values()).unwrap();
    let brute = |level: usize| {
        let sums = (0..1 << 7).map(|mask: usize| {
            let cuts: Vec<usize> = (0..=8).filter(|i| (mask << 1 | 0x101) >> i & 1 == 1).collect();
            let norm = |cut: &[usize]| {
                rough
                    .increment(cut[0]..cut[1])
                    .unwrap()
                    .level(level)
                    .iter()
                    .map(|x| x * x)
                    .sum::<f64>()
                    .sqrt()
            };
            cuts.windows(2).map(|cut| norm(cut).powf(p / level as f64)).sum::<f64>()
        });
        sums.fold(0.0, f64::max).powf(1.0 / p)
    };
    assert_close(
        &[p_variation(path, p).unwrap(), rough.p_variation(p).unwrap()],
        &[brute(1), brute(1).max(brute(2))],
        1e-12,
    );
}

#[test]
fn the_error_bound_of_a_straight_line_is_known() {
    let line = Batch::from_paths(2, [[0., 0., 0.3, 0.4, 0.6, 0.8]]).unwrap();
    assert_close(
        &[euler_error_bound(line.path(0), 1).unwrap()],
        &[std::f64::consts::E / 2.0],
        1e-14,
    );
}
