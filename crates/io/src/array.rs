//! numpy's arrays.

use crate::assemble::Assembler;
use crate::table::Origin;
use crate::timeline::Timeline;
use crate::{Dataset, Error, ReadOptions, number};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use sigmoments_path::{Batch, Dimensions};
use sigmoments_run::{Remedy, limits};
use std::io::{BufReader, Read};

const AXES: [&str; 3] = ["path", "time", "channel"];

pub(crate) struct Array {
    pub values: Vec<f64>,
    shape: Vec<usize>,
    fortran: bool,
}

pub(crate) fn read_npy(
    file: impl Read,
    origin: Origin,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let mut reader = BufReader::new(file);
    let header = read_header(&mut reader)?;
    let array = load(&header, reader)?;
    let is_one_path = origin.is_one_of_many && options.axes.is_none();
    if is_one_path && matches!(array.shape[..], [(2..), _]) {
        return array
            .into_dataset(&ReadOptions { axes: Some("time,channel".into()), ..options.clone() });
    }
    array.into_dataset(options)
}

pub(crate) fn read_header(reader: impl Read) -> Result<NpyHeader, Error> {
    // In a debug build, the library panics on a shape whose product overflows.
    let parse = std::panic::AssertUnwindSafe(|| NpyHeader::from_reader(reader));
    let header = std::panic::catch_unwind(parse)
        .unwrap_or_else(|_| Err(std::io::Error::other("its shape is too large")));
    header.map_err(|error| {
        Error::new(format!(
            "this is not a valid npy array ({error}); save it again with numpy.save"
        ))
    })
}

/// What else an array may mean, that was read as (path, time, channel) with these `dimensions`.
pub fn other_readings(dimensions: Dimensions) -> Vec<Remedy> {
    let reading = match dimensions {
        Dimensions { max_length: 1, channels: 1, paths: 2.., .. } => {
            "each path has one point; if the array is one series, read it with {axes=time,channel}"
        }
        Dimensions { max_length, channels, .. } if channels > max_length => {
            "if the array is (path, channel, time), as sktime writes, read it with {axes=path,channel,time}"
        }
        _ => return Vec::new(),
    };
    vec![reading.into()]
}

/// Reads an array in memory, laid out in C order, as if it were an npy file. NaN marks missing values.
pub fn read_array(
    values: Vec<f64>,
    shape: &[usize],
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    crate::named(
        "the array",
        Array { values, shape: shape.to_vec(), fortran: false }.into_dataset(options),
    )
}

pub(crate) fn load(header: &NpyHeader, mut reader: impl Read) -> Result<Array, Error> {
    let refuse = |kind: &str| {
        Error::new(format!(
            "the array holds {kind} ({}); save it as numbers, padding short paths with NaN",
            header.dtype().descr()
        ))
    };
    let DType::Plain(kind) = header.dtype() else { return Err(refuse("records")) };
    let size = kind.size_field() as usize;
    let big = kind.endianness() == Endianness::Big;
    // Each takes a value's bytes as the low end of a word.
    let convert: fn(u64, usize) -> f64 = match (kind.type_char(), size) {
        (TypeChar::Float, 8) => |bits, _| f64::from_bits(bits),
        (TypeChar::Float, 4) => |bits, _| f32::from_bits(bits as u32).into(),
        (TypeChar::Float, 2) => |bits, _| half_precision(bits),
        (TypeChar::Int, 1..=8) => {
            |bits, size| ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64
        }
        (TypeChar::Uint | TypeChar::Bool, 1..=8) => |bits, _| bits as f64,
        (TypeChar::Object, _) => return Err(refuse("Python objects")),
        _ => return Err(refuse("values of an unsupported type")),
    };
    let count = header.shape().iter().map(|&side| side as f64).product();
    let count = limits::fit::<f64>(
        count,
        || format!("an array of shape {:?}", header.shape()),
        "split it",
    )?;

    // The vector grows with what is really there, whatever the header claims.
    let mut values = Vec::new();
    let mut chunk = vec![0; size << 13];
    while values.len() < count {
        let chunk = &mut chunk[..size * (count - values.len()).min(1 << 13)];
        reader.read_exact(chunk).map_err(|error| {
            Error::new(format!(
                "the data ends before its shape {:?} is filled ({error}); save it again",
                header.shape()
            ))
        })?;
        values.extend(chunk.chunks_exact(size).map(|bytes| {
            let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            let bits = match <[u8; 8]>::try_from(bytes) {
                _ if big => bytes.iter().fold(0, append),
                Ok(word) => u64::from_le_bytes(word),
                Err(_) => bytes.iter().rfold(0, append),
            };
            convert(bits, size)
        }));
    }
    Ok(Array {
        values,
        shape: header.shape().iter().map(|&side| side as usize).collect(),
        fortran: header.order() == Order::Fortran,
    })
}

fn half_precision(bits: u64) -> f64 {
    let fraction = (bits & 0x3ff) as f64 / 1024.0;
    let size = match (bits >> 10 & 31) as i32 {
        0 => fraction * 2f64.powi(-14),
        31 if fraction > 0.0 => f64::NAN,
        31 => f64::INFINITY,
        exponent => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

impl Array {
    pub fn into_dataset(mut self, options: &ReadOptions) -> Result<Dataset, Error> {
        let shape = &self.shape;
        let count = shape.iter().try_fold(1usize, |count, &side| count.checked_mul(side));
        if !(1..=3).contains(&shape.len())
            || self.values.is_empty()
            || count != Some(self.values.len())
        {
            return Err(Error::new(format!(
                "the array has the shape {shape:?}, with {} axes; give (path, time) or (path, time, channel), with no empty axis",
                shape.len()
            )));
        }
        let given: Option<Vec<&str>> =
            options.axes.as_ref().map(|axes| axes.split(',').map(str::trim).collect());
        let axes = given.unwrap_or_else(|| {
            if shape.len() == 1 { vec!["time"] } else { AXES[..shape.len()].to_vec() }
        });
        let places = AXES.map(|name| axes.iter().position(|&axis| axis == name));
        if axes.len() != shape.len() || places.iter().flatten().count() != shape.len() {
            return Err(Error::new(format!(
                "the axes {} do not fit the shape {shape:?}",
                axes.join(",")
            ))
            .remedy("in {axes}, name each once, as path, time or channel"));
        }
        let mut sizes = places.map(|place| place.map_or(1, |axis| shape[axis]));
        let stride = |axis: usize| {
            if self.fortran { &shape[..axis] } else { &shape[axis + 1..] }.iter().product::<usize>()
        };
        let strides = places.map(|place| place.map_or(0, stride));
        let notes = vec![format!("an array of shape {shape:?}, read as ({})", axes.join(", "))];
        number::blank_out(&mut self.values, &options.missing_numbers());

        // A channel that is left out is never looked at, so it cannot cause an error.
        let picked = crate::matching::picked_channels(&options.columns, sizes[2])?;
        let takes_all = picked.iter().copied().eq(0..sizes[2]);
        sizes[2] = picked.len();
        let in_order = takes_all && !self.fortran && places.iter().flatten().is_sorted();
        let dataset = if in_order && self.values.iter().all(|value| value.is_finite()) {
            Dataset { notes, ..Batch::from_array(self.values, sizes)?.into() }
        } else {
            let mut assembler =
                Assembler::new(sizes[2], None, &Timeline::Steps, sizes[0] * sizes[1]);
            let mut points = Vec::new();
            for path in 0..sizes[0] {
                points.clear();
                for time in 0..sizes[1] {
                    points.extend(picked.iter().map(|channel| {
                        self.values[path * strides[0] + time * strides[1] + channel * strides[2]]
                    }));
                }
                assembler.push(&points, &Timeline::Steps, &[], || None)?;
            }
            assembler.finish(notes)?
        };
        let hints =
            if options.axes.is_none() { other_readings(dataset.paths.shape()) } else { Vec::new() };
        Ok(Dataset { hints, ..dataset }.named_by(&options.columns))
    }
}
