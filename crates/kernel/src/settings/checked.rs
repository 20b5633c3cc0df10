//! From flat settings to types in which a setting of no use cannot be written.

use super::{Approximation, Family, KernelSettings, StateName};
use crate::{BranchedKernel, Error, LowRankKernel, SignatureKernel, UntruncatedKernel};
use sigmoments_path::Transforms;
use sigmoments_run::Remedy;
use sigmoments_state::{Bandwidth, State, VectorKernel};

const DEPTH: usize = 4;
/// Each level of the branched kernel is one more exponential, so it is shallower.
const BRANCHED_DEPTH: usize = 3;
const TOLERANCE: f64 = 1e-8;
/// The branched kernel converges only like a power of its grid, so its default is looser.
const BRANCHED_TOLERANCE: f64 = 1e-4;
const RANK: usize = 128;
const DEGREE: u32 = 2;

/// A way to lift a state kernel to paths, with the settings that it has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lifting {
    Signature {
        depth: usize,
        order: usize,
    },
    Untruncated {
        tolerance: f64,
    },
    Branched {
        depth: usize,
        grid: Grid,
    },
    /// The linear state kernel has features of its own, and so no approximation.
    LowRank {
        depth: usize,
        order: usize,
        rank: usize,
        approximation: Option<Approximation>,
    },
    Flat,
}

/// How finely the branched kernel cuts a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Grid {
    ToTolerance(f64),
    Fixed(usize),
}

impl Grid {
    pub fn kernel(self, state: State, depth: usize) -> Result<BranchedKernel<State>, Error> {
        match self {
            Self::ToTolerance(tolerance) => BranchedKernel::new(state, depth, tolerance),
            Self::Fixed(parts) => {
                BranchedKernel::new(state, depth, BRANCHED_TOLERANCE)?.with_fixed_grid(parts)
            }
        }
    }
}

/// A state kernel other than the linear one, without its γ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Curve {
    Polynomial { offset: f64, degree: u32 },
    Gauss,
    Laplace,
    Matern32,
    Matern52,
    RationalQuadratic { shape: f64 },
}

impl Curve {
    pub fn with_gamma(self, gamma: f64) -> State {
        match self {
            Self::Polynomial { offset, degree } => State::Polynomial { gamma, offset, degree },
            Self::Gauss => State::Gauss { gamma },
            Self::Laplace => State::Laplace { gamma },
            Self::Matern32 => State::Matern32 { gamma },
            Self::Matern52 => State::Matern52 { gamma },
            Self::RationalQuadratic { shape } => State::RationalQuadratic { gamma, shape },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum StateChoice {
    Known(State),
    /// Its γ is still to be fitted.
    ByRule(Curve, Bandwidth),
}

impl KernelSettings {
    /// Fails if a setting is out of range, or is one that the chosen kernel would ignore.
    pub fn check(&self) -> Result<(), Error> {
        self.checked().map(drop)
    }

    pub(super) fn checked(&self) -> Result<(StateChoice, Lifting), Error> {
        // Each setting is taken out as it is used, so what is left would be ignored.
        let mut left = self.clone();
        let state = left.take_state();
        let lifting = left.take_lifting();
        left.refuse_what_is_left(state)?;
        match state {
            StateChoice::Known(state) => state.check()?,
            StateChoice::ByRule(curve, _) => curve.with_gamma(1.0).check()?,
        }
        lifting.check()?;
        Ok((state, lifting))
    }

    fn take_state(&mut self) -> StateChoice {
        let curve = match self.state {
            StateName::Linear => return StateChoice::Known(State::Linear),
            StateName::Polynomial => Curve::Polynomial {
                offset: self.offset.take().unwrap_or(1.0),
                degree: self.degree.take().unwrap_or(DEGREE),
            },
            StateName::Gauss => Curve::Gauss,
            StateName::Laplace => Curve::Laplace,
            StateName::Matern32 => Curve::Matern32,
            StateName::Matern52 => Curve::Matern52,
            StateName::RationalQuadratic => {
                Curve::RationalQuadratic { shape: self.shape.take().unwrap_or(1.0) }
            }
        };
        if let Some(gamma) = self.gamma.take() {
            return StateChoice::Known(curve.with_gamma(gamma));
        }
        let usual =
            if self.kernel == Family::Flat { Bandwidth::Pooled } else { Bandwidth::Consecutive };
        StateChoice::ByRule(curve, self.bandwidth.take().unwrap_or(usual))
    }

    fn take_lifting(&mut self) -> Lifting {
        let mut depth_and_order = || {
            let depth = self.depth.take().unwrap_or(DEPTH);
            (depth, self.order.take().unwrap_or(depth))
        };
        match self.kernel {
            Family::Signature => {
                let (depth, order) = depth_and_order();
                Lifting::Signature { depth, order }
            }
            Family::Untruncated => {
                Lifting::Untruncated { tolerance: self.tolerance.take().unwrap_or(TOLERANCE) }
            }
            Family::Branched => Lifting::Branched {
                depth: self.depth.take().unwrap_or(BRANCHED_DEPTH),
                grid: match self.refinement.take() {
                    Some(parts) => Grid::Fixed(parts),
                    None => Grid::ToTolerance(self.tolerance.take().unwrap_or(BRANCHED_TOLERANCE)),
                },
            },
            Family::LowRank => {
                let (depth, order) = depth_and_order();
                let is_curved = self.state != StateName::Linear;
                let approximation =
                    is_curved.then(|| self.approximation.take().unwrap_or(Approximation::Nystrom));
                Lifting::LowRank {
                    depth,
                    order,
                    rank: self.rank.take().unwrap_or(RANK),
                    approximation,
                }
            }
            Family::Flat => Lifting::Flat,
        }
    }

    fn refuse_what_is_left(&self, state: StateChoice) -> Result<(), Error> {
        const BY_STATE: &str = "this state kernel";
        const BY_KIND: &str = "this kind of kernel";
        let is_linear = state == StateChoice::Known(State::Linear);
        let is_branched = self.kernel == Family::Branched;
        let leftovers = [
            (self.gamma.is_some(), "gamma", BY_STATE, "leave out {gamma}"),
            (
                self.bandwidth.is_some() && is_linear,
                "the bandwidth rule",
                BY_STATE,
                "leave out {bandwidth}",
            ),
            (
                self.bandwidth.is_some(),
                "the bandwidth rule",
                "a given gamma",
                "give {bandwidth} or {gamma}, not both",
            ),
            (self.degree.is_some(), "the degree", BY_STATE, "leave out {degree}"),
            (self.offset.is_some(), "the offset", BY_STATE, "leave out {offset}"),
            (self.shape.is_some(), "the shape", BY_STATE, "leave out {shape}"),
            (self.depth.is_some(), "the depth", BY_KIND, "leave out {depth}"),
            (self.order.is_some(), "the order", BY_KIND, "leave out {order}"),
            (
                self.tolerance.is_some() && is_branched,
                "the tolerance",
                "a fixed grid",
                "give {tolerance} or {refinement}, not both",
            ),
            (self.tolerance.is_some(), "the tolerance", BY_KIND, "leave out {tolerance}"),
            (self.refinement.is_some(), "the refinement", BY_KIND, "leave out {refinement}"),
            (self.rank.is_some(), "the rank", BY_KIND, "leave out {rank}"),
            (
                self.approximation.is_some(),
                "the approximation",
                "this kernel",
                "leave out {approximation}",
            ),
            (
                self.basepoint && self.kernel == Family::Flat,
                "the basepoint",
                BY_KIND,
                "leave out {basepoint}",
            ),
        ];
        match leftovers.into_iter().find(|&(is_left, ..)| is_left) {
            Some((_, setting, target, remedy)) => {
                Err(Error::Unused { setting, target, remedy: Remedy::new(remedy) })
            }
            None => Ok(()),
        }
    }

    /// The same settings with every default filled in, and with a γ in place of its rule.
    pub(super) fn in_force(&self, state: State, lifting: Lifting) -> Self {
        let normalize = self.normalize && lifting != Lifting::Flat;
        let mut all = Self { gamma: state.gamma(), bandwidth: None, normalize, ..self.clone() };
        match state {
            State::Polynomial { offset, degree, .. } => {
                (all.offset, all.degree) = (Some(offset), Some(degree))
            }
            State::RationalQuadratic { shape, .. } => all.shape = Some(shape),
            _ => {}
        }
        match lifting {
            Lifting::Signature { depth, order } => {
                Self { depth: Some(depth), order: Some(order), ..all }
            }
            Lifting::Untruncated { tolerance } => Self { tolerance: Some(tolerance), ..all },
            Lifting::Branched { depth, grid: Grid::Fixed(_) } => Self { depth: Some(depth), ..all },
            Lifting::Branched { depth, grid: Grid::ToTolerance(tolerance) } => {
                Self { depth: Some(depth), tolerance: Some(tolerance), ..all }
            }
            Lifting::LowRank { depth, order, rank, approximation } => Self {
                depth: Some(depth),
                order: Some(order),
                rank: Some(rank),
                approximation,
                ..all
            },
            Lifting::Flat => all,
        }
    }

    pub(super) fn transforms(&self) -> Transforms {
        Transforms {
            lead_lag: self.lead_lag,
            lags: self.lags,
            time: self.time,
            ..Transforms::default()
        }
    }
}

impl Lifting {
    /// Each kernel checks its own ranges when it is made.
    fn check(self) -> Result<(), Error> {
        match self {
            Self::Signature { depth, order } => {
                SignatureKernel::new(State::Linear, depth)?.with_order(order).map(drop)
            }
            Self::Untruncated { tolerance } => {
                UntruncatedKernel::new(State::Linear, tolerance).map(drop)
            }
            Self::Branched { depth, grid } => grid.kernel(State::Linear, depth).map(drop),
            Self::LowRank { depth, order, rank, .. } => {
                LowRankKernel::linear(1, depth, rank, 0)?.with_order(order).map(drop)
            }
            Self::Flat => Ok(()),
        }
    }
}
