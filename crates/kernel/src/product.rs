//! The inner products of the rows of two tables, on lane vectors.
//!
//! A general matrix product would pack a table again for every panel, and would know nothing of
//! symmetry. Here the first table is packed once, and half of a symmetric product is a copy.

use crate::Error;
use crate::layout::{Layout, zeros};
use nalgebra::DMatrix;
use sigmoments_run::Run;
use sigmoments_simd::{Arithmetic, Buffer, Isa, Lanes, Level, Number, Real, Task};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A tile is this many vectors of rows by this many columns, which fills the registers of AVX2.
const VECTORS: usize = 2;
const COLUMNS: usize = 6;
/// How many panels share out evenly among a few threads.
const ENOUGH_PANELS: usize = 8;

/// The inner products of the `features` of `tables`: one table per sample, with rows of `width`.
pub(crate) fn inner_products<T: Real>(
    layout: Layout,
    tables: &[&[T]],
    width: usize,
    features: Range<usize>,
    run: Run<'_>,
) -> Result<DMatrix<T>, Error> {
    let [x, y] = [0, tables.len() - 1].map(|sample| {
        tables[sample].chunks_exact(width).map(|row| &row[features.clone()]).collect::<Vec<_>>()
    });
    let mut matrix = zeros::<T>(x.len(), layout.shape().1);
    let level = Level::current();
    if let Layout::Diagonal(_) | Layout::Matched(_) = layout {
        for (path, (value, (x, y))) in matrix.iter_mut().zip(x.into_iter().zip(y)).enumerate() {
            *value = x.iter().zip(y).map(|(&a, &b)| a * b).sum();
            if !value.is_finite() {
                return Err(Error::NotFinite(path, layout.columns().start + path));
            }
        }
        return Ok(matrix);
    }

    let height = x.len();
    let rows = VECTORS * level.width::<T>();
    let pack = |strip: usize| {
        Ok::<_, Error>(level.run(Pack(&x[strip * rows..height.min((strip + 1) * rows)])))
    };
    let strips =
        run.map("Gram matrix", height.div_ceil(rows), (4 * rows * features.len()) as f64, pack)?;

    // A panel is whole tiles both ways, and its features stay in the second-level cache. Wide ones
    // read the strips less often, but too few of them would leave a thread idle.
    let wide = COLUMNS * rows;
    let breadth = if y.len() >= ENOUGH_PANELS * wide { wide } else { wide / 2 };
    let mut panels: Vec<_> = y
        .chunks(breadth)
        .map(|factors| Panel {
            strips: &strips,
            factors,
            columns: Vec::new(),
            mirrored: Vec::new(),
        })
        .collect();
    for (index, column) in matrix.as_mut_slice().chunks_mut(height).enumerate() {
        let top = if layout == Layout::Within(height) { index / breadth * breadth } else { 0 };
        let (upper, lower) = column.split_at_mut(top);
        panels
            .iter_mut()
            .zip(upper.chunks_mut(breadth))
            .for_each(|(panel, part)| panel.mirrored.push(part));
        panels[index / breadth].columns.push(lower);
        panels[index / breadth].strips = &strips[top / rows..];
    }
    let stage = run.stage("Gram matrix", panels.len());
    let cost = layout.total(|_| 1.0) * features.len() as f64;
    let all_finite = AtomicBool::new(true);
    stage.share(cost, panels.into_iter(), <()>::default, |(), panel| {
        all_finite.fetch_and(level.run(panel), Relaxed);
        stage.advance(1)
    })?;
    if !all_finite.into_inner() {
        let index = matrix.iter().take_while(|value| value.is_finite()).count();
        return Err(Error::NotFinite(index % height, layout.columns().start + index / height));
    }
    Ok(matrix)
}

/// Lays the rows of one strip out (feature, row). Missing rows hold zeros or copies.
struct Pack<'a, T>(&'a [&'a [T]]);

impl<T: Real> Task<T> for Pack<'_, T> {
    type Output = Buffer<T>;

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, T>) -> Buffer<T> {
        let width = lanes.width();
        let mut strip = Buffer::default();
        strip.zeroed(self.0[0].len() * VECTORS * width);
        for (index, rows) in self.0.chunks(width).enumerate() {
            let features = strip.chunks_exact_mut(VECTORS * width);
            lanes.gather(rows, 0, features.map(|vectors| &mut vectors[index * width..][..width]));
        }
        strip
    }
}

/// One thread's task: the products of some strips with a few rows of the second table.
struct Panel<'a, T> {
    strips: &'a [Buffer<T>],
    factors: &'a [&'a [T]],
    /// Each factor's column of the matrix, from the first strip down.
    columns: Vec<&'a mut [T]>,
    /// In a symmetric matrix, the factors' rows in each column after their own.
    mirrored: Vec<&'a mut [T]>,
}

impl<T: Real> Task<T> for Panel<'_, T> {
    /// Whether all the products are finite.
    type Output = bool;

    #[inline(always)]
    fn run<S: Isa>(mut self, lanes: Lanes<S, T>) -> bool {
        let rows = VECTORS * lanes.width();
        let features = self.factors[0].len();
        let mut groups = Vec::new();
        for factors in self.factors.chunks(COLUMNS) {
            let factor = |i: usize| factors[i.min(factors.len() - 1)];
            let factors: [_; COLUMNS] = std::array::from_fn(factor);
            groups.extend((0..features).map(|feature| factors.map(|factor| factor[feature])));
        }
        let mut block = vec![T::zero(); self.factors.len().next_multiple_of(COLUMNS) * rows];
        let mut mirrored = self.mirrored.chunks_mut(rows);
        let mut all_finite = true;
        for (index, strip) in self.strips.iter().enumerate() {
            for (group, tile) in groups.chunks(features).zip(block.chunks_mut(COLUMNS * rows)) {
                multiply(lanes, strip, group, tile);
            }
            all_finite = block.iter().fold(all_finite, |all, value| all & value.is_finite());
            for (column, sums) in self.columns.iter_mut().zip(block.chunks_exact(rows)) {
                column[index * rows..].iter_mut().zip(sums).for_each(|(out, &sum)| *out = sum);
            }
            if index * rows >= self.factors.len() {
                for (row, part) in mirrored.next().into_iter().flatten().enumerate() {
                    part.iter_mut()
                        .zip(block.chunks_exact(rows))
                        .for_each(|(out, sums)| *out = sums[row]);
                }
            }
        }
        all_finite
    }
}

/// Writes the products of a strip with a group of columns to `tile`, laid out (column, row).
#[inline(always)]
fn multiply<S: Isa, T: Real>(
    lanes: Lanes<S, T>,
    strip: &[T],
    group: &[[T; COLUMNS]],
    tile: &mut [T],
) {
    lanes.apart(
        #[inline(always)]
        |lanes| {
            let rows = VECTORS * lanes.width();
            let mut sums = [lanes.zero().repeat(); COLUMNS];
            for (x, y) in strip.chunks_exact(rows).zip(group) {
                let x = lanes.load_many::<VECTORS>(x);
                for i in 0..COLUMNS {
                    sums[i] = x.mul_add(lanes.splat(y[i]).repeat(), sums[i]);
                }
            }
            for i in 0..COLUMNS {
                sums[i].store(&mut tile[i * rows..]);
            }
        },
    );
}
