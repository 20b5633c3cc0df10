//! Models of prices in continuous time. In each, the mean price is start · exp(drift · t).

use crate::simulator::iterate;
use crate::{Error, Sampler, Simulator, finite, normal, not_negative, step_length};
use rand::RngExt;
use rand_distr::Poisson;
use serde::{Deserialize, Serialize};
use sigmoments_run::{require, require_positive};

/// dS = drift · S dt + volatility · S dW. It is exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GeometricBrownian {
    /// The first price: 1.
    pub start: f64,
    /// The drift: 0.
    pub drift: f64,
    /// The volatility: 0.2.
    pub volatility: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for GeometricBrownian {
    fn default() -> Self {
        Self { start: 1.0, drift: 0.0, volatility: 0.2, horizon: 1.0 }
    }
}

impl Simulator for GeometricBrownian {
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let &Self { start, drift, volatility, horizon } = self;
        JumpDiffusion { start, drift, volatility, horizon, intensity: 0.0, ..Default::default() }
            .into_sampler(steps)
    }
}

/// Merton's model: geometric Brownian motion with normal jumps in the log-price. It is exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JumpDiffusion {
    /// The first price: 1.
    pub start: f64,
    /// The drift, jumps included: 0.
    pub drift: f64,
    /// The volatility between jumps: 0.2.
    pub volatility: f64,
    /// The mean number of jumps in a unit of time: 1.
    pub intensity: f64,
    /// The mean jump in the log-price: −0.05.
    pub jump_mean: f64,
    /// The standard deviation of that jump: 0.1.
    pub jump_spread: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for JumpDiffusion {
    fn default() -> Self {
        Self {
            start: 1.0,
            drift: 0.0,
            volatility: 0.2,
            intensity: 1.0,
            jump_mean: -0.05,
            jump_spread: 0.1,
            horizon: 1.0,
        }
    }
}

impl JumpDiffusion {
    fn into_sampler(self, steps: usize) -> Result<Sampler<'static>, Error> {
        let Self { start, drift, volatility, intensity, jump_mean, jump_spread, horizon } = self;
        require_positive("the start", start)?;
        finite("the drift", drift)?;
        not_negative("the volatility", volatility)?;
        require((0.0..=1e9).contains(&intensity), "the intensity", intensity, "between 0 and 1e9")?;
        finite("the jumps' mean", jump_mean)?;
        not_negative("the jumps' spread", jump_spread)?;
        let step = step_length(horizon, steps)?;
        let compensation = intensity * (jump_mean + jump_spread.powi(2) / 2.0).exp_m1();
        let trend = (drift - volatility.powi(2) / 2.0 - compensation) * step;
        let arrivals = Poisson::new(intensity * step).ok();
        Ok(Box::new(move |stream, out| {
            iterate(out, start, |price| {
                let jumps: f64 = arrivals.map_or(0.0, |law| stream.sample(law));
                let variance = volatility.powi(2) * step + jumps * jump_spread.powi(2);
                price * (trend + jumps * jump_mean + variance.sqrt() * normal(stream)).exp()
            });
        }))
    }
}

impl Simulator for JumpDiffusion {
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        self.into_sampler(steps)
    }
}

/// The price in Heston's model, whose variance follows dV = rate · (mean − V) dt + vol · √V dW.
///
/// It is simulated by Euler steps of at most 1/256 of a unit of time, with full truncation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Heston {
    /// The first price: 1.
    pub start: f64,
    /// The drift: 0.
    pub drift: f64,
    /// The first variance: 0.04.
    pub variance: f64,
    /// The variance that it reverts to: 0.04.
    pub mean_variance: f64,
    /// The speed of reversion: 2.
    pub rate: f64,
    /// The volatility of the variance: 0.3.
    pub vol_of_vol: f64,
    /// The correlation of the price's and the variance's noises: −0.7.
    pub correlation: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for Heston {
    fn default() -> Self {
        Self {
            start: 1.0,
            drift: 0.0,
            variance: 0.04,
            mean_variance: 0.04,
            rate: 2.0,
            vol_of_vol: 0.3,
            correlation: -0.7,
            horizon: 1.0,
        }
    }
}

impl Simulator for Heston {
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let &Self { start, drift, variance, mean_variance, rate, vol_of_vol, correlation, horizon } =
            self;
        require_positive("the start", start)?;
        finite("the drift", drift)?;
        not_negative("the variance", variance)?;
        not_negative("the mean variance", mean_variance)?;
        not_negative("the rate", rate)?;
        not_negative("the volatility of the variance", vol_of_vol)?;
        require(correlation.abs() <= 1.0, "the correlation", correlation, "between -1 and 1")?;
        let substeps = (step_length(horizon, steps)? * (20.0 * rate).max(256.0)).ceil();
        require(
            substeps <= 1e6,
            "the number of Euler steps in a step",
            substeps,
            "at most a million; shorten the horizon",
        )?;
        let step = horizon / (steps as f64 * substeps);
        Ok(Box::new(move |stream, out| {
            let mut state = variance;
            iterate(out, start, |price| {
                let log_returns = (0..substeps as usize).map(|_| {
                    let variance = state.max(0.0);
                    let shock = normal(stream);
                    let spread = (variance * step).sqrt();
                    state += rate * (mean_variance - variance) * step + vol_of_vol * spread * shock;
                    (drift - variance / 2.0) * step
                        + spread
                            * (correlation * shock
                                + (1.0 - correlation.powi(2)).sqrt() * normal(stream))
                });
                price * log_returns.sum::<f64>().exp()
            });
        }))
    }
}
