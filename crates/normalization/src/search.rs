//! λ from a norm that can only be evaluated, such as that of an untruncated signature.

use crate::{Error, Normalization};

/// A search for λ in which the caller evaluates the norm, so that many searches can share each
/// round of a vectorized solver.
///
/// Until it [`is_done`](Self::is_done), pass the squared norm at [`lambda`](Self::lambda) to
/// [`observe`](Self::observe).
#[derive(Clone, Debug)]
pub struct Search<'a> {
    normalization: &'a Normalization,
    tolerance: f64,
    lambda: f64,
    /// ψ of the undilated norm, once that is known.
    target: Option<f64>,
    undilated: Option<f64>,
    /// Every (ln λ, ln(norm − 1)) so far. On these axes the curve is close to a line.
    seen: Vec<(f64, f64)>,
    rounds: usize,
    done: bool,
}

/// The most evaluations once the target is known. The secant needs a handful, so a search that uses
/// them all has met a jump in the norm.
const MOST_ROUNDS: usize = 60;

impl<'a> Search<'a> {
    /// Begins at `start` ≤ 1, a dilation at which the norm is cheap to evaluate. From there λ
    /// doubles until it reaches 1 or ψ reaches its limit, so a huge norm is never asked for.
    pub fn new(normalization: &'a Normalization, start: f64, tolerance: f64) -> Self {
        Self {
            normalization,
            tolerance,
            lambda: start.min(1.0),
            target: None,
            undilated: None,
            seen: Vec::new(),
            rounds: 0,
            done: false,
        }
    }

    /// The dilation to evaluate next or, at the end, the answer.
    pub fn lambda(&self) -> f64 {
        self.lambda
    }

    /// Whether [`lambda`](Self::lambda) is the answer.
    pub fn is_done(&self) -> bool {
        self.done
    }

    /// The squared norm at λ = 1, unless ψ reached its limit on the way there.
    pub fn undilated_norm(&self) -> Option<f64> {
        self.undilated
    }

    /// Takes the squared norm at [`lambda`](Self::lambda), and moves on.
    pub fn observe(&mut self, squared_norm: f64) -> Result<(), Error> {
        if squared_norm.is_nan() || squared_norm < 1.0 - self.tolerance || self.rounds > MOST_ROUNDS
        {
            return Err(Error::NoRoot);
        }
        let norm = squared_norm.max(1.0);
        self.seen.push((self.lambda.ln(), (norm - 1.0).ln()));
        let target = match self.target {
            Some(target) => target,
            None => {
                let psi = self.normalization.target(norm)?;
                if self.lambda < 1.0 && psi < self.normalization.bound() * (1.0 - self.tolerance) {
                    self.lambda = (2.0 * self.lambda).min(1.0);
                    return Ok(());
                }
                self.undilated = (self.lambda == 1.0).then_some(norm);
                *self.target.insert(psi)
            }
        };
        self.rounds += 1;
        self.done = (norm - target).abs() <= self.tolerance * target;
        if !self.done {
            self.lambda = self.propose((target - 1.0).ln());
        }
        Ok(())
    }

    /// The next λ: the secant through the two closest points if it stays inside the bracket.
    fn propose(&mut self, goal: f64) -> f64 {
        let mut low = f64::NEG_INFINITY;
        let mut high = f64::INFINITY;
        for &(x, y) in &self.seen {
            if y < goal { low = low.max(x) } else { high = high.min(x) }
        }
        self.seen.sort_by(|a, b| (a.1 - goal).abs().total_cmp(&(b.1 - goal).abs()));
        let secant = match self.seen[..] {
            [(x, y), (other_x, other_y), ..] => x + (goal - y) * (x - other_x) / (y - other_y),
            // The norm's excess over 1 grows like λ² at first, and faster later.
            [(x, y)] => x + (goal - y) / 4.0,
            [] => f64::NAN,
        };
        // Compared as it will be recorded, or rounding could let one point be tried again and again.
        let recorded = secant.exp().ln();
        if low < recorded && recorded < high {
            secant.exp()
        } else if low.is_finite() {
            low.midpoint(high).exp()
        } else {
            (high - self.seen.len() as f64).exp()
        }
    }
}
