//! Which nodes are joints.

use std::collections::HashSet;

use throng_formats::limits::MAX_JOINTS;

use super::nodes;
use super::schema::Document;
use super::target::Target;
use super::transform::Local;
use crate::import::tree::{self, Anchor, FromNodes, Placed};
use crate::model::{Joint, Transform};
use crate::{Diagnostic, pattern};

/// What a node is to the rig.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Scenery,
    StillJoint,
    AnimatedJoint,
}

/// The joints in the order of the skins and then of the nodes, except that an ancestor is pulled
/// ahead of its first descendant. Nodes that fit a `kept` pattern are joints too.
pub(super) fn read(
    document: &Document,
    names: &[String],
    kept: &[String],
) -> Result<FromNodes<Joint>, Diagnostic> {
    let parents = nodes::parents(document)?;
    let mut roles = roles(document)?;
    let kept =
        Vec::from_iter((0..names.len()).filter(|&node| pattern::fits_any(kept, &names[node])));
    for &node in &kept {
        if roles[node] == Role::Scenery {
            roles[node] = Role::StillJoint;
        }
    }
    let in_skins = document.skins.iter().flat_map(|skin| &skin.joints).map(|node| node.0);
    let animated = (0..roles.len()).filter(|&node| roles[node] == Role::AnimatedJoint);
    // A bone and its mesh are often namesakes, and the bone is the one that is meant.
    let bones: HashSet<usize> = in_skins.clone().collect();
    let rank =
        |node| 2 * u8::from(bones.contains(&node)) + u8::from(document.nodes[node].mesh.is_none());
    let joints = (0..roles.len()).filter(|&node| roles[node] != Role::Scenery);
    let shared = nodes::shared_names(document, names, joints, rank);

    tree::fold(&parents, in_skins.chain(animated).chain(kept), |node, above| {
        let local = Local::of_node(&document.nodes[node], node)?;
        if roles[node] == Role::Scenery {
            return Ok(Placed::Scenery(local.to_affine()));
        }
        let name = shared.get(&node).copied();
        let alias = name.map(|_| names[node].clone());
        make_joint(name.unwrap_or(&names[node]), roles[node], above, &local)
            .map(|joint| Placed::Joint(Joint { alias, ..joint }))
            .map_err(|cause| Diagnostic::new(format_args!("nodes[{node}]"), cause))
    })
}

fn roles(document: &Document) -> Result<Vec<Role>, Diagnostic> {
    let mut roles = vec![Role::Scenery; document.nodes.len()];
    for (index, skin) in document.skins.iter().enumerate() {
        for (slot, node) in skin.joints.iter().enumerate() {
            node.look_up(&roles, "node", format_args!("skins[{index}].joints[{slot}]"))?;
            roles[node.0] = Role::StillJoint;
        }
    }
    for (index, animation) in document.animations.iter().enumerate() {
        for (slot, channel) in animation.channels.iter().enumerate() {
            if let Target::Transform(node, _) = channel.target {
                let place = format_args!("animations[{index}].channels[{slot}].target.node");
                node.look_up(&roles, "node", place)?;
                roles[node.0] = Role::AnimatedJoint;
            }
        }
    }
    let count = roles.iter().filter(|&&role| role != Role::Scenery).count();
    if count > MAX_JOINTS {
        let cause = format!("{count} of them are joints; the limit is {MAX_JOINTS}");
        return Err(Diagnostic::new("nodes", cause));
    }
    Ok(roles)
}

fn make_joint(name: &str, role: Role, above: Anchor, local: &Local) -> Result<Joint, &'static str> {
    let (offset, rest) = match local.to_parts() {
        Some(rest) => (above.offset, rest),
        None if role == Role::StillJoint => (above.offset * local.to_affine(), Transform::IDENTITY),
        None => {
            return Err("is animated, but its matrix is no translation, rotation and scale");
        }
    };
    if !offset.as_affine3a().is_finite() || !rest.to_affine().as_affine3a().is_finite() {
        return Err("its transform, or that of the nodes above it, overflows a 32-bit float");
    }
    Ok(Joint { offset, ..Joint::new(name, above.joint, rest) })
}
