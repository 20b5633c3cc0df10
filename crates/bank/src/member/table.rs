//! The members of the default bank. To add one, add a row.
//!
//! Weights are prior guesses at how often each kind of kernel is the one that sees a difference. A
//! weight of 1 is about one classical summary's worth. A kernel's score enters as −ln p, so being
//! wrong by a factor of two costs little.

use super::form::Form;
use super::view::{Curve, View, step_scales};
use crate::{Error, Standard, Standardized};
use sigmoments_path::Scales;
use sigmoments_state::{Bandwidth, State};

/// One row of the table.
pub(super) struct Recipe {
    pub name: &'static str,
    pub sees: &'static str,
    /// The member with Gram matrices.
    pub gram: Fit,
    /// Its stand-in on the linear-time route, unless that is its own random features.
    pub linear_time: Option<Fit>,
}

type Fit = fn(&Pooled<'_>) -> Result<Fitted, Error>;

/// What a member looks at, how, and the weight of each of its parts.
pub(super) type Fitted = (View, Form, &'static [f64]);

/// A signature kernel's levels 1 to 4.
const LEVELS: &[f64] = &[0.3; 4];
/// On real recordings, motifs are the best single member. Their level 1 sees only a path's ends.
const MOTIF_LEVELS: &[f64] = &[0.1, 7.0, 7.0, 7.0];
const TEXTURE: &[f64] = &[0.4];
/// A kernel on whole paths, at each of its bandwidths.
const THREE_WIDTHS: &[f64] = &[0.5; 3];
const TWO_WIDTHS: &[f64] = &[0.5; 2];

/// The points in a pattern.
const PATTERN_POINTS: usize = 3;
/// The most steps in a motif, and the most coordinates.
const MOTIF_STEPS: usize = 9;
const MOTIF_COORDINATES: usize = 24;
/// A path should have room for this many motifs end to end.
const MOTIFS_IN_A_PATH: usize = 3;
/// γ over the pooled median's. Two motifs then count as alike only if they are unusually close.
const MOTIF_SHARPNESS: f64 = 4.0;

pub(super) const MEMBERS: &[Recipe] = &[
    Recipe {
        name: "places",
        sees: "where the paths go, and when",
        gram: |pooled| {
            // The time channel adds about 1 to a squared distance.
            let gamma = 1.0 / (1.0 / Bandwidth::Pooled.gamma(&pooled.sample.paths) + 1.0);
            Ok((pooled.timed(1.0), Form::signature(State::Gauss { gamma }, true), LEVELS))
        },
        linear_time: None,
    },
    Recipe {
        name: "classical signature",
        sees: "the same, through polynomials",
        gram: |pooled| {
            let scale = (pooled.standard.channels() as f64).sqrt().recip();
            Ok((pooled.timed(scale), Form::signature(State::Linear, true), LEVELS))
        },
        linear_time: None,
    },
    Recipe {
        name: "patterns",
        sees: "short patterns, at the values where they occur",
        gram: |pooled| {
            let gamma = Bandwidth::Consecutive.gamma(&pooled.sample.paths) / PATTERN_POINTS as f64;
            Ok((
                View::Points(PATTERN_POINTS),
                Form::signature(State::Gauss { gamma }, false),
                LEVELS,
            ))
        },
        linear_time: None,
    },
    Recipe {
        name: "motifs",
        sees: "the runs of steps that recur, and their order",
        gram: |pooled| {
            let room = (pooled.standard.length - 1) / MOTIFS_IN_A_PATH;
            let steps = (MOTIF_COORDINATES / pooled.standard.channels()).min(room);
            let view = pooled.steps(steps.clamp(1, MOTIF_STEPS));
            let gamma = MOTIF_SHARPNESS * Bandwidth::Pooled.gamma(&view.of(pooled.sample)?);
            Ok((view, Form::signature(State::Gauss { gamma }, false), MOTIF_LEVELS))
        },
        // A few random features cannot stand in for a kernel as narrow as that of motifs.
        linear_time: Some(|pooled| {
            let view = pooled.steps(1);
            let gamma = Bandwidth::Pooled.gamma(&view.of(pooled.sample)?);
            Ok((view, Form::signature(State::Gauss { gamma }, true), LEVELS))
        }),
    },
    Recipe {
        name: "steps",
        sees: "the law of one step, wherever it occurs",
        gram: |pooled| Ok((pooled.steps(1), Form::TimeAverage { sharpness: 0.5 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "steps, finely",
        sees: "gaps and atoms in that law",
        gram: |pooled| Ok((pooled.steps(1), Form::TimeAverage { sharpness: 4.0 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "three steps",
        sees: "the joint law of three consecutive steps",
        gram: |pooled| Ok((pooled.steps(3), Form::TimeAverage { sharpness: 0.75 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "three steps, finely",
        sees: "gaps and atoms in that law",
        gram: |pooled| Ok((pooled.steps(3), Form::TimeAverage { sharpness: 3.0 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "values",
        sees: "the share of the time that is spent at each value",
        gram: |_| Ok((View::Points(1), Form::TimeAverage { sharpness: 2.0 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "transitions",
        sees: "which value follows which",
        gram: |_| Ok((View::Points(2), Form::TimeAverage { sharpness: 8.0 }, TEXTURE)),
        linear_time: None,
    },
    Recipe {
        name: "profile",
        sees: "differences at fixed times, which a signature spreads thinly over many words",
        gram: |pooled| pooled.whole(Curve::Values, THREE_WIDTHS),
        linear_time: None,
    },
    Recipe {
        name: "centred profile",
        sees: "the same, where each path has a level of its own",
        gram: |pooled| pooled.whole(Curve::Centred, TWO_WIDTHS),
        linear_time: None,
    },
    Recipe {
        name: "profile's steps",
        sees: "the same, where each path wanders",
        gram: |pooled| pooled.whole(Curve::Steps, TWO_WIDTHS),
        linear_time: None,
    },
];

/// What the members are fitted to.
pub(super) struct Pooled<'a> {
    standard: &'a Standard,
    sample: &'a Standardized,
    step_scales: Scales,
}

impl<'a> Pooled<'a> {
    pub fn new(standard: &'a Standard, sample: &'a Standardized) -> Result<Self, Error> {
        Ok(Self { standard, sample, step_scales: step_scales(&sample.paths)? })
    }

    fn timed(&self, scale: f64) -> View {
        View::Timed { scale, duration: self.standard.duration }
    }

    fn steps(&self, count: usize) -> View {
        View::Steps { count, scales: self.step_scales.clone() }
    }

    fn whole(&self, curve: Curve, weights: &'static [f64]) -> Result<Fitted, Error> {
        let (view, points) = View::whole(curve, self.sample)?;
        Ok((view, Form::Flat { widest: Bandwidth::Pooled.gamma(&points) / 2.0 }, weights))
    }
}
