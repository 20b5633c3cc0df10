//! Classical summaries of a path. They join the bank, where each is nearly the best test against
//! its own kind of difference, and they are what findings are made of.

mod catalogue;
mod measure;

pub(crate) use catalogue::{Measure, Summary};

use crate::Error;
use crate::bank::Bank;
use crate::pooled::{Pooled, robust_scores};
use serde::{Deserialize, Serialize};
use sigmoments_mmd::{DMatrix, Embedding, Null};
use sigmoments_run::{Run, limits};

/// The weight of a summary's variation between paths, beside that of its mean.
const SPREAD_WEIGHT: f64 = 0.3;

/// What a finding is about. Of two that explain each other and are about as large, the earlier in
/// this list counts as the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// The number of points.
    Length,
    /// The time from the first point to the last.
    Duration,
    /// How the points are spread over that time.
    Timing,
    /// The first value.
    Start,
    /// The last value less the first.
    Trend,
    /// The mean value.
    Level,
    /// The strength of an oscillation of one period, at any phase.
    Cycle,
    /// The standard deviation of the steps.
    Volatility,
    /// The correlation between two channels' steps, step sizes or levels.
    Correlation,
    /// The correlation between one channel's steps or level and another's later steps.
    LeadLag,
    /// The dependence of steps on earlier ones, mean reversion included.
    Autocorrelation,
    /// The kurtosis of the steps.
    Tails,
    /// The skewness of the steps.
    Skewness,
    /// The dependence of a step's size on the sizes of recent ones.
    VolatilityClustering,
    /// The dependence of a step's size on the direction of recent ones, or on the level.
    Leverage,
    /// The level, or the volatility, in one stretch of time.
    Stretch,
    /// How far a path ranges: its standard deviation, highest and lowest value.
    Range,
}

/// A summary's mean or, with `spread`, its variation between paths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Question {
    pub summary: usize,
    pub spread: bool,
    pub weight: f64,
}

/// Every summary of every pooled path, in standardized units.
pub(crate) struct Summaries {
    pub list: Vec<Summary>,
    /// Laid out (path, summary).
    values: Vec<f64>,
}

impl Summaries {
    pub fn measure(pooled: &Pooled, run: Run<'_>) -> Result<Self, Error> {
        Self::of(catalogue::list(pooled), pooled, run)
    }

    pub fn of(list: Vec<Summary>, pooled: &Pooled, run: Run<'_>) -> Result<Self, Error> {
        let paths = &pooled.paths;
        let what = || format!("{} summaries of {} paths", list.len(), paths.len());
        let mut values = vec![
            0.0;
            limits::fit::<f64>(
                (list.len() * paths.len()) as f64,
                what,
                "test fewer channels at a time"
            )?
        ];
        let cost = (list.len() * paths.points() / paths.len()) as f64;
        run.fill_rows("summaries", &mut values, list.len(), cost, |path, row| {
            measure::all(&list, paths.path(path), pooled.profiles.path(path), pooled.duration, row);
            Ok::<_, Error>(())
        })?;
        Ok(Self { list, values })
    }

    /// One summary of each path.
    pub fn values(&self, summary: usize) -> Vec<f64> {
        self.values[summary..].iter().step_by(self.list.len()).copied().collect()
    }

    /// The same, but a size's logarithm.
    pub fn symmetric_values(&self, summary: usize) -> Vec<f64> {
        let mut values = self.values(summary);
        if self.list[summary].measure.is_a_size() {
            // The offset keeps a path that stands still from being infinitely far out.
            let offset = 0.02 * values.iter().sum::<f64>() / values.len() as f64 + 1e-6;
            values.iter_mut().for_each(|value| *value = (*value + offset).ln());
        }
        values
    }

    /// What is tested: a summary made roughly normal, or the square of that.
    pub fn scores(&self, summary: usize, spread: bool) -> Vec<f64> {
        let mut values = self.symmetric_values(summary);
        robust_scores(&mut values);
        if spread {
            values.iter_mut().for_each(|value| *value *= *value);
            robust_scores(&mut values);
        }
        values
    }

    fn matrix(&self, questions: &[Question], run: Run<'_>) -> Result<DMatrix<f64>, Error> {
        let paths = self.values.len() / self.list.len();
        let mut matrix = DMatrix::zeros(paths, questions.len());
        run.fill_rows(
            "summaries",
            matrix.as_mut_slice(),
            paths,
            100.0 * paths as f64,
            |index, column| {
                column.copy_from_slice(
                    &self.scores(questions[index].summary, questions[index].spread),
                );
                Ok::<_, Error>(())
            },
        )?;
        Ok(matrix)
    }

    /// The summaries whose autocorrelation tells how dependent neighbouring windows are.
    pub fn slow_movers(&self, run: Run<'_>) -> Result<DMatrix<f64>, Error> {
        let is_slow = |question: &Question| {
            !question.spread
                && matches!(
                    self.list[question.summary].measure,
                    Measure::Level | Measure::Trend | Measure::Volatility | Measure::Correlation
                )
        };
        self.matrix(&self.questions().into_iter().filter(is_slow).collect::<Vec<_>>(), run)
    }

    fn questions(&self) -> Vec<Question> {
        let means = self.list.iter().enumerate().map(|(summary, own)| Question {
            summary,
            spread: false,
            weight: own.weight,
        });
        let varied =
            means.clone().filter(|mean| self.list[mean.summary].measure.varies_meaningfully());
        means
            .chain(varied.map(|mean| Question {
                spread: true,
                weight: mean.weight * SPREAD_WEIGHT,
                ..mean
            }))
            .collect()
    }

    /// Adds each question to the bank on its own, and those of one kind together, since a faint
    /// difference may be spread over many channels or lags. Returns each one's statistics.
    pub fn add_to(&self, bank: &mut Bank<'_>) -> Result<Vec<(Question, Null)>, Error> {
        let (mut questions, mut tested) = (self.questions(), Vec::new());
        let family = |question: &Question| {
            (std::mem::discriminant(&self.list[question.summary].measure), question.spread)
        };
        questions.sort_by_key(|question| question.spread);
        for family in questions.chunk_by(|a, b| family(a) == family(b)) {
            let (scores, alone) = (self.matrix(family, bank.run)?, family.len() == 1);
            let share = if alone { 1.0 } else { 0.6 };
            for (index, null) in
                bank.splits.column_nulls(scores.as_view(), bank.run)?.into_iter().enumerate()
            {
                bank.add_null(
                    share * family[index].weight,
                    &null,
                    Embedding::Features(scores.columns(index, 1)),
                )?;
                tested.push((family[index], null));
            }
            if !alone {
                let weight: f64 = family.iter().map(|question| question.weight).sum();
                bank.add((1.0 - share) * weight, Embedding::Features(scores.as_view()))?;
            }
        }
        Ok(tested)
    }
}
