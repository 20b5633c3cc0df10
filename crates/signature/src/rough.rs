//! Rough paths, given by their increments up to some level (appendices C and G of the paper).

use crate::{Error, Rows, Scheme, expect_length, expect_points};
use sigmoments_normalization::{Normalization, shrink_for};
use sigmoments_path::Path;
use sigmoments_run::{Run, require};
use sigmoments_tensor::{Scalar, Scalars, Shape, Tensor};
use std::ops::Range;

/// A path that is known by a level-N tensor for each step, such as a Brownian step with its Lévy
/// area.
///
/// ```
/// use sigmoments_signature::RoughPath;
/// use sigmoments_tensor::{Shape, Tensor};
///
/// // A pure area: it goes nowhere, but winds.
/// let winding = Tensor::new(Shape::new(2, 2)?, vec![1., 0., 0., 0., 1., -1., 0.])?;
/// let path = RoughPath::new(winding.shape(), vec![winding; 3])?;
/// assert_eq!(path.signature(4)?.get(&[0, 1]), Some(&3.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RoughPath<T = f64> {
    shape: Shape,
    increments: Vec<Tensor<T>>,
}

impl<T: Scalar> RoughPath<T> {
    /// Takes each step's increment. All have `shape`, whose depth is the level N, and start with 1.
    pub fn new(shape: Shape, increments: Vec<Tensor<T>>) -> Result<Self, Error> {
        for increment in &increments {
            if increment.shape() != shape {
                return Err(sigmoments_tensor::Error::Shapes(shape, increment.shape()).into());
            }
            require(
                increment.as_slice()[0].is_one(),
                "level 0 of an increment",
                "another number",
                1,
            )?;
        }
        Ok(Self { shape, increments })
    }

    /// The lift of the piecewise-linear path through `points`, laid out (point, channel).
    pub fn from_points(shape: Shape, points: &[T]) -> Result<Self, Error> {
        expect_points(points, shape.channels())?;
        let steps = points.windows(2 * shape.channels()).step_by(shape.channels());
        let increments = steps.map(|ends| Scheme::from(shape).signature(ends));
        Ok(Self { shape, increments: increments.collect::<Result<_, _>>()? })
    }

    /// The shape of the increments.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Each step's increment.
    pub fn increments(&self) -> &[Tensor<T>] {
        &self.increments
    }

    fn product(shape: Shape, increments: &[Tensor<T>]) -> Tensor<T> {
        let mut product = Tensor::one(shape);
        for increment in increments {
            shape.append(Scalars::default(), product.as_mut_slice(), increment.as_slice());
        }
        product
    }

    /// The increment over a range of steps, by Chen's product.
    pub fn increment(&self, steps: Range<usize>) -> Result<Tensor<T>, Error> {
        let inside = self.increments.get(steps.clone());
        let count = self.increments.len();
        require(
            inside.is_some(),
            "the range",
            format_args!("{steps:?}"),
            format_args!("within 0..{count}"),
        )?;
        Ok(Self::product(self.shape, inside.unwrap_or_default()))
    }

    /// The same path on a coarser partition, with each `factor` steps joined into one.
    pub fn coarsened(&self, factor: usize) -> Result<Self, Error> {
        require(factor >= 1, "the factor", factor, "at least 1")?;
        let increments =
            self.increments.chunks(factor).map(|steps| Self::product(self.shape, steps));
        Ok(Self { shape: self.shape, increments: increments.collect() })
    }

    /// The same path with its increments cut at a lower `level`.
    pub fn truncated(&self, level: usize) -> Result<Self, Error> {
        sigmoments_run::require_count("the level", level, self.shape.depth())?;
        let shape = self.shape.truncated(level);
        let cut = |increment| Self::product(shape, std::slice::from_ref(increment));
        Ok(Self { shape, increments: self.increments.iter().map(cut).collect() })
    }

    /// The level-N Euler scheme for the signature at `depth` (Definition G.1): the product of the
    /// increments, each taken to be zero above level N.
    pub fn signature(&self, depth: usize) -> Result<Tensor<T>, Error> {
        Ok(Self::product(Shape::new(self.shape.channels(), depth)?, &self.increments))
    }

    /// Appends a time channel (appendix C.2) in which step `i` lasts `durations[i]`.
    ///
    /// Nothing is known of the inside of a step, so time is taken to run evenly through it: it is
    /// added to the step's logarithm. The words without time keep their coefficients.
    pub fn with_time(&self, durations: &[T]) -> Result<Self, Error> {
        expect_length(self.increments.len(), durations.len())?;
        let time = self.shape.channels();
        let wider = Shape::new(self.shape.channels() + 1, self.shape.depth())?;
        let places: Vec<usize> =
            (0..self.shape.size()).filter_map(|i| wider.index(&self.shape.word(i))).collect();
        let widen = |(increment, duration): (&Tensor<T>, &T)| {
            let mut log = Tensor::zero(wider);
            for (&place, value) in places.iter().zip(increment.log().into_vec()) {
                log.as_mut_slice()[place] = value;
            }
            log.level_mut(1)[time] = duration.clone();
            log.exp()
        };
        Ok(Self {
            shape: wider,
            increments: self.increments.iter().zip(durations).map(widen).collect(),
        })
    }
}

impl RoughPath {
    /// The Euler-scheme signatures of many rough paths, normalized or not: a row per path.
    pub fn signatures(
        paths: &[Self],
        depth: usize,
        normalization: Option<&Normalization>,
        run: Run<'_>,
    ) -> Result<Rows<f64>, Error> {
        let first = paths.first().ok_or(sigmoments_path::Error::NoPaths)?;
        let shape = Shape::new(first.shape.channels(), depth)?;
        let cost = (shape.size() * depth * first.increments.len()) as f64;
        Rows::filled(paths.len(), shape.size(), |out| {
            run.fill_rows("rough signatures", out, shape.size(), cost, |path, row| {
                let own = &paths[path];
                crate::expect_channels(shape.channels(), own.shape.channels())?;
                let shrink =
                    normalization.map_or(1.0, |_| shrink_for::<f64>(own.largest_step(), depth));
                row[0] = 1.0;
                for increment in &own.increments {
                    shape.append(
                        Scalars::default(),
                        row,
                        increment.clone().dilated(&shrink).as_slice(),
                    );
                }
                if !row.iter().all(|value| value.is_finite()) {
                    return Err(Error::Overflow { path });
                }
                normalization.map_or(Ok(()), |normalization| {
                    Ok(normalization.apply_after(shrink, shape, row)?)
                })
            })
        })
    }

    fn largest_step(&self) -> f64 {
        let largest = |level| {
            self.increments
                .iter()
                .flat_map(|step| step.level(level))
                .fold(0.0, |most, x| x.abs().max(most))
        };
        (1..=self.shape.depth())
            .map(|level| largest(level).powf(1.0 / level as f64))
            .fold(0.0, f64::max)
    }

    /// The p-variation over this partition: the largest, over levels m ≤ p, of the 1/p-th power of
    /// sup Σ ‖xᵐ(tᵢ, tᵢ₊₁)‖^(p/m) (equation 14). The time is quadratic in the number of steps.
    pub fn p_variation(&self, p: f64) -> Result<f64, Error> {
        require(p >= 1.0 && p.is_finite(), "p", p, "finite and at least 1")?;
        let shape = self.shape.truncated(p as usize);
        // best[end][m − 1] is the supremum for level m over the first `end` steps.
        let mut best = vec![vec![0.0f64; shape.depth()]; self.increments.len() + 1];
        for start in 0..self.increments.len() {
            let mut span = Tensor::<f64>::one(shape);
            for (end, increment) in (start + 1..).zip(&self.increments[start..]) {
                shape.append(Scalars::default(), span.as_mut_slice(), increment.as_slice());
                for level in 1..=shape.depth() {
                    let squared: f64 = span.level(level).iter().map(|x| x * x).sum();
                    let sum = best[start][level - 1] + squared.powf(p / (2 * level) as f64);
                    if !sum.is_finite() {
                        return Err(Error::Overflow { path: 0 });
                    }
                    best[end][level - 1] = best[end][level - 1].max(sum);
                }
            }
        }
        Ok(best[self.increments.len()].iter().fold(0.0, |most, sum| sum.max(most)).powf(1.0 / p))
    }
}

/// The p-variation of a piecewise-linear path's values. For p = 1 it is the length.
pub fn p_variation(path: Path<'_>, p: f64) -> Result<f64, Error> {
    if p == 1.0 {
        return Ok(crate::bounds::step_lengths(path).sum());
    }
    RoughPath::from_points(Shape::new(path.channels(), 1)?, path.values())?.p_variation(p)
}
