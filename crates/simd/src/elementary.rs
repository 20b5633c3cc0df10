//! exp, ln, sin and cos on vectors: reduce the argument, then evaluate a polynomial.

use crate::{Isa, Lanes, Number, Real, Vector};
use fearless_simd::{ExtractToken, SimdFloat};
use std::f64::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E, PI};

/// Adding this rounds a float to an integer, which then stands in the lowest bits.
#[inline(always)]
fn rounder<T: Real>() -> f64 {
    1.5 * (1u64 << T::FRACTION_BITS) as f64
}

/// A head of few bits, whose products with small integers are exact, and the rest of the constant.
const LN_2_PARTS: [f64; 2] = [0.693359375, -2.1219444005469057e-4];
const PI_PARTS: [f64; 2] = [3.140625, 9.676535897932384e-4];

/// Horner's rule, with the constant term first.
#[inline(always)]
fn polynomial<S: Isa, T: Real, const N: usize>(
    x: Vector<S, T, N>,
    coefficients: &[T],
) -> Vector<S, T, N> {
    // Unrolled, the compiler would finish one register's chain before starting the next, and the
    // processor would wait at every step. Hiding the count keeps the registers abreast.
    let last = coefficients.len() - 1;
    let lanes = Lanes::new(x.0[0].token());
    let mut sum = lanes.splat(coefficients[last]).repeat();
    let mut left = std::hint::black_box(last);
    while let Some(&coefficient) = coefficients.get(left.wrapping_sub(1)) {
        sum = sum.mul_add(x, lanes.splat(coefficient).repeat());
        left -= 1;
    }
    sum
}

/// `x − count · constant`, without cancellation.
#[inline(always)]
fn remainder<N: Number>(x: N, count: N, [head, rest]: [f64; 2]) -> N {
    count.mul_add(x.constant(-rest), count.mul_add(x.constant(-head), x))
}

/// The bound comes first in each comparison, which lets NaN through.
#[inline(always)]
fn clamp<N: Number>(x: N, low: f64, high: f64) -> N {
    x.constant(high).min(x.constant(low).max(x))
}

/// 2^(n + fraction), where the lowest bits of `biased` hold n's stored exponent.
#[inline(always)]
fn power_of_two<S: Isa, T: Real, const N: usize>(
    biased: Vector<S, T, N>,
    fraction: Vector<S, T, N>,
) -> Vector<S, T, N> {
    let whole = biased.each(
        #[inline(always)]
        |i| SimdFloat::from_bits(biased.0[i].to_bits() << T::FRACTION_BITS),
    );
    polynomial(fraction, T::EXP2) * whole
}

#[inline(always)]
pub(crate) fn exp2<S: Isa, T: Real, const N: usize>(x: Vector<S, T, N>) -> Vector<S, T, N> {
    // The two ends give the stored exponents of infinity and of 0.
    exp2_of_negative(x.constant(T::EXPONENT_BIAS + 1.0).min(x))
}

#[inline(always)]
pub(crate) fn exp2_of_negative<S: Isa, T: Real, const N: usize>(
    x: Vector<S, T, N>,
) -> Vector<S, T, N> {
    let x = x.constant(-T::EXPONENT_BIAS).max(x);
    let shift = rounder::<T>() + T::EXPONENT_BIAS;
    let biased = x + shift;
    power_of_two(biased, x - (biased - shift))
}

#[inline(always)]
pub(crate) fn exp<S: Isa, T: Real, const N: usize>(x: Vector<S, T, N>) -> Vector<S, T, N> {
    let x = clamp(x, -T::EXPONENT_BIAS * LN_2, (T::EXPONENT_BIAS + 1.0) * LN_2);
    let shift = x.constant(rounder::<T>() + T::EXPONENT_BIAS);
    let biased = x.mul_add(x.constant(LOG2_E), shift);
    power_of_two(biased, remainder(x, biased - shift, LN_2_PARTS) * LOG2_E)
}

#[inline(always)]
pub(crate) fn ln<S: Isa, T: Real, const N: usize>(x: Vector<S, T, N>) -> Vector<S, T, N> {
    // Write x = 2^n · m with m in [√½, √2). Adding 1 − √½ to the bits carries at just that point.
    let one = x.constant(1.0).0[0].to_bits();
    let root_half = x.constant(FRAC_1_SQRT_2).0[0].to_bits();
    let integer_zero = x.constant(rounder::<T>()).0[0].to_bits();
    let mut m = x;
    let mut biased = x;
    for i in 0..N {
        let stored = (x.0[i].to_bits() + (one - root_half)) >> T::FRACTION_BITS;
        m.0[i] = SimdFloat::from_bits(x.0[i].to_bits() + one - (stored << T::FRACTION_BITS));
        biased.0[i] = SimdFloat::from_bits(stored + integer_zero);
    }
    let n = biased - (rounder::<T>() + T::EXPONENT_BIAS);

    // ln m = 2 artanh s.
    let s = (m - 1.0) / (m + 1.0);
    n.mul_add(x.constant(LN_2), s * polynomial(s * s, T::ARTANH))
}

/// sin(x + π · `half_turns`).
#[inline(always)]
fn shifted_sine<S: Isa, T: Real, const N: usize>(
    x: Vector<S, T, N>,
    half_turns: f64,
) -> Vector<S, T, N> {
    let rounded = x.mul_add(x.constant(FRAC_1_PI), x.constant(half_turns)) + rounder::<T>();
    // The clamp keeps the result bounded where x is too large to have a fractional part.
    let r =
        clamp(remainder(x, rounded - rounder::<T>() - half_turns, PI_PARTS), -0.51 * PI, 0.51 * PI);
    let sine = r * polynomial(r * r, T::SINE);
    // An odd number of half turns flips the sign.
    let sign_bit = T::BITS as u32 - 1;
    x.each(
        #[inline(always)]
        |i| SimdFloat::from_bits(sine.0[i].to_bits() ^ (rounded.0[i].to_bits() << sign_bit)),
    )
}

#[inline(always)]
pub(crate) fn sin<S: Isa, T: Real, const N: usize>(x: Vector<S, T, N>) -> Vector<S, T, N> {
    shifted_sine(x, 0.0)
}

#[inline(always)]
pub(crate) fn cos<S: Isa, T: Real, const N: usize>(x: Vector<S, T, N>) -> Vector<S, T, N> {
    shifted_sine(x, 0.5)
}
