//! Finding the joint or the morph target that a path stands for, and the joint of root motion.

use glam::{DAffine3, DQuat, DVec3};

use super::Import;
use super::clips::Track as GodotTrack;
use super::mixers::Mixer;
use super::model_names::is_imported_as;
use super::scene::node_name;
use super::text::Value;
use crate::import::names;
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
    pub(super) fn add_joint(&mut self, node: &str, bone: String, joint: Joint) {
        self.joints.insert((node.into(), bone), self.model.joints.len());
        self.model.joints.push(joint);
    }

    pub(super) fn name_joints_apart(&mut self) {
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
            None if !bone.is_empty() && !self.knows_bones_of(node) => {
                find(|ours, theirs| ours == theirs).or(find(is_imported_as))
            }
            own => own.copied(),
        }
    }

    /// Whether the scene has given the rig, and says all there is to know of the node at this path.
    fn knows_bones_of(&self, node: &str) -> bool {
        !self.skeletons.is_empty() && self.scene.opaque_source(node).is_none()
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
        sets().position(|set| set.name == node).or_else(|| by_name().filter(|_| !self.is_resolved))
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
            if bone.is_empty()
                && self.imported.root_motion.is_none()
                && self.joint(&node, "").is_none()
            {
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

    /// Records a bone that was not found. A rig may lack one, as in Godot. The import will fail if
    /// there is no rig at all, or if Godot may have numbered a bone that shares its name.
    pub(super) fn want_bone(&mut self, skeleton: &str, bone: &str, asked_at: Value<'_>) {
        let stem = bone.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end_matches('_');
        let may_be_renamed = !self.knows_bones_of(skeleton)
            && self
                .model
                .joint_names()
                .any(|name| is_imported_as(name, stem) || name.starts_with('#'));
        let has_no_rig =
            self.model.joints.len() == self.joints.keys().filter(|key| key.1.is_empty()).count();
        if may_be_renamed || has_no_rig && !self.is_resolved {
            self.missing.add("bones", bone, asked_at, self.scene.opaque_source(skeleton));
        } else {
            // Every clip of a library may have the same ones.
            if self.warned.insert(format!("{skeleton}:{bone}")) {
                let cause =
                    format!("{skeleton:?} has no bone {bone:?}, so its tracks are left out");
                self.warn(asked_at.fault(cause));
            }
        }
    }

    /// Rests nodes and shapes at their first keys in `RESET`, which Godot blends them about. Bones
    /// blend about their own rest.
    pub(super) fn rest_at_first_keys(&mut self, reset: &Clip) {
        let pose = self.model.sample(reset, crate::Time::ZERO);
        let root = self.imported.root_motion.as_ref().map(|(name, _)| name);
        for (_, &index) in self.joints.iter().filter(|((_, bone), _)| bone.is_empty()) {
            let joint = &mut self.model.joints[index];
            if Some(&joint.name) != root {
                joint.rest = pose.joints[index];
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
