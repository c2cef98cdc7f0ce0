//! Inertialization: after a cut, the pose carries on as it was moving and settles into the new one.
//!
//! What shows is the new pose plus an *offset*, which starts as the difference in position and in
//! velocity between the old pose and the new, and follows a cubic to nothing. A second cut takes its
//! offset from what is showing, so it does not pop either. Only poses depend on any of this.
//!
//! An instance pays for as much as it uses:
//!
//! | While it is | It has | A pass |
//! |-|-|-|
//! | Not shown | Nothing | |
//! | Shown | A [`history`]: the samples of its last two frames | Copies its samples |
//! | Cut | A [`decay`]: an offset and a rate for each channel | Blends those frames again, to [`capture`] the offset |
//! | Settling | The same | Adds the offset to the channels that it decodes |
//!
//! The calling thread hands out and takes back all memory, so jobs neither lock nor allocate.

mod buffers;
mod capture;
mod decay;
mod history;

use throng_formats::Time;

use self::buffers::Buffers;
pub(crate) use self::capture::CaptureJob;
use self::decay::Decay;
pub(super) use self::decay::Offset;
pub(crate) use self::history::Cut;
use self::history::History;
use crate::archive::Archive;
use crate::batch::{BATCH, each};
use crate::occupancy::Occupancy;
use crate::plan::{Listing, ListingSize};
use crate::pool::{Pool, PoolShare};
use crate::selection::SortedSelection;
use crate::simd::Line;

/// The inertialization state of a crowd.
pub(crate) struct Inertia {
    histories: Pool<History>,
    /// Only an instance that has a history has a decay.
    decays: Pool<Decay>,
    /// Every history has room for the largest frame that any has had to record.
    frame_buffers: Buffers<u32>,
    decay_buffers: Buffers<Line>,
}

impl Inertia {
    pub(crate) fn new(archive: &Archive) -> Self {
        Self {
            histories: Pool::default(),
            decays: Pool::default(),
            frame_buffers: Buffers::new(0),
            decay_buffers: Buffers::new(Decay::buffer_len(archive.skeleton())),
        }
    }

    /// All the memory that it holds.
    pub(crate) fn bytes(&self) -> usize {
        let buffers = self.frame_buffers.bytes() + self.decay_buffers.bytes();
        self.histories.bytes() + self.decays.bytes() + buffers
    }

    /// Makes room for so many `instances` to be shown and to settle at once, whatever they play.
    pub(crate) fn reserve(
        &mut self,
        instances: usize,
        archive: &Archive,
        size: ListingSize,
        occupancy: &Occupancy,
    ) {
        self.grow_histories(History::largest_buffer_len(archive, size), occupancy);
        self.histories.reserve(instances, occupancy.slot_count());
        self.decays.reserve(instances, occupancy.slot_count());
        self.frame_buffers.reserve(instances);
        self.decay_buffers.reserve(instances);
    }

    /// Gives a history to each selected instance that has none.
    pub(crate) fn admit(&mut self, selected: &SortedSelection, slot_count: usize) {
        for batch in selected.batches() {
            for lane in each(batch.lanes & !self.histories.lanes(batch.first_slot)) {
                let history = self.histories.entry(batch.first_slot + lane, slot_count);
                *history = History::new(self.frame_buffers.take());
            }
        }
    }

    /// Gives every history, now and in future, a buffer of at least `len` words.
    pub(crate) fn grow_histories(&mut self, len: usize, occupancy: &Occupancy) {
        if len <= self.frame_buffers.buffer_len() {
            return;
        }
        self.frame_buffers.lengthen(len);
        let mut histories = self.histories.share();
        for first_slot in occupancy.batches() {
            histories.batch_mut(first_slot, u64::MAX).for_each(|(_, history)| history.grow(len));
        }
    }

    /// The cut that an instance has made since it was last shown.
    pub(crate) fn pending_cut(&self, slot: usize) -> Option<Cut> {
        self.histories.get(slot)?.pending_cut()
    }

    /// Whether an instance has been shown lately.
    pub(crate) fn has_history(&self, slot: usize) -> bool {
        self.histories.get(slot).is_some()
    }

    /// Notes a cut that has been made.
    pub(crate) fn note_cut(&mut self, slot: usize, cut: Cut) {
        if let Some(history) = self.histories.get_mut(slot) {
            history.note_cut(cut);
        }
    }

    /// Notes a cut that may be made at any time up to the end of the next step.
    pub(crate) fn expect_cut(&mut self, slot: usize, cut: Cut) {
        if let Some(history) = self.histories.get_mut(slot) {
            history.expect_cut(cut);
        }
    }

    /// Gives a decay to an instance whose pending cut is inertialized, unless it has one.
    pub(crate) fn provide_decay(&mut self, slot: usize, slot_count: usize) {
        let is_needed = matches!(self.pending_cut(slot), Some(Cut::Inertialized(_)));
        if is_needed && self.decays.get(slot).is_none() {
            *self.decays.entry(slot, slot_count) = Decay::new(self.decay_buffers.take());
        }
    }

    /// Moves each history on by the time that `elapsed` for its slot in a step. Takes back the
    /// decays that have settled, and all that the instances no longer shown have.
    pub(crate) fn advance(&mut self, occupancy: &Occupancy, elapsed: impl Fn(usize) -> Time) {
        if self.histories.is_empty() {
            return;
        }
        for first_slot in occupancy.batches() {
            let mut stale = 0;
            for (lane, history) in self.histories.share().batch_mut(first_slot, u64::MAX) {
                history.advance(elapsed(first_slot + lane));
                stale |= u64::from(history.is_stale()) << lane;
            }
            each(stale).for_each(|lane| self.forget(first_slot + lane));
            for slot in each(self.decays.lanes(first_slot)).map(|lane| first_slot + lane) {
                let both = self.decays.get(slot).zip(self.histories.get(slot));
                if both.is_some_and(|(decay, history)| decay.is_spent(history)) {
                    self.release_decay(slot);
                }
            }
        }
    }

    /// Takes back all that a slot has.
    pub(crate) fn forget(&mut self, slot: usize) {
        self.release_decay(slot);
        if let Some(history) = self.histories.get_mut(slot) {
            self.frame_buffers.give_back(history.take_buffer());
            self.histories.remove(slot);
        }
    }

    /// Takes back all that any slot has, occupied or not.
    pub(crate) fn forget_all(&mut self) {
        let mut first_slot = 0;
        while !self.histories.is_empty() {
            each(self.histories.lanes(first_slot)).for_each(|lane| self.forget(first_slot + lane));
            first_slot += BATCH;
        }
    }

    /// All the slots, to be split among jobs.
    pub(crate) fn share(&mut self) -> InertiaShare<'_> {
        InertiaShare {
            histories: self.histories.share(),
            decays: self.decays.share(),
            needed_buffer_len: 0,
        }
    }

    fn release_decay(&mut self, slot: usize) {
        if let Some(decay) = self.decays.get_mut(slot) {
            self.decay_buffers.give_back(decay.take_buffer());
            self.decays.remove(slot);
        }
    }
}

/// The histories and decays that one job may change.
pub(crate) struct InertiaShare<'a> {
    histories: PoolShare<'a, History>,
    decays: PoolShare<'a, Decay>,
    needed_buffer_len: usize,
}

impl InertiaShare<'_> {
    pub(crate) fn split_before(&mut self, slot: usize) -> Self {
        let (histories, decays) =
            (self.histories.split_before(slot), self.decays.split_before(slot));
        Self { histories, decays, needed_buffer_len: 0 }
    }

    /// Records the samples that some `lanes` of a batch are showing.
    pub(crate) fn record(
        &mut self,
        archive: &Archive,
        first_slot: usize,
        lanes: u64,
        listing: &Listing,
    ) {
        let classes = archive.contents().filters.classes();
        for (lane, history) in self.histories.batch_mut(first_slot, lanes) {
            if let Err(needed) = history.record(listing, lane, classes) {
                self.needed_buffer_len = self.needed_buffer_len.max(needed);
            }
        }
    }

    /// The buffer length that would have held every frame that did not fit, or zero if all did.
    /// Those frames must be recorded again, once the histories have [grown](Inertia::grow_histories).
    pub(crate) fn needed_buffer_len(&self) -> usize {
        self.needed_buffer_len
    }

    /// Those of some `lanes` of a batch that have an [`offset`](Self::offset).
    pub(crate) fn settling(&mut self, first_slot: usize, lanes: u64) -> u64 {
        let decays = self.decays.batch_mut(first_slot, lanes);
        decays.map(|(lane, decay)| u64::from(decay.basis.is_some()) << lane).sum()
    }

    /// What a lane shows on top of its samples, once the pass's [`CaptureJob`] has run.
    pub(super) fn offset(&mut self, first_slot: usize, lane: usize) -> Option<Offset<'_>> {
        self.decays.batch_mut(first_slot, 1 << lane).next()?.1.present_offset()
    }
}
