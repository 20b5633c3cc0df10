//! From samples as people have them to the paths that are tested, and what may be exchanged.
//!
//! Each module here removes one thing that would look like a difference and is none, or finds one
//! way in which paths are not independent. What changes values is blind to the labels.

mod clock;
mod histories;
mod kinship;
mod overlaps;
mod plan;
mod repeats;
mod rounding;
mod wild;
mod windows;

pub(crate) use histories::on_common_dates;
pub(crate) use kinship::attribute;
pub(crate) use plan::{Labelling, Plan};

use crate::wording::counted;
use crate::{Error, Settings};
use kinship::{Kin, Kinship};
use sigmoments_bank::median_length;
use sigmoments_path::Batch;
use sigmoments_run::Spelling;
use std::ops::Range;

/// What a study is made from.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a, 'b> {
    /// Each sample, with its name.
    pub samples: &'a [(&'a str, &'a Batch)],
    pub settings: &'a Settings,
    pub channel_names: &'a [String],
    pub spelling: Spelling,
    /// Whether two equal paths of the one sample also agree in all else that is tested of them.
    pub agree: &'b dyn Fn(usize, usize) -> bool,
}

/// Samples that are ready to be tested.
pub(crate) struct Study<'a> {
    pub settings: &'a Settings,
    pub names: Vec<&'a str>,
    /// The paths or windows that are tested, in their own units.
    pub samples: Vec<Batch>,
    /// One for each of those, sample after sample.
    pub items: Vec<Item>,
    /// What was found and done, in sentences.
    pub notes: Vec<String>,
    /// If the samples were stored differently, how much rounding may be left, in standard deviations.
    pub rounding: Option<f64>,
    /// What turns a time of the tested paths into the data's own, if they are on one clock.
    pub time_shift: Option<f64>,
    kinship: Kinship,
}

/// Where a tested path or window comes from.
#[derive(Clone)]
pub(crate) struct Item {
    pub sample: usize,
    /// Its path in the sample as that was given.
    pub path: usize,
    /// Its points in that path.
    pub points: Range<usize>,
    /// The first path of its series. That is its own, unless paths overlap.
    series: usize,
}

impl<'a> Study<'a> {
    pub fn new(given: Given<'a, '_>) -> Result<Self, Error> {
        let settings = given.settings;
        let names: Vec<&str> = given.samples.iter().map(|sample| sample.0).collect();
        let mut samples: Vec<Batch> = given.samples.iter().map(|own| own.1.clone()).collect();
        let channels = samples[0].channels();
        if let Some(other) = samples.iter().find(|own| own.channels() != channels) {
            return Err(sigmoments_path::Error::Channels(channels, other.channels()).into());
        }
        let mut notes = Vec::new();
        if settings.paired && settings.window.is_some() {
            notes.extend(on_common_dates(&mut samples)?);
        }
        let kinship = Kinship::find(&samples, &names, given, &mut notes)?;
        let mut study = Self {
            settings,
            names,
            samples,
            items: Vec::new(),
            notes,
            rounding: None,
            time_shift: None,
            kinship,
        };

        let beats = settings.window.and_then(|_| clock::shared_beats(&study.samples));
        study.level_storage()?;
        let series = study.independent_series(given.agree);
        study.items = study.items_of(&series, beats)?;
        study.cut(given.channel_names)?;
        Ok(study)
    }

    /// The same study of `second`, which has a path for each that this study's one sample was given.
    pub fn alongside(
        &self,
        name: &'a str,
        second: &Batch,
        channel_names: &[String],
    ) -> Result<Self, Error> {
        let mut items = self.items.clone();
        if self.settings.window.is_none() {
            items.iter_mut().for_each(|item| item.points = 0..second.path(item.path).len());
        }
        let mut study = Self {
            names: vec![name],
            samples: vec![second.clone()],
            items,
            notes: Vec::new(),
            rounding: None,
            kinship: self.kinship.clone(),
            ..*self
        };
        study.level_storage()?;
        study.cut(channel_names)?;
        Ok(study)
    }

    /// All samples in their own units. It is made afresh for each use, as it can be large.
    pub fn pooled(&self) -> Result<Batch, Error> {
        let paths = Batch::join(&self.samples.iter().collect::<Vec<_>>())?;
        if self.settings.ignore_speed {
            return Ok(paths.resampled_by_arc_length(median_length(&paths).max(2))?);
        }
        Ok(paths)
    }

    /// Takes the calendar and rounding out. A kernel that the settings name gets the data as it is.
    fn level_storage(&mut self) -> Result<(), Error> {
        if self.settings.ignore_times {
            self.samples.iter_mut().for_each(|own| *own = own.clone().without_times());
        }
        let origin = clock::shared_origin(&self.samples).filter(|_| self.settings.window.is_none());
        if self.settings.kernel.is_some() {
            self.time_shift = origin.map(|_| 0.0);
            return Ok(());
        }
        clock::even_out(&mut self.samples)?;
        self.time_shift =
            origin.zip(clock::earliest(&self.samples)).map(|(before, now)| before - now);
        if let Some(rounded) = rounding::round_alike(&mut self.samples)? {
            self.rounding = Some(rounded.left);
            self.notes.push(format!(
                "The samples were stored with different precision, so all were rounded to {}.",
                rounded.to
            ));
        }
        Ok(())
    }

    /// For each sample, the paths that are no copy of another and overlap none, in their series.
    fn independent_series(&mut self, agree: &dyn Fn(usize, usize) -> bool) -> Vec<Vec<Vec<usize>>> {
        let singly = |paths: &Vec<usize>| paths.iter().map(|&path| vec![path]).collect();
        // Pairs and blocks are told by the paths' places, so none may be left out.
        if self.kinship.kin == Kin::Pairs || self.settings.block.is_some() {
            return self.samples.iter().map(|own| singly(&(0..own.len()).collect())).collect();
        }
        let strata = &self.kinship.strata;
        let distinct = repeats::distinct(&self.samples, |sample, a, b| {
            strata[sample][a] == strata[sample][b] && agree(a, b)
        });
        // A subject's paths move together anyway.
        let mut chains = match self.kinship.kin {
            Kin::None => overlaps::chains(&self.samples, &distinct),
            _ => Vec::new(),
        };
        let mut series = Vec::new();
        for (sample, paths) in distinct.iter().enumerate() {
            let name = self.names[sample];
            let copies = self.samples[sample].len() - paths.len();
            if copies > 0 {
                self.notes.push(format!(
                    "In {name}, some paths repeat others exactly. Each was counted once, which sets aside {}.",
                    counted(copies, "path")
                ));
            }
            let own = chains.get_mut(sample).and_then(Option::take);
            if let Some(chains) = &own {
                self.notes.push(format!(
                    "The {} paths of {name} overlap, as windows cut from {} series. The {} that follow each other without overlap were tested.",
                    paths.len(),
                    chains.len(),
                    chains.iter().map(Vec::len).sum::<usize>(),
                ));
            }
            series.push(own.unwrap_or_else(|| singly(paths)));
        }
        series
    }

    /// The paths of `series`, or their windows. `beats` has each point's time on a shared clock.
    fn items_of(
        &self,
        series: &[Vec<Vec<usize>>],
        beats: Option<Vec<Vec<i64>>>,
    ) -> Result<Vec<Item>, Error> {
        let paths = series.iter().enumerate().flat_map(|(sample, own)| {
            own.iter().flat_map(move |paths| {
                paths.iter().map(move |&path| {
                    let points = 0..self.samples[sample].path(path).len();
                    Item { sample, path, points, series: paths[0] }
                })
            })
        });
        let Some(steps) = self.settings.window else { return Ok(paths.collect()) };
        let beats_of = |item: &Item| {
            Some(&beats.as_ref()?[item.sample][self.samples[item.sample].points_of(item.path)])
        };
        // The shortest series has the least to spare, so it sets the phase.
        let origin =
            paths.clone().filter_map(|item| beats_of(&item)).map(|own| (own.len(), own[0])).min();
        let mut items = Vec::new();
        for item in paths {
            let points = item.points.len();
            if points <= steps {
                let error = sigmoments_path::Error::ShortSeries { path: item.path, points, steps };
                return Err(Error::Sample { sample: self.names[item.sample].into(), error });
            }
            let own = match (beats_of(&item), origin) {
                (Some(beats), Some((_, origin))) => windows::in_phase(beats, origin, steps),
                _ => windows::by_count(points, 0, steps),
            };
            items.extend(own.into_iter().map(|points| Item { points, ..item }));
        }
        Ok(items)
    }

    /// Replaces the samples by their items, rebased and with wild values pulled in.
    fn cut(&mut self, channel_names: &[String]) -> Result<(), Error> {
        let items: Vec<&[Item]> = self.items.chunk_by(|a, b| a.sample == b.sample).collect();
        for ((sample, own), name) in self.samples.iter_mut().zip(&items).zip(&self.names) {
            let fail = |error| Error::Sample { sample: (*name).into(), error };
            let parts = own.iter().map(|item| (item.path, item.points.clone()));
            let whole = sample.iter().enumerate().map(|(path, own)| (path, 0..own.len()));
            if !parts.clone().eq(whole) {
                *sample = sample.gather(parts).map_err(fail)?;
            }
            if let Some(how) = self.settings.rebase {
                *sample = sample.rebased(how).map_err(fail)?;
            }
        }
        if self.settings.kernel.is_some() {
            return Ok(());
        }
        let Some(wild) = wild::pull_in(&mut self.samples)? else { return Ok(()) };
        let item = &items[wild.sample][wild.path];
        let id = self.samples[wild.sample].records().ids.as_ref().map(|ids| &ids[wild.path]);
        let others = (wild.count > 1).then(|| format!(" So were {} more.", wild.count - 1));
        self.notes.push(format!(
            "In {}, path {}{}, point {} (counted from 0), {} is {:.5e}, far beyond the other values. It was pulled in to their edge; if it marks a missing value, read it as one.{}",
            self.names[wild.sample],
            item.path,
            id.map(|id| format!(" ({id})")).unwrap_or_default(),
            item.points.start + wild.point,
            channel_names[wild.channel],
            wild.value,
            others.unwrap_or_default(),
        ));
        Ok(())
    }
}
