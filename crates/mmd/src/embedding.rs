//! The pooled sample, as a kernel sees it.

use crate::{Design, Error};
use nalgebra::{DMatrix, DMatrixView};

/// The pooled sample in a kernel's feature space. The first sample's items come first.
#[derive(Clone, Copy, Debug)]
pub enum Embedding<'a> {
    /// The symmetric matrix of the kernel on all pairs.
    Gram(DMatrixView<'a, f64>),
    /// A row of features per item. Time and memory are then linear in the number of items.
    Features(DMatrixView<'a, f64>),
}

impl<'a> Embedding<'a> {
    pub(crate) fn matrix(self) -> DMatrixView<'a, f64> {
        let (Self::Gram(matrix) | Self::Features(matrix)) = self;
        matrix
    }

    /// Checks the shape and that all values are finite.
    pub(crate) fn check(self, items: usize) -> Result<(), Error> {
        let (matrix, (rows, columns)) = (self.matrix(), self.matrix().shape());
        if rows != items || (matches!(self, Self::Gram(_)) && columns != items) {
            return Err(Error::Shape { rows, columns, items });
        }
        for (column, values) in matrix.column_iter().enumerate() {
            if !values.as_slice().iter().fold(true, |all, value| all & value.is_finite()) {
                let row = values.iter().take_while(|value| value.is_finite()).count();
                return Err(Error::NotFinite { row, column, value: values[row] });
            }
        }
        Ok(())
    }

    /// The matrix of the means of the design's units, unless those are single items.
    pub(crate) fn unit_means(self, design: &Design) -> Option<DMatrix<f64>> {
        let units = design.ranges()?;
        let means = |matrix: DMatrixView<'_, f64>| {
            DMatrix::from_fn(units.len(), matrix.ncols(), |unit, column| {
                matrix.view_range(units[unit].clone(), column).mean()
            })
        };
        Some(match self {
            Self::Features(features) => means(features),
            Self::Gram(gram) => means(means(gram).transpose().as_view()),
        })
    }

    /// For each item, its mean similarity to the other items of the first sample, less that to the
    /// second's. The most positive are typical of the first sample, the most negative of the second.
    pub fn witness(self, first: usize) -> Result<Vec<f64>, Error> {
        let items = self.matrix().nrows();
        Design::independent(first, items.saturating_sub(first))?;
        self.check(items)?;
        let sides =
            DMatrix::from_fn(items, 2, |item, side| f64::from((item < first) == (side == 0)));
        let (sums, own): (DMatrix<f64>, Vec<f64>) = match self {
            Self::Gram(gram) => (gram * sides, gram.diagonal().data.into()),
            Self::Features(features) => (
                features * features.tr_mul(&sides),
                features.row_iter().map(|row| row.norm_squared()).collect(),
            ),
        };
        let mean = |item: usize, side: usize, size: usize| {
            let inside = f64::from((item < first) == (side == 0));
            (sums[(item, side)] - inside * own[item]) / (size as f64 - inside)
        };
        Ok((0..items).map(|item| mean(item, 0, first) - mean(item, 1, items - first)).collect())
    }
}
