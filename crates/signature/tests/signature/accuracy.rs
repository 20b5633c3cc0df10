//! Each coefficient of a batch, against the rounding that the plain recursion makes in it.

use rand::RngExt;
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_signature::Scheme;

const PATHS: usize = 64;
const POINTS: usize = 100;
/// The plain recursion can be exact by luck, so its error is the largest under these dilations.
const DILATIONS: [f64; 8] = [1.0, 1.1, 1.2, 1.3, 1.4, 0.9, 0.8, 0.7];

/// A value, from the channel, the share of the duration, a random walk and white noise.
type Kind = fn(usize, f64, f64, f64) -> f64;

const KINDS: [(&str, Kind); 14] = [
    ("a random walk", |_, _, walk, _| walk),
    ("prices from a basepoint", |c, t, walk, _| match (c, t > 0.0) {
        (_, false) => 0.0,
        (0, _) => 4000.0 + 400.0 * walk,
        (1, _) => 200.0 + 20.0 * walk,
        _ => t,
    }),
    ("an offset from a basepoint", |_, t, walk, _| if t > 0.0 { 50.0 + walk } else { 0.0 }),
    ("a small offset", |c, t, walk, _| walk + if t > 0.0 && c == 0 { 1.0 } else { 0.0 }),
    ("a time channel", |c, t, walk, _| if c == 1 { t } else { walk }),
    ("a trend", |_, t, walk, _| walk + 20.0 * t),
    ("a slight trend", |_, t, walk, _| walk + 2.0 * t),
    ("one huge step", |c, t, walk, _| walk + if c == 0 && t > 0.4 { 300.0 } else { 0.0 }),
    ("a huge last step", |c, t, walk, _| walk + if c == 1 && t == 1.0 { 300.0 } else { 0.0 }),
    (
        "one channel after another",
        |c, t, walk, _| if (t < 0.5) == (c == 0) { walk * (t - 0.5) } else { 0.0 },
    ),
    ("growth", |c, t, walk, _| (3.0 * c as f64 * t + walk).exp()),
    ("noise", |_, _, _, noise| noise),
    ("circles", |c, t, walk, _| (30.0 * t + 1.5 * c as f64).sin() + 0.1 * walk),
    ("powers of time", |c, t, _, _| t.powi(1 + c as i32)),
];

fn sample(channels: usize, kind: Kind) -> Batch<f32> {
    let mut stream = sigmoments_run::stream(1, "accuracy", 0);
    let mut values = Vec::new();
    for _ in 0..PATHS {
        let mut walks = vec![0.0; channels];
        for point in 0..POINTS {
            for (channel, walk) in walks.iter_mut().enumerate() {
                let noise = stream.random_range(-1.7..1.7);
                *walk += noise / (POINTS as f64).sqrt();
                values.push(kind(channel, point as f64 / (POINTS - 1) as f64, *walk, noise) as f32);
            }
        }
    }
    Batch::from_array(values, [PATHS, POINTS, channels]).unwrap()
}

/// Each coefficient's distance from its value in `f64`.
fn errors(scheme: Scheme, path: &[f32], found: &[f32]) -> Vec<f64> {
    let widened: Vec<f64> = path.iter().map(|&value| value.into()).collect();
    let truth = scheme.signature(&widened).unwrap().into_vec();
    let error = |(&found, truth): (&f32, f64)| (f64::from(found) - truth).abs();
    found.iter().zip(truth).map(error).collect()
}

fn plain_errors(scheme: Scheme, path: &[f32]) -> Vec<f64> {
    let mut largest = vec![0.0f64; scheme.shape().size()];
    for dilation in DILATIONS {
        let path: Vec<f32> = path.iter().map(|&value| value * dilation as f32).collect();
        let errors = errors(scheme, &path, scheme.signature(&path).unwrap().as_slice());
        largest.iter_mut().zip(errors).for_each(|(largest, error)| *largest = largest.max(error));
    }
    largest
}

#[test]
fn no_coefficient_is_a_hundred_times_worse_than_by_the_plain_recursion() {
    let mut failures = Vec::new();
    for (name, kind) in KINDS {
        for (channels, depth) in [(3, 3), (3, 4), (3, 5), (2, 6), (3, 6), (2, 8)] {
            let batch = sample(channels, kind);
            let scheme = Scheme::new(channels, depth).unwrap();
            let rows = scheme.signatures(&batch, Run::default()).unwrap();
            let mut worst = 0.0f64;
            for (path, row) in batch.iter().zip(rows.iter()) {
                let own = errors(scheme, path.values(), row);
                for ((own, plain), &value) in
                    own.iter().zip(plain_errors(scheme, path.values())).zip(row)
                {
                    worst = worst.max(own / plain.max(f64::from(f32::EPSILON * value.abs())));
                }
            }
            if worst > 100.0 {
                failures.push(format!("{name}, {channels} channels, depth {depth}: {worst:.0}"));
            }
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}
