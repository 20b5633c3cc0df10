//! Relabellings of the pooled sample.

use crate::{Design, Error};
use rand::RngExt;
use sigmoments_run::{Run, limits, require_count, stream};

/// The most random permutations.
const MOST_PERMUTATIONS: usize = 10_000_000;
/// How many units' labels share a word.
pub(crate) const WORD: usize = u32::BITS as usize;

/// Ways to split the pooled units into two samples of the observed sizes, the observed one first.
#[derive(Clone, Debug)]
pub struct Splits {
    pub(crate) design: Design,
    /// Laid out (word, split). A set bit puts a unit in the first sample.
    pub(crate) words: Vec<u32>,
    count: usize,
    enumerated: bool,
}

/// The number of ways to split the units.
pub(crate) fn count([first, second]: [usize; 2]) -> f64 {
    (1..=first.min(second))
        .fold(1.0, |ways: f64, i| (ways * (first.max(second) + i) as f64 / i as f64).round())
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
        let [first, second] = design.counts();
        let (units, ways) = (first + second, count([first, second]));
        let (enumerated, width) = (ways <= 2.0 * (permutations + 1) as f64, units.div_ceil(WORD));
        let count = if enumerated { ways as usize } else { permutations + 1 };
        let what = || format!("{count} splits of {units} paths");
        let mut rows =
            vec![
                0u32;
                limits::fit::<u32>(count as f64 * width as f64, what, "use fewer permutations")?
            ];
        let flip = |row: &mut [u32], unit: usize| row[unit / WORD] ^= 1 << (unit % WORD);

        if enumerated {
            let mut chosen: Vec<usize> = (0..first).collect();
            for row in rows.chunks_exact_mut(width) {
                chosen.iter().for_each(|&unit| flip(row, unit));
                let Some(last) = (0..first).rfind(|&i| chosen[i] < second + i) else { break };
                let next = chosen[last] + 1;
                chosen[last..].iter_mut().zip(next..).for_each(|(unit, value)| *unit = value);
            }
        } else {
            run.fill_rows("permutations", &mut rows, width, 10.0 * units as f64, |split, row| {
                if split == 0 {
                    (0..first).for_each(|unit| flip(row, unit));
                    return Ok::<_, Error>(());
                }
                // Floyd's algorithm draws the smaller sample.
                let mut stream = stream(seed, "splits", split as u64);
                for top in first.max(second)..units {
                    let drawn = stream.random_range(0..=top as u32) as usize;
                    let taken = row[drawn / WORD] >> (drawn % WORD) & 1 == 1;
                    flip(row, if taken { top } else { drawn });
                }
                if first > second {
                    row.iter_mut().for_each(|word| *word = !*word);
                    (units..width * WORD).for_each(|unit| flip(row, unit));
                }
                Ok(())
            })?;
        }
        let words =
            (0..width).flat_map(|word| rows[word..].iter().step_by(width).copied()).collect();
        Ok(Self { design: design.clone(), words, count, enumerated })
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

    /// The smallest p-value that any data could give.
    pub fn smallest_p_value(&self) -> f64 {
        // With samples of one size, each split ties with its mirror image.
        let [first, second] = self.design.counts();
        (if self.enumerated && first == second { 2.0 } else { 1.0 }) / self.count as f64
    }
}
