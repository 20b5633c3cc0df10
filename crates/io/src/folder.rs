//! A folder: a file per path, or the parts of one Parquet table.

use crate::options::counted;
use crate::table::Origin;
use crate::{Dataset, Error, ReadOptions};
use std::path::{Path, PathBuf};

const EXTENSIONS: [&str; 8] = ["csv", "tsv", "txt", "dat", "npy", "xlsx", "parquet", "pq"];

/// Orders names as people do, with 2 before 10.
fn natural_key(file: &Path) -> Vec<(usize, Vec<u8>)> {
    let runs = file
        .as_os_str()
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { 0 }, run.to_vec())).collect()
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Adds the data files in `folder`, and in its partitions such as `id=3`, and counts what else is there.
fn list(folder: &Path, files: &mut Vec<PathBuf>) -> Result<usize, Error> {
    let mut others = 0;
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        match name(&path) {
            name if name.starts_with(['.', '~']) => {}
            name if name.contains('=') && entry.file_type()?.is_dir() => {
                others += list(&path, files)?
            }
            _ if path.is_file() && EXTENSIONS.contains(&crate::extension(&path).as_str()) => {
                files.push(path)
            }
            _ => others += 1,
        }
    }
    Ok(others)
}

pub(crate) fn read(folder: &Path, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut files = Vec::new();
    let others = list(folder, &mut files)?;
    if files.is_empty() {
        return Err(Error::new(format!(
            "the folder has no data files; they end in {}",
            EXTENSIONS.join(", ")
        )));
    }
    files.sort_by_cached_key(|file| natural_key(file));
    let passed_over = (others > 0).then(|| format!("{others} other entries passed over"));
    let read = |file: &PathBuf| {
        let origin = Origin { is_one_of_many: true, ..Origin::default() };
        crate::named(file.display(), crate::read_file(file, origin, options))
    };

    #[cfg(feature = "parquet")]
    if files.iter().all(|file| matches!(crate::extension(file).as_str(), "parquet" | "pq")) {
        let is_partitioned = files[0].parent() != Some(folder);
        let holds_several_paths = || read(&files[0]).is_ok_and(|first| first.paths.len() > 1);
        if is_partitioned
            || files.iter().all(|file| is_called_a_part(file))
            || holds_several_paths()
        {
            let mut dataset = crate::parquet::read(folder, &files, Origin::default(), options)?;
            dataset.notes.extend(passed_over);
            return Ok(dataset);
        }
    }
    let id = |file: &Path| {
        file.strip_prefix(folder).unwrap_or(file).with_extension("").display().to_string()
    };
    let parts =
        files.iter().map(|file| Ok((id(file), read(file)?))).collect::<Result<Vec<_>, Error>>()?;
    let notes =
        [format!("a folder of {}", counted(files.len(), "file"))].into_iter().chain(passed_over);
    Dataset::join(parts, notes.collect())
}

/// Whether it is named as Spark, Dask and Arrow name the parts of a table: `part-0`, `part.0`.
#[cfg(feature = "parquet")]
fn is_called_a_part(file: &Path) -> bool {
    let name = name(file);
    let number = name.strip_prefix("part").and_then(|rest| rest.strip_prefix(['-', '.']));
    number.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}
