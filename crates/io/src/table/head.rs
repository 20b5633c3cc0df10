//! What a table's first rows tell: its decimal mark, its header, and its columns' kinds.

use super::names::{self, Key};
use super::{Cell, Kind};
use crate::options::same_name;
use crate::{Decimal, Error, ReadOptions, date, number};

/// A cell that outlives its row.
pub(super) enum Kept {
    Text(Vec<u8>),
    Other(Cell<'static>),
}

impl Kept {
    pub fn new(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Text(text) => Self::Text(text.trim_ascii().to_vec()),
            Cell::Empty => Self::Other(Cell::Empty),
            Cell::Number(value) => Self::Other(Cell::Number(value)),
            Cell::Integer(value) => Self::Other(Cell::Integer(value)),
            Cell::Date(days) => Self::Other(Cell::Date(days)),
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
        self == Self::Empty || matches!(self, Self::Text(text) if text.trim_ascii().is_empty())
    }

    /// What the cell holds under either decimal mark, or `None` if it is missing.
    pub(super) fn kind(self) -> Option<Kind> {
        match self {
            Self::Empty => None,
            Self::Number(value) => (!value.is_nan()).then_some(Kind::Number),
            Self::Integer(_) => Some(Kind::Number),
            Self::Date(days) => (!days.is_nan()).then_some(Kind::Date),
            Self::Text(text) if number::is_missing(text.trim_ascii()) => None,
            Self::Text(_) if self.number().is_some() => Some(Kind::Number),
            Self::Text(text) => Some(
                std::str::from_utf8(text.trim_ascii())
                    .ok()
                    .and_then(date::parse)
                    .map_or(Kind::Text, |_| Kind::Date),
            ),
        }
    }

    fn number(self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(value),
            Self::Integer(value) => Some(value as f64),
            Self::Text(text) => [Decimal::Point, Decimal::Comma]
                .into_iter()
                .find_map(|mark| number::parse(text.trim_ascii(), mark)),
            _ => None,
        }
    }

    pub(super) fn text(self) -> String {
        match self {
            Self::Empty => String::new(),
            Self::Number(value) => value.to_string(),
            Self::Integer(value) => value.to_string(),
            Self::Date(days) => {
                jiff::Timestamp::from_second((days * date::SECONDS_IN_A_DAY).round() as i64)
                    .map_or(days.to_string(), |time| time.to_string())
            }
            Self::Text(text) => String::from_utf8_lossy(text).trim().to_owned(),
        }
    }
}

/// The first rows that are not blank, each with its line.
#[derive(Default)]
pub(super) struct Head {
    pub rows: Vec<(u64, Vec<Kept>)>,
    pub cells: usize,
}

/// How to read the rest.
pub(super) struct Reading {
    /// The first row of data. Those before it are the header and any titles.
    pub start: usize,
    pub header: Option<usize>,
    pub names: Option<Vec<String>>,
    pub kinds: Vec<Kind>,
    /// `None` while no cell has shown it.
    pub decimal: Option<Decimal>,
}

impl Head {
    pub fn is_full(&self) -> bool {
        self.rows.len() >= 200 || (self.cells >= 50_000 && self.rows.len() >= 12)
    }

    pub fn reading(&self, options: &ReadOptions, separator: Option<u8>) -> Result<Reading, Error> {
        let grid: Vec<Vec<Option<Kind>>> = self
            .rows
            .iter()
            .map(|(_, row)| row.iter().map(|cell| cell.cell().kind()).collect())
            .collect();
        let typed = separator.is_none() && self.rows.first().is_some_and(|row| row.0 == 0);
        let (start, has_header) = if typed {
            (1, true)
        } else {
            self.first_data_row(&grid, options.header, separator == Some(b' '))?
        };
        let header = has_header.then(|| self.header_above(start));
        let names = header
            .map(|row| self.rows[row].1.iter().map(|cell| cell.cell().text()).collect::<Vec<_>>());
        let mut kinds = majority_kinds(&grid[start..]);
        kinds.resize(kinds.len().max(names.as_ref().map_or(0, Vec::len)), None);
        let mut kinds: Vec<Kind> = kinds.into_iter().map(Option::unwrap_or_default).collect();

        // Ids and labels are words, however much their first few look like numbers.
        for (column, name) in names.iter().flatten().enumerate() {
            let is = |wanted: &Option<String>| {
                wanted.as_ref().is_some_and(|wanted| same_name(wanted, name))
            };
            let cells = self.rows[start..].iter().filter_map(|(_, row)| row.get(column));
            let whole = cells
                .filter_map(|cell| cell.cell().number())
                .all(|value| value.fract() == 0.0 || value.is_nan());
            let claimed = is(&options.time_column)
                || options.columns.iter().any(|wanted| same_name(wanted, name));
            if is(&options.id_column)
                || is(&options.label_column)
                || (whole
                    && !claimed
                    && kinds[column] == Kind::Number
                    && matches!(names::key(name), Some(Key::Id | Key::Label)))
            {
                kinds[column] = Kind::Text;
            }
        }
        let decimal = options
            .decimal
            .map_or_else(|| self.decimal(start, &kinds, separator), |mark| Ok(Some(mark)))?;
        Ok(Reading { start, header, names, kinds, decimal })
    }

    /// The row just above the data or, if that holds units such as `(kg)`, the one above it.
    fn header_above(&self, start: usize) -> usize {
        let texts = |row: usize| {
            self.rows[row].1.iter().map(|cell| cell.cell().text()).filter(|text| !text.is_empty())
        };
        let has_key = |row: usize| texts(row).any(|text| names::key(&text).is_some());
        let is_units = |row: usize| {
            let repeats = texts(row).zip(texts(row).skip(1)).any(|(a, b)| a == b);
            repeats
                || texts(row).all(|text| text.starts_with(['(', '[']))
                || (has_key(row - 1) && !has_key(row))
        };
        let has_names_above =
            start >= 2 && texts(start - 2).count() >= texts(start - 1).count().max(2);
        if has_names_above && is_units(start - 1) { start - 2 } else { start - 1 }
    }

    /// The first row of data, and whether a header is above it.
    fn first_data_row(
        &self,
        grid: &[Vec<Option<Kind>>],
        header: Option<bool>,
        by_spaces: bool,
    ) -> Result<(usize, bool), Error> {
        let is_value = |kind: &Option<Kind>| matches!(kind, Some(Kind::Number | Kind::Date));
        let with_values: Vec<_> =
            grid.iter().filter(|row| row.iter().any(is_value)).cloned().collect();
        let profile = majority_kinds(&with_values[with_values.len() / 2..]);
        // How many cells fit the later rows' values, and how many are something else.
        let fit = |row: &[Option<Kind>]| {
            let cells =
                row.iter().zip(&profile).filter(|(own, usual)| own.is_some() && is_value(usual));
            cells.fold(
                (0, 0),
                |(good, bad), (own, usual)| {
                    if own == usual { (good + 1, bad) } else { (good, bad + 1) }
                },
            )
        };
        let is_heading = |row: usize| {
            let (good, bad) = fit(&grid[row]);
            good == 0 && bad > 0 && 2 * bad >= profile.iter().filter(|kind| is_value(kind)).count()
        };
        // A title may hold a number too, but it is narrower than the header below it.
        let filled = |row: usize| grid[row].iter().flatten().count();
        let is_title = |row: usize| {
            (row + 1..grid.len().min(row + 8))
                .any(|below| is_heading(below) && filled(below) > filled(row))
        };
        let Some(mut start) =
            (0..grid.len()).find(|&row| matches!(fit(&grid[row]), (1.., 0)) && !is_title(row))
        else {
            let problem = "no row of numbers was found";
            return Err(self.rows.last().map_or(
                Error::new("the table is empty")
                    .remedy("check the file, or give {separator} and {decimal}"),
                |row| Error::new(problem).at(row.0),
            ));
        };
        // Rows just above that are partly numbers are data with a fault in them, or a numeric header.
        while start > 0 && fit(&grid[start - 1]).0 > 0 && grid[start - 1].len() >= grid[start].len()
        {
            start -= 1;
        }
        let spans = |row: usize| {
            grid[row].iter().flatten().count() > 1
                || profile.len() == 1
                || grid[start].iter().flatten().count() <= 2
                    && is_heading(row)
                    && grid[row].len() >= grid[start].len()
        };
        Ok(match header {
            Some(false) => (start, false),
            // With spaces between cells, a title's words look like names. Only their number tells.
            None if by_spaces && start > 0 && grid[start - 1].len() != grid[start].len() => {
                (start, false)
            }
            _ if start > 0
                && spans(start - 1)
                && (is_heading(start - 1) || grid[start - 1].len() >= grid[start].len()) =>
            {
                (start, true)
            }
            _ if header == Some(true) || self.is_numeric_header(start)? => (start + 1, true),
            _ => (start, false),
        })
    }

    /// Whether a row of numbers names the columns, as `,0,1,2` or `id,2001,2002` do.
    fn is_numeric_header(&self, row: usize) -> Result<bool, Error> {
        let (line, cells) = &self.rows[row];
        let later = &self.rows[row + 1..];
        let numbers = |cells: &[Kept]| {
            cells.iter().filter_map(|cell| cell.cell().number()).collect::<Vec<f64>>()
        };
        let own = numbers(cells);
        let front = cells.iter().take_while(|cell| cell.cell().number().is_none()).count();
        let falls = front > 0 && own.is_sorted_by(|a, b| a > b);
        if later.is_empty() || own.is_empty() || !(falls || own.is_sorted_by(|a, b| a < b)) {
            return Ok(false);
        }
        let has_corner = |cell: &Kept| names::key(&cell.cell().text()).is_some();
        let says_missing = |cell: &Kept| !cell.cell().is_blank() && cell.cell().kind().is_none();
        if cells[..front].iter().any(says_missing) {
            return Ok(false);
        }
        if front > 0
            && cells[..front].iter().all(has_corner)
            && later.iter().all(|(_, row)| row.first().is_some_and(|cell| !cell.cell().is_blank()))
        {
            return Ok(true);
        }
        let is_even = |values: &[f64]| {
            values
                .windows(3)
                .all(|v| (v[2] - 2.0 * v[1] + v[0]).abs() <= 1e-3 * (v[1] - v[0]).abs())
        };
        let counts_from = |first: i64| {
            (first..)
                .zip(&cells[front..])
                .all(|(count, cell)| cell.cell().text() == count.to_string())
        };
        if own.len() >= 2 && (1800.0..2200.0).contains(&own[0]) && counts_from(own[0] as i64) {
            return Ok(true);
        }
        let counts = counts_from(0) || counts_from(1);
        let others: Vec<f64> = later.iter().flat_map(|(_, row)| numbers(row)).collect();
        let mostly_fractions =
            3 * others.iter().filter(|value| value.fract() != 0.0).count() > 2 * others.len();
        let is_key = |cell: &Kept| cell.cell().kind() == Some(Kind::Text) && has_corner(cell);
        let whole_above_fractions = front > 0
            && own.len() >= 3
            && mostly_fractions
            && own.iter().all(|value| value.fract() == 0.0);
        if whole_above_fractions || cells.last().is_some_and(is_key) {
            return Ok(true);
        }
        if counts && (mostly_fractions || own.len() >= 16) && later.len() > 1 {
            return Ok(true);
        }
        if own.len() >= 5
            && later.len() >= 4
            && is_even(&own)
            && !later.iter().any(|(_, row)| is_even(&numbers(row)))
        {
            return Err(Error::new("this row of evenly spaced numbers may be times or data")
                .remedy("pass {header=true} or {header=false}")
                .at(*line));
        }
        Ok(false)
    }

    fn decimal(
        &self,
        start: usize,
        kinds: &[Kind],
        separator: Option<u8>,
    ) -> Result<Option<Decimal>, Error> {
        // Cells that are numbers under one mark alone; a cell like 1,234 that is one under both;
        // and the columns that hold such cells, and those that hold bare digits.
        let mut votes = [0, 0];
        let mut unclear = None;
        let mut seen = vec![[false; 2]; kinds.len()];
        for (line, row) in &self.rows[start..] {
            for (column, cell) in
                row.iter().enumerate().filter(|(column, _)| kinds[*column] == Kind::Number)
            {
                let Cell::Text(text) = cell.cell() else { continue };
                match [Decimal::Point, Decimal::Comma]
                    .map(|mark| number::parse(text, mark).filter(|value| !value.is_nan()))
                {
                    [Some(_), None] => votes[0] += 1,
                    [None, Some(_)] => votes[1] += 1,
                    [Some(a), Some(b)] if a != b => {
                        seen[column][0] = true;
                        unclear.get_or_insert((*line, column, text));
                    }
                    [Some(value), Some(_)] => seen[column][1] |= value.abs() >= 100.0,
                    [None, None] => {}
                }
            }
        }
        if votes != [0, 0] {
            return Ok(Some(if votes[0] >= votes[1] { Decimal::Point } else { Decimal::Comma }));
        }
        let Some((line, column, text)) = unclear else { return Ok(None) };
        // Beside bare hundreds, 1,234 may well be a thousand. Otherwise go by the separator.
        let mixed = seen.contains(&[true, true]);
        let comma = text.contains(&b',');
        match (comma, separator) {
            (false, Some(b',')) => Ok(Some(Decimal::Point)),
            (true, Some(b';')) if !mixed => Ok(Some(Decimal::Comma)),
            (false, other) if !mixed && other != Some(b';') => Ok(Some(Decimal::Point)),
            _ => {
                let problem = format!(
                    "{:?} may have a decimal mark or a thousands separator",
                    String::from_utf8_lossy(text)
                );
                Err(Error {
                    column: Some((column + 1).to_string()),
                    ..Error::new(problem).remedy("pass {decimal=point} or {decimal=comma}").at(line)
                })
            }
        }
    }
}

/// Each column's commonest kind, where any cell has one. Values win a tie with text.
fn majority_kinds(rows: &[Vec<Option<Kind>>]) -> Vec<Option<Kind>> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let commonest = |column: usize| {
        let count =
            |kind: &Kind| rows.iter().filter(|row| row.get(column) == Some(&Some(*kind))).count();
        [Kind::Text, Kind::Date, Kind::Number]
            .into_iter()
            .max_by_key(count)
            .filter(|kind| count(kind) > 0)
    };
    (0..width).map(commonest).collect()
}
