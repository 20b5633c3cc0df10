//! What a process must provide, and what it gets for it.

use crate::Error;
use rand::RngExt;
use sigmoments_path::Batch;
use sigmoments_run::{Run, Stream, limits, require, require_count, stream};

/// Draws one path into a slice of zeros, laid out (point, channel).
pub type Sampler<'a> = Box<dyn Fn(&mut Stream, &mut [f64]) + Sync + 'a>;

/// A stochastic process that can be sampled on an even grid.
pub trait Simulator {
    /// The number of channels.
    fn channels(&self) -> usize {
        1
    }

    /// Checks the parameters, and prepares to draw paths of `steps` steps.
    fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error>;

    /// `paths` independent paths of `steps` steps, which is `steps + 1` points.
    fn simulate(
        &self,
        paths: usize,
        steps: usize,
        seed: u64,
        run: Run<'_>,
    ) -> Result<Batch, Error> {
        let channels = self.channels();
        require(paths >= 1, "the number of paths", paths, "at least 1")?;
        require(steps >= 1, "the number of steps", steps, "at least 1")?;
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        let count = paths as f64 * (steps as f64 + 1.0) * channels as f64;
        let count = limits::fit::<f64>(
            count,
            || format!("{paths} paths of {steps} steps"),
            "simulate fewer at a time",
        )?;
        let sampler = self.sampler(steps)?;
        let mut values = vec![0.0; count];
        let width = (steps + 1) * channels;
        run.fill_rows("simulating", &mut values, width, 50.0 * width as f64, |path, out| {
            sampler(&mut stream(seed, "paths", path as u64), out);
            let diverged = out.iter().position(|value| !value.is_finite());
            diverged.map_or(Ok(()), |index| Err(Error::Diverged { path, point: index / channels }))
        })?;
        Ok(Batch::from_array(values, [paths, steps + 1, channels])?)
    }
}

/// One standard normal number.
pub fn normal(stream: &mut Stream) -> f64 {
    stream.sample(rand_distr::StandardNormal)
}

/// Fills a path of one channel from `start`, with each value `next(the one before)`.
pub(crate) fn iterate(out: &mut [f64], start: f64, mut next: impl FnMut(f64) -> f64) {
    out[0] = start;
    (1..out.len()).for_each(|point| out[point] = next(out[point - 1]));
}
