//! Files to batches and back.
//!
//! The main function is [`read`], which takes a file as people save it and returns a [`Dataset`]:
//! the paths, and a plain account of how the file was read. Where a file can honestly be read in
//! two ways, it is an error that names the [`ReadOptions`] that settle it. Nothing is guessed in
//! silence, because a misread file would become a confident p-value.
//!
//! The formats npz, xlsx and Parquet are features, all on by default. Parquet brings `arrow` with it.
//!
//! ```
//! use sigmoments_io::{ReadOptions, read_text};
//!
//! let text = "id;t;price\na;0;1,5\nb;0;2\na;1;2,5\nb;1;4\n";
//! let dataset = read_text("prices.csv", text.as_bytes(), &ReadOptions::default())?;
//! assert_eq!(dataset.paths.values(), [1.5, 2.5, 2.0, 4.0]);
//! # Ok::<(), sigmoments_io::Error>(())
//! ```

mod array;
#[cfg(feature = "arrow")]
mod arrow;
mod assemble;
mod dataset;
mod date;
mod delimited;
mod folder;
mod matching;
#[cfg(feature = "npz")]
mod npz;
mod number;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod table;
mod timeline;
mod ts;
mod words;
mod write;
#[cfg(feature = "xlsx")]
mod xlsx;

pub use array::{other_readings, read_array};
#[cfg(feature = "arrow")]
pub use arrow::columns_of;
pub use dataset::{Clock, Dataset};
pub use options::{DateOrder, Decimal, Layout, ReadOptions};
pub use table::{FrameColumn, Values, read_frame, read_frames};
pub use write::{check_format, write_atomically, write_matrix, write_paths};

use sigmoments_run::Remedy;
use sigmoments_run::limits::{Bytes, MAX_BYTES};
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use table::Origin;

/// Formats that must not be taken for text tables. The first few are here for builds without them.
const NOT_READ: &[&str] = &[
    "npz", "xlsx", "xlsm", "parquet", "pq", "xls", "ods", "json", "jsonl", "pkl", "pickle", "mat",
    "h5", "hdf5", "nc", "gz", "zip", "arff", "tsf", "feather", "arrow", "rds", "rdata", "dta",
    "sav", "sas7bdat", "xpt", "edf", "wav",
];

/// Why a file could not be read or written. The message names the place, the cause and the remedy.
#[derive(Debug)]
pub struct Error {
    /// The file's name.
    pub file: String,
    /// The line or row, counted from 1.
    pub line: Option<u64>,
    /// The column's number, counted from 1, and its name if it has one.
    pub column: Option<String>,
    /// What is wrong.
    pub problem: String,
    /// The options that settle it, if any do.
    pub remedy: Option<Box<Remedy>>,
    /// The memory that was refused, if that is the problem.
    pub size: Option<Bytes>,
}

impl Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.file)?;
        self.line.iter().try_for_each(|line| write!(out, ", line {line}"))?;
        self.column.iter().try_for_each(|column| write!(out, ", column {column}"))?;
        write!(out, ": {}", self.problem)?;
        self.remedy.iter().try_for_each(|remedy| write!(out, "; {remedy}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match (&self.size, &self.remedy) {
            (Some(size), _) => Some(size),
            (_, Some(remedy)) => Some(&**remedy),
            _ => None,
        }
    }
}

impl Error {
    fn new(problem: impl Display) -> Self {
        let problem = problem.to_string();
        Self { file: String::new(), line: None, column: None, problem, remedy: None, size: None }
    }

    fn remedy(self, remedy: impl Into<Remedy>) -> Self {
        Self { remedy: Some(Box::new(remedy.into())), ..self }
    }

    fn at(self, line: u64) -> Self {
        Self { line: self.line.or(Some(line)), ..self }
    }

    fn in_file(self, file: impl Display) -> Self {
        if self.file.is_empty() { Self { file: file.to_string(), ..self } } else { self }
    }
}

impl From<sigmoments_run::Error> for Error {
    fn from(error: sigmoments_run::Error) -> Self {
        let size = if let sigmoments_run::Error::TooLarge { size, .. } = error {
            Some(size)
        } else {
            None
        };
        Self { size, ..Self::new(error) }
    }
}

impl From<sigmoments_path::Error> for Error {
    fn from(error: sigmoments_path::Error) -> Self {
        if let sigmoments_path::Error::Run(error) = error { error.into() } else { Self::new(error) }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Reads a file, whose extension gives its format, or a folder with a file per path.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Dataset, Error> {
    let path = path.as_ref();
    let dataset = if path.is_dir() {
        folder::read(path, options)
    } else {
        read_file(path, Origin::default(), options)
    };
    named(path.display(), dataset)
}

/// Reads two samples, each with its options, and [aligns](Dataset::align) them.
///
/// One chosen column need only be in one of the files, if the other's only channel is called `value`,
/// as a simulator writes it.
pub fn read_both(paths: [&Path; 2], options: &[ReadOptions; 2]) -> Result<[Dataset; 2], Error> {
    let generic = |side: usize, error: Error| {
        let as_it_is = ReadOptions { columns: Vec::new(), ..options[side].clone() };
        let is_generic = |dataset: &Dataset| {
            dataset.channel_names.as_ref().is_some_and(|names| names == &["value"])
        };
        let stand_in =
            (options[side].columns.len() == 1).then(|| read(paths[side], &as_it_is).ok());
        stand_in.flatten().filter(is_generic).ok_or(error)
    };
    let [mut x, mut y] = match [0, 1].map(|side| read(paths[side], &options[side])) {
        [Ok(x), Ok(y)] => [x, y],
        [Ok(x), Err(error)] => [x, generic(1, error)?],
        [Err(error), Ok(y)] => [generic(0, error)?, y],
        [Err(error), Err(_)] => return Err(error),
    };
    x.align(&mut y)?;
    Ok([x, y])
}

fn named(name: impl Display, dataset: Result<Dataset, Error>) -> Result<Dataset, Error> {
    match dataset {
        Ok(dataset) => Ok(Dataset { name: name.to_string(), ..dataset }),
        Err(error) => Err(error.in_file(name)),
    }
}

fn read_file(path: &Path, origin: Origin, options: &ReadOptions) -> Result<Dataset, Error> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size as f64 > MAX_BYTES {
        let problem = format!(
            "the file has {}, and the limit is {}; split it",
            Bytes(size as f64),
            Bytes(MAX_BYTES)
        );
        return Err(Error { size: Some(Bytes(size as f64)), ..Error::new(problem) });
    }
    match extension(path).as_str() {
        "npy" => array::read_npy(file, origin, options),
        #[cfg(feature = "npz")]
        "npz" => npz::read(file, options),
        #[cfg(feature = "xlsx")]
        "xlsx" | "xlsm" => xlsx::read(file, origin, options),
        #[cfg(feature = "parquet")]
        "parquet" | "pq" => parquet::read(path, &[path.to_owned()], origin, options),
        other if NOT_READ.contains(&other) => Err(Error::new(format!(
            "this format is not read (.{other}); save the data as CSV, with a row per point, or as npy"
        ))),
        other => read_stream(other, file, origin, options),
    }
}

/// Reads a text format from memory or a stream. The extension of `name` tells which.
pub fn read_text(name: &str, reader: impl Read, options: &ReadOptions) -> Result<Dataset, Error> {
    named(name, read_stream(&extension(name.as_ref()), reader, Origin::default(), options))
}

fn read_stream(
    extension: &str,
    reader: impl Read,
    origin: Origin,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let mut text = encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader);
    if extension == "ts" {
        return ts::read(&mut text, options);
    }
    let may_begin_with_label = matches!(extension, "tsv" | "txt") && !origin.is_one_of_many;
    delimited::read(&mut text, Origin { may_begin_with_label, ..origin }, options)
}
