//! Any built-in process as plain data.

use crate::{
    Arma, Brownian, DependentWalk, Error, FractionalBrownian, Garch, GeometricBrownian, Heston,
    JumpDiffusion, OrnsteinUhlenbeck, Sampler, Signal, Simulator, Walk,
};
use serde::{Deserialize, Serialize};

/// A built-in process with its parameters, as in `{"process": "fbm", "hurst": 0.2}`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "process", rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each variant's type explains it")]
pub enum Process {
    Walk(Walk),
    DependentWalk(DependentWalk),
    Signal(Signal),
    Brownian(Brownian),
    Gbm(GeometricBrownian),
    Fbm(FractionalBrownian),
    Ou(OrnsteinUhlenbeck),
    Arma(Arma),
    Garch(Garch),
    Heston(Heston),
    JumpDiffusion(JumpDiffusion),
}

impl Process {
    /// Every process, with its default parameters.
    pub fn all() -> Vec<Self> {
        vec![
            Self::Walk(Default::default()),
            Self::DependentWalk(Default::default()),
            Self::Signal(Default::default()),
            Self::Brownian(Default::default()),
            Self::Gbm(Default::default()),
            Self::Fbm(Default::default()),
            Self::Ou(Default::default()),
            Self::Arma(Default::default()),
            Self::Garch(Default::default()),
            Self::Heston(Default::default()),
            Self::JumpDiffusion(Default::default()),
        ]
    }

    fn simulator(&self) -> &dyn Simulator {
        match self {
            Self::Walk(process) => process,
            Self::DependentWalk(process) => process,
            Self::Signal(process) => process,
            Self::Brownian(process) => process,
            Self::Gbm(process) => process,
            Self::Fbm(process) => process,
            Self::Ou(process) => process,
            Self::Arma(process) => process,
            Self::Garch(process) => process,
            Self::Heston(process) => process,
            Self::JumpDiffusion(process) => process,
        }
    }
}

impl Simulator for Process {
    fn channels(&self) -> usize {
        self.simulator().channels()
    }

    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        self.simulator().sampler(steps)
    }
}
