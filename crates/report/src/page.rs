//! The page itself.

use crate::{Chart, plots};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;
use sigmoments::mmd::Verdict;
use sigmoments::{Association, Comparison, Finding, Method, Settings};

/// The most channels, and findings, that get a plot.
const MOST_PLOTS: usize = 12;

const STYLE: &str = "
body { font: 16px/1.5 system-ui, sans-serif; color: #1c1c1c; background: white; max-width: 58rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.5rem; line-height: 1.3 }
h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid #ddd }
h3 { font-size: 1rem; margin-bottom: 0 }
svg { max-width: 100%; height: auto }
th { text-align: left; padding-right: 1.5rem; vertical-align: top; white-space: nowrap }
.row { display: flex; flex-wrap: wrap; gap: 0 1rem; align-items: center }
.row > div { flex: 1 1 20rem }
.x { color: #0072b2 } .y { color: #d55e00 } .aside { color: #555 }
";

/// One self-contained HTML page for `comparison`. `sources` are lines that say where the data came
/// from and how it was read.
pub fn page(comparison: &Comparison, sources: &[String]) -> String {
    document(html! {
        h1 { (comparison.headline()) }
        table {
            tr { th.x { "X" } td { (comparison.x) } }
            tr { th.y { "Y" } td { (comparison.y) } }
        }
        p { (comparison.independence) }
        @for note in &comparison.notes { p { (note) } }
        (findings(&comparison.findings))
        (paths(comparison))
        (test(&comparison.verdict, comparison.method, &comparison.settings, sources))
    })
}

/// The same for a test of groups or of dependence.
pub fn association_page(result: &Association, sources: &[String]) -> String {
    let bands = result.samples.iter().flat_map(|sample| {
        let channels = sample.channel_names.iter().enumerate();
        let shown = channels.take((MOST_PLOTS / result.samples.len()).max(1));
        shown.map(|(channel, name)| {
            plots::band(&sample.batch, channel, &format!("{}: {name}", sample.name))
        })
    });
    document(html! {
        h1 { (result.headline()) }
        table { @for sample in &result.samples { tr { th { (sample.name) } td { (sample.size) } } } }
        @if let Some(sentence) = result.pairs_in_words() { p { (sentence) } }
        p { (result.independence) }
        @for note in &result.notes { p { (note) } }
        (findings(&result.findings))
        h2 { "The paths" }
        .row { @for chart in bands.take(MOST_PLOTS) { (plot(chart)) } }
        (test(&result.verdict, result.method, &result.settings, sources))
    })
}

fn document(body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "sigmoments report" }
                style { (PreEscaped(STYLE)) }
            }
            body { (body) }
        }
    };
    page.into_string()
}

fn test(verdict: &Verdict, method: Method, given: &Settings, sources: &[String]) -> Markup {
    html! {
        h2 { "The test" }
        .row {
            div { p { "The labels were dealt out to the paths in " (verdict.splits) " ways, the real one included. The p-value is the share of those whose statistic is at least the observed one." } }
            (plot(plots::null(verdict)))
        }
        h2 { "Settings" }
        @for source in sources { p.aside { (source) } }
        table { (settings(&serde_json::json!({ "method": method }))) (settings(&serde_json::json!(given))) }
    }
}

fn plot(chart: Chart) -> Markup {
    html! { div { (PreEscaped(chart.svg())) } }
}

fn findings(findings: &[Finding]) -> Markup {
    html! {
        @if !findings.is_empty() { h2 { "How the samples differ" } }
        @for (rank, finding) in findings.iter().enumerate() {
            .row {
                div {
                    h3 { (rank + 1) ". " (finding.description) }
                    p.aside { (format!("Effect {} standard deviations; adjusted p = {:.3}.", finding.effect_in_words(), finding.p_value.max(0.001))) }
                    @if !finding.explains.is_empty() { p.aside { "It also explains: " (finding.explains.join("; ")) "." } }
                }
                @if rank < MOST_PLOTS { (plot(plots::finding(finding))) }
            }
        }
    }
}

fn paths(comparison: &Comparison) -> Markup {
    // The channels of the findings come first, as only so many are drawn.
    let names = &comparison.channel_names;
    let mut channels: Vec<usize> = (0..names.len()).collect();
    channels.sort_by_cached_key(|&c| {
        comparison
            .findings
            .iter()
            .take_while(|finding| finding.channel.as_ref() != Some(&names[c]))
            .count()
    });
    html! {
        h2 { "The paths" }
        @if let Some(sentence) = comparison.typical_in_words() { p { (sentence) "." } }
        @for &channel in channels.iter().take(MOST_PLOTS) {
            h3 { (names[channel]) }
            .row { @for chart in plots::channel(comparison, channel) { (plot(chart)) } }
        }
        @if channels.len() > MOST_PLOTS { p.aside { (channels.len() - MOST_PLOTS) " more channels are not drawn." } }
    }
}

/// A row for each setting that is in force.
fn settings(values: &Value) -> Markup {
    html! {
        @for (name, value) in values.as_object().into_iter().flatten() {
            @match value {
                Value::Null | Value::Bool(false) => {}
                Value::Array(list) if list.is_empty() => {}
                Value::Object(_) => (settings(value)),
                Value::String(text) => tr { th { (name) } td { (text) } },
                other => tr { th { (name) } td { (other) } },
            }
        }
    }
}
