//! Signatures against exact arithmetic, naive products and reference values.

mod accuracy;
mod batches;
mod exact;
mod gradients;
mod reference;

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs().max(1.0), "{a} is not {b} at {index}");
    }
}
