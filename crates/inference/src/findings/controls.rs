//! Taking each sample's mean path out, to see which other findings go with it.
//!
//! A drift or a bump moves most summaries, and no relation between two summaries could tell that.
//! And where paths share a curve, it is what varies around the curve that is worth describing.

use super::{Candidate, Explainer};
use crate::{Error, Kind};
use sigmoments_bank::Axis;
use sigmoments_bank::robust::moments;
use sigmoments_bank::summary::{Cause, Unit};
use sigmoments_path::Batch;

/// An effect is gone if less than this share of it is left.
const GONE: f64 = 0.1;
/// It is also gone if less than this share is left, and that may be chance.
const MUCH_REDUCED: f64 = 0.7;
/// Paths share a curve if less than this share of their steps' variance is left without it.
const AROUND_A_CURVE: f64 = 0.7;

fn moves_the_mean_path(candidate: &Candidate) -> bool {
    let Candidate { subject, .. } = candidate;
    let is_a_mean = !subject.spread && subject.beyond.is_none();
    is_a_mean && matches!(candidate.descriptor().cause, Cause::Offset | Cause::Drift | Cause::Bump)
}

/// The variance of the steps of one channel.
fn step_variance(paths: &Batch, channel: usize) -> f64 {
    let steps =
        paths.iter().flat_map(|path| path.channel(channel).zip(path.channel(channel).skip(1)));
    moments(&steps.map(|(from, to)| to - from).collect::<Vec<_>>()).1.powi(2)
}

impl Explainer<'_> {
    /// Folds each candidate that goes with the mean paths into the largest finding about those.
    pub(super) fn fold_into_mean_paths(
        &self,
        candidates: Vec<Candidate>,
    ) -> Result<Vec<Candidate>, Error> {
        // A cycle in step with the clock is part of the mean path, but it is the better name for it.
        let stays = |own: &Candidate| moves_the_mean_path(own) || own.finding.kind == Kind::Cycle;
        let (mut kept, suspects): (Vec<_>, Vec<_>) = candidates.into_iter().partition(stays);
        if suspects.is_empty() {
            return Ok(kept);
        }
        let residuals = self.less_mean_paths()?;
        let around = self.on(&residuals, ", around the mean path");
        let is_curved = |channel| {
            step_variance(&residuals, channel) < AROUND_A_CURVE * step_variance(self.paths, channel)
        };
        let are_curved: Vec<bool> = (0..residuals.channels()).map(is_curved).collect();

        let values = around.measure(suspects.iter().map(|suspect| suspect.subject))?;
        for (suspect, values) in suspects.into_iter().zip(values) {
            let controlled = around.candidate(suspect.subject, values, suspect.finding.p_value);
            let share_left = controlled.finding.effect / suspect.finding.effect;
            let may_be_chance = controlled.size() < self.sides.noise();
            let mut is_gone = share_left < GONE || (share_left < MUCH_REDUCED && may_be_chance);
            let is_of_movement =
                suspect.descriptor().unit != Unit::Value && suspect.subject.beyond.is_none();
            let is_on_a_curve =
                is_of_movement && suspect.channels().iter().any(|&own| are_curved[own]);
            if is_on_a_curve && !may_be_chance && controlled.is_consistent() {
                kept.push(controlled);
                continue;
            }
            is_gone |= is_on_a_curve;
            let reaches = |cause: &&mut Candidate| {
                moves_the_mean_path(cause) && suspect.channels().contains(&cause.channels()[0])
            };
            match kept.iter_mut().filter(reaches).max_by(|a, b| a.size().total_cmp(&b.size())) {
                Some(cause) if is_gone => cause.absorb(suspect),
                // On a shared curve, noise of another size changes every summary of the steps.
                None if is_on_a_curve => {}
                _ => kept.push(suspect),
            }
        }
        Ok(kept)
    }

    /// Each path less the mean path of its own side, at equal times.
    fn less_mean_paths(&self) -> Result<Batch, Error> {
        let channels = self.paths.channels();
        let axis = Axis::fit(self.paths, usize::MAX);
        let middle = |cell: usize| axis.span(cell..cell + 1).iter().sum::<f64>() / 2.0;
        let curves = [0, 1].map(|side| {
            let means = axis.means(self.paths, |path| self.sides.of(path) == side);
            let curve = |channel: usize| -> Vec<(f64, f64)> {
                let points =
                    (0..axis.count()).map(|cell| (middle(cell), means[cell * channels + channel]));
                points.filter(|(_, mean)| !mean.is_nan()).collect()
            };
            (0..channels).map(curve).collect::<Vec<_>>()
        });
        let unbiasing = self.sides.unbiasing();
        let mut begun = 0;
        Ok(self.paths.map_points(channels, |path, point, out| {
            begun += usize::from(point == 0);
            let side = self.sides.of(begun - 1);
            let time = axis.time(path, point);
            let values = path.point(point).iter().zip(&curves[side]);
            out.extend(
                values.map(|(value, curve)| unbiasing[side] * (value - height(curve, time))),
            );
        })?)
    }
}

/// The height at `time` of the lines that join the points of `curve`. It is level beyond its ends.
pub(super) fn height(curve: &[(f64, f64)], time: f64) -> f64 {
    let (earlier, later) = curve.split_at(curve.partition_point(|point| point.0 <= time));
    match (earlier.last(), later.first()) {
        (Some(from), Some(to)) => from.1 + (to.1 - from.1) * (time - from.0) / (to.0 - from.0),
        (Some(nearest), None) | (None, Some(nearest)) => nearest.1,
        (None, None) => 0.0,
    }
}
