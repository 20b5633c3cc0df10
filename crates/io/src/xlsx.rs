//! Excel workbooks.

use crate::options::{listed, same_name};
use crate::table::{Builder, Cell, Origin};
use crate::{Dataset, Error, ReadOptions};
use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetVisible, Xlsx};
use sigmoments_run::Remedy;
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::BufReader;

/// Excel's own limits.
const MOST_COLUMNS: u32 = 1 << 14;
const MOST_ROWS: u32 = 1 << 20;
/// The last day that Excel can show.
const LAST_DAY: f64 = 2_958_465.0;
/// Excel's times are fractions of a day, and sound only to the millisecond.
const MILLISECONDS_IN_A_DAY: f64 = 86_400_000.0;

type Workbook = Xlsx<BufReader<File>>;

/// What a cell holds.
#[derive(Clone)]
enum Content {
    Text(String),
    Number(f64),
    Moment(ExcelDateTime),
    Uncomputed,
}

fn broken(error: calamine::XlsxError) -> Error {
    Error::new(format!("this is not a valid xlsx workbook ({error}); save it again, or as CSV"))
}

/// Reads the sheet that the options name, or the only visible one with numbers.
pub(crate) fn read(file: File, origin: Origin, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(broken)?;
    let name = choose_sheet(&mut workbook, options)?;
    let mut cells = contents(&mut workbook, &name)?;
    let merged = workbook.merge_cells_by_sheet_name(&name).map_err(broken)?;
    fill_down(&mut cells, &merged);
    spell_moments(&mut cells);

    let mut builder = Builder::new(options, None);
    let mut cells = cells.iter().peekable();
    while let Some(&(&(line, _), _)) = cells.peek() {
        let mut row = Vec::new();
        while let Some((&(_, column), content)) = cells.next_if(|((own, _), _)| *own == line) {
            row.resize(column as usize, Cell::Text(b""));
            row.push(match content {
                Content::Text(text) => Cell::Text(text.as_bytes()),
                Content::Number(number) => Cell::Number(*number),
                Content::Moment(_) | Content::Uncomputed => Cell::Uncomputed,
            });
        }
        builder.push(u64::from(line) + 1, row.into_iter())?;
    }
    builder.finish(format!("the sheet {name}"), origin)
}

fn choose_sheet(workbook: &mut Workbook, options: &ReadOptions) -> Result<String, Error> {
    let sheets = workbook.sheets_metadata().to_vec();
    let mut candidates = sheets.clone();
    candidates.retain(|sheet| match &options.sheet {
        Some(wanted) => same_name(wanted, &sheet.name),
        None => {
            sheets.len() == 1
                || (sheet.visible == SheetVisible::Visible && has_numbers(workbook, &sheet.name))
        }
    });
    if let [only] = &candidates[..] {
        return Ok(only.name.clone());
    }
    let example = candidates.first().or(sheets.first()).map_or("", |sheet| &sheet.name);
    let problem = format!("its sheets are {}", listed(sheets.iter().map(|sheet| &sheet.name)));
    Err(Error::new(problem).remedy(Remedy::new("choose one, as with {sheet=?}").with(example)))
}

fn has_numbers(workbook: &mut Workbook, sheet: &str) -> bool {
    let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return false };
    std::iter::from_fn(|| cells.next_cell().ok()?)
        .any(|cell| matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)))
}

/// Each filled cell, by row and column. A whole range would be as large as its furthest cell claims.
fn contents(workbook: &mut Workbook, sheet: &str) -> Result<BTreeMap<(u32, u32), Content>, Error> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(broken)?;
    let mut cells = Vec::new();
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(broken)? {
        if cell.pos.0 >= MOST_ROWS || cell.pos.1 >= MOST_COLUMNS {
            return Err(Error::new("a cell lies outside the sheet; save the workbook again"));
        }
        let content = match cell.value {
            DataRef::Empty if cell.formula.is_some() => Content::Uncomputed,
            DataRef::Empty => continue,
            DataRef::Int(number) => Content::Number(number as f64),
            DataRef::Float(number) => Content::Number(number),
            DataRef::Bool(truth) => Content::Number(truth.into()),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                Content::Text(text)
            }
            DataRef::SharedString(text) => Content::Text(text.into()),
            DataRef::DateTime(moment) => Content::Moment(moment),
            DataRef::Error(calamine::CellErrorType::NA) => Content::Text("#N/A".into()),
            DataRef::Error(_) => Content::Text("#ERROR".into()),
        };
        cells.push((cell.pos, content));
    }
    Ok(cells.into_iter().collect())
}

/// A cell that is merged with those below it speaks for all their rows.
fn fill_down(cells: &mut BTreeMap<(u32, u32), Content>, merged: &[Dimensions]) {
    for &Dimensions { start, end } in merged.iter().filter(|range| range.start.0 < range.end.0) {
        let Some(content) = cells.get(&start).cloned() else { continue };
        let mut rows: Vec<u32> =
            cells.range((start.0 + 1, 0)..=(end.0, u32::MAX)).map(|(&(row, _), _)| row).collect();
        rows.dedup();
        cells.extend(rows.into_iter().map(|row| ((row, start.1), content.clone())));
    }
}

/// Turns dates and times into text, so that they are read as a text file's are.
fn spell_moments(cells: &mut BTreeMap<(u32, u32), Content>) {
    // In a column of times of day, 24:00 is stored as the first day of 1900.
    let is_a_time =
        |content: &Content| matches!(content, Content::Moment(moment) if moment.as_f64() < 1.0);
    let of_times: HashSet<u32> = cells
        .iter()
        .filter(|(_, content)| is_a_time(content))
        .map(|(&(_, column), _)| column)
        .collect();
    for ((_, column), content) in cells {
        let Content::Moment(moment) = *content else { continue };
        let days = moment.as_f64();
        *content = Content::Text(
            if moment.is_duration() || of_times.contains(column) || days > LAST_DAY {
                let milliseconds = (days * MILLISECONDS_IN_A_DAY).round();
                let within = milliseconds.rem_euclid(MILLISECONDS_IN_A_DAY) as u32;
                let whole_days = milliseconds.div_euclid(MILLISECONDS_IN_A_DAY);
                format!("{whole_days} days 0:0:{}.{:03}", within / 1000, within % 1000)
            } else {
                match moment.to_ymd_hms_milli() {
                    (year, month, day, 0, 0, 0, 0) => format!("{year}-{month:02}-{day:02}"),
                    (year, month, day, hour, minute, second, milli) => {
                        format!(
                            "{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}.{milli:03}"
                        )
                    }
                }
            },
        );
    }
}
