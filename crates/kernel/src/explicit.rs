//! Gram matrices from explicit features.

use crate::layout::{Layout, zeros};
use crate::path_kernel::normalized_range;
use crate::{Error, Pairs, PathKernel};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn};
use sigmoments_normalization::Normalization;
use sigmoments_run::Run;
use sigmoments_signature::RoughPath;
use sigmoments_simd::Real;
use std::ops::Range;

/// The inner products of the `columns` of `tables`: one table per sample, with rows of `width`.
pub(crate) fn inner_products<T: Real>(
    layout: Layout,
    tables: &[&[T]],
    width: usize,
    columns: Range<usize>,
    run: Run<'_>,
) -> Result<DMatrix<T>, Error> {
    let ((height, breadth), size) = (layout.shape(), columns.len());
    let (x, y) = (&tables[0][columns.start..], &tables[tables.len() - 1][columns.start..]);
    let mut matrix = zeros::<T>(height, breadth);
    let symmetric = layout == Layout::Within(height);
    // Narrow panels waste less of a symmetric product; wide ones pack the other factor less often.
    let panel = (breadth / 8).clamp(48, 256).next_multiple_of(8);
    let stage = run.stage("Gram matrix", breadth);
    let panels = matrix.as_mut_slice().chunks_mut(panel * height).enumerate();
    stage.share(
        layout.total(|_| 1.0) * size as f64,
        panels,
        <()>::default,
        |(), (index, out)| {
            let (first, count) = (index * panel, out.len() / height);
            let top = if symmetric { first } else { 0 };
            if layout == Layout::Diagonal(height) {
                for (value, row) in out.iter_mut().zip(x.chunks(width)) {
                    *value = row[..size].iter().map(|&feature| feature * feature).sum();
                }
            } else {
                let view = |values, shape: [usize; 2], strides: [usize; 2]| {
                    DMatrixView::<T, Dyn, Dyn>::from_slice_with_strides(
                        values, shape[0], shape[1], strides[0], strides[1],
                    )
                };
                let left = view(&x[top * width..], [height - top, size], [width, 1]);
                let right = view(&y[first * width..], [size, count], [1, width]);
                multiply(
                    left,
                    right,
                    DMatrixViewMut::from_slice(out, height, count).rows_mut(top, height - top),
                );
            }
            for (offset, column) in out.chunks(height).enumerate() {
                if !column[top..].iter().fold(true, |all, value| all & value.is_finite()) {
                    let row = column.iter().take_while(|value| value.is_finite()).count();
                    let other = if layout == Layout::Diagonal(height) {
                        row
                    } else {
                        layout.columns().start + first + offset
                    };
                    return Err(Error::NotFinite(row, other));
                }
            }
            Ok(stage.advance(count)?)
        },
    )?;
    if symmetric {
        mirror(matrix.as_mut_slice(), height);
    }
    Ok(matrix)
}

/// `out = left · right`. nalgebra keeps its fast kernel for sides above 5, and its fallback expects
/// contiguous columns, which `left` does not have.
fn multiply<T: Real>(
    left: DMatrixView<'_, T, Dyn, Dyn>,
    right: DMatrixView<'_, T, Dyn, Dyn>,
    mut out: DMatrixViewMut<'_, T>,
) {
    if left.nrows().min(left.ncols()).min(right.ncols()) > 5 {
        return out.gemm(T::one(), &left, &right, T::zero());
    }
    for (j, column) in right.column_iter().enumerate() {
        left.row_iter().enumerate().for_each(|(i, row)| out[(i, j)] = row.tr_dot(&column));
    }
}

/// Copies the lower triangle to the upper, in bands that keep both in cache.
fn mirror<T: Copy>(square: &mut [T], side: usize) {
    const BAND: usize = 16;
    for first in (0..side).step_by(BAND) {
        for column in first..side {
            for row in first..column.min(first + BAND) {
                square[column * side + row] = square[row * side + column];
            }
        }
    }
}

/// The signature kernel of [`RoughPath`]s, through their Euler schemes (Proposition G.3).
#[derive(Clone, Debug)]
pub struct RoughKernel {
    /// The depth of the signatures.
    pub depth: usize,
    /// Their normalization, if any.
    pub normalization: Option<Normalization>,
}

impl PathKernel<Vec<RoughPath>> for RoughKernel {
    fn evaluate(
        &self,
        pairs: Pairs<'_, Vec<RoughPath>>,
        run: Run<'_>,
    ) -> Result<DMatrix<f64>, Error> {
        let (layout, samples) = (Layout::of(pairs, 1)?, pairs.samples());
        let [first, last] =
            [0, samples.len() - 1].map(|sample| samples[sample][0].shape().channels());
        if first != last {
            return Err(sigmoments_path::Error::Channels(first, last).into());
        }
        let signatures = samples.iter().map(|paths| {
            RoughPath::signatures(paths, self.depth, self.normalization.as_ref(), run)
        });
        let signatures = signatures.collect::<Result<Vec<_>, _>>()?;
        let (tables, width): (Vec<_>, _) =
            (signatures.iter().map(|rows| rows.as_slice()).collect(), signatures[0].shape()[1]);
        inner_products(layout, &tables, width, 0..width, run)
    }

    fn range(&self) -> Option<[f64; 2]> {
        normalized_range(self.normalization.as_ref())
    }
}
