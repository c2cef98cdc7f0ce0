//! An Animation resource as a clip.

mod events;
mod keys;
mod track;
mod values;

use std::collections::BTreeSet;

use glam::{DQuat, DVec3};
use throng_formats::limits::MAX_CLIP_LENGTH;

use self::track::Kind;
pub(super) use self::track::Track;
pub(super) use self::values::{numeric, promote_integers};
use super::Import;
use super::libraries::{Animation, Library};
use super::models::list;
use super::scene::relative;
use super::text::{Object, Value};
use crate::model::{self, Clip, Curve, Marker, Provenance, ValueCurve, ValueTrack};
use crate::{Diagnostic, LoopMode, Time};

pub(super) const LOOP_MODES: [LoopMode; 3] = [LoopMode::None, LoopMode::Linear, LoopMode::PingPong];
/// The properties of a Node3D that position, rotation and scale tracks drive.
pub(super) const TRANSFORM_PROPERTIES: [&str; 3] = ["position", "quaternion", "scale"];
const MAX_KEYED_NUMBERS: usize = 1 << 24;

/// The length of an animation or a timeline.
pub(super) fn length(value: Option<Value<'_>>) -> Result<Time, Diagnostic> {
    let Some(value) = value else { return Ok(Time::from_secs(1)) };
    match value.duration()? {
        length if length <= MAX_CLIP_LENGTH => Ok(length),
        length => {
            Err(value.fault(format!("it is {length:?}, and the limit is {MAX_CLIP_LENGTH:?}")))
        }
    }
}

impl Import<'_> {
    pub(super) fn clip(
        &mut self,
        Animation { name, object }: &Animation,
        library: &Library,
        libraries: &[Library],
    ) -> Result<Clip, Diagnostic> {
        let mut clip = Clip::new(&library.names[name], length(object.get("length"))?);
        clip.provenance = Provenance::new(&object.origin.file);
        clip.loop_mode = object.choice_or("loop_mode", &LOOP_MODES, LoopMode::None)?;
        let mut compressed = BTreeSet::new();
        for track in Track::all_of(object)? {
            if track.get("compressed_track").is_some() {
                compressed.insert(track.path.text()?.to_owned());
            }
            let Some(keys) = track.get("keys") else { continue };
            self.spend_on_keys(keys.variant.size(), keys)?;
            let node = self.scene.resolve(&library.root, track.node);
            let target = self.target(&library.root, track.node);
            match track.kind {
                Kind::Value | Kind::Bezier => {
                    self.add_value_track(&track, keys, &target, &mut clip)?
                }
                Kind::Position | Kind::Rotation | Kind::Scale => {
                    self.add_transform_track(&track, keys, &node, &target, &mut clip)?;
                }
                Kind::BlendShape => {
                    let curve = keys::packed::<3, _>(&track, keys, &mut clip)?;
                    let (set, target) = self.add_morph(&node, track.property)?;
                    clip.tracks.push(model::Track::MorphWeight { set, target, curve });
                }
                Kind::Method => self.add_calls(&track, keys, &target, &mut clip)?,
                Kind::Audio => events::add_sounds(&track, keys, &target, &mut clip)?,
                Kind::Animation => {
                    let player = libraries.iter().find(|library| library.owner == node);
                    if player.is_some() || self.scene.opaque_source(&node).is_some() {
                        self.add_sub_animations(keys, player, &target, &mut clip)?;
                    } else {
                        let cause = "the scene itself has no such player, so the track is left out";
                        self.warn(track.path.fault(cause));
                    }
                }
            }
        }
        if !compressed.is_empty() {
            self.warn(object.origin.fault(format!(
                "the compressed tracks of {name:?} are left out ({}): bake the model that it came \
                 from, or import that into Godot without compression",
                list(&compressed)
            )));
        }
        self.add_markers(object, &mut clip)?;
        Ok(clip)
    }

    /// Counts keys against the import's limit, since a small file can use one large animation many
    /// times.
    pub(super) fn spend_on_keys(&mut self, count: usize, at: Value<'_>) -> Result<(), Diagnostic> {
        self.keyed_numbers += count;
        if self.keyed_numbers > MAX_KEYED_NUMBERS {
            return Err(at.fault(format!("the limit is {MAX_KEYED_NUMBERS} numbers in all keys")));
        }
        Ok(())
    }

    /// The path from the instance of the node that a mixer with this `root` calls `node`.
    pub(super) fn target(&self, root: &str, node: &str) -> String {
        match node {
            "" if root == self.root => ".".into(),
            _ if root == self.root => node.into(),
            _ => relative(self.root, &self.scene.resolve(root, node)),
        }
    }

    fn add_transform_track(
        &mut self,
        track: &Track<'_>,
        keys: Value<'_>,
        node: &str,
        target: &str,
        clip: &mut Clip,
    ) -> Result<(), Diagnostic> {
        let (bone, joint) = (track.property, self.joint(node, track.property));
        if joint.is_none() && !bone.is_empty() {
            self.want_bone(node, bone, track.path);
            return Ok(());
        }
        let on_node = |property, curve| ValueTrack::new(format!("{target}:{property}"), curve);
        let [position, rotation, scale] = TRANSFORM_PROPERTIES;
        if track.kind == Kind::Rotation {
            let curve: Curve<DQuat> = keys::packed::<6, _>(track, keys, clip)?;
            match joint {
                Some(joint) => clip.tracks.push(model::Track::Rotation(joint, curve)),
                None => clip.values.push(on_node(rotation, ValueCurve::Rotation(curve))),
            }
            return Ok(());
        }
        let mut curve: Curve<DVec3> = keys::packed::<5, _>(track, keys, clip)?;
        match (joint, track.kind) {
            (Some(joint), Kind::Position) => {
                // Godot divides the keys of a retargeted skeleton by its height.
                let skeleton = self.scene.node(node).map(|skeleton| &skeleton.object);
                let height = skeleton.map_or(Ok(1.0), |it| it.number_or("motion_scale", 1.0))?;
                curve.transform(|position| position * height, DVec3::ZERO);
                clip.tracks.push(model::Track::Translation(joint, curve));
            }
            (Some(joint), _) => clip.tracks.push(model::Track::Scale(joint, curve)),
            (None, Kind::Position) => clip.values.push(on_node(position, ValueCurve::Vec3(curve))),
            (None, _) => clip.values.push(on_node(scale, ValueCurve::Vec3(curve))),
        }
        Ok(())
    }

    fn add_markers(&mut self, animation: &Object, clip: &mut Clip) -> Result<(), Diagnostic> {
        let mut times = BTreeSet::new();
        for marker in animation.get("markers").map_or(Ok(Vec::new()), Value::items)? {
            let (name, time) = (marker.require("name")?.text()?, marker.require("time")?.time()?);
            if (Time::ZERO..clip.length).contains(&time) && times.insert(time) {
                clip.markers.push(Marker { time, name: name.into() });
            } else {
                self.warn(marker.fault(format!(
                    "{name:?} is left out: a marker must come before the clip's end, at a time of \
                     its own"
                )));
            }
        }
        Ok(())
    }
}
