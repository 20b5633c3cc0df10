//! Spreadsheets with what only spreadsheets have: formulas, merged cells and formatted times.

use crate::{paths, with};
use rust_xlsxwriter::{Format, Formula, Workbook, Worksheet, XlsxError};
use serde_json::json;
use sigmoments_io::{Dataset, Error};
use std::io::{Cursor, Write};

fn read(fill: impl FnOnce(&mut Worksheet) -> Result<(), XlsxError>) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.xlsx");
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).unwrap();
    // The writer gives every formula a value, which a program that computes none leaves out.
    let saved = Cursor::new(workbook.save_to_buffer().unwrap());
    let mut source = zip::ZipArchive::new(saved).unwrap();
    let mut target = zip::ZipWriter::new(std::fs::File::create(&file).unwrap());
    for index in 0..source.len() {
        let entry = source.by_index(index).unwrap();
        let name = entry.enclosed_name().unwrap();
        target.start_file_from_path(name, zip::write::SimpleFileOptions::default()).unwrap();
        let xml = std::io::read_to_string(entry).unwrap().replace("</f><v>0</v>", "</f>");
        target.write_all(xml.as_bytes()).unwrap();
    }
    target.finish().unwrap();
    sigmoments_io::read(file, &with(json!({})))
}

#[test]
fn hours_that_are_added_up_stay_in_order() {
    for (start, format) in [(47_000.0, "yyyy-mm-dd hh:mm"), (0.0, "hh:mm"), (0.0, "[h]:mm")] {
        let dataset = read(|sheet| {
            sheet.write_row(0, 0, ["time", "value"])?;
            let mut time = start;
            for row in 1..=100 {
                sheet.write_with_format(row, 0, time, &Format::new().set_num_format(format))?;
                sheet.write(row, 1, f64::from(row) + 0.5)?;
                time += 1.0 / 24.0;
            }
            Ok(())
        });
        let dataset = dataset.unwrap();
        assert!(paths(&dataset)[0].is_sorted(), "{format}");
        assert!((dataset.paths.path(0).since_start(99) * 24.0 - 99.0).abs() < 1e-6, "{format}");
    }
}

#[test]
fn a_merged_label_holds_for_all_its_rows() {
    let dataset = read(|sheet| {
        sheet.write_row(0, 0, ["group", "t0", "t1", "t2"])?;
        sheet.merge_range(1, 0, 4, 0, "sham", &Format::new())?;
        sheet.merge_range(5, 0, 8, 0, "drug", &Format::new())?;
        for row in 1..=8 {
            sheet.write_row(row, 1, [0.5, f64::from(row), 2.25])?;
        }
        Ok(())
    });
    assert_eq!(dataset.unwrap().classes(), [("sham", 4), ("drug", 4)]);
}

#[test]
fn formulas_without_a_stored_value_are_an_error() {
    let dataset = read(|sheet| {
        sheet.write_row(0, 0, ["time", "value"])?;
        for row in 1..=12 {
            sheet.write(row, 0, row)?;
            match row {
                ..=6 => sheet.write(row, 1, 0.5 + f64::from(row % 3))?,
                _ => sheet.write(row, 1, Formula::new("=B2*2"))?,
            };
        }
        Ok(())
    });
    let problem = dataset.unwrap_err().problem;
    assert!(problem.contains("6 formulas"), "{problem}");
}
