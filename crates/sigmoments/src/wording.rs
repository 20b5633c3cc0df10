//! A comparison in plain words.

use crate::findings::LARGEST_EFFECT;
use crate::{Comparison, Finding, Kind, Method};
use sigmoments_mmd::Units;
use std::fmt;

/// The most findings that the text lists.
const MOST_LISTED: usize = 10;

fn with_digits(value: f64, digits: i32) -> String {
    let magnitude = value.abs().log10().floor().clamp(-400.0, 400.0) as i32;
    if value == 0.0 {
        return "0".into();
    }
    if !(-5..15).contains(&magnitude) {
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
pub(crate) fn figure(value: f64) -> String {
    with_digits(value, 3)
}

/// Two numbers with enough digits to show their difference.
pub(crate) fn side_by_side(values: [f64; 2]) -> [String; 2] {
    let (size, gap) = (values[0].abs().max(values[1].abs()), (values[0] - values[1]).abs());
    let digits = if gap > 0.0 { ((size / gap).log10() as i32 + 2).clamp(3, 16) } else { 3 };
    // What is left of an exact zero after standardizing and back.
    values.map(|value| with_digits(if value.abs() < 1e-10 * gap { 0.0 } else { value }, digits))
}

impl Finding {
    /// The effect with its sign, such as `+1.25` or `beyond -1000`.
    pub fn effect_in_words(&self) -> String {
        if self.effect.abs().round() < LARGEST_EFFECT {
            format!("{:+.2}", self.effect)
        } else {
            format!("beyond {:+.0}", self.effect)
        }
    }
}

impl Comparison {
    /// The verdict in one or two sentences.
    pub fn headline(&self) -> String {
        let (p, level) = (figure(self.verdict.p_value), figure(100.0 * self.settings.alpha));
        if self.verdict.reject {
            format!("The samples differ: p = {p}, rejected at the {level}% level.")
        } else if self.verdict.smallest_p_value > self.settings.alpha {
            format!(
                "The test cannot decide: p = {p}, and no data could be rejected at the {level}% level."
            )
        } else {
            format!(
                "No difference was detected: p = {p}, not rejected at the {level}% level. More paths might yet show one."
            )
        }
    }

    /// What is worth saying about the method and the result.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let (verdict, mut notes) = (&self.verdict, Vec::new());
        let [x_units, y_units] = verdict.unit_counts;
        if verdict.smallest_p_value > self.settings.alpha {
            let remedy =
                if verdict.enumerated { "Bring more paths" } else { "Use more permutations" };
            let (level, smallest) =
                (figure(100.0 * self.settings.alpha), figure(verdict.smallest_p_value));
            notes.push(format!(
                "No rejection at {level}% is possible here: p cannot be below {smallest}. {remedy}."
            ));
        }
        if verdict.reject && self.findings.is_empty() {
            notes.push("No single summary explains the difference: it is faint, or lies in finer patterns. Look at the typical paths.".into());
        }
        if self.findings.iter().any(|finding| {
            finding.kind == Kind::Start
                || finding.explains.iter().any(|name| name.starts_with("start of"))
        }) {
            notes.push("The samples start at different values. If that is not of interest, use --rebase subtract, or --rebase divide for prices.".into());
        }
        if verdict.enumerated {
            notes.push(format!("All {} splits were enumerated.", verdict.splits));
        }
        match verdict.units {
            Units::Paths => {}
            Units::Series => notes.push(format!("Whole series were permuted ({x_units} and {y_units}), which is exact however dependent their windows are.")),
            Units::Blocks => notes.push(format!("Neighbouring windows may be dependent, so studentized blocks were permuted ({x_units} and {y_units}). The level is approximate.")),
        }
        match (self.method, &self.settings.kernel) {
            (Method::LinearTime, _) => notes.push(
                "The paths are many or long, so linear-time features stood in for Gram matrices."
                    .into(),
            ),
            (_, Some(kernel)) => notes.extend(
                kernel.gamma.map(|gamma| format!("The state kernel's gamma (γ) is {gamma:?}.")),
            ),
            _ => {}
        }
        if self.method == Method::SingleKernel && verdict.units != Units::Blocks {
            let threshold = self.threshold.map(|threshold| {
                format!(" The distribution-free threshold is {}.", figure(threshold))
            });
            notes.push(format!(
                "The statistic, an estimate of the squared MMD, is {}.{}",
                figure(verdict.statistic),
                threshold.unwrap_or_default()
            ));
            if verdict.statistic < 0.0 {
                notes.push(
                    "It is negative because it is unbiased: for equal laws it scatters around 0."
                        .into(),
                );
            }
        }
        notes
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}\n\nX: {}\nY: {}", self.headline(), self.x, self.y)?;
        if !self.findings.is_empty() {
            write!(out, "\n\nHow they differ, largest effect first:")?;
        }
        for (rank, finding) in (1..).zip(&self.findings).take(MOST_LISTED) {
            write!(
                out,
                "\n{rank:>3}. {} (effect {}, adjusted p = {})",
                finding.description,
                finding.effect_in_words(),
                figure(finding.p_value)
            )?;
            if !finding.explains.is_empty() {
                write!(out, "\n     which also explains: {}", finding.explains.join("; "))?;
            }
        }
        if self.findings.len() > MOST_LISTED {
            write!(
                out,
                "\n     and {} more, which the JSON form lists",
                self.findings.len() - MOST_LISTED
            )?;
        }
        if !self.typical_x.is_empty() {
            write!(
                out,
                "\n\nPaths most typical of the difference, counted from 0: {:?} in X, {:?} in Y",
                self.typical_x, self.typical_y
            )?;
        }
        if !self.notes.is_empty() {
            write!(out, "\n\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}
