//! Method, audio and animation playback tracks.

use super::values::numeric_by;
use super::{Track, keys};
use crate::import::godot::Import;
use crate::import::godot::libraries::Library;
use crate::import::godot::text::Value;
use crate::model::{Argument, Clip, Event, EventKind, SoundSettings, SubAnimation, ValueKind};
use crate::{Diagnostic, Time};

/// The clip name that stops the other player.
const STOP: &str = "[stop]";

/// The items of one `column` of a track's keys that a playhead can reach.
fn reached<'a>(
    keys: Value<'a>,
    column: &str,
    clip: &Clip,
) -> Result<Vec<(Time, Value<'a>)>, Diagnostic> {
    let keys = keys::timed(keys, keys.require(column)?.items()?, clip)?.into_iter();
    Ok(keys.filter(|key| key.time >= Time::ZERO).map(|key| (key.time, key.value)).collect())
}

pub(super) fn add_sounds(
    track: &Track<'_>,
    keys: Value<'_>,
    target: &str,
    clip: &mut Clip,
) -> Result<(), Diagnostic> {
    let blended = track.get("use_blend").map_or(Ok(true), Value::flag)?;
    for (time, key) in reached(keys, "clips", clip)? {
        let stream = key.require("stream")?;
        if stream.is_null() {
            continue;
        }
        let name = stream.variant.label().ok_or_else(|| stream.mismatch("an AudioStream"))?;
        let start_offset = key.require("start_offset")?.duration()?;
        let end_offset = key.require("end_offset")?.duration()?;
        let kind = EventKind::Audio(
            SoundSettings::new(1.0).with_blended(blended).with_offsets(start_offset, end_offset),
        );
        let event = Event::new(time, name, kind);
        clip.events.push(Event { target: target.into(), track: track.index, ..event });
    }
    Ok(())
}

impl Import<'_> {
    pub(super) fn add_calls(
        &mut self,
        track: &Track<'_>,
        keys: Value<'_>,
        target: &str,
        clip: &mut Clip,
    ) -> Result<(), Diagnostic> {
        for (time, key) in reached(keys, "values", clip)? {
            let method = key.require("method")?.text()?;
            let mut event = Event::method(time, method);
            for value in key.require("args")?.items()? {
                event.arguments.push(argument(value)?.unwrap_or_else(|| {
                    self.warn(value.fault(format!(
                        "a call cannot pass the type {}, so {method:?} gets an empty string",
                        value.variant.class()
                    )));
                    Argument::Text(String::new())
                }));
            }
            clip.events.push(Event { target: target.into(), track: track.index, ..event });
        }
        Ok(())
    }

    pub(super) fn add_sub_animations(
        &mut self,
        keys: Value<'_>,
        player: Option<&Library>,
        target: &str,
        clip: &mut Clip,
    ) -> Result<(), Diagnostic> {
        for (time, key) in reached(keys, "clips", clip)? {
            let name = key.text()?;
            let played = match player.and_then(|player| player.names.get(name)) {
                _ if name == STOP => None,
                Some(name) => Some(name.clone()),
                None => match self.linked_clip(player, name, key) {
                    Some(index) => Some(self.model.clips[index].name.clone()),
                    None => continue,
                },
            };
            clip.links.sub_animations.push(SubAnimation {
                time,
                target: target.into(),
                clip: played,
            });
        }
        Ok(())
    }
}

/// An argument, if it is of a type that a call can pass. Unlike a key, it may be infinite.
fn argument(value: Value<'_>) -> Result<Option<Argument>, Diagnostic> {
    let Some((kind, numbers)) = numeric_by(value, Value::any_number)? else {
        return Ok(value.variant.label().map(Argument::from));
    };
    let [x, y, z, w] = numbers.as_vec4().to_array();
    Ok(Some(match kind {
        ValueKind::Bool => Argument::Bool(value.flag()?),
        ValueKind::Int => Argument::Int(value.integer()?),
        ValueKind::Float => Argument::Float(numbers.x),
        ValueKind::Vec2 => Argument::Vec2([x, y]),
        ValueKind::Vec3 => Argument::Vec3([x, y, z]),
        _ => Argument::Vec4([x, y, z, w]),
    }))
}
