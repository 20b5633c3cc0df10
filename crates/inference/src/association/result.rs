//! The result of a test of groups or of dependence, and its words.

use crate::study::{Plan, Study};
use crate::wording::{headline, listed, remarks, write_findings, write_notes};
use crate::{Finding, Method, Settings};
use serde::Serialize;
use sigmoments_mmd::Verdict;
use sigmoments_path::{Batch, Dimensions};
use sigmoments_run::figures::figure;
use std::fmt;

/// What the paths were tested against.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "question", content = "covariate")]
pub enum Question {
    /// The groups that they are in.
    Groups,
    /// The number with this name.
    Covariate(String),
    /// A second path for each.
    Paths,
}

/// One sample, as it was tested.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sample {
    /// Its name.
    pub name: String,
    /// Its size.
    #[serde(flatten)]
    pub size: Dimensions,
    /// Its channels' names.
    pub channel_names: Vec<String>,
    /// Its paths, in their own units.
    #[serde(skip)]
    pub batch: Batch,
}

/// Two groups, compared on their own.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct GroupPair {
    /// Their names.
    pub groups: [String; 2],
    /// The p-value, adjusted for the search through all pairs.
    pub p_value: f64,
    /// Whether that is at most alpha.
    pub differ: bool,
}

/// Whether paths depend on their group, a number or a second path, and how. Its `Display` says so in
/// plain words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Association {
    /// What was asked.
    #[serde(flatten)]
    pub question: Question,
    /// The p-value and the decision.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// If the test rejects, what differs, largest effect first. Each says between which paths.
    pub findings: Vec<Finding>,
    /// If groups differ, every two of them, the clearest difference first.
    pub pairs: Vec<GroupPair>,
    /// What was treated as independent, and whether the level is exact, in a sentence.
    pub independence: String,
    /// Whether the level is exact, however the paths within a unit depend on each other.
    pub exact_level: bool,
    /// Which kernels were used.
    pub method: Method,
    /// What else a reader should know, in sentences.
    pub notes: Vec<String>,
    /// The groups, the one sample, or the first and the second paths.
    pub samples: Vec<Sample>,
    /// The seed of every random choice.
    pub seed: u64,
    /// The settings, with a single kernel's fitted γ filled in.
    pub settings: Settings,
}

impl Association {
    /// A result without findings or samples yet.
    pub(super) fn new(
        question: Question,
        verdict: Verdict,
        plan: Plan,
        method: Method,
        settings: Settings,
    ) -> Self {
        Self {
            question,
            findings: Vec::new(),
            pairs: Vec::new(),
            independence: plan.independence,
            exact_level: plan.is_exact,
            method,
            notes: remarks(&verdict, method, &settings),
            samples: Vec::new(),
            seed: settings.seed,
            verdict,
            settings,
        }
    }

    /// Adds the samples of `study`, and what it found in them.
    pub(super) fn of(mut self, study: &Study<'_>, channel_names: &[String]) -> Self {
        self.samples.extend(study.names.iter().zip(&study.samples).map(|(name, batch)| Sample {
            name: (*name).into(),
            size: batch.shape(),
            channel_names: channel_names.to_vec(),
            batch: batch.clone(),
        }));
        self.notes.extend_from_slice(&study.notes);
        self
    }

    /// The verdict in one or two sentences.
    pub fn headline(&self) -> String {
        let (found, sought) = match &self.question {
            Question::Groups => ("The groups differ".into(), "difference"),
            Question::Covariate(name) => (format!("The paths depend on {name}"), "dependence"),
            Question::Paths => ("The paths depend on each other".into(), "dependence"),
        };
        headline(&self.verdict, self.settings.alpha, &found, sought)
    }

    /// Which groups differ, if they were compared two by two.
    pub fn pairs_in_words(&self) -> Option<String> {
        let in_words = |GroupPair { groups: [a, b], p_value, .. }: &GroupPair| {
            format!("{a} from {b} (adjusted p = {})", figure(*p_value))
        };
        let differing: Vec<String> =
            self.pairs.iter().filter(|own| own.differ).map(in_words).collect();
        match (self.pairs.len(), differing.len()) {
            (0, _) => None,
            (_, 0) => Some("No two groups differ clearly enough on their own.".into()),
            _ => Some(format!("The groups that differ: {}.", listed(differing))),
        }
    }
}

impl fmt::Display for Association {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", self.headline())?;
        self.samples.iter().try_for_each(|own| write!(out, "\n{}: {}", own.name, own.size))?;
        self.pairs_in_words().iter().try_for_each(|sentence| write!(out, "\n\n{sentence}"))?;
        write_findings(out, &self.findings)?;
        write_notes(out, &self.independence, &self.notes)
    }
}
