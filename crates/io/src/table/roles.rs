//! Which columns are data, and which say whose, when or what kind a row is.
//!
//! The options come first. Every other column goes through three tables of rules, and in each the
//! first rule that holds decides: [`BY_NAME`] for all, [`IN_FRONT`] for the numbers that lead the
//! data, and [`OF_TEXT`] for the text that is left.

use super::names::{self, Key};
use super::signs::FEWEST_COUNTED;
use super::{Kind, Origin, Table};
use crate::options::is_none;
use crate::{Error, Layout, ReadOptions};
use sigmoments_run::Remedy;
use std::collections::HashSet;

/// With this many rows, even steps are no accident, whatever stands beside them.
const SURE_COUNT: usize = 10;
/// The same for fractions that rise within each path.
const SURE_RISE: usize = 20;
/// No archive has more classes, so a longer count is an index.
const MOST_CLASSES: usize = 60;
/// With this many rows, labels can be told from data by their repeats.
const ROWS_FOR_LABELS: usize = 8;
/// How many of the columns beside one are looked at for fractions.
const NEIGHBOURS: usize = 50;
/// With this many further columns, a headerless row is a path and not a point.
const WIDE: usize = 3;
/// Text with this many characters, distinct on each row, may be a date that was not understood.
const DATE_LENGTH: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Id,
    Time,
    Label,
    /// Text that repeats, which is taken for a label but may be anything.
    LikelyLabel,
    Data,
    /// Text, for [`OF_TEXT`] to decide.
    Text,
    /// Not read, but for describing whole paths.
    Aside,
    /// It is an error to go on without an option.
    LabelOrPoint,
    AnyKeyOrData,
    Misspelt,
}

type Rule = (Role, fn(&Case<'_>) -> bool);

const BY_NAME: &[Rule] = &[
    // A list or a record matters only if its name says that it is needed.
    (Role::Misspelt, |c| c.is_unreadable() && (c.is_wanted_as_id() || c.is_wanted_as_time())),
    (Role::Aside, |c| c.is_unreadable()),
    (Role::Id, |c| c.is_wanted_as_id() && c.table.can_name(c.column)),
    (Role::Label, |c| c.key == Some(Key::Label) && c.table.can_name(c.column) && c.needs_label()),
    // pandas' unnamed index of several levels: the outer ones are ids, and the innermost the time.
    (Role::Aside, |c| c.is_index_level() && c.has_a_named_time() && c.kind() == Kind::Date),
    (Role::Time, |c| c.is_wanted_as_time() && c.may_be_time()),
    (Role::Id, |c| c.is_index_level() && c.is_outer_level() && c.options.id_column.is_none()),
    (Role::Time, |c| {
        c.is_index_level() && c.is_inner_level() && c.kind() == Kind::Number && c.lacks_time()
    }),
    (Role::Time, |c| c.key == Some(Key::Index) && c.lacks_time() && c.table.spells_dates(c.column)),
    (Role::Time, |c| names::is_elapsed(c.name()) && c.lacks_time() && c.orders_each_path()),
    // A stock index, or a gas called NO, has fractions or comes later. pandas puts its own anywhere.
    (Role::Aside, |c| {
        c.key == Some(Key::Index)
            && c.kind() == Kind::Number
            && (names::is_generated(c.name()) || c.is_a_leading_count())
    }),
    (Role::Aside, |c| c.key == Some(Key::Time) && c.kind() == Kind::Number && c.may_be_time()),
    (Role::Aside, |c| matches!(c.key, Some(Key::Id | Key::Label)) && c.table.can_name(c.column)),
    (Role::Data, |c| c.kind() == Kind::Number),
    (Role::Text, |c| c.kind() == Kind::Text && matches!(c.key, None | Some(Key::Index))),
    (Role::Aside, |_| true),
];

const IN_FRONT: &[Rule] = &[
    (Role::Data, |c| !c.may_be_a_key()),
    (Role::LabelOrPoint, |c| c.is_an_archives_label() && c.is_like_the_next_column()),
    (Role::Label, |c| c.is_an_archives_label()),
    (Role::Time, |c| c.roles.times.is_empty() && c.table.spells_dates(c.column)),
    (Role::Time, |c| {
        c.surely_counts() && c.roles.times.is_empty() && (c.table.has_header || !c.is_wide())
    }),
    (Role::Aside, |c| c.surely_counts()),
    (Role::Id, |c| c.is_varied_and_whole() && c.roles.ids.is_empty() && c.groups_a_count()),
    (Role::Time, |c| c.roles.times.is_empty() && c.counts_within_the_id()),
    (Role::AnyKeyOrData, |c| c.is_varied_and_whole() && c.is_beside_fractions() && c.is_in_doubt()),
    (Role::Data, |_| true),
];

const OF_TEXT: &[Rule] = &[
    (Role::Misspelt, |c| c.table.looks_numeric(c.column) && c.stands_where_data_or_dates_would()),
    (Role::Id, |c| {
        c.roles.ids.is_empty() && c.roles.times.first().is_some_and(|&time| c.table.repeats(time))
    }),
    (Role::LikelyLabel, |c| {
        c.needs_label() && c.table.columns[c.column].words.len() < c.table.rows()
    }),
    (Role::Aside, |_| true),
];

#[derive(Default)]
pub(super) struct Roles {
    pub ids: Vec<usize>,
    pub times: Vec<usize>,
    pub label: Option<usize>,
    /// Whether the label was only taken for one because it is text that repeats.
    pub label_is_a_guess: bool,
    /// The column that says which channel a row's value belongs to.
    pub variable: Option<usize>,
    /// The column of subjects, if an option names it.
    pub subject: Option<usize>,
    /// The columns that an option says describe whole paths.
    pub attributes: Vec<usize>,
    pub data: Vec<usize>,
    pub others: Vec<usize>,
    text: Vec<usize>,
}

/// One column, and what has been decided so far.
struct Case<'a> {
    table: &'a Table,
    options: &'a ReadOptions,
    origin: Origin,
    roles: &'a Roles,
    column: usize,
    /// What its name says.
    key: Option<Key>,
}

impl Roles {
    pub fn assign(table: &Table, options: &ReadOptions, origin: Origin) -> Result<Self, Error> {
        let chosen = table.find(&options.columns)?;
        let mut roles = Self::given(table, options)?;
        let singles = [roles.label, roles.variable].into_iter().flatten();
        let lists = [&chosen, &roles.ids, &roles.times, &roles.others];
        let taken: HashSet<usize> = lists.into_iter().flatten().copied().chain(singles).collect();
        let decide = |roles: &Self, rules: &[Rule], column: usize| {
            let key = names::key(&table.columns[column].name).filter(|_| table.has_header);
            let case = Case { table, options, origin, roles, column, key };
            rules.iter().find(|(_, holds)| holds(&case)).map_or(Role::Aside, |&(role, _)| role)
        };

        for column in
            (0..table.columns.len()).filter(|own| table.columns[*own].used && !taken.contains(own))
        {
            roles.give(table, column, decide(&roles, BY_NAME, column))?;
        }
        while let Some(&first) = roles.data.first() {
            let role = decide(&roles, IN_FRONT, first);
            if role == Role::Data {
                break;
            }
            roles.give(table, first, role)?;
            roles.data.remove(0);
        }
        for column in std::mem::take(&mut roles.text) {
            roles.give(table, column, decide(&roles, OF_TEXT, column))?;
        }

        if !chosen.is_empty() {
            let left_out = std::mem::replace(&mut roles.data, chosen);
            roles.others.extend(left_out);
        }
        roles.settle_ids(table, options);
        roles.check(table)?;
        Ok(roles)
    }

    /// The roles that the options give.
    fn given(table: &Table, options: &ReadOptions) -> Result<Self, Error> {
        let all = |option: &Option<String>| match option {
            Some(list) => table.find(&list.split(',').collect::<Vec<_>>()),
            None => Ok(Vec::new()),
        };
        let one = |option: &Option<String>| match option {
            Some(name) if !is_none(option) => {
                table.find(&[name]).map(|found| found.first().copied())
            }
            _ => Ok(None),
        };
        let subject = one(&options.subject_column)?;
        let attributes = table.find(&options.attribute_columns)?;
        // An id or a label keeps its role, and describes whole paths anyway.
        let has_no_role = |&column: &usize| {
            !matches!(names::key(&table.columns[column].name), Some(Key::Id | Key::Label))
        };
        Ok(Self {
            ids: all(&options.id_column)?,
            times: all(&options.time_column)?,
            label: one(&options.label_column)?,
            variable: one(&options.variable_column)?,
            others: attributes.iter().copied().filter(has_no_role).chain(subject).collect(),
            subject,
            attributes,
            ..Self::default()
        })
    }

    fn give(&mut self, table: &Table, column: usize, role: Role) -> Result<(), Error> {
        let doubt = |problem: &str, remedy: Remedy| {
            Err(table.error(table.line(0), column, problem).remedy(remedy))
        };
        match role {
            Role::Id => self.ids.push(column),
            Role::Time => self.times.push(column),
            Role::Label => self.label = Some(column),
            Role::LikelyLabel => (self.label, self.label_is_a_guess) = (Some(column), true),
            Role::Data => self.data.push(column),
            Role::Text => self.text.push(column),
            Role::Aside => self.others.push(column),
            Role::Misspelt => table.check(column, "a number or a date that can be read")?,
            Role::LabelOrPoint => {
                let remedy = "pass {label_column=1} or {label_column=none}";
                return doubt("this column may be labels or the first point", remedy.into());
            }
            Role::AnyKeyOrData => {
                let remedy = "name it with {id_column}, {time_column}, {label_column} or {attribute_columns}, or read it as data with {columns=?}";
                let remedy = Remedy::new(remedy).with(table.choice(&self.data));
                return doubt(
                    "this column of whole numbers may be an id, a time, a label or data",
                    remedy,
                );
            }
        }
        Ok(())
    }

    /// A subject is part of a path's id, since trials are often numbered afresh for each. What only
    /// describes a variable, such as its unit, is not.
    fn settle_ids(&mut self, table: &Table, options: &ReadOptions) {
        if let (Some(variable), None) = (self.variable, &options.id_column) {
            let describes = |column: &mut usize| {
                table.follows_from(*column, variable) && !table.is_constant(*column)
            };
            self.others.extend(self.ids.extract_if(.., describes));
        }
        if let Some(subject) = self.subject.filter(|subject| !self.ids.contains(subject)) {
            self.ids.insert(0, subject);
        }
        let singles = [self.label, self.variable];
        self.others.retain(|own| !self.ids.contains(own) && !singles.contains(&Some(*own)));
        self.others.sort_unstable();
        self.others.dedup();
    }

    fn check(&self, table: &Table) -> Result<(), Error> {
        if self.data.is_empty() {
            self.others.iter().try_for_each(|&column| table.check(column, "a number"))?;
            return Err(
                Error::new("no column holds data").remedy("name the data columns with {columns}")
            );
        }
        let keys = self.ids.iter().chain(&self.label).chain(&self.variable);
        let is_flawed = |&&column: &&usize| {
            table.columns[column].unreadable.is_some()
                || !table.columns[column].uncomputed.is_empty()
        };
        keys.filter(is_flawed).try_for_each(|&column| table.check(column, "a name"))?;
        self.data.iter().try_for_each(|&column| table.check(column, "a finite number"))
    }
}

impl Case<'_> {
    fn name(&self) -> &str {
        &self.table.columns[self.column].name
    }

    fn kind(&self) -> Kind {
        self.table.columns[self.column].kind
    }

    fn is_unreadable(&self) -> bool {
        self.table.columns[self.column].unreadable.is_some()
    }

    fn is_wanted_as_id(&self) -> bool {
        let by_ending =
            self.key.is_none() && self.kind() == Kind::Text && names::ends_in_id(self.name());
        let is_named =
            self.key == Some(Key::Id) || (by_ending && self.name() == self.name().to_uppercase());
        is_named && self.options.id_column.is_none()
    }

    fn is_wanted_as_time(&self) -> bool {
        (self.key == Some(Key::Time) || self.kind() == Kind::Date)
            && self.options.time_column.is_none()
    }

    fn needs_label(&self) -> bool {
        self.roles.label.is_none() && self.options.label_column.is_none()
    }

    /// A column called T may be a temperature. It is the time only without dates, and if it behaves so.
    fn may_be_time(&self) -> bool {
        let is_dated = || self.table.columns.iter().any(|other| other.kind == Kind::Date);
        self.name() != "T" || (!is_dated() && self.table.is_like_a_clock(self.column))
    }

    fn has_a_named_time(&self) -> bool {
        self.table.columns.iter().any(|other| names::key(&other.name) == Some(Key::Time))
    }

    fn lacks_time(&self) -> bool {
        let is_dated = self.table.columns.iter().any(|other| other.kind == Kind::Date);
        self.roles.times.is_empty() && !is_dated && !self.has_a_named_time()
    }

    /// Whether no path, as the columns named like ids tell them, has one of these values twice.
    fn orders_each_path(&self) -> bool {
        let is_key = |&other: &usize| {
            other == self.column
                || self.roles.ids.contains(&other)
                || matches!(names::key(&self.table.columns[other].name), Some(Key::Id | Key::Label))
        };
        let keys: Vec<usize> = (0..self.table.columns.len()).filter(is_key).collect();
        let is_ordered =
            self.table.is_like_a_clock(self.column) && self.table.tell_rows_apart(&keys);
        self.kind() == Kind::Number && self.table.columns.len() > keys.len() && is_ordered
    }

    fn is_index_level(&self) -> bool {
        names::is_index_level(self.name())
    }

    /// The levels of the index that come before this one, and after it.
    fn other_levels(&self) -> [Vec<Kind>; 2] {
        let sides = [&self.table.columns[..self.column], &self.table.columns[self.column + 1..]];
        sides.map(|side| {
            side.iter().filter(|own| names::is_index_level(&own.name)).map(|own| own.kind).collect()
        })
    }

    /// Under dates, the inner level tells the paths apart.
    fn is_outer_level(&self) -> bool {
        let [before, after] = self.other_levels();
        !after.is_empty() || before.contains(&Kind::Date)
    }

    fn is_inner_level(&self) -> bool {
        !self.other_levels()[0].is_empty()
    }

    fn is_a_leading_count(&self) -> bool {
        self.roles.data.is_empty()
            && self.roles.times.is_empty()
            && self.table.is_whole(self.column)
    }

    /// The columns of numbers that follow this one.
    fn rest(&self) -> &[usize] {
        &self.roles.data[1..]
    }

    fn data_is_chosen(&self) -> bool {
        !self.options.columns.is_empty()
    }

    fn may_be_a_key(&self) -> bool {
        let names = self.roles.data.iter().map(|&column| self.table.columns[column].name.as_str());
        let is_in_a_sequence =
            self.table.has_header && !self.rest().is_empty() && names::sequence(names).is_some();
        let leaves_data = !self.rest().is_empty() || self.data_is_chosen();
        leaves_data
            && self.table.rows() >= 2
            && !is_in_a_sequence
            && !is_none(&self.options.label_column)
    }

    fn is_varied_and_whole(&self) -> bool {
        let is_complete = self.table.judged(self.column).iter().all(|value| !value.is_nan());
        is_complete && self.table.is_whole(self.column) && !self.table.is_constant(self.column)
    }

    fn is_beside_fractions(&self) -> bool {
        self.data_is_chosen()
            || self.rest().iter().take(NEIGHBOURS).any(|&other| !self.table.is_whole(other))
    }

    fn is_wide(&self) -> bool {
        self.rest().len() >= WIDE || self.options.layout == Some(Layout::Rows)
    }

    /// The UCR archive's headerless rows begin with their label.
    fn is_an_archives_label(&self) -> bool {
        let is_in_place = self.column == 0 && !self.table.has_header && !self.rest().is_empty();
        let is_open =
            self.needs_label() && matches!(self.options.layout, None | Some(Layout::Rows));
        let is_an_index = || self.table.counts(0) && self.table.rows() > MOST_CLASSES;
        let is_one_class = || {
            self.table.is_constant(0) && self.table.is_whole(0) && self.table.starts_with_a_jump()
        };
        self.origin.may_begin_with_label
            && is_in_place
            && is_open
            && (self.is_varied_and_whole() || is_one_class())
            && !is_an_index()
            && self.roles.times.is_empty()
            && !self.table.counts_within(1, 0)
    }

    fn is_like_the_next_column(&self) -> bool {
        self.is_varied_and_whole()
            && self.table.rows() >= ROWS_FOR_LABELS
            && !self.is_beside_fractions()
            && self.table.looks_like(self.column, self.rest()[0])
    }

    fn surely_counts(&self) -> bool {
        let stands_out = self.is_beside_fractions() && self.table.is_whole(self.column);
        self.table.counts(self.column) && (stands_out || self.table.rows() >= SURE_COUNT)
    }

    fn groups_a_count(&self) -> bool {
        let mut candidates = self.roles.times.iter().chain(self.rest().first());
        candidates.any(|&time| self.table.counts_within(time, self.column))
    }

    fn counts_within_the_id(&self) -> bool {
        let is_sure = self.table.is_whole(self.column) || self.table.rows() >= SURE_RISE;
        is_sure
            && self.roles.ids.first().is_some_and(|&id| self.table.counts_within(self.column, id))
    }

    fn is_in_doubt(&self) -> bool {
        !self.data_is_chosen() && self.table.rows() >= FEWEST_COUNTED && self.roles.times.is_empty()
    }

    fn stands_where_data_or_dates_would(&self) -> bool {
        let words = &self.table.columns[self.column].words;
        let among_data = self.roles.data.first().is_none_or(|&first| first < self.column);
        let may_be_dates = words.len() == self.table.rows()
            && self.roles.times.is_empty()
            && words[0].len() >= DATE_LENGTH;
        (among_data && !self.data_is_chosen()) || may_be_dates
    }
}
