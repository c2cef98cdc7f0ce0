//! Where instances keep the state of their nodes.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::{Pod, Zeroable};

use crate::batch::{BATCH, PerLane, filter, for_each, has, map};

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

    /// The variable in a node's `block`, among a batch's `words`.
    #[inline(always)]
    pub(super) fn lanes(self, block: Address, words: &[Word]) -> VarLanes<T, &[Word]> {
        VarLanes { words: &words[self.words(block)], value: PhantomData }
    }

    #[inline(always)]
    pub(super) fn lanes_mut(self, block: Address, words: &mut [Word]) -> VarLanes<T, &mut [Word]> {
        VarLanes { words: &mut words[self.words(block)], value: PhantomData }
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
