//! Choices on the command line, spelled as the settings' own types spell them.

use serde::de::DeserializeOwned;

/// Parses one of an enum's names. The error lists them all.
pub fn choice<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

/// One character, or `tab`.
pub fn separator(text: &str) -> Result<char, std::char::ParseCharError> {
    if ["tab", "\\t"].contains(&text) { Ok('\t') } else { text.parse() }
}
