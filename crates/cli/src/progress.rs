//! A progress bar, for work that turns out to be long.

use indicatif::{ProgressBar, ProgressStyle};
use sigmoments::Run;
use sigmoments::run::Progress;
use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_millis(700);

pub fn with_bar<R>(work: impl FnOnce(Run<'_>) -> R) -> R {
    if !std::io::stderr().is_terminal() {
        return work(Run::default());
    }
    let began = Instant::now();
    let bar = OnceLock::new();
    let show = |progress: Progress| {
        if began.elapsed() > PATIENCE {
            let style = || {
                ProgressStyle::with_template("{msg:20} {wide_bar} {percent:>3}%")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            let bar: &ProgressBar = bar.get_or_init(|| ProgressBar::new(1).with_style(style()));
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            bar.set_message(progress.stage);
        }
        ControlFlow::Continue(())
    };
    let result = work(Run::watched(&show));
    bar.get().inspect(|bar| bar.finish_and_clear());
    result
}
