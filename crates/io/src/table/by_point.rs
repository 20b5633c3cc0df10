//! The three layouts in which a row is a moment in time.

use super::doubts::{self, Mixture};
use super::groups::Groups;
use super::roles::Roles;
use super::{Table, records};
use crate::assemble::Assembler;
use crate::timeline::Timeline;
use crate::{Clock, Dataset, Error, Layout, ReadOptions, number};
use sigmoments_path::Records;
use sigmoments_run::limits;

/// How many paths are searched for variables that are stacked in one column.
const SEARCHED: usize = 3;

pub(super) fn read(
    table: &Table,
    roles: &mut Roles,
    layout: Layout,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    if layout != Layout::Long {
        roles.others.append(&mut roles.ids);
    } else if roles.ids.is_empty() {
        return Err(Error::new("no column says which path a row belongs to")
            .remedy("name it with {id_column}"));
    }
    let mut notes = Vec::new();
    let times = table.times(&roles.times, options, &mut notes)?;
    let mut groups = groups(table, roles, options, &times)?;
    doubts::refuse_near_ids(table, roles, &groups, &times)?;
    let has_equal_times = sort_by_time(table, roles, options, &times, &mut groups, &mut notes)?;
    set_attributes_aside(table, roles, options, &groups);

    let reader = Reader { table, roles, times: &times, marks: options.missing_numbers() };
    let mut assembler = match (layout, roles.variable) {
        (Layout::Columns, _) => reader.by_column(&groups)?,
        (_, Some(variable)) => reader.by_variable(&groups, variable)?,
        (_, None) => reader.by_row(&groups)?,
    };
    assembler.times_are_an_order = has_equal_times;
    let mut dataset = assembler.finish(notes)?;
    if layout != Layout::Columns {
        return records::attach(dataset, table, roles, &groups, options);
    }
    roles.others.extend(roles.label.take());
    let ids =
        table.has_header.then(|| roles.data.iter().map(|&column| table.title(column)).collect());
    dataset.paths = dataset.paths.with_records(Records { ids, ..Records::default() })?;
    Ok(dataset)
}

/// Each path's rows. Ids may be numbered afresh in each class.
fn groups(
    table: &Table,
    roles: &Roles,
    options: &ReadOptions,
    times: &Timeline,
) -> Result<Groups, Error> {
    let groups = Groups::by(table, &roles.ids)?;
    let may_cut = !roles.ids.is_empty() && !roles.label_is_a_guess;
    let Some(label) =
        roles.label.filter(|&label| may_cut && groups.constant_rows(table, label).is_none())
    else {
        return Ok(groups);
    };
    let by_class = Groups::by(table, &[&roles.ids[..], &[label]].concat());
    if options.label_column.is_some() {
        return by_class;
    }
    if times.clock() == Clock::Steps {
        let remedy = sigmoments_run::Remedy::new(
            "pass {label_column=?} if each class is a path of its own, or {label_column=none}",
        );
        let error = table.error(table.line(0), label, "the class changes within an id");
        return Err(error.remedy(remedy.with(table.choice(&[label]))));
    }
    let starts_over = |rows: &[usize]| {
        let at_the_start = rows.iter().filter(|&&row| times.compare(row, rows[0]).is_eq());
        at_the_start.into_iter().any(|&row| table.cell(row, label) != table.cell(rows[0], label))
    };
    if groups.iter().any(starts_over) { by_class } else { Ok(groups) }
}

/// Puts each path's rows in order of time. Returns whether some share a time, where that is allowed.
fn sort_by_time(
    table: &Table,
    roles: &Roles,
    options: &ReadOptions,
    times: &Timeline,
    groups: &mut Groups,
    notes: &mut Vec<String>,
) -> Result<bool, Error> {
    let mut was_sorted = true;
    let mut has_equal_times = false;
    for group in 0..groups.count() {
        let rows = groups.rows_mut(group);
        let mixture = Mixture { table, roles, options, times, rows };
        let refuse_stacked_variables =
            || if group < SEARCHED { mixture.refuse_stacked_variables() } else { Ok(()) };
        if rows.is_sorted_by(|&a, &b| times.compare(a, b).is_lt()) {
            refuse_stacked_variables()?;
            continue;
        }
        let mut sorted = rows.to_vec();
        sorted.sort_by(|&a, &b| times.compare(a, b));
        if roles.variable.is_none() {
            match sorted.windows(2).find(|pair| times.compare(pair[0], pair[1]).is_eq()) {
                Some(&[first, second]) => {
                    mixture.about_equal_times(second).map_or(Ok(()), Err)?;
                    if !options.ignore_times {
                        let problem =
                            format!("this path has the same time on line {}", table.line(first));
                        let remedy = "remove one row, or keep such rows in their order with {ignore_times=true}";
                        return Err(table
                            .error(table.line(second), roles.times[0], problem)
                            .remedy(remedy));
                    }
                    has_equal_times = true;
                }
                _ if sorted.iter().eq(rows.iter().rev()) => {}
                _ => mixture.refuse_to_interleave()?,
            }
            refuse_stacked_variables()?;
            mixture.refuse_to_wrap()?;
        }
        was_sorted &= sorted == rows;
        rows.copy_from_slice(&sorted);
    }
    notes.extend((!was_sorted).then(|| "rows sorted by time".into()));
    notes.extend(
        has_equal_times.then(|| "some rows share a time, so the times give only the order".into()),
    );
    Ok(has_equal_times)
}

/// A number that is constant within each path and differs between them, such as an age, is no channel.
fn set_attributes_aside(table: &Table, roles: &mut Roles, options: &ReadOptions, groups: &Groups) {
    let is_attribute = |&column: &usize| {
        groups.constant_rows(table, column).is_some_and(|rows| {
            let mut values =
                rows.iter().map(|&row| table.cell(row, column)).filter(|value| !value.is_nan());
            values.next().is_some_and(|first| values.any(|value| value != first))
        })
    };
    if options.columns.is_empty() && roles.data.len() > 1 {
        let (attributes, channels): (Vec<usize>, Vec<usize>) =
            roles.data.iter().copied().partition(is_attribute);
        if !channels.is_empty() {
            roles.data = channels;
            roles.others.extend(attributes);
        }
    }
}

struct Reader<'a> {
    table: &'a Table,
    roles: &'a Roles,
    times: &'a Timeline,
    marks: Vec<f64>,
}

impl Reader<'_> {
    /// Adds the path whose points were read from `rows`.
    fn push(
        &self,
        assembler: &mut Assembler,
        points: &mut [f64],
        rows: &[usize],
        name: impl Fn() -> Option<String>,
    ) -> Result<(), Error> {
        number::blank_out(points, &self.marks);
        assembler
            .push(points, self.times, rows, name)
            .map_err(|error| error.at(self.table.line(rows[0])))
    }

    /// A path in words, such as `patient 3`.
    fn name(&self, row: usize) -> Option<String> {
        let ids = &self.roles.ids;
        (!ids.is_empty())
            .then(|| format!("{} {}", self.table.titles(ids), records::id(self.table, ids, row)))
    }

    /// A channel for each data column.
    fn by_row(&self, groups: &Groups) -> Result<Assembler, Error> {
        let Self { table, roles, .. } = *self;
        let names = table
            .has_header
            .then(|| roles.data.iter().map(|&column| table.title(column)).collect());
        let mut assembler = Assembler::new(roles.data.len(), names, self.times, table.rows());
        let mut points = Vec::new();
        for rows in groups.iter() {
            points.clear();
            points.resize(rows.len() * roles.data.len(), 0.0);
            for (channel, &column) in roles.data.iter().enumerate() {
                let places = points[channel..].iter_mut().step_by(roles.data.len());
                places.zip(rows).for_each(|(value, &row)| *value = table.cell(row, column));
            }
            self.push(&mut assembler, &mut points, rows, || self.name(rows[0]))?;
        }
        Ok(assembler)
    }

    /// A path for each data column.
    fn by_column(&self, groups: &Groups) -> Result<Assembler, Error> {
        let mut assembler = Assembler::new(1, None, self.times, 0);
        for rows in groups.iter() {
            for &column in &self.roles.data {
                let mut points: Vec<f64> =
                    rows.iter().map(|&row| self.table.cell(row, column)).collect();
                self.push(&mut assembler, &mut points, rows, || Some(self.table.title(column)))?;
            }
        }
        Ok(assembler)
    }

    /// A channel for each word of `variable`, and each data column. Rows at one time make one point.
    /// Without times, each variable's values are counted off on their own.
    fn by_variable(&self, groups: &Groups, variable: usize) -> Result<Assembler, Error> {
        let Self { table, roles, times, .. } = *self;
        let data = &roles.data;
        // In order of name, so that the order of the rows does not decide that of the channels.
        let mut variables: Vec<(String, usize)> = Groups::by(table, &[variable])?
            .iter()
            .map(|rows| (table.word(rows[0], variable), rows[0]))
            .collect();
        variables.sort();
        let keys = variables.iter().map(|&(_, row)| table.cell(row, variable).to_bits());
        let place_of: foldhash::HashMap<u64, usize> = keys.zip(0..).collect();
        let name = |word: &String, column: usize| {
            if data.len() == 1 { word.clone() } else { format!("{word} {}", table.title(column)) }
        };
        let names = variables
            .iter()
            .flat_map(|(word, _)| data.iter().map(move |&column| name(word, column)));
        let channels = variables.len() * data.len();
        let mut assembler = Assembler::new(channels, Some(names.collect()), times, 0);

        let mut points_so_far = 0;
        for rows in groups.iter() {
            // The row at whose time each point stands, and each variable's last point.
            let mut point_rows: Vec<usize> = Vec::new();
            let mut last_points: Vec<Option<usize>> = vec![None; variables.len()];
            let mut points = Vec::new();
            for &row in rows {
                let place = place_of[&table.cell(row, variable).to_bits()];
                let point = match (times, point_rows.last()) {
                    (Timeline::Steps, _) => last_points[place].map_or(0, |last| last + 1),
                    (_, Some(&above)) if times.compare(above, row).is_eq() => point_rows.len() - 1,
                    _ => point_rows.len(),
                };
                if last_points[place].replace(point) == Some(point) {
                    let problem = "this variable has two values at one time; remove one, or name the column that tells paths apart";
                    return Err(table.error(table.line(row), variable, problem));
                }
                if point == point_rows.len() {
                    points_so_far += 1;
                    let what = || format!("the points of {channels} variables");
                    limits::fit::<f64>(
                        points_so_far as f64 * channels as f64,
                        what,
                        "keep fewer variables",
                    )?;
                    point_rows.push(row);
                    points.resize(point_rows.len() * channels, f64::NAN);
                }
                let own = &mut points[point * channels + place * data.len()..];
                own.iter_mut()
                    .zip(data)
                    .for_each(|(value, &column)| *value = table.cell(row, column));
            }
            // A choice of columns cannot leave a variable out, so no option is suggested.
            let outcome =
                self.push(&mut assembler, &mut points, &point_rows, || self.name(rows[0]));
            outcome.map_err(|error| Error { remedy: None, ..error })?;
        }
        Ok(assembler)
    }
}
