//! Undoing one kind of difference in the paths themselves, to see which other findings go with it.
//!
//! A drift or a bump moves most summaries, and so does a difference in length, since on short paths
//! they are biased. No relation between two summaries could tell that.

use super::{Candidate, Evidence};
use crate::pooled::{Pooled, median};
use crate::summary::{Measure, Summaries};
use crate::{Error, Kind};
use sigmoments_path::Batch;
use sigmoments_run::Run;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Control {
    /// Cuts all paths to the lower of the two samples' median lengths.
    Length,
    /// Takes from each path the mean path of its own sample.
    MeanPath,
}

impl Control {
    fn undoes(self, candidate: &Candidate) -> bool {
        use Measure::*;
        let measure = candidate.summary.measure;
        !candidate.finding.spread
            && match self {
                Self::Length => measure == Length,
                Self::MeanPath => {
                    matches!(measure, Start | Trend | Level | StretchLevel(_) | StretchHeight(_))
                }
            }
    }
}

impl Evidence<'_> {
    /// Folds each candidate that does not survive `control` into the largest of those that it undoes.
    pub(super) fn fold_under(
        &self,
        control: Control,
        candidates: Vec<Candidate>,
        run: Run<'_>,
    ) -> Result<Vec<Candidate>, Error> {
        let has_cause = candidates.iter().any(|candidate| control.undoes(candidate));
        // A cycle in step with the clock is part of the mean path, but it is the better name for it.
        let is_exempt = |candidate: &Candidate| {
            control == Control::MeanPath && candidate.finding.kind == Kind::Cycle
        };
        let (mut kept, effects): (Vec<_>, Vec<_>) = candidates
            .into_iter()
            .partition(|candidate| !has_cause || control.undoes(candidate) || is_exempt(candidate));
        if effects.is_empty() {
            return Ok(kept);
        }
        let paths = match control {
            Control::Length => self.cut_to_one_length()?,
            Control::MeanPath => self.less_mean_paths()?,
        };
        let list = effects.iter().map(|candidate| candidate.summary).collect();
        let controlled = Summaries::of(list, &Pooled { paths, ..self.pooled.clone() }, run)?;

        for (index, candidate) in effects.into_iter().enumerate() {
            let before = candidate.finding.effect;
            let after = self.effect(&self.scores(&controlled, index, candidate.finding.spread));
            let share_left = after / before;
            let is_gone =
                share_left < 0.1 || (share_left < 0.7 && after.abs() < 2.5 * self.error());
            let causes = kept.iter_mut().filter(|cause| {
                is_gone
                    && control.undoes(cause)
                    && (cause.finding.channel.is_none()
                        || candidate.finding.channel.is_some()
                            && candidate.summary.channels.contains(&cause.summary.channels[0]))
            });
            match causes.max_by(|a, b| a.size().total_cmp(&b.size())) {
                Some(cause) => cause.absorb(candidate),
                None => kept.push(candidate),
            }
        }
        Ok(kept)
    }

    fn cut_to_one_length(&self) -> Result<Batch, Error> {
        let paths = &self.pooled.paths;
        let lengths = paths.lengths().map(|length| length as f64);
        let length = median(lengths.clone().take(self.first)).min(median(lengths.skip(self.first)));
        Ok(Batch::collect(paths.iter().map(|path| path.slice(0..path.len().min(length as usize))))?)
    }

    fn less_mean_paths(&self) -> Result<Batch, Error> {
        let Pooled { paths, profiles, .. } = self.pooled;
        let (channels, last) = (paths.channels(), profiles.path(0).steps());
        let samples = [0..self.first, self.first..paths.len()].map(|sample| {
            let (count, mut mean) = (sample.len() as f64, vec![0.0; (last + 1) * channels]);
            for profile in sample.map(|path| profiles.path(path).values()) {
                mean.iter_mut().zip(profile).for_each(|(sum, value)| *sum += value / count);
            }
            // A mean takes up some of the variation, and more of it in the smaller sample.
            (mean, (count / (count - 1.0).max(1.0)).sqrt())
        });
        let mut begun = 0;
        Ok(paths.map_points(channels, |path, point, out| {
            begun += usize::from(point == 0);
            let (mean, scale) = &samples[usize::from(begun > self.first)];
            let place = path.elapsed(point) * last as f64;
            let before = (place as usize).min(last - 1);
            out.extend(path.point(point).iter().enumerate().map(|(channel, value)| {
                let [from, to] = [before, before + 1].map(|at| mean[at * channels + channel]);
                scale * (value - from - (to - from) * (place - before as f64))
            }));
        })?)
    }
}
