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
    let four = || value.numbers().map(DVec4::from_array);
    Ok(Some(match value.variant.class() {
        "bool" => (ValueKind::Bool, f64::from(value.flag()?).widen()),
        "int" => (ValueKind::Int, value.number()?.widen()),
        "float" => (ValueKind::Float, value.number()?.widen()),
        "Vector2" | "Vector2i" => (ValueKind::Vec2, glam::DVec2::from(value.numbers()?).widen()),
        "Vector3" | "Vector3i" => (ValueKind::Vec3, glam::DVec3::from(value.numbers()?).widen()),
        "Vector4" | "Vector4i" | "Color" | "Rect2" | "Rect2i" | "Plane" => {
            (ValueKind::Vec4, four()?)
        }
        "Quaternion" => (ValueKind::Rotation, four()?),
        _ => return Ok(None),
    }))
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
    pub(super) fn add_value_track(
        &mut self,
        track: &Track<'_>,
        keys: Value<'_>,
        target: &str,
        clip: &mut Clip,
    ) -> Result<(), Diagnostic> {
        if track.property.split(':').any(str::is_empty) {
            self.warn(track.path.fault("it names no property, so the track is left out"));
            return Ok(());
        }
        let path = format!("{target}:{}", track.property);
        if track.kind == Kind::Bezier {
            let curve = ValueCurve::Float(keys::bezier(keys, clip)?);
            clip.values.push(ValueTrack::new(path, curve));
            return Ok(());
        }

        let modes = [Update::Continuous, Update::Discrete, Update::Capture];
        let update = keys.get("update")?.map_or(Ok(Update::Continuous), |it| it.choice(&modes))?;
        let timed = keys::timed(keys, keys.require("values")?.items()?, clip)?;
        if timed.is_empty() {
            return Ok(());
        }
        let curve = match named_curve(&timed) {
            Some(curve) => curve,
            None => match numeric_curve(track, &timed, clip)? {
                Ok(curve) => curve,
                Err(what) => {
                    let cause = format!("a track cannot hold {what}, so {path:?} is left out");
                    self.warn(keys.fault(cause));
                    return Ok(());
                }
            },
        };
        if update == Update::Capture {
            self.warn(keys.fault(format!(
                "{path:?} is continuous, and does not capture the value that it starts from: fade \
                 into the clip instead"
            )));
        }
        let discrete = update == Update::Discrete || curve.kind() == ValueKind::SpriteFrame;
        clip.values.push(ValueTrack { path, curve, discrete, enabled: true });
        Ok(())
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
        Some(ValueKind::Bool) => {
            ValueCurve::Bool(keys::curve(track, typed(&numbers), false, clip)?)
        }
        Some(ValueKind::Int) => ValueCurve::Int(keys::curve(track, typed(&numbers), false, clip)?),
        Some(ValueKind::Vec2) => {
            ValueCurve::Vec2(keys::curve(track, typed(&numbers), false, clip)?)
        }
        Some(ValueKind::Vec3) => {
            ValueCurve::Vec3(keys::curve(track, typed(&numbers), false, clip)?)
        }
        Some(ValueKind::Vec4) => ValueCurve::Vec4(keys::curve(track, numbers, false, clip)?),
        Some(ValueKind::Rotation) => {
            ValueCurve::Rotation(keys::curve(track, typed(&numbers), false, clip)?)
        }
        _ => ValueCurve::Float(keys::curve(track, typed(&numbers), true, clip)?),
    }))
}
