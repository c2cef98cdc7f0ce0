//! Which slots have instances, kept so that walking them costs only their batches.

use std::ops::Range;

use crate::batch::{BATCH, each};
use crate::reserve::{Reserved, reserve};

/// A set of batches, by index.
#[derive(Clone, Debug, Default)]
pub(crate) struct BatchSet(pub(crate) Vec<u64>);

impl BatchSet {
    pub(crate) fn reserve(&mut self, batches: usize) -> Reserved {
        reserve(&mut self.0, batches.div_ceil(64))
    }

    pub(crate) fn resize(&mut self, batches: usize) {
        self.0.resize(batches.div_ceil(64), 0);
    }

    pub(crate) fn contains(&self, batch: usize) -> bool {
        self.0.get(batch / 64).is_some_and(|word| word >> (batch % 64) & 1 != 0)
    }

    pub(crate) fn set(&mut self, batch: usize, is_member: bool) {
        let (word, bit) = (&mut self.0[batch / 64], batch % 64);
        *word = *word & !(1 << bit) | u64::from(is_member) << bit;
    }

    /// The members from `first` up.
    #[inline]
    pub(crate) fn iter_from(&self, first: usize) -> impl Iterator<Item = usize> + Clone {
        let words = self.0.iter().enumerate().skip(first / 64);
        let all = words.flat_map(|(index, &word)| each(word).map(move |bit| index * 64 + bit));
        all.skip_while(move |&batch| batch < first)
    }

    fn last(&self) -> Option<usize> {
        let index = self.0.iter().rposition(|&word| word != 0)?;
        Some(index * 64 + self.0[index].ilog2() as usize)
    }
}

/// A set of slots.
#[derive(Default)]
pub(crate) struct Occupancy {
    /// For each batch, a bit for each slot.
    lanes: Vec<u64>,
    /// The batches that have any.
    batches: BatchSet,
    slot_count: usize,
}

impl Occupancy {
    /// How many slots there are, taken or not.
    #[inline]
    pub(crate) fn slot_count(&self) -> usize {
        self.slot_count
    }

    pub(crate) fn reserve(&mut self, slots: usize) -> Reserved {
        self.batches.reserve(slots.div_ceil(BATCH))?;
        reserve(&mut self.lanes, slots.div_ceil(BATCH))
    }

    /// Any slots that this takes away must be vacant.
    pub(crate) fn resize(&mut self, slots: usize) {
        self.slot_count = slots;
        self.lanes.resize(slots.div_ceil(BATCH), 0);
        self.batches.resize(slots.div_ceil(BATCH));
    }

    #[inline]
    pub(crate) fn contains(&self, slot: usize) -> bool {
        self.lanes(slot) >> (slot % BATCH) & 1 != 0
    }

    /// A bit for each member of the batch that a slot is in.
    #[inline]
    pub(crate) fn lanes(&self, slot: usize) -> u64 {
        self.lanes.get(slot / BATCH).copied().unwrap_or(0)
    }

    pub(crate) fn set_lanes(&mut self, slot: usize, lanes: u64) {
        self.lanes[slot / BATCH] = lanes;
        self.batches.set(slot / BATCH, lanes != 0);
    }

    pub(crate) fn set(&mut self, slot: usize, is_member: bool) {
        let others = self.lanes(slot) & !(1 << (slot % BATCH));
        self.set_lanes(slot, others | u64::from(is_member) << (slot % BATCH));
    }

    pub(crate) fn clear(&mut self) {
        self.batches.iter_from(0).for_each(|batch| self.lanes[batch] = 0);
        self.batches.0.fill(0);
    }

    pub(crate) fn batch_set(&self) -> &BatchSet {
        &self.batches
    }

    /// The slots of the batch that starts at `first_slot`, taken or not.
    #[inline]
    pub(crate) fn batch(&self, first_slot: usize) -> Range<usize> {
        first_slot..self.slot_count.min(first_slot + BATCH)
    }

    /// The first slot of each batch that has a member.
    pub(crate) fn batches(&self) -> impl Iterator<Item = usize> + Clone {
        self.batches_in(0..self.slot_count)
    }

    /// As [`batches`](Self::batches), among some slots that begin a batch.
    #[inline]
    pub(crate) fn batches_in(&self, slots: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let firsts = self.batches.iter_from(slots.start / BATCH).map(|batch| batch * BATCH);
        firsts.take_while(move |&first| first < slots.end)
    }

    /// The slots of those batches, with neighbours joined.
    pub(crate) fn runs(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        let mut batches = self.batches().peekable();
        std::iter::from_fn(move || {
            let mut run = self.batch(batches.next()?);
            while let Some(next) = batches.next_if_eq(&run.end) {
                run.end = self.batch(next).end;
            }
            Some(run)
        })
    }

    /// Where the last of those batches ends.
    pub(crate) fn end(&self) -> usize {
        self.batches.last().map_or(0, |last| self.batch(last * BATCH).end)
    }

    /// The members, in rising order.
    pub(crate) fn slots(&self) -> impl Iterator<Item = usize> + Clone {
        self.batches().flat_map(|first| each(self.lanes(first)).map(move |lane| first + lane))
    }
}
