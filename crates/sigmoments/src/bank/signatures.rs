//! Normalized signature kernels, level by level. They see the order in which things happen.

use super::Bank;
use crate::pooled::{Pooled, by_parts};
use crate::{Error, Method};
use sigmoments_kernel::{LowRankKernel, Pairs, SignatureKernel};
use sigmoments_mmd::Embedding;
use sigmoments_path::Batch;
use sigmoments_state::{Bandwidth, Fourier, State};

const DEPTH: usize = 4;
const LEVEL_WEIGHT: f64 = 0.3;
const LAGS: usize = 2;
/// On the linear-time route: the features of a state, and of a level.
const STATE_FEATURES: usize = 32;
const RANK: usize = 48;
/// The span of the time channel for a path of median duration, which gives it a spread near 1.
const TIME_SPAN: f64 = 3.0;

type Transform<'a> = &'a dyn Fn(&Batch) -> Result<Batch, sigmoments_path::Error>;

pub(super) fn add(
    bank: &mut Bank<'_>,
    pooled: &Pooled,
    steps: &Batch,
    method: Method,
    seed: u64,
) -> Result<(), Error> {
    let (paths, channels) = (&pooled.paths, pooled.paths.channels());
    let timed = |scale: f64| {
        move |paths: &Batch| {
            paths.map_points(channels + 1, |path, point, out| {
                out.extend(path.point(point).iter().map(|value| value * scale));
                out.push(
                    TIME_SPAN * ((path.time(point) - path.time(0)) / pooled.duration).min(1e6),
                );
            })
        }
    };
    let gauss = |gamma: f64| State::Gauss { gamma };
    let coarse = 1.0 / (1.0 / Bandwidth::Pooled.gamma(paths) + 1.0);
    let fine = Bandwidth::Consecutive.gamma(paths) / (LAGS + 1) as f64;
    let members: [(&Batch, Transform<'_>, State, bool); 4] = [
        // Where the paths go, and when.
        (paths, &timed(1.0), gauss(coarse), true),
        // The same through polynomials: the classical signature.
        (paths, &timed((channels as f64).sqrt().recip()), State::Linear, true),
        // Short patterns, where they occur.
        (paths, &|paths| paths.with_lags(LAGS), gauss(fine), false),
        // The sequence of steps, wherever it occurs.
        (steps, &|steps| Ok(steps.clone()), gauss(Bandwidth::Pooled.gamma(steps)), true),
    ];
    for (source, transform, state, basepoint) in members {
        if method == Method::Exact {
            let kernel =
                SignatureKernel::new(state, DEPTH)?.with_order(1)?.with_basepoint(basepoint);
            for level in kernel.levels(Pairs::Within(&transform(source)?), bank.run)? {
                bank.add_gram(LEVEL_WEIGHT, &level)?;
            }
            continue;
        }
        let channels = transform(&source.select(&[0])?)?.channels();
        let kernel = match state {
            State::Linear => LowRankKernel::linear(channels, DEPTH, RANK, seed),
            _ => LowRankKernel::new(
                Fourier::new(state, channels, STATE_FEATURES, seed)?,
                DEPTH,
                RANK,
                seed,
            ),
        };
        let kernel = kernel?.with_order(1)?.with_basepoint(basepoint);
        let features =
            by_parts(source, |part| Ok(kernel.feature_matrix(&transform(part)?, bank.run)?))?;
        for level in 0..DEPTH {
            bank.add(LEVEL_WEIGHT, Embedding::Features(features.columns(1 + level * RANK, RANK)))?;
        }
    }
    Ok(())
}
