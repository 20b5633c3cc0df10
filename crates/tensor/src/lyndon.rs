//! Coordinates for logarithms of signatures, which are Lie elements.

use crate::product::log_coefficient;
use crate::word::lyndon_indices;
use crate::{Arithmetic, Error, Scalar, Shape, Tensor, expect_length};
use sigmoments_run::limits;
use std::sync::OnceLock;

/// The two usual sets of coordinates. Both have one per Lyndon word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Coordinates {
    /// The coefficients of the Lyndon words' standard brackets, such as `[[1,3],2]`.
    #[default]
    Brackets,
    /// The logarithm's own coefficients at the Lyndon words, which are cheaper.
    Words,
}

/// A sum of words or of brackets: (position, coefficient) in order of position.
type Terms = Vec<(usize, i64)>;

/// The Lyndon basis of the free Lie algebra, up to a depth.
///
/// ```
/// use sigmoments_tensor::{Coordinates, LyndonBasis, Shape};
///
/// let basis = LyndonBasis::new(Shape::new(2, 3)?, Coordinates::Brackets)?;
/// assert_eq!(basis.labels(), ["1", "2", "[1,2]", "[1,[1,2]]", "[[1,2],2]"]);
/// # Ok::<(), sigmoments_tensor::Error>(())
/// ```
#[derive(Debug)]
pub struct LyndonBasis {
    shape: Shape,
    coordinates: Coordinates,
    /// Each Lyndon word's position in a tensor.
    words: Vec<usize>,
    /// Word after word, the positions of (prefix, suffix) for each split with a nonempty suffix.
    splits: Vec<[u32; 2]>,
    /// (bracket, later Lyndon word, the word's coefficient in the bracket), by bracket. A bracket
    /// holds its own word once and no earlier word, so the change of coordinates is triangular.
    overlaps: OnceLock<Vec<(u32, u32, i32)>>,
}

impl LyndonBasis {
    /// Lists the Lyndon words. Keep the basis if you will use it again.
    pub fn new(shape: Shape, coordinates: Coordinates) -> Result<Self, Error> {
        // A bracket of m letters expands into at most 2^(m − 1) words, and there are about d^m / m.
        let depth = shape.depth();
        let top = shape.level(depth).len() as f64;
        let terms = top.min(2f64.powi(depth as i32 - 1)) * top / (depth * shape.channels()) as f64;
        let what = || format!("the Lyndon basis of {shape}");
        limits::fit::<(usize, i64)>(terms + top, what, "lower the depth")?;

        let words = lyndon_indices(shape);
        let mut splits = Vec::new();
        for &index in &words {
            let mut prefix = index;
            let mut suffix = 0;
            let mut weight = 1;
            while prefix > 0 {
                suffix += ((prefix - 1) % shape.channels() + 1) * weight;
                prefix = (prefix - 1) / shape.channels();
                weight *= shape.channels();
                splits.push([prefix as u32, suffix as u32]);
            }
        }
        let basis = Self { shape, coordinates, words, splits, overlaps: OnceLock::new() };
        if coordinates == Coordinates::Brackets {
            basis.overlaps();
        }
        Ok(basis)
    }

    /// The shape of the tensors that the coordinates describe.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.words.len()
    }

    /// Each coordinate's word or bracket, with letters counted from 1.
    pub fn labels(&self) -> Vec<String> {
        (0..self.dimension()).map(|element| self.label(element)).collect()
    }

    fn label(&self, element: usize) -> String {
        match (self.coordinates, self.factors(element)) {
            (Coordinates::Brackets, Some([left, right])) => {
                format!("[{},{}]", self.label(left), self.label(right))
            }
            _ => {
                let word = self.shape.word(self.words[element]);
                word.iter().map(|letter| (letter + 1).to_string()).collect::<Vec<_>>().join(",")
            }
        }
    }

    /// The standard factorization: the longest proper Lyndon suffix, and what comes before it.
    fn factors(&self, element: usize) -> Option<[usize; 2]> {
        let word = self.shape.word(self.words[element]);
        let find = |part| self.words.binary_search(&self.shape.index(part)?).ok();
        (1..word.len()).find_map(|split| Some([find(&word[..split])?, find(&word[split..])?]))
    }

    /// Calls `visit(element, its bracket as a sum of words)` on each element in order.
    fn expand(&self, mut visit: impl FnMut(usize, &Terms)) {
        // (words, channels^length) of the brackets below the top level, which are factors of others.
        let mut known: Vec<(Terms, usize)> = Vec::new();
        for (element, &index) in self.words.iter().enumerate() {
            let (terms, weight) = match self.factors(element) {
                None => (vec![(index, 1)], self.shape.channels()),
                Some([left, right]) => commutator(&known[left], &known[right]),
            };
            visit(element, &terms);
            if index < self.shape.level(self.shape.depth()).start {
                known.push((terms, weight));
            }
        }
    }

    fn overlaps(&self) -> &[(u32, u32, i32)] {
        self.overlaps.get_or_init(|| {
            let mut overlaps = Vec::new();
            self.expand(|element, terms| {
                overlaps.extend(terms[1..].iter().filter_map(|(index, coefficient)| {
                    let later = self.words.binary_search(index).ok()?;
                    Some((element as u32, later as u32, *coefficient as i32))
                }));
            });
            overlaps
        })
    }

    #[inline(always)]
    fn words_to_brackets<A: Arithmetic>(&self, ring: A, values: &mut [A::Value]) {
        for &(bracket, later, coefficient) in self.overlaps() {
            let bracket = bracket as usize;
            let later = later as usize;
            let factor = ring.ratio(-i64::from(coefficient), 1);
            values[later] = ring.mul_add(&values[bracket], &factor, &values[later]);
        }
    }

    /// The number of values that [`log_into`](Self::log_into) needs as scratch space.
    pub fn scratch_size(&self) -> usize {
        self.shape.level(self.shape.depth()).start
    }

    /// Writes the coordinates of the logarithm of `signature` to `out`.
    ///
    /// With ln(1 + x) = q(x) ⊗ x, only q is built in full, and it is one level shallower.
    #[inline(always)]
    pub fn log_into<A: Arithmetic>(
        &self,
        ring: A,
        signature: &[A::Value],
        scratch: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        let shallower = self.shape.truncated(self.shape.depth() - 1);
        shallower.series(
            ring,
            signature,
            #[inline(always)]
            |n| log_coefficient(ring, n + 1),
            scratch,
        );
        let mut sum = ring.zero();
        let mut element = 0;
        for &[prefix, suffix] in &self.splits {
            sum = ring.mul_add(&scratch[prefix as usize], &signature[suffix as usize], &sum);
            if prefix == 0 {
                out[element] = std::mem::replace(&mut sum, ring.zero());
                element += 1;
            }
        }
        if self.coordinates == Coordinates::Brackets {
            self.words_to_brackets(ring, out);
        }
    }

    /// The adjoint of [`log_into`](Self::log_into): writes the cotangent of the signature to `out`,
    /// and uses up that of the coordinates. `signature` may lack its top level, and `scratch` is
    /// three times as long as there.
    #[inline(always)]
    pub fn log_adjoint<A: Arithmetic>(
        &self,
        ring: A,
        signature: &[A::Value],
        cotangent: &mut [A::Value],
        scratch: &mut [A::Value],
        out: &mut [A::Value],
    ) {
        if self.coordinates == Coordinates::Brackets {
            for &(bracket, later, coefficient) in self.overlaps().iter().rev() {
                let bracket = bracket as usize;
                let factor = ring.ratio(-i64::from(coefficient), 1);
                cotangent[bracket] =
                    ring.mul_add(&cotangent[later as usize], &factor, &cotangent[bracket]);
            }
        }
        let shallower = self.shape.truncated(self.shape.depth() - 1);
        let coefficient = |n| log_coefficient(ring, n + 1);
        let (of_q, q) = scratch.split_at_mut(shallower.size());
        shallower.series(ring, signature, coefficient, q);
        of_q.fill(ring.zero());
        out.fill(ring.zero());
        let mut element = 0;
        for &[prefix, suffix] in &self.splits {
            let [prefix, suffix] = [prefix as usize, suffix as usize];
            out[suffix] = ring.mul_add(&q[prefix], &cotangent[element], &out[suffix]);
            if prefix == 0 {
                element += 1;
            } else {
                of_q[prefix] = ring.mul_add(&signature[suffix], &cotangent[element], &of_q[prefix]);
            }
        }
        shallower.series_adjoint(ring, signature, coefficient, of_q, q, out);
    }

    /// The coordinates of the logarithm of `signature`, which must be group-like.
    pub fn log<T: Scalar>(&self, signature: &Tensor<T>) -> Result<Vec<T>, Error> {
        if signature.shape() != self.shape {
            return Err(Error::Shapes(self.shape, signature.shape()));
        }
        let mut scratch = vec![T::zero(); self.scratch_size()];
        let mut out = vec![T::zero(); self.dimension()];
        self.log_into(crate::Scalars::default(), signature.as_slice(), &mut scratch, &mut out);
        Ok(out)
    }

    /// The way back: the signatures whose logarithms have these coordinates, one after another.
    pub fn exp<T: Scalar>(&self, coordinates: &[T]) -> Result<Vec<Tensor<T>>, Error> {
        let count = coordinates.len().div_ceil(self.dimension());
        expect_length(count * self.dimension(), coordinates.len())?;
        let size = count as f64 * self.shape.size() as f64;
        limits::fit::<T>(size, || format!("{count} signatures"), "convert fewer at a time")?;
        let mut brackets = coordinates.to_vec();
        if self.coordinates == Coordinates::Words {
            for row in brackets.chunks_mut(self.dimension()) {
                self.words_to_brackets(crate::Scalars::default(), row);
            }
        }
        let mut logs = vec![Tensor::<T>::zero(self.shape); count];
        self.expand(|element, terms| {
            for (log, row) in logs.iter_mut().zip(brackets.chunks(self.dimension())) {
                for &(index, coefficient) in terms {
                    let sum = &mut log.as_mut_slice()[index];
                    *sum = sum.clone() + row[element].clone() * T::ratio(coefficient, 1);
                }
            }
        });
        Ok(logs.into_iter().map(|log| log.exp()).collect())
    }
}

/// `ab − ba`. The position of a concatenation uv is `position(u) · channels^|v| + position(v)`.
fn commutator((a, a_weight): &(Terms, usize), (b, b_weight): &(Terms, usize)) -> (Terms, usize) {
    let mut terms = Terms::with_capacity(2 * a.len() * b.len());
    for (left, right, weight, sign) in [(a, b, b_weight, 1), (b, a, a_weight, -1)] {
        for (u, p) in left {
            terms.extend(right.iter().map(|(v, q)| (u * weight + v, sign * p * q)));
        }
    }
    terms.sort_by_key(|term| term.0);
    let merged = terms
        .chunk_by(|x, y| x.0 == y.0)
        .map(|same| (same[0].0, same.iter().map(|term| term.1).sum()));
    (merged.filter(|term| term.1 != 0).collect(), a_weight * b_weight)
}
