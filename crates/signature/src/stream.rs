//! The signature of a path that arrives a point at a time.

use crate::{Error, Scheme, expect_channels};
use serde::{Deserialize, Serialize};
use sigmoments_run::{limits, require};
use sigmoments_tensor::{Scalar, Scalars, Shape, Tensor};

/// The signature of everything so far, or of the last few steps.
///
/// A window never divides out its oldest step, which would let rounding pile up and cannot forget
/// an outlier. It keeps the older steps as products instead, at three tensor products a point.
///
/// ```
/// use sigmoments_signature::{Scheme, SignatureStream};
///
/// let mut last_two = SignatureStream::sliding(Scheme::new(1, 2)?, 2)?;
/// for value in [0.0, 10.0, 11.0, 13.0] {
///     last_two.push(&[value])?;
/// }
/// assert_eq!(last_two.signature().as_slice(), [1.0, 3.0, 4.5]);
/// # Ok::<(), sigmoments_signature::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SignatureStream<T> {
    shape: Shape,
    /// A step's tensor is zero above the order, so only this much of it is stored.
    step_shape: Shape,
    window: Option<usize>,
    last_point: Option<Vec<T>>,
    /// For each older step of the window, newest first: the product from it up to `newer_steps`.
    older: Vec<Tensor<T>>,
    newer_steps: Vec<Vec<T>>,
    newer: Tensor<T>,
}

/// What a [`SignatureStream`] remembers, as plain data.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamMemory<T> {
    last_point: Option<Vec<T>>,
    older: Vec<Vec<T>>,
    newer_steps: Vec<Vec<T>>,
    newer: Vec<T>,
}

impl<T: Scalar> SignatureStream<T> {
    /// Follows the whole path, in constant memory.
    pub fn running(scheme: Scheme) -> Self {
        Self {
            shape: scheme.shape,
            step_shape: scheme.shape.truncated(scheme.order),
            window: None,
            last_point: None,
            older: Vec::new(),
            newer_steps: Vec::new(),
            newer: Tensor::one(scheme.shape),
        }
    }

    /// Follows the last `steps` steps.
    pub fn sliding(scheme: Scheme, steps: usize) -> Result<Self, Error> {
        require(steps >= 1, "the window", steps, "at least 1 step")?;
        let size = steps as f64 * scheme.shape.size() as f64;
        limits::fit::<T>(
            size,
            || format!("a window of {steps} steps"),
            "shorten it or lower the depth",
        )?;
        Ok(Self { window: Some(steps), ..Self::running(scheme) })
    }

    /// Extends the path to `point`.
    pub fn push(&mut self, point: &[T]) -> Result<(), Error> {
        expect_channels(self.shape.channels(), point.len())?;
        let Some(previous) = self.last_point.replace(point.to_vec()) else { return Ok(()) };
        let mut step = Vec::with_capacity(self.step_shape.size());
        step.push(T::one());
        step.extend(point.iter().zip(previous).map(|(to, from)| to.clone() - from));
        for level in 2..=self.step_shape.depth() {
            for word in self.shape.level(level - 1) {
                let factor = step[word].clone() * T::ratio(1, level);
                self.shape
                    .level(1)
                    .for_each(|letter| step.push(factor.clone() * step[letter].clone()));
            }
        }
        self.shape.append(Scalars::default(), self.newer.as_mut_slice(), &step);
        let Some(window) = self.window else { return Ok(()) };

        self.newer_steps.push(step);
        if self.older.len() + self.newer_steps.len() > window {
            if self.older.is_empty() {
                self.retire_newer_steps()?;
            }
            self.older.pop();
        }
        Ok(())
    }

    fn retire_newer_steps(&mut self) -> Result<(), Error> {
        while let Some(mut product) = self.newer_steps.pop() {
            product.resize(self.shape.size(), T::zero());
            if let Some(later) = self.older.last() {
                self.shape.append(Scalars::default(), &mut product, later.as_slice());
            }
            self.older.push(Tensor::new(self.shape, product)?);
        }
        self.newer = Tensor::one(self.shape);
        Ok(())
    }

    /// All that the stream remembers, for [`restore`](Self::restore).
    pub fn memory(&self) -> StreamMemory<T> {
        StreamMemory {
            last_point: self.last_point.clone(),
            older: self.older.iter().map(|product| product.as_slice().to_vec()).collect(),
            newer_steps: self.newer_steps.clone(),
            newer: self.newer.as_slice().to_vec(),
        }
    }

    /// Goes on from where a stream with the same scheme and window was.
    pub fn restore(&mut self, memory: StreamMemory<T>) -> Result<(), Error> {
        memory
            .last_point
            .iter()
            .try_for_each(|point| expect_channels(self.shape.channels(), point.len()))?;
        let older = memory.older.into_iter().map(|product| Tensor::new(self.shape, product));
        self.older = older.collect::<Result<_, _>>()?;
        self.newer = Tensor::new(self.shape, memory.newer)?;
        self.last_point = memory.last_point;
        self.newer_steps = memory.newer_steps;
        Ok(())
    }

    /// The signature of the path, or of its window. Before any step it is 1.
    pub fn signature(&self) -> Tensor<T> {
        let Some(mut product) = self.older.last().cloned() else { return self.newer.clone() };
        self.shape.append(Scalars::default(), product.as_mut_slice(), self.newer.as_slice());
        product
    }
}
