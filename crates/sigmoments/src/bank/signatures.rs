//! Normalized signature kernels, level by level. They see the order in which things happen.

use super::Bank;
use crate::pooled::{Pooled, by_parts, median_length};
use crate::{Error, Method};
use sigmoments_kernel::{LowRankKernel, Pairs, SignatureKernel};
use sigmoments_mmd::Embedding;
use sigmoments_path::Batch;
use sigmoments_state::{Bandwidth, Fourier, State};

const DEPTH: usize = 4;
const LEVEL_WEIGHTS: [f64; DEPTH] = [0.3; DEPTH];
/// On real recordings, motifs are the best single member. Their level 1 sees only a path's ends.
const MOTIF_WEIGHTS: [f64; DEPTH] = [0.1, 7.0, 7.0, 7.0];
const LAGS: usize = 2;
/// The most steps in a motif, and the most coordinates.
const MOTIF_STEPS: usize = 9;
const MOTIF_COORDINATES: usize = 24;
/// γ over the pooled median's. Two motifs then count as alike only if they are unusually close.
const MOTIF_SHARPNESS: f64 = 4.0;
/// On the linear-time route: the features of a state, and of a level.
const STATE_FEATURES: usize = 32;
const RANK: usize = 48;
/// The span of the time channel for a path of median duration, which gives it a spread near 1.
const TIME_SPAN: f64 = 3.0;

/// One signature kernel, on the transform of some paths.
struct Member<'a> {
    source: &'a Batch,
    transform: &'a dyn Fn(&Batch) -> Result<Batch, sigmoments_path::Error>,
    state: State,
    basepoint: bool,
    weights: [f64; DEPTH],
}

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
    let mut add = |member: Member<'_>| match method {
        Method::Exact => member.add_gram_matrices(bank),
        _ => member.add_features(bank, seed),
    };

    // Where the paths go, and when.
    let gamma = 1.0 / (1.0 / Bandwidth::Pooled.gamma(paths) + 1.0);
    let places = Member {
        source: paths,
        transform: &timed(1.0),
        state: State::Gauss { gamma },
        basepoint: true,
        weights: LEVEL_WEIGHTS,
    };
    // The same through polynomials: the classical signature.
    let transform = &timed((channels as f64).sqrt().recip());
    let classical = Member { transform, state: State::Linear, ..places };
    // Short patterns, where they occur.
    let patterns = Member {
        transform: &|paths| paths.with_lags(LAGS),
        state: State::Gauss { gamma: Bandwidth::Consecutive.gamma(paths) / (LAGS + 1) as f64 },
        basepoint: false,
        ..places
    };
    [places, classical, patterns].into_iter().try_for_each(&mut add)?;

    // The sequence of steps, wherever it occurs.
    let transform = &|steps: &Batch| Ok(steps.clone());
    if method == Method::Exact {
        let length =
            (MOTIF_COORDINATES / channels).min(median_length(steps) / 3).clamp(1, MOTIF_STEPS);
        let source = &steps.with_lags(length - 1)?;
        let state = State::Gauss { gamma: MOTIF_SHARPNESS * Bandwidth::Pooled.gamma(source) };
        add(Member { source, transform, state, basepoint: false, weights: MOTIF_WEIGHTS })
    } else {
        // A few random features cannot stand in for a kernel as narrow as that of motifs.
        let state = State::Gauss { gamma: Bandwidth::Pooled.gamma(steps) };
        add(Member { source: steps, transform, state, basepoint: true, weights: LEVEL_WEIGHTS })
    }
}

impl Member<'_> {
    fn add_gram_matrices(&self, bank: &mut Bank<'_>) -> Result<(), Error> {
        let kernel =
            SignatureKernel::new(self.state, DEPTH)?.with_order(1)?.with_basepoint(self.basepoint);
        let levels = kernel.levels(Pairs::Within(&(self.transform)(self.source)?), bank.run)?;
        levels.iter().zip(self.weights).try_for_each(|(level, weight)| bank.add_gram(weight, level))
    }

    fn add_features(&self, bank: &mut Bank<'_>, seed: u64) -> Result<(), Error> {
        let channels = (self.transform)(&self.source.select(&[0])?)?.channels();
        let kernel = match self.state {
            State::Linear => LowRankKernel::linear(channels, DEPTH, RANK, seed),
            state => {
                let map = Fourier::new(state, channels, STATE_FEATURES, seed)?;
                LowRankKernel::new(map, DEPTH, RANK, seed)
            }
        };
        let kernel = kernel?.with_order(1)?.with_basepoint(self.basepoint);
        let features = by_parts(self.source, |part| {
            Ok(kernel.feature_matrix(&(self.transform)(part)?, bank.run)?)
        })?;
        self.weights.into_iter().enumerate().try_for_each(|(level, weight)| {
            bank.add(weight, Embedding::Features(features.columns(1 + level * RANK, RANK)))
        })
    }
}
