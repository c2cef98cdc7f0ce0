//! What a track of a clip document drives, and making such tracks in code.

use std::fmt;

use glam::{DVec2, DVec3, DVec4, Quat, Vec2, Vec3, Vec4};

use super::clips::{Track, Value};

/// One thing that a track can drive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Channel {
    /// The property at `node/child:property`, or one component of it.
    Property(String),
    /// The local translation of a joint.
    Translation(String),
    /// The local rotation of a joint.
    Rotation(String),
    /// The local scale of a joint.
    Scale(String),
    /// The weight of a mesh's morph target.
    Morph(String, String),
}

impl Channel {
    /// The properties that place a node.
    #[doc(hidden)]
    pub const TRANSFORM: [&str; 3] = ["position", "rotation", "scale"];

    /// A node's position, rotation and scale.
    pub fn of_node(node: &str) -> [Self; 3] {
        Self::TRANSFORM.map(|property| Self::Property(format!("{node}:{property}")))
    }

    /// A joint's translation, rotation and scale.
    pub fn of_joint(joint: &str) -> [Self; 3] {
        [Self::Translation, Self::Rotation, Self::Scale].map(|channel| channel(joint.into()))
    }
}

impl From<&str> for Channel {
    fn from(path: &str) -> Self {
        Self::Property(path.into())
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Property(path) => f.write_str(path),
            Self::Translation(joint) => write!(f, "{joint} translation"),
            Self::Rotation(joint) => write!(f, "{joint} rotation"),
            Self::Scale(joint) => write!(f, "{joint} scale"),
            Self::Morph(mesh, target) => write!(f, "{mesh} {target}"),
        }
    }
}

impl Track {
    /// Moves steadily between pairs of seconds and value.
    pub fn new(
        channel: impl Into<Channel>,
        keys: impl IntoIterator<Item = (f64, impl Into<Value>)>,
    ) -> Self {
        let keys = keys.into_iter().map(|(seconds, value)| (seconds, value.into()));
        let mut track = Self { keys: Some(keys.collect()), ..Self::default() };
        match channel.into() {
            Channel::Property(path) => track.path = Some(path),
            Channel::Translation(joint) => track.translation = Some(joint),
            Channel::Rotation(joint) => track.rotation = Some(joint),
            Channel::Scale(joint) => track.scale = Some(joint),
            Channel::Morph(mesh, target) => track.morph = Some((mesh, target)),
        }
        track
    }

    /// The channel that the track drives, if it names exactly one.
    pub fn channel(&self) -> Option<Channel> {
        let named = [
            self.path.clone().map(Channel::Property),
            self.translation.clone().map(Channel::Translation),
            self.rotation.clone().map(Channel::Rotation),
            self.scale.clone().map(Channel::Scale),
            self.morph.clone().map(|(mesh, target)| Channel::Morph(mesh, target)),
        ];
        let mut named = named.into_iter().flatten();
        named.next().filter(|_| named.next().is_none())
    }
}

macro_rules! value_from {
    ($($type:ty => $variant:ident $(by $wide:ty)?),+) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $(let value = <$wide>::from(value);)?
                Self::$variant(value.into())
            }
        }
    )+};
}

value_from!(bool => Bool, i32 => Int, f32 => Float, f64 => Float, &str => Text);
value_from!([f64; 2] => Vec2, [f64; 3] => Vec3, [f64; 4] => Vec4);
value_from!(Vec2 => Vec2 by DVec2, Vec3 => Vec3 by DVec3, Vec4 => Vec4 by DVec4);

impl From<Quat> for Value {
    fn from(rotation: Quat) -> Self {
        Vec4::from(rotation).into()
    }
}
