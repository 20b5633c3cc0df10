//! A column's type, and what its cells' numbers stand for.

use super::Table;
use super::names::{self, Key};
use crate::date::{self, Moment};
use crate::options::same_name;
use crate::words::canonical;
use crate::{ReadOptions, number};
use foldhash::{HashMap, HashSet};
use sigmoments_path::Instant;

/// Whole numbers from this size on lose digits in an `f64`.
pub(super) const LARGEST_WHOLE: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Number,
    Date,
    Text,
}

#[derive(Default)]
pub(super) struct Column {
    pub name: String,
    /// Its name in each row of a header of several rows.
    pub levels: Vec<String>,
    pub kind: Kind,
    /// Whether any cell has a value.
    pub used: bool,
    /// The line and text of the first cell that is not of the column's kind. Like the next two, it
    /// matters only if the column is read.
    pub fault: Option<(u64, String)>,
    /// The lines of its formulas that have no stored value.
    pub uncomputed: Vec<u64>,
    /// Its type in a frame, if that is not read.
    pub unreadable: Option<String>,
    /// The distinct words of text, or of dates that are written as text.
    pub words: Vec<String>,
    /// What each of those words says, if they are dates.
    pub moments: Vec<Option<Moment>>,
    /// Each row's date, if the source has a type for dates.
    pub instants: Vec<Instant>,
    /// Whether those are durations.
    pub is_span: bool,
}

impl Column {
    /// Columns with these names, each a list of levels. Levels that tell nothing apart are left out
    /// of the name, as a ticker is under `Close` and `Volume`.
    pub fn named(headers: Vec<Vec<String>>) -> Vec<Self> {
        let depth = headers.iter().map(Vec::len).max().unwrap_or(0);
        let varies = |&level: &usize| {
            let full = headers.iter().filter(|own| own.len() == depth).map(|own| &own[level]);
            full.collect::<HashSet<_>>().len() > 1
        };
        let mut telling: Vec<usize> = (0..depth).filter(varies).collect();
        if telling.is_empty() {
            telling.push(0);
        }
        let column = |levels: Vec<String>| {
            if levels.len() < depth || depth == 1 {
                return Self { name: levels.join(" "), ..Self::default() };
            }
            let name =
                telling.iter().map(|&level| levels[level].as_str()).collect::<Vec<_>>().join(" ");
            Self { name: name.trim().into(), levels, ..Self::default() }
        };
        headers.iter().cloned().map(column).collect()
    }

    /// Whether a column of numbers should be kept as words, from its `first` few. Ids and labels are
    /// words however much they look like numbers, since 007 is not 7 and long ones lose digits.
    pub fn holds_names(&self, place: usize, first: &[f64], options: &ReadOptions) -> bool {
        let is_this =
            |wanted: &str| same_name(wanted, &self.name) || wanted.trim().parse() == Ok(place + 1);
        let is_in = |option: &Option<String>| {
            option.iter().any(|list| is_this(list) || list.split(',').any(is_this))
        };
        let keys = [
            &options.id_column,
            &options.label_column,
            &options.subject_column,
            &options.variable_column,
        ];
        if keys.into_iter().any(is_in) {
            return true;
        }
        let is_claimed =
            is_in(&options.time_column) || options.columns.iter().any(|wanted| is_this(wanted));
        let is_whole = first.iter().all(|value| value.fract() == 0.0 || value.is_nan());
        let key = names::key(&self.name);
        let is_long_id = key.is_none()
            && first.iter().all(|value| (LARGEST_WHOLE..=u64::MAX as f64).contains(&value.abs()))
            && first.windows(2).any(|pair| pair[0] == pair[1]);
        is_whole && !is_claimed && (is_long_id || matches!(key, Some(Key::Id | Key::Label)))
    }
}

impl Table {
    /// Gives a column of text or dates the `words` that its cells number.
    pub(super) fn set_words(&mut self, column: usize, words: Vec<String>, options: &ReadOptions) {
        if self.columns[column].kind == Kind::Date {
            let moments: Vec<Option<Moment>> = words.iter().map(|word| date::parse(word)).collect();
            self.note_fault(column, &words, |place| moments[place].is_some(), options);
            if moments.iter().any(Option::is_none) {
                let places = moments
                    .iter()
                    .zip(0u32..)
                    .map(|(own, place)| own.map_or(f64::NAN, |_| place.into()));
                self.replace_words(column, &places.collect::<Vec<_>>());
            }
            (self.columns[column].words, self.columns[column].moments) = (words, moments);
            return;
        }
        // Two spellings of one word, such as 2 and 2.0, become one.
        let mut distinct = Vec::new();
        let mut places = HashMap::default();
        let place = |word: &String| match canonical(word) {
            word if word.is_empty() => f64::NAN,
            word => *places.entry(word).or_insert_with_key(|word| {
                distinct.push(word.clone());
                distinct.len() as f64 - 1.0
            }),
        };
        let replacements: Vec<f64> = words.iter().map(place).collect();
        if distinct.len() < words.len() {
            self.replace_words(column, &replacements);
        }
        self.columns[column].words = distinct;
    }

    /// Records the first cell whose word is neither sound nor marks a missing value.
    pub(super) fn note_fault(
        &mut self,
        column: usize,
        words: &[String],
        is_sound: impl Fn(usize) -> bool,
        options: &ReadOptions,
    ) {
        let is_missing =
            |word: &[u8]| number::is_missing(word.trim_ascii()) || options.marks_missing(word);
        let is_fault = |place: usize| !is_sound(place) && !is_missing(words[place].as_bytes());
        if (0..words.len()).any(is_fault) {
            let mut cells = (0..self.rows()).map(|row| (row, self.cell(row, column)));
            let fault = cells.find(|&(_, place)| !place.is_nan() && is_fault(place as usize));
            self.columns[column].fault =
                fault.map(|(row, place)| (self.line(row), words[place as usize].clone()));
        }
    }
}
