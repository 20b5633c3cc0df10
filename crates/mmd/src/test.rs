//! The permutation test, and the distribution-free threshold.

use crate::splits::MOST_PERMUTATIONS;
use crate::{Design, Embedding, Error, Null, Splits, Units};
use serde::{Deserialize, Serialize};
use sigmoments_run::{DEFAULT_SEED, Run, require, require_count};

/// The settings of a permutation test.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PermutationTest {
    /// How many random splits to draw: 999. If there are no more splits than that, all are used.
    pub permutations: usize,
    /// The level: 0.05. The test rejects when p ≤ alpha.
    pub alpha: f64,
    /// The seed of every random choice.
    pub seed: u64,
}

impl Default for PermutationTest {
    fn default() -> Self {
        Self { permutations: 999, alpha: 0.05, seed: DEFAULT_SEED }
    }
}

/// The outcome of a permutation test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The share of splits, the observed one included, with a statistic at least as large.
    pub p_value: f64,
    /// Whether the p-value is at most alpha.
    pub reject: bool,
    /// The observed statistic.
    pub statistic: f64,
    /// The smallest p-value that these sample sizes and permutations allow.
    pub smallest_p_value: f64,
    /// The number of splits, the observed one included.
    pub splits: usize,
    /// Whether those were all the splits that there are.
    pub enumerated: bool,
    /// What was permuted.
    pub units: Units,
    /// How many of those each sample has.
    pub unit_counts: [usize; 2],
    /// The statistic under each split, the observed one first.
    #[serde(skip)]
    pub null: Vec<f64>,
}

impl PermutationTest {
    /// Tests whether the two samples of `design` have the same mean in `embedding`.
    pub fn run(
        &self,
        embedding: Embedding<'_>,
        design: &Design,
        run: Run<'_>,
    ) -> Result<Verdict, Error> {
        let splits = self.splits(design, run)?;
        Ok(self.verdict(&splits, &splits.null(embedding, run)?))
    }

    /// Fails if a setting is out of range. Call it before any costly work.
    pub fn check(&self) -> Result<(), Error> {
        check_alpha(self.alpha)?;
        Ok(require_count("the number of permutations", self.permutations, MOST_PERMUTATIONS)?)
    }

    /// Checks the settings, and draws the splits.
    pub fn splits(&self, design: &Design, run: Run<'_>) -> Result<Splits, Error> {
        self.check()?;
        Splits::new(design, self.permutations, self.seed, run)
    }

    /// The outcome for any statistic over `splits`, such as a fused one.
    pub fn verdict(&self, splits: &Splits, null: &Null) -> Verdict {
        let p_value = null.p_value();
        Verdict {
            p_value,
            reject: p_value <= self.alpha,
            statistic: null.observed(),
            smallest_p_value: splits.smallest_p_value(),
            splits: splits.count(),
            enumerated: splits.enumerated(),
            units: splits.design().units(),
            unit_counts: splits.design().counts(),
            null: null.values().to_vec(),
        }
    }
}

fn check_alpha(alpha: f64) -> Result<(), Error> {
    Ok(require(alpha > 0.0 && alpha < 1.0, "alpha", alpha, "above 0 and below 1")?)
}

/// The value above which the unbiased statistic of independent items rejects at level `alpha`,
/// whatever their law: 4 √(−ln α / m) times the width of the kernel's `range`, where m is the
/// smaller sample's size. It is very conservative.
///
/// The paper's constant is the one for the range [0, 1].
pub fn threshold(alpha: f64, sizes: [usize; 2], range: Option<[f64; 2]>) -> Result<f64, Error> {
    check_alpha(alpha)?;
    Design::independent(sizes[0], sizes[1])?;
    let width =
        range.map(|[low, high]| high - low).filter(|width| width.is_finite() && *width >= 0.0);
    Ok(width.ok_or(Error::Unbounded)? * 4.0 * (-alpha.ln() / sizes[0].min(sizes[1]) as f64).sqrt())
}
