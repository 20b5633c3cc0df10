//! Seeded simulators of stochastic processes.
//!
//! The main trait is [`Simulator`]. Each process is a plain struct of parameters with sensible
//! defaults, [`Process`] names any of them as data, and [`Sde`] takes an equation of your own.
//!
//! Every path draws from its own random stream. The result is therefore the same at any thread
//! count, and asking for more paths leaves the first ones as they were.
//!
//! ```
//! use sigmoments_process::{FractionalBrownian, Simulator};
//!
//! let rough = FractionalBrownian { hurst: 0.2, ..Default::default() };
//! let paths = rough.simulate(10, 100, 7, Default::default())?;
//! assert_eq!(paths.shape().to_string(), "10 paths of 101 points in 1 channel");
//! # Ok::<(), sigmoments_process::Error>(())
//! ```

mod diffusion;
mod fractional;
mod named;
mod paper;
mod prices;
mod rough;
mod series;
mod simulator;

pub use diffusion::{Brownian, OrnsteinUhlenbeck, Sde};
pub use fractional::FractionalBrownian;
pub use named::Process;
pub use paper::{DependentWalk, Signal, Walk, delete_ticks};
pub use prices::{GeometricBrownian, Heston, JumpDiffusion};
pub use rough::brownian_rough_paths;
pub use series::{Arma, Garch};
pub use sigmoments_run::Stream;
pub use simulator::{Sampler, Simulator, normal};

/// Why a process could not be simulated.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(
        "simulated path {path} is not finite at point {point}; choose milder parameters or fewer steps"
    )]
    Diverged { path: usize, point: usize },
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    Signature(#[from] sigmoments_signature::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}

fn finite(name: &'static str, value: f64) -> Result<(), Error> {
    Ok(sigmoments_run::require(value.is_finite(), name, value, "finite")?)
}

fn not_negative(name: &'static str, value: f64) -> Result<(), Error> {
    Ok(sigmoments_run::require(
        value >= 0.0 && value.is_finite(),
        name,
        value,
        "finite and at least 0",
    )?)
}

/// The length of one of `steps` steps that span `horizon`.
fn step_length(horizon: f64, steps: usize) -> Result<f64, Error> {
    sigmoments_run::require_positive("the horizon", horizon)?;
    Ok(horizon / steps as f64)
}
