//! Crossing the boundary: errors, settings, arrays, the GIL and Ctrl-C.

use numpy::{Element, PyArray1, PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use serde::de::DeserializeOwned;
use sigmoments::Run;
use sigmoments::run::{Choice, Progress, cause, explain, limits::Bytes};
use sigmoments::signature::Rows;
use sigmoments::simd::Real;
use std::error::Error;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// The milliseconds between looks for Ctrl-C, each of which takes the GIL.
const PATIENCE: u64 = 50;

/// A setting as its keyword argument: `layout="rows"`.
pub fn keyword(choice: &Choice) -> String {
    let setting = choice.setting;
    match choice.value.as_deref() {
        None => format!("{setting}=…"),
        Some("true") => format!("{setting}=True"),
        Some("false") => format!("{setting}=False"),
        Some(line) if setting == "header_row" => format!("{setting}={line}"),
        Some(value) => format!("{setting}={}", serde_json::Value::from(value)),
    }
}

/// `MemoryError` for a refused size, and otherwise `ValueError`.
pub fn raise(error: impl Error + 'static) -> PyErr {
    let message = explain(&error, keyword);
    match cause::<Bytes>(&error) {
        Some(_) => PyMemoryError::new_err(message),
        None => PyValueError::new_err(message),
    }
}

pub fn parse<T: DeserializeOwned>(json: &str) -> PyResult<T> {
    // By way of a value, so that errors name no line in a text that the user never saw.
    serde_json::from_str(json).and_then(serde_json::from_value).map_err(raise)
}

/// Does `work` without the GIL, and lets a signal's exception interrupt it.
pub fn detached<T: Send, E: Error + Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Run<'_>) -> Result<T, E> + Send,
) -> PyResult<T> {
    let caller = std::thread::current().id();
    let began = Instant::now();
    let next_look = AtomicU64::new(PATIENCE);
    let interruption = OnceLock::new();
    let watch = |_: Progress| {
        let now = began.elapsed().as_millis() as u64;
        if now >= next_look.load(Ordering::Relaxed) && std::thread::current().id() == caller {
            next_look.store(now + PATIENCE, Ordering::Relaxed);
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                interruption.get_or_init(|| error);
            }
        }
        if interruption.get().is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let result = py.detach(|| work(Run::watched(&watch)));
    interruption.into_inner().map_or_else(|| result.map_err(raise), Err)
}

/// A new array that `fill` writes without the GIL. Its last axis is a signature.
pub fn filled<'py, T: Real + Element>(
    py: Python<'py>,
    shape: &[usize],
    fill: impl FnOnce(&mut [T], Run<'_>) -> Result<(), sigmoments::signature::Error> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let (rows, width) = shape.split_at(shape.len() - 1);
    // Zeroing a small array is quicker than calling `numpy.empty`.
    let array = if Rows::<T>::size(rows.iter().product(), width[0]).map_err(raise)? <= 1024 {
        PyArrayDyn::<T>::zeros(py, shape, false)
    } else {
        EMPTY.import(py, "numpy", "empty")?.call1((shape, T::get_dtype(py)))?.cast_into()?
    };
    let mut borrowed = array.readwrite();
    let out = borrowed.as_slice_mut()?;
    detached(py, |run| fill(out, run))?;
    Ok(array.into_any())
}

/// The gradient that `pull_back` makes of `cotangents`, without the GIL. Both are flat, and of the
/// paths' own type.
pub fn pulled_back<'py, T: Real + Element, E: Error + Send + 'static>(
    cotangents: &Bound<'py, PyAny>,
    pull_back: impl FnOnce(&[T], Run<'_>) -> Result<Vec<T>, E> + Send,
) -> PyResult<Bound<'py, PyAny>> {
    let py = cotangents.py();
    let borrowed = cotangents.cast::<PyArray1<T>>()?.readonly();
    let cotangents = borrowed.as_slice()?;
    Ok(PyArray1::from_vec(py, detached(py, |run| pull_back(cotangents, run))?).into_any())
}
