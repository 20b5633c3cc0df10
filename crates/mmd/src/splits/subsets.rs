//! The product of all splits, as a matrix of zeros and ones, with a matrix of numbers.
//!
//! For every four rows, the 16 sums of their subsets are tabulated. A split then adds one table
//! entry where a general product would do four multiply-adds (the method of the four Russians).

use crate::Error;
use sigmoments_run::Run;
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Level, Task, Vector};
use std::ops::Range;

/// How many units' labels share a word.
pub(crate) const WORD: usize = u32::BITS as usize;
/// The number of columns that are summed together.
const PANEL: usize = 16;
/// About how many numbers the panels' results may hold before they are added up: 32 MiB.
const HELD: usize = 1 << 22;

/// Sums for some columns: for each split, [`PANEL`] numbers.
pub(crate) type Sums = [[f64; PANEL]];

/// For each split, a set of units. All the sets are equally large.
#[derive(Clone, Debug)]
pub(crate) struct Subsets {
    /// Laid out (word, split). A set bit puts a unit inside.
    pub words: Vec<u32>,
    /// The number of splits.
    pub count: usize,
    /// The number of units inside, and outside.
    pub sizes: [usize; 2],
}

impl Subsets {
    /// From a row of words for each split. The rows begin `stride` words apart.
    pub fn from_rows(rows: &[u32], stride: usize, units: usize) -> Self {
        let width = units.div_ceil(WORD);
        let inside = rows[..width].iter().map(|word| word.count_ones() as usize).sum();
        let words = (0..width).flat_map(|word| rows[word..].iter().step_by(stride).copied());
        Self {
            words: words.collect(),
            count: rows.len().div_ceil(stride),
            sizes: [inside, units - inside],
        }
    }

    fn units(&self) -> usize {
        self.sizes[0] + self.sizes[1]
    }

    /// Whether each unit is inside, under `split`.
    pub fn members(&self, split: usize) -> impl Iterator<Item = bool> {
        let word = move |unit: usize| self.words[unit / WORD * self.count + split];
        (0..self.units()).map(move |unit| word(unit) >> (unit % WORD) & 1 == 1)
    }

    /// For each panel of `columns`, sums the rows that each split puts inside, and returns
    /// `finish(the panel's columns, their sums)`.
    ///
    /// `write(column, rows, out)` gives a column's entries. With `lower`, the rows before a
    /// panel's first word are skipped.
    pub fn sums<R: Send>(
        &self,
        columns: Range<usize>,
        lower: bool,
        write: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
        finish: impl Fn(Range<usize>, &Sums) -> R + Sync,
        run: Run<'_>,
    ) -> Result<Vec<R>, Error> {
        let level = Level::current();
        let cost = (self.units() * self.count * PANEL / 4) as f64;
        run.map("permuted statistics", columns.len().div_ceil(PANEL), cost, |panel| {
            let first = columns.start + panel * PANEL;
            let columns = first..columns.end.min(first + PANEL);
            let mut sums = Buffer::default();
            sums.zeroed(self.count * PANEL);
            let skipped = if lower { first / WORD } else { 0 };
            for (word, labels) in self.words.chunks_exact(self.count).enumerate().skip(skipped) {
                let rows = word * WORD..self.units().min((word + 1) * WORD);
                let mut block = [[0.0; PANEL]; WORD];
                let mut entries = [0.0; WORD];
                for (place, column) in columns.clone().enumerate() {
                    write(column, rows.clone(), &mut entries[..rows.len()]);
                    block.iter_mut().zip(entries).for_each(|(row, entry)| row[place] = entry);
                }
                level.run(AddSubsets { block: &block, labels, sums: sums.as_chunks_mut().0 });
            }
            Ok(finish(columns, sums.as_chunks().0))
        })
    }

    /// Like [`sums`](Self::sums), where `finish` gives a number for each split, and those of all
    /// panels are added up. Memory does not grow with the number of columns.
    pub fn totals(
        &self,
        columns: usize,
        lower: bool,
        write: impl Fn(usize, Range<usize>, &mut [f64]) + Sync,
        finish: impl Fn(Range<usize>, &Sums) -> Vec<f64> + Sync,
        run: Run<'_>,
    ) -> Result<Vec<f64>, Error> {
        let at_a_time = PANEL * (HELD / self.count).max(2);
        let mut totals = vec![0.0; self.count];
        for first in (0..columns).step_by(at_a_time) {
            let round = first..columns.min(first + at_a_time);
            for part in self.sums(round, lower, &write, &finish, run)? {
                totals.iter_mut().zip(part).for_each(|(total, value)| *total += value);
            }
        }
        Ok(totals)
    }

    /// Each split's sum of `values` over the units inside.
    pub fn sum_of(&self, values: &[f64], run: Run<'_>) -> Result<Vec<f64>, Error> {
        let write = |_, rows, out: &mut [f64]| out.copy_from_slice(&values[rows]);
        let finish = |_, sums: &Sums| sums.iter().map(|sums| sums[0]).collect();
        self.totals(1, false, write, finish, run)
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
