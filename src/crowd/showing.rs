//! Sharing a pass over the last step's samples among jobs.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::iter::Either;

use super::playing::Playing;
use super::{Control, Crowd};
use crate::drive::Troupe;
use crate::error::Result;
use crate::ids::Instance;
use crate::jobs::{self, BATCH, Ranges, each};
use crate::plan::{Decider, SampleSource, SampleView, Samples};
use crate::pose::{JobInput, Scratch};
use crate::profile::zone;
use crate::selection::{OutputScratch, Selection, SortedSelection};
use crate::simd::OutputView;

/// What a crowd keeps so that such a pass need not allocate.
#[derive(Default)]
pub(super) struct ShowMemory {
    /// Who the pass in hand is for.
    pub(super) roll: SortedSelection,
    /// For when only some of them are due.
    pub(super) spare_roll: SortedSelection,
    pub(super) outlets: OutputScratch,
    pub(super) scratch: Vec<Scratch>,
    /// For each slot, how often it has started afresh. It is empty until a `PoseMemory` asks.
    pub(super) fresh_starts: Vec<u32>,
}

impl Crowd {
    /// Chooses who the next pass is for.
    pub(super) fn call_roll(&mut self, selection: Selection<'_>) -> Result<()> {
        let Self { slots, showing, .. } = self;
        showing.roll.call(selection, slots.live(), |instance| slots.find(instance))
    }

    /// Makes the working memory of as many jobs as any roll can have.
    pub(super) fn ready_scratch(&mut self) {
        let ShowMemory { roll, scratch, .. } = &mut self.showing;
        let jobs = roll.most_jobs(&self.threads).max(scratch.len());
        scratch.resize_with(jobs, || Scratch::new(self.archive.contents()));
    }

    /// Gives each job its share of the roll, and its places in a buffer that has that stride.
    /// Returns how many samples the jobs were given, if the profiler wants to know.
    pub(super) fn show(
        &mut self,
        out: (&mut [u8], usize),
        work: impl for<'a> Fn(JobInput<'a, '_>, &'a mut Scratch, OutputView<'a, '_>) + Sync,
    ) -> usize {
        self.ready_scratch();
        let (counting, all_samples) = (self.profiler.wants_counts(), AtomicUsize::new(0));
        let Self { archive, control, inertia, adjustments, showing, threads, .. } = self;
        let ShowMemory { roll, outlets, scratch, .. } = showing;
        let (shares, adjustments) =
            (roll.shares(threads), Some(&*adjustments).filter(|all| !all.is_empty()));
        roll.with_output(out, outlets, |output| {
            let jobs = shares.split(output).zip(control.sources(shares.ranges()));
            let jobs = jobs.zip(inertia.runs(shares.ranges())).zip(scratch);
            jobs::run(threads, jobs, &|(job, scratch)| {
                let (((batches, output), mut source), mut memories) = job;
                zone!("pose job");
                source.counted = counting.then_some(0);
                let input = JobInput {
                    archive,
                    batches,
                    source: &mut source,
                    memories: &mut memories,
                    adjustments,
                };
                work(input, scratch, output);
                all_samples.fetch_add(source.counted.unwrap_or(0), Ordering::Relaxed);
            });
        });
        all_samples.into_inner()
    }

    /// The samples of an instance's batch, and its lane among them.
    pub(super) fn samples_of(&mut self, instance: Instance) -> Result<(Source<'_>, usize)> {
        let slot = self.slots.find(instance)?;
        let (first_slot, lane) = (slot / BATCH * BATCH, slot % BATCH);
        let source = self.control.sources(std::iter::once(first_slot..slot + 1)).next();
        let mut source = source.ok_or(crate::error::Error::StaleInstance(instance))?;
        source.turn_to(first_slot, 1 << lane);
        Ok((source, lane))
    }
}

/// Where one job gets the samples of the last step from.
pub(super) struct Source<'a> {
    /// Graphs write theirs again.
    from: Either<Troupe<'a>, &'a Samples>,
    /// Where the job starts, and the batch in hand.
    job: usize,
    batch: usize,
    counted: Option<usize>,
}

impl SampleSource for Source<'_> {
    fn turn_to(&mut self, first_slot: usize, lanes: u64) {
        self.batch = first_slot;
        if let Either::Left(troupe) = &mut self.from {
            zone!("list samples");
            troupe.show(first_slot - self.job, first_slot, lanes);
        }
        if let Some(counted) = self.counted {
            let samples = self.samples();
            self.counted =
                Some(each(lanes).fold(counted, |sum, lane| sum + samples.of(lane).len()));
        }
    }

    fn expect(&self, first_slot: usize, lanes: u64) {
        if let Either::Left(troupe) = &self.from {
            troupe.expect(first_slot - self.job, lanes);
        }
    }

    fn samples(&self) -> SampleView<'_> {
        match &self.from {
            Either::Left(troupe) => troupe.samples(self.batch - self.job),
            Either::Right(kept) => kept.view(self.batch),
        }
    }
}

impl Control {
    fn sources(&mut self, jobs: impl Ranges) -> impl ExactSizeIterator<Item = Source<'_>> + Send {
        let origins = match self {
            Self::Graphs(cast) => Either::Left(cast.troupes(jobs.clone()).map(Either::Left)),
            Self::Layers { samples, .. } | Self::Player(Playing { samples, .. }) => {
                Either::Right(jobs.clone().map(|_| Either::Right(&*samples)))
            }
        };
        origins.zip(jobs).map(|(from, slots)| Source {
            from,
            job: slots.start,
            batch: slots.start,
            counted: None,
        })
    }
}
