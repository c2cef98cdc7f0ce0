//! Reading meshes to draw.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3};
use ufbx::{Material, MeshPart, Node, Scene, Texture};

use super::morphs::channels_of;
use super::rig::Rig;
use super::space::Space;
use super::{body, name_of, to_vector};
use crate::model::mesh::{Mesh, Morph, Surface, Vertex, heaviest};

/// The colour of a mesh that has no material.
const GREY: [f32; 4] = [0.6, 0.6, 0.6, 1.0];

/// Reads the meshes of a scene that has its vertices. Images are looked for in `folder`.
pub(super) fn read(solid: &Scene, rig: &Rig<'_>, space: Space, folder: &Path) -> Vec<Mesh> {
    let (mut meshes, mut images, mut morph_sets) = (Vec::new(), HashMap::new(), 0..);
    for node in &solid.nodes {
        let Some(mesh) = node.mesh.as_deref() else { continue };
        let morph_set = channels_of(node).next().and_then(|_| morph_sets.next());
        // The first binding is for vertices with no joints.
        let (mut bindings, mut slots) = (vec![body::anchor(node, rig, space)], HashMap::new());
        for cluster in mesh.skin_deformers.iter().flat_map(|skin| &skin.clusters) {
            if let Some(binding) = body::binding(cluster, rig, space) {
                slots.insert(cluster.element.element_id, bindings.len() as u32);
                bindings.push(binding);
            }
        }
        for part in &mesh.material_parts {
            let corners = corners(mesh, part);
            let material = node.materials.get(part.index as usize).map(|it| &**it);
            let texture = material.and_then(|it| it.pbr.base_color.texture.as_deref());
            let image = texture.and_then(|texture| {
                let known = images.entry(texture.element.element_id);
                known.or_insert_with(|| image(texture, folder)).clone()
            });
            let surface = Surface {
                vertices: corners.iter().map(|&corner| vertex(mesh, corner, &slots)).collect(),
                indices: (0..corners.len() as u32).collect(),
                morphs: morph_set.map_or(Vec::new(), |set| morphs(node, mesh, set, &corners)),
                // An image takes the place of the colour.
                colour: if image.is_some() { [1.0; 4] } else { material.map_or(GREY, colour) },
                image,
            };
            let name = name_of(&node.element);
            meshes.push(Mesh { name, bindings: bindings.clone(), surface: Arc::new(surface) });
        }
    }
    meshes
}

/// The corners of a part's faces, three for each triangle.
fn corners(mesh: &ufbx::Mesh, part: &MeshPart) -> Vec<usize> {
    let (mut corners, mut of_face) = (Vec::new(), vec![0; 3 * mesh.max_face_triangles]);
    for &face in part.face_indices.iter().filter_map(|&face| mesh.faces.get(face as usize)) {
        let triangles = mesh.triangulate_face(&mut of_face, face) as usize;
        corners.extend(of_face[..3 * triangles].iter().map(|&corner| corner as usize));
    }
    corners
}

/// The vertex at a corner. `slots` gives the binding of each cluster, by its id.
fn vertex(mesh: &ufbx::Mesh, corner: usize, slots: &HashMap<u32, u32>) -> Vertex {
    let point = mesh.vertex_indices[corner] as usize;
    let weights = body::weights(mesh, point).filter(|it| it.1 > 0.0);
    let weights = weights
        .filter_map(|(it, weight)| Some((*slots.get(&it.element.element_id)?, weight as f32)));
    let mut influences = Vec::from_iter(weights);
    if influences.is_empty() {
        influences.push((0, 1.0));
    }
    let (normals, uvs) = (&mesh.vertex_normal, &mesh.vertex_uv);
    let normal = normals.indices.get(corner).and_then(|&it| normals.values.get(it as usize));
    let uv = uvs.indices.get(corner).and_then(|&it| uvs.values.get(it as usize));
    Vertex {
        position: mesh.vertices.get(point).map_or(Vec3::ZERO, |&it| to_vector(it).as_vec3()),
        normal: normal.map_or(Vec3::ZERO, |&it| to_vector(it).as_vec3()),
        uv: uv.map_or(Vec2::ZERO, |uv| DVec2::new(uv.x, 1.0 - uv.y).as_vec2()),
        influences: heaviest(influences),
    }
}

fn morphs(node: &Node, mesh: &ufbx::Mesh, set: usize, corners: &[usize]) -> Vec<Morph> {
    let stops = channels_of(node).flat_map(|channel| &channel.keyframes).enumerate();
    let morphs = stops.map(|(target, stop)| {
        let moved = HashMap::<_, _>::from_iter(body::offsets(&stop.shape));
        let offsets = (0..).zip(corners).filter_map(|(vertex, &corner)| {
            Some((vertex, moved.get(&(mesh.vertex_indices[corner] as usize))?.as_vec3()))
        });
        Morph { target: (set, target), offsets: offsets.collect() }
    });
    morphs.collect()
}

fn colour(material: &Material) -> [f32; 4] {
    let (map, ufbx::Vec4 { x, y, z, .. }) =
        (&material.pbr.base_color, material.pbr.base_color.value_vec4);
    if map.has_value { [x, y, z, 1.0].map(|part| part as f32) } else { GREY }
}

/// The bytes of a texture's image: those in the FBX file, or else those of a file beside it.
fn image(texture: &Texture, folder: &Path) -> Option<Arc<[u8]>> {
    if !texture.content.is_empty() {
        return Some(texture.content[..].into());
    }
    let relative = texture.relative_filename.replace('\\', "/");
    let paths = [folder.join(&relative), folder.join(Path::new(&relative).file_name()?)];
    Some(std::fs::read(paths.iter().find(|path| path.is_file())?).ok()?.into())
}
