//! The keys of a track, before it is known what they are for.

use std::collections::HashMap;

use super::time;
use crate::model::{
    Curve, Frame, Handles, Interpolation, Keyable, Value, ValueCurve, ValueKind, ValueTrack,
};
use crate::{Ease, Time};

/// Pairs of seconds and a [`Value`], and how to get from one to the next.
///
/// Keys may come in any order. Of two at one time, the later replaces the earlier.
#[derive(Clone, Debug)]
#[must_use]
pub struct Keys {
    keys: Vec<(f64, Value)>,
    between: Between,
    /// The ease of the segments that `eases` has no entry for.
    ease: Option<Ease>,
    eases: Vec<Ease>,
    wraps: bool,
    /// Whether the track is discrete. With `None`, only sprite frames are.
    discrete: Option<bool>,
    enabled: bool,
}

#[derive(Clone, Debug)]
enum Between {
    Nearest,
    Linear,
    Cubic,
    /// The in and out handles of each key.
    Bezier(Vec<[(f64, f64); 2]>),
}

impl Keys {
    /// Moves steadily from key to key; rotations take the shorter arc.
    pub fn linear(keys: impl IntoIterator<Item = (f64, impl Into<Value>)>) -> Self {
        Self {
            keys: keys.into_iter().map(|(seconds, value)| (seconds, value.into())).collect(),
            between: Between::Linear,
            ease: None,
            eases: Vec::new(),
            wraps: true,
            discrete: None,
            enabled: true,
        }
    }

    /// Holds each key until the next.
    pub fn nearest(keys: impl IntoIterator<Item = (f64, impl Into<Value>)>) -> Self {
        Self { between: Between::Nearest, ..Self::linear(keys) }
    }

    /// Passes smoothly through the keys.
    pub fn cubic(keys: impl IntoIterator<Item = (f64, impl Into<Value>)>) -> Self {
        Self { between: Between::Cubic, ..Self::linear(keys) }
    }

    /// Follows Bézier curves. Each key is a time, a value, an in handle and an out handle; a handle
    /// is an offset from its key, in time and in value.
    pub fn bezier(keys: impl IntoIterator<Item = (f64, f64, (f64, f64), (f64, f64))>) -> Self {
        let (keys, handles): (Vec<_>, _) = keys
            .into_iter()
            .map(|(seconds, value, incoming, outgoing)| ((seconds, value), [incoming, outgoing]))
            .unzip();
        Self { between: Between::Bezier(handles), ..Self::linear(keys) }
    }

    /// Frames of a sprite, by index or by name. They are [discrete](Self::discrete) by default.
    pub fn frames(keys: impl IntoIterator<Item = (f64, impl Into<Frame>)>) -> Self {
        Self::linear(keys.into_iter().map(|(seconds, frame)| (seconds, frame.into())))
    }

    /// Eases every segment that [`eases`](Self::eases) does not.
    pub fn ease(self, ease: Ease) -> Self {
        Self { ease: Some(ease), ..self }
    }

    /// Eases the first segments, one each.
    pub fn eases(self, eases: impl IntoIterator<Item = Ease>) -> Self {
        Self { eases: eases.into_iter().collect(), ..self }
    }

    /// Gives the latest key, and nothing before the first, instead of interpolating.
    pub fn discrete(self) -> Self {
        Self { discrete: Some(true), ..self }
    }

    /// Interpolates, as all but sprite frames do anyway.
    pub fn continuous(self) -> Self {
        Self { discrete: Some(false), ..self }
    }

    /// Holds the end keys in a linear loop, instead of leading from the last to the first.
    pub fn unwrapped(self) -> Self {
        Self { wraps: false, ..self }
    }

    /// Makes the track do nothing.
    pub fn disabled(self) -> Self {
        Self { enabled: false, ..self }
    }

    pub(super) fn is_enabled(&self) -> bool {
        self.enabled
    }

    /// The time of the last key. `None` if the track does nothing.
    pub(super) fn last_time(&self) -> Option<Time> {
        self.keys.iter().filter_map(|key| time(key.0).ok()).max().filter(|_| self.enabled)
    }

    #[deny(clippy::wildcard_enum_match_arm)]
    pub(super) fn into_value_track(self, path: &str) -> Result<ValueTrack, String> {
        let kind = self.keys.first().map_or(ValueKind::Float, |key| key.1.kind());
        let mut names = Vec::new();
        let curve = match kind {
            ValueKind::Float => ValueCurve::Float(self.curve(kind, &mut names)?),
            ValueKind::Vec2 => ValueCurve::Vec2(self.curve(kind, &mut names)?),
            ValueKind::Vec3 => ValueCurve::Vec3(self.curve(kind, &mut names)?),
            ValueKind::Vec4 => ValueCurve::Vec4(self.curve(kind, &mut names)?),
            ValueKind::Rotation => ValueCurve::Rotation(self.curve(kind, &mut names)?),
            ValueKind::Bool => ValueCurve::Bool(self.curve(kind, &mut names)?),
            ValueKind::Int => ValueCurve::Int(self.curve(kind, &mut names)?),
            ValueKind::SpriteFrame => {
                ValueCurve::SpriteFrame { curve: self.curve(kind, &mut names)?, names }
            }
            _ => throng_formats::unlisted_variant(),
        };
        let discrete = self.discrete.unwrap_or(kind == ValueKind::SpriteFrame);
        Ok(ValueTrack { discrete, enabled: self.enabled, ..ValueTrack::new(path, curve) })
    }

    /// A curve for a joint or a morph target.
    pub(super) fn into_curve<T: Keyable>(self, kind: ValueKind) -> Result<Curve<T>, String> {
        if self.discrete == Some(true) {
            return Err("only a property can be discrete; use nearest interpolation".into());
        }
        self.curve(kind, &mut Vec::new())
    }

    /// Makes the curve, and adds the names of any sprite frames to `names`.
    fn curve<T: Keyable>(
        &self,
        kind: ValueKind,
        names: &mut Vec<String>,
    ) -> Result<Curve<T>, String> {
        let interpolation = match self.between {
            Between::Nearest => Interpolation::Step,
            Between::Linear => Interpolation::Linear,
            Between::Cubic => Interpolation::Cubic,
            Between::Bezier(_) => Interpolation::Bezier(Vec::new()),
        };
        let mut curve = Curve { wraps: self.wraps, ..Curve::new([], interpolation) };
        let mut numbered = HashMap::new();
        for (index, (seconds, value)) in self.keys.iter().enumerate() {
            if value.kind() != kind {
                return Err(format!("key {index} is of type {:?}, not {kind:?}", value.kind()));
            }
            let numbers = value.numbers(|name| {
                *numbered.entry(name).or_insert_with(|| {
                    names.push(name.to_owned());
                    names.len() - 1
                })
            });
            let placed = curve.insert(time(*seconds)?, T::narrow(numbers));
            if let (Between::Bezier(given), Interpolation::Bezier(handles)) =
                (&self.between, &mut curve.interpolation)
            {
                let [incoming, outgoing] =
                    given[index].map(|(seconds, value)| (seconds, T::narrow(value.widen())));
                handles[placed] = Handles { incoming, outgoing };
            }
        }

        curve.eases.clone_from(&self.eases);
        if let Some(ease) = &self.ease {
            curve.eases.resize(curve.segments().max(self.eases.len()), ease.clone());
        }
        Ok(curve)
    }
}

impl<V: Into<Value>, const N: usize> From<[(f64, V); N]> for Keys {
    fn from(keys: [(f64, V); N]) -> Self {
        Self::linear(keys)
    }
}

impl<V: Into<Value>> From<Vec<(f64, V)>> for Keys {
    fn from(keys: Vec<(f64, V)>) -> Self {
        Self::linear(keys)
    }
}
