//! The stages of a step, run a batch at a time: decide, values, root motion, then cues for events.

mod cues;
mod roots;

use std::ops::Range;

use throng_formats::Time;

use super::pairs::Follower;
use super::time_scale::{GroupTimes, TimeScale};
use crate::archive::Archive;
use crate::batch::{BATCH, each};
use crate::drive::DriverJob;
use crate::events::{CueFinder, EventStage};
use crate::jobs::Share;
use crate::occupancy::Occupancy;
use crate::plan::{BatchWriter, Ending, Interval, Listing, Notes, Outcome, Slide, Steps};
use crate::pool::{Pool, PoolShare};
use crate::profile::{Profiler, stage};
use crate::root_motion::{RootMotion, RootSpace};
use crate::values::{MixInput, PropertyShare, ValueMixer, ValuePlan};
use crate::variety::Variety;
use crate::warp::ActiveWarp;

/// The working memory of one job.
#[derive(Default)]
pub(super) struct JobScratch {
    /// The plan of the batch in hand.
    pub(super) listing: Listing,
    pub(super) intervals: Vec<Interval>,
    pub(super) slides: Vec<Slide>,
    pub(super) notes: Notes,
    pub(super) finder: CueFinder,
    pub(super) profiler: Profiler,
    mixer: ValueMixer,
}

impl JobScratch {
    /// Drops what the last job found. There is some only if the game's scheduler panicked.
    pub(super) fn clear(&mut self) {
        self.notes.clear();
        self.finder.clear();
        self.finder.dropped = 0;
    }
}

impl AsMut<CueFinder> for JobScratch {
    fn as_mut(&mut self) -> &mut CueFinder {
        &mut self.finder
    }
}

/// What all the jobs of a step read.
pub(super) struct Stages<'a> {
    pub(super) archive: &'a Archive,
    pub(super) occupancy: &'a Occupancy,
    /// `None` for an instance that is stepped by itself, which takes no time from its clock and
    /// adds to the root motion that it has.
    pub(super) times: Option<&'a GroupTimes>,
    pub(super) rules: MixInput<'a>,
    pub(super) root_space: RootSpace,
    pub(super) events: &'a EventStage,
    /// The most keys that one batch gathers.
    pub(super) keys_per_batch: usize,
    pub(super) parents: &'a Occupancy,
    pub(super) variety: &'a Variety,
    pub(super) followers: &'a Pool<Follower>,
    pub(super) counting: bool,
}

/// One job's share of the columns, which start at the first of its slots.
pub(super) struct Job<'a, 'columns, D> {
    pub(super) slots: Range<usize>,
    pub(super) driver: D,
    pub(super) time_scales: &'a mut [TimeScale],
    pub(super) values: &'a mut [PropertyShare<'columns>],
    pub(super) root_motion: &'a mut [RootMotion],
    pub(super) moved: Share<'a, u64>,
    pub(super) warps: PoolShare<'a, ActiveWarp>,
    pub(super) scratch: &'a mut JobScratch,
}

/// The batch in hand.
struct Batch {
    first_slot: usize,
    /// Its position in the job's columns.
    in_job: Range<usize>,
    /// The lanes that take a step.
    lanes: u64,
    /// Those of them whose montages move, but not their base.
    held: u64,
}

impl Stages<'_> {
    pub(super) fn run(&self, job: &mut Job<'_, '_, impl DriverJob>) {
        let mut steps =
            Steps { dt: [Time::ZERO; BATCH], reversed: 0, has_open_events: 0, warped: 0 };
        let mut profiler = Profiler::new(self.counting);
        let alone = self.times.is_none().then_some(job.slots.start);
        let all = self.occupancy.batches_in(job.slots.clone()).filter(|_| alone.is_none());
        let mut timer = None;
        for first_slot in alone.into_iter().chain(all) {
            profiler.switch(&mut timer, stage!(Decide));
            let batch = self.begin_batch(job, first_slot, &mut steps);
            self.decide(job, &batch, &steps);
            profiler.switch(&mut timer, stage!(Values));
            if !job.values.is_empty() {
                self.mix_values(job, &batch);
            }
            profiler.switch(&mut timer, stage!(RootMotion));
            if self.archive.skeleton().root_motion.is_some()
                || steps.warped | job.moved.tail_mut(first_slot / BATCH)[0] != 0
            {
                self.move_roots(job, &batch, steps.warped & batch.lanes);
            }
            profiler.switch(&mut timer, stage!(Cues));
            self.find_cues(job.scratch, &batch);
        }
        if let Some(timer) = timer {
            profiler.stop(timer);
        }
        job.scratch.profiler = profiler;
    }

    /// Works out who takes a step, and how long a one.
    #[inline(never)]
    fn begin_batch(
        &self,
        job: &mut Job<'_, '_, impl DriverJob>,
        first_slot: usize,
        steps: &mut Steps,
    ) -> Batch {
        let in_job =
            first_slot - job.slots.start..job.slots.end.min(first_slot + BATCH) - job.slots.start;
        let scales = &mut job.time_scales[in_job.clone()];
        steps.has_open_events = if self.events.open.is_empty() {
            0
        } else {
            self.events.open.lanes_with_any(first_slot)
        };
        steps.warped = job.warps.lanes(first_slot) >> (first_slot % BATCH);
        steps.has_open_events |= steps.warped;
        let Some(times) = self.times else {
            steps.reversed = scales[0].is_reversed().into();
            return Batch { first_slot, in_job, lanes: 1, held: 0 };
        };
        let (idle, overlaid) = (job.driver.idle(first_slot), job.driver.overlaid(first_slot));
        let (mut lanes, mut held) = (self.occupancy.lanes(first_slot) & (!idle | overlaid), idle);
        (steps.dt, steps.reversed) = ([times.of(&TimeScale::PLAIN); BATCH], 0);
        for lane in each(lanes & (TimeScale::unusual(scales) | self.variety.paced(first_slot))) {
            let (scale, bit) = (&mut scales[lane], 1 << lane);
            if !scale.active | scale.led {
                held |= bit;
                lanes &= !bit | if scale.active { overlaid } else { 0 };
            }
            if lanes & bit != 0 {
                steps.dt[lane] = scale.step(times, self.variety.pace(first_slot + lane));
                steps.reversed |= if scale.is_reversed() { bit } else { 0 };
            }
        }
        for (lane, follower) in self.followers.batch(first_slot, lanes) {
            if let Some(dt) = follower.step {
                steps.dt[lane] = dt;
                steps.reversed = steps.reversed & !(1 << lane) | u64::from(dt < Time::ZERO) << lane;
            }
        }
        Batch { first_slot, in_job, lanes, held: held & lanes }
    }

    /// Has the drivers write the batch's plan.
    #[inline(always)]
    fn decide(&self, job: &mut Job<'_, '_, impl DriverJob>, batch: &Batch, steps: &Steps) {
        let JobScratch { listing, slides, intervals, notes, .. } = &mut *job.scratch;
        listing.masks.clear();
        slides.clear();
        intervals.clear();
        notes.endings.clear();
        let mut plan = BatchWriter {
            archive: self.archive,
            first_slot: batch.first_slot,
            steps,
            wanted: if job.values.is_empty() { 0 } else { u64::MAX },
            wants_eventful: self.events.settings.dominant,
            reports_ends: self.events.settings.report_ends,
            parents: self.parents.lanes(batch.first_slot) >> (batch.first_slot % BATCH),
            phase_offsets: self.variety.phases(batch.first_slot),
            variety: self.variety,
            listing,
            slides,
            intervals,
            notes,
        };
        let earlier = plan.notes.transitions.len();
        job.driver.step(batch.lanes, batch.held, &mut plan);
        notes.transitions[earlier..].sort_unstable_by_key(|record| (record.slot, record.number));
        // Later stages take each instance's intervals together. Each node and the overlays write
        // theirs in turn.
        if !intervals.is_sorted_by_key(|interval| interval.slot) {
            intervals.sort_unstable_by_key(|interval| (interval.slot, interval.number));
        }
    }

    #[inline(never)]
    fn mix_values(&self, job: &mut Job<'_, '_, impl DriverJob>, batch: &Batch) {
        let JobScratch { mixer, listing, intervals, notes, .. } = &mut *job.scratch;
        let mut outcomes = [Outcome::Idle; BATCH];
        each(batch.lanes).for_each(|lane| outcomes[lane] = Outcome::Stepped);
        for (slot, _) in notes.endings.iter().filter(|it| matches!(it.1, Ending::Player { .. })) {
            outcomes[slot - batch.first_slot] = Outcome::Finished;
        }
        let outcomes = &outcomes[..batch.in_job.len()];
        let plan =
            ValuePlan { samples: listing, intervals, outcomes, first_slot: batch.first_slot };
        mixer.mix(self.rules, plan, job.values, batch.in_job.clone());
    }
}
