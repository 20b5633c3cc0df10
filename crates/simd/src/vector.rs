//! The lane vector and its arithmetic.

use crate::{Isa, Lanes, Number, Real, elementary};
use fearless_simd::{ExtractToken, Select, SimdBase, SimdFloat};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// `N` registers of `T` that act as one [`Number`].
///
/// A long formula on one register waits for each result in turn. On several, the processor has
/// independent work at every step.
#[derive(Clone, Copy, Debug)]
pub struct Vector<S: Isa, T: Real, const N: usize = 1>(pub(crate) [T::Register<S>; N]);

impl<S: Isa, T: Real> Vector<S, T> {
    /// This vector `N` times over.
    #[inline(always)]
    pub fn repeat<const N: usize>(self) -> Vector<S, T, N> {
        Vector([self.0[0]; N])
    }

    /// The lanes.
    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        self.0[0].as_slice()
    }

    /// The lanes, to change in place.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.0[0].as_mut_slice()
    }
}

impl<S: Isa, T: Real, const N: usize> Vector<S, T, N> {
    /// Writes all lanes to the start of `out`.
    #[inline(always)]
    pub fn store(self, out: &mut [T]) {
        let width = T::Register::<S>::LEN;
        for (register, chunk) in self.0.iter().zip(out[..N * width].chunks_exact_mut(width)) {
            register.store_slice(chunk);
        }
    }

    /// The vector whose register `i` is `make(i)`.
    #[inline(always)]
    pub(crate) fn each(mut self, make: impl Fn(usize) -> T::Register<S>) -> Self {
        for i in 0..N {
            self.0[i] = make(i);
        }
        self
    }
}

macro_rules! operator {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Isa, T: Real, const N: usize> $trait for Vector<S, T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.each(#[inline(always)] |i| self.0[i].$method(other.0[i]))
            }
        }

        impl<S: Isa, T: Real, const N: usize> $trait<f64> for Vector<S, T, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f64) -> Self {
                self.$method(self.constant(other))
            }
        }
    )*};
}

operator!(Add add, Sub sub, Mul mul, Div div);

impl<S: Isa, T: Real, const N: usize> Neg for Vector<S, T, N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.each(
            #[inline(always)]
            |i| -self.0[i],
        )
    }
}

macro_rules! per_register {
    ($($name:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> Self {
            self.each(#[inline(always)] |i| self.0[i].$name($($argument.0[i]),*))
        }
    )*};
}

macro_rules! elementary {
    ($($name:ident),*) => {$(
        #[inline(always)]
        fn $name(self) -> Self {
            elementary::$name(self)
        }
    )*};
}

impl<S: Isa, T: Real, const N: usize> Number for Vector<S, T, N> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Lanes::new(self.0[0].token()).constant(value).repeat()
    }

    #[inline(always)]
    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self {
        self.each(
            #[inline(always)]
            |i| self.0[i].simd_lt(other.0[i]).select(then.0[i], otherwise.0[i]),
        )
    }

    per_register!(mul_add(factor, term), abs(), max(other), min(other), sqrt());
    elementary!(exp, exp2, exp2_of_negative, ln, sin, cos);
}
