//! Reading meshes to draw. A primitive that cannot be read is left out.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use serde_json::Value;

use super::accessors::Accessors;
use super::body::{self, Rig, whole};
use super::schema::{Document, Primitive};
use crate::model::mesh::{Binding, Mesh, Morph, Surface, Vertex, heaviest};

/// The `mode` of a primitive that is a list of triangles, a strip of them or a fan.
const TRIANGLES: usize = 4;
const STRIP: usize = 5;
const FAN: usize = 6;

pub(super) fn read(
    document: &Document,
    rig: &Rig<'_>,
    node_names: &[String],
    accessors: &mut Accessors,
) -> Vec<Mesh> {
    let mut reader = Reader { document, accessors, images: HashMap::new() };
    let anchors = body::anchors(document, rig.joints);
    let mut meshes = Vec::new();
    for (index, (node, anchor)) in document.nodes.iter().zip(anchors).enumerate() {
        let mesh = node.mesh.and_then(|mesh| document.meshes.get(mesh.0));
        let (Some(mesh), Some(anchor)) = (mesh, anchor) else { continue };
        let skin = whole(&node.skin).and_then(|skin| rig.skins.get(skin.0));
        let joints = skin.into_iter().flat_map(|it| it.joints.iter().zip(&it.inverse_binds));
        // The last binding is for vertices with no joints.
        let mut bindings: Vec<Binding> = joints.map(|(&it, &bind)| (Some(it), bind)).collect();
        bindings.push((anchor.joint, anchor.offset));

        for primitive in &mesh.primitives {
            let surface =
                reader.surface(primitive, bindings.len() - 1, rig.morph_sets.of_node[index]);
            meshes.extend(surface.map(|surface| Mesh {
                name: node_names[index].clone(),
                bindings: bindings.clone(),
                surface: Arc::new(surface),
            }));
        }
    }
    meshes
}

struct Reader<'a, 'b> {
    document: &'a Document,
    accessors: &'a mut Accessors<'b>,
    /// Each image that has been asked for, by its index.
    images: HashMap<usize, Option<Arc<[u8]>>>,
}

impl Reader<'_, '_> {
    fn surface(
        &mut self,
        primitive: &Primitive,
        joints: usize,
        morph_set: Option<usize>,
    ) -> Option<Surface> {
        self.accessors.spend(1 + joints + primitive.targets.len(), "").ok()?;
        let material = whole(&primitive.material).map(|it| &self.document.materials[it.0]);
        let material = &material.unwrap_or(&Value::Null)["pbrMetallicRoughness"];
        let (factor, texture) = (&material["baseColorFactor"], &material["baseColorTexture"]);
        let vertices = self.vertices(primitive, joints, texture)?;
        let targets = primitive.targets.iter().enumerate();
        let morphs = targets.filter_map(|(target, attributes)| {
            let offsets = body::read::<3>(attributes, "POSITION", primitive, self.accessors)?;
            let offsets = (0..vertices.len() as u32).zip(offsets.into_iter().map(narrow));
            let offsets = offsets.filter(|(_, offset)| *offset != Vec3::ZERO).collect();
            Some(Morph { target: (morph_set?, target), offsets })
        });
        Some(Surface {
            morphs: morphs.collect(),
            indices: self.indices(primitive, vertices.len())?,
            vertices,
            colour: std::array::from_fn(|part| factor[part].as_f64().unwrap_or(1.0) as f32),
            image: self.image(texture),
        })
    }

    fn vertices(
        &mut self,
        primitive: &Primitive,
        joints: usize,
        texture: &Value,
    ) -> Option<Vec<Vertex>> {
        let (attributes, accessors) = (&primitive.attributes, &mut *self.accessors);
        let positions = body::read::<3>(attributes, "POSITION", primitive, accessors)?;
        let normals =
            body::read::<3>(attributes, "NORMAL", primitive, accessors).unwrap_or_default();
        let uv_set = format!("TEXCOORD_{}", whole(&texture["texCoord"]).unwrap_or_default().0);
        let uvs = body::read::<2>(attributes, &uv_set, primitive, accessors).unwrap_or_default();
        let weights = body::read_weights(primitive, positions.len(), accessors)?;

        // Files with quantized vertices scale their UVs back this way.
        let transform = &texture["extensions"]["KHR_texture_transform"];
        let pair = |field: &str, usual: f64| {
            DVec2::from([0, 1].map(|part| transform[field][part].as_f64().unwrap_or(usual)))
        };
        let (scale, offset) = (pair("scale", 1.0), pair("offset", 0.0));

        let vertex = |(index, position): (usize, [f64; 3])| {
            let pairs = weights
                .iter()
                .flat_map(|[slots, weights]| slots[index].into_iter().zip(weights[index]));
            let pairs = pairs.filter(|&(slot, weight)| weight > 0.0 && (slot as usize) < joints);
            let mut influences = Vec::from_iter(pairs.map(|it| (it.0 as u32, it.1 as f32)));
            if influences.is_empty() {
                influences.push((joints as u32, 1.0));
            }
            Vertex {
                position: narrow(position),
                normal: normals.get(index).copied().map_or(Vec3::ZERO, narrow),
                uv: uvs.get(index).map_or(offset, |&uv| DVec2::from(uv) * scale + offset).as_vec2(),
                influences: heaviest(influences),
            }
        };
        Some(positions.into_iter().enumerate().map(vertex).collect())
    }

    fn indices(&mut self, primitive: &Primitive, vertices: usize) -> Option<Vec<u32>> {
        let listed: Vec<u32> = match whole(&primitive.indices) {
            Some(accessor) => {
                let indices = self.accessors.read_any::<1>(accessor, "indices").ok()?;
                indices.into_iter().map(|[index]| index as u32).collect()
            }
            None => (0..vertices as u32).collect(),
        };
        let indices: Vec<u32> = match whole(&primitive.mode).map_or(TRIANGLES, |mode| mode.0) {
            TRIANGLES => listed.as_chunks::<3>().0.concat(),
            STRIP => listed.windows(3).flatten().copied().collect(),
            FAN => listed.windows(3).flat_map(|it| [listed[0], it[1], it[2]]).collect(),
            _ => return None,
        };
        indices.iter().all(|&index| (index as usize) < vertices).then_some(indices)
    }

    fn image(&mut self, texture: &Value) -> Option<Arc<[u8]>> {
        let index = whole(&self.document.textures[whole(&texture["index"])?.0]["source"])?.0;
        let (image, buffers) = (&self.document.images[index], self.accessors.buffers());
        let load = || match image["uri"].as_str() {
            Some(uri) => buffers.at_uri(uri).map(Arc::from),
            None => Some(buffers.view(whole(&image["bufferView"])?, "").ok()?.bytes.into()),
        };
        self.images.entry(index).or_insert_with(load).clone()
    }
}

fn narrow(vector: [f64; 3]) -> Vec3 {
    DVec3::from(vector).as_vec3()
}
