//! The signature of one path followed by another, from the two signatures.

use crate::gradient::finite;
use crate::{Error, Scheme, expect_length};
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_tensor::Scalars;

impl Scheme {
    /// Writes Chen's product of each row of `first` with the same row of `second` to `out`.
    pub fn join_into<T: Real>(
        self,
        [first, second]: [&[T]; 2],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        self.expect_rows([first, second, out])?;
        let size = self.shape.size();
        run.fill_rows("joining", out, size, (size * self.shape.depth()) as f64, |path, row| {
            row.copy_from_slice(&first[path * size..][..size]);
            self.shape.append(Scalars::default(), row, &second[path * size..][..size]);
            row.iter().all(|value| value.is_finite()).then_some(()).ok_or(Error::Overflow { path })
        })
    }

    /// The gradients of ⟨`cotangents`, the rows of [`join_into`](Self::join_into)⟩ by both factors.
    pub fn join_gradient<T: Real>(
        self,
        [first, second]: [&[T]; 2],
        cotangents: &[T],
        run: Run<'_>,
    ) -> Result<[Vec<T>; 2], Error> {
        self.expect_rows([first, second, cotangents])?;
        let size = self.shape.size();
        let mut of_first = vec![T::zero(); first.len()];
        let mut of_second = of_first.clone();
        let rows = of_first.chunks_mut(size).zip(of_second.chunks_mut(size)).enumerate();
        let stage = run.stage("gradients", rows.len());
        let cost = (2 * first.len() * self.shape.depth()) as f64;
        stage.share(cost, rows, <()>::default, |(), (path, sums)| {
            let [left, right, cotangent] =
                [first, second, cotangents].map(|rows| &rows[path * size..][..size]);
            self.shape.append_adjoint(Scalars::default(), [left, right], cotangent, sums.into());
            stage.advance(1)
        })?;
        Ok([finite(of_first)?, finite(of_second)?])
    }

    /// Checks that the tables hold equally many whole signatures.
    fn expect_rows<T>(self, tables: [&[T]; 3]) -> Result<(), Error> {
        let expected = tables[0].len().next_multiple_of(self.shape.size());
        tables.iter().try_for_each(|table| expect_length(expected, table.len()))
    }
}
