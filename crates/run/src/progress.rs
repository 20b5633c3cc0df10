//! The callback, and the counter that feeds it.

use crate::Error;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How far one stage of the work has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// What is being computed, in a few words.
    pub stage: &'static str,
    /// The units of work that are finished.
    pub done: usize,
    /// The units of work in the stage.
    pub total: usize,
}

type Callback<'a> = &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync);

/// A handle on a computation. The default is silent and is never cancelled.
#[derive(Clone, Copy, Default)]
pub struct Run<'a> {
    callback: Option<Callback<'a>>,
}

impl<'a> Run<'a> {
    /// Reports to `callback`, which cancels the work by returning [`ControlFlow::Break`].
    ///
    /// It is called often and from any working thread, the caller's included, so keep it cheap.
    pub fn watched(callback: Callback<'a>) -> Self {
        Self { callback: Some(callback) }
    }

    /// Begins a stage of `total` units of work.
    pub fn stage(self, name: &'static str, total: usize) -> Stage<'a> {
        Stage { run: self, name, total, done: AtomicUsize::new(0) }
    }
}

/// A counter that the threads of one stage share.
pub struct Stage<'a> {
    run: Run<'a>,
    name: &'static str,
    total: usize,
    done: AtomicUsize,
}

impl Stage<'_> {
    /// Counts `units` as finished. With 0 units it only asks whether to go on.
    pub fn advance(&self, units: usize) -> Result<(), Error> {
        let Some(callback) = self.run.callback else { return Ok(()) };
        // Adaptive work can exceed its forecast.
        let done = (self.done.fetch_add(units, Ordering::Relaxed) + units).min(self.total);
        match callback(Progress { stage: self.name, done, total: self.total }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}
