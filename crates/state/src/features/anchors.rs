//! A kernel between points and a fixed set of vectors, on lane vectors.

use crate::{Argument, Error, Number, VectorKernel};
use nalgebra::DMatrix;
use sigmoments_run::{limits, require_count};
use sigmoments_simd::{Dual, Isa, Lanes, Level, Task, Vector};

/// How many registers of features are evaluated together.
const GROUP: usize = 8;
/// Rows of anchors are padded to this, which the widest group of registers divides.
const PADDING: usize = GROUP * 8;

/// Fixed vectors that points are compared with, one to a lane.
#[derive(Clone, Debug)]
pub(super) struct Anchors<K> {
    pub kernel: K,
    pub channels: usize,
    pub count: usize,
    /// A padded row of offsets to the kernel's argument, then one row for each channel.
    values: Vec<f64>,
}

impl<K> Anchors<K> {
    pub fn new(kernel: K, channels: usize, count: usize) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        let size = ((channels + 1) * count.next_multiple_of(PADDING)) as f64;
        let size = limits::fit::<f64>(
            size,
            || format!("{count} features of {channels} channels"),
            "lower the rank",
        )?;
        Ok(Self { kernel, channels, count, values: vec![0.0; size] })
    }

    pub fn set(&mut self, index: usize, vector: &[f64], offset: f64) {
        let column = self.values[index..].iter_mut().step_by(self.count.next_multiple_of(PADDING));
        column.zip([offset].iter().chain(vector)).for_each(|(place, &value)| *place = value);
    }
}

impl<K: VectorKernel> Anchors<K> {
    /// Writes κ of each point with each anchor.
    pub fn evaluate(&self, points: &[f64], out: &mut [f64]) {
        Level::current().run(Evaluate { kernel: &self.kernel, anchors: self, points, out });
    }

    /// What `kernel` makes of the same arguments, with a column for each point.
    pub fn table(&self, kernel: &impl VectorKernel, points: &[f64]) -> DMatrix<f64> {
        let mut table = DMatrix::zeros(self.count, points.len() / self.channels);
        Level::current().run(Evaluate { kernel, anchors: self, points, out: table.as_mut_slice() });
        table
    }

    /// The anchors, a column each.
    pub fn vectors(&self) -> DMatrix<f64> {
        let stride = self.count.next_multiple_of(PADDING);
        DMatrix::from_fn(self.channels, self.count, |c, i| self.values[(c + 1) * stride + i])
    }

    /// The adjoint of [`evaluate`](Self::evaluate).
    pub fn pull_back(&self, points: &[f64], cotangents: &[f64], out: &mut [f64]) {
        let mut weights = self.table(&Slope { kernel: &self.kernel, by_log: false }, points);
        weights.iter_mut().zip(cotangents).for_each(|(slope, cotangent)| *slope *= cotangent);
        out.copy_from_slice((self.vectors() * &weights).as_slice());
        if self.kernel.argument() == Argument::SquaredDistance {
            let both = out.chunks_exact_mut(self.channels).zip(points.chunks_exact(self.channels));
            for ((out, point), total) in both.zip(&weights.row_sum()) {
                out.iter_mut().zip(point).for_each(|(out, x)| *out = 2.0 * (total * x - *out));
            }
        }
    }
}

/// The derivative of a kernel's formula by its argument, or by the argument's logarithm.
pub(super) struct Slope<'a, K> {
    pub kernel: &'a K,
    pub by_log: bool,
}

impl<K: VectorKernel> VectorKernel for Slope<'_, K> {
    fn argument(&self) -> Argument {
        self.kernel.argument()
    }

    #[inline(always)]
    fn formula<N: Number>(&self, value: N) -> N {
        let slope = if self.by_log { value } else { value.constant(1.0) };
        self.kernel.formula(Dual { value, slope }).slope
    }
}

struct Evaluate<'a, F, K> {
    kernel: &'a F,
    anchors: &'a Anchors<K>,
    points: &'a [f64],
    out: &'a mut [f64],
}

impl<F: VectorKernel, K> Task<f64> for Evaluate<'_, F, K> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, f64>) {
        let &Anchors { channels, count, ref values, .. } = self.anchors;
        let kernel = self.kernel;
        let argument = kernel.argument();
        let group = GROUP * lanes.width();
        let stride = count.next_multiple_of(PADDING);
        let mut tail = [0.0; PADDING];
        for (point, out) in self.points.chunks_exact(channels).zip(self.out.chunks_exact_mut(count))
        {
            for (index, out) in out.chunks_mut(group).enumerate() {
                let mut sum: Vector<S, f64, GROUP> = lanes.load_many(&values[index * group..]);
                for (row, &x) in (1..).zip(point) {
                    sum = argument.accumulate(
                        lanes.splat(x).repeat(),
                        lanes.load_many(&values[row * stride + index * group..]),
                        sum,
                    );
                }
                let features = kernel.formula(sum);
                if out.len() == group {
                    features.store(out);
                } else {
                    features.store(&mut tail);
                    out.copy_from_slice(&tail[..out.len()]);
                }
            }
        }
    }
}
