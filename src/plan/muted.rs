//! The events of a track that an interval does not fire.

use throng_formats::events::EventKey;

/// Some of a track's events. An event is all the keys that have one [identity](EventKey::identity), and
/// its bit is the index of the first of them. The last bit stands for all that start later.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Muted(u64);

impl Muted {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const ALL: Self = Self(u64::MAX);
    const LAST_BIT: usize = u64::BITS as usize - 1;

    /// Each of a track's events that has a bit of its own, by its first key.
    pub(crate) fn each(keys: &[EventKey]) -> impl Iterator<Item = (Self, &EventKey)> {
        let early = keys.iter().enumerate().take(Self::LAST_BIT);
        early
            .filter(|&(index, key)| first_like(keys, key) == index)
            .map(|(index, key)| (Self(1 << index), key))
    }

    #[inline]
    pub(crate) fn has(self, keys: &[EventKey], key: &EventKey) -> bool {
        self != Self::NONE && self.0 >> first_like(keys, key) & 1 != 0
    }

    /// Whether the two have an event in common.
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(crate) fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// All the other events.
    pub(crate) fn inverted(self) -> Self {
        Self(!self.0)
    }
}

fn first_like(keys: &[EventKey], key: &EventKey) -> usize {
    let mut early = keys.iter().take(Muted::LAST_BIT);
    early.position(|other| other.identity() == key.identity()).unwrap_or(Muted::LAST_BIT)
}
