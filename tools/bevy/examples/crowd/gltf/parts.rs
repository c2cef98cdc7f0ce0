//! Gathering a file's meshes into as few as will do, all bound to its first skin.

use bevy::ecs::system::SystemParam;
use bevy::gltf::{GltfMaterial, GltfMesh, GltfNode, GltfSkin};
use bevy::mesh::VertexAttributeValues;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;

use crate::Wardrobe;

/// The outfits to make.
#[derive(Resource)]
pub struct Outfits(pub Vec<Outfit>);

pub struct Outfit {
    /// The meshes whose nodes have any of these in their names are left out.
    pub hidden: Vec<String>,
    /// Whether what hangs from a joint that ends in `.l` or `.r` changes sides.
    pub is_left_handed: bool,
}

#[derive(SystemParam)]
pub struct Parts<'w> {
    outfits: Res<'w, Outfits>,
    files: Res<'w, Assets<Gltf>>,
    nodes: Res<'w, Assets<GltfNode>>,
    skins: Res<'w, Assets<GltfSkin>>,
    binds: Res<'w, Assets<SkinnedMeshInverseBindposes>>,
    groups: Res<'w, Assets<GltfMesh>>,
    meshes: Res<'w, Assets<Mesh>>,
    materials: Res<'w, Assets<GltfMaterial>>,
}

/// How a node's vertices come to be bound to the first skin.
struct Fit {
    to_bind_pose: Mat4,
    /// For a mesh with no skin, the joint that it hangs from.
    joint: Option<u16>,
}

fn get<'a, A: Asset>(assets: &'a Assets<A>, handle: &Handle<A>) -> Result<&'a A> {
    Ok(assets.get(handle).ok_or("part of the model is missing")?)
}

impl Parts<'_> {
    pub fn wardrobe(&self, file: &Handle<Gltf>) -> Result<Wardrobe> {
        let file = get(&self.files, file)?;
        let outfits =
            self.outfits.0.iter().map(|it| self.outfit(file, it)).collect::<Result<_>>()?;
        let materials = file.materials.iter().map(|it| get(&self.materials, it).map(standard));
        let materials = materials.chain([Ok(default())]).collect::<Result<_>>()?;
        Ok(Wardrobe { materials, outfits })
    }

    fn outfit(&self, file: &Gltf, wanted: &Outfit) -> Result<Vec<(Mesh, usize)>> {
        let skin = get(&self.skins, file.skins.first().ok_or("the model has no skin")?)?;
        let mut outfit = Vec::new();
        for handle in &file.nodes {
            let node = get(&self.nodes, handle)?;
            let is_hidden = wanted.hidden.iter().any(|word| node.name.contains(word));
            let Some(group) = node.mesh.as_ref().filter(|_| !is_hidden) else { continue };
            let Some(fit) = self.fit(file, skin, handle)? else {
                warn!("{} is left out, as the first skin does not move it", node.name);
                continue;
            };
            let fit = if wanted.is_left_handed { self.on_other_side(fit, skin) } else { fit };
            for primitive in &get(&self.groups, group)?.primitives {
                let material =
                    file.materials.iter().position(|it| Some(it) == primitive.material.as_ref());
                let mesh = fit.apply(get(&self.meshes, &primitive.mesh)?)?;
                add(&mut outfit, mesh, material.unwrap_or(file.materials.len()))?;
            }
        }

        Ok(outfit)
    }

    fn on_other_side(&self, fit: Fit, skin: &GltfSkin) -> Fit {
        let name = |joint: usize| self.nodes.get(&skin.joints[joint]).map_or("", |node| &node.name);
        let opposite = fit.joint.and_then(|own| {
            let (stem, _) = name(own.into()).rsplit_once('.')?;
            (0..skin.joints.len()).find(|&it| {
                it != usize::from(own) && name(it).rsplit_once('.').is_some_and(|it| it.0 == stem)
            })
        });
        let to_bind_pose = Mat4::from_scale(Vec3::new(-1.0, 1.0, 1.0)) * fit.to_bind_pose;
        opposite.map_or(fit, |joint| Fit { to_bind_pose, joint: Some(joint as u16) })
    }

    fn fit(&self, file: &Gltf, first: &GltfSkin, node: &Handle<GltfNode>) -> Result<Option<Fit>> {
        let bind = |skin: &GltfSkin, joint: usize| -> Result<Mat4> {
            let binds = get(&self.binds, &skin.inverse_bind_matrices)?;
            Ok(binds.get(joint).copied().unwrap_or_default())
        };
        if let Some(skin) = &get(&self.nodes, node)?.skin {
            let skin = get(&self.skins, skin)?;
            let to_bind_pose = bind(first, 0)?.inverse() * bind(skin, 0)?;
            return Ok((skin.joints == first.joints).then_some(Fit { to_bind_pose, joint: None }));
        }

        let (mut node, mut to_node) = (node, Mat4::IDENTITY);
        loop {
            if let Some(joint) = first.joints.iter().position(|joint| joint == node) {
                let to_bind_pose = bind(first, joint)?.inverse() * to_node;
                return Ok(Some(Fit { to_bind_pose, joint: Some(joint as u16) }));
            }
            to_node = get(&self.nodes, node)?.transform.to_matrix() * to_node;
            let is_parent =
                |it: &&_| self.nodes.get(*it).is_some_and(|it| it.children.contains(node));
            let Some(parent) = file.nodes.iter().find(is_parent) else { return Ok(None) };
            node = parent;
        }
    }
}

impl Fit {
    fn apply(&self, mesh: &Mesh) -> Result<Mesh> {
        let mut mesh = mesh.clone().transformed_by(Transform::from_matrix(self.to_bind_pose));
        if let Some(targets) = mesh.morph_targets() {
            let turn = |offset| self.to_bind_pose.transform_vector3(offset);
            let moved =
                targets.iter().map(|it| [it.position, it.normal, it.tangent].map(turn).into());
            mesh.set_morph_targets(moved.collect());
        }
        if let Some(joint) = self.joint {
            let count = mesh.count_vertices();
            let joints = VertexAttributeValues::Uint16x4(vec![[joint, 0, 0, 0]; count]);
            mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, joints);
            mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![Vec4::X; count]);
        }
        if self.to_bind_pose.determinant() < 0.0 {
            mesh.invert_winding()?;
        }
        Ok(mesh)
    }
}

/// Merges it with an earlier mesh if it can, to save each character an entity.
fn add(outfit: &mut Vec<(Mesh, usize)>, mesh: Mesh, material: usize) -> Result {
    let layout = |mesh: &Mesh| {
        let attributes = Vec::from_iter(mesh.attributes().map(|(attribute, _)| attribute.id));
        (attributes, mesh.indices().is_some(), mesh.primitive_topology())
    };
    let is_alike = |other: &Mesh| {
        layout(other) == layout(&mesh) && !(other.has_morph_targets() || mesh.has_morph_targets())
    };
    match outfit.iter_mut().find(|it| it.1 == material && is_alike(&it.0)) {
        Some((alike, _)) => alike.merge(&mesh)?,
        None => outfit.push((mesh, material)),
    }
    Ok(())
}

fn standard(material: &GltfMaterial) -> StandardMaterial {
    StandardMaterial {
        base_color: material.base_color,
        base_color_texture: material.base_color_texture.clone(),
        metallic: material.metallic,
        perceptual_roughness: material.perceptual_roughness,
        metallic_roughness_texture: material.metallic_roughness_texture.clone(),
        normal_map_texture: material.normal_map_texture.clone(),
        alpha_mode: material.alpha_mode,
        double_sided: material.double_sided,
        cull_mode: material.cull_mode,
        ..default()
    }
}
