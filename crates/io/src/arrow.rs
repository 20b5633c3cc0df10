//! Arrow's arrays as the columns of a frame. Parquet, polars and Arrow's own tables come this way.

use crate::words::Dictionary;
use crate::{Error, FrameColumn, Values, date};
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{DataType, TimeUnit};
use jiff::tz::{Offset, TimeZone};
use sigmoments_path::Instant;

const SECONDS_IN_A_DAY: i64 = 86_400;

/// The columns of a table that comes in `batches`, which must share one schema.
pub fn columns_of(batches: &[RecordBatch]) -> Result<Vec<FrameColumn>, Error> {
    let Some(first) = batches.first() else { return Ok(Vec::new()) };
    if batches.iter().any(|batch| batch.schema().fields() != first.schema().fields()) {
        return Err(Error::new("the table's parts differ in their columns; give all the same"));
    }
    let column = |index: usize| {
        let chunks: Vec<ArrayRef> =
            batches.iter().map(|batch| batch.column(index).clone()).collect();
        FrameColumn {
            name: vec![first.schema().field(index).name().clone()],
            values: values_of(&chunks),
        }
    };
    Ok((0..first.num_columns()).map(column).collect())
}

/// Whether a column of this type is worth decoding.
#[cfg(feature = "parquet")]
pub(crate) fn is_readable(data_type: &DataType) -> bool {
    !data_type.is_nested() && !matches!(data_type, DataType::Interval(_))
}

fn cells<T: ArrowPrimitiveType>(
    chunks: &[ArrayRef],
) -> impl Iterator<Item = Option<T::Native>> + Clone {
    chunks.iter().flat_map(|chunk| {
        let array = chunk.as_primitive::<T>();
        array.values().iter().enumerate().map(|(row, &value)| array.is_valid(row).then_some(value))
    })
}

fn mapped<T: ArrowPrimitiveType, Cell>(
    chunks: &[ArrayRef],
    cell: impl Fn(Option<T::Native>) -> Cell,
) -> Vec<Cell> {
    let mut all = Vec::with_capacity(chunks.iter().map(|chunk| chunk.len()).sum());
    cells::<T>(chunks).for_each(|value| all.push(cell(value)));
    all
}

fn numbers<T: ArrowPrimitiveType<Native: Into<f64>>>(chunks: &[ArrayRef]) -> Values {
    Values::Numbers(mapped::<T, _>(chunks, |value| value.map_or(f64::NAN, Into::into)))
}

/// Through their digits, so that a decimal is the same number as its text in a CSV file.
fn decimals<T: DecimalType>(chunks: &[ArrayRef]) -> Values {
    let cells = chunks.iter().flat_map(|chunk| {
        let array = chunk.as_primitive::<T>();
        (0..array.len()).map(|row| array.is_valid(row).then(|| array.value_as_string(row)))
    });
    Values::Numbers(
        cells.map(|text| text.and_then(|text| text.parse().ok()).unwrap_or(f64::NAN)).collect(),
    )
}

fn instants<T: ArrowPrimitiveType<Native: Into<i64>>>(
    chunks: &[ArrayRef],
    per_second: u32,
) -> Vec<Option<Instant>> {
    mapped::<T, _>(chunks, |ticks| ticks.map(|ticks| Instant::from_ticks(ticks.into(), per_second)))
}

/// Gives each instant the offset that `zone` had then, or is `None` if there is no such zone.
fn in_zone(mut instants: Vec<Option<Instant>>, zone: &str) -> Option<Values> {
    let zone = match date::offset(zone) {
        Some(seconds) => TimeZone::fixed(Offset::from_seconds(seconds).ok()?),
        None => TimeZone::get(zone).ok()?,
    };
    for instant in instants.iter_mut().flatten() {
        let offset = zone.to_offset(jiff::Timestamp::from_second(instant.seconds()).ok()?);
        *instant = instant.with_offset(offset.seconds());
    }
    Some(Values::Dates(instants))
}

/// Adds the cells of text in `chunk` to `places`, or is `None` if it holds something else.
fn add_words(
    chunk: &dyn Array,
    dictionary: &mut Dictionary,
    places: &mut Vec<Option<u32>>,
) -> Option<()> {
    let mut place = |bytes: &[u8]| dictionary.place(bytes) as u32;
    let mut of_text = |text: Option<&str>| text.map(|text| place(text.as_bytes()));
    match chunk.data_type() {
        DataType::Utf8 => places.extend(chunk.as_string::<i32>().iter().map(of_text)),
        DataType::LargeUtf8 => places.extend(chunk.as_string::<i64>().iter().map(of_text)),
        DataType::Utf8View => places.extend(chunk.as_string_view().iter().map(of_text)),
        DataType::Binary => {
            places.extend(chunk.as_binary::<i32>().iter().map(|own| own.map(&mut place)))
        }
        DataType::LargeBinary => {
            places.extend(chunk.as_binary::<i64>().iter().map(|own| own.map(&mut place)))
        }
        DataType::BinaryView => {
            places.extend(chunk.as_binary_view().iter().map(|own| own.map(&mut place)))
        }
        DataType::FixedSizeBinary(_) => {
            // Such as a UUID, whose bytes are no text.
            let hexadecimal = |bytes: &[u8]| {
                bytes.iter().fold("#".to_owned(), |text, byte| text + &format!("{byte:02x}"))
            };
            places.extend(
                chunk
                    .as_fixed_size_binary()
                    .iter()
                    .map(|own| of_text(own.map(hexadecimal).as_deref())),
            );
        }
        DataType::Dictionary(..) => {
            let array = chunk.as_any_dictionary();
            let entries: Vec<Option<u32>> =
                spelled(values_of(std::slice::from_ref(array.values())))?
                    .iter()
                    .map(|entry| of_text(entry.as_deref()))
                    .collect();
            let keys =
                if entries.is_empty() { vec![0; chunk.len()] } else { array.normalized_keys() };
            places.extend(
                keys.iter()
                    .enumerate()
                    .map(|(row, &key)| *entries.get(key).filter(|_| chunk.is_valid(row))?),
            );
        }
        _ => return None,
    }
    Some(())
}

/// The entries of a dictionary, as text that reads back as they were.
fn spelled(values: Values) -> Option<Vec<Option<String>>> {
    Some(match values {
        Values::Words { places, words } => {
            places.iter().map(|place| Some(words[(*place)? as usize].clone())).collect()
        }
        Values::Numbers(numbers) => numbers.iter().map(|number| Some(number.to_string())).collect(),
        Values::Dates(dates) => {
            dates.iter().map(|date| date.map(|date| date.to_string())).collect()
        }
        Values::Durations(_) | Values::Unreadable { .. } => return None,
    })
}

/// One column, from `chunks` of one type.
pub(crate) fn values_of(chunks: &[ArrayRef]) -> Values {
    let rows = chunks.iter().map(|chunk| chunk.len()).sum();
    let data_type = chunks.first().map_or(&DataType::Null, |chunk| chunk.data_type());
    convert(data_type, chunks, rows)
        .unwrap_or_else(|| Values::Unreadable { type_name: data_type.to_string(), rows })
}

fn convert(data_type: &DataType, chunks: &[ArrayRef], rows: usize) -> Option<Values> {
    use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
    const MILLI: u32 = 1_000;
    const MICRO: u32 = 1_000_000;
    const NANO: u32 = 1_000_000_000;
    Some(match data_type {
        DataType::Null => Values::Numbers(vec![f64::NAN; rows]),
        DataType::Boolean => {
            let cells = chunks.iter().flat_map(|chunk| chunk.as_boolean().iter());
            Values::Numbers(cells.map(|cell| cell.map_or(f64::NAN, f64::from)).collect())
        }
        DataType::Int8 => numbers::<Int8Type>(chunks),
        DataType::Int16 => numbers::<Int16Type>(chunks),
        DataType::Int32 => numbers::<Int32Type>(chunks),
        DataType::Int64 => Values::integers(cells::<Int64Type>(chunks)),
        DataType::UInt8 => numbers::<UInt8Type>(chunks),
        DataType::UInt16 => numbers::<UInt16Type>(chunks),
        DataType::UInt32 => numbers::<UInt32Type>(chunks),
        DataType::UInt64 => Values::integers(cells::<UInt64Type>(chunks)),
        DataType::Float16 => numbers::<Float16Type>(chunks),
        DataType::Float32 => numbers::<Float32Type>(chunks),
        DataType::Float64 => numbers::<Float64Type>(chunks),
        DataType::Decimal32(..) => decimals::<Decimal32Type>(chunks),
        DataType::Decimal64(..) => decimals::<Decimal64Type>(chunks),
        DataType::Decimal128(..) => decimals::<Decimal128Type>(chunks),
        DataType::Decimal256(..) => decimals::<Decimal256Type>(chunks),
        DataType::Date32 => Values::Dates(mapped::<Date32Type, _>(chunks, |days| {
            days.map(|days| Instant::from_ticks(i64::from(days) * SECONDS_IN_A_DAY, 1))
        })),
        DataType::Date64 => Values::Dates(instants::<Date64Type>(chunks, MILLI)),
        DataType::Timestamp(unit, zone) => {
            let instants = match unit {
                Second => instants::<TimestampSecondType>(chunks, 1),
                Millisecond => instants::<TimestampMillisecondType>(chunks, MILLI),
                Microsecond => instants::<TimestampMicrosecondType>(chunks, MICRO),
                Nanosecond => instants::<TimestampNanosecondType>(chunks, NANO),
            };
            match zone {
                Some(zone) => in_zone(instants, zone)?,
                None => Values::Dates(instants),
            }
        }
        DataType::Time32(Second) => Values::Durations(instants::<Time32SecondType>(chunks, 1)),
        DataType::Time32(Millisecond) => {
            Values::Durations(instants::<Time32MillisecondType>(chunks, MILLI))
        }
        DataType::Time64(Microsecond) => {
            Values::Durations(instants::<Time64MicrosecondType>(chunks, MICRO))
        }
        DataType::Time64(Nanosecond) => {
            Values::Durations(instants::<Time64NanosecondType>(chunks, NANO))
        }
        DataType::Duration(Second) => Values::Durations(instants::<DurationSecondType>(chunks, 1)),
        DataType::Duration(Millisecond) => {
            Values::Durations(instants::<DurationMillisecondType>(chunks, MILLI))
        }
        DataType::Duration(Microsecond) => {
            Values::Durations(instants::<DurationMicrosecondType>(chunks, MICRO))
        }
        DataType::Duration(Nanosecond) => {
            Values::Durations(instants::<DurationNanosecondType>(chunks, NANO))
        }
        _ => {
            let mut dictionary = Dictionary::default();
            let mut places = Vec::with_capacity(rows);
            chunks.iter().try_for_each(|chunk| add_words(chunk, &mut dictionary, &mut places))?;
            Values::Words { places, words: dictionary.into_words() }
        }
    })
}
