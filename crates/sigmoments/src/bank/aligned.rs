//! Kernels that compare paths time by time. They see differences at fixed times, such as a bump or
//! a daily profile, which a signature spreads thinly over many words.

use super::Bank;
use crate::pooled::{NEGLIGIBLE, Pooled, by_parts};
use crate::{Error, Method};
use sigmoments_kernel::{FlatKernel, PathKernel};
use sigmoments_mmd::DMatrix;
use sigmoments_path::{Batch, Scales};
use sigmoments_state::{Bandwidth, FeatureMap, Fourier, State};

const WEIGHT: f64 = 0.5;
/// On the linear-time route, the features for each bandwidth.
const FEATURES: usize = 128;

pub(super) fn add(
    bank: &mut Bank<'_>,
    pooled: &Pooled,
    method: Method,
    seed: u64,
) -> Result<(), Error> {
    // Each view with its multiples of the median γ, which are a factor of four apart.
    add_view(bank, pooled.profiles.clone(), 3, method, seed)?;
    add_view(bank, centred(&pooled.profiles)?, 2, method, seed)?;
    add_view(bank, pooled.profiles.increments()?, 2, method, seed)
}

/// Each path less its own mean.
fn centred(profiles: &Batch) -> Result<Batch, Error> {
    let mut means = Vec::new();
    Ok(profiles.map_points(profiles.channels(), |path, point, out| {
        if point == 0 {
            means = (0..path.channels())
                .map(|c| path.channel(c).sum::<f64>() / path.len() as f64)
                .collect();
        }
        out.extend(path.point(point).iter().zip(&means).map(|(value, mean)| value - mean));
    })?)
}

/// Each path as one point, with every time standardized, but for those where little varies.
fn flattened(view: Batch) -> Result<Batch, Error> {
    let points = view.flattened()?;
    let mut scales = Scales::fit(&points);
    let floor = 0.2 * scales.spreads.iter().sum::<f64>() / scales.spreads.len() as f64;
    scales
        .spreads
        .iter_mut()
        .for_each(|spread| *spread = if *spread > NEGLIGIBLE { spread.hypot(floor) } else { 0.0 });
    Ok(scales.apply(&points)?)
}

fn add_view(
    bank: &mut Bank<'_>,
    view: Batch,
    bandwidths: i32,
    method: Method,
    seed: u64,
) -> Result<(), Error> {
    let points = flattened(view)?;
    let (count, coordinates, widest) =
        (points.len(), points.channels(), Bandwidth::Pooled.gamma(&points) / 2.0);
    if method == Method::Exact {
        let mut gram = FlatKernel(State::Gauss { gamma: widest }).gram(&points, bank.run)?;
        for _ in 0..bandwidths {
            bank.add_gram(WEIGHT, &gram)?;
            gram.apply(|value| *value = value.powi(4));
        }
        return Ok(());
    }
    // A wide Gaussian kernel is nearly linear, and the linear kernel has exact features.
    bank.add_features(
        WEIGHT,
        &DMatrix::from_fn(count, coordinates, |path, c| {
            points.values()[path * coordinates + c].clamp(-4.0, 4.0)
        }),
    )?;
    for power in 1..bandwidths {
        let map = Fourier::new(
            State::Gauss { gamma: widest * 4f64.powi(power) / 2.0 },
            coordinates,
            FEATURES,
            seed,
        )?;
        let features = by_parts(&points, |part| {
            let mut columns = DMatrix::zeros(FEATURES, part.len());
            map.apply(part.values(), columns.as_mut_slice());
            Ok(columns.transpose())
        })?;
        bank.add_features(WEIGHT, &features)?;
    }
    Ok(())
}
