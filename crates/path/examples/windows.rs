//! Cuts prices into windows that each start at 1, and adds time.

use sigmoments_path::{Batch, Error, Rebase, Transforms};

fn main() -> Result<(), Error> {
    let prices = Batch::from_paths(1, [[100.0, 110.0, 120.0, 90.0, 60.0]])?;
    let transforms =
        Transforms { rebase: Some(Rebase::Divide), time: true, ..Transforms::default() };
    for window in transforms.apply(&prices.windows(2)?.paths)?.iter() {
        println!("{:?}", window.points().collect::<Vec<_>>());
    }
    Ok(())
}
