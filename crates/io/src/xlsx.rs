//! Excel workbooks.

use crate::options::{listed, same_name};
use crate::table::{Builder, Cell};
use crate::{Dataset, Error, ReadOptions, date};
use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use std::fs::File;
use std::io::BufReader;

/// Excel's own limit.
const MOST_COLUMNS: usize = 1 << 14;

fn broken(error: calamine::XlsxError) -> Error {
    Error::new(format!("this is not a valid xlsx workbook ({error}); save it again, or as CSV"))
}

/// Reads the sheet that the options name, or the only visible one with numbers.
pub(crate) fn read(file: File, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(broken)?;
    let sheets = workbook.sheets_metadata().to_vec();
    let mut candidates = Vec::new();
    for sheet in &sheets {
        let chosen = match &options.sheet {
            Some(wanted) => same_name(wanted, &sheet.name),
            None => {
                sheets.len() == 1
                    || (sheet.visible == SheetVisible::Visible
                        && has_numbers(&mut workbook, &sheet.name))
            }
        };
        candidates.extend(chosen.then_some(&sheet.name));
    }
    let [name] = candidates[..] else {
        return Err(Error::new(format!(
            "its sheets are {}",
            listed(sheets.iter().map(|sheet| &sheet.name))
        ))
        .remedy("choose one with {sheet}"));
    };

    // Cell by cell: a whole range would be as large as its furthest cell claims.
    let mut cells = workbook.worksheet_cells_reader(name).map_err(broken)?;
    let mut builder = Builder::new(options, None, false);
    let mut row = Vec::new();
    let mut line = 0;
    while let Some(cell) = cells.next_cell().map_err(broken)? {
        let own_line = u64::from(cell.get_position().0) + 1;
        let column = cell.get_position().1 as usize;
        if own_line != line {
            builder.push(line, row.iter().map(convert))?;
            row.clear();
            line = own_line;
        }
        if column >= MOST_COLUMNS {
            return Err(
                Error::new("a cell lies outside the sheet; save the workbook again").at(line)
            );
        }
        row.resize(column, DataRef::Empty);
        row.push(cell.get_value().clone());
    }
    builder.push(line, row.iter().map(convert))?;
    builder.finish(format!("the sheet {name}"))
}

fn has_numbers(workbook: &mut Xlsx<BufReader<File>>, sheet: &str) -> bool {
    let Ok(mut cells) = workbook.worksheet_cells_reader(sheet) else { return false };
    std::iter::from_fn(|| cells.next_cell().ok()?)
        .any(|cell| matches!(cell.get_value(), DataRef::Int(_) | DataRef::Float(_)))
}

fn convert<'a>(value: &'a DataRef<'_>) -> Cell<'a> {
    match value {
        DataRef::Int(number) => Cell::Number(*number as f64),
        DataRef::Float(number) => Cell::Number(*number),
        DataRef::Bool(truth) => Cell::Number(f64::from(*truth)),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            Cell::Text(text.as_bytes())
        }
        DataRef::SharedString(text) => Cell::Text(text.as_bytes()),
        DataRef::DateTime(moment)
            if moment.is_duration() || !(1.0..3e6).contains(&moment.as_f64()) =>
        {
            Cell::Date(moment.as_f64())
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            Cell::Date(date::days(year.into(), month.into(), day.into()) + moment.as_f64().fract())
        }
        DataRef::Error(calamine::CellErrorType::NA) | DataRef::Empty => Cell::Empty,
        DataRef::Error(_) => Cell::Text(b"#ERROR"),
    }
}
