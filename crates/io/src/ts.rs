//! The `.ts` format of sktime and the UEA archive.

use crate::assemble::Assembler;
use crate::matching::picked_channels;
use crate::timeline::Timeline;
use crate::words::{canonical, text_of};
use crate::{Dataset, Decimal, Error, ReadOptions, date, number};
use sigmoments_path::Instant;
use std::io::{BufRead, BufReader, Read};

/// When a value was read: at its place in the line, at a number, or at a date.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Stamp {
    Step(usize),
    Number(f64),
    Date(Instant),
}

/// One channel of one path.
type Readings = Vec<(Stamp, f64)>;

fn by_time(a: &Stamp, b: &Stamp) -> std::cmp::Ordering {
    a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal)
}

#[derive(Default)]
struct Tags {
    labelled: Option<bool>,
    channels: Option<usize>,
}

pub(crate) fn read(text: &mut dyn Read, options: &ReadOptions) -> Result<Dataset, Error> {
    let mut tags = Tags::default();
    let mut labels = Vec::new();
    let mut assembler = None;
    for (number, line) in (1..).zip(BufReader::new(text).split(b'\n')) {
        let line = line?;
        // Comments in the archive are in any encoding.
        if matches!(line.trim_ascii(), [] | [b'#' | b'%', ..]) {
            continue;
        }
        let mut parse = || {
            let line = &text_of(&line);
            if let Some(tag) = line.strip_prefix('@') {
                tags.note(tag);
                return Ok(());
            }
            let mut fields = fields(line);
            if tags.has_labels(&fields)? {
                labels.push(canonical(fields.pop().unwrap_or_default()));
            }
            let channels = *tags.channels.get_or_insert(fields.len());
            if fields.len() != channels || channels == 0 {
                return Err(Error::new(format!(
                    "there are {} channels where {channels} were expected; check the colons and @classLabel",
                    fields.len()
                )));
            }
            let picked = picked_channels(&options.columns, channels)?;
            let readings = picked.iter().map(|&channel| {
                let column = Some((channel + 1).to_string());
                readings(fields[channel], options).map_err(|error| Error { column, ..error })
            });
            let (mut points, stamps) = merge(&readings.collect::<Result<Vec<_>, _>>()?);
            number::blank_out(&mut points, &options.missing_numbers());
            let times = timeline(&stamps)?;
            let places: Vec<usize> = (0..stamps.len()).collect();
            let assembler =
                assembler.get_or_insert_with(|| Assembler::new(picked.len(), None, &times, 0));
            assembler.push(&points, &times, &places, || None)
        };
        parse().map_err(|error: Error| error.at(number))?;
    }
    let assembler =
        assembler.ok_or_else(|| Error::new("there are no paths; they follow the line @data"))?;
    let dataset = assembler.finish(vec![".ts format, a line per path".into()])?;
    let labels = (labels.len() == dataset.paths.len()).then_some(labels);
    Ok(Dataset { labels, ..dataset }.named_by(&options.columns))
}

impl Tags {
    fn note(&mut self, tag: &str) {
        let tag = tag.to_lowercase();
        let mut words = tag.split_whitespace();
        match (words.next(), words.next()) {
            (Some("classlabel" | "targetlabel"), Some(value)) => {
                self.labelled = Some(self.labelled == Some(true) || value == "true")
            }
            (Some("dimension" | "dimensions"), Some(value)) => self.channels = value.parse().ok(),
            (Some("univariate"), Some("true")) => self.channels = self.channels.or(Some(1)),
            _ => {}
        }
    }

    /// Whether lines end in a label. If no tag says, the first line decides.
    fn has_labels(&mut self, fields: &[&str]) -> Result<bool, Error> {
        let labelled = match (self.labelled, self.channels, fields) {
            (Some(labelled), ..) => labelled,
            (None, Some(channels), _) => fields.len() > channels,
            (None, None, [_, .., last]) if !last.contains(',') => {
                if !fields[0].contains(',') && last.trim().parse::<f64>().is_ok() {
                    return Err(Error::new(
                        "the last value may be a label or a channel; add @classLabel true or false",
                    ));
                }
                true
            }
            _ => false,
        };
        Ok(*self.labelled.insert(labelled))
    }
}

/// Splits at the colons outside parentheses, since a timestamp may hold some.
fn fields(line: &str) -> Vec<&str> {
    let mut inside = false;
    let is_separator = |character| {
        inside = character == '(' || (inside && character != ')');
        character == ':' && !inside
    };
    line.split(is_separator).collect()
}

fn readings(field: &str, options: &ReadOptions) -> Result<Readings, Error> {
    let value = |text: &str| match fast_float2::parse(text.trim()) {
        Ok(value) => Ok(value),
        Err(_)
            if number::is_missing(text.trim().as_bytes())
                || options.marks_missing(text.as_bytes()) =>
        {
            Ok(f64::NAN)
        }
        Err(_) => Err(Error::new(format!(
            "{:?} is not a number; write ? for a missing value",
            text.trim()
        ))),
    };
    if !field.contains('(') {
        return (0..)
            .zip(field.split(','))
            .map(|(step, text)| Ok((Stamp::Step(step), value(text)?)))
            .collect();
    }
    let tuples = field
        .split(')')
        .map(|tuple| tuple.trim_start_matches([',', ' ', '(']))
        .filter(|tuple| !tuple.is_empty());
    let parsed = tuples.map(|tuple| {
        let unclear = || {
            Error::new(format!(
                "({tuple}) is not a time and a value; write it like (2024-01-31 12:00:00,1.5)"
            ))
        };
        let (stamp, text) = tuple.rsplit_once(',').ok_or_else(unclear)?;
        let time =
            number::parse(stamp.trim().as_bytes(), Decimal::Point).filter(|time| time.is_finite());
        let date = || date::parse(stamp.trim())?.resolve(options.dates).map(Stamp::Date);
        Ok((time.map(Stamp::Number).or_else(date).ok_or_else(unclear)?, value(text)?))
    });
    let mut readings = parsed.collect::<Result<Readings, Error>>()?;
    readings.sort_by(|a, b| by_time(&a.0, &b.0));
    if readings.windows(2).any(|pair| pair[0].0 == pair[1].0) {
        return Err(Error::new("a time occurs twice; keep one value for each time"));
    }
    Ok(readings)
}

/// Puts the channels on the union of their times, with NaN where one has no value.
fn merge(channels: &[Readings]) -> (Vec<f64>, Vec<Stamp>) {
    let mut times: Vec<Stamp> = channels.iter().flatten().map(|reading| reading.0).collect();
    times.sort_by(by_time);
    times.dedup();
    let mut points = vec![f64::NAN; times.len() * channels.len()];
    for (channel, readings) in channels.iter().enumerate() {
        let mut point = 0;
        for &(time, value) in readings {
            point += times[point..].iter().take_while(|&&earlier| earlier < time).count();
            points[point * channels.len() + channel] = value;
        }
    }
    (points, times)
}

fn timeline(stamps: &[Stamp]) -> Result<Timeline, Error> {
    let number = |stamp: &Stamp| if let Stamp::Number(time) = *stamp { Some(time) } else { None };
    let date = |stamp: &Stamp| if let Stamp::Date(instant) = *stamp { Some(instant) } else { None };
    let steps =
        stamps.iter().all(|stamp| matches!(stamp, Stamp::Step(_))).then_some(Timeline::Steps);
    steps
        .or_else(|| stamps.iter().map(number).collect::<Option<_>>().map(Timeline::Numbers))
        .or_else(|| stamps.iter().map(date).collect::<Option<_>>().map(Timeline::Dates))
        .ok_or_else(|| Error::new("its times are of several kinds; write them alike"))
}
