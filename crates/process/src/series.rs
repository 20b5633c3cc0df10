//! Stationary time series in discrete time. Each is run in until it has forgotten its start.

use crate::simulator::iterate;
use crate::{Error, Sampler, Simulator, finite, normal, not_negative};
use rand::RngExt;
use rand_distr::StudentT;
use serde::{Deserialize, Serialize};
use sigmoments_run::{Stream, require, require_positive};

/// What may be left of the start after running in.
const FORGOTTEN: f64 = 1e-4;
/// The most steps of running in.
const LONGEST_RUN_IN: usize = 100_000;

/// Shocks of variance 1: normal, or Student's with `freedom` degrees of freedom.
fn shocks(freedom: Option<f64>) -> Result<impl Fn(&mut Stream) -> f64, Error> {
    let degrees = freedom.unwrap_or(3.0);
    require(
        degrees > 2.0 && degrees.is_finite(),
        "the degrees of freedom",
        degrees,
        "finite and above 2",
    )?;
    let law = freedom.and_then(|degrees| StudentT::new(degrees).ok());
    Ok(move |stream: &mut Stream| match law {
        Some(law) => stream.sample(law) * (1.0 - 2.0 / degrees).sqrt(),
        None => normal(stream),
    })
}

/// Xₜ − mean = Σ arᵢ (Xₜ₋ᵢ − mean) + εₜ + Σ maⱼ εₜ₋ⱼ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Arma {
    /// The autoregressive coefficients: 0.5.
    pub ar: Vec<f64>,
    /// The moving-average coefficients: none.
    pub ma: Vec<f64>,
    /// The mean: 0.
    pub mean: f64,
    /// The standard deviation of ε: 1.
    pub noise: f64,
    /// The degrees of freedom of Student shocks: none, for normal ones.
    pub freedom: Option<f64>,
}

impl Default for Arma {
    fn default() -> Self {
        Self { ar: vec![0.5], ma: Vec::new(), mean: 0.0, noise: 1.0, freedom: None }
    }
}

/// Σ coefficients[i] · (the value i + 1 places before the end of `history`).
fn recall(coefficients: &[f64], history: &[f64]) -> f64 {
    coefficients.iter().zip(history.iter().rev()).map(|(a, b)| a * b).sum()
}

impl Simulator for Arma {
    fn sampler(&self, _: usize) -> Result<Sampler<'_>, Error> {
        self.ar.iter().chain(&self.ma).try_for_each(|&value| finite("a coefficient", value))?;
        finite("the mean", self.mean)?;
        not_negative("the noise", self.noise)?;
        let shock = shocks(self.freedom)?;
        let mut echo = vec![1.0];
        while !echo.iter().rev().take(self.ar.len()).all(|value: &f64| value.abs() < FORGOTTEN) {
            require(
                echo.len() < LONGEST_RUN_IN,
                "ar",
                format_args!("{:?}", self.ar),
                "stationary",
            )?;
            echo.push(recall(&self.ar, &echo));
        }
        let run_in = echo.len() + self.ma.len();
        Ok(Box::new(move |stream, out| {
            let mut values = Vec::new();
            let mut errors = Vec::new();
            for _ in 0..run_in + out.len() {
                let error = self.noise * shock(stream);
                values.push(recall(&self.ar, &values) + error + recall(&self.ma, &errors));
                errors.push(error);
            }
            out.iter_mut().zip(&values[run_in..]).for_each(|(out, value)| *out = self.mean + value);
        }))
    }
}

/// The running sum of GARCH(1, 1) returns drift + σₜ εₜ, where σ²ₜ₊₁ = ω + alpha (σₜ εₜ)² + beta σ²ₜ.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Garch {
    /// The weight of the last squared shock: 0.08.
    pub alpha: f64,
    /// The weight of the last variance: 0.9.
    pub beta: f64,
    /// The long-run standard deviation of one step, which sets ω: 0.01.
    pub volatility: f64,
    /// The mean of one step: 0.
    pub drift: f64,
    /// The degrees of freedom of Student shocks: none, for normal ones.
    pub freedom: Option<f64>,
    /// If given, the path is the price start · exp(the running sum): none.
    pub start: Option<f64>,
}

impl Default for Garch {
    fn default() -> Self {
        Self { alpha: 0.08, beta: 0.9, volatility: 0.01, drift: 0.0, freedom: None, start: None }
    }
}

impl Simulator for Garch {
    fn sampler(&self, _: usize) -> Result<Sampler<'_>, Error> {
        let &Self { alpha, beta, volatility, drift, freedom, start } = self;
        not_negative("alpha", alpha)?;
        not_negative("beta", beta)?;
        require(alpha + beta < 1.0, "alpha + beta", alpha + beta, "below 1")?;
        not_negative("the volatility", volatility)?;
        finite("the drift", drift)?;
        require_positive("the start", start.unwrap_or(1.0))?;
        let shock = shocks(freedom)?;
        let run_in = (FORGOTTEN.log(alpha + beta) as usize).min(LONGEST_RUN_IN);
        Ok(Box::new(move |stream, out| {
            let mut variance: f64 = 1.0;
            let mut next = |sum: f64| {
                let step = variance.sqrt() * shock(stream);
                variance = 1.0 - alpha - beta + alpha * step * step + beta * variance;
                sum + drift + volatility * step
            };
            (0..run_in).fold(0.0, |sum, _| next(sum));
            iterate(out, 0.0, next);
            if let Some(start) = start {
                out.iter_mut().for_each(|value| *value = start * value.exp());
            }
        }))
    }
}
