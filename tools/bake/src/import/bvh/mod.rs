//! Biovision Hierarchy: a tree of joints, then a row of numbers for each frame.

mod hierarchy;
mod motion;
mod warnings;
mod words;

use self::words::Words;
use super::{Format, ImportOptions, ModelFile, names, space};
use crate::model::Model;
use crate::{Diagnostic, text};

pub(super) fn read(
    bytes: &[u8],
    options: ImportOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ModelFile, Diagnostic> {
    let text = text::decode_lossy(bytes);
    let mut words = Words::new(&text);
    let scale = options.scale.unwrap_or(1.0);
    let hierarchy = hierarchy::read(&mut words, scale, warnings)?;
    let clip = motion::read(&mut words, &hierarchy, names::or_index(None, 0), scale, warnings)?;
    let mut model = Model::new(hierarchy.joints, Vec::from_iter(clip));
    if options.z_up {
        space::stand_up(&mut model);
    }
    let space_warning = if options.keep_space { None } else { warnings::find(&model, options) };
    Ok(ModelFile { space_warning, ..ModelFile::new(model, Format::Bvh) })
}

/// Whether a text starts as BVH does.
pub(super) fn is_bvh(text: &str) -> bool {
    Words::new(text).accept("HIERARCHY")
}
