//! Turning what the jobs found into changes of state and events, on the calling thread.

use super::Simulation;
use super::batch::JobScratch;
use super::step::StepScratch;
use crate::events::{Capacity, Cue, Event, EventStage, Quota};
use crate::ids::StateId;
use crate::jobs::{Jobs, Threads};
use crate::plan::StateChange;

impl Simulation {
    /// Clears the triggers and requests that were used, and lists the changes of state.
    pub(super) fn gather_transitions(&mut self, jobs: &Jobs) {
        let Ok(graphs) = self.drivers.base.graphs_mut() else { return };
        for JobScratch { notes, .. } in &mut self.scratch.jobs[..jobs.count()] {
            for (slot, column) in notes.consumed.drain(..) {
                graphs.parameters.consume(column, slot as usize);
            }
            self.transitions.extend(notes.transitions.drain(..).map(|record| {
                let state = |index| StateId::new(self.archive.fingerprint(), record.graph, index);
                StateChange {
                    instance: self.slots.occupant(record.slot as usize),
                    from: state(record.from),
                    to: state(record.to),
                    transition: record.transition.map(usize::from),
                    cause: record.cause,
                }
            }));
        }
    }

    /// Has the jobs turn their cues into events, unless those have yet to be sorted among children's or
    /// must share a short queue. Then they are left to [`gather_events`](Self::gather_events).
    pub(super) fn gather_cues(&mut self, jobs: &Jobs, threads: &Threads) {
        let Self { scratch, slots, drivers, events, actions, .. } = self;
        let found = &mut scratch.jobs[..jobs.count()];
        let cues = found.iter().map(|job| job.finder.cues.len()).sum();
        if cues > 0
            && drivers.links.is_empty()
            && scratch.cues.is_empty()
            && events.can_gather(cues, actions.len())
        {
            events.gather(found, threads, slots, |slot, track| drivers.montage_plays(slot, track));
            scratch.gathered += cues;
        } else {
            scratch.collect_cues(jobs.count());
        }
    }

    /// Turns the cues into events, in slot order. If the queue may not have room for all, the
    /// instances and the actions to come share what it has.
    pub(super) fn gather_events(&mut self) {
        let Self {
            scratch: StepScratch { cues, gathered, .. },
            slots,
            drivers,
            events,
            actions,
            ..
        } = self;
        if !drivers.links.is_empty() {
            cues.sort_unstable_by_key(|(cue, found)| (cue.slot, *found));
        }
        let act_on = |events: &mut EventStage, cues: &[(Cue, usize)]| {
            for &(cue, _) in cues {
                let slot = cue.slot as usize;
                events
                    .act_on(slots.occupant(slot), cue, |track| drivers.montage_plays(slot, track));
            }
        };
        // A snapshot leaves out the actions that are over, so those must not change the shares.
        let fits = |actions: usize| cues.len() + actions <= events.room_left();
        let actions = if fits(actions.len()) { 0 } else { actions.count_live(slots) };
        if fits(actions) {
            act_on(events, cues);
        } else {
            let turns = cues.chunk_by(|a, b| a.0.slot == b.0.slot);
            let mut quota = Quota::new(events.room_left(), turns.clone().count() + actions);
            turns.for_each(|own| events.in_turn(&mut quota, 1, |events| act_on(events, own)));
        }
        *gathered += cues.len();
        cues.clear();
        events.keep_voice_budget();
    }

    /// Ends the spans and voices of a slot's base, after any that the step in hand has yet to begin.
    pub(super) fn release_after_cues(&mut self, slot: usize) {
        if self.scratch.cues.is_empty() {
            self.events.release_unless(slot, |track| self.drivers.montage_plays(slot, track));
        } else {
            self.scratch.cues.push((Cue::release_all(slot), self.scratch.cues.len()));
        }
    }

    /// Gives back the memory that an unusual step took, once an ordinary one has followed it.
    pub(super) fn trim_event_memory(&mut self) {
        let capacity = Capacity::new(self.event_room(), self.slots.slot_count());
        let StepScratch { jobs, cues, gathered, .. } = &mut self.scratch;
        if std::mem::take(gathered).max(self.events.queue.len()) > capacity.ordinary {
            return;
        }
        // Only all the jobs' lists together show that they have grown.
        if capacity
            .is_exceeded_by(jobs.iter().map(|job| job.finder.cues.capacity()).sum::<usize>() / 2)
        {
            let share = capacity.usual / jobs.len();
            jobs.iter_mut().for_each(|job| job.finder.shrink_to(share));
        }
        self.taken.clear();
        capacity.trim(&mut self.taken);
        capacity.trim(cues);
        self.events.trim(capacity);
    }

    /// Delivers the first so many of the waiting events, as a slice.
    pub(crate) fn take_events(&mut self, limit: usize) -> &[Event] {
        self.taken.clear();
        self.taken.reserve(self.event_room().max(self.events.queue.len()));
        while self.taken.len() < limit
            && let Some(event) = self.next_event(u64::MAX)
        {
            self.taken.push(event);
        }
        &self.taken
    }
}
