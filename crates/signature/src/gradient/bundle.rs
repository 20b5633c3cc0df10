//! Gradients of windows that are products of shorter pieces.
//!
//! The windows of a bundle all reach one point, the *pivot*. Each is the product of what lies
//! between its start and the pivot, and between the pivot and its end. Those partial products are
//! shared, so the cost of a window does not grow with its length. A long path that is cut into
//! stretches is a bundle of one window.

use super::reverse_paths;
use crate::{Error, Rows, Scheme};
use sigmoments_run::Run;
use sigmoments_simd::Real;
use sigmoments_tensor::{Scalars, Shape};

/// About how many values are held at a time.
const HELD: usize = 1 << 22;

pub(crate) struct Bundle<'a, T> {
    /// The whole path, and the place of its first value in the gradient.
    pub points: &'a [T],
    pub offset: usize,
    /// The points at which one piece ends and the next begins.
    pub cuts: Vec<usize>,
    /// Each window's first and last cut. The first window ends at the pivot.
    pub windows: Vec<[usize; 2]>,
    /// A row for each window.
    pub cotangents: &'a [T],
}

impl Scheme {
    /// Adds the cotangents of the bundles' steps to `out`, as [`reverse_paths`] lays them out.
    pub(crate) fn reverse_bundles<'a, T: Real>(
        self,
        bundles: impl Iterator<Item = Bundle<'a, T>>,
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let mut round = Vec::new();
        let mut held = 0;
        let mut bundles = bundles.peekable();
        while let Some(bundle) = bundles.next() {
            let steps = bundle.cuts[bundle.cuts.len() - 1] - bundle.cuts[0];
            held += bundle.cuts.len() * self.shape.size() + steps * self.shape.channels();
            round.push(bundle);
            if held >= HELD || bundles.peek().is_none() {
                self.reverse_round(&std::mem::take(&mut round), out, run)?;
                held = 0;
            }
        }
        Ok(())
    }

    fn reverse_round<T: Real>(
        self,
        bundles: &[Bundle<'_, T>],
        out: &mut [T],
        run: Run<'_>,
    ) -> Result<(), Error> {
        let channels = self.shape.channels();
        let mut pieces = Vec::new();
        let mut offsets = Vec::new();
        for bundle in bundles {
            for cut in bundle.cuts.windows(2) {
                pieces.push(&bundle.points[cut[0] * channels..(cut[1] + 1) * channels]);
                offsets.push(bundle.offset + cut[0] * channels);
            }
        }
        let cotangents = if pieces.len() == bundles.len() {
            bundles.iter().map(|bundle| bundle.cotangents).collect::<Vec<_>>().concat()
        } else {
            self.cotangents_of_pieces(bundles, &pieces, run)?
        };
        let mut of_steps = vec![T::zero(); pieces.iter().map(|piece| piece.len()).sum()];
        reverse_paths(&self, &pieces, &cotangents, &mut of_steps, run)?;
        let mut terms = &of_steps[..];
        for (piece, offset) in pieces.iter().zip(offsets) {
            let own = terms.split_off(..piece.len()).unwrap_or_default();
            out[offset..].iter_mut().zip(own).for_each(|(sum, &term)| *sum += term);
        }
        Ok(())
    }

    fn cotangents_of_pieces<T: Real>(
        self,
        bundles: &[Bundle<'_, T>],
        pieces: &[&[T]],
        run: Run<'_>,
    ) -> Result<Vec<T>, Error> {
        let size = self.shape.size();
        let shallow = self.shallower().shape;
        let signatures = Rows::filled(pieces.len(), shallow.size(), |out| {
            self.shallower().of_slices(pieces, out, run)
        });
        // The number of a piece would mean nothing to the caller.
        let signatures = signatures.map_err(|error| match error {
            Error::Overflow { .. } => Error::Gradient,
            other => other,
        })?;
        let mut cotangents = vec![T::zero(); Rows::<T>::size(pieces.len(), size)?];
        let mut rest = (signatures.as_slice(), &mut cotangents[..]);
        let tasks = bundles.iter().map(|bundle| {
            let count = bundle.cuts.len() - 1;
            let own = rest.0.split_off(..count * shallow.size()).unwrap_or_default();
            (bundle, own, rest.1.split_off_mut(..count * size).unwrap_or_default())
        });
        let stage = run.stage("gradients", bundles.len());
        let cost = (4 * pieces.len() * size * self.shape.depth()) as f64;
        stage.share(cost, tasks, <()>::default, |(), (bundle, signatures, out)| {
            bundle.share_out(self.shape, shallow, signatures, out);
            stage.advance(1)
        })?;
        Ok(cotangents)
    }
}

impl<T: Real> Bundle<'_, T> {
    /// Writes each piece's cotangent, given the pieces' `signatures` of the `shallow` shape.
    fn share_out(&self, shape: Shape, shallow: Shape, signatures: &[T], out: &mut [T]) {
        let ring = Scalars::default();
        let size = shape.size();
        let pivot = self.windows[0][1];
        let pieces: Vec<&[T]> = signatures.chunks(shallow.size()).collect();
        let product = |left: &[T], right: &[T]| {
            let mut product = left.to_vec();
            shallow.append(ring, &mut product, right);
            product
        };
        // The signature between each cut and the pivot.
        let mut partial = vec![Vec::new(); self.cuts.len()];
        partial[pivot] = vec![T::zero(); shallow.size()];
        partial[pivot][0] = T::one();
        for cut in (0..pivot).rev() {
            partial[cut] = product(pieces[cut], &partial[cut + 1]);
        }
        for cut in pivot..pieces.len() {
            partial[cut + 1] = product(&partial[cut], pieces[cut]);
        }

        let mut of_partial = vec![T::zero(); self.cuts.len() * size];
        for (&[first, last], cotangent) in self.windows.iter().zip(self.cotangents.chunks(size)) {
            let (before, after) = of_partial.split_at_mut(last * size);
            let sums = [&mut before[first * size..], after];
            shape.append_adjoint(ring, [&partial[first], &partial[last]], cotangent, sums);
        }
        for cut in 0..pivot {
            let (own, next) = of_partial[cut * size..].split_at_mut(size);
            let sums = [&mut out[cut * size..], next];
            shape.append_adjoint(ring, [pieces[cut], &partial[cut + 1]], own, sums);
        }
        for cut in (pivot..pieces.len()).rev() {
            let (own, next) = of_partial[cut * size..].split_at_mut(size);
            let sums = [own, &mut out[cut * size..]];
            shape.append_adjoint(ring, [&partial[cut], pieces[cut]], &next[..size], sums);
        }
    }
}
