//! Samples: from arrays, tables, files and simulators.

use crate::call::{detached, keyword, parse, raise};
use numpy::{
    Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sigmoments::Batch;
use sigmoments::path::Transforms;
use sigmoments::process::{Process, Simulator, delete_ticks};
use sigmoments::simd::Real;
use sigmoments::tensor::Shape;
use sigmoments_io::{Cell, Dataset};
use std::borrow::Cow;

/// A sample, in the float type that it was given in.
#[pyclass(frozen, module = "sigmoments._native")]
pub struct Paths(pub Floats);

pub enum Floats {
    Single(Batch<f32>),
    Double(Dataset),
}

/// Evaluates `$body` with `$batch` bound to the batch of either float type.
macro_rules! with_batch {
    ($paths:expr, |$batch:ident| $body:expr) => {
        match &$paths.0 {
            $crate::paths::Floats::Single($batch) => $body,
            $crate::paths::Floats::Double(sigmoments_io::Dataset { paths: $batch, .. }) => $body,
        }
    };
}
pub(crate) use with_batch;

/// A numpy array's own memory.
struct Borrowed<T: 'static> {
    _owner: Py<PyArrayDyn<T>>,
    values: &'static [T],
}

impl<T> AsRef<[T]> for Borrowed<T> {
    fn as_ref(&self) -> &[T] {
        self.values
    }
}

#[expect(unsafe_code, reason = "a copy doubles the time of depth-2 signatures of 1000×1000×3")]
fn borrow<T: Real + Element>(array: &Bound<'_, PyArrayDyn<T>>) -> PyResult<Borrowed<T>> {
    // `as_slice` would also accept Fortran order, and scramble it.
    if !array.is_c_contiguous() {
        return Err(PyValueError::new_err("the array must be in C order"));
    }
    let readonly = array.readonly();
    let values = readonly.as_slice()?;
    // SAFETY: `as_slice` checked that the memory is contiguous and aligned. `_owner` keeps it alive,
    // numpy refuses to resize an array that has another reference, and the slice is lent out only
    // for as long as `Borrowed` lives. As with numpy's own functions that release the GIL, the
    // caller must not write to the array from another thread meanwhile.
    let values = unsafe { std::slice::from_raw_parts(values.as_ptr(), values.len()) };
    Ok(Borrowed { _owner: array.clone().unbind(), values })
}

fn batch<T: Real + Element>(
    array: &Bound<'_, PyArrayDyn<T>>,
    lengths: Option<Vec<usize>>,
) -> PyResult<Batch<T>> {
    let values = borrow(array)?;
    match (array.shape(), lengths) {
        (&[paths, points, channels], None) => {
            Batch::from_array(values, [paths, points, channels]).map_err(raise)
        }
        (&[_, channels], Some(lengths)) => Batch::new(values, channels, lengths).map_err(raise),
        (shape, _) => Err(PyValueError::new_err(format!(
            "the array has the shape {shape:?}; give (path, time, channel)"
        ))),
    }
}

/// The paths in a plain array shaped (path, time, channel) or (time, channel), if it can be used as it is.
pub fn plain_batch<T: Real + Element>(array: &Bound<'_, PyArrayDyn<T>>) -> Option<Batch<T>> {
    let shape = match *array.shape() {
        [paths, points, channels] => [paths, points, channels],
        [points, channels] => [1, points, channels],
        _ => return None,
    };
    Batch::from_array(borrow(array).ok()?, shape).ok()
}

#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Integers(PyReadonlyArray1<'py, i64>),
    Dates((PyReadonlyArray1<'py, f64>,)),
    Words(Vec<String>),
}

impl Column<'_> {
    fn cell(&self, row: usize) -> Cell<'_> {
        let cell = match self {
            Self::Numbers(values) => values.get(row).copied().map(Cell::Number),
            Self::Integers(values) => values.get(row).copied().map(Cell::Integer),
            Self::Dates((days,)) => days.get(row).copied().map(Cell::Date),
            Self::Words(words) => words.get(row).map(|word| Cell::Text(word.as_bytes())),
        };
        cell.unwrap_or(Cell::Empty)
    }
}

impl From<Dataset> for Paths {
    fn from(dataset: Dataset) -> Self {
        Self(Floats::Double(dataset))
    }
}

impl Paths {
    pub fn dataset(&self) -> PyResult<Cow<'_, Dataset>> {
        Ok(match &self.0 {
            Floats::Single(batch) => Cow::Owned(batch.cast().map_err(raise)?.into()),
            Floats::Double(dataset) => Cow::Borrowed(dataset),
        })
    }

    /// Two samples in `f64`, with their channels and times matched.
    pub fn aligned(&self, other: &Self) -> PyResult<[Dataset; 2]> {
        let mut x = self.dataset()?.into_owned();
        let mut y = other.dataset()?.into_owned();
        (x.name, y.name) = ("x".into(), "y".into());
        x.align(&mut y).map_err(raise)?;
        Ok([x, y])
    }
}

#[pymethods]
impl Paths {
    /// An array shaped (path, time, channel) or, with `lengths`, (point, channel). It is not copied.
    #[new]
    #[pyo3(signature = (array, lengths=None))]
    fn new(array: &Bound<'_, PyAny>, lengths: Option<Vec<usize>>) -> PyResult<Self> {
        Ok(match array.cast::<PyArrayDyn<f64>>() {
            Ok(doubles) => Dataset::from(batch(doubles, lengths)?).into(),
            Err(_) => Self(Floats::Single(batch(array.cast()?, lengths)?)),
        })
    }

    #[staticmethod]
    fn read_file(py: Python<'_>, path: std::path::PathBuf, options: &str) -> PyResult<Self> {
        let options = parse(options)?;
        detached(py, |_| sigmoments_io::read(path, &options)).map(Self::from)
    }

    #[staticmethod]
    fn read_array(array: PyReadonlyArrayDyn<'_, f64>, options: &str) -> PyResult<Self> {
        let values = array.as_array().iter().copied().collect();
        sigmoments_io::read_array(values, array.shape(), &parse(options)?)
            .map(Self::from)
            .map_err(raise)
    }

    #[staticmethod]
    fn read_table(
        names: Vec<String>,
        columns: Vec<Column<'_>>,
        rows: usize,
        options: &str,
    ) -> PyResult<Self> {
        let rows = (0..rows).map(|row| columns.iter().map(move |column| column.cell(row)));
        sigmoments_io::read_rows(&names, rows, &parse(options)?).map(Self::from).map_err(raise)
    }

    #[staticmethod]
    fn simulate(
        py: Python<'_>,
        process: &str,
        paths: usize,
        steps: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let process: Process = parse(process)?;
        detached(py, |run| process.simulate(paths, steps, seed, run))
            .map(|paths| Dataset::from(paths).into())
    }

    fn delete_ticks(&self, most: usize, seed: u64) -> PyResult<Self> {
        Ok(Dataset::from(delete_ticks(&self.dataset()?.paths, most, seed).map_err(raise)?).into())
    }

    fn with_times(&self, times: Vec<f64>) -> PyResult<Self> {
        Ok(Dataset::from(self.dataset()?.paths.clone().with_times(times).map_err(raise)?).into())
    }

    /// The paths under `transforms`, unless their signatures at `depth` would be too large.
    fn transformed(&self, transforms: &str, depth: usize) -> PyResult<Self> {
        let transforms: Transforms = parse(transforms)?;
        Shape::new(transforms.channels(self.channels()), depth).map_err(raise)?;
        Ok(match &self.0 {
            Floats::Single(batch) => Self(Floats::Single(transforms.apply(batch).map_err(raise)?)),
            Floats::Double(dataset) => {
                Dataset::from(transforms.apply(&dataset.paths).map_err(raise)?).into()
            }
        })
    }

    fn select(&self, label: &str) -> PyResult<Self> {
        self.dataset()?.class(label).map(Self::from).map_err(raise)
    }

    fn split(&self, at: &str) -> PyResult<(Self, Self)> {
        Ok(self.dataset()?.split(at, None).map_err(raise)?.map(Self::from).into())
    }

    fn values<'py>(&self, py: Python<'py>) -> Bound<'py, PyAny> {
        with_batch!(self, |batch| PyArray1::from_slice(py, batch.values()).into_any())
    }

    fn times<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        with_batch!(self, |batch| batch.times().map(|times| PyArray1::from_slice(py, times)))
    }

    fn lengths(&self) -> Vec<usize> {
        with_batch!(self, |batch| batch.lengths().collect())
    }

    fn channels(&self) -> usize {
        with_batch!(self, |batch| batch.channels())
    }

    /// The channels' names, the labels and the account of the reading, as JSON.
    fn description(&self) -> PyResult<String> {
        let dataset = self.dataset()?;
        let shape = dataset.paths.shape().to_string();
        Ok(serde_json::json!({ "shape": shape, "channel_names": dataset.channel_names, "labels": dataset.labels, "notes": dataset.reading(keyword) }).to_string())
    }
}
