//! Paths, ragged batches of them, and the transforms that come before a signature.
//!
//! The main type is [`Batch`]: paths with the same channels, each with its own length and, if you
//! like, its own sampling times. A batch is checked once, when it is made, so algorithms can rely
//! on finite values, increasing times and at least one point per path. It also keeps what else is
//! known: exact dates, which values were missing, and each path's [`Records`].
//!
//! ```
//! use sigmoments_path::Batch;
//!
//! // Two paths in two channels, of three points and of two.
//! let batch = Batch::from_paths(2, [vec![0., 0., 1., 0., 1., 1.], vec![5., 5., 6., 7.]])?;
//! let timed = batch.with_time_channel()?;
//! assert_eq!(timed.path(0).point(1), [1.0, 0.0, 0.5]);
//! # Ok::<(), sigmoments_path::Error>(())
//! ```

mod batch;
mod calendar;
mod facts;
mod gradient;
mod instant;
mod precision;
mod resample;
mod scale;
mod transform;
mod view;
mod window;

pub use batch::{Batch, Coordinate, Dimensions};
pub use calendar::Cadence;
pub use facts::{Attribute, Missing, Records, Whole};
pub use instant::Instant;
pub use precision::Precision;
pub use scale::Scales;
pub use transform::{Rebase, Transforms};
pub use view::Path;
pub use window::Windows;

/// Why a batch could not be made. Paths, points and channels are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("there are no paths; give at least one")]
    NoPaths,
    #[error("path {path} has no points; remove it")]
    EmptyPath { path: usize },
    #[error("{values} numbers do not fill {points} points of {channels} channels")]
    Shape { values: usize, points: usize, channels: usize },
    #[error(
        "path {path}, point {point}, channel {channel} is {value}; remove the point or fill it in"
    )]
    NotFinite { path: usize, point: usize, channel: usize, value: f64 },
    #[error("there are {times} times for {points} points; give one time per point")]
    TimeCount { times: usize, points: usize },
    #[error("path {path}, point {point} has time {time}; times must be finite and increasing")]
    TimeOrder { path: usize, point: usize, time: f64 },
    #[error("one sample has {0} channels and the other {1}; choose the same channels in both")]
    Channels(usize, usize),
    #[error(
        "paths of {0} and {1} points cannot be compared as flat vectors; use a signature kernel"
    )]
    Ragged(usize, usize),
    #[error(
        "path {path} starts at 0 in channel {channel}, so it cannot be divided by its start; rebase by subtracting"
    )]
    ZeroStart { path: usize, channel: usize },
    #[error("a window of {steps} steps needs {} points, and path {path} has {points}; choose a shorter window", steps.saturating_add(1))]
    ShortSeries { path: usize, points: usize, steps: usize },
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
