//! Changing the unit and the axes of a model that has been read.

use std::path::Path;

use glam::{DAffine3, DQuat, DVec3};

use super::Format;
use crate::model::{Model, Track};
use crate::text;

/// The part of a `scale` for all the inputs that applies to glTF. Beside FBX or BVH it is meant for
/// those, and the keys of a Godot scene are in its model's own unit.
pub(super) fn gltf_scale(scale: Option<f64>, inputs: &[impl AsRef<Path>]) -> Option<f64> {
    let claims_scale = |path: &Path| {
        // A pipe cannot be read twice, so its format stays unknown.
        let bytes = path.is_file().then(|| text::read_file(path).ok()).flatten();
        let format = bytes.and_then(|bytes| Format::recognise(&bytes).ok());
        !matches!(format, Some(Format::Gltf | Format::Glb | Format::Clips))
    };
    scale.filter(|_| inputs.len() == 1 || !inputs.iter().map(AsRef::as_ref).any(claims_scale))
}

/// Multiplies every length. The inverse bind matrices take the factor, so that they still suit the
/// file's own vertices.
pub(super) fn scale_lengths(model: &mut Model, factor: f64) {
    for joint in &mut model.joints {
        joint.rest.translation *= factor;
        joint.offset.translation *= factor;
    }
    for track in model.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        if let Track::Translation(_, curve) = track {
            curve.transform(|position| position * factor, DVec3::ZERO);
        }
    }
    let scale = DAffine3::from_scale(DVec3::splat(factor));
    for inverse_bind in model.skins.iter_mut().flat_map(|skin| &mut skin.inverse_binds) {
        *inverse_bind = scale * *inverse_bind;
    }
    model.body.scale(factor);
}

/// Restates a BVH skeleton that has Z up as its export with Y up would be. Every joint's axes turn,
/// so the rest pose stays unrotated.
pub(super) fn stand_up(model: &mut Model) {
    let turn = |vector: DVec3| DVec3::new(vector.x, vector.z, -vector.y);
    for joint in &mut model.joints {
        joint.rest.translation = turn(joint.rest.translation);
    }
    for track in model.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
        match track {
            Track::Translation(_, curve) => curve.transform(turn, DVec3::ZERO),
            Track::Rotation(_, curve) => curve.transform(
                |rotation| DQuat::from_vec4(turn(rotation.xyz()).extend(rotation.w)),
                DQuat::from_array([0.0; 4]),
            ),
            Track::Scale(_, curve) => {
                curve.transform(|scale| DVec3::new(scale.x, scale.z, scale.y), DVec3::ZERO);
            }
            Track::MorphWeight { .. } => {}
        }
    }
}
