//! The flags that name a kernel.

use crate::arguments::choice;
use sigmoments::kernel::{Approximation, Family, KernelSettings, StateName};
use sigmoments::path::Transforms;
use sigmoments::state::Bandwidth;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Transforms")]
pub struct TransformFlags {
    /// Take the lead-lag transform
    #[arg(long)]
    lead_lag: bool,
    /// Put the next L points beside each point
    #[arg(long, value_name = "L")]
    lags: Option<usize>,
    /// Add a time channel that runs from 0 to 1
    #[arg(long)]
    time: bool,
    /// Start each path from the origin, so that its start is seen
    #[arg(long)]
    basepoint: bool,
}

impl TransformFlags {
    pub fn transforms(&self) -> Transforms {
        let &Self { lead_lag, lags, time, basepoint } = self;
        Transforms { lead_lag, lags: lags.unwrap_or(0), time, basepoint, ..Transforms::default() }
    }
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Kernel", allow_negative_numbers = true)]
pub struct KernelFlags {
    /// signature (the default), untruncated, branched, low-rank or flat
    #[arg(long, value_parser = choice::<Family>)]
    kernel: Option<Family>,
    /// gauss (the default), linear, polynomial, laplace, matern32, matern52 or rational-quadratic
    #[arg(long, value_parser = choice::<StateName>)]
    state: Option<StateName>,
    /// One over the squared bandwidth, as in exp(-G |x - y|^2) [default: by the median rule]
    #[arg(long, value_name = "G")]
    gamma: Option<f64>,
    /// The points whose median distance sets gamma [default: consecutive]
    #[arg(long, value_name = "consecutive|pooled", value_parser = choice::<Bandwidth>)]
    bandwidth: Option<Bandwidth>,
    /// The highest level, or the height of the branched kernel's trees [default: 4, or 3]
    #[arg(long, value_name = "M")]
    depth: Option<usize>,
    /// The order of the Euler scheme; 1 is the paper's, and the fastest [default: the depth]
    #[arg(long, value_name = "N")]
    order: Option<usize>,
    /// Leave out the normalization
    #[arg(long)]
    no_normalize: bool,
    /// The relative accuracy of the untruncated or branched kernel [default: 1e-8, or 1e-4]
    #[arg(long)]
    tolerance: Option<f64>,
    /// Cut each step into this many for the branched kernel, in place of a tolerance
    #[arg(long)]
    refinement: Option<usize>,
    /// The low-rank kernel's features per level [default: 128]
    #[arg(long)]
    rank: Option<usize>,
    /// The low-rank kernel's state features [default: nystrom]
    #[arg(long, value_name = "nystrom|fourier", value_parser = choice::<Approximation>)]
    approximation: Option<Approximation>,
    /// The polynomial kernel's degree [default: 2]
    #[arg(long)]
    degree: Option<u32>,
    /// The polynomial kernel's offset [default: 1]
    #[arg(long)]
    offset: Option<f64>,
    /// The rational quadratic kernel's shape [default: 1]
    #[arg(long)]
    shape: Option<f64>,
    #[command(flatten)]
    transforms: TransformFlags,
}

impl KernelFlags {
    pub fn are_given(&self) -> bool {
        *self != Self::default()
    }

    pub fn settings(&self, seed: u64) -> KernelSettings {
        let &Self {
            gamma,
            bandwidth,
            depth,
            order,
            tolerance,
            refinement,
            rank,
            approximation,
            degree,
            offset,
            shape,
            ..
        } = self;
        let Transforms { lead_lag, lags, time, basepoint, .. } = self.transforms.transforms();
        let kernel = self.kernel.unwrap_or_default();
        let state = self.state.unwrap_or_default();
        let normalize = !self.no_normalize;
        KernelSettings {
            kernel,
            state,
            gamma,
            bandwidth,
            degree,
            offset,
            shape,
            depth,
            order,
            tolerance,
            refinement,
            rank,
            approximation,
            seed,
            lead_lag,
            lags,
            time,
            basepoint,
            normalize,
        }
    }
}
