//! From a request for a matrix to lists of pairs that fill lanes well, and back.

use crate::{Error, Pairs};
use nalgebra::DMatrix;
use sigmoments_path::Coordinate;
use sigmoments_run::limits;
use sigmoments_simd::{Level, Real};
use sigmoments_state::Paths;
use std::ops::Range;

/// About how many pairs are listed at a time.
const PANEL: usize = 1 << 16;

/// Two paths, numbered straight through the samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Pair {
    pub x: usize,
    pub y: usize,
}

impl Pair {
    pub fn twice(path: usize) -> Self {
        Self { x: path, y: path }
    }
}

/// [`Pairs`], with only the samples' sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Layout {
    Within(usize),
    Between(usize, usize),
    Diagonal(usize),
    Matched(usize),
}

impl Layout {
    /// Refuses the request if that many `matrices` would be too large.
    pub fn of<P: Paths>(pairs: Pairs<'_, P>, matrices: usize) -> Result<Self, Error> {
        if pairs.samples().iter().any(|sample| sample.count() == 0) {
            return Err(sigmoments_path::Error::NoPaths.into());
        }
        let layout = match pairs {
            Pairs::Within(x) => Self::Within(x.count()),
            Pairs::Between(x, y) => Self::Between(x.count(), y.count()),
            Pairs::Diagonal(x) => Self::Diagonal(x.count()),
            Pairs::Matched(x, y) if x.count() == y.count() => Self::Matched(x.count()),
            Pairs::Matched(x, y) => return Err(Error::Unmatched(x.count(), y.count())),
        };
        let (rows, columns) = layout.shape();
        limits::fit::<P::Real>(
            rows as f64 * columns as f64 * matrices as f64,
            || format!("a Gram matrix of {rows} by {columns} paths"),
            "use the low-rank kernel's features, or the default test, which need no Gram matrix",
        )?;
        Ok(layout)
    }

    pub fn shape(self) -> (usize, usize) {
        match self {
            Self::Within(count) => (count, count),
            Self::Between(rows, columns) => (rows, columns),
            Self::Diagonal(count) | Self::Matched(count) => (count, 1),
        }
    }

    /// The numbers of the paths on the second side.
    pub fn columns(self) -> Range<usize> {
        match self {
            Self::Within(count) | Self::Diagonal(count) => 0..count,
            Self::Between(rows, columns) => rows..rows + columns,
            Self::Matched(count) => count..2 * count,
        }
    }

    pub fn paths(self) -> usize {
        self.columns().end
    }

    /// The sum of `weight(x) · weight(y)` over the pairs that are evaluated.
    pub fn total(self, weight: impl Fn(usize) -> f64) -> f64 {
        let sum = |paths: Range<usize>| paths.map(&weight).sum::<f64>();
        let squares = || self.columns().map(|path| weight(path).powi(2)).sum::<f64>();
        match self {
            Self::Within(count) => (sum(0..count).powi(2) + squares()) / 2.0,
            Self::Between(rows, _) => sum(0..rows) * sum(self.columns()),
            Self::Diagonal(_) => squares(),
            Self::Matched(count) => (0..count).map(|x| weight(x) * weight(count + x)).sum(),
        }
    }

    /// The cells in the grids of all the pairs, for paths of these `steps`.
    pub fn cells(self, steps: &[usize]) -> f64 {
        self.total(|path| steps[path] as f64)
    }

    /// The row and column of a pair's value.
    pub fn place(self, Pair { x, y }: Pair) -> (usize, usize) {
        match self {
            Self::Within(_) => (x, y),
            Self::Between(rows, _) => (x, y - rows),
            Self::Diagonal(_) | Self::Matched(_) => (x, 0),
        }
    }

    /// Fills `count` matrices from `evaluate`, which gives `count` values for each pair of a list.
    pub fn assemble<T: Real>(
        self,
        steps: &[usize],
        count: usize,
        mut evaluate: impl FnMut(&[Pair]) -> Result<Vec<f64>, Error>,
    ) -> Result<Vec<DMatrix<T>>, Error> {
        let (height, breadth) = self.shape();
        let mut matrices: Vec<_> = (0..count).map(|_| zeros(height, breadth)).collect();
        self.panels::<T>(steps, |pairs| self.store(pairs, &evaluate(pairs)?, &mut matrices))?;
        Ok(matrices)
    }

    /// Hands `visit` every pair once, a list at a time.
    ///
    /// Paths are taken longest first, so that neighbouring lanes end together. A run of pairs as
    /// long as a vector shares its row, and successive runs share their columns.
    pub fn panels<T: Real>(
        self,
        steps: &[usize],
        mut visit: impl FnMut(&[Pair]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let longest_first = |paths: Range<usize>| {
            let mut paths: Vec<usize> = paths.collect();
            paths.sort_by_key(|&path| std::cmp::Reverse(steps[path]));
            paths
        };
        let rows = longest_first(0..self.shape().0);
        let columns = longest_first(self.columns());
        let width = Level::current().width::<T>();
        let mut panel = Vec::new();
        let mut leftovers = Vec::new();
        for (index, group) in columns.chunks(width).enumerate() {
            let against = |rows: &[usize], pairs: &mut Vec<Pair>| {
                rows.iter().for_each(|&x| pairs.extend(group.iter().map(|&y| Pair { x, y })));
            };
            let whole_runs = if group.len() == width { &mut panel } else { &mut leftovers };
            match self {
                Self::Diagonal(_) => whole_runs.extend(group.iter().copied().map(Pair::twice)),
                Self::Matched(count) => {
                    whole_runs.extend(group.iter().map(|&y| Pair { x: y - count, y }))
                }
                Self::Between(..) => against(&rows, whole_runs),
                Self::Within(_) => {
                    against(&rows[..index * width], whole_runs);
                    for (place, &x) in group.iter().enumerate() {
                        leftovers.extend(group[place..].iter().map(|&y| Pair { x, y }));
                    }
                }
            }
            if panel.len() >= PANEL || (index + 1) * width >= columns.len() {
                panel.append(&mut leftovers);
                visit(&panel)?;
                panel.clear();
            }
        }
        Ok(())
    }

    fn store<T: Real>(
        self,
        pairs: &[Pair],
        values: &[f64],
        matrices: &mut [DMatrix<T>],
    ) -> Result<(), Error> {
        for (&Pair { x, y }, values) in pairs.iter().zip(values.chunks_exact(matrices.len())) {
            for (matrix, value) in matrices.iter_mut().zip(values.iter().map(|&value| T::of(value)))
            {
                if !value.is_finite() {
                    return Err(Error::NotFinite(x, y));
                }
                matrix[self.place(Pair { x, y })] = value;
                if let Self::Within(_) = self {
                    matrix[(y, x)] = value;
                }
            }
        }
        Ok(())
    }
}

/// Unlike `DMatrix::zeros`, this leaves the pages for the working threads to touch first.
pub(crate) fn zeros<T: Real>(rows: usize, columns: usize) -> DMatrix<T> {
    DMatrix::from_vec(rows, columns, vec![T::zero(); rows * columns])
}
