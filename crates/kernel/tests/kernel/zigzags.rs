//! A path that goes to and fro between two points has the signature of its net step. Every swing
//! cancels, which is the hardest case for a solver.

use rand::RngExt;
use sigmoments_kernel::{BranchedKernel, PathKernel, UntruncatedKernel};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_state::State;

struct Case {
    zigzags: Batch,
    net_steps: Batch,
    state: State,
    normalize: bool,
    tolerance: f64,
}

fn case(seed: u64, largest_step: f64, tolerances: [f64; 4]) -> Case {
    let mut stream = sigmoments_run::stream(seed, "zigzags", 0);
    let size = largest_step * stream.random_range(-3.0..0.0f64).exp();
    let zigzags = [(); 2].map(|()| {
        let ends = [(); 4].map(|()| f64::from(stream.random_range(-0.5..0.5f32) * size as f32));
        let most = if stream.random_bool(0.9) { 16 } else { 60 };
        let points = stream.random_range(3..=most);
        ends.into_iter().cycle().take(2 * points).collect::<Vec<f64>>()
    });
    let net_steps = zigzags.iter().map(|path| [&path[..2], &path[path.len() - 2..]].concat());
    Case {
        net_steps: Batch::from_paths(2, net_steps).unwrap(),
        zigzags: Batch::from_paths(2, &zigzags).unwrap(),
        state: if stream.random_bool(0.7) { State::Linear } else { State::Gauss { gamma: 1.0 } },
        normalize: stream.random(),
        tolerance: tolerances[stream.random_range(0..4)],
    }
}

/// The largest error in units of the tolerance, or `None` if the kernel refuses.
fn miss<T: Real, K>(case: &Case, kernel: impl Fn(f64) -> K, finest: f64) -> Option<f64>
where
    K: PathKernel<Batch<T>> + PathKernel<Batch>,
{
    let truth = kernel(finest).gram(&case.net_steps, Run::default()).ok()?;
    let zigzags = case.zigzags.cast::<T>().unwrap();
    let found = kernel(case.tolerance).gram(&zigzags, Run::default()).ok()?;
    let tolerance = case.tolerance.max(256.0 * T::epsilon().into());
    let errors = found
        .iter()
        .zip(&truth)
        .map(|(&a, &b): (&T, &f64)| (a.into() - b).abs() / b.abs().max(1.0));
    Some(errors.fold(0.0, f64::max) / tolerance)
}

#[track_caller]
fn assert_met_or_refused(misses: Vec<Option<f64>>, least_share_solved: f64) {
    let missed: Vec<_> = (0..).zip(&misses).filter(|(_, miss)| **miss > Some(1.0)).collect();
    let solved = misses.iter().flatten().count() as f64 / misses.len() as f64;
    assert!(missed.is_empty(), "{} missed: {:.1?}", missed.len(), &missed[..missed.len().min(20)]);
    assert!(solved >= least_share_solved, "only {solved} were solved");
}

fn untruncated<T: Real>(seed: u64) -> Option<f64> {
    let case = case(seed, 10.0, [1e-2, 1e-4, 1e-6, 1e-8]);
    let kernel = |tolerance| {
        let kernel = UntruncatedKernel::new(case.state, tolerance).unwrap();
        kernel.with_normalization(case.normalize.then(Default::default))
    };
    miss::<T, _>(&case, kernel, 1e-11)
}

fn branched<T: Real>(seed: u64) -> Option<f64> {
    let case = case(seed, 4.0, [1e-2, 1e-3, 1e-4, 1e-6]);
    let kernel = |tolerance| {
        let kernel = BranchedKernel::new(case.state, 3, tolerance).unwrap();
        kernel.with_normalization(case.normalize.then(Default::default))
    };
    miss::<T, _>(&case, kernel, 1e-8)
}

#[test]
fn the_untruncated_kernel_meets_its_tolerance_in_f64() {
    assert_met_or_refused((0..3000).map(untruncated::<f64>).collect(), 0.9);
}

#[test]
fn the_untruncated_kernel_meets_its_tolerance_in_f32() {
    assert_met_or_refused((0..3000).map(untruncated::<f32>).collect(), 0.4);
}

#[test]
fn the_branched_kernel_meets_its_tolerance_in_f64() {
    assert_met_or_refused((0..600).map(branched::<f64>).collect(), 0.8);
}

#[test]
fn the_branched_kernel_meets_its_tolerance_in_f32() {
    assert_met_or_refused((0..600).map(branched::<f32>).collect(), 0.6);
}
