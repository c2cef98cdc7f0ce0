//! The joints, skins and morph targets that the clips of an archive animate.

use crate::extents::Extents;
use crate::keys::QUAD;

/// An affine transform as three rows of four numbers, the translation last in each.
pub type Matrix3x4 = [f32; 12];

stored! {
    /// Everything that has a rest pose.
    #[derive(Default)]
    pub struct Skeleton {
        /// Parents come before their children.
        pub joints: Vec<Joint>,
        /// The ways that meshes are bound to the joints.
        pub skins: Vec<Skin>,
        /// Morph channels are the targets of these sets, end to end.
        pub morph_sets: Vec<MorphSet>,
        /// Sorted by name.
        pub subsets: Vec<JointSubset>,
        /// What bounds are worked out from.
        pub extents: Extents,
        /// How many rotation channels the joints use.
        pub rotation_channels: u32,
        /// How many translation and scale channels the joints use.
        pub scalar_channels: u32,
        /// What the bake moved from the poses into root motion.
        pub root_motion: Option<RootMotion>,
        /// The error that the bake promised at source keys, in model units.
        pub tolerance: f64,
    }

    /// One joint. Its model transform is parent × offset × translation × rotation × scale.
    ///
    /// These and its keys are in axes of the bake's choosing, which at rest are mostly the model's.
    pub struct Joint {
        /// Unique in the skeleton.
        pub name: String,
        /// An earlier joint.
        pub parent: Option<u32>,
        /// The product of the still, non-joint nodes between the parent and this joint.
        pub offset: Option<Matrix3x4>,
        /// At rest.
        pub translation: [f32; 3],
        /// At rest, as a unit quaternion: x, y, z, w.
        pub rotation: [f32; 4],
        /// At rest.
        pub scale: [f32; 3],
        /// The quaternion that its model transform in the source was multiplied by, on the right.
        pub turn: [f64; 4],
        /// At rest, in the source's axes.
        pub source_translation: [f32; 3],
        /// At rest, in the source's axes.
        pub source_rotation: [f32; 4],
        /// Where clips keep this joint.
        pub channels: JointChannels,
    }

    /// A joint's places among the channels. A part that no clip moves from rest has none.
    #[derive(Copy, Default)]
    pub struct JointChannels {
        /// The first of three scalar channels.
        pub translation: Option<u32>,
        /// A rotation channel.
        pub rotation: Option<u32>,
        /// The first of three scalar channels.
        pub scale: Option<u32>,
    }

    /// The joints that a mesh is bound to, in the order its vertices index them.
    pub struct Skin {
        /// Unique in the skeleton.
        pub name: String,
        /// Indices into the skeleton's joints.
        pub joints: Vec<u32>,
        /// One for each of `joints`.
        pub inverse_binds: Vec<Matrix3x4>,
    }

    /// Some of the joints, which cost less to pose than all of them.
    pub struct JointSubset {
        /// Unique in the skeleton.
        pub name: String,
        /// Rising indices into the skeleton's joints. The parent of each is among them.
        pub joints: Vec<u32>,
    }

    /// The morph targets of one mesh.
    pub struct MorphSet {
        /// The name of the mesh's node.
        pub name: String,
        /// The weight of each target at rest.
        pub rest: Vec<f32>,
        /// The names of the first targets, as far as the source gives them.
        pub names: Vec<String>,
    }

    /// The joint whose movement becomes root motion.
    #[derive(Copy)]
    pub struct RootMotion {
        /// An index into the skeleton's joints.
        pub joint: u32,
        /// The parts of its movement that were taken.
        pub axes: RootAxes,
    }

    /// The parts of a joint's movement, in the character's frame, that become root motion. The
    /// others stay in the pose.
    #[derive(Copy, Eq)]
    pub struct RootAxes {
        /// Travel along x, y and z.
        pub translation: [bool; 3],
        /// Turning.
        pub rotation: RootRotation,
        /// Change of size.
        pub scale: bool,
    }
}

impl RootAxes {
    /// Everything: for a root bone made for the purpose.
    pub const ALL: Self = Self { translation: [true; 3], rotation: RootRotation::All, scale: true };
    /// Travel over the ground and turning about the vertical: for a hip.
    pub const GROUND: Self =
        Self { translation: [true, false, true], rotation: RootRotation::Yaw, scale: false };
}

stored! {
    /// How much of a joint's rotation becomes root motion.
    #[derive(Copy, Eq)]
    pub enum RootRotation {
        /// None of it.
        None,
        /// The turn about the y axis.
        Yaw,
        /// All of it.
        All,
    }
}

impl Skeleton {
    /// How many morph targets there are, over all sets.
    pub fn morph_channels(&self) -> usize {
        self.morph_sets.iter().map(|set| set.rest.len()).sum()
    }

    /// How many quads hold the rotation, scalar and morph channels.
    pub fn quads(&self) -> [usize; 3] {
        [self.rotation_channels as usize, self.scalar_channels as usize, self.morph_channels()]
            .map(|channels| channels.div_ceil(QUAD))
    }
}
