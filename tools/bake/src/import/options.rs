//! What the caller may choose about an import.

use crate::Diagnostic;

/// The space that models are imported into. By default it is metres with Y up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Keep each file's own axes and units.
    pub keep_space: bool,
    /// The length that one unit of the file becomes, such as 0.01 for centimetres to metres. It
    /// replaces the unit that an FBX file states. BVH states none, so there the default is 1.
    ///
    /// glTF should be in metres already, so it is scaled only if no input is FBX, BVH or Godot's.
    pub scale: Option<f64>,
    /// BVH files have Z up, and are turned so that Y is. Their −Y becomes +Z.
    pub z_up: bool,
    /// Whether the rig's meshes are kept for drawing, and not only measured.
    pub(crate) reads_meshes: bool,
}

impl ImportOptions {
    /// The defaults.
    pub const fn new() -> Self {
        Self { keep_space: false, scale: None, z_up: false, reads_meshes: false }
    }

    /// Turns `keep_space` on.
    pub const fn keep_space(self) -> Self {
        Self { keep_space: true, ..self }
    }

    /// Sets `scale`.
    pub const fn scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// Turns `z_up` on.
    pub const fn z_up(self) -> Self {
        Self { z_up: true, ..self }
    }

    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        match self.scale.filter(|scale| !(scale.is_finite() && *scale > 0.0)) {
            Some(scale) => Err(Diagnostic::new(
                "",
                format!("the scale is {scale}, but it must be a number above zero"),
            )),
            None => Ok(()),
        }
    }
}
