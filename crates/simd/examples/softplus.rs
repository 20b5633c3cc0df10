//! One loop, run on every instruction set that this processor has.

use sigmoments_simd::{Isa, Lanes, Level, Number, Real, Task};

struct Softplus<'a, T>(&'a mut [T]);

impl<T: Real> Task<T> for Softplus<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) {
        for chunk in self.0.chunks_exact_mut(lanes.width()) {
            (lanes.load(chunk).exp() + 1.0).ln().store(chunk);
        }
    }
}

fn main() {
    for level in Level::available() {
        let mut values: [f32; 16] = std::array::from_fn(|i| i as f32 - 8.0);
        level.run(Softplus(&mut values));
        println!("{}: {:?}", level.name(), &values[6..10]);
    }
}
