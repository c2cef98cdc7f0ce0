//! All that is only seen: passes over the last step's samples, and what they remember. Nothing here
//! can change a state, an event or root motion.

mod pass;
mod poses;
mod queries;
mod summaries;

use std::ops::Range;

use throng_formats::Time;

pub(crate) use self::queries::{root_pose, shown_clips};
use crate::archive::Archive;
use crate::plan::{ChangeCause, Listing};
use crate::pose::{Adjustments, Inertia, Scratch};
use crate::reserve::Reserved;
use crate::save::Losses;
use crate::selection::{OutputScratch, SortedSelection};
use crate::sim::Simulation;
use crate::simd::Backend;

pub(crate) struct View {
    pub(crate) backend: Backend,
    pub(crate) adjustments: Adjustments,
    inertia: Inertia,
    /// For each slot, how often its pose has started afresh. It is empty until a `PoseMemory` asks.
    restarts: Vec<u32>,
    /// Who the pass in hand is for.
    selected: SortedSelection,
    /// Those of them that are due, in a staggered pass.
    due: SortedSelection,
    outputs: OutputScratch,
    /// The working memory of each job.
    jobs: Vec<(Listing, Scratch)>,
}

impl View {
    pub(crate) fn new(sim: &Simulation) -> Self {
        let mut view = Self {
            backend: Backend::fastest(),
            adjustments: Adjustments::default(),
            inertia: Inertia::default(),
            restarts: Vec::new(),
            selected: SortedSelection::default(),
            due: SortedSelection::default(),
            outputs: OutputScratch::default(),
            jobs: Vec::new(),
        };
        view.provide_for_graphs(sim);
        view
    }

    /// Turns inertialization on if any of the crowd's graphs needs it.
    pub(crate) fn provide_for_graphs(&mut self, sim: &Simulation) {
        if sim.drivers.base.all_graphs().iter().any(|it| it.compiled().has_inertial_transitions) {
            self.inertia.enable(sim.archive.skeleton(), sim.slots.slot_count());
        }
    }

    /// Readies the slot of a new instance.
    pub(crate) fn spawn(&mut self, sim: &Simulation, slot: usize) {
        self.inertia.resize(sim.slots.slot_count());
        self.adjustments.spawn(slot, sim.slots.slot_count());
        self.restart(slot..slot + 1);
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        self.inertia.bytes_per_slot() + self.adjustments.bytes_per_slot()
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.inertia.reserve_slots(slots)?;
        self.adjustments.reserve_slots(slots)
    }

    /// Has some slots forget how they were shown, for when their state is replaced.
    pub(crate) fn restart(&mut self, slots: Range<usize>) {
        self.inertia.forget(slots.clone());
        let known = self.restarts.iter_mut().take(slots.end).skip(slots.start);
        known.for_each(|restarts| *restarts = restarts.wrapping_add(1));
    }

    /// Starts afresh with a simulation whose whole state has been replaced.
    pub(crate) fn restart_all(&mut self, sim: &Simulation) {
        self.provide_for_graphs(sim);
        sim.slots.occupancy().runs().for_each(|slots| self.restart(slots));
    }

    /// Goes on with a simulation that has been reloaded from an `old` archive.
    pub(crate) fn move_to(&mut self, old: &Archive, sim: &Simulation, losses: &mut Losses) {
        let mut adjustments = std::mem::take(&mut self.adjustments);
        adjustments.move_to(old, &sim.archive, losses);
        *self = Self { backend: self.backend, adjustments, ..Self::new(sim) };
    }

    /// Notes the time that has passed in a step, and the cuts that it made.
    pub(crate) fn follow_step(&mut self, sim: &Simulation) {
        if !self.inertia.is_enabled() {
            return;
        }
        self.inertia.age(|slot| sim.elapsed(slot));
        for change in sim.transitions.iter().filter(|it| it.cause != ChangeCause::Stalled) {
            let transitions = &sim.archive.contents().graphs[change.to.graph()].transitions;
            let taken = change.transition.map(|index| &transitions[index]);
            match taken.filter(|taken| taken.duration > Time::ZERO) {
                Some(taken) if taken.inertial => {
                    self.inertia.note_catch(change.instance.slot(), taken.duration)
                }
                Some(_) => {}
                None => self.inertia.note_cut(change.instance.slot()),
            }
        }
    }
}
