//! Which columns are data, and which say whose, when or what kind a row is.

use super::names::{self, Key};
use super::{Kind, Table};
use crate::{Error, Layout, ReadOptions};
use std::collections::HashSet;

/// How many rows are looked at to judge a column's values.
const JUDGED: usize = 2000;

#[derive(Default)]
pub(super) struct Roles {
    pub ids: Vec<usize>,
    pub times: Vec<usize>,
    pub label: Option<usize>,
    /// Whether the label was only taken for one because it is text that repeats.
    pub label_is_a_guess: bool,
    pub data: Vec<usize>,
    /// Indices and text, which are never read.
    pub others: Vec<usize>,
}

impl Roles {
    pub fn assign(table: &Table, options: &ReadOptions, label_first: bool) -> Result<Self, Error> {
        let no_label =
            options.label_column.as_deref().is_some_and(|name| name.eq_ignore_ascii_case("none"));
        let find = |wanted: &Option<String>| {
            wanted.as_deref().map(|wanted| table.find(wanted)).transpose()
        };
        let id = find(&options.id_column)?;
        let time = find(&options.time_column)?;
        let label = if no_label { None } else { find(&options.label_column)? };
        let chosen: Vec<usize> =
            options.columns.iter().map(|wanted| table.find(wanted)).collect::<Result<_, _>>()?;

        let mut roles = Self {
            ids: id.into_iter().collect(),
            times: time.into_iter().collect(),
            label,
            ..Self::default()
        };
        let taken: HashSet<usize> =
            chosen.iter().copied().chain([id, time, label].into_iter().flatten()).collect();
        let mut words = Vec::new();
        for (index, column) in table
            .columns
            .iter()
            .enumerate()
            .filter(|(index, column)| column.used && !taken.contains(index))
        {
            let named = if table.has_header { names::key(&column.name) } else { None };
            match (named, column.kind) {
                (Some(Key::Id), Kind::Text) if id.is_none() => roles.ids.push(index),
                (Some(Key::Label), Kind::Text) if roles.label.is_none() && !no_label => {
                    roles.label = Some(index)
                }
                (Some(Key::Time), _) | (_, Kind::Date)
                    if time.is_none() && table.may_be_time(index) =>
                {
                    roles.times.push(index)
                }
                // A stock index, or a gas called NO, has fractions. pandas puts its own index anywhere.
                (Some(Key::Index), Kind::Number)
                    if names::is_generated(&column.name)
                        || (roles.data.is_empty()
                            && roles.times.is_empty()
                            && table.is_whole(index)) =>
                {
                    roles.others.push(index)
                }
                (Some(Key::Time), Kind::Number) if table.may_be_time(index) => {
                    roles.others.push(index)
                }
                (None | Some(Key::Index), Kind::Text) => words.push(index),
                (_, Kind::Text | Kind::Date) => roles.others.push(index),
                (_, Kind::Number) => roles.data.push(index),
            }
        }
        if !no_label {
            roles.claim_unnamed_keys(table, options, label_first, !chosen.is_empty())?;
        }
        roles.claim_words(table, words, no_label)?;
        if !chosen.is_empty() {
            roles.data = chosen;
        }
        if roles.data.is_empty() {
            roles.others.iter().try_for_each(|&column| table.check(column, "a number"))?;
            return Err(
                Error::new("no column holds data").remedy("name the data columns with {columns}")
            );
        }
        roles.data.iter().try_for_each(|&column| table.check(column, "a finite number"))?;
        Ok(roles)
    }

    /// Looks at the columns in front whose names do not give them away, but whose values do.
    fn claim_unnamed_keys(
        &mut self,
        table: &Table,
        options: &ReadOptions,
        label_first: bool,
        data_is_chosen: bool,
    ) -> Result<(), Error> {
        while let [first, ref rest @ ..] = self.data[..] {
            if (rest.is_empty() && !data_is_chosen)
                || table.rows() < 2
                || names::sequence(self.data.iter().map(|&c| table.columns[c].name.as_str()))
                    .is_some()
                    && table.has_header
                    && !rest.is_empty()
            {
                break;
            }
            let values: Vec<f64> = table.values(first).take(JUDGED).collect();
            let whole = table.is_whole(first);
            let constant = values.iter().all(|&value| value == values[0]);
            let step = values[1] - values[0];
            let counts = step != 0.0
                && values.len() >= 4
                && values
                    .windows(2)
                    .all(|pair| (pair[1] - pair[0] - step).abs() <= 1e-6 * step.abs());
            let beside_fractions =
                data_is_chosen || rest.iter().take(50).any(|&column| !table.is_whole(column));
            let is_first = first == 0 && !table.has_header;
            let wide = rest.len() >= 3 || options.layout == Some(Layout::Rows);
            let may_be_label = is_first
                && self.label.is_none()
                && matches!(options.layout, None | Some(Layout::Rows));

            if may_be_label
                && label_first
                && !rest.is_empty()
                && whole
                && !(counts && values.len() > 60)
                && (!constant || table.starts_with_a_jump())
                && !table.counts_within(1, first)
            {
                if !constant
                    && values.len() >= 8
                    && !beside_fractions
                    && table.looks_like(first, rest[0])
                {
                    return Err(table
                        .error(
                            table.lines[0],
                            first,
                            "this column may be labels or the first point",
                        )
                        .remedy("pass {label_column=1} or {label_column=none}"));
                }
                self.label = Some(first);
            } else if counts
                && (beside_fractions || values.len() >= 10)
                && (whole || values.len() >= 10)
            {
                if self.times.is_empty() && (table.has_header || !wide) {
                    &mut self.times
                } else {
                    &mut self.others
                }
                .push(first);
            } else if whole
                && !constant
                && self.ids.is_empty()
                && self
                    .times
                    .iter()
                    .chain(rest.first())
                    .any(|&next| table.counts_within(next, first))
            {
                self.ids.push(first);
            } else if self.times.is_empty()
                && self.ids.first().is_some_and(|&id| table.counts_within(first, id))
                && (whole || values.len() >= 20)
            {
                self.times.push(first);
            } else if whole
                && !constant
                && beside_fractions
                && !data_is_chosen
                && values.len() >= 4
                && self.times.is_empty()
            {
                let problem = "this column of whole numbers may be an id, a time, a label or data";
                return Err(table.error(table.lines[0], first, problem).remedy("name it with {id_column}, {time_column} or {label_column}, or pass {label_column=none} to read it as data"));
            } else {
                break;
            }
            self.data.remove(0);
        }
        Ok(())
    }

    /// A column of text is the id if rows need one, and otherwise the label if it repeats.
    fn claim_words(
        &mut self,
        table: &Table,
        words: Vec<usize>,
        no_label: bool,
    ) -> Result<(), Error> {
        for column in words {
            let own = &table.columns[column].words;
            let looks_numeric =
                |word: &String| 2 * word.bytes().filter(u8::is_ascii_digit).count() > word.len();
            let amid_data = self.data.first() < Some(&column) && self.data.last() > Some(&column);
            if own.iter().all(looks_numeric)
                && own.len() > 1
                && (amid_data
                    || self.data.first().is_none_or(|&first| first < column)
                    || own.len() == table.rows() && self.times.is_empty() && own[0].len() >= 6)
            {
                table.check(column, "a number or a date that can be read")?;
            }
            if self.ids.is_empty() && self.times.first().is_some_and(|&time| table.repeats(time)) {
                self.ids.push(column);
            } else if self.label.is_none() && !no_label && own.len() < table.rows() {
                (self.label, self.label_is_a_guess) = (Some(column), true);
            } else {
                self.others.push(column);
            }
        }
        Ok(())
    }
}

impl Table {
    fn is_whole(&self, column: usize) -> bool {
        self.values(column).take(JUDGED).all(|value| value.fract() == 0.0)
    }

    /// Whether two columns have about as many distinct values.
    fn looks_like(&self, column: usize, other: usize) -> bool {
        let distinct = |column| {
            self.values(column).take(JUDGED).map(f64::to_bits).collect::<HashSet<_>>().len()
        };
        2 * distinct(column) > distinct(other)
    }

    /// Whether any value of `column` occurs twice.
    pub(super) fn repeats(&self, column: usize) -> bool {
        let mut seen = HashSet::new();
        let day_first = &self.columns[column].day_first;
        let key = |(row, value): (usize, f64)| {
            (value.to_bits(), day_first.get(row).map(|days| days.to_bits()))
        };
        !self.values(column).is_sorted_by(|a, b| a < b)
            && !self.values(column).enumerate().all(|cell| seen.insert(key(cell)))
    }

    /// A column called T may be a temperature. It is time if there are no dates, and it is ordered or repeats.
    fn may_be_time(&self, column: usize) -> bool {
        let values = self.values(column).take(JUDGED);
        let turns = values
            .clone()
            .zip(values.clone().skip(1))
            .zip(values.clone().skip(2))
            .filter(|((a, b), c)| (b - a) * (c - b) < 0.0)
            .count();
        let distinct: HashSet<u64> = values.clone().map(f64::to_bits).collect();
        let is_dated = self.columns.iter().any(|other| other.kind == Kind::Date);
        self.columns[column].name != "T"
            || (!is_dated
                && (4 * turns <= values.clone().count() || 2 * distinct.len() <= values.count()))
    }

    /// Whether `column` moves one way within each group of rows that share a value of `key`, and
    /// the groups have several rows and share their values.
    fn counts_within(&self, column: usize, key: usize) -> bool {
        let mut last = std::collections::HashMap::new();
        let mut directions = HashSet::new();
        let rows = self.rows().min(JUDGED);
        for (group, value) in self.values(key).zip(self.values(column)).take(rows) {
            directions.extend(
                last.insert(group.to_bits(), value).map(|before| value.partial_cmp(&before)),
            );
        }
        let is_strict = directions.len() == 1
            && directions.iter().all(|direction| direction.is_some_and(|order| order.is_ne()));
        is_strict && 2 * last.len() <= rows && self.repeats(column)
    }

    /// Whether the first cells, which are all alike, are too far from the second to be the paths' start.
    fn starts_with_a_jump(&self) -> bool {
        let squares = |column: usize| {
            self.values(column)
                .zip(self.values(column + 1))
                .map(|(a, b)| (b - a).powi(2))
                .sum::<f64>()
        };
        self.cell(0, 0) != 0.0 && squares(0) > 2.0 * (squares(1) + squares(2))
    }
}
