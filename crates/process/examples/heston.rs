//! Prices a call option on Heston paths.

use sigmoments_process::{Error, Heston, Simulator};

fn main() -> Result<(), Error> {
    let paths =
        Heston { start: 100.0, ..Heston::default() }.simulate(20_000, 12, 0, Default::default())?;
    let payoff: f64 = paths.iter().map(|path| (path.point(12)[0] - 100.0).max(0.0)).sum();
    println!("an at-the-money call is worth {:.2}", payoff / paths.len() as f64);
    Ok(())
}
