//! Whether one sample holds more than its share of a few extreme items.
//!
//! A studentized statistic cannot tell: nine of nine extremes are three standard errors, however
//! small the sample that holds them. Dependence makes extremes cluster, so *episodes* are counted: a run
//! of extreme items within a block is one, and so are all those of a subject.

use crate::splits::{Subsets, WORD};
use crate::{Embedding, Error, Scores, Splits, Statistic, Units};
use nalgebra::DMatrix;
use sigmoments_run::{Run, require};

/// A side's units are larger if they have this many times the items. Its extremes then come in
/// rare clusters, and often not at all, which is no sign that the other side has too many.
const LARGER: f64 = 1.5;
/// The rounding in a score that comes from counts.
const ROUNDING: f64 = 1e-12;

impl Splits {
    /// For items of which a few `are_extreme`, the scores of how unevenly each split shares them out.
    /// It is `None` if nothing can be told from them.
    pub fn extremes(&self, are_extreme: &[bool], run: Run<'_>) -> Result<Option<Scores>, Error> {
        let design = self.design();
        require(
            are_extreme.len() == design.items(),
            "the number of items",
            are_extreme.len(),
            design.items(),
        )?;
        // Within strata the expected share varies, and in a few long series the number is what counts.
        let are_whole_series =
            design.units() == Units::Series && design.statistic() != Statistic::Studentized;
        if design.strata().len() > 1 || are_whole_series {
            let marks = DMatrix::from_fn(design.items(), 1, |item, _| f64::from(are_extreme[item]));
            return Ok(self.null(Embedding::Features(marks.as_view()), run)?.scores());
        }
        let units = design.labels().units();
        let episodes = |unit: usize| match design.members().map(|members| &members[unit]) {
            None => usize::from(are_extreme[unit]),
            Some(items) => {
                let runs = items.chunk_by(|&a, &b| are_extreme[a] == are_extreme[b]);
                let count = runs.filter(|run| are_extreme[run[0]]).count();
                if design.units() == Units::Blocks { count } else { count.min(1) }
            }
        };
        // Each unit once for each of its episodes.
        let holders: Vec<usize> =
            (0..units).flat_map(|unit| std::iter::repeat_n(unit, episodes(unit))).collect();
        if holders.is_empty() || design.units() == Units::Stretches {
            return Ok(None);
        }
        let mut values = vec![0.0f64; self.count()];
        for subsets in &self.contrasts {
            let shares = self.shares_of_items(subsets, run)?;
            let [inside, outside] = subsets.sizes.map(|size| size as f64);
            let size_ratio = (shares[0] / inside) / ((1.0 - shares[0]) / outside);
            let counts = count_inside(subsets, &holders);
            for ((value, count), share) in values.iter_mut().zip(counts).zip(shares) {
                let expected = share * holders.len() as f64;
                let is_telling =
                    if count > expected { size_ratio * LARGER > 1.0 } else { size_ratio < LARGER };
                if is_telling {
                    *value = value.max(surprise(count, holders.len() as f64, share));
                }
            }
        }
        Ok(Some(Scores { values, noise: ROUNDING }))
    }

    /// The share of the items that each split puts inside.
    fn shares_of_items(&self, subsets: &Subsets, run: Run<'_>) -> Result<Vec<f64>, Error> {
        let design = self.design();
        let Some(members) = design.members() else {
            return Ok(vec![subsets.sizes[0] as f64 / design.items() as f64; subsets.count]);
        };
        let sizes: Vec<f64> = members.iter().map(|items| items.len() as f64).collect();
        Ok(subsets.sum_of(&sizes, run)?.iter().map(|items| items / design.items() as f64).collect())
    }
}

/// How many of `units` each split puts inside.
fn count_inside(subsets: &Subsets, units: &[usize]) -> Vec<f64> {
    let mut counts = vec![0u32; subsets.count];
    for unit in units {
        let words = &subsets.words[unit / WORD * subsets.count..];
        counts.iter_mut().zip(words).for_each(|(count, word)| *count += word >> (unit % WORD) & 1);
    }
    counts.into_iter().map(f64::from).collect()
}

/// −ln of Chernoff's bound on so uneven a `count` out of `total`, each with the chance `share`.
fn surprise(count: f64, total: f64, share: f64) -> f64 {
    let term = |count: f64, share: f64| {
        if count > 0.0 { count * (count / (total * share)).ln() } else { 0.0 }
    };
    term(count, share) + term(total - count, 1.0 - share)
}
