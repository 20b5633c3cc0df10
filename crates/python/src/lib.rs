//! `sigmoments._native`: the crates' entry points, for the Python package to wrap.
//!
//! Settings cross the boundary as JSON, so their names, defaults and checks are the crates' own.

mod call;
mod coefficients;
mod facts;
mod frames;
mod kernels;
mod paths;
mod questions;
mod signatures;
mod tests;

use pyo3::prelude::*;

/// Runs the `sigmoments` command, and returns its exit status.
#[pyfunction]
fn command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| sigmoments_cli::run(arguments))
}

/// Writes a file whole or not at all.
#[pyfunction]
fn write_text(path: std::path::PathBuf, text: &str) -> PyResult<()> {
    sigmoments_io::write_atomically(&path, |out| out.write_all(text.as_bytes()))
        .map_err(call::raise)
}

/// The system's allocator takes a page fault for every 4 KiB of a large table or Gram matrix.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        coefficients::{Words, join},
        command,
        kernels::FittedKernel,
        paths::Paths,
        questions::{Answer, Asking},
        signatures::{
            Basis, Stream, Trees, dilation, normalize, plain_signatures, signature_gradient,
            signature_size, signatures, sliding_gradient, sliding_signatures, transformed_channels,
        },
        tests::{permutation_test, statistic, threshold},
        write_text,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
