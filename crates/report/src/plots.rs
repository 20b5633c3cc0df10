//! The plots of a comparison.

use crate::{Chart, Colour};
use sigmoments::mmd::Verdict;
use sigmoments::path::Path;
use sigmoments::{Batch, Comparison, Finding};

/// The most points in a drawn line.
const POINTS: usize = 160;
/// The most paths that a band is taken over.
const BAND_PATHS: usize = 2000;
/// How many paths are drawn on their own.
const DRAWN: usize = 3;
const SIDES: [(&str, Colour); 2] = [("X", Colour::Blue), ("Y", Colour::Orange)];

/// A channel's value at each of [`POINTS`] even shares of the path's duration.
fn sampled(path: Path<'_>, channel: usize, points: usize) -> Vec<f64> {
    let mut before = 0;
    let at = |index: usize| {
        let share = index as f64 / (points - 1) as f64;
        before +=
            (before + 1..path.steps()).take_while(|&point| path.elapsed(point) <= share).count();
        let after = (before + 1).min(path.steps());
        let weight = if after > before {
            (share - path.elapsed(before)) / (path.elapsed(after) - path.elapsed(before))
        } else {
            0.0
        };
        path.point(before)[channel] * (1.0 - weight) + path.point(after)[channel] * weight
    };
    (0..points).map(at).collect()
}

fn line(values: Vec<f64>) -> Vec<(f64, f64)> {
    let last = (values.len() - 1) as f64;
    (0..).zip(values).map(|(index, value)| (100.0 * f64::from(index) / last, value)).collect()
}

/// The 10%, 50% and 90% quantiles over the paths, time by time.
fn quantiles(sample: &Batch, channel: usize, points: usize) -> [Vec<(f64, f64)>; 3] {
    let paths: Vec<Vec<f64>> = sample
        .iter()
        .step_by(sample.len().div_ceil(BAND_PATHS))
        .map(|path| sampled(path, channel, points))
        .collect();
    [0.1, 0.5, 0.9].map(|share| {
        let at = |point: usize| {
            let mut values: Vec<f64> = paths.iter().map(|path| path[point]).collect();
            *values
                .select_nth_unstable_by(
                    (share * (paths.len() - 1) as f64).round() as usize,
                    f64::total_cmp,
                )
                .1
        };
        line((0..points).map(at).collect())
    })
}

/// Both samples' medians and bands in one channel, and beside them a few paths of each.
pub(crate) fn channel(comparison: &Comparison, channel: usize) -> [Chart; 2] {
    let points = comparison.x.max_length.max(comparison.y.max_length).clamp(2, POINTS);
    let axis = "share of a path's duration (%)";
    let mut bands = Chart::new("median, and 10% to 90%", axis);
    let mut paths = Chart::new(
        if comparison.verdict.reject {
            "paths most typical of the difference"
        } else {
            "the first paths"
        },
        axis,
    );
    for ((sample, typical), (name, colour)) in
        comparison.samples.iter().zip(&comparison.typical_samples).zip(SIDES)
    {
        let [low, median, high] = quantiles(sample, channel, points);
        bands = bands.band(low, high, colour).line(median, colour, name);
        let shown = if typical.is_empty() {
            (0..sample.len().min(DRAWN)).collect()
        } else {
            typical.clone()
        };
        for (rank, &path) in shown.iter().enumerate() {
            let drawn = line(sampled(sample.path(path), channel, points));
            paths = if rank == 0 {
                paths.line(drawn, colour, name)
            } else {
                paths.thread(drawn, colour)
            };
        }
    }
    [bands, paths]
}

/// One sample's median and band in one channel.
pub(crate) fn band(sample: &Batch, channel: usize, title: &str) -> Chart {
    let [low, median, high] =
        quantiles(sample, channel, sample.shape().max_length.clamp(2, POINTS));
    let chart = Chart::new(title, "share of a path's duration (%)").band(low, high, Colour::Blue);
    chart.line(median, Colour::Blue, "median, and 10% to 90%")
}

pub(crate) fn null(verdict: &Verdict) -> Chart {
    Chart::new("the statistic under permutation", "statistic")
        .histogram(&verdict.null, Colour::Grey, "permuted")
        .rule(verdict.statistic, Colour::Black, "observed")
}

/// The sides' own names can be long, so the legend goes by their order in the description.
pub(crate) fn finding(finding: &Finding) -> Chart {
    let chart = Chart::new("share of paths", "value on one path");
    let names = if finding.between[0] == "in X" { ["X", "Y"] } else { ["first", "second"] };
    let sides = finding.values.iter().zip(names).zip(SIDES);
    sides.fold(chart, |chart, ((values, name), (_, colour))| chart.histogram(values, colour, name))
}
