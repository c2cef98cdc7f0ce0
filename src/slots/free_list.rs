//! A stack of slots from which any can be taken out.

use crate::reserve::{Reserved, reserve};

const NONE: u32 = u32::MAX;

/// A doubly linked list of slots, the most recently pushed on top.
pub(super) struct FreeList {
    /// For each slot that is listed, its neighbours.
    links: Vec<Link>,
    top: u32,
    bottom: u32,
}

#[derive(Clone, Copy)]
struct Link {
    below: u32,
    above: u32,
}

const UNLISTED: Link = Link { below: NONE, above: NONE };

impl FreeList {
    pub(super) const BYTES_PER_SLOT: usize = size_of::<Link>();

    pub(super) fn new() -> Self {
        Self { links: Vec::new(), top: NONE, bottom: NONE }
    }

    pub(super) fn reserve(&mut self, slots: usize) -> Reserved {
        reserve(&mut self.links, slots)
    }

    /// Any slots that this takes away must not be listed.
    pub(super) fn resize(&mut self, slots: usize) {
        self.links.resize(slots, UNLISTED);
    }

    pub(super) fn contains(&self, slot: usize) -> bool {
        self.top == slot as u32 || self.links[slot].above != NONE
    }

    /// The slots, from the bottom up.
    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        let listed = |slot: u32| (slot != NONE).then_some(slot);
        std::iter::successors(listed(self.bottom), move |&slot| {
            listed(self.links[slot as usize].above)
        })
    }

    pub(super) fn push(&mut self, slot: usize) {
        self.links[slot] = Link { below: self.top, above: NONE };
        *self.link_above(self.top) = slot as u32;
        self.top = slot as u32;
    }

    pub(super) fn pop(&mut self) -> Option<usize> {
        let slot = (self.top != NONE).then_some(self.top as usize)?;
        self.remove(slot);
        Some(slot)
    }

    /// Takes a slot out, if it is listed.
    pub(super) fn remove(&mut self, slot: usize) {
        if self.contains(slot) {
            let Link { below, above } = std::mem::replace(&mut self.links[slot], UNLISTED);
            *self.link_above(below) = above;
            *self.links.get_mut(above as usize).map_or(&mut self.top, |link| &mut link.below) =
                below;
        }
    }

    fn link_above(&mut self, slot: u32) -> &mut u32 {
        self.links.get_mut(slot as usize).map_or(&mut self.bottom, |link| &mut link.above)
    }
}
