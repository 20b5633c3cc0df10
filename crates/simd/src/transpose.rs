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
    pub fn gather<'a>(
        self,
        rows: &[&[T]],
        period: usize,
        mut vectors: impl ExactSizeIterator<Item = &'a mut [T]>,
    ) {
        let width = self.width();
        let shortest = rows.iter().fold(vectors.len(), |least, row| row.len().min(least));
        for index in 0..shortest / width {
            let mut square = [self.zero(); WIDEST];
            for lane in 0..width {
                square[lane] = self.load(&rows[lane.min(rows.len() - 1)][index * width..]);
            }
            for vector in &self.transposed(square)[..width] {
                vector.store(vectors.next().unwrap_or_default());
            }
        }
        let mut positions = [shortest / width * width; WIDEST];
        for vector in vectors {
            for ((out, row), position) in vector.iter_mut().zip(rows).zip(&mut positions) {
                *position -= if *position == row.len() { period } else { 0 };
                *out = row[*position];
                *position += 1;
            }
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
