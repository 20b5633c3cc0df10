//! Do paths depend on something else that is known of them: a group, a number, or a second path?

mod covariate;
mod groups;
mod matching;
mod partners;
mod result;
mod sketch;

pub use result::{Association, GroupPair, Question, Sample};

use crate::{Error, Test};
use sigmoments_path::Batch;
use sigmoments_run::Run;

/// What paths may depend on.
#[derive(Clone, Copy, Debug)]
pub enum Covariate<'a> {
    /// A number for each path. A path whose number is NaN is set aside.
    Numbers {
        /// What findings call it.
        name: &'a str,
        /// The numbers.
        values: &'a [f64],
    },
    /// The attribute of the paths that has this name.
    Attribute(&'a str),
    /// A second path for each, matched by id, by subject or else by position.
    Paths {
        /// The second paths, which may have other channels and lengths.
        paths: &'a Batch,
        /// Their channels' names, if they have any.
        channel_names: Option<&'a [String]>,
    },
}

/// Do several named samples all come from one process? If not, which differ, and how?
///
/// ```
/// use sigmoments_process::{Brownian, Simulator};
///
/// let sample = |volatility, seed| Brownian { volatility, ..Default::default() }.simulate(20, 40, seed, Default::default());
/// let [a, b, c] = [sample(1.0, 1)?, sample(1.0, 2)?, sample(1.5, 3)?];
/// let result = sigmoments_inference::compare_groups(&[("a", &a), ("b", &b), ("c", &c)])?;
/// assert_eq!(result.findings[0].between[1], "in c");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare_groups(groups: &[(&str, &Batch)]) -> Result<Association, Error> {
    Test::default().groups(groups, Run::default())
}

/// Do `paths` depend on `covariate`, in any way, and if so, how?
pub fn dependence(paths: &Batch, covariate: Covariate<'_>) -> Result<Association, Error> {
    Test::default().dependence(paths, covariate, Run::default())
}

impl Test<'_> {
    /// Tests whether `paths` are independent of `covariate`.
    pub fn dependence(
        &self,
        paths: &Batch,
        covariate: Covariate<'_>,
        run: Run<'_>,
    ) -> Result<Association, Error> {
        self.check()?;
        let question = "a test of dependence";
        let refused =
            [("pairing", self.settings.paired), ("a block length", self.settings.block.is_some())];
        if let Some(&(setting, _)) = refused.iter().find(|own| own.1) {
            return Err(Error::Inapplicable { setting, question });
        }
        match covariate {
            Covariate::Numbers { name, values } => self.on_numbers(paths, name, values, run),
            Covariate::Attribute(name) => {
                self.on_numbers(paths, name, &covariate::numbers(paths, name)?, run)
            }
            Covariate::Paths { paths: second, channel_names } => {
                self.on_partners([paths, second], channel_names, run)
            }
        }
    }
}
