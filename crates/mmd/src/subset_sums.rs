//! The product of all splits, as a matrix of zeros and ones, with a matrix of numbers.
//!
//! For every four rows, the 16 sums of their subsets are tabulated. A split then adds one table
//! entry where a general product would do four multiply-adds (the method of the four Russians).

use crate::splits::WORD;
use crate::{Error, Splits};
use sigmoments_run::Run;
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Level, Task, Vector};
use std::ops::Range;

/// The number of columns that are summed together.
pub(crate) const PANEL: usize = 16;

/// Sums for some columns: for each split, [`PANEL`] numbers.
pub(crate) type Sums = [[f64; PANEL]];

impl Splits {
    /// For each panel of `columns` columns, sums the rows that each split puts in the first sample,
    /// and returns `finish(the panel's columns, their sums)`.
    ///
    /// `write(column, rows, out)` gives a column's entries. With `lower`, the rows before a
    /// panel's first word are skipped.
    pub(crate) fn subset_sums<R: Send>(
        &self,
        columns: usize,
        lower: bool,
        write: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
        finish: impl Fn(Range<usize>, &Sums) -> R + Sync,
        run: Run<'_>,
    ) -> Result<Vec<R>, Error> {
        let (level, units) = (Level::current(), self.design.counts().iter().sum::<usize>());
        run.map(
            "permuted statistics",
            columns.div_ceil(PANEL),
            (units * self.count() * 4) as f64,
            |panel| {
                let columns = panel * PANEL..columns.min((panel + 1) * PANEL);
                let mut sums = Buffer::default();
                sums.zeroed(self.count() * PANEL);
                let skipped = if lower { columns.start / WORD } else { 0 };
                for (word, labels) in
                    self.words.chunks_exact(self.count()).enumerate().skip(skipped)
                {
                    let rows = word * WORD..units.min((word + 1) * WORD);
                    let (mut block, mut entries) = ([[0.0; PANEL]; WORD], [0.0; WORD]);
                    for (place, column) in columns.clone().enumerate() {
                        write(column, rows.clone(), &mut entries[..rows.len()]);
                        block.iter_mut().zip(entries).for_each(|(row, entry)| row[place] = entry);
                    }
                    level.run(AddSubsets { block: &block, labels, sums: sums.as_chunks_mut().0 });
                }
                Ok(finish(columns, sums.as_chunks().0))
            },
        )
    }
}

struct AddSubsets<'a> {
    block: &'a [[f64; PANEL]; WORD],
    labels: &'a [u32],
    sums: &'a mut Sums,
}

impl Task<f64> for AddSubsets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, f64>) {
        match lanes.width() {
            8 => self.add::<S, { PANEL / 8 }>(lanes),
            4 => self.add::<S, { PANEL / 4 }>(lanes),
            _ => self.add::<S, { PANEL / 2 }>(lanes),
        }
    }
}

impl AddSubsets<'_> {
    #[inline(always)]
    fn add<S: Isa, const REGISTERS: usize>(self, lanes: Lanes<S, f64>) {
        let mut tables: [[Vector<S, f64, REGISTERS>; 16]; WORD / 4] =
            [[lanes.zero().repeat(); 16]; WORD / 4];
        for (table, rows) in tables.iter_mut().zip(self.block.as_chunks::<4>().0) {
            for subset in 1..16usize {
                table[subset] = table[subset & (subset - 1)]
                    + lanes.load_many(&rows[subset.trailing_zeros() as usize]);
            }
        }
        for (sums, &labels) in self.sums.iter_mut().zip(self.labels) {
            let mut sum = lanes.load_many(sums);
            for (index, table) in tables.iter().enumerate() {
                sum = sum + table[(labels >> (4 * index) & 15) as usize];
            }
            sum.store(sums);
        }
    }
}
