//! Tables from any source, in three steps: give each column a type, give each a role, and read the
//! paths off in one of four layouts.
//!
//! Text and sheets get their types in [`builder`], from their first rows. Frames and Parquet bring
//! their own, in [`frame`].

mod builder;
mod by_point;
mod by_row;
mod column;
mod doubts;
mod frame;
mod groups;
mod head;
mod header;
mod layout;
mod names;
mod plain;
mod records;
mod roles;
mod signs;
mod times;

pub(crate) use builder::Builder;
#[cfg(feature = "parquet")]
pub(crate) use frame::read_one_frame;
pub use frame::{FrameColumn, Values, read_frame, read_frames};
pub(crate) use head::Cell;

use crate::Error;
use crate::options::{listed, same_name};
use column::{Column, Kind};
use std::borrow::Cow;

/// What is known of a table from outside it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    /// Its file's name is like the UCR archive's, whose rows begin with a label.
    pub may_begin_with_label: bool,
    /// It is one of many, as in a folder, so it is one series unless it has ids.
    pub is_one_of_many: bool,
}

/// All cells as numbers: a word is its place among its column's words, and NaN is a missing value.
enum Cells {
    /// Rows may be short, so that one long path among many short ones takes no more room than it needs.
    ByRow {
        cells: Vec<f64>,
        ends: Vec<usize>,
        lines: Vec<u64>,
    },
    ByColumn(Vec<Vec<f64>>),
}

struct Table {
    columns: Vec<Column>,
    has_header: bool,
    cells: Cells,
}

impl Table {
    fn rows(&self) -> usize {
        match &self.cells {
            Cells::ByRow { ends, .. } => ends.len(),
            Cells::ByColumn(columns) => columns.first().map_or(0, Vec::len),
        }
    }

    /// The number of cells that a row has.
    fn width(&self, row: usize) -> usize {
        match &self.cells {
            Cells::ByRow { ends, .. } => {
                ends[row] - row.checked_sub(1).map_or(0, |above| ends[above])
            }
            Cells::ByColumn(columns) => columns.len(),
        }
    }

    /// A row's line in its file, counted from 1.
    fn line(&self, row: usize) -> u64 {
        match &self.cells {
            Cells::ByRow { lines, .. } => lines[row],
            Cells::ByColumn(_) => row as u64 + 1,
        }
    }

    #[inline(always)]
    fn cell(&self, row: usize, column: usize) -> f64 {
        match &self.cells {
            Cells::ByRow { cells, ends, .. } => {
                let place = row.checked_sub(1).map_or(0, |above| ends[above]) + column;
                if place < ends[row] { cells[place] } else { f64::NAN }
            }
            Cells::ByColumn(columns) => columns[column][row],
        }
    }

    fn values(&self, column: usize) -> Cow<'_, [f64]> {
        match &self.cells {
            Cells::ByRow { .. } => (0..self.rows()).map(|row| self.cell(row, column)).collect(),
            Cells::ByColumn(columns) => Cow::Borrowed(&columns[column]),
        }
    }

    /// Replaces the number of each word in `column` by its entry in `replacements`.
    fn replace_words(&mut self, column: usize, replacements: &[f64]) {
        let replace = |cell: &mut f64| {
            if !cell.is_nan() {
                *cell = replacements[*cell as usize];
            }
        };
        match &mut self.cells {
            Cells::ByRow { cells, ends, .. } => {
                let places =
                    [0].iter().chain(&*ends).zip(&*ends).map(|(start, &end)| (start + column, end));
                places
                    .filter(|(place, end)| place < end)
                    .for_each(|(place, _)| replace(&mut cells[place]));
            }
            Cells::ByColumn(columns) => columns[column].iter_mut().for_each(replace),
        }
    }

    /// A cell as an id or a label.
    fn word(&self, row: usize, column: usize) -> String {
        let own = &self.columns[column];
        match self.cell(row, column) {
            value if value.is_nan() => String::new(),
            _ if !own.instants.is_empty() => own.instants[row].to_string(),
            place if !own.words.is_empty() => own.words[place as usize].clone(),
            value => value.to_string(),
        }
    }

    /// A column's name or, without one, its number.
    fn title(&self, column: usize) -> String {
        match self.columns[column].name.as_str() {
            "" => format!("column {}", column + 1),
            name => name.to_owned(),
        }
    }

    fn titles(&self, columns: &[usize]) -> String {
        listed(columns.iter().map(|&column| self.title(column)))
    }

    /// `columns` as an option would name them.
    fn choice(&self, columns: &[usize]) -> String {
        let one = |&column: &usize| match &self.columns[column].name {
            name if !name.is_empty() && self.named(name) == [column] => name.clone(),
            _ => (column + 1).to_string(),
        };
        columns.iter().map(one).collect::<Vec<_>>().join(",")
    }

    /// The column with this name, or all those that have it at one level of their header.
    fn named(&self, wanted: &str) -> Vec<usize> {
        let all = 0..self.columns.len();
        let mut named: Vec<usize> =
            all.clone().filter(|&own| same_name(&self.columns[own].name, wanted)).collect();
        if named.len() > 1 {
            named.retain(|&column| self.columns[column].name == wanted);
            named.truncate(usize::from(named.len() == 1));
        }
        if named.is_empty() {
            named.extend(all.filter(|&own| {
                self.columns[own].levels.iter().any(|level| same_name(level, wanted))
            }));
        }
        named
    }

    /// The columns that `wanted` gives by name or, failing that, by number. A name that holds commas
    /// may have been split at them.
    fn find(&self, mut wanted: &[impl AsRef<str>]) -> Result<Vec<usize>, Error> {
        let commas =
            self.columns.iter().map(|column| column.name.matches(',').count()).max().unwrap_or(0);
        let mut found = Vec::new();
        while let [first, ..] = wanted {
            let joined = |pieces: usize| {
                wanted[..pieces].iter().map(AsRef::as_ref).collect::<Vec<_>>().join(",")
            };
            let by_name = (1..=wanted.len().min(commas + 1))
                .rev()
                .map(|pieces| (pieces, self.named(&joined(pieces))));
            let by_number = first
                .as_ref()
                .trim()
                .parse()
                .ok()
                .filter(|number| (1..=self.columns.len()).contains(number));
            let mut matches = by_name.chain(by_number.map(|number: usize| (1, vec![number - 1])));
            let Some((pieces, columns)) = matches.find(|(_, columns)| !columns.is_empty()) else {
                let all = self.titles(&(0..self.columns.len()).collect::<Vec<_>>());
                let first = first.as_ref();
                return Err(Error::new(format!(
                    "no single column is called {first}; choose from {all}, or give its number"
                )));
            };
            found.extend(columns);
            wanted = &wanted[pieces..];
        }
        Ok(found)
    }

    fn error(&self, line: u64, column: usize, problem: impl std::fmt::Display) -> Error {
        let name =
            self.columns.get(column).map(|column| &column.name).filter(|name| !name.is_empty());
        let column =
            format!("{}{}", column + 1, name.map(|name| format!(" ({name})")).unwrap_or_default());
        Error { column: Some(column), ..Error::new(problem).at(line) }
    }

    /// Fails at the first cell of `column` that is not what is `expected`.
    fn check(&self, column: usize, expected: &str) -> Result<(), Error> {
        let own = &self.columns[column];
        if let Some(type_name) = &own.unreadable {
            let problem = format!(
                "its type is {type_name}, which is not read; save it as numbers, dates or text"
            );
            return Err(self.error(self.line(0), column, problem));
        }
        if let [line, ..] = own.uncomputed[..] {
            let count = crate::options::counted(own.uncomputed.len(), "formula");
            let verb = if own.uncomputed.len() == 1 { "has" } else { "have" };
            let problem = format!(
                "{count} {verb} no stored value; open the workbook in a spreadsheet program and save it"
            );
            return Err(self.error(line, column, problem));
        }
        let first_word = || {
            let row = (0..self.rows()).find(|&row| !self.cell(row, column).is_nan())?;
            Some((self.line(row), self.word(row, column)))
        };
        match own.fault.clone().or_else(|| (own.kind == Kind::Text).then(first_word).flatten()) {
            Some((line, text)) => {
                let error = self.error(line, column, format!("{text:?} is not {expected}"));
                Err(error.remedy("correct it, list it under {missing} if it marks a missing value, or leave the column out with {columns}"))
            }
            None => Ok(()),
        }
    }
}
