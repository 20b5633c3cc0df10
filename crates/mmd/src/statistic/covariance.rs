//! Statistics of dependence between two sets of features of the same items.
//!
//! Here a unit's class is the unit whose second features it is given. So each unit must be a class
//! of its own, as under [`Labels::covariate`](crate::Labels::covariate).

use super::ROUNDING;
use crate::{Embedding, Error, Null, Splits};
use nalgebra::{DMatrix, DMatrixView};
use sigmoments_run::{Run, limits, require};

impl Splits {
    /// The squared covariance of each column of `first` with each of `second`, under every split.
    /// The columns of `first` change fastest. Their [sum](Null::plus) is the Hilbert–Schmidt
    /// independence criterion.
    pub fn covariances(
        &self,
        [first, second]: [DMatrixView<'_, f64>; 2],
        run: Run<'_>,
    ) -> Result<Vec<Null>, Error> {
        let [first, second] = [self.centred(first)?, self.centred(second)?];
        let pairs = first.nrows() * second.nrows();
        let size = pairs as f64 * self.count() as f64;
        limits::fit::<f64>(
            size,
            || format!("{size} permuted statistics"),
            "use fewer permutations",
        )?;
        let first_by_unit = first.transpose();
        let cost = (pairs * first.ncols()) as f64;
        let products = self
            .map_classes(cost, run, |partners| second.select_columns(partners) * &first_by_unit)?;
        let of_pair = |pair: usize| {
            let [a, b] = [pair % first.nrows(), pair / first.nrows()];
            let bound = first.row(a).norm_squared() * second.row(b).norm_squared();
            let values = products.iter().map(|product| product[(b, a)].powi(2)).collect();
            Ok(Null::new(values, ROUNDING * bound)?.under(self))
        };
        (0..pairs).map(of_pair).collect()
    }

    /// The squared sum of the covariances between like columns of `first` and `second`, such as two
    /// paths' steps at the same times, under every split.
    pub fn matched_covariance(
        &self,
        [first, second]: [DMatrixView<'_, f64>; 2],
        run: Run<'_>,
    ) -> Result<Null, Error> {
        let columns = first.ncols();
        require(second.ncols() == columns, "the number of columns", second.ncols(), columns)?;
        let [first, second] = [self.centred(first)?, self.centred(second)?];
        let values = self.map_classes(2.0 * first.len() as f64, run, |partners| {
            let products = first.column_iter().zip(partners);
            products.map(|(own, &partner)| own.dot(&second.column(partner))).sum::<f64>().powi(2)
        })?;
        let bound = first.norm_squared() * second.norm_squared();
        Ok(Null::new(values, ROUNDING * bound)?.under(self))
    }

    /// The units' features less their mean, with a column for each unit.
    fn centred(&self, features: DMatrixView<'_, f64>) -> Result<DMatrix<f64>, Error> {
        let labels = self.design().labels();
        let classes = labels.contrasts[0].len();
        require(classes == labels.units(), "the number of classes", classes, "one for each unit")?;
        let embedding = Embedding::Features(features);
        embedding.check(self.design().items())?;
        let mut units = embedding.of_units(self.design()).unwrap_or_else(|| features.into());
        units.column_iter_mut().for_each(|mut column| column.add_scalar_mut(-column.mean()));
        Ok(units.transpose())
    }
}
