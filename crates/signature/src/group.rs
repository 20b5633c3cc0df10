//! One thread's share of a batch: from rows of points to lanes, through the steps, and back.

use crate::shuffles::Shuffles;
use crate::step::Stepper;
use crate::{Error, Scheme};
use sigmoments_simd::{Arithmetic, Isa, Lanes, Real, Task, Vector};
use std::ops::Range;

/// What one lane computes.
#[derive(Clone, Copy)]
pub(crate) struct Item<'a, T> {
    pub path: usize,
    pub points: &'a [T],
    /// The stem's place among the words of its length.
    pub stem: usize,
}

/// Some items, longest first, and the places for their results.
pub(crate) struct Group<'a, 'out, T> {
    pub scheme: Scheme,
    /// The length of the stems.
    pub stem: usize,
    /// Given if only the words that begin with their lowest letter are to take the steps.
    pub shuffles: Option<&'a Shuffles>,
    /// The ranges of a lane's coefficients. Each item has a place for each.
    pub parts: &'a [Range<usize>],
    pub items: &'a [Item<'a, T>],
    pub places: &'a mut [&'out mut [T]],
    pub keep_going: &'a dyn Fn() -> Result<(), sigmoments_run::Error>,
}

impl<T: Real> Task<T> for Group<'_, '_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) -> Self::Output {
        let (channels, width) = (self.scheme.shape.channels(), lanes.width());
        let steps_of = |item: &Item<'_, T>| item.points.len() / channels - 1;
        let mut stepper = Stepper::new(lanes, self.scheme, self.stem, steps_of(&self.items[0]));
        if self.shuffles.is_some() {
            stepper.take_only_lowest_first();
        }
        let mut block = vec![lanes.zero(); (stepper.capacity() + 1) * channels];
        let mut coefficients = vec![lanes.zero(); self.parts[self.parts.len() - 1].end];
        let mut rows = Vec::new();
        for (items, places) in
            self.items.chunks(width).zip(self.places.chunks_mut(width * self.parts.len()))
        {
            coefficients.fill(lanes.zero());
            coefficients[0] = lanes.one();
            let steps = steps_of(&items[0]);
            for first in (0..steps).step_by(stepper.capacity()) {
                let count = stepper.capacity().min(steps - first);
                // A path that has ended stands still, which changes nothing.
                rows.clear();
                rows.extend(items.iter().map(|item| {
                    &item.points[(first * channels).min(item.points.len() - channels)..]
                }));
                let points = &mut block[..(count + 1) * channels];
                lanes.gather(&rows, channels, points.iter_mut().map(Vector::as_mut_slice));
                load_steps(&mut stepper, points, channels, items);
                stepper.advance(count, &mut coefficients);
                if first > 0 {
                    (self.keep_going)()?;
                }
            }
            if let Some(shuffles) = self.shuffles {
                lanes.apart(
                    #[inline(always)]
                    |lanes| shuffles.complete(lanes, &mut coefficients),
                );
            }
            if let Some(lane) =
                lanes.first_not_finite(&coefficients).filter(|&lane| lane < items.len())
            {
                return Err(Error::Overflow { path: items[lane].path });
            }
            for (index, part) in self.parts.iter().enumerate() {
                lanes.scatter(&coefficients[part.clone()], &mut places[index..], self.parts.len());
            }
        }
        Ok(())
    }
}

/// Fills the stepper's block with the steps between `points`.
#[inline(always)]
fn load_steps<S: Isa, T: Real>(
    stepper: &mut Stepper<Lanes<S, T>>,
    points: &[Vector<S, T>],
    channels: usize,
    items: &[Item<'_, T>],
) {
    let pairs = points.chunks_exact(channels).zip(points[channels..].chunks_exact(channels));
    for (step, (from, to)) in stepper.steps_mut().zip(pairs) {
        for (delta, (&from, &to)) in step.iter_mut().zip(from.iter().zip(to)) {
            *delta = to - from;
        }
    }
    let stem = stepper.stem();
    for (lane, item) in items.iter().enumerate().filter(|_| stem > 0) {
        let mut letters = item.stem;
        for position in (0..stem).rev() {
            for step in stepper.steps_mut() {
                let delta = step[letters % channels].as_slice()[lane];
                step[channels + position].as_mut_slice()[lane] = delta;
            }
            letters /= channels;
        }
    }
}
