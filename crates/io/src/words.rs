//! Cells of text, as numbered words.

use crate::number::canonical_label;
use foldhash::HashMap;
use std::sync::Arc;
use unicode_normalization::UnicodeNormalization;

/// Bytes as trimmed text. Each byte that is not UTF-8 stays a character of its own, so that two ids
/// are never merged.
pub(crate) fn text_of(bytes: &[u8]) -> String {
    let characters = bytes.utf8_chunks().flat_map(|chunk| {
        chunk.valid().chars().chain(chunk.invalid().iter().map(|&byte| char::from(byte)))
    });
    characters.collect::<String>().trim().to_owned()
}

/// The one spelling of an id or a label: `2.0` is `2`, and accents are composed.
pub(crate) fn canonical(text: &str) -> String {
    canonical_label(&text.trim().nfc().collect::<String>())
}

/// Numbers the distinct spellings of a column in order of appearance.
#[derive(Default)]
pub(crate) struct Dictionary {
    spellings: Vec<Arc<[u8]>>,
    places: HashMap<Arc<[u8]>, usize>,
    last: usize,
}

impl Dictionary {
    #[inline]
    pub fn place(&mut self, spelling: &[u8]) -> usize {
        // An id tends to repeat the row above, and a date to follow it as it did in the last path.
        let is_at =
            |place: &usize| self.spellings.get(*place).is_some_and(|own| **own == *spelling);
        let known = [self.last, self.last + 1].into_iter().find(is_at);
        self.last = known.or_else(|| self.places.get(spelling).copied()).unwrap_or_else(|| {
            let owned: Arc<[u8]> = spelling.into();
            self.places.insert(owned.clone(), self.spellings.len());
            self.spellings.push(owned);
            self.spellings.len() - 1
        });
        self.last
    }

    /// The place here of each of `other`'s spellings.
    pub fn places_of(&mut self, other: &Self) -> Vec<f64> {
        other.spellings.iter().map(|spelling| self.place(spelling) as f64).collect()
    }

    pub fn into_words(self) -> Vec<String> {
        self.spellings.iter().map(|spelling| text_of(spelling)).collect()
    }
}
