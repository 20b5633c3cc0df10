//! The bank's kernels.

mod form;
mod table;
mod view;

use crate::{Error, Measured, Standard, Standardized};
use nalgebra::DMatrixView;
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::Run;

/// The most paths for which Gram matrices are formed.
const MOST_GRAM_PATHS: usize = 800;
/// The most arithmetic operations for one signature kernel's Gram matrix.
const MOST_GRAM_COST: f64 = 5e9;
/// The operations for one pair of points, beside two for each channel.
const CELL_COST: usize = 30;

/// How the members embed paths. A permutation test has an exact level on either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Route {
    /// Most members give Gram matrices, at a cost that is quadratic in the data.
    Gram,
    /// Every member gives a row of features per path, which depends on that path alone.
    LinearTime,
}

impl Route {
    /// Gram matrices, if `paths` are few and short enough.
    pub fn affordable(paths: &Batch) -> Self {
        let cells = (paths.points() as f64).powi(2) / 2.0;
        let cost = cells * (CELL_COST + 2 * paths.channels()) as f64;
        if paths.len() <= MOST_GRAM_PATHS && cost <= MOST_GRAM_COST {
            Self::Gram
        } else {
            Self::LinearTime
        }
    }
}

/// One fitted kernel. It has a few weighted [`Part`]s, such as the levels of a signature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    /// Its name, such as `motifs`.
    pub name: String,
    /// What it sees, in a phrase.
    pub sees: String,
    /// The weight of each of its parts.
    pub weights: Vec<f64>,
    view: view::View,
    form: form::Form,
    route: Route,
    seed: u64,
}

/// Some paths, as one part of a member sees them.
#[derive(Clone, Copy, Debug)]
pub struct Part<'a> {
    /// Its weight in a fusion. One classical summary has about 1.
    pub weight: f64,
    /// Whether `matrix` is the paths' Gram matrix, and not a row of features for each.
    pub is_gram: bool,
    /// The values.
    pub matrix: DMatrixView<'a, f64>,
}

impl Member {
    pub(crate) fn fit_all(
        standard: &Standard,
        sample: &Standardized,
        route: Route,
        seed: u64,
    ) -> Result<Vec<Self>, Error> {
        let pooled = table::Pooled::new(standard, sample)?;
        let fit = |recipe: &table::Recipe| {
            let stand_in = recipe.linear_time.filter(|_| route == Route::LinearTime);
            let (view, form, weights) = stand_in.unwrap_or(recipe.gram)(&pooled)?;
            let name = recipe.name.into();
            let sees = recipe.sees.into();
            Ok(Self { name, sees, weights: weights.to_vec(), view, form, route, seed })
        };
        table::MEMBERS.iter().map(fit).collect()
    }

    /// Hands `visit` each of this member's parts on `paths`, which its own bank must have measured.
    pub fn embed<E: From<Error>>(
        &self,
        paths: &Measured,
        run: Run<'_>,
        visit: impl FnMut(Part<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.for_each_part(&paths.sample, run, visit)
    }
}
