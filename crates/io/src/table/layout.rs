//! Choosing a table's layout, and reading the paths off.

use super::Table;
use super::names::{self, Sequence};
use super::roles::Roles;
use crate::assemble::Assembler;
use crate::{Clock, Dataset, Error, Layout, ReadOptions};
use std::collections::{HashMap, HashSet};

/// With fewer numbered columns than this, such as `x1, x2, x3`, they may well be channels.
const MANY_COLUMNS: usize = 8;

pub(super) fn read(
    table: &Table,
    options: &ReadOptions,
    label_first: bool,
    mut notes: Vec<String>,
) -> Result<Dataset, Error> {
    let mut roles = Roles::assign(table, options, label_first)?;
    let layout = options.layout.map_or_else(|| choose(table, &roles, options), Ok)?;
    for &column in
        roles.ids.iter().chain(&roles.others).chain(&roles.label).filter(|&&column| {
            table.columns[column].words.iter().any(|word| names::is_summary(word))
        })
    {
        let last = table.rows() - 1;
        if names::is_summary(&table.word(last, column))
            && table.word(last.saturating_sub(1), column) != table.word(last, column)
        {
            return Err(table.error(
                table.lines[last],
                column,
                "this row sums up the others; remove it",
            ));
        }
    }
    // Columns that this layout has no use for.
    let unused_ids = layout != Layout::Long;
    let unused_times = layout == Layout::Rows;
    roles.others.extend(
        roles
            .ids
            .extract_if(.., |_| unused_ids)
            .chain(roles.times.extract_if(.., |_| unused_times)),
    );
    roles.others.sort_unstable();

    let (shape, data) = match layout {
        Layout::Rows => ("a row per path", "points"),
        Layout::Columns => ("a column per path", "paths"),
        Layout::Long => ("a row per point", "channels"),
        Layout::Series => ("one series", "channels"),
    };
    notes.push(shape.into());
    let described = [
        (data, &roles.data[..]),
        ("ids", &roles.ids),
        ("times", &roles.times),
        ("classes", roles.label.as_slice()),
    ];
    notes.extend(
        described
            .iter()
            .filter(|(_, columns)| !columns.is_empty())
            .map(|(role, columns)| format!("{role} from {}", table.titles(columns))),
    );
    notes.extend(
        (!roles.others.is_empty())
            .then(|| format!("{} not read as data", table.titles(&roles.others))),
    );
    match layout {
        Layout::Rows => by_row(table, &roles, options, notes),
        _ => by_point(table, &roles, layout, options, notes),
    }
}

fn choose(table: &Table, roles: &Roles, options: &ReadOptions) -> Result<Layout, Error> {
    let names = roles.data.iter().map(|&column| table.columns[column].name.as_str());
    let count = roles.data.len();
    let chosen = !options.columns.is_empty();
    let timed = !roles.times.is_empty();
    let sequence =
        if table.has_header { names::sequence(names.clone()) } else { Some(Sequence::Numbers) }
            .filter(|_| count > 1);
    let spans_time = sequence == Some(Sequence::Times);
    let unclear = |remedy: &'static str| {
        let problem =
            format!("the columns {} can be read in several ways", table.titles(&roles.data));
        Err(Error::new(problem).remedy(remedy))
    };
    let any_of_three = "pass {layout=series} if they are the channels of one series, {layout=columns} if each is a path, or {layout=rows} if each row is a path; or pick channels with {columns}";
    if options.id_column.is_some() && !spans_time && timed {
        return Ok(Layout::Long);
    }
    if roles.ids.iter().all(|&id| table.repeats(id)) && !roles.ids.is_empty() {
        return match sequence {
            Some(Sequence::Times) => Ok(Layout::Rows),
            Some(_) if !timed && count >= MANY_COLUMNS => unclear(
                "pass {layout=long} if they are channels, or {layout=rows} if each row is a path",
            ),
            _ => Ok(Layout::Long),
        };
    }
    match sequence {
        _ if count == 1 => Ok(Layout::Series),
        Some(Sequence::Times) => Ok(Layout::Rows),
        Some(Sequence::Paths) => Ok(Layout::Columns),
        _ if timed && chosen => Ok(Layout::Series),
        _ if timed => unclear(any_of_three),
        None if !roles.ids.is_empty()
            && !chosen
            && names.clone().any(|name| name.contains(char::is_numeric)) =>
        {
            unclear(
                "pass {layout=rows} if all are the points of a path, or pick the points with {columns}",
            )
        }
        _ if !roles.ids.is_empty() || roles.label.is_some() && sequence.is_some() => {
            Ok(Layout::Rows)
        }
        _ if chosen => Ok(Layout::Series),
        Some(Sequence::Numbers) => Ok(Layout::Rows),
        Some(Sequence::Other) if count >= MANY_COLUMNS => Ok(Layout::Rows),
        _ => unclear(any_of_three),
    }
}

fn by_row(
    table: &Table,
    roles: &Roles,
    options: &ReadOptions,
    notes: Vec<String>,
) -> Result<Dataset, Error> {
    // A point that every path lacks still takes up its time.
    let mut data = roles.data.clone();
    if options.columns.is_empty() {
        let is_gap = |&column: &usize| {
            !table.columns[column].used && table.has_header != table.columns[column].name.is_empty()
        };
        data.extend((data[0]..data[data.len() - 1]).filter(is_gap));
        data.sort_unstable();
    }
    let (clock, times) = table.header_times(&data, options)?;
    let mut order: Vec<(f64, usize)> = (0..)
        .zip(&data)
        .map(|(place, &column)| (times.get(place).copied().unwrap_or(place as f64), column))
        .collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some(pair) = order.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(table.error(
            table.lines[0].saturating_sub(1),
            pair[1].1,
            "this time heads two columns; keep one",
        ));
    }
    let (mut times, columns): (Vec<f64>, Vec<usize>) = order.into_iter().unzip();
    times.retain(|_| clock != Clock::Steps);
    let mut assembler = Assembler::new(1, clock);
    let mut points = Vec::new();
    let in_order = columns.is_sorted();
    for row in 0..table.rows() {
        let reach = if in_order {
            columns.partition_point(|&column| column < table.row(row).len())
        } else {
            columns.len()
        };
        points.clear();
        points.extend(columns[..reach].iter().map(|&column| table.cell(row, column)));
        assembler.push(&points, &times).map_err(|error| error.at(table.lines[row]))?;
    }
    let labels =
        roles.label.map(|label| (0..table.rows()).map(|row| table.word(row, label)).collect());
    Ok(Dataset { labels, ..assembler.finish(notes)? })
}

/// The three layouts in which a row is a moment in time.
fn by_point(
    table: &Table,
    roles: &Roles,
    layout: Layout,
    options: &ReadOptions,
    mut notes: Vec<String>,
) -> Result<Dataset, Error> {
    if layout == Layout::Long && roles.ids.is_empty() {
        return Err(Error::new("no column says which path a row belongs to")
            .remedy("name it with {id_column}"));
    }
    let (clock, times) = table.times(&roles.times, options, &mut notes)?;
    let mut groups = groups(table, roles, clock, &times)?;
    check_spellings(table, roles, &groups, &times)?;
    let channels: Vec<&[usize]> =
        if layout == Layout::Columns { roles.data.chunks(1).collect() } else { vec![&roles.data] };
    let mut assembler = Assembler::new(channels[0].len(), clock);
    let mut labels = Some(Vec::new()).filter(|_| layout != Layout::Columns);
    let mut points = Vec::new();
    let mut own_times = Vec::new();
    let mut reordered = false;
    for rows in &mut groups {
        if clock != Clock::Steps {
            check_wrap(table, roles, rows, &times)?;
            reordered |= !rows.is_sorted_by(|&a, &b| times[a] <= times[b]);
            rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
            if let Some(pair) = rows.windows(2).find(|pair| times[pair[0]] == times[pair[1]]) {
                let problem =
                    format!("this path has the same time on line {}", table.lines[pair[0]]);
                return Err(table.error(table.lines[pair[1]], roles.times[0], problem).remedy(
                    "remove one row, or name the column that tells paths apart with {id_column}",
                ));
            }
            own_times.clear();
            own_times.extend(rows.iter().map(|&row| times[row]));
        }
        for columns in &channels {
            points.clear();
            rows.iter().for_each(|&row| {
                points.extend(columns.iter().map(|&column| table.cell(row, column)))
            });
            assembler.push(&points, &own_times).map_err(|error| error.at(table.lines[rows[0]]))?;
        }
        let class = roles.label.and_then(|label| class_of(table, rows, label));
        labels = labels.zip(class).map(|(mut labels, class)| {
            labels.push(class);
            labels
        });
    }
    notes.extend(reordered.then(|| "rows sorted by time".into()));
    notes.extend(roles.label.filter(|_| labels.is_none()).map(|label| {
        format!("{} varies within a path, so it gives no classes", table.title(label))
    }));
    let named = table.has_header && layout != Layout::Columns;
    let channel_names =
        named.then(|| roles.data.iter().map(|&column| table.title(column)).collect());
    Ok(Dataset { labels, channel_names, ..assembler.finish(notes)? })
}

/// Fails if a path's times rise, fall back to below the first, and rise again, as a clock does at
/// midnight. Sorting would put the end before the beginning.
fn check_wrap(table: &Table, roles: &Roles, rows: &[usize], times: &[f64]) -> Result<(), Error> {
    let mut falls = rows.windows(2).filter(|pair| times[pair[1]] < times[pair[0]]);
    match (falls.next(), falls.next()) {
        (Some(fall), None) if rows.len() >= 4 && fall[0] != rows[0] && fall[1] != rows[rows.len() - 1] && times[rows[rows.len() - 1]] < times[rows[0]] => {
            Err(table.error(table.lines[fall[1]], roles.times[0], "the times start over here; write them with the full date and a four-digit year, or sort the rows"))
        }
        _ => Ok(()),
    }
}

/// Fails if two ids differ only in letter case or punctuation and share no time. They are then more
/// likely one path, typed in two ways.
fn check_spellings(
    table: &Table,
    roles: &Roles,
    groups: &[Vec<usize>],
    times: &[f64],
) -> Result<(), Error> {
    let [id] = roles.ids[..] else { return Ok(()) };
    let mut seen: HashMap<String, &[usize]> = HashMap::new();
    for rows in groups {
        let word = table.word(rows[0], id);
        let is_kept =
            |character: &char| character.is_alphanumeric() || word.contains(char::is_numeric);
        let Some(earlier) =
            seen.insert(word.to_lowercase().chars().filter(is_kept).collect(), rows)
        else {
            continue;
        };
        let own_times: HashSet<u64> =
            rows.iter().filter_map(|&row| Some(times.get(row)?.to_bits())).collect();
        let other = table.word(earlier[0], id);
        if other != word
            && !earlier
                .iter()
                .filter_map(|&row| times.get(row))
                .any(|time| own_times.contains(&time.to_bits()))
        {
            return Err(table.error(table.lines[rows[0]], id, format!("the ids {word:?} and {other:?} may be one path; spell them alike, or more differently")));
        }
    }
    Ok(())
}

/// The one label that a path's rows give.
fn class_of(table: &Table, rows: &[usize], label: usize) -> Option<String> {
    let mut labelled = rows.iter().copied().filter(|&row| !table.cell(row, label).is_nan());
    let Some(first) = labelled.next() else { return Some(String::new()) };
    labelled
        .all(|row| table.cell(row, label) == table.cell(first, label))
        .then(|| table.word(first, label))
}

/// Each path's rows, with paths in order of appearance.
fn groups(
    table: &Table,
    roles: &Roles,
    clock: Clock,
    times: &[f64],
) -> Result<Vec<Vec<usize>>, Error> {
    let by = |keys: &[usize]| {
        let mut places = HashMap::new();
        let mut groups = Vec::<Vec<usize>>::new();
        let mut key = Vec::new();
        let mut previous = Vec::new();
        let mut place = 0;
        for row in 0..table.rows() {
            key.clear();
            key.extend(keys.iter().map(|&column| table.cell(row, column).to_bits()));
            if row == 0 || !key.iter().eq(&previous) {
                if let Some(&column) =
                    roles.ids.iter().find(|&&column| table.cell(row, column).is_nan())
                {
                    return Err(table.error(
                        table.lines[row],
                        column,
                        "the id is missing; fill it in on every row",
                    ));
                }
                place = places
                    .get(&key)
                    .copied()
                    .unwrap_or_else(|| *places.entry(key.clone()).or_insert(groups.len()));
                groups.extend((place == groups.len()).then(Vec::new));
                previous.clone_from(&key);
            }
            groups[place].push(row);
        }
        Ok(groups)
    };
    let groups = by(&roles.ids)?;
    // Ids may be numbered afresh in each class.
    let mixes_classes =
        |label: &usize| groups.iter().any(|rows| class_of(table, rows, *label).is_none());
    let restarts = |rows: &Vec<usize>| {
        clock == Clock::Steps || rows[1..].iter().any(|&row| times[row] == times[rows[0]])
    };
    match roles.label.filter(|label| {
        !roles.ids.is_empty() && mixes_classes(label) && groups.iter().any(restarts)
    }) {
        Some(label) if clock == Clock::Steps => Err(table
            .error(table.lines[0], label, "the class changes within an id")
            .remedy("give each path its own id, or pass {label_column=none}")),
        Some(label) if roles.label_is_a_guess => {
            let problem = "an id has several rows at one time, which this column tells apart";
            Err(table.error(table.lines[0], label, problem).remedy("give each variable a column of its own or, if these are classes, pass {label_column}"))
        }
        Some(label) => by(&[&roles.ids[..], &[label]].concat()),
        None => Ok(groups),
    }
}
