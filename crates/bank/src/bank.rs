//! The fitted bank, and paths as it measures them.

use crate::robust::{Scorer, moments};
use crate::summary::{Summary, Values, Variant};
use crate::{Error, Member, Route, Standard, Standardized, Tail};
use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use std::f64::consts::PI;

/// The weight of a summary's variation between paths, beside that of its mean.
const SPREAD_WEIGHT: f64 = 0.3;
/// With more channels than this, the spread in each stretch of each would take most of the memory.
const MANY_CHANNELS: usize = 1000;
/// What is added to a size before its logarithm is taken, as a share of the mean size. It keeps a
/// path that stands still from being infinitely far out.
const SIZE_OFFSET: f64 = 0.02;
/// The same, where all sizes are 0.
const LEAST_OFFSET: f64 = 1e-6;
/// About how many operations it takes to score one value.
const SCORE_COST: f64 = 100.0;

/// Kernels and summaries, with all that they learn from data fixed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bank {
    pub(crate) standard: Standard,
    pub(crate) summaries: Vec<Summary>,
    pub(crate) aspects: Vec<Aspect>,
    #[serde(default)]
    pub(crate) tails: Vec<Tail>,
    pub(crate) members: Vec<Member>,
}

/// One number that is tested on each path: a summary made roughly normal or, with `spread`, the
/// square of that, which tells how much the summary varies between paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aspect {
    /// The summary's place in [`Bank::summaries`].
    pub summary: usize,
    /// Whether this is the square.
    pub spread: bool,
    /// Its weight in a fusion.
    pub weight: f64,
    /// For a size, what is added before the logarithm is taken.
    offset: Option<f64>,
    scorer: Scorer,
    /// Empty unless this is the square.
    square_scorer: Scorer,
}

/// Paths in a bank's units, with their summaries.
#[derive(Clone, Debug)]
pub struct Measured {
    /// The paths.
    pub sample: Standardized,
    /// Each of [`Bank::summaries`] on each path.
    pub values: Values,
}

impl Bank {
    /// Fits every summary and member to `paths`, and also returns those as it measures them.
    ///
    /// `seed` draws the random features. For a test, `paths` must hold all samples.
    pub fn fit(
        paths: &Batch,
        route: Route,
        seed: u64,
        run: Run<'_>,
    ) -> Result<(Self, Measured), Error> {
        let (mut bank, measured) = Self::fit_summaries(paths, run)?;
        bank.members = Member::fit_all(&bank.standard, &measured.sample, route, seed)?;
        Ok((bank, measured))
    }

    /// Like [`fit`](Self::fit), but without members: enough to describe paths.
    pub fn fit_summaries(paths: &Batch, run: Run<'_>) -> Result<(Self, Measured), Error> {
        let standard = Standard::fit(paths);
        let summaries = Summary::all(&standard, paths);
        let mut bank = Self {
            standard,
            summaries,
            aspects: Vec::new(),
            tails: Vec::new(),
            members: Vec::new(),
        };
        let measured = bank.measure(paths, run)?;

        bank.tails = Tail::fit_all(&bank.summaries, &measured.values, paths.channels());

        let weighted =
            (0..bank.summaries.len()).filter(|&index| bank.summaries[index].weight > 0.0);
        let means = weighted.map(|summary| (summary, false));
        let varied = (0..bank.summaries.len()).filter(|&index| {
            let Summary { descriptor, variant, .. } = bank.summaries[index];
            descriptor.varies && (variant == Variant::Single || paths.channels() <= MANY_CHANNELS)
        });
        let wanted: Vec<_> = means.chain(varied.map(|summary| (summary, true))).collect();
        bank.aspects =
            run.map("scales", wanted.len(), SCORE_COST * paths.len() as f64, |index| {
                let (summary, spread) = wanted[index];
                let mut values = measured.values.of(summary);
                Ok::<_, Error>(Aspect::fit(summary, &bank.summaries[summary], spread, &mut values))
            })?;
        Ok((bank, measured))
    }

    /// Silences each summary that varies between `paths` by no more than `rounding`, in standardized
    /// units. It is then the same on every path, but for how the values were stored.
    pub fn ignore_rounding(&mut self, paths: &Measured, rounding: f64) {
        self.tails.retain(|tail| moments(&paths.values.of(tail.summary)).1 > rounding);
        for aspect in &mut self.aspects {
            if moments(&paths.values.of(aspect.summary)).1 <= rounding {
                aspect.scorer = Scorer::default();
            }
        }
    }

    /// Standardizes and summarizes any paths with the same channels, each on its own.
    pub fn measure(&self, paths: &Batch, run: Run<'_>) -> Result<Measured, Error> {
        let sample = self.standard.apply(paths)?;
        let values = Values::measure(&self.summaries, &self.standard, &sample.paths, run)?;
        Ok(Measured { sample, values })
    }

    /// The units that it measures in.
    pub fn standard(&self) -> &Standard {
        &self.standard
    }

    /// The classical summaries.
    pub fn summaries(&self) -> &[Summary] {
        &self.summaries
    }

    /// What is tested of the summaries.
    pub fn aspects(&self) -> &[Aspect] {
        &self.aspects
    }

    /// The tails of the summaries in which extremes matter.
    pub fn tails(&self) -> &[Tail] {
        &self.tails
    }

    /// The aspects in runs of one descriptor, such as the volatilities of all channels.
    pub fn families(&self) -> impl Iterator<Item = &[Aspect]> {
        let family = |aspect: &Aspect| (self.summaries[aspect.summary].descriptor, aspect.spread);
        self.aspects.chunk_by(move |a, b| family(a) == family(b))
    }

    /// The kernels.
    pub fn members(&self) -> &[Member] {
        &self.members
    }
}

impl Aspect {
    /// Fits an aspect of `summary`, which stands at `index`, and replaces its `values` by scores.
    pub fn fit(index: usize, summary: &Summary, spread: bool, values: &mut [f64]) -> Self {
        let offset = Self::symmetrize(summary, values);
        let scorer = Scorer::fit(values);
        let mut square_scorer = Scorer::default();
        if spread {
            values.iter_mut().for_each(|value| *value *= *value);
            square_scorer = Scorer::fit(values);
        }
        let weight = summary.weight * if spread { SPREAD_WEIGHT } else { 1.0 };
        Self { summary: index, spread, weight, offset, scorer, square_scorer }
    }

    /// If `summary` is a size, replaces its `values` by their logarithms, and returns their offset.
    pub fn symmetrize(summary: &Summary, values: &mut [f64]) -> Option<f64> {
        let offset =
            || SIZE_OFFSET * values.iter().sum::<f64>() / values.len() as f64 + LEAST_OFFSET;
        let offset = summary.descriptor.is_a_size.then(offset);
        take_logarithms(offset, values);
        offset
    }

    fn apply(&self, values: &mut [f64]) {
        take_logarithms(self.offset, values);
        self.scorer.apply(values);
        if self.spread {
            values.iter_mut().for_each(|value| *value *= *value);
            self.square_scorer.apply(values);
        }
    }
}

fn take_logarithms(offset: Option<f64>, values: &mut [f64]) {
    if let Some(offset) = offset {
        values.iter_mut().for_each(|value| *value = (*value + offset).ln());
    }
}

impl Measured {
    /// The number of paths.
    pub fn count(&self) -> usize {
        self.sample.paths.len()
    }

    /// A number for each path that tells it from the others, in any order and in any units.
    pub fn keys(&self) -> Vec<f64> {
        // Roots do not tie on a lattice.
        let longest = self.sample.paths.lengths().max().unwrap_or(0) * self.sample.paths.channels();
        let weights: Vec<f64> = (0..longest).map(|place| (place as f64 + PI).sqrt()).collect();
        let key = |values: &[f64]| values.iter().zip(&weights).map(|(a, b)| a * b).sum();
        self.sample.paths.iter().map(|path| key(path.values())).collect()
    }

    /// A row for each path, with a column for each of `aspects` of the bank that measured them.
    pub fn scores(&self, aspects: &[Aspect], run: Run<'_>) -> Result<DMatrix<f64>, Error> {
        let mut matrix = DMatrix::zeros(self.count(), aspects.len());
        let cost = SCORE_COST * self.count() as f64;
        run.fill_rows("scores", matrix.as_mut_slice(), self.count(), cost, |index, column| {
            column.copy_from_slice(&self.values.of(aspects[index].summary));
            aspects[index].apply(column);
            Ok::<_, Error>(())
        })?;
        Ok(matrix)
    }
}
