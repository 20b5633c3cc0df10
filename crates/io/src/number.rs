//! Numbers as people write them.

use crate::Decimal;

/// Whether a trimmed cell says that there is no value.
pub(crate) fn is_missing(text: &[u8]) -> bool {
    const SPELLINGS: [&str; 13] =
        ["", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "missing"];
    SPELLINGS.iter().any(|spelling| text.eq_ignore_ascii_case(spelling.as_bytes()))
}

/// Parses a trimmed cell. Besides plain numbers it takes thousands separators, a currency sign, a
/// percent sign, a typographic minus, and an accountant's parentheses.
#[inline]
pub(crate) fn parse(text: &[u8], mark: Decimal) -> Option<f64> {
    let mut copy = [0; 32];
    let plain = match (mark, copy.get_mut(..text.len())) {
        (Decimal::Point, _) => fast_float2::parse(text).ok(),
        (Decimal::Comma, Some(copy)) => {
            for (to, &from) in copy.iter_mut().zip(text) {
                *to = if matches!(from, b',' | b'.') { from ^ b',' ^ b'.' } else { from };
            }
            fast_float2::parse(copy).ok()
        }
        (Decimal::Comma, None) => None,
    };
    plain.or_else(|| parse_decorated(std::str::from_utf8(text).ok()?, mark))
}

#[cold]
fn parse_decorated(text: &str, mark: Decimal) -> Option<f64> {
    fn undecorated(text: &str) -> &str {
        text.trim_matches(|c: char| c.is_whitespace() || "$€£¥".contains(c))
    }
    let text = undecorated(text);
    let (text, divisor) = text.strip_suffix('%').map_or((text, 1.0), |rest| (rest, 100.0));
    let negated =
        text.strip_prefix(['-', '−', '–']).or_else(|| text.strip_prefix('(')?.strip_suffix(')'));
    let digits = undecorated(negated.or(text.strip_prefix('+')).unwrap_or(text));
    let (point, grouping) = if mark == Decimal::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(point).unwrap_or((digits, ""));
    let groups: Vec<&str> = whole.split([grouping, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let grouped = (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if !(groups.len() == 1 || grouped)
        || !groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
    {
        return None;
    }
    let size: f64 = format!("{}.{}", groups.concat(), fraction.replace('−', "-")).parse().ok()?;
    Some(if negated.is_some() { -size } else { size } / divisor)
}

/// A class label or an id: `2.0000000e+00` is `2`, and any other text stays as it is.
pub(crate) fn canonical_label(text: &str) -> String {
    match text.replace(',', ".").parse::<f64>() {
        Ok(value)
            if value.fract() == 0.0
                && value.abs() < 1e15
                && text.contains(['.', ','])
                && (text.contains(['e', 'E'])
                    || text.ends_with(".0")
                    || text.ends_with(",0")
                    || text.ends_with("000000")) =>
        {
            value.to_string()
        }
        _ => text.to_owned(),
    }
}

/// Replaces each of `values` that is one of `marks` by NaN. A mark may have been rounded to `f32`.
pub(crate) fn blank_out(values: &mut [f64], marks: &[f64]) {
    for &mark in marks {
        let is_mark = |value: f64| {
            value == mark || (is_fill(mark) && is_fill(value)) || value == f64::from(mark as f32)
        };
        values.iter_mut().filter(|value| is_mark(**value)).for_each(|value| *value = f64::NAN);
    }
}

/// Whether this is netCDF's fill value, which programs print with more or fewer digits.
pub(crate) fn is_fill(value: f64) -> bool {
    (9.969e36..=9.97e36).contains(&value)
}
