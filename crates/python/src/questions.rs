//! The questions about samples of paths.

use crate::call::{detached, keyword, parse, raise};
use crate::kernels::FittedKernel;
use crate::paths::Paths;
use pyo3::prelude::*;
use sigmoments::{Association, Comparison, Covariate, Test};
use sigmoments_io::Dataset;

enum Outcome {
    Comparison(Box<Comparison>),
    Association(Box<Association>),
}

#[pyclass(frozen, module = "sigmoments._native")]
pub struct Answer(Outcome);

impl From<Association> for Answer {
    fn from(result: Association) -> Self {
        Self(Outcome::Association(result.into()))
    }
}

#[pymethods]
impl Answer {
    fn to_json(&self) -> PyResult<String> {
        match &self.0 {
            Outcome::Comparison(result) => serde_json::to_string(result).map_err(raise),
            Outcome::Association(result) => serde_json::to_string(result).map_err(raise),
        }
    }

    fn text(&self) -> String {
        match &self.0 {
            Outcome::Comparison(result) => result.to_string(),
            Outcome::Association(result) => result.to_string(),
        }
    }

    fn html(&self) -> String {
        match &self.0 {
            Outcome::Comparison(result) => sigmoments_report::page(result, &[]),
            Outcome::Association(result) => sigmoments_report::association_page(result, &[]),
        }
    }
}

/// All that makes a test. Unlike one, it can be handed to another thread.
#[pyclass(frozen, module = "sigmoments._native")]
pub struct Asking {
    settings: sigmoments::Settings,
    channel_names: Option<Vec<String>>,
    fitted: Option<sigmoments::kernel::FittedKernel>,
}

impl Asking {
    fn test(&self, first: &Dataset) -> Test<'static> {
        let names = self.channel_names.clone().or(first.channel_names.clone());
        let test =
            Test::new(self.settings.clone()).with_channel_names(names).with_spelling(keyword);
        self.fitted.clone().into_iter().fold(test, Test::with_fitted_kernel)
    }
}

#[pymethods]
impl Asking {
    #[new]
    fn new(
        settings: &str,
        channel_names: Option<Vec<String>>,
        fitted: Option<&FittedKernel>,
    ) -> PyResult<Self> {
        Ok(Self {
            settings: parse(settings)?,
            channel_names,
            fitted: fitted.map(|own| own.0.clone()),
        })
    }

    fn compare(&self, py: Python<'_>, x: &Paths, y: &Paths) -> PyResult<Answer> {
        let [x, y] = x.aligned(y)?;
        let mut result = detached(py, |run| self.test(&x).run(&x.paths, &y.paths, run))?;
        result.notes.extend([x, y].iter().flat_map(other_readings));
        Ok(Answer(Outcome::Comparison(result.into())))
    }

    fn groups(&self, py: Python<'_>, groups: Vec<(String, PyRef<'_, Paths>)>) -> PyResult<Answer> {
        let named = |(name, paths): &(String, PyRef<'_, Paths>)| {
            Ok(Dataset { name: name.clone(), ..paths.dataset()?.into_owned() })
        };
        let mut samples = groups.iter().map(named).collect::<PyResult<Vec<Dataset>>>()?;
        Dataset::align_all(&mut samples).map_err(raise)?;
        let groups: Vec<_> = samples.iter().map(|own| (own.name.as_str(), &own.paths)).collect();
        let first = samples.first().ok_or_else(|| {
            pyo3::exceptions::PyValueError::new_err("there are no groups; give at least two")
        })?;
        let mut result = detached(py, |run| self.test(first).groups(&groups, run))?;
        result.notes.extend(other_readings(first));
        Ok(result.into())
    }

    /// Without `values`, the covariate is the paths' attribute of that `name`.
    fn covariate(
        &self,
        py: Python<'_>,
        paths: &Paths,
        name: &str,
        values: Option<Vec<f64>>,
    ) -> PyResult<Answer> {
        let sample = paths.dataset()?;
        let numbers = values.as_deref().map(|values| Covariate::Numbers { name, values });
        let covariate = numbers.unwrap_or(Covariate::Attribute(name));
        detached(py, |run| self.test(&sample).dependence(&sample.paths, covariate, run))
            .map(Answer::from)
    }

    fn partners(&self, py: Python<'_>, x: &Paths, y: &Paths) -> PyResult<Answer> {
        let [x, y] = [x.dataset()?, y.dataset()?];
        let partners =
            Covariate::Paths { paths: &y.paths, channel_names: y.channel_names.as_deref() };
        detached(py, |run| self.test(&x).dependence(&x.paths, partners, run)).map(Answer::from)
    }
}

/// An array comes without a reading, so the result says if it may be meant otherwise.
fn other_readings(sample: &Dataset) -> Vec<String> {
    let readings = sigmoments_io::other_readings(sample.paths.shape()).into_iter();
    readings
        .filter(|_| sample.notes.is_empty())
        .map(|own| format!("About {}: {}, in sigmoments.read.", sample.name, own.worded(keyword)))
        .collect()
}
