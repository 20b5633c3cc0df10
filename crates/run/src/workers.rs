//! Sharing tasks among threads.

use crate::{Error, Run, Stage};
use std::sync::{Mutex, OnceLock, PoisonError};

/// Below this many arithmetic operations, waking a second thread costs more than it saves.
const WORTH_A_THREAD: f64 = 4e5;

/// About how many arithmetic operations [`Run::map`] gives a thread at a time.
const TASK_COST: f64 = 1e5;

fn threads_for(cost: f64, tasks: usize) -> usize {
    static POOL_OWNER: OnceLock<u32> = OnceLock::new();
    // A forked child inherits the pool without its threads, and would wait for them for ever.
    let alone = tasks < 2
        || cost < WORTH_A_THREAD
        || *POOL_OWNER.get_or_init(std::process::id) != std::process::id();
    if alone { 1 } else { rayon::current_num_threads().min(tasks) }
}

impl Stage<'_> {
    /// Does every task, on rayon's threads if `cost` (arithmetic operations in all) is worth it.
    ///
    /// Each thread makes one `scratch` and keeps it between tasks. The calling thread works too:
    /// short jobs start without waiting for a wake-up, and the callback runs where Python can see
    /// Ctrl-C. The error returned is that of the earliest failing task, at any thread count.
    pub fn share<Task, Scratch, E: Send>(
        &self,
        cost: f64,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        scratch: impl Fn() -> Scratch + Sync,
        work: impl Fn(&mut Scratch, Task) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let threads = threads_for(cost, tasks.len());
        let queue = Mutex::new((tasks.enumerate(), None::<(usize, E)>));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || match &mut *lock() {
            (tasks, None) => tasks.next(),
            (_, Some(_failure)) => None,
        };
        on_threads(threads, &|| {
            let mut own = None;
            while let Some((index, task)) = next() {
                if let Err(error) = work(own.get_or_insert_with(&scratch), task) {
                    let failure = &mut lock().1;
                    if failure.as_ref().is_none_or(|(earliest, _)| index < *earliest) {
                        *failure = Some((index, error));
                    }
                }
            }
        });
        let failure = lock().1.take();
        failure.map_or(Ok(()), |(_, error)| Err(error))
    }
}

fn on_threads(threads: usize, worker: &(dyn Fn() + Sync)) {
    if threads == 1 {
        return worker();
    }
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| worker());
        }
        worker();
    });
}

impl Run<'_> {
    /// Calls `work(index, row)` on each `width`-long row of `table`, in parallel, as one stage.
    /// A row costs about `row_cost` arithmetic operations.
    pub fn fill_rows<T: Send, E: Send + From<Error>>(
        self,
        name: &'static str,
        table: &mut [T],
        width: usize,
        row_cost: f64,
        work: impl Fn(usize, &mut [T]) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        if table.is_empty() {
            return Ok(());
        }
        let rows = table.len() / width;
        let rows_per_task = ((TASK_COST / row_cost) as usize).clamp(1, rows);
        let stage = self.stage(name, rows);
        let tasks = table.chunks_mut(rows_per_task * width).enumerate();
        stage.share(row_cost * rows as f64, tasks, <()>::default, |(), (task, chunk)| {
            for (offset, row) in chunk.chunks_mut(width).enumerate() {
                work(task * rows_per_task + offset, row)?;
            }
            Ok(stage.advance(chunk.len() / width)?)
        })
    }

    /// Collects `work(0), …, work(count − 1)`, computed in parallel as one stage.
    /// An item costs about `item_cost` arithmetic operations.
    pub fn map<T: Send, E: Send + From<Error>>(
        self,
        name: &'static str,
        count: usize,
        item_cost: f64,
        work: impl Fn(usize) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let mut slots: Vec<Option<T>> = (0..count).map(|_| None).collect();
        self.fill_rows(name, &mut slots, 1, item_cost, |index, slot| {
            work(index).map(|item| slot[0] = Some(item))
        })?;
        Ok(slots.into_iter().flatten().collect())
    }
}
