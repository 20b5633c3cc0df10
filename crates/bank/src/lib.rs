//! A bank of kernels and classical summaries, fitted to paths once and applied to any.
//!
//! No single kernel sees every difference: on the paper's random walk, one bandwidth rule has power
//! 0.05 and another 1.00. So a [`Bank`] holds many weighted *members*. It is fitted without labels,
//! and does not depend on the order of the paths. That is what lets a permutation test use it.
//!
//! ```
//! use sigmoments_bank::{Bank, Route};
//! use sigmoments_path::Batch;
//! use sigmoments_run::Run;
//!
//! let paths = Batch::from_paths(1, [[0., 1., 3.], [0., -1., 0.], [1., 2., 2.]])?;
//! let (bank, _) = Bank::fit(&paths, Route::LinearTime, 0, Run::default())?;
//!
//! let stored = Bank::from_json(&bank.to_json())?;
//! let new = stored.measure(&Batch::from_paths(1, [[0., 2., 1.]])?, Run::default())?;
//! for member in stored.members() {
//!     member.embed(&new, Run::default(), |part| {
//!         assert_eq!(part.matrix.nrows(), 1);
//!         Ok::<_, sigmoments_bank::Error>(())
//!     })?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod axis;
mod bank;
mod member;
pub mod robust;
mod standard;
mod stored;
pub mod summary;
mod tails;

pub use axis::{Axis, filled_in};
pub use bank::{Aspect, Bank, Measured};
pub use member::{Member, Part, Route};
pub use nalgebra::{DMatrix, DMatrixView};
pub use standard::{NEGLIGIBLE, Standard, Standardized, median_length};
pub use tails::{Beyond, Tail};

/// Why a bank could not be fitted, loaded or applied.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error("this is not a stored bank ({0}); fit and store it again")]
    Damaged(String),
    #[error("this bank was stored in format {0}, by a later sigmoments; upgrade to open it")]
    LaterFormat(u32),
    #[error(transparent)]
    Kernel(#[from] sigmoments_kernel::Error),
    #[error(transparent)]
    Path(#[from] sigmoments_path::Error),
    #[error(transparent)]
    State(#[from] sigmoments_state::Error),
    #[error(transparent)]
    Run(#[from] sigmoments_run::Error),
}
