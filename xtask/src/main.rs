//! The project's chores. Run `cargo xtask --help`.

mod experiments;
mod power;
mod python;
mod results;

use anyhow::Result;
use clap::Parser;
use results::Study;
use std::path::Path;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Reproduce the paper's figures, its error bounds and an outside table
    Experiments(Study),
    /// Measure the default test's power, level and findings
    Power(Study),
    /// Build the Python package, and run its tests and checks
    Python,
    /// Time the Python package beside its peers, which are a download of several gigabytes
    Peers {
        /// Passed to benches/peers/main.py: the parts to run, and its options
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Experiments(study) => study.run("experiments", experiments::PARTS),
        Task::Power(study) => study.run("power", power::PARTS),
        Task::Python => python::check(),
        Task::Peers { arguments } => python::peers(&arguments),
    }
}

/// The top of the workspace.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}
