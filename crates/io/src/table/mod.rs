//! Tables from any source, in three steps: find the header and the columns' kinds, give each
//! column a role, and read the paths off in one of four layouts.

mod builder;
mod head;
mod layout;
mod names;
mod roles;
mod times;

pub(crate) use builder::Builder;

use crate::options::{listed, same_name};
use crate::{Dataset, Error, ReadOptions};
use std::collections::HashMap;

/// One cell of a table.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// No value.
    Empty,
    /// A number. NaN is a missing value.
    Number(f64),
    /// A whole number, which as an id keeps all its digits.
    Integer(i64),
    /// A date and time, in days since 1970.
    Date(f64),
    /// UTF-8 text, which may spell a number or a date.
    Text(&'a [u8]),
}

/// Reads a table that is already in memory, such as a data frame, by the rules for files.
pub fn read_rows<'a, Row: Iterator<Item = Cell<'a>> + Clone>(
    header: &'a [String],
    rows: impl Iterator<Item = Row>,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let options = ReadOptions { header: Some(true), ..options.clone() };
    let mut builder = Builder::new(&options, None, false);
    let filled = builder.push(0, header.iter().map(|name| Cell::Text(name.as_bytes())));
    let filled =
        filled.and_then(|()| (1..).zip(rows).try_for_each(|(line, row)| builder.push(line, row)));
    crate::named("the table", filled.and_then(|()| builder.finish("a table".into())))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Number,
    Date,
    Text,
}

#[derive(Default)]
struct Column {
    name: String,
    kind: Kind,
    /// Whether any cell has a value.
    used: bool,
    /// The line and text of the first cell that is not of the column's kind. It matters only if the
    /// column is read.
    fault: Option<(u64, String)>,
    /// A text column's distinct words. Its cells hold their numbers.
    words: Vec<String>,
    codes: HashMap<Vec<u8>, usize>,
    /// A date column's cells are read month first. These are the same, read day first.
    day_first: Vec<f64>,
}

/// All cells as numbers, row after row. NaN is a missing value, and rows may be short.
#[derive(Default)]
struct Table {
    columns: Vec<Column>,
    has_header: bool,
    cells: Vec<f64>,
    /// Row `i` is `cells[ends[i − 1]..ends[i]]`.
    ends: Vec<usize>,
    lines: Vec<u64>,
}

impl Table {
    fn rows(&self) -> usize {
        self.ends.len()
    }

    fn row(&self, row: usize) -> &[f64] {
        &self.cells[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    fn cell(&self, row: usize, column: usize) -> f64 {
        self.row(row).get(column).copied().unwrap_or(f64::NAN)
    }

    fn values(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.rows()).map(move |row| self.cell(row, column))
    }

    /// A cell as a label.
    fn word(&self, row: usize, column: usize) -> String {
        match (self.cell(row, column), &self.columns[column]) {
            (value, _) if value.is_nan() => String::new(),
            (code, Column { kind: Kind::Text, words, .. }) => words[code as usize].clone(),
            (value, _) => value.to_string(),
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

    /// The column with this name or, failing that, this number.
    fn find(&self, wanted: &str) -> Result<usize, Error> {
        let all: Vec<usize> = (0..self.columns.len()).collect();
        let mut named: Vec<usize> = all
            .iter()
            .copied()
            .filter(|&column| same_name(&self.columns[column].name, wanted))
            .collect();
        if named.len() > 1 {
            named.retain(|&column| self.columns[column].name == wanted);
        }
        match (&named[..], wanted.trim().parse::<usize>()) {
            (&[column], _) => Ok(column),
            ([], Ok(number)) if (1..=all.len()).contains(&number) => Ok(number - 1),
            _ => Err(Error::new(format!(
                "no single column is called {wanted}; choose from {}, or give its number",
                self.titles(&all)
            ))),
        }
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
        let first_word = || {
            (0..self.rows())
                .find(|&row| !self.cell(row, column).is_nan())
                .map(|row| (self.lines[row], self.word(row, column)))
        };
        match own.fault.clone().or_else(|| first_word().filter(|_| own.kind == Kind::Text)) {
            Some((line, text)) => {
                Err(self.error(line, column, format!("{text:?} is not {expected}")).remedy(
                    "correct it or leave it empty, or say which columns to read with {columns}",
                ))
            }
            None => Ok(()),
        }
    }
}
