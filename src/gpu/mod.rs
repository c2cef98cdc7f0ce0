//! What a renderer needs to pose and to skin on the GPU: shaders, and plain buffers for them.
//!
//! The posing shader reads a [`rig`], whose [`tables`] are cut into [`slices`], and each frame's
//! [`samples`].

mod rig;
mod samples;
mod slices;
mod tables;

pub use self::rig::{Chunk, GpuLimits, GpuRig};
pub(crate) use self::samples::SampleWriter;
pub use self::samples::Samples;

/// A whole compute shader, which writes a [`Palette`](crate::Palette) for each instance from its
/// [`Samples`]. Its entry point is `pose`, and [`GpuRig`] lists its bindings.
pub const POSING_WGSL: &str = include_str!("posing.wgsl");

/// WGSL that skins positions and normals from a [`Palette`](crate::Palette)'s output, or from a
/// [`Record`](crate::Record) and a [`BoneTexture`](crate::BoneTexture). Put it before your own shader.
///
/// It declares no bindings. It reads through three functions that your shader defines:
///
/// ```wgsl
/// fn throng_stand_in(joint: u32) -> u32 { return joint; }
/// fn throng_palette_words(at: u32) -> vec4u {
///     return vec4u(palettes[at], palettes[at + 1u], palettes[at + 2u], palettes[at + 3u]);
/// }
/// fn throng_clip(index: u32) -> ThrongClip { return clips[index]; }
/// ```
pub const SKINNING_WGSL: &str = include_str!("skinning.wgsl");
