//! The properties that make up one track of an Animation.

use crate::Diagnostic;
use crate::import::godot::text::{Object, Value};

/// What a mesh's blend shapes begin with, as properties.
pub(in crate::import::godot) const SHAPES: &str = "blend_shapes/";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::import::godot) enum Kind {
    Value,
    Bezier,
    Position,
    Rotation,
    Scale,
    BlendShape,
    Method,
    Audio,
    Animation,
}

pub(in crate::import::godot) struct Track<'a> {
    pub(super) animation: &'a Object,
    /// The prefix of the track's property names.
    prefix: String,
    pub(super) index: u32,
    pub kind: Kind,
    pub(super) path: Value<'a>,
    /// The track's path up to the first colon.
    pub node: &'a str,
    /// The rest of the path: a property, a bone, a blend shape or nothing.
    pub property: &'a str,
}

impl<'a> Track<'a> {
    /// An animation's enabled tracks.
    pub fn all_of(animation: &'a Object) -> Result<Vec<Self>, Diagnostic> {
        let mut tracks = Vec::new();
        for (prefix, index) in animation.numbered("tracks/", "type")?.into_iter().zip(0..) {
            if animation.flag_or(&format!("{prefix}enabled"), true)? {
                let kind = kind(animation.require(&format!("{prefix}type"))?)?;
                let path = animation.require(&format!("{prefix}path"))?;
                let (node, property) = Self::split(path.text()?);
                let track = Self { animation, prefix, index, kind, path, node, property };
                if track.get("compressed_track").is_none() {
                    animation.require(&format!("{}keys", track.prefix))?;
                }
                tracks.push(track);
            }
        }
        Ok(tracks)
    }

    /// A track's path as its node and the rest.
    pub fn split(path: &str) -> (&str, &str) {
        path.split_once(':').unwrap_or((path, ""))
    }

    /// Whether the track is on a bone or a blend shape.
    pub fn drives_rig(&self) -> bool {
        use Kind::{Position, Rotation, Scale};
        matches!(self.kind, Position | Rotation | Scale) && !self.property.is_empty()
            || self.shape().is_some()
    }

    /// The blend shape that the track drives, by its own kind or as a property.
    pub(super) fn shape(&self) -> Option<&'a str> {
        match self.kind {
            Kind::BlendShape => Some(self.property),
            Kind::Value | Kind::Bezier => self.property.strip_prefix(SHAPES),
            _ => None,
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<Value<'a>> {
        self.animation.get(&format!("{}{name}", self.prefix))
    }
}

fn kind(value: Value<'_>) -> Result<Kind, Diagnostic> {
    Ok(match value.text()? {
        "value" => Kind::Value,
        "bezier" => Kind::Bezier,
        "position_3d" => Kind::Position,
        "rotation_3d" => Kind::Rotation,
        "scale_3d" => Kind::Scale,
        "blend_shape" => Kind::BlendShape,
        "method" => Kind::Method,
        "audio" => Kind::Audio,
        "animation" => Kind::Animation,
        other => return Err(value.fault(format!("{other:?} is not a type of track in Godot 4"))),
    })
}
