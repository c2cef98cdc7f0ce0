//! Sharing a pass over the selected instances among jobs.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::View;
use crate::jobs;
use crate::plan::{Listing, SampleSource};
use crate::pose::{CaptureJob, Hook, Inertia, JobInput, Scratch};
use crate::profile::zone;
use crate::sim::{Executor, Simulation};
use crate::simd::{Memory, Places};

/// The working memory of one job.
pub(super) struct JobScratch {
    listing: Listing,
    pub(super) pose: Scratch,
}

/// Where a pass writes, and what it means to inertialization.
pub(super) struct Pass<'a, 'hook, M> {
    pub(super) out: M,
    /// How far apart the instances' entries are in `out`.
    pub(super) stride: usize,
    /// Whether the instances are shown with their offsets, which makes this a frame of their history.
    pub(super) is_inertialized: bool,
    pub(super) hook: Option<&'a mut Hook<'hook>>,
}

/// For a pass whose jobs need no extras.
pub(super) fn no_extras() -> impl ExactSizeIterator<Item = ()> + Send {
    std::iter::repeat_n((), usize::MAX)
}

impl View {
    /// Gives each job its share of the selection, its part of the output, and one of some `extras`.
    pub(super) fn run_pass<M: Memory, E: Send>(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        pass: Pass<'_, '_, M>,
        extras: impl ExactSizeIterator<Item = E> + Send,
        work: impl for<'a> Fn(JobInput<'a, '_>, &'a mut Scratch, Places<'a, M>, E) + Sync,
    ) {
        self.prepare_jobs(sim, executor);
        let Self { backend, key_cache, inertia, adjustments, selected, outputs, jobs, .. } = self;
        let mut inertia = inertia.as_mut().filter(|_| pass.is_inertialized);
        if let Some(inertia) = &mut inertia {
            inertia.admit(selected, sim.slots.slot_count());
        }
        let (archive, source) = (&sim.archive, &sim.drivers);
        let (shares, needed_buffer_len) = (selected.shares(&executor.threads), AtomicUsize::new(0));
        let adjustments = Some(&*adjustments).filter(|all| !all.is_empty());
        let variety = Some(&sim.variety).filter(|all| all.changes_bodies());
        let mut unshared = inertia.map(Inertia::share);
        let inertias =
            shares.ranges().map(move |slots| Some(unshared.as_mut()?.split_before(slots.end)));

        let mut unshared = pass.hook.map(Hook::share);
        let hooks =
            shares.ranges().map(move |slots| Some(unshared.as_mut()?.split_before(slots.end)));
        selected.with_output(pass.out, pass.stride, outputs, |output| {
            let shares =
                shares.split(output).zip(inertias.zip(hooks)).zip(jobs.iter_mut().zip(extras));
            jobs::run(&executor.threads, shares, &|(
                ((batches, output), (mut inertia, mut hook)),
                (job, extra),
            )| {
                zone!("pose job");
                let JobScratch { listing, pose: scratch } = job;
                if let Some(inertia) = &mut inertia {
                    backend.run(CaptureJob { archive, batches, source, listing, inertia, scratch });
                }
                let input = JobInput {
                    archive,
                    key_cache,
                    batches,
                    source,
                    listing,
                    inertia: inertia.as_mut(),
                    adjustments,
                    variety,
                    hook: hook.as_mut(),
                };
                work(input, scratch, output, extra);
                needed_buffer_len
                    .fetch_max(inertia.map_or(0, |it| it.needed_buffer_len()), Ordering::Relaxed);
            });
        });
        self.record_large_frames(sim, needed_buffer_len.into_inner());
    }

    /// Makes the working memory of as many jobs as any selection can have.
    pub(super) fn prepare_jobs(&mut self, sim: &Simulation, executor: &Executor) {
        let jobs = self.selected.most_jobs(&executor.threads).max(self.jobs.len());
        let (archive, size) = (&sim.archive, sim.drivers.listing_size());
        let new =
            || JobScratch { listing: Listing::default(), pose: Scratch::new(archive.contents()) };
        self.jobs.resize_with(jobs, new);
        for JobScratch { listing, pose } in &mut self.jobs {
            listing.prepare(archive, size);
            pose.reserve_samples(size.samples);
        }
    }

    /// Jobs may not allocate, so they leave out any frame that is larger than all before it. This
    /// grows the histories to the length that they need, and records the selection again.
    fn record_large_frames(&mut self, sim: &Simulation, needed_buffer_len: usize) {
        let Some(inertia) = self.inertia.as_mut().filter(|_| needed_buffer_len > 0) else { return };
        inertia.grow_histories(needed_buffer_len, sim.slots.occupancy());
        let (mut inertia, listing) = (inertia.share(), &mut self.jobs[0].listing);
        for batch in self.selected.batches() {
            sim.drivers.list(batch.first_slot, batch.lanes, listing);
            inertia.record(&sim.archive, batch.first_slot, batch.lanes, listing);
        }
    }
}
