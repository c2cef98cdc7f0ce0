//! Crowds share Bevy's threads, rather than starting their own.

use std::sync::Arc;

use bevy::tasks::{ComputeTaskPool, TaskPool};
use throng::{JobSystem, Threads};

struct Compute(&'static ComputeTaskPool);

impl JobSystem for Compute {
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        self.0.scope(|scope| {
            for index in 0..count {
                scope.spawn(async move { job(index) });
            }
        });
    }
}

pub(crate) fn compute_threads() -> Threads {
    let pool = ComputeTaskPool::get_or_init(TaskPool::default);
    Threads::Host { system: Arc::new(Compute(pool)), workers: pool.thread_num() }
}
