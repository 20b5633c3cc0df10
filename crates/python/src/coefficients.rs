//! Chosen coefficients of signatures, and the joining of two.

use crate::call::{detached, filled, pulled_back, raise};
use crate::paths::{Paths, with_batch};
use crate::signatures::scheme;
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use sigmoments::signature::{self, Scheme};
use sigmoments::simd::Real;

#[pyclass(frozen, module = "sigmoments._native")]
pub struct Words(signature::Words);

#[pymethods]
impl Words {
    #[new]
    fn new(channels: usize, words: Vec<Vec<usize>>) -> PyResult<Self> {
        signature::Words::new(channels, &words).map(Self).map_err(raise)
    }

    fn coefficients<'py>(&self, py: Python<'py>, paths: &Paths) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| filled(py, &[batch.len(), self.0.count()], |out, run| {
            self.0.coefficients_into(batch, out, run)
        }))
    }

    fn gradient<'py>(
        &self,
        paths: &Paths,
        cotangents: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| pulled_back(cotangents, |own, run| self
            .0
            .gradient(batch, own, run)))
    }
}

/// Given two flat arrays of signatures, their product. Given its cotangents as a third, the
/// gradients by the two.
#[pyfunction]
pub fn join<'py>(
    channels: usize,
    depth: usize,
    arrays: Vec<Bound<'py, PyAny>>,
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let scheme = scheme(channels, depth, None)?;
    if arrays.iter().all(|array| array.cast::<PyArray1<f32>>().is_ok()) {
        join_as::<f32>(scheme, &arrays)
    } else {
        join_as::<f64>(scheme, &arrays)
    }
}

fn join_as<'py, T: Real + Element>(
    scheme: Scheme,
    arrays: &[Bound<'py, PyAny>],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let py = arrays[0].py();
    let borrow = |array: &Bound<'py, PyAny>| Ok(array.cast::<PyArray1<T>>()?.readonly());
    let borrowed = arrays.iter().map(borrow).collect::<PyResult<Vec<_>>>()?;
    let factors = [borrowed[0].as_slice()?, borrowed[1].as_slice()?];
    let Some(cotangents) = borrowed.get(2) else {
        return Ok(vec![filled(py, &[factors[0].len()], |out, run| {
            scheme.join_into(factors, out, run)
        })?]);
    };
    let cotangents = cotangents.as_slice()?;
    let gradients = detached(py, |run| scheme.join_gradient(factors, cotangents, run))?;
    Ok(gradients.map(|gradient| PyArray1::from_vec(py, gradient).into_any()).into())
}
