//! The stages of a step, run a batch at a time: decide, values, root motion, then cues for events.

use std::ops::Range;

use throng_formats::Time;

use super::pace::{GroupTimes, Pace};
use crate::archive::Archive;
use crate::events::{CueFinder, EventSettings, HeldLists, Quota};
use crate::jobs::{BATCH, bits, each};
use crate::plan::{BatchPlan, Decider, Interval, Notes, Outcome, Slide, Step};
use crate::profile::{Profiler, stage};
use crate::root_motion;
use crate::root_motion::{RootMotion, RootSpace};
use crate::simd::prefetch;
use crate::values::{self, Mixer, Rules};

/// The working memory of one job.
#[derive(Default)]
pub(super) struct Scratch {
    /// Of the batch in hand.
    pub(super) spans: Vec<Interval>,
    pub(super) slides: Vec<Slide>,
    pub(super) notes: Notes,
    pub(super) finder: CueFinder,
    pub(super) profiler: Profiler,
    mixer: Mixer,
}

impl Scratch {
    /// There are some only if the game's scheduler panicked before they were gathered.
    pub(super) fn forget_findings(&mut self) {
        self.notes.hops.clear();
        self.notes.spent.clear();
        self.notes.leading.clear();
        self.finder.cues.clear();
        self.finder.dropped = 0;
    }
}

/// What all the jobs of a step read.
pub(super) struct Stages<'a> {
    pub(super) archive: &'a Archive,
    pub(super) live: &'a [bool],
    /// `None` for an instance that is stepped by itself, which takes no time from its clock and
    /// adds to the root motion that it has.
    pub(super) times: Option<&'a GroupTimes>,
    pub(super) rules: Rules<'a>,
    pub(super) root_space: RootSpace,
    pub(super) settings: &'a EventSettings,
    /// The most keys that one batch gathers.
    pub(super) keys_per_batch: usize,
    pub(super) held: &'a HeldLists,
    pub(super) counting: bool,
}

/// One job's share of the columns, which start at the first of its slots.
pub(super) struct Job<'a, 'columns, D> {
    pub(super) slots: Range<usize>,
    pub(super) decider: D,
    pub(super) paces: &'a mut [Pace],
    pub(super) values: &'a mut [values::Output<'columns>],
    pub(super) root_motion: &'a mut [RootMotion],
    pub(super) scratch: &'a mut Scratch,
}

impl Stages<'_> {
    pub(super) fn run(&self, job: &mut Job<'_, '_, impl Decider>) {
        let (mut outcomes, mut steps) = ([Outcome::Idle; BATCH], [Step::NONE; BATCH]);
        let mut profiler = Profiler::new(self.counting);
        for first in (0..job.slots.len()).step_by(BATCH) {
            let batch = first..job.slots.len().min(first + BATCH);
            let outcomes = &mut outcomes[..batch.len()];
            let deciding = profiler.start(stage!(Decide));
            self.set_out(job, first, outcomes, &mut steps);
            let (Scratch { slides, spans, notes, .. }, first_slot) =
                (&mut *job.scratch, job.slots.start + first);
            job.decider.decide(&mut BatchPlan {
                archive: self.archive,
                first,
                first_slot,
                steps: &steps,
                outcomes,
                wants_samples: !job.values.is_empty(),
                slides,
                spans,
                notes,
            });
            // Later stages take the intervals in slot order, but each graph writes its own in turn.
            if !job.scratch.spans.is_sorted_by_key(|interval| interval.slot) {
                job.scratch.spans.sort_by_key(|interval| interval.slot);
            }
            profiler.stop(deciding);
            profiler.time(stage!(Values), || self.mix_values(job, batch.clone(), outcomes));
            profiler.time(stage!(RootMotion), || self.move_roots(job, batch));
            profiler.time(stage!(Cues), || self.find_cues(job, first, outcomes));
            job.scratch.spans.clear();
            job.scratch.slides.clear();
        }
        job.scratch.profiler = profiler;
    }

    /// Works out who takes a step, and how long a one. Being a loop of its own, this also has the
    /// batch's states all fetched from memory at once.
    #[inline(never)]
    fn set_out(
        &self,
        job: &mut Job<'_, '_, impl Decider>,
        first: usize,
        outcomes: &mut [Outcome],
        steps: &mut [Step; BATCH],
    ) {
        let (count, first_slot) = (outcomes.len().min(BATCH), job.slots.start + first);
        let (live, paces) = (&self.live[first_slot..][..count], &mut job.paces[first..][..count]);
        let anything_held = !self.held.is_empty();
        for lane in 0..count {
            let (pace, idle) = (&mut paces[lane], job.decider.is_idle(first + lane));
            let skipped = self.times.is_some() & (idle | !live[lane] | !pace.active | pace.led);
            outcomes[lane] = if skipped { Outcome::Idle } else { Outcome::Stepped };
            steps[lane] = Step {
                dt: self.times.filter(|_| !skipped).map_or(Time::ZERO, |times| pace.step(times)),
                reversed: pace.is_reversed(),
                holding: anything_held && self.held.holds_any(first_slot + lane),
            };
        }
    }

    #[inline(never)]
    fn mix_values(
        &self,
        job: &mut Job<'_, '_, impl Decider>,
        batch: Range<usize>,
        outcomes: &[Outcome],
    ) {
        if !job.values.is_empty() {
            let samples = job.decider.samples(batch.start);
            job.scratch.mixer.mix(self.rules, &samples, outcomes, job.values, batch);
        }
    }

    #[inline(never)]
    fn move_roots(&self, job: &mut Job<'_, '_, impl Decider>, batch: Range<usize>) {
        if self.archive.skeleton().root_motion.is_none() {
            return;
        }
        let masks = job.decider.samples(batch.start).masks;
        if self.times.is_some() {
            let later = &job.root_motion[batch.end..];
            prefetch(&later[..later.len().min(BATCH)]);
            job.root_motion[batch].fill(RootMotion::NONE);
        }
        for spans in job.scratch.spans.chunk_by(|a, b| a.slot == b.slot) {
            let motion = &mut job.root_motion[spans[0].slot - job.slots.start];
            root_motion::add_spans(motion, self.archive, spans, masks, self.root_space);
        }
        root_motion::add_slides(
            job.root_motion,
            job.slots.start,
            self.archive,
            &job.scratch.slides,
            masks,
        );
    }

    #[inline(never)]
    fn find_cues(&self, job: &mut Job<'_, '_, impl Decider>, first: usize, outcomes: &[Outcome]) {
        let Scratch { spans, notes, finder, .. } = &mut *job.scratch;
        let samples = job.decider.samples(first);
        let mut finishes = notes.finishes.drain(..);
        let (mut spans, anything_held) = (spans.as_slice(), !self.held.is_empty());
        let first_slot = job.slots.start + first;
        let finished = bits(outcomes, |&outcome| outcome == Outcome::Finished);
        let held = if anything_held { self.held.holding(first_slot) } else { 0 };
        let with_spans: u64 =
            spans.iter().fold(0, |lanes, span| lanes | 1 << (span.slot - first_slot));
        let mut quota = Quota::new(self.keys_per_batch, with_spans.count_ones() as usize);
        for lane in each((finished | held | with_spans) & u64::MAX >> (BATCH - outcomes.len())) {
            let (slot, outcome, has_spans) =
                (first_slot + lane, &outcomes[lane], with_spans >> lane & 1 != 0);
            let own;
            (own, spans) =
                spans.split_at(spans.iter().take_while(|span| span.slot == slot).count());
            if held >> lane & 1 != 0 {
                finder.review(
                    self.archive,
                    self.held,
                    slot,
                    (*outcome != Outcome::Idle).then_some(own),
                    samples.masks,
                );
            }
            if has_spans {
                finder.find_keys(self.archive, self.settings, own, &samples, lane, &mut quota);
            }
            if *outcome == Outcome::Finished
                && let Some((clip, at)) = finishes.next()
            {
                finder.finish(slot, clip, at);
            }
        }
    }
}
