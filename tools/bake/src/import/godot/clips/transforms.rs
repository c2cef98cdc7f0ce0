//! Tracks that move bones and nodes, or weight blend shapes.

use glam::{DQuat, DVec3};

use super::repeats::Converted;
use super::{Kind, TRANSFORM_PROPERTIES, Track, keys, resample};
use crate::Diagnostic;
use crate::import::godot::Import;
use crate::import::godot::saved::euler_order;
use crate::import::godot::text::Value;
use crate::model::{self, Clip, Curve, Interpolation, ValueCurve, ValueTrack};

impl Import<'_> {
    /// A position, rotation or scale track on the `node` that the archive calls `target`, or on its bone.
    pub(super) fn transform_track(
        &mut self,
        track: &Track<'_>,
        keys: Value<'_>,
        [node, target]: [&str; 2],
        clip: &mut Clip,
    ) -> Result<Option<Converted>, Diagnostic> {
        let (bone, joint) = (track.property, self.joint(node, track.property));
        if joint.is_none() && !bone.is_empty() {
            self.want_bone(node, bone, track.path);
            return Ok(None);
        }
        if self.disabled.contains(&(node.into(), bone.into())) {
            return Ok(None);
        }
        let on_node = |property, curve| {
            Converted::Value(ValueTrack::new(format!("{target}:{property}"), curve))
        };
        let [position, rotation, scale] = TRANSFORM_PROPERTIES;
        if track.kind == Kind::Rotation {
            let curve = keys::rotations(track, keys::packed::<6, _>(track, keys, clip)?, clip)?;
            return Ok(Some(match joint {
                Some(joint) => Converted::OfRig(model::Track::Rotation(joint, curve)),
                None => on_node(rotation, ValueCurve::Rotation(curve)),
            }));
        }
        let mut curve: Curve<DVec3> =
            keys::curve(track, keys::packed::<5, _>(track, keys, clip)?, clip)?;
        Ok(Some(match (joint, track.kind) {
            (Some(joint), Kind::Position) => {
                // Godot divides the keys of a retargeted skeleton by its height.
                let skeleton = self.scene.node(node).filter(|_| !bone.is_empty());
                let height =
                    skeleton.map_or(Ok(1.0), |it| it.object.number_or("motion_scale", 1.0))?;
                curve.transform(|position| position * height, DVec3::ZERO);
                Converted::OfRig(model::Track::Translation(joint, curve))
            }
            (Some(joint), _) => Converted::OfRig(model::Track::Scale(joint, curve)),
            (None, Kind::Position) => on_node(position, ValueCurve::Vec3(curve)),
            (None, _) => on_node(scale, ValueCurve::Vec3(curve)),
        }))
    }

    /// Gives a value track to the rig, if it is on a blend shape or moves a `node` that is a joint.
    pub(super) fn on_rig_or_node(
        &mut self,
        track: &Track<'_>,
        mut value: ValueTrack,
        node: &str,
        clip: &Clip,
    ) -> Result<Converted, Diagnostic> {
        use model::Track::{MorphWeight, Rotation, Scale, Translation};

        let joint = self.joint(node, "").zip(self.scene.node(node).filter(|_| self.is_resolved));
        if value.discrete && (joint.is_some() || track.shape().is_some()) {
            model::with_curve!(&mut value.curve, curve => curve.interpolation = Interpolation::Step);
        }
        Ok(Converted::OfRig(match (&value.curve, track.shape(), joint, track.property) {
            (ValueCurve::Float(curve) | ValueCurve::Int(curve), Some(shape), ..) => {
                let (set, target) = self.add_morph(node, shape)?;
                MorphWeight { set, target, curve: curve.clone() }
            }
            (ValueCurve::Vec3(curve), _, Some((joint, _)), "position") => {
                Translation(joint, curve.clone())
            }
            (ValueCurve::Vec3(curve), _, Some((joint, _)), "scale") => Scale(joint, curve.clone()),
            (ValueCurve::Rotation(curve), _, Some((joint, _)), "quaternion") => {
                Rotation(joint, curve.clone())
            }
            (ValueCurve::Vec3(curve), _, Some((joint, node)), "rotation") => {
                let (order, [first, second, third]) = euler_order(&node.object)?;

                let turn = |it: DVec3| DQuat::from_euler(order, it[first], it[second], it[third]);
                Rotation(joint, resample::of_angles(curve, clip, turn))
            }
            _ => return Ok(Converted::Value(value)),
        }))
    }
}
