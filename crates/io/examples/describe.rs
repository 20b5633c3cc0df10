//! Says how each file on the command line is read.

fn main() -> Result<(), sigmoments_io::Error> {
    for file in std::env::args().skip(1) {
        let dataset = sigmoments_io::read(&file, &Default::default())?;
        println!("{file}: {} ({})", dataset.paths.shape(), dataset.notes.join("; "));
    }
    Ok(())
}
