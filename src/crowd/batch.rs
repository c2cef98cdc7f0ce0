//! The stages of a step, run a batch at a time: decide, values, root motion, then cues for events.

use std::ops::Range;

use super::pace::{GroupTimes, Pace};
use crate::events::{CueFinder, HeldLists};
use crate::jobs::BATCH;
use crate::plan::{Driver, Notes, Outcome, Plan, SampleRun, Span};
use crate::values::{self, Mixer, Rules};
use crate::{Archive, EventSettings, RootMotion, RootSpace, Time, root_motion};

/// The working memory of one job.
#[derive(Default)]
pub(super) struct Scratch {
    /// Of the batch in hand.
    pub(super) spans: Vec<Span>,
    pub(super) notes: Notes,
    pub(super) finder: CueFinder,
    mixer: Mixer,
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
    pub(super) held: &'a HeldLists,
}

/// One job's share of the columns, which start at the first of its slots.
pub(super) struct Job<'a, 'columns, S> {
    pub(super) slots: Range<usize>,
    pub(super) states: &'a mut [S],
    pub(super) paces: &'a mut [Pace],
    pub(super) samples: SampleRun<'a>,
    pub(super) values: &'a mut [values::Output<'columns>],
    pub(super) root_motion: &'a mut [RootMotion],
    pub(super) scratch: &'a mut Scratch,
}

impl Stages<'_> {
    pub(super) fn run<D: Driver>(&self, driver: &D, job: &mut Job<'_, '_, D::State>) {
        let mut outcomes = [Outcome::Idle; BATCH];
        for first in (0..job.slots.len()).step_by(BATCH) {
            let batch = first..job.slots.len().min(first + BATCH);
            let outcomes = &mut outcomes[..batch.len()];
            self.decide(driver, job, first, outcomes);
            self.mix_values(job, batch.clone(), outcomes);
            self.move_roots(job, batch);
            self.find_cues(job, first, outcomes);
            job.scratch.spans.clear();
        }
    }

    #[inline(never)]
    fn decide<D: Driver>(
        &self,
        driver: &D,
        job: &mut Job<'_, '_, D::State>,
        first: usize,
        outcomes: &mut [Outcome],
    ) {
        let (per_slot, count, first_slot) =
            (driver.states_per_slot(), outcomes.len(), job.slots.start + first);
        let Scratch { spans, notes, .. } = &mut *job.scratch;
        let (live, paces) = (&self.live[first_slot..][..count], &mut job.paces[first..][..count]);
        let all_states = &mut job.states[first * per_slot..][..count * per_slot];
        // A loop of its own, so that the batch's states are all fetched from memory at once.
        for index in 0..count {
            let (pace, idle) =
                (&paces[index], driver.is_idle(&all_states[index * per_slot..][..per_slot]));
            let skipped = self.times.is_some() & (idle | !live[index] | !pace.active | pace.led);
            outcomes[index] = if skipped { Outcome::Idle } else { Outcome::Stepped };
        }

        let anything_held = !self.held.is_empty();
        for index in 0..count {
            if outcomes[index] == Outcome::Idle {
                continue;
            }
            let (slot, pace) = (first_slot + index, &mut paces[index]);
            let states = &mut all_states[index * per_slot..][..per_slot];
            let dt = self.times.map_or(Time::ZERO, |times| pace.step(times));
            let (archive, samples) = (self.archive, job.samples.rewrite(first + index));
            let holding = anything_held && self.held.holds_any(slot);
            outcomes[index] = driver.step(
                states,
                &mut Plan {
                    archive,
                    slot,
                    dt,
                    reversed: pace.is_reversed(),
                    holding,
                    samples,
                    spans,
                    notes,
                },
            );
        }
    }

    #[inline(never)]
    fn mix_values<S>(&self, job: &mut Job<'_, '_, S>, batch: Range<usize>, outcomes: &[Outcome]) {
        if !job.values.is_empty() {
            job.scratch.mixer.mix(self.rules, &job.samples, outcomes, job.values, batch);
        }
    }

    fn move_roots<S>(&self, job: &mut Job<'_, '_, S>, batch: Range<usize>) {
        if self.archive.skeleton().root_motion.is_none() {
            return;
        }
        if self.times.is_some() {
            job.root_motion[batch].fill(RootMotion::NONE);
        }
        for spans in job.scratch.spans.chunk_by(|a, b| a.slot == b.slot) {
            let motion = &mut job.root_motion[spans[0].slot - job.slots.start];
            root_motion::add_spans(motion, self.archive, spans, self.root_space);
        }
    }

    #[inline(never)]
    fn find_cues<S>(&self, job: &mut Job<'_, '_, S>, first: usize, outcomes: &[Outcome]) {
        let Scratch { spans, notes, finder, .. } = &mut *job.scratch;
        let mut finishes = notes.finishes.drain(..);
        let (mut spans, anything_held) = (spans.as_slice(), !self.held.is_empty());
        for (index, outcome) in (first..).zip(outcomes) {
            let slot = job.slots.start + index;
            let has_spans = spans.first().is_some_and(|span| span.slot == slot);
            if !(has_spans || anything_held || *outcome == Outcome::Finished) {
                continue;
            }
            let own;
            (own, spans) =
                spans.split_at(spans.iter().take_while(|span| span.slot == slot).count());
            if anything_held && self.held.holds_any(slot) {
                finder.review(
                    self.archive,
                    self.held,
                    slot,
                    (*outcome != Outcome::Idle).then_some(own),
                );
            }
            if has_spans {
                finder.find_keys(self.archive, self.settings, own, job.samples.of(index));
            }
            if *outcome == Outcome::Finished
                && let Some((clip, at)) = finishes.next()
            {
                finder.finish(slot, clip, at);
            }
        }
    }
}
