//! The level-N scheme at depth M.

use crate::step::Stepper;
use crate::{Error, Rows, expect_channels, expect_length, expect_points};
use sigmoments_normalization::{Normalization, shrink_for};
use sigmoments_path::{Batch, Coordinate, Path};
use sigmoments_run::{Run, require_count};
use sigmoments_simd::Real;
use sigmoments_tensor::{Scalar, Scalars, Shape, Tensor};

/// Which signature to take: the channels, the depth M and the order N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scheme {
    pub(crate) shape: Shape,
    pub(crate) order: usize,
}

impl From<Shape> for Scheme {
    fn from(shape: Shape) -> Self {
        Self { shape, order: shape.depth() }
    }
}

impl Scheme {
    /// The signature of piecewise-linear paths, for which the order equals the depth.
    pub fn new(channels: usize, depth: usize) -> Result<Self, Error> {
        Ok(Shape::new(channels, depth)?.into())
    }

    /// The Euler scheme of a lower `order`. Order 1 is the paper's discrete signature, which sees
    /// how a path is sampled.
    pub fn with_order(self, order: usize) -> Result<Self, Error> {
        require_count("the order", order, self.shape.depth())?;
        Ok(Self { order, ..self })
    }

    /// The shape of the signatures.
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// The signature of one path over any scalar. `points` is laid out (point, channel).
    ///
    /// Floats are faster through [`signatures`](Self::signatures), which also checks for overflow.
    pub fn signature<T: Scalar>(self, points: &[T]) -> Result<Tensor<T>, Error> {
        expect_points(points, self.shape.channels())?;
        let mut signature = Tensor::zero(self.shape);
        self.write_signature(points, signature.as_mut_slice());
        Ok(signature)
    }

    pub(crate) fn write_signature<T: Scalar>(self, points: &[T], signature: &mut [T]) {
        let channels = self.shape.channels();
        let steps = points.len() / channels - 1;
        signature.fill(T::zero());
        signature[0] = T::one();
        let mut stepper = Stepper::new(Scalars::<T>::default(), self, 0, steps);
        for first in (0..steps).step_by(stepper.capacity()) {
            let count = stepper.load(&points[first * channels..]);
            stepper.advance(count, signature);
        }
    }

    /// The signature of every path: a row of [`Shape::size`] numbers each, the leading 1 included.
    pub fn signatures<T: Real>(self, batch: &Batch<T>, run: Run<'_>) -> Result<Rows<T>, Error> {
        Rows::filled(batch.len(), self.shape.size(), |out| {
            self.signatures_into(batch, None, out, run)
        })
    }

    /// Λ of every path's signature, which is finite for any finite path.
    pub fn normalized_signatures<T: Real>(
        self,
        batch: &Batch<T>,
        normalization: &Normalization,
        run: Run<'_>,
    ) -> Result<Rows<T>, Error> {
        Rows::filled(batch.len(), self.shape.size(), |out| {
            self.signatures_into(batch, Some(normalization), out, run)
        })
    }

    /// Writes the signatures, normalized or not, to the caller's memory, row after row.
    pub fn signatures_into<T: Real>(
        self,
        batch: &Batch<T>,
        normalization: Option<&Normalization>,
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        expect_channels(self.shape.channels(), batch.channels())?;
        expect_length(batch.len() * self.shape.size(), out.len())?;
        let Some(normalization) = normalization else {
            return self.of_slices(&slices(batch), out, run);
        };
        let (shrunk, shrinks) = self.shrunk(batch)?;
        self.of_slices(&slices(&shrunk), out, run)?;
        let size = self.shape.size();
        run.fill_rows("normalizing", out, size, 20.0 * size as f64, |path, row| {
            Ok(normalization.apply_after(shrinks[path], self.shape, row)?)
        })
    }

    /// The paths at a size whose signatures do not overflow, and the factor on each.
    pub(crate) fn shrunk<T: Real>(self, batch: &Batch<T>) -> Result<(Batch<T>, Vec<f64>), Error> {
        let shrinks: Vec<f64> =
            batch.iter().map(|path| shrink_for::<T>(radius(path), self.shape.depth())).collect();
        if shrinks.iter().all(|&shrink| shrink == 1.0) {
            return Ok((batch.clone(), shrinks));
        }
        let shrunk = batch.iter().zip(&shrinks).map(|(path, &shrink)| {
            path.values().iter().map(|&value| T::of(value.widen() * shrink)).collect::<Vec<T>>()
        });
        Ok((Batch::from_paths(batch.channels(), shrunk)?, shrinks))
    }

    /// The same scheme without its top level, which is all that a gradient needs of a signature.
    pub(crate) fn shallower(self) -> Self {
        let shape = self.shape.truncated((self.shape.depth() - 1).max(1));
        Self { shape, order: self.order.min(shape.depth()) }
    }

    /// The normalized signatures of sequences of any states, lifted by an explicit feature map
    /// (Definition 5.12). The map gives one number per channel of this scheme.
    ///
    /// ```
    /// use sigmoments_signature::Scheme;
    ///
    /// let vowel_or_not = |letter: &u8| if b"aeiou".contains(letter) { [1., 0.] } else { [0., 1.] };
    /// let words: [&[u8]; 2] = [b"path", b"area"];
    /// let lifted = Scheme::new(2, 2)?.lifted(&words, vowel_or_not, &Default::default(), Default::default())?;
    /// assert_eq!(lifted.shape(), [2, 7]);
    /// # Ok::<(), sigmoments_signature::Error>(())
    /// ```
    pub fn lifted<State, Features: AsRef<[f64]>>(
        self,
        sequences: &[impl AsRef<[State]>],
        feature_map: impl Fn(&State) -> Features,
        normalization: &Normalization,
        run: Run<'_>,
    ) -> Result<Rows<f64>, Error> {
        let mut values = Vec::new();
        for features in sequences.iter().flat_map(|sequence| sequence.as_ref()).map(feature_map) {
            expect_channels(self.shape.channels(), features.as_ref().len())?;
            values.extend_from_slice(features.as_ref());
        }
        let lengths = sequences.iter().map(|sequence| sequence.as_ref().len());
        self.normalized_signatures(
            &Batch::new(values, self.shape.channels(), lengths)?,
            normalization,
            run,
        )
    }
}

pub(crate) fn slices<T: Real>(batch: &Batch<T>) -> Vec<&[T]> {
    batch.iter().map(|path| path.values()).collect()
}

/// The furthest that any channel strays from its start.
fn radius<T: Real>(path: Path<'_, T>) -> f64 {
    let offsets = path.points().flat_map(|point| point.iter().zip(path.point(0)));
    offsets.fold(0.0, |most, (&value, &start)| (value.widen() - start.widen()).abs().max(most))
}
