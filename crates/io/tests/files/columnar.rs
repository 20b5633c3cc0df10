//! Parquet's types, pandas' metadata, and folders of parts.

use crate::{paths, shape, with};
use arrow_array::types::Int32Type;
use arrow_array::{
    ArrayRef, Decimal128Array, DurationMicrosecondArray, DurationNanosecondArray, Float64Array,
    Int64Array, IntervalYearMonthArray, ListArray, RecordBatch, TimestampNanosecondArray,
};
use parquet::arrow::ArrowWriter;
use serde_json::{Value, json};
use sigmoments_io::{Dataset, Error};
use std::path::Path;
use std::sync::Arc;

pub fn write(file: &Path, columns: Vec<(&str, ArrayRef)>) {
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let file = std::fs::File::create(file).unwrap();
    let mut writer = ArrowWriter::try_new(file, batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
}

fn read(columns: Vec<(&str, ArrayRef)>, options: Value) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("a.parquet");
    write(&file, columns);
    sigmoments_io::read(file, &with(options))
}

fn values() -> (&'static str, ArrayRef) {
    ("value", Arc::new(Float64Array::from(vec![1.5, 0.25, 3.0])))
}

#[test]
fn wide_decimals_keep_their_value() {
    let ticks = [150, 10_025, -10_100].map(|cents| cents * 10i128.pow(16));
    let column = Decimal128Array::from(ticks.to_vec()).with_precision_and_scale(38, 18).unwrap();
    let dataset = read(vec![("value", Arc::new(column))], json!({})).unwrap();
    assert_eq!(paths(&dataset), [[1.5, 100.25, -101.0]]);
}

#[test]
fn durations_are_the_same_in_any_unit() {
    let fine = Arc::new(DurationNanosecondArray::from(vec![0, 2_000_000, 5_000_000]));
    let coarse = Arc::new(DurationMicrosecondArray::from(vec![0, 2_000, 5_000]));
    let [fine, coarse] = [fine as ArrayRef, coarse]
        .map(|times| read(vec![("time", times), values()], json!({})).unwrap().paths);
    assert_eq!(fine, coarse);
    assert!((fine.path(0).since_start(2) * 86_400.0 - 0.005).abs() < 1e-15);
}

#[test]
fn ticks_are_kept_exactly() {
    let ticks = [0, 100, 300].map(|tick| 1_900_000_000_000_000_000 + tick);
    let times = Arc::new(TimestampNanosecondArray::from(ticks.to_vec()));
    let dataset = read(vec![("time", times), values()], json!({})).unwrap();
    let instants = dataset.paths.instants().unwrap();
    assert_eq!(instants[2].since(instants[0]), 300);
}

#[test]
fn a_type_that_is_not_read_matters_only_if_it_is_needed() {
    let lists = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1)]); 3]);
    let dataset = read(vec![("tags", Arc::new(lists)), values()], json!({})).unwrap();
    assert!(dataset.notes.iter().any(|note| note.contains("tags")), "{:?}", dataset.notes);

    let months = Arc::new(IntervalYearMonthArray::from(vec![1, 2, 3]));
    let error = read(vec![("time", months), values()], json!({})).unwrap_err();
    assert!(error.problem.contains("Interval"), "{error}");
}

#[test]
fn an_unnamed_index_of_two_levels_gives_ids_and_times() {
    let level = |of: fn(i64) -> i64| Arc::new(Int64Array::from_iter_values((0..12).map(of)));
    let data = Float64Array::from_iter_values((0..12).map(|row| f64::from(row * row) + 0.5));
    let columns: Vec<(&str, ArrayRef)> = vec![
        ("value", Arc::new(data)),
        ("__index_level_0__", level(|row| row / 3)),
        ("__index_level_1__", level(|row| row % 3)),
    ];
    assert_eq!(shape(&read(columns, json!({})).unwrap()), [4, 3, 1]);
}

#[test]
fn parts_in_a_folder_are_one_table() {
    let whole = |values: [i64; 3]| Arc::new(Int64Array::from(values.to_vec())) as ArrayRef;
    let [by_time, by_id] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    for part in 0..4 {
        let file = by_time.path().join(format!("part-{part}.parquet"));
        write(&file, vec![("id", whole([7, 8, 9])), ("time", whole([part; 3])), values()]);
        let file = by_id.path().join(format!("id={part}/part-0.parquet"));
        write(&file, vec![("time", whole([0, 1, 2])), values()]);
    }
    let shapes = [by_time, by_id]
        .map(|folder| shape(&sigmoments_io::read(folder.path(), &with(json!({}))).unwrap()));
    assert_eq!(shapes, [[3, 4, 1], [4, 3, 1]]);
}
