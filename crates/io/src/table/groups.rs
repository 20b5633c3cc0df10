//! Which rows belong to which path.

use super::Table;
use crate::Error;
use foldhash::{HashMap, HashMapExt};

/// Each path's rows, with paths in order of appearance.
pub(super) struct Groups {
    rows: Vec<usize>,
    /// Path `i` has `rows[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
}

impl Groups {
    /// Every row on its own.
    pub fn singly(rows: usize) -> Self {
        Self { rows: (0..rows).collect(), bounds: (0..=rows).collect() }
    }

    /// The rows that agree in all of `keys`, in the file's order.
    pub fn by(table: &Table, keys: &[usize]) -> Result<Self, Error> {
        let mut group_of = vec![0u32; table.rows()];
        let mut count = 1;
        for &column in keys {
            let mut known = HashMap::new();
            let mut last = None;
            for (row, (group, value)) in group_of.iter_mut().zip(&*table.values(column)).enumerate()
            {
                let key = (*group, value.to_bits());
                // A path's rows usually follow each other, which saves the lookup.
                *group = match last {
                    Some((above, group)) if above == key => group,
                    _ if value.is_nan() => {
                        return Err(table.error(
                            table.line(row),
                            column,
                            "the id is missing; fill it in on every row",
                        ));
                    }
                    _ => {
                        let next = known.len() as u32;
                        *known.entry(key).or_insert(next)
                    }
                };
                last = Some((key, *group));
            }
            count = known.len();
        }
        let mut bounds = vec![0; count + 1];
        for run in group_of.chunk_by(|a, b| a == b) {
            bounds[run[0] as usize + 1] += run.len();
        }
        (1..=count).for_each(|group| bounds[group] += bounds[group - 1]);
        let mut rows: Vec<usize> = (0..table.rows()).collect();
        if !group_of.is_sorted() {
            let mut next = bounds.clone();
            for (row, &group) in group_of.iter().enumerate() {
                rows[next[group as usize]] = row;
                next[group as usize] += 1;
            }
        }
        Ok(Self { rows, bounds })
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn iter(&self) -> impl Iterator<Item = &[usize]> + Clone {
        self.bounds.windows(2).map(|pair| &self.rows[pair[0]..pair[1]])
    }

    pub fn rows_mut(&mut self, group: usize) -> &mut [usize] {
        &mut self.rows[self.bounds[group]..self.bounds[group + 1]]
    }

    /// For each path, a row that holds its one value of `column`. It is `None` if some path has two.
    pub fn constant_rows(&self, table: &Table, column: usize) -> Option<Vec<usize>> {
        let of_path = |rows: &[usize]| {
            let mut filled = rows.iter().copied().filter(|&row| !table.cell(row, column).is_nan());
            let Some(first) = filled.next() else { return Some(rows[0]) };
            filled.all(|row| table.cell(row, column) == table.cell(first, column)).then_some(first)
        };
        self.iter().map(of_path).collect()
    }
}
