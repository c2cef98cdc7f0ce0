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
/// States in one graph. The same limit holds for its parameters and its transitions.
pub const MAX_STATES: usize = u16::MAX as usize;
