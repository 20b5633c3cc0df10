//! The `sigmoments` command.

/// The system's allocator takes a page fault for every 4 KiB of a large table or Gram matrix.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sigmoments_cli::run(std::env::args_os()).into()
}
