//! Posing a joint or a node of a timeline by hand.

use serde_json::json;
use throng_bake::Error;
use throng_bake::glam::{DQuat, DVec3};
use throng_bake::model::{Frame, Value};
use throng_bake::timeline::{Channel, Editor};
use throng_formats::path::ROOT;

/// Something that a gizmo can move.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Joint(String),
    /// A node of the game's, whose `position`, `rotation` and `scale` are properties.
    Node(String),
}

/// A small change to a local transform.
#[derive(Clone, Copy, Debug)]
pub enum Nudge {
    /// Along the parent's axes.
    Move(DVec3),
    /// By radians, about one of the target's own axes.
    Turn(usize, f64),
    /// By a factor on each of its own axes.
    Grow(DVec3),
}

impl Target {
    pub fn name(&self) -> &str {
        let (Self::Joint(name) | Self::Node(name)) = self;
        name
    }

    /// What the user sees it called.
    pub fn label(&self) -> &str {
        if *self == Self::Node(ROOT.into()) { "The instance" } else { self.name() }
    }

    /// The channels of its position, rotation and scale.
    pub fn channels(&self) -> [Channel; 3] {
        match self {
            Self::Joint(name) => Channel::of_joint(name),
            Self::Node(name) => Channel::of_node(name),
        }
    }

    /// Its position, rotation and scale at the playhead. A node that nothing drives is at rest in 3D.
    pub fn values(&self, editor: &Editor) -> [Value; 3] {
        let pose = editor.pose();
        let joint =
            editor.model().joints.iter().position(|joint| Self::Joint(joint.name.clone()) == *self);
        let local =
            joint.map_or(throng_bake::model::Transform::IDENTITY, |joint| pose.rig.joints[joint]);
        let mut values = [local.translation.into(), local.rotation.into(), local.scale.into()];
        for (value, channel) in values.iter_mut().zip(self.channels()) {
            if let Channel::Property(path) = channel
                && let Some(driven) = pose.value(&path)
            {
                *value = driven;
            }
        }
        values
    }

    /// Changes the pose, in whatever type the channel has. An angle is in degrees about Z.
    pub fn nudge(&self, editor: &mut Editor, nudge: Nudge) -> Result<(), Error> {
        let ([position, rotation, scale], channels) = (self.values(editor), self.channels());
        let (part, value): (usize, Value) = match (nudge, position, rotation, scale) {
            (Nudge::Move(by), Value::Vec3(at), ..) => (0, (at + by).into()),
            (Nudge::Move(by), Value::Vec2(at), ..) => (0, (at + by.truncate()).into()),
            (Nudge::Turn(axis, by), _, Value::Rotation(turn), _) => {
                (1, (turn * DQuat::from_axis_angle(DVec3::AXES[axis], by)).normalize().into())
            }
            (Nudge::Turn(2, by), _, Value::Float(angle), _) => {
                (1, (angle + by.to_degrees()).into())
            }
            (Nudge::Grow(by), .., Value::Vec3(size)) => (2, (size * by).into()),
            (Nudge::Grow(by), .., Value::Vec2(size)) => (2, (size * by.truncate()).into()),
            (Nudge::Grow(by), .., Value::Float(size)) => (2, (size * by.x).into()),
            _ => return Ok(()),
        };
        editor.set(channels[part].clone(), rounded(value))
    }

    /// Keys some of its position (0), rotation (1) and scale (2) as they are shown.
    pub fn key(&self, editor: &mut Editor, parts: &[usize]) -> Result<(), Error> {
        let (values, channels) = (self.values(editor), self.channels());
        for &part in parts {
            // A property that nothing drives yet gets its type from this.
            editor.set(channels[part].clone(), rounded(values[part].clone()))?;
        }
        editor.key(&Vec::from_iter(parts.iter().map(|&part| channels[part].clone())))
    }
}

/// A value to six decimal places, which keeps the file readable.
fn rounded(value: Value) -> Value {
    const SCALE: f64 = 1e6;
    match value {
        Value::Float(it) => ((it * SCALE).round() / SCALE).into(),
        Value::Vec2(it) => ((it * SCALE).round() / SCALE).into(),
        Value::Vec3(it) => ((it * SCALE).round() / SCALE).into(),
        other => other,
    }
}

/// A property's value as JSON, which is how the runtime's are read too.
pub fn as_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Float(number) => json!(number),
        Value::Vec2(vector) => json!(vector.to_array()),
        Value::Vec3(vector) => json!(vector.to_array()),
        Value::Vec4(vector) => json!(vector.to_array()),
        Value::Rotation(rotation) => json!(rotation.to_array()),
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::SpriteFrame(Frame::Index(index)) => json!(index),
        Value::SpriteFrame(Frame::Name(name)) => json!(name),
        _ => serde_json::Value::Null,
    }
}
