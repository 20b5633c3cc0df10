//! The choices that a test offers.

use crate::Error;
use serde::{Deserialize, Serialize};
use sigmoments_kernel::KernelSettings;
use sigmoments_mmd::PermutationTest;
use sigmoments_path::{Batch, Rebase, Windows};
use sigmoments_run::require;

/// The settings of a [`Test`](crate::Test). The default is the default test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many random permutations to draw: 999.
    pub permutations: usize,
    /// The level: 0.05.
    pub alpha: f64,
    /// The seed of every random choice.
    pub seed: u64,
    /// Cuts each path into windows of this many steps, and allows for their dependence.
    pub window: Option<usize>,
    /// Permutes blocks of this many neighbouring paths or windows, and does not choose from the data.
    pub block: Option<usize>,
    /// Pairs the samples' paths by subject, by id or by position, and two histories by date.
    pub paired: bool,
    /// The attributes, such as a site, within whose values paths are exchanged.
    pub strata: Vec<String>,
    /// Restarts each path or window at a common value, which makes the test blind to the start.
    pub rebase: Option<Rebase>,
    /// Makes the test blind to the speed at which paths are run, by resampling them by arc length.
    pub ignore_speed: bool,
    /// Treats the points of a path as evenly spaced, whatever their times.
    pub ignore_times: bool,
    /// Uses exactly this kernel, on the data as it is, in place of the default bank.
    pub kernel: Option<KernelSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        let PermutationTest { permutations, alpha, seed } = PermutationTest::default();
        Self {
            permutations,
            alpha,
            seed,
            window: None,
            block: None,
            paired: false,
            strata: Vec::new(),
            rebase: None,
            ignore_speed: false,
            ignore_times: false,
            kernel: None,
        }
    }
}

impl Settings {
    /// Fails if any setting is out of range or of no use. It needs no data, so it can come first.
    pub fn check(&self) -> Result<(), Error> {
        self.permutation_test().check()?;
        require(self.window != Some(0), "the window", 0, "at least 1 step")?;
        require(self.block != Some(0), "the block length", 0, "at least 1")?;
        if self.block.is_some() && !self.strata.is_empty() {
            return Err(Error::Inapplicable { setting: "a block length", question: "strata" });
        }
        Ok(self.kernel.iter().try_for_each(KernelSettings::check)?)
    }

    pub(crate) fn permutation_test(&self) -> PermutationTest {
        PermutationTest { permutations: self.permutations, alpha: self.alpha, seed: self.seed }
    }

    /// What to call a path of a tested sample: its id, and for a window its first date.
    pub(crate) fn name_of(&self, sample: &Batch, path: usize) -> Option<String> {
        let id = sample.records().ids.as_ref().map(|ids| ids[path].clone());
        let date =
            sample.instants().map(|instants| instants[sample.points_of(path).start].to_string());
        match (id, date, self.window) {
            (Some(id), Some(date), Some(_)) => Some(format!("{id} from {date}")),
            (Some(id), None, Some(_)) => Some(format!("{id} (window {path})")),
            (id, date, _) => id.or(date),
        }
    }

    /// One sample on its own: cut into windows, rebased, and without times if they are ignored.
    pub fn prepare(&self, sample: &Batch) -> Result<Windows, sigmoments_path::Error> {
        let sample =
            if self.ignore_times { sample.clone().without_times() } else { sample.clone() };
        let mut windows =
            self.window.map_or_else(|| Ok(sample.clone().into()), |steps| sample.windows(steps))?;
        if let Some(how) = self.rebase {
            windows.paths = windows.paths.rebased(how)?;
        }
        Ok(windows)
    }
}
