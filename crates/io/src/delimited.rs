//! Text tables: CSV, TSV, and columns lined up with spaces.

use crate::table::{Builder, Cell, Origin};
use crate::{Dataset, Decimal, Error, ReadOptions, date, number};
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

/// The bytes that are read at a time.
const BUFFER: usize = 1 << 16;
/// The bytes that are shared out among threads at a time, and each one's share.
const BLOCK: u64 = 1 << 22;
const PIECE: usize = 1 << 17;

/// How much of a file is looked at to choose its separator.
const HEAD: u64 = 1 << 15;
/// The fewest lines of it, however long they are.
const HEAD_LINES: usize = 4;
/// Commas and spaces also stand inside numbers and dates, so they must do this much better.
const CLEARLY_BETTER: f64 = 1.05;
/// In order of preference. A space stands for any run of spaces.
const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tabs"), (b';', "semicolons"), (b'|', "bars"), (b',', "commas"), (b' ', "spaces")];

pub(crate) fn read(
    text: &mut dyn Read,
    origin: Origin,
    options: &ReadOptions,
) -> Result<Dataset, Error> {
    let titles = options.header_row.map_or(0, |line| line.saturating_sub(1) as usize);
    let mut head = Vec::new();
    let mut lines = 0;
    while lines < titles.saturating_add(HEAD_LINES) {
        let start = head.len();
        if text.take(HEAD).read_to_end(&mut head)? == 0 || head[start..].contains(&0) {
            break;
        }
        let count = |end: u8| head[start..].iter().filter(|&&byte| byte == end).count();
        lines += count(b'\n').max(count(b'\r'));
    }
    if head.contains(&0) {
        return Err(Error::new(
            "this is not UTF-8 text; save it as UTF-8, or give it the extension of its format",
        ));
    }
    // numpy writes a header as a comment. Without its mark, the names line up with their columns.
    let mut line_start = true;
    for index in 0..head.len() {
        let is_mark = line_start && head[index..].starts_with(b"# ");
        if line_start && !is_mark && !head[index].is_ascii_whitespace() {
            break;
        }
        line_start = head[index] == b'\n';
        head[index] = if is_mark { b' ' } else { head[index] };
    }
    let separator = match options.separator {
        Some(character) => u8::try_from(character).ok().filter(u8::is_ascii).ok_or_else(|| {
            Error::new("the separator is not an ASCII character").remedy("give another {separator}")
        })?,
        None => {
            let above: usize =
                head.split_inclusive(|&byte| byte == b'\n').take(titles).map(<[u8]>::len).sum();
            separator(if above < head.len() { &head[above..] } else { &head }, options)?
        }
    };
    let mut builder = Builder::new(options, Some(separator));
    push_all(&mut builder, head, text, separator)?;
    let name = SEPARATORS
        .iter()
        .find(|known| known.0 == separator)
        .map(|known| format!("text separated by {}", known.1));
    builder.finish(name.unwrap_or("text".into()), origin)
}

/// Gives `builder` the rows of `block` and then of `text`.
///
/// Until a quote turns up, a line is a row, so the text can be cut at any line and shared out.
fn push_all(
    builder: &mut Builder<'_>,
    mut block: Vec<u8>,
    text: &mut dyn Read,
    separator: u8,
) -> Result<(), Error> {
    let mut line = 1;
    while separator != b' ' && !has_quoted_rows(&block, line == 1) {
        let pieces = in_pieces(&block);
        let plain = builder.push_plain(&mut line, &pieces)?;
        for &piece in &pieces[plain..] {
            push_records(builder, &mut { piece }, separator, line)?;
            line += memchr::memchr_iter(b'\n', piece).count();
        }
        let used: usize = pieces.iter().map(|piece| piece.len()).sum();
        block.drain(..used);
        if used == 0 || text.take(BLOCK).read_to_end(&mut block)? == 0 {
            break;
        }
    }
    push_records(builder, &mut block.chain(text), separator, line)
}

/// Whether `block` has any quote, but for those that close within a header.
fn has_quoted_rows(block: &[u8], is_first: bool) -> bool {
    let header = memchr::memchr(b'\n', block).filter(|_| is_first).unwrap_or(0);
    let (header, rows) = block.split_at(header);
    memchr::memchr_iter(b'"', header).count() % 2 == 1 || memchr::memchr(b'"', rows).is_some()
}

/// The whole lines of `block`, in pieces of about [`PIECE`] bytes.
fn in_pieces(block: &[u8]) -> Vec<&[u8]> {
    let mut rest = &block[..memchr::memrchr(b'\n', block).map_or(0, |last| last + 1)];
    let next = || {
        let least = PIECE.min(rest.len().checked_sub(1)?);
        rest.split_off(..=least + memchr::memchr(b'\n', &rest[least..])?)
    };
    std::iter::from_fn(next).collect()
}

/// Gives `builder` the rows of `text`, which begins at `line`, one at a time.
fn push_records(
    builder: &mut Builder<'_>,
    text: &mut dyn Read,
    separator: u8,
    line: usize,
) -> Result<(), Error> {
    let above = line as u64 - 1;
    for_each_record(text, separator, |lines, record| {
        if lines.len() > 1 && swallows_rows(record, separator) {
            let problem =
                "a quote opens here and swallows the rows below it; close it or remove it";
            return Err(Error::new(problem).at(above + lines.start as u64));
        }
        builder.push(above + lines.end as u64 - 1, record.iter().map(Cell::Text))
    })
}

/// Whether a quoted cell goes on over lines that look like rows themselves.
fn swallows_rows(record: &csv::ByteRecord, separator: u8) -> bool {
    let is_a_row = |line: &[u8]| {
        line.iter().filter(|&&byte| byte == separator).count() >= (record.len() - 1).max(1)
    };
    record.iter().any(|cell| cell.split(|&byte| byte == b'\n').skip(1).any(is_a_row))
}

/// Hands `visit` each record, with the lines that it stands on, counted from 1.
fn for_each_record(
    text: &mut dyn Read,
    separator: u8,
    mut visit: impl FnMut(Range<usize>, &csv::ByteRecord) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut record = csv::ByteRecord::new();
    if separator == b' ' {
        for (number, line) in (1..).zip(BufReader::new(text).split(b'\n')) {
            record.clear();
            let line = line?;
            let cells = line.split(u8::is_ascii_whitespace).filter(|cell| !cell.is_empty());
            record.extend(cells.map(|cell| {
                cell.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(cell)
            }));
            visit(number..number + 1, &record)?;
        }
        return Ok(());
    }
    let mut text = BufReader::with_capacity(BUFFER, text);
    // The reader counts line feeds. It stops before the one of a CRLF, and after one on its own.
    let ending: &[u8] = if text.fill_buf()?.contains(&b'\r') { b"" } else { b"\n" };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(BUFFER);
    let mut reader = builder.from_reader(text.chain(ending));
    let mut last = 0;
    while reader.read_byte_record(&mut record).map_err(Error::new)? {
        let next = last + 1;
        last = next.max(reader.position().line() as usize - ending.len());
        let breaks = if last > next {
            record.as_slice().iter().filter(|&&byte| byte == b'\n').count()
        } else {
            0
        };
        // At the end of the file, an open quote has also taken the last line's own break.
        let is_open = breaks > 0 && record.as_slice().ends_with(b"\n");
        visit(
            (last + usize::from(is_open) * ending.len()).saturating_sub(breaks).max(next)..last + 1,
            &record,
        )?;
    }
    Ok(())
}

/// The separator under which most of `head` falls into numbers and dates.
fn separator(head: &[u8], options: &ReadOptions) -> Result<u8, Error> {
    let is_value = |cell: &[u8]| {
        [Decimal::Point, Decimal::Comma].iter().any(|&mark| number::parse(cell, mark).is_some())
            || std::str::from_utf8(cell).ok().and_then(date::parse).is_some()
    };
    // A separator that splits nothing leaves one column, which is tried first as the last resort.
    let mut best = (0.0, b'\t');
    for (separator, _) in SEPARATORS {
        let mut values = 0;
        let mut total = 0;
        let mut split_rows = 0;
        let mut rows = 0;
        for_each_record(&mut { head }, separator, |_, record| {
            let cells = || record.iter().map(<[u8]>::trim_ascii).filter(|cell| !cell.is_empty());
            let bytes: usize = cells().filter(|cell| is_value(cell)).map(<[u8]>::len).sum();
            (values, total) = (values + bytes, total + cells().map(<[u8]>::len).sum::<usize>());
            (split_rows, rows) = (
                split_rows + usize::from(bytes > 0 && record.len() > 1),
                rows + usize::from(bytes > 0),
            );
            Ok(())
        })?;
        let score = values as f64 / total.max(1) as f64;
        if 2 * split_rows > rows && score > best.0 * CLEARLY_BETTER {
            best = (score, separator);
        }
    }
    let lines = || {
        head.split(|byte| b"\r\n".contains(byte))
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
    };
    let is_one_value = |line: &[u8]| {
        number::parse(line, Decimal::Comma).is_some() || (best.1 == b' ' && is_value(line))
    };
    let mut body = lines().skip_while(|line| {
        !line.iter().any(u8::is_ascii_digit) || line.first().is_some_and(u8::is_ascii_alphabetic)
    });
    let titles = lines().count() - body.clone().count();
    if best.1 != b','
        || options.decimal == Some(Decimal::Point)
        || body.clone().count() == 0
        || !body.all(|line| is_one_value(line) || number::is_missing(line))
    {
        return Ok(best.1);
    }
    // Every line reads both as two whole numbers and as one with a decimal comma.
    match titles.checked_sub(1).and_then(|last| lines().nth(last)) {
        Some(header) => Ok(if header.contains(&b',') { b',' } else { b';' }),
        None if options.decimal == Some(Decimal::Comma) => Ok(b';'),
        None if lines().all(|line| line.len() <= 4) => Ok(b','),
        None => Err(Error::new("each line may be two whole numbers or one with a decimal comma")
            .remedy("pass {decimal=point} or {decimal=comma}")),
    }
}
