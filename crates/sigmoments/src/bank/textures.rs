//! Time averages of Gaussian features: level 1 of the signature of the integrated, lifted path.
//!
//! They see the law of a few consecutive steps, or of the values, wherever in a path those occur,
//! and are linear in the length.

use super::Bank;
use crate::Error;
use crate::pooled::{NEGLIGIBLE, Pooled, by_parts};
use sigmoments_mmd::DMatrix;
use sigmoments_path::{Batch, Scales};
use sigmoments_state::{FeatureMap, Fourier, State};

const WEIGHT: f64 = 0.4;
const FEATURES: usize = 96;
/// How many points are mapped at a time.
const BLOCK: usize = 32;

/// Each path's steps, with every channel standardized again.
pub(super) fn standardized_steps(paths: &Batch) -> Result<Batch, Error> {
    let steps = paths.increments()?;
    let mut scales = Scales::fit(&steps);
    // Steps that are all alike, such as a clock's, must not have their rounding blown up.
    scales
        .spreads
        .iter_mut()
        .filter(|spread| **spread < NEGLIGIBLE)
        .for_each(|spread| *spread = 0.0);
    Ok(scales.apply(&steps)?)
}

pub(super) fn add(
    bank: &mut Bank<'_>,
    pooled: &Pooled,
    steps: &Batch,
    seed: u64,
) -> Result<(), Error> {
    // (what is averaged, how many consecutive points, γ times the number of coordinates).
    let members = [
        (steps, 1, 0.5),
        (steps, 1, 4.0),
        (steps, 3, 0.75),
        (steps, 3, 3.0),
        (&pooled.paths, 1, 2.0),
        (&pooled.paths, 2, 8.0),
    ];
    for (source, points, sharpness) in members {
        let coordinates = points * source.channels();
        let map = Fourier::new(
            State::Gauss { gamma: sharpness / coordinates as f64 },
            coordinates,
            FEATURES,
            seed,
        )?;
        let features = by_parts(source, |part| averages(bank, &map, &part.with_lags(points - 1)?))?;
        bank.add_features(WEIGHT, &features)?;
    }
    Ok(())
}

fn averages(bank: &Bank<'_>, map: &Fourier, paths: &Batch) -> Result<DMatrix<f64>, Error> {
    let (mut rows, cost) =
        (vec![0.0; paths.len() * FEATURES], (paths.points() / paths.len() * FEATURES * 20) as f64);
    bank.run.fill_rows("time averages", &mut rows, FEATURES, cost, |index, mean| {
        let (path, mut block) = (paths.path(index), [[0.0; FEATURES]; BLOCK]);
        for points in path.values().chunks(BLOCK * paths.channels()) {
            let block = &mut block[..points.len() / paths.channels()];
            map.apply(points, block.as_flattened_mut());
            block.iter().for_each(|features| {
                mean.iter_mut().zip(features).for_each(|(sum, feature)| *sum += feature)
            });
        }
        mean.iter_mut().for_each(|sum| *sum /= path.len() as f64);
        Ok::<_, Error>(())
    })?;
    Ok(DMatrix::from_row_slice(paths.len(), FEATURES, &rows))
}
