//! Measuring the meshes against the joints that move them.

use crate::model::mesh::Binding;
use glam::DVec3;
use ufbx::{Mesh, Node, Scene, SkinCluster};

use super::morphs::channels_of;
use super::rig::Rig;
use super::skins::to_affine;
use super::space::Space;
use super::to_vector;
use crate::model::{Body, Transform};

/// Measures the meshes of a scene that has its vertices.
pub(super) fn measure(solid: &Scene, rig: &Rig<'_>, space: Space) -> Body {
    let mut body = Body::default();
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
pub(super) fn anchor(node: &Node, rig: &Rig<'_>, space: Space) -> Binding {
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
fn bound(mesh: &Mesh, vertex: usize, rig: &Rig<'_>, space: Space) -> Vec<Binding> {
    weights(mesh, vertex).filter_map(|(cluster, _)| binding(cluster, rig, space)).collect()
}

/// The clusters that have weight in a vertex, and how much.
pub(super) fn weights(mesh: &Mesh, vertex: usize) -> impl Iterator<Item = (&SkinCluster, f64)> {
    mesh.skin_deformers.iter().flat_map(move |skin| {
        let listed = skin.vertices.get(vertex).and_then(|listed| {
            let weights = skin.weights.get(listed.weight_begin as usize..)?;
            Some(weights.iter().take(listed.num_weights as usize))
        });
        let weights = listed.into_iter().flatten().filter(|it| it.weight != 0.0);
        weights.filter_map(|it| Some((&**skin.clusters.get(it.cluster_index as usize)?, it.weight)))
    })
}

/// A cluster's joint, unless the rig lacks it.
pub(super) fn binding(cluster: &SkinCluster, rig: &Rig<'_>, space: Space) -> Option<Binding> {
    let joint = rig.joint_of(cluster.bone_node.as_deref()?)?;
    Some((Some(joint), space.lengths() * to_affine(cluster.geometry_to_bone)))
}

/// The vertices that a shape moves, and how far.
pub(super) fn offsets(shape: &ufbx::BlendShape) -> impl Iterator<Item = (usize, DVec3)> {
    let moved = shape.offset_vertices.iter().zip(shape.position_offsets.iter()).enumerate();
    moved.map(|(index, (&vertex, &offset))| {
        (vertex as usize, to_vector(offset) * shape.offset_weights.get(index).unwrap_or(&1.0))
    })
}
