//! Undoing one kind of difference in the paths themselves, to see which other findings go with it.
//!
//! A drift or a bump moves most summaries, and so does a difference in length, since on short paths
//! they are biased. No relation between two summaries could tell that.

use super::{Candidate, Explainer};
use crate::{Error, Kind};
use sigmoments_bank::Standardized;
use sigmoments_bank::robust::median;
use sigmoments_bank::summary::{Cause, Values};
use sigmoments_path::Batch;
use sigmoments_run::Run;

/// An effect is gone if less than this share of it is left.
const GONE: f64 = 0.1;
/// It is also gone if less than this share is left, and that may be chance.
const MUCH_REDUCED: f64 = 0.7;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    /// Cuts all paths to the lower of the two samples' median lengths.
    Length,
    /// Takes from each path the mean path of its own sample.
    MeanPath,
}

impl Control {
    fn undoes(self, candidate: &Candidate) -> bool {
        let control = match candidate.descriptor().cause {
            Cause::Length => Some(Self::Length),
            Cause::Offset | Cause::Drift | Cause::Bump => Some(Self::MeanPath),
            Cause::Other => None,
        };
        control == Some(self) && !candidate.finding.spread
    }

    /// A cycle in step with the clock is part of the mean path, but it is the better name for it.
    fn spares(self, candidate: &Candidate) -> bool {
        self == Self::MeanPath && candidate.finding.kind == Kind::Cycle
    }
}

/// Whether `cause` is in the whole path, or in a channel that `consequence` concerns.
fn reaches(cause: &Candidate, consequence: &Candidate) -> bool {
    let shares_channel = consequence.summary.channels.contains(&cause.summary.channels[0]);
    cause.finding.channel.is_none() || (consequence.finding.channel.is_some() && shares_channel)
}

impl Explainer<'_> {
    /// Folds each candidate that does not survive `control` into the largest of those that it undoes.
    pub(super) fn fold_under(
        &self,
        control: Control,
        candidates: Vec<Candidate>,
        run: Run<'_>,
    ) -> Result<Vec<Candidate>, Error> {
        let has_cause = candidates.iter().any(|candidate| control.undoes(candidate));
        let stays = |own: &Candidate| !has_cause || control.undoes(own) || control.spares(own);
        let (mut kept, suspects): (Vec<_>, Vec<_>) = candidates.into_iter().partition(stays);
        if suspects.is_empty() {
            return Ok(kept);
        }
        let paths = match control {
            Control::Length => self.cut_to_one_length()?,
            Control::MeanPath => self.less_mean_paths()?,
        };
        let sample = Standardized { paths, profiles: self.measured.sample.profiles.clone() };
        let summaries: Vec<_> = suspects.iter().map(|suspect| suspect.summary).collect();
        let controlled = Values::measure(&summaries, self.bank.standard(), &sample, run)?;

        for (index, suspect) in suspects.into_iter().enumerate() {
            let scores =
                self.scores(&suspect.summary, controlled.of(index), suspect.finding.spread);
            let remaining = self.sides.effect(&scores);
            let share_left = remaining / suspect.finding.effect;
            let may_be_chance = remaining.abs() < self.sides.noise();
            let is_gone = share_left < GONE || (share_left < MUCH_REDUCED && may_be_chance);
            let causes =
                kept.iter_mut().filter(|cause| control.undoes(cause) && reaches(cause, &suspect));
            match causes.max_by(|a, b| a.size().total_cmp(&b.size())) {
                Some(cause) if is_gone => cause.absorb(suspect),
                _ => kept.push(suspect),
            }
        }
        Ok(kept)
    }

    fn cut_to_one_length(&self) -> Result<Batch, Error> {
        let paths = &self.measured.sample.paths;
        let lengths = self.sides.split(paths.lengths().map(|length| length as f64));
        let [x, y] = lengths.map(|side| median(side.into_iter()) as usize);
        Ok(Batch::collect(paths.iter().map(|path| path.slice(0..path.len().min(x.min(y)))))?)
    }

    fn less_mean_paths(&self) -> Result<Batch, Error> {
        let Standardized { paths, profiles } = &self.measured.sample;
        let channels = paths.channels();
        let last = profiles.path(0).steps();
        let means = self.sides.split(profiles.iter()).map(|side| {
            let mut mean = vec![0.0; (last + 1) * channels];
            for profile in &side {
                for (sum, value) in mean.iter_mut().zip(profile.values()) {
                    *sum += value / side.len() as f64;
                }
            }
            mean
        });
        let unbiasing = self.sides.unbiasing();
        let mut begun = 0;
        Ok(paths.map_points(channels, |path, point, out| {
            begun += usize::from(point == 0);
            let side = self.sides.of(begun - 1);
            let place = path.elapsed(point) * last as f64;
            let before = (place as usize).min(last - 1);
            out.extend(path.point(point).iter().enumerate().map(|(channel, value)| {
                let [from, to] =
                    [before, before + 1].map(|at| means[side][at * channels + channel]);
                unbiasing[side] * (value - from - (to - from) * (place - before as f64))
            }));
        })?)
    }
}
