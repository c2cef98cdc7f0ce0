//! The handle of an instance, and which crowds accept it.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

/// A handle to one character of a crowd. Using it after the character is despawned, or on another
/// crowd, is an error.
///
/// Handles compare by slot and generation alone, so that a stored one equals the live one. Those
/// of two crowds may therefore be equal.
#[derive(Clone, Copy)]
pub struct Instance {
    pub(super) slot: u32,
    pub(super) generation: u32,
    pub(super) crowd: CrowdId,
}

impl Instance {
    /// Its index in every column and output. It never changes, and is reused after a despawn.
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// As a number, to store beside the crowd's [save](crate::Crowd::save) or send to a peer. It is
    /// the same on every machine, so it leaves out which crowd the handle is from.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// The handle that [`to_bits`](Self::to_bits) gave this number for. Any crowd accepts it.
    pub fn from_bits(bits: u64) -> Self {
        Self { slot: bits as u32, generation: (bits >> 32) as u32, crowd: CrowdId::UNKNOWN }
    }

    /// The same slot and generation, as a handle of this crowd.
    pub(crate) fn in_crowd(self, crowd: CrowdId) -> Self {
        Self { crowd, ..self }
    }

    #[inline]
    fn key(self) -> (u32, u32) {
        (self.slot, self.generation)
    }
}

impl PartialEq for Instance {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Instance {}

impl PartialOrd for Instance {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Instance {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Instance {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Debug for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { slot, generation, crowd: _ } = self;
        f.debug_struct("Instance").field("slot", slot).field("generation", generation).finish()
    }
}

/// Tells the crowds of this process apart. It is never saved, and
/// changes no result, so peers still agree.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CrowdId(u32);

static NEXT_ID: AtomicU32 = AtomicU32::new(1);
/// The crowds that this process has saved lately: the latest first, and then `UNKNOWN`.
static SAVED: Mutex<[CrowdId; 4096]> = Mutex::new([CrowdId::UNKNOWN; _]);

impl CrowdId {
    /// The crowd of a handle that was made from a number.
    const UNKNOWN: Self = Self(0);

    pub(super) fn new() -> Self {
        Self(NEXT_ID.fetch_add(1, Relaxed))
    }

    /// Notes that this crowd is being saved, so that one which loads a save may be its successor.
    pub(super) fn note_save(self) {
        let mut saved = SAVED.lock().unwrap_or_else(PoisonError::into_inner);
        let place = saved.iter().position(|&other| other == self || other == Self::UNKNOWN);
        let end = place.map_or(saved.len(), |place| place + 1);
        saved[..end].rotate_right(1);
        saved[0] = self;
    }
}

/// The other crowds whose handles a crowd accepts, because it has taken over their instances.
#[derive(Clone, Default)]
pub(super) struct Ancestry {
    /// The crowds that its state has come from through snapshots.
    restored: Vec<CrowdId>,
    /// If it began by loading a save, the generation that each slot's instance had in that.
    loaded: Vec<Option<u32>>,
    /// A save does not name its crowd, which may be any of these: those that had been saved when it
    /// first loaded one. In order of id.
    saved_before: Vec<CrowdId>,
}

impl Ancestry {
    /// Whether a handle that the crowd did not give out may stand for one of its instances.
    #[cold]
    pub(super) fn accepts(&self, instance: Instance) -> bool {
        let was_loaded = self.loaded.get(instance.slot()) == Some(&Some(instance.generation));
        instance.crowd == CrowdId::UNKNOWN
            || self.restored.contains(&instance.crowd)
            || was_loaded && self.saved_before.binary_search(&instance.crowd).is_ok()
    }

    /// Becomes the ancestry of a crowd that takes over from `parent`, whose own is `earlier`.
    pub(super) fn descend_from(&mut self, earlier: &Self, parent: Option<CrowdId>) {
        self.restored.clone_from(&earlier.restored);
        self.restored.extend(parent.filter(|parent| !earlier.restored.contains(parent)));
        self.loaded.clone_from(&earlier.loaded);
        self.saved_before.clone_from(&earlier.saved_before);
    }

    pub(super) fn began_with_load(&self) -> bool {
        !self.loaded.is_empty()
    }

    /// Notes the generation of each slot's instance, if it has one, just after a load.
    pub(super) fn note_load(&mut self, generations: impl Iterator<Item = Option<u32>>) {
        if !self.began_with_load() {
            let saved = SAVED.lock().unwrap_or_else(PoisonError::into_inner);
            self.saved_before.clear();
            self.saved_before.extend(saved.iter().take_while(|&&crowd| crowd != CrowdId::UNKNOWN));
            self.saved_before.sort_unstable();
        }
        self.loaded.clear();
        self.loaded.extend(generations);
    }
}
