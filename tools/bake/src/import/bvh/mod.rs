//! Biovision Hierarchy: a tree of joints, then a row of numbers for each frame.

mod hierarchy;
mod motion;
mod words;

use glam::DVec3;

use self::words::Words;
use super::{Format, ImportOptions, ModelFile, names, space};
use crate::model::Model;
use crate::{Diagnostic, text};

/// No person's skeleton spans more metres than this, at rest.
const LARGEST_PERSON: f64 = 3.0;
/// A skeleton this many times as long in Z as in Y is lying down. A dog's is about twice.
const LYING_DOWN: f64 = 4.0;

pub(super) fn read(
    bytes: &[u8],
    options: ImportOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<ModelFile, Diagnostic> {
    let text = text::decode(bytes);
    let mut words = Words::new(&text);
    let scale = options.scale.unwrap_or(1.0);
    let hierarchy = hierarchy::read(&mut words, scale, warnings)?;
    let clip = motion::read(&mut words, &hierarchy, names::or_index(None, 0), scale, warnings)?;
    let mut model = Model::new(hierarchy.joints, Vec::from_iter(clip));
    if options.z_up {
        space::stand_up(&mut model);
    }
    if !options.keep_space {
        doubt_space(&model, options, warnings);
    }
    Ok(ModelFile::new(model, Format::Bvh))
}

/// Whether a text starts as BVH does.
pub(super) fn is_bvh(text: &str) -> bool {
    Words::new(text).accept("HIERARCHY")
}

/// BVH states neither its unit nor its axes, so all that can be done is to say what looks wrong.
fn doubt_space(model: &Model, options: ImportOptions, warnings: &mut Vec<Diagnostic>) {
    let placed = model.model_space(&model.rest_pose().joints);
    let positions = || placed.iter().map(|joint| joint.translation);
    let size = positions().fold(DVec3::MIN, DVec3::max) - positions().fold(DVec3::MAX, DVec3::min);
    let across = size.max_element();
    if options.scale.is_none() && across > LARGEST_PERSON {
        let cause = format!(
            "BVH states no unit, and in metres this skeleton is {across:.1} across; give a scale, \
             such as 0.01 for centimetres, 0.0254 for inches or 0.0564 for CMU files"
        );
        warnings.push(Diagnostic::new("", cause));
    }
    if size.y > 0.0 && size.z > LYING_DOWN * size.y {
        let cause = "BVH is taken to have Y up, but this skeleton lies along Z; \
                     if it should stand, give --z-up";
        warnings.push(Diagnostic::new("", cause));
    }
}
