//! What is exchanged between the samples, and how the result is measured.

use crate::dependence::block_length;
use crate::{Error, Statistic};
use nalgebra::DMatrixView;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// With this many series on each side, they are permuted whole whatever their lengths.
const MANY_SERIES: usize = 8;
/// The fewest splits at which series of one length are permuted whole: enough to reach 2.5%.
const ENOUGH_SPLITS: f64 = 40.0;
/// The fewest blocks that a sample is cut into. Five a side give 252 splits.
const FEWEST_BLOCKS: usize = 5;

/// What a permutation moves as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Units {
    /// Single items, which are independent. The test is exact.
    Paths,
    /// Whole series. The test is exact, however dependent a series' items are.
    Series,
    /// Blocks of neighbouring items. The level is approximate.
    Blocks,
}

/// The sizes of the two samples, and which of their items may be dependent.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    units: Units,
    counts: [usize; 2],
    /// Each unit's number of items, unless all are 1.
    sizes: Option<Vec<usize>>,
    statistic: Statistic,
}

impl Design {
    /// Two samples of independent items, compared by the unbiased statistic.
    pub fn independent(first: usize, second: usize) -> Result<Self, Error> {
        if first.min(second) < 2 {
            return Err(Error::TooFew(first, second));
        }
        Ok(Self {
            units: Units::Paths,
            counts: [first, second],
            sizes: None,
            statistic: Statistic::Unbiased,
        })
    }

    /// Two samples whose items come in series, such as the windows of a history.
    ///
    /// `series` gives, for each sample, the number of items in each of its series. Whole series are
    /// permuted if there are enough of them. Otherwise blocks are, with a length that follows the
    /// autocorrelation of `summaries`: a row per pooled item, with a few numbers that describe it.
    pub fn dependent(
        series: [&[usize]; 2],
        summaries: DMatrixView<'_, f64>,
    ) -> Result<Self, Error> {
        let items = series.map(|sizes| sizes.iter().sum::<usize>());
        let independent = Self::independent(items[0], items[1])?;
        crate::Embedding::Features(summaries).check(items[0] + items[1])?;
        let (sizes, counts) = (series.concat(), series.map(<[usize]>::len));
        let (shortest, longest) = sizes
            .iter()
            .fold((usize::MAX, 0), |(low, high), &size| (size.min(low), size.max(high)));
        sigmoments_run::require(
            shortest >= 1,
            "a series' number of items",
            shortest,
            "at least 1",
        )?;
        if longest == 1 {
            return Ok(independent);
        }
        let (fewest, alike) = (counts[0].min(counts[1]), longest - shortest <= longest / 10);
        if fewest >= MANY_SERIES || (alike && crate::splits::count(counts) >= ENOUGH_SPLITS) {
            let statistic = match (alike, fewest) {
                (false, _) => Statistic::Studentized,
                (true, 1) => Statistic::Biased,
                (true, _) => Statistic::Unbiased,
            };
            return Ok(Self { units: Units::Series, counts, sizes: Some(sizes), statistic });
        }
        let needed = [0, 1].map(|side| {
            block_length(series[side], summaries.rows(side * items[0], items[side]))
                .min(items[side] / FEWEST_BLOCKS)
                .max(1)
        });
        // Were the less dependent sample's blocks as long as the other's, their means would be far
        // steadier and less skewed, and the test would reject too often. At the length they need,
        // it would miss much. Half the other's length keeps it near its level.
        let longest = needed[0].max(needed[1]);
        Ok(Self::cut(items, needed.map(|length| length.max(longest / 2))))
    }

    /// Two samples in order of time, permuted in blocks of about `length` items, or fewer where a
    /// sample would have under five blocks. The statistic is studentized, because one sample's
    /// blocks may vary more than the other's.
    pub fn blocks(first: usize, second: usize, length: usize) -> Result<Self, Error> {
        Self::independent(first, second)?;
        sigmoments_run::require(length >= 1, "the block length", length, "at least 1")?;
        Ok(Self::cut([first, second], [length; 2]))
    }

    /// Each sample's `items`, in blocks of about its own length.
    fn cut(items: [usize; 2], lengths: [usize; 2]) -> Self {
        let counts =
            [0, 1].map(|side| (items[side] / lengths[side]).max(FEWEST_BLOCKS).min(items[side]));
        let sizes = items.into_iter().zip(counts).flat_map(|(items, blocks)| {
            (0..blocks).map(move |i| (i + 1) * items / blocks - i * items / blocks)
        });
        Self {
            units: Units::Blocks,
            counts,
            sizes: Some(sizes.collect()),
            statistic: Statistic::Studentized,
        }
    }

    /// Measures the discrepancy by another statistic.
    pub fn with_statistic(self, statistic: Statistic) -> Self {
        Self { statistic, ..self }
    }

    /// What a permutation moves as one.
    pub fn units(&self) -> Units {
        self.units
    }

    /// How many units each sample has.
    pub fn counts(&self) -> [usize; 2] {
        self.counts
    }

    /// The statistic.
    pub fn statistic(&self) -> Statistic {
        self.statistic
    }

    /// The number of items in both samples.
    pub fn items(&self) -> usize {
        self.sizes.as_ref().map_or(self.counts[0] + self.counts[1], |sizes| sizes.iter().sum())
    }

    /// Each unit's items, unless units are single items.
    pub(crate) fn ranges(&self) -> Option<Vec<Range<usize>>> {
        let mut end = 0;
        let next = |size: &usize| {
            end += size;
            end - size..end
        };
        Some(self.sizes.as_ref()?.iter().map(next).collect())
    }
}
