//! Tables whose columns come with their types: data frames, and Parquet.

use super::column::{Column, Kind, LARGEST_WHOLE};
use super::head::{Cell, ROWS_IN_A_HEAD, commonest};
use super::{Cells, Origin, Table, layout};
use crate::{Dataset, Decimal, Error, ReadOptions, number};
use foldhash::HashMap;
use sigmoments_path::Instant;

/// One column of a frame.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameColumn {
    /// Its name. Under a header of several levels, it has one for each.
    pub name: Vec<String>,
    /// Its cells.
    pub values: Values,
}

/// The cells of a column.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Numbers, of which NaN is missing.
    Numbers(Vec<f64>),
    /// Dates with their times of day.
    Dates(Vec<Option<Instant>>),
    /// Durations or times of day, each as the instant that long after 1970 began.
    Durations(Vec<Option<Instant>>),
    /// Text, which may spell numbers or dates.
    Words {
        /// Each cell's place in `words`.
        places: Vec<Option<u32>>,
        /// The distinct words.
        words: Vec<String>,
    },
    /// Cells of a type that is not read, such as lists. That is an error only if they are needed.
    Unreadable {
        /// The type's name.
        type_name: String,
        /// The number of cells.
        rows: usize,
    },
}

impl Values {
    /// Whole numbers. If any is too long for an `f64`, they are kept as words, so that ids stay apart.
    pub fn integers<I: Copy + Into<i128>>(values: impl Iterator<Item = Option<I>> + Clone) -> Self {
        let narrow = |value: I| i64::try_from(value.into()).unwrap_or(i64::MAX) as f64;
        let mut numbers = Vec::with_capacity(values.size_hint().0);
        values.clone().for_each(|value| numbers.push(value.map_or(f64::NAN, narrow)));
        if !numbers.iter().fold(false, |any, number| any | (number.abs() >= LARGEST_WHOLE)) {
            return Self::Numbers(numbers);
        }
        let mut words = Vec::new();
        let mut known = HashMap::default();
        let mut place = |value: I| {
            *known.entry(value.into()).or_insert_with_key(|value: &i128| {
                words.push(value.to_string());
                words.len() as u32 - 1
            })
        };
        let places = values.map(|value| value.map(&mut place)).collect();
        Self::Words { places, words }
    }

    /// The number of cells.
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(cells) => cells.len(),
            Self::Dates(cells) | Self::Durations(cells) => cells.len(),
            Self::Words { places, .. } => places.len(),
            Self::Unreadable { rows, .. } => *rows,
        }
    }
}

/// Reads a table that is already in memory, such as a data frame, by the rules for files.
pub fn read_frame(columns: Vec<FrameColumn>, options: &ReadOptions) -> Result<Dataset, Error> {
    crate::named("the table", read_one_frame(columns, "a table".into(), Origin::default(), options))
}

/// Reads several tables as a folder's files are read: each is one path, unless it has ids.
pub fn read_frames(frames: Vec<Vec<FrameColumn>>, options: &ReadOptions) -> Result<Dataset, Error> {
    let origin = Origin { is_one_of_many: true, ..Origin::default() };
    let read = |(index, columns): (usize, _)| {
        let dataset = read_one_frame(columns, "a table".into(), origin, options);
        Ok((index.to_string(), crate::named(format_args!("table {index}"), dataset)?))
    };
    let parts = frames.into_iter().enumerate().map(read).collect::<Result<Vec<_>, Error>>()?;
    let notes = vec![format!("a list of {}", crate::options::counted(parts.len(), "table"))];
    crate::named("the tables", Dataset::join(parts, notes))
}

/// `source` says in a few words what is read.
pub(crate) fn read_one_frame(
    frame: Vec<FrameColumn>,
    source: String,
    origin: Origin,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let rows = frame.first().map_or(0, |column| column.values.rows());
    if rows == 0 || frame.iter().any(|column| column.values.rows() != rows) {
        return Err(Error::new("the table is empty, or its columns differ in length"));
    }
    let columns = Column::named(frame.iter().map(|column| column.name.clone()).collect());
    let mut table = Table { columns, has_header: true, cells: Cells::ByColumn(Vec::new()) };
    for (index, column) in frame.into_iter().enumerate() {
        table.add(index, column.values, options);
    }
    layout::read(&table, options, origin, vec![source])
}

impl Table {
    fn add(&mut self, index: usize, values: Values, options: &ReadOptions) {
        let column = &mut self.columns[index];
        column.is_span = matches!(values, Values::Durations(_));
        let mut all_words = None;
        let cells = match values {
            Values::Numbers(numbers) => numbers,
            Values::Dates(instants) | Values::Durations(instants) => {
                column.kind = Kind::Date;
                column.instants =
                    instants.iter().map(|instant| instant.unwrap_or_default()).collect();
                // Counted from the first, close instants stay apart.
                let first = instants.iter().flatten().next().copied().unwrap_or_default();
                instants
                    .iter()
                    .map(|own| own.map_or(f64::NAN, |own| own.days_since(first)))
                    .collect()
            }
            Values::Words { places, words } => {
                let known =
                    |place: &Option<u32>| place.filter(|&place| (place as usize) < words.len());
                let cells =
                    places.iter().map(|place| known(place).map_or(f64::NAN, f64::from)).collect();
                all_words = Some(words);
                cells
            }
            Values::Unreadable { type_name, rows } => {
                column.kind = Kind::Text;
                column.unreadable = Some(type_name);
                vec![f64::NAN; rows]
            }
        };
        column.used = column.unreadable.is_some() || cells.iter().any(|cell| !cell.is_nan());
        if let Cells::ByColumn(columns) = &mut self.cells {
            columns.push(cells);
        }
        if let Some(words) = all_words {
            self.interpret(index, words, options);
        }
    }

    /// Reads a column of text as what most of its first cells spell.
    fn interpret(&mut self, index: usize, words: Vec<String>, options: &ReadOptions) {
        let values = self.values(index);
        let places = values.iter().filter(|place| !place.is_nan()).take(ROWS_IN_A_HEAD);
        let spelled = places.map(|&place| words[place as usize].as_bytes());
        let first: Vec<Cell<'_>> =
            spelled.filter(|word| !options.marks_missing(word)).map(Cell::Text).collect();
        let numbers: Vec<f64> = first.iter().filter_map(|cell| cell.number()).collect();
        let kind = match commonest(first.iter().map(|cell| cell.kind())).unwrap_or_default() {
            Kind::Number if self.columns[index].holds_names(index, &numbers, options) => Kind::Text,
            kind => kind,
        };
        self.columns[index].kind = kind;
        if kind != Kind::Number {
            return self.set_words(index, words, options);
        }
        let under =
            |mark| words.iter().map(move |word| number::parse(word.trim().as_bytes(), mark));
        let has_commas =
            under(Decimal::Comma).flatten().count() > under(Decimal::Point).flatten().count();
        let mark =
            options.decimal.unwrap_or(if has_commas { Decimal::Comma } else { Decimal::Point });
        let numbers: Vec<f64> = under(mark).map(|number| number.unwrap_or(f64::NAN)).collect();
        self.note_fault(index, &words, |place| numbers[place].is_finite(), options);
        self.replace_words(index, &numbers);
    }
}
