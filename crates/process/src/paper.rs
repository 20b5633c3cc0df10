//! The processes of the paper's section 8.2.

use crate::simulator::iterate;
use crate::{Error, Sampler, Simulator, finite, normal, not_negative};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::{Stream, require, stream};

fn sign(stream: &mut Stream) -> f64 {
    if stream.random() { 1.0 } else { -1.0 }
}

/// The simple random walk from 0, with steps of ±1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Walk {}

impl Simulator for Walk {
    fn sampler(&self, _: usize) -> Result<Sampler<'_>, Error> {
        Ok(Box::new(|stream, out| iterate(out, 0.0, |value| value + sign(stream))))
    }
}

/// A walk in which steps w, 2w, … are the product of the w − 1 steps before them.
///
/// For w ≥ 3 it has the simple walk's means and covariances.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DependentWalk {
    /// w: 3.
    pub period: usize,
}

impl Default for DependentWalk {
    fn default() -> Self {
        Self { period: 3 }
    }
}

impl Simulator for DependentWalk {
    fn sampler(&self, _: usize) -> Result<Sampler<'_>, Error> {
        require(self.period >= 2, "the period", self.period, "at least 2")?;
        Ok(Box::new(|stream, out| {
            let mut count = 0usize;
            let mut product = 1.0;
            iterate(out, 0.0, |value| {
                count += 1;
                let step = if count.is_multiple_of(self.period) { product } else { sign(stream) };
                product *= step;
                value + step
            });
        }))
    }
}

/// A point that circles a random origin in the plane, seen through white noise. With radius 0 it is
/// noise alone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Signal {
    /// The circle's radius: 0.8.
    pub radius: f64,
    /// How often it goes round: 10.
    pub turns: f64,
    /// The standard deviation of the noise: 0.5.
    pub noise: f64,
    /// The standard deviation of each coordinate of the origin: 5.
    pub origin_spread: f64,
}

impl Default for Signal {
    fn default() -> Self {
        Self { radius: 0.8, turns: 10.0, noise: 0.5, origin_spread: 5.0 }
    }
}

impl Simulator for Signal {
    fn channels(&self) -> usize {
        2
    }

    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
        not_negative("the radius", self.radius)?;
        finite("the number of turns", self.turns)?;
        not_negative("the noise", self.noise)?;
        not_negative("the origin's spread", self.origin_spread)?;
        Ok(Box::new(move |stream, out| {
            let origin = [(); 2].map(|()| self.origin_spread * normal(stream));
            for (index, point) in out.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let (sin, cos) =
                    (std::f64::consts::TAU * self.turns * index as f64 / steps as f64).sin_cos();
                *point = [(origin[0], cos), (origin[1], sin)].map(|(centre, direction)| {
                    centre + self.radius * direction + self.noise * normal(stream)
                });
            }
        }))
    }
}

/// Deletes from each path a uniform number of points, from 0 to `most`, chosen uniformly. The
/// others keep their times, and at least one stays.
pub fn delete_ticks(batch: &Batch, most: usize, seed: u64) -> Result<Batch, Error> {
    let mut values = Vec::new();
    let mut times = Vec::new();
    let mut lengths = Vec::new();
    for (index, path) in (0..).zip(batch.iter()) {
        let mut stream = stream(seed, "ticks", index);
        let length = path.len() - stream.random_range(0..=most.min(path.steps()) as u64) as usize;
        let mut kept = rand::seq::index::sample(&mut stream, path.len(), length).into_vec();
        kept.sort_unstable();
        values.extend(kept.iter().flat_map(|&point| path.point(point)));
        times.extend(kept.iter().map(|&point| path.time(point)));
        lengths.push(length);
    }
    Ok(Batch::new(values, batch.channels(), lengths)?.with_times(times)?)
}
