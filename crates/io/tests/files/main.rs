//! Files as people save them.

mod arrays;
mod columnar;
mod mutations;
mod published;
mod round_trip;
mod tables;
mod ts;
mod workbooks;

use serde_json::{Value, json};
use sigmoments_io::{Dataset, ReadOptions, read_text};

fn with(options: Value) -> ReadOptions {
    serde_json::from_value(options).unwrap()
}

#[track_caller]
fn read_with(name: &str, text: &str, options: Value) -> Dataset {
    read_text(name, text.as_bytes(), &with(options))
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
}

#[track_caller]
fn read(name: &str, text: &str) -> Dataset {
    read_with(name, text, json!({}))
}

/// Each option that the refusal of `text` spells out, and what it then gives. All must work.
#[track_caller]
fn answers(name: &str, text: &str, options: Value) -> Vec<(String, Dataset)> {
    let error = read_text(name, text.as_bytes(), &with(options.clone())).unwrap_err();
    let remedy = error.remedy.as_ref().unwrap_or_else(|| panic!("no remedy: {error}"));
    let defaults = serde_json::to_value(ReadOptions::default()).unwrap();
    let follow = |choice: sigmoments_run::Choice| {
        let mut options = options.clone();
        options[choice.setting] = match defaults[choice.setting] {
            Value::Bool(_) => true.into(),
            Value::Array(_) => choice.value.as_ref()?.split(',').collect(),
            _ => choice.value.as_deref()?.into(),
        };
        let option = format!("{}={}", choice.setting, choice.value.unwrap_or_default());
        Some((option, read_with(name, text, options)))
    };
    remedy.choices().filter_map(follow).collect()
}

/// Paths, the first one's points, and channels.
fn shape(dataset: &Dataset) -> [usize; 3] {
    [dataset.paths.len(), dataset.paths.path(0).len(), dataset.paths.channels()]
}

#[track_caller]
fn refusal(name: &str, text: &str) -> String {
    let error = read_text(name, text.as_bytes(), &ReadOptions::default()).unwrap_err();
    sigmoments_run::explain(&error, |choice| {
        format!("--{} {}", choice.setting.replace('_', "-"), choice.value.as_deref().unwrap_or(""))
    })
}

fn paths(dataset: &Dataset) -> Vec<Vec<f64>> {
    dataset.paths.iter().map(|path| path.values().to_vec()).collect()
}
