//! What a column's name says about it.

use crate::date;

/// A column that describes rows, and is not data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    Id,
    Time,
    Label,
    Index,
}

const IDS: &[&str] = &[
    "id",
    "path",
    "series",
    "scenario",
    "sim",
    "simulation",
    "run",
    "sample",
    "trial",
    "instance",
    "case",
    "ticker",
    "symbol",
    "name",
    "entity",
    "unit",
    "device",
    "sensor",
    "station",
    "trajectory",
    "replicate",
    "rep",
    "realization",
    "episode",
    "user",
];
/// The ids that name a person or an animal.
const SUBJECTS: &[&str] =
    &["subject", "subj", "usubj", "patient", "participant", "person", "animal", "volunteer"];
/// Columns that say which quantity a row's value is.
const VARIABLES: &[&str] = &[
    "variable",
    "var",
    "kind",
    "parameter",
    "param",
    "paramcd",
    "measure",
    "measurement",
    "metric",
    "quantity",
    "channel",
    "signal",
    "analyte",
    "indicator",
    "feature",
];
/// These are the time if nothing else is. Beside a date, `hours` may be hours worked.
const ELAPSED: &[&str] =
    &["days", "weeks", "months", "years", "hours", "minutes", "visit", "elapsed", "cycle"];
const TIMES: &[&str] = &[
    "time",
    "t",
    "date",
    "datetime",
    "timestamp",
    "step",
    "timestep",
    "timepoint",
    "timepoints",
    "tick",
    "period",
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "minute",
    "second",
    "seconds",
    "frame",
    "ds",
    "datum",
    "zeit",
    "jahr",
    "fecha",
    "año",
    "année",
    "temps",
    "tiempo",
];
const LABELS: &[&str] =
    &["label", "labels", "class", "target", "group", "cohort", "category", "condition", "arm"];
const INDICES: &[&str] =
    &["", "#", "index", "idx", "row", "no", "nr", "obs", "unnamed", "rownames"];

/// The lower-case words of a name: `PatientID`, `patient_id` and `Patient ID` give the same two.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, character) in " ".chars().chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && character.is_uppercase()).then_some(' '));
        spaced.extend(character.to_lowercase());
    }
    spaced
        .split(|character: char| !character.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// The key that `name` stands for. A numbered name, such as `t0` or `path_1`, is data.
pub(super) fn key(name: &str) -> Option<Key> {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let numbered = name.contains(|character: char| character.is_ascii_digit());
    let whole = words.concat();
    match words[..] {
        ["unnamed"] | ["index", "level"] | ["level"] if numbered => Some(Key::Index),
        _ if numbered => None,
        _ if INDICES.contains(&whole.as_str()) => Some(Key::Index),
        _ if TIMES.contains(&whole.as_str()) => Some(Key::Time),
        [
            "time" | "t" | "timestamp",
            "s" | "ms" | "us" | "ns" | "sec" | "seconds" | "min" | "h" | "days" | "utc" | "id"
            | "idx" | "index",
        ] => Some(Key::Time),
        _ if LABELS.contains(&whole.as_str()) => Some(Key::Label),
        [first, "id" | "label" | "name"] if LABELS.contains(&first) => Some(Key::Label),
        _ if is_subject(name) => Some(Key::Id),
        _ if IDS.contains(
            &whole.strip_suffix("id").filter(|rest| !rest.is_empty()).unwrap_or(&whole),
        ) =>
        {
            Some(Key::Id)
        }
        [first, "no" | "nr" | "number" | "index" | "name"] if IDS.contains(&first) => Some(Key::Id),
        [.., "id"] | ["id", ..] => Some(Key::Id),
        _ => None,
    }
}

/// Whether `name` is like `subject`, `Patient ID` or `USUBJID`.
pub(super) fn is_subject(name: &str) -> bool {
    let whole = words(name).concat();
    let endings = ["", "id", "no", "nr", "number", "index", "name", "code"];
    let has_stem =
        |ending: &str| whole.strip_suffix(ending).is_some_and(|stem| SUBJECTS.contains(&stem));
    endings.into_iter().any(has_stem) && !name.contains(char::is_numeric)
}

/// Whether `name` is like `STUDYID`. So is `LIPID`, so this counts only above text.
pub(super) fn ends_in_id(name: &str) -> bool {
    name.to_lowercase().ends_with("id")
}

pub(super) fn is_variable(name: &str) -> bool {
    VARIABLES.contains(&words(name).concat().as_str())
}

pub(super) fn is_elapsed(name: &str) -> bool {
    ELAPSED.contains(&words(name).concat().as_str()) && !name.contains(char::is_numeric)
}

/// Whether `name` is what pandas calls an unnamed level of an index.
pub(super) fn is_index_level(name: &str) -> bool {
    name.starts_with("__index_level_")
}

/// Whether a program, and no person, gave an index this name.
pub(super) fn is_generated(name: &str) -> bool {
    name.is_empty() || is_index_level(name) || name.to_lowercase().starts_with("unnamed")
}

/// What a run of column names counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sequence {
    /// `t0, t1`, `JAN, FEB`, or dates.
    Times,
    /// `path_1, path_2`.
    Paths,
    /// `0, 1, 2`, which is what pandas calls the columns of an array.
    Numbers,
    /// `x1, x2`.
    Other,
}

pub(super) fn sequence<'a>(mut names: impl Iterator<Item = &'a str> + Clone) -> Option<Sequence> {
    if names.clone().all(|name| name.replace(',', ".").parse::<f64>().is_ok()) {
        return Some(Sequence::Numbers);
    }
    if names.clone().all(|name| date::parse(name).is_some()) {
        return Some(Sequence::Times);
    }
    let stem = words(names.clone().next()?).concat();
    if !names.all(|name| {
        name.contains(|character: char| character.is_ascii_digit()) && words(name).concat() == stem
    }) {
        return None;
    }
    Some(match key(&stem) {
        Some(Key::Time) => Sequence::Times,
        Some(Key::Id) if !["sensor", "device", "station", "unit"].contains(&stem.as_str()) => {
            Sequence::Paths
        }
        _ => Sequence::Other,
    })
}

/// Whether a row's name marks it as a summary of the others.
pub(super) fn is_summary(name: &str) -> bool {
    ["total", "totals", "grandtotal", "subtotal", "sum", "mean", "average"]
        .contains(&name.to_lowercase().replace([' ', ':'], "").as_str())
}
