//! Data frames, as the typed columns that the tables' reader takes.

use crate::call::raise;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatchReader;
use sigmoments::path::Instant;
use sigmoments_io::{FrameColumn, Values, columns_of};

/// What numpy writes for a missing date or duration.
const NOT_A_TIME: i64 = i64::MIN;

type Integers<'py> = PyReadonlyArray1<'py, i64>;

/// One column of a pandas frame, in numpy's arrays, so that Arrow need not be installed.
#[derive(FromPyObject)]
pub enum Cells<'py> {
    #[pyo3(from_item_all)]
    Numbers { numbers: PyReadonlyArray1<'py, f64> },
    #[pyo3(from_item_all)]
    Signed { integers: Integers<'py> },
    #[pyo3(from_item_all)]
    Unsigned { integers: PyReadonlyArray1<'py, u64> },
    /// `local` is what the local clock shows, if that is not UTC.
    #[pyo3(from_item_all)]
    Dates { dates: Integers<'py>, local: Option<Integers<'py>>, per_second: u32 },
    #[pyo3(from_item_all)]
    Durations { durations: Integers<'py>, per_second: u32 },
    /// A place of −1 is a missing cell.
    #[pyo3(from_item_all)]
    Words { places: Integers<'py>, words: Vec<String> },
    #[pyo3(from_item_all)]
    Unreadable { type_name: String, rows: usize },
}

fn instants(ticks: &[i64], per_second: u32) -> Vec<Option<Instant>> {
    ticks
        .iter()
        .map(|&ticks| (ticks != NOT_A_TIME).then(|| Instant::from_ticks(ticks, per_second)))
        .collect()
}

impl Cells<'_> {
    pub fn into_values(self) -> PyResult<Values> {
        Ok(match self {
            Self::Numbers { numbers } => Values::Numbers(numbers.as_slice()?.to_vec()),
            Self::Signed { integers } => {
                Values::integers(integers.as_slice()?.iter().copied().map(Some))
            }
            Self::Unsigned { integers } => {
                Values::integers(integers.as_slice()?.iter().copied().map(Some))
            }
            Self::Dates { dates, local, per_second } => {
                let mut all = instants(dates.as_slice()?, per_second);
                let local = local.as_ref().map_or(Ok(&[][..]), |local| local.as_slice())?;
                for (instant, (local, utc)) in
                    all.iter_mut().zip(local.iter().zip(dates.as_slice()?))
                {
                    let offset = local.wrapping_sub(*utc) / i64::from(per_second.max(1));
                    *instant = instant.map(|instant| instant.with_offset(offset as i32));
                }
                Values::Dates(all)
            }
            Self::Durations { durations, per_second } => {
                Values::Durations(instants(durations.as_slice()?, per_second))
            }
            Self::Words { places, words } => Values::Words {
                places: places.as_slice()?.iter().map(|&place| place.try_into().ok()).collect(),
                words,
            },
            Self::Unreadable { type_name, rows } => Values::Unreadable { type_name, rows },
        })
    }
}

/// The columns of a list of (name, cells), or of anything that offers an Arrow stream.
pub fn columns(frame: &Bound<'_, PyAny>) -> PyResult<Vec<FrameColumn>> {
    if frame.hasattr("__arrow_c_stream__")? {
        let stream = frame.extract::<PyRecordBatchReader>()?.into_reader()?;
        let batches = stream.collect::<Result<Vec<_>, _>>();
        return columns_of(&batches.map_err(raise)?).map_err(raise);
    }
    let columns: Vec<(Vec<String>, Cells<'_>)> = frame.extract()?;
    columns
        .into_iter()
        .map(|(name, cells)| Ok(FrameColumn { name, values: cells.into_values()? }))
        .collect()
}
