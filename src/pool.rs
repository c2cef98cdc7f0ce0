//! State that only some instances need at a time.

use crate::batch::{BATCH, each};
use crate::ids::Instance;
use crate::jobs::Share;
use crate::occupancy::Occupancy;
use crate::save::Scope;

/// A `T` for each of a few slots. Until one is asked for it holds nothing, and from then on a
/// pointer for each slot. Items are recycled, so it allocates only to hold more than it ever has.
pub(crate) struct Pool<T> {
    items: Vec<Option<Box<T>>>,
    owners: Occupancy,
    len: usize,
    spare: Vec<Box<T>>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), owners: Occupancy::default(), len: 0, spare: Vec::new() }
    }
}

impl<T: Clone + Default> Pool<T> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// All the memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&*self.items) + self.capacity() * size_of::<T>()
    }

    pub(crate) fn capacity(&self) -> usize {
        self.len + self.spare.len()
    }

    pub(crate) fn get(&self, slot: usize) -> Option<&T> {
        self.items.get(slot)?.as_deref()
    }

    pub(crate) fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.items.get_mut(slot)?.as_deref_mut()
    }

    /// A slot's item, which starts as the default. The crowd has so many `slots`.
    pub(crate) fn entry(&mut self, slot: usize, slots: usize) -> &mut T {
        if self.items.len() <= slot {
            self.add_slots(slots);
        }
        if self.items[slot].is_none() {
            if self.spare.is_empty() {
                self.reserve(4.max(self.len + self.len / 2), slots);
            }
            self.items[slot] = self.spare.pop();
            self.owners.set(slot, true);
            self.len += 1;
        }
        self.items[slot].get_or_insert_default()
    }

    /// Makes room for so many items at once, in a crowd of so many `slots`.
    pub(crate) fn reserve(&mut self, items: usize, slots: usize) {
        if self.items.len() < slots {
            self.add_slots(slots);
        }
        self.spare.reserve(items.saturating_sub(self.spare.len()));
        self.spare.resize_with(self.spare.len().max(items.saturating_sub(self.len)), Box::default);
    }

    pub(crate) fn remove(&mut self, slot: usize) {
        if let Some(mut item) = self.items.get_mut(slot).and_then(Option::take) {
            *item = T::default();
            self.spare.push(item);
            self.owners.set(slot, false);
            self.len -= 1;
        }
    }

    /// Removes the items that `keep` turns down.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize, &T) -> bool) {
        let mut start = 0;
        while !self.is_empty() {
            let Some(first) = self.owners.batches_in(start..self.items.len()).next() else {
                return;
            };
            for slot in each(self.owners.lanes(first)).map(|lane| first + lane) {
                if !self.get(slot).is_some_and(|item| keep(slot, item)) {
                    self.remove(slot);
                }
            }
            start = first + BATCH;
        }
    }

    /// The first slot that has an item, from this one on.
    pub(crate) fn next_from(&self, slot: usize) -> Option<usize> {
        let batches = self.owners.batches_in(slot / BATCH * BATCH..self.items.len().max(slot));
        batches
            .flat_map(|first| each(self.owners.lanes(first)).map(move |lane| first + lane))
            .find(|&it| it >= slot)
    }

    /// Removes the items of the slots that are about to be read.
    pub(crate) fn clear_scope(&mut self, scope: Scope<'_>) {
        match scope.only {
            Some(only) => self.remove(only.slot()),
            None => self.retain(|_, _| false),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        self.owners.slots().take(self.len).filter_map(|slot| self.get(slot))
    }

    /// The items of the slots that are being written.
    pub(crate) fn in_scope(&self, scope: Scope<'_>) -> impl Iterator<Item = (usize, &T)> {
        let all = self.owners.slots().take(if scope.is_whole() { self.len } else { 0 });
        all.chain(scope.only.map(Instance::slot)).filter_map(|slot| Some((slot, self.get(slot)?)))
    }

    /// The items of some `lanes` of a batch, each with its lane.
    #[inline]
    pub(crate) fn batch(&self, first_slot: usize, lanes: u64) -> impl Iterator<Item = (usize, &T)> {
        each(lanes & self.lanes(first_slot))
            .filter_map(move |lane| Some((lane, self.get(first_slot + lane)?)))
    }

    /// A bit for each slot of a batch that has an item.
    #[inline]
    pub(crate) fn lanes(&self, first_slot: usize) -> u64 {
        self.owners.lanes(first_slot)
    }

    /// All the slots, to be split among jobs.
    pub(crate) fn share(&mut self) -> PoolShare<'_, T> {
        PoolShare { items: Share::new(&mut self.items), owners: &self.owners }
    }

    fn add_slots(&mut self, slots: usize) {
        if self.items.is_empty() {
            // The allocator gives zeroed memory without touching it, however large the crowd.
            self.items = vec![None; slots];
        }
        self.items.resize_with(slots, || None);
        self.owners.resize(slots);
    }
}

/// The items that one job may change.
pub(crate) struct PoolShare<'a, T> {
    items: Share<'a, Option<Box<T>>>,
    owners: &'a Occupancy,
}

impl<T> PoolShare<'_, T> {
    pub(crate) fn split_before(&mut self, slot: usize) -> Self {
        Self { items: self.items.split_before(slot), owners: self.owners }
    }

    /// A bit for each slot of a batch that has an item.
    #[inline]
    pub(crate) fn lanes(&self, first_slot: usize) -> u64 {
        self.owners.lanes(first_slot)
    }

    pub(crate) fn get_mut(&mut self, slot: usize) -> Option<&mut T> {
        self.items.tail_mut(slot).first_mut()?.as_deref_mut()
    }

    /// The items of some `lanes` of a batch, each with its lane.
    #[inline]
    pub(crate) fn batch_mut(
        &mut self,
        first_slot: usize,
        lanes: u64,
    ) -> impl Iterator<Item = (usize, &mut T)> {
        let lanes = lanes & self.lanes(first_slot);
        let items = self.items.tail_mut(first_slot).iter_mut().enumerate();
        let wanted = items
            .take(BATCH - lanes.leading_zeros() as usize)
            .filter(move |(lane, _)| lanes >> lane & 1 != 0);
        wanted.filter_map(|(lane, item)| Some((lane, item.as_deref_mut()?)))
    }
}
