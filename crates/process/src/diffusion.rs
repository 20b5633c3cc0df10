//! Brownian motion, the Ornstein–Uhlenbeck process, and equations of your own.

use crate::simulator::iterate;
use crate::{Error, Sampler, Simulator, finite, normal, not_negative, step_length};
use serde::{Deserialize, Serialize};
use sigmoments_run::{limits, require, require_count};

/// Brownian motion from 0, with one correlation between every two channels. It is exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Brownian {
    /// The number of channels: 1.
    pub channels: usize,
    /// The correlation between channels: 0.
    pub correlation: f64,
    /// The drift per unit of time: 0.
    pub drift: f64,
    /// The standard deviation after a unit of time: 1.
    pub volatility: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for Brownian {
    fn default() -> Self {
        Self { channels: 1, correlation: 0.0, drift: 0.0, volatility: 1.0, horizon: 1.0 }
    }
}

impl Simulator for Brownian {
    fn channels(&self) -> usize {
        self.channels
    }

    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let &Self { channels, correlation, drift, volatility, horizon } = self;
        let lowest = -1.0 / (channels.max(2) - 1) as f64;
        require(
            (lowest..=1.0).contains(&correlation),
            "the correlation",
            correlation,
            format_args!("between {lowest} and 1"),
        )?;
        finite("the drift", drift)?;
        not_negative("the volatility", volatility)?;
        let step = step_length(horizon, steps)?;
        // The square root of the correlation matrix scales the channels' mean and the rest apart.
        let common = (1.0 + (channels as f64 - 1.0) * correlation).max(0.0).sqrt();
        let own = (1.0 - correlation).sqrt();
        Ok(Box::new(move |stream, out| {
            for point in 1..=steps {
                let (before, now) =
                    out[(point - 1) * channels..][..2 * channels].split_at_mut(channels);
                now.fill_with(|| normal(stream));
                let mean = now.iter().sum::<f64>() / channels as f64;
                for (value, before) in now.iter_mut().zip(before) {
                    *value = *before
                        + drift * step
                        + volatility * step.sqrt() * (common * mean + own * (*value - mean));
                }
            }
        }))
    }
}

/// dX = rate · (mean − X) dt + volatility · dW. It is exact.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OrnsteinUhlenbeck {
    /// The first value: 0.
    pub start: f64,
    /// The value that it reverts to: 0.
    pub mean: f64,
    /// The speed of reversion: 1.
    pub rate: f64,
    /// The volatility: 1.
    pub volatility: f64,
    /// The time that a path spans: 1.
    pub horizon: f64,
}

impl Default for OrnsteinUhlenbeck {
    fn default() -> Self {
        Self { start: 0.0, mean: 0.0, rate: 1.0, volatility: 1.0, horizon: 1.0 }
    }
}

impl Simulator for OrnsteinUhlenbeck {
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let &Self { start, mean, rate, volatility, horizon } = self;
        finite("the start", start)?;
        finite("the mean", mean)?;
        not_negative("the rate", rate)?;
        not_negative("the volatility", volatility)?;
        let step = step_length(horizon, steps)?;
        let variance =
            if rate > 0.0 { -(-2.0 * rate * step).exp_m1() / (2.0 * rate) } else { step };
        let decay = (-rate * step).exp();
        let spread = volatility * variance.sqrt();
        Ok(Box::new(move |stream, out| {
            iterate(out, start, |value| mean + (value - mean) * decay + spread * normal(stream))
        }))
    }
}

/// The Itô equation dX = drift(t, X) dt + diffusion(t, X) dW, by the Euler–Maruyama scheme.
///
/// ```
/// use sigmoments_process::{Sde, Simulator};
///
/// let double_well = Sde {
///     start: vec![1.0],
///     noises: 1,
///     drift: |_time, x: &[f64], out: &mut [f64]| out[0] = x[0] - x[0].powi(3),
///     diffusion: |_time, _x: &[f64], out: &mut [f64]| out[0] = 0.5,
///     horizon: 10.0,
///     substeps: 8,
/// };
/// assert_eq!(double_well.simulate(5, 100, 1, Default::default())?.len(), 5);
/// # Ok::<(), sigmoments_process::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sde<Drift, Diffusion> {
    /// The first point, which sets the number of channels.
    pub start: Vec<f64>,
    /// The number of independent Brownian motions.
    pub noises: usize,
    /// Writes a value per channel.
    pub drift: Drift,
    /// Writes a matrix laid out (channel, noise).
    pub diffusion: Diffusion,
    /// The time that a path spans.
    pub horizon: f64,
    /// How many Euler steps lie between two recorded points.
    pub substeps: usize,
}

impl<Drift, Diffusion> Simulator for Sde<Drift, Diffusion>
where
    Drift: Fn(f64, &[f64], &mut [f64]) + Sync,
    Diffusion: Fn(f64, &[f64], &mut [f64]) + Sync,
{
    fn channels(&self) -> usize {
        self.start.len()
    }

    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        let channels = self.start.len();
        require_count("the number of noises", self.noises, limits::MAX_CHANNELS)?;
        require_count("the number of substeps", self.substeps, 1 << 20)?;
        let size = limits::fit::<f64>(
            (channels * self.noises) as f64,
            || "the diffusion matrix".into(),
            "use fewer noises",
        )?;
        let step = step_length(self.horizon, steps * self.substeps)?;
        Ok(Box::new(move |stream, out| {
            let mut state = self.start.clone();
            let mut noise = vec![0.0; self.noises];
            let mut drift = vec![0.0; channels];
            let mut diffusion = vec![0.0; size];
            out[..channels].copy_from_slice(&state);
            for (index, point) in out.chunks_exact_mut(channels).skip(1).enumerate() {
                for tick in index * self.substeps..(index + 1) * self.substeps {
                    (self.drift)(tick as f64 * step, &state, &mut drift);
                    (self.diffusion)(tick as f64 * step, &state, &mut diffusion);
                    noise.fill_with(|| step.sqrt() * normal(stream));
                    for ((value, drift), row) in
                        state.iter_mut().zip(&drift).zip(diffusion.chunks_exact(self.noises))
                    {
                        *value +=
                            drift * step + row.iter().zip(&noise).map(|(a, b)| a * b).sum::<f64>();
                    }
                }
                point.copy_from_slice(&state);
            }
        }))
    }
}
