//! The directory of clips: what is known of each without touching its keys.

use crate::Time;
use crate::error::{Check, require};
use crate::events::{self, EventKey};
use crate::keys::{self, Shape};
use crate::limits::{MAX_CLIP_LENGTH, MAX_FRAMES};

/// What a playhead does at the ends of a clip.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
)]
pub enum LoopMode {
    /// It stops.
    #[default]
    None,
    /// It carries on from the other end.
    Linear,
    /// It turns round.
    PingPong,
}

/// One clip's entry in the directory. Entries are sorted by name.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Clip {
    /// Unique in the archive.
    pub name: String,
    /// May be zero.
    pub length: Time,
    /// How it plays unless told otherwise.
    pub loop_mode: LoopMode,
    /// Sorted by time.
    pub events: Vec<EventKey>,
    /// Where its keys start in the key section.
    pub offset: u64,
    /// The sizes of the parts of its keys.
    pub shape: Shape,
}

impl Clip {
    /// Everything stored for this clip, in bytes: its entry, name, events and padded keys.
    pub fn stored_bytes(&self, quads: [usize; 3]) -> usize {
        size_of::<ArchivedClip>()
            + self.name.len().next_multiple_of(align_of::<ArchivedClip>())
            + self.events.len() * size_of::<events::ArchivedEventKey>()
            + self.shape.layout(quads).len
    }

    pub(crate) fn check(&self, quads: [usize; 3], key_bytes: usize, names: usize) -> Check {
        let shape = &self.shape;
        require((Time::ZERO..=MAX_CLIP_LENGTH).contains(&self.length), "impossible length")?;
        require((1..=MAX_FRAMES).contains(&(shape.frames as usize)), "impossible frame count")?;
        require(
            shape.groups.iter().zip(quads).all(|(group, all)| group.stored() <= all),
            "it stores more channels than the skeleton has",
        )?;
        let frame_data = u64::from(shape.frames) * u64::from(shape.frame_bytes);
        let inside = frame_data <= key_bytes as u64 && {
            let len = shape.layout(quads).len + keys::PADDING;
            self.offset.saturating_add(len as u64) <= key_bytes as u64
        };
        require(inside, "its keys lie outside the key section")?;
        require(self.offset.is_multiple_of(keys::ALIGNMENT as u64), "its keys are misaligned")?;
        events::check(&self.events, self.length.units(), names)
    }
}
