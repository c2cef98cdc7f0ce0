//! Where instances keep the state of their nodes, and a view of one instance to reach it through.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::Pod;
use throng_formats::graphs::{self, Operand, Transition};

use super::Graph;
use super::compile::{CompiledGraph, NodeLayout};
use super::nodes::AnyNode;
use super::parameters::ParameterValues;
use crate::archive::Archive;
use crate::batch::BATCH;

/// One word for each instance of a batch. Words that no instance of a batch is using, such as
/// those for fades, are then never brought into the cache.
pub(crate) type Word = [u64; BATCH];

/// The node states of a crowd: for each batch, so many [`Word`]s.
pub(crate) struct Memory {
    pub(super) per_slot: usize,
    pub(super) words: Vec<Word>,
}

impl Memory {
    pub(super) fn new() -> Self {
        Self { per_slot: 1, words: Vec::new() }
    }

    /// Gives each instance at least this many words.
    pub(super) fn widen(&mut self, per_slot: usize) {
        if per_slot > self.per_slot {
            let spare = std::iter::repeat_n([0; BATCH], per_slot - self.per_slot);
            let batches = self.words.chunks(self.per_slot);
            let words = batches.flat_map(|batch| batch.iter().copied().chain(spare.clone()));
            *self = Self { per_slot, words: words.collect() };
        }
    }

    /// How many words a crowd of so many slots has.
    pub(super) fn len_for(&self, slots: usize) -> usize {
        slots.div_ceil(BATCH) * self.per_slot
    }

    pub(super) fn resize(&mut self, slots: usize) {
        self.words.resize(self.len_for(slots), [0; BATCH]);
    }

    /// Puts every node of a slot in its initial state, which is all zeros.
    pub(super) fn clear(&mut self, slot: usize) {
        self.batch_mut(slot).iter_mut().for_each(|word| word[slot % BATCH] = 0);
    }

    /// The words of the batch that a slot is in.
    #[inline]
    pub(super) fn batch(&self, slot: usize) -> &[Word] {
        &self.words[batch_words(slot, self.per_slot)]
    }

    pub(super) fn batch_mut(&mut self, slot: usize) -> &mut [Word] {
        &mut self.words[batch_words(slot, self.per_slot)]
    }
}

/// Where the words of a slot's batch are.
#[inline]
pub(super) fn batch_words(slot: usize, per_slot: usize) -> Range<usize> {
    slot / BATCH * per_slot..(slot / BATCH + 1) * per_slot
}

/// A node, and where one instance has its state. A state that fades into itself has two.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub(crate) struct Address {
    pub(super) node: u16,
    /// The first word of the node's block.
    pub(super) word: u32,
}

/// A variable of a node: a `T` that each instance keeps in the node's block.
#[derive(Clone, Copy)]
pub(crate) struct Var<T> {
    offset: u32,
    value: PhantomData<T>,
}

impl<T> Var<T> {
    pub(super) const WORDS: u32 = {
        assert!(size_of::<T>().is_multiple_of(size_of::<u64>()));
        (size_of::<T>() / size_of::<u64>()) as u32
    };

    pub(super) const fn at(offset: u32) -> Self {
        Self { offset, value: PhantomData }
    }

    #[inline(always)]
    fn words(&self, block: Address) -> Range<usize> {
        let first = (block.word + self.offset) as usize;
        first..first + Self::WORDS as usize
    }
}

/// A shared or an exclusive borrow of a batch's words.
pub(crate) trait Words: Deref<Target = [Word]> {}

impl<W: Deref<Target = [Word]>> Words for W {}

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
        self.slot = self.slot / BATCH * BATCH + lane;
    }

    #[inline(always)]
    pub(super) fn get<T: Pod>(&self, at: Address, var: Var<T>) -> T {
        let mut value = T::zeroed();
        let parts = bytemuck::bytes_of_mut(&mut value).as_chunks_mut().0;
        for (part, word) in std::iter::zip(&mut *parts, &self.words[var.words(at)]) {
            *part = word[self.slot % BATCH].to_ne_bytes();
        }
        value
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

    #[inline(always)]
    pub(super) fn clip_length(&self, clip: u32) -> i64 {
        self.archive.stored_clip(clip).length.units()
    }

    /// The address of the root, a machine or a one-shot. An instance has only one of each.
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

    /// The seed of its random numbers, if its graph draws any.
    pub(super) fn seed(&self) -> Option<u64> {
        self.compiled.needs.seed.then(|| self.get(START, SEED))
    }
}

impl InstanceMut<'_> {
    #[inline(always)]
    pub(super) fn set<T: Pod>(&mut self, at: Address, var: Var<T>, value: T) {
        let parts = bytemuck::bytes_of(&value).as_chunks().0;
        for (part, word) in std::iter::zip(parts, &mut self.words[var.words(at)]) {
            word[self.slot % BATCH] = u64::from_ne_bytes(*part);
        }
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
