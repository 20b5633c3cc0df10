//! Derivatives of any formula that is written over [`Number`].

use crate::Number;
use std::f64::consts::LN_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A number with its derivative. A formula that is given [`Dual::variable`] returns both.
///
/// The square root has the slope 0 at 0. A kernel of distance meets that case where two points
/// coincide, and by symmetry no direction is then preferred.
///
/// ```
/// use sigmoments_simd::{Dual, Number};
///
/// let result = (Dual::variable(3.0) * 2.0).powi(2);
/// assert_eq!((result.value, result.slope), (36.0, 24.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Dual<N> {
    /// The number.
    pub value: N,
    /// Its derivative.
    pub slope: N,
}

impl<N: Number> Dual<N> {
    /// The variable by which a formula is differentiated.
    #[inline(always)]
    pub fn variable(value: N) -> Self {
        Self { value, slope: value.constant(1.0) }
    }

    /// The chain rule, for a function with this `value` and `derivative` here.
    #[inline(always)]
    fn chained(self, value: N, derivative: N) -> Self {
        Self { value, slope: self.slope * derivative }
    }
}

macro_rules! operator {
    ($trait:ident $method:ident, $other:ty, |$a:ident, $b:ident| $value:expr, $slope:expr) => {
        impl<N: Number> $trait<$other> for Dual<N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, $b: $other) -> Self {
                let $a = self;
                Self { value: $value, slope: $slope }
            }
        }
    };
}

operator!(Add add, Self, |a, b| a.value + b.value, a.slope + b.slope);
operator!(Sub sub, Self, |a, b| a.value - b.value, a.slope - b.slope);
operator!(Mul mul, Self, |a, b| a.value * b.value, a.slope.mul_add(b.value, a.value * b.slope));
operator!(Div div, Self, |a, b| a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value);
operator!(Add add, f64, |a, b| a.value + b, a.slope);
operator!(Sub sub, f64, |a, b| a.value - b, a.slope);
operator!(Mul mul, f64, |a, b| a.value * b, a.slope * b);
operator!(Div div, f64, |a, b| a.value / b, a.slope / b);

impl<N: Number> Neg for Dual<N> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { value: -self.value, slope: -self.slope }
    }
}

impl<N: Number> Number for Dual<N> {
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self { value: self.value.constant(value), slope: self.value.constant(0.0) }
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        let slope = self.slope.mul_add(factor.value, self.value.mul_add(factor.slope, term.slope));
        Self { value: self.value.mul_add(factor.value, term.value), slope }
    }

    #[inline(always)]
    fn if_below(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self {
            value: self.value.if_below(other.value, then.value, otherwise.value),
            slope: self.value.if_below(other.value, then.slope, otherwise.slope),
        }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self.if_below(self.constant(0.0), -self, self)
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        self.if_below(other, other, self)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        other.if_below(self, other, self)
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        let root = self.value.sqrt();
        let zero = root.constant(0.0);
        Self { value: root, slope: zero.if_below(root, self.slope / (root + root), zero) }
    }

    #[inline(always)]
    fn exp(self) -> Self {
        let power = self.value.exp();
        self.chained(power, power)
    }

    #[inline(always)]
    fn exp2(self) -> Self {
        let power = self.value.exp2();
        (self * LN_2).chained(power, power)
    }

    #[inline(always)]
    fn exp2_of_negative(self) -> Self {
        let power = self.value.exp2_of_negative();
        (self * LN_2).chained(power, power)
    }

    #[inline(always)]
    fn ln(self) -> Self {
        Self { value: self.value.ln(), slope: self.slope / self.value }
    }

    #[inline(always)]
    fn sin(self) -> Self {
        self.chained(self.value.sin(), self.value.cos())
    }

    #[inline(always)]
    fn cos(self) -> Self {
        self.chained(self.value.cos(), -self.value.sin())
    }

    #[inline(always)]
    fn recip(self) -> Self {
        let reciprocal = self.value.recip();
        self.chained(reciprocal, -reciprocal * reciprocal)
    }
}
