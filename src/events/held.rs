//! The spans and voices that each instance has begun and has yet to end.

use throng_formats::Time;

use super::limits::Capacity;
use crate::archive::Track;
use crate::ids::Instance;
use crate::reserve::{Reserved, reserve};

/// An open span, or a playing voice.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub(super) instance: Instance,
    pub(super) track: Track,
    /// The key that started the voice, or the key at the earlier end of the span.
    pub(super) key: u32,
    /// The number of the event that began it.
    pub(super) id: u64,
    pub(super) weight: f32,
    pub(super) voice: Option<Sounding>,
}

#[derive(Clone, Copy)]
pub(super) struct Sounding {
    pub(super) gain: f32,
    /// Until the sound ends, or is taken to have.
    pub(super) left: Time,
    /// Whether its length is known. If not, it is held only for the sake of a voice budget, and
    /// plays on when it is stale, until another voice needs its place.
    pub(super) is_timed: bool,
}

impl Sounding {
    /// How long a sound of unknown length keeps its rank.
    pub(super) const ASSUMED_LENGTH: Time = Time::from_secs(1);

    /// Whether it has run its known length.
    pub(super) fn is_over(self) -> bool {
        self.is_timed && self.left <= Time::ZERO
    }

    /// Whether it has run the length that was assumed, and so gives way to any other voice.
    pub(super) fn is_stale(self) -> bool {
        !self.is_timed && self.left <= Time::ZERO
    }
}

/// A place in the pool.
pub(super) type Place = u32;

const NOWHERE: Place = Place::MAX;

/// A list for each slot, oldest first, threaded through one pool so that an instance with nothing
/// held costs four bytes.
#[derive(Default)]
pub(crate) struct HeldLists {
    firsts: Vec<Place>,
    /// What is at each place, and the next place of its list.
    pool: Vec<(Option<Held>, Place)>,
    free: Vec<Place>,
}

impl HeldLists {
    pub(super) const BYTES_PER_SLOT: usize = size_of::<Place>();

    pub(super) fn resize(&mut self, slots: usize) {
        self.firsts.resize(slots, NOWHERE);
    }

    pub(super) fn reserve_slots(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.firsts, slots)
    }

    /// Leaves so many slots, holding nothing.
    pub(super) fn clear(&mut self, slots: usize) {
        for held in self.pool.iter().filter_map(|(held, _)| held.as_ref()) {
            self.firsts[held.instance.slot()] = NOWHERE;
        }
        self.pool.clear();
        self.free.clear();
        self.resize(slots);
    }

    pub(super) fn clear_slot(&mut self, slot: usize) {
        while self.remove(self.firsts[slot]).is_some() {}
    }

    pub(super) fn reserve(&mut self, total: usize) {
        self.pool.reserve(total.saturating_sub(self.pool.len()));
        self.free.reserve(total.saturating_sub(self.free.len()));
    }

    pub(super) fn trim(&mut self, room: Capacity) {
        if !room.is_exceeded_by(self.pool.capacity()) || self.len() > room.usual {
            return;
        }
        let mut lists = Self::default();
        lists.resize(self.firsts.len());
        lists.reserve(room.usual);
        (0..self.firsts.len()).flat_map(|slot| self.of(slot)).for_each(|(_, it)| lists.push(*it));
        *self = lists;
    }

    fn len(&self) -> usize {
        self.pool.len() - self.free.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A bit for each slot of a batch that holds anything.
    pub(crate) fn holding(&self, first_slot: usize) -> u64 {
        crate::jobs::bits(&self.firsts[first_slot..], |&first| first != NOWHERE)
    }

    pub(super) fn of(&self, slot: usize) -> impl Iterator<Item = (Place, &Held)> + Clone {
        let entry = |place: Place| Some((place, self.pool.get(place as usize)?));
        let entries =
            std::iter::successors(entry(self.firsts[slot]), move |(_, (_, next))| entry(*next));
        entries.filter_map(|(place, (held, _))| Some((place, held.as_ref()?)))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Held> {
        self.pool.iter().filter_map(|(held, _)| held.as_ref())
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = (Place, &mut Held)> {
        (0..).zip(&mut self.pool).filter_map(|(place, (held, _))| Some((place, held.as_mut()?)))
    }

    pub(super) fn get_mut(&mut self, place: Place) -> Option<&mut Held> {
        self.pool.get_mut(place as usize)?.0.as_mut()
    }

    pub(super) fn push(&mut self, held: Held) {
        let place = self.free.pop().unwrap_or_else(|| {
            self.pool.push((None, NOWHERE));
            self.pool.len() as Place - 1
        });
        self.pool[place as usize] = (Some(held), NOWHERE);
        *self.link_to(held.instance.slot(), NOWHERE) = place;
    }

    pub(super) fn remove(&mut self, place: Place) -> Option<Held> {
        let (held, next) = self.pool.get_mut(place as usize)?;
        let (held, next) = (held.take()?, *next);
        *self.link_to(held.instance.slot(), place) = next;
        self.free.push(place);
        Some(held)
    }

    /// The link of a slot's list that leads to `place`, which is in it or is its end.
    fn link_to(&mut self, slot: usize, place: Place) -> &mut Place {
        let mut at = self.firsts[slot];
        if at == place {
            return &mut self.firsts[slot];
        }
        while self.pool[at as usize].1 != place {
            at = self.pool[at as usize].1;
        }
        &mut self.pool[at as usize].1
    }
}
