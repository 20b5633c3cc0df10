//! Kernels on states of any type.

use crate::lift::{Grid, Source, point_at};
use crate::{Error, Lift, Liftable, Span};
use sigmoments_simd::Level;
use std::ops::Range;

/// A positive definite kernel on any type. A sample is then a `Vec<Vec<State>>`.
///
/// ```
/// struct SameLetter;
///
/// impl sigmoments_state::StateKernel for SameLetter {
///     type State = char;
///     fn between(&self, a: &char, b: &char) -> f64 {
///         f64::from(a == b)
///     }
/// }
/// ```
pub trait StateKernel: Sync {
    /// What a sequence is made of.
    type State: Sync;
    /// κ(a, b).
    fn between(&self, a: &Self::State, b: &Self::State) -> f64;
}

impl<K: StateKernel> Liftable<Vec<Vec<K::State>>> for K {
    fn lift<'a>(
        &'a self,
        samples: &[&'a Vec<Vec<K::State>>],
        basepoint: bool,
    ) -> Result<Lift<'a, f64>, Error> {
        let paths: Vec<&[K::State]> =
            samples.iter().flat_map(|sample| sample.iter().map(Vec::as_slice)).collect();
        if let Some(path) = paths.iter().position(|path| path.is_empty()) {
            return Err(sigmoments_path::Error::EmptyPath { path }.into());
        }
        let radius =
            |path: &&[K::State]| path.iter().map(|x| self.between(x, x).sqrt()).fold(0.0, f64::max);
        Ok(Lift {
            steps: paths.iter().map(|path| path.len() - 1 + usize::from(basepoint)).collect(),
            radii: paths.iter().map(radius).collect(),
            basepoint,
            cell_cost: 100.0,
            peak: 0.0,
            linear: None,
            source: Box::new(Sequences { kernel: self, paths, basepoint }),
        })
    }
}

struct Sequences<'a, K: StateKernel> {
    kernel: &'a K,
    paths: Vec<&'a [K::State]>,
    basepoint: bool,
}

impl<K: StateKernel> Source<f64> for Sequences<'_, K> {
    fn grid(&self, _: Level) -> Box<dyn Grid<f64> + '_> {
        Box::new(GeneralGrid { sequences: self, columns: Vec::new() })
    }
}

struct GeneralGrid<'a, K: StateKernel> {
    sequences: &'a Sequences<'a, K>,
    /// Laid out (column, lane).
    columns: Vec<&'a K::State>,
}

impl<'a, K: StateKernel> GeneralGrid<'a, K> {
    fn state(&self, span: &Span, offset: usize) -> &'a K::State {
        let path = self.sequences.paths[span.path];
        &path[point_at(span, offset, self.sequences.basepoint, path.len())]
    }
}

impl<K: StateKernel> Grid<f64> for GeneralGrid<'_, K> {
    fn set_columns(&mut self, spans: &[Span], points: Range<usize>) {
        let places = points.flat_map(|offset| spans.iter().map(move |span| (span, offset)));
        self.columns = places.map(|(span, offset)| self.state(span, offset)).collect();
    }

    fn fill(&mut self, spans: &[Span], points: Range<usize>, out: &mut [f64], _: &mut [f64]) {
        for (offset, row) in points.zip(out.chunks_exact_mut(self.columns.len())) {
            for ((value, column), span) in
                row.iter_mut().zip(&self.columns).zip(spans.iter().cycle())
            {
                *value = self.sequences.kernel.between(self.state(span, offset), column);
            }
        }
    }
}
