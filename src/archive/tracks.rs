//! The lists of event keys that an archive has.

use throng_formats::events::EventKey;
use throng_formats::variety::{KeyOwner, MirroredTrack};

use super::Archive;
use crate::ids::StateId;

/// A list of event keys, and what their positions are measured in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Track {
    /// A clip's keys, in time units.
    Clip(u32),
    /// A state's keys, in phase units.
    State(StateId),
    /// Either, with left and right swapped. This is an index into the mirror's tracks.
    Mirrored(u32),
}

impl Archive {
    /// A track's event keys. Another archive's track may have none.
    #[inline]
    pub(crate) fn events(&self, track: Track) -> &[EventKey] {
        let keys = match track {
            Track::Mirrored(index) => {
                self.mirrored_tracks().get(index as usize).map(|it| &it.keys[..])
            }
            _ => self.contents().keys_of(self.owner_of(track)),
        };
        keys.unwrap_or_default()
    }

    /// The clip or the state that a track belongs to.
    #[inline]
    pub(crate) fn owner_of(&self, track: Track) -> KeyOwner {
        match track {
            Track::Clip(clip) => KeyOwner::Clip(clip),
            Track::State(state) => KeyOwner::State(state.graph() as u16, state.index() as u16),
            Track::Mirrored(index) => self.mirrored_tracks()[index as usize].owner,
        }
    }

    /// The key that one of a mirrored track's stands in for.
    #[cold]
    pub(crate) fn unmirrored<'a>(&'a self, track: Track, key: &'a EventKey) -> &'a EventKey {
        let own = self.contents().keys_of(self.owner_of(track)).unwrap_or_default();
        std::iter::zip(self.events(track), own).find(|it| it.0 == key).map_or(key, |it| it.1)
    }

    /// What a mirrored instance fires in place of a track.
    #[inline]
    pub(crate) fn mirrored(&self, track: Track) -> Track {
        let found =
            self.mirrored_tracks().binary_search_by_key(&self.owner_of(track), |it| it.owner);
        found.map_or(track, |index| Track::Mirrored(index as u32))
    }

    #[inline]
    fn mirrored_tracks(&self) -> &[MirroredTrack] {
        self.contents().variety.mirror.as_ref().map_or(&[], |mirror| &mirror.tracks)
    }
}
