//! Designs for items that come in order of time, such as the windows of a history.

use super::dependence::block_length;
use crate::{Design, Embedding, Error, Labels, Statistic, Units};
use nalgebra::DMatrixView;
use sigmoments_run::require;

/// With this many series on each side, they are permuted whole whatever their lengths.
const MANY_SERIES: usize = 8;
/// The fewest splits at which series of one length are permuted whole: enough to reach 2.5%.
const ENOUGH_SPLITS: f64 = 40.0;
/// Series count as equally long if they differ by at most one part in this many.
const ALIKE: usize = 10;
/// The fewest blocks that a sample is cut into. Five a side give 252 splits.
const FEWEST_BLOCKS: usize = 5;

impl Design {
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
        Embedding::Features(summaries).check(items[0] + items[1])?;
        let sizes = series.concat();
        let shortest = sizes.iter().copied().min().unwrap_or(0);
        let longest = sizes.iter().copied().max().unwrap_or(0);
        require(shortest >= 1, "a series' number of items", shortest, "at least 1")?;
        if longest == 1 {
            return Ok(independent);
        }
        let fewest = series[0].len().min(series[1].len());
        let are_alike = longest - shortest <= longest / ALIKE;
        if let Ok(whole) = Self::in_runs(Units::Series, series)
            && (fewest >= MANY_SERIES || (are_alike && whole.ways() >= ENOUGH_SPLITS))
        {
            return Ok(whole.with_statistic(match (are_alike, fewest) {
                (false, _) => Statistic::Studentized,
                (true, 1) => Statistic::Biased,
                (true, _) => Statistic::Unbiased,
            }));
        }
        let needed = [0, 1].map(|side| {
            let length = block_length(series[side], summaries.rows(side * items[0], items[side]));
            length.min(items[side] / FEWEST_BLOCKS).max(1)
        });
        // Were the less dependent sample's blocks as long as the other's, their means would be far
        // steadier and less skewed, and the test would reject too often. At the length they need,
        // it would miss much. Half the other's length keeps it near its level.
        let least = needed[0].max(needed[1]) / 2;
        Self::cut(items, needed.map(|length| length.max(least)))
    }

    /// Two samples in order of time, permuted in blocks of about `length` items, or fewer where a
    /// sample would have under five blocks. The statistic is studentized, because one sample's
    /// blocks may vary more than the other's.
    pub fn blocks(first: usize, second: usize, length: usize) -> Result<Self, Error> {
        Self::independent(first, second)?;
        require(length >= 1, "the block length", length, "at least 1")?;
        Self::cut([first, second], [length; 2])
    }

    /// Each sample's `items`, in blocks of about its own length.
    fn cut(items: [usize; 2], lengths: [usize; 2]) -> Result<Self, Error> {
        let [first, second] = [0, 1].map(|side| {
            let blocks = (items[side] / lengths[side]).max(FEWEST_BLOCKS).min(items[side]);
            let start = |block: usize| block * items[side] / blocks;
            (0..blocks).map(|block| start(block + 1) - start(block)).collect::<Vec<_>>()
        });
        Ok(Self::in_runs(Units::Blocks, [&first, &second])?.with_statistic(Statistic::Studentized))
    }

    /// Two samples whose units are runs of consecutive items, of these sizes.
    fn in_runs(units: Units, sizes: [&[usize]; 2]) -> Result<Self, Error> {
        let runs = sizes.into_iter().flatten().enumerate();
        let unit_of: Vec<usize> =
            runs.flat_map(|(unit, &size)| std::iter::repeat_n(unit, size)).collect();
        Self::new(Labels::two_samples(sizes[0].len(), sizes[1].len())?)?.of_items(units, &unit_of)
    }
}
