//! The tracks and sprite sequences of a clip document.

use glam::DQuat;
use throng_formats::source::Channel;
use throng_formats::source::clips::{self as source, Interpolation, Track};
use throng_formats::values::ValueKind;

use crate::model::{Frame, Value};
use crate::{ClipBuilder, Keys, Sprites};

/// The most frames in a range, which keeps a few bytes of a file from asking for any number of
/// keys.
const MAX_RANGE: u32 = 4096;

#[deny(clippy::wildcard_enum_match_arm)]
pub(crate) fn add_track<'a>(clip: ClipBuilder<'a>, track: &Track) -> ClipBuilder<'a> {
    let keys = match keys(track) {
        Ok(keys) => keys,
        Err(cause) => return clip.refuse(cause),
    };
    let Some(channel) = track.channel() else {
        return clip.refuse(
            r#"a track needs just one of "path", "translation", "rotation", "scale" and "morph""#,
        );
    };
    match channel {
        Channel::Property(path) => clip.track(&path, keys),
        Channel::Translation(joint) => clip.translation(&joint, keys),
        Channel::Rotation(joint) => clip.rotation(&joint, keys),
        Channel::Scale(joint) => clip.scale(&joint, keys),
        Channel::Morph(mesh, target) => clip.morph(&mesh, &target, keys),
        _ => throng_formats::unlisted_variant(),
    }
}

#[deny(clippy::wildcard_enum_match_arm)]
fn keys(track: &Track) -> Result<Keys, String> {
    let mut keys = match (&track.keys, &track.bezier) {
        (Some(pairs), None) => {
            let kind = track.kind.or(track.rotation.as_ref().map(|_| ValueKind::Rotation));
            let typed = pairs.iter().enumerate().map(|(index, (time, written))| {
                Ok((*time, value(written, kind).map_err(|cause| format!("key {index} {cause}"))?))
            });
            let pairs = typed.collect::<Result<Vec<_>, String>>()?;
            match track.interpolation.unwrap_or(Interpolation::Linear) {
                Interpolation::Nearest => Keys::nearest(pairs),
                Interpolation::Linear => Keys::linear(pairs),
                Interpolation::Cubic => Keys::cubic(pairs),
                _ => throng_formats::unlisted_variant(),
            }
        }
        (None, Some(keys)) => {
            if track.interpolation.is_some()
                || track.kind.is_some_and(|kind| kind != ValueKind::Float)
            {
                return Err(r#""bezier" keys are floats, and take no "interpolation""#.into());
            }
            Keys::bezier(keys.iter().map(|key| (key.time, key.value, key.incoming, key.outgoing)))
        }
        _ => return Err(r#"a track needs either "keys" or "bezier""#.into()),
    };

    if let Some(ease) = &track.ease {
        keys = keys.ease(ease.clone());
    }
    if let Some(discrete) = track.discrete {
        keys = if discrete { keys.discrete() } else { keys.continuous() };
    }
    if track.wrap == Some(false) {
        keys = keys.unwrapped();
    }
    if track.enabled == Some(false) {
        keys = keys.disabled();
    }
    Ok(keys.eases(track.eases.iter().cloned()))
}

/// A value of the given type, or else of the one that it looks like.
fn value(written: &source::Value, kind: Option<ValueKind>) -> Result<Value, String> {
    use source::Value as Written;

    Ok(match (written, kind) {
        (_, Some(ValueKind::Int)) => {
            Value::Int(whole(written).ok_or("is not a whole number in range")?)
        }
        (_, Some(ValueKind::SpriteFrame)) => frame(written)?.into(),
        // Guessing that it names a frame would misread a number that was quoted by mistake.
        (Written::Text(_), None) => {
            return Err(r#"is text, which needs "type": "sprite_frame""#.into());
        }
        (&Written::Int(number), None | Some(ValueKind::Float)) => Value::Float(number as f64),
        (&Written::Float(number), None | Some(ValueKind::Float)) => Value::Float(number),
        (&Written::Bool(flag), None | Some(ValueKind::Bool)) => Value::Bool(flag),
        (&Written::Vec2(numbers), None | Some(ValueKind::Vec2)) => Value::Vec2(numbers.into()),
        (&Written::Vec3(numbers), None | Some(ValueKind::Vec3)) => Value::Vec3(numbers.into()),
        (&Written::Vec4(numbers), None | Some(ValueKind::Vec4)) => Value::Vec4(numbers.into()),
        (&Written::Vec4(numbers), Some(ValueKind::Rotation)) => DQuat::from_array(numbers).into(),
        (_, Some(ValueKind::Rotation)) => return Err("is not a quaternion: [x, y, z, w]".into()),
        (_, Some(kind)) => return Err(format!("is not of type {kind:?}")),
        _ => return Err("is nothing that a track can hold".into()),
    })
}

fn frame(written: &source::Value) -> Result<Frame, &'static str> {
    match written {
        source::Value::Text(name) => Ok(name.as_str().into()),
        _ => whole(written).map(Frame::Index).ok_or("is neither a frame's index nor its name"),
    }
}

/// Reads a whole number. Programs that keep every number as a float write 3 as `3.0`.
fn whole<T: TryFrom<i64>>(written: &source::Value) -> Option<T> {
    match *written {
        source::Value::Int(number) => number.try_into().ok(),
        source::Value::Float(number) if number.fract() == 0.0 => (number as i64).try_into().ok(),
        _ => None,
    }
}

pub(crate) fn add_sprites<'a>(clip: ClipBuilder<'a>, source: &source::Sprites) -> ClipBuilder<'a> {
    match sequence(source) {
        Ok(sprites) => clip.sprites(&source.path, sprites),
        Err(cause) => clip.refuse(cause),
    }
}

fn sequence(source: &source::Sprites) -> Result<Sprites, String> {
    let frames: Vec<Frame> = match (source.range, &source.frames) {
        (Some((first, last)), None) if first <= last && last - first < MAX_RANGE => {
            (first..=last).map(Frame::Index).collect()
        }
        (Some(_), None) => {
            return Err(format!("a range runs upwards, over 1 to {MAX_RANGE} frames"));
        }
        (None, Some(frames)) => {
            let frames = frames.iter().enumerate().map(|(index, written)| {
                frame(written).map_err(|cause| format!("frame {index} {cause}"))
            });
            frames.collect::<Result<_, _>>()?
        }
        _ => return Err(r#"a sprite sequence needs either "range" or "frames""#.into()),
    };
    match (source.interval, &source.intervals) {
        (Some(interval), None) => Ok(Sprites::even(frames, interval)),
        (None, Some(intervals)) if intervals.len() == frames.len() => {
            Ok(Sprites::timed(frames.into_iter().zip(intervals.iter().copied())))
        }
        (None, Some(intervals)) => {
            Err(format!("there are {} intervals for {} frames", intervals.len(), frames.len()))
        }
        _ => Err(r#"a sprite sequence needs either "interval" or "intervals""#.into()),
    }
}
