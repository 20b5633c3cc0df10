//! A table's first rows, and what they tell of its columns' types and its decimal mark.

use super::column::Kind;
use crate::words::text_of;
use crate::{Decimal, Error, date, number};

/// This many rows are enough to judge a table by.
pub(super) const ROWS_IN_A_HEAD: usize = 200;
/// So are this many cells, if they make at least [`FEWEST_ROWS`].
const CELLS_IN_A_HEAD: usize = 50_000;
const FEWEST_ROWS: usize = 12;
/// Beside bare numbers of this size, 1,234 may well be over a thousand.
const HUNDREDS: f64 = 100.0;

/// One cell of a text file or a sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    /// Text, which may spell a number or a date, or be blank.
    Text(&'a [u8]),
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code, reason = "only sheets have it"))]
    Number(f64),
    /// A formula whose value was not stored.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code, reason = "only sheets have it"))]
    Uncomputed,
}

/// A cell that outlives its row.
pub(super) enum Kept {
    Text(Vec<u8>),
    Other(Cell<'static>),
}

impl Kept {
    pub fn new(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Text(text) => Self::Text(text.trim_ascii().to_vec()),
            Cell::Number(value) => Self::Other(Cell::Number(value)),
            Cell::Uncomputed => Self::Other(Cell::Uncomputed),
        }
    }

    pub fn cell(&self) -> Cell<'_> {
        match self {
            Self::Text(text) => Cell::Text(text),
            Self::Other(cell) => *cell,
        }
    }
}

impl Cell<'_> {
    pub(super) fn is_blank(self) -> bool {
        matches!(self, Self::Text(text) if text.trim_ascii().is_empty())
    }

    /// What the cell holds under either decimal mark, or `None` if it is missing.
    pub(super) fn kind(self) -> Option<Kind> {
        let Self::Text(text) = self else { return Some(Kind::Number) };
        if number::is_missing(text.trim_ascii()) {
            return None;
        }
        if self.number().is_some() {
            return Some(Kind::Number);
        }
        let moment = std::str::from_utf8(text.trim_ascii()).ok().and_then(date::parse);
        Some(if moment.is_some() { Kind::Date } else { Kind::Text })
    }

    pub(super) fn number(self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(value),
            Self::Text(text) => [Decimal::Point, Decimal::Comma]
                .into_iter()
                .find_map(|mark| number::parse(text.trim_ascii(), mark)),
            Self::Uncomputed => None,
        }
    }

    pub(super) fn text(self) -> String {
        match self {
            Self::Text(text) => text_of(text),
            Self::Number(value) => value.to_string(),
            Self::Uncomputed => String::new(),
        }
    }
}

pub(super) struct Row {
    pub line: u64,
    pub cells: Vec<Kept>,
    /// What each cell holds.
    pub kinds: Vec<Option<Kind>>,
}

impl Row {
    pub fn new<'a>(line: u64, cells: impl Iterator<Item = Cell<'a>>) -> Self {
        let cells: Vec<Kept> = cells.map(Kept::new).collect();
        Self { line, kinds: cells.iter().map(|cell| cell.cell().kind()).collect(), cells }
    }

    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.cells.iter().map(Kept::cell)
    }

    pub fn texts(&self) -> Vec<String> {
        self.iter().map(Cell::text).collect()
    }

    pub fn numbers(&self) -> Vec<f64> {
        self.iter().filter_map(Cell::number).collect()
    }

    /// The number of cells that hold something.
    pub fn filled(&self) -> usize {
        self.kinds.iter().flatten().count()
    }

    pub fn has_values(&self) -> bool {
        self.kinds.iter().any(is_value)
    }
}

pub(super) fn is_value(kind: &Option<Kind>) -> bool {
    matches!(kind, Some(Kind::Number | Kind::Date))
}

/// The first rows that are not blank.
#[derive(Default)]
pub(super) struct Head {
    pub rows: Vec<Row>,
    cells: usize,
}

impl Head {
    pub fn push(&mut self, row: Row) {
        self.cells += row.cells.len();
        self.rows.push(row);
    }

    pub fn is_full(&self) -> bool {
        self.rows.len() >= ROWS_IN_A_HEAD
            || (self.cells >= CELLS_IN_A_HEAD && self.rows.len() >= FEWEST_ROWS)
    }
}

/// The commonest of `kinds`, if any is given. Values win a tie with text.
pub(super) fn commonest(kinds: impl Iterator<Item = Option<Kind>> + Clone) -> Option<Kind> {
    let count = |kind: &Kind| kinds.clone().filter(|own| *own == Some(*kind)).count();
    [Kind::Text, Kind::Date, Kind::Number]
        .into_iter()
        .max_by_key(count)
        .filter(|kind| count(kind) > 0)
}

/// Each column's commonest kind in `rows`.
pub(super) fn column_kinds(rows: &[&Row]) -> Vec<Option<Kind>> {
    let width = rows.iter().map(|row| row.kinds.len()).max().unwrap_or(0);
    (0..width).map(|column| commonest(rows.iter().map(|row| *row.kinds.get(column)?))).collect()
}

/// The decimal mark of the columns of numbers in `rows`, or `None` while no cell has shown it.
pub(super) fn decimal_mark(
    rows: &[Row],
    kinds: &[Kind],
    separator: Option<u8>,
) -> Result<Option<Decimal>, Error> {
    // The cells that are numbers under one mark alone.
    let [mut points, mut commas] = [0, 0];
    // The first cell such as 1,234, which is a number under both, and the columns that hold one.
    let mut first_unclear = None;
    let mut is_unclear = vec![false; kinds.len()];
    let mut has_hundreds = vec![false; kinds.len()];
    for row in rows {
        for (column, cell) in
            row.iter().enumerate().filter(|(column, _)| kinds[*column] == Kind::Number)
        {
            let Cell::Text(text) = cell else { continue };
            let under = |mark| number::parse(text, mark).filter(|value| !value.is_nan());
            match (under(Decimal::Point), under(Decimal::Comma)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                (Some(a), Some(b)) if a != b => {
                    is_unclear[column] = true;
                    first_unclear.get_or_insert((row.line, column, text));
                }
                (Some(value), Some(_)) => has_hundreds[column] |= value.abs() >= HUNDREDS,
                (None, None) => {}
            }
        }
    }
    if points + commas > 0 {
        return Ok(Some(if points >= commas { Decimal::Point } else { Decimal::Comma }));
    }
    let Some((line, column, text)) = first_unclear else { return Ok(None) };
    let may_be_thousands =
        is_unclear.iter().zip(has_hundreds).any(|(&unclear, hundreds)| unclear && hundreds);
    // Otherwise go by the separator.
    match (text.contains(&b','), separator) {
        (false, Some(b',')) => Ok(Some(Decimal::Point)),
        (true, Some(b';')) if !may_be_thousands => Ok(Some(Decimal::Comma)),
        (false, other) if !may_be_thousands && other != Some(b';') => Ok(Some(Decimal::Point)),
        _ => {
            let problem =
                format!("{:?} may have a decimal mark or a thousands separator", text_of(text));
            let error =
                Error::new(problem).remedy("pass {decimal=point} or {decimal=comma}").at(line);
            Err(Error { column: Some((column + 1).to_string()), ..error })
        }
    }
}
