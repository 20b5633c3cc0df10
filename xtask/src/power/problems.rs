//! Pairs of laws to tell apart.

use anyhow::Result;
use rand::RngExt;
use sigmoments::process::*;
use sigmoments::{Batch, Run};
use std::f64::consts::TAU;

const STEPS: usize = 50;

/// Draws a number of paths from a seed.
pub type Law = Box<dyn Fn(usize, u64) -> Result<Batch> + Sync>;

pub struct Problem {
    pub name: &'static str,
    pub x: Law,
    pub y: Law,
}

fn problem(name: &'static str, x: Law, y: Law) -> Problem {
    Problem { name, x, y }
}

fn over(steps: usize, process: impl Simulator + Sync + 'static) -> Law {
    Box::new(move |paths, seed| Ok(process.simulate(paths, steps, seed, Run::default())?))
}

fn law(process: impl Simulator + Sync + 'static) -> Law {
    over(STEPS, process)
}

/// `process`, with each path then changed in place.
fn altered(
    process: impl Simulator + Sync + 'static,
    alter: impl Fn(&mut Stream, &mut [f64]) + Sync + 'static,
) -> Law {
    struct Altered<P, F>(P, F);
    impl<P: Simulator, F: Fn(&mut Stream, &mut [f64]) + Sync> Simulator for Altered<P, F> {
        fn channels(&self) -> usize {
            self.0.channels()
        }

        fn sampler(&self, steps: usize) -> Result<Sampler<'_>, Error> {
            let draw = self.0.sampler(steps)?;
            let alter = &self.1;
            Ok(Box::new(move |stream, out| {
                draw(stream, out);
                alter(stream, out);
            }))
        }
    }
    law(Altered(process, alter))
}

fn brownian(channels: usize) -> Brownian {
    Brownian { channels, ..Brownian::default() }
}

fn garch(alpha: f64, beta: f64, freedom: Option<f64>) -> Garch {
    Garch { alpha, beta, freedom, volatility: (STEPS as f64).sqrt().recip(), ..Garch::default() }
}

/// White noise around `mean(a uniform number drawn for the path, time)`.
fn noise_around(mean: impl Fn(f64, f64) -> f64 + Sync + 'static) -> Law {
    altered(Arma { ar: Vec::new(), ..Arma::default() }, move |stream, path| {
        let draw = stream.random();
        path.iter_mut()
            .enumerate()
            .for_each(|(i, value)| *value += mean(draw, i as f64 / STEPS as f64));
    })
}

/// Two Brownian channels. The second's steps have a correlation with the first's, `delay` steps earlier.
fn coupled(correlation: f64, delay: usize) -> Law {
    altered(brownian(2), move |stream, path| {
        let earlier: Vec<f64> =
            (0..delay).map(|_| normal(stream) / (STEPS as f64).sqrt()).collect();
        let leader: Vec<f64> =
            earlier.into_iter().chain((0..STEPS).map(|i| path[2 * i + 2] - path[2 * i])).collect();
        for point in 1..=STEPS {
            path[2 * point + 1] = correlation * leader[..point].iter().sum::<f64>()
                + (1.0 - correlation.powi(2)).sqrt() * path[2 * point + 1];
        }
    })
}

fn bump(time: f64, centre: f64, width: f64) -> f64 {
    (-((time - centre) / width).powi(2)).exp()
}

pub fn suite() -> Vec<Problem> {
    let circle = |radius| over(100, Signal { radius, ..Signal::default() });
    let fractional =
        |hurst, volatility| law(FractionalBrownian { hurst, volatility, horizon: 1.0 });
    let started = |mean: f64| {
        altered(brownian(1), move |stream, path| {
            let start = mean + normal(stream);
            path.iter_mut().for_each(|value| *value += start);
        })
    };
    let reverting = Sde {
        start: vec![0.0],
        noises: 1,
        drift: |_, x: &[f64], out: &mut [f64]| out[0] = -2.0 * x[0],
        diffusion: |_, _: &[f64], out: &mut [f64]| out[0] = 1.0,
        horizon: 1.0,
        substeps: 1,
    };
    vec![
        problem("walk", over(100, Walk {}), over(100, DependentWalk::default())),
        problem("faint-circle", circle(0.2), circle(0.0)),
        problem("roughness", law(brownian(1)), fractional(0.47, 1.0)),
        problem("memory", law(brownian(1)), fractional(0.42, (STEPS as f64).powf(-0.08))),
        problem("clustering", law(brownian(1)), law(garch(0.15, 0.8, None))),
        problem("tails", law(brownian(1)), law(garch(0.0, 0.0, Some(6.0)))),
        problem("reversion", law(brownian(1)), law(reverting)),
        problem("correlation", law(brownian(2)), coupled(0.15, 0)),
        problem("lead-lag", law(brownian(2)), coupled(0.15, 1)),
        problem("drift", law(brownian(1)), law(Brownian { drift: 0.7, ..brownian(1) })),
        problem("start", started(0.0), started(0.8)),
        problem(
            "bump",
            noise_around(|_, _| 0.0),
            noise_around(|_, time| 0.6 * bump(time, 0.6, 0.08)),
        ),
    ]
}

pub fn others() -> Vec<Problem> {
    let heston = |correlation| law(Heston { correlation, vol_of_vol: 0.6, ..Heston::default() });
    let arma =
        |ar: &[f64], ma: &[f64]| law(Arma { ar: ar.to_vec(), ma: ma.to_vec(), ..Arma::default() });
    let wave =
        |turns: f64| noise_around(move |phase, time| 0.7 * (TAU * (turns * time + phase)).sin());
    let sawtooth = |sign: f64| {
        noise_around(move |phase, time| 2.5 * sign * ((4.0 * time + phase).fract() - 0.5))
    };
    let barrier = altered(brownian(1), |_, path| {
        path.iter_mut().for_each(|value| *value = 0.5 - (0.5 - *value).abs())
    });
    let one_of_six = altered(brownian(6), |_, path| {
        path.iter_mut().skip(4).step_by(6).for_each(|value| *value *= 1.1)
    });
    let equation = |drift: fn(&[f64], &mut [f64]), spread: fn(f64) -> f64, horizon| {
        let diffusion = move |time, _: &[f64], out: &mut [f64]| {
            out.copy_from_slice(&[spread(time), 0.0, 0.0, 1.0])
        };
        law(Sde {
            start: vec![0.0; 2],
            noises: 2,
            drift: move |_, x: &[f64], out: &mut [f64]| drift(x, out),
            diffusion,
            horizon,
            substeps: 4,
        })
    };
    let threshold = altered(Arma { ar: Vec::new(), ..Arma::default() }, |_, path| {
        (1..path.len()).for_each(|i| path[i] += 0.15 * (path[i - 1].abs() - 0.8))
    });
    let stale = altered(brownian(1), |stream, path| {
        (1..path.len()).filter(|_| stream.random_bool(0.06)).for_each(|i| path[i] = path[i - 1])
    });
    let mixture = altered(brownian(1), |stream, path| {
        let scale = if stream.random_bool(0.2) { 2.0 } else { 1.0 };
        path.iter_mut().for_each(|value| *value *= scale)
    });
    let jumps = JumpDiffusion {
        volatility: 0.19,
        jump_mean: 0.0,
        jump_spread: 0.08,
        intensity: 0.6,
        ..JumpDiffusion::default()
    };
    vec![
        problem("leverage in Heston's model", heston(-0.5), heston(0.0)),
        problem("rare jumps", law(GeometricBrownian::default()), law(jumps)),
        problem("AR(1) against MA(1)", arma(&[0.35], &[]), arma(&[], &[0.4])),
        problem("a seasonal lag of 7", arma(&[], &[]), arma(&[0., 0., 0., 0., 0., 0., 0.14], &[])),
        problem("frequency, at a random phase", wave(6.0), wave(6.5)),
        problem("a sawtooth reversed in time", sawtooth(1.0), sawtooth(-1.0)),
        problem(
            "a bump at a random time",
            noise_around(|_, _| 0.0),
            noise_around(|at, time| bump(time, at, 0.05) - 0.09),
        ),
        problem("a reflecting barrier", law(brownian(1)), barrier),
        problem("one channel of six more volatile", law(brownian(6)), one_of_six),
        problem(
            "rising volatility",
            law(brownian(2)),
            equation(|_, out| out.fill(0.0), |time| 0.8 + 0.4 * time, 1.0),
        ),
        problem(
            "rotation",
            equation(|x, out| out.copy_from_slice(&[-x[0], -x[1]]), |_| 1.0, 5.0),
            equation(
                |x, out| out.copy_from_slice(&[-x[0] - 0.4 * x[1], 0.4 * x[0] - x[1]]),
                |_| 1.0,
                5.0,
            ),
        ),
        problem(
            "a double well",
            equation(|x, out| out.copy_from_slice(&[-0.55 * x[0], -x[1]]), |_| 1.0, 10.0),
            equation(|x, out| out.copy_from_slice(&[x[0] - x[0].powi(3), -x[1]]), |_| 1.0, 10.0),
        ),
        problem(
            "cointegration",
            law(brownian(2)),
            equation(|x, out| out.copy_from_slice(&[1.5 * (x[1] - x[0]), 0.0]), |_| 1.0, 1.0),
        ),
        problem("a threshold autoregression", arma(&[], &[]), threshold),
        problem("stale values", law(brownian(1)), stale),
        problem("a fifth of the paths twice as volatile", law(brownian(1)), mixture),
    ]
}

/// One law on both sides, with the sizes of the samples.
pub fn nulls() -> Vec<(Problem, [usize; 2])> {
    let twice = |name, law: fn() -> Law| problem(name, law(), law());
    let cauchy = || {
        altered(Walk {}, |stream, path| {
            (1..path.len()).for_each(|i| path[i] = path[i - 1] + normal(stream) / normal(stream))
        })
    };
    vec![
        (twice("GARCH", || law(garch(0.15, 0.8, None))), [50, 50]),
        (twice("Brownian motion, 20 steps", || over(20, brownian(1))), [10, 1000]),
        (
            twice("ragged, 6 to 51 points", || {
                Box::new(|paths, seed| Ok(delete_ticks(&law(brownian(2))(paths, seed)?, 45, seed)?))
            }),
            [20, 60],
        ),
        (twice("Cauchy steps", cauchy), [15, 60]),
        (twice("steps of ±1, 4 of them", || over(4, Walk {})), [50, 50]),
    ]
}
