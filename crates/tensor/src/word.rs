//! Words, as lists of letters that count from 0.

use crate::Shape;

/// Every interleaving of two words that keeps each one's order, repeats included.
///
/// ```
/// assert_eq!(sigmoments_tensor::shuffle(&[0, 1], &[2]), [[0, 1, 2], [0, 2, 1], [2, 0, 1]]);
/// ```
pub fn shuffle(left: &[usize], right: &[usize]) -> Vec<Vec<usize>> {
    let ([a, left_rest @ ..], [b, right_rest @ ..]) = (left, right) else {
        return vec![[left, right].concat()];
    };
    let after = |letter: usize, rests: Vec<Vec<usize>>| {
        rests.into_iter().map(move |rest| [&[letter], &rest[..]].concat())
    };
    after(*a, shuffle(left_rest, right)).chain(after(*b, shuffle(left, right_rest))).collect()
}

/// The Lyndon words of `shape`, by length and then lexicographically.
///
/// A Lyndon word comes strictly before each of its rotations.
pub fn lyndon_words(shape: Shape) -> Vec<Vec<usize>> {
    lyndon_indices(shape).into_iter().map(|index| shape.word(index)).collect()
}

/// The positions of the Lyndon words, in increasing order, by Duval's algorithm.
pub(crate) fn lyndon_indices(shape: Shape) -> Vec<usize> {
    let mut indices = Vec::new();
    let mut word = vec![0];
    loop {
        indices.extend(shape.index(&word));
        let period = word.len();
        (period..shape.depth()).for_each(|position| word.push(word[position - period]));
        while word.pop_if(|letter| *letter == shape.channels() - 1).is_some() {}
        let Some(last) = word.last_mut() else { break };
        *last += 1;
    }
    indices.sort_unstable();
    indices
}
