//! The token that makes vectors.

use crate::{Isa, Number, Real, Vector};
use fearless_simd::SimdBase;
use sigmoments_tensor::Arithmetic;
use std::marker::PhantomData;

/// Makes vectors of `T` for the instruction set `S`, and is their [`Arithmetic`].
#[derive(Clone, Copy, Debug)]
pub struct Lanes<S, T>(S, PhantomData<T>);

impl<S: Isa, T: Real> Lanes<S, T> {
    #[inline(always)]
    pub(crate) fn new(isa: S) -> Self {
        Self(isa, PhantomData)
    }

    /// The number of lanes in a vector.
    #[inline(always)]
    pub fn width(self) -> usize {
        T::Register::<S>::LEN
    }

    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(self, value: T) -> Vector<S, T> {
        Vector([T::Register::<S>::splat(self.0, value)])
    }

    /// The nearest `T` to `value` in every lane.
    #[inline(always)]
    pub fn constant(self, value: f64) -> Vector<S, T> {
        self.splat(<T as num_traits::NumCast>::from(value).unwrap_or_else(T::nan))
    }

    /// The first lane in which any of `vectors` is infinite or NaN.
    #[inline(always)]
    pub fn first_not_finite(self, vectors: &[Vector<S, T>]) -> Option<usize> {
        // x · 0 is 0 or NaN. Four sums do not wait for each other.
        let mut sums = [self.zero(); 4];
        let (fours, rest) = vectors.as_chunks::<4>();
        for four in fours {
            for i in 0..4 {
                sums[i] = four[i].mul_add(self.zero(), sums[i]);
            }
        }
        let mut sum = sums[0] + sums[1] + sums[2] + sums[3];
        for vector in rest {
            sum = vector.mul_add(self.zero(), sum);
        }
        sum.as_slice().iter().position(|value| value.is_nan())
    }

    /// The first [`width`](Self::width) of `values`.
    #[inline(always)]
    pub fn load(self, values: &[T]) -> Vector<S, T> {
        self.load_many(values)
    }

    /// The first `N ·` [`width`](Self::width) of `values`.
    #[inline(always)]
    pub fn load_many<const N: usize>(self, values: &[T]) -> Vector<S, T, N> {
        let width = self.width();
        let mut vector = self.splat(T::zero()).repeat();
        for (register, chunk) in vector.0.iter_mut().zip(values[..N * width].chunks_exact(width)) {
            *register = T::Register::<S>::from_slice(self.0, chunk);
        }
        vector
    }
}

impl<S: Isa, T: Real> Arithmetic for Lanes<S, T> {
    type Value = Vector<S, T>;

    #[inline(always)]
    fn apart<R>(self, body: impl FnOnce(Self) -> R) -> R {
        #[inline(never)]
        fn call<S: Isa, R>(isa: S, body: impl FnOnce() -> R) -> R {
            isa.vectorize(body)
        }
        call(
            self.0,
            #[inline(always)]
            || body(self),
        )
    }

    #[inline(always)]
    fn ratio(self, numerator: i64, denominator: usize) -> Self::Value {
        self.constant(numerator as f64 / denominator as f64)
    }

    #[inline(always)]
    fn zeros<const N: usize>(self) -> [Self::Value; N] {
        [self.zero(); N]
    }

    #[inline(always)]
    fn add(self, a: &Self::Value, b: &Self::Value) -> Self::Value {
        *a + *b
    }

    #[inline(always)]
    fn mul(self, a: &Self::Value, b: &Self::Value) -> Self::Value {
        *a * *b
    }

    #[inline(always)]
    fn mul_add(self, a: &Self::Value, b: &Self::Value, c: &Self::Value) -> Self::Value {
        a.mul_add(*b, *c)
    }
}
