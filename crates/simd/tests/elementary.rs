//! The vector functions against the standard library's, at every level and in both float types.

use rand::RngExt;
use sigmoments_simd::{Isa, Lanes, Level, Number, Real, Task};

#[derive(Clone, Copy, Debug)]
enum Function {
    Exp,
    Exp2,
    Ln,
    Sin,
    Cos,
}

impl Function {
    #[inline(always)]
    fn of<N: Number>(self, x: N) -> N {
        match self {
            Self::Exp => x.exp(),
            Self::Exp2 => x.exp2(),
            Self::Ln => x.ln(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
        }
    }
}

struct Apply<'a, T>(Function, &'a mut [T]);

impl<T: Real> Task<T> for Apply<'_, T> {
    type Output = usize;
    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) -> usize {
        for chunk in self.1.chunks_exact_mut(2 * lanes.width()) {
            self.0.of(lanes.load_many::<2>(chunk)).store(chunk);
        }
        lanes.width()
    }
}

/// The largest error, in units of `unit(true value) · ε`.
fn worst<T: Real>(function: Function, draw: impl Fn(f64) -> f64, unit: fn(f64) -> f64) -> f64 {
    let mut stream = sigmoments_run::stream(1, "elementary", 0);
    let inputs: Vec<T> = (0..1 << 17)
        .map(|_| num_traits::cast(draw(stream.random_range(-1.0..1.0))).unwrap())
        .collect();
    let mut worst = 0.0f64;
    for level in Level::available() {
        let mut outputs = inputs.clone();
        assert_eq!(level.run(Apply(function, &mut outputs)), level.width::<T>());
        for (&x, &y) in inputs.iter().zip(&outputs) {
            let truth = function.of::<f64>(x.into());
            let error = (y.into() - truth).abs() / (unit(truth) * T::epsilon().into());
            assert!(error.is_finite(), "{function:?}({x})");
            worst = worst.max(error);
        }
    }
    worst
}

fn binade(value: f64) -> f64 {
    value.abs().log2().floor().exp2()
}

fn accurate<T: Real>(largest_exponent: f64) {
    for range in [1.0, largest_exponent] {
        for function in [Function::Exp, Function::Exp2] {
            let ulps = worst::<T>(function, |u| u * range, binade);
            assert!(ulps <= 2.0, "{function:?}: {ulps}");
        }
        assert!(worst::<T>(Function::Ln, |u| (u * range).exp(), |y| y.abs().max(1e-9)) <= 3.0);
    }
    for function in [Function::Sin, Function::Cos] {
        assert!(worst::<T>(function, |u| u * 1000.0, |_| 1.0) <= 3.0, "{function:?}");
    }
}

#[test]
fn doubles_are_accurate() {
    accurate::<f64>(707.0);
}

#[test]
fn singles_are_accurate() {
    accurate::<f32>(86.0);
}

#[test]
fn exp_saturates_and_keeps_nan() {
    for level in Level::available() {
        for function in [Function::Exp, Function::Exp2] {
            let mut values =
                [f64::NEG_INFINITY, -1e300, 0.0, 1e300, f64::NAN, 0., 0., 0.].repeat(2);
            level.run(Apply(function, &mut values));
            assert_eq!(values[..4], [0.0, 0.0, 1.0, f64::INFINITY]);
            assert!(values[4].is_nan());
        }
    }
}
