//! What coefficients must be able to do.

use num_traits::{FromPrimitive, Num};
use std::marker::PhantomData;
use std::ops::Neg;

/// A ring in which small integers can be divided by: floats, rationals, dual numbers.
pub trait Scalar: Clone + Num + Neg<Output = Self> {
    /// The fraction `numerator / denominator`, for a positive denominator.
    fn ratio(numerator: i64, denominator: usize) -> Self;
}

impl<T: Clone + Num + Neg<Output = T> + FromPrimitive> Scalar for T {
    #[inline]
    fn ratio(numerator: i64, denominator: usize) -> Self {
        let integer = |value| T::from_i64(value).expect("a scalar holds small integers");
        integer(numerator) / integer(denominator as i64)
    }
}

/// Ring operations whose constants come from a context value.
///
/// A lane vector can only be made with a token that proves the processor supports it, so it cannot
/// offer `zero()`. The token implements this trait instead, and [`Scalars`] does so for scalars.
pub trait Arithmetic: Copy {
    /// The values that are added and multiplied.
    type Value: Clone;

    /// The constant `numerator / denominator`.
    fn ratio(self, numerator: i64, denominator: usize) -> Self::Value;
    /// `a + b`.
    fn add(self, a: &Self::Value, b: &Self::Value) -> Self::Value;
    /// `a · b`.
    fn mul(self, a: &Self::Value, b: &Self::Value) -> Self::Value;

    /// `a · b + c`.
    #[inline(always)]
    fn mul_add(self, a: &Self::Value, b: &Self::Value, c: &Self::Value) -> Self::Value {
        self.add(&self.mul(a, b), c)
    }

    /// Runs `body`, which must be `#[inline(always)]`. Vectors run it in a function of its own that
    /// has their instructions, so that a hot loop gets all the registers.
    #[inline(always)]
    fn apart<R>(self, body: impl FnOnce(Self) -> R) -> R {
        body(self)
    }

    /// The constant 0.
    #[inline(always)]
    fn zero(self) -> Self::Value {
        self.ratio(0, 1)
    }

    /// An array of zeros, which vectors can keep in registers.
    #[inline(always)]
    fn zeros<const N: usize>(self) -> [Self::Value; N] {
        std::array::repeat(self.zero())
    }

    /// The constant 1.
    #[inline(always)]
    fn one(self) -> Self::Value {
        self.ratio(1, 1)
    }
}

/// The [`Arithmetic`] of one [`Scalar`] at a time.
#[derive(Debug)]
pub struct Scalars<T>(PhantomData<fn() -> T>);

impl<T> Default for Scalars<T> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<T> Copy for Scalars<T> {}

impl<T> Clone for Scalars<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Scalar> Arithmetic for Scalars<T> {
    type Value = T;

    #[inline(always)]
    fn ratio(self, numerator: i64, denominator: usize) -> T {
        T::ratio(numerator, denominator)
    }

    #[inline(always)]
    fn add(self, a: &T, b: &T) -> T {
        a.clone() + b.clone()
    }

    #[inline(always)]
    fn mul(self, a: &T, b: &T) -> T {
        a.clone() * b.clone()
    }
}
