//! Kernels on paths.

use crate::call::{detached, parse, raise};
use crate::paths::{Floats, Paths, with_batch};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use sigmoments::Batch;
use sigmoments::kernel::{self, DMatrix, KernelSettings, Pairs, PathKernel};
use sigmoments::simd::Real;

/// The matrix as an array in Fortran order, without a copy.
fn to_array<T: Real + Element>(py: Python<'_>, matrix: DMatrix<T>) -> PyResult<Bound<'_, PyAny>> {
    let transposed = [matrix.ncols(), matrix.nrows()];
    PyArray1::from_vec(py, matrix.data.into()).reshape(transposed)?.getattr("T")
}

#[pyclass(frozen, module = "sigmoments._native")]
pub struct FittedKernel(pub kernel::FittedKernel);

impl FittedKernel {
    fn evaluate<'py, T: Real + Element>(
        &self,
        py: Python<'py>,
        pairs: Pairs<'_, Batch<T>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        to_array(py, detached(py, |run| self.0.evaluate(pairs, run))?)
    }
}

#[pymethods]
impl FittedKernel {
    /// From the text that `to_json` gave.
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        parse(json).map(Self)
    }

    #[staticmethod]
    fn fit(py: Python<'_>, settings: &str, x: &Paths, y: Option<&Paths>) -> PyResult<Self> {
        let settings: KernelSettings = parse(settings)?;
        match y.map(|y| x.aligned(y)).transpose()? {
            Some([x, y]) => detached(py, |_| settings.fit(&x.paths.concat(&y.paths)?)),
            None => with_batch!(x, |batch| detached(py, |_| settings.fit(batch))),
        }
        .map(Self)
    }

    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(raise)
    }

    fn gram<'py>(
        &self,
        py: Python<'py>,
        x: &Paths,
        y: Option<&Paths>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match (&x.0, y) {
            (_, None) => with_batch!(x, |batch| self.evaluate(py, Pairs::Within(batch))),
            (Floats::Single(x), Some(Paths(Floats::Single(y)))) => {
                self.evaluate(py, Pairs::Between(x, y))
            }
            (_, Some(y)) => x
                .aligned(y)
                .and_then(|[x, y]| self.evaluate(py, Pairs::Between(&x.paths, &y.paths))),
        }
    }

    fn diagonal<'py>(&self, py: Python<'py>, x: &Paths) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(x, |batch| self.evaluate(py, Pairs::Diagonal(batch)))
    }

    fn features<'py>(&self, py: Python<'py>, x: &Paths) -> PyResult<Option<Bound<'py, PyAny>>> {
        with_batch!(x, |batch| detached(py, |run| self.0.features(batch, run))?
            .map(|features| to_array(py, features))
            .transpose())
    }
}
