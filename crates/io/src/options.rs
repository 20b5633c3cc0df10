//! What a caller can say about a file.

use serde::{Deserialize, Serialize};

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
    /// The column that says which path a row belongs to.
    pub id_column: Option<String>,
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

/// Whether two names are the same but for letter case and outer spaces.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a.trim().chars().flat_map(char::to_lowercase).eq(b.trim().chars().flat_map(char::to_lowercase))
}

/// The first few of `names`, for a message.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match names.as_slice() {
        [first, second, .., last] if names.len() > 12 => format!("{first}, {second}, …, {last}"),
        _ => names.join(", "),
    }
}
