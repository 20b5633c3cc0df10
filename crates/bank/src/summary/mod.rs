//! Classical summaries of a path. Each is nearly the best test against its own kind of difference,
//! and they are what findings are made of.

mod channel;
mod descriptor;
mod kind;
mod table;
mod timeline;
mod variants;

pub use descriptor::{Basis, Cause, Descriptor, UnderDrift, Unit, Variant};
pub use kind::Kind;

use crate::{Error, Standard};
use channel::{Channel, Reading};
use descriptor::Scope;
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::{Run, limits};
use std::cell::OnceCell;

/// One number that is measured on each path.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// What it is.
    #[serde(with = "descriptor::by_key")]
    pub descriptor: &'static Descriptor,
    /// Its lag, period or stretch, if it has one.
    pub variant: Variant,
    /// One channel twice, or the two of a pair with the leader first.
    pub channels: [usize; 2],
    /// Its share of its descriptor's weight.
    pub weight: f64,
}

impl Summary {
    /// The summaries that suit `paths`, with those of one descriptor side by side.
    pub(crate) fn all(standard: &Standard, paths: &Batch) -> Vec<Self> {
        let extent = variants::Extent::new(standard, paths);
        let mut list = Vec::new();
        for descriptor in table::all().filter(|own| own.fewest_steps <= extent.steps) {
            let channels = extent.channels(descriptor.scope);
            let variants = (descriptor.variants)(&extent);
            let total =
                variants.iter().map(|(_, share)| share).sum::<f64>() * channels.len() as f64;
            for (variant, share) in variants {
                let weight = descriptor.weight * share / total;
                list.extend(channels.iter().map(|&channels| Self {
                    descriptor,
                    variant,
                    channels,
                    weight,
                }));
            }
        }
        list
    }

    /// Whether it can be measured in `standard`'s channels and on its grid.
    pub(crate) fn fits(&self, standard: &Standard) -> bool {
        self.channels.iter().all(|&channel| channel < standard.channels())
            && self.variant.fits(standard.axis.count())
    }

    /// What it is called, given all channels' `names`.
    pub fn name(&self, names: &[String]) -> String {
        let [own, other] = self.channels.map(|channel| names[channel].as_str());
        (self.descriptor.words)(own, other, self.variant)
    }

    /// The same in everyday words.
    pub fn in_plain_words(&self, names: &[String]) -> String {
        let [own, other] = self.channels.map(|channel| names[channel].as_str());
        self.descriptor.plainly.unwrap_or(self.descriptor.words)(own, other, self.variant)
    }

    /// Whether it is measured on a channel, and not on a path as a whole.
    pub fn has_channel(&self) -> bool {
        !matches!(self.descriptor.scope, Scope::Path | Scope::Times)
    }

    /// Turns a value in `standard`'s units into the user's own.
    pub fn in_own_units(&self, standard: &Standard, value: f64) -> f64 {
        let spread = standard.scales.spreads[self.channels[0]];
        match self.descriptor.unit {
            Unit::Value => standard.scales.centres[self.channels[0]] + spread * value,
            Unit::Difference => spread * value,
            Unit::Time => standard.duration * value,
            Unit::None => value,
        }
    }
}

/// Some summaries of some paths, in standardized units.
#[derive(Clone, Debug, PartialEq)]
pub struct Values {
    /// Laid out (path, summary).
    values: Vec<f64>,
    summaries: usize,
}

impl Values {
    /// Measures each of `summaries` on each of `paths`, which are in `standard`'s units.
    pub fn measure(
        summaries: &[Summary],
        standard: &Standard,
        paths: &Batch,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let what = || format!("{} summaries of {} paths", summaries.len(), paths.len());
        let size = (summaries.len() * paths.len()) as f64;
        let mut values =
            vec![0.0; limits::fit::<f64>(size, what, "take fewer channels at a time")?];
        let cost = (summaries.len() * paths.points() / paths.len()) as f64;
        run.fill_rows("summaries", &mut values, summaries.len(), cost, |index, row| {
            let path = paths.path(index);
            let channels: Vec<OnceCell<Channel<'_>>> =
                (0..path.channels()).map(|_| OnceCell::new()).collect();
            let channel =
                |c: usize| channels[c].get_or_init(|| Channel::new(standard, paths, index, c));
            for (summary, value) in summaries.iter().zip(row) {
                let [own, other] = summary.channels.map(channel);
                let reading = Reading {
                    path,
                    own,
                    other,
                    variant: summary.variant,
                    unit_of_time: standard.duration,
                };
                *value = (summary.descriptor.measure)(&reading);
            }
            Ok::<_, Error>(())
        })?;
        Ok(Self { values, summaries: summaries.len() })
    }

    /// One summary of each path.
    pub fn of(&self, summary: usize) -> Vec<f64> {
        self.values[summary..].iter().step_by(self.summaries).copied().collect()
    }
}
