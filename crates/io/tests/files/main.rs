//! Files as people save them.

mod arrays;
mod mutations;
mod tables;
mod ts;

use sigmoments_io::{Dataset, ReadOptions, read_text};

#[track_caller]
fn read(name: &str, text: &str) -> Dataset {
    read_text(name, text.as_bytes(), &ReadOptions::default())
        .unwrap_or_else(|error| panic!("{error}\n{text}"))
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
