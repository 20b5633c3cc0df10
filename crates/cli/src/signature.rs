//! `sigmoments signature`.

use crate::input::{Input, account, check_output};
use crate::kernel::TransformFlags;
use crate::remark;
use anyhow::{Result, ensure};
use sigmoments::normalization::Normalization;
use sigmoments::signature::{Integral, Rows, Scheme, Trees, log_signatures};
use sigmoments::tensor::{Coordinates, LyndonBasis};
use sigmoments::{Batch, Run};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Command {
    /// The paths
    x: PathBuf,
    /// The highest level, or the most nodes of a tree
    #[arg(long, value_name = "M")]
    depth: usize,
    /// The order of the Euler scheme [default: the depth]
    #[arg(long, value_name = "N")]
    order: Option<usize>,
    /// Give log-signatures, in Lyndon brackets
    #[arg(long, group = "variant")]
    log: bool,
    /// Give log-signatures at the Lyndon words instead
    #[arg(long, requires = "log")]
    words: bool,
    /// Normalize each signature
    #[arg(long, group = "variant")]
    normalize: bool,
    /// Give branched signatures: a leading 1, and a number per labelled tree
    #[arg(long, group = "variant", conflicts_with = "order")]
    branched: bool,
    /// Take Itô's integral in the branched signature
    #[arg(long, requires = "branched")]
    ito: bool,
    /// Give a row for every window of this many steps, path after path
    #[arg(long, value_name = "STEPS", group = "variant")]
    sliding: Option<usize>,
    /// The steps between the starts of sliding windows
    #[arg(long, value_name = "STEPS", requires = "sliding", default_value_t = 1)]
    stride: usize,
    /// Where to write a row per path: .npy, .csv or .tsv
    #[arg(long, short, value_name = "S.npy")]
    output: PathBuf,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    transforms: TransformFlags,
}

impl Command {
    pub fn run(self, run: Run<'_>) -> Result<()> {
        check_output(&self.output, &[&self.x])?;
        sigmoments_io::check_format(&self.output)?;
        let dataset = self.input.read(&self.x)?;
        remark(account(&dataset));
        let transforms = self.transforms.transforms();
        // Lags can make a signature too large. Refuse that before the paths are made.
        let channels = transforms.channels(dataset.paths.channels());
        Scheme::new(channels, self.depth)?;
        let rows = self.rows(&transforms.apply(&self.input.paths(&dataset)?)?, run)?;
        Ok(sigmoments_io::write_matrix(&self.output, rows.shape(), |row, column| {
            rows.row(row)[column]
        })?)
    }

    fn rows(&self, paths: &Batch, run: Run<'_>) -> Result<Rows<f64>> {
        if self.branched {
            let integral = if self.ito { Integral::Ito } else { Integral::Geometric };
            return Ok(Trees::new(paths.channels(), self.depth)?.signatures(paths, integral, run)?);
        }
        let order = self.order.unwrap_or(self.depth);
        let scheme = Scheme::new(paths.channels(), self.depth)?.with_order(order)?;
        Ok(if self.log {
            ensure!(
                order == self.depth,
                "--log needs the order to equal the depth, since a lower order is not group-like; leave out --order"
            );
            let coordinates = if self.words { Coordinates::Words } else { Coordinates::Brackets };
            log_signatures(&LyndonBasis::new(scheme.shape(), coordinates)?, paths, run)?
        } else if let Some(window) = self.sliding {
            scheme.sliding(paths, window, self.stride, run)?
        } else if self.normalize {
            scheme.normalized_signatures(paths, &Normalization::default(), run)?
        } else {
            scheme.signatures(paths, run)?
        })
    }
}
