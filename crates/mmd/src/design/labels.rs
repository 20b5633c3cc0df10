//! What is permuted: each unit's label, and the kernel on labels.

use crate::Error;

/// A covariate is cut into this many equally filled bins. More would cost time and add little power.
const BINS: usize = 6;
/// The runs of bins that are set against the rest. The lower parts see a trend in the covariate,
/// and the middle parts a peak or a trough.
const RUNS_OF_BINS: [std::ops::Range<usize>; 7] = [0..1, 0..2, 0..3, 0..4, 0..5, 1..5, 2..4];

/// Each unit's class, and the *contrasts*: the sets of classes that are set against the rest.
///
/// A statistic is the sum of the contrasts' two-sample statistics. So the kernel between two labels
/// counts the contrasts in which they are on the same side.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub(crate) classes: Vec<usize>,
    /// For each contrast, whether each class is inside it.
    pub(crate) contrasts: Vec<Vec<bool>>,
}

impl Labels {
    /// The `first` units against the `second` that follow them.
    pub fn two_samples(first: usize, second: usize) -> Result<Self, Error> {
        if first.min(second) == 0 {
            return Err(Error::TooFew(first, second));
        }
        Self::groups((0..first + second).map(|unit| usize::from(unit >= first)).collect())
    }

    /// Each unit's group, numbered from 0. Every group is set against all the others.
    pub fn groups(groups: Vec<usize>) -> Result<Self, Error> {
        let count = groups.iter().max().map_or(0, |&last| last.saturating_add(1));
        if count < 2 || (0..count).any(|group| !groups.contains(&group)) {
            return Err(Error::Groups);
        }
        // With two groups, the second contrast would be the first again.
        let distinct = if count == 2 { 1 } else { count };
        let against_the_rest = |own| (0..count).map(|group| group == own).collect();
        Ok(Self { classes: groups, contrasts: (0..distinct).map(against_the_rest).collect() })
    }

    /// A number for each unit. Only their order counts.
    ///
    /// Each unit is a class of its own, so one seed permutes all covariates of a sample alike.
    pub fn covariate(values: &[f64]) -> Result<Self, Error> {
        if let Some(row) = values.iter().position(|value| !value.is_finite()) {
            return Err(Error::NotFinite { row, column: 0, value: values[row] });
        }
        let mut sorted = values.to_vec();
        sorted.sort_by(f64::total_cmp);
        // Equal values share the bin of their middle rank.
        let bin = |value: f64| {
            let below = sorted.partition_point(|&other| other < value);
            let up_to = sorted.partition_point(|&other| other <= value);
            (below + up_to) * BINS / (2 * values.len())
        };
        let bins: Vec<usize> = values.iter().map(|&value| bin(value)).collect();
        let mut contrasts: Vec<Vec<bool>> = Vec::new();
        for run in RUNS_OF_BINS {
            let inside: Vec<bool> = bins.iter().map(|bin| run.contains(bin)).collect();
            let is_new = |known: &Vec<bool>| {
                *known != inside && known.iter().zip(&inside).any(|(a, b)| a == b)
            };
            if inside.contains(&true) && inside.contains(&false) && contrasts.iter().all(is_new) {
                contrasts.push(inside);
            }
        }
        if contrasts.is_empty() {
            return Err(Error::ConstantCovariate);
        }
        Ok(Self { classes: (0..values.len()).collect(), contrasts })
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.classes.len()
    }

    pub(crate) fn has_two_classes(&self) -> bool {
        self.contrasts[0].len() == 2
    }

    /// For each contrast, whether each unit is inside it.
    pub fn contrasts(&self) -> impl Iterator<Item = Vec<bool>> {
        let of_units =
            |inside: &Vec<bool>| self.classes.iter().map(|&class| inside[class]).collect();
        self.contrasts.iter().map(of_units)
    }
}
