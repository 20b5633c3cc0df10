//! Turns rows of cells into a table of numbers, as they stream past.

use super::head::{Head, Kept};
use super::{Cell, Column, Kind, Table, layout};
use crate::date::{self, Moment};
use crate::{Dataset, Decimal, Error, ReadOptions, number};
use sigmoments_run::limits;

pub(crate) struct Builder<'a> {
    options: &'a ReadOptions,
    separator: Option<u8>,
    label_first: bool,
    /// The first rows, until there are enough to decide how to read them.
    head: Option<Head>,
    decimal: Option<Decimal>,
    /// Rows of one text cell. They are footnotes if no data follows.
    held: Vec<(u64, Vec<Kept>)>,
    table: Table,
    notes: Vec<String>,
}

impl<'a> Builder<'a> {
    /// `separator` is that of a text file. A source that has its own header gives it as line 0.
    pub fn new(options: &'a ReadOptions, separator: Option<u8>, label_first: bool) -> Self {
        let head = Some(Head::default());
        let table = Table::default();
        Self {
            options,
            separator,
            label_first,
            head,
            decimal: None,
            held: Vec::new(),
            table,
            notes: Vec::new(),
        }
    }

    pub fn push<'c>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = Cell<'c>> + Clone,
    ) -> Result<(), Error> {
        let mut filled = cells.clone().filter(|cell| !cell.is_blank());
        let Some(first) =
            filled.next().or((line == 0 && cells.clone().next().is_some()).then_some(Cell::Empty))
        else {
            return Ok(());
        };
        // A comment. A spreadsheet's #DIV/0! is not one, and fails like any other text.
        let is_comment = matches!(first, Cell::Text([b'#', b' ' | b'#', ..] | [b'#']));
        if is_comment && self.head.is_none() && self.table.columns[0].kind != Kind::Text {
            return Ok(());
        }
        if let Some(head) = &mut self.head {
            head.cells += cells.clone().count();
            head.rows.push((line, cells.map(Kept::new).collect()));
            return if head.is_full() { self.settle() } else { Ok(()) };
        }
        if filled.next().is_none()
            && first.kind() == Some(Kind::Text)
            && self.table.columns.len() > 1
        {
            self.held.push((line, cells.map(Kept::new).collect()));
            return Ok(());
        }
        for (line, row) in std::mem::take(&mut self.held) {
            self.append(line, row.iter().map(Kept::cell))?;
        }
        let is_name = |(cell, column): (Cell<'_>, &Column)| matches!(cell, Cell::Text(text) if text.trim_ascii().iter().copied().eq(column.name.bytes()));
        let repeats_header = self.table.has_header
            && self.separator.is_some()
            && cells.clone().zip(&self.table.columns).all(is_name);
        if repeats_header && first.kind() == Some(Kind::Text) {
            Ok(())
        } else {
            self.append(line, cells)
        }
    }

    fn settle(&mut self) -> Result<(), Error> {
        let Some(head) = self.head.take() else { return Ok(()) };
        let reading = head.reading(self.options, self.separator)?;
        (self.decimal, self.table.has_header) = (reading.decimal, reading.names.is_some());
        let titles = reading.start - usize::from(self.table.has_header);
        self.notes.extend((titles > 0).then(|| {
            format!("{titles} title row{} passed over", if titles == 1 { "" } else { "s" })
        }));
        let mut names = reading.names.into_iter().flatten();
        self.table.columns.extend(reading.kinds.into_iter().map(|kind| Column {
            name: names.next().unwrap_or_default(),
            kind,
            ..Column::default()
        }));
        if let Some(header) = reading.header.filter(|_| self.separator.is_some()) {
            let (line, header) = &head.rows[header];
            self.table.columns.truncate(header.len());
            if let Some(column) = header.iter().position(
                |cell| matches!(cell, Kept::Text(text) if std::str::from_utf8(text).is_err()),
            ) {
                return Err(not_utf8(&self.table, *line, column));
            }
        }
        head.rows[reading.start..]
            .iter()
            .try_for_each(|(line, row)| self.push(*line, row.iter().map(Kept::cell)))
    }

    fn append<'c>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = Cell<'c>>,
    ) -> Result<(), Error> {
        let row = self.table.rows();
        for (index, cell) in cells.enumerate() {
            if index >= self.table.columns.len() {
                if self.table.has_header && self.separator.is_some() {
                    if cell.is_blank() {
                        continue;
                    }
                    return Err(self.table.error(line, index, "this row has more cells than the header; name every column, and quote cells that hold the separator"));
                }
                self.table.columns.push(Column::default());
            }
            let column = &mut self.table.columns[index];
            // Nearly every cell is a plain number.
            if let (Kind::Number, Cell::Text(text), Some(Decimal::Point)) =
                (column.kind, cell, self.decimal)
                && let Ok(value) = fast_float2::parse::<f64, _>(text)
                && value.is_finite()
            {
                column.used = true;
                self.table.cells.push(value);
                continue;
            }
            let value = match column.kind {
                Kind::Number => number(cell, &mut self.decimal),
                Kind::Date => moment(cell).map(|moment| column.store_date(row, moment)),
                Kind::Text => match column.code(cell) {
                    None => return Err(not_utf8(&self.table, line, index)),
                    code => code,
                },
            };
            if value.is_none() && cell.kind().is_some() {
                column.fault.get_or_insert_with(|| (line, cell.text()));
            }
            let value = value.unwrap_or(f64::NAN);
            column.used |= !value.is_nan() || column.fault.is_some();
            self.table.cells.push(value);
        }
        limits::fit::<f64>(self.table.cells.len() as f64, || "the table".into(), "split the file")?;
        self.table.ends.push(self.table.cells.len());
        self.table.lines.push(line);
        Ok(())
    }

    /// `source` says in a few words what was read.
    pub fn finish(mut self, source: String) -> Result<Dataset, Error> {
        self.settle()?;
        if self.table.rows() == 0 {
            return Err(Error::new("the table has a header and no rows"));
        }
        self.notes.insert(0, source);
        self.notes.extend((self.decimal == Some(Decimal::Comma)).then(|| "decimal commas".into()));
        self.notes.extend(
            self.held.first().map(|(line, _)| format!("notes from line {line} on passed over")),
        );
        layout::read(&self.table, self.options, self.label_first, self.notes)
    }
}

fn not_utf8(table: &Table, line: u64, column: usize) -> Error {
    table.error(line, column, "the text's encoding is not UTF-8; save the file as UTF-8")
}

/// A finite number, or NaN for a missing one. The first cell that shows a decimal mark settles it.
#[inline]
fn number(cell: Cell<'_>, decimal: &mut Option<Decimal>) -> Option<f64> {
    let value = match (cell, *decimal) {
        (Cell::Number(value), _) => Some(value),
        (Cell::Integer(value), _) => Some(value as f64),
        (Cell::Text(text), Some(mark)) => number::parse(text.trim_ascii(), mark),
        (Cell::Text(text), None) if !text.iter().any(|byte| b".,".contains(byte)) => {
            number::parse(text.trim_ascii(), Decimal::Point)
        }
        (Cell::Text(text), None) => match [Decimal::Point, Decimal::Comma]
            .map(|mark| number::parse(text.trim_ascii(), mark))
        {
            [None, Some(value)] => decimal.replace(Decimal::Comma).map_or(Some(value), |_| None),
            [Some(value), _] if !text.contains(&b',') || text.contains(&b'.') => {
                decimal.replace(Decimal::Point).map_or(Some(value), |_| None)
            }
            _ => None,
        },
        (Cell::Empty | Cell::Date(_), _) => None,
    };
    value.filter(|value| !value.is_infinite())
}

fn moment(cell: Cell<'_>) -> Option<Moment> {
    match cell {
        Cell::Date(days) if days.is_finite() => Some(Moment::certain(days)),
        Cell::Text(text) => date::parse(std::str::from_utf8(text.trim_ascii()).ok()?),
        _ => None,
    }
}

impl Column {
    /// Keeps the day-first reading, and returns the month-first one.
    fn store_date(&mut self, row: usize, moment: Moment) -> f64 {
        self.day_first.resize(row, f64::NAN);
        self.day_first.push(moment.day_first);
        self.used = true;
        moment.month_first
    }

    /// The number of a cell's word, NaN for a blank, or `None` if it is not UTF-8.
    fn code(&mut self, cell: Cell<'_>) -> Option<f64> {
        let spelled;
        let text = match cell {
            Cell::Text(text) => text.trim_ascii(),
            _ if cell.kind().is_none() => b"",
            _ => {
                spelled = cell.text();
                spelled.as_bytes()
            }
        };
        if text.is_empty() {
            return Some(f64::NAN);
        }
        // A path's rows usually follow each other, so try the newest word before hashing.
        if self.words.last().is_some_and(|newest| newest.bytes().eq(text.iter().copied())) {
            return Some((self.words.len() - 1) as f64);
        }
        if let Some(&code) = self.codes.get(text) {
            return Some(code as f64);
        }
        // Two spellings of one word, such as 2 and 2.0, share a code.
        let word = number::canonical_label(std::str::from_utf8(text).ok()?.trim());
        let code = *self.codes.entry(word.clone().into_bytes()).or_insert(self.words.len());
        self.words.extend((code == self.words.len()).then_some(word));
        self.codes.insert(text.to_vec(), code);
        Some(code as f64)
    }
}
