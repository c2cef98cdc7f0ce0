//! How many events a crowd may have, and how instances share that room when it is short.

use super::EventSettings;
use crate::batch::BATCH;

/// The most keys that one instance fires in one step. A step of hours would otherwise fill memory.
pub(crate) const MAX_PER_STEP: usize = 1024;
/// The default queue limit of a small crowd.
pub(super) const DEFAULT_LIMIT: usize = 1 << 20;
/// What the default queue limit grows by for each slot, in a large crowd.
const PER_SLOT: usize = MAX_PER_STEP / BATCH;

fn default_limit(slots: usize) -> usize {
    DEFAULT_LIMIT.max(slots.saturating_mul(PER_SLOT))
}

impl EventSettings {
    /// The most events that may wait in a crowd of so many slots.
    #[inline]
    pub(super) fn limit(&self, slots: usize) -> usize {
        if self.queue_limit == DEFAULT_LIMIT { default_limit(slots) } else { self.queue_limit }
    }

    /// The higher limit up to which the ends of clips and actions are still queued. Only a game that
    /// takes no events reaches it, and its queue must not grow for ever.
    pub(super) fn limit_with_ends(&self, slots: usize) -> usize {
        self.limit(slots).saturating_add(default_limit(slots))
    }

    /// The most keys that one step gathers. A low limit still lets any one instance fire its most.
    pub(crate) fn keys_per_step(&self, slots: usize) -> usize {
        self.limit(slots).max(slots.div_ceil(BATCH).saturating_mul(MAX_PER_STEP))
    }

    /// The most keys that one batch gathers. Batches are the same on any number of threads, as jobs are not.
    pub(crate) fn keys_per_batch(&self, slots: usize) -> usize {
        self.keys_per_step(slots) / slots.div_ceil(BATCH).max(1)
    }
}

/// Room that instances draw on in turn. Each may take all that is left, but for half a fair share
/// for each of those to come. So one busy instance loses nothing, and none is silenced by the others.
pub(crate) struct Quota {
    left: usize,
    /// The least that each claimant gets.
    share: usize,
    waiting: usize,
}

impl Quota {
    #[inline]
    pub(crate) fn new(room: usize, claimants: usize) -> Self {
        Self { left: room, share: (room / claimants.max(1)).div_ceil(2), waiting: claimants }
    }

    /// Begins the turn of so many claimants together. Returns how much they may take.
    #[inline]
    pub(crate) fn turn(&mut self, claimants: usize) -> usize {
        self.waiting = self.waiting.saturating_sub(claimants);
        self.left.saturating_sub(self.share * self.waiting).max(self.share)
    }

    #[inline]
    pub(crate) fn spend(&mut self, taken: usize) {
        self.left = self.left.saturating_sub(taken);
    }
}

/// The room that a crowd's lists of events may keep from one step to the next.
#[derive(Clone, Copy)]
pub(crate) struct Capacity {
    /// The capacity that each list is given from the start.
    pub(crate) usual: usize,
    /// The most events of a step that is not unusual.
    pub(crate) ordinary: usize,
}

impl Capacity {
    pub(crate) fn new(usual: usize, slots: usize) -> Self {
        Self { usual, ordinary: usual.max(slots.saturating_mul(PER_SLOT / 2)).max(1 << 15) }
    }

    /// Whether a list has grown by more than ordinary steps would have made it.
    pub(crate) fn is_exceeded_by(self, capacity: usize) -> bool {
        capacity / 2 > self.ordinary
    }

    /// Gives back what an unusual step made a list take.
    pub(crate) fn trim<T>(self, list: &mut Vec<T>) {
        if self.is_exceeded_by(list.capacity()) {
            list.shrink_to(self.usual);
        }
    }
}
