//! Interned names.

use std::fmt;
use std::hash::{Hash, Hasher};

/// The name of an event, a sound, a target or a sprite frame, in a form that is quick to compare.
///
/// It stands for its text. Two names are equal if they say the same, whichever archives they are
/// from, so one that was looked up before a [reload](crate::Crowd::reload) keeps its meaning.
#[derive(Clone, Copy)]
pub struct Name {
    pub(crate) index: u32,
    /// Of the text. It is in halves so that a name takes twelve bytes.
    hash: [u32; 2],
}

impl Name {
    /// The bits of the hash that each of three `f32`s carries exactly.
    pub(crate) const PART: u32 = 21;

    /// Its place in the [`names`](crate::Archive::names) of the archive that it is from.
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) fn new(index: u32, hash: u64) -> Self {
        Self { index, hash: [hash as u32, (hash >> 32) as u32] }
    }

    #[inline]
    pub(crate) fn hash_bits(self) -> u64 {
        u64::from(self.hash[1]) << 32 | u64::from(self.hash[0])
    }

    /// As the four numbers that a value is kept in: its index, and then its hash.
    pub(crate) fn to_numbers(self) -> [f32; 4] {
        let part =
            |place| (self.hash_bits() >> (place * Self::PART) & ((1 << Self::PART) - 1)) as f32;
        [self.index as f32, part(0), part(1), part(2)]
    }

    #[inline]
    pub(crate) fn from_numbers([index, parts @ ..]: [f32; 4]) -> Self {
        let hash = parts.iter().rfold(0, |hash, &part| hash << Self::PART | part as u64);
        Self::new(index as u32, hash)
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_bits());
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Name").field(&self.index).finish()
    }
}
