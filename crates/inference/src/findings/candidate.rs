//! A summary that differs, before it is weighed against the others.

use super::{Direction, Explainer, Finding};
use sigmoments_bank::Aspect;
use sigmoments_bank::robust::Scorer;
use sigmoments_bank::summary::{Descriptor, Summary};
use sigmoments_run::figures::{figure, side_by_side};

pub(super) struct Candidate {
    pub summary: Summary,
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
        self.summary.descriptor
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
    /// What an effect is measured on. A spread is tested about the pooled mean, where a mere shift
    /// makes the smaller sample look dispersed. Here it is taken about each sample's own mean.
    pub(super) fn scores(&self, summary: &Summary, mut values: Vec<f64>, spread: bool) -> Vec<f64> {
        Aspect::symmetrize(summary, &mut values);
        if spread {
            let moments = self.sides.moments(&values);
            let unbiasing = self.sides.unbiasing();
            for (path, value) in values.iter_mut().enumerate() {
                let side = self.sides.of(path);
                *value = (*value - moments[side].0).abs() * unbiasing[side];
            }
        }
        Scorer::fit(&mut values);
        if spread { values } else { self.sides.adjusted(values) }
    }

    pub(super) fn candidate(&self, aspect: &Aspect, p_value: f64) -> Candidate {
        let standard = self.bank.standard();
        let summary = self.bank.summaries()[aspect.summary];
        let spread = aspect.spread;
        let values = self.measured.values.of(aspect.summary);
        let scores = self.scores(&summary, values.clone(), spread);
        let effect = self.sides.effect(&scores);
        let own = |value: f64| summary.in_own_units(standard, value);
        let adjusted = if spread { values.clone() } else { self.sides.adjusted(values.clone()) };
        let [x, y] = self.sides.moments(&adjusted).map(|(mean, deviation)| {
            if spread { own(mean + deviation) - own(mean) } else { own(mean) }
        });

        let shares = summary.variant.stretch(standard.grid());
        let stretch = shares.map(|ends| ends.map(|share| share * standard.duration));
        let name = self.name(&summary, stretch, spread);
        let [x_text, y_text] = side_by_side([x, y]);
        let kind = summary.descriptor.kind;
        let [channel, other] = summary.channels;
        let finding = Finding {
            kind,
            spread,
            channel: (!kind.is_of_sampling()).then(|| self.names[channel].clone()),
            other_channel: (other != channel).then(|| self.names[other].clone()),
            stretch,
            between: self.between.clone(),
            direction: if effect > 0.0 { Direction::Higher } else { Direction::Lower },
            x,
            y,
            effect,
            p_value,
            description: format!(
                "{name}: {x_text} {}, {y_text} {}",
                self.between[0], self.between[1]
            ),
            name,
            explains: Vec::new(),
            explained_kinds: Vec::new(),
            values: self.sides.split(values.iter().map(|&value| own(value))),
        };
        Candidate { summary, values, scores, finding }
    }

    fn name(&self, summary: &Summary, stretch: Option<[f64; 2]>, spread: bool) -> String {
        let what = summary.name(self.names);
        let when = match stretch.map(|ends| ends.map(figure)) {
            None => String::new(),
            Some([from, to]) if from == to => format!(" at time {from}"),
            Some([from, to]) => format!(" in the stretch from time {from} to {to}"),
        };
        let of = if spread { "spread between paths of the " } else { "" };
        format!("{of}{what}{when}")
    }
}
