//! The largest things an archive can hold. The bake refuses more, and so does opening.
//! [`MAX_FADING`] alone limits the runtime and not what is stored.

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
/// States in a routed machine, with those of its groups. The table of routes has the square of this
/// many entries.
pub const MAX_ROUTED_STATES: usize = 1024;
/// Points in a blend space, and inputs of a random node.
pub const MAX_POINTS: usize = 64;
/// Clips that a graph could have playing at once.
pub const MAX_BLENDED: usize = 1024;
/// Clip sets in a graph.
pub const MAX_CLIP_SETS: usize = 64;
/// Proportions in an archive.
pub const MAX_PROPORTIONS: usize = 64;
/// Sources that fade out at once. Another fade replaces the one with the least weight.
pub const MAX_FADING: usize = 4;
/// The length of a graph's fade: five minutes.
pub const MAX_FADE: Time = Time::from_secs(300);
/// Sync markers in one clip, and in the common cycle of a blend's clips.
pub const MAX_SYNC_MARKERS: usize = 4096;
/// Event keys of clips, counted for each node that plays them, over an archive's graphs that share events.
/// If the count over all its graphs is higher, the runtime makes no tables of keys, and is slower.
pub const MAX_KEYS_IN_NODES: usize = 1 << 23;
/// Numbers on an expression's stack at once.
pub const MAX_EXPRESSION_DEPTH: usize = 32;
/// Classes of tracks that an archive's [filters](crate::filters) tell apart.
pub const MAX_CLASSES: usize = 1024;
