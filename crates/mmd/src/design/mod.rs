//! What may be exchanged with what.

mod dependence;
mod labels;
mod series;

pub use dependence::block_length;
pub use labels::Labels;

use crate::{Error, Statistic};
use serde::{Deserialize, Serialize};
use sigmoments_run::require;

/// What a permutation moves as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Units {
    /// Single items, which are independent. The level is exact.
    Paths,
    /// Whole series. The level is exact, however dependent a series' items are.
    Series,
    /// Whole subjects, or all that a subject has under one label. The level is exact.
    Subjects,
    /// Blocks of neighbouring items. The level is approximate.
    Blocks,
    /// Stretches of a series: the labels keep their order, and are rotated along it. The level is
    /// approximate, since the series' end is joined to its start.
    Stretches,
}

/// Which items move together as a *unit*, each unit's label, and which units may swap labels.
///
/// ```
/// use sigmoments_mmd::{Design, Labels};
///
/// // Three pairs. A label can only move within its pair.
/// let pairs = Design::new(Labels::two_samples(3, 3)?)?.within(&[0, 1, 2, 0, 1, 2])?;
/// assert_eq!(pairs.ways(), 8.0);
/// # Ok::<(), sigmoments_mmd::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    labels: Labels,
    units: Units,
    /// Each unit's items, unless each unit is the item of the same number.
    members: Option<Vec<Vec<usize>>>,
    /// The sets of units within which labels are exchanged.
    strata: Vec<Vec<usize>>,
    statistic: Statistic,
    /// The units inside the first contrast, and outside it.
    counts: [usize; 2],
}

/// The places in `keys` at which each distinct key stands, in the order of the keys.
fn places_by_key(keys: &[usize]) -> Vec<Vec<usize>> {
    let mut places: Vec<usize> = (0..keys.len()).collect();
    places.sort_by_key(|&place| keys[place]);
    places.chunk_by(|&a, &b| keys[a] == keys[b]).map(<[usize]>::to_vec).collect()
}

impl Design {
    /// Independent items with these labels, compared by the unbiased statistic.
    pub fn new(labels: Labels) -> Result<Self, Error> {
        // Two units can only swap with each other, which changes no statistic.
        require(
            labels.units() > 2,
            "the number of independent units",
            labels.units(),
            "at least 3",
        )?;
        let strata = vec![(0..labels.units()).collect()];
        let inside = labels.classes.iter().filter(|&&class| labels.contrasts[0][class]).count();
        let counts = [inside, labels.units() - inside];
        let statistic = Statistic::Unbiased;
        Ok(Self { labels, units: Units::Paths, members: None, strata, statistic, counts })
    }

    /// Two samples of independent items, the first sample first.
    pub fn independent(first: usize, second: usize) -> Result<Self, Error> {
        if first.min(second) < 2 {
            return Err(Error::TooFew(first, second));
        }
        Self::new(Labels::two_samples(first, second)?)
    }

    /// Makes each unit the mean of several items. `unit_of` gives each item's unit, from 0.
    pub fn of_items(self, units: Units, unit_of: &[usize]) -> Result<Self, Error> {
        let count = self.labels.units();
        let members = places_by_key(unit_of);
        let is_numbered = members.len() == count && unit_of.iter().all(|&unit| unit < count);
        require(is_numbered, "the number of units with items", members.len(), count)?;
        Ok(Self { units, members: Some(members), ..self })
    }

    /// Exchanges labels only among units with the same entry in `strata`, such as a pair or a site.
    /// What a stratum's units have in common is then left out of every statistic.
    pub fn within(self, strata: &[usize]) -> Result<Self, Error> {
        let count = self.labels.units();
        require(strata.len() == count, "the number of strata entries", strata.len(), count)?;
        Ok(Self { strata: places_by_key(strata), ..self })
    }

    /// Only rotates the labels along the units, which must be in order of time. A short sample is
    /// then set against every equally long stretch, however dependent neighbours are.
    pub fn rotated(self) -> Self {
        Self { units: Units::Stretches, strata: vec![(0..self.labels.units()).collect()], ..self }
    }

    /// Measures the discrepancy by another statistic.
    pub fn with_statistic(self, statistic: Statistic) -> Self {
        Self { statistic, ..self }
    }

    /// Each unit's label.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    /// What a permutation moves as one.
    pub fn units(&self) -> Units {
        self.units
    }

    /// The number of units inside the first contrast, and outside it: each of two samples' sizes.
    pub fn counts(&self) -> [usize; 2] {
        self.counts
    }

    /// The statistic that keeps this design's level.
    pub fn statistic(&self) -> Statistic {
        self.statistic
    }

    /// Whether all units have equally many items.
    pub fn has_equal_units(&self) -> bool {
        self.members.iter().all(|units| units.iter().all(|own| own.len() == units[0].len()))
    }

    /// The number of items in all.
    pub fn items(&self) -> usize {
        let in_all = |members: &Vec<Vec<usize>>| members.iter().map(Vec::len).sum();
        self.members.as_ref().map_or(self.labels.units(), in_all)
    }

    /// Whether each item is inside the first contrast. Of two samples, that is the first.
    pub fn items_in_first(&self) -> Vec<bool> {
        self.for_items(self.labels.contrasts().next().unwrap_or_default())
    }

    /// Each item's stratum, as a place in [`strata`](Self::strata).
    pub fn strata_of_items(&self) -> Vec<usize> {
        let mut of_units = vec![0; self.labels.units()];
        for (stratum, units) in self.strata.iter().enumerate() {
            units.iter().for_each(|&unit| of_units[unit] = stratum);
        }
        self.for_items(of_units)
    }

    /// Gives each item its unit's entry of `of_units`.
    pub fn for_items<T: Copy + Default>(&self, of_units: Vec<T>) -> Vec<T> {
        let Some(members) = &self.members else { return of_units };
        let mut items = vec![T::default(); self.items()];
        for (own, entry) in members.iter().zip(of_units) {
            own.iter().for_each(|&item| items[item] = entry);
        }
        items
    }

    /// The number of distinct ways to hand out the labels. It may be infinite.
    pub fn ways(&self) -> f64 {
        if self.units == Units::Stretches { self.labels.units() as f64 } else { self.shuffles() }
    }

    /// The number of distinct ways to shuffle the labels within the strata.
    pub(crate) fn shuffles(&self) -> f64 {
        let mut ways = 1.0f64;
        let mut handed_out = vec![0.0; self.labels.contrasts[0].len()];
        for stratum in &self.strata {
            let classes = stratum.iter().map(|&unit| self.labels.classes[unit]);
            // The multinomial coefficient, one unit at a time.
            for (units, class) in (1u32..).zip(classes.clone()) {
                handed_out[class] += 1.0;
                ways = (ways * f64::from(units) / handed_out[class]).round();
            }
            classes.for_each(|class| handed_out[class] = 0.0);
        }
        ways
    }

    pub(crate) fn members(&self) -> Option<&[Vec<usize>]> {
        self.members.as_deref()
    }

    /// The sets of units within which labels are exchanged.
    pub fn strata(&self) -> &[Vec<usize>] {
        &self.strata
    }
}
