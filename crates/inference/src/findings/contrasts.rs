//! Which two sides a finding is told between, where a question has several to offer.

use super::sides::Sides;
use super::{Explainer, Finding};
use crate::Error;
use crate::evidence::Tested;
use crate::test::{Outcome, Represented};
use sigmoments_mmd::Design;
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
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        if !self.verdict.reject {
            return Ok(Vec::new());
        }
        self.paths.findings(&self.significant, contrasts, &self.plan.design, channel_names, run)
    }
}

impl Represented {
    fn explainer<'a>(
        &'a self,
        sides: &'a Sides,
        between: &'a [String; 2],
        names: &'a [String],
        run: Run<'a>,
    ) -> Explainer<'a> {
        Explainer {
            standard: self.bank.standard(),
            paths: &self.measured.sample.paths,
            known: Some((self.bank.summaries(), &self.measured.values)),
            caveat: "",
            time_shift: self.time_shift,
            names,
            sides,
            between,
            run,
        }
    }

    /// The findings among the `significant`, which come clearest first. Each is told under the
    /// contrast that shows it best.
    pub fn findings(
        &self,
        significant: &[Tested],
        contrasts: Vec<Contrast>,
        design: &Design,
        names: &[String],
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let sides: Vec<_> = contrasts
            .into_iter()
            .map(|own| (Sides::new(own.in_first, design), own.names))
            .collect();
        let explainers: Vec<Explainer<'_>> = sides
            .iter()
            .map(|(sides, between)| self.explainer(sides, between, names, run))
            .collect();
        if let [only] = &explainers[..] {
            return only.findings(significant);
        }

        let mut chosen: Vec<(usize, Vec<Tested>)> = Vec::new();
        for &own in significant {
            let values = explainers[0].measure([own.subject].into_iter())?.remove(0);
            let clarity = |explainer: &Explainer<'_>| {
                explainer.sides.effect(&explainer.scores(own.subject, values.clone())).abs()
                    / explainer.sides.error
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
            findings.extend(explainers[contrast].findings(&tested)?);
        }
        findings.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        Ok(findings)
    }
}
