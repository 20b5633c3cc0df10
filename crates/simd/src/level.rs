//! Choosing an instruction set at run time.

use crate::{Isa, Lanes, Real};
use fearless_simd::Level as Detected;
use sigmoments_tensor::Arithmetic;
use std::cell::Cell;
use std::sync::LazyLock;

/// A loop that is compiled once for each instruction set. Mark `run` as `#[inline(always)]`.
pub trait Task<T: Real> {
    /// What the loop returns.
    type Output;
    /// Runs the loop on vectors made by `lanes`.
    fn run<S: Isa>(self, lanes: Lanes<S, T>) -> Self::Output;
}

/// An instruction set that this processor has.
///
/// Read [`current`](Self::current) once per job and hand it to the threads, so that all agree on
/// the [`width`](Self::width) of the buffers they share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Tier);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tier {
    Avx512,
    Avx2,
    Baseline,
}

thread_local! {
    static CHOSEN: Cell<Option<Level>> = const { Cell::new(None) };
}

impl Level {
    /// Every level that this processor has, best first.
    pub fn available() -> Vec<Self> {
        let mut levels = Vec::new();
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(Detected::new().as_avx512().map(|_| Self(Tier::Avx512)));
            levels.extend(Detected::new().as_avx2().map(|_| Self(Tier::Avx2)));
        }
        levels.push(Self(Tier::Baseline));
        levels
    }

    /// The level to use: that of an enclosing [`scope`](Self::scope), else the available one that
    /// the environment variable `SIGMOMENTS_SIMD` names, else the best.
    pub fn current() -> Self {
        static DEFAULT: LazyLock<Level> = LazyLock::new(|| {
            let levels = Level::available();
            let wanted = std::env::var("SIGMOMENTS_SIMD");
            *levels.iter().find(|level| wanted.as_deref() == Ok(level.name())).unwrap_or(&levels[0])
        });
        CHOSEN.get().unwrap_or_else(|| *DEFAULT)
    }

    /// Makes this the current level for the jobs that `body` starts on this thread.
    pub fn scope<R>(self, body: impl FnOnce() -> R) -> R {
        let outer = CHOSEN.replace(Some(self));
        let result = body();
        CHOSEN.set(outer);
        result
    }

    /// `avx512`, `avx2` or `baseline` (SSE2, or NEON on Arm).
    pub fn name(self) -> &'static str {
        match self.0 {
            Tier::Avx512 => "avx512",
            Tier::Avx2 => "avx2",
            Tier::Baseline => "baseline",
        }
    }

    /// The number of lanes in a vector of `T`.
    pub fn width<T: Real>(self) -> usize {
        let bytes = match self.0 {
            Tier::Avx512 => 64,
            Tier::Avx2 => 32,
            Tier::Baseline => 16,
        };
        bytes / size_of::<T>()
    }

    /// Runs `task` with this level's instructions.
    pub fn run<T: Real, K: Task<T>>(self, task: K) -> K::Output {
        // Three copies, where the library's own dispatch would compile a fourth for SSE4.2.
        #[cfg(target_arch = "x86_64")]
        match (self.0, Detected::new().as_avx512(), Detected::new().as_avx2()) {
            (Tier::Avx512, Some(isa), _) => run_on(isa, task),
            (Tier::Avx2, _, Some(isa)) => run_on(isa, task),
            _ => run_on(Detected::new().as_sse2().expect("x86-64 has SSE2"), task),
        }
        #[cfg(not(target_arch = "x86_64"))]
        fearless_simd::dispatch!(Detected::baseline(), isa => run_on(isa, task))
    }
}

#[inline(always)]
fn run_on<S: Isa, T: Real, K: Task<T>>(isa: S, task: K) -> K::Output {
    Lanes::new(isa).apart(
        #[inline(always)]
        |lanes| task.run(lanes),
    )
}
