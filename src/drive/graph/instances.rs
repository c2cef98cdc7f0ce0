//! All that a crowd keeps for the instances that graphs drive.

use super::Graph;
use super::compile::CompiledGraph;
use super::instance_view::{InstanceMut, InstanceRef, InstanceView};
use super::job::GraphJob;
use super::memory::Memory;
use super::nodes::ConditionCache;
use super::parameters::ParameterColumns;
use super::walk::Lister;
use crate::archive::Archive;
use crate::batch::{BATCH, bits};
use crate::drive::base::BaseDriver;
use crate::drive::playback::Playback;
use crate::error::Result;
use crate::ids::Instance;
use crate::jobs::{Share, Threads};
use crate::occupancy::Occupancy;
use crate::plan::{Contribution, Listing, ListingSize};
use crate::pool::Pool;
use crate::reserve::{Reserved, reserve};
use crate::save::{Reader, Scope, Writer};
use crate::simd::prefetch;
use crate::time::Progress;

/// Which of a crowd's graphs drives a slot, by its position among them.
pub(crate) type GraphChoice = u16;

/// The choice of a slot that plays one clip instead.
pub(super) const NO_GRAPH: GraphChoice = GraphChoice::MAX;

/// The driver of a crowd of graphs.
pub(crate) struct GraphInstances {
    /// Instances are spawned into the first.
    pub(super) graphs: Vec<Graph>,
    /// How many of `graphs`, from the first, are part of the crowd's state. The rest were added
    /// after the moment that the crowd was restored to. They keep their memory, but are not saved.
    pub(super) added: usize,
    pub(crate) parameters: ParameterColumns,
    pub(super) memory: Memory,
    /// For each slot. It stays empty until an instance leaves the first graph.
    pub(super) choices: Vec<GraphChoice>,
    /// What the instances with [`NO_GRAPH`] play.
    pub(super) clips: Pool<Playback>,
    /// One for each job.
    conditions: Vec<ConditionCache>,
    pub(super) slots: usize,
}

impl GraphInstances {
    pub(crate) fn new(graph: &Graph) -> Self {
        let mut instances = Self {
            graphs: Vec::new(),
            added: 0,
            parameters: ParameterColumns::new(graph),
            memory: Memory::new(),
            choices: Vec::new(),
            clips: Pool::default(),
            conditions: Vec::new(),
            slots: 0,
        };
        instances.add(graph);
        instances
    }

    pub(crate) fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// Adds a graph of the same archive, if need be, and returns its position among the crowd's.
    pub(crate) fn add(&mut self, graph: &Graph) -> usize {
        let position = self.graphs.iter().position(|other| other == graph).unwrap_or_else(|| {
            self.graphs.push(graph.clone());
            self.memory.widen(graph.compiled().words());
            self.conditions.clear();
            self.graphs.len() - 1
        });
        if position < self.added {
            return position;
        }
        self.graphs.swap(self.added, position);
        self.parameters.add(graph, &self.graphs[..self.added], self.slots);
        self.added += 1;
        self.added - 1
    }

    /// Starts an instance afresh in a graph. It keeps the parameters that both graphs have.
    pub(crate) fn set_graph(&mut self, instance: Instance, graph: &Graph) {
        let (slot, position) = (instance.slot(), self.add(graph));
        let old = self.graphs.get(usize::from(self.choice(slot)));
        self.parameters.hand_over(slot, old, graph);
        self.choose(slot, position as GraphChoice);
        self.restart(instance);
    }

    /// The clips of the slots that have been taken out of their graphs.
    pub(crate) fn lone_clips(&self) -> impl Iterator<Item = u32> {
        self.clips.iter().map(|playback| playback.clip)
    }

    /// Takes a slot out of its graph, to play one clip.
    pub(crate) fn set_clip(&mut self, slot: usize, playback: Playback) {
        self.choose(slot, NO_GRAPH);
        self.memory.clear(slot);
        *self.clips.entry(slot, self.slots) = playback;
    }

    pub(crate) fn graph_of(&self, slot: usize) -> Option<&Graph> {
        self.graphs.get(usize::from(self.choice(slot)))
    }

    /// `None` if the slot has no graph.
    pub(crate) fn instance(&self, slot: usize) -> Option<InstanceRef<'_>> {
        Some(InstanceView::new(
            self.graph_of(slot)?,
            self.parameters.values(),
            self.memory.batch(slot),
            slot,
        ))
    }

    /// `None` if the slot has no graph.
    pub(crate) fn instance_mut(&mut self, slot: usize) -> Option<InstanceMut<'_>> {
        let graph = self.graphs.get(usize::from(self.choice(slot)))?;
        Some(InstanceView::new(graph, self.parameters.values(), self.memory.batch_mut(slot), slot))
    }

    pub(crate) fn progress(&self, archive: &Archive, slot: usize) -> Option<Progress> {
        self.instance(slot)
            .map(|it| it.progress())
            .or_else(|| Some(self.clips.get(slot)?.progress(archive)))
    }

    /// All the slots, to be split among so many jobs.
    pub(crate) fn job(&mut self, jobs: usize) -> GraphJob<'_> {
        let results = self.most(|graph| graph.conditions.len());
        self.conditions
            .resize_with(self.conditions.len().max(jobs), || ConditionCache::new(results));
        GraphJob {
            graphs: &self.graphs,
            parameters: self.parameters.values(),
            choices: &self.choices,
            words_per_slot: self.memory.per_slot,
            words: Share::new(&mut self.memory.words),
            clips: self.clips.share(),
            conditions: &mut self.conditions,
        }
    }

    pub(super) fn choice(&self, slot: usize) -> GraphChoice {
        self.choices.get(slot).copied().unwrap_or(0)
    }

    pub(super) fn choose(&mut self, slot: usize, choice: GraphChoice) {
        if choice != self.choice(slot) {
            self.choices.resize(self.slots, 0);
            self.choices[slot] = choice;
            self.clips.remove(slot);
        }
    }

    fn restart(&mut self, instance: Instance) {
        self.memory.clear(instance.slot());
        if let Some(mut view) = self.instance_mut(instance.slot()) {
            view.set_seed(instance.to_bits());
        }
    }

    fn most(&self, need: impl Fn(&CompiledGraph) -> usize) -> usize {
        self.graphs.iter().map(|graph| need(graph.compiled())).max().unwrap_or(0)
    }
}

/// A bit for each slot of a batch that has this choice. No `choices` means the first graph for all.
#[inline]
pub(super) fn lanes_choosing(choices: &[GraphChoice], first_slot: usize, choice: usize) -> u64 {
    match choices {
        [] if choice == 0 => u64::MAX,
        [] => 0,
        _ => bits(&choices[first_slot..], |&other| usize::from(other) == choice),
    }
}

impl BaseDriver for GraphInstances {
    fn listing_size(&self) -> ListingSize {
        ListingSize {
            samples: self.most(|graph| graph.max_clips).max(1),
            masks: self.most(CompiledGraph::max_masks),
        }
    }

    fn bytes_per_slot(&self) -> usize {
        let switching = size_of_val(&*self.choices) + self.clips.bytes();
        self.memory.per_slot * size_of::<u64>()
            + self.parameters.bytes_per_slot()
            + switching.div_ceil(self.slots.max(1))
    }

    fn has_own_events(&self) -> bool {
        self.graphs.iter().any(|graph| graph.compiled().has_state_events)
    }

    fn begin_step(&mut self, occupancy: &Occupancy, threads: &Threads) -> Result<()> {
        self.parameters.check(occupancy, threads)
    }

    fn vacate(&mut self, slot: usize) {
        self.choose(slot, 0);
    }

    fn reserve_slots(&mut self, slots: usize) -> Reserved {
        if !self.choices.is_empty() {
            reserve(&mut self.choices, slots)?;
        }
        self.parameters.reserve_slots(slots)?;
        let words = self.memory.len_for(slots);
        reserve(&mut self.memory.words, words)
    }

    fn resize(&mut self, slots: usize) {
        self.slots = slots;
        if !self.choices.is_empty() {
            self.choices.resize(slots, 0);
        }
        self.parameters.resize(slots);
        self.memory.resize(slots);
    }

    fn reset(&mut self, instance: Instance) {
        self.choose(instance.slot(), 0);
        self.parameters.reset(instance.slot()..instance.slot() + 1);
        self.restart(instance);
    }

    fn list(&self, archive: &Archive, first_slot: usize, lanes: u64, listing: &mut Listing) {
        let (parameters, words) = (self.parameters.values(), self.memory.batch(first_slot));
        for (choice, graph) in self.graphs.iter().enumerate() {
            let lanes = lanes & lanes_choosing(&self.choices, first_slot, choice);
            if lanes != 0 {
                let instance = InstanceView::new(graph, parameters, words, first_slot);
                Lister { instance, listing }.list(lanes);
            }
        }
        for (lane, playback) in self.clips.batch(first_slot, lanes) {
            playback.list(archive, Contribution::FULL, &mut listing.rewrite(lane));
        }
    }

    fn prefetch(&self, first_slot: usize, lanes: u64) {
        // A walk of many lanes fetches the next batch's words by itself.
        if lanes.count_ones() < BATCH as u32 / 2 {
            let lanes = lanes.trailing_zeros() as usize..BATCH - lanes.leading_zeros() as usize;
            for word in
                self.memory.batch(first_slot).iter().take(self.graphs[0].compiled().busy_words())
            {
                prefetch(word.get(lanes.clone()).unwrap_or_default());
            }
        }
    }

    fn write(&self, out: &mut Writer<'_>, archive: &Archive, scope: Scope<'_>) {
        self.write_all(out, archive, scope);
    }

    fn read(&mut self, input: &mut Reader<'_>, archive: &Archive, scope: Scope<'_>) -> Result<()> {
        self.read_all(input, archive, scope)
    }
}
