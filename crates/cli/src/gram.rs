//! `sigmoments gram`.

use crate::input::{Input, account, check_output};
use crate::kernel::KernelFlags;
use crate::remark;
use anyhow::Result;
use sigmoments::Run;
use sigmoments::kernel::{Pairs, PathKernel};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Command {
    /// The paths of the rows
    x: PathBuf,
    /// The paths of the columns [default: those of the rows]
    y: Option<PathBuf>,
    /// Where to write the matrix: .npy, .csv or .tsv
    #[arg(long, short, value_name = "K.npy")]
    output: PathBuf,
    /// The seed of the low-rank kernel
    #[arg(long, value_name = "S", default_value_t = sigmoments::run::DEFAULT_SEED)]
    seed: u64,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Command {
    pub fn run(self, run: Run<'_>) -> Result<()> {
        check_output(&self.output, &[&self.x, self.y.as_ref().unwrap_or(&self.x)])?;
        sigmoments_io::check_format(&self.output)?;
        let settings = self.kernel.settings(self.seed);
        settings.check()?;
        let (rows, columns) = match &self.y {
            Some(y) => self.input.read_both([&self.x, y]).map(|[x, y]| (x, Some(y)))?,
            None => (self.input.read(&self.x)?, None),
        };
        std::iter::once(&rows).chain(&columns).map(account).for_each(remark);
        let (x, y) = (
            self.input.paths(&rows)?,
            columns.map(|columns| self.input.paths(&columns)).transpose()?,
        );

        let pooled = y.as_ref().map_or_else(|| Ok(x.clone()), |y| x.concat(y))?;
        let kernel = settings.fit(&pooled)?;
        if let Some(gamma) = kernel.settings().gamma {
            remark(format_args!("The state kernel's gamma (γ) is {gamma:?}."));
        }
        let gram = kernel
            .evaluate(y.as_ref().map_or(Pairs::Within(&x), |y| Pairs::Between(&x, y)), run)?;
        Ok(sigmoments_io::write_matrix(&self.output, gram.shape().into(), |row, column| {
            gram[(row, column)]
        })?)
    }
}
