//! The directory of clips: what is known of each without touching its keys.

use crate::error::{Check, require};
use crate::events::{self, EventKey};
use crate::keys::{self, Shape};
use crate::limits::{MAX_CLIP_LENGTH, MAX_FRAMES};
use crate::skeleton::Skeleton;
use crate::values::Bundle;
use crate::{Contents, Time};

/// The name of the clip whose keys are the rest values. In a library it supplies none.
pub const RESET: &str = "RESET";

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
#[cfg_attr(
    feature = "source",
    derive(serde::Deserialize, serde::Serialize),
    serde(rename_all = "snake_case")
)]
#[cfg_attr(all(test, feature = "source"), derive(schemars::JsonSchema))]
pub enum LoopMode {
    /// It stops.
    #[default]
    None,
    /// It carries on from the other end.
    Linear,
    /// It turns round.
    PingPong,
}

impl LoopMode {
    /// In the order of their numbers.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::None, Self::Linear, Self::PingPong];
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
    /// Where its [rows of ranges](crate::extents) start in the key section.
    pub ranges: u64,
    /// Its value tracks.
    pub values: Vec<Bundle>,
    /// `None` if it has nothing to do with other clips.
    pub links: Option<Box<Links>>,
}

/// What a clip has to do with others: how a player gets into it and out of it, the clips that it
/// plays on other instances, and what it is measured from as an additive.
#[derive(Clone, Debug, Default, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct Links {
    /// The time to fade into it, unless one is given for the pair or in the request.
    pub fade: Option<Time>,
    /// The time to fade into it from particular clips.
    pub fades_from: Vec<(u32, Time)>,
    /// The clip that follows it when nothing is queued.
    pub next: Option<u32>,
    /// Its sub-animation tracks, at most one for a target.
    pub children: Vec<ChildTrack>,
    /// The clip and the time of the pose that it adds its difference from, if not the rest pose.
    pub reference: Option<(u32, Time)>,
}

/// The clips that a clip plays on the instance attached at one target.
#[derive(Clone, Debug, PartialEq, rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
pub struct ChildTrack {
    /// The target's path, as an index into the archive's names.
    pub target: u32,
    /// In rising order of time: the clip to play from then on, or `None` to stop.
    pub keys: Vec<(Time, Option<u32>)>,
}

impl Links {
    fn stored_bytes(&self) -> usize {
        let child =
            |track: &ChildTrack| size_of::<ArchivedChildTrack>() + size_of_val(&*track.keys);
        size_of::<ArchivedLinks>()
            + size_of_val(&*self.fades_from)
            + self.children.iter().map(child).sum::<usize>()
    }

    fn check(&self, length: Time, contents: &Contents) -> Check {
        let keys = || self.children.iter().flat_map(|track| &track.keys);
        let played = keys().filter_map(|key| key.1);
        let mut clips = self.fades_from.iter().map(|fade| fade.0).chain(self.next).chain(played);
        require(
            clips.all(|clip| (clip as usize) < contents.clips.len()),
            "it names a clip that does not exist",
        )?;
        let inside = |&(clip, time): &(u32, Time)| {
            let clip = contents.clips.get(clip as usize);
            clip.is_some_and(|clip| (Time::ZERO..=clip.length).contains(&time))
        };
        require(self.reference.iter().all(inside), "its reference pose does not exist")?;
        let mut fades = self.fades_from.iter().map(|fade| fade.1).chain(self.fade);
        require(fades.all(|fade| fade >= Time::ZERO), "a fade is negative")?;
        let sound = |track: &ChildTrack| {
            (track.target as usize) < contents.names.len()
                && track.keys.is_sorted_by(|a, b| a.0 < b.0)
        };
        require(
            self.children.iter().all(sound)
                && keys().all(|key| (Time::ZERO..=length).contains(&key.0)),
            "a sub-animation track is damaged",
        )
    }
}

impl Clip {
    /// Whether playing it moves the root.
    #[inline]
    pub fn has_root_motion(&self) -> bool {
        self.shape.root != [false; 3]
    }

    /// Whether it moves the root, but neither turns nor scales it.
    #[inline]
    pub fn only_slides(&self) -> bool {
        self.shape.root == [true, false, false]
    }

    /// Whether it has sub-animation tracks.
    #[inline]
    pub fn has_children(&self) -> bool {
        self.links.as_ref().is_some_and(|links| !links.children.is_empty())
    }

    /// Whether playing it can cause anything but a new pose and new values.
    #[inline]
    pub fn has_consequences(&self) -> bool {
        !self.events.is_empty() || self.has_root_motion() || self.has_children()
    }

    /// The clip and the time of the pose that it adds its difference from, if not the rest pose.
    #[inline]
    pub fn reference(&self) -> Option<(u32, Time)> {
        self.links.as_ref()?.reference
    }

    /// Everything stored for this clip, in bytes: its entry, name, events, values, ranges and
    /// padded keys.
    pub fn stored_bytes(&self, skeleton: &Skeleton) -> usize {
        size_of::<ArchivedClip>()
            + self.name.len().next_multiple_of(align_of::<ArchivedClip>())
            + self.events.len() * size_of::<events::ArchivedEventKey>()
            + self.values.iter().map(Bundle::stored_bytes).sum::<usize>()
            + self.links.as_ref().map_or(0, |links| links.stored_bytes())
            + self.range_bytes(skeleton)
            + self.shape.layout(skeleton.quads()).len
    }

    fn range_bytes(&self, skeleton: &Skeleton) -> usize {
        skeleton.extents.row_bytes() * (1 + usize::from(self.reference().is_some()))
    }

    pub(crate) fn check(&self, quads: [usize; 3], key_bytes: usize, contents: &Contents) -> Check {
        let shape = &self.shape;
        require((Time::ZERO..=MAX_CLIP_LENGTH).contains(&self.length), "impossible length")?;
        require((1..=MAX_FRAMES).contains(&(shape.frames as usize)), "impossible frame count")?;
        require(
            shape
                .groups
                .iter()
                .zip(quads)
                .all(|(group, all)| group.stored() <= all && group.full <= group.keyed),
            "it stores more channels than the skeleton has",
        )?;
        let frame_data = u64::from(shape.frames) * u64::from(shape.frame_bytes);
        let inside = frame_data <= key_bytes as u64 && {
            let len = shape.layout(quads).len + keys::PADDING;
            self.offset.saturating_add(len as u64) <= key_bytes as u64
        };
        require(inside, "its keys lie outside the key section")?;
        let ranges_end = self.ranges.saturating_add(self.range_bytes(&contents.skeleton) as u64);
        require(ranges_end <= key_bytes as u64, "its ranges lie outside the key section")?;
        require(self.offset.is_multiple_of(keys::ALIGNMENT as u64), "its keys are misaligned")?;
        self.values.iter().try_for_each(|bundle| bundle.check(&contents.properties, key_bytes))?;
        self.links.iter().try_for_each(|links| links.check(self.length, contents))?;
        events::check(&self.events, self.length.units(), contents)
    }
}
