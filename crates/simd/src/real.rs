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
    const EXP2: &'static [Self];
    /// The series of 2 artanh(s)/s in s², as far as it counts for |s| ≤ 0.172.
    #[doc(hidden)]
    const ARTANH: &'static [Self];
    /// The series of sin(r)/r in r², as far as it counts for |r| ≤ π/2.
    #[doc(hidden)]
    const SINE: &'static [Self];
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
    const ARTANH: &'static [f64] = &[
        2.0,
        2.0 / 3.0,
        2.0 / 5.0,
        2.0 / 7.0,
        2.0 / 9.0,
        2.0 / 11.0,
        2.0 / 13.0,
        2.0 / 15.0,
        2.0 / 17.0,
        2.0 / 19.0,
    ];
    const SINE: &'static [f64] = &[
        1.0,
        -1.0 / 6.0,
        1.0 / 120.0,
        -1.0 / 5_040.0,
        1.0 / 362_880.0,
        -1.0 / 39_916_800.0,
        1.0 / 6_227_020_800.0,
        -1.0 / 1_307_674_368_000.0,
        1.0 / 355_687_428_096_000.0,
        -1.0 / 121_645_100_408_832_000.0,
        1.0 / 51_090_942_171_709_440_000.0,
    ];
}

impl Real for f32 {
    type Register<S: Isa> = S::f32s;
    const FRACTION_BITS: u32 = 23;
    const EXPONENT_BIAS: f64 = 127.0;
    const EXP2: &'static [f32] = &[
        1.0,
        std::f32::consts::LN_2,
        0.2402265,
        0.05550357,
        0.009618083,
        0.0013390863,
        0.00015453163,
    ];
    const ARTANH: &'static [f32] = &[2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0];
    const SINE: &'static [f32] = &[
        1.0,
        -1.0 / 6.0,
        1.0 / 120.0,
        -1.0 / 5_040.0,
        1.0 / 362_880.0,
        -1.0 / 39_916_800.0,
        1.0 / 6_227_020_800.0,
    ];
}
