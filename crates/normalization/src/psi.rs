//! The function ψ, which says how large a normalized tensor is.

use crate::Error;
use serde::{Deserialize, Serialize};
use sigmoments_run::{require, require_positive};

/// The squared norm after normalizing, as a function of the squared norm s ≥ 1 before.
///
/// It must be increasing and bounded, with 1 ≤ ψ(s) ≤ s. Closures implement it.
pub trait Psi: Send + Sync {
    /// ψ(s). It is also called with s = ∞, for its limit.
    fn at(&self, squared_norm: f64) -> f64;

    /// ψ′(s) at a finite s, which gradients need. By default it is a difference quotient.
    fn slope(&self, squared_norm: f64) -> f64 {
        // This step balances the quotient's rounding against its truncation.
        let step = squared_norm * f64::EPSILON.cbrt();
        let low = (squared_norm - step).max(1.0);
        let high = squared_norm + step;
        (self.at(high) - self.at(low)) / (high - low)
    }
}

impl<F: Fn(f64) -> f64 + Send + Sync> Psi for F {
    fn at(&self, squared_norm: f64) -> f64 {
        self(squared_norm)
    }
}

/// The paper's ψ (Remark 8.1): s up to C, and C + C^(1+a) (C^−a − s^−a)/a above.
///
/// The default has C = 4 and a = 1, which gives 8 − 16/s above 4.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct PaperPsi {
    c: f64,
    a: f64,
}

#[derive(Deserialize)]
struct Unchecked {
    c: f64,
    a: f64,
}

impl TryFrom<Unchecked> for PaperPsi {
    type Error = Error;
    fn try_from(Unchecked { c, a }: Unchecked) -> Result<Self, Error> {
        Self::new(c, a)
    }
}

impl Default for PaperPsi {
    fn default() -> Self {
        Self { c: 4.0, a: 1.0 }
    }
}

impl PaperPsi {
    /// Tensors of squared norm up to `c` ≥ 1 stay as they are. The bound is c (1 + 1/`a`).
    pub fn new(c: f64, a: f64) -> Result<Self, Error> {
        require(c >= 1.0 && c.is_finite(), "C", c, "finite and at least 1")?;
        require_positive("a", a)?;
        Ok(Self { c, a })
    }

    /// The Lipschitz constant of ψ as a function of the norm itself, which the paper's error
    /// bounds need: 2√C.
    pub fn lipschitz(&self) -> f64 {
        2.0 * self.c.sqrt()
    }
}

impl Psi for PaperPsi {
    fn at(&self, s: f64) -> f64 {
        let Self { c, a } = *self;
        if s <= c { s } else { c + c * (1.0 - (c / s).powf(a)) / a }
    }

    fn slope(&self, s: f64) -> f64 {
        (self.c / s).min(1.0).powf(1.0 + self.a)
    }
}
