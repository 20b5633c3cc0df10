//! Fractional Brownian motion, by circulant embedding (Davies and Harte).

use crate::simulator::iterate;
use crate::{Error, Sampler, Simulator, normal, not_negative, step_length};
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;
use serde::{Deserialize, Serialize};
use sigmoments_run::require;

/// Fractional Brownian motion from 0, with variance volatility² · t^(2 hurst). It is exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FractionalBrownian {
    /// The Hurst exponent, which is ½ for Brownian motion and lower for rougher paths: 0.3.
    pub hurst: f64,
    /// The standard deviation after a unit of time: 1.
    pub volatility: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for FractionalBrownian {
    fn default() -> Self {
        Self { hurst: 0.3, volatility: 1.0, horizon: 1.0 }
    }
}

impl Simulator for FractionalBrownian {
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let &Self { hurst, volatility, horizon } = self;
        require(hurst > 0.0 && hurst < 1.0, "the Hurst exponent", hurst, "above 0 and below 1")?;
        not_negative("the volatility", volatility)?;
        let half = steps.next_power_of_two();
        let unit = volatility * step_length(horizon, steps)?.powf(hurst);
        let transform = RealFftPlanner::new().plan_fft_inverse(2 * half);
        let synthesize = move |mut spectrum: Vec<Complex<f64>>| {
            let mut values = transform.make_output_vec();
            transform
                .process(&mut spectrum, &mut values)
                .expect("the spectrum has the planned length and real ends");
            values
        };
        // ½((k + 1)^2H − 2k^2H + (k − 1)^2H), in a form that does not cancel at long lags.
        let covariance = |lag: f64| {
            let excess = |shift: f64| (2.0 * hurst * (shift / lag).ln_1p()).exp_m1();
            if lag == 0.0 {
                1.0
            } else {
                lag.powf(2.0 * hurst) * (excess(1.0) + excess(-1.0)) / 2.0
            }
        };
        // The circulant is symmetric, so the inverse transform gives its eigenvalues too. They are
        // never negative for this covariance, except by rounding.
        let eigenvalues = synthesize((0..=half).map(|lag| covariance(lag as f64).into()).collect());
        let spreads: Vec<f64> = eigenvalues[..=half]
            .iter()
            .map(|value| unit * (value.max(0.0) / (4 * half) as f64).sqrt())
            .collect();
        Ok(Box::new(move |stream, out| {
            let spectrum =
                spreads.iter().enumerate().map(|(frequency, &spread)| match frequency % half {
                    0 => Complex::from(std::f64::consts::SQRT_2 * spread * normal(stream)),
                    _ => Complex::new(normal(stream), normal(stream)) * spread,
                });
            let mut increments = synthesize(spectrum.collect()).into_iter();
            iterate(out, 0.0, |value| value + increments.next().unwrap_or(f64::NAN));
        }))
    }
}
