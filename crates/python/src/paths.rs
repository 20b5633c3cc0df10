//! Samples: from arrays, tables, files and simulators.

use crate::call::{detached, keyword, parse, pulled_back, raise};
use crate::facts::Facts;
use crate::frames::{self, Cells};
use numpy::{
    Element, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use sigmoments::Batch;
use sigmoments::path::{Records, Transforms};
use sigmoments::process::{Process, Simulator, delete_ticks};
use sigmoments::simd::Real;
use sigmoments::tensor::Shape;
use sigmoments_io::{Clock, Dataset, Values};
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
    fn read_frame(frame: &Bound<'_, PyAny>, options: &str) -> PyResult<Self> {
        let options = parse(options)?;
        let columns = frames::columns(frame)?;
        detached(frame.py(), |_| sigmoments_io::read_frame(columns, &options)).map(Self::from)
    }

    #[staticmethod]
    fn read_frames(py: Python<'_>, frames: Vec<Bound<'_, PyAny>>, options: &str) -> PyResult<Self> {
        let options = parse(options)?;
        let frames = frames.iter().map(frames::columns).collect::<PyResult<_>>()?;
        detached(py, |_| sigmoments_io::read_frames(frames, &options)).map(Self::from)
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
        let dataset = self.dataset()?;
        let paths = delete_ticks(&dataset.paths, most, seed).map_err(raise)?;
        Ok(Dataset::from(paths.with_records(dataset.paths.records().clone()).map_err(raise)?)
            .into())
    }

    /// A copy of the values, so that the caller may refill their array, with these times.
    fn with_times(&self, times: Cells<'_>) -> PyResult<Self> {
        let mut dataset = self.dataset()?.into_owned();
        let paths = dataset
            .paths
            .with_channels(&(0..self.channels()).collect::<Vec<_>>())
            .map_err(raise)?;
        let no_time = || PyValueError::new_err("the times must all be numbers, dates or durations");
        let all = |instants: Vec<Option<_>>| {
            instants.into_iter().collect::<Option<Vec<_>>>().ok_or_else(no_time)
        };
        let (paths, clock) = match times.into_values()? {
            Values::Numbers(times) => (paths.with_times(times), Clock::Numbers),
            Values::Dates(dates) => (paths.with_instants(all(dates)?), Clock::Dates),
            Values::Durations(spans) => (
                paths.with_times(all(spans)?.iter().map(|span| span.days()).collect()),
                Clock::Dates,
            ),
            _ => return Err(no_time()),
        };
        dataset.paths = paths.map_err(raise)?;
        Ok(Dataset { clock, ..dataset }.into())
    }

    /// The same paths with these records, as JSON, and labels. What is not given stays.
    fn with_records(&self, records: &str, labels: Option<Vec<String>>) -> PyResult<Self> {
        let mut dataset = self.dataset()?.into_owned();
        let given: Records = parse(records)?;
        let mut all = dataset.paths.records().clone();
        all.ids = given.ids.or(all.ids);
        all.subjects = given.subjects.or(all.subjects);
        all.attributes.splice(0..0, given.attributes);
        if labels.as_ref().is_some_and(|labels| labels.len() != dataset.paths.len()) {
            return Err(PyValueError::new_err(
                "the labels do not match the paths; give one label per path",
            ));
        }
        dataset.labels = labels.or(dataset.labels);
        dataset.paths = dataset.paths.with_records(all).map_err(raise)?;
        Ok(dataset.into())
    }

    /// The same paths with their channels in the order of `names`, if they have names too.
    fn in_order(&self, names: Vec<String>) -> PyResult<Self> {
        let mut dataset = match &self.0 {
            Floats::Single(batch) => return Ok(Self(Floats::Single(batch.clone()))),
            Floats::Double(dataset) => dataset.clone(),
        };
        dataset.order_channels(&names).map_err(raise)?;
        Ok(dataset.into())
    }

    fn facts(&self) -> PyResult<String> {
        serde_json::to_string(&Facts::of(&*self.dataset()?)).map_err(raise)
    }

    /// These values, with the `facts` and `times` that a dataset was stored with.
    fn restored(&self, facts: &str, times: Option<PyReadonlyArray1<'_, f64>>) -> PyResult<Self> {
        let facts: Facts = serde_json::from_str(facts).map_err(raise)?;
        let times = times.map(|times| times.to_vec()).transpose()?;
        facts.restore(self.dataset()?.paths.clone(), times).map(Self::from).map_err(raise)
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

    /// Turns a gradient by the values of `transformed` into one by our own.
    fn pull_back<'py>(
        &self,
        transforms: &str,
        gradient: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let transforms: Transforms = parse(transforms)?;
        with_batch!(self, |batch| pulled_back(gradient, |gradient, _| transforms
            .pull_back(batch, gradient.to_vec())))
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

    fn channel_names(&self) -> Option<Vec<String>> {
        match &self.0 {
            Floats::Single(_) => None,
            Floats::Double(dataset) => dataset.channel_names.clone(),
        }
    }

    /// The ids, subjects and attributes, as JSON.
    fn records(&self) -> PyResult<String> {
        with_batch!(self, |batch| serde_json::to_string(batch.records()).map_err(raise))
    }

    fn filled<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<bool>>> {
        with_batch!(self, |batch| batch
            .missing()
            .map(|missing| PyArray1::from_slice(py, &missing.filled)))
    }

    /// Each point's local date, in nanoseconds since 1970, if there are dates and they fit.
    fn dates<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<i64>>> {
        let instants = with_batch!(self, |batch| batch.instants())?;
        let nanoseconds = instants
            .iter()
            .map(|instant| instant.local().since(Default::default()).try_into().ok());
        Some(PyArray1::from_vec(py, nanoseconds.collect::<Option<_>>()?))
    }

    fn precision(&self) -> Vec<String> {
        with_batch!(self, |batch| batch.precision()).iter().map(ToString::to_string).collect()
    }

    fn cadence(&self) -> Option<String> {
        with_batch!(self, |batch| batch.cadence()).map(|cadence| cadence.to_string())
    }

    /// The channels' names, the labels and the account of the reading, as JSON.
    fn description(&self) -> PyResult<String> {
        let dataset = self.dataset()?;
        let shape = dataset.paths.shape().to_string();
        Ok(serde_json::json!({ "shape": shape, "channel_names": dataset.channel_names, "labels": dataset.labels, "notes": dataset.reading(keyword) }).to_string())
    }
}
