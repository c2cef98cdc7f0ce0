//! Measuring the meshes against the joints that move them.

use glam::{DAffine3, DVec3};
use ufbx::{Mesh, Node, Scene};

use super::morphs::channels_of;
use super::rig::Rig;
use super::skins::to_affine;
use super::space::Space;
use super::{load, to_vector};
use crate::model::{Body, Transform};

/// A joint that has weight in a vertex, and the transform from the file's vertex into its space.
type Influence = (Option<usize>, DAffine3);

/// Measures the meshes. Vertices are left out of `scene` and read here from the file's `bytes`, so
/// that a fault in them only leaves the body partial and cannot stop an import.
pub(super) fn measure(bytes: &[u8], scene: &Scene, rig: &Rig<'_>, space: Space) -> Body {
    let mut body = Body::default();
    if scene.meshes.is_empty() {
        return body;
    }
    let Some(solid) = load::geometry(bytes).filter(|it| it.nodes.len() == scene.nodes.len()) else {
        return Body { is_partial: true, ..body };
    };
    let mut morph_sets = 0..;
    for node in &solid.nodes {
        let Some(mesh) = node.mesh.as_deref() else { continue };
        let morph_set = channels_of(node).next().and_then(|_| morph_sets.next());
        let anchor = anchor(node, rig, space);
        if anchor.0.is_none() && morph_set.is_none() && mesh.skin_deformers.is_empty() {
            // The mesh is scenery, which nothing moves.
            continue;
        }
        let influences = |vertex: usize| {
            let bound = bound(mesh, vertex, rig, space);
            if bound.is_empty() { vec![anchor] } else { bound }
        };
        for (vertex, &position) in mesh.vertices.iter().enumerate() {
            for (joint, transform) in influences(vertex) {
                body.add_vertex(joint, transform.transform_point3(to_vector(position)));
            }
        }
        let Some(set) = morph_set else { continue };
        for (target, stop) in channels_of(node).flat_map(|channel| &channel.keyframes).enumerate() {
            for (vertex, offset) in offsets(&stop.shape).filter(|it| it.0 < mesh.vertices.len()) {
                for (joint, transform) in influences(vertex) {
                    body.add_morph(joint, (set, target), transform.transform_vector3(offset));
                }
            }
        }
    }
    body.into_sound()
}

/// The joint that a mesh hangs from.
fn anchor(node: &Node, rig: &Rig<'_>, space: Space) -> Influence {
    let world = to_affine(node.geometry_to_world);
    let mut lineage = std::iter::successors(Some(node), |node| node.parent.as_deref());
    match lineage.find_map(|above| Some((rig.joint_of(above)?, above))) {
        Some((joint, above)) => {
            (Some(joint), space.lengths() * to_affine(above.node_to_world).inverse() * world)
        }
        None => (None, space.outermost(Transform::IDENTITY).to_affine() * space.lengths() * world),
    }
}

/// The joints that a vertex is skinned to.
fn bound(mesh: &Mesh, vertex: usize, rig: &Rig<'_>, space: Space) -> Vec<Influence> {
    let mut influences = Vec::new();
    for skin in &mesh.skin_deformers {
        let Some(listed) = skin.vertices.get(vertex) else { continue };
        let weights = skin.weights.get(listed.weight_begin as usize..).unwrap_or_default();
        let weights = weights.iter().take(listed.num_weights as usize);
        influences.extend(weights.filter(|it| it.weight != 0.0).filter_map(|weight| {
            let cluster = skin.clusters.get(weight.cluster_index as usize)?;
            let joint = rig.joint_of(cluster.bone_node.as_deref()?)?;
            Some((Some(joint), space.lengths() * to_affine(cluster.geometry_to_bone)))
        }));
    }
    influences
}

/// The vertices that a shape moves, and how far.
fn offsets(shape: &ufbx::BlendShape) -> impl Iterator<Item = (usize, DVec3)> {
    let moved = shape.offset_vertices.iter().zip(shape.position_offsets.iter()).enumerate();
    moved.map(|(index, (&vertex, &offset))| {
        (vertex as usize, to_vector(offset) * shape.offset_weights.get(index).unwrap_or(&1.0))
    })
}
