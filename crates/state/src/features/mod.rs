//! Finite feature maps whose inner products approximate a state kernel.

mod anchors;

use crate::{Argument, Error, Number, State, StateKernel, VectorKernel};
use anchors::{Anchors, Slope};
use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut, Dyn, SymmetricEigen};
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use sigmoments_path::Batch;
use sigmoments_run::{Stream, require_count, stream};
use std::sync::OnceLock;

/// The most features, or landmarks, of a map.
const MOST_FEATURES: usize = 1 << 14;

/// An explicit map φ from vectors to vectors, with ⟨φ(x), φ(y)⟩ ≈ κ(x, y).
pub trait FeatureMap: Send + Sync {
    /// The number of channels of a point.
    fn channels(&self) -> usize;
    /// The number of features of a point.
    fn dimension(&self) -> usize;
    /// Writes the features of `points`, laid out (point, channel), to `out`, laid out (point, feature).
    fn apply(&self, points: &[f64], out: &mut [f64]);

    /// Writes the gradient of ⟨`cotangents`, features⟩ by the `points` to `out`.
    fn pull_back(
        &self,
        _points: &[f64],
        _cotangents: &[f64],
        _out: &mut [f64],
    ) -> Result<(), Error> {
        Err(Error::NoGradient("feature map"))
    }

    /// The derivative of ⟨`cotangents`, features⟩ by ln γ, where γ multiplies the kernel's argument.
    /// By default the features are taken to be a fixed function of √γ times the point.
    fn by_log_gamma(&self, points: &[f64], cotangents: &[f64]) -> Result<f64, Error> {
        let mut gradient = vec![0.0; points.len()];
        self.pull_back(points, cotangents, &mut gradient)?;
        Ok(points.iter().zip(gradient).map(|(x, by_x)| x * by_x / 2.0).sum())
    }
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
        self.0.evaluate(points, out);
    }

    fn pull_back(&self, points: &[f64], cotangents: &[f64], out: &mut [f64]) -> Result<(), Error> {
        self.0.pull_back(points, cotangents, out);
        Ok(())
    }
}

/// Nyström features: the projection of κ(x, ·) on the span of some landmarks.
#[derive(Clone, Debug)]
pub struct Nystrom<K> {
    landmarks: Anchors<K>,
    spectrum: Spectrum,
    whitening: DMatrix<f64>,
    whitening_by_log_gamma: OnceLock<DMatrix<f64>>,
}

impl<K: VectorKernel> Nystrom<K> {
    /// Takes the landmarks, such as those of [`sample_points`](crate::sample_points).
    pub fn new(kernel: K, landmarks: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        kernel.check()?;
        let point = |index: usize| landmarks[index].as_ref();
        let spectrum = Spectrum::new(landmarks.len(), |i, j| kernel.between(point(i), point(j)))?;
        let mut anchors = Anchors::new(kernel, point(0).len(), landmarks.len())?;
        for index in 0..landmarks.len() {
            if point(index).len() != anchors.channels {
                return Err(
                    sigmoments_path::Error::Channels(anchors.channels, point(index).len()).into()
                );
            }
            anchors.set(index, point(index), 0.0);
        }
        let whitening = spectrum.whitening();
        Ok(Self {
            landmarks: anchors,
            spectrum,
            whitening,
            whitening_by_log_gamma: OnceLock::new(),
        })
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
        self.landmarks.evaluate(points, &mut values);
        let values = DMatrixView::from_slice(&values, self.landmarks.count, count);
        DMatrixViewMut::from_slice(out, self.dimension(), count).gemm(
            1.0,
            &self.whitening,
            &values,
            0.0,
        );
    }

    fn pull_back(&self, points: &[f64], cotangents: &[f64], out: &mut [f64]) -> Result<(), Error> {
        let count = points.len() / self.channels();
        let cotangents = DMatrixView::from_slice(cotangents, self.dimension(), count);
        let of_values = self.whitening.transpose() * cotangents;
        self.landmarks.pull_back(points, of_values.as_slice(), out);
        Ok(())
    }

    /// The landmarks stay where they are, and the whitening follows γ.
    fn by_log_gamma(&self, points: &[f64], cotangents: &[f64]) -> Result<f64, Error> {
        let landmarks = &self.landmarks;
        let slope = Slope { kernel: &landmarks.kernel, by_log: true };
        let of_whitening = self.whitening_by_log_gamma.get_or_init(|| {
            self.spectrum.whitening_slope(&landmarks.table(&slope, landmarks.vectors().as_slice()))
        });
        let of_features = of_whitening * landmarks.table(&landmarks.kernel, points)
            + &self.whitening * landmarks.table(&slope, points);
        Ok(of_features.iter().zip(cotangents).map(|(slope, cotangent)| slope * cotangent).sum())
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
        Spectrum::new(landmarks.len(), |i, j| kernel.between(&landmarks[i], &landmarks[j]))?
            .whitening();
    let paths = sequences.iter().map(|states| {
        let values = DMatrix::from_fn(landmarks.len(), states.len(), |i, j| {
            kernel.between(&landmarks[i], &states[j])
        });
        Vec::from((&whitening * values).data)
    });
    Ok(Batch::from_paths(whitening.nrows(), paths)?)
}

/// The landmarks' Gram matrix, as U Λ Uᵀ.
#[derive(Clone, Debug)]
struct Spectrum(SymmetricEigen<f64, Dyn>);

impl Spectrum {
    /// Below this share of the largest eigenvalue, rounding swamps one.
    const FLOOR: f64 = 1e-10;

    fn new(count: usize, kernel: impl Fn(usize, usize) -> f64) -> Result<Self, Error> {
        require_count("the number of landmarks", count, MOST_FEATURES)?;
        let gram = DMatrix::from_fn(count, count, kernel);
        if !gram.iter().all(|value| value.is_finite()) {
            return Err(Error::NotFinite);
        }
        Ok(Self(gram.symmetric_eigen()))
    }

    /// The diagonal of Λ^−½, with zeros below the floor.
    fn weights(&self) -> Vec<f64> {
        let floor = (self.0.eigenvalues.max() * Self::FLOOR).max(0.0);
        let weight = |&value: &f64| if value > floor { value.sqrt().recip() } else { 0.0 };
        self.0.eigenvalues.iter().map(weight).collect()
    }

    /// Λ^−½ Uᵀ.
    fn whitening(&self) -> DMatrix<f64> {
        let weights = self.weights();
        let count = weights.len();
        DMatrix::from_fn(count, count, |i, j| weights[i] * self.0.eigenvectors[(j, i)])
    }

    /// How the whitening moves as the Gram matrix does by `change`, by first-order perturbation.
    fn whitening_slope(&self, change: &DMatrix<f64>) -> DMatrix<f64> {
        let SymmetricEigen { eigenvalues, eigenvectors } = &self.0;
        let weights = self.weights();
        let rotated = eigenvectors.transpose() * change * eigenvectors;
        // Eigenvectors whose values are equal but for rounding are taken not to mix.
        let least_gap = eigenvalues.max() * Self::FLOOR / weights.len() as f64;
        let mixing = rotated.map_with_location(|i, j, entry| {
            let gap = if i == j { -2.0 * eigenvalues[i] } else { eigenvalues[i] - eigenvalues[j] };
            if gap.abs() > least_gap { weights[i] * entry / gap } else { 0.0 }
        });
        mixing * eigenvectors.transpose()
    }
}
