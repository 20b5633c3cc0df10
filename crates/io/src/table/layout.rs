//! Choosing a table's layout.

use super::names::{self, Sequence};
use super::roles::Roles;
use super::{Origin, Table, by_point, by_row, doubts};
use crate::{Dataset, Error, Layout, ReadOptions};

/// With fewer numbered columns than this, such as `x1, x2, x3`, they may well be channels.
const MANY_COLUMNS: usize = 8;

/// `notes` say how the table was made.
pub(super) fn read(
    table: &Table,
    options: &ReadOptions,
    origin: Origin,
    notes: Vec<String>,
) -> Result<Dataset, Error> {
    let mut roles = Roles::assign(table, options, origin)?;
    let layout = match options.layout {
        Some(layout) => layout,
        None => {
            doubts::refuse_odd_points(table, &roles, options)?;
            choose(table, &roles, options, origin)?
        }
    };
    doubts::refuse_totals(table, &roles)?;
    doubts::refuse_sentinels(table, &roles, layout, options)?;
    let mut dataset = match layout {
        Layout::Rows => by_row::read(table, &mut roles, options)?,
        _ => by_point::read(table, &mut roles, layout, options)?,
    };
    dataset.notes = [notes, account(table, &roles, layout), dataset.notes].concat();
    Ok(dataset)
}

/// What became of each column.
fn account(table: &Table, roles: &Roles, layout: Layout) -> Vec<String> {
    let (shape, data) = match layout {
        Layout::Rows => ("a row per path", "points"),
        Layout::Columns => ("a column per path", "paths"),
        Layout::Long => ("a row per point", "channels"),
        Layout::Series => ("one series", "channels"),
    };
    let is_empty = |&column: &usize| {
        let own = &table.columns[column];
        !own.used && !own.name.is_empty() && !roles.data.contains(&column)
    };
    let empty: Vec<usize> = (0..table.columns.len()).filter(is_empty).collect();
    let sources = [
        (data, &roles.data[..]),
        ("their names", roles.variable.as_slice()),
        ("ids", &roles.ids),
        ("subjects", roles.subject.as_slice()),
        ("times", &roles.times),
        ("classes", roles.label.as_slice()),
    ];
    let fates = [(&roles.others, "not read as data"), (&empty, "empty")];
    let sources = sources.into_iter().filter(|(_, columns)| !columns.is_empty());
    let fates = fates.into_iter().filter(|(columns, _)| !columns.is_empty());
    [shape.to_owned()]
        .into_iter()
        .chain(sources.map(|(role, columns)| format!("{role} from {}", table.titles(columns))))
        .chain(fates.map(|(columns, fate)| format!("{} {fate}", table.titles(columns))))
        .collect()
}

fn choose(
    table: &Table,
    roles: &Roles,
    options: &ReadOptions,
    origin: Origin,
) -> Result<Layout, Error> {
    let names = roles.data.iter().map(|&column| table.columns[column].name.as_str());
    let count = roles.data.len();
    let is_chosen = !options.columns.is_empty();
    let has_times = !roles.times.is_empty();
    let has_ids = !roles.ids.is_empty();
    let sequence =
        if table.has_header { names::sequence(names.clone()) } else { Some(Sequence::Numbers) };
    let sequence = sequence.filter(|_| count > 1);
    let unclear = |remedy: &'static str| {
        let problem =
            format!("the columns {} can be read in several ways", table.titles(&roles.data));
        Err(Error::new(problem).remedy(remedy))
    };
    let any_of_three = "pass {layout=series} if they are the channels of one series, {layout=columns} if each is a path, or {layout=rows} if each row is a path; or pick channels with {columns}";
    // A row is a path unless the columns are too unlike to be the points of one.
    let by_row = || {
        if doubts::scales_differ(table, &roles.data) {
            unclear(any_of_three)
        } else {
            Ok(Layout::Rows)
        }
    };

    let ids_repeat = has_ids && roles.ids.iter().all(|&id| table.repeats(id));
    if origin.is_one_of_many || roles.variable.is_some() {
        if table.rows() == 1 && !table.has_header {
            return Ok(Layout::Rows);
        }
        return Ok(if ids_repeat { Layout::Long } else { Layout::Series });
    }
    let is_one_row_each = || table.tell_rows_apart(&roles.ids);
    match sequence {
        Some(Sequence::Times) => Ok(Layout::Rows),
        _ if options.id_column.is_some() && has_times => Ok(Layout::Long),
        Some(_) if ids_repeat && !has_times && count >= MANY_COLUMNS && is_one_row_each() => {
            by_row()
        }
        Some(_) if ids_repeat && !has_times && count >= MANY_COLUMNS => unclear(
            "pass {layout=long} if they are channels, or {layout=rows} if each row is a path",
        ),
        _ if ids_repeat => Ok(Layout::Long),
        _ if count == 1 => Ok(Layout::Series),
        Some(Sequence::Paths) => Ok(Layout::Columns),
        // Reading on finds the column that tells the rows of one time apart, and asks about it.
        _ if has_times && !options.ignore_times && !table.tell_rows_apart(&roles.times) => {
            Ok(Layout::Series)
        }
        _ if has_times && is_chosen => Ok(Layout::Series),
        _ if has_times => unclear(any_of_three),
        None if has_ids
            && !is_chosen
            && names.clone().any(|name| name.contains(char::is_numeric)) =>
        {
            unclear(
                "pass {layout=rows} if all are the points of a path, or pick the points with {columns}",
            )
        }
        _ if has_ids || (roles.label.is_some() && sequence.is_some()) => by_row(),
        _ if is_chosen => Ok(Layout::Series),
        Some(Sequence::Numbers) => by_row(),
        Some(Sequence::Other) if count >= MANY_COLUMNS => by_row(),
        _ => unclear(any_of_three),
    }
}
