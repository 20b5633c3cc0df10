//! Gradients through the transforms. Each function here is the adjoint of one of them.

use crate::{Batch, Coordinate, Error, Rebase, Scales, Transforms};

impl Transforms {
    /// Turns a gradient by the values of [`apply`](Self::apply)'s result into one by the values of
    /// `batch`. Times are constants, and the scales of `standardize` are not.
    pub fn pull_back<T: Coordinate>(
        &self,
        batch: &Batch<T>,
        mut gradient: Vec<T>,
    ) -> Result<Vec<T>, Error> {
        let length = |own: usize| {
            usize::from(self.basepoint) + if self.lead_lag { 2 * own - 1 } else { own }
        };
        let points = batch.lengths().map(length).sum::<usize>();
        let channels = self.channels(batch.channels());
        if gradient.len() != points * channels {
            return Err(Error::Shape { values: gradient.len(), points, channels });
        }
        if (points, channels) != (batch.points(), batch.channels()) {
            gradient = self.sum_over_copies(batch, &gradient);
        }
        if self.standardize {
            let rebased =
                self.rebase.map_or_else(|| Ok(batch.clone()), |how| batch.rebased(how))?;
            through_scales(&rebased, &mut gradient)?;
        }
        if let Some(how) = self.rebase {
            through_rebase(batch, how, &mut gradient);
        }
        Ok(gradient)
    }

    /// Lead-lag and lags only copy points, and time and the basepoint only add constants.
    fn sum_over_copies<T: Coordinate>(&self, batch: &Batch<T>, gradient: &[T]) -> Vec<T> {
        let channels = batch.channels();
        let mut sums = vec![T::zero(); batch.values().len()];
        let mut points = gradient.chunks_exact(self.channels(channels));
        for path in 0..batch.len() {
            let own = batch.points_of(path);
            let last = if self.lead_lag { 2 * (own.len() - 1) } else { own.len() - 1 };
            let transformed = points.by_ref().skip(usize::from(self.basepoint)).take(last + 1);
            for (index, point) in transformed.enumerate() {
                let sources = (index..=index + self.lags).flat_map(|lagged| {
                    let held = lagged.min(last);
                    if self.lead_lag {
                        [Some(held.div_ceil(2)), Some(held / 2)]
                    } else {
                        [Some(held), None]
                    }
                });
                for (source, copy) in sources.flatten().zip(point.chunks_exact(channels)) {
                    let sums = &mut sums[(own.start + source) * channels..];
                    sums.iter_mut().zip(copy).for_each(|(sum, &term)| *sum = *sum + term);
                }
            }
        }
        sums
    }
}

/// With z the standardized values, the gradient g becomes (g − mean g − z · mean gz) / spread.
fn through_scales<T: Coordinate>(batch: &Batch<T>, gradient: &mut [T]) -> Result<(), Error> {
    let scales = Scales::fit(batch);
    let standardized = scales.apply(batch)?;
    let count = batch.points() as f64;
    for (channel, &spread) in scales.spreads.iter().enumerate() {
        let places = (channel..gradient.len()).step_by(batch.channels());
        let z = |place: usize| standardized.values()[place].widen();
        let mean = places.clone().map(|place| gradient[place].widen()).sum::<f64>() / count;
        let along = places.clone().map(|place| gradient[place].widen() * z(place)).sum::<f64>();
        for place in places {
            let centred = gradient[place].widen() - mean - z(place) * along / count;
            gradient[place] = T::of(if spread > 0.0 { centred / spread } else { 0.0 });
        }
    }
    Ok(())
}

fn through_rebase<T: Coordinate>(batch: &Batch<T>, how: Rebase, mut gradient: &mut [T]) {
    for path in batch.iter() {
        let own = gradient.split_off_mut(..path.values().len()).unwrap_or_default();
        let (of_start, of_later) = own.split_at_mut(path.channels());
        // The rebased start is a constant.
        of_start.fill(T::zero());
        for (of_point, point) in of_later.chunks_mut(path.channels()).zip(path.points().skip(1)) {
            for (channel, &start) in path.point(0).iter().enumerate() {
                let mut of_base = of_point[channel];
                if how == Rebase::Divide {
                    of_point[channel] = of_point[channel] / start;
                    of_base = of_point[channel] * point[channel] / start;
                }
                of_start[channel] = of_start[channel] - of_base;
            }
        }
    }
}
