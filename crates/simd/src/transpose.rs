//! Between rows of floats and vectors that have a lane for each row.

use crate::{Isa, Lanes, Real, Vector};
use fearless_simd::SimdBase;
use sigmoments_tensor::Arithmetic;

/// The most lanes in any vector.
const WIDEST: usize = 16;

impl<S: Isa, T: Real> Lanes<S, T> {
    /// Copies `rows[i]` to lane `i` of `vectors`. A short row goes on by repeating its last `period`
    /// values, and lanes without a row hold anything finite.
    #[inline(always)]
    pub fn gather(self, rows: &[&[T]], period: usize, vectors: &mut [Vector<S, T>]) {
        let width = self.width();
        let shortest = rows.iter().fold(vectors.len(), |least, row| row.len().min(least));
        let (squares, rest) = vectors.split_at_mut(shortest / width * width);
        for (index, out) in squares.chunks_exact_mut(width).enumerate() {
            let mut square = [self.zero(); WIDEST];
            for lane in 0..width {
                square[lane] = self.load(&rows[lane.min(rows.len() - 1)][index * width..]);
            }
            out.copy_from_slice(&self.transposed(square)[..width]);
        }
        for (lane, row) in (0..width).zip(rows) {
            let values =
                row[squares.len()..].iter().chain(row[row.len() - period..].iter().cycle());
            rest.iter_mut().zip(values).for_each(|(out, &value)| out.as_mut_slice()[lane] = value);
        }
    }

    /// Copies lane `i` of `vectors` to `rows[i · stride]`, as far as each row reaches.
    #[inline(always)]
    pub fn scatter(self, vectors: &[Vector<S, T>], rows: &mut [&mut [T]], stride: usize) {
        let width = self.width();
        let lengths = rows.iter().step_by(stride).take(width).map(|row| row.len());
        let (squares, rest) =
            vectors.split_at(lengths.fold(vectors.len(), usize::min) / width * width);
        for (index, vectors) in squares.chunks_exact(width).enumerate() {
            let mut square = [self.zero(); WIDEST];
            square[..width].copy_from_slice(vectors);
            let square = self.transposed(square);
            for (lane, vector) in square[..width].iter().enumerate() {
                if let Some(row) = rows.get_mut(lane * stride) {
                    vector.store(&mut row[index * width..]);
                }
            }
        }
        for (lane, row) in (0..width).zip(rows.iter_mut().step_by(stride)) {
            let values = row[squares.len()..].iter_mut();
            values.zip(rest).for_each(|(value, vector)| *value = vector.as_slice()[lane]);
        }
    }

    /// Transposes the first [`width`](Self::width) vectors, by riffling their two halves in turn.
    #[inline(always)]
    fn transposed(self, mut square: [Vector<S, T>; WIDEST]) -> [Vector<S, T>; WIDEST] {
        let half = self.width() / 2;
        for _ in 0..self.width().ilog2() {
            let before = square;
            for i in 0..half {
                (square[2 * i].0[0], square[2 * i + 1].0[0]) =
                    before[i].0[0].interleave(before[half + i].0[0]);
            }
        }
        square
    }
}
