//! A summary that differs, before it is weighed against the others.

use super::sides::Estimate;
use super::{Direction, Explainer, Finding};
use crate::{Error, Kind};
use sigmoments_bank::robust::{Scorer, quantile};
use sigmoments_bank::summary::{Descriptor, Summary, Values, Variant};
use sigmoments_bank::{Aspect, Bank, Beyond};
use sigmoments_run::figures::{figure, side_by_side};

/// Where outliers would make the values shown contradict the test, this share at each end of the
/// pooled values is pulled in.
const OUTLYING: f64 = 0.05;

/// What a finding is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Subject {
    pub summary: Summary,
    /// Whether it is how much the summary varies between paths.
    pub spread: bool,
    /// If it is how many paths lie in a tail of the summary, that tail.
    pub beyond: Option<Beyond>,
}

impl Subject {
    pub fn of(bank: &Bank, aspect: &Aspect) -> Self {
        Self { summary: bank.summaries()[aspect.summary], spread: aspect.spread, beyond: None }
    }

    /// The same at another lag, period or stretch.
    pub fn at(self, variant: Variant) -> Self {
        Self { summary: Summary { variant, ..self.summary }, ..self }
    }

    pub fn kind(&self) -> Kind {
        if self.beyond.is_some() { Kind::Tails } else { self.summary.descriptor.kind }
    }
}

pub(super) struct Candidate {
    pub subject: Subject,
    /// In standardized units.
    pub values: Vec<f64>,
    /// What its effect is measured on.
    pub scores: Vec<f64>,
    pub finding: Finding,
}

impl Candidate {
    pub fn size(&self) -> f64 {
        self.finding.effect.abs()
    }

    pub fn descriptor(&self) -> &'static Descriptor {
        self.subject.summary.descriptor
    }

    pub fn channels(&self) -> [usize; 2] {
        self.subject.summary.channels
    }

    /// Whether its two values differ in the direction that was tested.
    pub fn is_consistent(&self) -> bool {
        (self.finding.y - self.finding.x) * self.finding.effect > 0.0
    }

    /// Takes `consequence` in as something that this explains.
    pub fn absorb(&mut self, consequence: Self) {
        let Finding { name, kind, spread, explains, explained_kinds, .. } = consequence.finding;
        self.finding.explains.push(name);
        self.finding.explains.extend(explains);
        self.finding.explained_kinds.extend((!spread).then_some(kind));
        self.finding.explained_kinds.extend(explained_kinds);
    }
}

impl Explainer<'_> {
    /// Each of `subjects` on each path, in standardized units.
    pub(super) fn measure(
        &self,
        subjects: impl Iterator<Item = Subject>,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let summaries: Vec<Summary> = subjects.map(|subject| subject.summary).collect();
        let known = |summary| self.known?.0.iter().position(|own| own == summary);
        if let (Some((_, values)), Some(places)) =
            (self.known, summaries.iter().map(known).collect::<Option<Vec<_>>>())
        {
            return Ok(places.into_iter().map(|place| values.of(place)).collect());
        }
        let values = Values::measure(&summaries, self.standard, self.paths, self.run)?;
        Ok((0..summaries.len()).map(|index| values.of(index)).collect())
    }

    /// What an effect is measured on. A spread is tested about the pooled mean, where a mere shift
    /// makes the smaller sample look dispersed. Here it is taken about each sample's own mean.
    pub(super) fn scores(&self, subject: Subject, mut values: Vec<f64>) -> Vec<f64> {
        if let Some(beyond) = subject.beyond {
            return self
                .sides
                .adjusted(values.iter().map(|&own| f64::from(beyond.holds(own))).collect());
        }
        Aspect::symmetrize(&subject.summary, &mut values);
        if subject.spread {
            let moments = self.sides.moments(&values);
            let unbiasing = self.sides.unbiasing();
            for (path, value) in values.iter_mut().enumerate() {
                let side = self.sides.of(path);
                *value = (*value - moments[side].0).abs() * unbiasing[side];
            }
        }
        Scorer::fit(&mut values);
        if subject.spread { values } else { self.sides.adjusted(values) }
    }

    pub(super) fn candidate(&self, subject: Subject, values: Vec<f64>, p_value: f64) -> Candidate {
        let Subject { summary, spread, beyond } = subject;
        let scores = self.scores(subject, values.clone());
        let effect = self.sides.effect(&scores);
        let own = |value: f64| summary.in_own_units(self.standard, value);
        let mut shown: Vec<f64> = values.iter().map(|&value| own(value)).collect();
        let cells = summary.variant.cells(self.standard.axis.count());
        if let Some(cells) = &cells {
            let absent = shown.iter_mut().zip(self.paths.iter());
            let absent = absent.filter(|(_, path)| {
                !self.standard.axis.cells_of(*path).any(|cell| cells.contains(&cell))
            });
            absent.for_each(|(value, _)| *value = f64::NAN);
        }
        let (Estimate { values: [x, y], interval }, caveat) = match beyond {
            Some(_) => (self.sides.estimate(&scores, false), ""),
            None => self.estimate_beside_outliers(&shown, spread, effect),
        };

        let when = cells.map(|cells| self.when(cells));
        let threshold = beyond.map(|(Beyond::Above(edge) | Beyond::Below(edge))| own(edge));
        let worded = |what: String| match (beyond, threshold.map(figure)) {
            (Some(Beyond::Above(_)), Some(edge)) => {
                format!("share of paths whose {what} is above {edge}")
            }
            (_, Some(edge)) => format!("share of paths whose {what} is below {edge}"),
            _ => {
                let of = if spread { "spread between paths of the " } else { "" };
                format!("{of}{what}{}", when.as_ref().map_or("", |when| &when.words))
            }
        };
        let [x_text, y_text] = side_by_side([x, y]);
        let [in_x, in_y] = self.between;
        let plain = worded(summary.in_plain_words(self.names));
        let [channel, other] = summary.channels;
        let finding = Finding {
            kind: subject.kind(),
            spread,
            channel: summary.has_channel().then(|| self.names[channel].clone()),
            other_channel: (other != channel).then(|| self.names[other].clone()),
            between: self.between.clone(),
            direction: if effect > 0.0 { Direction::Higher } else { Direction::Lower },
            x,
            y,
            interval,
            effect,
            p_value,
            description: format!(
                "{plain}{}{caveat}: {x_text} {in_x}, {y_text} {in_y}",
                self.caveat
            ),
            name: worded(summary.name(self.names)),
            stretch: when.as_ref().map(|when| when.times),
            dates: when.and_then(|when| when.dates),
            explains: Vec::new(),
            explained_kinds: Vec::new(),
            threshold,
            values: self
                .sides
                .split(shown)
                .map(|side| side.into_iter().filter(|own| !own.is_nan()).collect()),
        };
        Candidate { subject, values, scores, finding }
    }

    /// The plain estimate, unless outliers hide an `effect` that is clear without them.
    fn estimate_beside_outliers(
        &self,
        values: &[f64],
        spread: bool,
        effect: f64,
    ) -> (Estimate, &'static str) {
        let bears_out = |own: &Estimate| own.interval.iter().all(|end| end * effect > 0.0);
        let plain = self.sides.estimate(values, spread);
        if bears_out(&plain) || effect.abs() < self.sides.noise() {
            return (plain, "");
        }
        let present = || values.iter().copied().filter(|value| !value.is_nan());
        let low = quantile(present(), OUTLYING);
        let high = -quantile(present().map(|value| -value), OUTLYING);
        let pull_in = |&value: &f64| if value.is_nan() { value } else { value.max(low).min(high) };
        let robust = self.sides.estimate(&values.iter().map(pull_in).collect::<Vec<_>>(), spread);
        if bears_out(&robust) { (robust, ", with outliers pulled in") } else { (plain, "") }
    }
}
