//! The flags that say how to read a file.

use crate::arguments::{choice, flag, separator};
use anyhow::{Context, Result, ensure};
use sigmoments::path::Rebase;
use sigmoments::{Batch, Settings};
use sigmoments_io::{Dataset, DateOrder, Decimal, Layout, ReadOptions};
use std::path::Path;

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Input")]
pub struct Input {
    /// A table's layout: rows, columns, long or series. Give two, as in series,long, if the files differ
    #[arg(long, value_parser = choice::<Layout>, value_delimiter = ',')]
    layout: Vec<Layout>,
    /// The data columns or channels, by name or by number from 1
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    columns: Vec<String>,
    /// Cut each series into windows of N steps
    #[arg(long, value_name = "N")]
    window: Option<usize>,
    /// Restart each path or window: subtract its start, or divide by it
    #[arg(long, value_name = "subtract|divide", value_parser = choice::<Rebase>)]
    rebase: Option<Rebase>,
    /// Take points as evenly spaced, whatever their times
    #[arg(long)]
    ignore_times: bool,
    /// The columns that say which path a row belongs to
    #[arg(long, value_name = "A,B")]
    id_column: Option<String>,
    /// The column that says whom a path was recorded from, or none
    #[arg(long, value_name = "NAME")]
    subject_column: Option<String>,
    /// The column that says which channel a row's value belongs to, or none
    #[arg(long, value_name = "NAME")]
    variable_column: Option<String>,
    /// Columns that describe whole paths, and are not data
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub attribute_columns: Vec<String>,
    /// Further numbers or words that mark a missing value. With none, even -999 is data
    #[arg(long, value_name = "V,…", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The line of a table's header, counted from 1
    #[arg(long, value_name = "N")]
    header_row: Option<u64>,
    /// The column of times
    #[arg(long, value_name = "NAME")]
    time_column: Option<String>,
    /// The column of class labels, or none
    #[arg(long, value_name = "NAME")]
    label_column: Option<String>,
    /// Whether a table's first row holds the columns' names
    #[arg(long, value_name = "true|false")]
    header: Option<bool>,
    /// The character between cells, or tab
    #[arg(long, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma", value_parser = choice::<Decimal>)]
    decimal: Option<Decimal>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "day-first|month-first", value_parser = choice::<DateOrder>)]
    pub dates: Option<DateOrder>,
    /// The sheet of a workbook, or the array of an npz file. Give the flag twice if the samples differ
    #[arg(long, value_name = "NAME")]
    pub sheet: Vec<String>,
    /// An array's axes, such as path,channel,time. Give the flag twice if the files differ
    #[arg(long)]
    axes: Vec<String>,
}

/// The value for file number `index`, of one given for all files or one for each.
fn for_file<T: Clone>(values: &[T], index: usize) -> Option<T> {
    values.get(index).or(values.first()).cloned()
}

impl Input {
    /// Reads the command's only file.
    pub fn read(&self, file: &Path) -> Result<Dataset> {
        Ok(sigmoments_io::read(file, &self.options(0)?)?)
    }

    /// Reads two files, each as it is.
    pub fn read_each(&self, files: [&Path; 2]) -> Result<[Dataset; 2]> {
        let read = |index: usize| {
            Ok::<_, anyhow::Error>(sigmoments_io::read(files[index], &self.options(index)?)?)
        };
        Ok([read(0)?, read(1)?])
    }

    /// Reads two files, and matches their channels and times.
    pub fn read_both(&self, files: [&Path; 2]) -> Result<[Dataset; 2]> {
        Ok(sigmoments_io::read_both(files, &[self.options(0)?, self.options(1)?])?)
    }

    /// The options for the command's file number `index`, counted from 0.
    fn options(&self, index: usize) -> Result<ReadOptions> {
        ensure!(
            self.layout.len().max(self.axes.len()).max(self.sheet.len()) <= 2,
            "give --layout, --axes and --sheet at most once for each file"
        );
        Ok(ReadOptions {
            layout: for_file(&self.layout, index),
            columns: self.columns.clone(),
            id_column: self.id_column.clone(),
            time_column: self.time_column.clone(),
            label_column: self.label_column.clone(),
            header: self.header,
            separator: self.separator,
            decimal: self.decimal,
            dates: self.dates,
            sheet: for_file(&self.sheet, index),
            subject_column: self.subject_column.clone(),
            variable_column: self.variable_column.clone(),
            attribute_columns: self.attribute_columns.clone(),
            missing: self.missing.clone(),
            header_row: self.header_row,
            ignore_times: self.ignore_times,
            axes: for_file(&self.axes, index),
        })
    }

    /// The settings of a test that these flags stand for.
    pub fn settings(&self) -> Settings {
        Settings {
            window: self.window,
            rebase: self.rebase,
            ignore_times: self.ignore_times,
            ..Settings::default()
        }
    }

    /// The dataset's paths, cut into windows and rebased as the flags say.
    pub fn paths(&self, dataset: &Dataset) -> Result<Batch> {
        let windows = self.settings().prepare(&dataset.paths);
        windows
            .map(|windows| windows.paths)
            .map_err(|error| anyhow::anyhow!("{}: {error}", dataset.name))
    }
}

/// How a file was read, in one line.
pub fn account(dataset: &Dataset) -> String {
    format!(
        "Read {}: {} ({})",
        dataset.name,
        dataset.paths.shape(),
        dataset.reading(flag).join("; ")
    )
}

/// Fails before any work is done if the result could not be saved, or would replace an input.
pub fn check_output(output: &Path, inputs: &[&Path]) -> Result<()> {
    let folder =
        std::path::absolute(output)?.parent().map(Path::to_owned).filter(|folder| folder.is_dir());
    folder.with_context(|| {
        format!("{}: its folder does not exist; create it first", output.display())
    })?;
    let is_input = output.canonicalize().is_ok_and(|target| {
        let holds_it =
            |input: &Path| input.canonicalize().is_ok_and(|input| target.starts_with(input));
        // An entry of a folder may be a link to a file elsewhere.
        let entries = inputs.iter().flat_map(|input| input.read_dir()).flatten().flatten();
        inputs.iter().any(|input| holds_it(input))
            || entries.map(|entry| entry.path()).any(|entry| holds_it(&entry))
    });
    ensure!(
        !is_input,
        "{}: that is an input file, or lies in an input folder; write the output elsewhere",
        output.display()
    );
    Ok(())
}
