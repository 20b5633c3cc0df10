//! Do several samples all come from one process, and if not, which differ?

use super::{Association, GroupPair, Question};
use crate::findings::Contrast;
use crate::study::Labelling;
use crate::{Error, Settings, Test};
use sigmoments_path::Batch;
use sigmoments_run::{Run, require};

/// The most groups. Each costs a statistic of its own.
const MOST_GROUPS: usize = 200;
/// The most that are compared two by two. The pairs, and the permutations that each needs, both
/// grow with the square of their number.
const MOST_IN_PAIRS: usize = 16;
/// A pair gets enough permutations for its adjusted p-value to fall this many times below alpha.
const HEADROOM: f64 = 2.0;
/// The most permutations that a pair gets for that.
const MOST_FOR_A_PAIR: f64 = 100_000.0;

impl Test<'_> {
    /// Compares several named samples, whose channels must be in one order.
    pub fn groups(&self, groups: &[(&str, &Batch)], run: Run<'_>) -> Result<Association, Error> {
        self.check()?;
        let count = groups.len();
        require(
            (2..=MOST_GROUPS).contains(&count),
            "the number of groups",
            count,
            format_args!("from 2 to {MOST_GROUPS}"),
        )?;
        let repeated =
            (0..count).find(|&own| groups[..own].iter().any(|other| other.0 == groups[own].0));
        require(
            repeated.is_none(),
            "a group's name",
            groups[repeated.unwrap_or(0)].0,
            "given only once",
        )?;
        let channel_names = self.names(groups[0].1)?;
        let study = self.prepare(groups, &self.settings, &channel_names)?;
        let outcome = self.examine(&study, Labelling::Samples, run)?;

        let against_the_rest = |group: usize| Contrast {
            in_first: study.items.iter().map(|item| item.sample != group).collect(),
            names: [
                format!("in {}", if count == 2 { groups[0].0 } else { "the other groups" }),
                format!("in {}", groups[group].0),
            ],
        };
        let contrasts = (usize::from(count == 2)..count).map(against_the_rest).collect();
        let findings = outcome.findings(contrasts, &channel_names, run)?;
        let settings = outcome.settings(&self.settings);
        let result = Association::new(
            Question::Groups,
            outcome.verdict,
            outcome.plan,
            outcome.paths.method,
            settings,
        );
        let mut result = Association { findings, ..result.of(&study, &channel_names) };
        match (result.verdict.reject, count) {
            (false, _) => {}
            (true, ..=MOST_IN_PAIRS) => {
                result.pairs = self.pairs(groups, result.verdict.p_value, run)?
            }
            (true, _) => result
                .notes
                .push(format!("To learn which groups differ, compare at most {MOST_IN_PAIRS}.")),
        }
        Ok(result)
    }

    /// Each two groups under their own permutations, so that a third group's difference cannot make
    /// them differ. Holm's adjustment allows for the search, and no pair beats the `overall` p-value.
    fn pairs(
        &self,
        groups: &[(&str, &Batch)],
        overall: f64,
        run: Run<'_>,
    ) -> Result<Vec<GroupPair>, Error> {
        let count = groups.len() * (groups.len() - 1) / 2;
        let needed = (HEADROOM * count as f64 / self.settings.alpha).min(MOST_FOR_A_PAIR) as usize;
        let settings = Settings {
            permutations: self.settings.permutations.max(needed),
            ..self.settings.clone()
        };
        let p_value = |pair: [&Batch; 2]| match self.compare_under(&settings, pair, run) {
            Ok(comparison) => Ok(comparison.verdict.p_value),
            // Two groups may share no stratum, or have too few units between them.
            Err(Error::NothingToExchange | Error::TooFewUnits(_)) => Ok(1.0),
            Err(error) => Err(error),
        };
        let mut pairs = Vec::new();
        for (place, a) in groups.iter().enumerate() {
            for b in &groups[place + 1..] {
                let p_value = if count == 1 { overall } else { p_value([a.1, b.1])? };
                pairs.push(GroupPair { groups: [a.0.into(), b.0.into()], p_value, differ: false });
            }
        }
        pairs.sort_by(|a, b| a.p_value.total_cmp(&b.p_value));
        let mut adjusted = overall;
        for (pair, left) in pairs.iter_mut().zip((1..=count).rev()) {
            adjusted = adjusted.max(pair.p_value * left as f64).min(1.0);
            pair.p_value = adjusted;
            pair.differ = adjusted <= self.settings.alpha;
        }
        Ok(pairs)
    }
}
