//! Which other crowds' handles a crowd accepts.

use std::sync::{Arc, Mutex, PoisonError};

use crate::ids::{CrowdId, Instance};

/// The crowds that this process has saved lately: the latest first, and then `UNKNOWN`.
static SAVED: Mutex<[CrowdId; 4096]> = Mutex::new([CrowdId::UNKNOWN; _]);

impl CrowdId {
    /// Notes that this crowd is being saved, so that one which loads a save may be its successor.
    pub(crate) fn note_save(self) {
        let mut saved = SAVED.lock().unwrap_or_else(PoisonError::into_inner);
        let place = saved.iter().position(|&other| other == self || other == Self::UNKNOWN);
        let end = place.map_or(saved.len(), |place| place + 1);
        saved[..end].rotate_right(1);
        saved[0] = self;
    }
}

/// The other crowds whose handles a crowd accepts, because it has taken over their instances.
#[derive(Clone, Default)]
pub(crate) struct Ancestry {
    /// The crowds that its state has come from through snapshots.
    restored: Vec<CrowdId>,
    /// If it began by loading a save, the generation that each slot's instance had in that.
    loaded: Arc<[Option<u32>]>,
    /// A save does not name its crowd, which may be any of these: those that had been saved when it
    /// first loaded one. In order of id.
    saved_before: Vec<CrowdId>,
}

impl Ancestry {
    /// Whether a handle that the crowd did not give out may stand for one of its instances.
    #[cold]
    pub(crate) fn accepts(&self, instance: Instance) -> bool {
        let was_loaded = self.loaded.get(instance.slot()) == Some(&Some(instance.generation));
        instance.crowd == CrowdId::UNKNOWN
            || self.restored.contains(&instance.crowd)
            || was_loaded && self.saved_before.binary_search(&instance.crowd).is_ok()
    }

    /// Becomes the ancestry of a crowd that takes over from `parent`, whose own is `earlier`.
    pub(crate) fn descend_from(&mut self, earlier: &Self, parent: Option<CrowdId>) {
        self.restored.clone_from(&earlier.restored);
        self.restored.extend(parent.filter(|parent| !earlier.restored.contains(parent)));
        self.loaded.clone_from(&earlier.loaded);
        self.saved_before.clone_from(&earlier.saved_before);
    }

    pub(crate) fn began_with_load(&self) -> bool {
        !self.loaded.is_empty()
    }

    /// Notes the generation of each slot's instance, if it has one, just after a load.
    pub(crate) fn note_load(&mut self, generations: impl Iterator<Item = Option<u32>>) {
        if !self.began_with_load() {
            let saved = SAVED.lock().unwrap_or_else(PoisonError::into_inner);
            self.saved_before.clear();
            self.saved_before.extend(saved.iter().take_while(|&&crowd| crowd != CrowdId::UNKNOWN));
            self.saved_before.sort_unstable();
        }
        self.loaded = generations.collect();
    }
}
