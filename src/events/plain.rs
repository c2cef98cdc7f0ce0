//! Plain cues, which jobs turn into events side by side.
//!
//! A cue is *plain* if it makes exactly one event, and neither reads nor changes what is open: a call,
//! the end of a clip, or a sound that is not tracked. Its place in the queue is then a matter of
//! counting, so the calling thread has only the other cues to act on.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use throng_formats::Time;
use throng_formats::events::Action;

use super::cues::{Cue, CueFinder, CueKind};
use super::open::Open;
use super::queue::Waiting;
use super::stage::EventStage;
use super::{Event, EventKind};
use crate::archive::Track;
use crate::jobs::{self, Threads};
use crate::slots::Slots;

/// Fewer events are quicker to write than to hand to other threads.
const WORTH_SHARING: usize = 2048;

/// Some neighbouring cues of a job that are not plain.
pub(super) struct Run {
    cues: Range<usize>,
    /// How many entries of the queue they took.
    entries: usize,
}

impl CueFinder {
    /// Notes whether one instance's cues, which are those from `first` on, are plain.
    #[inline]
    pub(crate) fn classify(&mut self, stage: &EventStage, first: usize, has_open: bool) {
        let own = first..self.cues.len();
        if own.is_empty() || !has_open && self.cues[first..].iter().all(|cue| stage.is_plain(cue)) {
            return;
        }
        match self.runs.last_mut() {
            Some(last) if last.cues.end == first => last.cues.end = own.end,
            _ => self.runs.push(Run { cues: own, entries: 0 }),
        }
    }

    /// How many entries of the queue all its cues took.
    fn entries(&self) -> usize {
        self.runs.iter().fold(self.cues.len(), |all, run| all + run.entries - run.cues.len())
    }
}

impl EventStage {
    /// Whether so many cues, and then the events of so many actions, can be [gathered](Self::gather).
    /// That takes a queue that has room for them all, even if they also end all that is open.
    pub(crate) fn can_gather(&self, cues: usize, actions: usize) -> bool {
        2 * cues + self.open.len() + actions <= self.room_left() && self.queue.can_leave_room()
    }

    /// Turns the cues of some jobs into events, in order. `is_overlay` picks out a slot's tracks whose
    /// spans and voices outlast those of its base driver.
    pub(crate) fn gather<Job: AsMut<CueFinder> + Send>(
        &mut self,
        jobs: &mut [Job],
        threads: &Threads,
        slots: &Slots,
        is_overlay: impl Fn(usize, Track) -> bool,
    ) {
        let (first_number, mut plain) = (self.queue.next_number(), 0);
        for CueFinder { cues, runs, .. } in jobs.iter_mut().map(Job::as_mut) {
            let mut done = 0;
            for Run { cues: own, entries } in runs.iter_mut() {
                self.queue.leave_room(own.start - done);
                let before = self.queue.len();
                for &cue in &cues[own.clone()] {
                    let slot = cue.slot as usize;
                    self.act_on(slots.occupant(slot), cue, |track| is_overlay(slot, track));
                }
                plain += own.start - done;
                (*entries, done) = (self.queue.len() - before, own.end);
            }
            self.queue.leave_room(cues.len() - done);
            plain += cues.len() - done;
        }
        self.tally.events += plain;

        let mut queue = std::mem::take(&mut self.queue);
        let mut fill = |threads: Option<&Threads>| {
            let (mut unshared, mut number) = (queue.entries_from(first_number), first_number);
            let shares = jobs.iter_mut().map(move |job| {
                let (finder, first) = (&*job.as_mut(), number);
                number += finder.entries() as u64;
                (unshared.split_off_mut(..finder.entries()).unwrap_or_default(), first, finder)
            });
            let work = |(entries, first, finder)| self.fill(entries, first, finder, slots);
            match threads {
                Some(threads) => jobs::run(threads, shares, &work),
                None => shares.for_each(work),
            }
        };
        // The game's job system may panic, and the queue must not be left with stale entries.
        let outcome =
            catch_unwind(AssertUnwindSafe(|| fill((plain >= WORTH_SHARING).then_some(threads))));
        if outcome.is_err() {
            fill(None);
        }
        self.queue = queue;
        jobs.iter_mut().for_each(|job| job.as_mut().clear());
        outcome.unwrap_or_else(|panic| resume_unwind(panic));
    }

    /// Writes the events of a job's plain cues among its `entries`, the `first` of which has this number.
    fn fill(&self, entries: &mut [Waiting], first: u64, finder: &CueFinder, slots: &Slots) {
        let (mut done, mut place) = (0, 0);
        let end = Run { cues: finder.cues.len()..finder.cues.len(), entries: 0 };
        for run in finder.runs.iter().chain([&end]) {
            for cue in &finder.cues[done..run.cues.start] {
                let event = self.plain_event(cue, slots, first + place as u64);
                entries[place] = event.map(Waiting::new).unwrap_or_default();
                place += 1;
            }
            (done, place) = (run.cues.end, place + run.entries);
        }
    }

    /// For a cue of an instance that has nothing open.
    #[inline]
    fn is_plain(&self, cue: &Cue) -> bool {
        let CueKind::Fire { track, key, late } = cue.kind else {
            return matches!(cue.kind, CueKind::End(_));
        };
        let key = &self.archive.events(track)[key as usize];
        match (key.action, &self.declared) {
            (Action::Method, declared) => {
                declared.as_ref().is_none_or(|all| all[key.target as usize].is_node)
            }
            (Action::Audio(_), None) => {
                late == Time::ZERO
                    && self.settings.polyphony > 0
                    && self.settings.voice_budget.is_none()
            }
            _ => false,
        }
    }

    /// The event of a plain cue, which will have this number.
    #[inline]
    fn plain_event(
        &self,
        &Cue { slot, weight, kind }: &Cue,
        slots: &Slots,
        number: u64,
    ) -> Option<Event> {
        let instance = slots.occupant(slot as usize);
        let (track, key) = match kind {
            CueKind::Fire { track, key, .. } => (track, key),
            CueKind::End(ending) => return Some(self.ended(instance, ending)),
            _ => return None,
        };
        let open = Open { instance, track, key, id: number, weight, voice: None };
        let kind = match self.key(&open).action {
            Action::Audio(sound) => open.audio_start(sound, sound.start_offset, None),
            _ => EventKind::Method,
        };
        Some(self.event(&open, key, kind))
    }
}
