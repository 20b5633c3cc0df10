//! Kernels on paths.

use crate::call::{detached, parse, raise};
use crate::paths::{Floats, Paths, with_batch};
use numpy::{Element, PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use sigmoments::Batch;
use sigmoments::kernel::{
    self, DMatrix, Differentiable, KernelSettings, Objective, Pairs, PathKernel, Wanted,
};
use sigmoments::simd::Real;

/// The matrix as an array in Fortran order, without a copy.
fn to_array<T: Real + Element>(py: Python<'_>, matrix: DMatrix<T>) -> PyResult<Bound<'_, PyAny>> {
    let transposed = [matrix.ncols(), matrix.nrows()];
    PyArray1::from_vec(py, matrix.data.into()).reshape(transposed)?.getattr("T")
}

/// Evaluates `$body` on two samples: in `f32` if both are, and otherwise aligned in `f64`.
macro_rules! with_both {
    ($first:expr, $second:expr, |$x:ident, $y:ident| $body:expr) => {
        match (&$first.0, &$second.0) {
            (Floats::Single($x), Floats::Single($y)) => $body,
            _ => {
                let aligned = $first.aligned($second)?;
                let [$x, $y] = aligned.each_ref().map(|dataset| &dataset.paths);
                $body
            }
        }
    };
}

/// The pairs of two samples that have this name. Those within a sample are the first one's.
fn pairs<'a, T: Real>(name: &str, x: &'a Batch<T>, y: &'a Batch<T>) -> Pairs<'a, Batch<T>> {
    match name {
        "within" => Pairs::Within(x),
        "matched" => Pairs::Matched(x, y),
        _ => Pairs::Between(x, y),
    }
}

/// An objective's value, and its derivatives by the two samples and by ln γ.
type Derivatives<'py> = (f64, Bound<'py, PyAny>, Bound<'py, PyAny>, f64);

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

    fn derivatives<'py, T: Real + Element>(
        &self,
        py: Python<'py>,
        name: &str,
        [x, y]: [&Batch<T>; 2],
        weights: Option<&DMatrix<f64>>,
        wanted: Wanted,
    ) -> PyResult<Derivatives<'py>> {
        let gradient = detached(py, |run| {
            let objective = match (name, weights) {
                (_, Some(weights)) => Objective::weighted(pairs(name, x, y), weights),
                ("score", None) => Objective::score(x, y),
                (_, None) => Objective::mmd(x, y),
            };
            self.0.differentiate(&objective?.by(wanted), run)
        })?;
        let [x, y] = [gradient.x, gradient.y].map(|own| PyArray1::from_vec(py, own).into_any());
        Ok((gradient.value, x, y, gradient.log_gamma))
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
        match y {
            None => with_batch!(x, |batch| self.evaluate(py, Pairs::Within(batch))),
            Some(y) => with_both!(x, y, |x, y| self.evaluate(py, Pairs::Between(x, y))),
        }
    }

    fn matched<'py>(&self, py: Python<'py>, x: &Paths, y: &Paths) -> PyResult<Bound<'py, PyAny>> {
        with_both!(x, y, |x, y| self.evaluate(py, Pairs::Matched(x, y)))
    }

    fn gamma(&self) -> Option<f64> {
        self.0.settings().gamma
    }

    fn with_gamma(&self, gamma: f64) -> PyResult<Self> {
        self.0.with_gamma(gamma).map(Self).map_err(raise)
    }

    /// Differentiates the loss of this name or, with `weights`, the weighted sum over its pairs.
    fn differentiate<'py>(
        &self,
        py: Python<'py>,
        name: &str,
        x: &Paths,
        y: &Paths,
        weights: Option<PyReadonlyArray2<'_, f64>>,
        wanted: [bool; 3],
    ) -> PyResult<Derivatives<'py>> {
        let weights = weights.map(|weights| {
            let weights = weights.as_array();
            DMatrix::from_row_iterator(weights.nrows(), weights.ncols(), weights.iter().copied())
        });
        let wanted = Wanted { x: wanted[0], y: wanted[1], gamma: wanted[2] };
        with_both!(x, y, |x, y| self.derivatives(py, name, [x, y], weights.as_ref(), wanted))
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
