//! The `sigmoments` command as a library, so that the Python package can install it too.
//!
//! It holds no algorithm: arguments become the settings of the other crates, and their results
//! become text. Results go to standard output, and everything else to standard error.

mod arguments;
mod gram;
mod input;
mod inspect;
mod kernel;
mod progress;
mod signature;
mod simulate;
mod test;

use clap::{Parser, Subcommand};
use std::io::Write;

/// Do two samples of time series come from the same process, and if not, how do they differ?
#[derive(Parser)]
#[command(name = "sigmoments", bin_name = "sigmoments", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Test whether two samples come from the same process
    Test(test::Command),
    /// Write the Gram matrix of a kernel
    Gram(gram::Command),
    /// Write each path's signature
    Signature(signature::Command),
    /// Write simulated paths
    Simulate(simulate::Command),
    /// Show how a file is read
    Inspect(inspect::Command),
}

const FINISHED: u8 = 0;
const REJECTED: u8 = 1;
const FAILED: u8 = 2;

/// Runs the command with `arguments`, the program's name first, and returns its exit status: 0 for
/// a finished run, 2 for an error, and 1 for a rejection under `--fail-on-reject`.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(error) => {
            return if error.print().is_ok() && !error.use_stderr() { FINISHED } else { FAILED };
        }
    };
    let outcome = progress::with_bar(|run| match command {
        Command::Test(command) => command.run(run),
        Command::Gram(command) => command.run(run).map(|()| Outcome::default()),
        Command::Signature(command) => command.run(run).map(|()| Outcome::default()),
        Command::Simulate(command) => command.run(run).map(|()| Outcome::default()),
        Command::Inspect(command) => command.run(),
    });
    match outcome.and_then(Outcome::print) {
        Ok(status) => status,
        Err(error) => {
            remark(format_args!("error: {}", sigmoments::run::explain(&*error, arguments::flag)));
            FAILED
        }
    }
}

/// What a finished command prints, once the progress bar is gone.
#[derive(Default)]
struct Outcome {
    text: String,
    fails: bool,
}

impl Outcome {
    fn print(self) -> anyhow::Result<u8> {
        match std::io::stdout().write_all(self.text.as_bytes()) {
            // A reader such as `head` may leave early.
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(if self.fails { REJECTED } else { FINISHED }),
        }
    }
}

/// Says something on standard error. If that is closed, nobody is listening.
fn remark(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{text}");
}
