//! The largest things an archive can hold. The bake refuses more, and so does opening.

use crate::Time;

/// Joints in a skeleton, and in a skin.
pub const MAX_JOINTS: usize = 16_384;
/// Morph targets, over all meshes.
pub const MAX_MORPH_TARGETS: usize = 16_384;
/// Frames in one clip.
pub const MAX_FRAMES: usize = 1 << 22;
/// The length of one clip: four hours.
pub const MAX_CLIP_LENGTH: Time = Time::from_secs(4 * 3600);
/// Graphs in an archive.
pub const MAX_GRAPHS: usize = 128;
/// Nodes in one graph. The same limit holds for its states, its parameters and its transitions.
pub const MAX_NODES: usize = u16::MAX as usize;
/// Nodes on the way from a graph's root to a clip, both included.
pub const MAX_DEPTH: usize = 64;
/// States in a routed machine, with those of its groups. Its routes take the square of this.
pub const MAX_ROUTED_STATES: usize = 1024;
/// Points in a blend space.
pub const MAX_POINTS: usize = 64;
/// Clips that a graph could have playing at once.
pub const MAX_BLENDED: usize = 1024;
/// Sources that fade out at once. One more pushes out the lightest.
pub const MAX_FADING: usize = 4;
/// The length of a graph's fade: five minutes.
pub const MAX_FADE: Time = Time::from_secs(300);
/// Sync markers that pass before all the clips of a blend are back where they began.
pub const MAX_STRIDES: usize = 4096;
/// Numbers that an expression has in hand at once.
pub const MAX_EXPRESSION_DEPTH: usize = 32;
/// Sets of tracks that an archive's filters tell apart.
pub const MAX_CLASSES: usize = 1024;
