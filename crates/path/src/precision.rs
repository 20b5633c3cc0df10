//! How precisely values were stored, as far as the values themselves show it.

use crate::{Batch, Coordinate};
use serde::{Deserialize, Serialize};
use std::fmt;

/// About how many values of a channel are looked at.
const LOOKED_AT: usize = 500;
/// With more digits than this, a number is as precise as anything we compute from it.
const MOST_DIGITS: u8 = 12;

/// How precisely numbers were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Precision {
    /// As `f64`, with all their digits.
    Double,
    /// As `f32`.
    Single,
    /// With this many significant digits.
    Digits(u8),
    /// With this many digits after the decimal point. Whole numbers have none.
    Decimals(u8),
}

impl fmt::Display for Precision {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Double => write!(out, "f64"),
            Self::Single => write!(out, "f32"),
            Self::Digits(digits) => write!(out, "{digits} digits"),
            Self::Decimals(0) => write!(out, "whole numbers"),
            Self::Decimals(1) => write!(out, "1 decimal"),
            Self::Decimals(decimals) => write!(out, "{decimals} decimals"),
        }
    }
}

impl Precision {
    /// The coarsest precision that holds all of `values`. So it is the same whatever file or frame
    /// they came through.
    pub fn of(values: &[f64]) -> Self {
        let mut digits = 0;
        let mut decimals = 0;
        let nonzero = values.iter().filter(|&&value| value != 0.0);
        for &value in nonzero.clone() {
            // Rust prints the fewest digits that give the number back.
            let text = format!("{:e}", value.abs());
            let (significand, exponent) = text.split_once('e').unwrap_or((&text, "0"));
            let own = significand.bytes().filter(u8::is_ascii_digit).count() as i32;
            digits = digits.max(own);
            decimals = decimals.max(own - 1 - exponent.parse().unwrap_or(0));
            if digits > i32::from(MOST_DIGITS) {
                let is_single = values.iter().all(|&value| f64::from(value as f32) == value);
                return if is_single { Self::Single } else { Self::Double };
            }
        }
        let by_decimals = Self::Decimals(decimals.min(u8::MAX.into()) as u8);
        let by_digits = Self::Digits(digits as u8);
        // Both hold all the values. The one with the wider steps on the whole says more.
        let coarseness = |precision: Self| {
            nonzero.clone().map(|&value| precision.step_at(value).log10().round()).sum::<f64>()
        };
        if decimals > 0 && coarseness(by_digits) > coarseness(by_decimals) {
            by_digits
        } else {
            by_decimals
        }
    }

    /// `value` as this precision would store it.
    pub fn round(self, value: f64) -> f64 {
        let scale = match self {
            Self::Double => return value,
            Self::Single => return f64::from(value as f32),
            _ => self.step_at(value).recip(),
        };
        // A power of ten above 1 is a whole number, which its reciprocal's reciprocal may just miss.
        let scale = if scale > 1.0 { scale.round() } else { scale };
        Some((value * scale).round() / scale).filter(|own| own.is_finite()).unwrap_or(value)
    }

    /// The distance between neighbouring numbers of this precision, near `value`.
    pub fn step_at(self, value: f64) -> f64 {
        match self {
            Self::Double => f64::EPSILON * value.abs(),
            Self::Single => f64::from(f32::EPSILON) * value.abs(),
            Self::Digits(digits) => {
                10f64.powf(value.abs().log10().floor() + 1.0 - f64::from(digits))
            }
            Self::Decimals(decimals) => 10f64.powi(-i32::from(decimals)),
        }
    }
}

impl<T: Coordinate> Batch<T> {
    /// Each channel's precision, from a few hundred of its values. Filled-in values are left out.
    pub fn precision(&self) -> Vec<Precision> {
        // The place within each stride moves on, or it might keep to the paths' first points.
        let stride = self.points().div_ceil(LOOKED_AT);
        let points = (0..self.points() / stride).map(|index| index * stride + index % stride);
        let of_channel = |channel: usize| {
            let places = points.clone().map(|point| point * self.channels() + channel);
            let stored =
                places.filter(|&place| self.missing().is_none_or(|missing| !missing.filled[place]));
            Precision::of(&stored.map(|place| self.values()[place].widen()).collect::<Vec<_>>())
        };
        (0..self.channels()).map(of_channel).collect()
    }
}
