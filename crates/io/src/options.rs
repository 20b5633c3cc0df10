//! What a caller can say about a file.

use crate::number;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// How a table holds its paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// A row per path, in one channel.
    Rows,
    /// A column per path, in one channel.
    Columns,
    /// A row per point, with columns for the path's id, the time and the channels.
    Long,
    /// One path, with a row per point and a column per channel.
    Series,
}

/// How to read a date such as 01/02/2024.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// As 1 February.
    DayFirst,
    /// As 2 January.
    MonthFirst,
}

/// The mark before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// 1.5.
    Point,
    /// 1,5.
    Comma,
}

/// Anything left out is worked out from the file. Columns are given by name, in any letter case, or
/// by their number from 1. An option that a format has no use for is passed over, so that one set
/// serves two files of different formats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReadOptions {
    /// A table's layout.
    pub layout: Option<Layout>,
    /// The data columns, or an array's channels, to keep.
    pub columns: Vec<String>,
    /// The column that says which path a row belongs to, or several with commas between them.
    pub id_column: Option<String>,
    /// The column that says whom a path was recorded from, or `none`.
    pub subject_column: Option<String>,
    /// The column that says which channel a row's value belongs to, or `none`.
    pub variable_column: Option<String>,
    /// Columns that describe whole paths, such as an age, and are not data.
    pub attribute_columns: Vec<String>,
    /// Further numbers or words that mark a missing value. With `none`, even −999 is data.
    pub missing: Vec<String>,
    /// The line of a table's header, counted from 1.
    pub header_row: Option<u64>,
    /// Whether only the order of the times counts, so that a path may have one time twice.
    pub ignore_times: bool,
    /// The column of times.
    pub time_column: Option<String>,
    /// The column of class labels, or `none`.
    pub label_column: Option<String>,
    /// Whether a table's first row holds the columns' names.
    pub header: Option<bool>,
    /// The character between a text table's cells.
    pub separator: Option<char>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month.
    pub dates: Option<DateOrder>,
    /// The sheet of a workbook, or the array of an npz file.
    pub sheet: Option<String>,
    /// An array's axes, such as `path,channel,time`.
    pub axes: Option<String>,
}

impl ReadOptions {
    /// The numbers that mark a missing value.
    pub(crate) fn missing_numbers(&self) -> Vec<f64> {
        let number = |text: &String| number::parse(text.trim().as_bytes(), Decimal::Point);
        self.missing.iter().filter_map(number).collect()
    }

    /// Whether `text` is one of the words that mark a missing value.
    pub(crate) fn marks_missing(&self, text: &[u8]) -> bool {
        self.missing
            .iter()
            .any(|mark| mark.trim().as_bytes().eq_ignore_ascii_case(text.trim_ascii()))
    }
}

/// Whether an option says that there is no such column.
pub(crate) fn is_none(option: &Option<String>) -> bool {
    option.as_deref().is_some_and(|name| name.eq_ignore_ascii_case("none"))
}

/// Whether two names are the same but for letter case, outer spaces and Unicode form.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    if a.is_ascii() && b.is_ascii() {
        return a.trim().eq_ignore_ascii_case(b.trim());
    }
    a.trim().nfc().flat_map(char::to_lowercase).eq(b.trim().nfc().flat_map(char::to_lowercase))
}

/// A count with its noun: `1 row`, `2 rows`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first few of `names`, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const MOST_LISTED: usize = 12;
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.as_slice() {
        [first, second, .., last] if names.len() > MOST_LISTED => {
            format!("{first}, {second}, …, {last}")
        }
        _ => names.join(", "),
    }
}
