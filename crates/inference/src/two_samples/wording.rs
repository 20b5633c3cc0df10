//! A comparison in plain words.

use crate::{Comparison, Kind, Method};
use sigmoments_mmd::{Statistic, Units};
use sigmoments_run::figures::figure;
use sigmoments_run::{Remedy, Spelling};
use std::fmt;

/// The most findings that the text lists.
const MOST_LISTED: usize = 10;

impl Comparison {
    /// The verdict in one or two sentences.
    pub fn headline(&self) -> String {
        let p = figure(self.verdict.p_value);
        let level = figure(100.0 * self.settings.alpha);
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

    /// The paths that are most typical of the difference, by name where they have one.
    pub fn typical_in_words(&self) -> Option<String> {
        let side = |names: &Option<Vec<String>>, indices: &[usize]| match names {
            Some(names) => names.join(", "),
            None => format!("{indices:?}"),
        };
        let x = side(&self.typical_x_names, &self.typical_x);
        let y = side(&self.typical_y_names, &self.typical_y);
        let are_named = self.typical_x_names.is_some() && self.typical_y_names.is_some();
        let counted = if are_named { "" } else { ", counted from 0" };
        (!self.typical_x.is_empty())
            .then(|| format!("Paths most typical of the difference{counted}: {x} in X; {y} in Y"))
    }

    /// What is worth saying about the method and the result.
    pub(crate) fn remarks(&self, spelling: Spelling) -> Vec<String> {
        let verdict = &self.verdict;
        let mut notes = Vec::new();
        let [x_units, y_units] = verdict.unit_counts;
        if verdict.smallest_p_value > self.settings.alpha {
            let remedy =
                if verdict.enumerated { "Bring more paths" } else { "Use more permutations" };
            let level = figure(100.0 * self.settings.alpha);
            let smallest = figure(verdict.smallest_p_value);
            notes.push(format!(
                "No rejection at {level}% is possible here: p cannot be below {smallest}. {remedy}."
            ));
        }
        if verdict.reject && self.findings.is_empty() {
            notes.push("No single summary explains the difference: it is faint, or lies in finer patterns. Look at the typical paths.".into());
        }
        if self.findings.iter().any(|finding| finding.covers(Kind::Start)) {
            let remedy = Remedy::new("use {rebase=subtract}, or {rebase=divide} for prices");
            let remedy = remedy.worded(spelling);
            notes.push(format!(
                "The samples start at different values. If that is not of interest, {remedy}."
            ));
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
        notes
            .extend(self.statistic_kind.into_iter().flat_map(|kind| self.statistic_in_words(kind)));
        notes
    }

    fn statistic_in_words(&self, kind: Statistic) -> Vec<String> {
        let what = match kind {
            Statistic::Unbiased => "an estimate of the squared MMD",
            Statistic::Biased => "the squared MMD between the samples themselves",
            Statistic::Studentized => "which is studentized and so has no unit",
        };
        let mut sentence = format!("The statistic, {what}, is {}.", figure(self.verdict.statistic));
        if let Some(threshold) = self.threshold {
            sentence += &format!(" The distribution-free threshold is {}.", figure(threshold));
        }
        let mut lines = vec![sentence];
        if kind == Statistic::Unbiased && self.verdict.statistic < 0.0 {
            lines.push(
                "It is negative because it is unbiased: for equal laws it scatters around 0."
                    .into(),
            );
        }
        lines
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
        if let Some(sentence) = self.typical_in_words() {
            write!(out, "\n\n{sentence}")?;
        }
        if !self.notes.is_empty() {
            write!(out, "\n\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}
