//! Where instances keep the state of their nodes, and a view of one instance to reach it through.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};
use throng_formats::graphs::{self, Operand, Transition};

use super::Graph;
use super::compile::{CompiledGraph, NodeLayout};
use super::nodes::AnyNode;
use super::parameters::ParameterValues;
use crate::archive::Archive;
use crate::batch::{BATCH, PerLane, filter, for_each, has, map};
use crate::simd::prefetch_beyond;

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

/// One variable, in every lane of a batch.
pub(crate) struct VarLanes<T, W> {
    words: W,
    value: PhantomData<T>,
}

impl<T: Pod, W: Words> VarLanes<T, W> {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> T {
        let mut value = T::zeroed();
        let parts = bytemuck::bytes_of_mut(&mut value).as_chunks_mut().0;
        for (part, word) in std::iter::zip(parts, &self.words[..Var::<T>::WORDS as usize]) {
            *part = word[lane].to_ne_bytes();
        }
        value
    }

    /// What `value` makes of it, in each of some `lanes`.
    #[inline(always)]
    pub(super) fn map<U: Zeroable>(&self, lanes: u64, value: impl Fn(T) -> U) -> PerLane<U> {
        map(lanes, |lane| value(self.get(lane)))
    }

    /// Those of some `lanes` in which it passes a `test`.
    #[inline(always)]
    pub(super) fn filter(&self, lanes: u64, test: impl Fn(T) -> bool) -> u64 {
        filter(lanes, |lane| test(self.get(lane)))
    }
}

impl<T: Pod> VarLanes<T, &mut [Word]> {
    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, value: T) {
        let parts = bytemuck::bytes_of(&value).as_chunks().0;
        for (part, word) in std::iter::zip(parts, &mut self.words[..Var::<T>::WORDS as usize]) {
            word[lane] = u64::from_ne_bytes(*part);
        }
    }

    /// In some `lanes`, replaces it by what `change` makes of the lane and of it, where `change` also
    /// says so. Returns the lanes in which it did.
    #[inline(always)]
    pub(super) fn update(&mut self, lanes: u64, change: impl Fn(usize, T) -> (T, bool)) -> u64 {
        let (words, mut changed) = (&mut self.words[..Var::<T>::WORDS as usize], 0);
        for_each(
            lanes,
            #[inline(always)]
            |lane| {
                let (new, is_wanted) =
                    change(lane, VarLanes { words: &*words, value: self.value }.get(lane));
                let is_changed = is_wanted & has(lanes, lane);
                for (part, word) in
                    std::iter::zip(bytemuck::bytes_of(&new).as_chunks().0, &mut *words)
                {
                    word[lane] =
                        select_unpredictable(is_changed, u64::from_ne_bytes(*part), word[lane]);
                }
                changed |= u64::from(is_changed) << lane;
            },
        );
        changed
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
        self.slot = self.first_slot() + lane;
    }

    #[inline(always)]
    pub(super) fn get<T: Pod>(&self, at: Address, var: Var<T>) -> T {
        self.lanes(at, var).get(self.slot % BATCH)
    }

    /// A variable of all the instances of the batch.
    #[inline(always)]
    pub(super) fn lanes<T>(&self, at: Address, var: Var<T>) -> VarLanes<T, &[Word]> {
        VarLanes { words: &self.words[var.words(at)], value: PhantomData }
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
        VarLanes { words: &mut self.words[var.words(at)], value: PhantomData }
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
