//! The skins and the extents of a resolved scene's meshes.

use std::collections::HashMap;

use glam::{BVec3, DAffine3, DVec3};

use super::Import;
use super::scene::Node;

use super::text::{Value, Variant};
use crate::Diagnostic;
use crate::import::tree::Anchor;
use crate::model::Skin;

impl Import<'_> {
    /// Gives each mesh that joints move a skin, named after its node's path. A mesh that hangs from
    /// one joint has a skin of that joint alone, and those come last.
    pub(super) fn add_meshes(&mut self, anchors: &HashMap<&str, Anchor>) -> Result<(), Diagnostic> {
        let mut hanging = Vec::new();
        for node in &self.scene.nodes {
            // The resolver gives a mesh as boxes: one for each entry of its skin, or one in all.
            let Some(boxes) = node.object.get("throng_boxes") else { continue };
            for shape in node.object.get("throng_shapes").map_or(Ok(Vec::new()), Value::items)? {
                self.add_morph(&node.path, shape.text()?)?;
            }
            let (boxes, Anchor { joint, offset }) = (boxes.items()?, anchors[&*node.path]);
            if let Some(skin) = self.skin(node)? {
                for ((&joint, &bind), extent) in
                    skin.joints.iter().zip(&skin.inverse_binds).zip(boxes)
                {
                    self.add_extent(Some(joint), bind, extent)?;
                }
                self.model.skins.push(skin);
            } else {
                boxes.into_iter().try_for_each(|extent| self.add_extent(joint, offset, extent))?;
                hanging.extend(joint.map(|joint| Skin::new(&node.path, vec![joint], vec![offset])));
            }
        }
        self.model.skins.append(&mut hanging);
        Ok(())
    }

    fn skin(&self, Node { object, path, .. }: &Node) -> Result<Option<Skin>, Diagnostic> {
        let skeleton = self.scene.resolve(path, object.text_or("skeleton", "")?);
        let (Some(Variant::Resource(skin)), Some(bones)) =
            (object.get("skin").map(|it| it.variant), self.skeletons.get(&skeleton))
        else {
            return Ok(None);
        };
        let (mut joints, mut binds) = (Vec::new(), Vec::new());
        for prefix in skin.numbered("bind/", "pose")? {
            let name = match skin.text_or(&format!("{prefix}name"), "")? {
                "" => bones.get(skin.number_or(&format!("{prefix}bone"), 0.0)? as usize),
                name => bones.iter().find(|bone| *bone == name),
            };
            // Godot too falls back on the first bone.
            let Some(joint) = name.or(bones.first()).and_then(|it| self.joint(&skeleton, it))
            else {
                return Ok(None);
            };
            joints.push(joint);
            binds.push(skin.require(&format!("{prefix}pose"))?.transform()?);
        }
        Ok((!joints.is_empty()).then(|| Skin::new(path, joints, binds)))
    }

    /// Notes the corners of an `AABB`, unless it is null.
    fn add_extent(
        &mut self,
        joint: Option<usize>,
        to_joint: DAffine3,
        extent: Value<'_>,
    ) -> Result<(), Diagnostic> {
        if !extent.is_null() {
            let numbers = extent.numbers::<6>()?;
            let [low, size] = [0, 3].map(|first| DVec3::from_slice(&numbers[first..]));
            for corner in 0..8 {
                let is_far = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
                let corner = DVec3::select(is_far, low + size, low);
                self.model.body.add_vertex(joint, to_joint.transform_point3(corner));
            }
        }
        Ok(())
    }
}
