//! The pooled sample, as a kernel sees it.

use crate::{Design, Error};
use nalgebra::{DMatrix, DMatrixView};

/// The share of their size that may be left when values cancel which were computed apart.
const CANCELLED: f64 = 1e-10;

/// The pooled sample in a kernel's feature space.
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
        let matrix = self.matrix();
        let (rows, columns) = self.matrix().shape();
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

    /// The matrix of the design's units, each less the mean of its stratum. It is `None` where that
    /// is the items' own matrix.
    pub(crate) fn of_units(self, design: &Design) -> Option<DMatrix<f64>> {
        let is_stratified = design.strata().len() > 1;
        if design.members().is_none() && !is_stratified {
            return None;
        }
        let mean = |values: &[f64], rows: &[usize]| {
            rows.iter().map(|&row| values[row]).sum::<f64>() / rows.len() as f64
        };
        let reduce_rows = |matrix: DMatrixView<'_, f64>| {
            let mut reduced = Vec::with_capacity(design.labels().units() * matrix.ncols());
            for column in matrix.column_iter() {
                let start = reduced.len();
                match design.members() {
                    Some(units) => {
                        reduced.extend(units.iter().map(|items| mean(column.as_slice(), items)))
                    }
                    None => reduced.extend_from_slice(column.as_slice()),
                }
                let units = &mut reduced[start..];
                for stratum in design.strata().iter().filter(|_| is_stratified) {
                    let centre = mean(units, stratum);
                    stratum.iter().for_each(|&unit| units[unit] -= centre);
                }
            }
            DMatrix::from_vec(design.labels().units(), matrix.ncols(), reduced)
        };
        let mut reduced = match self {
            Self::Features(features) => reduce_rows(features),
            Self::Gram(gram) => reduce_rows(reduce_rows(gram).transpose().as_view()),
        };
        if is_stratified {
            // Where the units of each stratum are equal, as pairs may be, only rounding is left.
            for (mut own, given) in reduced.column_iter_mut().zip(self.rounding_by_column()) {
                own.apply(|value| *value *= f64::from(value.abs() > given));
            }
            if matches!(self, Self::Gram(_)) {
                reduced.fill_upper_triangle_with_lower_triangle();
            }
        }
        Some(reduced)
    }

    /// For each column, the size below which a difference of its values is rounding.
    fn rounding_by_column(self) -> Vec<f64> {
        let matrix = self.matrix();
        match self {
            Self::Features(_) => matrix.column_iter().map(|own| CANCELLED * own.amax()).collect(),
            Self::Gram(_) => vec![CANCELLED * matrix.amax(); matrix.ncols()],
        }
    }

    /// For each item, its mean similarity to the other items `in_first`, less that to the rest. The
    /// most positive are typical of the first sample, and the most negative of the second.
    pub fn witness(self, in_first: &[bool]) -> Result<Vec<f64>, Error> {
        self.check(in_first.len())?;
        let sides = DMatrix::from_fn(in_first.len(), 2, |item, side| {
            f64::from(in_first[item] == (side == 0))
        });
        let sizes = sides.row_sum();
        let sums = match self {
            Self::Gram(gram) => gram * &sides,
            Self::Features(features) => features * features.tr_mul(&sides),
        };
        let mean = |item: usize, side: usize| {
            let with_itself = match self {
                Self::Gram(gram) => gram[(item, item)],
                Self::Features(features) => features.row(item).norm_squared(),
            };
            let is_inside = sides[(item, side)];
            (sums[(item, side)] - is_inside * with_itself) / (sizes[side] - is_inside).max(1.0)
        };
        Ok((0..in_first.len()).map(|item| mean(item, 0) - mean(item, 1)).collect())
    }
}
