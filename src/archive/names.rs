//! The names of events, sounds, targets and sprite frames.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Archive;
use crate::Result;
use crate::error::find;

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
    const PART: u32 = 21;

    /// Its place in the [`names`](Archive::names) of the archive that it is from.
    pub fn index(self) -> usize {
        self.index as usize
    }

    fn new(index: u32, hash: u64) -> Self {
        Self { index, hash: [hash as u32, (hash >> 32) as u32] }
    }

    #[inline]
    fn hash_bits(self) -> u64 {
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

/// An archive's names, in its order and in the order of their hashes.
pub(super) struct NameTable {
    by_index: Vec<Name>,
    by_hash: Vec<Name>,
}

impl NameTable {
    pub(super) fn new(texts: &[String]) -> Self {
        let name = |(index, text): (u32, &String)| {
            let mut hasher = DefaultHasher::new();
            text.hash(&mut hasher);
            Name::new(index, hasher.finish() >> (u64::BITS - 3 * Name::PART))
        };
        let by_index = Vec::from_iter((0..).zip(texts).map(name));
        let mut by_hash = by_index.clone();
        by_hash.sort_unstable_by_key(|name| name.hash_bits());
        Self { by_index, by_hash }
    }
}

impl Archive {
    /// The names of all events, sounds, targets and sprite frames, sorted.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.contents().names.iter().map(String::as_str)
    }

    /// What one of its [`names`](Self::names) says. One that it does not have is empty.
    pub fn name_text(&self, name: Name) -> &str {
        self.own_name(name).map_or("", |name| &self.contents().names[name.index()])
    }

    /// Finds one of the [`names`](Self::names).
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), with the closest name.
    pub fn name(&self, name: &str) -> Result<Name> {
        Ok(self.name_at(find("event, sound or target", name, self.names())? as u32))
    }

    /// The name at an index. One that is out of range, as from a damaged key, says nothing.
    #[inline]
    pub(crate) fn name_at(&self, index: u32) -> Name {
        self.0.names.by_index.get(index as usize).copied().unwrap_or(Name::new(index, 0))
    }

    /// A name of any archive, with the index that it has in this one.
    #[inline]
    pub(crate) fn own_name(&self, name: Name) -> Option<Name> {
        let NameTable { by_index, by_hash } = &self.0.names;
        if by_index.get(name.index()) == Some(&name) {
            return Some(name);
        }
        let found = by_hash.binary_search_by_key(&name.hash_bits(), |other| other.hash_bits());
        found.ok().map(|place| by_hash[place])
    }
}
