//! The joints, skins and morph targets that the clips of an archive animate.

use crate::extents::Extents;
use crate::keys::QUAD;

/// An affine transform as three rows of four numbers, the translation last in each.
pub type Matrix3x4 = [f32; 12];

stored! {
    /// An archive's joints, skins and morph targets, with their rest pose.
    #[derive(Default)]
    pub struct Skeleton {
        /// The joints. Parents come before their children.
        pub joints: Vec<Joint>,
        /// The ways that meshes are bound to the joints.
        pub skins: Vec<Skin>,
        /// Morph channels are the targets of these sets, end to end.
        pub morph_sets: Vec<MorphSet>,
        /// The named subsets of the joints, sorted by name.
        pub subsets: Vec<JointSubset>,
        /// The data that bounds are computed from.
        pub extents: Extents,
        /// How many rotation channels the joints use.
        pub rotation_channels: u32,
        /// How many translation and scale channels the joints use.
        pub scalar_channels: u32,
        /// The movement that the bake extracted from the poses as root motion.
        pub root_motion: Option<RootMotion>,
        /// The largest error that the bake allowed at source keys, in model units.
        pub tolerance: f64,
    }

    /// One joint. Its model transform is parent × offset × translation × rotation × scale.
    ///
    /// The rest pose and the keys are in axes that the bake chooses. For most joints, those are the
    /// model's axes when the joint is at rest.
    pub struct Joint {
        /// The joint's name, unique in the skeleton.
        pub name: String,
        /// The index of the parent, which is an earlier joint.
        pub parent: Option<u32>,
        /// The product of the still, non-joint nodes between the parent and this joint.
        pub offset: Option<Matrix3x4>,
        /// The rest translation.
        pub translation: [f32; 3],
        /// The rest rotation, as a unit quaternion: x, y, z, w.
        pub rotation: [f32; 4],
        /// The rest scale.
        pub scale: [f32; 3],
        /// The change from the source's axes to the stored ones: a quaternion that multiplies the
        /// source's model transform on the right.
        pub turn: [f64; 4],
        /// The rest translation, in the source's axes.
        pub source_translation: [f32; 3],
        /// The rest rotation, in the source's axes.
        pub source_rotation: [f32; 4],
        /// The channels that animate the joint.
        pub channels: JointChannels,
    }

    /// The indices of a joint's channels. A part that no clip moves from rest has no channel.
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
        /// The skin's name, unique in the skeleton.
        pub name: String,
        /// Indices into the skeleton's joints.
        pub joints: Vec<u32>,
        /// The inverse bind matrix of each of `joints`.
        pub inverse_binds: Vec<Matrix3x4>,
    }

    /// Some of the joints, which cost less to pose than all of them.
    pub struct JointSubset {
        /// The subset's name, unique in the skeleton.
        pub name: String,
        /// Rising indices into the skeleton's joints. The parent of each is among them.
        pub joints: Vec<u32>,
    }

    /// The morph targets of one mesh.
    pub struct MorphSet {
        /// The name of the mesh's node, unique in the skeleton.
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
        /// The parts of the joint's movement that were extracted.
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
        /// No rotation.
        None,
        /// The turn about the y axis.
        Yaw,
        /// The whole rotation.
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
