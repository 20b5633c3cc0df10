//! One random sample, in every layout and format.

use crate::{columnar, paths, with};
use arrow_array::{ArrayRef, Float64Array};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use sigmoments_path::Batch;
use std::path::Path;
use std::sync::Arc;

type Columns = Vec<(String, Vec<f64>)>;

fn layouts(sample: &[Vec<f64>]) -> [(&'static str, Columns); 3] {
    let points = sample[0].len();
    let count =
        |count: usize, of: &dyn Fn(usize) -> usize| (0..count).map(|i| of(i) as f64).collect();
    let by_row =
        (0..points).map(|t| (format!("t{t}"), sample.iter().map(|path| path[t]).collect()));
    let by_column =
        sample.iter().enumerate().map(|(id, path)| (format!("path_{id}"), path.clone()));
    let long = vec![
        ("id".into(), count(sample.len() * points, &|row| row / points)),
        ("time".into(), count(sample.len() * points, &|row| row % points)),
        ("value".into(), sample.concat()),
    ];
    [("rows", by_row.collect()), ("columns", by_column.collect()), ("long", long)]
}

fn write_table(file: &Path, columns: &Columns) {
    let text = |separator: &str| {
        let line = |cells: Vec<String>| cells.join(separator) + "\n";
        let row = |row: usize| line(columns.iter().map(|own| own.1[row].to_string()).collect());
        let header = line(columns.iter().map(|own| own.0.clone()).collect());
        std::fs::write(file, header + &(0..columns[0].1.len()).map(row).collect::<String>())
            .unwrap();
    };
    match file.extension().unwrap().to_str().unwrap() {
        "csv" => text(","),
        "tsv" => text("\t"),
        "xlsx" => {
            let mut workbook = rust_xlsxwriter::Workbook::new();
            let sheet = workbook.add_worksheet();
            for (column, (name, values)) in (0..).zip(columns) {
                sheet
                    .write(0, column, name)
                    .unwrap()
                    .write_column(1, column, values.clone())
                    .unwrap();
            }
            workbook.save(file).unwrap();
        }
        _ => {
            let array = |values: &[f64]| Arc::new(Float64Array::from(values.to_vec())) as ArrayRef;
            columnar::write(file, columns.iter().map(|own| (&*own.0, array(&own.1))).collect());
        }
    }
}

fn samples() -> impl Strategy<Value = Vec<Vec<f64>>> {
    (2..12usize, 3..12usize).prop_flat_map(|(paths, points)| {
        proptest::collection::vec(proptest::collection::vec(-50.0..50.0, points), paths)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_layout_and_format_gives_the_sample_back(sample in samples()) {
        let folder = tempfile::tempdir().unwrap();
        let read = |file: &Path| paths(&sigmoments_io::read(file, &with(json!({}))).unwrap());
        for (layout, columns) in layouts(&sample) {
            for format in ["csv", "tsv", "xlsx", "parquet"] {
                let file = folder.path().join(format!("{layout}.{format}"));
                write_table(&file, &columns);
                prop_assert_eq!(&read(&file), &sample, "{} as {}", layout, format);
            }
        }

        let array = folder.path().join("a.npy");
        let batch = Batch::from_array(sample.concat(), [sample.len(), sample[0].len(), 1]).unwrap();
        sigmoments_io::write_paths(&array, &batch).unwrap();
        prop_assert_eq!(&read(&array), &sample);

        let spelt = |path: &Vec<f64>| path.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
        let archive = folder.path().join("a.ts");
        let lines: Vec<String> = sample.iter().map(spelt).collect();
        std::fs::write(&archive, format!("@data\n{}\n", lines.join("\n"))).unwrap();
        prop_assert_eq!(&read(&archive), &sample);

        let one_each = tempfile::tempdir().unwrap();
        for (id, path) in sample.iter().enumerate() {
            write_table(&one_each.path().join(format!("{id}.csv")), &vec![("x".into(), path.clone())]);
        }
        prop_assert_eq!(&read(one_each.path()), &sample);
    }
}
