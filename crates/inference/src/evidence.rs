//! A bank under a design's permutations.

use crate::Error;
use crate::findings::Subject;
use sigmoments_bank::{Aspect, Bank, Measured, Tail};
use sigmoments_mmd::{Embedding, Fusion, Null, Scores, Search, Splits};
use sigmoments_run::Run;

/// The share of a family's weight that its aspects get singly. The rest goes to all of them
/// together, since a faint difference may be spread over many channels or lags.
const SINGLY: f64 = 0.6;

/// Gathers what kernels and summaries say under one set of splits, and fuses it into one test.
///
/// Memory is linear in the number of splits, whatever is added.
pub struct Evidence<'a> {
    splits: &'a Splits,
    run: Run<'a>,
    fusion: Fusion,
    /// Whether each path is inside the design's first contrast.
    in_first: Vec<bool>,
    /// The weighted score of the member that sees the most.
    strongest: f64,
    /// That member's witness for each path.
    witness: Vec<f64>,
}

/// One of a bank's aspects or tails, once it is tested.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tested {
    pub subject: Subject,
    /// Its studentized statistic, or about what that would be.
    pub statistic: f64,
    /// Adjusted for the search through all aspects.
    pub p_value: f64,
}

/// What may become [`Tested`]. There can be a million, so each is kept small.
enum Searched<'a> {
    Aspect(&'a Aspect),
    Tail(&'a Tail),
}

impl<'a> Evidence<'a> {
    /// No evidence yet, which has the p-value 1.
    pub fn new(splits: &'a Splits, run: Run<'a>) -> Self {
        let in_first = splits.design().items_in_first();
        Self {
            splits,
            run,
            fusion: Fusion::new(splits),
            in_first,
            strongest: f64::MIN,
            witness: Vec::new(),
        }
    }

    /// Adds every summary and member of `bank`, on `paths` in the order of the design's items.
    pub fn add_bank(&mut self, bank: &Bank, paths: &Measured) -> Result<(), Error> {
        self.add_summaries(bank, paths, 0.0)?;
        self.add_members(bank, paths)
    }

    /// Adds a kernel of your own. One classical summary has a `weight` of about 1.
    pub fn add(&mut self, weight: f64, embedding: Embedding<'_>) -> Result<(), Error> {
        match self.splits.null(embedding, self.run)?.scores() {
            Some(scores) => Ok(self.add_scores(weight, &scores, embedding)?),
            None => Ok(()),
        }
    }

    /// The fused statistic under every split.
    pub fn null(&self) -> Result<Null, Error> {
        Ok(self.fusion.null()?)
    }

    /// For each path, how much more it is like the first sample than the rest, as the strongest
    /// member sees it. It is empty if nothing varies.
    pub fn witness(&self) -> &[f64] {
        &self.witness
    }

    pub(crate) fn add_members(&mut self, bank: &Bank, paths: &Measured) -> Result<(), Error> {
        bank.members().iter().try_for_each(|member| {
            member.embed_pooled(paths, self.run, |part| {
                let as_given = if part.is_gram { Embedding::Gram } else { Embedding::Features };
                self.add(part.weight, as_given(part.matrix))
            })
        })
    }

    /// Adds each aspect and tail on its own, and each family together. Returns those that
    /// differ at the level `alpha`, the clearest first.
    pub(crate) fn add_summaries(
        &mut self,
        bank: &Bank,
        paths: &Measured,
        alpha: f64,
    ) -> Result<Vec<Tested>, Error> {
        let mut search = Search::new(self.splits);
        let mut searched = Vec::new();
        let mut heights = Vec::new();
        for family in bank.families() {
            let matrix = paths.scores(family, self.run)?;
            let share = if family.len() == 1 { 1.0 } else { SINGLY };
            self.splits.for_each_column(
                matrix.as_view(),
                self.run,
                |index, statistic, scores| {
                    let Some(scores) = scores else { return Ok(()) };
                    let Aspect { weight, .. } = family[index];
                    heights.push(search.add(weight, &scores)?);
                    searched.push((Searched::Aspect(&family[index]), statistic));
                    self.add_scores(
                        share * weight,
                        &scores,
                        Embedding::Features(matrix.columns(index, 1)),
                    )
                },
            )?;
            if family.len() > 1 {
                let weight: f64 = family.iter().map(|aspect| aspect.weight).sum();
                self.add((1.0 - share) * weight, Embedding::Features(matrix.as_view()))?;
            }
        }
        for tail in bank.tails() {
            let values = paths.values.of(tail.summary);
            let are_extreme: Vec<bool> =
                values.iter().map(|&value| tail.beyond.holds(value)).collect();
            let Some(scores) = self.splits.extremes(&are_extreme, self.run)? else { continue };
            heights.push(search.add(tail.weight, &scores)?);
            self.fusion.add_scores(tail.weight, &scores)?;
            searched.push((Searched::Tail(tail), 2.0 * scores.observed()));
        }
        let all = searched.into_iter().zip(search.p_values(heights));
        let tested = |((searched, statistic), p_value)| {
            let subject = match searched {
                Searched::Aspect(aspect) => Subject::of(bank, aspect),
                Searched::Tail(tail) => Subject {
                    summary: bank.summaries()[tail.summary],
                    spread: false,
                    beyond: Some(tail.beyond),
                },
            };
            Tested { subject, statistic, p_value }
        };
        let mut significant: Vec<Tested> =
            all.filter(|&(_, p_value)| p_value <= alpha).map(tested).collect();
        significant.sort_by(|a, b| b.statistic.total_cmp(&a.statistic));
        Ok(significant)
    }

    fn add_scores(
        &mut self,
        weight: f64,
        scores: &Scores,
        embedding: Embedding<'_>,
    ) -> Result<(), sigmoments_mmd::Error> {
        self.fusion.add_scores(weight, scores)?;
        let strength = scores.observed() + weight.ln();
        if strength > self.strongest {
            self.strongest = strength;
            self.witness = embedding.witness(&self.in_first)?;
        }
        Ok(())
    }
}
