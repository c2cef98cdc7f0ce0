//! Measuring the meshes against the joints that move them.

use crate::model::mesh::Binding;
use glam::{DAffine3, DVec3};
use serde_json::Value;

use super::accessors::Accessors;
use super::nodes;
use super::schema::{Document, Primitive, Whole};
use super::transform::Local;
use crate::import::tree::{Anchor, FromNodes};
use crate::model::{Body, Joint, MorphSet, Skin};

pub(super) struct Rig<'a> {
    pub joints: &'a FromNodes<Joint>,
    pub skins: &'a [Skin],
    pub morph_sets: &'a FromNodes<MorphSet>,
}

/// Measures the meshes. A fault in one only leaves the body partial, and does not stop the import.
pub(super) fn measure(document: &Document, rig: &Rig<'_>, accessors: &mut Accessors) -> Body {
    let mut body = Body::default();
    let anchors = anchors(document, rig.joints);
    for node in 0..document.nodes.len() {
        let anchor = anchors.get(node).copied().flatten();
        body.is_partial |= add_node(document, node, anchor, rig, accessors, &mut body).is_none();
    }
    body.into_sound()
}

/// Where each node hangs, unless a transform above it is faulty.
pub(super) fn anchors(document: &Document, joints: &FromNodes<Joint>) -> Vec<Option<Anchor>> {
    let parents = nodes::parents(document).unwrap_or_default();
    let mut anchors = vec![None; parents.len()];
    let roots = (0..parents.len()).filter(|&node| parents[node].is_none());
    let mut waiting = Vec::from_iter(roots.map(|node| (node, Some(Anchor::default()))));
    while let Some((index, above)) = waiting.pop() {
        let node = &document.nodes[index];
        let anchor = match joints.of_node[index] {
            Some(joint) => Some(Anchor { joint: Some(joint), offset: DAffine3::IDENTITY }),
            None => above
                .zip(Local::of_node(node, index).ok())
                .map(|(above, local)| Anchor { offset: above.offset * local.to_affine(), ..above }),
        };
        anchors[index] = anchor;
        // A child may be listed twice.
        let mut children = Vec::from_iter(node.children.iter().map(|child| child.0));
        children.sort_unstable();
        children.dedup();
        waiting.extend(children.into_iter().map(|child| (child, anchor)));
    }
    anchors
}

fn add_node(
    document: &Document,
    index: usize,
    anchor: Option<Anchor>,
    rig: &Rig<'_>,
    accessors: &mut Accessors,
    body: &mut Body,
) -> Option<()> {
    let (node, morph_set) = (&document.nodes[index], rig.morph_sets.of_node[index]);
    let Some(mesh) = node.mesh else { return Some(()) };
    let skin = match &node.skin {
        Value::Null => None,
        skin => Some(rig.skins.get(whole(skin)?.0)?),
    };
    if skin.is_none() && morph_set.is_none() && anchor?.joint.is_none() {
        // The mesh is scenery, which nothing moves.
        return Some(());
    }
    if node.extensions.get("EXT_mesh_gpu_instancing").is_some() {
        return None;
    }
    for primitive in &document.meshes.get(mesh.0)?.primitives {
        // Charging for each primitive keeps a file from taking long with many that have no
        // vertices.
        accessors.spend(1 + primitive.targets.len(), "").ok()?;
        let positions = read::<3>(&primitive.attributes, "POSITION", primitive, accessors)?;
        let weights = match skin {
            Some(_) => read_weights(primitive, positions.len(), accessors)?,
            None => Vec::new(),
        };
        let influences = |vertex: usize| -> Option<Vec<Binding>> {
            match skin.filter(|_| !weights.is_empty()) {
                Some(skin) => bound(skin, &weights, vertex),
                None => anchor.map(|anchor| vec![(anchor.joint, anchor.offset)]),
            }
        };
        for (vertex, position) in positions.iter().enumerate() {
            for (joint, transform) in influences(vertex)? {
                body.add_vertex(joint, transform.transform_point3((*position).into()));
            }
        }
        let targets = primitive.targets.iter().enumerate();
        for (target, attributes) in targets.filter(|(_, it)| it.get("POSITION").is_some()) {
            let offsets = read::<3>(attributes, "POSITION", primitive, accessors)?;
            let offsets = offsets.into_iter().map(DVec3::from).take(positions.len()).enumerate();
            for (vertex, offset) in offsets.filter(|&(_, offset)| offset != DVec3::ZERO) {
                for (joint, transform) in influences(vertex)? {
                    body.add_morph(
                        joint,
                        (morph_set?, target),
                        transform.transform_vector3(offset),
                    );
                }
            }
        }
    }
    Some(())
}

/// The joints and the weights of every vertex, four at a time.
type WeightSet = [Vec<[f64; 4]>; 2];

pub(super) fn read_weights(
    primitive: &Primitive,
    vertices: usize,
    accessors: &mut Accessors,
) -> Option<Vec<WeightSet>> {
    let attributes = &primitive.attributes;
    let sets = (0..).take_while(|set| attributes.get(format!("JOINTS_{set}")).is_some());
    sets.map(|set| {
        let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|name| {
            read::<4>(attributes, &format!("{name}_{set}"), primitive, accessors)
                .filter(|elements| elements.len() >= vertices)
        });
        Some([joints?, weights?])
    })
    .collect()
}

fn bound(skin: &Skin, sets: &[WeightSet], vertex: usize) -> Option<Vec<Binding>> {
    let pairs =
        sets.iter().flat_map(|[joints, weights]| joints[vertex].into_iter().zip(weights[vertex]));
    let mut slots = Vec::from_iter(pairs.filter(|pair| pair.1 != 0.0).map(|pair| pair.0));
    if slots.is_empty() {
        // Renderers give a vertex with no weights to its first joint.
        slots.push(sets[0][0][vertex][0]);
    }
    let influence = |slot: f64| {
        Some((Some(*skin.joints.get(slot as usize)?), skin.inverse_binds[slot as usize]))
    };
    slots.into_iter().map(influence).collect()
}

pub(super) fn read<const N: usize>(
    attributes: &Value,
    name: &str,
    primitive: &Primitive,
    accessors: &mut Accessors,
) -> Option<Vec<[f64; N]>> {
    let index = whole(attributes.get(name)?)?;
    // An accessor with no view reads as zeros, but under Draco it stands for data that is elsewhere.
    let is_draco = primitive.extensions.get("KHR_draco_mesh_compression").is_some();
    if is_draco && !accessors.has_view(index) {
        return None;
    }
    accessors.read_any(index, name).ok()
}

pub(super) fn whole(value: &Value) -> Option<Whole> {
    value.as_number()?.clone().try_into().ok()
}
