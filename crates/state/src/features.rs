//! Finite feature maps whose inner products approximate a state kernel.

use crate::{Argument, Error, Number, State, StateKernel, VectorKernel};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use sigmoments_path::Batch;
use sigmoments_run::{Stream, limits, require_count, stream};
use sigmoments_simd::{Isa, Lanes, Level, Task, Vector};

/// The most features, or landmarks, of a map.
const MOST_FEATURES: usize = 1 << 14;
/// How many registers of features are evaluated together.
const GROUP: usize = 8;
/// Rows of anchors are padded to this, which the widest group of registers divides.
const PADDING: usize = GROUP * 8;

/// An explicit map φ from vectors to vectors, with ⟨φ(x), φ(y)⟩ ≈ κ(x, y).
pub trait FeatureMap: Send + Sync {
    /// The number of channels of a point.
    fn channels(&self) -> usize;
    /// The number of features of a point.
    fn dimension(&self) -> usize;
    /// Writes the features of `points`, laid out (point, channel), to `out`, laid out (point, feature).
    fn apply(&self, points: &[f64], out: &mut [f64]);
}

/// Random Fourier features: a sine and a cosine for each frequency drawn from κ's spectrum.
#[derive(Clone, Debug)]
pub struct Fourier(Anchors<Cosine>);

#[derive(Clone, Debug)]
struct Cosine(f64);

impl VectorKernel for Cosine {
    fn argument(&self) -> Argument {
        Argument::InnerProduct
    }

    #[inline(always)]
    fn formula<N: Number>(&self, angle: N) -> N {
        angle.cos() * self.0
    }
}

impl Fourier {
    /// `dimension` features, rounded up to an even number, for a built-in kernel of distance.
    pub fn new(state: State, channels: usize, dimension: usize, seed: u64) -> Result<Self, Error> {
        state.check()?;
        require_count("the number of features", dimension, MOST_FEATURES)?;
        let pairs = dimension.div_ceil(2);
        let mut anchors = Anchors::new(Cosine((pairs as f64).sqrt().recip()), channels, 2 * pairs)?;
        for pair in 0..pairs {
            let mut stream = stream(seed, "frequencies", pair as u64);
            let spread = frequency_variance(state, &mut stream)?.sqrt();
            let frequency: Vec<f64> =
                (0..channels).map(|_| spread * stream.sample::<f64, _>(StandardNormal)).collect();
            anchors.set(2 * pair, &frequency, 0.0);
            anchors.set(2 * pair + 1, &frequency, -std::f64::consts::FRAC_PI_2);
        }
        Ok(Self(anchors))
    }
}

/// Each kernel of distance is a mixture of Gaussians. This draws one and gives its spectral variance.
fn frequency_variance(state: State, stream: &mut Stream) -> Result<f64, Error> {
    let mut unit_gamma =
        |shape: f64| Gamma::new(shape, shape.recip()).map_or(1.0, |law| stream.sample(law));
    Ok(match state {
        State::Gauss { gamma } => 2.0 * gamma,
        State::Laplace { gamma } => gamma / unit_gamma(0.5),
        State::Matern32 { gamma } => gamma / unit_gamma(1.5),
        State::Matern52 { gamma } => gamma / unit_gamma(2.5),
        State::RationalQuadratic { gamma, shape } => 2.0 * gamma * unit_gamma(shape),
        State::Linear => return Err(Error::NoSpectrum("the linear kernel")),
        State::Polynomial { .. } => return Err(Error::NoSpectrum("the polynomial kernel")),
    })
}

impl FeatureMap for Fourier {
    fn channels(&self) -> usize {
        self.0.channels
    }

    fn dimension(&self) -> usize {
        self.0.count
    }

    fn apply(&self, points: &[f64], out: &mut [f64]) {
        Level::current().run(Evaluate { anchors: &self.0, points, out });
    }
}

/// Nyström features: the projection of κ(x, ·) on the span of some landmarks.
#[derive(Clone, Debug)]
pub struct Nystrom<K> {
    landmarks: Anchors<K>,
    whitening: DMatrix<f64>,
}

impl<K: VectorKernel> Nystrom<K> {
    /// Takes the landmarks, such as those of [`sample_points`](crate::sample_points).
    pub fn new(kernel: K, landmarks: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        kernel.check()?;
        let point = |index: usize| landmarks[index].as_ref();
        let whitening = whitening(landmarks.len(), |i, j| kernel.between(point(i), point(j)))?;
        let mut anchors = Anchors::new(kernel, point(0).len(), landmarks.len())?;
        for index in 0..landmarks.len() {
            if point(index).len() != anchors.channels {
                return Err(
                    sigmoments_path::Error::Channels(anchors.channels, point(index).len()).into()
                );
            }
            anchors.set(index, point(index), 0.0);
        }
        Ok(Self { landmarks: anchors, whitening })
    }
}

impl<K: VectorKernel + Send> FeatureMap for Nystrom<K> {
    fn channels(&self) -> usize {
        self.landmarks.channels
    }

    fn dimension(&self) -> usize {
        self.whitening.nrows()
    }

    fn apply(&self, points: &[f64], out: &mut [f64]) {
        let count = points.len() / self.channels();
        let mut values = vec![0.0; count * self.landmarks.count];
        Level::current().run(Evaluate { anchors: &self.landmarks, points, out: &mut values });
        let values = DMatrixView::from_slice(&values, self.landmarks.count, count);
        DMatrixViewMut::from_slice(out, self.dimension(), count).gemm(
            1.0,
            &self.whitening,
            &values,
            0.0,
        );
    }
}

/// Sequences of any states as paths of their Nyström features on the given `landmarks`. The linear
/// kernel on the result approximates `kernel` on the sequences.
pub fn nystrom_paths<K: StateKernel>(
    kernel: &K,
    sequences: &[Vec<K::State>],
    landmarks: &[K::State],
) -> Result<Batch, Error> {
    let whitening =
        whitening(landmarks.len(), |i, j| kernel.between(&landmarks[i], &landmarks[j]))?;
    let paths = sequences.iter().map(|states| {
        let values = DMatrix::from_fn(landmarks.len(), states.len(), |i, j| {
            kernel.between(&landmarks[i], &states[j])
        });
        Vec::from((&whitening * values).data)
    });
    Ok(Batch::from_paths(whitening.nrows(), paths)?)
}

/// Λ^−½ Uᵀ for the landmarks' Gram matrix U Λ Uᵀ, with zero rows where rounding swamps Λ.
fn whitening(count: usize, kernel: impl Fn(usize, usize) -> f64) -> Result<DMatrix<f64>, Error> {
    require_count("the number of landmarks", count, MOST_FEATURES)?;
    let gram = DMatrix::from_fn(count, count, kernel);
    if !gram.iter().all(|value| value.is_finite()) {
        return Err(Error::NotFinite);
    }
    let eigen = gram.symmetric_eigen();
    let floor = eigen.eigenvalues.max() * 1e-10;
    let weights = eigen
        .eigenvalues
        .map(|value| if value > floor && value > 0.0 { value.sqrt().recip() } else { 0.0 });
    Ok(DMatrix::from_fn(count, count, |i, j| weights[i] * eigen.eigenvectors[(j, i)]))
}

/// Fixed vectors that points are compared with, one to a lane.
#[derive(Clone, Debug)]
struct Anchors<K> {
    kernel: K,
    channels: usize,
    count: usize,
    /// A padded row of offsets to the kernel's argument, then one row for each channel.
    values: Vec<f64>,
}

impl<K> Anchors<K> {
    fn new(kernel: K, channels: usize, count: usize) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        let size = ((channels + 1) * count.next_multiple_of(PADDING)) as f64;
        let size = limits::fit::<f64>(
            size,
            || format!("{count} features of {channels} channels"),
            "lower the rank",
        )?;
        Ok(Self { kernel, channels, count, values: vec![0.0; size] })
    }

    fn set(&mut self, index: usize, vector: &[f64], offset: f64) {
        let column = self.values[index..].iter_mut().step_by(self.count.next_multiple_of(PADDING));
        column.zip([offset].iter().chain(vector)).for_each(|(place, &value)| *place = value);
    }
}

struct Evaluate<'a, K> {
    anchors: &'a Anchors<K>,
    points: &'a [f64],
    out: &'a mut [f64],
}

impl<K: VectorKernel> Task<f64> for Evaluate<'_, K> {
    type Output = ();

    #[inline(always)]
    fn run<S: Isa>(self, lanes: Lanes<S, f64>) {
        let &Anchors { ref kernel, channels, count, ref values } = self.anchors;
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
