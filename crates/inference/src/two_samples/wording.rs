//! A comparison in plain words.

use crate::wording::{headline, remarks, write_findings, write_notes};
use crate::{Comparison, Kind};
use sigmoments_mmd::Statistic;
use sigmoments_run::figures::figure;
use sigmoments_run::{Remedy, Spelling};
use std::fmt;

impl Comparison {
    /// The verdict in one or two sentences.
    pub fn headline(&self) -> String {
        headline(&self.verdict, self.settings.alpha, "The samples differ", "difference")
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
        let mut notes = Vec::new();
        if self.verdict.reject && self.findings.is_empty() {
            notes.push("No single summary explains the difference: it is faint, or lies in finer patterns. Look at the typical paths.".into());
        }
        if self.findings.iter().any(|finding| finding.covers(Kind::Start)) {
            let remedy = Remedy::new("use {rebase=subtract}, or {rebase=divide} for prices");
            let remedy = remedy.worded(spelling);
            notes.push(format!(
                "The samples start at different values. If that is not of interest, {remedy}."
            ));
        }
        notes.extend(remarks(&self.verdict, self.method, &self.settings));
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
        write_findings(out, &self.findings)?;
        if let Some(sentence) = self.typical_in_words() {
            write!(out, "\n\n{sentence}")?;
        }
        write_notes(out, &self.independence, &self.notes)
    }
}
