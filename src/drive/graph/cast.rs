//! All that a crowd keeps for the instances that graphs drive.

use super::Graph;
use super::memory::{Actor, ActorMut, Memory, Words};
use super::montages::{MAX_MONTAGES, Stack};
use super::parameters::Columns;
use super::runner::{Room, Runner, Troupe};
use crate::drive::playback::Playback;
use crate::ids::Instance;
use crate::jobs::{BATCH, Ranges};
use crate::reserve::{Reserved, reserve};

/// What drives one instance.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// One of the cast's graphs.
    Graph(usize),
    /// No graph, and one clip.
    Clip(Playback),
}

impl Role {
    pub(super) fn graph(&self) -> Option<usize> {
        if let Self::Graph(graph) = *self { Some(graph) } else { None }
    }
}

/// The columns for roles and montages stay empty until the first instance needs one.
pub(crate) struct Cast {
    /// Instances are spawned into the first.
    pub(super) graphs: Vec<Graph>,
    /// How many of them are part of the crowd's state, in the order they were added. A restore has
    /// gone back to before the others were: they keep their room, but are not saved.
    pub(super) added: usize,
    pub(crate) parameters: Columns,
    pub(super) memory: Memory,
    pub(super) roles: Vec<Role>,
    pub(super) montages: Vec<Stack>,
    runners: Vec<Runner>,
    room: Room,
    pub(super) slots: usize,
}

impl Cast {
    pub(crate) fn new(graph: &Graph) -> Self {
        let mut cast = Self {
            graphs: Vec::new(),
            added: 0,
            parameters: Columns::new(graph),
            memory: Memory::new(),
            roles: Vec::new(),
            montages: Vec::new(),
            runners: Vec::new(),
            room: Room::default(),
            slots: 0,
        };
        cast.add(graph);
        cast
    }

    pub(crate) fn graphs(&self) -> &[Graph] {
        &self.graphs
    }

    /// The most clips that an instance can play at once.
    pub(crate) fn max_clips(&self) -> usize {
        self.room.clips
    }

    pub(crate) fn bytes_per_slot(&self) -> usize {
        let optional = size_of_val(&*self.roles) + size_of_val(&*self.montages);
        self.memory.per_slot * size_of::<u64>()
            + self.parameters.bytes_per_slot()
            + optional / self.slots.max(1)
    }

    /// Adds a graph of the same archive, if need be, and returns its place among the cast's.
    pub(crate) fn add(&mut self, graph: &Graph) -> usize {
        let place = self.graphs.iter().position(|other| other == graph).unwrap_or_else(|| {
            self.graphs.push(graph.clone());
            self.memory.widen(graph.program().words());
            self.make_room();
            self.graphs.len() - 1
        });
        if place < self.added {
            return place;
        }
        self.graphs.swap(self.added, place);
        self.parameters.add(graph, &self.graphs[..self.added], self.slots);
        self.added += 1;
        self.added - 1
    }

    pub(crate) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        if !self.roles.is_empty() {
            reserve(&mut self.roles, slots)?;
        }
        if !self.montages.is_empty() {
            reserve(&mut self.montages, slots)?;
        }
        self.parameters.reserve_slots(slots)?;
        reserve(&mut self.memory.words, slots.div_ceil(BATCH) * self.memory.per_slot)
    }

    /// Readies a slot, which may be one past the last.
    pub(crate) fn spawn(&mut self, instance: Instance) {
        let slot = instance.slot();
        self.slots = self.slots.max(slot + 1);
        if !self.roles.is_empty() {
            self.roles.resize(self.slots, Role::Graph(0));
            self.roles[slot] = Role::Graph(0);
        }
        if !self.montages.is_empty() {
            *self.montages_mut(slot) = Stack::default();
        }
        self.parameters.reset(slot);
        self.begin(instance);
    }

    /// The instance begins its new role afresh, but keeps its montages and any parameters that
    /// both graphs have.
    pub(crate) fn recast(&mut self, instance: Instance, role: Role) {
        let slot = instance.slot();
        if let Role::Graph(new) = role {
            let old = self.role(slot).graph().map(|old| &self.graphs[old]);
            self.parameters.hand_over(slot, old, &self.graphs[new]);
        }
        self.roles.resize(self.slots, Role::Graph(0));
        self.roles[slot] = role;
        self.begin(instance);
    }

    pub(crate) fn role(&self, slot: usize) -> Role {
        self.roles.get(slot).copied().unwrap_or(Role::Graph(0))
    }

    pub(crate) fn graph_of(&self, slot: usize) -> Option<&Graph> {
        self.graphs.get(self.role(slot).graph()?)
    }

    pub(crate) fn actor(&self, slot: usize) -> Option<Actor<'_, &[Words]>> {
        let words = &self.memory.words[self.memory.batch_of(slot)];
        Some(Actor::new(self.graph_of(slot)?, self.parameters.inputs(), words, slot))
    }

    pub(crate) fn actor_mut(&mut self, slot: usize) -> Option<ActorMut<'_>> {
        let (graph, batch) = (self.role(slot).graph()?, self.memory.batch_of(slot));
        Some(Actor::new(
            &self.graphs[graph],
            self.parameters.inputs(),
            &mut self.memory.words[batch],
            slot,
        ))
    }

    pub(crate) fn montages(&self, slot: usize) -> Option<&Stack> {
        self.montages.get(slot)
    }

    pub(crate) fn montages_mut(&mut self, slot: usize) -> &mut Stack {
        let is_first = self.montages.is_empty();
        self.montages.resize(self.slots, Stack::default());
        if is_first {
            self.make_room();
        }
        &mut self.montages[slot]
    }

    /// Each job's share. The jobs' slots lie end to end, and start on the boundary of a batch.
    pub(crate) fn troupes(
        &mut self,
        jobs: impl Ranges,
    ) -> impl ExactSizeIterator<Item = Troupe<'_>> + Send {
        let Self { graphs, parameters, memory, roles, montages, runners, room, .. } = self;
        runners
            .resize_with(runners.len().max(jobs.len()), || Runner::new(graphs[0].archive(), *room));
        let (graphs, inputs, words_per_slot) =
            (graphs.as_slice(), parameters.inputs(), memory.per_slot);
        let first = jobs.clone().next().map_or(0, |slots| slots.start);
        let mut words = &mut memory.words[first / BATCH * words_per_slot..];
        let mut roles = roles.get_mut(first..).unwrap_or_default();
        let mut montages = montages.get_mut(first..).unwrap_or_default();
        jobs.zip(runners).map(move |(slots, runner)| Troupe {
            graphs,
            inputs,
            words_per_slot,
            words: words
                .split_off_mut(..slots.len().div_ceil(BATCH) * words_per_slot)
                .unwrap_or_default(),
            roles: roles.split_off_mut(..slots.len()).unwrap_or_default(),
            montages: montages.split_off_mut(..slots.len()).unwrap_or_default(),
            runner,
        })
    }

    fn begin(&mut self, instance: Instance) {
        self.memory.clear(instance.slot());
        if let Some(mut actor) = self.actor_mut(instance.slot()) {
            actor.seed(instance.to_bits());
        }
    }

    fn make_room(&mut self) {
        let most = |need: fn(&Graph) -> usize| self.graphs.iter().map(need).max().unwrap_or(0);
        let montages = if self.montages.is_empty() { 0 } else { MAX_MONTAGES };
        self.room = Room {
            clips: most(|graph| graph.program().max_clips).max(1) + montages,
            masks: most(|graph| graph.program().max_masks) + montages,
            alerts: most(|graph| graph.program().watchlist.len()),
            layered: montages > 0 || self.graphs.iter().any(|graph| graph.program().layered),
        };
        self.runners.clear();
    }
}
