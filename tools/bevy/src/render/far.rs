//! The far tier: exact poses from a compute shader, or else records and a bone texture.

use bevy::prelude::*;
use throng::{BoneTexture, GpuLimits, GpuRig, Palette, Samples, TextureSettings};

use super::Detail;

/// What the renderer can do and needs, as far as posing goes.
#[derive(Resource, Clone, Copy)]
pub(super) struct Renderer {
    /// `None` if it has no compute shaders.
    pub(super) limits: Option<GpuLimits>,
    /// How many frames' poses it keeps: two for motion vectors, and otherwise one.
    pub(super) frames: u64,
}

impl Default for Renderer {
    fn default() -> Self {
        Self { limits: Some(GpuLimits::default()), frames: 1 }
    }
}

pub(super) enum Far {
    Exact(Box<GpuRig>, Samples),
    Records(BoneTexture),
}

impl Far {
    /// Exact if the detail and the device's `limits` allow.
    pub(super) fn new(
        archive: &throng::Archive,
        palette: &Palette,
        detail: &Detail,
        limits: Option<GpuLimits>,
    ) -> throng::Result<Self> {
        match limits.filter(|_| !detail.records).map(|limits| GpuRig::new(palette, limits)) {
            Some(Ok(rig)) => return Ok(Self::Exact(Box::new(rig), Samples::new())),
            Some(Err(cause)) => warn!("a far tier will use records, since {cause}"),
            None => {}
        }
        BoneTexture::new(archive, palette, TextureSettings::default().with_rate(detail.frame_rate))
            .map(Self::Records)
    }

    /// Whether the device can take what it has for this frame.
    pub(super) fn fits(&self) -> bool {
        match self {
            Self::Exact(rig, samples) => rig.chunks(samples).is_ok(),
            Self::Records(_) => true,
        }
    }

    pub(super) fn bones(&self) -> Option<&BoneTexture> {
        match self {
            Self::Exact(..) => None,
            Self::Records(bones) => Some(bones),
        }
    }
}
