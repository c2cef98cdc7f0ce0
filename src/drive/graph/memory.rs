//! What instances remember of their graphs, and a view of one instance to work on it through.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use throng_formats::graphs::{self, Op, Operand, State, Transition};

use super::Graph;
use super::parameters::Inputs;
use super::program::{Place, Program};
use crate::archive::Archive;
use crate::jobs::BATCH;

/// One word of memory for each instance of a batch. Words that no instance of a batch is using,
/// such as those for fades, are then never brought into the cache.
pub(super) type Words = [u64; BATCH];

/// The memory of a crowd: for each batch, so many [`Words`].
pub(super) struct Memory {
    pub(super) per_slot: usize,
    pub(super) words: Vec<Words>,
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

    /// Zeroes a slot, which may be one past the last.
    pub(super) fn clear(&mut self, slot: usize) {
        let batch = self.batch_of(slot);
        self.words.resize(self.words.len().max(batch.end), [0; BATCH]);
        self.words[batch].iter_mut().for_each(|words| words[slot % BATCH] = 0);
    }

    pub(super) fn batch_of(&self, slot: usize) -> Range<usize> {
        slot / BATCH * self.per_slot..(slot / BATCH + 1) * self.per_slot
    }
}

/// One use of a node by an instance.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub(crate) struct Site {
    pub(super) node: u16,
    /// The first word of its block.
    pub(super) at: u32,
}

/// One instance of a batch, with its graph. `W` borrows the batch's memory.
pub(crate) struct Actor<'a, W> {
    pub(super) archive: &'a Archive,
    pub(super) graph: &'a graphs::Graph,
    pub(super) program: &'a Program,
    pub(super) graph_index: u16,
    pub(super) inputs: Inputs<'a>,
    pub(super) words: W,
    pub(super) slot: usize,
}

/// An actor whose memory can be changed.
pub(crate) type ActorMut<'a> = Actor<'a, &'a mut [Words]>;

/// The memory of a batch, borrowed one way or the other.
pub(crate) trait Batch: Deref<Target = [Words]> {}

impl<W: Deref<Target = [Words]>> Batch for W {}

impl<'a, W: Batch> Actor<'a, W> {
    pub(super) fn new(graph: &'a Graph, inputs: Inputs<'a>, words: W, slot: usize) -> Self {
        let (archive, program, graph_index) = (&graph.archive, graph.program(), graph.index);
        Self { archive, graph: graph.stored(), program, graph_index, inputs, words, slot }
    }

    /// Turns to another instance of the same batch and graph.
    #[inline(always)]
    pub(super) fn turn_to(&mut self, lane: usize) {
        self.slot = self.slot / BATCH * BATCH + lane;
    }

    #[inline(always)]
    pub(super) fn load<T: Pod>(&self, at: u32) -> T {
        let mut record = T::zeroed();
        let parts = bytemuck::bytes_of_mut(&mut record).as_chunks_mut().0;
        for (part, words) in std::iter::zip(&mut *parts, &self.words[span_of::<T>(at)]) {
            *part = words[self.slot % BATCH].to_ne_bytes();
        }
        record
    }

    /// What a node last [latched](Actor::latch), if it has.
    #[inline(always)]
    pub(super) fn latched_at(&self, at: u32) -> Option<[f32; 2]> {
        Some(self.load::<u64>(at)).filter(|&word| word != 0).map(|word| bytemuck::cast(!word))
    }

    #[inline(always)]
    pub(super) fn op(&self, node: u16) -> &'a Op {
        &self.graph.nodes[usize::from(node)].op
    }

    #[inline(always)]
    pub(super) fn place(&self, node: u16) -> &'a Place {
        &self.program.places[usize::from(node)]
    }

    #[inline(always)]
    pub(super) fn state(&self, state: u16) -> &'a State {
        &self.graph.states[usize::from(state)]
    }

    #[inline(always)]
    pub(super) fn transition(&self, transition: u16) -> &'a Transition {
        &self.graph.transitions[usize::from(transition)]
    }

    #[inline(always)]
    pub(super) fn length(&self, clip: u32) -> i64 {
        self.archive.stored_clip(clip).length.units()
    }

    /// The root, or a node with logic in it. These are always in the same place.
    pub(crate) fn site_of(&self, node: u16) -> Site {
        Site { node, at: self.place(node).address }
    }

    /// An input of anything but a machine.
    #[inline(always)]
    pub(super) fn input(&self, parent: Site, node: u16) -> Site {
        Site { node, at: parent.at + self.place(node).offset.unwrap_or(0) }
    }

    #[inline(always)]
    pub(super) fn number(&self, operand: Operand) -> f32 {
        match operand {
            Operand::Constant(number) => number,
            Operand::Parameter(parameter, component) => {
                self.inputs.number(self.column(parameter), component, self.slot)
            }
        }
    }

    #[inline(always)]
    pub(super) fn column(&self, parameter: u16) -> u32 {
        self.program.parameters[usize::from(parameter)]
    }
}

impl<W: Batch + DerefMut> Actor<'_, W> {
    #[inline(always)]
    pub(super) fn store<T: Pod>(&mut self, at: u32, record: T) {
        let parts = bytemuck::bytes_of(&record).as_chunks().0;
        for (part, words) in std::iter::zip(parts, &mut self.words[span_of::<T>(at)]) {
            words[self.slot % BATCH] = u64::from_ne_bytes(*part);
        }
    }

    pub(super) fn zero(&mut self, at: u32, words: u32) {
        (at..at + words).for_each(|at| self.store(at, 0_u64));
    }

    pub(super) fn copy(&mut self, from: u32, to: u32, words: u32) {
        (0..words).for_each(|word| self.store(to + word, self.load::<u64>(from + word)));
    }

    /// What a node weighs its inputs by: these numbers, which it then remembers at `at`, or while
    /// it is `held` those that it remembers. The game may have changed them since the step.
    #[inline(always)]
    pub(super) fn latch(&mut self, at: u32, numbers: [f32; 2], held: bool) -> [f32; 2] {
        // Inverted, so that a word of zeros stands for no number.
        if !held {
            self.store(at, !bytemuck::cast::<_, u64>(numbers));
            return numbers;
        }
        self.latched_at(at).unwrap_or(numbers)
    }
}

/// How many words a record takes.
pub(super) const fn words_of<T>() -> u32 {
    assert!(size_of::<T>().is_multiple_of(size_of::<u64>()));
    (size_of::<T>() / size_of::<u64>()) as u32
}

#[inline(always)]
fn span_of<T>(at: u32) -> Range<usize> {
    at as usize..at as usize + const { words_of::<T>() } as usize
}

/// An index or none, as zero is in memory.
#[derive(Clone, Copy, PartialEq, Eq, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub(super) struct Maybe(u16);

impl Maybe {
    pub(super) const NONE: Self = Self(0);

    #[inline(always)]
    pub(super) fn new(index: Option<u16>) -> Self {
        Self(index.map_or(0, |index| index + 1))
    }

    #[inline(always)]
    pub(super) fn get(self) -> Option<u16> {
        self.0.checked_sub(1)
    }
}
