//! The built-in kernels on vectors.

use crate::vector_grid::map_cells;
use crate::{Argument, Error, Number, VectorKernel};
use serde::{Deserialize, Serialize};
use sigmoments_run::{require, require_count, require_positive};
use sigmoments_simd::{Isa, Lanes, Real};
use std::f64::consts::LOG2_E;

/// A built-in state kernel. Below, r = ‖x − y‖.
///
/// In every kernel γ is one over a squared length, so one [`Bandwidth`](crate::Bandwidth) rule
/// serves them all. Parameters are checked when the kernel is lifted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each formula explains its parameters")]
pub enum State {
    /// ⟨x, y⟩, which gives the signature of the path itself.
    Linear,
    /// (γ⟨x, y⟩ + offset)^degree.
    Polynomial { gamma: f64, offset: f64, degree: u32 },
    /// exp(−γr²).
    Gauss { gamma: f64 },
    /// exp(−u) with u = √γ r.
    Laplace { gamma: f64 },
    /// (1 + u) exp(−u) with u = √(3γ) r.
    Matern32 { gamma: f64 },
    /// (1 + u + u²/3) exp(−u) with u = √(5γ) r.
    Matern52 { gamma: f64 },
    /// (1 + γr²/shape)^−shape, which tends to the Gaussian as the shape grows.
    RationalQuadratic { gamma: f64, shape: f64 },
}

impl State {
    /// γ, if the kernel has one.
    pub fn gamma(&self) -> Option<f64> {
        match *self {
            Self::Linear => None,
            Self::Polynomial { gamma, .. }
            | Self::Gauss { gamma }
            | Self::Laplace { gamma }
            | Self::Matern32 { gamma }
            | Self::Matern52 { gamma }
            | Self::RationalQuadratic { gamma, .. } => Some(gamma),
        }
    }
}

impl VectorKernel for State {
    fn argument(&self) -> Argument {
        match self {
            Self::Linear => Argument::Linear,
            Self::Polynomial { .. } => Argument::InnerProduct,
            _ => Argument::SquaredDistance,
        }
    }

    #[inline(always)]
    fn formula<N: Number>(&self, x: N) -> N {
        match *self {
            Self::Linear => x,
            Self::Polynomial { gamma, offset, degree } => (x * gamma + offset).powi(degree),
            Self::Gauss { gamma } => (x * (-gamma * LOG2_E)).exp2_of_negative(),
            Self::Laplace { gamma } => ((x * gamma).sqrt() * -LOG2_E).exp2_of_negative(),
            Self::Matern32 { gamma } => {
                let u = finite(x * (3.0 * gamma)).sqrt();
                (u + 1.0) * (u * -LOG2_E).exp2_of_negative()
            }
            Self::Matern52 { gamma } => {
                let square = finite(x * (5.0 * gamma));
                let u = square.sqrt();
                square.mul_add(x.constant(1.0 / 3.0), u + 1.0) * (u * -LOG2_E).exp2_of_negative()
            }
            Self::RationalQuadratic { gamma, shape } => {
                let base = x * (gamma / shape) + 1.0;
                let whole = shape as u32;
                if f64::from(whole) == shape { base.recip().powi(whole) } else { base.powf(-shape) }
            }
        }
    }

    #[inline(always)]
    fn in_place<S: Isa, T: Real>(&self, lanes: Lanes<S, T>, cells: &mut [T], slopes: &mut [T]) {
        match *self {
            Self::Gauss { gamma } => map_cells(lanes, &OnlyGauss { gamma }, cells, slopes),
            _ => map_cells(lanes, self, cells, slopes),
        }
    }

    fn check(&self) -> Result<(), Error> {
        require_positive("gamma", self.gamma().unwrap_or(1.0))?;
        match *self {
            Self::Polynomial { offset, degree, .. } => {
                require(
                    offset >= 0.0 && offset.is_finite(),
                    "the offset",
                    offset,
                    "finite and at least 0",
                )?;
                Ok(require_count("the degree", degree as usize, 100)?)
            }
            Self::RationalQuadratic { shape, .. } => Ok(require_positive("the shape", shape)?),
            _ => Ok(()),
        }
    }
}

/// The usual kernel as a type of its own, whose loop then holds no other formula.
struct OnlyGauss {
    gamma: f64,
}

impl VectorKernel for OnlyGauss {
    fn argument(&self) -> Argument {
        Argument::SquaredDistance
    }

    #[inline(always)]
    fn formula<N: Number>(&self, x: N) -> N {
        State::Gauss { gamma: self.gamma }.formula(x)
    }
}

/// Caps a squared distance where its exponential is long since 0, to avoid ∞ · 0.
#[inline(always)]
fn finite<N: Number>(square: N) -> N {
    square.min(square.constant(1e12))
}
