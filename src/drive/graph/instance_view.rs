//! A view of one instance: its graph, its parameters and the state of its nodes.

use bytemuck::Pod;
use throng_formats::graphs::{self, Operand, Transition};

use super::Graph;
use super::compile::{CompiledGraph, NodeLayout};
use super::memory::{Address, Var, VarLanes, Word, Words};
use super::nodes::AnyNode;
use super::parameters::ParameterValues;
use crate::archive::Archive;
use crate::batch::{BATCH, PerLane};
use crate::simd::prefetch_beyond;

/// One instance, with its graph and its parameters.
pub(crate) struct InstanceView<'a, W> {
    pub(super) archive: &'a Archive,
    pub(super) graph: &'a graphs::Graph,
    pub(super) compiled: &'a CompiledGraph,
    pub(super) graph_index: u16,
    pub(super) parameters: ParameterValues<'a>,
    pub(super) slot: usize,
    words: W,
}

/// An instance to read.
pub(crate) type InstanceRef<'a> = InstanceView<'a, &'a [Word]>;

/// An instance to change.
pub(crate) type InstanceMut<'a> = InstanceView<'a, &'a mut [Word]>;

/// The seed of an instance's random numbers lies before the root, if its graph draws any.
const SEED: Var<u64> = Var::at(0);
const START: Address = Address { node: 0, word: 0 };

impl<'a, W: Words> InstanceView<'a, W> {
    #[inline]
    pub(super) fn new(
        graph: &'a Graph,
        parameters: ParameterValues<'a>,
        words: W,
        slot: usize,
    ) -> Self {
        let (archive, compiled, graph_index) = (&graph.archive, graph.compiled(), graph.index);
        Self { archive, graph: graph.stored(), compiled, graph_index, parameters, words, slot }
    }

    /// Moves the view to another instance of the same batch and graph.
    #[inline(always)]
    pub(super) fn select(&mut self, lane: usize) {
        self.slot = self.first_slot() + lane;
    }

    #[inline(always)]
    pub(super) fn get<T: Pod>(&self, at: Address, var: Var<T>) -> T {
        self.lanes(at, var).get(self.slot % BATCH)
    }

    /// A variable of all the instances of the batch.
    #[inline(always)]
    pub(super) fn lanes<T>(&self, at: Address, var: Var<T>) -> VarLanes<T, &[Word]> {
        var.lanes(at, &self.words)
    }

    /// If several `lanes` are at a node, starts to fetch its variables in the next batch, which is
    /// likely to be much the same. They are too many short runs for the processor to see them coming.
    #[inline(always)]
    pub(super) fn prefetch_next_batch(&self, at: Address, lanes: u64) {
        const SEVERAL: u32 = 6;
        if lanes.count_ones() >= SEVERAL {
            for word in at.word..at.word + self.layout(at.node).own_words {
                prefetch_beyond(self.words.as_ptr(), self.words.len() + word as usize);
            }
        }
    }

    #[inline(always)]
    pub(super) fn layout(&self, node: u16) -> &'a NodeLayout {
        &self.compiled.nodes[usize::from(node)]
    }

    #[inline(always)]
    pub(super) fn node(&self, at: Address) -> &'a AnyNode {
        &self.layout(at.node).node
    }

    #[inline(always)]
    pub(super) fn state(&self, state: u16) -> &'a graphs::State {
        &self.graph.states[usize::from(state)]
    }

    #[inline(always)]
    pub(super) fn transition(&self, transition: u16) -> &'a Transition {
        &self.graph.transitions[usize::from(transition)]
    }

    /// The address of the root or of a stateful node. An instance has only one of each.
    #[inline]
    pub(super) fn address(&self, node: u16) -> Address {
        Address { node, word: self.layout(node).word }
    }

    /// The address of an input that has a block of its own.
    #[inline(always)]
    pub(super) fn input(&self, parent: Address, node: u16) -> Address {
        Address { node, word: parent.word + self.layout(node).offset.unwrap_or(0) }
    }

    /// The addresses of all a node's inputs that have blocks of their own.
    pub(super) fn inputs(&self, at: Address) -> impl Iterator<Item = Address> + use<'a, W> {
        let layouts = &self.compiled.nodes;
        self.graph.inputs(at.node.into()).filter_map(move |node| {
            Some(Address { node, word: at.word + layouts[usize::from(node)].offset? })
        })
    }

    #[inline(always)]
    pub(super) fn number(&self, operand: Operand) -> f32 {
        match operand {
            Operand::Constant(number) => number,
            Operand::Parameter(parameter, component) => {
                self.parameters.number(self.column(parameter), component, self.slot)
            }
        }
    }

    /// An operand's value in some `lanes` of a batch that is taking a step.
    #[inline]
    pub(super) fn numbers(&self, operand: Operand, lanes: u64) -> PerLane<f32> {
        match operand {
            Operand::Constant(number) => [number; BATCH],
            Operand::Parameter(parameter, component) => {
                self.parameters.numbers(self.column(parameter), component, self.first_slot(), lanes)
            }
        }
    }

    /// Those of some `lanes` in which a parameter that has one number passes a `test`.
    #[inline(always)]
    pub(super) fn filter_parameter(
        &self,
        parameter: u16,
        lanes: u64,
        test: impl Fn(f32) -> bool,
    ) -> u64 {
        self.parameters.filter(self.column(parameter), self.first_slot(), lanes, test)
    }

    #[inline(always)]
    pub(super) fn first_slot(&self) -> usize {
        self.slot / BATCH * BATCH
    }

    /// The value of a parameter that has one number.
    #[inline(always)]
    pub(super) fn parameter(&self, parameter: u16) -> f32 {
        self.number(Operand::Parameter(parameter, 0))
    }

    /// The column of one of the graph's parameters.
    #[inline(always)]
    pub(super) fn column(&self, parameter: u16) -> u32 {
        self.compiled.columns[usize::from(parameter)]
    }

    /// What the instance's clip set plays in place of a clip.
    pub(crate) fn clip_in_set(&self, clip: u32) -> u32 {
        let sets = self.graph.clip_sets.as_ref();
        sets.map_or(clip, |sets| sets.replaced(self.parameter(sets.parameter) as usize, clip))
    }

    /// The seed of its random numbers, if its graph draws any.
    pub(super) fn seed(&self) -> Option<u64> {
        self.compiled.needs.seed.then(|| self.get(START, SEED))
    }
}

impl<'a> InstanceRef<'a> {
    /// A copy of the instance's batch in some `words`, to change freely.
    pub(super) fn copied(&self, words: &'a mut Vec<Word>) -> InstanceMut<'a> {
        let Self { archive, graph, compiled, graph_index, parameters, slot, .. } = *self;
        self.words.clone_into(words);
        InstanceView { archive, graph, compiled, graph_index, parameters, slot, words }
    }
}

impl InstanceMut<'_> {
    #[inline(always)]
    pub(super) fn set<T: Pod>(&mut self, at: Address, var: Var<T>, value: T) {
        let lane = self.slot % BATCH;
        self.lanes_mut(at, var).set(lane, value);
    }

    #[inline(always)]
    pub(super) fn lanes_mut<T>(&mut self, at: Address, var: Var<T>) -> VarLanes<T, &mut [Word]> {
        var.lanes_mut(at, self.words)
    }

    /// The same instance, to read.
    pub(super) fn as_ref(&self) -> InstanceRef<'_> {
        let Self { archive, graph, compiled, graph_index, parameters, slot, ref words } = *self;
        InstanceView { archive, graph, compiled, graph_index, parameters, slot, words }
    }

    pub(super) fn zero_words(&mut self, first: u32, count: u32) {
        let words = &mut self.words[first as usize..][..count as usize];
        words.iter_mut().for_each(|word| word[self.slot % BATCH] = 0);
    }

    pub(super) fn copy_words(&mut self, from: u32, to: u32, count: u32) {
        let lane = self.slot % BATCH;
        for word in 0..count as usize {
            self.words[to as usize + word][lane] = self.words[from as usize + word][lane];
        }
    }

    pub(crate) fn set_seed(&mut self, seed: u64) {
        if self.compiled.needs.seed {
            self.set(START, SEED, seed);
        }
    }

    /// The next random number. This is SplitMix64, written out because saved games depend on it.
    pub(super) fn random(&mut self) -> u64 {
        let seed = self.get(START, SEED).wrapping_add(0x9e37_79b9_7f4a_7c15);
        self.set_seed(seed);
        let mixed = (seed ^ seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}
