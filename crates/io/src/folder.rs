//! A folder with a file per path.

use crate::{Dataset, Error, Layout, ReadOptions};
use sigmoments_path::Batch;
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

/// Reads each data file, in order of name, as one series. A 2-D array is then (time, channel).
pub(crate) fn read(folder: &Path, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut files: Vec<PathBuf> =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_, Error>>()?;
    files.retain(|file| {
        !file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['.', '~']))
    });
    let entries = files.len();
    files.retain(|file| file.is_file() && EXTENSIONS.contains(&crate::extension(file).as_str()));
    files.sort_by_cached_key(|file| natural_key(file));

    let as_series =
        ReadOptions { layout: options.layout.or(Some(Layout::Series)), ..options.clone() };
    let mut parts: Vec<Dataset> = Vec::new();
    for file in &files {
        let mut part = crate::read(file, &as_series)?;
        if crate::extension(file) == "npy" && options.axes.is_none() && part.paths.len() > 1 {
            part = crate::read(
                file,
                &ReadOptions { axes: Some("time,channel".into()), ..options.clone() },
            )?;
        }
        if options.layout.is_none() && part.paths.points() == 1 && part.channel_names.is_none() {
            part =
                crate::read(file, &ReadOptions { layout: Some(Layout::Rows), ..options.clone() })?;
        }
        if let Some(first) = parts.first() {
            part.match_channels(first)?;
            if part.clock != first.clock {
                return Err(Error::new(format!("its times are of another kind than those of {}; give all files the same columns", first.name)).in_file(&part.name));
            }
        }
        parts.push(part);
    }
    let first = parts.first().ok_or_else(|| {
        Error::new(format!("the folder has no data files; they end in {}", EXTENSIONS.join(", ")))
    })?;
    let mut notes = vec![format!("a folder of {} files", parts.len())];
    notes.extend(
        (entries > files.len())
            .then(|| format!("{} other entries passed over", entries - files.len())),
    );
    notes.push(format!("the first was read as: {}", first.notes.join(", ")));
    let with_gaps = parts
        .iter()
        .filter(|part| part.notes.iter().any(|note| note.contains(" missing ")))
        .count();
    notes.extend((with_gaps > 0).then(|| format!("{with_gaps} files had missing values")));
    let labels = parts
        .iter()
        .map(|part| part.labels.clone())
        .collect::<Option<Vec<_>>>()
        .map(|labels| labels.concat());
    let paths = Batch::collect(parts.iter().flat_map(|part| part.paths.iter()))?;
    Ok(Dataset { paths, labels, notes, ..first.clone() })
}
