//! What one clip says of its own root motion.

pub use throng_formats::source::clips::RootSource;

use crate::RootAxes;

/// A clip's own settings for root motion. They count only in a bake that
/// [takes any](crate::Baker::root_motion).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClipRootMotion {
    /// Where the motion comes from. By default that is the bake's joint, but for a capture or a
    /// retargeted clip that leaves a root bone at rest, it is the hips.
    pub from: Option<RootSource>,
    /// The parts to take, in place of the bake's.
    pub axes: Option<RootAxes>,
    /// How many seconds before and after each moment the hips' path is smoothed over. Defaults to 0.75.
    pub smoothing: Option<f64>,
}

impl ClipRootMotion {
    /// Sets `axes`.
    pub fn with_axes(self, axes: RootAxes) -> Self {
        Self { axes: Some(axes), ..self }
    }

    /// Sets `smoothing`.
    pub fn with_smoothing(self, seconds: f64) -> Self {
        Self { smoothing: Some(seconds), ..self }
    }
}

impl From<RootSource> for ClipRootMotion {
    fn from(source: RootSource) -> Self {
        Self { from: Some(source), ..Self::default() }
    }
}
