//! Do two samples of time series come from the same process, and if not, how do they differ?
//!
//! The main function is [`compare`]. It needs no tuning, is exact in level, and when it rejects it
//! says why, in the data's own units. [`Test`] is the same with [`Settings`], channel names and
//! kernels of your own.
//!
//! No single kernel is powerful against everything: on the paper's random walk, one bandwidth rule
//! has power 0.05 and another 1.00. So the default test fuses a bank of kernels over one shared set
//! of permutations. Everything it fits is fitted to the pooled sample, blind to the labels.
//!
//! ```
//! use sigmoments::process::{Brownian, Simulator};
//!
//! let calm = Brownian::default().simulate(40, 50, 1, Default::default())?;
//! let wild = Brownian { volatility: 1.3, ..Default::default() }.simulate(40, 50, 2, Default::default())?;
//! let comparison = sigmoments::compare(&calm, &wild)?;
//! assert!(comparison.verdict.reject);
//! assert_eq!(comparison.findings[0].kind, sigmoments::Kind::Volatility);
//! println!("{comparison}");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crates below it are re-exported as modules. Each can also be a dependency on its own.

pub use sigmoments_bank::Bank;
pub use sigmoments_inference::*;
pub use sigmoments_path::Batch;
pub use sigmoments_run::Run;

pub use sigmoments_bank as bank;
pub use sigmoments_inference as inference;
pub use sigmoments_kernel as kernel;
pub use sigmoments_mmd as mmd;
pub use sigmoments_normalization as normalization;
pub use sigmoments_path as path;
pub use sigmoments_process as process;
pub use sigmoments_run as run;
pub use sigmoments_signature as signature;
pub use sigmoments_simd as simd;
pub use sigmoments_state as state;
pub use sigmoments_tensor as tensor;
