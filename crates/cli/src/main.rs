//! The `sigmoments` command.

fn main() -> std::process::ExitCode {
    sigmoments_cli::run(std::env::args_os()).into()
}
