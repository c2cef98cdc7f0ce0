//! The flags that choose how much of the machine a command uses.

use std::num::NonZero;

use anyhow::{Context, Result};
use clap::ValueEnum;
use throng::Backend;

use super::profiler;

/// The largest crowd: far more than fit in a frame, and few enough to refuse a typo before it takes
/// all memory.
pub const MAX_INSTANCES: i64 = 10_000_000;
/// The most threads: few enough to refuse a typo before it takes all that the system allows.
pub const MAX_THREADS: i64 = 1024;

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum BackendChoice {
    /// The fastest that this processor has
    #[default]
    Auto,
    Portable,
    Avx2,
    Avx512,
}

impl From<BackendChoice> for Backend {
    fn from(choice: BackendChoice) -> Self {
        match choice {
            BackendChoice::Auto => Self::fastest(),
            BackendChoice::Portable => Self::Portable,
            BackendChoice::Avx2 => Self::Avx2,
            BackendChoice::Avx512 => Self::Avx512,
        }
    }
}

#[derive(clap::Args)]
pub struct Machine {
    /// Threads to work on [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_THREADS))]
    pub threads: Option<u16>,
    /// The instruction set for poses
    #[arg(long, value_enum, default_value_t)]
    pub backend: BackendChoice,
}

impl Machine {
    /// Runs `work` inside a pool of the chosen size, where a frame needs no lock or allocation.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        in_pool(self.threads, work)
    }
}

/// Runs `work` in a pool of `threads`, or else of one thread for each core.
pub fn in_pool<T: Send>(
    threads: Option<u16>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.map_or_else(cores, usize::from))
        .thread_name(|index| format!("throng worker {index}"))
        .start_handler(|_| profiler::name_thread());
    pool.build().context("cannot start the threads")?.install(work)
}
