//! What a formula may use.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// An `f64` or a lane vector. A formula written over this trait serves both.
///
/// ```
/// use sigmoments_simd::Number;
///
/// #[inline(always)]
/// fn cauchy<N: Number>(squared_distance: N) -> N {
///     (squared_distance * 0.5 + 1.0).recip()
/// }
/// assert_eq!(cauchy(2.0), 0.5);
/// ```
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
{
    /// The constant `value`, as a number of the same kind as `self`.
    fn constant(self, value: f64) -> Self;
    /// `self · factor + term`, fused where the processor can.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The larger of the two.
    fn max(self, other: Self) -> Self;
    /// The smaller of the two.
    fn min(self, other: Self) -> Self;
    /// `then` where `self < other`, and `otherwise` elsewhere.
    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// e^self, within 2 ulp. On vectors, results within a factor of 2 of the ends of the normal
    /// range may become 0 or infinity.
    fn exp(self) -> Self;
    /// 2^self, like [`exp`](Self::exp) but cheaper.
    fn exp2(self) -> Self;
    /// 2^self for `self` ≤ 0, which is cheaper again.
    #[inline(always)]
    fn exp2_of_negative(self) -> Self {
        self.exp2()
    }
    /// The natural logarithm of a positive, normal number.
    fn ln(self) -> Self;
    /// The sine. On vectors the absolute error grows with the argument, as its rounding does.
    fn sin(self) -> Self;
    /// The cosine, like [`sin`](Self::sin).
    fn cos(self) -> Self;

    /// `1 / self`.
    #[inline(always)]
    fn recip(self) -> Self {
        self.constant(1.0) / self
    }

    /// `self` to a whole power, by repeated squaring.
    #[inline(always)]
    fn powi(self, mut exponent: u32) -> Self {
        let mut square = self;
        let mut power = if exponent % 2 == 1 { self } else { self.constant(1.0) };
        while exponent > 1 {
            (square, exponent) = (square * square, exponent / 2);
            if exponent % 2 == 1 {
                power = power * square;
            }
        }
        power
    }

    /// A positive `self` to any power.
    #[inline(always)]
    fn powf(self, exponent: f64) -> Self {
        (self.ln() * (exponent * std::f64::consts::LOG2_E)).exp2()
    }
}

macro_rules! inherent {
    ($($name:ident($($argument:ident),*)),*) => {$(
        #[inline(always)]
        fn $name(self $(, $argument: Self)*) -> Self {
            f64::$name(self $(, $argument)*)
        }
    )*};
}

impl Number for f64 {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    inherent!(abs(), max(other), min(other), sqrt(), exp(), exp2(), ln(), sin(), cos());
}
