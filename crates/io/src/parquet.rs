//! Parquet tables, in one file or in several parts.

use crate::arrow::{is_readable, values_of};
use crate::options::{counted, listed};
use crate::table::{Origin, read_one_frame};
use crate::{Dataset, Error, FrameColumn, ReadOptions, Values};
use arrow_array::ArrayRef;
use arrow_schema::DataType;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use sigmoments_run::{Run, limits};
use std::fs::File;
use std::path::{Path, PathBuf};

/// The rows that are decoded at a time. They stay in cache.
const BATCH: usize = 1 << 15;
/// About how many operations it takes to decode a cell.
const CELL_COST: f64 = 30.0;

fn broken(error: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "this is not a Parquet file that can be read ({error}); save it again, or as CSV"
    ))
}

/// The library panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(broken("it is damaged")))
}

/// One file of a table.
struct Part<'a> {
    file: &'a Path,
    metadata: ArrowReaderMetadata,
    rows: usize,
}

impl<'a> Part<'a> {
    fn open(file: &'a Path) -> Result<Self, Error> {
        let metadata = guarded(|| {
            ArrowReaderMetadata::load(&File::open(file)?, Default::default()).map_err(broken)
        });
        let metadata = metadata.map_err(|error| error.in_file(file.display()))?;
        let rows = metadata.metadata().file_metadata().num_rows().max(0) as usize;
        Ok(Self { file, metadata, rows })
    }

    /// Its columns' names and types, in order of name.
    fn fields(&self) -> Vec<(&String, &DataType)> {
        let mut fields: Vec<_> = self
            .metadata
            .schema()
            .fields()
            .iter()
            .map(|own| (own.name(), own.data_type()))
            .collect();
        fields.sort();
        fields
    }

    fn decode(&self, column: usize) -> Result<Vec<ArrayRef>, Error> {
        guarded(|| {
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                File::open(self.file)?,
                self.metadata.clone(),
            );
            let projection = ProjectionMask::roots(builder.parquet_schema(), [column]);
            let batches = builder
                .with_projection(projection)
                .with_batch_size(BATCH)
                .build()
                .map_err(broken)?;
            batches.map(|batch| Ok(batch.map_err(broken)?.column(0).clone())).collect()
        })
        .map_err(|error| error.in_file(self.file.display()))
    }
}

/// Reads `files` as one table. A folder called `key=value` below `root` gives its rows that column.
pub(crate) fn read(
    root: &Path,
    files: &[PathBuf],
    origin: Origin,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let parts = files.iter().map(|file| Part::open(file)).collect::<Result<Vec<_>, _>>()?;
    let first = &parts[0];
    if let Some(odd) = parts.iter().find(|part| part.fields() != first.fields()) {
        let [own, usual] = [odd, first].map(|part| {
            listed(part.fields().iter().map(|(name, kind)| format!("{name} ({kind})")))
        });
        let problem = format!(
            "its columns are {own}, and the first part's are {usual}; give all parts the same"
        );
        return Err(Error::new(problem).in_file(odd.file.display()));
    }
    let fields = first.metadata.schema().fields();
    let rows = parts.iter().fold(0, |rows: usize, part| rows.saturating_add(part.rows));
    let what = || format!("{rows} rows of {} columns", fields.len());
    limits::fit::<f64>(rows as f64 * fields.len() as f64, what, "split the file")?;

    let mut frame =
        Run::default().map("decoding", fields.len(), CELL_COST * rows as f64, |index| {
            let field = &fields[index];
            let name = vec![field.name().clone()];
            if !is_readable(field.data_type()) {
                let values = Values::Unreadable { type_name: field.data_type().to_string(), rows };
                return Ok::<_, Error>(FrameColumn { name, values });
            }
            let mut chunks = first.decode(index)?;
            for part in &parts[1..] {
                chunks.extend(
                    part.decode(part.metadata.schema().index_of(field.name()).map_err(broken)?)?,
                );
            }
            Ok(FrameColumn { name, values: values_of(&chunks) })
        })?;
    let keys: Vec<FrameColumn> = partition_columns(root, &parts);
    frame.splice(0..0, keys.into_iter().filter(|key| fields.find(&key.name[0]).is_none()));
    let source = if root.is_dir() {
        format!("Parquet in {}", counted(parts.len(), "part"))
    } else {
        "Parquet".into()
    };
    read_one_frame(frame, source, origin, options)
}

fn partition_columns(root: &Path, parts: &[Part<'_>]) -> Vec<FrameColumn> {
    let keys = |part: &Part<'_>| -> Vec<(String, String)> {
        let folders = part
            .file
            .parent()
            .and_then(|folder| folder.strip_prefix(root).ok())
            .into_iter()
            .flatten();
        folders
            .filter_map(|name| name.to_str()?.split_once('='))
            .map(|(key, value)| (key.into(), value.into()))
            .collect()
    };
    let column = |(name, _): (String, String)| {
        let value =
            |part| keys(part).into_iter().find(|(key, _)| *key == name).map(|(_, value)| value);
        let places = parts
            .iter()
            .zip(0..)
            .flat_map(|(part, place)| std::iter::repeat_n(Some(place), part.rows));
        let words = parts.iter().map(|part| value(part).unwrap_or_default()).collect();
        FrameColumn {
            name: vec![name.clone()],
            values: Values::Words { places: places.collect(), words },
        }
    };
    keys(&parts[0]).into_iter().map(column).collect()
}
