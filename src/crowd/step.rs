//! One step of a whole crowd: share it among jobs, then gather what they found.

use throng_formats::Time;

use super::batch::{Job, Scratch, Stages};
use super::pace::{GroupTimes, Pace, StepTime};
use super::playing::Playing;
use super::{Control, Crowd};
use crate::archive::Archive;
use crate::drive::{Follow, Layers, Player, Players};
use crate::error::Result;
use crate::events::{Capacity, Cue, EventStage, Quota};
use crate::ids::StateId;
use crate::jobs::{self, BATCH, Jobs, Threads, recycle};
use crate::plan::{ChangeCause, Decider, Driver, Interval, Motion, StateChange, TransitionRecord};
use crate::profile::{Counter, Profiler, stage, zone};
use crate::root_motion::{RootMotion, RootSpace};
use crate::slots::Slots;
use crate::values::{self, Values};

/// The room kept for each instance's events in one step. A step that fires more allocates.
const EVENTS_PER_INSTANCE: usize = 4;
/// Likewise for its changes of state.
const HOPS_PER_INSTANCE: usize = 2;

/// How many instances that room is kept for. A few are often all busy at once, and a million never.
fn busy_at_once(slots: usize) -> usize {
    slots.clamp(BATCH, 1 << 15)
}

/// What happened in a step, and in any requests since the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StepReport {
    /// How many [changes of state](Crowd::transitions) there were.
    pub transitions: usize,
    /// How many machines [stalled](ChangeCause::Stalled), which is a fault in their graph.
    pub stalled: usize,
    /// How many events were queued.
    pub events: usize,
    /// How many more would have been, but for the [queue's limit](crate::EventSettings::queue_limit)
    /// or that of 1,024 keys for one instance in one step. A loop that a sub-animation could not
    /// follow, being before the last 64 of the step, counts as one.
    pub dropped_events: u64,
    /// How many sounds did not start, for want of polyphony or of room in the voice budget.
    pub refused_voices: usize,
}

/// What a crowd keeps so that a step need not allocate.
#[derive(Default)]
pub(super) struct StepMemory {
    times: GroupTimes,
    jobs: Vec<Scratch>,
    /// Empty between steps.
    outputs: Vec<values::Output<'static>>,
    /// The spans whose children have yet to follow.
    leading: Vec<Interval>,
    /// Each with its place in the order they were found.
    cues: Vec<(Cue, usize)>,
    /// While children follow a parent, how long their keys may make that list.
    cue_limit: Option<usize>,
    /// How many cues there have been since the last step ended.
    gathered: usize,
    pub(super) dropped: u64,
}

impl StepMemory {
    fn scratch_for(&mut self, jobs: Jobs) -> &mut [Scratch] {
        self.jobs.resize_with(self.jobs.len().max(jobs.count()), Scratch::default);
        &mut self.jobs[..jobs.count()]
    }
}

/// All of a crowd that a step works on, but for the state of its driver.
struct Columns<'a> {
    archive: &'a Archive,
    slots: &'a Slots,
    root_space: RootSpace,
    events: &'a EventStage,
    paces: &'a mut [Pace],
    values: &'a mut Values,
    root_motion: &'a mut [RootMotion],
    profiler: &'a mut Profiler,
    memory: &'a mut StepMemory,
    threads: &'a Threads,
}

impl Crowd {
    /// Moves every active instance on: requests and transitions, playheads and fades, values, root
    /// motion, actions, and then events, which wait to be [flushed](Self::flush_events). A step of
    /// zero does all that without moving time. Poses are a separate pass, and whether it runs
    /// changes nothing.
    ///
    /// # Errors
    /// [`Error::BadValue`](crate::Error::BadValue) if `dt` is negative, not finite or over a day,
    /// or if a parameter is not finite.
    pub fn advance(&mut self, dt: impl StepTime) -> Result<StepReport> {
        let advancing = self.profiler.start(stage!(Advance));
        dt.into_times(&mut self.memory.times)?;
        if let Control::Graphs(cast) = &self.control {
            cast.parameters.check(self.slots.live())?;
        }
        let jobs = Jobs::new(&self.threads, self.slot_count());
        self.reserve_for_step(jobs);
        self.apply_requests();
        self.mark_led_children();
        self.events.age_voices(|slot| self.memory.times.of(&self.paces[slot]));
        self.inertia.age(|slot| self.paces[slot].elapsed(&self.memory.times));

        let (control, columns) = self.columns();
        let archive = columns.archive;
        match control {
            Control::Graphs(cast) => columns.step(cast.troupes(jobs.ranges()), jobs, true),
            Control::Layers { capacity, layers, samples } => {
                let driver = Layers { archive, capacity: *capacity };
                columns.step(driver.deciders(layers, samples, jobs), jobs, true);
            }
            Control::Player(Playing { players, samples, default_fade, .. }) => {
                let driver = Players { archive, default_fade: *default_fade };
                columns.step(driver.deciders(players, samples, jobs), jobs, true);
            }
        }

        let gathering = self.profiler.start(stage!(Gather));
        self.gather_hops(jobs);
        let stalled = self.fired.iter().filter(|fired| fired.cause == ChangeCause::Stalled).count();
        let transitions = self.fired.len() - stalled;
        self.finish_step();
        self.step_actions();
        self.trim_event_memory();
        let report = self.events.report();
        let dropped_events =
            report.dropped_events.saturating_add(std::mem::take(&mut self.memory.dropped));
        self.profiler.stop(gathering);

        self.profiler.count(Counter::Instances, self.len());
        self.profiler.count(Counter::Transitions, transitions);
        self.profiler.count(Counter::Events, report.events);
        self.profiler.stop(advancing);
        Ok(StepReport {
            transitions,
            stalled,
            dropped_events,
            events: report.events,
            refused_voices: report.refused_voices,
        })
    }

    /// Steps one player between the crowd's steps, with its children and its events.
    pub(super) fn step_alone(&mut self, slot: usize, driver: &impl Driver<State = Player>) {
        self.step_player(slot, driver);
        self.finish_step();
    }

    /// Steps a child, and then its own children. Returns how many of their loops were skipped.
    pub(super) fn step_child(&mut self, archive: &Archive, child: usize, follow: &Follow) -> u64 {
        if let Motion::Sought(mode) = follow.motion {
            self.events.release_for_seek(child, mode);
        }
        let waiting = self.memory.leading.len();
        self.step_player(child, follow);
        self.release_if_stopped(child);
        let own = (self.memory.leading.len() > waiting).then(|| self.memory.leading.pop());
        own.flatten().map_or(0, |span| self.lead_children(archive, &span))
    }

    /// Ends a slot's spans and voices, after any that the step in hand has yet to begin.
    pub(super) fn release_after_cues(&mut self, slot: usize) {
        if self.memory.cues.is_empty() {
            self.events.release_all(slot);
        } else {
            self.memory.cues.push((Cue::release_all(slot), self.memory.cues.len()));
        }
    }

    /// A seek to the end of a clip stops its player without the event that would end what it holds.
    pub(super) fn release_if_stopped(&mut self, slot: usize) {
        if !self.is_underway(slot) {
            self.release_after_cues(slot);
        }
    }

    /// How many events there is room for without allocating.
    pub(super) fn event_room(&self) -> usize {
        let busy = if self.can_fire { busy_at_once(self.slot_count()) } else { 0 };
        busy * EVENTS_PER_INSTANCE + self.actions.event_room()
    }

    fn step_player(&mut self, slot: usize, driver: &impl Driver<State = Player>) {
        if let (Control::Player(Playing { players, samples, .. }), columns) = self.columns() {
            let jobs = Jobs::only(slot);
            columns.step(driver.deciders(players, samples, jobs), jobs, false);
        }
        self.actions.rewrite(self.slots.occupant(slot), &mut self.values);
    }

    fn step_actions(&mut self) {
        let Self { actions, slots, paces, values, events, memory, .. } = self;
        let elapsed = |slot: usize, carry: &mut u32| paces[slot].forwards(&memory.times, carry);
        let dropped = actions.step(|instance| slots.contains(instance), elapsed, values, events);
        memory.dropped = memory.dropped.saturating_add(dropped);
    }

    fn columns(&mut self) -> (&mut Control, Columns<'_>) {
        let Self {
            archive,
            slots,
            control,
            paces,
            values,
            root_motion,
            events,
            root_space,
            profiler,
            memory,
            ..
        } = self;
        (
            control,
            Columns {
                archive,
                slots,
                root_space: *root_space,
                events,
                paces,
                values,
                root_motion,
                profiler,
                memory,
                threads: &self.threads,
            },
        )
    }

    fn reserve_for_step(&mut self, jobs: Jobs) {
        let (room, slots) = (self.event_room(), self.slot_count());
        let leaders = if self.playing().is_ok_and(|playing| !playing.children.is_empty()) {
            slots
        } else {
            0
        };
        let (clips, memory) = (self.control.max_samples(), &mut self.memory);
        let hops = if matches!(self.control, Control::Graphs(_)) { HOPS_PER_INSTANCE } else { 0 };
        let busy_in_job = jobs.len.div_ceil(slots.div_ceil(busy_at_once(slots)).max(1)).max(BATCH);
        for scratch in memory.scratch_for(jobs) {
            // Each sample has a span, and each state one more.
            scratch.spans.reserve(2 * BATCH * clips);
            scratch.slides.reserve(BATCH * clips);
            scratch.notes.hops.reserve(hops * busy_in_job);
            scratch.notes.spent.reserve(hops * busy_in_job);
            scratch.notes.finishes.reserve(BATCH);
            scratch.notes.leading.reserve(leaders.min(jobs.len));
            scratch.finder.reserve(room.min(busy_in_job * EVENTS_PER_INSTANCE));
        }
        self.fired.clear();
        self.fired.reserve(hops * busy_at_once(slots));
        memory.leading.reserve(leaders);
        memory.cues.reserve(room);
        self.events.reserve(room);
        self.reserve_requests();
    }

    /// Gives back the memory that an unusual step took, once an ordinary one has followed it.
    fn trim_event_memory(&mut self) {
        let room = Capacity::new(self.event_room(), self.slot_count());
        if std::mem::take(&mut self.memory.gathered).max(self.events.queue.len()) > room.ordinary {
            return;
        }
        // Only all the jobs' lists together show that they have grown.
        let jobs = &mut self.memory.jobs;
        if room.is_exceeded_by(jobs.iter().map(|job| job.finder.cues.capacity()).sum::<usize>() / 2)
        {
            let share = room.usual / jobs.len();
            jobs.iter_mut().for_each(|job| job.finder.cues.shrink_to(share));
        }
        self.taken.clear();
        room.trim(&mut self.taken);
        room.trim(&mut self.memory.cues);
        self.events.trim(room);
    }

    /// Clears the triggers and requests that were used, and lists the changes of state.
    fn gather_hops(&mut self, jobs: Jobs) {
        let Control::Graphs(cast) = &mut self.control else { return };
        for Scratch { notes, .. } in self.memory.scratch_for(jobs) {
            notes
                .spent
                .drain(..)
                .for_each(|(slot, column)| cast.parameters.spend(column, slot as usize));
            notes.hops.sort_unstable_by_key(|hop| (hop.slot, hop.number));
            for TransitionRecord { slot, graph, from, to, transition, cause, .. } in
                notes.hops.drain(..)
            {
                let (slot, transition) = (slot as usize, transition.map(usize::from));
                let [from, to] =
                    [from, to].map(|state| StateId::new(self.archive.fingerprint(), graph, state));
                self.fired.push(StateChange {
                    instance: self.slots.occupant(slot),
                    from,
                    to,
                    transition,
                    cause,
                });

                let transitions = &self.archive.contents().graphs[usize::from(graph)].transitions;
                match transition
                    .map(|index| &transitions[index])
                    .filter(|taken| taken.duration > Time::ZERO)
                {
                    _ if cause == ChangeCause::Stalled => {}
                    Some(taken) if taken.inertial => self.inertia.note_catch(slot, taken.duration),
                    Some(_) => {}
                    None => self.inertia.note_cut(slot),
                }
            }
        }
    }

    /// Has the children follow, and turns the cues into events in slot order.
    fn finish_step(&mut self) {
        if !self.memory.leading.is_empty() {
            let archive = self.archive.clone();
            // The deepest go first: a parent that takes one of them over has the last word.
            if let Control::Player(playing) = &self.control {
                self.memory
                    .leading
                    .sort_unstable_by_key(|span| (playing.children.depth(span.slot), span.slot));
            }
            let keys = self.events.settings.keys_per_step(self.slot_count());
            let mut quota = Quota::new(keys, self.memory.leading.len());
            while let Some(span) = self.memory.leading.pop() {
                let before = self.memory.cues.len();
                self.memory.cue_limit = Some(before.saturating_add(quota.turn(1)));
                let skipped = self.lead_children(&archive, &span);
                self.memory.dropped = self.memory.dropped.saturating_add(skipped);
                quota.spend(self.memory.cues.len() - before);
            }
            self.memory.cue_limit = None;
            self.memory.cues.sort_unstable_by_key(|(cue, found)| (cue.slot, *found));
        }
        self.act_on_cues();
        self.events.keep_voice_budget();
    }

    /// If the queue may not have room for all, the instances and the actions to come share it.
    fn act_on_cues(&mut self) {
        let Self { memory: StepMemory { cues, gathered, .. }, slots, events, actions, .. } = self;
        let act_on = |events: &mut EventStage, cues: &[(Cue, usize)]| {
            cues.iter().for_each(|&(cue, _)| events.act_on(slots.occupant(cue.slot as usize), cue));
        };
        if cues.len() + actions.len() <= events.room_left() {
            act_on(events, cues);
        } else {
            let turns = cues.chunk_by(|a, b| a.0.slot == b.0.slot);
            let mut quota = Quota::new(events.room_left(), turns.clone().count() + actions.len());
            turns.for_each(|own| events.in_turn(&mut quota, 1, |events| act_on(events, own)));
        }
        *gathered += cues.len();
        cues.clear();
    }
}

impl Columns<'_> {
    /// Runs the jobs, and joins what they found in slot order, so that their number does not show.
    fn step(
        self,
        deciders: impl ExactSizeIterator<Item = impl Decider> + Send,
        jobs: Jobs,
        on_the_clock: bool,
    ) {
        let Self {
            archive,
            slots,
            root_space,
            events,
            paces,
            values,
            root_motion,
            profiler,
            memory,
            threads,
        } = self;
        memory.scratch_for(jobs).iter_mut().for_each(Scratch::forget_findings);
        let mut outputs = recycle(std::mem::take(&mut memory.outputs));
        let stages = Stages {
            archive,
            live: slots.live(),
            times: on_the_clock.then_some(&memory.times),
            rules: values.split(jobs, &mut outputs),
            root_space,
            settings: &events.settings,
            keys_per_batch: match memory.cue_limit {
                Some(limit) => limit.saturating_sub(memory.cues.len()),
                None => events.settings.keys_per_batch(slots.live().len()),
            },
            held: &events.held,
            // A child's step is counted as part of gathering.
            counting: on_the_clock && profiler.is_on(),
        };

        let properties = archive.contents().properties.len();
        let mut unshared = outputs.as_mut_slice();
        let shares = jobs.ranges().zip(deciders).zip(jobs.split(paces, 1));
        let shares = shares.zip(jobs.split(root_motion, 1)).zip(&mut memory.jobs);
        let shares = shares.map(|((((slots, decider), paces), root_motion), scratch)| {
            let values = unshared.split_off_mut(..properties).unwrap_or_default();
            Job { slots, decider, paces, values, root_motion, scratch }
        });
        jobs::run(threads, shares, &|mut job| {
            zone!("advance job");
            stages.run(&mut job);
        });
        memory.outputs = recycle(outputs);

        for Scratch { notes, finder, profiler: job_meter, .. } in &mut memory.jobs[..jobs.count()] {
            profiler.add_times(job_meter);
            let found = memory.cues.len()..;
            memory.cues.extend(finder.cues.drain(..).zip(found));
            memory.leading.append(&mut notes.leading);
            memory.dropped = memory.dropped.saturating_add(std::mem::take(&mut finder.dropped));
        }
    }
}
