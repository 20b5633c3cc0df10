//! Two-sample tests.

use crate::call::{detached, keyword, parse, raise};
use crate::kernels::FittedKernel;
use crate::paths::Paths;
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sigmoments::Test;
use sigmoments::mmd::{self, DMatrixView, Design, Embedding, Fusion, PermutationTest, Statistic};

#[pyclass(frozen, module = "sigmoments._native")]
pub struct Comparison(sigmoments::Comparison);

#[pymethods]
impl Comparison {
    fn to_json(&self) -> PyResult<String> {
        serde_json::to_string(&self.0).map_err(raise)
    }

    fn text(&self) -> String {
        self.0.to_string()
    }

    fn html(&self) -> String {
        sigmoments_report::page(&self.0, &[])
    }
}

#[pyfunction]
pub fn compare(
    py: Python<'_>,
    x: &Paths,
    y: &Paths,
    settings: &str,
    channel_names: Option<Vec<String>>,
    fitted: Option<&FittedKernel>,
) -> PyResult<Comparison> {
    let settings = parse(settings)?;
    let [x, y] = x.aligned(y)?;
    // An array comes without a reading, so the result says if it may be meant otherwise.
    let arrays = [("x", &x), ("y", &y)].into_iter().filter(|(_, sample)| sample.notes.is_empty());
    let hints: Vec<String> = arrays
        .flat_map(|(name, sample)| {
            let readings = sigmoments_io::other_readings(sample.paths.shape()).into_iter();
            readings.map(move |reading| {
                format!("About {name}: {}, in sigmoments.read.", reading.worded(keyword))
            })
        })
        .collect();
    let names = channel_names.or(x.channel_names);
    let fitted = fitted.map(|kernel| kernel.0.clone());
    detached(py, |run| {
        let test = Test::new(settings).with_channel_names(names).with_spelling(keyword);
        fitted.into_iter().fold(test, Test::with_fitted_kernel).run(&x.paths, &y.paths, run)
    })
    .map(|mut comparison| {
        comparison.notes.extend(hints);
        Comparison(comparison)
    })
}

fn embedding<'a>(
    matrix: &'a PyReadonlyArray2<'_, f64>,
    is_features: bool,
) -> PyResult<Embedding<'a>> {
    if !matrix.is_fortran_contiguous() {
        return Err(PyValueError::new_err("the matrix must be in Fortran order"));
    }
    let view = DMatrixView::from_slice(matrix.as_slice()?, matrix.shape()[0], matrix.shape()[1]);
    Ok(if is_features { Embedding::Features(view) } else { Embedding::Gram(view) })
}

#[pyfunction]
#[pyo3(name = "mmd")]
pub fn statistic(
    matrix: PyReadonlyArray2<'_, f64>,
    is_features: bool,
    first: usize,
    statistic: &str,
) -> PyResult<f64> {
    parse::<Statistic>(statistic)?.of(embedding(&matrix, is_features)?, first).map_err(raise)
}

/// The verdict as JSON, and the permuted statistics. Several matrices are fused.
#[pyfunction]
pub fn permutation_test(
    py: Python<'_>,
    matrices: Vec<PyReadonlyArray2<'_, f64>>,
    is_features: bool,
    sizes: [usize; 2],
    block: Option<usize>,
    settings: &str,
) -> PyResult<(String, Vec<f64>)> {
    let test: PermutationTest = parse(settings)?;
    let embeddings = matrices
        .iter()
        .map(|matrix| embedding(matrix, is_features))
        .collect::<PyResult<Vec<_>>>()?;
    let verdict = detached(py, |run| {
        let design = block.map_or_else(
            || Design::independent(sizes[0], sizes[1]),
            |length| Design::blocks(sizes[0], sizes[1], length),
        )?;
        if let [only] = embeddings[..] {
            return test.run(only, &design, run);
        }
        let splits = test.splits(&design, run)?;
        let mut fusion = Fusion::new(&splits);
        for &embedding in &embeddings {
            fusion.add(1.0, &splits.null(embedding, run)?)?;
        }
        Ok(test.verdict(&splits, &fusion.null()?))
    })?;
    Ok((serde_json::to_string(&verdict).map_err(raise)?, verdict.null))
}

#[pyfunction]
pub fn threshold(alpha: f64, sizes: [usize; 2], bounds: [f64; 2]) -> PyResult<f64> {
    mmd::threshold(alpha, sizes, Some(bounds)).map_err(raise)
}
