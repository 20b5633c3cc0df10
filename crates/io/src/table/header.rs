//! Finding a table's header among its titles, units and data.

use super::column::Kind;
use super::head::{Cell, Row, column_kinds, is_value};
use super::names;
use crate::options::same_name;
use crate::{Error, ReadOptions};
use std::ops::Range;

/// A title that holds a number lies at most this many rows above the header, unless the table below
/// that header is the longer one.
const TITLE_REACH: usize = 8;
/// The most rows of units or of further names under a header that was pointed out.
const MOST_UNIT_ROWS: usize = 3;
/// The numbers that name a run of years.
const YEARS: Range<f64> = 1800.0..2200.0;
/// A row that counts 0, 1, 2, … this far is no data, even among whole numbers.
const LONG_COUNT: usize = 16;
/// The fewest numbers, and rows below them, for which even spacing is a sign of times.
const EVEN_RUN: usize = 5;
/// Times that were printed with few digits are even to within this share of a gap.
const EVENNESS: f64 = 1e-3;

/// Where a table begins.
pub(super) struct Top {
    /// The rows of the header, which may be none.
    pub header: Range<usize>,
    /// The first row of data.
    pub start: usize,
}

/// A table's first rows, with the kinds that its later ones have.
struct Rows<'a> {
    rows: &'a [Row],
    usual: Vec<Option<Kind>>,
}

/// How many of a row's cells are of their column's kind of value, and how many are something else.
#[derive(Clone, Copy, PartialEq)]
struct Fit {
    good: usize,
    bad: usize,
}

pub(super) fn find(rows: &[Row], options: &ReadOptions, by_spaces: bool) -> Result<Top, Error> {
    let with_values: Vec<&Row> = rows.iter().filter(|row| row.has_values()).collect();
    let rows = Rows { rows, usual: column_kinds(&with_values[with_values.len() / 2..]) };
    if let Some(line) = options.header_row {
        // The rows above it were never kept.
        return match rows.rows.first() {
            Some(row) if row.line == line => Ok(rows.below(0)),
            _ => Err(Error::new("this line is empty")
                .remedy("give the header's line as {header_row}")
                .at(line)),
        };
    }
    let found = rows.by_their_look(options.header, by_spaces);
    // Columns that were asked for by name point their header out.
    let has_all = |row: usize| {
        let texts = rows.rows[row].texts();
        options.columns.iter().all(|wanted| texts.iter().any(|text| same_name(text, wanted)))
    };
    let by_name = options.columns.iter().any(|wanted| wanted.trim().parse::<f64>().is_err());
    if by_name
        && options.header != Some(false)
        && !found.as_ref().is_ok_and(|top| top.header.clone().any(has_all))
    {
        let is_header = |&row: &usize| !rows.rows[row].has_values() && has_all(row);
        if let Some(row) = (0..rows.rows.len()).find(is_header) {
            return Ok(rows.below(row));
        }
    }
    found
}

impl Rows<'_> {
    fn fit(&self, row: usize) -> Fit {
        let cells = self.rows[row].kinds.iter().zip(&self.usual);
        let judged = cells.filter(|(own, usual)| own.is_some() && is_value(usual));
        let good = judged.clone().filter(|(own, usual)| own == usual).count();
        Fit { good, bad: judged.count() - good }
    }

    fn width(&self, row: usize) -> usize {
        self.rows[row].cells.len()
    }

    /// Whether the row has text above at least half the columns of values, and no value.
    fn is_heading(&self, row: usize) -> bool {
        let Fit { good, bad } = self.fit(row);
        good == 0 && bad > 0 && 2 * bad >= self.usual.iter().filter(|kind| is_value(kind)).count()
    }

    /// A title may hold a number too, but it is narrower than the header below it.
    fn is_title(&self, row: usize) -> bool {
        let with_values = |rows: &[Row]| rows.iter().filter(|row| row.has_values()).count();
        (row + 1..self.rows.len()).any(|below| {
            let (before, after) = self.rows.split_at(below);
            self.rows[below].filled() > self.rows[row].filled()
                && self.is_heading(below)
                && (below < row + TITLE_REACH || with_values(after) > with_values(before))
        })
    }

    /// Whether the row just above the data is data too: with a fault in it, or with all its values missing.
    fn belongs_to_the_data(&self, row: usize) -> bool {
        let fit = self.fit(row);
        let says_missing =
            self.rows[row].iter().any(|cell| !cell.is_blank() && cell.kind().is_none());
        // Dashes without a date are a row of units.
        let is_dated =
            |(own, usual): (&Option<Kind>, _)| usual != &Some(Kind::Date) || own.is_some();
        let is_void = fit.bad == 0
            && self.rows[row].kinds.iter().zip(&self.usual).all(is_dated)
            && (says_missing || (0..row).any(|above| self.is_heading(above)));
        (fit.good > 0 || is_void) && self.width(row) >= self.width(row + 1)
    }

    /// The table whose header is known to be at `row`.
    fn below(&self, row: usize) -> Top {
        let is_units = |&below: &usize| !self.rows[below].has_values() && self.fit(below).bad > 0;
        let units = (row + 1..self.rows.len()).take_while(is_units).take(MOST_UNIT_ROWS).count();
        let start = row + 1 + units;
        self.of_pandas(start)
            .filter(|top| top.header.start == row)
            .unwrap_or(Top { header: row..row + 1, start })
    }

    /// pandas writes a row for each level of the columns' names, and then one that names only the index.
    fn of_pandas(&self, start: usize) -> Option<Top> {
        let index = start.checked_sub(1)?;
        let names_the_index =
            self.rows[index].filled() == 1 && self.rows[index].kinds[0] == Some(Kind::Text);
        let is_level = |&row: &usize| {
            self.width(row) == self.width(index)
                && self.is_heading(row)
                && self.rows[row].filled() > 1
        };
        let levels = (0..index).rev().take_while(is_level).count();
        (names_the_index && levels >= 2).then_some(Top { header: index - levels..start, start })
    }

    fn by_their_look(&self, header: Option<bool>, by_spaces: bool) -> Result<Top, Error> {
        let is_data = |&row: &usize| {
            matches!(self.fit(row), Fit { good: 1.., bad: 0 }) && !self.is_title(row)
        };
        let Some(mut start) = (0..self.rows.len()).find(is_data) else {
            let Some(last) = self.rows.last() else { return Err(Error::new("the table is empty")) };
            let error = Error::new("no row of numbers was found").at(last.line);
            return Err(error.remedy("check the file, or give {separator} and {decimal}"));
        };
        if let Some(top) = self.of_pandas(start).filter(|_| header != Some(false)) {
            return Ok(top);
        }
        while start > 0 && self.belongs_to_the_data(start - 1) {
            start -= 1;
        }
        let headerless = Top { header: start..start, start };
        // With spaces between cells, a title's words look like names. Only their number tells, or
        // that they name a key, as when R leaves out the name of the first column.
        let is_a_sentence = || {
            let names_a_key =
                self.rows[start - 1].texts().iter().any(|text| names::key(text).is_some());
            let lacks_one = names_a_key && self.width(start - 1) + 1 == self.width(start);
            by_spaces && self.width(start - 1) != self.width(start) && !lacks_one
        };
        Ok(match header {
            Some(false) => headerless,
            None if start > 0 && is_a_sentence() => headerless,
            _ if start > 0 && self.may_name(start - 1) => {
                let row = if self.is_units(start - 1) { start - 2 } else { start - 1 };
                Top { header: row..row + 1, start }
            }
            _ if header == Some(true) || self.is_numeric_header(start)? => {
                Top { header: start..start + 1, start: start + 1 }
            }
            _ => headerless,
        })
    }

    /// Whether the row could name the columns of the data below it.
    fn may_name(&self, row: usize) -> bool {
        let is_as_wide = self.width(row) >= self.width(row + 1);
        let names_a_narrow_table =
            self.rows[row + 1].filled() <= 2 && self.is_heading(row) && is_as_wide;
        let is_no_title =
            self.rows[row].filled() > 1 || self.usual.len() == 1 || names_a_narrow_table;
        is_no_title && (self.is_heading(row) || is_as_wide)
    }

    /// Whether the row holds units such as `(kg)`, under the real header.
    fn is_units(&self, row: usize) -> bool {
        let texts = |row: usize| {
            self.rows[row].texts().into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>()
        };
        let Some(above) = row.checked_sub(1).map(texts) else { return false };
        let own = texts(row);
        let has_key = |texts: &[String]| texts.iter().any(|text| names::key(text).is_some());
        let repeats = own.windows(2).any(|pair| pair[0] == pair[1]);
        let is_bracketed = own.iter().all(|text| text.starts_with(['(', '[']));
        above.len() >= own.len().max(2)
            && (repeats || is_bracketed || (has_key(&above) && !has_key(&own)))
    }

    /// Whether a row of numbers names the columns, as `,0,1,2` or `id,2001,2002` do.
    fn is_numeric_header(&self, index: usize) -> Result<bool, Error> {
        let row = &self.rows[index];
        let later = &self.rows[index + 1..];
        let own = row.numbers();
        let corner: Vec<Cell<'_>> = row.iter().take_while(|cell| cell.number().is_none()).collect();
        let is_ordered = own.is_sorted_by(|a, b| a < b)
            || (!corner.is_empty() && own.is_sorted_by(|a, b| a > b));
        let says_missing = corner.iter().any(|cell| !cell.is_blank() && cell.kind().is_none());
        if later.is_empty() || own.is_empty() || !is_ordered || says_missing {
            return Ok(false);
        }

        let is_key = |cell: &Cell<'_>| names::key(&cell.text()).is_some();
        let all_rows_are_named =
            later.iter().all(|row| row.iter().next().is_some_and(|cell| !cell.is_blank()));
        let has_keys_in_front =
            !corner.is_empty() && corner.iter().all(is_key) && all_rows_are_named;
        let ends_in_a_key =
            row.iter().last().is_some_and(|cell| cell.kind() == Some(Kind::Text) && is_key(&cell));
        let counts_from = |first: i64| {
            (first..)
                .zip(row.iter().skip(corner.len()))
                .all(|(count, cell)| cell.text() == count.to_string())
        };
        let are_years = own.len() >= 2 && YEARS.contains(&own[0]) && counts_from(own[0] as i64);
        let others: Vec<f64> = later.iter().flat_map(Row::numbers).collect();
        let above_fractions =
            3 * others.iter().filter(|value| value.fract() != 0.0).count() > 2 * others.len();
        let are_whole =
            !corner.is_empty() && own.len() >= 3 && own.iter().all(|value| value.fract() == 0.0);
        let counts = (counts_from(0) || counts_from(1)) && later.len() > 1;
        let stands_out =
            (above_fractions && (are_whole || counts)) || (counts && own.len() >= LONG_COUNT);
        if has_keys_in_front || ends_in_a_key || are_years || stands_out {
            return Ok(true);
        }

        let is_even = |values: &[f64]| {
            values
                .windows(3)
                .all(|v| (v[2] - 2.0 * v[1] + v[0]).abs() <= EVENNESS * (v[1] - v[0]).abs())
        };
        let alone_is_even = is_even(&own) && !later.iter().any(|row| is_even(&row.numbers()));
        if own.len() >= EVEN_RUN && later.len() + 1 >= EVEN_RUN && alone_is_even {
            let error =
                Error::new("this row of evenly spaced numbers may be times or data").at(row.line);
            return Err(error.remedy("pass {header=true} or {header=false}"));
        }
        Ok(false)
    }
}
