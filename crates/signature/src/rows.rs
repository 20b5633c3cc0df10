//! The result of a batch.

use crate::Error;
use sigmoments_run::limits;
use sigmoments_simd::Real;

/// A table with a row per path, stored row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Rows<T> {
    pub(crate) values: Vec<T>,
    width: usize,
}

impl<T: Real> Rows<T> {
    /// The number of values in `count` rows of `width`, if that is within the memory limit.
    pub fn size(count: usize, width: usize) -> Result<usize, Error> {
        let what = || format!("{count} signatures of {width} numbers");
        Ok(limits::fit::<T>(
            count as f64 * width as f64,
            what,
            "lower the depth or take fewer paths at a time",
        )?)
    }

    pub(crate) fn filled(
        count: usize,
        width: usize,
        fill: impl FnOnce(&mut [T]) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut values = vec![T::zero(); Self::size(count, width)?];
        fill(&mut values)?;
        Ok(Self { values, width })
    }

    /// The number of rows, and of values in a row.
    pub fn shape(&self) -> [usize; 2] {
        [self.values.len() / self.width, self.width]
    }

    /// The row at `index`, which must be below the number of rows.
    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.width..][..self.width]
    }

    /// The rows in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, T> {
        self.values.chunks_exact(self.width)
    }

    /// All values.
    pub fn as_slice(&self) -> &[T] {
        &self.values
    }

    /// All values, without a copy.
    pub fn into_vec(self) -> Vec<T> {
        self.values
    }

    /// The mean row. Of signatures, that is the sample's expected signature.
    pub fn mean(&self) -> Vec<f64> {
        let count = self.shape()[0] as f64;
        let mut mean = vec![0.0; self.width];
        for row in self.iter() {
            mean.iter_mut().zip(row).for_each(|(sum, &value)| *sum += value.into() / count);
        }
        mean
    }
}
