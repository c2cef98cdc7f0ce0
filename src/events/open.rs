//! The spans and voices that each instance has begun and has yet to end.

use throng_formats::Time;

use super::limits::Capacity;
use crate::archive::Track;
use crate::batch::bits;
use crate::ids::Instance;
use crate::reserve::{Reserved, reserve};

/// An open span, or a playing voice.
#[derive(Clone, Copy)]
pub(super) struct Open {
    pub(super) instance: Instance,
    pub(super) track: Track,
    /// The key that started the voice, or the key at the earlier end of the span.
    pub(super) key: u32,
    /// The number of the event that began it.
    pub(super) id: u64,
    pub(super) weight: f32,
    pub(super) voice: Option<VoiceState>,
}

/// How loud a voice is, and how long it has to go.
#[derive(Clone, Copy)]
pub(super) struct VoiceState {
    pub(super) gain: f32,
    /// The time until the sound ends, or is assumed to.
    pub(super) left: Time,
    /// Whether the sound's length is known. If not, the voice is tracked only for the voice budget,
    /// and plays on when it is stale, until another voice needs the room.
    pub(super) is_timed: bool,
}

impl VoiceState {
    /// How long a sound of unknown length keeps its rank.
    pub(super) const ASSUMED_LENGTH: Time = Time::from_secs(1);

    /// Whether the voice has run its known length.
    pub(super) fn is_over(self) -> bool {
        self.is_timed && self.left <= Time::ZERO
    }

    /// Whether the voice has run the length that was assumed, and so gives way to any other voice.
    pub(super) fn is_stale(self) -> bool {
        !self.is_timed && self.left <= Time::ZERO
    }
}

/// The index of an entry in the pool. It stays valid until the end of the step.
pub(super) type EntryId = u32;

const NO_ENTRY: EntryId = EntryId::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// `None` while the entry is free.
    open: Option<Open>,
    /// The next entry of the same slot.
    next: EntryId,
}

/// A list for each slot, oldest first, threaded through one pool so that an instance with nothing
/// open costs four bytes.
#[derive(Default)]
pub(crate) struct OpenLists {
    firsts: Vec<EntryId>,
    pool: Vec<Entry>,
    free: Vec<EntryId>,
    voice_count: usize,
}

impl OpenLists {
    pub(super) const BYTES_PER_SLOT: usize = size_of::<EntryId>();

    pub(super) fn resize(&mut self, slots: usize) {
        self.firsts.resize(slots, NO_ENTRY);
    }

    pub(super) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.firsts, slots)
    }

    /// Empties every list, and leaves so many slots.
    pub(super) fn clear(&mut self, slots: usize) {
        for open in self.pool.drain(..).filter_map(|entry| entry.open) {
            self.firsts[open.instance.slot()] = NO_ENTRY;
        }
        self.free.clear();
        self.voice_count = 0;
        self.resize(slots);
    }

    pub(super) fn clear_slot(&mut self, slot: usize) {
        while self.remove(self.firsts[slot]).is_some() {}
    }

    pub(super) fn reserve(&mut self, total: usize) {
        self.pool.reserve(total.saturating_sub(self.pool.len()));
        self.free.reserve(total.saturating_sub(self.free.len()));
    }

    /// Packs a pool that is mostly free, so that a pass over it costs only what is open, and gives
    /// back the memory that an unusual step took. Entries move, so no cue may be waiting.
    pub(super) fn trim(&mut self, room: Capacity) {
        if self.free.len() > self.len() {
            self.pack();
        }
        if self.len() <= room.usual {
            room.trim(&mut self.pool);
            room.trim(&mut self.free);
        }
    }

    /// Moves the last entries into the free ones, until none is free.
    fn pack(&mut self) {
        let len = self.len();
        self.free.retain(|&free| (free as usize) < len);
        for from in len..self.pool.len() {
            if let Some(open) = self.pool[from].open
                && let Some(to) = self.free.pop()
            {
                self.pool[to as usize] = self.pool[from];
                *self.link_to(open.instance.slot(), from as EntryId) = to;
            }
        }
        self.pool.truncate(len);
    }

    pub(super) fn voice_count(&self) -> usize {
        self.voice_count
    }

    pub(super) fn len(&self) -> usize {
        self.pool.len() - self.free.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A bit for each slot of a batch that has anything open.
    pub(crate) fn lanes_with_any(&self, first_slot: usize) -> u64 {
        bits(&self.firsts[first_slot..], |&first| first != NO_ENTRY)
    }

    /// A slot's spans and voices, oldest first.
    pub(super) fn of(&self, slot: usize) -> impl Iterator<Item = (EntryId, &Open)> + Clone {
        let entry = |id: EntryId| Some((id, self.pool.get(id as usize)?));
        let entries =
            std::iter::successors(entry(self.firsts[slot]), move |(_, it)| entry(it.next));
        entries.filter_map(|(id, entry)| Some((id, entry.open.as_ref()?)))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Open> {
        self.pool.iter().filter_map(|entry| entry.open.as_ref())
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = (EntryId, &mut Open)> {
        (0..).zip(&mut self.pool).filter_map(|(id, entry)| Some((id, entry.open.as_mut()?)))
    }

    pub(super) fn get_mut(&mut self, id: EntryId) -> Option<&mut Open> {
        self.pool.get_mut(id as usize)?.open.as_mut()
    }

    pub(super) fn push(&mut self, open: Open) {
        let entry = Entry { open: Some(open), next: NO_ENTRY };
        let id = self.free.pop().unwrap_or_else(|| {
            self.pool.push(entry);
            self.pool.len() as EntryId - 1
        });
        self.pool[id as usize] = entry;
        *self.link_to(open.instance.slot(), NO_ENTRY) = id;
        self.voice_count += usize::from(open.voice.is_some());
    }

    pub(super) fn remove(&mut self, id: EntryId) -> Option<Open> {
        let entry = self.pool.get_mut(id as usize)?;
        let (open, next) = (entry.open.take()?, entry.next);
        *self.link_to(open.instance.slot(), id) = next;
        self.free.push(id);
        self.voice_count -= usize::from(open.voice.is_some());
        Some(open)
    }

    /// The link of a slot's list that leads to `id`, which is in the list or is its end.
    fn link_to(&mut self, slot: usize, id: EntryId) -> &mut EntryId {
        let mut at = self.firsts[slot];
        if at == id {
            return &mut self.firsts[slot];
        }
        while self.pool[at as usize].next != id {
            at = self.pool[at as usize].next;
        }
        &mut self.pool[at as usize].next
    }
}
