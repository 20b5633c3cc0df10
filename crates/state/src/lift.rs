//! The boundary between state kernels and the recursions.

use crate::pack::Points;
use crate::{Argument, Error};
use sigmoments_path::Batch;
use sigmoments_simd::{Level, Real};
use std::ops::Range;

/// A sample that a kernel can be evaluated on: a [`Batch`], or a `Vec` of anything.
pub trait Paths: Sync {
    /// The float type in which kernels on this sample are computed.
    type Real: Real;
    /// The number of paths.
    fn count(&self) -> usize;
}

impl<T: Real> Paths for Batch<T> {
    type Real = T;
    fn count(&self) -> usize {
        self.len()
    }
}

impl<Item: Sync> Paths for Vec<Item> {
    type Real = f64;
    fn count(&self) -> usize {
        self.len()
    }
}

/// A state kernel that applies to samples of type `P`. Every
/// [`VectorKernel`](crate::VectorKernel) and [`StateKernel`](crate::StateKernel) is one.
pub trait Liftable<P: Paths>: Sync {
    /// The paths of `samples`, numbered straight through, in this kernel's feature space. With
    /// `basepoint`, each first comes from the origin of that space, where κ = 0.
    fn lift<'a>(&'a self, samples: &[&'a P], basepoint: bool) -> Result<Lift<'a, P::Real>, Error>;
}

/// What one lane reads: a path from one of its steps onward, scaled in feature space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The path's number.
    pub path: usize,
    /// The first step.
    pub first: usize,
    /// The factor on every increment.
    pub scale: f64,
}

/// Evaluates κ between the points of paths, a pair of paths to a lane.
///
/// Points past a path's end repeat its last. That adds zero increments, so padding is exact.
pub(crate) trait Grid<T> {
    /// Chooses the columns: `points`, counted from each lane's span.
    fn set_columns(&mut self, spans: &[Span], points: Range<usize>);
    /// Writes κ of the rows' `points` against the columns, laid out (row, column, lane).
    /// There is an even number of rows, and a multiple of four columns. Unless `slopes` is empty,
    /// it receives the derivative of each value by the formula's argument.
    fn fill(&mut self, spans: &[Span], points: Range<usize>, out: &mut [T], slopes: &mut [T]);
}

/// A kernel with its paths, from which each thread takes a grid.
pub(crate) trait Source<T>: Sync {
    fn grid(&self, level: Level) -> Box<dyn Grid<T> + '_>;
    /// The points and what the kernel takes of them, if the states are vectors.
    fn vectors(&self) -> Option<(&Points<'_, T>, Argument)> {
        None
    }
}

/// Paths seen through a state kernel, with the kernel's type erased.
pub struct Lift<'a, T> {
    pub(crate) steps: Vec<usize>,
    pub(crate) radii: Vec<f64>,
    pub(crate) basepoint: bool,
    pub(crate) cell_cost: f64,
    /// κ(x, x) of a kernel of distance, and otherwise 0.
    pub(crate) peak: f64,
    pub(crate) linear: Option<Vec<Batch<T>>>,
    pub(crate) source: Box<dyn Source<T> + 'a>,
}

impl<T> Lift<'_, T> {
    /// Each path's number of steps, the one from the basepoint included.
    pub fn steps(&self) -> &[usize] {
        &self.steps
    }

    /// For each path, about how far it strays from its start in feature space.
    pub fn radii(&self) -> &[f64] {
        &self.radii
    }

    /// About how many arithmetic operations one inner product of increments takes.
    pub fn cell_cost(&self) -> f64 {
        self.cell_cost
    }

    /// Under the linear kernel, the samples themselves, basepoint included. Their signatures can
    /// then be taken explicitly.
    pub fn linear(&self) -> Option<&[Batch<T>]> {
        self.linear.as_deref()
    }
}

/// The point of a path that is read at `offset` from the start of `span`. The basepoint, whose
/// values are overwritten, reads the first point.
#[inline(always)]
pub(crate) fn point_at(span: &Span, offset: usize, basepoint: bool, points: usize) -> usize {
    (span.first + offset).saturating_sub(usize::from(basepoint)).min(points - 1)
}
