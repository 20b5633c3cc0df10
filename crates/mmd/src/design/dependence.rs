//! How long a block must be for neighbouring blocks to be nearly independent.

use nalgebra::DMatrixView;

/// The share of the long-run variance that may be lost at the borders between blocks.
const LOST_VARIANCE: f64 = 0.06;
/// The most lags that are looked at.
const MOST_LAGS: usize = 500;

/// The longest block that any column of `summaries` asks for. Its rows are series of `sizes` items.
///
/// Blocks of b items miss 2 Σ k ρₖ / b of a long-run variance of 1 + 2 Σ ρₖ. The sums stop at the
/// first autocorrelation that is not positive.
pub(crate) fn block_length(sizes: &[usize], summaries: DMatrixView<'_, f64>) -> usize {
    let lengths = summaries.column_iter().map(|column| {
        let mean = column.mean();
        let centred: Vec<f64> = column.iter().map(|value| value - mean).collect();
        let covariance = |lag: usize| {
            let mut rest = &centred[..];
            let series = sizes.iter().filter_map(|&size| rest.split_off(..size));
            series
                .flat_map(|values| values.iter().zip(values.iter().skip(lag)))
                .map(|(a, b)| a * b)
                .sum::<f64>()
        };
        let variance = covariance(0);
        let correlations = (1..=MOST_LAGS)
            .map(|lag| (lag as f64, covariance(lag) / variance))
            .take_while(|&(_, rho)| rho > 0.0);
        let (missed, total) = correlations.fold((0.0, 1.0), |(missed, total), (lag, rho)| {
            (missed + 2.0 * lag * rho, total + 2.0 * rho)
        });
        (missed / total / LOST_VARIANCE).ceil() as usize
    });
    lengths.max().unwrap_or(1).max(1)
}
