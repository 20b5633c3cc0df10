//! Tests on a matrix that the caller brings.

use crate::call::{detached, parse, raise};
use numpy::{PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sigmoments::mmd::{self, DMatrixView, Design, Embedding, Fusion, PermutationTest, Statistic};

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
