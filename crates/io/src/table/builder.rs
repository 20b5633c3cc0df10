//! Turns rows of cells into a table of numbers, as they stream past.

use super::column::{Column, Kind};
use super::head::{self, Cell, Head, Row};
use super::header::{self, Top};
use super::plain::PlainRows;
use super::{Cells, Origin, Table, layout};
use crate::options::counted;
use crate::words::Dictionary;
use crate::{Dataset, Decimal, Error, ReadOptions, number};
use sigmoments_run::{Run, limits};

/// About how many operations it takes to read a byte of plain text.
const BYTE_COST: f64 = 10.0;

/// The rows that were passed over, by their kind.
#[derive(Default)]
struct PassedOver {
    titles: usize,
    empty: usize,
    comments: usize,
    headers: usize,
    /// The line at which another table begins.
    next_table: Option<u64>,
}

pub(crate) struct Builder<'a> {
    options: &'a ReadOptions,
    separator: Option<u8>,
    /// The first rows, until there are enough to decide how to read them.
    head: Option<Head>,
    /// The lines among those that hold one empty cell. In a table of one column they are gaps.
    gaps: Vec<u64>,
    decimal: Option<Decimal>,
    /// The last row of the header, as it is written.
    header: Option<Vec<String>>,
    /// Rows of one text cell. They are footnotes if no data follows.
    held: Vec<Row>,
    passed_over: PassedOver,
    columns: Vec<Column>,
    dictionaries: Vec<Dictionary>,
    cells: Vec<f64>,
    ends: Vec<usize>,
    lines: Vec<u64>,
}

impl<'a> Builder<'a> {
    /// `separator` is that of a text file.
    pub fn new(options: &'a ReadOptions, separator: Option<u8>) -> Self {
        Self {
            options,
            separator,
            head: Some(Head::default()),
            gaps: Vec::new(),
            decimal: None,
            header: None,
            held: Vec::new(),
            passed_over: PassedOver::default(),
            columns: Vec::new(),
            dictionaries: Vec::new(),
            cells: Vec::new(),
            ends: Vec::new(),
            lines: Vec::new(),
        }
    }

    #[inline]
    pub fn push<'c>(
        &mut self,
        line: u64,
        cells: impl ExactSizeIterator<Item = Cell<'c>> + Clone,
    ) -> Result<(), Error> {
        if self.is_routine()
            && cells.len() == self.columns.len()
            && self.append_plain(cells.clone())
        {
            return self.end_row(line);
        }
        // A marker that is a word must not make its column look like text.
        let options = self.options;
        let unmarked = cells.map(|cell| match cell {
            Cell::Text(text) if options.marks_missing(text) && cell.number().is_none() => {
                Cell::Text(b"NaN")
            }
            other => other,
        });
        self.push_unusual(line, &unmarked.collect::<Vec<_>>())
    }

    fn is_routine(&self) -> bool {
        self.head.is_none() && self.held.is_empty() && self.decimal != Some(Decimal::Comma)
    }

    /// Appends `pieces` of text, each of whole lines without quotes, for as long as they are plain.
    /// The first stands at `line`, which moves on. Returns how many were appended.
    pub fn push_plain(&mut self, line: &mut usize, pieces: &[&[u8]]) -> Result<usize, Error> {
        let is_settled = self.is_routine()
            && self.decimal.is_some()
            && self.columns.iter().all(|column| column.used)
            && self.columns.iter().any(|column| column.kind == Kind::Number);
        let (Some(separator), Some(first), true) = (self.separator, pieces.first(), is_settled)
        else {
            return Ok(0);
        };
        let cost = BYTE_COST * first.len() as f64;
        let columns = &self.columns;
        let read =
            |piece: usize| Ok::<_, Error>(PlainRows::read(pieces[piece], separator, columns));
        let all = Run::default().map("reading", pieces.len(), cost, read)?;

        let width = columns.len();
        let mut appended = 0;
        for PlainRows { mut cells, dictionaries } in all.into_iter().map_while(|rows| rows) {
            for column in (0..width).filter(|&column| columns[column].kind != Kind::Number) {
                let places = self.dictionaries[column].places_of(&dictionaries[column]);
                let words = cells.iter_mut().skip(column).step_by(width);
                words.for_each(|word| *word = places[*word as usize]);
            }
            let start = self.cells.len();
            let rows = cells.len() / width;
            limits::fit::<f64>(
                (start + cells.len()) as f64,
                || "the table".into(),
                "split the file",
            )?;
            self.cells.extend_from_slice(&cells);
            self.ends.extend((1..rows + 1).map(|row| start + row * width));
            self.lines.extend((*line..*line + rows).map(|line| line as u64));
            *line += rows;
            appended += 1;
        }
        Ok(appended)
    }

    /// Appends a row in which every column of numbers has a plain one, as nearly all rows do.
    #[inline]
    fn append_plain<'c>(&mut self, cells: impl Iterator<Item = Cell<'c>> + Clone) -> bool {
        let start = self.cells.len();
        let mut numbers = 0;
        for (cell, column) in cells.clone().zip(&self.columns) {
            let value = match (column.kind, cell) {
                (Kind::Number, Cell::Text(text))
                    if self.decimal.is_some() || !text.contains(&b'.') =>
                {
                    numbers += 1;
                    fast_float2::parse(text).unwrap_or(f64::NAN)
                }
                (Kind::Text | Kind::Date, Cell::Text([_, ..])) => 0.0,
                _ => f64::NAN,
            };
            if !value.is_finite() || !column.used {
                numbers = 0;
                break;
            }
            self.cells.push(value);
        }
        if numbers == 0 {
            self.cells.truncate(start);
            return false;
        }
        for (index, cell) in cells.enumerate().filter(|_| numbers < self.columns.len()) {
            if let (Kind::Text | Kind::Date, Cell::Text(text)) = (self.columns[index].kind, cell) {
                self.cells[start + index] = self.dictionaries[index].place(text) as f64;
            }
        }
        true
    }

    fn push_unusual(&mut self, line: u64, cells: &[Cell<'_>]) -> Result<(), Error> {
        if self.passed_over.next_table.is_some() {
            return Ok(());
        }
        let mut filled = cells.iter().filter(|cell| !cell.is_blank());
        let Some(first) = filled.next() else { return self.push_blank(line, cells) };
        if self.options.header_row.is_some_and(|header| line < header) {
            self.passed_over.titles += 1;
            return Ok(());
        }
        if let Some(head) = &mut self.head {
            head.push(Row::new(line, cells.iter().copied()));
            return if head.is_full() { self.settle() } else { Ok(()) };
        }
        // A spreadsheet's #DIV/0! is no comment, and fails like any other text.
        if matches!(first, Cell::Text([b'#', b' ' | b'#', ..] | [b'#']))
            && self.columns[0].kind != Kind::Text
        {
            self.passed_over.comments += 1;
            return Ok(());
        }
        let is_wordy = first.kind() == Some(Kind::Text)
            && cells.iter().all(|cell| !head::is_value(&cell.kind()));
        if is_wordy
            && filled.next().is_none()
            && self.columns.len() > 1
            && !self.repeats_header(cells)
        {
            self.held.push(Row::new(line, cells.iter().copied()));
            return Ok(());
        }
        if let (true, Some(title)) = (is_wordy, self.held.first()) {
            // A title and then a row of names. The held rows stay, which keeps later ones off the fast path.
            self.passed_over.next_table = Some(title.line);
            return Ok(());
        }
        for row in std::mem::take(&mut self.held) {
            self.append(row.line, row.iter())?;
        }
        if is_wordy && self.repeats_header(cells) {
            self.passed_over.headers += 1;
            return Ok(());
        }
        self.append(line, cells.iter().copied())
    }

    fn repeats_header(&self, cells: &[Cell<'_>]) -> bool {
        self.header
            .as_ref()
            .is_some_and(|header| cells.iter().zip(header).all(|(cell, name)| cell.text() == *name))
    }

    fn push_blank(&mut self, line: u64, cells: &[Cell<'_>]) -> Result<(), Error> {
        // An empty line has no cell at all. This is how programs write a missing value on its own.
        let is_one_cell = cells == [Cell::Text(b"")] && self.separator.is_some();
        match &self.head {
            Some(_) if is_one_cell => self.gaps.push(line),
            None if is_one_cell && self.columns.len() == 1 => {
                return self.append(line, cells.iter().copied());
            }
            _ => self.passed_over.empty += usize::from(!cells.is_empty()),
        }
        Ok(())
    }

    /// Decides from the first rows how to read the table, and reads those.
    fn settle(&mut self) -> Result<(), Error> {
        let Some(Head { rows, .. }) = self.head.take() else { return Ok(()) };
        let top = header::find(&rows, self.options, self.separator == Some(b' '))?;
        let data = &rows[top.start..];
        self.passed_over.titles += top.start - top.header.len();
        self.header = top.header.clone().next().map(|row| rows[row].texts());
        self.columns = Column::named(names(&rows, &top, self.separator.is_some()));

        let kinds = head::column_kinds(&data.iter().collect::<Vec<_>>());
        let named = self.columns.len();
        self.columns.resize_with(named.max(kinds.len()), Column::default);
        for (place, (column, kind)) in self.columns.iter_mut().zip(kinds).enumerate() {
            let first: Vec<f64> =
                data.iter().filter_map(|row| row.cells.get(place)?.cell().number()).collect();
            column.kind = match kind.unwrap_or_default() {
                Kind::Number if column.holds_names(place, &first, self.options) => Kind::Text,
                kind => kind,
            };
        }
        let kinds: Vec<Kind> = self.columns.iter().map(|column| column.kind).collect();
        self.decimal = match self.options.decimal {
            None => head::decimal_mark(data, &kinds, self.separator)?,
            given => given,
        };
        if self.has_fixed_width() {
            self.columns.truncate(named);
        }
        self.dictionaries.resize_with(self.columns.len(), Dictionary::default);

        let first_line = top.start.checked_sub(1).map_or(0, |above| rows[above].line);
        let mut gaps =
            std::mem::take(&mut self.gaps).into_iter().filter(|&line| line > first_line).peekable();
        for row in data {
            while let Some(line) = gaps.next_if(|&line| line < row.line) {
                self.push_blank(line, &[Cell::Text(b"")])?;
            }
            self.push_unusual(row.line, &row.iter().collect::<Vec<_>>())?;
        }
        gaps.try_for_each(|line| self.push_blank(line, &[Cell::Text(b"")]))
    }

    /// In text under a header, a row with more cells has a separator inside one of them.
    fn has_fixed_width(&self) -> bool {
        self.header.is_some() && self.separator.is_some()
    }

    fn append<'c>(
        &mut self,
        line: u64,
        cells: impl Iterator<Item = Cell<'c>>,
    ) -> Result<(), Error> {
        for (index, cell) in cells.enumerate() {
            if index >= self.columns.len() && self.has_fixed_width() {
                if cell.is_blank() {
                    continue;
                }
                let problem = "this row has more cells than the header; name every column, and quote cells that hold the separator";
                return Err(Error {
                    column: Some((index + 1).to_string()),
                    ..Error::new(problem).at(line)
                });
            }
            if index >= self.columns.len() {
                self.columns.push(Column::default());
                self.dictionaries.push(Dictionary::default());
            }
            let column = &mut self.columns[index];
            let value = match (column.kind, cell) {
                (_, Cell::Uncomputed) => {
                    column.uncomputed.push(line);
                    None
                }
                _ if cell.is_blank() => None,
                (Kind::Number, _) => number(cell, &mut self.decimal).or_else(|| {
                    if cell.kind().is_some() {
                        column.fault.get_or_insert_with(|| (line, cell.text()));
                    }
                    None
                }),
                (_, Cell::Text(text)) => Some(self.dictionaries[index].place(text) as f64),
                (_, Cell::Number(_)) => {
                    Some(self.dictionaries[index].place(cell.text().as_bytes()) as f64)
                }
            };
            let value = value.unwrap_or(f64::NAN);
            column.used |=
                !value.is_nan() || column.fault.is_some() || !column.uncomputed.is_empty();
            self.cells.push(value);
        }
        self.end_row(line)
    }

    #[inline]
    fn end_row(&mut self, line: u64) -> Result<(), Error> {
        limits::fit::<f64>(self.cells.len() as f64, || "the table".into(), "split the file")?;
        self.ends.push(self.cells.len());
        self.lines.push(line);
        Ok(())
    }

    /// `source` says in a few words what was read.
    pub fn finish(mut self, source: String, origin: Origin) -> Result<Dataset, Error> {
        self.settle()?;
        if self.ends.is_empty() {
            return Err(Error::new("the table has a header and no rows"));
        }
        let notes = [source].into_iter().chain(self.notes()).collect();
        let cells = Cells::ByRow { cells: self.cells, ends: self.ends, lines: self.lines };
        let mut table = Table { columns: self.columns, has_header: self.header.is_some(), cells };
        for (column, dictionary) in self.dictionaries.into_iter().enumerate() {
            if table.columns[column].kind != Kind::Number {
                table.set_words(column, dictionary.into_words(), self.options);
            }
        }
        layout::read(&table, self.options, origin, notes)
    }

    fn notes(&self) -> Vec<String> {
        let PassedOver { titles, empty, comments, headers, next_table } = self.passed_over;
        let counts = [
            (titles, "title row"),
            (empty, "empty row"),
            (comments, "comment"),
            (headers, "repeated header"),
        ];
        let some = counts.into_iter().filter(|&(count, _)| count > 0);
        let mut notes: Vec<String> =
            some.map(|(count, what)| format!("{} passed over", counted(count, what))).collect();
        notes.extend((self.decimal == Some(Decimal::Comma)).then(|| "decimal commas".into()));
        notes.extend(match (next_table, self.held.first()) {
            (Some(line), _) => Some(format!("a second table, from line {line} on, passed over")),
            (_, Some(note)) => Some(format!("notes from line {} on passed over", note.line)),
            _ => None,
        });
        notes
    }
}

/// Each column's name, as a list of levels.
fn names(rows: &[Row], top: &Top, is_text: bool) -> Vec<Vec<String>> {
    let levels: Vec<Vec<String>> = rows[top.header.clone()].iter().map(Row::texts).collect();
    let data = &rows[top.start..];
    match &levels[..] {
        [] => Vec::new(),
        [names] => {
            // R writes no name above its row names.
            let has_one_more = |row: &Row| row.cells.len() == names.len() + 1;
            let fills_the_last = |row: &Row| row.iter().last().is_some_and(|cell| !cell.is_blank());
            let firsts: std::collections::HashSet<String> =
                data.iter().map(|row| row.cells[0].cell().text()).collect();
            let has_row_names =
                is_text && data.iter().all(has_one_more) && data.iter().any(fills_the_last);
            let is_numbered = data
                .iter()
                .zip(1..)
                .all(|(row, number)| row.cells[0].cell().text() == number.to_string());
            let are_names = is_numbered
                || (firsts.len() == data.len()
                    && data.iter().all(|row| row.kinds[0] != Some(Kind::Number)));
            let unnamed = (has_row_names && are_names && data.len() > 1).then(String::new);
            unnamed.into_iter().chain(names.iter().cloned()).map(|name| vec![name]).collect()
        }
        [levels @ .., index] => {
            let of_column = |column: usize| match column {
                0 => vec![index[0].clone()],
                _ => levels.iter().map(|level| level[column].clone()).collect(),
            };
            (0..index.len()).map(of_column).collect()
        }
    }
}

/// A finite number, or NaN for a missing one. The first cell that shows a decimal mark settles it.
fn number(cell: Cell<'_>, decimal: &mut Option<Decimal>) -> Option<f64> {
    let Cell::Text(text) = cell else { return cell.number() };
    let under = |mark| number::parse(text.trim_ascii(), mark);
    let value = match *decimal {
        Some(mark) => under(mark),
        None if !text.iter().any(|byte| b".,".contains(byte)) => under(Decimal::Point),
        None => {
            let (mark, value) = match (under(Decimal::Point), under(Decimal::Comma)) {
                (None, Some(value)) => (Decimal::Comma, value),
                (Some(value), _) if text.contains(&b'.') => (Decimal::Point, value),
                _ => return None,
            };
            *decimal = Some(mark);
            Some(value)
        }
    };
    value.filter(|value| !value.is_infinite())
}
