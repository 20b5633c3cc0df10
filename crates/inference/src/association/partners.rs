//! Are two paths of each subject independent? This is independence testing on path space.
//!
//! Partners are permuted, and four kinds of covariance are fused: between the leading summaries of
//! the two sides, between those and the other side's whole bank, between the banks, and between
//! steps at the same time.

use super::covariate::contrast;
use super::matching::matched;
use super::sketch::{Sketch, aligned_steps};
use super::{Association, Question};
use crate::evidence::Tested;
use crate::findings::{Subject, student};
use crate::study::{Given, Labelling, Study};
use crate::test::{Represented, channel_names};
use crate::{Direction, Error, Finding, Kind, Test};
use sigmoments_bank::robust::{median, moments};
use sigmoments_mmd::Design;
use sigmoments_mmd::{DMatrix, Fusion, Null, Search, Splits, Verdict};
use sigmoments_path::Batch;
use sigmoments_run::Run;
use sigmoments_run::figures::figure;

/// The weights of all pairs of summaries, of the banks, of the summaries against the other bank, and
/// of the steps.
const SUMMARIES: f64 = 4.0;
const BANKS: f64 = 1.0;
const SUMMARIES_AND_BANKS: f64 = 1.0;
const STEPS: f64 = 2.0;
/// A summary most often goes with the same summary of the other path, by about this factor.
const LIKE_WITH_LIKE: f64 = 10.0;
/// The most channels of each side whose steps are matched.
const MOST_CHANNELS: usize = 6;
/// The most summaries of the second paths that findings are told by.
const MOST_TOLD_BY: usize = 3;

/// The least spread of correlations that an effect is measured in. It keeps the effect within ±1000.
const LEAST_SPREAD: f64 = 0.002;

/// One covariance that can be put in words.
#[derive(Clone, Copy)]
enum Link {
    /// Between these of the two banks' aspects.
    Summaries([usize; 2]),
    /// Between the steps of these channels.
    Steps([usize; 2]),
}

/// Both sides, ready to be tested.
struct Partners<'a> {
    sides: [Represented; 2],
    sketches: [Sketch; 2],
    steps: [Vec<DMatrix<f64>>; 2],
    names: [&'a [String]; 2],
}

impl Test<'_> {
    pub(super) fn on_partners(
        &self,
        given: [&Batch; 2],
        second_names: Option<&[String]>,
        run: Run<'_>,
    ) -> Result<Association, Error> {
        let settings = &self.settings;
        if settings.kernel.is_some() || !self.own_kernels.is_empty() {
            return Err(Error::Inapplicable {
                setting: "a kernel",
                question: "dependence between paths",
            });
        }
        let names = [self.names(given[0])?, channel_names(second_names, given[1])?];
        let ([first, second], note) = matched(given, settings.window.is_some())?;
        let samples = [("X", &first)];
        let mut of_first = Study::new(Given {
            samples: &samples,
            settings,
            channel_names: &names[0],
            spelling: self.spelling(),
            agree: &|a, b| second.path(a).values() == second.path(b).values(),
        })?;
        of_first.notes.extend(note);
        let of_second = of_first.alongside("Y", &second, &names[1])?;

        let sides = [self.represent(&of_first, run)?, self.represent(&of_second, run)?];
        let plan = of_first.plan(Labelling::Partners, || sides[0].slow_summaries(run))?;
        let sketch = |side: usize| Sketch::new(&sides[side], settings.seed, side as u64, run);
        let partners = Partners {
            sketches: [sketch(0)?, sketch(1)?],
            steps: aligned_steps(sides.each_ref(), MOST_CHANNELS)?,
            names: names.each_ref().map(Vec::as_slice),
            sides,
        };

        let test = settings.permutation_test();
        let splits = test.splits(&plan.design, run)?;
        let (null, mut links) = partners.fuse(&splits, run)?;
        // Unlike groups, no two pairings are the same but for their names.
        let smallest_p_value = 1.0 / splits.count() as f64;
        let verdict = Verdict { smallest_p_value, ..test.verdict(&splits, &null) };
        links.retain(|&(_, p_value)| verdict.reject && p_value <= settings.alpha);
        let findings = partners.findings(&links, &plan.design, run)?;
        let result = Association::new(
            Question::Paths,
            verdict,
            plan,
            partners.sides[0].method,
            settings.clone(),
        );
        Ok(Association { findings, ..result.of(&of_first, &names[0]).of(&of_second, &names[1]) })
    }
}

impl Partners<'_> {
    /// The fused statistic, and each link with its adjusted p-value, strongest first.
    fn fuse(&self, splits: &Splits, run: Run<'_>) -> Result<(Null, Vec<(Link, f64)>), Error> {
        let mut fusion = Fusion::new(splits);
        let mut search = Search::new(splits);
        let mut heights = Vec::new();
        let mut add = |weight: f64, null: &Null, link: Option<Link>| {
            let Some(scores) = null.scores() else { return Ok(()) };
            if let Some(link) = link {
                heights.push((link, search.add(weight, &scores)?));
            }
            fusion.add_scores(weight, &scores)
        };

        let features = self.sketches.each_ref().map(|own| own.features.as_view());
        let covariances = splits.covariances(features, run)?;
        let widths = features.map(|own| own.ncols());
        let leading = self.sketches.each_ref().map(|own| own.leading.len());
        let sum = |first: std::ops::Range<usize>, second: std::ops::Range<usize>| {
            let mut places = second.flat_map(|b| first.clone().map(move |a| a + b * widths[0]));
            let start = covariances[places.next().unwrap_or(0)].clone();
            places.try_fold(start, |sum, place| sum.plus(&covariances[place]))
        };
        let mixtures = |side: usize| leading[side]..widths[side];
        add(BANKS, &sum(mixtures(0), mixtures(1))?, None)?;
        let each = SUMMARIES_AND_BANKS / (leading[0] + leading[1]) as f64;
        (0..leading[0]).try_for_each(|a| add(each, &sum(a..a + 1, mixtures(1))?, None))?;
        (0..leading[1]).try_for_each(|b| add(each, &sum(mixtures(0), b..b + 1)?, None))?;

        let pairs = || (0..leading[1]).flat_map(|b| (0..leading[0]).map(move |a| [a, b]));
        let aspects = |pair: [usize; 2]| [0, 1].map(|side| self.sketches[side].leading[pair[side]]);
        let total: f64 = pairs().map(|pair| self.weight(aspects(pair))).sum();
        for [a, b] in pairs() {
            let own = aspects([a, b]);
            add(
                SUMMARIES * self.weight(own) / total,
                &covariances[a + b * widths[0]],
                Some(Link::Summaries(own)),
            )?;
        }
        let each = STEPS / (self.steps[0].len() * self.steps[1].len()) as f64;
        for (a, first) in self.steps[0].iter().enumerate() {
            for (b, second) in self.steps[1].iter().enumerate() {
                let null = splits.matched_covariance([first.as_view(), second.as_view()], run)?;
                add(each, &null, Some(Link::Steps([a, b])))?;
            }
        }
        heights.sort_by(|a, b| b.1.total_cmp(&a.1));
        let p_values = search.p_values(heights.iter().map(|own| own.1));
        Ok((fusion.null()?, heights.iter().map(|own| own.0).zip(p_values).collect()))
    }

    /// The weight of a pair of aspects, beside other pairs.
    fn weight(&self, pair: [usize; 2]) -> f64 {
        let [a, b] = [0, 1].map(|side| {
            let bank = &self.sides[side].bank;
            let aspect = &bank.aspects()[pair[side]];
            (aspect.weight, (bank.summaries()[aspect.summary].descriptor, aspect.spread))
        });
        a.0 * b.0 * if a.1 == b.1 { LIKE_WITH_LIKE } else { 1.0 }
    }

    /// Each of the first paths' summaries is told once, by the partner's that it goes with most.
    fn findings(
        &self,
        links: &[(Link, f64)],
        design: &Design,
        run: Run<'_>,
    ) -> Result<Vec<Finding>, Error> {
        let mut findings = Vec::new();
        let mut by_second: Vec<(usize, Vec<Tested>)> = Vec::new();
        for (rank, &(link, p_value)) in links.iter().enumerate() {
            let [aspect, second] = match link {
                Link::Steps(channels) => {
                    findings.push(self.steps_finding(channels, p_value));
                    continue;
                }
                Link::Summaries(pair) => pair,
            };
            let subject = Subject::of(&self.sides[0].bank, &self.sides[0].bank.aspects()[aspect]);
            if by_second.iter().flat_map(|own| &own.1).any(|own| own.subject == subject) {
                continue;
            }
            let tested = Tested { subject, statistic: -(rank as f64), p_value };
            match by_second.iter_mut().find(|own| own.0 == second) {
                Some((_, together)) => together.push(tested),
                None => by_second.push((second, vec![tested])),
            }
        }
        let Represented { bank, measured, .. } = &self.sides[1];
        for (second, tested) in by_second.into_iter().take(MOST_TOLD_BY) {
            let aspect = &bank.aspects()[second];
            let summary = &bank.summaries()[aspect.summary];
            let in_own_units = |&value: &f64| summary.in_own_units(bank.standard(), value);
            let mut values: Vec<f64> =
                measured.values.of(aspect.summary).iter().map(in_own_units).collect();
            let mut name = format!("Y's {}", summary.name(self.names[1]));
            if aspect.spread {
                let mean = moments(&values).0;
                values.iter_mut().for_each(|value| *value = (*value - mean).abs());
                name = format!("the distance from its mean of {name}");
            }
            let middle = median(values.iter().copied());
            let has_higher = values.iter().any(|&value| value > middle);
            let is_low =
                values.iter().map(|&own| own < middle || (has_higher && own == middle)).collect();
            let halves = vec![contrast(&name, &values, is_low)];
            findings.extend(self.sides[0].findings(&tested, halves, design, self.names[0], run)?);
        }
        findings.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
        Ok(findings)
    }

    fn steps_finding(&self, [a, b]: [usize; 2], p_value: f64) -> Finding {
        let [first, second] = [&self.steps[0][a], &self.steps[1][b]];
        let count = first.nrows();
        let values = [count / 2, 0].map(|apart| {
            (0..count)
                .map(|own| first.row(own).dot(&second.row((own + apart) % count)))
                .collect::<Vec<f64>>()
        });
        let [(x, spread), (y, _)] = values.each_ref().map(|own| moments(own));
        let differences: Vec<f64> = values[1].iter().zip(&values[0]).map(|(y, x)| y - x).collect();
        let degrees = (count - 1) as f64;
        let margin = student(degrees) * moments(&differences).1 / degrees.sqrt();
        let [channel, other] = [&self.names[0][a], &self.names[1][b]];
        let name = format!("correlation of the steps of X's {channel} with those of Y's {other}");
        let between = ["between unrelated paths", "between partners"].map(String::from);
        Finding {
            kind: Kind::Correlation,
            spread: false,
            channel: Some(channel.clone()),
            other_channel: Some(other.clone()),
            stretch: None,
            dates: None,
            threshold: None,
            interval: [y - x - margin, y - x + margin],
            direction: if y > x { Direction::Higher } else { Direction::Lower },
            x,
            y,
            effect: (y - x) / spread.max(LEAST_SPREAD),
            p_value,
            description: format!(
                "{name}: {} {}, {} {}",
                figure(x),
                between[0],
                figure(y),
                between[1]
            ),
            between,
            name,
            explains: Vec::new(),
            explained_kinds: Vec::new(),
            values,
        }
    }
}
