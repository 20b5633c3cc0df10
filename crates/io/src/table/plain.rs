//! Lines of text with nothing unusual in them, which can be read on several threads at once.

use super::column::{Column, Kind};
use crate::words::Dictionary;

/// The cells of some whole lines, row after row. A word is its place in its column's dictionary.
pub(super) struct PlainRows {
    pub cells: Vec<f64>,
    pub dictionaries: Vec<Dictionary>,
}

impl PlainRows {
    /// Reads `text`, which has no quotes. It is `None` unless every line has a plain finite number
    /// or a word in each of `columns`, and ends in a line feed.
    pub fn read(mut text: &[u8], separator: u8, columns: &[Column]) -> Option<Self> {
        /// Few cells are shorter than this with their separator.
        const BYTES_IN_A_CELL: usize = 4;
        let mut cells = Vec::with_capacity(text.len() / BYTES_IN_A_CELL);
        let mut dictionaries: Vec<Dictionary> =
            columns.iter().map(|_| Dictionary::default()).collect();
        let ends_a_cell = |byte: &u8| [separator, b'\n', b'\r'].contains(byte);
        while !text.is_empty() {
            for (index, (column, dictionary)) in columns.iter().zip(&mut dictionaries).enumerate() {
                let (value, length) = if column.kind == Kind::Number {
                    fast_float2::parse_partial(text)
                        .ok()
                        .filter(|own: &(f64, _)| own.0.is_finite())?
                } else {
                    let length = text.iter().position(ends_a_cell).filter(|&length| length > 0)?;
                    (dictionary.place(&text[..length]) as f64, length)
                };
                cells.push(value);
                text = match (&text[length..], index + 1 == columns.len()) {
                    ([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..], true) => rest,
                    ([next, rest @ ..], false) if *next == separator => rest,
                    _ => return None,
                };
            }
        }
        Some(Self { cells, dictionaries })
    }
}
