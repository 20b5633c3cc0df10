//! The words that the results of all questions share.

use crate::{Finding, Method, Settings};
use sigmoments_mmd::Verdict;
use sigmoments_run::figures::figure;
use std::fmt;

/// The most findings that the text lists in full.
const MOST_LISTED: usize = 10;

/// A count with its noun: `1 path`, `2 paths`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// The verdict in one or two sentences. `found` is the claim, and `sought` what it is a claim of.
pub(crate) fn headline(verdict: &Verdict, alpha: f64, found: &str, sought: &str) -> String {
    let p = figure(verdict.p_value);
    let level = figure(100.0 * alpha);
    if verdict.reject {
        format!("{found}: p = {p}, rejected at the {level}% level.")
    } else if verdict.smallest_p_value > alpha {
        format!(
            "The test cannot decide: p = {p}, and no data could be rejected at the {level}% level."
        )
    } else {
        format!(
            "No {sought} was detected: p = {p}, not rejected at the {level}% level. More paths might yet show one."
        )
    }
}

/// What is worth saying about the splits and the kernels.
pub(crate) fn remarks(verdict: &Verdict, method: Method, settings: &Settings) -> Vec<String> {
    let mut notes = Vec::new();
    if verdict.smallest_p_value > settings.alpha {
        let remedy = if verdict.enumerated { "Bring more paths" } else { "Use more permutations" };
        let level = figure(100.0 * settings.alpha);
        let smallest = figure(verdict.smallest_p_value);
        notes.push(format!(
            "No rejection at {level}% is possible here: p cannot be below {smallest}. {remedy}."
        ));
    }
    if verdict.enumerated {
        notes.push(format!("All {} splits were enumerated.", verdict.splits));
    }
    if method == Method::LinearTime {
        notes.push(
            "The paths are many or long, so linear-time features stood in for Gram matrices."
                .into(),
        );
    }
    let gamma = settings.kernel.as_ref().and_then(|kernel| kernel.gamma);
    notes.extend(gamma.map(|gamma| format!("The state kernel's gamma (γ) is {gamma:?}.")));
    notes
}

/// Writes a paragraph that lists `findings`, if there are any.
pub(crate) fn write_findings(out: &mut fmt::Formatter<'_>, findings: &[Finding]) -> fmt::Result {
    if !findings.is_empty() {
        write!(out, "\n\nHow they differ, largest effect first:")?;
    }
    if findings.len() > MOST_LISTED {
        return write_by_channel(out, findings);
    }
    for (rank, finding) in (1..).zip(findings) {
        write!(out, "\n{rank:>3}. {}", finding.description)?;
        write!(out, "\n     {}", finding.evidence_in_words())?;
        if !finding.explains.is_empty() {
            write!(out, "\n     which also explains: {}", finding.explains.join("; "))?;
        }
    }
    Ok(())
}

/// Writes a line for each channel, with its largest finding.
fn write_by_channel(out: &mut fmt::Formatter<'_>, findings: &[Finding]) -> fmt::Result {
    let mut told = Vec::new();
    for finding in findings {
        if told.contains(&&finding.channel) {
            continue;
        }
        told.push(&finding.channel);
        write!(out, "\n{:>3}. {}", told.len(), finding.description)?;
        match findings.iter().filter(|own| own.channel == finding.channel).count() - 1 {
            0 => {}
            others => write!(out, " (and {others} more)")?,
        }
    }
    write!(out, "\nThe JSON form and the report have all {} findings.", findings.len())
}

/// Writes the last paragraph.
pub(crate) fn write_notes(
    out: &mut fmt::Formatter<'_>,
    independence: &str,
    notes: &[String],
) -> fmt::Result {
    write!(out, "\n\n{independence}")?;
    notes.iter().try_for_each(|note| write!(out, "\n{note}"))
}
