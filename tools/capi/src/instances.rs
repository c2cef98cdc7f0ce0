//! Instances as C holds them, and telling one crowd's from another's.
//!
//! The struct has no room for a crowd's id, so each crowd adds a *tag* to its generations. Tags are
//! no part of a save, and a crowd takes the lowest that is free. A program with one crowd therefore
//! has none, and one that makes its crowds in the same order gets the same numbers.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use throng::{Crowd, Instance};

use crate::ThrongStatus;
use crate::memory::Plain;
use crate::status::Result;

/// One character of a crowd. Other crowds refuse it. Snapshots and saves keep it, so it can be
/// stored beside them.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ThrongInstance {
    /// The instance's index in arrays. It never changes, and is reused after a despawn.
    pub slot: u32,
    /// Tells the instance from others that have had the slot, here or in another crowd. Zero for
    /// none.
    pub generation: u32,
}

// SAFETY: it is two integers.
unsafe impl Plain for ThrongInstance {}

/// The number of tags. Any further crowds share the last one.
const TAGS: usize = 2048;
/// What each tag adds to a generation, over the one before.
const TAG_STEP: u32 = 1 << 20;

/// For each tag, how many crowds and snapshots have it.
static HOLDERS: [AtomicU32; TAGS] = [const { AtomicU32::new(0) }; TAGS];
/// For each tag, the checksum of the last save that a crowd with it wrote.
static LAST_SAVES: [AtomicU32; TAGS] = [const { AtomicU32::new(0) }; TAGS];

/// A counted claim on the tag that tells one crowd's instances from another's.
#[derive(PartialEq)]
pub(crate) struct CrowdTag(usize);

impl CrowdTag {
    fn lowest_free() -> Self {
        let claim = |holders: &AtomicU32| holders.compare_exchange(0, 1, Relaxed, Relaxed).is_ok();
        HOLDERS.iter().position(claim).map_or_else(|| Self::shared(TAGS - 1), Self)
    }

    fn shared(tag: usize) -> Self {
        HOLDERS[tag].fetch_add(1, Relaxed);
        Self(tag)
    }

    /// The generation in C of a slot's first instance. It is never zero, so a zeroed struct is
    /// nobody.
    fn first_generation(&self) -> u32 {
        self.0 as u32 * TAG_STEP + 1
    }
}

impl Clone for CrowdTag {
    fn clone(&self) -> Self {
        Self::shared(self.0)
    }
}

impl Drop for CrowdTag {
    fn drop(&mut self) {
        HOLDERS[self.0].fetch_sub(1, Relaxed);
    }
}

/// How one crowd's instances are numbered.
pub(crate) struct Numbering {
    pub(crate) tag: CrowdTag,
    /// The instances that came from a save or from another crowd's snapshot, sorted by slot. The
    /// caller may have stored them under any tag.
    inherited: Vec<Instance>,
    /// Until it has, its tag's last save is that of an earlier crowd.
    has_saved: AtomicBool,
}

impl Default for Numbering {
    fn default() -> Self {
        Self { tag: CrowdTag::lowest_free(), inherited: Vec::new(), has_saved: false.into() }
    }
}

impl Numbering {
    pub(crate) fn to_c(&self, instance: Instance) -> ThrongInstance {
        let bits = instance.to_bits();
        let generation = ((bits >> 32) as u32).wrapping_add(self.tag.first_generation());
        ThrongInstance { slot: bits as u32, generation }
    }

    /// Converts an instance from C. Fails unless it is in the crowd.
    pub(crate) fn member(&self, crowd: &Crowd, given: ThrongInstance) -> Result<Instance> {
        let ThrongInstance { slot, generation } = given;
        let untagged = generation.wrapping_sub(self.tag.first_generation());
        let own = Instance::from_bits(u64::from(untagged) << 32 | u64::from(slot));
        if crowd.contains(own) {
            return Ok(own);
        }
        self.inherited(given).filter(|&instance| crowd.contains(instance)).ok_or_else(|| {
            let cause =
                format!("the crowd has no instance of generation {generation} in slot {slot}");
            ThrongStatus::StaleInstance.because(cause)
        })
    }

    pub(crate) fn note_save(&self, save: &[u8]) {
        LAST_SAVES[self.tag.0].store(checksum(save), Relaxed);
        self.has_saved.store(true, Relaxed);
    }

    /// Updates the numbering after a load. A crowd that `was_new`, and loads what another has just
    /// saved, takes that one's tag and so repeats its numbers.
    pub(crate) fn note_load(&mut self, crowd: &Crowd, was_new: bool, save: &[u8]) {
        let wrote_it = |&tag: &usize| LAST_SAVES[tag].load(Relaxed) == checksum(save);
        let writer = [self.tag.0].into_iter().chain(0..TAGS).find(wrote_it);
        // The crowd's own save has no instance that the caller could know under another tag.
        if was_new || !self.has_saved.load(Relaxed) || writer != Some(self.tag.0) {
            self.inherit(crowd, writer.filter(|_| was_new).map(CrowdTag::shared));
        }
    }

    /// Updates the numbering after a restore. A crowd that `was_new` takes the tag of the
    /// snapshot's source, and so repeats its numbers.
    pub(crate) fn note_restore(&mut self, crowd: &Crowd, was_new: bool, source: &CrowdTag) {
        if *source != self.tag {
            self.inherit(crowd, was_new.then(|| source.clone()));
        }
    }

    fn inherit(&mut self, crowd: &Crowd, tag: Option<CrowdTag>) {
        self.inherited.clear();
        self.inherited.extend(crowd.instances());
        if let Some(tag) = tag {
            self.tag = tag;
        }
    }

    /// Finds an inherited instance, whatever tag it is given under.
    fn inherited(&self, ThrongInstance { slot, generation }: ThrongInstance) -> Option<Instance> {
        let place = self.inherited.binary_search_by_key(&(slot as usize), |it| it.slot()).ok()?;
        let instance = self.inherited[place];
        let gap = generation.wrapping_sub(self.to_c(instance).generation);
        gap.is_multiple_of(TAG_STEP).then_some(instance)
    }
}

/// The checksum at the end of a save.
fn checksum(save: &[u8]) -> u32 {
    save.last_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_crowds_save_is_not_taken_for_that_of_the_next_with_its_tag() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/1/archive.throng");
        let (mut crowd, mut save) =
            (Crowd::with_player(&throng::Archive::open(path).unwrap()), Vec::new());
        let (hero, earlier) = (crowd.spawn(), Numbering::default());
        crowd.save(&mut save);
        earlier.note_save(&save);

        let mut next = Numbering { tag: earlier.tag.clone(), ..Numbering::default() };
        next.note_load(&crowd, false, &save);
        assert!(next.member(&crowd, Numbering::default().to_c(hero)).is_ok());
    }
}
