//! Signs that a table does not mean what it seems to. Each ends in a question, and never in a guess.

use super::groups::Groups;
use super::roles::Roles;
use super::{Kind, Table, names};
use crate::number::is_fill;
use crate::options::is_none;
use crate::timeline::Timeline;
use crate::{Error, Layout, ReadOptions};
use foldhash::{HashMap, HashMapExt};
use sigmoments_run::Remedy;

/// A negative row of nines is in doubt if it lies this many times the other values' range from them.
const FAR_BELOW: f64 = 0.5;
/// A positive one may well be the largest value, so it must lie further out.
const FAR_ABOVE: f64 = 5.0;
/// Two neighbouring columns are unlike if every value of one is this many times any of the other.
const UNLIKE: f64 = 3.0;
/// The fewest rows in which that is no accident.
const ROWS_FOR_SCALES: usize = 8;
/// A column separates the values if it explains this share of their variance.
const SEPARATED: f64 = 0.9;

pub(super) fn refuse_totals(table: &Table, roles: &Roles) -> Result<(), Error> {
    let last = table.rows() - 1;
    let is_a_total = |&&column: &&usize| {
        let word = table.word(last, column);
        names::is_summary(&word) && table.word(last.saturating_sub(1), column) != word
    };
    match roles.ids.iter().chain(&roles.others).chain(&roles.label).find(is_a_total) {
        Some(&column) => {
            Err(table.error(table.line(last), column, "this row sums up the others; remove it"))
        }
        None => Ok(()),
    }
}

/// Fails if each row is a path of numbered points, but for a few columns such as an age.
pub(super) fn refuse_odd_points(
    table: &Table,
    roles: &Roles,
    options: &ReadOptions,
) -> Result<(), Error> {
    let name = |&column: &usize| table.columns[column].name.as_str();
    let (points, odd): (Vec<usize>, Vec<usize>) =
        roles.data.iter().partition(|column| name(column).contains(char::is_numeric));
    let keys: Vec<usize> = roles.ids.iter().chain(&roles.label).copied().collect();
    let is_wide = (1..points.len()).contains(&odd.len())
        && roles.times.is_empty()
        && options.columns.is_empty()
        && names::sequence(points.iter().map(name)).is_some();
    if !is_wide || roles.ids.is_empty() || !table.tell_rows_apart(&keys) {
        return Ok(());
    }
    let remedy = Remedy::new(
        "pass {attribute_columns=?} if it describes whole paths, or {layout=rows} if all are points",
    );
    let problem =
        format!("{} is not named like the points {}", table.titles(&odd), table.titles(&points));
    Err(Error::new(problem).remedy(remedy.with(table.choice(&odd))))
}

/// Whether people use this number for "no value": −99, −99.99, 9999 and the like, or netCDF's fill.
fn is_a_sentinel(value: f64) -> bool {
    let is_nines = |text: String| text.bytes().all(|byte| b"-.9".contains(&byte));
    let is_large = value <= -99.0 || value >= 999.0;
    let was_single = f64::from(value as f32) == value && is_nines((value as f32).to_string());
    is_large && (is_fill(value) || was_single || is_nines(value.to_string()))
}

/// Fails if the lowest or highest value of a channel looks like a sentinel, and is far from the rest.
pub(super) fn refuse_sentinels(
    table: &Table,
    roles: &Roles,
    layout: Layout,
    options: &ReadOptions,
) -> Result<(), Error> {
    if options.missing.iter().any(|mark| mark.eq_ignore_ascii_case("none")) {
        return Ok(());
    }
    let is_one_channel = matches!(layout, Layout::Rows | Layout::Columns);
    let channels = roles.data.chunks(if is_one_channel { roles.data.len() } else { 1 });
    let is_of_numbers = |own: &&[usize]| table.columns[own[0]].kind == Kind::Number;
    for columns in channels.chain(roles.attributes.chunks(1).filter(is_of_numbers)) {
        let mut marks = options.missing_numbers();
        let given = marks.len();
        let extremes = loop {
            let extremes = table.extremes(columns, &marks);
            match extremes.into_iter().find(|&value| value.is_finite() && is_a_sentinel(value)) {
                Some(value) => marks.push(value),
                None => break extremes,
            }
        };
        let [low, high] = extremes;
        let is_far = |&&mark: &&f64| {
            low - mark > FAR_BELOW * (high - low) || mark - high > FAR_ABOVE * (high - low)
        };
        let far: Vec<f64> = marks[given..].iter().filter(is_far).copied().collect();
        let Some(&first) = far.first().filter(|_| low <= high) else { continue };
        let spelled = |&mark: &f64| match mark {
            _ if is_fill(mark) => "9.96921e36".into(),
            _ if f64::from(mark as f32) == mark => (mark as f32).to_string(),
            _ => mark.to_string(),
        };
        let mut cells =
            (0..table.rows()).flat_map(|row| columns.iter().map(move |&column| (row, column)));
        let (row, column) =
            cells.find(|&(row, column)| table.cell(row, column) == first).unwrap_or_default();
        let all = options
            .missing
            .iter()
            .cloned()
            .chain(far.iter().map(spelled))
            .collect::<Vec<_>>()
            .join(",");
        let as_data =
            options.missing.iter().map(|mark| format!("{mark},")).collect::<String>() + "none";
        let remedy = Remedy::new("pass {missing=?} if it does, or {missing=?} if it is data")
            .with(all)
            .with(as_data);
        let problem = format!(
            "{} lies far from all other values, and may mark a missing one",
            spelled(&first)
        );
        return Err(table.error(table.line(row), column, problem).remedy(remedy));
    }
    Ok(())
}

impl Table {
    /// The lowest and highest value in `columns`, but for `marks`.
    fn extremes(&self, columns: &[usize], marks: &[f64]) -> [f64; 2] {
        let mut extremes = [f64::INFINITY, f64::NEG_INFINITY];
        let is_sorted = columns.is_sorted();
        for row in 0..self.rows() {
            let width = if is_sorted { self.width(row) } else { usize::MAX };
            for &column in columns.iter().take_while(|&&column| column < width) {
                let mut value = [self.cell(row, column)];
                if value[0] < extremes[0] || value[0] > extremes[1] {
                    crate::number::blank_out(&mut value, marks);
                    extremes = [extremes[0].min(value[0]), extremes[1].max(value[0])];
                }
            }
        }
        extremes
    }
}

/// Whether many neighbouring `columns` differ wildly in size, as sensors do and points of a path do not.
pub(super) fn scales_differ(table: &Table, columns: &[usize]) -> bool {
    let sizes = |&column: &usize| {
        let sizes =
            (0..table.rows().min(4 * ROWS_FOR_SCALES)).map(|row| table.cell(row, column).abs());
        sizes.fold([f64::INFINITY, 0.0], |[least, most], size| [least.min(size), most.max(size)])
    };
    // A start that all paths share may be any distance from the rest.
    let varied: Vec<[f64; 2]> =
        columns.iter().map(sizes).filter(|[least, most]| least < most).collect();
    let is_far_above = |[least, _]: [f64; 2], [_, most]: [f64; 2]| least > UNLIKE * most;
    let unlike = varied
        .windows(2)
        .filter(|pair| is_far_above(pair[0], pair[1]) || is_far_above(pair[1], pair[0]))
        .count();
    table.rows() >= ROWS_FOR_SCALES && unlike > 0 && 3 * unlike >= varied.len() - 1
}

/// One path's rows, in the file's order, and all that tells whether they are really several.
pub(super) struct Mixture<'a> {
    pub table: &'a Table,
    pub roles: &'a Roles,
    pub options: &'a ReadOptions,
    pub times: &'a Timeline,
    pub rows: &'a [usize],
}

impl Mixture<'_> {
    /// The columns that might tell paths or variables apart, text first.
    fn candidates(&self) -> Vec<usize> {
        let Roles { label, others, data, .. } = self.roles;
        let whole_data = data.iter().filter(|_| data.len() > 1 && self.options.columns.is_empty());
        let mut columns: Vec<usize> =
            label.iter().chain(others).chain(whole_data).copied().collect();
        let is_filled =
            |column: usize| self.rows.iter().all(|&row| !self.table.cell(row, column).is_nan());
        columns.retain(|&column| self.table.can_name(column) && is_filled(column));
        columns.retain(|&column| (2..=self.rows.len() / 2).contains(&self.parts(&[column]).len()));
        columns.sort_by_key(|&column| self.table.columns[column].kind != Kind::Text);
        columns
    }

    fn parts(&self, columns: &[usize]) -> Vec<Vec<usize>> {
        let mut parts: HashMap<Vec<u64>, Vec<usize>> = HashMap::new();
        for &row in self.rows {
            let key = columns.iter().map(|&column| self.table.cell(row, column).to_bits());
            parts.entry(key.collect()).or_default().push(row);
        }
        parts.into_values().collect()
    }

    /// The one or two columns that cut the rows into parts which all pass `is_sound`.
    fn cutting(&self, is_sound: impl Fn(Vec<usize>) -> bool) -> Option<Vec<usize>> {
        const MOST_TRIED: usize = 12;
        let mut columns = self.candidates();
        columns.truncate(MOST_TRIED);
        let pairs = (0..columns.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
        let mut choices = columns
            .iter()
            .map(|&one| vec![one])
            .chain(pairs.map(|pair| pair.map(|own| columns[own]).to_vec()));
        choices.find(|choice| {
            let parts = self.parts(choice);
            2 * parts.len() <= self.rows.len() && parts.into_iter().all(&is_sound)
        })
    }

    /// Asks whether `columns` tell paths apart or, if they can, variables.
    fn ask(&self, row: usize, columns: &[usize], problem: &str) -> Error {
        let Self { table, roles, .. } = *self;
        let mut ids = [&roles.ids[..], columns].concat();
        ids.sort_unstable();
        let may_be_variables = columns.len() == 1
            && roles.variable.is_none()
            && table.columns[columns[0]].kind == Kind::Text;
        let remedy = match may_be_variables {
            true => Remedy::new("pass {variable_column=?} if it names each variable, or {id_column=?} if it names paths").with(table.choice(columns)),
            false if self.options.layout.is_some_and(|layout| layout != Layout::Long) => {
                Remedy::new("pass {layout=long} with {id_column=?}")
            }
            false => Remedy::new("pass {id_column=?}"),
        };
        let problem = format!("{problem}, which {} tells apart", table.titles(columns));
        table.error(table.line(row), columns[0], problem).remedy(remedy.with(table.choice(&ids)))
    }

    /// The question to ask about two rows at one time, if another column tells them apart.
    pub fn about_equal_times(&self, row: usize) -> Option<Error> {
        let has_distinct_times = |mut part: Vec<usize>| {
            part.sort_by(|&a, &b| self.times.compare(a, b));
            part.windows(2).all(|pair| self.times.compare(pair[0], pair[1]).is_lt())
        };
        Some(self.ask(row, &self.cutting(has_distinct_times)?, "several rows have the same time"))
    }

    /// Fails if sorting by time would shuffle together runs of rows that are each in order.
    pub fn refuse_to_interleave(&self) -> Result<(), Error> {
        let is_ordered =
            |part: Vec<usize>| part.is_sorted_by(|&a, &b| self.times.compare(a, b).is_lt());
        let is_a_run = |column: &usize| {
            let changes = self.rows.windows(2).filter(|pair| {
                self.table.cell(pair[0], *column) != self.table.cell(pair[1], *column)
            });
            changes.count() + 1 == self.parts(&[*column]).len()
        };
        match self.cutting(is_ordered).filter(|columns| is_a_run(&columns[0])) {
            Some(columns) if !is_none(&self.options.variable_column) => Err(self.ask(
                self.rows[0],
                &columns,
                "the times run through several stretches of rows",
            )),
            _ => Ok(()),
        }
    }

    /// Fails if a column of text seems to say which quantity each value is.
    pub fn refuse_stacked_variables(&self) -> Result<(), Error> {
        let ([data], None) = (&self.roles.data[..], &self.options.variable_column) else {
            return Ok(());
        };
        let squares = |rows: &[usize]| {
            let values =
                rows.iter().map(|&row| self.table.cell(row, *data)).filter(|value| !value.is_nan());
            let mean = values.clone().sum::<f64>() / values.clone().count().max(1) as f64;
            values.map(|value| (value - mean).powi(2)).sum::<f64>()
        };
        let names_variables = |&column: &usize| {
            let within: f64 = self.parts(&[column]).iter().map(|part| squares(part)).sum();
            let takes_turns = self
                .rows
                .windows(2)
                .all(|pair| self.table.cell(pair[0], column) != self.table.cell(pair[1], column));
            let separates = takes_turns && within < (1.0 - SEPARATED) * squares(self.rows);
            self.table.columns[column].kind == Kind::Text
                && (separates || names::is_variable(&self.table.columns[column].name))
        };
        let Some(column) = self.candidates().into_iter().find(names_variables) else {
            return Ok(());
        };
        let remedy = Remedy::new(
            "pass {variable_column=?} if it names each variable, or {variable_column=none} if all are one",
        );
        let problem = format!(
            "{} may hold several variables, which this column tells apart",
            self.table.title(*data)
        );
        Err(self
            .table
            .error(self.table.line(self.rows[0]), column, problem)
            .remedy(remedy.with(self.table.choice(&[column]))))
    }

    /// Fails if the times rise, fall back to below the first, and rise again, as a clock does at
    /// midnight. Sorting would put the end before the beginning.
    pub fn refuse_to_wrap(&self) -> Result<(), Error> {
        let is_before = |a: usize, b: usize| self.times.compare(a, b).is_lt();
        let &[first, _, .., _, last] = self.rows else { return Ok(()) };
        let falls: Vec<&[usize]> =
            self.rows.windows(2).filter(|pair| is_before(pair[1], pair[0])).take(2).collect();
        match falls[..] {
            [&[from, to]] if from != first && to != last && is_before(last, first) => {
                let problem = "the times start over here; write them with the full date and a four-digit year, or sort the rows";
                Err(self.table.error(self.table.line(to), self.roles.times[0], problem))
            }
            _ => Ok(()),
        }
    }
}

/// Fails if two ids differ only in letter case or punctuation and share no time. They are then more
/// likely one path, typed in two ways.
pub(super) fn refuse_near_ids(
    table: &Table,
    roles: &Roles,
    groups: &Groups,
    times: &Timeline,
) -> Result<(), Error> {
    let [id] = roles.ids[..] else { return Ok(()) };
    if table.columns[id].kind != Kind::Text {
        return Ok(());
    }
    let mut seen: HashMap<String, &[usize]> = HashMap::new();
    for rows in groups.iter() {
        let word = table.word(rows[0], id);
        // In a numbered id, punctuation counts: 1-12 is not 11-2.
        let is_numbered = word.contains(char::is_numeric);
        let bare = word
            .to_lowercase()
            .chars()
            .filter(|own| own.is_alphanumeric() || is_numbered)
            .collect();
        let Some(earlier) = seen.insert(bare, rows) else { continue };
        let mut both = [earlier, rows].concat();
        both.sort_by(|&a, &b| times.compare(a, b));
        let share_a_time = both.windows(2).any(|pair| times.compare(pair[0], pair[1]).is_eq());
        let other = table.word(earlier[0], id);
        if other != word && !share_a_time {
            let problem = format!(
                "the ids {word:?} and {other:?} may be one path; spell them alike, or more differently"
            );
            return Err(table.error(table.line(rows[0]), id, problem));
        }
    }
    Ok(())
}
