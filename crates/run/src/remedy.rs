//! What to do about an error, in terms that each front end spells in its own way.

use std::error::Error;
use std::fmt;

/// A setting that a remedy names, and perhaps the value to give it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The setting's name, as its Rust field is spelled.
    pub setting: &'static str,
    /// The value, if the remedy suggests one.
    pub value: Option<String>,
}

impl fmt::Display for Choice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Some(value) => write!(out, "`{} = {value}`", self.setting),
            None => write!(out, "`{}`", self.setting),
        }
    }
}

/// How a front end writes a choice: as a flag, say, or as a keyword.
pub type Spelling = fn(&Choice) -> String;

/// A sentence that says what to do, with the settings in it kept apart from its words.
///
/// An error that has a remedy ends its message with it, and gives it as its `source`.
///
/// ```
/// use sigmoments_run::Remedy;
///
/// let remedy = Remedy::new("pass {layout=long} and {id_column=?}, or {columns}").with("Chick");
/// assert_eq!(remedy.choices().nth(1).unwrap().value.as_deref(), Some("Chick"));
/// let shouted = remedy.worded(|choice| choice.setting.to_uppercase());
/// assert_eq!(shouted, "pass LAYOUT and ID_COLUMN, or COLUMNS");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    template: &'static str,
    values: Vec<String>,
}

impl Remedy {
    /// In `template`, `{name}` is a setting, `{name=value}` one with its value, and `{name=?}` one
    /// whose value is given [`with`](Self::with).
    pub fn new(template: &'static str) -> Self {
        Self { template, values: Vec::new() }
    }

    /// Gives the next `?` its value.
    pub fn with(mut self, value: impl fmt::Display) -> Self {
        self.values.push(value.to_string());
        self
    }

    /// The settings that it names, in order.
    pub fn choices(&self) -> impl Iterator<Item = Choice> {
        let mut values = self.values.iter().cloned();
        let in_braces = self.template.split(['{', '}']).skip(1).step_by(2);
        in_braces.map(move |text| match text.split_once('=') {
            Some((setting, "?")) => Choice { setting, value: values.next() },
            Some((setting, value)) => Choice { setting, value: Some(value.into()) },
            None => Choice { setting: text, value: None },
        })
    }

    /// The sentence, with each setting as `spelling` writes it.
    pub fn worded(&self, spelling: Spelling) -> String {
        let mut choices = self.choices();
        let mut sentence = String::new();
        for words in self.template.split(['{', '}']).step_by(2) {
            sentence.push_str(words);
            sentence.extend(choices.next().as_ref().map(spelling));
        }
        sentence
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.worded(Choice::to_string))
    }
}

impl From<&'static str> for Remedy {
    fn from(template: &'static str) -> Self {
        Self::new(template)
    }
}

impl Error for Remedy {}

/// The first of `error`'s causes that has the type `Cause`, however deeply it is wrapped.
pub fn cause<'a, Cause: Error + 'static>(error: &'a (dyn Error + 'static)) -> Option<&'a Cause> {
    std::iter::successors(Some(error), |&cause| cause.source()).find_map(<dyn Error>::downcast_ref)
}

/// The message of `error`, with its remedy as `spelling` words it.
pub fn explain(error: &(dyn Error + 'static), spelling: Spelling) -> String {
    let message = error.to_string();
    let reworded = cause::<Remedy>(error).and_then(|remedy| {
        let problem = message.strip_suffix(&remedy.to_string())?;
        Some(format!("{problem}{}", remedy.worded(spelling)))
    });
    reworded.unwrap_or(message)
}
