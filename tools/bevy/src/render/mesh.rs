//! Meshes that Throng skins rather than Bevy.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{MeshVertexAttribute, VertexFormat};
use bevy::prelude::*;

// Bevy takes a mesh with its own joint attributes to have an entity for each joint.
pub(super) const JOINTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Throng_Joints", 0x7468_726f_6e67_0001, VertexFormat::Uint16x4);
pub(super) const WEIGHTS: MeshVertexAttribute =
    MeshVertexAttribute::new("Throng_Weights", 0x7468_726f_6e67_0002, VertexFormat::Float32x4);

/// Copies a skinned mesh, such as one of a glTF file, for a [`CrowdMaterial`](super::CrowdMaterial).
/// Its joint indices must be those of the crowd's [skin](super::Detail::skin). Its morph targets get
/// their weights from the crowd.
///
/// # Errors
/// If the mesh has no positions, joints or weights, or only the render world has them.
pub fn crowd_mesh(skinned: &Mesh) -> Result<Mesh> {
    let mut mesh = Mesh::new(skinned.primitive_topology(), skinned.asset_usage);
    for (&attribute, values) in skinned.try_attributes()? {
        let attribute = match attribute.id {
            id if id == Mesh::ATTRIBUTE_JOINT_INDEX.id => JOINTS,
            id if id == Mesh::ATTRIBUTE_JOINT_WEIGHT.id => WEIGHTS,
            _ => attribute,
        };
        mesh.try_insert_attribute(attribute, values.clone())?;
    }
    let needed =
        [(Mesh::ATTRIBUTE_POSITION, "positions"), (JOINTS, "joints"), (WEIGHTS, "weights")];
    if let Some((_, name)) = needed.iter().find(|(it, _)| !mesh.contains_attribute(*it)) {
        return Err(format!("the mesh cannot be skinned: it has no {name}").into());
    }
    if let Some(indices) = skinned.try_indices_option()? {
        mesh.insert_indices(indices.clone());
    }
    if let Ok(targets) = skinned.try_morph_targets() {
        mesh.try_set_morph_targets(targets.clone())?;
        mesh.try_set_morph_target_names(
            skinned.try_morph_target_names()?.unwrap_or_default().to_vec(),
        )?;
        // A character that is spawned later must find out what targets it has.
        mesh.asset_usage |= RenderAssetUsages::MAIN_WORLD;
    }
    Ok(mesh)
}
