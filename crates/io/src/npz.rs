//! numpy's archives of several arrays.

use crate::array::{load, read_header};
use crate::options::{listed, same_name};
use crate::words::{canonical, text_of};
use crate::{Dataset, Error, ReadOptions};
use npyz::{DType, NpyFile, NpyHeader, TypeChar};
use sigmoments_run::Remedy;
use std::fs::File;
use std::io::{BufReader, Read};

const LABELS: [&str; 3] = ["y", "label", "labels"];

fn broken(error: impl std::fmt::Display) -> Error {
    Error::new(format!("this is not a valid npz archive ({error}); save it again with numpy.savez"))
}

struct Member {
    index: usize,
    name: String,
    header: NpyHeader,
}

/// Reads the array that the options name, or the only one that can hold paths. An array called `y`
/// or `labels` with a value per path gives the classes.
pub(crate) fn read(file: File, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut archive = zip::ZipArchive::new(BufReader::new(file)).map_err(broken)?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let mut member = archive.by_index(index).map_err(broken)?;
        let name = text_of(member.name_raw()).trim_end_matches(".npy").to_owned();
        members.push(Member { index, name, header: read_header(&mut member)? });
    }
    let may_hold_paths = |member: &&Member| members.len() == 1 || member.header.shape().len() >= 2;
    let is_chosen = |member: &&Member| {
        options.sheet.as_ref().map_or(may_hold_paths(member), |wanted| member.name == *wanted)
    };
    let [chosen] = members.iter().filter(is_chosen).collect::<Vec<_>>()[..] else {
        let problem =
            format!("its arrays are {}", listed(members.iter().map(|member| &member.name)));
        let example = members
            .iter()
            .find(may_hold_paths)
            .or(members.first())
            .map_or("", |member| &member.name);
        return Err(
            Error::new(problem).remedy(Remedy::new("choose one, as with {sheet=?}").with(example))
        );
    };
    let mut bytes = archive.by_index(chosen.index).map_err(broken)?;
    let mut dataset = load(&read_header(&mut bytes)?, bytes)?.into_dataset(options)?;
    dataset.notes.insert(0, format!("the array {}", chosen.name));

    let holds_labels = |member: &&Member| {
        let is_named = options
            .label_column
            .as_ref()
            .map_or(LABELS.contains(&member.name.as_str()), |wanted| {
                same_name(wanted, &member.name)
            });
        is_named && member.header.shape() == [dataset.paths.len() as u64]
    };
    let mut used = vec![chosen.index];
    if let Some(member) = members.iter().find(holds_labels)
        && let Ok(labels) = labels(archive.by_index(member.index).map_err(broken)?)
    {
        dataset.labels = Some(labels);
        dataset.notes.push(format!("classes from the array {}", member.name));
        used.push(member.index);
    }
    let others = listed(
        members.iter().filter(|member| !used.contains(&member.index)).map(|member| &member.name),
    );
    dataset.notes.extend((!others.is_empty()).then(|| format!("{others} not read")));
    Ok(dataset)
}

fn labels(mut bytes: impl Read) -> Result<Vec<String>, Error> {
    let header = read_header(&mut bytes)?;
    match header.dtype() {
        DType::Plain(kind)
            if matches!(kind.type_char(), TypeChar::UnicodeStr | TypeChar::ByteStr) =>
        {
            let words: Vec<String> = NpyFile::with_header(header, bytes).into_vec()?;
            Ok(words.iter().map(|word| canonical(word)).collect())
        }
        _ => Ok(load(&header, bytes)?.values.iter().map(f64::to_string).collect()),
    }
}
