//! Designs for items that come in order of time, such as the windows of a history.

use super::dependence::block_length;
use crate::{Design, Embedding, Error, Labels, Statistic, Units};
use nalgebra::DMatrixView;
use sigmoments_run::require;

/// With this many series on each side, they are permuted whole whatever their lengths.
const MANY_SERIES: usize = 8;
/// The fewest distinct splits that can reach 5%.
const ENOUGH_SPLITS: usize = 20;
/// Series count as equally long if they differ by at most one part in this many.
const ALIKE: usize = 10;
/// The fewest blocks that a sample is cut into. Five a side give 252 splits.
const FEWEST_BLOCKS: usize = 5;
/// With fewer items than this, a sample's own variance is too poorly known to studentize by.
const SHORT: usize = 15;
/// A short sample is rotated along one that is at least this many times as long.
const LONGER: usize = 2;
/// The same for one that only has too few blocks. Blocks are the more powerful where the two are alike.
const MUCH_LONGER: usize = 3;

impl Design {
    /// Two samples whose items come in series, such as the windows of a history.
    ///
    /// `series` gives, for each sample, the number of items in each of its series. Whole series are
    /// permuted if there are enough of them. A short sample is [rotated](Self::rotated) along a long
    /// one. Otherwise blocks are permuted, with a length that follows the autocorrelation of
    /// `summaries`: a row per pooled item, with a few numbers that describe it.
    pub fn dependent(
        series: [&[usize]; 2],
        summaries: DMatrixView<'_, f64>,
    ) -> Result<Self, Error> {
        Self::dependent_groups(&series, summaries)
    }

    /// Like [`dependent`](Self::dependent), for any number of samples.
    pub fn dependent_groups(
        series: &[&[usize]],
        summaries: DMatrixView<'_, f64>,
    ) -> Result<Self, Error> {
        let items: Vec<usize> = series.iter().map(|sizes| sizes.iter().sum()).collect();
        let independent = Self::singly(&items)?;
        Embedding::Features(summaries).check(independent.items())?;
        let shortest = series.concat().into_iter().min().unwrap_or(0);
        require(shortest >= 1, "a series' number of items", shortest, "at least 1")?;
        if series.concat().into_iter().all(|size| size == 1) {
            return Ok(independent);
        }
        if let Some(whole) = Self::whole_series(series) {
            return Ok(whole);
        }
        let needed = |sample: usize| {
            let rows = summaries.rows(items[..sample].iter().sum(), items[sample]);
            block_length(series[sample], rows)
        };
        let needed: Vec<usize> = (0..series.len()).map(needed).collect();
        if let [first, second] = items[..] {
            let long = usize::from(second > first);
            let short = first.min(second);
            let has_such_stretches = items[long] / series[long].len() >= short;
            let lacks_blocks = has_such_stretches && short < FEWEST_BLOCKS * needed[long];
            let is_longer =
                |times: usize| items[long] >= times * short && first + second >= ENOUGH_SPLITS;
            if (short < SHORT && is_longer(LONGER)) || (lacks_blocks && is_longer(MUCH_LONGER)) {
                return Ok(independent.rotated());
            }
        }
        let lengths = needed.iter().zip(&items).map(|(&own, items)| own.min(items / FEWEST_BLOCKS));
        // Were the less dependent sample's blocks as long as the other's, their means would be far
        // steadier and less skewed, and the test would reject too often. At the length they need,
        // it would miss much. Half the other's length keeps it near its level.
        let least = (lengths.clone().max().unwrap_or(0) / 2).max(1);
        Self::cut(&items, lengths.map(|length| length.max(least)))
    }

    /// Two samples in order of time, permuted in blocks of about `length` items, or fewer where a
    /// sample would have under five blocks. The statistic is studentized, because one sample's
    /// blocks may vary more than the other's.
    pub fn blocks(first: usize, second: usize, length: usize) -> Result<Self, Error> {
        Self::groups_in_blocks(&[first, second], length)
    }

    /// Like [`blocks`](Self::blocks), for any number of samples with these numbers of `items`.
    pub fn groups_in_blocks(items: &[usize], length: usize) -> Result<Self, Error> {
        Self::singly(items)?;
        require(length >= 1, "the block length", length, "at least 1")?;
        Self::cut(items, std::iter::repeat(length))
    }

    /// Samples with these numbers of independent `items`.
    fn singly(items: &[usize]) -> Result<Self, Error> {
        match *items {
            [first, second] => Self::independent(first, second),
            _ => Self::new(Labels::groups(numbered(items))?),
        }
    }

    /// The design that permutes whole series, if there are enough of them.
    fn whole_series(series: &[&[usize]]) -> Option<Self> {
        let whole = Self::in_runs(Units::Series, series).ok()?;
        let sizes = series.concat();
        let longest = *sizes.iter().max()?;
        let are_alike = longest - sizes.iter().min()? <= longest / ALIKE;
        let counts: Vec<usize> = series.iter().map(|sizes| sizes.len()).collect();
        let fewest = *counts.iter().min()?;
        // Samples of equally many series can swap names, which changes no statistic.
        let like = |last: usize| counts[..=last].iter().filter(|&&own| own == counts[last]).count();
        let renamings: f64 = (0..counts.len()).map(|last| like(last) as f64).product();
        let has_enough_splits = whole.ways() >= renamings * ENOUGH_SPLITS as f64;
        let statistic = match (are_alike, fewest) {
            (false, _) => Statistic::Studentized,
            (true, 1) => Statistic::Biased,
            (true, _) => Statistic::Unbiased,
        };
        (fewest >= MANY_SERIES || (are_alike && has_enough_splits))
            .then(|| whole.with_statistic(statistic))
    }

    /// Each sample's `items`, in blocks of about its own length.
    fn cut(items: &[usize], lengths: impl Iterator<Item = usize>) -> Result<Self, Error> {
        let in_blocks = |(&items, length): (&usize, usize)| -> Vec<usize> {
            let blocks = (items / length).max(FEWEST_BLOCKS).min(items);
            let start = |block: usize| block * items / blocks;
            (0..blocks).map(|block| start(block + 1) - start(block)).collect()
        };
        let sizes: Vec<Vec<usize>> = items.iter().zip(lengths).map(in_blocks).collect();
        let sizes: Vec<&[usize]> = sizes.iter().map(Vec::as_slice).collect();
        Ok(Self::in_runs(Units::Blocks, &sizes)?.with_statistic(Statistic::Studentized))
    }

    /// Samples whose units are runs of consecutive items, of these sizes.
    fn in_runs(units: Units, sizes: &[&[usize]]) -> Result<Self, Error> {
        let counts: Vec<usize> = sizes.iter().map(|own| own.len()).collect();
        Self::new(Labels::groups(numbered(&counts))?)?.of_items(units, &numbered(&sizes.concat()))
    }
}

/// For runs of these `sizes`, the number of each member's run.
fn numbered(sizes: &[usize]) -> Vec<usize> {
    sizes.iter().enumerate().flat_map(|(run, &size)| std::iter::repeat_n(run, size)).collect()
}
