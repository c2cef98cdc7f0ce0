//! All that is only seen: passes over the last step's samples, and what they remember. Nothing here
//! can change a state, an event or root motion.

mod inertia;
mod pass;
mod poses;
mod queries;
mod restarts;
mod summaries;

use self::pass::JobScratch;
pub(crate) use self::queries::{root_pose, shown_clips};
use self::restarts::Restarts;
use crate::archive::Archive;
use crate::pose::{Adjustments, Inertia, KeyCache};
use crate::reserve::Reserved;
use crate::save::Losses;
use crate::selection::{OutputScratch, SortedSelection};
use crate::sim::Simulation;
use crate::simd::{Backend, Line};

/// The visual half of a crowd.
pub(crate) struct View {
    pub(crate) backend: Backend,
    pub(crate) adjustments: Adjustments,
    /// `None` until the game or a graph asks for inertialization.
    inertia: Option<Inertia>,
    restarts: Restarts,
    pub(crate) key_cache: KeyCache,
    /// The instances of the pass in hand.
    selected: SortedSelection,
    /// In a staggered pass, the selected instances whose turn it is to be posed.
    due: SortedSelection,
    outputs: OutputScratch,
    /// For each job, where it stages palettes that go to write-only memory.
    staging: Vec<Vec<Line>>,
    jobs: Vec<JobScratch>,
}

impl View {
    pub(crate) fn new(sim: &Simulation) -> Self {
        let mut view = Self {
            backend: Backend::fastest(),
            adjustments: Adjustments::default(),
            inertia: None,
            restarts: Restarts::default(),
            key_cache: KeyCache::new(KeyCache::DEFAULT_LIMIT),
            selected: SortedSelection::default(),
            due: SortedSelection::default(),
            outputs: OutputScratch::default(),
            staging: Vec::new(),
            jobs: Vec::new(),
        };
        view.enable_inertia_if_needed(sim);
        view
    }

    /// Readies the slot of a new instance.
    pub(crate) fn spawn(&mut self, sim: &Simulation, slot: usize) {
        self.adjustments.spawn(slot, sim.slots.slot_count());
        self.restarts.count(slot);
    }

    /// Takes back what a despawned instance had.
    pub(crate) fn vacate(&mut self, slot: usize) {
        self.adjustments.clear(slot);
        self.forget(slot);
    }

    /// What each slot takes, with its share of the pools.
    pub(crate) fn bytes_per_slot(&self, sim: &Simulation) -> usize {
        let shared = self.inertia.as_ref().map_or(0, Inertia::bytes) + self.restarts.bytes();
        self.adjustments.bytes_per_slot() + shared.div_ceil(sim.slots.slot_count().max(1))
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        self.adjustments.reserve_slots(slots)
    }

    /// Forgets how a slot was shown, for when its state is replaced.
    pub(crate) fn forget(&mut self, slot: usize) {
        if let Some(inertia) = &mut self.inertia {
            inertia.forget(slot);
        }
        self.restarts.count(slot);
    }

    /// Forgets how every slot was shown, for when the simulation's whole state is replaced.
    pub(crate) fn forget_all(&mut self, sim: &Simulation) {
        self.enable_inertia_if_needed(sim);
        if let Some(inertia) = &mut self.inertia {
            inertia.forget_all();
        }
        sim.slots.occupancy().runs().for_each(|slots| self.restarts.count_all(slots));
    }

    /// Goes on with a simulation that has been reloaded from an `old` archive.
    pub(crate) fn move_to(&mut self, old: &Archive, sim: &Simulation, losses: &mut Losses) {
        let mut adjustments = std::mem::take(&mut self.adjustments);
        adjustments.move_to(old, &sim.archive, losses);
        let had_inertia = self.has_inertia();
        let restarts = std::mem::take(&mut self.restarts);
        let key_cache = KeyCache::new(self.key_cache.limit());
        *self = Self { backend: self.backend, adjustments, restarts, key_cache, ..Self::new(sim) };
        self.forget_all(sim);
        if had_inertia {
            self.enable_inertia(sim);
        }
    }
}
