//! Checking that a scene changes nothing inside its model that would show. Only Godot knows what its
//! importer made of those nodes.

use glam::{DQuat, DVec3};

use super::project::ASK_GODOT;
use super::scene::{Node, Scene};
use super::text::Value;
use crate::Diagnostic;
use crate::model::{Model, Track};

/// The editor saves poses that differ from the rest pose by rounding.
const SLACK: f64 = 1e-4;

pub(super) fn check(scene: &Scene, instance: &Node, model: &Model) -> Result<(), Diagnostic> {
    let is_inside = |node: &&Node| {
        node.path != instance.path
            && scene.opaque_instance(&node.path).is_some_and(|it| it.path == instance.path)
    };
    let refuse = |at: Value<'_>| {
        Err(at.fault(format!("only Godot can apply this change to a model: {ASK_GODOT}")))
    };
    let bones = bones_of(model);
    for Node { object, name, .. } in scene.nodes.iter().filter(is_inside) {
        let is_mesh = object.under("surface_material_override").next().is_some();
        let moves_bones = object.get("transform").filter(|_| !is_mesh && name != "AnimationPlayer");
        let of_skeleton = ["motion_scale", "show_rest_only"].map(|name| object.get(name));
        of_skeleton.into_iter().chain([moves_bones]).flatten().try_for_each(refuse)?;
        for (name, value) in object.under("bones/") {
            let Some((index, part)) = name.split_once('/') else { continue };
            let joint = index.parse().ok().and_then(|index: usize| bones.get(index));
            if !joint.map_or(Ok(false), |&joint| is_harmless(model, joint, part, value))? {
                return refuse(value);
            }
        }
    }
    Ok(())
}

/// The joints that Godot makes bones of, in its order.
fn bones_of(model: &Model) -> Vec<usize> {
    let is_bone = |joint: &usize| model.skins.iter().any(|skin| skin.joints.contains(joint));
    (0..model.joints.len()).filter(is_bone).collect()
}

/// Whether a part of a bone's saved pose is its rest, or is one that the animation overwrites.
fn is_harmless(
    model: &Model,
    joint: usize,
    part: &str,
    value: Value<'_>,
) -> Result<bool, Diagnostic> {
    let rest = model.joints[joint].rest;
    let is_near = |rest: DVec3, value: DVec3| value.abs_diff_eq(rest, SLACK);
    let is_unturned = |value: DQuat| (value * rest.rotation.inverse()).xyz().length() <= SLACK;
    let mut tracks = model.clips.iter().flat_map(|clip| &clip.tracks);
    let is_keyed = tracks.any(|track| match (track, part) {
        _ if track.joint() != Some(joint) => false,
        (Track::Translation(_, curve), "position") => {
            curve.keys.iter().any(|key| !is_near(rest.translation, key.1))
        }
        (Track::Rotation(_, curve), "rotation") => curve.keys.iter().any(|key| !is_unturned(key.1)),
        (Track::Scale(_, curve), "scale") => {
            curve.keys.iter().any(|key| !is_near(rest.scale, key.1))
        }
        _ => false,
    });
    Ok(is_keyed
        || match part {
            "position" => is_near(rest.translation, value.numbers()?.into()),
            "rotation" => is_unturned(DQuat::from_array(value.numbers()?)),
            "scale" => is_near(rest.scale, value.numbers()?.into()),
            "enabled" => value.flag()?,
            _ => part.starts_with("bone_meta"),
        })
}
