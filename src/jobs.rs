//! Splits a crowd's slots into jobs, and runs them without allocating.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::thread::available_parallelism;

use atomic_take::AtomicTake;

use crate::batch::BATCH;

/// A smaller job costs more to hand to another thread than to do.
pub(crate) const MIN_JOB: usize = 2 * BATCH;
/// The smallest job, for work that takes only a nanosecond or two for each instance.
const MIN_LIGHT_JOB: usize = 256 * BATCH;
/// Spare jobs let idle threads help one that was held up.
const JOBS_PER_THREAD: usize = 4;
/// Rayon's queues reallocate beyond 64 entries, and the jobs of a [`JobSystem`] wait on the stack.
const MAX_JOBS: usize = 60;

/// Where a crowd does its work. The results are the same, bit for bit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Threads {
    /// On the current rayon pool.
    ///
    /// A frame has no allocation and no lock if the calling thread is one of the pool's: see
    /// [`join_pool`](Self::join_pool). To take work from any other, rayon itself blocks and now and
    /// then allocates.
    #[default]
    Pool,
    /// On the calling thread alone.
    Caller,
    /// On the game's own job system.
    Host {
        /// Is given each pass that is worth sharing.
        system: Arc<dyn JobSystem>,
        /// How many threads it runs jobs on. With fewer than two, it is never called.
        workers: usize,
    },
}

impl Threads {
    /// Starts rayon's global pool with the calling thread as one of its workers, which then takes a
    /// share of each pass rather than sleeping through it. Call it at the start of the program, on
    /// the thread that will run the crowds until the program ends.
    ///
    /// While it waits for a pass, the thread may take up any other work that the program has given
    /// that pool.
    ///
    /// Returns whether the thread is now in a pool. It is not if the global pool had already started, or
    /// would have no other thread. With one thread, a pass never goes through the pool.
    pub fn join_pool() -> bool {
        // As the only worker, this thread would leave other threads' work undone.
        let wanted = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
        let has_others = wanted.or(available_parallelism().ok()).is_some_and(|it| it.get() > 1);
        let builder = || rayon::ThreadPoolBuilder::new().use_current_thread();
        rayon::current_thread_index().is_some() || has_others && builder().build_global().is_ok()
    }
}

/// A game's scheduler, for [`Threads::Host`].
pub trait JobSystem: Send + Sync {
    /// Calls `job` once with each index below `count`, in any order and on any threads, and returns
    /// when those calls have. There are from 2 to 60 jobs, and none waits for another.
    ///
    /// An index that is repeated or out of range is ignored. A job that is left out is done
    /// afterwards, on the calling thread. If this panics in a step, some instances have moved on
    /// and their events are lost. The crowd can go on from there, or be restored.
    fn parallel_for(&self, count: usize, job: &(dyn Fn(usize) + Sync));
}

impl fmt::Debug for dyn JobSystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JobSystem").finish_non_exhaustive()
    }
}

/// The slots of each of some jobs.
pub(crate) trait Ranges: ExactSizeIterator<Item = Range<usize>> + Clone + Send {}

impl<T: ExactSizeIterator<Item = Range<usize>> + Clone + Send> Ranges for T {}

/// A division of some slots into runs of whole batches.
#[derive(Clone, Copy)]
pub(crate) struct Jobs {
    /// Where each job starts, and then where the last ends.
    cuts: [u32; MAX_JOBS + 1],
    count: usize,
    /// The most instances that one job has.
    pub(crate) len: usize,
}

impl Jobs {
    /// Gives each job as many of the `batches`, which are listed by their first slots, up to `end`.
    pub(crate) fn new(
        threads: &Threads,
        batches: impl Iterator<Item = usize> + Clone,
        end: usize,
    ) -> Self {
        Self::of_at_least(MIN_JOB, threads, batches, end)
    }

    /// The same for work so light that only a very large crowd is worth sharing.
    pub(crate) fn light(
        threads: &Threads,
        batches: impl Iterator<Item = usize> + Clone,
        end: usize,
    ) -> Self {
        Self::of_at_least(MIN_LIGHT_JOB, threads, batches, end)
    }

    fn of_at_least(
        least: usize,
        threads: &Threads,
        batches: impl Iterator<Item = usize> + Clone,
        end: usize,
    ) -> Self {
        let len = Self::len_for(threads, batches.clone().count() * BATCH).max(least);
        let mut jobs = Self { cuts: [end as u32; _], count: 0, len };
        for first_slot in batches.step_by(len / BATCH) {
            jobs.cuts[jobs.count] = first_slot as u32;
            jobs.count += 1;
        }
        jobs
    }

    /// One job, of one slot.
    pub(crate) fn only(slot: usize) -> Self {
        let mut cuts = [slot as u32 + 1; _];
        cuts[0] = slot as u32;
        Self { cuts, count: 1, len: 1 }
    }

    /// How many jobs so many instances are worth.
    pub(crate) fn count_for(threads: &Threads, instances: usize) -> usize {
        instances.div_ceil(Self::len_for(threads, instances))
    }

    /// How many items of a list each job of [light](Self::light) work takes.
    pub(crate) fn light_len(threads: &Threads, items: usize) -> usize {
        Self::len_for(threads, items).max(MIN_LIGHT_JOB)
    }

    fn len_for(threads: &Threads, instances: usize) -> usize {
        let threads = match threads {
            Threads::Pool => rayon::current_num_threads(),
            Threads::Caller => 1,
            Threads::Host { workers, .. } => (*workers).clamp(1, MAX_JOBS),
        };
        let wanted = if threads == 1 { 1 } else { (threads * JOBS_PER_THREAD).min(MAX_JOBS) };
        instances.div_ceil(wanted).next_multiple_of(BATCH).max(MIN_JOB)
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    pub(crate) fn ranges(&self) -> impl Ranges {
        self.cuts[..=self.count].array_windows().map(|&[start, end]| start as usize..end as usize)
    }

    /// The job that has a slot.
    pub(crate) fn owner(&self, slot: usize) -> usize {
        self.cuts[1..=self.count].partition_point(|&end| end as usize <= slot)
    }

    /// Each job's part of a column.
    pub(crate) fn split<'a, T: Send>(
        &self,
        column: &'a mut [T],
    ) -> impl ExactSizeIterator<Item = &'a mut [T]> + Send {
        let mut rest = &mut column[self.cuts[0] as usize..];
        self.ranges().map(move |slots| rest.split_off_mut(..slots.len()).unwrap_or_default())
    }
}

/// The part of a column that one job may change. It is indexed as the whole column is.
pub(crate) struct Share<'a, T> {
    first: usize,
    items: &'a mut [T],
}

impl<'a, T> Share<'a, T> {
    pub(crate) fn new(items: &'a mut [T]) -> Self {
        Self { first: 0, items }
    }

    /// Takes the items before an index, or as many of them as there are.
    pub(crate) fn split_before(&mut self, end: usize) -> Self {
        let len = end.saturating_sub(self.first).min(self.items.len());
        let items = self.items.split_off_mut(..len).unwrap_or_default();
        Self { first: std::mem::replace(&mut self.first, end), items }
    }

    #[inline]
    pub(crate) fn range_mut(&mut self, range: Range<usize>) -> &mut [T] {
        &mut self.items[range.start - self.first..range.end - self.first]
    }

    /// The items from an index on.
    #[inline]
    pub(crate) fn tail(&self, start: usize) -> &[T] {
        self.items.get(start - self.first..).unwrap_or_default()
    }

    #[inline]
    pub(crate) fn tail_mut(&mut self, start: usize) -> &mut [T] {
        self.items.get_mut(start - self.first..).unwrap_or_default()
    }
}

/// Empties a list of borrows, and keeps its memory for borrows of another lifetime.
pub(crate) fn recycle<T, U>(list: Vec<T>) -> Vec<U> {
    // Collecting reuses the allocation when the two types have one layout.
    list.into_iter().filter_map(|_| None).collect()
}

/// Does `work` for each job: in parallel if there are several, else on this thread.
pub(crate) fn run<J: Send>(
    threads: &Threads,
    jobs: impl ExactSizeIterator<Item = J> + Send,
    work: &(impl Fn(J) + Sync),
) {
    match threads {
        Threads::Host { system, .. } if jobs.len() > 1 => run_on_host(&**system, jobs, work),
        _ => run_on_pool(jobs, work),
    }
}

/// A single job never reaches the pool.
fn run_on_pool<J: Send>(
    mut jobs: impl ExactSizeIterator<Item = J> + Send,
    work: &(impl Fn(J) + Sync),
) {
    match (jobs.next(), jobs.len()) {
        (None, _) => {}
        (Some(job), 0) => work(job),
        (Some(job), _) => {
            rayon::join(|| run_on_pool(jobs, work), || work(job));
        }
    }
}

/// Kept out of line, so that only a host pays for the stack that the jobs wait on.
#[inline(never)]
fn run_on_host<J: Send>(
    system: &dyn JobSystem,
    jobs: impl ExactSizeIterator<Item = J>,
    work: &(dyn Fn(J) + Sync),
) {
    // Whoever takes a job is the only one to have it, whatever indices the host comes up with.
    let mut waiting = [const { AtomicTake::empty() }; MAX_JOBS];
    let waiting = &mut waiting[..jobs.len()];
    std::iter::zip(&mut *waiting, jobs).for_each(|(place, job)| *place = AtomicTake::new(job));
    system.parallel_for(waiting.len(), &|index| {
        if let Some(job) = waiting.get(index).and_then(AtomicTake::take) {
            work(job);
        }
    });
    waiting.iter_mut().filter_map(AtomicTake::take_mut).for_each(work);
}
