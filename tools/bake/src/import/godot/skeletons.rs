//! The rig that a scene gives: the bones of its skeletons, and the nodes that move like bones.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DQuat};
use throng_formats::limits::MAX_JOINTS;

use super::Import;
use super::clips::{Kind, Track};
use super::libraries::Library;
use super::rig::decompose;
use super::scene::Node;
use super::text::{Object, Value};
use crate::Diagnostic;
use crate::import::tree::{self, Anchor, Placed};
use crate::model::{Joint, Keyable, Transform};

/// The property with which the resolver marks a node that is to be a joint.
const IS_JOINT: &str = "throng_is_joint";

/// The path of a skeleton, the name of a bone, and the kind of a track that some clip has for it.
type Keyed = HashSet<(String, String, Kind)>;

impl Import<'_> {
    /// Adds the scene's joints, and the skins of its meshes, unless a model has given the rig.
    pub(super) fn add_skeletons(&mut self, libraries: &[Library]) -> Result<(), Diagnostic> {
        self.warn_of_modifiers()?;
        if !self.model.joints.is_empty() {
            return Ok(());
        }
        let mut keyed = Keyed::new();
        for library in libraries {
            for animation in &library.animations {
                keyed.extend(Track::all_of(&animation.object)?.into_iter().map(|track| {
                    (
                        self.scene.resolve(&library.root, track.node),
                        track.property.into(),
                        track.kind,
                    )
                }));
            }
        }
        let mut anchors: HashMap<&str, Anchor> = HashMap::new();
        for node in &self.scene.nodes {
            let mut ancestors = self.scene.lineage(&node.path).skip(1);
            let above = ancestors.next().and_then(|parent| anchors.get(&*parent.path).copied());
            let anchor = self.anchor(node, above.unwrap_or_default())?;
            if node.object.class == "Skeleton3D" {
                self.add_skeleton(node, anchor, &keyed)?;
            }
            anchors.insert(&node.path, anchor);
        }
        self.name_joints_apart();
        self.add_meshes(&anchors)
    }

    /// A node's anchor, given its parent's. If the node is to be a joint, adds that.
    fn anchor(&mut self, node: &Node, above: Anchor) -> Result<Anchor, Diagnostic> {
        let (object, own) = (&node.object, node.transform()?);
        let mut joint = None;
        if object.class == "BoneAttachment3D" {
            let is_external = object.flag_or("use_external_skeleton", false)?;
            let path = if is_external { object.text_or("external_skeleton", "..")? } else { ".." };
            let bone =
                (self.scene.resolve(&node.path, path), object.text_or("bone_name", "")?.into());
            joint = self.joints.get(&bone).copied();
        } else if object.flag_or(IS_JOINT, false)? {
            self.check_room(1, object)?;
            joint = Some(self.model.joints.len());
            let new = Joint::new(&node.name, above.joint, decompose(own));
            self.add_joint(&node.path, String::new(), new.with_offset(above.offset));
        }
        Ok(match joint {
            Some(_) => Anchor { joint, offset: DAffine3::IDENTITY },
            None => Anchor { offset: above.offset * own, ..above },
        })
    }

    fn check_room(&self, joints: usize, of: &Object) -> Result<(), Diagnostic> {
        if self.model.joints.len() + joints > MAX_JOINTS {
            return Err(of.origin.fault(format!("the limit is {MAX_JOINTS} bones")));
        }
        Ok(())
    }

    fn add_skeleton(
        &mut self,
        Node { object, path, .. }: &Node,
        anchor: Anchor,
        keyed: &Keyed,
    ) -> Result<(), Diagnostic> {
        let bones = object.numbered("bones/", "name")?;
        self.check_room(bones.len(), object)?;
        let property = |bone: usize, name| object.get(&format!("{}{name}", bones[bone]));
        let (mut parents, mut names) = (Vec::new(), Vec::new());
        for (bone, prefix) in bones.iter().enumerate() {
            let parent = property(bone, "parent").map_or(Ok(-1), Value::integer)?;
            parents.push(usize::try_from(parent).ok());
            names.push(object.require(&format!("{prefix}name"))?.text()?.to_owned());
        }
        check_hierarchy(&parents).map_err(|cause| object.origin.fault(cause))?;

        let (first, rests_only) =
            (self.model.joints.len(), object.flag_or("show_rest_only", false)?);
        let joints = tree::fold(&parents, 0..bones.len(), |bone, above| {
            let rest = property(bone, "rest").map_or(Ok(DAffine3::IDENTITY), Value::transform)?;
            let mut rest = decompose(rest);
            if rests_only || !property(bone, "enabled").map_or(Ok(true), Value::flag)? {
                self.disabled.insert((path.clone(), names[bone].clone()));
            } else {
                let is_still = |kind| !keyed.contains(&(path.clone(), names[bone].clone(), kind));
                rest = posed(rest, |name, kind| property(bone, name).filter(|_| is_still(kind)))?;
            }
            let joint = Joint::new(&names[bone], above.joint.map(|it| first + it), rest);
            Ok(Placed::Joint(match above.joint {
                Some(_) => joint,
                None => Joint { parent: anchor.joint, ..joint.with_offset(anchor.offset) },
            }))
        })?;
        joints.items.into_iter().for_each(|joint| self.add_joint(path, joint.name.clone(), joint));
        self.skeletons.insert(path.clone(), names);
        Ok(())
    }

    /// Warns of the nodes that change a skeleton's pose after its animation.
    fn warn_of_modifiers(&mut self) -> Result<(), Diagnostic> {
        const ENDINGS: [&str; 5] =
            ["Modifier3D", "IK3D", "Constraint3D", "Disperser3D", "SpringBoneSimulator3D"];
        for Node { object, .. } in &self.scene.nodes {
            let class = &object.class;
            if ENDINGS.iter().any(|it| class.ends_with(it)) && object.flag_or("active", true)? {
                self.warn(
                    object.origin.fault(format!("a {class} does not change the baked poses")),
                );
            }
        }
        Ok(())
    }
}

/// A bone's rest, with the parts of its `saved` pose that no clip changes.
fn posed<'a>(
    mut rest: Transform,
    saved: impl Fn(&'static str, Kind) -> Option<Value<'a>>,
) -> Result<Transform, Diagnostic> {
    if let Some(position) = saved("position", Kind::Position) {
        rest.translation = position.numbers()?.into();
    }
    if let Some(rotation) = saved("rotation", Kind::Rotation) {
        rest.rotation = DQuat::from_array(rotation.numbers()?).normalized();
    }
    if let Some(scale) = saved("scale", Kind::Scale) {
        rest.scale = scale.numbers()?.into();
    }
    Ok(rest)
}

/// Checks that each bone leads up to a root. They may come in any order.
fn check_hierarchy(parents: &[Option<usize>]) -> Result<(), String> {
    if let Some(bone) = parents.iter().position(|&parent| parent >= Some(parents.len())) {
        return Err(format!("the parent of bone {bone} does not exist"));
    }
    match tree::find_cycle(parents) {
        Some(bone) => Err(format!("the parents of bone {bone} go round in a circle")),
        None => Ok(()),
    }
}
