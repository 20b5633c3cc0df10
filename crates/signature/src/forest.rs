//! Labelled rooted trees and forests, and the Grossman–Larson product (appendix D of the paper).

use crate::branched::STEPS;
use crate::{Error, expect_length};
use sigmoments_run::{limits, require_count};
use sigmoments_tensor::Scalar;

/// A forest that is not empty: its lowest-numbered tree, and the forest of the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Forest {
    pub nodes: usize,
    pub first: usize,
    pub rest: usize,
}

/// The labelled rooted trees up to a number of nodes, which index a branched signature.
///
/// A branched signature is a leading 1 and then a number per tree; its value on a forest is the
/// product over the forest's trees. Trees are ordered by node count, then by the forest of their
/// root's children, then by the root's label.
///
/// ```
/// let trees = sigmoments_signature::Trees::new(1, 3)?;
/// assert_eq!(trees.labels(), ["", "[]1", "[[]1]1", "[[]1[]1]1", "[[[]1]1]1"]);
/// # Ok::<(), sigmoments_signature::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Trees {
    pub(crate) channels: usize,
    pub(crate) nodes: usize,
    /// The forests of fewer than `nodes` nodes, in order; forest 0 is empty. Tree number
    /// `forest · channels + label` is that forest grafted onto a root with that label.
    pub(crate) forests: Vec<Forest>,
}

impl Trees {
    /// The trees of at most `nodes` nodes, with a label per channel.
    pub fn new(channels: usize, nodes: usize) -> Result<Self, Error> {
        require_count("the number of channels", channels, limits::MAX_CHANNELS)?;
        require_count("the number of nodes", nodes, limits::MAX_DEPTH)?;
        // The table of forests, one signature, and the polynomials that go into it.
        let polynomials = forest_count(channels, nodes - 1) * (1 + channels) as f64;
        limits::fit::<f64>(
            forest_count(channels, nodes) * (3 + channels) as f64
                + polynomials * (nodes * STEPS) as f64,
            || format!("a branched signature of {nodes} nodes in {channels} channels"),
            "use fewer nodes, or the branched kernel",
        )?;
        let mut forests = vec![Forest { nodes: 0, first: usize::MAX, rest: 0 }];
        for size in 1..nodes {
            let smaller = forests.len();
            for first in 0..smaller * channels {
                let spare = size - (forests[first / channels].nodes + 1);
                let from = forests[..smaller]
                    .partition_point(|rest| (rest.nodes, rest.first) < (spare, first));
                let to = forests[..smaller].partition_point(|rest| rest.nodes <= spare);
                forests.extend((from..to).map(|rest| Forest { nodes: size, first, rest }));
            }
        }
        Ok(Self { channels, nodes, forests })
    }

    /// The numbers in a branched signature: the leading 1, and one per tree.
    pub fn size(&self) -> usize {
        1 + self.forests.len() * self.channels
    }

    fn children(&self, tree: usize) -> impl Iterator<Item = usize> {
        let forests = std::iter::successors(Some(tree / self.channels), |&forest| {
            Some(self.forests[forest].rest)
        });
        forests.take_while(|&forest| forest > 0).map(|forest| self.forests[forest].first)
    }

    /// Each coordinate in the paper's notation `[children]root`, with labels counted from 1. The
    /// first is the empty forest.
    pub fn labels(&self) -> Vec<String> {
        let mut labels = vec![String::new()];
        for tree in 0..self.size() - 1 {
            let children: String =
                self.children(tree).map(|child| labels[1 + child].as_str()).collect();
            labels.push(format!("[{children}]{}", tree % self.channels + 1));
        }
        labels
    }

    /// The tree whose root has `label` and these children, which must be few enough nodes.
    fn graft(&self, children: &mut [usize], label: usize) -> usize {
        children.sort_unstable();
        let forest = children.iter().rev().fold(0, |rest, &first| {
            let nodes = self.forests[rest].nodes + self.forests[first / self.channels].nodes + 1;
            self.forests.partition_point(|other| *other < Forest { nodes, first, rest })
        });
        forest * self.channels + label
    }

    /// The Grossman–Larson product `first ⋆ second` of two branched signatures, which is the
    /// branched signature of one path followed by the other.
    ///
    /// On a tree it sums, over the ways to cut off branches, `first` of the branches times `second`
    /// of the trunk.
    pub fn product<T: Scalar>(&self, first: &[T], second: &[T]) -> Result<Vec<T>, Error> {
        expect_length(self.size(), first.len())?;
        expect_length(self.size(), second.len())?;
        let on_tree = |tree| {
            let terms = self.cuts(tree, first).into_iter();
            terms.fold(T::zero(), |sum, (trunk, weight)| {
                sum + weight * second[trunk.map_or(0, |trunk| 1 + trunk)].clone()
            })
        };
        Ok(std::iter::once(T::one()).chain((0..self.size() - 1).map(on_tree)).collect())
    }

    /// Each cut of `tree`, as the trunk that is left, if any, and `signature` of what was cut off.
    fn cuts<T: Scalar>(&self, tree: usize, signature: &[T]) -> Vec<(Option<usize>, T)> {
        let mut kept = vec![(Vec::new(), T::one())];
        for child in self.children(tree) {
            let cuts = self.cuts(child, signature);
            let combined = kept.iter().flat_map(|(trunks, weight)| {
                cuts.iter().map(move |(trunk, factor)| {
                    ([trunks, trunk.as_slice()].concat(), weight.clone() * factor.clone())
                })
            });
            kept = combined.collect();
        }
        let rooted = kept.into_iter().map(|(mut trunks, weight)| {
            (Some(self.graft(&mut trunks, tree % self.channels)), weight)
        });
        rooted.chain([(None, signature[1 + tree].clone())]).collect()
    }
}

/// The number of forests of fewer than `nodes` nodes, by the Euler transform of the tree counts.
fn forest_count(channels: usize, nodes: usize) -> f64 {
    let mut forests = vec![1.0];
    for n in 1..nodes {
        let weight = |k: usize| {
            (1..=k)
                .filter(|d| k.is_multiple_of(*d))
                .map(|d| (d * channels) as f64 * forests[d - 1])
                .sum::<f64>()
        };
        forests.push((1..=n).map(|k| weight(k) * forests[n - k]).sum::<f64>() / n as f64);
    }
    forests.iter().sum()
}
