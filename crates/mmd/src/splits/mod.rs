//! A design's permutations.

mod arrangements;
mod subsets;

pub(crate) use subsets::{Subsets, Sums, WORD};

use crate::{Design, Error};
use sigmoments_run::{Run, limits, require_count};

/// The most random permutations.
pub(crate) const MOST_PERMUTATIONS: usize = 10_000_000;
/// About how many operations it takes to draw one unit's label.
const DRAW_COST: f64 = 10.0;

/// Ways to hand a design's labels out to its units, the observed one first. Each is a *split*.
#[derive(Clone, Debug)]
pub struct Splits {
    design: Design,
    /// For each contrast, the units that each split puts inside it.
    pub(crate) contrasts: Vec<Subsets>,
    enumerated: bool,
}

impl Splits {
    /// The observed split and `permutations` random ones or, if there are at most twice as many, all.
    /// A fixed draw of most of the splits would be lopsided, and the level would depend on the seed.
    pub fn new(
        design: &Design,
        permutations: usize,
        seed: u64,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        require_count("the number of permutations", permutations, MOST_PERMUTATIONS)?;
        let labels = design.labels();
        let enumerated = design.ways() <= 2.0 * (permutations + 1) as f64;
        let count = if enumerated { design.ways() as usize } else { permutations + 1 };

        // A split is a row of bits for each contrast.
        let words = labels.units().div_ceil(WORD);
        let width = words * labels.contrasts.len();
        let what = || format!("{count} splits of {} units", labels.units());
        let size = limits::fit::<u32>(count as f64 * width as f64, what, "use fewer permutations")?;
        let mut rows = vec![0u32; size];
        if enumerated {
            arrangements::write_all(design, rows.chunks_exact_mut(width));
        } else {
            let cost = DRAW_COST * labels.units() as f64;
            run.fill_rows("permutations", &mut rows, width, cost, |split, row| {
                arrangements::write_random(design, seed, split, row);
                Ok::<_, Error>(())
            })?;
        }
        let of_contrast =
            |contrast| Subsets::from_rows(&rows[contrast * words..], width, labels.units());
        let contrasts = (0..labels.contrasts.len()).map(of_contrast).collect();
        Ok(Self { design: design.clone(), contrasts, enumerated })
    }

    /// The number of splits, the observed one included.
    pub fn count(&self) -> usize {
        self.contrasts[0].count
    }

    /// Whether these are all the splits that there are.
    pub fn enumerated(&self) -> bool {
        self.enumerated
    }

    /// The design that is being permuted.
    pub fn design(&self) -> &Design {
        &self.design
    }

    /// For each contrast, whether `split` puts each unit inside it. Split 0 is the observed one.
    ///
    /// # Panics
    /// If `split` is not below [`count`](Self::count).
    pub fn sides(&self, split: usize) -> Vec<Vec<bool>> {
        assert!(split < self.count(), "there is no split {split}");
        self.contrasts.iter().map(|subsets| subsets.members(split).collect()).collect()
    }

    /// The smallest p-value that any data could give.
    pub fn smallest_p_value(&self) -> f64 {
        if !self.enumerated {
            return 1.0 / self.count() as f64;
        }
        // A split ties with the observed one if it only renames the groups, as a mirror image does.
        let unnamed = |split: usize| {
            let mut sides = self.sides(split);
            for side in sides.iter_mut().filter(|side| side[0]) {
                side.iter_mut().for_each(|inside| *inside = !*inside);
            }
            sides.sort();
            sides
        };
        let observed = unnamed(0);
        let ties = (0..self.count()).filter(|&split| unnamed(split) == observed).count();
        ties as f64 / self.count() as f64
    }
}
