//! Parallel work that reports its progress, and gives the same answer on any number of threads.

use rand::RngExt;
use sigmoments_run::{Error, Progress, Run, stream};
use std::ops::ControlFlow;

const DARTS: usize = 1_000_000;

fn main() -> Result<(), Error> {
    let report = |Progress { stage, done, total }| {
        println!("{stage}: {done} of {total}");
        ControlFlow::Continue(())
    };
    let hits = Run::watched(&report).map("darts", 4, DARTS as f64, |round| {
        let mut stream = stream(0, "darts", round as u64);
        Ok::<_, Error>(
            (0..DARTS).filter(|_| stream.random::<f64>().hypot(stream.random()) < 1.0).count(),
        )
    })?;
    println!("π is about {}", hits.iter().sum::<usize>() as f64 / DARTS as f64);
    Ok(())
}
