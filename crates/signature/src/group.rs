//! One thread's share of a batch: from rows of points to lanes, through the steps, and back.

use crate::evenness::Evenness;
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

type KeepGoing<'a> = &'a dyn Fn() -> Result<(), sigmoments_run::Error>;

/// Some items, longest first, and the places for their results.
pub(crate) struct Group<'a, 'out, T> {
    pub scheme: Scheme,
    /// The length of the stems.
    pub stem: usize,
    /// Given if it pays to get most words by shuffles, on the paths where those are accurate.
    pub shuffles: Option<&'a Shuffles>,
    /// The ranges of a lane's coefficients. Each item has a place for each.
    pub parts: &'a [Range<usize>],
    pub items: &'a [Item<'a, T>],
    pub places: &'a mut [&'out mut [T]],
    pub keep_going: KeepGoing<'a>,
}

impl<T: Real> Task<T> for Group<'_, '_, T> {
    type Output = Result<(), Error>;

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) -> Self::Output {
        let shape = self.scheme.shape;
        let width = lanes.width();
        let steps_of = |item: &Item<'_, T>| item.points.len() / shape.channels() - 1;
        let stepper = Stepper::new(lanes, self.scheme, self.stem, steps_of(&self.items[0]));
        let mut walker = Walker {
            lanes,
            channels: shape.channels(),
            block: vec![lanes.zero(); (stepper.capacity() + 1) * shape.channels()],
            stepper,
            rows: Vec::new(),
            evenness: None,
            keep_going: self.keep_going,
        };
        let mut coefficients = vec![lanes.zero(); self.parts[self.parts.len() - 1].end];
        let mut later = Vec::new();
        // The paths of a batch tend to be alike, so the last ones tell what to try first.
        let mut shuffles = self.shuffles;
        let all_places = self.places.chunks_mut(width * self.parts.len());
        for (items, places) in self.items.chunks(width).zip(all_places) {
            let steps = steps_of(&items[0]);
            loop {
                if self.shuffles.is_some() {
                    walker.evenness = Some(Evenness::new(lanes, shape.channels(), steps));
                }
                let pieces = if shuffles.is_some() { Shuffles::pieces(shape) } else { 1 };
                later.resize(if pieces > 1 { coefficients.len() } else { 0 }, lanes.zero());
                for piece in 0..pieces {
                    let own_steps = piece * steps / pieces..(piece + 1) * steps / pieces;
                    let signature = if piece == 0 { &mut coefficients } else { &mut later };
                    walker.walk(items, own_steps, shuffles, signature)?;
                    if piece > 0 {
                        lanes.apart(
                            #[inline(always)]
                            |lanes| shape.append(lanes, &mut coefficients, &later),
                        );
                    }
                }
                let Some(evenness) = &walker.evenness else { break };
                let was_plain = shuffles.is_none();
                let is_even = evenness.allows_shuffles(shape, &coefficients);
                shuffles = self.shuffles.filter(|_| is_even);
                if was_plain || is_even {
                    break;
                }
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

/// Takes a vector's worth of items through their steps.
struct Walker<'a, S: Isa, T: Real> {
    lanes: Lanes<S, T>,
    channels: usize,
    stepper: Stepper<Lanes<S, T>>,
    /// A block of points, laid out (point, channel).
    block: Vec<Vector<S, T>>,
    /// Each lane's points, from the block on.
    rows: Vec<&'a [T]>,
    evenness: Option<Evenness<S, T>>,
    keep_going: KeepGoing<'a>,
}

impl<'a, S: Isa, T: Real> Walker<'a, S, T> {
    /// Writes the signature over `steps`, with most words by `shuffles` if those are given.
    #[inline(always)]
    fn walk(
        &mut self,
        items: &[Item<'a, T>],
        steps: Range<usize>,
        shuffles: Option<&Shuffles>,
        signature: &mut [Vector<S, T>],
    ) -> Result<(), Error> {
        let Self { lanes, channels, .. } = *self;
        self.stepper.take_only_lowest_first(shuffles.is_some());
        signature.fill(lanes.zero());
        signature[0] = lanes.one();
        for first in steps.clone().step_by(self.stepper.capacity()) {
            let count = self.stepper.capacity().min(steps.end - first);
            // A path that has ended stands still, which changes nothing.
            let onward = |item: &Item<'a, T>| {
                &item.points[(first * channels).min(item.points.len() - channels)..]
            };
            self.rows.clear();
            self.rows.extend(items.iter().map(onward));
            let points = &mut self.block[..(count + 1) * channels];
            lanes.gather(&self.rows, channels, points.iter_mut().map(Vector::as_mut_slice));
            if let Some(evenness) = &mut self.evenness {
                evenness.watch(points, first);
            }
            load_steps(&mut self.stepper, points, channels, items);
            self.stepper.advance(count, signature);
            if first > steps.start {
                (self.keep_going)()?;
            }
        }
        if let Some(shuffles) = shuffles {
            lanes.apart(
                #[inline(always)]
                |lanes| shuffles.complete(lanes, signature),
            );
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
