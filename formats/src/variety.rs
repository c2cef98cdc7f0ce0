//! How one instance's body can differ from another's: by its handedness, and by its proportions.

use crate::Contents;
use crate::events::EventKey;
use crate::skeleton::Matrix3x4;

stored! {
    /// The variety that an archive offers.
    #[derive(Default)]
    pub struct Variety {
        /// How to swap left and right, if the rig has two sides that rest opposite each other.
        pub mirror: Option<Mirror>,
        /// The proportions, sorted by name.
        pub proportions: Vec<Proportion>,
    }

    /// How to swap left and right. Each part of a joint's local transform is made from that of its
    /// opposite, in the stored axes. A part that is not listed stays as it is.
    pub struct Mirror {
        /// The axis of model space that runs from side to side: 0, 1 or 2.
        pub across: u8,
        /// The rotations that change.
        pub rotations: Vec<RotationMap>,
        /// The translations that change.
        pub translations: Vec<VectorMap>,
        /// The scales that change.
        pub scales: Vec<VectorMap>,
        /// The pairs of morph channels that change places.
        pub morphs: Vec<[u32; 2]>,
        /// The clips and states that have events for one side, in rising order.
        pub tracks: Vec<MirroredTrack>,
    }

    /// Makes one joint's rotation from another's.
    pub struct RotationMap {
        /// The joint that is changed.
        pub joint: u32,
        /// Its opposite.
        pub from: u32,
        /// The rows of a matrix that multiplies the quaternion, and keeps its length.
        pub rows: [[f32; 4]; 4],
    }

    /// Makes one joint's translation or scale from another's.
    pub struct VectorMap {
        /// The joint that is changed.
        pub joint: u32,
        /// Its opposite.
        pub from: u32,
        /// The affine transform of the vector.
        pub rows: Matrix3x4,
    }

    /// The event keys that a mirrored instance fires in place of a clip's or a state's.
    pub struct MirroredTrack {
        /// The clip or the state.
        pub owner: KeyOwner,
        /// Its keys, with left and right swapped in their names, targets and arguments.
        pub keys: Vec<EventKey>,
    }

    /// Something that has event keys.
    #[derive(Copy, Eq, PartialOrd, Ord)]
    pub enum KeyOwner {
        /// A clip, by its index.
        Clip(u32),
        /// A graph and one of its states, by their indices.
        State(u16, u16),
    }

    /// A factor, which each instance has its own of, on some parts of the body.
    pub struct Proportion {
        /// The proportion's name, unique in the archive.
        pub name: String,
        /// The lowest and the highest factor. They are above zero, and 1 lies between them.
        pub range: [f32; 2],
        /// The joints whose translations are multiplied.
        pub translations: Vec<u32>,
        /// The joints whose scales are multiplied.
        pub scales: Vec<u32>,
        /// A joint that keeps the feet on the ground, and the point that its translation is
        /// multiplied about.
        pub pelvis: Option<(u32, [f32; 3])>,
        /// Whether root motion is multiplied too.
        pub scales_root_motion: bool,
    }
}

impl Contents {
    /// The event keys of a clip or a state, if there is one.
    #[inline]
    pub fn keys_of(&self, owner: KeyOwner) -> Option<&[EventKey]> {
        Some(match owner {
            KeyOwner::Clip(clip) => &self.clips.get(clip as usize)?.events,
            KeyOwner::State(graph, state) => {
                &self.graphs.get(usize::from(graph))?.states.get(usize::from(state))?.events
            }
        })
    }
}
