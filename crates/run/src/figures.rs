//! Numbers as they stand in a sentence.

use std::ops::Range;

/// The significant digits of a figure.
const DIGITS: i32 = 3;
/// The most digits that an `f64` has to show.
const MOST_DIGITS: i32 = 16;
/// The powers of ten that are written without an exponent.
const PLAIN: Range<i32> = -5..15;
/// A value this small beside its distance from the other is a zero that was scaled and scaled back.
const LEFT_OF_ZERO: f64 = 1e-10;

fn with_digits(value: f64, digits: i32) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let magnitude = value.abs().log10().floor() as i32;
    if !PLAIN.contains(&magnitude) {
        return format!("{value:.*e}", digits as usize - 1);
    }
    let text = format!("{value:.*}", (digits - 1 - magnitude).max(0) as usize);
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

/// A number to three significant digits.
pub fn figure(value: f64) -> String {
    with_digits(value, DIGITS)
}

/// Two numbers with enough digits to show their difference.
///
/// ```
/// assert_eq!(sigmoments_run::figures::side_by_side([1000.12, 1000.34]), ["1000.1", "1000.3"]);
/// ```
pub fn side_by_side(values: [f64; 2]) -> [String; 2] {
    let size = values[0].abs().max(values[1].abs());
    let gap = (values[0] - values[1]).abs();
    let needed = if gap > 0.0 { (size / gap).log10() as i32 + 2 } else { DIGITS };
    let digits = needed.clamp(DIGITS, MOST_DIGITS);
    values.map(|value| {
        with_digits(if value.abs() < LEFT_OF_ZERO * gap { 0.0 } else { value }, digits)
    })
}
