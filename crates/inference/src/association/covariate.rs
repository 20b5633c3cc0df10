//! Do paths depend on a number, such as an age or a dose?

use super::{Association, Question};
use crate::findings::Contrast;
use crate::study::{Given, Labelling, Study, attribute};
use crate::wording::counted;
use crate::{Error, Test};
use sigmoments_path::Batch;
use sigmoments_run::figures::figure;
use sigmoments_run::{Run, require};

const SAMPLE: &str = "the sample";

/// The attribute `name` of each path, or NaN where it is missing.
pub(super) fn numbers(paths: &Batch, name: &str) -> Result<Vec<f64>, Error> {
    let number = |(path, text): (usize, &String)| match text.as_str() {
        "" => Ok(f64::NAN),
        _ => text.parse().map_err(|_| Error::NotANumber {
            name: name.into(),
            path,
            value: text.clone(),
        }),
    };
    attribute(paths, SAMPLE, name)?.iter().enumerate().map(number).collect()
}

impl Test<'_> {
    pub(super) fn on_numbers(
        &self,
        paths: &Batch,
        name: &str,
        values: &[f64],
        run: Run<'_>,
    ) -> Result<Association, Error> {
        let one_each = format_args!("{}, one for each path", paths.len());
        require(
            values.len() == paths.len(),
            "the number of the covariate's values",
            values.len(),
            one_each,
        )?;
        if let Some(path) = values.iter().position(|value| value.is_infinite()) {
            return Err(Error::NotANumber {
                name: name.into(),
                path,
                value: values[path].to_string(),
            });
        }
        let known: Vec<usize> = (0..paths.len()).filter(|&path| !values[path].is_nan()).collect();
        let unknown = paths.len() - known.len();
        require(!known.is_empty(), "the number of paths with a covariate", 0, "at least 3")?;
        let paths = if unknown > 0 { paths.select(&known)? } else { paths.clone() };
        let values: Vec<f64> = known.iter().map(|&path| values[path]).collect();

        let channel_names = self.names(&paths)?;
        let samples = [(SAMPLE, &paths)];
        let mut study = Study::new(Given {
            samples: &samples,
            settings: &self.settings,
            channel_names: &channel_names,
            spelling: self.spelling(),
            agree: &|a, b| values[a] == values[b],
        })?;
        study.notes.extend((unknown > 0).then(|| {
            format!("For want of {name}, {} had to be set aside.", counted(unknown, "path"))
        }));
        let outcome = self.examine(&study, Labelling::Covariate(&values), run)?;

        let of_items: Vec<f64> = study.items.iter().map(|item| values[item.path]).collect();
        let design = &outcome.plan.design;
        let contrasts = design
            .labels()
            .contrasts()
            .map(|inside| contrast(name, &of_items, design.for_items(inside)));
        let findings = outcome.findings(contrasts.collect(), &channel_names, run)?;
        let settings = outcome.settings(&self.settings);
        let question = Question::Covariate(name.into());
        let result = Association::new(
            question,
            outcome.verdict,
            outcome.plan,
            outcome.paths.method,
            settings,
        );
        Ok(Association { findings, ..result.of(&study, &channel_names) })
    }
}

/// The paths `inside` a range of `values` against the rest. The lower side comes first or, if the
/// range lies in the middle, the outer one.
pub(super) fn contrast(name: &str, values: &[f64], inside: Vec<bool>) -> Contrast {
    let range = |wanted: bool| {
        let own = values.iter().zip(&inside).filter(|own| *own.1 == wanted);
        own.fold([f64::MAX, f64::MIN], |[low, high], (&value, _)| [low.min(value), high.max(value)])
    };
    let [low, high] = range(true);
    let [other_low, other_high] = range(false);
    let divided_at =
        |top: f64| [format!("where {name} is up to {}", figure(top)), "above that".into()];
    let outside = || inside.iter().map(|own| !own).collect();
    match (high <= other_low, other_high <= low) {
        (true, _) => Contrast { names: divided_at(high), in_first: inside },
        (_, true) => Contrast { names: divided_at(other_high), in_first: outside() },
        _ => {
            let outer = format!("where {name} is below {} or above {}", figure(low), figure(high));
            Contrast { names: [outer, "in between".into()], in_first: outside() }
        }
    }
}
