//! How a [`PoseMemory`](crate::PoseMemory), which the game owns, learns that a palette is outdated.

use std::ops::Range;

/// For each slot, how many times its pose has started afresh. It is empty until a memory is used.
#[derive(Default)]
pub(super) struct Restarts(Vec<u32>);

impl Restarts {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }

    /// The counts, for at least so many slots.
    pub(super) fn counts(&mut self, slots: usize) -> &[u32] {
        self.0.resize(slots.max(self.0.len()), 0);
        &self.0
    }

    pub(super) fn count(&mut self, slot: usize) {
        self.count_all(slot..slot + 1);
    }

    pub(super) fn count_all(&mut self, slots: Range<usize>) {
        let known = self.0.iter_mut().take(slots.end).skip(slots.start);
        known.for_each(|count| *count = count.wrapping_add(1));
    }

    /// Takes back a slot's last restart, which no memory may have seen.
    pub(super) fn undo(&mut self, slot: usize) {
        if let Some(count) = self.0.get_mut(slot) {
            *count = count.wrapping_sub(1);
        }
    }
}
