//! The members of the default bank. To add one, add a row.
//!
//! Weights are prior guesses at how often each kind of kernel is the one that sees a difference. A
//! weight of 1 is about one classical summary's worth. A kernel's score enters as −ln p, so being
//! wrong by a factor of two costs little.

use super::form::Form;
use super::lens::{Lenses, MOST_PATHS};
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
    /// Whether it looks only at profiles, so that long paths do not make its Gram matrix dearer.
    pub is_coarse: bool,
    pub lenses: Lenses,
}

const USUAL: Recipe = Recipe {
    name: "",
    sees: "",
    gram: LEFT_OUT,
    linear_time: None,
    is_coarse: false,
    lenses: Lenses::NONE,
};

type Fit = fn(&Pooled<'_>) -> Result<Fitted, Error>;

/// What a member looks at and how, at each of its scales; and the weight of each of its parts.
pub(super) type Fitted = (Vec<(View, Form)>, &'static [f64]);

const LEFT_OUT: Fit = |_| Ok((Vec::new(), &[]));

fn single(view: View, form: Form, weights: &'static [f64]) -> Result<Fitted, Error> {
    Ok((vec![(view, form)], weights))
}

/// A signature kernel's levels 1 to 4.
const LEVELS: &[f64] = &[0.3; 4];
/// On real recordings, motifs are the best single kernel. Their level 1 sees only a path's ends.
const MOTIF_LEVELS: &[f64] = &[0.1, 3.0, 3.0, 3.0];
const TEXTURE: &[f64] = &[0.5];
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
/// The same for coarse motifs, of which a path has fewer to match.
const COARSE_SHARPNESS: f64 = 2.0;
/// Standardized steps are rounded to this before their distances are ranked.
const RESOLUTION: f64 = 1.0 / (1 << 26) as f64;
/// About how many points a path is coarsened to.
const COARSE_POINTS: [usize; 3] = [64, 32, 16];
/// The most points that a step of a recurring motif spans, and the share of a path that one may fill.
const WIDEST_SPAN: usize = 32;
const WIDEST_MOTIF: f64 = 0.75;
/// γ times the number of coordinates, which is about as narrow as the kernel of motifs.
const RECURRENCE_SHARPNESS: f64 = 8.0;

pub(super) const MEMBERS: &[Recipe] = &[
    Recipe {
        name: "places",
        sees: "where the paths go, and when",
        gram: |pooled| {
            // The time channel adds about 1 to a squared distance.
            let gamma = 1.0 / (1.0 / Bandwidth::Pooled.gamma(&pooled.sample.paths) + 1.0);
            single(pooled.timed(1.0), Form::signature(State::Gauss { gamma }, true), LEVELS)
        },
        lenses: Lenses { whitened: 3.0, ..Lenses::NONE },
        ..USUAL
    },
    Recipe {
        name: "classical signature",
        sees: "the same, through polynomials",
        gram: |pooled| {
            let scale = (pooled.standard.channels() as f64).sqrt().recip();
            single(pooled.timed(scale), Form::signature(State::Linear, true), LEVELS)
        },
        ..USUAL
    },
    Recipe {
        name: "patterns",
        sees: "short patterns, at the values where they occur",
        gram: |pooled| {
            let gamma = Bandwidth::Consecutive.gamma(&pooled.sample.paths) / PATTERN_POINTS as f64;
            single(
                View::Points(PATTERN_POINTS),
                Form::signature(State::Gauss { gamma }, false),
                LEVELS,
            )
        },
        lenses: Lenses { whitened: 4.0, isolation: 3.0, ..Lenses::NONE },
        ..USUAL
    },
    Recipe {
        name: "motifs",
        sees: "the runs of steps that recur, and their order",
        gram: |pooled| {
            let view = pooled.steps(pooled.motif_steps(pooled.standard.length));
            Ok((vec![pooled.motifs(view, MOTIF_SHARPNESS)?], MOTIF_LEVELS))
        },
        // A few random features cannot stand in for so narrow a kernel, and recurrences take its place.
        linear_time: Some(|pooled| {
            let view = pooled.steps(1);
            let gamma = Bandwidth::Pooled.gamma(&view.of(pooled.sample)?);
            single(view, Form::signature(State::Gauss { gamma }, true), LEVELS)
        }),
        ..USUAL
    },
    Recipe {
        name: "coarse motifs",
        sees: "the larger shapes of a path, wherever in it they come",
        gram: |pooled| Ok((pooled.coarse_motifs()?, LEVELS)),
        linear_time: Some(LEFT_OUT),
        is_coarse: true,
        lenses: Lenses { whitened: 4.0, neighbours: 5.0, isolation: 2.0 },
    },
    Recipe {
        name: "recurrences",
        sees: "how often each motif occurs and how strongly at most, at every scale",
        gram: |pooled| Ok((pooled.recurrences()?, &[2.0])),
        linear_time: Some(|pooled| Ok((pooled.recurrences()?, &[8.0]))),
        lenses: Lenses { whitened: 6.0, neighbours: 5.0, isolation: 3.0 },
        ..USUAL
    },
    Recipe {
        name: "steps",
        sees: "the law of one step, with any gaps and atoms",
        gram: |pooled| single(pooled.steps(1), Form::TimeAverage { sharpness: 4.0 }, TEXTURE),
        ..USUAL
    },
    Recipe {
        name: "three steps",
        sees: "the joint law of three consecutive steps",
        gram: |pooled| single(pooled.steps(3), Form::TimeAverage { sharpness: 3.0 }, TEXTURE),
        ..USUAL
    },
    Recipe {
        name: "values",
        sees: "the share of the time that is spent at each value",
        gram: |_| single(View::Points(1), Form::TimeAverage { sharpness: 2.0 }, TEXTURE),
        ..USUAL
    },
    Recipe {
        name: "transitions",
        sees: "which value follows which",
        gram: |_| single(View::Points(2), Form::TimeAverage { sharpness: 8.0 }, TEXTURE),
        ..USUAL
    },
    Recipe {
        name: "profile",
        sees: "differences at fixed times, which a signature spreads thinly over many words",
        gram: |pooled| pooled.whole(Curve::Values, THREE_WIDTHS),
        is_coarse: true,
        lenses: Lenses { neighbours: 3.0, isolation: 2.0, ..Lenses::NONE },
        ..USUAL
    },
    Recipe {
        name: "centred profile",
        sees: "the same, where each path has a level of its own",
        gram: |pooled| pooled.whole(Curve::Centred, TWO_WIDTHS),
        is_coarse: true,
        ..USUAL
    },
    Recipe {
        name: "profile's steps",
        sees: "the same, where each path wanders",
        gram: |pooled| pooled.whole(Curve::Steps, TWO_WIDTHS),
        is_coarse: true,
        lenses: Lenses { whitened: 6.0, ..Lenses::NONE },
        ..USUAL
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

    /// The steps in a motif of a path with this many `points`.
    fn motif_steps(&self, points: usize) -> usize {
        let room = points.saturating_sub(1) / MOTIFS_IN_A_PATH;
        (MOTIF_COORDINATES / self.standard.channels()).min(room).clamp(1, MOTIF_STEPS)
    }

    fn motifs(&self, view: View, sharpness: f64) -> Result<(View, Form), Error> {
        // On a lattice, motifs that differ only by rounding must count as equal in the median.
        let motifs = view.of(self.sample)?;
        let rounded = motifs.map_points(motifs.channels(), |path, point, out| {
            out.extend(
                path.point(point).iter().map(|value| (value / RESOLUTION).round() * RESOLUTION),
            );
        })?;
        let gamma = sharpness * Bandwidth::Pooled.gamma(&rounded);
        Ok((view, Form::signature(State::Gauss { gamma }, false)))
    }

    fn coarse_motifs(&self) -> Result<Vec<(View, Form)>, Error> {
        let grid = self.standard.grid();
        let mut spans = COARSE_POINTS.map(|points| ((grid + points / 2) / points).max(1)).to_vec();
        spans.dedup();
        let at = |span| {
            self.motifs(
                View::coarse(span, self.motif_steps(grid / span), self.sample)?,
                COARSE_SHARPNESS,
            )
        };
        spans.into_iter().map(at).collect()
    }

    fn recurrences(&self) -> Result<Vec<(View, Form)>, Error> {
        let count = self.motif_steps(self.standard.length);
        // Many paths make up for fewer scales, which would take most of the time.
        let factor = if self.sample.paths.len() <= MOST_PATHS { 2 } else { 4 };
        let fits = |&span: &usize| {
            let widest = WIDEST_MOTIF * self.standard.length as f64;
            span == 1 || (span <= WIDEST_SPAN && ((count + 1) * span) as f64 <= widest)
        };
        let mut scales = Vec::new();
        for span in std::iter::successors(Some(1), |span| Some(factor * span)).take_while(fits) {
            let view = View::strides(span, count, self.sample)?;
            scales.push((view.clone(), Form::TimeAverage { sharpness: RECURRENCE_SHARPNESS }));
            scales.push((view, Form::Peaks));
        }
        Ok(scales)
    }

    fn whole(&self, curve: Curve, weights: &'static [f64]) -> Result<Fitted, Error> {
        let (view, points) = View::whole(curve, self.sample)?;
        single(view, Form::Flat { widest: Bandwidth::Pooled.gamma(&points) / 2.0 }, weights)
    }
}
