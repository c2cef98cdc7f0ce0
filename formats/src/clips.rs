//! The directory of clips: what is known of each without touching its keys.

use crate::Time;
use crate::events::{self, EventKey};
use crate::keys::Shape;
use crate::skeleton::Skeleton;
use crate::values::Bundle;

/// The name of the clip whose keys are the rest values. In a library it supplies none.
pub const RESET: &str = "RESET";

stored! {
    /// What a playhead does at the ends of a clip.
    #[derive(Copy, Default, Eq, Hash)]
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
}

impl LoopMode {
    /// In the order of their numbers.
    #[doc(hidden)]
    pub const ALL: [Self; 3] = [Self::None, Self::Linear, Self::PingPong];
}

stored! {
    /// One clip's entry in the directory. Entries are sorted by name.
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
    #[derive(Default)]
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
    pub struct ChildTrack {
        /// The target's path, as an index into the archive's names.
        pub target: u32,
        /// In rising order of time: the clip to play from then on, or `None` to stop.
        pub keys: Vec<(Time, Option<u32>)>,
    }
}

impl Links {
    fn stored_bytes(&self) -> usize {
        let child =
            |track: &ChildTrack| size_of::<ArchivedChildTrack>() + size_of_val(&*track.keys);
        size_of::<ArchivedLinks>()
            + size_of_val(&*self.fades_from)
            + self.children.iter().map(child).sum::<usize>()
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

    pub(crate) fn range_bytes(&self, skeleton: &Skeleton) -> usize {
        skeleton.extents.row_bytes() * (1 + usize::from(self.reference().is_some()))
    }
}
