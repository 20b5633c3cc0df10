//! Parquet tables.

use crate::date::SECONDS_IN_A_DAY;
use crate::table::{Builder, Cell};
use crate::{Dataset, Error, ReadOptions};
use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use sigmoments_run::limits;
use std::fs::File;

fn broken(error: impl std::fmt::Display) -> Error {
    Error::new(format!(
        "this is not a Parquet file that can be read ({error}); save it again, or as CSV"
    ))
}

pub(crate) fn read(file: File, options: &ReadOptions) -> Result<Dataset, Error> {
    // The library panics on some damaged pages.
    std::panic::catch_unwind(|| read_rows(file, options))
        .unwrap_or_else(|_| Err(broken("it is damaged")))
}

fn read_rows(file: File, options: &ReadOptions) -> Result<Dataset, Error> {
    let reader = SerializedFileReader::new(file).map_err(broken)?;
    let metadata = reader.metadata().file_metadata();
    let fields = metadata.schema().get_fields();
    let rows = metadata.num_rows();
    let columns = fields.len();
    limits::fit::<f64>(
        rows as f64 * columns as f64,
        || format!("{rows} rows of {columns} columns"),
        "split the file",
    )?;
    if let Some(nested) = fields.iter().find(|field| field.is_group()) {
        return Err(Error::new(format!(
            "the column {} holds lists or records; save a row per point",
            nested.name()
        )));
    }
    // The row reader gives timestamps in nanoseconds as plain integers.
    let in_nanoseconds = |kind: &LogicalType| {
        *kind == LogicalType::timestamp(true, TimeUnit::NANOS)
            || *kind == LogicalType::timestamp(false, TimeUnit::NANOS)
    };
    let nanoseconds: Vec<bool> = fields
        .iter()
        .map(|field| field.get_basic_info().logical_type_ref().is_some_and(in_nanoseconds))
        .collect();

    let options = ReadOptions { header: Some(true), ..options.clone() };
    let mut builder = Builder::new(&options, None, false);
    builder.push(0, fields.iter().map(|field| Cell::Text(field.name().as_bytes())))?;
    for (line, row) in (1..).zip(reader.get_row_iter(None).map_err(broken)?) {
        let row = row.map_err(broken)?.into_columns();
        builder.push(
            line,
            row.iter()
                .zip(&nanoseconds)
                .map(|((_, field), &nanoseconds)| convert(field, nanoseconds)),
        )?;
    }
    builder.finish("Parquet".into())
}

fn convert(field: &Field, nanoseconds: bool) -> Cell<'_> {
    let date =
        |ticks: i64, per_second: f64| Cell::Date(ticks as f64 / per_second / SECONDS_IN_A_DAY);
    match *field {
        Field::Null => Cell::Empty,
        Field::Long(ticks) if nanoseconds => date(ticks, 1e9),
        Field::TimestampMicros(ticks) | Field::TimeMicros(ticks) => date(ticks, 1e6),
        Field::TimestampMillis(ticks) => date(ticks, 1e3),
        Field::TimeMillis(ticks) => date(ticks.into(), 1e3),
        Field::Date(days) => Cell::Date(days.into()),
        Field::Bool(value) => Cell::Number(value.into()),
        Field::Byte(value) => Cell::Number(value.into()),
        Field::Short(value) => Cell::Number(value.into()),
        Field::Int(value) => Cell::Number(value.into()),
        Field::Long(value) => Cell::Integer(value),
        Field::UByte(value) => Cell::Number(value.into()),
        Field::UShort(value) => Cell::Number(value.into()),
        Field::UInt(value) => Cell::Number(value.into()),
        Field::ULong(value) => value.try_into().map_or(Cell::Number(value as f64), Cell::Integer),
        Field::Float16(value) => Cell::Number(value.into()),
        Field::Float(value) => Cell::Number(value.into()),
        Field::Double(value) => Cell::Number(value),
        Field::Decimal(ref decimal) => {
            let sign = decimal.data().first().map_or(0, |&byte| i128::from(byte as i8 >> 7));
            let digits =
                decimal.data().iter().fold(sign, |digits, &byte| digits << 8 | i128::from(byte));
            Cell::Number(digits as f64 / 10f64.powi(decimal.scale()))
        }
        Field::Str(ref text) => Cell::Text(text.as_bytes()),
        Field::Bytes(ref bytes) => Cell::Text(bytes.data()),
        Field::Group(_) | Field::ListInternal(_) | Field::MapInternal(_) => Cell::Text(b"(nested)"),
    }
}
