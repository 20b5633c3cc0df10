//! `sigmoments inspect`.

use crate::Outcome;
use crate::arguments::flag;
use crate::input::{Input, account};
use anyhow::Result;
use serde_json::json;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Command {
    /// A file, or a folder with a file per path
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Command {
    pub fn run(self) -> Result<Outcome> {
        let dataset = self.input.read(&self.file)?;
        let shape = self.input.paths(&dataset)?.shape();
        let classes = dataset.classes();
        let records = dataset.paths.records();
        let cadence = dataset.paths.cadence().map(|cadence| cadence.to_string());
        let mut precision: Vec<String> =
            dataset.paths.precision().iter().map(ToString::to_string).collect();
        let text = if self.json {
            crate::remark(account(&dataset));
            let mut object = json!(shape);
            object["channel_names"] = json!(dataset.channel_names);
            object["classes"] = classes.into_iter().collect();
            object["reading"] = json!(dataset.reading(flag));
            object["ids"] = json!(records.ids);
            object["subjects"] = json!(records.subjects);
            object["attributes"] = records
                .attributes
                .iter()
                .map(|own| (own.name.clone(), json!(own.values)))
                .collect();
            object["precision"] = json!(precision);
            object["cadence"] = json!(cadence);
            serde_json::to_string_pretty(&object)?
        } else {
            let mut lines = vec![format!("{}: {shape}", dataset.name)];
            lines.extend(dataset.reading(flag).iter().map(|note| format!("  {note}")));
            lines.extend(
                classes.iter().map(|(class, paths)| format!("  class {class}: {paths} paths")),
            );
            lines.extend(cadence.map(|cadence| format!("  sampled {cadence}")));
            precision.sort();
            precision.dedup();
            lines.push(format!("  precision: {}", precision.join(", ")));
            lines.join("\n")
        };
        Ok(Outcome { text: text + "\n", fails: false })
    }
}
