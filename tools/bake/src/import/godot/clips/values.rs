//! Value and Bézier tracks, and the types of their keys.

use std::collections::{BTreeSet, HashSet};

use glam::DVec4;
use throng_formats::path::PropertyPath;

use super::keys::{self, Key};
use super::{Kind, Track};
use crate::Diagnostic;
use crate::import::godot::Import;
use crate::import::godot::text::{Value, Variant};
use crate::model::{Clip, Curve, Keyable, MAX_WHOLE, ValueCurve, ValueKind, ValueTrack};

/// The name of a key that is null or an empty string.
const NOTHING: &str = "null";

#[derive(Clone, Copy, PartialEq)]
enum Update {
    Continuous,
    Discrete,
    Capture,
}

/// A value as numbers, if it has four or fewer.
pub(in crate::import::godot) fn numeric(
    value: Value<'_>,
) -> Result<Option<(ValueKind, DVec4)>, Diagnostic> {
    numeric_by(value, Value::number)
}

/// As [`numeric`], with a way to `read` each number.
pub(super) fn numeric_by<'a>(
    value: Value<'a>,
    read: fn(Value<'a>) -> Result<f64, Diagnostic>,
) -> Result<Option<(ValueKind, DVec4)>, Diagnostic> {
    let kind = match value.variant.class() {
        "bool" => return Ok(Some((ValueKind::Bool, f64::from(value.flag()?).widen()))),
        "int" => return Ok(Some((ValueKind::Int, read(value)?.widen()))),
        "float" => return Ok(Some((ValueKind::Float, read(value)?.widen()))),
        "Vector2" | "Vector2i" => ValueKind::Vec2,
        "Vector3" | "Vector3i" => ValueKind::Vec3,
        "Vector4" | "Vector4i" | "Color" | "Rect2" | "Rect2i" | "Plane" => ValueKind::Vec4,
        "Quaternion" => ValueKind::Rotation,
        _ => return Ok(None),
    };
    let (items, count, mut numbers) = (value.items()?, kind.components(), DVec4::ZERO);
    if items.len() != count {
        return Err(value.fault(format!("expected {count} numbers, found {}", items.len())));
    }
    for (lane, item) in items.into_iter().enumerate() {
        numbers[lane] = read(item)?;
    }
    Ok(Some((kind, numbers)))
}

/// Makes a property a float if it has a float key anywhere, since Godot mixes ints and floats
/// freely.
pub(in crate::import::godot) fn promote_integers(clips: &mut [Clip]) {
    let property = |track: &ValueTrack| {
        PropertyPath::parse(&track.path).map(|it| (it.node, it.property.to_owned(), it.component))
    };
    let tracks = clips.iter().flat_map(|clip| &clip.values);
    let floats = tracks.filter(|track| track.curve.kind() == ValueKind::Float);
    let floats: HashSet<_> = floats.map(property).collect();
    for track in clips.iter_mut().flat_map(|clip| &mut clip.values) {
        let property = property(track);
        let is_component = property.as_ref().is_some_and(|(.., component)| component.is_some());
        if let ValueCurve::Int(curve) = &track.curve
            && (is_component || floats.contains(&property))
        {
            track.curve = ValueCurve::Float(curve.clone());
        }
    }
}

impl Import<'_> {
    /// A value or a Bézier track, unless it is empty or has to be left out.
    pub(super) fn value_track(
        &mut self,
        track: &Track<'_>,
        keys: Value<'_>,
        target: &str,
        clip: &mut Clip,
    ) -> Result<Option<ValueTrack>, Diagnostic> {
        if track.property.split(':').any(str::is_empty) {
            self.warn(track.path.fault("it names no property, so the track is left out"));
            return Ok(None);
        }
        let path = format!("{target}:{}", track.property);
        if track.kind == Kind::Bezier {
            return Ok(Some(ValueTrack::new(path, ValueCurve::Float(keys::bezier(keys, clip)?))));
        }

        let modes = [Update::Continuous, Update::Discrete, Update::Capture];
        let update = keys.get("update")?.map_or(Ok(Update::Continuous), |it| it.choice(&modes))?;
        let timed = keys::timed(keys, keys.require("values")?.items()?, clip)?;
        if timed.is_empty() {
            return Ok(None);
        }
        let curve = match named_curve(&timed) {
            Some(curve) => curve,
            None => match numeric_curve(track, &timed, clip)? {
                Ok(curve) => curve,
                Err(what) => {
                    let cause = format!("a track cannot hold {what}, so {path:?} is left out");
                    self.warn(keys.fault(cause));
                    return Ok(None);
                }
            },
        };
        Ok(Some(ValueTrack {
            discrete: update == Update::Discrete || curve.kind() == ValueKind::SpriteFrame,
            is_angle: curve.kind() == ValueKind::Float && keys::is_of_angles(track)?,
            captures: update == Update::Capture && curve.kind() != ValueKind::SpriteFrame,
            ..ValueTrack::new(path, curve)
        }))
    }
}

/// What Godot takes for the zero of a track's values. A colour's is opaque.
pub(super) fn zero_of(keys: Value<'_>) -> DVec4 {
    let values = keys.require("values").and_then(Value::items).unwrap_or_default();
    if values.first().is_some_and(|it| it.variant.class() == "Color") {
        DVec4::W
    } else {
        DVec4::ZERO
    }
}

/// A curve of named frames, for keys that are strings or resources.
fn named_curve(keys: &[Key<Value<'_>>]) -> Option<ValueCurve> {
    let labels = keys.iter().map(|key| match key.value.variant {
        Variant::Null => Some(NOTHING),
        other => other.label().map(|label| if label.is_empty() { NOTHING } else { label }),
    });
    let labels: Vec<&str> = labels.collect::<Option<_>>()?;
    let names = Vec::from_iter(BTreeSet::from_iter(labels.iter().copied()));
    let frame = |label: &str| -1.0 - names.partition_point(|name| *name < label) as f64;
    let curve = Curve::step(keys.iter().zip(labels).map(|(key, label)| (key.time, frame(label))));
    Some(ValueCurve::SpriteFrame { curve, names: names.into_iter().map(String::from).collect() })
}

/// A curve of numbers. The inner error says what the keys hold instead.
fn numeric_curve(
    track: &Track<'_>,
    keys: &[Key<Value<'_>>],
    clip: &mut Clip,
) -> Result<Result<ValueCurve, String>, Diagnostic> {
    let (mut kind, mut numbers) = (None, Vec::new());
    for &Key { time, transition, value } in keys {
        let Some((own, value)) = numeric(value)? else {
            return Ok(Err(format!("a key of the type {}", value.variant.class())));
        };
        kind = Some(match (kind.unwrap_or(own), own) {
            (_, ValueKind::Int) if value.x.abs() > MAX_WHOLE => {
                return Ok(Err(format!("an int beyond {MAX_WHOLE}")));
            }
            (earlier, own) if earlier == own => own,
            (ValueKind::Int | ValueKind::Float, ValueKind::Int | ValueKind::Float) => {
                ValueKind::Float
            }
            _ => return Ok(Err("keys of several types".into())),
        });
        numbers.push(Key { time, transition, value });
    }

    fn typed<T: Keyable>(keys: &[Key<DVec4>]) -> Vec<Key<T>> {
        let narrow =
            |&Key { time, transition, value }| Key { time, transition, value: T::narrow(value) };
        keys.iter().map(narrow).collect()
    }
    Ok(Ok(match kind {
        Some(ValueKind::Bool) => ValueCurve::Bool(keys::curve(track, typed(&numbers), clip)?),
        Some(ValueKind::Int) => ValueCurve::Int(keys::curve(track, typed(&numbers), clip)?),
        Some(ValueKind::Vec2) => ValueCurve::Vec2(keys::curve(track, typed(&numbers), clip)?),
        Some(ValueKind::Vec3) => ValueCurve::Vec3(keys::curve(track, typed(&numbers), clip)?),
        Some(ValueKind::Vec4) => ValueCurve::Vec4(keys::curve(track, numbers, clip)?),
        Some(ValueKind::Rotation) => {
            ValueCurve::Rotation(keys::rotations(track, typed(&numbers), clip)?)
        }
        _ => ValueCurve::Float(keys::floats(track, typed(&numbers), clip)?),
    }))
}
