//! What a column's values say about it.

use super::{Kind, Table};
use crate::date;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

/// How many rows are looked at to judge a column's values.
const JUDGED: usize = 2000;
/// The fewest values that can be seen to count.
pub(super) const FEWEST_COUNTED: usize = 4;
/// Steps are even if they differ by less than this share.
const EVEN: f64 = 1e-6;

impl Table {
    /// The first values of a column, with dates in days.
    pub(super) fn judged(&self, column: usize) -> Vec<f64> {
        let moments = &self.columns[column].moments;
        let days =
            |place: f64| moments[place as usize].and_then(|own| own.month_first.or(own.day_first));
        let value = |row| match self.cell(row, column) {
            place if moments.is_empty() || place.is_nan() => place,
            place => days(place).map_or(f64::NAN, |instant| instant.days()),
        };
        (0..self.rows().min(JUDGED)).map(value).collect()
    }

    pub(super) fn distinct(&self, column: usize) -> usize {
        self.judged(column).into_iter().map(f64::to_bits).collect::<HashSet<_>>().len()
    }

    pub(super) fn is_whole(&self, column: usize) -> bool {
        self.judged(column).iter().all(|value| value.fract() == 0.0 || value.is_nan())
    }

    /// Whether the column can name things: it is text, or whole numbers.
    pub(super) fn can_name(&self, column: usize) -> bool {
        let own = &self.columns[column];
        own.unreadable.is_none()
            && (own.kind == Kind::Text || (own.kind == Kind::Number && self.is_whole(column)))
    }

    pub(super) fn is_constant(&self, column: usize) -> bool {
        (1..self.rows()).all(|row| self.cell(row, column) == self.cell(0, column))
    }

    /// Whether the column moves in even steps.
    pub(super) fn counts(&self, column: usize) -> bool {
        let values = self.judged(column);
        let [first, second, ..] = values[..] else { return false };
        let is_even = |pair: &[f64]| {
            (pair[1] - pair[0] - (second - first)).abs() <= EVEN * (second - first).abs()
        };
        first != second && values.len() >= FEWEST_COUNTED && values.windows(2).all(is_even)
    }

    /// Whether the column's numbers are dates such as 199001 or 19900131.
    pub(super) fn spells_dates(&self, column: usize) -> bool {
        let is_date = |&value: &f64| date::compact(value).is_some();
        self.columns[column].kind == Kind::Number
            && !self.is_constant(column)
            && self.judged(column).iter().all(is_date)
    }

    /// Whether `column` has about as many distinct values as `other`.
    pub(super) fn looks_like(&self, column: usize, other: usize) -> bool {
        2 * self.distinct(column) > self.distinct(other)
    }

    /// Whether any value of `column` occurs twice.
    pub(super) fn repeats(&self, column: usize) -> bool {
        let values = (0..self.rows()).map(|row| self.cell(row, column));
        let mut seen = HashSet::new();
        !values.clone().is_sorted_by(|a, b| a < b)
            && !values.into_iter().all(|value| seen.insert(value.to_bits()))
    }

    /// Whether the column runs one way, with few turns, or has the few values that paths share.
    pub(super) fn is_like_a_clock(&self, column: usize) -> bool {
        let values = self.judged(column);
        let turns = values.windows(3).filter(|v| (v[1] - v[0]) * (v[2] - v[1]) < 0.0).count();
        4 * turns <= values.len() || 2 * self.distinct(column) <= values.len()
    }

    /// Whether no two rows have the same values in all of `columns`.
    pub(super) fn tell_rows_apart(&self, columns: &[usize]) -> bool {
        let key = |row| {
            columns.iter().map(|&column| self.cell(row, column).to_bits()).collect::<Vec<_>>()
        };
        let mut seen = HashSet::new();
        (0..self.rows().min(JUDGED)).all(|row| seen.insert(key(row)))
    }

    /// Whether all rows with one value of `key` have one value of `column`.
    pub(super) fn follows_from(&self, column: usize, key: usize) -> bool {
        let mut known = HashMap::new();
        let pairs = self.judged(key).into_iter().zip(self.judged(column));
        pairs.into_iter().all(|(key, value)| {
            *known.entry(key.to_bits()).or_insert(value.to_bits()) == value.to_bits()
        })
    }

    /// Whether `column` moves one way within each group of rows that share a value of `key`, and
    /// the groups have several rows and share their values.
    pub(super) fn counts_within(&self, column: usize, key: usize) -> bool {
        let mut last = HashMap::new();
        let mut directions = HashSet::new();
        let values = self.judged(column);
        for (group, &value) in self.judged(key).into_iter().zip(&values) {
            directions.extend(
                last.insert(group.to_bits(), value).map(|before| value.partial_cmp(&before)),
            );
        }
        let is_strict = directions.len() == 1
            && directions.iter().all(|own| own.is_some_and(|order| order.is_ne()));
        is_strict && 2 * last.len() <= values.len() && self.repeats(column)
    }

    /// Whether the first cells, which are all alike, are too far from the second to be the paths' start.
    pub(super) fn starts_with_a_jump(&self) -> bool {
        let squared_steps = |column: usize| {
            (0..self.rows())
                .map(|row| (self.cell(row, column + 1) - self.cell(row, column)).powi(2))
                .sum::<f64>()
        };
        self.cell(0, 0) != 0.0 && squared_steps(0) > 2.0 * (squared_steps(1) + squared_steps(2))
    }

    /// Whether the column is text that is mostly digits, as misspelt numbers or dates are.
    pub(super) fn looks_numeric(&self, column: usize) -> bool {
        let is_mostly_digits =
            |word: &String| 2 * word.bytes().filter(u8::is_ascii_digit).count() > word.len();
        let words = &self.columns[column].words;
        words.len() > 1 && words.iter().all(is_mostly_digits)
    }
}
