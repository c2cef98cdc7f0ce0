//! What becomes a joint or a morph target: bones, blend shapes, and the node of root motion.

use glam::{DAffine3, DQuat, DVec3};
use throng_formats::limits::MAX_JOINTS;

use super::Import;
use super::clips::Track as GodotTrack;
use super::mixers::Mixer;
use super::models::is_imported_as;
use super::scene::{Node, node_name};
use super::text::Value;
use crate::import::names;
use crate::import::tree::{self, Placed};
use crate::model::{Clip, Joint, Keyable, MorphSet, Track, Transform};
use crate::{Diagnostic, RootAxes};

/// A matrix in parts. One that flattens has no rotation to find.
pub(super) fn decompose(matrix: DAffine3) -> Transform {
    let translation = matrix.translation;
    if matrix.matrix3.determinant() == 0.0 {
        let scale = DVec3::from([0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()));
        return Transform { translation, rotation: DQuat::IDENTITY, scale };
    }
    let (scale, rotation, _) = matrix.to_scale_rotation_translation();
    Transform { translation, rotation: rotation.normalized(), scale }
}

impl Import<'_> {
    /// The bones of each Skeleton3D become joints, unless a model has given the rig.
    pub(super) fn add_skeletons(&mut self) -> Result<(), Diagnostic> {
        if !self.model.joints.is_empty() {
            return Ok(());
        }
        let skeletons = self.scene.nodes.iter().filter(|node| node.object.class == "Skeleton3D");
        for skeleton in skeletons {
            self.add_skeleton(skeleton)?;
        }
        self.name_joints_apart();
        Ok(())
    }

    fn add_skeleton(&mut self, Node { object, path, .. }: &Node) -> Result<(), Diagnostic> {
        let bones = object.numbered("bones/", "name")?;
        if self.model.joints.len() + bones.len() > MAX_JOINTS {
            return Err(object.origin.fault(format!("the limit is {MAX_JOINTS} bones")));
        }
        let property = |bone: usize, name| object.get(&format!("{}{name}", bones[bone]));
        let mut parents = Vec::new();
        for bone in 0..bones.len() {
            let parent = property(bone, "parent").map_or(Ok(-1), Value::integer)?;
            parents.push(usize::try_from(parent).ok());
        }
        check_hierarchy(&parents).map_err(|cause| object.origin.fault(cause))?;

        let (first, placement) = (self.model.joints.len(), self.scene.placement(path, self.root)?);
        let joints = tree::fold(&parents, 0..bones.len(), |bone, above| {
            let rest = property(bone, "rest").map_or(Ok(DAffine3::IDENTITY), Value::transform)?;
            Ok(Placed::Joint(Joint {
                name: object.require(&format!("{}name", bones[bone]))?.text()?.into(),
                alias: None,
                parent: above.joint.map(|parent| first + parent),
                offset: if above.joint.is_some() { DAffine3::IDENTITY } else { placement },
                rest: decompose(rest),
            }))
        })?;
        joints.items.into_iter().for_each(|joint| self.add_joint(path, joint.name.clone(), joint));
        Ok(())
    }

    fn add_joint(&mut self, node: &str, bone: String, joint: Joint) {
        self.joints.insert((node.into(), bone), self.model.joints.len());
        self.model.joints.push(joint);
    }

    fn name_joints_apart(&mut self) {
        let names = self.model.joints.iter_mut().map(|joint| &mut joint.name);
        let place = |index| format!("joint {index}");
        names::make_unique("joint", names, place, &mut self.imported.warnings);
    }

    /// The joint of a bone of the skeleton at `node`, or with no bone, of the node itself.
    pub(super) fn joint(&self, node: &str, bone: &str) -> Option<usize> {
        let find = |same: fn(&str, &str) -> bool| {
            self.model.joint_names().position(|name| same(name, bone))
        };
        match self.joints.get(&(node.into(), bone.into())) {
            None if !bone.is_empty() => {
                find(|ours, theirs| ours == theirs).or(find(is_imported_as))
            }
            own => own.copied(),
        }
    }

    /// The morph set and the target of a blend shape of the mesh at `node`.
    pub(super) fn morph(&self, node: &str, shape: &str) -> Option<(usize, usize)> {
        let set = self.morph_set(node)?;
        let names = &self.model.morph_sets[set].target_names;
        // Godot numbers the shapes that a model does not name.
        let numbered = shape.strip_prefix("morph_").and_then(|number| number.parse().ok());
        let numbered = numbered.filter(|&it| it < self.model.morph_sets[set].rest.len());
        Some((set, names.iter().position(|name| is_imported_as(name, shape)).or(numbered)?))
    }

    fn morph_set(&self, node: &str) -> Option<usize> {
        let sets = || self.model.morph_sets.iter();
        let by_name = || sets().position(|set| is_imported_as(&set.name, node_name(node)));
        sets().position(|set| set.name == node).or_else(by_name)
    }

    /// Finds or adds a blend shape: a scene tells of a mesh's shapes only by using them.
    pub(super) fn add_morph(
        &mut self,
        node: &str,
        shape: &str,
    ) -> Result<(usize, usize), Diagnostic> {
        if let Some(found) = self.morph(node, shape) {
            return Ok(found);
        }
        let name = format!("blend_shapes/{shape}");
        let rest =
            self.scene.node(node).map_or(Ok(0.0), |mesh| mesh.object.number_or(&name, 0.0))?;
        let index = self.morph_set(node).unwrap_or(self.model.morph_sets.len());
        if index == self.model.morph_sets.len() {
            self.model.morph_sets.push(MorphSet::new(node, Vec::new()));
        }
        let set = &mut self.model.morph_sets[index];
        let unnamed = set.target_names.len()..set.rest.len();
        set.target_names.extend(unnamed.map(|target| names::or_index(None, target)));
        set.target_names.push(shape.into());
        set.rest.push(rest);
        Ok((index, set.rest.len() - 1))
    }

    /// Takes the root motion joint from the first mixer that names one, since an archive has only
    /// one.
    pub(super) fn take_root_motion(&mut self, mixers: &[Mixer<'_>]) -> Result<(), Diagnostic> {
        for mixer in mixers {
            let Some(track) = mixer.root_motion_track() else { continue };
            let (node, bone) = GodotTrack::split(track.text()?);
            let node = self.scene.resolve(&mixer.root, node);
            if bone.is_empty() && self.imported.root_motion.is_none() {
                self.add_moving_node(&node);
            }
            let joint = self.joint(&node, bone).map(|joint| self.model.joints[joint].name.clone());
            match (joint, &self.imported.root_motion) {
                (Some(joint), None) => {
                    self.imported.scene_root = Some(joint.clone());
                    self.imported.root_motion = Some((joint, RootAxes::ALL));
                }
                (Some(joint), Some((taken, _))) if joint == *taken => {}
                (_, Some((taken, _))) => self
                    .warn(track.fault(format!(
                        "an archive has one root motion track, which is {taken:?}"
                    ))),
                (None, None) => self.want_bone(&node, bone, track),
            }
        }
        Ok(())
    }

    /// Makes a joint of a plain node. It rests at the origin, so that its motion is its tracks' own.
    fn add_moving_node(&mut self, node: &str) {
        let name = self.scene.node(node).map_or(node_name(node), |node| &node.name);
        let of_model = self.model.joints.iter().position(|joint| is_imported_as(&joint.name, name));
        match of_model.filter(|_| self.scene.opaque_source(node).is_some()) {
            Some(joint) => _ = self.joints.insert((node.into(), String::new()), joint),
            None => {
                self.add_joint(node, String::new(), Joint::new(name, None, Transform::IDENTITY))
            }
        }
        self.name_joints_apart();
    }

    /// Records a bone that was not found. A rig may lack one, as in Godot, but with no rig at all
    /// the import will fail.
    pub(super) fn want_bone(&mut self, skeleton: &str, bone: &str, asked_at: Value<'_>) {
        if self.model.joints.len() == self.joints.keys().filter(|key| key.1.is_empty()).count() {
            self.missing.add("bones", bone, asked_at, self.scene.opaque_source(skeleton));
        } else {
            self.warn(asked_at.fault(format!("the rig has no bone {bone:?}, so this is left out")));
        }
    }

    /// Rests bones and shapes at their first keys in `RESET`, which Godot blends them about.
    pub(super) fn rest_at_first_keys(&mut self, reset: &Clip) {
        let pose = self.model.sample(reset, crate::Time::ZERO);
        let root = self.imported.root_motion.as_ref().map(|(name, _)| name);
        for (joint, rest) in self.model.joints.iter_mut().zip(pose.joints) {
            if Some(&joint.name) != root {
                joint.rest = rest;
            }
        }
        for track in &reset.tracks {
            if let Track::MorphWeight { set, target, curve } = track {
                let rest = &mut self.model.morph_sets[*set].rest[*target];
                *rest = curve.keys.first().map_or(*rest, |key| key.1);
            }
        }
    }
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
