//! `sigmoments simulate`. Its flags are made from the processes' own parameters.

use crate::input::check_output;
use anyhow::{Result, anyhow};
use clap::{Arg, ArgMatches, Args, FromArgMatches};
use serde_json::{Map, Value, json};
use sigmoments::Run;
use sigmoments::process::{Process, Simulator, delete_ticks};
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Args)]
#[command(after_help = catalogue())]
pub struct Command {
    /// One of the processes listed below
    process: String,
    /// The number of paths
    #[arg(long, value_name = "N")]
    paths: usize,
    /// The number of steps in a path, which has one more point
    #[arg(long, value_name = "L")]
    steps: usize,
    /// The seed. Give two samples different seeds, or their noise will be the same
    #[arg(long, value_name = "S", default_value_t = sigmoments::run::DEFAULT_SEED)]
    seed: u64,
    /// Delete up to this many points of each path, at random
    #[arg(long, value_name = "MOST")]
    delete_ticks: Option<usize>,
    /// Where to write the paths: .npy, .csv or .tsv
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    parameters: Parameters,
}

impl Command {
    pub fn run(self, run: Run<'_>) -> Result<()> {
        check_output(&self.output, &[])?;
        sigmoments_io::check_format(&self.output)?;
        let mut fields = self.parameters.0;
        fields.insert("process".into(), self.process.to_lowercase().into());
        let process: Process = serde_json::from_value(fields.into())
            .map_err(|error| anyhow!("{error}; see sigmoments simulate --help"))?;
        let mut paths = process.simulate(self.paths, self.steps, self.seed, run)?;
        if let Some(most) = self.delete_ticks {
            paths = delete_ticks(&paths, most, self.seed)?;
        }
        Ok(sigmoments_io::write_paths(&self.output, &paths)?)
    }
}

/// Each process's name, and its parameters with their defaults.
fn defaults() -> impl Iterator<Item = (String, Map<String, Value>)> {
    Process::all().into_iter().filter_map(|process| {
        let mut fields = json!(process).as_object()?.clone();
        Some((fields.remove("process")?.as_str()?.to_owned(), fields))
    })
}

fn catalogue() -> String {
    let lines = defaults().map(|(name, fields)| {
        let flags = fields.iter().map(|(field, default)| {
            format!(
                " --{} {}",
                field.replace('_', "-"),
                default.to_string().replace("null", "none")
            )
        });
        format!("  {name:15}{}\n", flags.collect::<String>())
    });
    format!("Processes, with their parameters and defaults:\n{}", lines.collect::<String>())
}

/// The parameters that were given.
struct Parameters(Map<String, Value>);

fn all_parameters() -> BTreeMap<String, Value> {
    defaults().flat_map(|(_, fields)| fields).collect()
}

/// A number, or several with commas between them if the parameter is a list.
fn parse(text: &str, is_list: bool) -> Result<Value> {
    let number = |text: &str| match (text.parse::<u64>(), text.trim().parse::<f64>()) {
        (Ok(whole), _) => Ok(json!(whole)),
        (_, Ok(real)) if real.is_finite() => Ok(json!(real)),
        _ => Err(anyhow!("{text:?} is not a finite number")),
    };
    if is_list { text.split_terminator(',').map(number).collect() } else { number(text) }
}

impl Args for Parameters {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(all_parameters().into_iter().map(|(name, default)| {
            let flag = Arg::new(name.clone())
                .long(name.replace('_', "-"))
                .hide(true)
                .allow_hyphen_values(true);
            flag.value_parser(move |text: &str| parse(text, default.is_array()))
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Parameters {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = all_parameters()
            .into_keys()
            .filter_map(|name| Some((name.clone(), matches.get_one::<Value>(&name)?.clone())));
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parameters| *self = parameters)
    }
}
