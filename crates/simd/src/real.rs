//! The two float types, and the little that differs between them.

use crate::Isa;
use fearless_simd::{SimdFloat, SimdFloatElement};
use sigmoments_tensor::Scalar;

/// `f32` or `f64`.
pub trait Real:
    num_traits::Float + Into<f64> + Scalar + SimdFloatElement + Send + Sync + 'static
{
    /// One register of these.
    #[doc(hidden)]
    type Register<S: Isa>: SimdFloat<S, Element = Self>;
    /// The stored bits of the significand.
    #[doc(hidden)]
    const FRACTION_BITS: u32;
    /// What is added to an exponent when it is stored.
    #[doc(hidden)]
    const EXPONENT_BIAS: f64;
    /// A polynomial for 2^r on [−½, ½], constant term first: 1 + r times the Chebyshev
    /// interpolant of (2^r − 1)/r.
    #[doc(hidden)]
    const EXP2: &'static [f64];
}

impl Real for f64 {
    type Register<S: Isa> = S::f64s;
    const FRACTION_BITS: u32 = 52;
    const EXPONENT_BIAS: f64 = 1023.0;
    const EXP2: &'static [f64] = &[
        1.0,
        std::f64::consts::LN_2,
        0.24022650695910097,
        0.0555041086648216,
        0.009618129107606888,
        0.0013333558146416936,
        0.0001540353044173605,
        1.525273382983612e-05,
        1.321544258792169e-06,
        1.0178062445845774e-07,
        7.072585949269223e-09,
        4.4549605981865186e-10,
    ];
}

impl Real for f32 {
    type Register<S: Isa> = S::f32s;
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BIAS: f64 = 127.0;
    const EXP2: &'static [f64] = &[
        1.0,
        0.6931471880262288,
        0.24022650760568126,
        0.05550357114219078,
        0.009618082557277852,
        0.0013390863364671234,
        0.0001545316294512069,
    ];
}
