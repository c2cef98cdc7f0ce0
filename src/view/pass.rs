//! Sharing a pass over the selected instances among jobs.

use crate::plan::SampleSource;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::View;
use crate::jobs;
use crate::plan::Listing;
use crate::pose::{JobInput, Scratch};
use crate::profile::zone;
use crate::sim::{Executor, Simulation};
use crate::simd::OutputView;

impl View {
    /// Gives each job its share of the selection, and its part of a buffer whose entries are
    /// `stride` apart. Returns how many samples the jobs listed, if the profiler wants to know.
    pub(super) fn run_pass(
        &mut self,
        sim: &Simulation,
        executor: &Executor,
        out: &mut [u8],
        stride: usize,
        work: impl for<'a> Fn(JobInput<'a, '_>, &'a mut Scratch, OutputView<'a, '_>) + Sync,
    ) -> usize {
        self.prepare_jobs(sim, executor);
        let Self { inertia, adjustments, selected, outputs, jobs, .. } = self;
        let (counting, all_samples) = (executor.profiler.wants_counts(), AtomicUsize::new(0));
        let (shares, size) = (selected.shares(&executor.threads), sim.drivers.listing_size());
        let adjustments = Some(&*adjustments).filter(|all| !all.is_empty());
        selected.with_output((out, stride), outputs, |output| {
            let shares = shares.split(output).zip(inertia.runs(shares.ranges())).zip(jobs);
            jobs::run(&executor.threads, shares, &|(
                ((batches, output), mut memories),
                (listing, scratch),
            )| {
                zone!("pose job");
                let mut listed = 0;
                listing.prepare(&sim.archive, size);
                let input = JobInput {
                    archive: &sim.archive,
                    batches,
                    source: &sim.drivers,
                    listing,
                    listed: counting.then_some(&mut listed),
                    memories: &mut memories,
                    adjustments,
                };
                work(input, scratch, output);
                all_samples.fetch_add(listed, Ordering::Relaxed);
            });
        });
        all_samples.into_inner()
    }

    /// Makes the working memory of as many jobs as any selection can have.
    pub(super) fn prepare_jobs(&mut self, sim: &Simulation, executor: &Executor) {
        let jobs = self.selected.most_jobs(&executor.threads).max(self.jobs.len());
        self.jobs.resize_with(jobs, || {
            let mut listing = Listing::default();
            listing.prepare(&sim.archive, sim.drivers.listing_size());
            (listing, Scratch::new(sim.archive.contents()))
        });
    }
}
