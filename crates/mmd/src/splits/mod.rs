//! A design's permutations.

mod arrangements;
mod subsets;

pub(crate) use subsets::{Subsets, Sums, WORD};

use crate::{Design, Error, Units};
use arrangements::{Draw, Order};
use sigmoments_run::{Run, limits, require, require_count, stream};

/// The most random permutations.
pub(crate) const MOST_PERMUTATIONS: usize = 10_000_000;
/// About how many operations it takes to draw one unit's label.
const DRAW_COST: f64 = 10.0;
/// How many shuffles may follow the splits, only to set the scale that statistics are scored on.
/// Rotations always need them: neighbouring ones share most of a real difference, which would widen
/// that scale.
const REFERENCE_SHUFFLES: usize = 500;

/// Ways to hand a design's labels out to its units, the observed one first. Each is a *split*.
#[derive(Clone, Debug)]
pub struct Splits {
    design: Design,
    /// For each contrast, the units that each split puts inside it.
    pub(crate) contrasts: Vec<Subsets>,
    /// The number of splits. Any further subsets are the reference shuffles.
    count: usize,
    enumerated: bool,
    seed: u64,
    /// The order in which the reference shuffles deal out the labels.
    order: Order,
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
        Self::draw_all(design, permutations, seed, None, run)
    }

    /// Like [`new`](Self::new), with [scores](crate::Null::scores) whose scale depends neither on
    /// the seed nor on the order of the items. A fused p-value then has only its binomial error.
    ///
    /// `keys` has a number for each item that tells it from the others, and ignores its label.
    pub fn with_fixed_scales(
        design: &Design,
        permutations: usize,
        seed: u64,
        keys: &[f64],
        run: Run<'_>,
    ) -> Result<Self, Error> {
        require(keys.len() == design.items(), "the number of keys", keys.len(), design.items())?;
        Self::draw_all(design, permutations, seed, Some(keys), run)
    }

    fn draw_all(
        design: &Design,
        permutations: usize,
        seed: u64,
        keys: Option<&[f64]>,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        require_count("the number of permutations", permutations, MOST_PERMUTATIONS)?;
        let labels = design.labels();
        let enumerated = design.ways() <= 2.0 * (permutations + 1) as f64;
        let count = if enumerated { design.ways() as usize } else { permutations + 1 };

        let is_rotated = design.units() == Units::Stretches;
        let has_reference = is_rotated || (keys.is_some() && !enumerated);
        let total = count + if has_reference { REFERENCE_SHUFFLES } else { 0 };
        let order = if has_reference { Order::new(design, keys) } else { Order::default() };
        let mut splits =
            Self { design: design.clone(), contrasts: Vec::new(), count, enumerated, seed, order };

        // A split is a row of bits for each contrast.
        let words = labels.units().div_ceil(WORD);
        let width = words * labels.contrasts.len();
        let what = || format!("{count} splits of {} units", labels.units());
        let size = limits::fit::<u32>(total as f64 * width as f64, what, "use fewer permutations")?;
        let mut rows = vec![0u32; size];
        let (listed, drawn) = rows.split_at_mut(splits.listed() * width);
        for (row, arrangement) in listed.chunks_exact_mut(width).zip(arrangements::all(design)) {
            arrangements::write(design, &arrangement, row);
        }
        let cost = DRAW_COST * labels.units() as f64;
        run.fill_rows("permutations", drawn, width, cost, |index, row| {
            let split = splits.listed() + index;
            arrangements::write_drawn(design, splits.draw(split), row);
            Ok::<_, Error>(())
        })?;
        let of_contrast =
            |contrast| Subsets::from_rows(&rows[contrast * words..], width, labels.units());
        splits.contrasts = (0..labels.contrasts.len()).map(of_contrast).collect();
        Ok(splits)
    }

    /// How many splits are listed in order, before any is drawn.
    fn listed(&self) -> usize {
        if self.enumerated { self.count } else { 0 }
    }

    fn draw(&self, split: usize) -> Draw<'_> {
        let seeded = || stream(self.seed, "splits", split as u64);
        match split.checked_sub(self.count) {
            Some(index) => Draw::Reference(&self.order, stream(0, "reference", index as u64)),
            None if split == 0 => Draw::Observed,
            None if self.design.units() == Units::Stretches => Draw::Rotated(seeded()),
            None => Draw::Shuffled(seeded()),
        }
    }

    /// `work(each unit's class)` under every split, and then under the reference shuffles.
    pub(crate) fn map_classes<R: Send>(
        &self,
        cost: f64,
        run: Run<'_>,
        work: impl Fn(&[usize]) -> R + Sync,
    ) -> Result<Vec<R>, Error> {
        let listed: Vec<Vec<usize>> = arrangements::all(&self.design).take(self.listed()).collect();
        run.map("permuted statistics", self.contrasts[0].count, cost, |split| {
            Ok(match listed.get(split) {
                Some(classes) => work(classes),
                None => work(&arrangements::drawn(&self.design, self.draw(split))),
            })
        })
    }

    /// The number of splits, the observed one included.
    pub fn count(&self) -> usize {
        self.count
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
