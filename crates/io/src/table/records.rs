//! What a table says of each path as a whole.

use super::groups::Groups;
use super::roles::Roles;
use super::{Table, names};
use crate::options::is_none;
use crate::{Dataset, Error, ReadOptions};
use sigmoments_path::{Attribute, Records};

/// A path's id, from one of its rows.
pub(super) fn id(table: &Table, ids: &[usize], row: usize) -> String {
    ids.iter().map(|&column| table.word(row, column)).collect::<Vec<_>>().join("/")
}

/// Gives `dataset`, which has a path for each of `groups`, its ids, subjects, classes and attributes.
pub(super) fn attach(
    mut dataset: Dataset,
    table: &Table,
    roles: &mut Roles,
    groups: &Groups,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let of_paths = |column: usize| -> Option<Vec<String>> {
        let rows = match roles.ids.contains(&column) {
            true => groups.iter().map(|rows| rows[0]).collect(),
            false => groups.constant_rows(table, column)?,
        };
        Some(rows.into_iter().map(|row| table.word(row, column)).collect())
    };
    let marks = options.missing_numbers();
    let mut attributes = Vec::new();
    let mut subject = None;
    for &column in roles.ids.iter().chain(&roles.label).chain(&roles.others) {
        let values = of_paths(column).filter(|_| table.columns[column].unreadable.is_none());
        let Some(values) = values else {
            if roles.attributes.contains(&column) {
                let problem = "this column varies within a path, so it cannot describe whole paths; choose another";
                return Err(table.error(table.line(0), column, problem));
            }
            continue;
        };
        let is_subject = match roles.subject {
            Some(given) => given == column,
            None => {
                names::is_subject(&table.columns[column].name) && !is_none(&options.subject_column)
            }
        };
        if is_subject && subject.is_none() && !values.contains(&String::new()) {
            subject = Some((column, values.clone()));
        }
        if roles.label == Some(column) {
            dataset.labels = Some(values.clone());
        }
        let is_marked = |word: &String| {
            options.marks_missing(word.as_bytes())
                || word.parse().is_ok_and(|own| marks.contains(&own))
        };
        let values =
            values.into_iter().map(|own| if is_marked(&own) { String::new() } else { own });
        attributes.push(Attribute { name: table.title(column), values: values.collect() });
    }
    if let (Some(label), None) = (roles.label, &dataset.labels) {
        dataset
            .notes
            .push(format!("{} varies within a path, so it gives no classes", table.title(label)));
        roles.others.extend(roles.label.take());
    }
    let ids = (!roles.ids.is_empty())
        .then(|| groups.iter().map(|rows| id(table, &roles.ids, rows[0])).collect());
    let (column, subjects) = subject.unzip();
    roles.subject = column;
    dataset.paths =
        dataset.paths.with_records(Records { ids, subjects, attributes, part_of: None })?;
    Ok(dataset)
}
