//! Signatures in all their forms.

use crate::call::{detached, filled, parse, pulled_back, raise};
use crate::paths::{Paths, plain_batch, with_batch};
use numpy::{
    Element, PyArray1, PyArrayDyn, PyReadonlyArray1, PyUntypedArray, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use sigmoments::Batch;
use sigmoments::normalization::{Normalization, PaperPsi};
use sigmoments::path::Transforms;
use sigmoments::signature::{
    self, Integral, Scheme, SignatureStream, log_signature_gradient, log_signatures_into,
};
use sigmoments::simd::Real;
use sigmoments::tensor::{Coordinates, LyndonBasis, Shape, Tensor};

pub fn scheme(channels: usize, depth: usize, order: Option<usize>) -> PyResult<Scheme> {
    Scheme::new(channels, depth)
        .and_then(|scheme| scheme.with_order(order.unwrap_or(depth)))
        .map_err(raise)
}

#[pyfunction]
pub fn signatures<'py>(
    py: Python<'py>,
    paths: &Paths,
    depth: usize,
    order: Option<usize>,
    normalize: bool,
) -> PyResult<Bound<'py, PyAny>> {
    with_batch!(paths, |batch| rows(py, batch, false, depth, order, normalize))
}

#[pyfunction]
pub fn signature_gradient<'py>(
    paths: &Paths,
    depth: usize,
    order: Option<usize>,
    normalize: bool,
    cotangents: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let normalization = normalize.then(Normalization::default);
    with_batch!(paths, |batch| {
        let scheme = scheme(batch.channels(), depth, order)?;
        pulled_back(cotangents, |own, run| scheme.gradient(batch, normalization.as_ref(), own, run))
    })
}

/// The length of a signature.
#[pyfunction]
pub fn signature_size(channels: usize, depth: usize) -> PyResult<usize> {
    Ok(scheme(channels, depth, None)?.shape().size())
}

/// The channels that `transforms` make of `channels`.
#[pyfunction]
pub fn transformed_channels(transforms: &str, channels: usize) -> PyResult<usize> {
    Ok(parse::<Transforms>(transforms)?.channels(channels))
}

/// A short cut for an array of floats that needs no conversion. It gives `None` for anything else.
#[pyfunction]
pub fn plain_signatures<'py>(
    array: &Bound<'py, PyAny>,
    depth: usize,
    order: Option<usize>,
    normalize: bool,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    // A subclass, such as a masked array, may mean something else by its values.
    let Ok(untyped) = array.cast_exact::<PyUntypedArray>() else { return Ok(None) };
    let py = array.py();
    let single = untyped.ndim() == 2;
    match array.cast::<PyArrayDyn<f64>>() {
        Ok(doubles) => {
            plain_batch(doubles).map(|batch| rows(py, &batch, single, depth, order, normalize))
        }
        Err(_) => (array.cast::<PyArrayDyn<f32>>().ok().and_then(plain_batch))
            .map(|batch| rows(py, &batch, single, depth, order, normalize)),
    }
    .transpose()
}

/// A row for each path or, if `single`, the one row alone.
fn rows<'py, T: Real + Element>(
    py: Python<'py>,
    batch: &Batch<T>,
    single: bool,
    depth: usize,
    order: Option<usize>,
    normalize: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let scheme = scheme(batch.channels(), depth, order)?;
    let normalization = normalize.then(Normalization::default);
    filled(py, &[batch.len(), scheme.shape().size()][usize::from(single)..], |out, run| {
        scheme.signatures_into(batch, normalization.as_ref(), out, run)
    })
}

#[pyfunction]
pub fn sliding_signatures<'py>(
    py: Python<'py>,
    paths: &Paths,
    depth: usize,
    order: Option<usize>,
    window: usize,
    stride: usize,
) -> PyResult<(Bound<'py, PyAny>, Vec<usize>)> {
    with_batch!(paths, |batch| {
        let scheme = scheme(batch.channels(), depth, order)?;
        let counts = Scheme::window_counts(batch, window, stride).map_err(raise)?;
        let shape = [counts.iter().sum(), scheme.shape().size()];
        Ok((
            filled(py, &shape, |out, run| scheme.sliding_into(batch, window, stride, out, run))?,
            counts,
        ))
    })
}

#[pyfunction]
pub fn sliding_gradient<'py>(
    paths: &Paths,
    depth: usize,
    order: Option<usize>,
    window: usize,
    stride: usize,
    cotangents: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    with_batch!(paths, |batch| {
        let scheme = scheme(batch.channels(), depth, order)?;
        pulled_back(cotangents, |own, run| scheme.sliding_gradient(batch, window, stride, own, run))
    })
}

/// Λ of signatures that lie one after another.
#[pyfunction]
pub fn normalize<'py>(
    py: Python<'py>,
    values: PyReadonlyArray1<'_, f64>,
    channels: usize,
    depth: usize,
    c: f64,
    a: f64,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let shape = Shape::new(channels, depth).map_err(raise)?;
    let normalization = Normalization::new(PaperPsi::new(c, a).map_err(raise)?);
    let mut normalized = Vec::new();
    for row in values.as_slice()?.chunks(shape.size()) {
        normalized.extend(
            normalization
                .apply(Tensor::new(shape, row.to_vec()).map_err(raise)?)
                .map_err(raise)?
                .into_vec(),
        );
    }
    Ok(PyArray1::from_vec(py, normalized))
}

#[pyfunction]
pub fn dilation(squared_norms: Vec<f64>, c: f64, a: f64) -> PyResult<f64> {
    Normalization::new(PaperPsi::new(c, a).map_err(raise)?).dilation(&squared_norms).map_err(raise)
}

#[pyclass(frozen, module = "sigmoments._native")]
pub struct Basis(LyndonBasis);

#[pymethods]
impl Basis {
    #[new]
    fn new(py: Python<'_>, channels: usize, depth: usize, words: bool) -> PyResult<Self> {
        let coordinates = if words { Coordinates::Words } else { Coordinates::Brackets };
        detached(py, |_| LyndonBasis::new(Shape::new(channels, depth)?, coordinates)).map(Self)
    }

    fn labels(&self) -> Vec<String> {
        self.0.labels()
    }

    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn log_signatures<'py>(&self, py: Python<'py>, paths: &Paths) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| filled(py, &[batch.len(), self.0.dimension()], |out, run| {
            log_signatures_into(&self.0, batch, out, run)
        }))
    }

    fn gradient<'py>(
        &self,
        paths: &Paths,
        cotangents: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| pulled_back(cotangents, |own, run| log_signature_gradient(
            &self.0, batch, own, run
        )))
    }

    fn exp<'py>(
        &self,
        py: Python<'py>,
        coordinates: PyReadonlyArray1<'_, f64>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let coordinates = coordinates.as_slice()?;
        Ok(PyArray1::from_iter(
            py,
            detached(py, |_| self.0.exp(coordinates))?.into_iter().flat_map(Tensor::into_vec),
        ))
    }
}

#[pyclass(frozen, module = "sigmoments._native")]
pub struct Trees(signature::Trees);

#[pymethods]
impl Trees {
    #[new]
    fn new(channels: usize, nodes: usize) -> PyResult<Self> {
        signature::Trees::new(channels, nodes).map(Self).map_err(raise)
    }

    fn labels(&self) -> Vec<String> {
        self.0.labels()
    }

    fn signatures<'py>(
        &self,
        py: Python<'py>,
        paths: &Paths,
        ito: bool,
    ) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| filled(py, &[batch.len(), self.0.size()], |out, run| {
            self.0.signatures_into(batch, integral(ito), out, run)
        }))
    }

    fn size(&self) -> usize {
        self.0.size()
    }

    fn gradient<'py>(
        &self,
        paths: &Paths,
        ito: bool,
        cotangents: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        with_batch!(paths, |batch| pulled_back(cotangents, |own, run| self.0.gradient(
            batch,
            integral(ito),
            own,
            run
        )))
    }
}

fn integral(ito: bool) -> Integral {
    if ito { Integral::Ito } else { Integral::Geometric }
}

#[pyclass(module = "sigmoments._native")]
pub struct Stream(SignatureStream<f64>);

#[pymethods]
impl Stream {
    #[new]
    fn new(
        channels: usize,
        depth: usize,
        order: Option<usize>,
        window: Option<usize>,
    ) -> PyResult<Self> {
        let scheme = scheme(channels, depth, order)?;
        window
            .map_or_else(
                || Ok(SignatureStream::running(scheme)),
                |steps| SignatureStream::sliding(scheme, steps),
            )
            .map(Self)
            .map_err(raise)
    }

    fn push(&mut self, py: Python<'_>, points: &Paths) -> PyResult<()> {
        let batch: Batch = points.dataset()?.paths.clone();
        detached(py, |run| {
            let stage = run.stage("streaming", batch.points());
            batch
                .path(0)
                .points()
                .try_for_each(|point| self.0.push(point).and_then(|()| Ok(stage.advance(1)?)))
        })
    }

    fn memory(&self) -> PyResult<String> {
        serde_json::to_string(&self.0.memory()).map_err(raise)
    }

    fn restore(&mut self, memory: &str) -> PyResult<()> {
        self.0.restore(serde_json::from_str(memory).map_err(raise)?).map_err(raise)
    }

    fn signature<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let values = self.0.signature().into_vec();
        let finite = values.iter().all(|value| value.is_finite());
        finite
            .then(|| PyArray1::from_vec(py, values))
            .ok_or_else(|| raise(signature::Error::Overflow { path: 0 }))
    }
}
