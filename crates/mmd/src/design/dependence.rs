//! How long a block must be for neighbouring blocks to be nearly independent.

use nalgebra::DMatrixView;

/// The share of the long-run variance that may be lost at the borders between blocks.
const LOST_VARIANCE: f64 = 0.06;
/// The most lags that are looked at.
const MOST_LAGS: usize = 500;
/// So many columns are each taken at their word. Among more, some seem dependent by chance.
const TRUSTED_COLUMNS: f64 = 4.0;
/// The most breaks that are taken out of a column: a fault begins, and it may end.
const MOST_BREAKS: usize = 2;
/// The share of a column's variance that they must explain. What wanders that much without a break
/// is still dependent enough afterwards to get the longest blocks.
const BROKEN: f64 = 0.6;

/// The length of block that the columns of `summaries` ask for, singly or on average. Its rows are
/// series of `sizes` items, each in order of time.
///
/// A shift in a column's mean looks like dependence, and would lengthen the blocks until the test
/// could not see that very shift. So it is taken out first.
pub fn block_length(sizes: &[usize], summaries: DMatrixView<'_, f64>) -> usize {
    let columns = summaries.column_iter().map(|column| without_breaks(column.as_slice()));
    let columns: Vec<Vec<f64>> = columns.filter_map(of_unit_norm).collect();
    let correlation = |column: &[f64], lag: usize| {
        let mut rest = column;
        let series = sizes.iter().filter_map(|&size| rest.split_off(..size));
        let pairs = series.flat_map(|values| values.iter().zip(values.iter().skip(lag)));
        pairs.map(|(a, b)| a * b).sum::<f64>()
    };
    let count = columns.len() as f64;
    let by_chance =
        (2.0 * (count / TRUSTED_COLUMNS).max(1.0).ln() / summaries.nrows() as f64).sqrt();
    let singly = columns.iter().map(|own| length_for(|lag| correlation(own, lag) - by_chance));
    let on_average =
        length_for(|lag| columns.iter().map(|own| correlation(own, lag)).sum::<f64>() / count);
    singly.fold(on_average, usize::max)
}

/// Blocks of b items miss 2 Σ k ρₖ / b of a long-run variance of 1 + 2 Σ ρₖ. The sums stop at the
/// first autocorrelation that is not positive.
fn length_for(correlation: impl Fn(usize) -> f64) -> usize {
    let correlations = (1..=MOST_LAGS).map(|lag| (lag as f64, correlation(lag)));
    let mut missed = 0.0;
    let mut total = 1.0;
    for (lag, rho) in correlations.take_while(|&(_, rho)| rho > 0.0) {
        missed += 2.0 * lag * rho;
        total += 2.0 * rho;
    }
    ((missed / total / LOST_VARIANCE).ceil() as usize).max(1)
}

fn squares(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum()
}

fn of_unit_norm(values: Vec<f64>) -> Option<Vec<f64>> {
    let norm = squares(&values).sqrt();
    (norm > 0.0).then(|| values.iter().map(|value| value / norm).collect())
}

fn centre(values: &mut [f64]) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter_mut().for_each(|value| *value -= mean);
}

/// `values` less their mean or, if a few breaks explain most of them, less each piece's own mean.
fn without_breaks(values: &[f64]) -> Vec<f64> {
    let mut centred = values.to_vec();
    centre(&mut centred);
    let mut residuals = centred.clone();
    let mut borders = vec![0, values.len()];
    for _ in 0..MOST_BREAKS {
        let breaks = borders.windows(2).enumerate().filter_map(|(piece, ends)| {
            let (gain, before) = best_break(&residuals[ends[0]..ends[1]])?;
            Some((gain, piece, ends[0] + before))
        });
        let Some((_, piece, at)) = breaks.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        centre(&mut residuals[borders[piece]..at]);
        centre(&mut residuals[at..borders[piece + 1]]);
        borders.insert(piece + 1, at);
    }
    if squares(&residuals) < (1.0 - BROKEN) * squares(&centred) { residuals } else { centred }
}

/// The most squares that one break in `centred` values explains, and how many come before it.
fn best_break(centred: &[f64]) -> Option<(f64, usize)> {
    let count = centred.len();
    let mut sum = 0.0;
    let gains = (1..count).map(|before| {
        sum += centred[before - 1];
        (sum * sum * count as f64 / (before * (count - before)) as f64, before)
    });
    gains.max_by(|a, b| a.0.total_cmp(&b.0))
}
