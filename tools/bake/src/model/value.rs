//! Tracks on the properties of a game's own objects.

use glam::{DQuat, DVec2, DVec3, DVec4, Quat, Vec2, Vec3, Vec4};
use throng_formats::values::ValueKind;

use super::{Clip, Curve, Keyable};
use crate::Time;

/// A curve on a property, or on one component of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ValueTrack {
    /// `node/child:property`, with `:x` or the like after it for a component.
    pub path: String,
    /// The curve, of the property's type or a float for a component.
    pub curve: ValueCurve,
    /// Whether the track gives its latest key, and nothing before the first, instead of
    /// interpolating.
    pub discrete: bool,
    /// Whether the values are angles in radians. All tracks of that number then blend the short way
    /// round from its rest value, to a result from 0 to 2π.
    pub is_angle: bool,
    /// Whether a player starts from the value that the property has. That is gone by the first key,
    /// or by the latest first key of the clip's tracks that capture.
    pub captures: bool,
    /// A disabled track does nothing.
    pub enabled: bool,
}

/// A curve of any type that a property can have.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ValueCurve {
    /// One number.
    Float(Curve<f64>),
    /// Two numbers.
    Vec2(Curve<DVec2>),
    /// Three numbers.
    Vec3(Curve<DVec3>),
    /// Four numbers, such as a colour.
    Vec4(Curve<DVec4>),
    /// A quaternion.
    Rotation(Curve<DQuat>),
    /// A flag, with keys of 0 and 1. It is true from 0.5.
    Bool(Curve<f64>),
    /// A whole number, with keys of at most 2²⁴. It is rounded half away from zero.
    Int(Curve<f64>),
    /// Frames of a sprite.
    SpriteFrame {
        /// Each key is a frame's index, or −1 − n for `names[n]`.
        curve: Curve<f64>,
        /// The names of named frames. A curve that has any cannot interpolate.
        names: Vec<String>,
    },
}

/// Evaluates an expression with the curve inside a [`ValueCurve`], whatever its type.
macro_rules! with_curve {
    ($value_curve:expr, $curve:ident => $body:expr) => {
        match $value_curve {
            ValueCurve::Float($curve)
            | ValueCurve::Bool($curve)
            | ValueCurve::Int($curve)
            | ValueCurve::SpriteFrame { curve: $curve, .. } => $body,
            ValueCurve::Vec2($curve) => $body,
            ValueCurve::Vec3($curve) => $body,
            ValueCurve::Vec4($curve) => $body,
            ValueCurve::Rotation($curve) => $body,
        }
    };
}
pub(crate) use with_curve;

/// The value of a property at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// One number.
    Float(f64),
    /// Two numbers.
    Vec2(DVec2),
    /// Three numbers.
    Vec3(DVec3),
    /// Four numbers, such as a colour.
    Vec4(DVec4),
    /// A quaternion.
    Rotation(DQuat),
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// A frame of a sprite.
    SpriteFrame(Frame),
}

/// A frame of a sprite.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Frame {
    /// The frame's index in the sheet.
    Index(u32),
    /// The frame's name.
    Name(String),
}

impl ValueTrack {
    /// A track that interpolates, and is enabled.
    pub fn new(path: impl Into<String>, curve: ValueCurve) -> Self {
        let path = path.into();
        Self { path, curve, discrete: false, is_angle: false, captures: false, enabled: true }
    }

    /// The value at a time in `clip`, if the track gives one then.
    pub fn sample(&self, clip: &Clip, time: Time) -> Option<Value> {
        if !self.enabled || self.first_value().is_some_and(|first| time < first) {
            return None;
        }
        let numbers = self.numbers(clip, time)?;
        Some(Value::from_numbers(self.curve.kind(), numbers, self.curve.frame_name(numbers.x)))
    }

    /// The numbers that an archive should hold for a time in `clip`. `None` if the curve gives
    /// nothing.
    pub(crate) fn numbers(&self, clip: &Clip, time: Time) -> Option<DVec4> {
        let numbers = with_curve!(&self.curve, curve => if self.discrete && !curve.is_spliced() {
            let passed = curve.keys.partition_point(|key| key.0 <= time);
            curve.keys.get(passed.saturating_sub(1))?.1.normalized().widen()
        } else {
            curve.sample_in(clip, time)?.widen()
        });
        // An index that overshot below zero would be taken for a name.
        let indexed =
            matches!(&self.curve, ValueCurve::SpriteFrame { names, .. } if names.is_empty());
        Some(if indexed { numbers.max(DVec4::ZERO) } else { numbers })
    }

    /// The time in the clip before which the track gives nothing.
    pub(crate) fn start(&self) -> Time {
        self.first_value().unwrap_or_default().max(Time::ZERO)
    }

    /// The time of the track's first key, unless that key also holds before it.
    fn first_value(&self) -> Option<Time> {
        let waits = self.discrete || self.curve.is_spliced();
        self.curve.keys().next().filter(|_| waits).map(|key| key.0)
    }

    pub(crate) fn is_active(&self) -> bool {
        self.enabled && self.curve.keys().len() > 0
    }
}

impl ValueCurve {
    /// The type of property that the curve suits.
    pub fn kind(&self) -> ValueKind {
        match self {
            Self::Float(_) => ValueKind::Float,
            Self::Vec2(_) => ValueKind::Vec2,
            Self::Vec3(_) => ValueKind::Vec3,
            Self::Vec4(_) => ValueKind::Vec4,
            Self::Rotation(_) => ValueKind::Rotation,
            Self::Bool(_) => ValueKind::Bool,
            Self::Int(_) => ValueKind::Int,
            Self::SpriteFrame { .. } => ValueKind::SpriteFrame,
        }
    }

    pub(crate) fn keys(&self) -> impl ExactSizeIterator<Item = (Time, DVec4)> {
        (0..with_curve!(self, curve => curve.keys.len())).map(move |index| {
            with_curve!(self, curve => {
                let (time, value) = curve.keys[index];
                (time, value.normalized().widen())
            })
        })
    }

    pub(crate) fn corners(&self) -> Vec<Time> {
        with_curve!(self, curve => curve.corners())
    }

    pub(crate) fn is_spliced(&self) -> bool {
        with_curve!(self, curve => curve.is_spliced())
    }

    pub(crate) fn frame_names(&self) -> &[String] {
        if let Self::SpriteFrame { names, .. } = self { names } else { &[] }
    }

    /// The name that a number on this curve stands for, if it stands for one.
    pub(crate) fn frame_name(&self, number: f64) -> Option<&str> {
        let name = self.frame_names().get((-1.0 - number) as usize);
        name.filter(|_| number < 0.0).map(String::as_str)
    }
}

impl Value {
    /// The value that a curve's numbers stand for. `name` is that of a sprite frame that has one.
    #[deny(clippy::wildcard_enum_match_arm)]
    pub(crate) fn from_numbers(kind: ValueKind, numbers: DVec4, name: Option<&str>) -> Self {
        // Rounding starts from an `f32`, as it does in play, so that a tie is not missed by a hair.
        let whole = (numbers.x as f32).round();
        match kind {
            ValueKind::Float => Self::Float(numbers.x),
            ValueKind::Vec2 => Self::Vec2(Keyable::narrow(numbers)),
            ValueKind::Vec3 => Self::Vec3(Keyable::narrow(numbers)),
            ValueKind::Vec4 => Self::Vec4(numbers),
            ValueKind::Rotation => Self::Rotation(Keyable::narrow(numbers)),
            ValueKind::Bool => Self::Bool(whole >= 1.0),
            ValueKind::Int => Self::Int(whole as i32),
            ValueKind::SpriteFrame => name.map_or(Frame::Index(whole as u32), Frame::from).into(),
            _ => throng_formats::unlisted_variant(),
        }
    }

    /// The value as the numbers that a curve holds.
    pub(crate) fn numbers<'a>(&'a self, index_of_name: impl FnOnce(&'a str) -> usize) -> DVec4 {
        match self {
            Self::Float(number) => number.widen(),
            Self::Vec2(vector) => vector.widen(),
            Self::Vec3(vector) => vector.widen(),
            Self::Vec4(vector) => *vector,
            Self::Rotation(rotation) => rotation.widen(),
            Self::Bool(flag) => f64::from(*flag).widen(),
            Self::Int(number) => f64::from(*number).widen(),
            Self::SpriteFrame(Frame::Index(index)) => f64::from(*index).widen(),
            Self::SpriteFrame(Frame::Name(name)) => (-1.0 - index_of_name(name) as f64).widen(),
        }
    }

    /// The value's type.
    pub fn kind(&self) -> ValueKind {
        match self {
            Self::Float(_) => ValueKind::Float,
            Self::Vec2(_) => ValueKind::Vec2,
            Self::Vec3(_) => ValueKind::Vec3,
            Self::Vec4(_) => ValueKind::Vec4,
            Self::Rotation(_) => ValueKind::Rotation,
            Self::Bool(_) => ValueKind::Bool,
            Self::Int(_) => ValueKind::Int,
            Self::SpriteFrame(_) => ValueKind::SpriteFrame,
        }
    }
}

macro_rules! convert {
    ($target:ty: $($type:ty => $variant:ident),+) => {$(
        impl From<$type> for $target {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )+};
}

convert!(Frame: u32 => Index, &str => Name, String => Name);
convert!(Value: f32 => Float, f64 => Float, bool => Bool, i32 => Int);
convert!(Value: Vec2 => Vec2, Vec3 => Vec3, Vec4 => Vec4);
convert!(Value: DVec2 => Vec2, DVec3 => Vec3, DVec4 => Vec4);
convert!(Value: DQuat => Rotation, Frame => SpriteFrame, &str => SpriteFrame);

impl From<Quat> for Value {
    fn from(rotation: Quat) -> Self {
        Self::Rotation(rotation.as_dquat())
    }
}
