//! Threads change neither results nor errors.

use rand::RngExt;
use sigmoments_run::{Error, Progress, Run, require, stream};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

#[test]
fn results_and_the_first_error_are_the_same_at_any_thread_count() {
    let draw = |index: usize| stream(1, "test", index as u64).random::<u64>();
    for threads in [1, 2, 5] {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let drawn = Run::default().map("draws", 500, 1e6, |index| Ok::<_, Error>(draw(index)));
            assert_eq!(drawn, Ok((0..500).map(draw).collect()));
            let failed = Run::default()
                .map("checks", 500, 1e6, |index| require(index < 77, "the index", index, "small"));
            assert_eq!(failed.unwrap_err().to_string(), "the index is 77, but must be small");
        });
    }
}

#[test]
fn progress_reaches_its_total() {
    let furthest = AtomicUsize::new(0);
    let watch = |progress: Progress| {
        furthest.fetch_max(progress.done, Ordering::Relaxed);
        ControlFlow::Continue(())
    };
    Run::watched(&watch).map("counting", 321, 1e4, Ok::<_, Error>).unwrap();
    assert_eq!(furthest.into_inner(), 321);
}

#[test]
fn seed_purpose_and_index_each_change_the_stream() {
    let firsts = [(1, "a", 0), (2, "a", 0), (1, "b", 0), (1, "a", 1)]
        .map(|(seed, purpose, index)| stream(seed, purpose, index).random::<u64>());
    assert_eq!(std::collections::HashSet::from(firsts).len(), 4);
}
