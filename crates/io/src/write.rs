//! Output files, written whole or not at all.

use crate::{Error, extension};
use npyz::WriterBuilder;
use sigmoments_path::Batch;
use std::io::{self, BufWriter, Write};
use std::path::Path;

/// Lets `write` fill a temporary file, and puts that in the place of `path` only if all went well.
///
/// A file that is replaced keeps its permissions. On Linux the temporary file has no name, so even
/// a killed process leaves nothing behind.
pub fn write_atomically(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let fill = |file: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush()
    };
    let attempt = || -> io::Result<()> {
        // A device or a pipe cannot be replaced, and a link should be written through.
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return fill(&mut std::fs::File::create(path)?);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut file = atomic_write_file::AtomicWriteFile::open(target)?;
        fill(&mut file)?;
        file.commit()
    };
    attempt().map_err(|error| {
        Error::new(format!("it cannot be written: {error}")).in_file(path.display())
    })
}

/// Fails unless `path` ends in the extension of a format that can be written.
pub fn check_format(path: &Path) -> Result<(), Error> {
    format(path).map(drop)
}

/// The separator for a text format, or `None` for npy.
fn format(path: &Path) -> Result<Option<char>, Error> {
    match extension(path).as_str() {
        "npy" => Ok(None),
        "csv" => Ok(Some(',')),
        "tsv" => Ok(Some('\t')),
        _ => {
            Err(Error::new("the output's format is not known; end its name in .npy, .csv or .tsv")
                .in_file(path.display()))
        }
    }
}

fn write_npy(
    out: &mut dyn Write,
    shape: &[usize],
    values: impl Iterator<Item = f64>,
) -> io::Result<()> {
    let shape: Vec<u64> = shape.iter().map(|&side| side as u64).collect();
    let mut writer = npyz::WriteOptions::new()
        .default_dtype()
        .shape(&shape)
        .writer(BufWriter::with_capacity(1 << 16, out))
        .begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

/// Writes a matrix of `[rows, columns]`, whose entries `at(row, column)` gives, as npy, CSV or TSV.
pub fn write_matrix(
    path: &Path,
    [rows, columns]: [usize; 2],
    at: impl Fn(usize, usize) -> f64,
) -> Result<(), Error> {
    let separator = format(path)?;
    let at = &at;
    write_atomically(path, |out| {
        let Some(separator) = separator else {
            return write_npy(
                out,
                &[rows, columns],
                (0..rows).flat_map(|row| (0..columns).map(move |column| at(row, column))),
            );
        };
        for row in 0..rows {
            (0..columns).try_for_each(|column| {
                write!(
                    out,
                    "{:?}{}",
                    at(row, column),
                    if column + 1 < columns { separator } else { '\n' }
                )
            })?;
        }
        Ok(())
    })
}

/// Writes paths as an npy array (path, time, channel), or as CSV or TSV with a row per point.
///
/// An array pads short paths with NaN, and has no place for times.
pub fn write_paths(path: &Path, batch: &Batch) -> Result<(), Error> {
    let separator = format(path)?;
    let shape = batch.shape();
    write_atomically(path, |out| {
        let Some(separator) = separator else {
            let padded = batch.iter().flat_map(|path| {
                path.values()
                    .iter()
                    .copied()
                    .chain(std::iter::repeat(f64::NAN))
                    .take(shape.max_length * shape.channels)
            });
            return write_npy(out, &[shape.paths, shape.max_length, shape.channels], padded);
        };
        write!(out, "path{separator}step")?;
        match shape.channels {
            1 => write!(out, "{separator}value")?,
            count => {
                (1..=count).try_for_each(|channel| write!(out, "{separator}value{channel}"))?
            }
        }
        for (index, path) in batch.iter().enumerate() {
            for (point, values) in path.points().enumerate() {
                write!(out, "\n{index}{separator}{}", path.time(point))?;
                values.iter().try_for_each(|value| write!(out, "{separator}{value:?}"))?;
            }
        }
        writeln!(out)
    })
}
