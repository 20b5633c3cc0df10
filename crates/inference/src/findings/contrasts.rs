//! Which two sides a finding is told between, where a question has several to offer.

use super::sides::Sides;
use super::{Explainer, Finding};
use crate::Error;
use crate::evidence::Tested;
use crate::test::{Outcome, Represented};
use sigmoments_run::Run;

/// A summary is told with a stronger one if that one's contrast shows this share of its clearest
/// difference. Only findings under one contrast can explain each other.
const NEARLY_AS_CLEAR: f64 = 0.7;

/// Two sides of the tested paths.
pub(crate) struct Contrast {
    pub in_first: Vec<bool>,
    /// Each side in words that can follow a number, such as `in X`.
    pub names: [String; 2],
}

impl Outcome {
    /// The findings of a test that rejects, largest effect first.
    pub fn findings(
        &self,
        contrasts: Vec<Contrast>,
        channel_names: &[String],
        alpha: f64,
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        if !self.verdict.reject {
            return Ok(Vec::new());
        }
        let strata = self.plan.design.strata_of_items();
        self.paths.findings(&self.tested, contrasts, &strata, channel_names, alpha, run)
    }
}

impl Represented {
    /// The `tested` aspects that differ at level `alpha`, each under the contrast that shows it best.
    pub fn findings(
        &self,
        tested: &[Tested],
        contrasts: Vec<Contrast>,
        strata: &[usize],
        names: &[String],
        alpha: f64,
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let explainer = |own: Contrast| {
            let sides = Sides::new(own.in_first, strata.to_vec());
            Explainer {
                bank: &self.bank,
                measured: &self.measured,
                names,
                sides,
                between: own.names,
            }
        };
        let explainers: Vec<Explainer<'_>> = contrasts.into_iter().map(explainer).collect();
        if let [only] = &explainers[..] {
            return only.findings(tested, alpha, run);
        }
        let mut significant: Vec<Tested> =
            tested.iter().filter(|own| own.p_value <= alpha).copied().collect();
        significant.sort_by(|a, b| b.statistic.total_cmp(&a.statistic));

        let mut chosen: Vec<(usize, Vec<Tested>)> = Vec::new();
        for own in significant {
            let scores =
                self.measured.scores(&self.bank.aspects()[own.aspect..=own.aspect], run)?;
            let clarity = |Explainer { sides, .. }: &Explainer<'_>| {
                sides.effect(&sides.adjusted(scores.as_slice().to_vec())).abs() / sides.error
            };
            let clarity: Vec<f64> = explainers.iter().map(clarity).collect();
            let best =
                (0..clarity.len()).max_by(|&a, &b| clarity[a].total_cmp(&clarity[b])).unwrap_or(0);
            match chosen
                .iter_mut()
                .find(|known| clarity[known.0] >= NEARLY_AS_CLEAR * clarity[best])
            {
                Some((_, together)) => together.push(own),
                None => chosen.push((best, vec![own])),
            }
        }
        let mut findings = Vec::new();
        for (contrast, tested) in chosen {
            findings.extend(explainers[contrast].findings(&tested, alpha, run)?);
        }
        findings.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        Ok(findings)
    }
}
