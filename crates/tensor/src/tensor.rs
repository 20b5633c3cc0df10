//! An owned tensor and its algebra.

use crate::product::log_coefficient;
use crate::{Error, Scalar, Scalars, Shape, expect_length};

/// An element of the tensor algebra, cut at a depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor<T> {
    shape: Shape,
    coefficients: Vec<T>,
}

impl<T: Scalar> Tensor<T> {
    /// Takes [`shape.size()`](Shape::size) coefficients, level 0 first.
    pub fn new(shape: Shape, coefficients: Vec<T>) -> Result<Self, Error> {
        expect_length(shape.size(), coefficients.len())?;
        Ok(Self { shape, coefficients })
    }

    /// The tensor 0.
    pub fn zero(shape: Shape) -> Self {
        Self { shape, coefficients: vec![T::zero(); shape.size()] }
    }

    /// The tensor 1, which is the signature of a constant path.
    pub fn one(shape: Shape) -> Self {
        let mut one = Self::zero(shape);
        one.coefficients[0] = T::one();
        one
    }

    /// The tensor with `vector` at level 1, and nothing else.
    pub fn from_vector(shape: Shape, vector: &[T]) -> Result<Self, Error> {
        expect_length(shape.channels(), vector.len())?;
        let mut tensor = Self::zero(shape);
        tensor.level_mut(1).clone_from_slice(vector);
        Ok(tensor)
    }

    /// The channels and the depth.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// All coefficients.
    pub fn as_slice(&self) -> &[T] {
        &self.coefficients
    }

    /// All coefficients, to change in place.
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        &mut self.coefficients
    }

    /// All coefficients, without a copy.
    pub fn into_vec(self) -> Vec<T> {
        self.coefficients
    }

    /// One level's coefficients, which are none above the depth.
    pub fn level(&self, level: usize) -> &[T] {
        if level > self.shape.depth() { &[] } else { &self.coefficients[self.shape.level(level)] }
    }

    /// One level's coefficients, to change in place.
    pub fn level_mut(&mut self, level: usize) -> &mut [T] {
        if level > self.shape.depth() {
            &mut []
        } else {
            &mut self.coefficients[self.shape.level(level)]
        }
    }

    /// The coefficient of `word`, whose letters count from 0.
    pub fn get(&self, word: &[usize]) -> Option<&T> {
        self.shape.index(word).map(|index| &self.coefficients[index])
    }

    fn same_shape(&self, other: &Self) -> Result<(), Error> {
        if self.shape == other.shape { Ok(()) } else { Err(Error::Shapes(self.shape, other.shape)) }
    }

    /// `self + factor · other`.
    pub fn add_scaled(mut self, factor: &T, other: &Self) -> Result<Self, Error> {
        self.same_shape(other)?;
        for (sum, term) in self.coefficients.iter_mut().zip(&other.coefficients) {
            *sum = sum.clone() + factor.clone() * term.clone();
        }
        Ok(self)
    }

    /// `self ⊗ other`: level m is Σ selfᵢ ⊗ otherₘ₋ᵢ. On signatures this is Chen's product.
    pub fn product(&self, other: &Self) -> Result<Self, Error> {
        self.same_shape(other)?;
        let mut product = self.clone();
        self.shape.append(Scalars::default(), &mut product.coefficients, &other.coefficients);
        product.add_scaled(&(other.coefficients[0].clone() - T::one()), self)
    }

    fn series(&self, coefficient: impl Fn(usize) -> T) -> Self {
        let mut sum = Self::zero(self.shape);
        self.shape.series(
            Scalars::default(),
            &self.coefficients,
            coefficient,
            &mut sum.coefficients,
        );
        sum
    }

    /// Σ x^⊗n / n!, where x is this tensor with level 0 taken to be 0.
    pub fn exp(&self) -> Self {
        self.series(|n| (1..=n).fold(T::one(), |term, k| term * T::ratio(1, k)))
    }

    /// The inverse of [`exp`](Self::exp). Level 0 is taken to be 1.
    pub fn log(&self) -> Self {
        self.series(|n| log_coefficient(Scalars::default(), n))
    }

    /// The inverse under [`product`](Self::product). Level 0 is taken to be 1.
    pub fn inverse(&self) -> Self {
        self.series(|n| if n % 2 == 0 { T::one() } else { -T::one() })
    }

    /// The dilation δ_λ, which multiplies level m by λ^m.
    pub fn dilated(mut self, lambda: &T) -> Self {
        self.shape.dilate(&mut self.coefficients, lambda);
        self
    }

    /// The inner product of each level with the same level of `other`, level 0 first.
    pub fn level_inner_products(&self, other: &Self) -> Result<Vec<T>, Error> {
        self.same_shape(other)?;
        let dot = |level| {
            let pairs = self.level(level).iter().zip(other.level(level));
            pairs.fold(T::zero(), |sum, (a, b)| sum + a.clone() * b.clone())
        };
        Ok((0..=self.shape.depth()).map(dot).collect())
    }

    /// The inner product for which the words are orthonormal.
    pub fn inner_product(&self, other: &Self) -> Result<T, Error> {
        Ok(self.level_inner_products(other)?.into_iter().fold(T::zero(), |sum, level| sum + level))
    }

    /// The shuffle product, cut at the depth: the bilinear extension of [`shuffle`](crate::shuffle).
    pub fn shuffle(&self, other: &Self) -> Result<Self, Error> {
        self.same_shape(other)?;
        let mut product = Self::zero(self.shape);
        for (left, a) in self.coefficients.iter().enumerate() {
            let left = self.shape.word(left);
            let fitting = self.shape.level(self.shape.depth() - left.len()).end;
            for (right, b) in other.coefficients[..fitting].iter().enumerate() {
                let words = crate::shuffle(&left, &self.shape.word(right));
                for index in words.iter().filter_map(|word| self.shape.index(word)) {
                    let sum = &mut product.coefficients[index];
                    *sum = sum.clone() + a.clone() * b.clone();
                }
            }
        }
        Ok(product)
    }
}

impl Shape {
    /// Multiplies level m of `coefficients`, which have this shape, by λ^m.
    pub fn dilate<T: Scalar>(self, coefficients: &mut [T], lambda: &T) {
        let mut power = T::one();
        for level in 1..=self.depth() {
            power = power * lambda.clone();
            for value in &mut coefficients[self.level(level)] {
                *value = value.clone() * power.clone();
            }
        }
    }
}
