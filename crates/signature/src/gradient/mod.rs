//! Gradients of a batch's signatures.

mod bundle;
mod rowwise;

pub(crate) use bundle::Bundle;
pub(crate) use rowwise::{Reversal, RowAdjoint, finite, from_steps, reverse_paths, reverse_rows};

use crate::route::FEWEST_CUT_STEPS;
use crate::scheme::slices;
use crate::step::Reverser;
use crate::{Error, Scheme, expect_channels, expect_length};
use sigmoments_normalization::Normalization;
use sigmoments_path::{Batch, Coordinate};
use sigmoments_run::Run;
use sigmoments_simd::{Level, Real};
use sigmoments_tensor::Arithmetic;

/// About how many checkpointed coefficients a lane holds. A longer path is cut into stretches.
const CHECKPOINTED: usize = 1 << 19;
/// A stretch has at least this many checkpoints, since joining it costs as much as several steps.
const FEWEST_CHECKPOINTS: usize = 32;

impl Scheme {
    /// The gradient of ⟨`cotangents`, signatures⟩ by the paths.
    ///
    /// `cotangents` are laid out as the rows of [`signatures_into`](Self::signatures_into) with this
    /// `normalization`, and the result as [`Batch::values`].
    ///
    /// ```
    /// use sigmoments_path::Batch;
    /// use sigmoments_signature::Scheme;
    ///
    /// // In one channel, level 2 is half the square of the total increment.
    /// let path = Batch::from_paths(1, [[0.0, 5.0, 3.0]])?;
    /// let gradient = Scheme::new(1, 2)?.gradient(&path, None, &[0., 0., 1.], Default::default())?;
    /// assert_eq!(gradient, [-3.0, 0.0, 3.0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn gradient<T: Real>(
        self,
        batch: &Batch<T>,
        normalization: Option<&Normalization>,
        cotangents: &[T],
        run: Run<'_>,
    ) -> Result<Vec<T>, Error> {
        let size = self.shape.size();
        expect_channels(self.shape.channels(), batch.channels())?;
        expect_length(batch.len() * size, cotangents.len())?;
        let Some(normalization) = normalization else {
            return from_steps(batch, |out| {
                self.reverse_slices(&slices(batch), cotangents, out, run)
            });
        };
        let (shrunk, shrinks) = self.shrunk(batch)?;
        let signatures = self.signatures(&shrunk, run)?;
        let levels: Vec<_> =
            (0..=self.shape.depth()).map(|level| self.shape.level(level)).collect();
        let mut cotangents = cotangents.to_vec();
        run.fill_rows("normalizing", &mut cotangents, size, 20.0 * size as f64, |path, row| {
            normalization
                .pull_back(shrinks[path], &levels, signatures.row(path), row)
                .map_err(Error::from)
        })?;
        let mut gradient = self.gradient(&shrunk, None, &cotangents, run)?;
        for (path, &shrink) in shrinks.iter().enumerate().filter(|(_, shrink)| **shrink != 1.0) {
            let points = batch.points_of(path);
            let own = &mut gradient[points.start * batch.channels()..points.end * batch.channels()];
            own.iter_mut().for_each(|value| *value = T::of(value.widen() * shrink));
        }
        Ok(gradient)
    }

    /// Like [`reverse_paths`], but few paths or long ones are first cut into stretches.
    pub(crate) fn reverse_slices<T: Real>(
        self,
        paths: &[&[T]],
        cotangents: &[T],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let channels = self.shape.channels();
        let checkpoints = (CHECKPOINTED / self.shallower().shape.size()).max(FEWEST_CHECKPOINTS);
        let for_lanes = self.stretch_length(out.len() / channels, Level::current().width::<T>());
        let stretch = for_lanes.min(checkpoints * self.checkpoint_spacing());
        let longest_uncut = (2 * stretch).max(FEWEST_CUT_STEPS);
        if paths.iter().all(|path| path.len() <= (longest_uncut + 1) * channels) {
            return reverse_paths(&self, paths, cotangents, out, run);
        }
        let mut end = 0;
        let bundles =
            paths.iter().zip(cotangents.chunks(self.shape.size())).map(|(&points, cotangents)| {
                let steps = points.len() / channels - 1;
                let cuts: Vec<usize> = (0..steps.max(1)).step_by(stretch).chain([steps]).collect();
                end += points.len();
                let windows = vec![[0, cuts.len() - 1]];
                Bundle { points, offset: end - points.len(), cuts, windows, cotangents }
            });
        self.reverse_bundles(bundles, out, run)
    }
}

impl RowAdjoint for Scheme {
    type Room<A: Arithmetic> = Reverser<A>;

    fn padding(&self) -> usize {
        self.shape.channels()
    }

    fn cost(&self) -> f64 {
        (3 * self.shape.size() / self.shape.channels() + 10) as f64
    }

    fn room_size(&self, longest: usize) -> usize {
        let checkpoints = longest / self.shape.channels() / self.checkpoint_spacing() + 2;
        checkpoints * self.shallower().shape.size()
    }

    #[inline(always)]
    fn room<A: Arithmetic>(&self, ring: A, longest: usize) -> Reverser<A> {
        Reverser::new(ring, *self, longest / self.shape.channels() - 1)
    }

    #[inline(always)]
    fn reverse<A: Arithmetic>(
        &self,
        _: A,
        room: &mut Reverser<A>,
        row: &[A::Value],
        cotangent: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        room.reverse(row, cotangent, out);
    }
}
