//! What the caller may choose about an import.

use crate::Diagnostic;

/// The space that FBX and BVH files are imported into. By default it is metres with Y up, which
/// glTF is in already, so glTF is never changed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ImportOptions {
    /// Keep each file's own axes and units.
    pub keep_space: bool,
    /// The length that one unit of the file becomes, such as 0.01 for centimetres to metres. It
    /// replaces the unit that an FBX file states. BVH states none, so there the default is 1.
    pub scale: Option<f64>,
}

impl ImportOptions {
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
