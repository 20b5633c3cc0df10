//! All that a dataset knows beside its values, as the JSON that Python reads and pickles.

use crate::call::keyword;
use serde::{Deserialize, Serialize};
use sigmoments::Batch;
use sigmoments::path::{Error, Instant, Missing, Records};
use sigmoments_io::{Clock, Dataset};

#[derive(Serialize, Deserialize)]
pub struct Facts {
    name: String,
    channel_names: Option<Vec<String>>,
    labels: Option<Vec<String>>,
    clock: Clock,
    notes: Vec<String>,
    records: Records,
    missing: Option<Missing>,
    instants: Option<Vec<Instant>>,
    is_dated: bool,
}

impl Facts {
    pub fn of(dataset: &Dataset) -> Self {
        Self {
            name: dataset.name.clone(),
            channel_names: dataset.channel_names.clone(),
            labels: dataset.labels.clone(),
            clock: dataset.clock,
            notes: dataset.reading(keyword),
            records: dataset.paths.records().clone(),
            missing: dataset.paths.missing().cloned(),
            instants: dataset.paths.instants().map(<[Instant]>::to_vec),
            is_dated: dataset.paths.is_dated(),
        }
    }

    /// The dataset again, from its values and its `times`.
    pub fn restore(self, mut paths: Batch, times: Option<Vec<f64>>) -> Result<Dataset, Error> {
        let Self { name, channel_names, labels, clock, notes, .. } = self;
        paths = paths.with_records(self.records)?;
        if let Some(missing) = self.missing {
            paths = paths.with_missing(missing)?;
        }
        if let Some(times) = times.filter(|_| !self.is_dated) {
            paths = paths.with_times(times)?;
        }
        paths = match self.instants {
            Some(instants) if self.is_dated => paths.with_instants(instants)?,
            Some(instants) => paths.named_by_instants(instants)?,
            None => paths,
        };
        Ok(Dataset { name, channel_names, labels, clock, notes, ..paths.into() })
    }
}
