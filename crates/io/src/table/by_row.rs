//! The layout in which a row is a path.

use super::groups::Groups;
use super::roles::Roles;
use super::{Table, records};
use crate::assemble::Assembler;
use crate::{Dataset, Error, ReadOptions, number};

pub(super) fn read(
    table: &Table,
    roles: &mut Roles,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    // A year or a date in front of a row names its path, and so does text that never repeats.
    roles.ids.append(&mut roles.times);
    let is_a_name =
        |column: &mut usize| !table.columns[*column].words.is_empty() && !table.repeats(*column);
    if roles.ids.is_empty() {
        roles.ids.extend(roles.others.extract_if(.., is_a_name).take(1));
    }

    // A point that every path lacks still takes up its time.
    let mut data = roles.data.clone();
    if options.columns.is_empty() {
        let is_gap = |&column: &usize| {
            !table.columns[column].used && table.has_header != table.columns[column].name.is_empty()
        };
        data.extend((data[0]..data[data.len() - 1]).filter(is_gap));
        data.sort_unstable();
    }
    let (times, order) = table.header_times(&data, options)?;
    let columns: Vec<usize> = order.iter().map(|&place| data[place]).collect();
    let is_in_order = columns.is_sorted();
    let notes = (!order.is_sorted()).then(|| "columns sorted by time".into()).into_iter().collect();

    let marks = options.missing_numbers();
    let mut assembler = Assembler::new(1, None, &times, 0);
    let places = if times.clock() == crate::Clock::Steps { &[][..] } else { &order };
    let mut points = Vec::new();
    for row in 0..table.rows() {
        let reach = if is_in_order {
            columns.partition_point(|&column| column < table.width(row))
        } else {
            columns.len()
        };
        points.clear();
        points.extend(columns[..reach].iter().map(|&column| table.cell(row, column)));
        number::blank_out(&mut points, &marks);
        assembler
            .push(&points, &times, places, || None)
            .map_err(|error| error.at(table.line(row)))?;
    }
    records::attach(assembler.finish(notes)?, table, roles, &Groups::singly(table.rows()), options)
}
