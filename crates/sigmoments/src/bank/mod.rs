//! The default test's kernels, and their fusion.
//!
//! Weights are prior guesses at how often each kind of kernel is the one that sees a difference. A
//! weight of 1 is about one classical summary's worth. A kernel's score enters as −ln p, so being
//! wrong by a factor of two costs little.

mod aligned;
mod signatures;
mod textures;

use crate::pooled::Pooled;
use crate::{Error, Method};
use sigmoments_mmd::{DMatrix, Embedding, Fusion, Null, Splits};
use sigmoments_run::Run;

/// The most paths for which Gram matrices are formed.
const MOST_GRAM_PATHS: usize = 800;
/// The most arithmetic operations for one exact signature kernel.
const MOST_GRAM_COST: f64 = 5e9;

/// The method that `pooled` can afford.
pub(crate) fn method_for(pooled: &Pooled) -> Method {
    let cost =
        (pooled.paths.points() as f64).powi(2) / 2.0 * (30 + 2 * pooled.paths.channels()) as f64;
    if pooled.paths.len() <= MOST_GRAM_PATHS && cost <= MOST_GRAM_COST {
        Method::Exact
    } else {
        Method::LinearTime
    }
}

pub(crate) struct Bank<'a> {
    pub splits: &'a Splits,
    pub run: Run<'a>,
    /// The number of paths in the first sample.
    first: usize,
    fusion: Fusion,
    /// The weighted score of the member that sees the most, and its witness for each path.
    strongest: (f64, Vec<f64>),
}

impl<'a> Bank<'a> {
    pub fn new(splits: &'a Splits, first: usize, run: Run<'a>) -> Self {
        Self { splits, run, first, fusion: Fusion::new(splits), strongest: (f64::MIN, Vec::new()) }
    }

    pub fn add_default_kernels(
        &mut self,
        pooled: &Pooled,
        method: Method,
        seed: u64,
    ) -> Result<(), Error> {
        let steps = textures::standardized_steps(&pooled.paths)?;
        signatures::add(self, pooled, &steps, method, seed)?;
        textures::add(self, pooled, &steps, seed)?;
        drop(steps);
        aligned::add(self, pooled, method, seed)
    }

    pub fn add(&mut self, weight: f64, embedding: Embedding<'_>) -> Result<(), Error> {
        self.add_null(weight, &self.splits.null(embedding, self.run)?, embedding)
    }

    /// Adds a member whose statistics are already known.
    pub fn add_null(
        &mut self,
        weight: f64,
        null: &Null,
        embedding: Embedding<'_>,
    ) -> Result<(), Error> {
        if let Some(score) = self.fusion.add(weight, null)?
            && score + weight.ln() > self.strongest.0
        {
            self.strongest = (score + weight.ln(), embedding.witness(self.first)?);
        }
        Ok(())
    }

    fn add_features(&mut self, weight: f64, features: &DMatrix<f64>) -> Result<(), Error> {
        self.add(weight, Embedding::Features(features.as_view()))
    }

    fn add_gram(&mut self, weight: f64, gram: &DMatrix<f64>) -> Result<(), Error> {
        self.add(weight, Embedding::Gram(gram.as_view()))
    }

    /// The fused statistic, and each path's witness.
    pub fn finish(self) -> Result<(Null, Vec<f64>), Error> {
        Ok((self.fusion.null()?, self.strongest.1))
    }
}
