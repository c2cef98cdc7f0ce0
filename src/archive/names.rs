//! The names of events, sounds, targets and sprite frames.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Archive;
use crate::error::{Result, find};
use crate::ids::Name;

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

    /// The text of one of the [`names`](Self::names), which is empty if the archive lacks the name.
    pub fn name_text(&self, name: Name) -> &str {
        self.own_name(name).map_or("", |name| &self.contents().names[name.index()])
    }

    /// Finds one of the [`names`](Self::names).
    ///
    /// # Errors
    /// [`Error::NotFound`](crate::Error::NotFound), with the closest name.
    pub fn name(&self, name: &str) -> Result<Name> {
        let found = self.contents().names.binary_search_by(|other| other.as_str().cmp(name));
        let index = found.or_else(|_| find("event, sound or target", name, self.names()))?;
        Ok(self.name_at(index as u32))
    }

    /// The name at an index. One that is out of range, as from a damaged key, has no text.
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
