//! What every long computation shares: progress, cancellation, size limits, seeded streams,
//! and the wording of remedies and figures.
//!
//! The main type is [`Run`], which callers pass to anything that may take a while. It holds one
//! callback that both hears of progress and can stop the work, so that a progress bar and Ctrl-C
//! need nothing else from the algorithms.
//!
//! ```
//! use sigmoments_run::{Error, Progress, Run};
//! use std::ops::ControlFlow;
//!
//! let stop_at_once = |_: Progress| ControlFlow::Break(());
//! let outcome = Run::watched(&stop_at_once).map("squares", 10, 1.0, |i| Ok::<_, Error>(i * i));
//! assert_eq!(outcome, Err(Error::Cancelled));
//! ```

pub mod figures;
pub mod limits;
mod progress;
mod remedy;
mod stream;
mod workers;

pub use progress::{Progress, Run, Stage};
pub use remedy::{Choice, Remedy, Spelling, cause, explain};
pub use stream::{DEFAULT_SEED, Stream, stream};

/// Why work stopped, or never began.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// The job needs more memory than [`limits::MAX_BYTES`].
    #[error(
        "{what} would take {size}, and the limit is {}; {remedy}",
        limits::Bytes(limits::MAX_BYTES)
    )]
    TooLarge {
        /// The thing that was asked for.
        what: String,
        /// The memory it would take. It is the error's source, so that a front end can recognize
        /// a refusal however deeply it is wrapped.
        #[source]
        size: limits::Bytes,
        /// What to do instead.
        remedy: &'static str,
    },
    /// A setting is outside its range.
    #[error("{name} is {value}, but must be {range}")]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// The value that was given.
        value: String,
        /// The values that are allowed.
        range: String,
    },
}

/// Refuses a setting unless `holds`. State the condition positively, so that NaN fails it.
///
/// ```
/// let gamma = f64::NAN;
/// let error = sigmoments_run::require(gamma > 0.0, "gamma", gamma, "positive").unwrap_err();
/// assert_eq!(error.to_string(), "gamma is NaN, but must be positive");
/// ```
pub fn require(
    holds: bool,
    name: &'static str,
    value: impl std::fmt::Display,
    range: impl std::fmt::Display,
) -> Result<(), Error> {
    if holds {
        return Ok(());
    }
    Err(Error::Setting { name, value: value.to_string(), range: range.to_string() })
}

/// Refuses a setting unless it is positive and finite.
pub fn require_positive(name: &'static str, value: f64) -> Result<(), Error> {
    require(value > 0.0 && value.is_finite(), name, value, "positive and finite")
}

/// Refuses a count unless it lies in `1..=most`.
pub fn require_count(name: &'static str, value: usize, most: usize) -> Result<(), Error> {
    require((1..=most).contains(&value), name, value, format_args!("between 1 and {most}"))
}
