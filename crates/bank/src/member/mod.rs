//! The bank's kernels.

mod form;
mod lens;
mod table;
mod view;

use crate::{Error, Measured, Standard, Standardized};
use form::{Form, Reading};
use lens::Lenses;
use nalgebra::{DMatrix, DMatrixView};
use serde::{Deserialize, Serialize};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use view::View;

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
    /// For few but long paths: members give Gram matrices on coarsened paths, and otherwise features.
    Mixed,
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
        } else if paths.len() <= lens::MOST_PATHS {
            Self::Mixed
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
    view: View,
    form: Form,
    /// The same at other scales.
    #[serde(default)]
    further: Vec<(View, Form)>,
    #[serde(default)]
    lenses: Lenses,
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
        let mut members = Vec::new();
        for recipe in table::MEMBERS {
            let route = match route {
                Route::Mixed if recipe.is_coarse => Route::Gram,
                Route::Mixed => Route::LinearTime,
                either => either,
            };
            let stand_in = recipe.linear_time.filter(|_| route == Route::LinearTime);
            let (mut scales, weights) = stand_in.unwrap_or(recipe.gram)(&pooled)?;
            if scales.is_empty() {
                continue;
            }
            let (view, form) = scales.remove(0);
            members.push(Self {
                name: recipe.name.into(),
                sees: recipe.sees.into(),
                weights: weights.to_vec(),
                view,
                form,
                further: scales,
                lenses: if sample.paths.len() <= lens::MOST_PATHS {
                    recipe.lenses
                } else {
                    Lenses::NONE
                },
                route,
                seed,
            });
        }
        Ok(members)
    }

    /// Hands `visit` each of this member's parts on `paths`, which its own bank must have measured.
    pub fn embed<E: From<Error>>(
        &self,
        paths: &Measured,
        run: Run<'_>,
        mut visit: impl FnMut(Part<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let reading = |view, form| Reading {
            view,
            form,
            route: self.route,
            weights: &self.weights,
            seed: self.seed,
        };
        let further = self.further.iter().map(|(view, form)| (view, *form));
        let mut scales = [(&self.view, self.form)].into_iter().chain(further);
        // Only a lens needs the scales together. Apart, one scale's features are in memory at a time.
        if self.further.is_empty() || self.lenses == Lenses::NONE {
            let share = ((1 + self.further.len()) as f64).recip();
            let mut visit = |part: Part<'_>| visit(Part { weight: share * part.weight, ..part });
            return scales.try_for_each(|(view, form)| {
                reading(view, form).for_each_part(&paths.sample, run, &mut visit)
            });
        }
        let mut sums: Vec<(bool, DMatrix<f64>)> = Vec::new();
        for (view, form) in scales {
            let mut index = 0;
            reading(view, form).for_each_part(&paths.sample, run, |part| {
                match sums.get_mut(index) {
                    None => sums.push((part.is_gram, part.matrix.into())),
                    Some((true, gram)) => *gram += part.matrix,
                    Some((false, features)) => features.extend(part.matrix.column_iter()),
                }
                index += 1;
                Ok::<_, Error>(())
            })?;
        }
        let mut parts = sums.iter().zip(&self.weights);
        parts.try_for_each(|((is_gram, matrix), &weight)| {
            visit(Part { weight, is_gram: *is_gram, matrix: matrix.as_view() })
        })
    }

    /// Like [`embed`](Self::embed) for the pooled sample of a test, and then the parts in which each
    /// path is seen against the others: whitened, or by its neighbours.
    pub fn embed_pooled<E: From<Error>>(
        &self,
        paths: &Measured,
        run: Run<'_>,
        mut visit: impl FnMut(Part<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.lenses == Lenses::NONE || paths.count() > lens::MOST_PATHS {
            return self.embed(paths, run, visit);
        }
        let mut sum = DMatrix::zeros(paths.count(), paths.count());
        let mut index = 0;
        self.embed(paths, run, |part| {
            if self.form.is_seen_through_lenses(index) {
                sum += lens::levelled(part);
            }
            index += 1;
            visit(part)
        })?;
        self.lenses.for_each(&sum, visit)
    }
}
