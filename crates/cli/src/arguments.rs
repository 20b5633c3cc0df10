//! Choices on the command line, spelled as the settings' own types spell them.

use serde::de::DeserializeOwned;
use sigmoments::run::Choice;

/// Parses one of an enum's names. The error lists them all.
pub fn choice<T: DeserializeOwned>(text: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(text.to_lowercase().into())
}

/// One character, or `tab`.
pub fn separator(text: &str) -> Result<char, std::char::ParseCharError> {
    if ["tab", "\\t"].contains(&text) { Ok('\t') } else { text.parse() }
}

/// A setting as its flag: `id_column` is `--id-column`.
pub fn flag(choice: &Choice) -> String {
    let flag = format!("--{}", choice.setting.replace('_', "-"));
    let is_plain = |character: char| character.is_alphanumeric() || ",.-_+:".contains(character);
    match &choice.value {
        None => flag,
        // A switch takes no value.
        Some(_) if choice.setting.starts_with("ignore_") => flag,
        Some(value) if value.chars().all(is_plain) => format!("{flag} {value}"),
        Some(value) => format!("{flag} '{}'", value.replace('\'', r"'\''")),
    }
}
