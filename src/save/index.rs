//! Finds one instance's entries in a list that all instances share.
//!
//! The waiting events and the new actions are kept in the order they came. Saving or loading one
//! instance must not search them, so the first such call builds an index, which the list then keeps
//! up to date. A crowd that makes no such call never has one.

use std::collections::VecDeque;

use crate::ids::Instance;

/// The positions of a list's entries, linked by instance. The list grows at the back and shrinks at
/// the front, and an entry keeps its position throughout.
///
/// Only the latest instance of each slot is linked, since the earlier ones have been despawned.
#[derive(Default)]
pub(crate) struct InstanceIndex {
    /// The position of the first link.
    front: u64,
    links: VecDeque<Link>,
    /// For each slot.
    chains: Vec<Option<Chain>>,
}

struct Link {
    slot: u32,
    /// How far ahead the instance's next entry is, or zero if there is none.
    gap: u32,
}

/// The positions of an instance's first and last entries.
#[derive(Clone, Copy)]
struct Chain {
    generation: u32,
    first: u64,
    last: u64,
}

impl InstanceIndex {
    /// Makes room for so many entries and slots in all.
    pub(crate) fn reserve(&mut self, entries: usize, slots: usize) {
        self.links.reserve(entries.saturating_sub(self.links.len()));
        self.chains.reserve(slots.saturating_sub(self.chains.len()));
    }

    /// Forgets every entry. The next will have the position `front`.
    pub(crate) fn restart_at(&mut self, front: u64) {
        while !self.links.is_empty() {
            self.pop_front();
        }
        self.front = front;
    }

    /// Adds an entry at the back. An entry with no `owner` only takes up a position.
    pub(crate) fn push(&mut self, owner: Option<Instance>) {
        let position = self.front + self.links.len() as u64;
        self.links.push_back(Link { slot: owner.map_or(0, |owner| owner.slot), gap: 0 });
        let Some(owner @ Instance { generation, .. }) = owner else { return };
        self.chains.resize(self.chains.len().max(owner.slot() + 1), None);
        match &mut self.chains[owner.slot()] {
            Some(chain) if chain.generation > generation => {}
            Some(chain) if chain.generation == generation => {
                self.links[(chain.last - self.front) as usize].gap = (position - chain.last) as u32;
                chain.last = position;
            }
            chain => *chain = Some(Chain { generation, first: position, last: position }),
        }
    }

    /// Forgets the first entry.
    pub(crate) fn pop_front(&mut self) {
        let Some(Link { slot, gap }) = self.links.pop_front() else { return };
        if let Some(chain) = self.chains.get_mut(slot as usize)
            && let Some(old) = chain.filter(|chain| chain.first == self.front)
        {
            *chain = (gap > 0).then_some(Chain { first: old.first + u64::from(gap), ..old });
        }
        self.front += 1;
        if self.links.is_empty() {
            // Back to the start of the ring, or in time it would touch all the room that it has.
            self.links.clear();
        }
    }

    /// The positions of a live instance's entries, in order.
    pub(crate) fn of(&self, instance: Instance) -> impl Iterator<Item = u64> + Clone {
        let chain = self.chains.get(instance.slot()).copied().flatten();
        let chain = chain.filter(|chain| chain.generation == instance.generation);
        std::iter::successors(chain.map(|chain| chain.first), |position| {
            let gap = self.links[(position - self.front) as usize].gap;
            (gap > 0).then_some(position + u64::from(gap))
        })
    }

    /// Leaves a live instance with no entries. They still take up their positions.
    pub(crate) fn unlink(&mut self, instance: Instance) {
        if let Some(chain) = self.chains.get_mut(instance.slot()) {
            *chain = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn instance(slot: u64, generation: u64) -> Instance {
        Instance::from_bits(generation << 32 | slot)
    }

    fn visited(index: &InstanceIndex, instance: Instance) -> Vec<u64> {
        index.of(instance).collect()
    }

    #[test]
    fn a_search_visits_only_the_instances_own_entries() {
        let mut index = InstanceIndex::default();
        index.restart_at(100);
        (0..3000).for_each(|entry| index.push(Some(instance(entry % 1000, 0))));
        index.push(None);
        assert_eq!(visited(&index, instance(7, 0)), [107, 1107, 2107]);

        (0..1008).for_each(|_| index.pop_front());
        assert_eq!(visited(&index, instance(7, 0)), [2107]);
        assert_eq!(visited(&index, instance(8, 0)), [1108, 2108]);

        index.unlink(instance(8, 0));
        index.push(Some(instance(8, 0)));
        (0..1500).for_each(|_| index.pop_front());
        assert_eq!(visited(&index, instance(8, 0)), [3101]);

        index.restart_at(0);
        assert!((0..1000).all(|slot| visited(&index, instance(slot, 0)).is_empty()));
    }

    #[test]
    fn a_search_skips_the_earlier_instances_of_a_slot() {
        let mut index = InstanceIndex::default();
        for generation in [0, 0, 1, 0, 1] {
            index.push(Some(instance(3, generation)));
        }
        index.pop_front();
        assert_eq!(visited(&index, instance(3, 1)), [2, 4]);
        assert!(visited(&index, instance(3, 2)).is_empty());
    }
}
