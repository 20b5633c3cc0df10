//! Running a study's parts, and saving what they measure.

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::Value;
use std::path::PathBuf;
use std::time::Instant;

/// A part's name, and what runs it.
pub type Part = (&'static str, fn(&Setup) -> Result<Table>);

#[derive(clap::Args)]
pub struct Study {
    /// The parts to run [default: all]
    parts: Vec<String>,
    /// Use few repeats, and write to the target folder
    #[arg(long)]
    quick: bool,
    /// Use this many repeats, and write to the target folder
    #[arg(long)]
    repeats: Option<u64>,
    /// Where to write [default: docs/results]
    #[arg(long)]
    output: Option<PathBuf>,
}

impl Study {
    pub fn run(self, name: &str, parts: &[Part]) -> Result<()> {
        let names: Vec<&str> = parts.iter().map(|part| part.0).collect();
        ensure!(
            self.parts.iter().all(|part| names.contains(&part.as_str())),
            "the parts are {}",
            names.join(", ")
        );
        let repeats = self.repeats.or(self.quick.then_some(20));
        let folder = self.output.unwrap_or_else(|| {
            crate::root().join(if repeats.is_some() {
                format!("target/{name}")
            } else {
                "docs/results".into()
            })
        });
        std::fs::create_dir_all(&folder)?;
        let setup = Setup { repeats, folder };
        let began = Instant::now();
        for (part, run) in parts.iter().filter(|part| {
            self.parts.is_empty() || self.parts.iter().any(|wanted| wanted == part.0)
        }) {
            let table = run(&setup)?;
            let stem = format!("{name}-{part}");
            let page = format!("{}\n\nWritten by `cargo xtask {name} {part}`.\n", table.markdown());
            setup.save(&format!("{stem}.md"), &page)?;
            setup.save(&format!("{stem}.json"), &table.json())?;
            println!("{}\n\n({:.0} s so far)\n", table.markdown(), began.elapsed().as_secs_f64());
        }
        println!("The results are in {}.", setup.folder.display());
        Ok(())
    }
}

pub struct Setup {
    repeats: Option<u64>,
    folder: PathBuf,
}

impl Setup {
    /// How many repeats to make of something that takes `full` in a full run.
    pub fn repeats(&self, full: u64) -> u64 {
        self.repeats.unwrap_or(full).max(1)
    }

    pub fn save(&self, name: &str, text: &str) -> Result<()> {
        Ok(sigmoments_io::write_atomically(&self.folder.join(name), |out| {
            out.write_all(text.as_bytes())
        })?)
    }
}

/// Seeds for one repeat. No two repeats share any.
#[derive(Clone, Copy)]
pub struct Seeds {
    pub x: u64,
    pub y: u64,
    pub test: u64,
}

/// The outcomes of `count` independent repeats.
pub fn repeat<T: Send>(count: u64, trial: impl Fn(Seeds) -> Result<T> + Sync) -> Result<Vec<T>> {
    (0..count)
        .into_par_iter()
        .map(|index| trial(Seeds { x: 3 * index, y: 3 * index + 1, test: 3 * index + 2 }))
        .collect()
}

/// The share of `outcomes` for which `holds`.
pub fn share<T>(outcomes: &[T], holds: impl Fn(&T) -> bool) -> f64 {
    outcomes.iter().filter(|outcome| holds(outcome)).count() as f64 / outcomes.len() as f64
}

pub struct Table {
    pub title: String,
    pub method: String,
    pub columns: &'static [&'static str],
    /// Each is a JSON array.
    pub rows: Vec<Value>,
}

impl Table {
    fn cells(&self) -> impl Iterator<Item = &Vec<Value>> {
        self.rows.iter().filter_map(Value::as_array)
    }

    fn markdown(&self) -> String {
        let text = |cell: &Value| match cell {
            Value::String(text) => text.clone(),
            Value::Null => "–".into(),
            _ => cell.as_f64().filter(|_| cell.is_f64()).map_or(cell.to_string(), |value| {
                if value == 0.0 || value.abs() >= 0.001 {
                    format!("{value:.3}")
                } else {
                    format!("{value:.1e}")
                }
            }),
        };
        let mut lines = vec![self.columns.join(" | "), vec!["---"; self.columns.len()].join(" | ")];
        lines.extend(self.cells().map(|row| row.iter().map(text).collect::<Vec<_>>().join(" | ")));
        format!("# {}\n\n{}\n\n| {} |", self.title, self.method, lines.join(" |\n| "))
    }

    fn json(&self) -> String {
        let object = |row: &Vec<Value>| {
            self.columns.iter().copied().zip(row.iter().cloned()).collect::<Value>().to_string()
        };
        format!("[\n{}\n]\n", self.cells().map(object).collect::<Vec<_>>().join(",\n"))
    }
}
