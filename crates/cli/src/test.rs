//! `sigmoments test`.

use crate::arguments::flag;
use crate::input::{Input, account, check_output};
use crate::kernel::KernelFlags;
use crate::{Outcome, remark};
use anyhow::{Result, bail};
use sigmoments::run::{Remedy, cause};
use sigmoments::{Association, Covariate, Run, Settings, Test};
use sigmoments_io::Dataset;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Without kernel or transform flags this is the default test, which needs no tuning."
)]
pub struct Command {
    /// The first sample: a file, or a folder with a file per path
    x: PathBuf,
    /// The second sample
    y: Option<PathBuf>,
    /// Compare two classes of one file
    #[arg(long, num_args = 2, value_names = ["A", "B"], allow_negative_numbers = true, conflicts_with_all = ["y", "split"])]
    classes: Option<Vec<String>>,
    /// Compare what comes before this date or row of one file with the rest
    #[arg(long, value_name = "DATE|ROW", conflicts_with = "y")]
    split: Option<String>,
    /// Compare several classes of one file, and say which differ
    #[arg(long, value_name = "A,B,C|all", value_delimiter = ',', allow_hyphen_values = true, conflicts_with_all = ["y", "split", "classes"])]
    groups: Vec<String>,
    /// Test whether the paths of one file depend on this column of numbers
    #[arg(long, value_name = "COLUMN", conflicts_with_all = ["y", "split", "classes", "groups"])]
    covariate: Option<String>,
    /// Test whether each path of X depends on its partner in Y
    #[arg(long, conflicts_with_all = ["split", "groups", "covariate"])]
    dependence: bool,
    /// Pair the paths by subject, id or position, or two histories by date
    #[arg(long)]
    paired: bool,
    /// Compare only within the values of these columns, such as a site
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    strata: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Also write a self-contained HTML page
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// The seed of every random choice
    #[arg(long, value_name = "S", default_value_t = Settings::default().seed)]
    seed: u64,
    /// The number of random permutations
    #[arg(long, value_name = "B", default_value_t = Settings::default().permutations)]
    permutations: usize,
    /// The level of the test
    #[arg(long, value_name = "A", default_value_t = Settings::default().alpha)]
    alpha: f64,
    /// Exit with status 1 if the test rejects
    #[arg(long)]
    fail_on_reject: bool,
    /// Be blind to the speed at which paths are run
    #[arg(long)]
    ignore_speed: bool,
    /// Permute blocks of this many neighbouring paths or windows [default: from the data]
    #[arg(long, value_name = "LENGTH")]
    block: Option<usize>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    kernel: KernelFlags,
}

impl Command {
    pub fn run(mut self, run: Run<'_>) -> Result<Outcome> {
        if let Some(report) = &self.report {
            check_output(report, &[&self.x, self.y.as_ref().unwrap_or(&self.x)])?;
        }
        let &Self { permutations, alpha, seed, ignore_speed, block, paired, .. } = &self;
        let kernel = self.kernel.are_given().then(|| self.kernel.settings(seed));
        let settings = Settings {
            permutations,
            alpha,
            seed,
            ignore_speed,
            block,
            paired,
            strata: self.strata.clone(),
            kernel,
            ..self.input.settings()
        };
        settings.check()?;
        self.input.attribute_columns.extend(self.strata.iter().chain(&self.covariate).cloned());
        let test = Test::new(settings).with_spelling(flag);
        if self.covariate.is_some() || !self.groups.is_empty() {
            return self.within_one_file(test, run);
        }
        let ([x, y], sources) = self.samples()?;
        sources.iter().for_each(remark);
        let test = test.with_channel_names(x.channel_names);
        if self.dependence {
            let partners =
                Covariate::Paths { paths: &y.paths, channel_names: y.channel_names.as_deref() };
            return self.show_association(&test.dependence(&x.paths, partners, run)?, &sources);
        }
        let result = test.run(&x.paths, &y.paths, run)?;
        self.show(&result, result.verdict.reject, || sigmoments_report::page(&result, &sources))
    }

    /// Tests one file's groups, or its covariate.
    fn within_one_file(&self, test: Test<'_>, run: Run<'_>) -> Result<Outcome> {
        let whole = self.input.read(&self.x)?;
        let sources = [account(&whole)];
        sources.iter().for_each(remark);
        let test = test.with_channel_names(whole.channel_names.clone());
        if let Some(name) = &self.covariate {
            let result = test.dependence(&whole.paths, Covariate::Attribute(name), run)?;
            return self.show_association(&result, &sources);
        }
        let mut names: Vec<&str> = self.groups.iter().map(String::as_str).collect();
        if matches!(names[..], [only] if only.eq_ignore_ascii_case("all")) && whole.labels.is_some()
        {
            names = whole.classes().into_iter().map(|(name, _)| name).collect();
            if names.contains(&"") {
                remark("The paths without a class were set aside");
                names.retain(|name| !name.is_empty());
            }
        }
        let classes = names.iter().map(|name| whole.class(name)).collect::<Result<Vec<_>, _>>()?;
        let groups: Vec<_> =
            names.iter().zip(&classes).map(|(&name, own)| (name, &own.paths)).collect();
        self.show_association(&test.groups(&groups, run)?, &sources)
    }

    fn show_association(&self, result: &Association, sources: &[String]) -> Result<Outcome> {
        self.show(result, result.verdict.reject, || {
            sigmoments_report::association_page(result, sources)
        })
    }

    /// Writes the report, if one is wanted, and returns what is printed.
    fn show(
        &self,
        result: &(impl serde::Serialize + ToString),
        reject: bool,
        page: impl Fn() -> String,
    ) -> Result<Outcome> {
        if let Some(report) = &self.report {
            sigmoments_io::write_atomically(report, |out| out.write_all(page().as_bytes()))?;
        }
        let text =
            if self.json { serde_json::to_string_pretty(result)? } else { result.to_string() };
        Ok(Outcome { text: text + "\n", fails: self.fail_on_reject && reject })
    }

    /// The two samples, and how they were read.
    fn samples(&self) -> Result<([Dataset; 2], Vec<String>)> {
        let both = |input: &Input, y: &PathBuf| {
            // Partners need not be alike in their channels or times.
            let read = if self.dependence { Input::read_each } else { Input::read_both };
            let samples = read(input, [&self.x, y])?;
            let sources = samples.iter().map(account).collect();
            Ok((samples, sources))
        };
        if let Some(y) = self.y.as_ref().or((self.input.sheet.len() == 2).then_some(&self.x)) {
            return both(&self.input, y);
        }
        let whole = match (self.input.read(&self.x), &self.classes) {
            // Where a file has several sheets or arrays, those may be the classes.
            (Err(error), Some(classes)) if asks_for_a_sheet(&error) => {
                let mut input = self.input.clone();
                input.sheet.clone_from(classes);
                return both(&input, &self.x);
            }
            (whole, _) => whole?,
        };
        let [x, y] = match (self.classes.as_deref(), &self.split) {
            (Some([a, b]), _) => [whole.class(a)?, whole.class(b)?],
            (_, Some(at)) => whole.split(at, self.input.dates)?,
            _ => bail!(
                "there is only one sample; give a second file, --classes A B, --groups all, --covariate COLUMN or --split DATE"
            ),
        };
        let sources = vec![account(&whole), format!("X is {}; Y is {}", x.name, y.name)];
        Ok(([x, y], sources))
    }
}

fn asks_for_a_sheet(error: &anyhow::Error) -> bool {
    cause::<Remedy>(&**error)
        .is_some_and(|remedy| remedy.choices().any(|choice| choice.setting == "sheet"))
}
